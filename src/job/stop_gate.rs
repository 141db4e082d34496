//! The stop gate: when the user's own agent is about to stop, review what it changed.
//!
//! The setting has a file of its own, so nothing that happens to the gate's memory turns it off.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use git2::Commit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Choice, Job, Report, Request, ReviewRequest};
use crate::contract::{Consent, SCHEMA_VERSION, digest};
use crate::review::{CapturedChange, MergedComment, Scope, Span};
use crate::run::Status;
use crate::store::{self, Context, Home};
use crate::sys::{Hint, Lock, ObjectId, Problem, Repo, fs};

/// How often an agent may be sent back, both in a row and for one tree.
pub const MAX_BLOCKS: u32 = 2;
/// How often one tree is offered to a reviewer that fails.
const MAX_ATTEMPTS: u32 = 3;
/// The plugin's hook gives a stop 15 minutes, after which a host says nothing of it.
const TIME_LIMIT: Duration = Duration::from_secs(14 * 60);
const REMEMBERED_TREES: usize = 50;
const MAX_NEW_COMMITS: usize = 100;

/// How a project's stops are reviewed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Setting {
    #[serde(flatten)]
    pub choice: Choice,
    pub rules_only: bool,
    pub adversarial: bool,
    pub focus: Option<String>,
}

pub enum Ruling {
    /// Nothing changed, or nothing has to be said again.
    Quiet,
    Passed(Report),
    Blocked(Report),
    /// The findings stand, and the agent may stop all the same.
    GaveWay(Report),
    Unreviewed(Report),
}

/// The gate of one checkout, for one conversation.
pub struct StopGate<'a> {
    context: &'a Context,
    checkout: Repo,
    setting: Setting,
    turn_file: PathBuf,
    trees_file: PathBuf,
}

/// Since the last stop that passed.
#[derive(Default, Serialize, Deserialize)]
struct Turn {
    start: Option<Start>,
    blocks: u32,
}

#[derive(Serialize, Deserialize)]
struct Start {
    head: Option<ObjectId>,
    tree: ObjectId,
    /// In seconds since 1970.
    at: i64,
}

#[derive(Default, Serialize, Deserialize)]
struct Trees {
    seen: Vec<Seen>,
    /// Rule findings that outlasted the blocks. They stay in an uncommitted change, and would
    /// send the agent back at every later turn.
    outlasted: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Seen {
    tree: ObjectId,
    job: String,
    attempts: u32,
    blocks: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    schema_version: u32,
    #[serde(flatten)]
    content: T,
}

impl Setting {
    /// `None` while the gate is off.
    pub fn load(home: &Home, checkout: &Repo) -> Result<Option<Self>> {
        let stored = store::read_json(&setting_file(home, checkout)?, SCHEMA_VERSION)?;
        Ok(stored.map(|Stored { content, .. }| content))
    }

    /// `None` turns the gate off.
    pub fn set(context: &Context, checkout: &Repo, setting: Option<&Self>) -> Result<()> {
        if context.env.get(Consent::CHILD_MARKER).is_some() {
            let cause = "an agent that Selfdex started cannot change the stop gate";
            bail!(Problem::new(cause, "Run this from your own terminal."));
        }
        let file = setting_file(&context.home, checkout)?;
        let changed = match setting {
            Some(setting) => setting.request(context, None).and_then(|_| write(&file, setting)),
            None => fs::remove(&file),
        };
        changed.hint("Run this from your own terminal, where the Selfdex home can be written.")?;
        // Other reviewers may think otherwise of the same tree.
        let mut remembered = fs::list(&file.with_file_name("trees"))?;
        remembered.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        remembered.iter().try_for_each(|file| fs::remove(file))
    }

