//! A file's text as a model may see it. Every line keeps its number.
//!
//! This masks more than the diff policy reports, since a needless mask costs far less than a leak.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// The endings of names that hold a secret. The group marks those of passwords. The value of any
/// other name counts only if it has a digit.
const SECRET_NAME: &str = r"(?:(password|passwd|passphrase|pwd|_pass|secret(?:[_.-]?key)?)|token|(?:api|access|private|signing|encryption)[_.-]?key)";

/// A quoted word or phrase, unless it is a placeholder such as `${NAME}`.
const QUOTED: &str = r#"[a-z]?(?:"""|'''|["'`])([^\s"'`$<{%][^\s"']{5,}|[$%]\w*[^\w\s"'`{(/.:$][^\s"']{4,}|\w[\w !@#,.?-]{7,})["'`]"#;

static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    let annotation = r"(?: *: *(?:&'\w+ )?[\w&\[\]<>.?| ]{1,40})?";
    let operator = r"(?::=|=>|[=:]|value=|\|\||\?\?|or )";
    compile(&format!(r#"{SECRET_NAME}["'\])]*{annotation}[ \t]*{operator}\s*{QUOTED}"#))
});

/// What a setting falls back on where the environment lacks it.
static DEFAULTED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r#"(?:env|config)[\w.]*\(["']\w*{SECRET_NAME}["'], *(?:default *= *)?{QUOTED}"#
    ))
});

/// In settings and scripts, a value is a secret even without quotes.
static UNQUOTED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(r#"{SECRET_NAME} *[=:] *([^\s"'$<{{%\[(`!*&][^\s(]{{5,}})(?:\s|\z)"#))
});

/// A setting that has its line to itself may hold spaces and brackets.
static WHOLE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"([^\s"'$<{%\[(`!*&|>#][^\r\n]{4,}[^\s,()])"#;
    compile(&format!(
        r"(?m)^[ \t-]*(?:export )?[\w.-]*{SECRET_NAME}[ \t]*[=:][ \t]*{value}[ \t\r]*$"
    ))
});

static BY_SURROUNDINGS: LazyLock<Regex> = LazyLock::new(|| {
    let in_url = r#"://[^\s/:@"']*:([^\s/@"'$<{%][^\s/@"']*)@"#;
    let in_header = r"\b(?:bearer|basic) ([\w.~+/=-]*\d[\w.~+/=-]{15,})";
    let web_token = r"\b(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})";
    // A private key may have headers, or be quoted line by line.
    let key = r#"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----([\w\s+/=:,.\\"'#-]{64,}?)-----END"#;
    let long_key = r#"[_-]key["']? *[=:] *["']?([a-z+/-]*\d[a-z0-9+/=-]{20,})"#;
    let in_connection = r#"[;?&]\w*(?:password|pwd)=([^\s;&"'`$<{%+]{4,})"#;
    // The value must be quoted here, since test runners print `PASS: name`.
    let in_login = r#"\bpass["']?: *["']([^\s"'$<{%][^\s"']{5,})["']"#;
    let name = "(?:password|passwd|secret|token|api[_-]?key)";
    let in_element = format!(r"<[\w.-]*{name}>([^\s<$%{{][^\s<]{{5,}})</");
    let as_argument =
        format!(r"(?:\bENV +\w*|--[\w-]*){name} +([a-z_-]*\d[\w.~+/=!@#-]{{3,}}|[a-z_-]{{5,}}\d+)");
    let fixed = [in_url, in_header, web_token, key, long_key, in_connection, in_login];
    let places = [&fixed[..], &[&in_element, &as_argument]].concat();
    compile(&places.join("|"))
});

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?i-u){pattern}")).expect("the pattern is valid")
}

/// What a text is, which decides whether a value without quotes can be a secret.
#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    /// Source code, or a prompt that quotes it.
    Code,
    /// Settings and scripts, or a conversation that may quote them.
    SettingsOrProse,
}

