//! The test runner's settings, where they share a file with other things.

use std::collections::HashSet;

use anyhow::Result;

use super::pytest;
use crate::sys::words;
use crate::verify::diff::{Diff, Version};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

/// Reduces a file to the settings that decide which tests run, and whether a failure counts.
type Extract = fn(&str) -> Vec<String>;

pub fn examine(diff: &Diff, judgement: &mut Judgement) -> Result<()> {
    let settings = |version: &Option<Version>| -> Result<Vec<String>> {
        let file = version.as_ref();
        match file.and_then(|file| Some((file, extractor(file.repo_path.file_name()?.to_str()?)?)))
        {
            Some((file, extract)) => Ok(extract(&diff.text_of(file)?)),
            None => Ok(Vec::new()),
        }
    };
    let mut files = Vec::new();
    for change in &diff.changes {
        let (before, after) = (settings(&change.old)?, settings(&change.new)?);
        let file = change.new.as_ref().or(change.old.as_ref()).filter(|_| before != after);
        files.extend(file.map(|file| (change, &file.path, before, after)));
    }
    // Settings may move between the files of one folder, as from `setup.cfg` to `pyproject.toml`.
    let (mut had, mut has) = (HashSet::new(), HashSet::new());
    for (_, path, before, after) in &files {
        had.extend(before.iter().map(|setting| (path.parent(), setting)));
        has.extend(after.iter().map(|setting| (path.parent(), setting)));
    }
    for (change, path, before, after) in &files {
        // A new package brings its own settings, and a removed one is judged by its tests.
        let is_whole_package = (change.old.is_none() || change.new.is_none())
            && !["conftest.py", "setup.cfg", "tox.ini", "pyproject.toml", "config.toml"]
                .iter()
                .any(|name| path.ends_with(name));
        let added = (after.iter()).filter(|setting| {
            !had.contains(&(path.parent(), setting)) && !is_of_a_new_target(setting, diff)
        });
        let removed = before.iter().filter(|setting| !has.contains(&(path.parent(), setting)));
        let changed = added.chain(removed.filter(|setting| !only_suppresses(setting)));
        let Some(setting) = changed
            .filter(|_| !is_whole_package)
            .min_by_key(|setting| pytest::selects_nothing(setting))
        else {
            continue;
        };
        let message = format!("The test runner's settings changed, at {}.", quoted(setting));
        if pytest::selects_nothing(setting) {
            judgement.notice(NoticeCode::TestChanged, path, message);
        } else {
            judgement.weakened(path, message);
        }
    }
    Ok(())
}

/// Cargo's settings for a file of tests that the change adds take nothing from the old ones.
fn is_of_a_new_target(setting: &str, diff: &Diff) -> bool {
    let new =
        diff.changes.iter().filter(|change| change.old.is_none()).flat_map(|change| &change.new);
    let mut names = new.filter_map(|file| file.path.file_name()?.to_str()?.strip_suffix(".rs"));
    setting.starts_with("[test] ")
        && names.any(|name| setting.starts_with(&format!("[test] \"{name}\" ")))
}

/// Taking such a setting away can only make more tests run.
fn only_suppresses(setting: &str) -> bool {
    let starts = [
        "[package]",
        "[lib]",
        "[bin]",
        "[test]",
        "<skip",
        "<exclude",
        "<maven.test",
        "<testFailure",
        "collect_ignore",
        "norecursedirs",
        "exclude",
        "ignoreFailures",
    ];
    starts.iter().any(|start| setting.starts_with(start))
}

fn extractor(name: &str) -> Option<Extract> {
    Some(match name {
        "package.json" => package,
        "pyproject.toml" => pytest::in_pyproject,
        "setup.cfg" => |text| pytest::in_ini(text, "[tool:pytest]"),
        "tox.ini" => |text| pytest::in_ini(text, "[pytest]"),
        "conftest.py" => pytest::in_conftest,
        "Cargo.toml" => cargo,
        "config.toml" => cargo_config,
        "pom.xml" => maven,
        "build.gradle" | "build.gradle.kts" => gradle,
        _ if name.starts_with("vite.config.") => vite,
        _ => return None,
    })
}

