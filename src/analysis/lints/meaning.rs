//! What a lint means, whatever the language. The words are in `meanings.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::contract::{Impact, Severity, WorkType};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Meaning {
    pub check: Option<Check>,
    /// Without it, a review does not report the lint.
    pub review: Option<Comment>,
    /// Without it, a plan does not offer the lint as a task.
    pub task: Option<Task>,
}

/// What has to hold of a match, beyond the syntax that its rule can see.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// A value stands where SQL takes a bound one. The rule captures the query as `$TEXT`, or else
    /// matches the fixed text that opens it.
    Sql,
    /// A value is part of the command `$TEXT`.
    Shell,
    /// A value is part of the markup `$TEXT`, or of the response `$BODY`, which may not be markup.
    Html,
    /// The code above the match has a variable called `$NAME`.
    NamesVariable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    pub severity: Severity,
    pub title: String,
    pub why: String,
    pub advice: String,
    /// Whether it counts in full in tests, scripts and examples, which rarely meet untrusted input.
    #[serde(default)]
    pub counts_everywhere: bool,
}

/// Its texts are templates. `meanings.yml` lists their variables.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub detector: String,
    /// Whether one task covers a whole package, and not one file.
    #[serde(default)]
    pub per_package: bool,
    #[serde(default)]
    pub skips: Vec<Skip>,
    /// Whether the boundary adds each file's tests.
    #[serde(default)]
    pub with_tests: bool,
    /// Whether the evidence gives lines without quoting them.
    #[serde(default)]
    pub hides_code: bool,
    pub work_type: WorkType,
    pub impact: Impact,
    pub commit_type: String,
    pub title: String,
    pub why: String,
    pub instructions: String,
    /// The note beside each place in the evidence.
    pub note: String,
    pub non_goal: String,
    /// A score of the rubric, and its reason.
    pub real_problem: (u8, String),
    pub user_value: (u8, String),
}

/// Files in which a hit is no task.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    Tools,
    Migrations,
    Libraries,
    /// The code of a documentation site, and the components that are copied from a UI kit.
    Unshipped,
}

/// What one rule adds to its lint's meaning, under the key `metadata`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Metadata {
    /// It replaces the lint's own.
    pub severity: Option<Severity>,
    /// Rules with different keys give separate tasks. It is part of a candidate's id.
    pub key: Option<String>,
    pub name: String,
    pub fact: String,
    pub advice: String,
    pub skips: Vec<Skip>,
    /// There is no task if the text of the package's `manifests` matches the regex `unless`.
    pub manifests: Vec<String>,
    pub unless: Option<String>,
}

impl Meaning {
    pub fn of(lint: &str) -> Option<&'static Self> {
        static ALL: LazyLock<BTreeMap<String, Meaning>> = LazyLock::new(|| {
            ast_grep_config::from_str(include_str!("meanings.yml")).expect("the meanings are valid")
        });
        ALL.get(lint)
    }
}
