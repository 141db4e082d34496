//! The targets of a Makefile or a justfile, read without running either.

use std::collections::{BTreeMap, HashSet};

use super::{Files, path};

pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
pub const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

#[derive(Debug, Default)]
pub struct Recipes {
    /// The file that they were read from.
    pub path: String,
    /// Whether includes, patterns or variables may define targets that are not listed here.
    pub open_ended: bool,
    rules: Vec<Rule>,
    targets: BTreeMap<String, Vec<usize>>,
}

#[derive(Debug, Default)]
struct Rule {
    prerequisites: Vec<String>,
    commands: String,
}

impl Recipes {
    /// From the first of `names` that the folder has.
    pub fn read(files: &Files, dir: &str, names: &[&str]) -> Option<Self> {
        names.iter().find_map(|name| {
            let path = path::join(dir, name);
            let recipes = Self::parse(&files.text(&path)?);
            Some(Self { path, ..recipes })
        })
    }

    pub fn parse(text: &str) -> Self {
        let mut recipes = Self::default();
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if line.starts_with(['\t', ' ']) {
                if let Some(rule) = recipes.rules.last_mut() {
                    rule.commands.extend([line, "\n"]);
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default();
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [
                    "include" | "-include" | "sinclude" | "import" | "import?" | "mod" | "$(eval",
                    ..,
                ]
                | ["set", "fallback", ..] => recipes.open_ended = true,
                ["alias", name, ":=", target] => recipes.add(name, target),
                _ => match line.split_once(':') {
                    Some((head, tail)) if !tail.trim_start_matches(':').starts_with('=') => {
                        recipes.add(head, tail.trim_start_matches(':'));
                    }
                    _ => {}
                },
            }
        }
        recipes
    }

    /// Every word of the head counts as a target. For just, that takes in parameters too.
    fn add(&mut self, head: &str, tail: &str) {
        for target in head.split_whitespace().take_while(|word| !word.contains('=')) {
            self.open_ended |= target.starts_with('$') || target.ends_with('%');
            let target = target.trim_start_matches('@').to_owned();
            self.targets.entry(target).or_default().push(self.rules.len());
        }
        let (prerequisites, commands) = tail.split_once(';').unwrap_or((tail, ""));
        self.rules.push(Rule {
            prerequisites: prerequisites.split_whitespace().map(Into::into).collect(),
            commands: format!("{commands}\n"),
        });
    }

    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.keys().map(String::as_str)
    }

    /// All that a target runs: its commands, its prerequisites', and those of targets it calls.
    pub fn expand<'a>(&'a self, target: &'a str) -> Option<String> {
        self.targets.get(target)?;
        let (mut pending, mut seen, mut commands) = (vec![target], HashSet::new(), String::new());
        while let Some(target) = pending.pop() {
            let rules = self.targets.get(target).into_iter().flatten();
            for rule in rules.filter(|&&at| seen.insert(at)).map(|&at| &self.rules[at]) {
                commands.push_str(&rule.commands);
                pending.extend(rule.prerequisites.iter().map(String::as_str));
                let calls = (rule.commands.lines())
                    .filter(|line| ["MAKE", "make ", "just "].iter().any(|it| line.contains(it)));
                pending.extend(calls.flat_map(str::split_whitespace));
            }
        }
        Some(commands)
    }
}
