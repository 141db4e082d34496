//! `cargo test` and nextest.

mod console;

use super::Rust;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile, table};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};

impl Runners for Rust {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::Cargo>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"(?:\.\.\.|---) FAILED$|^\s*FAIL \["),
            (
                Sign::Crash,
                r"^(?:attempt to [a-z]+ |index out of bounds: |not (?:yet )?implemented)",
            ),
            (Sign::Crash, r"^called `(?:Option|Result)::unwrap\(\)`"),
            (Sign::Unbuilt, r"^error: could not compile"),
            (Sign::CutShort, r"process didn't exit successfully: .*\(signal"),
            (Sign::CutShort, r"^\s*Summary \[.*\] [0-9]+/[0-9]+ tests? run"),
            (Sign::StoppedAtFailure, r"^error: test failed, to rerun"),
            (Sign::WentOn, r"^error: [0-9]+ targets? failed"),
            (Sign::Preamble, r"^thread '"),
        ]
    }

    fn ask_for_reports(&self, _: &mut Request) {}

    fn only_titles(&self, runner: &str, titles: &[&str]) -> Option<String> {
        let titles = shlex::try_join(titles.iter().copied()).ok()?;
        let targets = if runner.contains(" --test ") { "" } else { " --tests" };
        runner.starts_with("cargo test").then(|| format!("{runner}{targets} -- {titles}"))
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[OneFile {
            check: r"^(cargo test(?: --(?:workspace|locked|all-features))*)(?:\s|$)",
            before: "",
            arguments: "--test {stem}",
        }]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile { names: "Cargo.toml", is_manifest: true, read: in_manifest },
            SettingsFile { names: "config.toml", is_manifest: false, read: in_config },
        ]
    }
}

fn in_manifest(text: &str) -> Vec<Setting> {
    let mut found = Vec::new();
    let mut sections = table(text, &[]);
    sections.retain(|(section, _)| ["package", "lib", "bin", "test"].contains(&&**section));
    for (section, value) in sections {
        for target in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            let name = target.get("name").filter(|_| section == "test" || section == "bin");
            let name = name.and_then(toml::Value::as_str).unwrap_or_default();
            let is_off = |key: &&str| target.get(*key) == Some(&false.into());
            let off = ["autotests", "test", "doctest", "harness"].into_iter().filter(is_off);
            let features = target.get("required-features").filter(|_| section == "test");
            let settings = (off.map(|key| format!("{key} = false")))
                .chain(features.map(|features| format!("required-features = {features}")));
            found.extend(settings.map(|setting| Setting {
                text: format!("[{section}] {name} {setting}"),
                effect: Effect::Suppresses,
                only_for: (section == "test").then(|| format!("{name}.rs")),
            }));
        }
    }
    found
}

fn in_config(text: &str) -> Vec<Setting> {
    let runner = |(target, settings): (String, toml::Value)| {
        let runner = settings.get("runner")?;
        Some(Setting::new(format!("{target} runner = {runner}"), Effect::Selects))
    };
    table(text, &["target"]).into_iter().filter_map(runner).collect()
}
