//! Working out where a push and a pull request would go, before anything is committed.

use anyhow::{Result, bail};

use super::{Request, stack};
use crate::github::{Client, PullTarget, Remote};
use crate::run::{Destination, LockedRun};
use crate::sys::Problem;

pub fn plan(run: &LockedRun<'_>, request: &Request) -> Result<Destination> {
    let (repo, env) = (run.repo(), &run.context.env);
    let branch = repo.branch()?;
    if request.merge && branch.is_none() {
        let next_step = "Switch to a branch, or leave out `--merge` to push the run's own.";
        bail!(Problem::new("your checkout is on no branch", next_step));
    }
    let remote = choose_remote(run, request, branch.as_deref())?;
    let github = Remote::pushed_to(&repo, &remote, env)?;
    let pull = match (request.pull, &github) {
        (false, _) => None,
        (true, Some(head)) => Some(pull_target(run, request, (&remote, head), branch.as_deref())?),
        (true, None) => {
            bail!(Problem::new(
                format!("the remote `{remote}` is not on GitHub, so no pull request can be opened"),
                "Use `--push` alone. For an Enterprise server, set GH_HOST to its name.",
            ));
        }
    };
    let through = run.state.merged_into.clone().or(branch).filter(|_| request.merge);
    Ok(Destination { remote, through, github, pull })
}

/// As git chooses, except that a new branch prefers `origin` to the remote that the user's branch
/// follows: in a fork's clone, that is the one they cannot write.
fn choose_remote(run: &LockedRun<'_>, request: &Request, branch: Option<&str>) -> Result<String> {
    let git = run.repo().open()?;
    let (config, listed) = (git.config()?, git.remotes()?);
    let names: Vec<String> =
        (listed.iter_bytes()).map(|name| String::from_utf8_lossy(name).into_owned()).collect();
    let of_branch = |key: &str| config.get_string(&format!("branch.{}.{key}", branch?)).ok();
    let preferred = match &request.remote {
        Some(named) => vec![Some(named.clone())],
        None => vec![
            of_branch("pushRemote"),
            config.get_string("remote.pushDefault").ok(),
            of_branch("remote").filter(|_| request.merge),
            Some("origin".to_owned()),
            of_branch("remote"),
            names.first().filter(|_| names.len() == 1).cloned(),
        ],
    };
    if let Some(chosen) = preferred.into_iter().flatten().find(|name| names.contains(name)) {
        return Ok(chosen);
    }
    let cause = match &request.remote {
        Some(named) => format!("there is no remote called `{named}`"),
        None => "there is no remote to push to".to_owned(),
    };
    if names.is_empty() {
        bail!(Problem::new(cause, "Add one with `git remote add origin URL`."));
    }
    bail!(Problem::new(cause, format!("Name one with `--remote`: {}.", names.join(", "))))
}

fn pull_target(
    run: &LockedRun<'_>,
    request: &Request,
    (pushed, head): (&str, &Remote),
    branch: Option<&str>,
) -> Result<PullTarget> {
    let (repo, env) = (run.repo(), &run.context.env);
    let mut target = (pushed, head.clone());
    for name in ["origin", "upstream"] {
        if let Some(found) =
            Remote::named(&repo, name, env)?.filter(|other| other.host == head.host)
        {
            target = (name, found);
        }
    }
    let (remote, repository) = target;
    let client = Client::new(repository.clone(), env, &run.stop)?;
    if !client.has_token() {
        let next_step = "Set GH_TOKEN, or run `gh auth login`.";
        bail!(Problem::new("opening a pull request needs a GitHub token", next_step));
    }

    let config = repo.open()?.config()?;
    let followed =
        branch.and_then(|branch| config.get_string(&format!("branch.{branch}.merge")).ok());
    let followed = followed.as_deref().and_then(|followed| followed.strip_prefix("refs/heads/"));
    let is_there = |name: &&str| {
        matches!(repo.commit_at(&format!("refs/remotes/{remote}/{name}")), Ok(Some(_)))
    };
    let opened =
        (run.state.delivery.pull_request.as_ref()).map(|pull_request| pull_request.base.as_str());
    let mut known = request.base.as_deref().or(opened);
    if known.is_none()
        && let Some(start) = stack::below(run)?
    {
        known = start.branch().filter(is_there);
        if let (None, Some(below)) = (known, &start.run) {
            let id = below.short();
            let cause = format!("this run stands on run {id}, whose branch is not on `{remote}`");
            let next_step = format!(
                "Open that one's pull request first, with `selfdex gate {id} --pr`. Or name another target with `--base BRANCH`."
            );
            bail!(Problem::new(cause, next_step));
        }
    }
    let base = match known.or_else(|| branch.into_iter().chain(followed).find(is_there)) {
        Some(base) => base.to_owned(),
        None => client.default_branch_name()?,
    };
    Ok(PullTarget { repository, base })
}
