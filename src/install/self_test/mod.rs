//! The self-test: whether the sandbox holds and the loop completes, on this very machine.
//!
//! All of it happens in a scratch folder. The report is meant to be shared, so it names no path of
//! the user's.

mod probes;
mod trial;

use anyhow::Result;

use super::doctor::{Diagnosis, Health};
use crate::contract::{Agent, Consent, secret};
use crate::store::{Context, Scratch};
use crate::sys::sandbox::SandboxKind;

/// With `live`, the loop is run a second time with that agent and its real model.
pub fn self_test(context: &Context, live: Option<(&Agent, Consent)>) -> Result<Diagnosis> {
    let scratch = Scratch::under(&context.home, &context.home.trials())?;
    let (sandbox, mut report) = (SandboxKind::detect(&context.env), Diagnosis::default());
    let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    let machine = format!("Selfdex {version} on {system}, {}", std::env::consts::ARCH);
    report.add("machine", Health::Fail, Ok(machine));
    report.add("git", Health::Fail, super::doctor::git(context));
    let is_full =
        report.add_for("sandbox", super::doctor::check_sandbox(context).map(|ok| (ok, ())));
    probes::run(context, sandbox, &scratch.path().join("probes"), &mut report)?;

    let by_hand = is_full.map(|()| trial::run(context, &scratch.path().join("by-hand"), None));
    let has_looped = matches!(by_hand, Some(Ok(_)));
    report.add("loop", Health::Fail, by_hand);
    if let Some((agent, _consent)) = live {
        let run = || trial::run(context, &scratch.path().join("live"), Some(agent));
        report.add("live", Health::Fail, has_looped.then(run));
    }
    context.stop.check()?;

    let private =
        [(Some(context.home.dir().to_owned()), "$SELFDEX_HOME"), (context.env.path("HOME"), "~")];
    for text in
        report.checks.iter_mut().flat_map(|check| check.fix.iter_mut().chain([&mut check.summary]))
    {
        *text = secret::mask(text);
        for (path, name) in &private {
            if let Some(path) = path.as_ref().filter(|path| path.parent().is_some()) {
                *text = text.replace(&*path.to_string_lossy(), name);
            }
        }
    }
    Ok(report)
}
