//! Turning a check into a command that runs one file of tests.

use std::sync::LazyLock;

use crate::lang::LANGUAGES;
use crate::sys::pattern::Pattern;
use crate::sys::{path, text};

/// How one runner is told to run a single file.
pub struct OneFile {
    /// Matches the start of a check that starts the runner. Its group holds the part to keep.
    pub check: &'static str,
    /// What goes before that part.
    pub before: &'static str,
    /// What follows that part. It may hold `{file}`, `{stem}`, `{dir}`, the dotted `{module}`, and
    /// `{titles}`, which is a regular expression for the tests.
    pub arguments: &'static str,
}

fn runner_of(check: &str) -> Option<(&str, &'static OneFile)> {
    static ALL: LazyLock<Vec<(Pattern, &OneFile)>> = LazyLock::new(|| {
        let runners = LANGUAGES.iter().flat_map(|language| language.one_file());
        runners.map(|runner| (Pattern::new(runner.check), runner)).collect()
    });
    ALL.iter().find_map(|(pattern, runner)| pattern.groups(check).map(|[start]| (start, *runner)))
}

/// Whether the runner that `check` starts takes a file as its last word.
pub fn takes_a_file(check: &str) -> bool {
    runner_of(check).is_some_and(|(_, runner)| runner.arguments == "{file}")
}

/// `None` unless `check` starts a runner that picks tests by their titles alone.
pub fn command_for_titles(check: &str, titles: &[&str]) -> Option<String> {
    with_titles(runner_of(check)?.0, titles)
}

/// The same for a command that runs one file.
pub fn with_titles(command: &str, titles: &[&str]) -> Option<String> {
    let narrowed = LANGUAGES.iter().find_map(|language| language.only_titles(command, titles));
    narrowed.filter(|_| !titles.is_empty())
}

pub fn starts_a_runner(check: &str) -> bool {
    runner_of(check).is_some()
}

/// `None` if the check starts no known runner. Some runners pick tests by `titles` and not by file.
pub fn command(check: &str, file: &str, titles: &[&str]) -> Option<String> {
    let (start, OneFile { before, arguments, .. }) = runner_of(check)?;
    let (dir, stem) = (path::parent(file), path::stem_and_extension(file).0);
    let value = |name: &str| match name {
        "file" => file.to_owned(),
        "stem" => stem.to_owned(),
        "dir" => format!("./{dir}"),
        "module" => path::join(dir, stem).replace('/', "."),
        _ => format!("^({})$", titles.join("|")),
    };
    let fill = |word: &str| match word.strip_suffix('}').and_then(|word| word.split_once('{')) {
        Some((flag, name)) => format!("{flag}{}", text::shell_word(&value(name))),
        None => word.to_owned(),
    };
    Some(format!("{before}{start} {}", Vec::from_iter(arguments.split(' ').map(fill)).join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_picks_tests_by_title_in_one_file_or_in_all() {
        let (check, titles) = ("cargo test --locked --no-fail-fast", ["a", "b c"]);
        let in_all = command_for_titles(check, &titles).unwrap();
        assert_eq!(in_all, "cargo test --locked --tests -- a 'b c'");
        let in_one = with_titles(&command(check, "tests/x.rs", &[]).unwrap(), &titles).unwrap();
        assert_eq!(in_one, "cargo test --locked --test x -- a 'b c'");
        assert_eq!(
            [command_for_titles(check, &[]), with_titles("pytest a.py", &titles)],
            [None, None]
        );
    }

    #[test]
    fn a_check_keeps_its_launcher_and_loses_its_selection() {
        for (check, file, expected) in [
            ("uv run pytest -q tests", "t/a b.py", Some("uv run pytest 't/a b.py'")),
            ("python manage.py test", "app/test_a.py", Some("python manage.py test app.test_a")),
            ("npm test", "a.test.js", Some("npm test -- a.test.js")),
            (
                "go test -race ./...",
                "p/a_test.go",
                Some("go test -race -run '^(TestA|TestB)$' ./p"),
            ),
            ("cargo test --workspace --doc", "tests/a.rs", Some("cargo test --workspace --test a")),
            ("bundle exec rake test", "a_test.rb", Some("bundle exec rake test TEST=a_test.rb")),
            ("ruff check pytest_plugin", "a.py", None),
            ("make check", "a.py", None),
        ] {
            assert_eq!(command(check, file, &["TestA", "TestB"]).as_deref(), expected);
        }
    }
}
