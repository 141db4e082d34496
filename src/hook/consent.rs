//! The Selfdex commands that count as a person's consent.

use std::path::Path;

use super::files::{Effect, FileChange};
use crate::sys::shell::{Command, Options, UNKNOWN};

const VALUED: &str = "--root --format -m --message --waive --stop-gate --note";

/// Names the command, if it is one by which a model would consent for itself.
pub fn given_by(command: &Command) -> Option<&'static str> {
    let options = Options::parse(command.args(), VALUED);
    let name = match *options.operands.first()? {
        "approve" => "selfdex approve",
        "gate" => "selfdex gate",
        "revise" => "selfdex revise",
        "resume" if options.has("--note") => "selfdex resume --note",
        // `try` runs an agent's code as the user.
        "try" => "selfdex try",
        "install" => "selfdex install",
        "uninstall" => "selfdex uninstall",
        // `slash` treats its input as something that the person typed.
        "slash" => "selfdex slash",
        "mcp" if options.has("--actions") => "selfdex mcp --actions",
        "run" if options.has("--despite-ci") => "selfdex run --despite-ci",
        "review" => match options.value("--stop-gate") {
            Some("status") => return None,
            Some(_) => "selfdex review --stop-gate",
            None if options.has("--approve-commands") => "selfdex review --approve-commands",
            None if options.has("--rules-only") => return None,
            // `review` and `ask` pay for an agent, and send it the code.
            None => "selfdex review",
        },
        "ask" => "selfdex ask",
        // `run` asks at the terminal, and Codex can give any command a terminal without the hook
        // seeing that.
        "run" if !names_a_contract(command.args()) => "selfdex run",
        _ => return None,
    };
    (!options.has("-h --help --dry-run") && is_selfdex(command)).then_some(name)
}

/// Whether an argument is a contract's id: a hex word that is not the value of a flag.
fn names_a_contract(args: &[String]) -> bool {
    args.windows(2).any(|pair| {
        let (before, word) = (pair[0].as_str(), pair[1].as_str());
        let is_value = before.starts_with('-')
            && !before.contains('=')
            && !matches!(before, "--background" | "-v" | "--verbose" | "--");
        !is_value && (word == UNKNOWN || word.bytes().all(|byte| byte.is_ascii_hexdigit()))
    })
}

fn is_selfdex(command: &Command) -> bool {
    let linked = || {
        let path = command.words.first().filter(|word| word.contains('/'))?;
        FileChange::new(command.cwd.as_deref(), path, Effect::Write).map(|change| change.path)
    };
    let is_ours = |path: &Path| {
        path.ends_with("selfdex") || std::env::current_exe().is_ok_and(|own| own == path)
    };
    command.program() == "selfdex" || linked().is_some_and(|path| is_ours(&path))
}
