//! Passwords that are told by where they stand: in a URL, or after the name of a variable or flag.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::sys::sandbox::is_credential_variable;

pub(super) const MASK: &str = "[masked: a password]";

/// Neither pattern takes what a shell would expand, so a mask does not hide a command from its reader.
static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(://[^/@\s:'"]*:)([^/@\s$%{<\['"`();|][^/\s'"`();|]*|%[0-9A-Fa-f]{2}[^/\s'"`();|]*)@"#,
    )
    .expect("a valid pattern")
});
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    let name = [
        r"\b([A-Z][A-Z0-9_]*)=",
        r"(?:--|\b-D[\w.]*|[?&;]|\B-)(?i:password|passwd|token|secret|api-key)=",
        r"\b(?i:\w*(?:password|passwd|passphrase)|\w+_(?:token|secret))=|\b[Pp]wd=",
        r"--(?:password|token|secret|api-key) |(?i:authorization: )(?:Bearer|Basic|token) ",
        r"\bmysql\w*\b[^|;&\n]*? -p|\bredis-cli\b[^|;&\n]*? -a ",
        r#"\bcurl\b[^|;&\n]*? (?:-u|--user) ['"]?[^\s:'"]+:"#,
    ]
    .join("|");
    let value = r#"'[^'"`(\n]+'|"[^'"$`\n]+"|[^\s'"$`();&|<>\[][^\s'"`();&|<>]*"#;
    Regex::new(&format!("({name})({value})")).expect("a valid pattern")
});

pub(super) fn mask_in_urls(text: &str) -> Cow<'_, str> {
    IN_URL.replace_all(text, format!("${{1}}{MASK}@"))
}

/// For a command line or its output. Source code has too many assignments that only look alike.
pub fn mask_command(text: &str) -> String {
    let mut text = super::mask(text);
    for password in assigned_in(&text).into_iter().rev() {
        text.replace_range(password, MASK);
    }
    text
}

/// The value of the variable `name`, as others may read it.
pub fn mask_value(name: &str, value: &str) -> String {
    if is_credential_variable(name, "".as_ref()) { MASK.to_owned() } else { mask_command(value) }
}

pub(super) fn found_in(command: &str) -> Vec<&str> {
    let in_urls = IN_URL.captures_iter(command).filter_map(|found| Some(found.get(2)?.as_str()));
    let assigned =
        assigned_in(command).into_iter().map(|place| command[place].trim_matches(['\'', '"']));
    in_urls.chain(assigned).collect()
}

fn assigned_in(text: &str) -> Vec<Range<usize>> {
    let (mut passwords, mut from) = (Vec::new(), 0);
    while let Some(found) = ASSIGNED.captures_at(text, from)
        && let Some(value) = found.get(3)
    {
        if found.get(2).is_none_or(|name| is_credential_variable(name.as_str(), "".as_ref())) {
            passwords.push(value.range());
            from = value.end();
        } else {
            // The value of a harmless variable may itself hold one, as in `DSN='password=…'`.
            from = value.start();
        }
    }
    passwords
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_masked_wherever_a_command_has_it() {
        for command in [
            "DATABASE_URL=postgres://app:hunter2@host/db pytest",
            "REDIS_URL='redis://:hunter2@host' make",
            "psql postgres://app:p@hunter2$x@host/db",
            "PGPASSWORD=hunter2 psql",
            "A=1 JWT_SECRET=\"a hunter2\" npm test",
            "mysql --password=hunter2 && mysql --password hunter2",
            "mysql -u app -phunter2 db",
            "curl -s -u 'me:hunter2' localhost",
            "curl -H 'Authorization: Bearer hunter2' localhost",
            "redis-cli -a hunter2 ping",
            "db_password=hunter2 tool --token hunter2",
            "dotnet test -- \"Password=hunter2;Server=db; Pwd=hunter2\"",
            "mvn -Ddb.password=hunter2",
            "DSN='host=db password=hunter2' go test",
            "URL=jdbc:postgresql://db/app?user=a&password=hunter2 mvn test",
        ] {
            let masked = mask_command(command);
            assert!(!masked.contains("hunter2"), "{masked}");
            assert_eq!(mask_command(&masked), masked);
        }
    }

    #[test]
    fn what_only_looks_like_one_or_would_run_is_left_to_be_read() {
        for command in [
            "curl http://localhost:8080/a@b",
            "APP_ENV=test TOKENIZERS_PARALLELISM=1 pytest",
            "docker run -u 1000:1000 app",
            "mysql -p app && mkdir -p out",
            "PWD=/src OLDPWD=/ make",
            "API_TOKEN=$(cat token) make",
            "API_TOKEN=\"$(cat token)\" make",
            "URL=postgres://app:${PASSWORD}@db make",
            "f\"postgres://{user}:{password}@{host}\"",
        ] {
            assert_eq!(mask_command(command), command);
        }
    }
}
