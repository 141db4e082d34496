//! RSpec, minitest and test-unit.

mod console;

use super::Ruby;
use crate::lang::api::runners::settings::{Effect, Setting, SettingsFile, lines_with};
use crate::lang::api::runners::tally::Reader;
use crate::lang::api::runners::{OneFile, Request, Runners, Sign};
use crate::sys::pattern::pattern;

impl Runners for Ruby {
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        vec![Box::<console::Console>::default()]
    }

    fn signs(&self) -> &'static [(Sign, &'static str)] {
        &[
            (Sign::FailedAssertion, r"^\s*(?:[0-9]+\) )?Failure:(?: |$)|^\s+expected[: ]"),
            (Sign::LoadError, r"cannot load such file -- |\(SyntaxError\)|^SyntaxError:$"),
            (Sign::CutShort, r"errors? occurred outside of examples|^Interrupted\. Exiting"),
            (Sign::LowCoverage, r"coverage \(.*\) is below the expected minimum"),
            (
                Sign::MissingName,
                r"undefined method .\S+ for (?:module |class |\S+:(?:Module|Class))",
            ),
            (Sign::MissingName, r"unknown keywords?: |wrong number of arguments"),
            (Sign::MissingPackage, r"cannot load such file -- (\w[\w-]*)"),
            (
                Sign::ProgramError,
                r"^(Could not find .* in (?:locally installed gems|any of the sources).*)",
            ),
            (Sign::Preamble, r"^(?:--- expected$|\+\+\+ actual$|@@ |[-+]?# +(?:encoding|valid): )"),
            (Sign::Title, r"_(?:spec|test)\.rb > (?:.* > )?([^>]+)$"),
        ]
    }

    fn ask_for_reports(&self, request: &mut Request) {
        let hook = request.add_file("report.rb", include_str!("report.rb"));
        // This variable has no way to quote a space.
        if !hook.contains(char::is_whitespace) {
            request.add_options("RUBYOPT", format!("-r{hook}"));
        }
    }

    fn one_file(&self) -> &'static [OneFile] {
        &[
            OneFile {
                check: r"^((?:bundle exec |bin/)?(?:rspec|rails test))(?:\s|$)",
                before: "",
                arguments: "{file}",
            },
            OneFile {
                check: r"^((?:bundle exec )?rake test)$",
                before: "",
                arguments: "TEST={file}",
            },
        ]
    }

    fn settings_files(&self) -> &'static [SettingsFile] {
        &[
            SettingsFile {
                names: "spec_helper.rb rails_helper.rb test_helper.rb helper.rb",
                is_manifest: false,
                read: in_helper,
            },
            SettingsFile { names: "Rakefile", is_manifest: true, read: in_rakefile },
        ]
    }
}

fn in_helper(text: &str) -> Vec<Setting> {
    let suppresses = pattern!(
        r"\.(?:filter_run\w*|exclusion_filter|exclude_pattern|failure_exit_code|dry_run)\b",
        r"|\bexit!?[ (]+(?:0|true)\b",
    );
    let mut settings = lines_with(text, suppresses, Effect::Suppresses);
    settings.extend(lines_with(text, pattern!(r"\.pattern *="), Effect::Selects));
    settings
}

fn in_rakefile(text: &str) -> Vec<Setting> {
    let selects = pattern!(
        r"\.(?:(?:exclude_)?pattern|test_files|test_globs|rspec_opts|fail_on_error) *[-+]?=",
        r"|\btask[ (]+:?(?:test|spec)\b",
    );
    lines_with(text, selects, Effect::Selects)
}
