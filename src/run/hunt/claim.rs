//! What an agent says it has found, and what can be held against that without running anything.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::{parse_answer, strict_object};
use crate::analysis::{Files, zones};
use crate::contract::{Contract, Evidence, Material, secret};
use crate::lang::Class;
use crate::store::BasisKind;
use crate::sys::{path, text};
use crate::verify::holds_tests;

/// Past this many, the findings of one answer are not even listed as dropped.
const MAX_LISTED: usize = 50;
const MAX_TEST_BYTES: usize = 32 << 10;
const MAX_WRITE: usize = 5;

/// A finding, before Selfdex has tried it. A missing field drops this finding and not the answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub title: String,
    pub impact: String,
    pub path: String,
    pub line: u32,
    pub basis: ClaimedBasis,
    pub test: String,
    pub holdout: String,
    pub write: Vec<String>,
    pub issue: Option<u64>,
    /// Whether its answer had more findings before it than an agent may report.
    pub is_over_the_limit: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClaimedBasis {
    pub kind: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub quote: Option<String>,
    /// For a regression, a commit at which the code was still right.
    pub commit: Option<String>,
}

impl Claim {
    pub fn schema() -> Value {
        let (text, or_null) = (json!({"type": "string"}), |kind| json!({"type": [kind, "null"]}));
        let basis = strict_object(json!({
            "kind": {"type": "string", "enum": BasisKind::ALL},
            "path": or_null("string"),
            "line": or_null("integer"),
            "quote": or_null("string"),
            "commit": or_null("string"),
        }));
        let finding = strict_object(json!({
            "title": text,
            "impact": text,
            "path": text,
            "line": {"type": "integer"},
            "basis": basis,
            "test": text,
            "holdout": text,
            "write": {"type": "array", "items": text},
            "issue": or_null("integer"),
        }));
        strict_object(json!({"findings": {"type": "array", "items": finding}}))
    }

    pub fn all_in(answer: &str, limit: usize) -> Result<Vec<Self>, String> {
        #[derive(Deserialize)]
        struct Answer {
            findings: Vec<Claim>,
        }
        let Answer { findings } = parse_answer(answer)?;
        let claims = findings.into_iter().take(MAX_LISTED).enumerate();
        Ok(claims
            .map(|(at, claim)| Self { is_over_the_limit: at >= limit, ..claim.tidied() })
            .collect())
    }

    fn tidied(mut self) -> Self {
        let shown = |words: &str, limit| {
            let words = secret::mask(&Material::visible(words));
            text::clip(&Vec::from_iter(words.split_whitespace()).join(" "), limit).into_owned()
        };
        (self.title, self.impact) = (shown(&self.title, 100), shown(&self.impact, 600));
        self.basis.quote = self.basis.quote.map(|quote| shown(&quote, 2000));
        let paths = [&mut self.path, &mut self.test, &mut self.holdout];
        for file in paths.into_iter().chain(&mut self.write).chain(&mut self.basis.path) {
            *file = secret::mask(&path::resolve("", file).unwrap_or(file.clone()));
        }
        self
    }

    /// The line that is said to be wrong.
    pub fn accused(&self, base: &Files) -> Result<Evidence, String> {
        if self.title.is_empty() || self.impact.is_empty() {
            return Err("It lacks a title, or does not say who meets it.".to_owned());
        }
        let source = base.text(&self.path).filter(|_| is_source(&self.path));
        let source = source.ok_or_else(|| format!("{} is no source file here.", self.path))?;
        let line = (self.line as usize).checked_sub(1).and_then(|at| source.lines().nth(at));
        let line = line.ok_or_else(|| format!("{} has no line {}.", self.path, self.line))?;
        Ok(cite(&self.path, self.line, "the code that is wrong", line))
    }

    /// The accused file, and those of the others that a finding may open to a fix.
    pub fn boundary(&self, base: &Files, contract: &Contract) -> Result<Vec<String>, String> {
        let may_write = |file: &String| {
            base.contains(file) && is_source(file) && is_plain(file) && !contract.is_protected(file)
        };
        if !may_write(&self.path) {
            return Err(format!("No task may change {}.", self.path));
        }
        let others = self.write.iter().filter(|file| **file != self.path && may_write(file));
        let mut write = Vec::from_iter([&self.path].into_iter().chain(others).cloned());
        write.dedup();
        write.truncate(MAX_WRITE);
        Ok(write)
    }

    /// The texts of the test and the holdout.
    pub fn test_files(
        &self,
        base: &Files,
        workspace: &Files,
        contract: &Contract,
    ) -> Result<[String; 2], String> {
        let text = |role: &str, file: &str| {
            let fault = if base.contains(file) {
                "is not a new file"
            } else if contract.is_protected(file) {
                "is where the project's settings protect it"
            } else if Class::of(Path::new(file)) != Class::Test || !is_plain(file) {
                "is not named and placed like a file of tests"
            } else {
                match workspace.text(file) {
                    Some(text) if text.len() <= MAX_TEST_BYTES => return Ok(text),
                    Some(_) => "is longer than 32 KiB",
                    None => "is not a text file in the workspace",
                }
            };
            Err(format!("The {role} {file:?} {fault}."))
        };
        let texts = [text("test", &self.test)?, text("holdout", &self.holdout)?];
        if texts[0] == texts[1] {
            return Err("The holdout is the same as the test.".to_owned());
        }
        Ok(texts)
    }
}

pub fn cite(file: &str, line: u32, note: &str, words: &str) -> Evidence {
    let words = text::one_line(secret::mask(words).trim());
    Evidence {
        path: file.to_owned(),
        line: Some(line),
        note: note.to_owned(),
        text: Some(text::clip(&words, 200).into_owned()),
    }
}

fn is_source(file: &str) -> bool {
    let file = Path::new(file);
    matches!(Class::of(file), Class::Source | Class::Script) && !holds_tests(file)
}

/// A path that is in no zone, and that neither a boundary nor a runner would read as more than a name.
fn is_plain(file: &str) -> bool {
    zones::of(Path::new(file)).is_empty() && !file.contains(['*', '?']) && !file.starts_with('-')
}
