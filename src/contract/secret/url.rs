//! A password in a URL, told from the placeholders and local defaults that documents are full of.

use std::sync::LazyLock;

use regex::Regex;

use super::Secret;

const KIND: &str = "a password in a URL";

static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    let before_host = r#"://(?<user>[^/@\s:'"`<>]*):(?<password>[^/\s'"`<>\\]+)@(?<host>[0-9A-Za-z_$%{\[][0-9A-Za-z_.-]*)"#;
    let in_query = r#"://(?<server>[0-9A-Za-z_.-]+)[^\s'"`<>@]*?[?&;](?i-u:password|passwd|pwd)=(?<value>[^\s'"`<>&;#\\]+)"#;
    Regex::new(&format!("{before_host}|{in_query}")).expect("a valid pattern")
});
/// A variable, a format's hole, a regular expression, or a word that asks to be replaced.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let rules = [
        r"^[$%:(\[]|[{}]|\$\(|\$[A-Z_]{3}|%[sv(]|\*\*|\.\.\.|\.[*+]|\][*+]|^[A-Z_-]+$|^[A-Z0-9]+(_[A-Z0-9]+)+$",
        r"(?i)^(my|your|the|some|a|db|test|dev|fake|dummy|example|secret|super|top|very|user|admin|root|proxy|[_-])*(p[a@4]ss(w[o0]r?d|phrase)?|pwd?|s[e3]cr[e3]t|token|key|change[_-]?(me|it|this))?([_-]?here)?[_-]?(1|2|12|123|1234|12345|123456)?!?$",
        r"(?i)^(postgres|mysql|mongo|redis|guest|foo|bar|baz|tiger|hunter2|x-oauth-basic)$|xxxx|redacted|placeholder|example|your[_-]",
    ];
    Regex::new(&rules.map(|rule| format!("(?:{rule})")).join("|")).expect("a valid pattern")
});

/// Tests make up URLs of every kind, so in a test only a password that looks generated counts.
pub fn find_in_urls(text: &str, is_test: bool) -> impl Iterator<Item = Secret<'_>> {
    // Most files have no URL, and the pattern is not compiled for them.
    let urls = text.contains("://").then(|| IN_URL.captures_iter(text));
    urls.into_iter().flatten().filter_map(move |found| {
        let password = found.name("password").or(found.name("value"))?;
        let host = found.name("host").or(found.name("server"))?.as_str().to_lowercase();
        let text = password.as_str();
        let is_user = found.name("user").is_some_and(|user| user.as_str() == text);
        let decoded = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let is_mixed = |length: usize| {
            decoded.chars().count() >= length
                && decoded.contains(|c: char| c.is_ascii_digit())
                && decoded.contains(|c: char| c.is_ascii_alphabetic())
        };
        let is_real = match Host::of(&host) {
            _ if is_user || PLACEHOLDER.is_match(&decoded) => false,
            Host::Loopback => is_mixed(16),
            Host::Nameless if is_test => is_mixed(16),
            Host::Public if is_test => is_mixed(10),
            Host::Nameless => is_mixed(8) || decoded.len() >= 16,
            Host::Public => decoded.len() >= 4,
        };
        is_real.then_some(Secret { kind: KIND, text, offset: password.start() })
    })
}

enum Host {
    Loopback,
    /// A container's name, a variable, or a name that is reserved for examples.
    Nameless,
    Public,
}

impl Host {
    fn of(host: &str) -> Self {
        let labels = Vec::from_iter(host.split('.'));
        let is_reserved = |label: &str| ["test", "invalid", "local", "localhost"].contains(&label);
        if ["localhost", "0.0.0.0", "[", "host.docker.internal"].contains(&host)
            || host.starts_with("127.")
        {
            Self::Loopback
        } else if labels.len() == 1
            || labels.contains(&"example")
            || labels.last().is_some_and(|label| is_reserved(label))
        {
            Self::Nameless
        } else {
            Self::Public
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Written in two parts, so that this file holds no such URL itself.
    fn finds(login: &str, host: &str, is_test: bool) -> bool {
        find_in_urls(&format!("url = 'postgres://{login}@{host}/app'"), is_test).next().is_some()
    }

    #[test]
    fn a_password_for_a_real_host_is_a_secret() {
        assert!(finds("app:marmalade", "db.acme.io", false));
        assert!(finds(":k8Jq2vLx9", "cache:6379", false));
        assert!(finds("app:k8@q2%2FLx9", "db.example.com", false));
        assert!(finds("app:k8Jq2vLx9Tz4", "10.0.3.7", true));
        assert!(finds("app:k8Jq2vLx9Tz4Wm7Rb", "localhost", false));
        let query = format!("jdbc:mysql://db.acme.io/app?user=a&{}=marmalade", "password");
        assert_eq!(find_in_urls(&query, false).next().unwrap().text, "marmalade");
        assert!(!super::super::mask(&query).contains("marmalade"));
    }

    #[test]
    fn placeholders_and_local_defaults_are_not() {
        let logins = "user:password user:pass app:${DB_PASSWORD} app:$PASS {user}:{password} %s:%s \
            app:PASSWORD app:your-password app:changeme app:**** app:xxxxxx app:mysecretpassword \
            scott:tiger guest:guest user:p%40ssword app:[password] app:#{pass} app:secret123";
        for login in logins.split(' ') {
            assert!(!finds(login, "db.acme.io", false), "{login}");
        }
        assert!(!finds("postgres:postgres", "localhost:5432", false));
        assert!(!finds("app:devpass99", "127.0.0.1", false));
        assert!(!finds("app:marmalade", "db", false));
        assert!(!finds("app:marmalade", "acme.io", true));
        assert!(
            find_in_urls("https://acme.io:8080/a@b ssh://git@acme.io:a/b", false).next().is_none()
        );
    }
}
