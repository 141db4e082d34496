//! What the explorer claims, and the checking of it against the base commit.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::strict_object;
use crate::contract::{Basis, Boundary, Evidence, Impact, Material, WorkType};
use crate::lang::Class;
use crate::plan::detect::excerpt;
use crate::plan::rubric::Rating;
use crate::plan::sources::{Draft, Place, ProjectIndex};
use crate::plan::{Candidate, Refutation, RefutationOutcome};
use crate::sys::{Problem, path};

const MAX_CITATIONS: usize = 8;
const MAX_PATHS: usize = 12;
/// A shorter piece of a line would be found almost anywhere.
const MIN_QUOTE: usize = 8;

#[derive(Deserialize)]
pub struct Proposals {
    #[serde(default)]
    pub summary: String,
    pub proposals: Vec<Proposed>,
    #[serde(default)]
    pub questions: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposed {
    pub title: String,
    work_type: WorkType,
    why: String,
    instructions: String,
    evidence: Vec<Citation>,
    write: Vec<String>,
}

#[derive(Deserialize)]
pub struct Scoping {
    write: Vec<String>,
    #[serde(default)]
    evidence: Vec<Citation>,
    pub questions: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Citation {
    path: String,
    line: i64,
    quote: String,
    #[serde(default)]
    note: String,
}

impl Proposals {
    pub fn schema() -> Value {
        let text = json!({"type": "string"});
        let proposal = strict_object(json!({
            "title": text,
            "work_type": {"type": "string", "enum": WorkType::ALL},
            "why": text,
            "instructions": text,
            "evidence": list(&Citation::schema()),
            "write": list(&text),
        }));
        strict_object(
            json!({"summary": text, "proposals": list(&proposal), "questions": list(&text)}),
        )
    }
}

impl Proposed {
    /// Checks the proposal's citations and paths. The error says which claim is false.
    pub fn confirm(&self, index: &ProjectIndex<'_>) -> Result<Candidate, String> {
        let untried = Refutation::new(
            RefutationOutcome::Untried,
            "Nobody has checked the model's reasoning.",
        );
        Ok(self.draft(index)?.score(index).after(untried))
    }

    /// Points each citation at the nearest line that still has its quote.
    pub fn follow_moved_lines(&mut self, index: &ProjectIndex<'_>) {
        for citation in self.evidence.iter_mut().take(MAX_CITATIONS) {
            let text = index.files.text(citation.file()).unwrap_or_default();
            let lines = Vec::from_iter(text.lines().map(squeezed));
            let found = (1..).zip(0..lines.len()).filter(|(_, at)| citation.starts(&lines[*at..]));
            let nearest =
                found.map(|(line, _)| line).min_by_key(|line| citation.line.abs_diff(*line));
            citation.line = nearest.unwrap_or(citation.line);
        }
    }

    fn draft(&self, index: &ProjectIndex<'_>) -> Result<Draft, String> {
        let citations = self.evidence.iter().take(MAX_CITATIONS);
        let evidence: Vec<Evidence> =
            citations.map(|citation| citation.confirm(index)).collect::<Result<_, _>>()?;
        let first = evidence.first().ok_or("it cites nothing")?;
        let paths = self.write.iter().map(|entry| writable(entry, index));
        let write: Vec<String> = paths.collect::<Result<_, _>>()?;
        if self.title.trim().is_empty() || !(1..=MAX_PATHS).contains(&write.len()) {
            return Err(format!("it needs a title and 1 to {MAX_PATHS} paths to change"));
        }
        let is_fault = matches!(self.work_type, WorkType::Repair | WorkType::Hardening);
        Ok(Draft {
            detector: "explorer",
            // A model words the same idea differently each time, but points at the same line.
            key: format!("{} {} {}", self.work_type, first.path, first.text.as_deref().unwrap_or_default()),
            basis: Basis::ModelProposed,
            work_type: self.work_type,
            impact: (self.work_type == WorkType::Improvement).then_some(Impact::Maintainers),
            title: self.title.clone(),
            why: excerpt(&self.why, 300),
            instructions: "A model proposed the change quoted below. The lines it cites are there, but nobody has \
                 checked its reasoning. Confirm it from the code, then make that change with tests. If it is \
                 mistaken, report `blocked`."
                .to_owned(),
            material: Some(Material::new("the explorer", &format!("{}\n\n{}", self.title, self.instructions))),
            evidence,
            write,
            real_problem: Rating::new(2, "A model says so, and the lines that it cites are there."),
            user_value: if is_fault { Rating::new(2, "If the model is right, someone meets a fault.") } else { Rating::new(1, "Only a model has asked for it.") },
            scope: None,
            testable: self.work_type == WorkType::Repair,
        })
    }
}

impl Scoping {
    pub fn schema() -> Value {
        let texts = list(&json!({"type": "string"}));
        strict_object(
            json!({"write": texts, "evidence": list(&Citation::schema()), "questions": texts}),
        )
    }

