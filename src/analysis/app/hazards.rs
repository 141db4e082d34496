//! Calls and strings that work on the author's machine, and fail on a bad day or a newer one.

use super::Source;
use crate::analysis::{Diagnostic, DiagnosticKind, RetiredApi};
use crate::lang::Language;
use crate::sys::pattern::pattern;
use crate::sys::words;

/// How far from a match the rest of its call, or the variable that it names, is looked for.
const REACH: usize = 1_500;

pub fn find(source: &Source<'_>) -> Vec<Diagnostic> {
    let mut found = retired(source);
    for (offsets, kind) in [
        (unfilled(source), DiagnosticKind::UnfilledPlaceholder),
        (endless(source), DiagnosticKind::NoTimeout),
    ] {
        found.extend(offsets.into_iter().map(|at| (at, kind)));
    }
    found.retain(|(at, _)| source.runs(*at));
    found.extend(spliced(source).map(|at| (at, DiagnosticKind::SplicedSql)));
    found.sort_by_key(|(at, _)| *at);
    (found.into_iter().map(|(at, kind)| Diagnostic { line: source.line(at), kind })).collect()
}

/// A message that names a variable in a string which fills in none.
fn unfilled(source: &Source<'_>) -> Vec<usize> {
    let (opener, message) = match source.language {
        Language::Python => (
            pattern!(
                r#"(?:Error|Exception|print|\.(?:info|warning|error|debug|exception))\(\s*["']"#
            ),
            pattern!(r#"\A[^"'{}]*\{([a-z_]\w*)[\w.]*\}[^"']*["']\s*(?:\)|\z)"#),
        ),
        Language::JavaScript => (
            pattern!(r#"(?:Error|console\.(?:log|warn|error))\(["']"#),
            pattern!(r#"\A[^"'`]*\$\{([a-z_]\w*)[\w.]*\}[^"']*["']\)"#),
        ),
        Language::Rust => {
            (pattern!(r#"\.expect\(""#), pattern!(r#"\A[^"{`]*\{([a-z_]\w*)(?::\?)?\}[^"]*"\)"#))
        }
        _ => return Vec::new(),
    };
    let is_unfilled = |&(at, opening): &(usize, &str)| {
        let rest = source.after(at + opening.len());
        let Some([whole, name]) = rest.contains('{').then(|| message.first(rest)).flatten() else {
            return false;
        };
        // The string may go on, or be formatted, on the next line.
        let is_closed = source
            .slice(at + opening.len() + whole.len() - 1, 80)
            .trim_start_matches(['"', '\''])
            .trim_start()
            .starts_with(')');
        let above = source.slice(at.saturating_sub(REACH), at.min(REACH));
        // Code that looks for the placeholder itself means the message to show it.
        let mut literals = pattern!(r#"(?:\A|[^f])["']\$?\{(\w+)\}["']"#).all(above);
        is_closed
            && words::of(above).any(|word| word == name)
            && !literals.any(|(_, [_, quoted])| quoted == name)
    };
    opener.matches(source.text).filter(is_unfilled).map(|(at, _)| at).collect()
}

/// Python's `requests` waits for ever unless it is told otherwise.
fn endless(source: &Source<'_>) -> Vec<usize> {
    if source.language != Language::Python || !source.text.contains("import requests") {
        return Vec::new();
    }
    let lacks_timeout = |&(at, _): &(usize, &str)| {
        let (call, mut depth) = (source.slice(at, REACH), 0);
        let end = call.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ')' && depth == 0
        });
        !source.before(at).ends_with('.')
            && end
                .is_some_and(|end| !call[..end].contains("timeout") && !call[..end].contains("**"))
    };
    (pattern!(r"\brequests\.(?:get|post|put|patch|delete|head|request)\(").matches(source.text))
        .filter(lacks_timeout)
        .map(|(at, _)| at)
        .collect()
}

/// A value put between SQL's own quotes. Names of tables and columns have none around them.
fn spliced<'s>(source: &'s Source<'_>) -> impl Iterator<Item = usize> + 's {
    (pattern!("WHERE |VALUES ?\\(").matches(source.text)).map(|(at, _)| at).filter(|&at| {
        let (before, after) = (source.before(at), source.after(at));
        let is_formatted = match source.language {
            Language::Python => before.contains("f\"") && pattern!(r"'%?\{[a-z]").is_in(after),
            Language::JavaScript => pattern!(r"'%?\$\{[a-z]").is_in(after),
            Language::Go => before.contains("Sprintf(") && after.contains("'%s'"),
            Language::Rust => {
                before.contains("format!(") && pattern!(r"'\{[a-z_]*\}'").is_in(after)
            }
            _ => false,
        };
        let is_joined = after.contains('+') && pattern!(r#"'%?" *\+ *[a-z]"#).is_in(after);
        (is_formatted || is_joined)
            && !before.trim_start().starts_with(['#', '/', '*'])
            && !pattern!(r"(?i)escape|quote|sanit|replace").is_in(after)
    })
}

fn retired(source: &Source<'_>) -> Vec<(usize, DiagnosticKind)> {
    let patterns = match source.language {
        Language::Go => vec![(pattern!(r#""io/ioutil""#), RetiredApi::GoIoutil)],
        Language::JavaScript => vec![(pattern!(r"new Buffer\("), RetiredApi::NodeBuffer)],
        Language::Python => vec![
            (pattern!(r"datetime\.utc(?:now|fromtimestamp)\b"), RetiredApi::PythonUtcNow),
            (
                pattern!(
                    r"\n(?:import|from) (?:imp|asyncore|cgi|imghdr|pipes|telnetlib|smtpd)[ \n]"
                ),
                RetiredApi::PythonModule,
            ),
        ],
        _ => Vec::new(),
    };
    (patterns.into_iter())
        .flat_map(|(pattern, api)| {
            let start = |(at, found): (usize, &str)| at + usize::from(found.starts_with('\n'));
            pattern
                .matches(source.text)
                .map(start)
                .map(move |at| (at, DiagnosticKind::Retired(api)))
        })
        .collect()
}
