//! PHPUnit, and the runners that are built on it: Pest, ParaTest and Laravel's.

mod console;

use super::Php;
use crate::lang::api::runners::settings::SettingsFile;
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

impl Runners for Php {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::PhpUnit>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"^\s*Failed asserting that "),
            (Sign::LoadError, r"ParseError: |Failed opening required "),
            (Sign::CutShort, r"^(?:PHP )?(?:Fatal|Parse) error: "),
            (
                Sign::MissingName,
                r#"Call to undefined (?:function|method) |Class "\S+" not found|Unknown named parameter"#,
            ),
            (Sign::Preamble, r"^[\w\\]+::\w+(?: with data set .*)?$"),
            (Sign::Title, r#"(\w+) with data set [#"]"#),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        let runner = pattern!(
            r"(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:\S*php\s+(?:-d\s*\S+\s+)*)?",
            r"(?:(?:\S*[/-])?(?:phpunit|pest|paratest)(?:\.phar)?|artisan test)(?:\s|$)",
        );
        // A check may start the runner several times, and each run needs a report of its own.
        let folder = format!("$(mktemp -d {})", shell_word(&request.path("XXXXXX")));
        let flag = format!(r#"--log-junit="{folder}"/{}"#, console::REPORT_NAME);
        request.add_flag(runner, &flag, pattern!("--log-junit"));
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[OneFile {
            check: r"^((?:[^&;|]*[\s/])?(?:phpunit|pest|artisan test))(?:\s|$)",
            before: "",
            arguments: "{file}",
        }]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[]
    }
}