    pub fn request(&self, context: &Context, base: Option<String>) -> Result<ReviewRequest> {
        Ok(ReviewRequest {
            scope: Scope::WorkingTree,
            base,
            focus: self.focus.clone(),
            adversarial: self.adversarial,
            routes: if self.rules_only { Vec::new() } else { self.choice.reviewers(context)? },
            timeout: TIME_LIMIT,
            by_stop_gate: true,
        })
    }
}

impl<'a> StopGate<'a> {
    /// `None` where it is off. If it was never on anywhere, that costs one look at the home.
    pub fn at(context: &'a Context, dir: &Path, conversation: &str) -> Result<Option<Self>> {
        let home = &context.home;
        if context.env.get(Consent::CHILD_MARKER).is_some()
            || !home.reviews().exists()
            || home.in_worktrees(&fs::resolve(dir)?).is_some()
        {
            return Ok(None);
        }
        let Ok(Some(checkout)) = Repo::discover(dir) else {
            return Ok(None);
        };
        let file = |folder: &str, key: &[u8]| -> Result<PathBuf> {
            let name = digest([checkout.top.as_os_str().as_encoded_bytes(), key].concat());
            Ok(home.reviewing(&checkout)?.join(folder).join(format!("{}.json", &name[..16])))
        };
        let (turn_file, trees_file) =
            (file("turns", conversation.as_bytes())?, file("trees", b"")?);
        let setting = Setting::load(home, &checkout)?;
        Ok(setting.map(|setting| Self { context, checkout, setting, turn_file, trees_file }))
    }

    /// The person has sent a prompt. A turn that reached no stop that passed stays open.
    pub fn begin_turn(&self) -> Result<()> {
        let start = match recall::<Turn>(&self.turn_file).start {
            Some(start) => start,
            None => {
                let at = chrono::Utc::now().timestamp();
                let span = self.uncommitted()?;
                Start { head: span.base, tree: span.tree, at }
            }
        };
        write(&self.turn_file, &Turn { start: Some(start), blocks: 0 })
    }

    /// `was_blocked` is the host's word that a hook has already sent the agent back.
    pub fn rule(&self, was_blocked: bool) -> Result<Ruling> {
        let started = Instant::now();
        let _only_reviewer = self.wait_for_others(started)?;
        let (mut turn, mut trees): (Turn, Trees) =
            (recall(&self.turn_file), recall(&self.trees_file));
        let span = self.uncommitted()?;
        let base = self.before_new_commits(span.base.clone(), turn.start.as_ref())?;
        let at_base = base.as_ref().map(|base| self.checkout.tree_of(base)).transpose()?;
        if turn.start.iter().map(|start| &start.tree).chain(&at_base).any(|tree| *tree == span.tree)
        {
            return fs::remove(&self.turn_file).map(|()| Ruling::Quiet);
        }

        let known = trees.seen.iter().position(|seen| seen.tree == span.tree);
        let fresh = || Seen { tree: span.tree.clone(), job: String::new(), attempts: 0, blocks: 0 };
        let mut seen = known.map_or_else(fresh, |at| trees.seen.remove(at));
        let kept = Job::find(&self.context.home, &seen.job).ok().flatten();
        let kept = kept.filter(|job| match job.status() {
            // `selfdex resume` reviews the checkout as it is by then.
            Status::Completed => {
                (job.record.reviewed.iter()).any(|reviewed| reviewed.change.tree == span.tree)
            }
            _ => seen.attempts >= MAX_ATTEMPTS,
        });
        let is_news = kept.is_none();
        let job = match kept {
            Some(job) => job,
            None => {
                let base = base.filter(|base| Some(base) != span.base.as_ref());
                let base = base.map(|base| base.as_str()[..12].to_owned());
                let request = Request::Review(self.setting.request(self.context, base)?);
                let limit = TIME_LIMIT.saturating_sub(started.elapsed());
                seen.attempts += 1;
                Job::run_within(Some(limit), self.context, &self.checkout, request, &())?
            }
        };
        let report = job.report();
        seen.job = job.id().to_owned();

        let blocking = Vec::from_iter(
            report.reviewed.iter().flat_map(|reviewed| reviewed.blocking()).map(name_of),
        );
        let is_old = |name: &Option<String>| {
            name.as_ref().is_some_and(|name| trees.outlasted.contains(name))
        };
        turn.blocks = turn.blocks.max(was_blocked.into());
        let may_block = turn.blocks.max(seen.blocks) < MAX_BLOCKS && !blocking.iter().all(is_old);
        let ruling = match (!blocking.is_empty(), report.status) {
            (true, _) if may_block => Ruling::Blocked(report),
            (true, _) => Ruling::GaveWay(report),
            (false, Status::Completed) if is_news => Ruling::Passed(report),
            (false, Status::Completed) => Ruling::Quiet,
            (false, _) => Ruling::Unreviewed(report),
        };
        match ruling {
            Ruling::Blocked(_) => {
                (turn.blocks, seen.blocks) = (turn.blocks + 1, seen.blocks + 1);
                write(&self.turn_file, &turn)?;
            }
            // The turn stays open, so that the next stop makes up for this one.
            Ruling::Unreviewed(_) => write(&self.turn_file, &Turn { blocks: 0, ..turn })?,
            _ => {
                trees.outlasted = blocking.into_iter().flatten().collect();
                fs::remove(&self.turn_file)?;
            }
        }
        trees.seen.insert(0, seen);
        trees.seen.truncate(REMEMBERED_TREES);
        write(&self.trees_file, &trees)?;
        Ok(ruling)
    }

