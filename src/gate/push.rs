//! Pushing one commit to one branch through `git`: never forced, and never waiting on a prompt.

use std::path::Path;

use anyhow::{Context, Result};
use url::Url;

use super::{Verdict, hooks};
use crate::contract::{Code, Consent, Finding};
use crate::run::{Commit, Destination, Ground, Live, Shipping, Side, Step, Update};
use crate::sys::{Exit, Git, ObjectId, text};

const MAX_LISTED: usize = 10;

/// What a person is asked to consent to.
pub struct Outgoing {
    pub commit: Commit,
    pub remote: String,
    /// Without credentials.
    pub addresses: Vec<String>,
    pub branch: String,
    /// The first of the other commits that go along, since the remote is not known to have them.
    pub others: Vec<String>,
    pub more_others: usize,
}

pub fn outgoing(run: &Live<'_>, route: &Destination) -> Result<Outgoing> {
    let commit = committed(run)?;
    let git = Git::new(&run.repo().top, &run.center.env);
    let addresses = addresses(run, route)?;
    let log = git.args(["log", "--format=%h %s", &format!("{}^", commit.id), "--not"]);
    // What a fork's upstream has is no news to anyone, though the fork may lack it.
    let known = [route.remote.as_str()].into_iter().chain(route.pull.iter().map(|_| "upstream"));
    let log = log.args(known.map(|name| format!("--remotes={name}"))).arg("--").line()?;
    Ok(Outgoing {
        remote: route.remote.clone(),
        addresses: addresses.iter().map(|it| without_credentials(it)).collect(),
        branch: run.state.delivery.branch(route, &commit).to_owned(),
        others: log.lines().take(MAX_LISTED).map(str::to_owned).collect(),
        more_others: log.lines().count().saturating_sub(MAX_LISTED),
        commit,
    })
}

pub fn grant(run: &mut Live<'_>, consent: Consent) -> Result<()> {
    run.ship(Shipping::PushGranted(consent.via()))
}

/// Safe to repeat. The outcome is in the run's state.
pub fn push(run: &mut Live<'_>) -> Result<()> {
    let (commit, delivery) = (committed(run)?, &run.state.delivery);
    let route = (delivery.route.clone().filter(|_| delivery.granted.is_some()))
        .context("nobody has consented to a push")?;
    let branch = delivery.branch(&route, &commit).to_owned();
    let what = format!("pushing {} to {}/{branch}", commit.id.short(), route.remote);
    run.tell(Update::Step(Step::Gate, what));

    let flags = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--"];
    // The commit by its id, since a branch may have moved on to something unverified.
    let output = (git_for_push(run, &route, &commit.id)?.args(flags))
        .args([&route.remote, &format!("{}:refs/heads/{branch}", commit.id)])
        .unattended()
        .merge_stderr()
        .deadline(run.filed.contract.budget.timeout())
        .stop(&run.stop)
        .output()?;
    if output.exit.success() {
        return run.ship(Shipping::Pushed);
    }
    let mut said = console::strip_ansi_codes(&String::from_utf8_lossy(&output.stdout)).into_owned();
    for address in addresses(run, &route)? {
        said = said.replace(&address, &without_credentials(&address));
    }
    let has = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let advice = if output.exit == Exit::TimedOut {
        "It did not end within the contract's timeout."
    } else if has(&["(fetch first)", "(non-fast-forward)"]) {
        "The branch there has commits that this one lacks, and Selfdex never forces."
    } else if has(&["prompts disabled", "Permission denied (", "Host key verification"]) {
        "It may not ask for a password, a passphrase or a host key: use a credential helper or ssh-agent."
    } else {
        "Mend the cause, then push again."
    };
    let message = format!(
        "git did not push to {}/{branch}. {advice} The commit is safe on {}.",
        route.remote, commit.branch
    );
    let finding = Finding::new(Code::PushFailed, message).with_detail(&text::tail(&said, 40));
    run.ship(Shipping::PushFailed(finding))
}

/// Asked before a merge: once the user's branch holds the commit, a pull would have to rewrite it.
pub fn require_up_to_date(
    run: &Live<'_>,
    route: &Destination,
    branch: &str,
) -> Result<Verdict<()>> {
    let (repo, name) = (run.repo(), format!("refs/heads/{branch}"));
    let listed = Git::new(&repo.top, &run.center.env)
        .args(["ls-remote", "--", &route.remote, &name])
        .unattended()
        .deadline(std::time::Duration::from_secs(60))
        .stop(&run.stop)
        .output()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let theirs = listed.lines().find_map(|line| {
        ObjectId::try_from(line.strip_suffix(&name)?.strip_suffix('\t')?.to_owned()).ok()
    });
    // A remote that cannot be read is for the push to report.
    let (Some(theirs), Some(ours)) = (theirs, repo.commit_at(&name)?) else {
        return Ok(Ok(()));
    };
    let is_ours = run.state.commit.as_ref().is_some_and(|it| it.id == theirs);
    if is_ours || repo.contains(&ours, &theirs)? {
        return Ok(Ok(()));
    }
    let message = format!(
        "{}/{branch} has commits that your branch lacks. Run `git pull`, then gate again: the change is replayed on the new tip.",
        route.remote
    );
    Ok(Err(vec![Finding::new(Code::PushFailed, message)]))
}

/// In the proving ground, so that a `pre-push` hook sees the commit and leaves the checkout alone.
fn git_for_push(run: &Live<'_>, route: &Destination, commit: &ObjectId) -> Result<Git> {
    let (top, users) = (run.repo().top, &run.center.env);
    if run.state.git_dirs.is_none() {
        return Ok(Git::with_hooks(&top, users).env(Consent::CHILD_MARKER, "1"));
    }
    let ground = Ground::open(run)?;
    ground.stage(commit, run.provided())?;
    ground.proving.anchor(commit)?;
    // Git's credential cache listens under the user's own.
    let cache = users.get("XDG_CACHE_HOME");
    let env = (ground.env(Side::Proving)).without(|name, _| name == "XDG_CACHE_HOME");
    let env = cache.into_iter().fold(env, |env, it| env.with("XDG_CACHE_HOME", it));
    let mut git = hooks::git_with_hooks(run, &ground, &env)?;
    for address in addresses(run, route)? {
        if Path::new(&address).is_relative() && top.join(&address).exists() {
            let path = top.join(&address).canonicalize()?;
            git = git.config(&format!("url.{}.insteadOf={address}", path.display()));
        }
    }
    Ok(git)
}

fn addresses(run: &Live<'_>, route: &Destination) -> Result<Vec<String>> {
    let git = Git::new(&run.repo().top, &run.center.env);
    let listed = git.args(["remote", "get-url", "--push", "--all", "--", &route.remote]).line()?;
    Ok(listed.lines().map(str::to_owned).collect())
}

fn without_credentials(address: &str) -> String {
    match Url::parse(address) {
        Ok(mut url) if url.scheme().starts_with("http") => {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.to_owned(),
    }
}

fn committed(run: &Live<'_>) -> Result<Commit> {
    run.state.commit.clone().context("there is no commit to push")
}
