//! Proposing a write boundary for a task that a person put in words.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::{Place, ProjectIndex, names_in};
use crate::analysis::test_places;
use crate::contract::Basis;
use crate::lang::{Class, is_aside};
use crate::sys::pattern::pattern;
use crate::sys::{path, words};

/// A name that more source files use says little about where the work is.
const MAX_USERS: usize = 3;
const MAX_NAMES: usize = 50;

impl<'a> ProjectIndex<'a> {
    /// The files that the task names or whose symbols it names, with room for their tests. Failing
    /// that, the source and tests of the whole package.
    pub fn boundary_for(&self, task: &str) -> Vec<String> {
        let is_open = |entry: &String| self.may_write(entry, Basis::Requested);
        let named = self.named_in(task).into_iter().map(|place| place.path);
        let files = named.chain(self.files_of_symbols(task)).map(str::to_owned);
        let mut write = Vec::from_iter(files.chain(self.paths_in(task)).filter(is_open).unique());

        let sources = Vec::from_iter(write.iter().filter(|file| is(Class::Source, file)).cloned());
        let test = self.groups().tests.iter().find(|test| write.iter().any(|file| file == *test));
        if !sources.is_empty() {
            write.extend(
                sources.iter().filter_map(|file| self.room_for_tests(file)).filter(is_open),
            );
        } else if let Some(path) = test {
            let around = self.around_failure(&[Place { path, line: None }]);
            write.extend(around.into_iter().filter(is_open));
        } else if write.is_empty() || !is_about_prose(task) {
            write.extend(self.whole_package());
        }
        let folders = Vec::from_iter(write.iter().filter(|entry| entry.ends_with('/')).cloned());
        let is_covered = |entry: &String| {
            folders.iter().any(|folder| folder != entry && entry.starts_with(folder))
        };
        write.into_iter().filter(|entry| !is_covered(entry)).unique().collect()
    }

    /// The source files that define the task's symbols, or else the few that use them.
    fn files_of_symbols(&self, task: &str) -> Vec<&'a str> {
        let (symbols, plain) = (symbols_in(task), plain_names_in(task));
        let defined = self.definitions(&[&symbols[..], &plain].concat());
        let undefined = Vec::from_iter(symbols.iter().filter(|name| !defined.contains_key(*name)));
        let files = self.files;
        let uses = |&file: &&'a str| -> Vec<(&str, &'a str)> {
            let text = files.text(file).unwrap_or_default();
            let is_used = |name: &&&&str| match name.strip_prefix("--") {
                // Many libraries take a flag's name without its dashes.
                Some(flag) => text.contains(**name) || text.contains(&format!("\"{flag}\"")),
                None => text.contains(**name) && words::of(&text).contains(**name),
            };
            undefined.iter().filter(is_used).map(|name| (**name, file)).collect()
        };
        let sources = if undefined.is_empty() { &[][..] } else { &self.groups().sources };
        let is_benchmark = |file: &&&'a str| path::name(file).starts_with("bench");
        let used: Vec<_> =
            sources.par_iter().filter(|file| !is_benchmark(file)).flat_map(uses).collect();
        let users = used.into_iter().into_group_map().into_values();
        let users = users.filter(|files| files.len() <= MAX_USERS).flatten();
        let all = defined.values().map(|place| place.path).chain(users);
        all.filter(|file| !is_aside(file)).sorted().collect()
    }

    /// Folders, new files in a folder that exists, and files such as the README by their bare name.
    fn paths_in(&self, task: &str) -> Vec<String> {
        let top_level = Vec::from_iter(self.files.paths().filter(|file| !file.contains('/')));
        let path_of = |word: &str| {
            let word = word.trim_end_matches('.');
            let folder = word.trim_end_matches('/');
            let is_path =
                word.contains('/') && !word.starts_with(['/', '.']) && !word.contains("..");
            if (is_path || word == "docs") && self.files.is_folder(folder) {
                return Some(format!("{folder}/"));
            } else if is_path && !path::extension(word).is_empty() {
                return self.files.is_folder(path::parent(word)).then(|| word.to_owned());
            }
            let is_well_known = words::listed("readme changelog makefile", &word.to_lowercase());
            let is_meant =
                |file: &&&str| path::stem_and_extension(file).0.eq_ignore_ascii_case(word);
            top_level.iter().filter(|_| is_well_known).find(is_meant).map(|file| file.to_string())
        };
        let words = pattern!(r"(?u)[\w./@+-]+").matches(task);
        words.filter_map(|(_, word)| path_of(word)).take(MAX_NAMES).collect()
    }

    /// A folder of tests is preferred to one file, since a symbol's tests may be in any of them.
    fn room_for_tests(&self, source: &str) -> Option<String> {
        test_places::tests_near(self.files, source).or_else(|| self.test_path_for(source))
    }

    fn whole_package(&self) -> Vec<String> {
        let Some(source) = self.groups().sources.iter().find(|file| !is_aside(file)) else {
            return vec![".".to_owned()];
        };
        let mut entries = self.all_code("");
        if self.groups().tests.is_empty() {
            entries.extend(self.test_path_for(source));
        }
        entries.retain(|entry| {
            self.may_write(entry, Basis::Requested) && !is_aside(&path::join(entry, "file"))
        });
        // In a flat package one glob stands for the files of a kind, and leaves room for new ones.
        let counts = entries.iter().map(|entry| path::extension(entry)).counts();
        let shortened = |entry: &String| match path::extension(entry) {
            extension if !entry.contains('/') && counts[extension] > 1 => format!("*.{extension}"),
            _ => entry.clone(),
        };
        entries.iter().map(shortened).collect()
    }
}

