//! A review rule, as a team writes it under `[[review.rules]]`.

use std::path::Path;

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::contract::{Boundary, Severity};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewSettings {
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(with = "Written")]
pub struct Rule {
    pub written: Written,
    pub test: Test,
    paths: Option<Boundary>,
    except: Option<Boundary>,
}

#[derive(Debug, Clone)]
pub enum Test {
    Pattern(Regex),
    Command(String),
    /// An ast-grep rule. `analysis` compiles it, and checks it against its examples.
    Syntax {
        language: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Written {
    pub id: String,
    pub message: String,
    #[serde(default)]
    pub recommendation: String,
    #[serde(default = "blocking")]
    pub severity: Severity,
    pattern: Option<String>,
    command: Option<String>,
    /// The language of `rule`, by its name or by one of its extensions.
    language: Option<String>,
    /// An ast-grep rule object.
    pub rule: Option<Map<String, Value>>,
    /// Rules that the variables of `rule` have to match, by their names without the `$`.
    #[serde(default)]
    pub constraints: Map<String, Value>,
    /// Named rules, for `matches`.
    #[serde(default)]
    pub utils: Map<String, Value>,
    /// Code that `rule` must match.
    #[serde(default)]
    pub bad: Vec<String>,
    /// Code that `rule` must not match.
    #[serde(default)]
    pub good: Vec<String>,
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    except: Vec<String>,
}

fn blocking() -> Severity {
    Severity::High
}

impl TryFrom<Written> for Rule {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let id = &written.id;
        let describes_syntax = written.language.is_some()
            || !(written.constraints.is_empty() && written.utils.is_empty())
            || !(written.bad.is_empty() && written.good.is_empty());
        let test = match (&written.pattern, &written.command, &written.rule) {
            (None, None, Some(_)) => match written.language.clone() {
                Some(language) => Test::Syntax { language },
                None => return Err(format!("the rule {id} needs a `language`")),
            },
            (.., None) if describes_syntax => {
                return Err(format!("the rule {id} has keys that go only with an ast-grep `rule`"));
            }
            (Some(pattern), None, None) => {
                let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
                Test::Pattern(regex.map_err(|error| {
                    let error = error.to_string();
                    let why = error.rsplit("error: ").next().unwrap_or_default();
                    format!("the pattern of the rule {id} is not valid ({why})")
                })?)
            }
            (None, Some(command), None) => Test::Command(command.clone()),
            _ => {
                return Err(format!("the rule {id} needs one of `pattern`, `command` and `rule`"));
            }
        };
        // As in a `.gitignore`, `*.py` means at any depth.
        let anywhere = |entry: &String| {
            if entry.contains('*') && !entry.contains('/') {
                format!("**/{entry}")
            } else {
                entry.clone()
            }
        };
        let boundary = |entries: &[String]| {
            let boundary =
                (!entries.is_empty()).then(|| Boundary::new(entries.iter().map(anywhere)));
            (boundary.transpose()).map_err(|error| format!("in the rule {id}, {error}"))
        };
        Ok(Self {
            paths: boundary(&written.paths)?,
            except: boundary(&written.except)?,
            test,
            written,
        })
    }
}

impl Rule {
    pub fn covers(&self, path: &Path) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.contains(path))
            && !self.except.as_ref().is_some_and(|except| except.contains(path))
    }
}
