//! Making the commit.
//!
//! `git commit` runs in the sandbox, so that the hooks can refuse, reformat or add to the message.
//! That commit is thrown away. The real one is made outside, from the verified tree and that
//! message, with the user's identity and signature. Without a hook or a filter there is no trial.

use itertools::Itertools;

use super::hooks::{Confined, Hindered, Hooks, has_any};
use super::{Proposal, branch_name, filters, staleness};
use crate::contract::{Agent, Attempt, AttemptError, Code, Consent, Finding};
use crate::run::{Commit, Event, LockedRun, RunWorktrees, Step, Update, branch};
use crate::sys::{Env, Git, ObjectId, Origin, nul_separated, text};

pub enum Committed {
    Done,
    /// A hook changed files. They are in the workspace now, and have not been verified.
    Reformatted,
    /// A hook cannot work in the sandbox. Nothing has changed.
    Hindered(Hindered),
}

/// What the hooks made of the commit, if they did not refuse it.
enum Rehearsal {
    Accepted { message: String },
    Reformatted(ObjectId),
    Hindered(Hindered),
}

/// A refusal is written to the journal too.
pub fn commit(
    run: &mut LockedRun<'_>,
    proposal: &Proposal,
    consent: Consent,
    confined: Confined,
) -> Attempt<Committed> {
    let attempt = try_to_commit(run, proposal, consent, confined);
    if let Err(AttemptError::Refused(findings)) = &attempt {
        run.refuse_at_gate(findings.clone())?;
    }
    attempt
}

fn try_to_commit(
    run: &mut LockedRun<'_>,
    proposal: &Proposal,
    consent: Consent,
    confined: Confined,
) -> Attempt<Committed> {
    run.stored.remember_place(&run.context.home)?;
    let origin = run.origin()?;
    // The name may have been taken while the person was asked.
    let branch = branch_name::choose(run, Some(&proposal.branch))?;
    let rehearsal = match rehearse(run, &origin, proposal, &branch, confined) {
        Err(failed @ AttemptError::Failed(_)) => return Err(failed),
        answered => answered,
    };

    // The person may have gone on editing while they were asked, or while the hooks ran.
    if let Some(stale) = staleness(run, &proposal.tree)? {
        return Err(AttemptError::Refused(stale));
    }
    let message = match rehearsal? {
        Rehearsal::Accepted { message } => message,
        Rehearsal::Hindered(why) => return Ok(Committed::Hindered(why)),
        Rehearsal::Reformatted(_) if run.state.stage.is_closed() => {
            let why = "A commit hook changed files, and a closed run cannot be verified again.";
            return Err(refusal(why, ""));
        }
        Rehearsal::Reformatted(tree) => {
            RunWorktrees::open(run)?.adopt_reformatted(run, &tree)?;
            let finding = Finding::new(Code::StaleEvidence, "A commit hook changed files.");
            run.refuse_at_gate(vec![finding])?;
            return Ok(Committed::Reformatted);
        }
    };
    let id = sign(run, proposal.tree.id(), &message)?;
    run.trees().keep_commit(&id, run.context)?;
    let commit =
        Commit { id, branch, message, via: consent.via(), waiver: proposal.waiver.clone() };
    run.append(Event::Committed(commit))?;
    branch::complete(run)?;
    Ok(Committed::Done)
}

