//! The commands of an agent's script, with wrappers such as `env` and `sudo` taken off.

use std::path::Path;

use crate::lang::api::build::all_tools;
use crate::sys::Env;
use crate::sys::shell::{self, Command, Guard, Inner, Options, Wrapped};
use crate::sys::words::listed;

/// Programs that are followed by a command: names, flags with a value, and operands of their own.
const PREFIXES: [(&str, &str, usize); 10] = [
    ("builtin busybox command nohup setsid unbuffer", "", 0),
    ("env", "-u -C --unset --chdir", 0),
    ("sudo doas", "-u -g -h -p -r -t -C -D -R -T -U --user --group --chdir", 0),
    ("exec", "-a", 0),
    ("time", "-f -o", 0),
    ("nice ionice", "-n -c", 0),
    ("stdbuf", "-i -o -e", 0),
    ("timeout", "-k -s --kill-after --signal", 1),
    ("flock", "-w -E --timeout", 1),
    ("xargs", "-a -d -n -s -E -I -L -P", 0),
];

pub fn commands(script: &str, cwd: &Path, env: &Env) -> Vec<Command> {
    shell::commands(script, cwd, Some(Guard { env, unwrap }))
}

fn unwrap(command: &Command) -> Option<Wrapped> {
    let (program, args) = (command.program(), command.args());
    let script = match program {
        "sh" | "bash" | "dash" | "ksh" | "zsh" => {
            let (options, operands) = Options::leading(args, "-o -O --rcfile");
            match operands.first() {
                _ if options.has("-n") => return None,
                Some(script) if options.has("-c") => script.clone(),
                Some(file) if file != "-" && !options.has("-s") => return None,
                _ => command.stdin.clone()?,
            }
        }
        "eval" => args.join(" "),
        "watch" => Options::leading(args, "-n --interval").1.join(" "),
        "script" | "su" => {
            let options = Options::parse(args, "-c --command");
            match options.value("-c --command") {
                Some(script) => script.to_owned(),
                // BSD's form is `script FILE COMMAND…`.
                None => Options::leading(args, "").1.get(1..)?.join(" "),
            }
        }
        "tmux" | "screen" => {
            let (_, rest) = Options::leading(args, "-L -S -f");
            let (_, words) = Options::leading(rest.get(1..)?, "-c -e -n -s -t -x -y");
            let readings = vec![rest.join(" "), words.join(" "), words.first()?.clone()];
            return Some((Inner::Scripts(readings), None));
        }
        "expect" => {
            let given = Options::parse(args, "-c").value("-c");
            let spawned = given.or(command.stdin.as_deref())?.split("spawn ").skip(1);
            let lines = spawned.filter_map(|rest| rest.split([';', '\n']).next());
            return Some((Inner::Scripts(lines.map(str::to_owned).collect()), None));
        }
        _ => return launched(program, args).or_else(|| unprefix(program, args)),
    };
    Some((Inner::Script(script), None))
}

/// What a language's launcher or interpreter runs.
fn launched(program: &str, args: &[String]) -> Option<Wrapped> {
    all_tools().map(|tools| &tools.programs).find_map(|programs| {
        let (options, rest) = match (programs.after_launcher(program, args), args) {
            (Some(rest), _) => Options::leading(rest, programs.launcher_options),
            (_, [flag, rest @ ..])
                if listed(programs.module_option, flag) && programs.interprets(program) =>
            {
                Options::leading(rest, "")
            }
            _ => return None,
        };
        let (launchers, flags) = programs.script_options;
        let script = options.value(flags).filter(|_| listed(launchers, program));
        Some((script.map_or_else(|| words(rest), |script| Inner::Script(script.to_owned())), None))
    })
}

fn unprefix(program: &str, args: &[String]) -> Option<Wrapped> {
    let (_, valued, own) = PREFIXES.iter().find(|(names, ..)| listed(names, program))?;
    let (options, rest) = Options::leading(args, valued);
    let inner = match (program, rest.get(*own..)?) {
        ("command", _) if options.has("-v -V") => return None,
        ("env", rest) if options.has("-S") => Inner::Script(rest.join(" ")),
        ("flock", [flag, script]) if flag == "-c" => Inner::Script(script.clone()),
        (_, rest) => words(rest),
    };
    let chdir = if program == "env" { "-C --chdir" } else { "-D --chdir" };
    Some((inner, options.value(chdir).map(str::to_owned)))
}

/// The command in these words, after any variables that are set for it.
fn words(all: &[String]) -> Inner {
    Inner::Words(
        all.iter().skip_while(|word| word.contains('=') || *word == "-").cloned().collect(),
    )
}
