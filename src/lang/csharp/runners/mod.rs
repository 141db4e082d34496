//! `dotnet test`, which runs xUnit, NUnit and MSTest alike.

mod console;

use super::CSharp;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::xml;

impl Runners for CSharp {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::DotnetTest>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (
                Sign::FailedAssertion,
                r"^\s+(?:Assert\.\w+(?:\(\) Failure| failed)|Assert\.That\(|Expected[: ])",
            ),
            (Sign::Unbuilt, r": error (?:CS|MSB|NETSDK|NU)[0-9]+: "),
            (Sign::CutShort, r"^Test Run Aborted|^The active test run was aborted"),
            (Sign::ProgramError, r": error ((?:CS|MSB|NETSDK|NU)[0-9]+: .*)"),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        // MSBuild reads its properties from variables too.
        request.add_options("VSTestLogger", "trx".to_owned());
        request.add_options("VSTestResultsDirectory", request.path(""));
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[OneFile { check: r"^(dotnet test[^&;|]*)$", before: "", arguments: "--filter {stem}" }]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile { names: "*.csproj", is_manifest: true, read: in_project },
            SettingsFile {
                names: "Directory.Build.props Directory.Build.targets",
                is_manifest: false,
                read: in_project,
            },
        ]
    }
}

fn in_project(text: &str) -> Vec<Setting> {
    let Ok(document) = xml::parse(text) else {
        return Vec::new();
    };
    let setting = |node: roxmltree::Node<'_, '_>| {
        let (name, value) = (node.tag_name().name(), node.text().unwrap_or_default().trim());
        let suppresses = match name {
            "IsTestProject" => value.eq_ignore_ascii_case("false"),
            _ => matches!(name, "VSTestTestCaseFilter" | "VSTestSetting" | "RunSettingsFilePath"),
        };
        suppresses.then(|| Setting::new(format!("<{name}>{value}"), Effect::Suppresses))
    };
    document.descendants().filter_map(setting).collect()
}
