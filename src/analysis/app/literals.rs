//! Strings that tie a project to one machine, one deployment or one release.

use serde::{Deserialize, Serialize};

use super::Source;
use crate::lang::Language;
use crate::sys::Lines;
use crate::sys::pattern::pattern;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub line: u32,
    pub kind: LiteralKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum LiteralKind {
    /// A path in somebody's home folder.
    Home,
    /// An absolute URL that is fetched.
    Fetch { origin: String, path: String },
    /// What a secret is for. Its value is never kept.
    Secret { name: String },
    /// The name under which a key to somebody's service is written down.
    Credential { name: String },
    /// A release on GitHub that a document downloads.
    Download { project: String, tag: String },
}

pub fn find(source: &Source<'_>) -> Vec<Literal> {
    let found =
        homes(source).chain(fetches(source)).chain(secrets(source)).chain(credentials(source));
    found
        .filter(|(at, _)| source.runs(*at))
        .map(|(at, kind)| Literal { line: source.line(at), kind })
        .collect()
}

fn homes(source: &Source<'_>) -> impl Iterator<Item = (usize, LiteralKind)> {
    let home = pattern!(r#"(?:/home/|/Users/|:\\+Users\\+)([^/\\"'\s{$<%*]+)[/\\]+[\w.]"#);
    let nobody = pattern!(
        r"(?i)\A(user.*|you.*|me|name|foo|test|app.*|node|ubuntu|runner|linuxbrew|public|shared|default|\.+)\z"
    );
    home.all(source.text).filter_map(move |(at, [whole, user])| {
        // In a web page, `/home/…` is a route.
        if whole.starts_with("/home") && source.language == Language::JavaScript {
            return None;
        }
        let [opening] = pattern!(r#"["'](?:[A-Za-z]:?)?\z"#).first(source.before(at))?;
        (!nobody.is_in(user)).then_some((at - opening.len(), LiteralKind::Home))
    })
}

fn fetches(source: &Source<'_>) -> impl Iterator<Item = (usize, LiteralKind)> {
    let text = match source.language {
        Language::JavaScript => source.text,
        _ => "",
    };
    let fetch =
        pattern!(r#"(?:fetch|useSWR|axios(?:\.\w+)?)\(\s*["'`](https?://[\w.:-]+)(/[^"'`?\s]*)"#);
    fetch.all(text).map(|(at, [_, origin, path])| {
        let (origin, path) = (origin.to_owned(), path.to_owned());
        (at, LiteralKind::Fetch { origin, path })
    })
}

/// Keys that sign sessions and tokens, and passwords of databases on other machines.
fn secrets(source: &Source<'_>) -> impl Iterator<Item = (usize, LiteralKind)> {
    let assigned = pattern!(
        r#"\A\w*(?:["']\]?)?(?: *: *&?\w+)? *(?::=|=|:) *(?:\[\]byte\(|b)?["']([^"'\s]{4,})["']\)?[,;]?\s*(?:\z|//|#)"#
    );
    let is_signing = pattern!(
        r"(?i)\A(?:(?:app|api|client|flask|django|jwt|session|cookie|auth|(?:access|refresh)?_?token)_?secret(?:_?key)?|secret(?:_?key)?)\z"
    );
    let keys = (pattern!("SECRET|[sS]ecret").matches(source.text)).filter_map(move |(at, _)| {
        let [_, value] = assigned.first(source.after(at))?;
        let [prefix, opening, head] = pattern!(r#"(\[?["'])?(\w*)\z"#).first(source.before(at))?;
        let [tail] = pattern!(r"\A\w+").first(source.after(at))?;
        let name = format!("{head}{tail}");
        // Such a value is the name of a setting, or a blank to fill in.
        let is_name =
            pattern!(r"\A[A-Z_]+\z|[${<]|\A(?i:\w+[._-]secret([._-]?key)?|secret[._-]?key)\z")
                .is_in(value)
                && !value.starts_with("django-")
                && value.len() < 32;
        let at = if opening.is_empty() { at } else { at - prefix.len() };
        // An enum spells its own variant.
        (is_signing.is_in(&name)
            && !is_name
            && !(value.eq_ignore_ascii_case(&name) && name != "secret"))
            .then_some((at, name))
    });
    let signed = pattern!(
        r#"jwt\.(?:sign|verify|encode|decode)\(\s*(?:\{[^{}]*\}|[\w.]+)\s*,\s*["'][^"'\n]+["']"#
    )
    .matches(source.text)
    .map(|(at, _)| (at, "the key that signs tokens".to_owned()));
    let url = pattern!(
        r#"["'](?:mongodb\+srv|postgres(?:ql)?|mysql)://\w+:([^@\s"'<{$%\[]{6,})@[\w-]+\.[\w-]+\.[a-z]"#
    );
    let urls = (url.all(source.text))
        .filter(|(_, [_, password])| !password.to_lowercase().contains("password"))
        .map(|(at, _)| (at, "the database's password".to_owned()));
    let fallback = pattern!(
        r#"(JWT_SECRET(?:_KEY)?|SESSION_SECRET|TOKEN_SECRET|SECRET_KEY)(?:["'] *,|(?:["']\))? *(?:\|\||\?\?|or)) *["'][^"'\s]{3,}["']"#
    );
    let fallbacks = fallback.all(source.text).filter_map(|(at, [_, name])| {
        let [read] =
            pattern!(r#"(?i)env(?:iron\.get)?(?:\(["']|\.)\w*\z"#).first(source.before(at))?;
        Some((at - read.len(), format!("the fallback for {name}")))
    });
    (keys.chain(signed).chain(urls).chain(fallbacks))
        .map(|(at, name)| (at, LiteralKind::Secret { name }))
}

/// Keys to services, told from placeholders by their length and their digits.
fn credentials(source: &Source<'_>) -> impl Iterator<Item = (usize, LiteralKind)> {
    let names = pattern!("API_?KEY|[aA]pi_?[kK]ey|TOKEN|[bB]ot_?[tT]oken");
    names.matches(source.text).filter_map(|(at, name)| {
        let rest = source.after(at + name.len()).trim_start().strip_prefix([':', '='])?;
        let value = rest
            .trim_start_matches(['=', ' '])
            .strip_prefix(['"', '\''])?
            .split(['"', '\''])
            .next()?;
        let is_random = value.len() >= 28
            && value.bytes().filter(u8::is_ascii_digit).count() >= 5
            && pattern!(r"\A[\w:.-]+\z").is_in(value);
        // Keys for web pages are published on purpose.
        let is_harmless = || {
            pattern!(r"(?i)\A(AIza|pk[._]|phc_|0x|eyJ)|1234|0000|xxxx|your|example|test")
                .is_in(value)
        };
        (is_random && !is_harmless())
            .then(|| (at, LiteralKind::Credential { name: name.to_owned() }))
    })
}

pub fn downloads(text: &str) -> Vec<Literal> {
    let download = pattern!(r"(?:curl|wget) [^\n]*/([\w.-]+)/releases/download/(v?[\d.]+)/");
    if !text.contains("/releases/download/") {
        return Vec::new();
    }
    let lines = Lines::of(text);
    (download.all(text))
        .map(|(at, [_, project, tag])| Literal {
            line: lines.at(at),
            kind: LiteralKind::Download { project: project.to_owned(), tag: tag.to_owned() },
        })
        .collect()
}
