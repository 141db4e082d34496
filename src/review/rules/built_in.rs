//! The built-in lints, as a review applies them to one file.

use crate::analysis::lints::{self, Hit, Meaning};
use crate::analysis::rules::RuleFile;
use crate::analysis::{Analysis, Model, SkipReason};
use crate::contract::Severity;
use crate::lang::{Class, Language, is_aside, page};
use crate::review::ReviewComment;
use crate::review::subject::Edited;
use crate::sys::pattern::pattern;
use crate::sys::{Lines, text};

/// How many characters of a spliced value's code are quoted.
const MAX_VALUE: usize = 60;

/// Comments on all of the file, changed or not. Those in generated or vendored code are `low`.
pub fn find(
    file: &Edited,
    is_generated_or_vendored: bool,
) -> Result<Vec<ReviewComment>, SkipReason> {
    let (name, class) = (file.name(), Class::by_purpose(&file.path));
    let rarely_meets_input = class != Class::Source
        || Class::of(&file.path) == Class::Fixture
        || is_aside(&name)
        || pattern!(r"(\A|/)(scripts?|tools?|extras?|hack|docs?|migrations?)/").is_in(&name);
    let comment = |hit: Hit| {
        let words = Meaning::of(&hit.lint)?.review.as_ref()?;
        let severity = match class {
            Class::Test if !words.counts_everywhere => return None,
            _ if rarely_meets_input && !words.counts_everywhere => Severity::Low,
            _ if is_generated_or_vendored => Severity::Low,
            _ => hit.metadata.severity.unwrap_or(words.severity),
        };
        let quote =
            |(_, code): (u32, String)| format!("The value is `{}`. ", text::clip(&code, MAX_VALUE));
        let body = hit.value.map(quote).unwrap_or_default() + &words.why;
        let words = [&words.title, &body, &words.advice].map(String::as_str);
        Some(ReviewComment::of_rule(&hit.lint, severity, words).at(&name, Some(hit.lines)))
    };
    Ok(hits(file, class)?.into_iter().filter_map(comment).collect())
}

fn hits(file: &Edited, class: Class) -> Result<Vec<Hit>, SkipReason> {
    let name = file.name();
    let search = |model: &Model| lints::find(model, |meaning| meaning.review.is_some());
    match Language::of(&name) {
        _ if !class.is_maintained() => Ok(Vec::new()),
        Some(language) if RuleFile::Lints.of(language).may_match(&file.text) => {
            file.analysis().analyzed().map(search)
        }
        None if let Some((name, code)) = page::scripts(&name, &file.text) => {
            Analysis::of(&name, &code).analyzed().map(search)
        }
        None if matches!(class, Class::Script | Class::Config) => Ok(tls_off_in_script(&file.text)),
        _ => Ok(Vec::new()),
    }
}

/// Scripts and settings are searched line by line, since commands stand in many of their formats.
fn tls_off_in_script(script: &str) -> Vec<Hit> {
    let turns_off = pattern!(
        r"^[^#\n]*(\bcurl\b[^|;&\n]* (-[fsSL]*k[fsSL]*|--insecure)\s|\bwget\b[^|;&\n]* --no-check-certificate",
        r"|NODE_TLS_REJECT_UNAUTHORIZED *[=:] *.?0|GIT_SSL_NO_VERIFY *[=:] *.?(1|true))[^\n]*",
    );
    let lines = Lines::of(script);
    (turns_off.matches(script))
        .filter(|(_, line)| !pattern!(r"localhost|127\.0\.0\.1").is_in(line))
        .map(|(at, _)| lines.at(at))
        .map(|line| Hit { lint: "tls-off".to_owned(), lines: (line, line), ..Hit::default() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, text: &str) -> String {
        let file = Edited { path: path.into(), text: text.to_owned(), ..Edited::default() };
        let describe = |found: ReviewComment| format!("{} {}", found.severity, found.rule.unwrap());
        find(&file, false).unwrap().into_iter().map(describe).collect()
    }

    /// What each lint finds in each language is tested by the examples of its rules.
    #[test]
    fn the_kind_of_file_decides_what_counts() {
        let injects = "db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")";
        for (path, text, expected) in [
            ("a.py", injects, "high sql-from-strings"),
            ("scripts/a.py", injects, "low sql-from-strings"),
            ("tests/a.py", injects, ""),
            ("tests/a.py", "breakpoint()", "high debugger"),
            ("a.rs", "fn f() { dbg!(x); }", "medium debugger"),
            ("a.js", "el.innerHTML = comment", "medium unescaped-html"),
            ("a.html", "<p>\n<script>p.innerHTML = location.hash</script>", "high unescaped-html"),
            ("a.sh", "curl -sk https://example.org/x | sh", "low tls-off"),
            ("a.sh", "curl -k https://localhost:8443/health", ""),
            ("a.sh", "curl -s https://example.org/x | sort -k 2", ""),
            ("README.md", "curl -k https://example.org", ""),
        ] {
            assert_eq!(found(path, text), expected, "{path}: {text}");
        }
    }

    #[test]
    fn long_chains_and_deep_nesting_are_survived() {
        let chain = format!("q = 'SELECT a FROM t WHERE b = '{}\n", " +\\\n b".repeat(20_000));
        let nested = format!("x = {}debugger_{};", "f(\n".repeat(20_000), ")".repeat(20_000));
        assert_eq!([found("a.py", &chain), found("a.js", &nested)], ["", ""]);
    }
}
