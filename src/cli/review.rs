//! `selfdex review`

use anyhow::Result;
use serde::Serialize;

use super::ask::How;
use super::{Session, terminal};
use crate::job::stop_gate::Setting;
use crate::job::{self, Report, Request, ReviewRequest};
use crate::review::{ApprovedCommands, DeclaredRule, Scope};
use crate::run::Answer;
use crate::sys::Repo;
use crate::view::{self, GateState, Page};

/// Review a change with rules, the project's memory and models. It changes nothing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex review\n  selfdex review --rules-only --scope staged\n  \
    selfdex review --base main --reviewer codex --reviewer claude\n  \
    selfdex review --adversarial what if the upload is retried\n  selfdex review --stop-gate on\n\n\
    Exit status: 0 approve, 1 needs attention, 2 could not run."
)]
pub struct Args {
    /// What the reviewers should look at hardest
    focus: Vec<String>,
    /// auto, working-tree, staged or branch. auto: uncommitted work if there is any, else the branch
    #[arg(long, default_value_t = Scope::Auto)]
    scope: Scope,
    /// Compare with where HEAD left this branch or commit [default for a branch: origin/HEAD, main, master or trunk]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Question the design and its assumptions too
    #[arg(long)]
    adversarial: bool,
    /// Who reviews. Several work side by side [default: the reviewer in config.toml, else codex]
    #[arg(long = "reviewer", value_name = "AGENT")]
    reviewers: Vec<String>,
    #[command(flatten)]
    how: How,
    /// Consult only the rules and the memory, which costs no tokens
    #[arg(long, conflicts_with_all = ["reviewers", "model", "effort", "adversarial", "background"])]
    rules_only: bool,
    /// Review this project whenever your own agent stops, with the reviewers given here
    #[arg(long, value_enum, value_name = "STATE", conflicts_with_all = ["scope", "base", "background", "timeout"])]
    stop_gate: Option<Switch>,
    /// Read the commands among this repository's rules, and let reviews run them
    #[arg(long, conflicts_with_all = ["stop_gate", "focus", "reviewers", "background"])]
    approve_commands: bool,
    /// Approve them without being asked, in a script of your own
    #[arg(long, requires = "approve_commands")]
    yes: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Switch {
    On,
    Off,
    Status,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (context, checkout) = (&session.context, session.checkout()?);
        if self.approve_commands {
            return self.approve(session, &checkout);
        }
        let focus = Some(self.focus.join(" ")).filter(|focus| !focus.trim().is_empty());
        let Self { adversarial, rules_only, .. } = self;
        let choice = self.how.choice(self.reviewers);
        if let Some(switch) = self.stop_gate {
            let setting = Setting { choice, rules_only, adversarial, focus };
            return switch.flip(session, &checkout, &setting);
        }
        let request = ReviewRequest {
            scope: self.scope,
            base: self.base,
            focus,
            adversarial,
            routes: if rules_only { Vec::new() } else { choice.reviewers(context)? },
            timeout: self.how.timeout(),
            by_stop_gate: false,
        };
        if rules_only {
            let reviewed = request.by_rules(context, &checkout)?;
            return session.out.job(&Report::unkept(checkout.top, reviewed));
        }
        session.do_job(&checkout, Request::Review(request), self.how.background)
    }

    fn approve(&self, session: &Session, checkout: &Repo) -> Result<Answer> {
        #[derive(Serialize)]
        struct Decision<'a> {
            approved: bool,
            commands: Vec<&'a str>,
            refusal: Option<String>,
        }
        let context = &session.context;
        let rules = job::unapproved_commands(context, checkout, self.base.as_deref())?;
        let mut page = view::commands(&rules);
        let refusal = match terminal::channel(self.yes, &context.env) {
            _ if rules.is_empty() => None,
            Err(refusal) => Some(refusal.message),
            Ok(channel) => {
                let question =
                    "Let reviews run these, on a read-only copy and without the network?";
                let shown = if self.yes { Page::default() } else { std::mem::take(&mut page) };
                if let Some(consent) = terminal::consent(session, channel, &shown, question)? {
                    ApprovedCommands::grant(&context.home, checkout, &rules, consent)?;
                    page = page.gap().prose("Approved", "Reviews of this repository now run them.");
                    None
                } else {
                    Some("The answer was no.".to_owned())
                }
            }
        };
        let commands = Vec::from_iter(rules.iter().filter_map(DeclaredRule::command));
        let (approved, page) = (refusal.is_none(), page.gap().alerts("Refused", &refusal));
        session.out.answer(&Decision { approved, commands, refusal }, &page)?;
        Ok(if approved { Answer::Yes } else { Answer::Waiting })
    }
}

impl Switch {
    fn flip(self, session: &Session, checkout: &Repo, setting: &Setting) -> Result<Answer> {
        #[derive(Serialize)]
        struct Switched<'a> {
            stop_gate: &'a GateState,
        }
        match self {
            Self::On => Setting::set(&session.context, checkout, Some(setting))?,
            Self::Off => Setting::set(&session.context, checkout, None)?,
            Self::Status => {}
        }
        let stop_gate = GateState::load(&session.context, checkout)?;
        session.out.done(&Switched { stop_gate: &stop_gate }, &stop_gate.page())
    }
}
