//! Credentials that can be told by their shape. The table is small so that a hit can be trusted.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const RULES: [(&str, &str); 11] = [
    ("an AWS access key", r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    (
        "a GitHub token",
        r"\b(?:gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,})",
    ),
    ("a GitLab token", r"\bglpat-[\w-]{20,}"),
    (
        "a model provider's key",
        r"\bsk-(?:(?:proj|ant|svcacct|admin)-[\w-]{32,}|[0-9A-Za-z]{32,})",
    ),
    ("a Google API key", r"\bAIza[\w-]{35}"),
    ("a Slack token", r"\bxox[abprs]-[0-9]+-[0-9A-Za-z-]{10,}"),
    ("a Stripe key", r"\b[sr]k_live_[0-9A-Za-z]{20,}"),
    ("an npm token", r"\bnpm_[0-9A-Za-z]{36}\b"),
    ("a PyPI token", r"\bpypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", r"\bhf_[0-9A-Za-z]{34}\b"),
    (
        "a private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s+-]|\\n)+[0-9A-Za-z+/]{20}(?:[0-9A-Za-z+/=\s]|\\n)*",
    ),
];

static ANY_RULE: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<String> = RULES.iter().map(|(_, rule)| format!("({rule})")).collect();
    Regex::new(&format!("(?-u){}", groups.join("|"))).expect("the rules are valid patterns")
});

pub struct Secret<'a> {
    pub kind: &'static str,
    pub text: &'a str,
    pub offset: usize,
}

pub fn find(text: &str) -> impl Iterator<Item = Secret<'_>> {
    ANY_RULE
        .captures_iter(text)
        .filter_map(|found| secret_in(&found))
}

pub fn mask(text: &str) -> String {
    let masked = ANY_RULE.replace_all(text, |found: &Captures<'_>| match secret_in(found) {
        Some(secret) => format!("[masked: {}]", secret.kind),
        None => found[0].to_owned(),
    });
    masked.into_owned()
}

fn secret_in<'a>(found: &Captures<'a>) -> Option<Secret<'a>> {
    let mut groups = found.iter().skip(1).zip(RULES);
    let (group, (kind, _)) = groups.find_map(|(group, rule)| Some((group?, rule)))?;
    let (text, offset) = (group.as_str(), group.start());
    // The spelling that AWS reserves for documentation.
    (!text.ends_with("EXAMPLE")).then_some(Secret { kind, text, offset })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_lookalikes_are_not() {
        let token = format!("ghp_{}", "a1".repeat(18));
        assert_eq!(
            mask(&format!("t = '{token}'")),
            "t = '[masked: a GitHub token]'"
        );
        let key = format!(
            "-----BEGIN RSA {} KEY-----\n{}\n",
            "PRIVATE",
            "MIIE".repeat(16)
        );
        assert_eq!(mask(&key), "[masked: a private key]");

        for innocent in [
            "AKIAIOSFODNN7EXAMPLE",
            "if line == \"-----BEGIN PRIVATE KEY-----\" {",
            "class=\"sk-folding-cube-with-a-long-css-class-name\"",
        ] {
            assert_eq!(mask(innocent), innocent);
        }
    }
}
