//! The test runner's settings, where they share a file with other things.

use std::collections::HashSet;

use anyhow::Result;

use crate::lang::LANGUAGES;
use crate::lang::api::build::matches_name;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile};
use crate::verify::diff::{Diff, Version};
use crate::verify::judgement::{Judgement, quoted};

pub fn examine(diff: &Diff, judgement: &mut Judgement) -> Result<()> {
    let settings = |version: &Option<Version>| -> Result<Vec<Setting>> {
        match version.as_ref().and_then(|file| Some((file, kind_of(file)?))) {
            Some((file, kind)) => Ok((kind.read)(&diff.text_of(file)?)),
            None => Ok(Vec::new()),
        }
    };
    let mut files = Vec::new();
    for change in &diff.changes {
        let (before, after) = (settings(&change.old)?, settings(&change.new)?);
        let file = change.new.as_ref().or(change.old.as_ref()).filter(|_| before != after);
        files.extend(file.map(|file| (change, file, before, after)));
    }
    // Settings may move between the files of one folder.
    let (mut had, mut has) = (HashSet::new(), HashSet::new());
    for (_, file, before, after) in &files {
        had.extend(before.iter().map(|setting| (file.path.parent(), setting)));
        has.extend(after.iter().map(|setting| (file.path.parent(), setting)));
    }
    for (change, file, before, after) in &files {
        // A new package brings its own settings, and a removed one is judged by its tests.
        let comes_or_goes = change.old.is_none() || change.new.is_none();
        if comes_or_goes && kind_of(file).is_some_and(|kind| kind.is_manifest) {
            continue;
        }
        let folder = file.path.parent();
        let added = (after.iter()).filter(|setting| {
            !had.contains(&(folder, setting)) && !is_for_new_tests(setting, diff)
        });
        let removed = (before.iter()).filter(|setting| {
            !has.contains(&(folder, setting)) && setting.effect != Effect::Suppresses
        });
        let is_harmless = |setting: &&Setting| setting.effect == Effect::Prepares;
        let Some(setting) = added.chain(removed).min_by_key(is_harmless) else { continue };
        let message = format!("The test runner's settings changed, at {}.", quoted(&setting.text));
        if is_harmless(&setting) {
            judgement.test_changed(&file.path, message);
        } else {
            judgement.weakened(&file.path, message);
        }
    }
    Ok(())
}

fn kind_of(file: &Version) -> Option<&'static SettingsFile> {
    let name = file.repo_path.file_name()?.to_str()?;
    let mut kinds = LANGUAGES.iter().flat_map(|language| language.settings_files());
    kinds.find(|kind| matches_name(kind.names, name))
}

/// The settings for a file of tests that the change adds take nothing from the old ones.
fn is_for_new_tests(setting: &Setting, diff: &Diff) -> bool {
    let added = diff.changes.iter().filter(|change| change.old.is_none());
    let mut new = added.flat_map(|change| &change.new);
    setting.only_for.as_ref().is_some_and(|name| new.any(|file| file.path.ends_with(name)))
}
