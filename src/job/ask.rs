//! A question about a project, answered from a masked copy of its working tree.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::work::{self, Work};
use super::{Choice, Job, Request};
use crate::agent::{self, Activity, Role, strict_object};
use crate::contract::{Route, secret};
use crate::review::{AgentRequest, CapturedChange, RedactedCopy, Scope};
use crate::run::Update;
use crate::store::Context;
use crate::sys::{Git, Problem, Repo, template};

/// How much of the latest questions and answers goes into a prompt.
const MAX_EARLIER_BYTES: usize = 192 << 10;
const MAX_UNCOMMITTED: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub route: Route,
    pub timeout: Duration,
    /// The job that it goes on from.
    pub follows: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Answered {
    /// The agent's words, unchecked.
    pub answer: String,
    #[serde(default)]
    pub evidence: Vec<Citation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Citation {
    pub file: String,
    pub line: Option<u32>,
    #[serde(default)]
    pub note: String,
    /// Selfdex's to say, whatever an answer holds.
    #[serde(default)]
    pub place_exists: bool,
}

#[derive(Serialize)]
struct Prompt<'a> {
    question: &'a str,
    earlier: Vec<(String, String)>,
    commits: &'a str,
    uncommitted: Vec<&'a str>,
    schema: String,
}

impl Question {
    /// `resume` is the start of an earlier question's id, or empty for this checkout's latest.
    pub fn new(
        context: &Context,
        checkout: &Repo,
        text: String,
        choice: &Choice,
        resume: Option<&str>,
        timeout: Duration,
    ) -> Result<Self> {
        if text.trim().is_empty() {
            let example = "Try `selfdex ask where are retries set`.";
            bail!(Problem::new("the question is empty", example));
        }
        let earlier = match resume {
            Some("") => {
                Job::recent_in(&context.home, checkout)?.find(|job| job.exchange().is_some())
            }
            Some(id) => Job::find(&context.home, id)?.filter(|job| job.is_in(checkout)),
            None => None,
        };
        let route = match earlier.as_ref().and_then(Job::exchange) {
            // The conversation stays with the vendor that has seen it.
            Some((Self { route, .. }, _)) if choice.agents.is_empty() => Route {
                agent: route.agent.clone(),
                model: choice.model.clone().or_else(|| route.model.clone()),
                effort: choice.effort.or(route.effort),
            },
            None if resume.is_some() => {
                let next_step = "Leave out `--resume`. `selfdex status` lists the jobs.";
                let cause = "there is no such answered question in this project";
                bail!(Problem::new(cause, next_step));
            }
            _ => choice.routes(context, Role::Explorer)?.remove(0),
        };
        let follows = earlier.map(|job| job.id().to_owned());
        Ok(Self { text, route, timeout, follows })
    }

    pub(super) fn carry_out(&self, work: &mut Work<'_>) -> Result<()> {
        let (context, stop, name) = (work.context, work.stop.clone(), self.route.agent.name());
        work.preflight(std::slice::from_ref(&self.route))?;
        let taken = CapturedChange::take(context, &work.checkout, Scope::WorkingTree, None, &stop)?;
        let subject = taken.subject()?;
        work.begin()?;
        work.tell(Update::Result(format!("{name} reads a copy of the project")));
        let copy = RedactedCopy::open(context, &taken.checkout, &subject.new, &subject.new, &stop)?;

        let log = Git::new(&taken.checkout.top, &context.env).offline().stop(&stop);
        let log =
            log.args(["log", "--max-count=20", "--no-color", "--format=%h %as %<(120,trunc)%s"]);
        let commits = match &taken.span.base {
            Some(head) => log.arg(head).arg("--").line()?,
            None => String::new(),
        };
        let commits = Vec::from_iter(commits.lines().map(str::trim_end)).join("\n");
        let prompt = Prompt {
            question: &self.text,
            earlier: self.earlier(context)?,
            commits: &commits,
            uncommitted: subject.touched().take(MAX_UNCOMMITTED).collect(),
            schema: schema().to_string(),
        };
        let request = AgentRequest {
            role: Role::Explorer,
            prompt: &template::render(include_str!("ask.md.j2"), &prompt)?,
            schema: &schema(),
            deadline: self.timeout,
        };
        let (before, mut saved) = (work.job.record.tokens, Ok(()));
        let turn = copy.turn(&self.route, &request, &mut |activity| match activity {
            Activity::Session(_) => {}
            Activity::Doing(line) => work.tell(Update::Doing(secret::mask(&line))),
            Activity::Tokens(tokens) => saved = work.spent(before.saturating_add(tokens)),
        })?;
        saved.and(work.spent(before.saturating_add(turn.usage.total_tokens())))?;

        let said = turn.answer.map_err(|failure| work::outage(name, &failure))?;
        let said = secret::mask(copy.relative(&said).trim());
        // No verdict rests on it, so plain words will do.
        let plain = |_| Answered { answer: said.clone(), evidence: Vec::new() };
        let mut answered: Answered = agent::parse_answer(&said).unwrap_or_else(plain);
        if answered.answer.trim().is_empty() {
            bail!(Problem::new(format!("{name} gave an empty answer"), "Ask again."));
        }
        for citation in &mut answered.evidence {
            let path = copy.path_of(Path::new(""), &citation.file);
            citation.place_exists =
                path.is_some_and(|path| subject.new.has_place(&path, citation.line));
        }
        work.job.record.answered = Some(answered);
        Ok(())
    }

    /// The earlier questions and answers, oldest first. They go into the prompt, so any agent can go on from any other.
    fn earlier(&self, context: &Context) -> Result<Vec<(String, String)>> {
        let (mut exchanges, mut bytes, mut next) = (Vec::new(), 0, self.follows.clone());
        while let Some(id) = next.take().filter(|_| bytes < MAX_EARLIER_BYTES) {
            let job = Job::find(&context.home, &id)?;
            if let Some((question, answered)) = job.as_ref().and_then(Job::exchange) {
                bytes += question.text.len() + answered.answer.len();
                exchanges.insert(0, (question.text.clone(), answered.answer.clone()));
                next.clone_from(&question.follows);
            }
        }
        Ok(exchanges)
    }
}

impl Job {
    fn exchange(&self) -> Option<(&Question, &Answered)> {
        match &self.record.request {
            Request::Ask(question) => Some((question, self.record.answered.as_ref()?)),
            Request::Review(_) => None,
        }
    }
}

fn schema() -> Value {
    let (text, line) = (json!({"type": "string"}), json!({"type": ["integer", "null"]}));
    let citation = strict_object(json!({"file": text, "line": line, "note": text}));
    strict_object(json!({"answer": text, "evidence": {"type": "array", "items": citation}}))
}
