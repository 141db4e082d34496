//! The tools. Each is a struct of arguments, whose doc comments are what the model reads.

mod act;
mod approve;
mod bridge;
mod gate;
mod hunt;
mod jobs;
mod plan;
mod read;
mod revise;
mod snapshot;

use anyhow::Result;
use rmcp::model::{self, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Access;
use super::consent::FormState;
use super::reply::Reply;
use crate::run::Run;
use crate::store::{Context, Registry};
use crate::sys::{Hint, Problem};
pub use act::{Start, Status, Verify};
pub use approve::Approve;
pub use gate::{Ci, Gate};
pub use hunt::Hunt;
pub use plan::Plan;
pub use revise::Revise;

const READING: &[Entry] = &[
    Entry::of::<Plan>(),
    Entry::of::<read::Projects>(),
    Entry::of::<read::Runs>(),
    Entry::of::<read::Show>(),
    Entry::of::<snapshot::Snapshot>(),
];

const ACTING: &[Entry] = &[
    Entry::of::<Hunt>(),
    Entry::of::<Approve>(),
    Entry::of::<act::Reject>(),
    Entry::of::<Start>(),
    Entry::of::<Status>(),
    Entry::of::<Verify>(),
    Entry::of::<Revise>(),
    Entry::of::<act::Cancel>(),
    Entry::of::<Gate>(),
    Entry::of::<Ci>(),
    Entry::of::<jobs::Review>(),
    Entry::of::<jobs::Ask>(),
    Entry::of::<bridge::List>(),
    Entry::of::<bridge::Message>(),
    Entry::of::<bridge::Read>(),
    Entry::of::<bridge::Clear>(),
    Entry::of::<bridge::Spawn>(),
];

pub trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const EFFECT: Effect;
    /// Whether it can reach a remote or a model provider, itself or through an agent.
    const OPEN_WORLD: bool = false;

    fn call(self, call: &mut ToolCall) -> Result<Reply>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Mutates,
    Destroys,
}

/// What every tool is handed.
pub struct ToolCall {
    pub context: Context,
    pub access: Access,
    pub form_state: FormState,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub effect: Effect,
    pub describe: fn() -> model::Tool,
    pub call: fn(Value, &mut ToolCall) -> Result<Reply>,
}

pub fn offered(access: Access) -> impl Iterator<Item = Entry> {
    let acting = if access == Access::Act { ACTING } else { &[] };
    READING.iter().chain(acting).copied()
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            effect: T::EFFECT,
            describe: describe::<T>,
            call: |arguments, call| {
                let tool: T = serde_json::from_value(arguments)
                    .hint("Call it again with the arguments that its schema lists.")?;
                tool.call(call)
            },
        }
    }
}

fn describe<T: Tool>() -> model::Tool {
    let mut schema = schemars::schema_for!(T);
    let schema = schema.ensure_object();
    let description = schema.remove("description").unwrap_or_default();
    let description = description.as_str().unwrap_or_default().replace('\n', " ");
    schema.remove("title");
    // Some model providers refuse an object schema without it.
    schema.entry("properties").or_insert(Value::Object(Default::default()));
    let hints = ToolAnnotations::new()
        .read_only(T::EFFECT == Effect::Reads)
        .destructive(T::EFFECT == Effect::Destroys)
        .open_world(T::OPEN_WORLD);
    model::Tool::new(T::NAME, description, schema.clone()).with_annotations(hints)
}

impl ToolCall {
    fn find(&self, id: &str) -> Result<Run> {
        let run = Run::find(&self.context.home, id)?;
        if !self.visible()?(&run) {
            return Err(only_registered().into());
        }
        Ok(run)
    }

    /// Says which runs this client may see.
    fn visible(&self) -> Result<impl Fn(&Run) -> bool> {
        let root = self.context.root();
        let only = (self.access == Access::Remote).then(|| Registry::load(&root)).transpose()?;
        Ok(move |run: &Run| {
            only.as_ref().is_none_or(|only| only.by_dir(&root, &run.stored.project_dir).is_some())
        })
    }
}

fn only_registered() -> Problem {
    Problem::new(
        "over HTTP, only registered projects can be read",
        "Give a `project_id` from `selfdex_projects`. The person adds one with `selfdex projects add DIR`.",
    )
}
