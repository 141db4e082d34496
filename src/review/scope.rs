//! Choosing which change of a checkout to review.

use anyhow::Result;
use git2::Repository;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use super::subject::Subject;
use super::tree::Tree;
use crate::contract::keywords;
use crate::store::Context;
use crate::sys::{Git, ObjectId, Problem, Repo, Stop, text};

/// The default bases of a branch, in order of preference.
const TRUNKS: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/heads/main",
    "refs/remotes/origin/main",
    "refs/heads/master",
    "refs/remotes/origin/master",
    "refs/heads/trunk",
    "refs/remotes/origin/trunk",
];

keywords! {
    pub enum Scope {
        Auto = "auto",
        WorkingTree = "working-tree",
        Staged = "staged",
        Branch = "branch",
    }
}

/// The two ends of a change.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// The scope that was used, which is never `auto`.
    pub scope: Scope,
    /// The scope in words, such as "the staged changes".
    pub description: String,
    /// `None` before the first commit.
    pub base: Option<ObjectId>,
    pub tree: ObjectId,
}

/// A snapshot of a change. Later edits do not affect it.
pub struct CapturedChange {
    pub span: Span,
    /// Uncommitted files that a branch's review does not cover.
    pub passed_over: usize,
    pub snapshot: Snapshot,
    pub checkout: Repo,
}

impl CapturedChange {
    pub fn take(
        context: &Context,
        checkout: &Repo,
        scope: Scope,
        base: Option<&str>,
        stop: &Stop,
    ) -> Result<Self> {
        let mut snapshot = Snapshot::of(context, checkout, stop)?;
        let (head, edits) = (checkout.commit_at("HEAD")?, snapshot.edits()?);
        let uncommitted = edits.iter().filter(|edit| !edit.is_repository()).count();
        let scope = match scope {
            Scope::Auto if base.is_none() && (uncommitted > 0 || head.is_none()) => {
                Scope::WorkingTree
            }
            Scope::Auto => Scope::Branch,
            chosen => chosen,
        };
        let from = match (base, scope) {
            (Some(name), _) => Some(name.to_owned()),
            (None, Scope::Branch) => Some(trunk(&checkout.open()?)?),
            (None, _) => None,
        };
        let base = match &from {
            Some(name) => Some(fork_point(context, checkout, name)?),
            None => head.clone(),
        };
        let (tree, what) = match scope {
            Scope::Staged => (snapshot.staged(head.as_ref(), &edits)?, "the staged changes"),
            Scope::Branch => (snapshot.tree_of(head.as_ref())?, "the commits"),
            _ => (snapshot.working(head.as_ref(), &edits)?, "the working tree"),
        };
        let since = from.map(|name| format!(" since {name}")).unwrap_or_default();
        Ok(Self {
            span: Span { scope, description: format!("{what}{since}"), base, tree },
            passed_over: if scope == Scope::Branch { uncommitted } else { 0 },
            snapshot,
            checkout: checkout.clone(),
        })
    }

    pub fn subject(&self) -> Result<Subject> {
        let Span { base, tree, .. } = &self.span;
        let old = self.snapshot.tree_of(base.as_ref())?;
        let mut subject = Subject::between(&self.snapshot.store, &old, tree)?;
        subject.unshown.extend(self.snapshot.left_out.iter().cloned());
        Ok(subject)
    }

    pub fn tree(&self) -> Result<Tree> {
        Tree::open(&self.snapshot.store, &self.span.tree)
    }

    pub fn note(&self) -> Option<String> {
        (self.passed_over > 0).then(|| {
            let files = text::count(self.passed_over, "uncommitted file");
            format!("Not part of this review: {files}. `--scope working-tree` covers those.")
        })
    }
}

fn trunk(git: &Repository) -> Result<String, Problem> {
    let found = TRUNKS.iter().find_map(|name| git.find_reference(name).ok()?.resolve().ok());
    let name =
        found.map(|reference| String::from_utf8_lossy(reference.shorthand_bytes()).into_owned());
    let cause = "there is no main, master or trunk to compare this branch with";
    name.ok_or(Problem::new(cause, "Name the branch that it started from with `--base REF`."))
}

/// The merge base of `HEAD` and `name`. It comes from the git program, which knows about grafts and
/// shallow clones.
fn fork_point(context: &Context, checkout: &Repo, name: &str) -> Result<ObjectId> {
    let git = || Git::new(&checkout.top, &context.env).offline();
    let named = git().args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
    let commit = named.arg(format!("{name}^{{commit}}")).object_id().map_err(|_| {
        let next_step = "Give `--base` a branch, tag or commit. A remote one may need `git fetch`.";
        Problem::new(format!("{name:?} is not a commit of this repository"), next_step)
    })?;
    Ok(git().args(["merge-base", "HEAD"]).arg(commit).object_id().map_err(|_| {
        let next_step = "Choose another `--base`. A shallow clone needs `git fetch --unshallow`.";
        Problem::new(format!("{name} and HEAD have no commit in common"), next_step)
    })?)
}
