//! The tools that look at projects and runs.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Tool, ToolCall, jobs};
use crate::contract::secret;
use crate::job::Found;
use crate::mcp::Access;
use crate::mcp::reply::{Advice, Reply};
use crate::sys::Problem;
use crate::view::{self, Overview, Shown};

/// The limit for a diff or a log. More would crowd out the rest of a model's context.
const MAX_EXCERPT_BYTES: usize = 24 << 10;

/// List the registered projects, whose ids `selfdex_plan` takes. Planning the current project
/// needs no registration.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Projects {}

impl Tool for Projects {
    const NAME: &str = "selfdex_projects";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let root = call.context.root();
        let listing = view::Projects::load(&root)?;
        let advice = Advice::say("`selfdex_plan` takes a `project_id`.");
        Reply::new(&listing, listing.page(&root), advice)
    }
}

/// List the open runs, the one that closed last, and the latest reviews and questions. Use it to
/// pick up earlier work.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Runs {}

impl Tool for Runs {
    const NAME: &str = "selfdex_runs";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let mut overview = Overview::load(&call.context, call.visible()?)?;
        if call.access == Access::Remote {
            overview
                .latest_run
                .take_if(|run| run.id.as_ref().is_none_or(|id| call.find(id).is_err()));
            overview.unreadable.clear();
        } else {
            overview = overview.with_jobs(&call.context, false)?;
        }
        let advice =
            Advice::say("`selfdex_show` takes a run's `id`, and `selfdex_plan` finds a new task.");
        Reply::new(&overview, overview.page(), advice)
    }
}

/// Show a contract, whether it is approved, and the evidence of its last verification. Can add
/// the start of its diff or the end of its log. For a job's id, shows its result.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// The contract's id, or the start of it.
    id: String,
    /// Add the change, as of the last turn or verification.
    #[serde(default)]
    diff: bool,
    /// Add what the agent did, and what the checks printed.
    #[serde(default)]
    log: bool,
}

impl Tool for Show {
    const NAME: &str = "selfdex_show";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        #[derive(Serialize)]
        struct Excerpt<'a> {
            truncated: bool,
            #[serde(flatten)]
            shown: Shown<'a>,
        }
        if self.diff && self.log {
            bail!(Problem::new("`diff` cannot be used with `log`", "Ask for one at a time."));
        }
        let run = match call.find_any(&self.id)? {
            Found::Job(job) => return jobs::reply(&job.report()),
            Found::Run(run) => run,
        };
        let (mut shown, mut truncated) = (Shown::new(&run), false);
        shown.rounds = &shown.rounds[shown.rounds.len().saturating_sub(1)..];
        if self.diff {
            let patch = shown.diff.insert(run.change().patch(&call.context.env)?);
            truncated = patch.len() > MAX_EXCERPT_BYTES;
            patch.truncate(patch.floor_char_boundary(MAX_EXCERPT_BYTES));
        } else if self.log {
            let log = secret::mask(&run.lifecycle().read_log()?);
            let start = log.ceil_char_boundary(log.len().saturating_sub(MAX_EXCERPT_BYTES));
            (truncated, shown.log) = (start > 0, Some(log[start..].to_owned()));
        }
        let advice = Advice::after(&shown.report);
        let cut = "This is only a part. `selfdex show` in a terminal prints all of it.";
        let page = shown.page(&run).alerts("Truncated", truncated.then_some(cut));
        Reply::new(&Excerpt { truncated, shown }, page, advice)
    }
}
