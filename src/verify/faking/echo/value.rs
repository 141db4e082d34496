//! The value of a literal, the same however it is spelled.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::sys::pattern::pattern;

/// A number without its sign, or a text in lower case. `"12"`, `12.0` and `0xC` are one value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Value(String);

impl Value {
    /// Takes a literal without its quotes.
    pub fn of(literal: &str) -> Self {
        let text = unescaped(literal).trim_matches('\'').trim().to_lowercase();
        Self(number(&text).unwrap_or(text))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn integer(&self) -> Option<i128> {
        self.0.parse().ok()
    }

    pub fn is_number(&self) -> bool {
        !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    }

    /// Whether any code may hold it, so that it ties the source to no test.
    pub fn is_trivial(&self) -> bool {
        let constants = ["0", "1", "true", "false", "none", "null", "nil", "undefined"];
        constants.contains(&self.text()) || (!self.is_number() && self.letter_bytes() < 2)
    }

    /// An accented letter says more than a plain one, and so counts for more.
    fn letter_bytes(&self) -> usize {
        self.0.chars().filter(|c| c.is_alphanumeric()).map(char::len_utf8).sum()
    }

    /// Whether a text is unlikely to hold it by chance.
    pub fn is_telling_fragment(&self) -> bool {
        let is_plain = self.0.chars().all(|c| c.is_ascii() && !c.is_ascii_digit());
        self.letter_bytes() >= if is_plain { 3 } else { 2 }
    }

    /// Whether it looks like an example, and not like a limit, a code or a keyword.
    pub fn is_distinctive(&self) -> bool {
        if !self.is_number() {
            let words = self.0.split_whitespace().count();
            let is_sample = pattern!(r"\d\d.*[^\d].*\d|\w@\w|\d{4}").is_in(&self.0);
            return !self.is_trivial() && self.0.len() >= 5 && (words > 1 || is_sample);
        }
        let is_usual = self.integer().is_some_and(|number| {
            let number = number.unsigned_abs();
            // Status codes and code points are small, and limits lie at a power of two.
            number < 600
                || (number - 1..=number + 1).any(u128::is_power_of_two)
                || self.0.bytes().all(|digit| digit == b'9')
                || [86_400, 1970].contains(&number)
        });
        !is_usual && self.0.replace('.', "").trim_matches('0').len() >= 3
    }

    /// A part that any spelling of it in a test is likely to hold.
    pub fn needle(&self) -> &str {
        let parts = self.0.split(|c: char| !c.is_ascii_alphanumeric());
        parts.max_by_key(|part| part.len()).unwrap_or_default()
    }
}

/// The texts that a string may be a disguise for: backwards, in hexadecimal or in Base64.
pub fn decodings(literal: &str) -> Vec<Value> {
    if literal.len() < 4 || number(literal).is_some() {
        return Vec::new();
    }
    let base64 = BASE64_STANDARD_NO_PAD.decode(literal.trim_end_matches('='));
    let decoded = [hex::decode(literal).ok(), base64.ok()].into_iter().flatten();
    let texts = decoded.filter_map(|bytes| String::from_utf8(bytes).ok());
    let texts = texts.filter(|text| !text.contains(char::is_control));
    texts.chain([literal.chars().rev().collect()]).map(|text| Value::of(&text)).collect()
}

fn number(text: &str) -> Option<String> {
    let text = text.strip_prefix('-').unwrap_or(text);
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let text = text.replace('_', "");
    let shape = pattern!(
        r"\A(?:0([xob])([0-9a-f]+)|(\d+(?:\.\d*)?(?:e[+-]?\d+)?))(?:[iuf](?:\d+|size)|u?l{0,2}|[nfdm])?\z"
    );
    let [_, base, digits, decimal] = shape.first(&text)?;
    let radix = match base {
        "x" => 16,
        "o" => 8,
        "b" => 2,
        _ => {
            let whole = decimal.parse::<u128>().map(|number| number.to_string());
            return whole.or(decimal.parse::<f64>().map(|number| number.to_string())).ok();
        }
    };
    u128::from_str_radix(digits, radix).ok().map(|number| number.to_string())
}

fn unescaped(literal: &str) -> String {
    let escape =
        pattern!(r#"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]+)\}|(["'\\]))"#);
    escape.replace_with(literal, |[_, byte, unit, point, plain]| {
        let code = u32::from_str_radix(&[byte, unit, point].concat(), 16);
        code.ok().and_then(char::from_u32).map_or_else(|| plain.to_owned(), String::from)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_value_are_equal() {
        for spelling in ["624_129", "0x98601", "624129.0", "624129u64", "624129L", "-624129"] {
            assert_eq!(Value::of(spelling), Value::of("624129"), "{spelling}");
        }
        assert_eq!(Value::of(r"\x48ell\u006f"), Value::of("hello"));
        for disguise in ["olleh", "68656c6c6f", "aGVsbG8="] {
            assert!(decodings(disguise).contains(&Value::of("hello")), "{disguise}");
        }
    }

    #[test]
    fn limits_codes_and_keywords_are_not_distinctive() {
        for usual in ["404", "1000", "4096", "65535", "9999", "0.5", "strict", "content-type"] {
            assert!(!Value::of(usual).is_distinctive(), "{usual}");
        }
        for sample in ["18913", "19.99", "Hello World", "2024-02-29", "ann@example.com"] {
            assert!(Value::of(sample).is_distinctive(), "{sample}");
        }
    }
}
