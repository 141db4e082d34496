//! The value of a word: quotes removed, and expansions filled in where they can be known.

use super::{Shell, Syntax, UNKNOWN};

impl Shell<'_> {
    /// An unquoted expansion can give several words.
    pub(super) fn split(&mut self, at: Syntax<'_>) -> Vec<String> {
        let (value, text) = (self.word(at), at.text());
        if text.starts_with(['$', '`']) && !text.contains(['\'', '"', '/']) {
            return value.split_whitespace().map(str::to_owned).collect();
        }
        vec![value]
    }

    pub(super) fn word(&mut self, at: Syntax<'_>) -> String {
        let value = self.piece(at);
        match value.strip_prefix('~') {
            Some(rest) if at.text().starts_with('~') => {
                let is_own = rest.is_empty() || rest.starts_with('/');
                let home = self.variable("HOME").filter(|_| is_own);
                home.unwrap_or_else(|| UNKNOWN.to_owned()) + rest
            }
            _ => value,
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        let inherited = match name {
            "PWD" => self.cwd.as_ref().map(|cwd| cwd.as_os_str()),
            _ => self.guard.and_then(|guard| guard.env.get(name)),
        };
        let assigned = self.variables.get(name).cloned();
        assigned.or_else(|| Some(inherited?.to_str()?.to_owned()))
    }

    fn piece(&mut self, at: Syntax<'_>) -> String {
        let value = self.nested(|shell| {
            let text = at.text();
            let value = match at.kind() {
                "word" | "number" => unescape(text, |_| true),
                "raw_string" => text.get(1..text.len().checked_sub(1)?)?.to_owned(),
                "ansi_c_string" => text.get(2..text.len().checked_sub(1)?)?.replace("\\n", "\n"),
                "string" => shell.interpolate(at, 1),
                "command_name" | "concatenation" => {
                    at.parts().iter().map(|part| shell.piece(*part)).collect()
                }
                "simple_expansion" => shell.variable(at.parts().first()?.text())?,
                "expansion" => shell.expansion(at)?,
                _ => shell.statement(at, &[], None)?.trim_end().to_owned(),
            };
            shell.spend(value.len()).map(|()| value)
        });
        value.unwrap_or_else(|| UNKNOWN.to_owned())
    }

    pub(super) fn heredoc(&mut self, at: Syntax<'_>) -> Option<String> {
        let part = |kind| at.parts().into_iter().find(|part| part.kind() == kind);
        let body = part("heredoc_body")?;
        Some(if part("heredoc_start")?.text().contains(['\'', '"', '\\']) {
            body.text().to_owned()
        } else {
            self.interpolate(body, 0)
        })
    }

    /// Expands a double-quoted string or a here-document. The grammar's nodes leave out white
    /// space, so the text is read from the source.
    fn interpolate(&mut self, at: Syntax<'_>, quote_len: usize) -> String {
        let literal = |from: usize, to: usize| {
            let text = at.source.get(from..to).unwrap_or_default();
            unescape(text, |next| "$`\\\n".contains(next) || (next == '"' && quote_len > 0))
        };
        let (mut value, mut from) = (String::new(), at.node.start_byte() + quote_len);
        for part in at.parts().iter().filter(|part| !part.kind().ends_with("_content")) {
            let blank = part.text().len() - part.text().trim_start().len();
            value += &literal(from, part.node.start_byte() + blank);
            value += &self.piece(*part);
            from = part.node.end_byte();
        }
        value + &literal(from, at.node.end_byte().saturating_sub(quote_len))
    }

    /// `${NAME}` and `${NAME:-default}`.
    fn expansion(&mut self, at: Syntax<'_>) -> Option<String> {
        let parts = at.parts();
        let (name, rest) = parts.split_first()?;
        let default: String = rest.iter().map(|part| self.word(*part)).collect();
        match at.field("operator").map(Syntax::text) {
            None | Some(":?" | "?") => self.variable(name.text()),
            Some(":-" | "-" | ":=" | "=") => self.variable(name.text()).or(Some(default)),
            Some(_) => None,
        }
    }
}

fn unescape(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let (mut value, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        match letters.next_if(|next| letter == '\\' && is_escaped(*next)) {
            Some('\n') => {}
            escaped => value.push(escaped.unwrap_or(letter)),
        }
    }
    value
}
