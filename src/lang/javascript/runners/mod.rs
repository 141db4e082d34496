//! Jest, Vitest, Mocha, AVA, Bun and `node --test`.

mod bun;
mod jest;

use super::JavaScript;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile, within_braces};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};

impl Runners for JavaScript {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<jest::Jest>::default(), Box::<bun::Bun>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"^\s+expect\(.*\)\.|^error: expect\("),
            // AVA calls every failure an AssertionError.
            (Sign::Crash, r"^\s+message: (?:Error thrown in|Rejected promise returned by) test$"),
            (Sign::Preamble, r"^(?:---|name: AssertionError|details:|'.*': \|-)$"),
            (Sign::Reason, r"^'(Difference .*:)': \|-$"),
            (Sign::Reason, r"^message: '(.+)',$"),
            (Sign::LoadError, r"Cannot find (?:module|package)"),
            (Sign::Unbuilt, r"^\s*Exception during run|error TS[0-9]+: "),
            (Sign::CutShort, r"^⎯+ Unhandled|^Bailed out after "),
            (
                Sign::CutShort,
                r"^Test Suites: [0-9]+ failed, (?:[0-9]+ passed, )?[0-9]+ of [0-9]+ total",
            ),
            (Sign::LowCoverage, r"^Jest: .*threshold|^ERROR: Coverage for .* does not meet"),
            (Sign::MissingName, r"ReferenceError|is not a (?:function|constructor)"),
            (
                Sign::MissingPackage,
                r#"Cannot find (?:module|package) ['"]((?:@\w[^/'"]*/|\w)[^/'"]*)"#,
            ),
            (Sign::ProgramError, r"^\s*(?:npm (?:error|ERR!)|ERR_PNPM_\w+)\s+(\S+(?: \S+){3,})"),
            (Sign::Usage, r"^npm (?:error|ERR!) Usage:$"),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        let hook = request.add_file("report.cjs", include_str!("report.cjs"));
        let hook = hook.replace('\\', "\\\\").replace('"', "\\\"");
        request.add_options("NODE_OPTIONS", format!("--require \"{hook}\""));
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[
            // A package's script finds its runner among the installed programs.
            OneFile {
                check: r"^((?:jest|mocha|ava|tap|vitest(?: run)?)(?: --[\w.=-]+)*)(?:\s|$)",
                before: r#"PATH="$PWD/node_modules/.bin:$PATH" "#,
                arguments: "{file}",
            },
            OneFile {
                check: r"^((?:[^&;|]*[\s/])?(?:jest|mocha|ava|tap|vitest run|node --test|bun test))(?:\s|$)",
                before: "",
                arguments: "{file}",
            },
            OneFile {
                check: r"^(npm (?:run )?test(?::[\w-]+)?)$",
                before: "",
                arguments: "-- {file}",
            },
            OneFile {
                check: r"^((?:pnpm|yarn|bun) (?:run )?test(?::[\w-]+)?)$",
                before: "",
                arguments: "{file}",
            },
        ]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile { names: "package.json", is_manifest: true, read: in_manifest },
            SettingsFile { names: "vite.config.*", is_manifest: true, read: in_vite_config },
        ]
    }
}

fn in_manifest(text: &str) -> Vec<Setting> {
    let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let setting = |key| Some(Setting::new(format!("{key}: {}", json.get(key)?), Effect::Selects));
    ["jest", "mocha", "ava", "vitest", "tap"].into_iter().filter_map(setting).collect()
}

fn in_vite_config(text: &str) -> Vec<Setting> {
    let setting = |line: String| {
        let effect = if line.starts_with("exclude") { Effect::Suppresses } else { Effect::Selects };
        Setting::new(line, effect)
    };
    within_braces(text, |line| line.starts_with("test:")).into_iter().map(setting).collect()
}
