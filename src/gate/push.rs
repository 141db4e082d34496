//! Pushing one commit to one branch through `git`: never forced, and never waiting on a prompt.

use anyhow::{Context, Result};

use super::hooks::{Confined, Hindered, Hooks, Ran, users_hook};
use super::replay;
use crate::contract::{Attempt, Code, Finding};
use crate::run::{Commit, Destination, LockedRun, RunWorktrees, Shipping, Step, Update};
use crate::sys::{Exit, ObjectId, text};

const MAX_LISTED: usize = 10;

/// What a person is asked to consent to.
pub struct Outgoing {
    pub commit: Commit,
    pub remote: String,
    /// The remote's URLs, without credentials.
    pub addresses: Vec<String>,
    pub branch: String,
    /// The first of the other commits that go along, since the remote is not known to have them.
    pub others: Vec<String>,
    pub more_others: usize,
}

pub fn outgoing(run: &LockedRun<'_>, route: &Destination) -> Result<Outgoing> {
    let commit = committed(run)?;
    run.trees().export(run.context)?;
    let addresses = shown_addresses(run, route)?;
    let log = run.git().args(["log", "--format=%h %s", &format!("{}^", commit.id), "--not"]);
    // What a fork's upstream has is no news to anyone, though the fork may lack it.
    let known = [route.remote.as_str()].into_iter().chain(route.pull.iter().map(|_| "upstream"));
    let log = log.args(known.map(|name| format!("--remotes={name}"))).arg("--").line()?;
    Ok(Outgoing {
        remote: route.remote.clone(),
        addresses,
        branch: run.state.delivery.branch(route, &commit).to_owned(),
        others: log.lines().take(MAX_LISTED).map(str::to_owned).collect(),
        more_others: log.lines().count().saturating_sub(MAX_LISTED),
        commit,
    })
}

/// Why the change may not be pushed, if the user has dropped its base from their history.
pub fn dropped_base(run: &LockedRun<'_>) -> Result<Option<Finding>> {
    if !replay::base_is_dropped(run)? {
        return Ok(None);
    }
    let message = format!(
        "The change stands on {}, which you have since dropped from your history, and a push would publish that too. \
         Replay it on your branch first: `selfdex gate {} --refresh`.",
        run.base()?.short(),
        run.id().short()
    );
    Ok(Some(Finding::new(Code::PushFailed, message)))
}

/// Pushes without asking anyone. A hook that cannot work in the sandbox fails the push.
pub fn push_or_refuse(run: &mut LockedRun<'_>) -> Result<()> {
    match push(run, Confined::Yes)? {
        Some(why) => run.ship(Shipping::PushFailed(why.to_finding(Code::PushFailed))),
        None => Ok(()),
    }
}

/// Safe to repeat. The outcome is in the run's state, unless the `pre-push` hook cannot work in the sandbox.
pub fn push(run: &mut LockedRun<'_>, confined: Confined) -> Result<Option<Hindered>> {
    let (commit, delivery) = (committed(run)?, &run.state.delivery);
    let route = (delivery.route.clone().filter(|_| delivery.granted.is_some()))
        .context("nobody has consented to a push")?;
    let branch = delivery.branch(&route, &commit).to_owned();
    if let Some(finding) = dropped_base(run)? {
        return run.ship(Shipping::PushFailed(finding)).map(|()| None);
    }
    let what = format!("pushing {} to {}/{branch}", commit.id.short(), route.remote);
    run.tell(Update::Step(Step::Gate, what));
    run.trees().export(run.context)?;

    let (exit, printed) = match run_pre_push_hook(run, &route, &commit, &branch, confined)? {
        Some(Ran { hindered: Some(why), .. }) => return Ok(Some(why)),
        Some(Ran { exit, output, .. }) if !exit.success() => (exit, output),
        _ => upload(run, &route, &commit.id, &branch)?,
    };
    let event = if exit.success() {
        Shipping::Pushed
    } else {
        Shipping::PushFailed(explain(run, &route, &branch, exit, printed)?)
    };
    run.ship(event).map(|()| None)
}

/// Runs as the user, for their credentials, and so without hooks.
fn upload(
    run: &LockedRun<'_>,
    route: &Destination,
    commit: &ObjectId,
    branch: &str,
) -> Result<(Exit, String)> {
    let git = run.git().deadline(run.stored.contract.budget.timeout()).stop(&run.stop);
    let lfs = git.clone().args(["lfs", "push", &route.remote]).arg(commit);
    let lfs = run.store().has_lfs_files(&run.origin()?, commit)?.then_some(lfs);
    let flags = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--"];
    // The commit goes by its id, since a branch may have moved on to something unverified.
    let push = git.args(flags).args([&route.remote, &format!("{commit}:refs/heads/{branch}")]);
    for step in lfs.into_iter().chain([push]) {
        let output = step.unattended().into_cmd().merge_stderr().output()?;
        if !output.exit.success() {
            let printed = String::from_utf8_lossy(&output.stdout);
            return Ok((output.exit, console::strip_ansi_codes(&printed).into_owned()));
        }
    }
    Ok((Exit::Code(0), String::new()))
}