    /// The checkout's head, and its files as they are now.
    fn uncommitted(&self) -> Result<Span> {
        let Self { context, checkout, .. } = self;
        Ok(CapturedChange::take(context, checkout, Scope::WorkingTree, None, &context.stop)?.span)
    }

    /// Two conversations that stop on one tree then pay for one review.
    fn wait_for_others(&self, since: Instant) -> Result<Lock> {
        let file = self.trees_file.with_extension("lock");
        loop {
            if let Some(lock) = Lock::try_take(&file)? {
                return Ok(lock);
            }
            self.context.stop.check()?;
            anyhow::ensure!(since.elapsed() < TIME_LIMIT, "another stop is still being reviewed");
        }
    }

    /// An agent that commits has still made the change. Older commits were pulled or checked out.
    fn before_new_commits(
        &self,
        head: Option<ObjectId>,
        start: Option<&Start>,
    ) -> Result<Option<ObjectId>> {
        let (Some(mut base), Some(start)) = (head.clone(), start) else {
            return Ok(head);
        };
        let git = self.checkout.open()?;
        let is_new = |commit: &Commit<'_>| {
            start.head != Some(commit.id().into()) && commit.time().seconds() >= start.at
        };
        for _ in 0..MAX_NEW_COMMITS {
            let commit = git.revparse_single(base.as_str())?.peel_to_commit()?;
            // A merge of old commits adds no work, but one of new commits must not hide them.
            let holds_work =
                commit.parent_count() == 1 || commit.parents().any(|parent| is_new(&parent));
            if !is_new(&commit) || !holds_work {
                break;
            }
            base = commit.parent_id(0)?.into();
        }
        Ok(Some(base))
    }
}

/// The same for one rule's finding in any tree. A model words its own anew each time.
fn name_of(MergedComment { remark, .. }: &MergedComment) -> Option<String> {
    let place = (remark.rule.as_ref()?, &remark.file, &remark.body);
    Some(digest(format!("{place:?}")))
}

fn setting_file(home: &Home, checkout: &Repo) -> Result<PathBuf> {
    Ok(home.reviewing(checkout)?.join("stop-gate.json"))
}

/// What is forgotten is reviewed again, so a damaged file lets nothing through.
fn recall<T: DeserializeOwned + Default>(file: &Path) -> T {
    let stored = store::read_json(file, SCHEMA_VERSION).ok().flatten();
    stored.map(|Stored { content, .. }| content).unwrap_or_default()
}

fn write(file: &Path, content: &impl Serialize) -> Result<()> {
    fs::create_private_dir(file.parent().unwrap_or(file))?;
    store::write_json(file, &Stored { schema_version: SCHEMA_VERSION, content })
}
