//! A second opinion on a change, in three layers: rules, memory and models.
//!
//! A reviewer that cannot give an opinion has not approved, and no secret reaches one.

mod brief;
mod memory;
mod merge;
mod panel;
mod parts;

mod room;
mod rules;
mod scope;
mod snapshot;
mod subject;
mod tree;
mod verdict;

use std::cell::OnceCell;

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::analysis::{Cache, History, Target};
use crate::contract::Route;
use crate::store::Context;
use crate::sys::{ObjectId, Problem, Repo, Stop};
use crate::verify::Notice;
pub use brief::Brief;
pub use memory::{Kind as LessonKind, Lesson};
pub use merge::{Agreement, Point, merge};
pub use panel::{News, Opinion};

pub use room::{Errand, Room};
pub use rules::{
    Approved as ApprovedCommands, Declared as DeclaredRule, declared as declared_rules,
};
pub use scope::{Scope, Span, Taken};
pub use subject::{Subject, Unshown};
pub use tree::Tree;
pub use verdict::{Remark, Review, Verdict};

/// What the two layers that cost no tokens have to say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Screening {
    pub remarks: Vec<Remark>,
    pub memory: Vec<Lesson>,
    /// The diff policy's. A run has them in its verification.
    #[serde(skip)]
    pub notices: Vec<Notice>,
    pub unshown: Vec<Unshown>,
}

/// Who made the change.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// The diff policy has judged it under a contract, and the rules are the base commit's.
    Run,
    Anyone,
}

/// One review, from its rules to its last reviewer.
pub struct Reviewing<'a> {
    context: &'a Context,
    checkout: &'a Repo,
    /// Holds the history before the change.
    history: Repo,
    stop: &'a Stop,
    pub subject: Subject,
    room: OnceCell<Room>,
}

/// A patch that can be shown whole.
pub struct Parts(Vec<String>);

impl<'a> Reviewing<'a> {
    pub fn new(context: &'a Context, checkout: &'a Repo, subject: Subject, stop: &'a Stop) -> Self {
        let room = OnceCell::new();
        Self { context, checkout, history: checkout.clone(), stop, subject, room }
    }

    /// For a run, whose base the checkout may no longer have.
    pub fn with_history_in(self, history: Repo) -> Self {
        Self { history, ..self }
    }

    /// History is read up to `base`. `of_runs` is what earlier runs left to remember.
    pub fn screen(
        &self,
        author: Author,
        base: Option<&ObjectId>,
        of_runs: Vec<Lesson>,
    ) -> Result<Screening> {
        let subject = &self.subject;
        let ((mut remarks, notices), trees) = match author {
            Author::Run => (Default::default(), vec![&subject.old]),
            Author::Anyone => (rules::of_policy(subject)?, vec![&subject.old, &subject.new]),
        };
        remarks.extend(rules::built_in(subject));
        let declared =
            rules::declared(&trees, subject.files.iter().map(|file| file.path.as_path()))?;
        // A run goes on while its checkout is away, unless it needs what was approved there.
        let has_commands = declared.iter().any(|rule| rule.command().is_some());
        let approved =
            has_commands.then(|| ApprovedCommands::load(&self.context.home, self.checkout));
        let approved = approved.transpose()?.unwrap_or_default();
        remarks.extend(rules::of_project(subject, &declared, &approved, || self.room())?);
        Ok(Screening {
            remarks,
            memory: memory::recall(subject, &self.history(base)?, of_runs),
            notices,
            unshown: subject.unshown.clone(),
        })
    }

    pub fn parts(&self) -> Result<Parts, Problem> {
        parts::of(&self.subject).map(Parts)
    }

    /// `deadline` is for one reviewer and one part.
    pub fn consult(
        &self,
        routes: &[Route],
        brief: &Brief<'_>,
        (screening, parts): (&Screening, &Parts),
        deadline: Duration,
        watch: &mut dyn FnMut(News) -> Result<()>,
    ) -> Result<()> {
        let prompts = brief.prompts(&self.subject, screening, &parts.0)?;
        panel::sit(self.room()?, &self.subject, routes, &prompts, deadline, watch)
    }

    fn room(&self) -> Result<&Room> {
        if let Some(room) = self.room.get() {
            return Ok(room);
        }
        let Subject { new, old, .. } = &self.subject;
        let room = Room::open(self.context, self.checkout, new, old, self.stop)?;
        Ok(self.room.get_or_init(|| room))
    }

    fn history(&self, base: Option<&ObjectId>) -> Result<History> {
        let target = Target::whole(&self.history, base);
        // Apart from the planner's cache, which keeps only what it last used.
        let cache = Cache::open(&self.context.home.scans(), &self.history.common_dir()?);
        let history = History::read_deep(&target, &cache, &self.context.env, self.stop)?;
        cache.save();
        Ok(history)
    }
}

impl Parts {
    pub fn count(&self) -> usize {
        self.0.len()
    }
}