fn rehearse(
    run: &LockedRun<'_>,
    origin: &Origin,
    proposal: &Proposal,
    branch: &str,
    confined: Confined,
) -> Attempt<Rehearsal> {
    let (tree, parent, identity) = (proposal.tree.id(), run.parent()?, identity(run)?);
    let has_hooks = has_any(run, origin, tree)?;
    let how = if has_hooks { "committing, with the repository's hooks" } else { "committing" };
    run.tell(Update::Step(Step::Gate, how.to_owned()));
    // Git is left to refuse an empty commit.
    if !has_hooks && run.trees().objects().tree_of(parent)? != *tree {
        let message =
            git2::message_prettify(&proposal.message, None).map_err(anyhow::Error::from)?;
        return Ok(Rehearsal::Accepted { message });
    }
    let worktrees = &RunWorktrees::open(run)?;
    let hooks =
        Hooks::install(run, worktrees, origin, (tree, parent), branch)?.with_variables(&identity);
    let git = || hooks.command("git", Confined::Yes).map(Git::from);
    if let Some(failed) = filters::apply(&hooks, &origin.config, tree, confined)? {
        let why = "A clean filter failed. Fix the cause, then gate again.";
        let hindered = failed.hindered.ok_or_else(|| refusal(why, &failed.output))?;
        return Ok(Rehearsal::Hindered(hindered));
    }
    let flags = ["commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-"];
    let command = hooks.command("git", confined)?.args(flags).input(proposal.message.as_str());
    let ran = hooks.run(command, confined)?;
    if let Some(why) = ran.hindered {
        return Ok(Rehearsal::Hindered(why));
    }

    // The tree's git folder is the hooks' to write, so it is read only from inside the sandbox.
    let flags = ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=A"];
    let added = git()?.args(flags).arg(tree).output()?;
    let added = Vec::from_iter(nul_separated(&added.stdout).map(ToOwned::to_owned));
    let left = worktrees.verification.snapshot(tree, &added, |_| false)?.tree;
    if left != *tree {
        return Ok(Rehearsal::Reformatted(left));
    }
    let made = git()?.args(["cat-file", "commit", "HEAD"]).output()?.stdout;
    let made = String::from_utf8_lossy(&made);
    let is_ours =
        ran.exit.success() && made.starts_with(&format!("tree {tree}\nparent {parent}\nauthor "));
    let Some((_, message)) = made.split_once("\n\n").filter(|_| is_ours) else {
        let next_step = match &run.stored.contract.agent {
            Agent::Manual => "Fix the cause, then gate again.".to_owned(),
            agent => format!(
                "Fix the cause and gate again, or tell {} with `selfdex revise {} TEXT`.",
                agent.name(),
                run.id().short()
            ),
        };
        let exit = ran.exit;
        let why =
            format!("A hook kept git from committing the verified tree ({exit}). {next_step}");
        return Err(refusal(&why, &ran.output));
    };
    let mut trailers = proposal.message.lines().skip(proposal.text.lines().count());
    if let Some(lost) = trailers.find(|ours| !ours.is_empty() && !message.lines().contains(ours)) {
        let why = format!(
            "A hook removed `{lost}` from the message. Have it keep trailers, or set `trailers = false` under `[commit]`, then gate again."
        );
        return Err(refusal(&why, ""));
    }
    Ok(Rehearsal::Accepted { message: message.to_owned() })
}

fn refusal(why: &str, printed: &str) -> AttemptError {
    Finding::new(Code::CommitFailed, why).with_detail(printed).into()
}

/// Who the user is in their own repository, as variables for git in the sandbox.
fn identity(run: &LockedRun<'_>) -> Attempt<Env> {
    let mut variables = Env::default();
    for role in ["GIT_AUTHOR", "GIT_COMMITTER"] {
        let (name, email) = identity_of(run, role)?;
        variables =
            variables.with(&format!("{role}_NAME"), name).with(&format!("{role}_EMAIL"), email);
    }
    Ok(variables)
}

/// The name and the address of `GIT_AUTHOR` or `GIT_COMMITTER`.
pub fn identity_of(run: &LockedRun<'_>, role: &str) -> Attempt<(String, String)> {
    let asked = run.git().args(["var", &format!("{role}_IDENT")]).output()?;
    let ident = String::from_utf8_lossy(&asked.stdout);
    let Some((name, email)) = ident.split_once('>').and_then(|(who, _)| who.split_once(" <"))
    else {
        let why = "git does not know who you are. Set user.name and user.email, then gate again.";
        return Err(refusal(why, &String::from_utf8_lossy(&asked.stderr)));
    };
    Ok((name.to_owned(), email.to_owned()))
}

/// Runs in the user's repository for its settings, and writes the commit to the store.
fn sign(run: &LockedRun<'_>, tree: &ObjectId, message: &str) -> Attempt<ObjectId> {
    let setting = ["config", "--type=bool", "--default=false", "commit.gpgSign"];
    let signs = run.git().args(setting).line()? == "true";
    let output = (run.git().env("GIT_OBJECT_DIRECTORY", run.store().objects()))
        .args(["commit-tree", if signs { "--gpg-sign" } else { "--no-gpg-sign" }, "-p"])
        .args([run.parent()?, tree])
        .input(message)
        .into_cmd()
        .foreground()
        .deadline(run.stored.contract.budget.timeout())
        .stop(&run.stop)
        .output()?;
    if output.exit.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned().try_into()?);
    }
    let why =
        format!("git did not make the commit ({}). Fix the cause, then gate again.", output.exit);
    Err(refusal(&why, &text::tail(&String::from_utf8_lossy(&output.stderr), 40)))
}
