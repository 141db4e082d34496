//! CTest and Meson, and GoogleTest inside CTest or by itself.

mod ctest;
mod googletest;
mod meson;

use super::Cpp;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile, lines_with};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;

impl Runners for Cpp {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<ctest::CTest>::default(), Box::<meson::Meson>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (
                Sign::FailedAssertion,
                r":[0-9]+: (?:Failure|FAILED:)$|:[0-9]+: (?:FATAL )?ERROR: |:[0-9]+:\w+:FAIL",
            ),
            (Sign::FailedAssertion, r#"Assertion .* failed|: (?:fatal )?error: in ""#),
            (Sign::Unbuilt, r"^ninja: build stopped|^CMake Error|^ERROR: Could not rebuild"),
            (Sign::Unbuilt, r"^g?make\S*: \*\*\* \[\S*CMakeFiles/.*\] Error"),
            (Sign::ProgramError, r"^\S+:[0-9]+:[0-9]+: (?:fatal )?error: (.*)"),
            (Sign::TestSpeaks, r"^test ([0-9]+)$"),
            (Sign::TestPassed, r"^\s*[0-9]+/[0-9]+ Test +#([0-9]+): .* Passed "),
            (Sign::TestFailed, r"^\s*[0-9]+/[0-9]+ Test +#([0-9]+): .*\*\*\*"),
            (Sign::Preamble, r":[0-9]+: (?:Failure|Skipped)$"),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        // One of CTest's tests is often a whole program of them, which only its output names.
        let runner = pattern!(r"(?:^|[;&|(])\s*(?:\w+=\S*\s+)*ctest(?:\s|$)");
        request.add_flag(runner, "-V", pattern!(r"\s(?:-V|-Q|--verbose|--extra-verbose|--quiet)"));
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[SettingsFile {
            names: "CMakeLists.txt meson.build *.cmake",
            is_manifest: false,
            read: in_build_file,
        }]
    }
}

fn in_build_file(text: &str) -> Vec<Setting> {
    let suppresses = pattern!(
        r"\b(?:WILL_FAIL|DISABLED (?i:true|on|yes|1)|SKIP_RETURN_CODE|(?:SKIP|PASS)_REGULAR_EXPRESSION)\b",
        r"|CTEST_CUSTOM_TESTS_IGNORE|--gtest_filter|\bshould_fail *: *true",
    );
    lines_with(text, suppresses, Effect::Suppresses)
}
