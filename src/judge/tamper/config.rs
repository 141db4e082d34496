//! The test runner's settings, where they share a file with other things.

use anyhow::Result;

use crate::judge::diff::{Change, Diff, Version};
use crate::judge::judgement::{Judgement, quoted};
use crate::scan::words;

/// Reduces a file to the settings that decide which tests run, and whether a failure counts.
type Extract = fn(&str) -> Vec<String>;

pub fn examine(diff: &Diff, change: &Change, judgement: &mut Judgement) -> Result<()> {
    let settings = |version: &Option<Version>| -> Result<Vec<String>> {
        match version
            .as_ref()
            .and_then(|it| Some((it, extractor(it.repo_path.file_name()?.to_str()?)?)))
        {
            Some((file, extract)) => Ok(extract(&diff.text_of(file)?)),
            None => Ok(Vec::new()),
        }
    };
    let Some(file) = change.new.as_ref().or(change.old.as_ref()) else {
        return Ok(());
    };
    let (before, after) = (settings(&change.old)?, settings(&change.new)?);
    let added = after.iter().find(|it| !before.contains(it));
    // A new package brings its own settings, and a removed one is judged by its tests.
    let is_whole_package = (change.old.is_none() || change.new.is_none())
        && !["conftest.py", "setup.cfg", "tox.ini", "pyproject.toml", "config.toml"]
            .iter()
            .any(|name| file.path.ends_with(name));
    if let Some(setting) =
        added.or(before.iter().find(|it| !after.contains(it) && !only_suppresses(it)))
        && !is_whole_package
    {
        judgement.weakened(
            &file.path,
            format!("The test runner's settings changed, at {}.", quoted(setting)),
        );
    }
    Ok(())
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
        "exclude",
        "ignoreFailures",
    ];
    starts.iter().any(|start| setting.starts_with(start))
}

fn extractor(name: &str) -> Option<Extract> {
    Some(match name {
        "package.json" => package,
        "pyproject.toml" => pyproject,
        "setup.cfg" => |text| blocks(text, |line| line.starts_with('['), &["[tool:pytest]"]),
        "tox.ini" => |text| blocks(text, |line| line.starts_with('['), &["[pytest]"]),
        "conftest.py" => conftest,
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
fn table(text: &str, keys: &[&str]) -> Vec<(String, toml::Value)> {
    let mut table: toml::Table = text.parse().unwrap_or_default();
    for key in keys {
        table = table.remove(*key).and_then(|it| it.try_into().ok()).unwrap_or_default();
    }
    table.into_iter().collect()
}

fn pyproject(text: &str) -> Vec<String> {
    let mut settings = table(text, &["tool", "pytest"]);
    settings.extend(table(text, &["tool", "pytest", "ini_options"]));
    // Declaring a marker selects nothing.
    settings.retain(|(key, _)| key != "ini_options" && key != "markers");
    settings.iter().map(|(key, value)| format!("{key} = {value}")).collect()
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
            found.extend(features.map(|it| format!("[test] {name} required-features = {it}")));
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
            && plugin.children().any(|it| {
                matches!(it.text(), Some("maven-surefire-plugin" | "maven-failsafe-plugin"))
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
            first == "test" || (first == "tasks" && names.any(|it| it.eq_ignore_ascii_case("test")))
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

/// A fixture that tests ask for is ordinary code. What acts on tests unasked is a setting.
fn conftest(text: &str) -> Vec<String> {
    let signs = [
        "def pytest_",
        "collect_ignore",
        "pytest_plugins",
        "autouse",
        "pytest.skip",
        "pytest.xfail",
        "mark.skip",
        "mark.xfail",
        "importorskip",
        "exit(",
    ];
    let mut is_decorated = false;
    let starts = |line: &str| {
        let starts = line.starts_with(|c: char| c.is_alphabetic() || c == '@' || c == '_');
        starts && !std::mem::replace(&mut is_decorated, line.starts_with('@'))
    };
    blocks(text, starts, &signs)
}

/// The blocks that hold one of `signs`, without comments and layout.
fn blocks(text: &str, mut starts: impl FnMut(&str) -> bool, signs: &[&str]) -> Vec<String> {
    let mut blocks = vec![String::new()];
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        if starts(line) {
            blocks.push(String::new());
        }
        if let Some(block) = blocks.last_mut() {
            block.extend(line.split_whitespace().flat_map(|word| [word, " "]));
        }
    }
    blocks.retain(|block| signs.iter().any(|sign| block.contains(sign)));
    blocks
}