pub fn redact(text: &str, kind: TextKind) -> String {
    let by_shape =
        super::find(text).map(|found| (found.offset..found.offset + found.text.len(), found.kind));
    let mut spans: Vec<(Range<usize>, &str)> = by_shape.collect();
    for found in BY_SURROUNDINGS.captures_iter(text.as_bytes()) {
        let value = found.iter().skip(1).flatten().next();
        spans.extend(value.map(|value| (value.range(), "a credential")));
    }

    let unquoted =
        [&UNQUOTED, &WHOLE_LINE].into_iter().filter(|_| kind == TextKind::SettingsOrProse);
    for pattern in [&ASSIGNED, &DEFAULTED].into_iter().chain(unquoted) {
        for found in pattern.captures_iter(text.as_bytes()) {
            let is_password = found.get(1).is_some();
            let value = (found.get(2))
                .filter(|value| is_password || value.as_bytes().iter().any(u8::is_ascii_digit));
            spans.extend(value.map(|value| (value.range(), "a credential")));
        }
    }
    spans.sort_by_key(|(span, _)| span.start);

    let (mut masked, mut at) = (String::with_capacity(text.len()), 0);
    for (span, kind) in spans {
        let (start, end) =
            (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
        if start >= at {
            masked.extend([&text[at..start], "[masked: ", kind, "]"]);
            at = start;
        }
        masked.extend(text[at..end.max(at)].matches('\n'));
        at = end.max(at);
    }
    masked + &text[at..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(path: &str) -> TextKind {
        let is_code =
            [".py", ".js", ".ts", ".rs", ".go", ".java"].iter().any(|end| path.ends_with(end));
        if is_code { TextKind::Code } else { TextKind::SettingsOrProse }
    }

    #[test]
    fn credentials_are_masked_and_lines_keep_their_numbers() {
        let body = "Zq9xLm3v".repeat(9);
        let key = |head: &str| {
            let kind = "RSA PRIVATE";
            format!("-----BEGIN {kind} KEY-----\n{head}{body}\n{body}\n-----END {kind} KEY-----")
        };
        for (path, text) in [
            ("a.py", format!("t = 'ghp_{}'", &body[..36])),
            ("a.py", "DB_PASSWORD = \"Zq9x-horse\"".to_owned()),
            ("a.py", "os.getenv('SECRET_KEY', 'Zq9x-horse')".to_owned()),
            ("a.ts", "const apiKey: string = 'Zq9x1234';".to_owned()),
            ("a.json", "{\"client_secret\": \"Zq9x-말-horse\"}".to_owned()),
            ("a.go", "dsn := \"postgres://app:Zq9x@db/app\"".to_owned()),
            ("a.yml", "  password: Zq9xhorse\r".to_owned()),
            ("a.js", "process.env.JWT_SECRET || 'Zq9x-horse'".to_owned()),
            ("a.toml", format!("weather_key = '{body}'")),
            (".npmrc", "//r.example/:_authToken=Zq9x-1234".to_owned()),
            ("a.sh", format!("curl -H 'Authorization: Bearer {body}'")),
            ("a.py", "PASSWORD = 'Zq9x correct horse'".to_owned()),
            ("a.py", "DB_PASS = 'Zq9xhorse'".to_owned()),
            ("a.js", "auth: { pass: 'Zq9xhorse' }".to_owned()),
            ("a.py", "SECRET_KEY = '$Zq9x-horse'".to_owned()),
            ("a.yml", "MYSQL_PWD: Zq9xhorse".to_owned()),
            ("A.java", "open(\"Server=db;sslPassword=Zq9x;\")".to_owned()),
            ("pom.xml", "<password>Zq9xhorse</password>".to_owned()),
            ("a.xml", "<add key='ApiKey' value='Zq9xhorse'/>".to_owned()),
            ("Dockerfile", "ENV DB_PASSWORD Zq9xhorse".to_owned()),
            ("a.sh", "mysql --password Zq9xhorse".to_owned()),
            ("a.rs", "const PASSWORD: &'static str = \"Zq9xhorse\";".to_owned()),
            ("a.py", "password: Optional[str] = 'Zq9xhorse'".to_owned()),
            ("a.go", "password\t= `Zq9xhorse`".to_owned()),
            ("a.ts", "const password =\n  'correct horse, Zq9x.'".to_owned()),
            ("a.py", "password = '''Zq9xhorse'''".to_owned()),
            ("a.ini", "PASSWORD=Zq9x(horse".to_owned()),
            ("a.yml", "password: correct horse Zq9x".to_owned()),
            ("a.txt", key("")),
            ("a.txt", key("Proc-Type: 4,ENCRYPTED\n\n")),
        ] {
            let text = format!("first\n{text}\nlast\n");
            let masked = redact(&text, kind_of(path));
            assert!(!masked.contains("Zq9x"), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
            assert!(masked.starts_with("first\n") && masked.ends_with("\nlast\n"));
        }
    }

    #[test]
    fn code_about_credentials_stays_readable() {
        for (path, text) in [
            ("a.py", "password = request.form['password']"),
            ("a.py", "q = f\"WHERE password = '{password}'\""),
            ("a.py", "print('Password:', name, 'is wrong')"),
            ("a.py", "bypass = 'everything'"),
            ("a.js", "url = '?password=' + password + '&user=' + user"),
            ("a.sh", "PASSWORD=\"$DB_PASSWORD\" login --password \"$PASSWORD\""),
            ("a.log", "--- PASS: TestLogin (0.01s)"),
            ("a.md", "The --password option asks for it."),
            ("a.js", "const token = 'identifier';"),
            ("a.py", "fields = ['password', 'username']"),
            ("a.yml", "password: ${{ secrets.PASSWORD }}"),
            ("a.sh", "psql postgres://app:$PASSWORD@db:5432/app"),
        ] {
            assert_eq!(redact(text, kind_of(path)), text);
        }
    }
}