/// Gives the hook what git would: the remote, its address, and a line for the branch.
fn run_pre_push_hook(
    run: &LockedRun<'_>,
    route: &Destination,
    commit: &Commit,
    branch: &str,
    confined: Confined,
) -> Result<Option<Ran>> {
    let origin = run.origin()?;
    let by_setup = run.state.baseline.hooks_path.is_some();
    // The trees of a cleaned run are made again only if there is a hook to run in them.
    if !run.state.has_trees
        && !by_setup
        && users_hook(&origin, "pre-push", &run.context.env)?.is_none()
    {
        return Ok(None);
    }
    let worktrees = RunWorktrees::open(run)?;
    let hooks = Hooks::install(run, &worktrees, &origin, (&commit.id, &commit.id), &commit.branch)?;
    let Some(hook) = hooks.file("pre-push") else { return Ok(None) };
    let theirs = origin.repo.commit_at(&format!("refs/remotes/{}/{branch}", route.remote))?;
    let theirs = theirs.filter(|known| run.trees().objects().has(known));
    let theirs = theirs.map_or("0".repeat(commit.id.as_str().len()), |known| known.to_string());
    let address = shown_addresses(run, route)?.into_iter().next();
    let update =
        format!("refs/heads/{} {} refs/heads/{branch} {theirs}\n", commit.branch, commit.id);
    let command = hooks.command("/bin/sh", confined)?.args(["-c", r#""$0" "$@""#]).arg(hook);
    let command = command.args([&route.remote, &address.unwrap_or_default()]).input(update);
    hooks.run(command, confined).map(Some)
}

fn explain(
    run: &LockedRun<'_>,
    route: &Destination,
    branch: &str,
    exit: Exit,
    mut said: String,
) -> Result<Finding> {
    for address in addresses(run, route)? {
        said = said.replace(&address, &text::without_url_credentials(&address));
    }
    let has = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let advice = if exit == Exit::TimedOut {
        "It did not end within the contract's timeout."
    } else if has(&["(fetch first)", "(non-fast-forward)"]) {
        "The branch there has commits that this one lacks, and Selfdex never forces."
    } else if has(&["prompts disabled", "Permission denied (", "Host key verification"]) {
        "It may not ask for a password, a passphrase or a host key: use a credential helper or ssh-agent."
    } else {
        "Fix the cause, then push again."
    };
    let (remote, own) = (&route.remote, run.branch());
    let message =
        format!("git did not push to {remote}/{branch}. {advice} The commit is safe on {own}.");
    Ok(Finding::new(Code::PushFailed, message).with_detail(&text::tail(&said, 40)))
}

/// Asked before a merge: once the user's branch holds the commit, a pull would have to rewrite it.
pub fn require_up_to_date(run: &LockedRun<'_>, route: &Destination, branch: &str) -> Attempt<()> {
    let (repo, name) = (run.repo(), format!("refs/heads/{branch}"));
    let git = run.git().args(["ls-remote", "--", &route.remote, &name]).unattended();
    let listed = git.deadline(std::time::Duration::from_secs(60)).stop(&run.stop).output()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let theirs = listed.lines().find_map(|line| {
        ObjectId::try_from(line.strip_suffix(&name)?.strip_suffix('\t')?.to_owned()).ok()
    });
    // A remote that cannot be read is for the push to report.
    let (Some(theirs), Some(ours)) = (theirs, repo.commit_at(&name)?) else {
        return Ok(());
    };
    let is_ours = run.state.commit.as_ref().is_some_and(|commit| commit.id == theirs);
    if is_ours || repo.contains(&ours, &theirs)? {
        return Ok(());
    }
    let message = format!(
        "{}/{branch} has commits that your branch lacks. Run `git pull`, then gate again: the change is replayed on the new tip.",
        route.remote
    );
    Err(Finding::new(Code::PushFailed, message).into())
}

fn addresses(run: &LockedRun<'_>, route: &Destination) -> Result<Vec<String>> {
    let listed =
        run.git().args(["remote", "get-url", "--push", "--all", "--", &route.remote]).line()?;
    Ok(listed.lines().map(str::to_owned).collect())
}

fn shown_addresses(run: &LockedRun<'_>, route: &Destination) -> Result<Vec<String>> {
    let shown = |address: &String| text::without_url_credentials(address).into_owned();
    Ok(addresses(run, route)?.iter().map(shown).collect())
}

fn committed(run: &LockedRun<'_>) -> Result<Commit> {
    run.state.commit.clone().context("there is no commit to push")
}
