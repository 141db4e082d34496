//! A README that says that work on the project has ended here.

use super::{Statement, purpose};
use crate::analysis::Files;
use crate::sys::pattern::pattern;

/// Such a notice stands at the top. Further down, the same words are about a part of the project.
const OPENING_LINES: usize = 30;
/// A cheap filter: most READMEs have none of these words, and so skip the regex.
const HINTS: [&str; 7] =
    ["moved", "migrated", "archived", "deprecated", "discontinued", "maintained", "abandoned"];

pub fn read(files: &Files) -> Option<Statement> {
    let path = purpose::readme(files)?;
    let text = files.text(path)?;
    let mut lines = text.lines().take(OPENING_LINES).map(|line| line.replace('*', ""));
    let notice = lines.find(|line| is_notice(&line.to_lowercase()))?;
    Some(Statement::new(notice.trim_start_matches(['#', '>', ' ']), path))
}

fn is_notice(line: &str) -> bool {
    HINTS.iter().any(|hint| line.contains(hint))
        && pattern!(
            r"(\A|[^\w ]|note that) *(this (repo|repository|project|library|package|crate) (is|was|has been) (now )?",
            r"(archived|deprecated|discontinued|abandoned|unmaintained|no longer (actively |being )?maintained)",
            // A project also migrates to a language or a tool, so the place has to be a forge.
            r"|((this|the) )?(repo|repository|project|development) (has |has been |was |is )?(now )?(moved|migrated) to ",
            r".*(github\.com/|gitlab[.:]|codeberg|sourcehut|sr\.ht|bitbucket\.org|://git\.))",
            r"|\A\W*(archived|unmaintained|no longer maintained)\W*\z",
        )
        .is_in(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_the_project_itself_is_a_notice() {
        for (line, expected) in [
            ("this repository was migrated to codeberg: https://codeberg.org/a/b.", true),
            ("> note: this project is no longer maintained.", true),
            ("development has moved to [a/b](https://github.com/a/b)", true),
            ("# archived", true),
            ("this project was migrated to typescript.", false),
            ("the docs have moved to https://github.com/a/docs", false),
            ("if this project is archived, fork it.", false),
            ("a fork of shelf, which is no longer maintained.", false),
            ("- archived notes can be restored", false),
        ] {
            assert_eq!(is_notice(line), expected, "{line}");
        }
    }
}
