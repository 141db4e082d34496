//! The targets of a Makefile or a justfile, read without running either.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::ProjectFiles;
use crate::sys::pattern::pattern;
use crate::sys::{path, words};

pub const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
pub const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

/// Variables are filled in this many levels deep, while values and lines stay this short.
const MAX_NESTING: usize = 3;
const MAX_VALUE_BYTES: usize = 256;
const MAX_LINE_BYTES: usize = 2048;
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Debug, Default)]
pub struct Recipes {
    /// The file that they were read from.
    pub path: String,
    /// Whether includes, patterns or variables may define targets that are not listed here.
    pub open_ended: bool,
    /// The target that runs when none is named.
    pub default: Option<String>,
    /// The lines that set a variable or ignore failures, as they are written.
    settings: Vec<String>,
    rules: Vec<Rule>,
    targets: BTreeMap<String, Vec<usize>>,
    variables: BTreeMap<String, String>,
}

#[derive(Debug, Default)]
struct Rule {
    prerequisites: Vec<String>,
    commands: String,
}

impl Recipes {
    /// From the first of `names` that the folder has.
    pub fn read(files: &dyn ProjectFiles, dir: &str, names: &[&str]) -> Option<Self> {
        names.iter().find_map(|name| {
            let path = path::join(dir, name);
            let recipes = Self::parse(&files.text(&path)?);
            Some(Self { path, ..recipes })
        })
    }

    fn parse(text: &str) -> Self {
        let mut recipes = Self::default();
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            if line.starts_with(['\t', ' ']) {
                if let Some(rule) = recipes.rules.last_mut() {
                    rule.commands.extend([line, "\n"]);
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default();
            if line.contains('=') || line.starts_with(".IGNORE") {
                recipes.settings.push(line.trim().to_owned());
            }
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [
                    "include" | "-include" | "sinclude" | "import" | "import?" | "mod" | "$(eval",
                    ..,
                ]
                | ["set", "fallback", ..] => recipes.open_ended = true,
                ["alias", name, ":=", target] => recipes.add(name, target),
                [name, "=" | ":=" | "?=", ref value @ ..] => {
                    recipes.variables.insert(name.into(), value.join(" "));
                }
                _ => match line.split_once(':') {
                    Some((head, tail)) if !tail.trim_start_matches(':').starts_with('=') => {
                        recipes.add(head, tail.trim_start_matches(':'));
                    }
                    _ => {
                        if let Some((name, value)) = line.split_once('=') {
                            let name = name.trim_end_matches([' ', ':', '?']);
                            recipes.variables.insert(name.into(), value.trim().into());
                        }
                    }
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
            if self.default.is_none() && target.starts_with(char::is_alphabetic) {
                self.default = Some(target.clone());
            }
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

    /// A target's prerequisites, and its own lines as the shell gets them. A variable that has no
    /// plain value stays as it is written.
    pub fn recipe(&self, target: &str) -> Option<(Vec<&str>, Vec<String>)> {
        let rules = self.targets.get(target)?.iter().map(|&at| &self.rules[at]);
        let prerequisites = rules.clone().flat_map(|rule| &rule.prerequisites).map(String::as_str);
        let lines = (rules.flat_map(|rule| rule.commands.lines()))
            .map(|line| line.trim().trim_start_matches(['@', '+']))
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| match line.strip_prefix('-') {
                Some(tolerated) => format!("{} || true", self.fill(tolerated)),
                None => self.fill(line),
            });
        Some((prerequisites.collect(), lines.collect()))
    }

    fn fill(&self, line: &str) -> String {
        let variable = pattern!(r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}");
        let value_of = |[written, of_make, of_just]: [&str; 3]| {
            let name = if of_make.is_empty() { of_just } else { of_make };
            let value = self.variables.get(name).filter(|value| value.len() <= MAX_VALUE_BYTES);
            let Some(value) = value else {
                return format!("${{{name}}}");
            };
            // The quotes around a value belong to just's syntax, and to the shell's in a Makefile.
            if written.starts_with('$') { value.clone() } else { value.replace(QUOTES, "") }
        };
        let mut line = line.replace("$(MAKE)", "make");
        for _ in 0..MAX_NESTING {
            if line.len() <= MAX_LINE_BYTES {
                line = variable.replace_with(&line, value_of);
            }
        }
        line
    }

    /// All that a target runs: its commands, its prerequisites', and those of targets it calls.
    pub fn commands<'a>(&'a self, target: &'a str) -> Option<String> {
        self.targets.get(target)?;
        let (mut pending, mut seen, mut commands) = (vec![target], HashSet::new(), String::new());
        while let Some(target) = pending.pop() {
            let rules = self.targets.get(target).into_iter().flatten();
            for rule in rules.filter(|&&at| seen.insert(at)).map(|&at| &self.rules[at]) {
                commands.push_str(&rule.commands);
                pending.extend(rule.prerequisites.iter().map(String::as_str));
                let calls = (rule.commands.lines()).filter(|line| {
                    ["MAKE", "make ", "just "].iter().any(|call| line.contains(call))
                });
                pending.extend(calls.flat_map(str::split_whitespace));
            }
        }
        let lines = commands.lines().map(str::trim);
        Some(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).join("\n"))
    }

    /// Those commands, with the definitions that they rest on and those that change any recipe.
    pub fn source(&self, target: &str) -> Option<String> {
        let commands = self.commands(target)?;
        let mut used: HashSet<&str> = words::of(&commands)
            .chain(words::of("SHELL SHELLFLAGS MAKEFLAGS IGNORE shell"))
            .collect();
        let mut source = vec![commands.as_str()];
        // A definition mostly stands before its use.
        for line in self.settings.iter().rev() {
            let name = match line.split_once('=') {
                Some((name, _)) => words::of(name).last(),
                None => words::of(line).next(),
            };
            if name.is_some_and(|name| used.contains(name)) {
                used.extend(words::of(line));
                source.push(line);
            }
        }
        Some(source.join("\n"))
    }
}
