//! `go test`.

mod console;

use super::Go;
use crate::lang::api::runners::settings::SettingsFile;
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;

impl Runners for Go {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::GoTest>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"^\s*--- FAIL: "),
            (Sign::Crash, r"^panic: "),
            (Sign::CutShort, r"^panic: "),
            (Sign::Unbuilt, r"^FAIL\s.*\[(?:build|setup) failed\]$"),
            (Sign::Reason, r"^([\w.-]+_test\.go:[0-9]+: .+|panic: .+)"),
            (Sign::TestSpeaks, r"^=== (?:RUN|PAUSE|CONT|NAME) +([^\s/]+)"),
            (Sign::TestPassed, r"^\s*--- (?:PASS|SKIP): (\S+)"),
            (Sign::TestFailed, r"^\s*--- FAIL: (\S+)"),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        let is_decided = pattern!(r#"\s(?:-v|-q|--verbos|--quiet|-json)|['"]\s*go test"#);
        request.add_flag(pattern!(r"(?:^|[\s/])go test(?:\s|$)"), "-v", is_decided);
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[OneFile {
            check: r"^((?:\S+=\S* )*go test(?: -(?:v|race|short|tags[ =]\S+))*)(?:\s|$)",
            before: "",
            arguments: "-run {titles} {dir}",
        }]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[]
    }
}