    /// Returns the boundary and the evidence, without the paths and citations that fail their
    /// check.
    pub fn confirm(
        &self,
        index: &ProjectIndex<'_>,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<String>, Vec<Evidence>)> {
        let mut left_out =
            |why: String| notes.push(format!("Left out of the explorer's answer: {why}."));
        let paths = self.write.iter().take(MAX_PATHS);
        let write: Vec<String> =
            paths.filter_map(|entry| writable(entry, index).map_err(&mut left_out).ok()).collect();
        let citations = self.evidence.iter().take(MAX_CITATIONS);
        let evidence = citations
            .filter_map(|citation| citation.confirm(index).map_err(&mut left_out).ok())
            .collect();
        if self.write.len() > MAX_PATHS {
            left_out(format!("the paths after the first {MAX_PATHS}"));
        }
        if write.is_empty() && index.terms.write.is_empty() {
            let cause = "the explorer named no path that may be changed";
            bail!(Problem::new(cause, "Give the boundary yourself, with `--write PATH`."));
        }
        Ok((write, evidence))
    }
}

impl Citation {
    fn schema() -> Value {
        let text = json!({"type": "string"});
        strict_object(
            json!({"path": text, "line": {"type": "integer"}, "quote": text, "note": text}),
        )
    }

    fn confirm(&self, index: &ProjectIndex<'_>) -> Result<Evidence, String> {
        let path = self.file();
        let (name, line) = (excerpt(path, 100), self.line);
        let text =
            index.files.text(path).ok_or_else(|| format!("there is no file {name} to read"))?;
        let number = u32::try_from(line)
            .ok()
            .filter(|number| (1..=text.lines().count()).contains(&(*number as usize)));
        let number = number.ok_or_else(|| format!("{name} has no line {line}"))?;

        if !self.starts(&Vec::from_iter(text.lines().skip(number as usize - 1).map(squeezed))) {
            return Err(format!("{name}:{line} does not say what was quoted"));
        }
        Ok(index.cite(Place { path, line: Some(number) }, &Material::visible(&self.note)))
    }

    fn file(&self) -> &str {
        self.path.trim_start_matches("./")
    }

    /// Whether the quote starts in the first of these lines, which have no white space.
    fn starts(&self, lines: &[String]) -> bool {
        let mut quoted = self.quote.trim().lines().map(squeezed).peekable();
        let is_distinctive = (quoted.peek())
            .is_some_and(|first| first.len() >= MIN_QUOTE || Some(first) == lines.first());
        let mut actual = lines.iter();
        is_distinctive
            && quoted.all(|quote| actual.next().is_some_and(|line| line.contains(&quote)))
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Normalises a path that a model named, and fails unless it is in the project and may be changed.
pub(super) fn writable(entry: &str, index: &ProjectIndex<'_>) -> Result<String, String> {
    let refuse = |why: &str| Err(format!("{} {why}", excerpt(entry, 100)));
    let normal =
        Boundary::new([entry]).ok().and_then(|boundary| boundary.entries().first().cloned());
    let is_plain = |path: &String| {
        path != "." && *path == Material::visible(path) && !path.contains(char::is_control)
    };
    let Some(entry) = normal.filter(is_plain) else {
        return refuse("is not a path within the project");
    };
    let bare = entry.trim_end_matches('/');
    let class = Class::of(Path::new(bare));
    if !index.may_write(&entry, Basis::ModelProposed) {
        refuse("is a glob, is protected, or is in a zone that only `--allow` opens")
    } else if matches!(class, Class::Vendored | Class::Generated | Class::Licence) {
        refuse("is not the project's own to change")
    } else if path::ancestors(bare).skip(1).any(|above| index.files.contains(above)) {
        refuse("is behind a link or a file")
    } else {
        Ok(entry)
    }
}

pub(super) fn list(items: &Value) -> Value {
    json!({"type": "array", "items": items})
}
