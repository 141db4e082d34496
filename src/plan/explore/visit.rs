//! One turn of the explorer, in a copy of the base commit.
//!
//! A worktree would write to the project's `.git`, and the checkout holds what is not committed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::{self, Activity, Assignment, FailureKind, Role, parse_answer, without_checkout};
use crate::center::{Center, Config};
use crate::contract::{Route, Zone};
use crate::plan::sources::Atlas;
use crate::scan::{Files, Target, path};
use crate::sys::sandbox::{self, Access, Jail, Sandbox};
use crate::sys::{Hint, Problem, Stop, fs};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(10 * 60);

/// Told what the explorer is doing, while it does.
pub type Watch<'a> = &'a mut dyn FnMut(Activity);

pub fn ask<T: DeserializeOwned>(
    center: &Center,
    atlas: &Atlas<'_>,
    prompt: &str,
    schema: &Value,
    notes: &mut Vec<String>,
    watch: Watch<'_>,
) -> Result<T> {
    let (terms, target) = (atlas.terms, &atlas.project.target);
    let named = terms.agent.as_deref().filter(|name| *name != "manual");
    let Route {
        agent,
        model,
        effort,
    } = Config::load(center)?.choose(Role::Explorer, named, terms.model.as_deref(), None)?;
    let checkout = target.repo.as_ref().map_or(&target.dir, |repo| &repo.top);
    let env = without_checkout(&center.env, checkout);
    agent::preflight(&agent, &env, &center.stop)?;

    let visits = center.home.dir().join("explore");
    let visit = (fs::create_private_dir(&visits).and_then(|()| Ok(tempfile::tempdir_in(&visits)?)))
        .hint("Point SELFDEX_HOME at a folder that you can write.")?;
    let [dir, scratch, tmp] = ["project", "agent", "tmp"].map(|name| visit.path().join(name));
    for folder in [&dir, &scratch, &tmp] {
        fs::create_private_dir(folder)?;
    }
    export(atlas.files, &dir, &center.stop)?;

    let name = agent.name();
    watch(Activity::Doing(format!(
        "{name} reads a copy of the project"
    )));
    let mut hidden = sandbox::credential_files(&center.env);
    hidden.extend(center.home.private_parts());
    hidden.extend(not_for_the_explorer(center, target, checkout)?);
    let read_only = [center.home.dir().to_owned()]
        .into_iter()
        .chain(center.env.path("HOME"));
    let access = Access {
        writable: vec![tmp.clone()],
        read_only: read_only.collect(),
        hidden,
        network: false,
        ..Access::default()
    };
    let assignment = Assignment {
        role: Role::Explorer,
        prompt,
        answer_schema: schema,
        dir: &dir,
        env: &env.with("TMPDIR", &tmp),
        jail: &Jail {
            sandbox: Sandbox::detect(&center.env),
            access,
        },
        fence: None,
        model: model.as_deref(),
        effort,
        max_subagents: 0,
        deadline: terms.timeout.unwrap_or(DEFAULT_DEADLINE),
        resume: None,
        scratch: &scratch,
        stop: &center.stop,
    };
    let turn = agent::take_turn(&agent, &assignment, watch)?;
    let answer = turn.answer.map_err(|failure| {
        let sign_in = format!("{}.", agent::sign_in_again(name));
        let next_step = match failure.kind {
            FailureKind::SignedOut => &sign_in,
            FailureKind::UsageLimit => "Try again when the limit has lifted.",
            FailureKind::TimedOut => "Give it longer with `--timeout`.",
            FailureKind::Sandbox | FailureKind::Other => "`selfdex doctor` checks the set-up.",
        };
        Problem::new(format!("{name} could not explore: {failure}"), next_step)
    })?;
    if turn.usage.tokens.is_some() {
        notes.push(format!(
            "Exploring with {name} took {} tokens.",
            turn.usage.total_tokens()
        ));
    }
    Ok(parse_answer(&answer).map_err(|why| {
        Problem::new(
            format!("{name} explored, but its answer is of no use: {why}"),
            "Try again, perhaps with another `--model`.",
        )
    })?)
}

/// Only text that planning itself may read: no secret, link or binary file. No agent settings
/// either, since those can name programs to start.
fn export(files: &Files, dir: &Path, stop: &Stop) -> Result<()> {
    for file in files.paths() {
        stop.check()?;
        let is_setting =
            Zone::of(Path::new(file)).contains(&Zone::AgentConfig) && path::extension(file) != "md";
        // Git lets a crafted tree hold any name.
        let is_odd = file
            .split('/')
            .any(|part| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git"));
        if let Some(text) = files.text(file).filter(|_| !is_setting && !is_odd) {
            (std::fs::create_dir_all(dir.join(path::parent(file)))
                .and_then(|()| std::fs::write(dir.join(file), text)))
            .with_context(|| format!("cannot copy {file} for the explorer"))?;
        }
    }
    Ok(())
}

/// The whole checkout, unless the explorer's own files are in it.
fn not_for_the_explorer(center: &Center, target: &Target, checkout: &Path) -> Result<Vec<PathBuf>> {
    let homes = ["HOME", "CODEX_HOME"]
        .into_iter()
        .filter_map(|name| center.env.path(name));
    if !homes
        .chain([center.home.dir().to_owned()])
        .any(|home| home.starts_with(checkout))
    {
        return Ok(vec![checkout.to_owned()]);
    }
    let mut hidden = fs::list(&target.dir)?;
    hidden.retain(|it| {
        it.file_name()
            .is_some_and(|name| Zone::of(Path::new(name)).contains(&Zone::Secrets))
    });
    let edited = target
        .uncommitted(&center.env)?
        .into_iter()
        .map(|file| target.dir.join(file));
    hidden.extend(edited.filter(|file| file.is_file() && !file.starts_with(center.home.dir())));
    Ok(hidden)
}
