//! `selfdex slash`: a `/selfdex:` command of Claude Code, which a hook hands over as JSON.
//!
//! What the person typed reaches the binary without passing a shell or a model.

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::CommandFactory;
use serde::Deserialize;
use serde_json::json;

use super::{Cli, Session};
use crate::run::{Answer, Failure};
use crate::sys::{Cmd, Problem};

const MAX_EVENT: u64 = 1 << 20;
/// Just short of the hook's own timeout, at which nothing could be said any more.
const DEADLINE: Duration = Duration::from_secs(3500);

/// Run a `/selfdex:` command for Claude Code: its UserPromptExpansion event on stdin
#[derive(clap::Args)]
pub struct Args {}

#[derive(Deserialize)]
struct Typed {
    cwd: PathBuf,
    transcript_path: String,
    command_name: String,
    #[serde(default)]
    command_args: String,
}

impl Args {
    /// Yes, whatever came of it: any other status would hide the output from the person.
    pub fn run(self, session: &Session) -> Result<Answer> {
        let said = carry_out(session).unwrap_or_else(|error| {
            let Failure { error, next_step } = Failure::from(&error);
            format!("Selfdex could not run: {error}\n{}", next_step.unwrap_or_default())
        });
        let reply = json!({"hookSpecificOutput": {
            "hookEventName": "UserPromptExpansion",
            "additionalContext": said,
        }});
        session.out.raw(&format!("{reply}\n"))?;
        Ok(Answer::Yes)
    }
}

fn carry_out(session: &Session) -> Result<String> {
    let typed: Typed = serde_json::from_reader(std::io::stdin().lock().take(MAX_EVENT))?;
    let Some(args) = typed.to_args()? else {
        return Ok("Selfdex has run nothing yet. This is to be fixed under a contract.".to_owned());
    };
    let output = Cmd::new(std::env::current_exe()?, &typed.cwd, &session.context.env)
        .arg("--format=markdown")
        .args(&args)
        .deadline(DEADLINE)
        .stop(&session.context.stop)
        .output()?;
    // Beside an answer, stderr is only progress.
    let printed = if output.stdout.is_empty() { output.stderr } else { output.stdout };
    let printed = String::from_utf8_lossy(&printed);
    Ok(format!("The output of `selfdex {}` ({}):\n\n{printed}", args[0], output.exit))
}

impl Typed {
    /// `None` for what the model has to lead, through the MCP tools.
    fn to_args(&self) -> Result<Option<Vec<String>>> {
        let typed = self.command_args.trim();
        let words = || {
            shlex::split(typed).ok_or_else(|| Problem::new("a quote is not closed", "Close it."))
        };
        let name = self.command_name.trim_start_matches("selfdex:");
        let (lead, rest): (&[&str], Vec<String>) = match name {
            "review" => (&["review"], flags_then_text("review", typed)?),
            "adversarial-review" => {
                (&["review", "--adversarial"], flags_then_text("review", typed)?)
            }
            "rescue" => {
                let rest = flags_then_text("ask", typed)?;
                if rest.iter().take_while(|word| *word != "--").any(|word| word == "--fix") {
                    return Ok(None);
                }
                (&["ask"], rest)
            }
            "status" => (&["status"], words()?),
            "result" => (&["show"], words()?),
            "cancel" => (&["cancel"], words()?),
            "transfer" if typed.is_empty() => {
                (&["transfer", "--source"], vec![self.transcript_path.clone()])
            }
            "transfer" => (&["transfer"], words()?),
            "setup" => match typed {
                "" => (&["doctor", "--host=claude"], Vec::new()),
                "--enable-review-gate" => (&["review", "--stop-gate=on"], Vec::new()),
                "--disable-review-gate" => (&["review", "--stop-gate=off"], Vec::new()),
                _ if typed.starts_with("--stop-gate") => {
                    (&["review"], flags_then_text("review", typed)?)
                }
                _ => bail!(Problem::new(
                    "setup does not take that",
                    "Give it nothing, or `--stop-gate on|off|status`."
                )),
            },
            _ => bail!("there is no command {name:?}"),
        };
        Ok(Some(lead.iter().map(|&word| word.to_owned()).chain(rest).collect()))
    }
}

/// Flags count until the first other word. From there on it is one argument, just as it was typed.
fn flags_then_text(subcommand: &str, mut typed: &str) -> Result<Vec<String>> {
    let mut cli = Cli::command();
    cli.build();
    let known = cli.find_subcommand(subcommand).into_iter().flat_map(clap::Command::get_arguments);
    let valued =
        known.filter(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set());
    let valued = Vec::from_iter(valued.filter_map(clap::Arg::get_long));

    let mut args = Vec::new();
    while typed.starts_with("--") {
        let flag = take_word(&mut typed);
        match &flag[2..] {
            "" => break,
            name if valued.contains(&name) => {
                let value = take_word(&mut typed);
                if value.is_empty() {
                    bail!(Problem::new(format!("{flag} has no value"), "Put one after it."));
                }
                args.push(format!("{flag}={}", value.trim_matches(['"', '\''])));
            }
            _ => args.push(flag.to_owned()),
        }
    }
    if !typed.is_empty() {
        args.extend(["--".to_owned(), typed.to_owned()]);
    }
    Ok(args)
}

fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    *text = rest.trim_start();
    word
}
