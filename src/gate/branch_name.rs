//! Choosing the branch that a commit goes on.

use anyhow::{Result, bail};

use super::Request;
use crate::contract::secret;
use crate::run::{LockedRun, Run};
use crate::sys::{Problem, is_branch_name};

/// `asked` is the person's choice. The result is either free, or holds the run's last commit.
pub fn choose(run: &LockedRun<'_>, asked: Option<&str>) -> Result<String> {
    if let Some(branch) = continued(run)? {
        require_same(run, asked, &branch)?;
        return Ok(branch);
    }
    let listed = run.git().args(["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]);
    let listed = listed.line()?;
    let in_the_way = |name: &str| listed.lines().find(|other| collide(name, other));
    let superseded =
        run.state.delivery.superseded.as_ref().map(|(commit, _)| commit.branch.as_str());
    let Some(name) = asked.filter(|asked| Some(*asked) != superseded) else {
        let mut name = run.branch();
        if listed.lines().any(|other| is_below(&name, other)) {
            name = name.replace('/', "-");
        }
        while in_the_way(&name).is_some() {
            name += "-again";
        }
        return Ok(name);
    };
    if !is_branch_name(name) || secret::mask(name) != name {
        let cause = format!("{name:?} cannot be the name of a branch");
        bail!(Problem::new(cause, "Give `--branch` one such as fix/empty-input."));
    }
    if let Some(other) = in_the_way(name) {
        let cause = format!("the branch {other} exists, and a run commits only to a new one");
        let next_step = "Give `--branch` another name. To add the commit to the branch that you are on, give `--merge`.";
        bail!(Problem::new(cause, next_step));
    }
    Ok(name.to_owned())
}

/// The request without its branch, if the run's commit is there already. A replay of that commit
/// then gets a branch of its own.
pub fn still_asked(run: &Run, request: &Request) -> Result<Request> {
    let Some(commit) = &run.state.commit else { return Ok(request.clone()) };
    require_same(run, request.branch.as_deref(), &commit.branch)?;
    Ok(Request { branch: None, ..request.clone() })
}

/// A further commit follows the run's last one, unless the user has moved that branch or is on it.
fn continued(run: &LockedRun<'_>) -> Result<Option<String>> {
    let Some(last) = run.state.delivery.fixed.last() else { return Ok(None) };
    let listed = run.git().args(["for-each-ref", "--format=%(objectname)%(worktreepath)"]);
    let listed = listed.arg(format!("refs/heads/{}", last.branch)).line()?;
    Ok((listed == run.parent()?.as_str()).then(|| last.branch.clone()))
}

fn require_same(run: &Run, asked: Option<&str>, branch: &str) -> Result<()> {
    if asked.is_some_and(|asked| asked != branch) {
        let cause = format!("run {} has committed to {branch} already", run.id().short());
        bail!(Problem::new(cause, "Leave out `--branch`."));
    }
    Ok(())
}

/// Git cannot have both a branch and a folder of branches by one name.
fn collide(one: &str, other: &str) -> bool {
    one == other || is_below(one, other) || is_below(other, one)
}

fn is_below(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
