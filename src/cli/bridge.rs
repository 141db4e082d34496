//! `selfdex bridge`

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;

use super::Session;
use super::output::comment;
use crate::bridge::{self, Act, AgentProgram, Bridge, Draft, Launch, Placement, Reason, Spawned};
use crate::run::Answer;

use crate::view::bridge as view;

/// Talk to the agent in a neighbouring pane of tmux or cmux
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex bridge list\n  \
    selfdex bridge message codex 'Is src/auth.rs sound?' --act ask --id auth-1\n  \
    selfdex bridge spawn --agent claude\n\n\
    Exit status, as for cmux-bridge: 0 done, 1 failed, 2 bad flag or setting, 3 unexpected output, \
    4 message refused, 5 own pane unknown, 6 no such target, 7 target cannot take it, \
    8 not in tmux or cmux, 9 target is the caller.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Your own pane, where that cannot be told: in one of several Codexes that share a server
    #[arg(long, global = true, value_name = "PANE")]
    from: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the id of your own pane
    Id,
    /// List every pane, with its agent and whether it can take a message
    List,
    /// Put one line into an agent's input box, and submit it
    #[command(override_usage = "selfdex bridge message [OPTIONS] <TARGET> <BODY>")]
    Message {
        /// A pane's id, or a title or agent that only one pane has
        target: Option<String>,
        /// One line. A long one goes by file
        body: Option<String>,
        /// ask, inform, propose, react, clarify, think, decide or close
        #[arg(long, requires = "id")]
        act: Option<Act>,
        /// The topic, which both sides keep until it is closed
        #[arg(long, requires = "act", value_name = "TOPIC")]
        id: Option<String>,
        /// Attach a copy of this text file
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
        /// Make every check and print the line, but type nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print the last lines of a pane, at most 3 times in 5 minutes
    Read {
        /// A pane's id, title or agent
        target: String,
        /// How many
        #[arg(default_value_t = bridge::DEFAULT_LINES, value_parser = value_parser!(u16).range(1..=i64::from(bridge::MAX_LINES)))]
        lines: u16,
    },
    /// Have an idle agent forget its conversation
    Clear {
        /// A pane's id, title or agent
        target: String,
    },
    /// Start an agent beside you, and print the id of its pane
    Spawn {
        /// claude or codex
        #[arg(long)]
        agent: AgentProgram,
        /// [default: the agent's own]
        #[arg(long)]
        model: Option<String>,
        /// Where it works [default: here]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// pane or tab
        #[arg(long, default_value_t = Placement::Pane)]
        placement: Placement,
        /// Print what would be started
        #[arg(long)]
        dry_run: bool,
    },
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (open, out) = (|| Bridge::open(&session.context, self.from), session.out);
        match self.action {
            Action::Id => {
                let caller = open()?.caller()?;
                out.done(&caller, &view::caller(&caller))
            }
            Action::List => {
                let listing = open()?.list()?;
                out.done(&listing, &view::listing(&listing))
            }
            Action::Message { target, body, act, id, file, dry_run } => {
                // Not left to clap, whose exit status is not cmux-bridge's.
                let example = "Try `selfdex bridge message codex 'Hello.'`.";
                let (target, body) = target.zip(body).ok_or_else(|| {
                    Reason::MissingArgument.because("a message needs a target and a body", example)
                })?;
                let attachment = file.as_deref().map(Draft::attach).transpose()?;
                let message = Draft { body, act, topic: id, attachment }.check()?;
                let bridge = open()?;
                let mut outgoing = bridge.prepare(&target, message)?;
                if !dry_run {
                    bridge.send(&mut outgoing)?;
                }
                out.done(&outgoing, &view::outgoing(&outgoing))
            }
            Action::Read { target, lines } => {
                let bridge = open()?;
                let reading = bridge.read(&bridge.find(&target)?, lines)?;
                out.done(&reading, &view::reading(&reading))
            }
            Action::Clear { target } => {
                let bridge = open()?;
                let route = bridge.route(&target)?;
                bridge.clear(&route)?;
                out.done(&route, &view::cleared(&route))
            }
            Action::Spawn { agent, model, cwd, placement, dry_run } => {
                let launch = Launch::new(agent, model.as_deref(), cwd.as_deref(), placement)?;
                let spawned = if dry_run {
                    Spawned { launch, pane: None, state: None }
                } else {
                    open()?.spawn(launch)?
                };
                if let Some(note) = view::not_ready_note(&spawned) {
                    comment(&format!("{note}\n"));
                }
                out.done(&spawned, &view::spawned(&spawned))
            }
        }
    }
}

/// The statuses are cmux-bridge's, so that a script written for it still branches rightly.
pub fn exit_status(reason: Reason) -> u8 {
    use Reason::*;
    match reason {
        MissingArgument | MultiplexerFailed | Unconfirmed | NotConfirmed => 1,
        BadSetting => 2,
        UnexpectedOutput => 3,
        BadBody | BadSender | Closed | Thinking | TooManyTurns | TooManyReads => 4,
        UnknownSelf => 5,
        NoTarget | AmbiguousTarget => 6,
        NotTerminal | NoAgent | Suspended | Dialog | Draft | Busy | Held => 7,
        Outside => 8,
        OwnPane => 9,
    }
}