/// What is written as only code is: in backticks, as a flag or a call, or with an inner capital or underscore.
fn symbols_in(task: &str) -> Vec<&str> {
    let symbol = pattern!(
        r"--[a-z][\w-]+|\b(?:[A-Za-z]\w*[a-z0-9][A-Z]\w*|[a-z][A-Z]\w+|_*[A-Za-z0-9]+_\w+)\b|\b\w{3,}\("
    );
    let written = symbol.matches(task).map(|(_, name)| name.trim_end_matches('('));
    names_in(task).into_iter().chain(written).unique().take(MAX_NAMES).collect()
}

/// Ordinary words that stand where a name would: as the subject, or after a preposition with no
/// article. They count only if the code defines them.
fn plain_names_in(task: &str) -> Vec<&str> {
    let name = pattern!(
        r"\A(?:(?i:fix|make|let):? )?([a-z]{5,})\b|\b(?:in|to|of|from|for) ([A-Za-z]{5,})(?:[.,:;]|$| (?:so|when|that|and)\b)"
    );
    let found = name.all(task.trim()).flat_map(|(_, [_, subject, object])| [subject, object]);
    found.filter(|name| !name.is_empty()).take(MAX_NAMES).collect()
}

fn is_about_prose(task: &str) -> bool {
    let prose = pattern!(
        r"(?i)\A\W*(?:docs\b|document|describe|explain|mention|reword|rewrite|translate|clarify|update)|\b(?:typos?|spelling|wording)\b"
    );
    prose.is_in(task)
}

fn is(class: Class, file: &str) -> bool {
    Class::of(Path::new(file)) == class
}

#[cfg(test)]
mod tests {
    use crate::analysis::fixture::Project as Fixture;
    use crate::plan::sources::ProjectIndex;
    use crate::plan::{Project, ProjectChoice, Terms};
    use crate::store::Context;
    use crate::sys::Stop;

    fn proposes(files: &[(&str, &str)], cases: &[(&str, &str)]) {
        let fixture = Fixture::committed(files);
        let context = Context::new(None, fixture.env.clone(), Stop::default()).unwrap();
        let project = Project::load(&context, &ProjectChoice::Dir(fixture.path("")), None).unwrap();
        let terms = Terms::default();
        let index = ProjectIndex::new(&project, &terms, None).unwrap();
        for (task, boundary) in cases {
            assert_eq!(index.boundary_for(task).join(" "), *boundary, "{task}");
        }
    }

    #[test]
    fn names_narrow_the_boundary_and_leave_room_for_a_test() {
        let files = [
            ("package.json", "{}"),
            ("README.md", "# Urls"),
            ("src/utils.ts", "export function withBase() {}\nfunction input() {}"),
            ("src/query.ts", "export const parseQuery = () => {};\nfunction encode() {}"),
            ("test/base.test.ts", "import { withBase } from '../src/utils';"),
            ("examples/demo.ts", "parseQuery();"),
        ];
        let cases = [
            ("withBase treats /admin-x as /admin", "src/utils.ts test/"),
            ("parseQuery drops empty values", "src/query.ts test/"),
            ("encode turns a space into a plus", "src/query.ts test/"),
            ("Split query.ts, and add src/pairs.ts", "src/query.ts src/pairs.ts test/"),
            ("Make base.test.ts pass", "test/base.test.ts src/utils.ts"),
            ("Accept an empty input and/or a null", "src/ test/"),
            ("Fix a typo in the README", "README.md"),
            ("Add a strict mode and list it in README.md", "README.md src/ test/"),
            ("Bump a version in package.json and read ../secret.txt", "src/ test/"),
        ];
        proposes(&files, &cases);
    }

    #[test]
    fn a_flat_package_is_one_glob_and_a_project_without_code_is_whole() {
        let files = [
            ("go.mod", "module a"),
            ("a.go", "func ParseAll() {}"),
            ("b.go", r#"var f = Flag("oneline")"#),
        ];
        proposes(&files, &[("Speed it up", "*.go"), ("ParseAll panics", "a.go a_test.go")]);
        proposes(&files, &[("list --oneline panics", "b.go b_test.go")]);
        proposes(&[("notes.txt", "")], &[("Greet the world", ".")]);
    }
}
