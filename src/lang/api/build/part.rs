//! The commands of one manifest, and the commands of CI that they are held against.

use super::{Call, Folder};
use crate::sys::path;

type Linter<'a> = Box<dyn Fn(&Call, &Ci) -> Option<Lint> + 'a>;

/// Commands are for `sh -c` in the project's root, as [`Folder::run`] makes them.
pub struct Part<'a> {
    pub folder: Folder<'a>,
    /// The file that the commands were read from.
    pub source: String,
    /// The language's name, which is filled in for it.
    pub language: &'static str,
    pub setup: Vec<String>,
    /// Builds come before the tests that use them.
    pub checks: Vec<String>,
    /// Those of `checks` that can be set aside if they do not pass on the base commit.
    pub optional: Vec<String>,
    pub has_tests: bool,
    /// The folders above whose checks in this language include this part's, as a workspace's do.
    pub tested_from: Vec<&'a str>,
    /// Turns a lint step of CI into a check, if this part has the tool.
    pub lint: Linter<'a>,
}

/// A step of CI as it runs here.
pub struct Lint {
    /// What installs its tool, where the part's own setup does not.
    pub setup: Option<String>,
    pub check: String,
}

impl<'a> Part<'a> {
    pub fn new(folder: Folder<'a>, manifest: &str) -> Self {
        Self {
            folder,
            source: path::relative(folder.root, &folder.path(manifest)),
            language: "",
            setup: Vec::new(),
            checks: Vec::new(),
            optional: Vec::new(),
            has_tests: true,
            tested_from: Vec::new(),
            lint: Box::new(|_, _| None),
        }
    }

    /// Sets `lint` for the steps that CI runs as they are written, which is nearly always right.
    pub fn linted_by(self, lint: impl Fn(&Call, &Ci) -> Option<Lint> + 'a) -> Self {
        let lint = move |call: &Call, ci: &Ci| if call.is_plain { lint(call, ci) } else { None };
        Self { lint: Box::new(lint), ..self }
    }
}

impl Lint {
    pub fn new(check: String) -> Self {
        Self { setup: None, check }
    }
}

#[derive(Default)]
pub struct Ci {
    pub steps: Vec<Step>,
    /// Lines for what is no command, such as an action that lints.
    pub opaque: Vec<String>,
}

/// One command of a job.
pub struct Step {
    pub file: String,
    pub job: usize,
    pub call: Call,
    /// The programs that it comes down to.
    pub programs: Vec<Call>,
}

impl Ci {
    /// Every program that CI runs in this folder, with the number of its job.
    pub fn programs_in<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = (usize, &'a Call)> {
        (self.steps.iter())
            .flat_map(|step| step.programs.iter().map(|call| (step.job, call)))
            .filter(move |(_, call)| call.dir == dir)
    }
}
