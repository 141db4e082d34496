//! Reviewing a change, in three layers: rules, related history and models.
//!
//! A reviewer that cannot give an opinion has not approved, and no secret reaches one.

mod brief;
mod memory;
mod merge;
mod panel;
mod parts;
mod redacted_copy;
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
pub use memory::{HistoryNote, Kind as HistoryNoteKind};
pub use merge::{Agreement, MergedComment, merge};
pub use panel::{ReviewEvent, ReviewerResult};
pub use redacted_copy::{AgentRequest, RedactedCopy};
pub use rules::{
    Approved as ApprovedCommands, Declared as DeclaredRule, declared as declared_rules,
};
pub use scope::{CapturedChange, Scope, Span};
pub use subject::{OmittedFile, Subject};
pub use tree::Tree;
pub use verdict::{Review, ReviewComment, Verdict};

/// The results of the two layers that cost no tokens: rules and related history.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LocalReview {
    pub remarks: Vec<ReviewComment>,
    pub memory: Vec<HistoryNote>,
    /// The diff policy's notices. They are not stored here, since a run has them in its
    /// verification.
    #[serde(skip)]
    pub notices: Vec<Notice>,
    pub unshown: Vec<OmittedFile>,
}

/// Who made the change.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// A run made the change. The diff policy has already checked it, and only the base commit's
    /// rules apply.
    Run,
    Anyone,
}

/// One review, from its rules to its last reviewer.
pub struct ReviewSession<'a> {
    context: &'a Context,
    checkout: &'a Repo,
    /// The repository that holds the history before the change.
    history: Repo,
    stop: &'a Stop,
    pub subject: Subject,
    copy: OnceCell<RedactedCopy>,
}

impl<'a> ReviewSession<'a> {
    pub fn new(context: &'a Context, checkout: &'a Repo, subject: Subject, stop: &'a Stop) -> Self {
        let copy = OnceCell::new();
        Self { context, checkout, history: checkout.clone(), stop, subject, copy }
    }

    /// Reads the history from another repository. A run needs this, since the checkout may no
    /// longer have its base.
    pub fn with_history_in(self, history: Repo) -> Self {
        Self { history, ..self }
    }

    /// Runs the rules and collects the related history, up to `base`. `of_runs` holds the notes of
    /// earlier runs.
    pub fn screen(
        &self,
        author: Author,
        base: Option<&ObjectId>,
        of_runs: Vec<HistoryNote>,
    ) -> Result<LocalReview> {
        let subject = &self.subject;
        let ((mut remarks, notices), trees) = match author {
            Author::Run => (Default::default(), vec![&subject.old]),
            Author::Anyone => (rules::of_policy(subject)?, vec![&subject.old, &subject.new]),
        };
        remarks.extend(rules::built_in(subject));
        let declared =
            rules::declared(&trees, subject.files.iter().map(|file| file.path.as_path()))?;
        // Approvals are loaded only if a rule has a command. They need the checkout, which may have
        // moved during a run.
        let has_commands = declared.iter().any(|rule| rule.command().is_some());
        let approved =
            has_commands.then(|| ApprovedCommands::load(&self.context.home, self.checkout));
        let approved = approved.transpose()?.unwrap_or_default();
        remarks.extend(rules::of_project(subject, &declared, &approved, || self.copy())?);
        let history = read_history(self.context, &self.history, base, self.stop)?;
        Ok(LocalReview {
            remarks,
            memory: memory::recall(subject, &history, of_runs),
            notices,
            unshown: subject.unshown.clone(),
        })
    }

    /// The patch, cut into parts that reviewers can read in full.
    pub fn parts(&self) -> Result<Vec<String>, Problem> {
        parts::of(&self.subject)
    }

    /// Runs the reviewers. `deadline` is the limit for one reviewer on one part.
    pub fn run_reviewers(
        &self,
        routes: &[Route],
        brief: &Brief<'_>,
        (screening, parts): (&LocalReview, &[String]),
        deadline: Duration,
        watch: &mut dyn FnMut(ReviewEvent) -> Result<()>,
    ) -> Result<()> {
        let prompts = brief.prompts(&self.subject, screening, parts)?;
        self.ask(routes, &prompts, deadline, watch)
    }

    /// Gives each reviewer these prompts, which have to ask for a [`Review`].
    pub fn ask(
        &self,
        routes: &[Route],
        prompts: &[String],
        deadline: Duration,
        watch: &mut dyn FnMut(ReviewEvent) -> Result<()>,
    ) -> Result<()> {
        panel::run_reviewers(self.copy()?, &self.subject, routes, prompts, deadline, watch)
    }

    fn copy(&self) -> Result<&RedactedCopy> {
        if let Some(copy) = self.copy.get() {
            return Ok(copy);
        }
        let Subject { new, old, .. } = &self.subject;
        let copy = RedactedCopy::open(self.context, self.checkout, new, old, self.stop)?;
        Ok(self.copy.get_or_init(|| copy))
    }
}

/// What a review needs of the history. It is kept, so that it can be read ahead of time.
pub fn read_history(
    context: &Context,
    repo: &Repo,
    base: Option<&ObjectId>,
    stop: &Stop,
) -> Result<History> {
    let target = Target::whole(repo, base);
    let cache = Cache::open(&context.home.scans(), &repo.common_dir()?, "review");
    let history = History::read(&target, History::MAX_COMMITS, &cache, &context.env, stop)?;
    cache.save();
    Ok(history)
}