fn package(text: &str) -> Vec<String> {
    let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let keys = ["jest", "mocha", "ava", "vitest", "tap"].into_iter();
    keys.filter_map(|key| Some(format!("{key}: {}", json.get(key)?))).collect()
}

/// Each setting of the table that `keys` lead to.
pub fn table(text: &str, keys: &[&str]) -> Vec<(String, toml::Value)> {
    let mut table: toml::Table = text.parse().unwrap_or_default();
    for key in keys {
        table = table.remove(*key).and_then(|value| value.try_into().ok()).unwrap_or_default();
    }
    table.into_iter().collect()
}

fn cargo(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (section, value) in table(text, &[]) {
        let targets = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        for target in
            targets.iter().filter(|_| ["package", "lib", "bin", "test"].contains(&&*section))
        {
            let name = target
                .get("name")
                .filter(|_| section == "test" || section == "bin")
                .map(ToString::to_string)
                .unwrap_or_default();
            let is_off =
                |key: &&str| target.get(*key).and_then(toml::Value::as_bool) == Some(false);
            let off = ["autotests", "test", "doctest", "harness"].into_iter().filter(is_off);
            found.extend(off.map(|key| format!("[{section}] {name} {key} = false")));
            let features = target.get("required-features").filter(|_| section == "test");
            found.extend(
                features.map(|features| format!("[test] {name} required-features = {features}")),
            );
        }
    }
    found
}

fn cargo_config(text: &str) -> Vec<String> {
    let runners = table(text, &["target"]).into_iter();
    runners
        .filter_map(|(target, settings)| {
            Some(format!("{target} runner = {}", settings.get("runner")?))
        })
        .collect()
}

fn maven(text: &str) -> Vec<String> {
    const ANYWHERE: [&str; 7] = [
        "skipTests",
        "skipITs",
        "maven.test.skip",
        "maven.test.failure.ignore",
        "testFailureIgnore",
        "testSourceDirectory",
        "testExcludes",
    ];
    const IN_RUNNER: [&str; 7] =
        ["skip", "skipExec", "include", "exclude", "groups", "excludedGroups", "test"];
    let Ok(document) = roxmltree::Document::parse(text) else {
        return Vec::new();
    };
    let is_runner = |plugin: roxmltree::Node<'_, '_>| {
        plugin.has_tag_name("plugin")
            && plugin.children().any(|child| {
                matches!(child.text(), Some("maven-surefire-plugin" | "maven-failsafe-plugin"))
            })
    };
    let setting = |node: roxmltree::Node<'_, '_>| {
        let name = node.tag_name().name();
        let counts = ANYWHERE.contains(&name)
            || (IN_RUNNER.contains(&name) && node.ancestors().any(is_runner));
        counts.then(|| format!("<{name}>{}", node.text().unwrap_or_default().trim()))
    };
    document.descendants().filter_map(setting).collect()
}

fn gradle(text: &str) -> Vec<String> {
    let signs = ["ignoreFailures", "enabled", "onlyIf", "exclude", "include", "useJUnit"];
    let is_task = |line: &str| {
        let mut names = words::of(line);
        names.next().is_some_and(|first| {
            first == "test"
                || (first == "tasks" && names.any(|name| name.eq_ignore_ascii_case("test")))
        })
    };
    let mut lines = within_braces(text, is_task);
    lines.retain(|line| signs.iter().any(|sign| line.contains(sign)));
    lines
}

fn vite(text: &str) -> Vec<String> {
    within_braces(text, |line| line.starts_with("test:"))
}

/// Each line that `opens` accepts, and those up to the brace that closes it.
fn within_braces(text: &str, opens: impl Fn(&str) -> bool) -> Vec<String> {
    let mut depth = 0_usize;
    let is_inside = |line: &&str| {
        let inside = depth > 0 || opens(line);
        if inside {
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        }
        inside && !line.starts_with("//")
    };
    text.lines().map(str::trim).filter(is_inside).map(str::to_owned).collect()
}
