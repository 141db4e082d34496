//! A project's own rules, from `[[review.rules]]` in a `.selfdex.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::{Match, Rule, Rules};
use crate::analysis::lints::{Hit, Metadata};
use crate::analysis::{Files, Model};
use crate::lang::{Class, LANGUAGES, Language, names};
use crate::store::{self, Settings, Test, WrittenRule};
use crate::sys::{Hint, path};

/// A rule, and the folder whose file declares it. It holds for what lies below that folder.
pub struct Declared {
    pub dir: PathBuf,
    pub rule: store::Rule,
    /// A rule about syntax, once for each dialect of its language.
    dialects: Vec<Rules>,
}

impl Declared {
    /// The rules in the text of a folder's settings. One that disagrees with an example is an error.
    pub fn parse(dir: &Path, settings: &str) -> Result<Vec<Self>> {
        let settings = match Settings::parse(settings) {
            Err(error) if dir != Path::new("") => {
                return Err(error.context(format!("in {}", dir.display())));
            }
            settings => settings?,
        };
        let declare = |rule: store::Rule| {
            let dialects = (compile(&rule))
                .with_context(|| dir.join(Settings::FILE).display().to_string())
                .hint(
                    "Correct the rule or its example. A plan and a run use the committed file.",
                )?;
            Ok(Self { dir: dir.to_owned(), rule, dialects })
        };
        settings.review.rules.into_iter().map(declare).collect()
    }

    /// The rules of all the settings files that a project maintains.
    pub fn all_in(files: &Files) -> Result<Vec<Self>> {
        let mut declared = Vec::new();
        for file in files.paths().filter(|file| path::name(file) == Settings::FILE) {
            if Class::of(Path::new(file)).is_maintained() {
                let text = files.text(file).unwrap_or_default();
                declared.extend(Self::parse(Path::new(path::parent(file)), &text)?);
            }
        }
        Ok(declared)
    }

    pub fn id(&self) -> &str {
        &self.rule.written.id
    }

    pub fn file(&self) -> String {
        self.dir.join(Settings::FILE).to_string_lossy().into_owned()
    }

    pub fn command(&self) -> Option<&str> {
        match &self.rule.test {
            Test::Command(line) => Some(line),
            Test::Pattern(_) | Test::Syntax { .. } => None,
        }
    }

    /// The settings file is left out: a pattern would find itself there.
    pub fn covers(&self, file: &Path) -> bool {
        let below = file.strip_prefix(&self.dir);
        below.is_ok_and(|path| !path.ends_with(Settings::FILE) && self.rule.covers(path))
    }

    /// The rule about syntax that applies to this file, if there is one.
    pub fn syntax_for(&self, file: &str) -> Option<&Rules> {
        let dialect = Language::of(file).filter(|_| self.covers(Path::new(file)))?.extension();
        self.dialects.iter().find(|rules| rules.language.extension() == dialect)
    }

    pub fn find(&self, model: &Model) -> Vec<Hit> {
        let WrittenRule { id, message, recommendation, .. } = &self.rule.written;
        let metadata = Metadata {
            key: Some(id.clone()),
            fact: message.clone(),
            advice: recommendation.clone(),
            ..Metadata::default()
        };
        let hit = |found: Match<'_>| {
            let (lint, lines) = ("project-rule".to_owned(), (found.line, found.last_line));
            Hit { lint, lines, metadata: metadata.clone(), ..Hit::default() }
        };
        self.syntax_for(&model.path)
            .into_iter()
            .flat_map(|rules| rules.find(model))
            .map(hit)
            .collect()
    }
}

/// The examples are read in the dialect that the rule names. A rule that does not compile for
/// another dialect is about syntax which that one lacks, and so finds nothing there.
fn compile(rule: &store::Rule) -> Result<Vec<Rules>> {
    let Test::Syntax { language } = &rule.test else {
        return Ok(Vec::new());
    };
    let WrittenRule { id, rule, constraints, utils, bad, good, .. } = &rule.written;
    let named = names::dialect(language).with_context(|| {
        let known = Vec::from_iter(LANGUAGES.iter().map(|known| known.name())).join(", ");
        format!("the rule {id} is for `{language}`, which is none of {known}")
    })?;
    let fields = json!({
        "id": id, "rule": rule, "constraints": constraints, "utils": utils, "bad": bad, "good": good
    });
    let rule: Rule = serde_json::from_value(fields).with_context(|| format!("in the rule {id}"))?;
    Rules::new(named, vec![rule.clone()]).check()?;
    let dialects = Language::all().filter(|dialect| *dialect == named);
    Ok(dialects.map(|dialect| Rules::new(dialect, vec![rule.clone()])).collect())
}
