//! `selfdex_review` and `selfdex_ask`. Each call that would pay an agent needs the person's yes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Tool, ToolCall};
use crate::contract::Finding;
use crate::job::{self, Choice, DEFAULT_TIMEOUT, Found, Job, Report, Request, ReviewRequest};
use crate::mcp::Access;
use crate::mcp::consent::Question;
use crate::mcp::reply::{Advice, Reply};
use crate::review::Scope;
use crate::sys::{Problem, Repo, text};
use crate::view::{self, Page};

/// Review a change in the person's checkout, when they ask for a review. It changes nothing. With
/// `rules_only` it is free and answers at once. Otherwise the person confirms the reviewers in a
/// form, and it goes on in the background: follow it with `selfdex_status`. Relay the findings as
/// they are, and fix none unasked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    /// A folder of the repository. The default is the current one.
    project_root: Option<PathBuf>,
    /// auto (the default), working-tree, staged or branch.
    #[schemars(with = "Option<String>")]
    scope: Option<Scope>,
    /// The branch or commit to compare with.
    base: Option<String>,
    /// What the person wants looked at hardest.
    focus: Option<String>,
    /// Question the design and its assumptions too.
    #[serde(default)]
    adversarial: bool,
    /// Only those that the person named.
    #[serde(default)]
    reviewers: Vec<String>,
    /// Consult only the rules and the project's memory.
    #[serde(default)]
    rules_only: bool,
}

impl Tool for Review {
    const NAME: &str = "selfdex_review";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let checkout = checkout_at(self.project_root.as_deref())?;
        let mut words = vec!["selfdex".to_owned(), "review".to_owned()];
        words.extend(self.scope.map(|scope| format!("--scope={scope}")));
        words.extend(self.base.iter().map(|base| format!("--base={base}")));
        words.extend(self.adversarial.then(|| "--adversarial".to_owned()));
        words.extend(self.reviewers.iter().map(|name| format!("--reviewer={name}")));
        words.extend(self.focus.iter().flat_map(|focus| ["--".to_owned(), focus.clone()]));
        let choice = Choice { agents: self.reviewers, ..Choice::default() };
        let request = ReviewRequest {
            scope: self.scope.unwrap_or(Scope::Auto),
            base: self.base,
            focus: self.focus,
            adversarial: self.adversarial,
            routes: if self.rules_only { Vec::new() } else { choice.reviewers(&call.context)? },
            timeout: DEFAULT_TIMEOUT,
            by_stop_gate: false,
        };
        if self.rules_only {
            let reviewed = request.by_rules(&call.context, &checkout)?;
            return reply(&Report::unkept(checkout.top, reviewed));
        }
        let taken = request.take(&call.context, &checkout, &call.context.stop)?;
        let files = text::count(taken.subject()?.diff.changes.len(), "file");
        let page = Page::titled("Have this change reviewed?")
            .prose("Change", format!("{}: {files}", taken.span.description))
            .list("Focus", &request.focus);
        start(call, &checkout, Request::Review(request), page, &words)
    }
}

/// Have another agent investigate a question about the project, when the person asks for that. It
/// changes nothing. The person confirms the agent in a form, and it goes on in the background:
/// follow it with `selfdex_status`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// With all that the agent needs to know, as it does not see this conversation.
    question: String,
    /// A folder of the repository. The default is the current one.
    project_root: Option<PathBuf>,
    /// Only one that the person named.
    agent: Option<String>,
    /// Go on from this project's last question.
    #[serde(default)]
    resume: bool,
}

impl Tool for Ask {
    const NAME: &str = "selfdex_ask";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let checkout = checkout_at(self.project_root.as_deref())?;
        let mut words = vec!["selfdex".to_owned(), "ask".to_owned()];
        words.extend(self.agent.iter().map(|name| format!("--agent={name}")));
        words.extend(self.resume.then(|| "--resume".to_owned()));
        words.extend(["--".to_owned(), self.question.clone()]);
        let page =
            Page::titled("Have this question investigated?").prose("Question", &self.question);
        let choice = Choice { agents: self.agent.into_iter().collect(), ..Choice::default() };
        let (context, text, resume) = (&call.context, self.question, self.resume.then_some(""));
        let question =
            job::Question::new(context, &checkout, text, &choice, resume, DEFAULT_TIMEOUT)?;
        start(call, &checkout, Request::Ask(question), page, &words)
    }
}

impl ToolCall {
    /// Over HTTP, no job can be seen, and only the runs of registered projects.
    pub(super) fn find_any(&self, id: &str) -> Result<Found> {
        match self.access {
            Access::Remote => Ok(Found::Run(Box::new(self.find(id)?))),
            _ => job::find(&self.context.home, id),
        }
    }
}

pub(super) fn reply(report: &Report) -> Result<Reply> {
    Reply::new(report, view::job(report), Advice::after_job(report))
}

fn checkout_at(dir: Option<&Path>) -> Result<Repo> {
    let dir = std::path::absolute(dir.unwrap_or(Path::new(".")))?;
    if !dir.is_dir() {
        let cause = format!("{} is not a folder", dir.display());
        bail!(Problem::new(cause, "Correct `project_root`."));
    }
    job::checkout_at(&dir)
}

/// `words` are the command that would do the same at a terminal.
fn start(
    call: &mut ToolCall,
    checkout: &Repo,
    request: Request,
    page: Page,
    words: &[String],
) -> Result<Reply> {
    #[derive(Serialize)]
    struct Refused {
        findings: [Finding; 1],
        next: String,
    }
    let page = page.append(view::routes(&checkout.top, request.routes()));
    let question = Question::new(&page, words[1].clone(), serde_json::to_string(&request)?);
    let Err(finding) = call.form_state.consent(question, &call.context.env) else {
        let job = Job::start(&call.context, checkout, request)?;
        return reply(&job.wait(&call.context, Duration::ZERO)?.report());
    };

    let next = text::shell_command(words);
    let page = Page::titled("Not started").prose("Why", &finding.message).code("Next", [&next]);
    Reply::new(&Refused { findings: [finding], next }, page, Advice::for_the_terminal())
}
