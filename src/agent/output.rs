//! What an agent prints is unbounded and may hold secrets. This is how it is kept and quoted.

use std::collections::VecDeque;

use serde_json::Value;

use crate::contract::secret;
use crate::sys::sandbox::is_credential_variable;
use crate::sys::{Env, text};

pub(super) const MAX_STDERR: usize = 16 << 10;

/// Shorter values are switches such as `AUTH=true`, and masking them would garble the text.
const SHORTEST_SECRET: usize = 8;

/// The last bytes of a stream.
pub struct Tail {
    bytes: VecDeque<u8>,
    limit: usize,
}

impl Tail {
    pub fn new(limit: usize) -> Self {
        Self { bytes: VecDeque::new(), limit }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        let excess = self.bytes.len().saturating_sub(self.limit);
        self.bytes.drain(..excess);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&Vec::from(self.bytes.clone())).into_owned()
    }

    /// The message, followed by the last lines of the stream.
    pub fn appended_to(&self, message: &str, env: &Env) -> String {
        let last_lines = text::tail(&mask(&self.text(), env), 10);
        format!("{message}\n{last_lines}").trim_end().to_owned()
    }
}

/// Removes colours, secrets of a known shape, and the values of the agent's own credentials.
pub fn mask(text: &str, env: &Env) -> String {
    let mut text = secret::mask(&console::strip_ansi_codes(text));
    for (name, value) in env.iter() {
        let name = name.to_string_lossy();
        if value.len() >= SHORTEST_SECRET && is_credential_variable(&name, value) {
            text = text.replace(&*value.to_string_lossy(), &format!("[masked: {name}]"));
        }
    }
    text
}

/// Puts a provider's own message in place of the JSON that an agent's program has quoted whole.
pub fn in_own_words(error: &str) -> String {
    let unwrapped = error.find('{').and_then(|start| {
        let mut values = serde_json::Deserializer::from_str(&error[start..]).into_iter::<Value>();
        let body = values.next()?.ok()?;
        let words = ["/error/message", "/message", "/detail"]
            .iter()
            .find_map(|at| body.pointer(at)?.as_str())?;
        Some([&error[..start], words, &error[start + values.byte_offset()..]].concat())
    });
    unwrapped.unwrap_or_else(|| error.to_owned())
}

/// One short line for a progress display or a record. It is masked before it is cut, since half a
/// secret would not be recognised.
pub fn headline(text: &str, env: &Env) -> String {
    let masked = mask(text, env);
    let words: Vec<&str> = masked.split_whitespace().take(60).collect();
    text::one_line(&text::clip(&words.join(" "), 120))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_is_shown_in_the_providers_words() {
        for (error, expected) in [
            ("{\n  \"error\": {\n    \"message\": \"No xhigh.\"\n  }\n}\nmore", "No xhigh.\nmore"),
            (r#"API Error: 400 {"detail": "Unknown model."}"#, "API Error: 400 Unknown model."),
            ("expected `{`", "expected `{`"),
            (r#"{"code": 7}"#, r#"{"code": 7}"#),
        ] {
            assert_eq!(in_own_words(error), expected);
        }
    }
}
