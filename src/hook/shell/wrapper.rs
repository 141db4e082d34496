//! Programs whose job is to run another command.

use super::Command;
use crate::hook::options::{Options, is_among};

pub enum Inner {
    Words(Vec<String>),
    Script(String),
    /// Guesses at the commands in a language that is not parsed here. Each is checked as a script.
    Scripts(Vec<String>),
}

/// Programs that are followed by a command: names, flags with a value, and operands of their own.
const PREFIXES: [(&str, &str, usize); 11] = [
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
    ("npx pnpx bunx uvx", RUNNER_VALUED, 0),
];

/// Package managers, and their subcommands that are followed by a command.
const RUNNERS: [(&str, &str); 3] =
    [("npm pnpm yarn bun", "exec dlx x"), ("uv poetry pipx", "run"), ("bundle", "exec")];
const RUNNER_VALUED: &str = "-p -c --package --call --from --with --python";

/// The command inside a wrapper, and the folder that the wrapper moves to.
pub fn unwrap(command: &Command) -> Option<(Inner, Option<String>)> {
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
        _ => return unprefix(program, args),
    };
    Some((Inner::Script(script), None))
}

fn unprefix(program: &str, args: &[String]) -> Option<(Inner, Option<String>)> {
    let runs = |subcommand: &str| {
        let mut runners = RUNNERS.iter();
        runners.any(|(names, verbs)| is_among(program, names) && is_among(subcommand, verbs))
    };
    let (args, valued, own) = match args {
        [flag, rest @ ..] if flag == "-m" && program.starts_with("python") => (rest, "", 0),
        [subcommand, rest @ ..] if runs(subcommand) => (rest, RUNNER_VALUED, 0),
        _ => {
            let mut prefixes = PREFIXES.iter();
            let (_, valued, own) = prefixes.find(|(names, ..)| is_among(program, names))?;
            (args, *valued, *own)
        }
    };
    let (options, rest) = Options::leading(args, valued);
    let rest = rest.get(own..)?;
    let script = match (program, rest) {
        ("command", _) if options.has("-v -V") => return None,
        ("env", _) if options.has("-S") => Some(rest.join(" ")),
        ("flock", [flag, script]) if flag == "-c" => Some(script.clone()),
        ("npx" | "npm", _) => options.value("-c --call").map(str::to_owned),
        _ => None,
    };
    let is_setting = |word: &&String| word.contains('=') || *word == "-";
    let words = rest.iter().skip_while(is_setting).cloned();
    let inner = script.map_or_else(|| Inner::Words(words.collect()), Inner::Script);
    let chdir = if program == "env" { "-C --chdir" } else { "-D --chdir" };
    Some((inner, options.value(chdir).map(str::to_owned)))
}
