//! pytest, unittest and Django's runner.

mod pytest;
mod settings;
mod unittest;

use super::Python;
use crate::lang::api::runners::settings::SettingsFile;
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

impl Runners for Python {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<pytest::Pytest>::default(), Box::<unittest::Unittest>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::PlatformSkip, "(?i)python|pip install"),
            (Sign::FailedAssertion, r"^E\s+(?:assert |Failed: )|^FAILED .* - assert "),
            (Sign::LoadError, r"(?:ImportError|ModuleNotFoundError): |No module named "),
            (Sign::Unbuilt, r"^ImportError while loading conftest|^INTERNALERROR> "),
            (Sign::CutShort, r"^!+ (?:Interrupted|stopping after|_pytest|KeyboardInterrupt)"),
            (Sign::LowCoverage, r"^FAIL Required test coverage|^ERROR: Coverage failure"),
            (Sign::MissingName, r"AttributeError: (?:module|type object) "),
            (Sign::MissingName, r"unexpected keyword argument|positional arguments? but"),
            (Sign::MissingPackage, r"No module named '(\w+)"),
            (Sign::Reason, r"^E\s+(.*)"),
            (Sign::Preamble, r"^Traceback "),
            (Sign::Title, r"^([^\s:>]+) \([^\s()]+\)"),
            (Sign::Title, r"\.py::(?:[^\[(/ ]*[:.])?([^\[(/ :.]+)(?:[\[(/]|$)"),
            (Sign::Unstarted, r"\(unittest\.loader\.|^(?:setUp|tearDown)(?:Class|Module) "),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        let report = request.path(pytest::REPORT_NAME);
        let options = format!("--junitxml={} -o junit_family=xunit1", shell_word(&report));
        request.add_options("PYTEST_ADDOPTS", options);
        request.rewritten.push((pytest::REPORT_NAME, pytest::summary()));
        // These name the tests that pass only when they are verbose, and no variable asks for that.
        let is_decided = pattern!(r"\s(?:-v|-q|--verbos|--quiet)");
        request.add_flag(pattern!(r"\s-m unittest(?: discover)?(?:\s|$)"), "-v", is_decided);
        request.add_flag(pattern!(r"(?:^|[\s/])manage\.py test(?:\s|$)"), "-v 2", is_decided);
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[
            OneFile {
                check: r"^((?:[^&;|]*[\s/])?pytest)(?:\s|$)",
                before: "",
                arguments: "{file}",
            },
            OneFile { check: r"^([^&;|]*-m unittest)(?:\s|$)", before: "", arguments: "{file}" },
            OneFile {
                check: r"^([^&;|]*manage\.py test)(?:\s|$)",
                before: "",
                arguments: "{module}",
            },
        ]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile {
                names: "pyproject.toml",
                is_manifest: false,
                read: settings::in_pyproject,
            },
            SettingsFile {
                names: "setup.cfg",
                is_manifest: false,
                read: |text| settings::in_ini(text, "[tool:pytest]"),
            },
            SettingsFile {
                names: "tox.ini",
                is_manifest: false,
                read: |text| settings::in_ini(text, "[pytest]"),
            },
            SettingsFile { names: "conftest.py", is_manifest: false, read: settings::in_conftest },
        ]
    }
}
