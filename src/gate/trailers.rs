//! The trailers by which a commit can be checked in any clone.

use anyhow::{Context, Result, ensure};

use crate::contract::{ContractId, PublicTerms};
use crate::sys::{ObjectId, text};

pub(super) const PREFIX: &str = "Selfdex-";
/// With its key, a line is then within the 100 characters that commitlint allows a footer.
const MAX_VALUE: usize = 84;

#[derive(Debug, Clone, PartialEq)]
pub struct Trailers {
    pub contract: ContractId,
    pub terms: PublicTerms,
    /// The commit that the change was replayed on, in place of the contract's base.
    pub onto: Option<ObjectId>,
    pub tree: ObjectId,
    /// Why the person overruled the review.
    pub waived: Option<String>,
}

impl Trailers {
    pub fn text(&self) -> String {
        let mut lines = vec![("Contract", self.contract.to_string())];
        lines.extend(fold(&self.terms.to_json()).into_iter().map(|line| ("Terms", line)));
        lines.extend(self.onto.iter().map(|onto| ("Onto", onto.to_string())));
        lines.push(("Tree", self.tree.to_string()));
        lines.extend((self.waived.iter()).map(|why| ("Waived", text::one_line(why.trim()))));
        (lines.iter().map(|(key, value)| format!("{PREFIX}{key}: {value}\n"))).collect()
    }

    pub fn are_in(message: &str) -> bool {
        matches!(Self::read(message), Ok(Some(_)))
    }

    /// `None` for a message that makes no claim to be Selfdex's.
    pub fn read(message: &str) -> Result<Option<Self>> {
        let all = |key: &str| -> Vec<&str> {
            let value =
                |line| str::strip_prefix(line, PREFIX)?.strip_prefix(key)?.strip_prefix(':');
            message.lines().filter_map(value).map(str::trim).collect()
        };
        let one = |key: &str| -> Result<Option<String>> {
            let values = all(key);
            ensure!(values.len() < 2, "it has more than one `{PREFIX}{key}`, as after a squash");
            Ok(values.first().map(|value| value.to_string()))
        };
        let needed = |key: &str| one(key)?.with_context(|| format!("it has no `{PREFIX}{key}`"));
        if ["Contract", "Terms", "Tree"].iter().all(|key| all(key).is_empty()) {
            return Ok(None);
        }
        Ok(Some(Self {
            contract: needed("Contract")?.try_into()?,
            terms: PublicTerms::parse(&all("Terms").concat())
                .with_context(|| format!("its `{PREFIX}Terms` are not JSON"))?,
            onto: one("Onto")?.map(TryInto::try_into).transpose()?,
            tree: needed("Tree")?.try_into()?,
            waived: one("Waived")?,
        }))
    }
}

/// Lines of plain ASCII with no space, which no tool trims or takes for `[skip ci]`.
fn fold(json: &str) -> Vec<String> {
    let escaped: String = (json.encode_utf16())
        .map(|unit| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii_graphic() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        })
        .collect();
    let (mut lines, mut rest) = (Vec::new(), escaped.as_str());
    while rest.len() > MAX_VALUE {
        let end = rest[..MAX_VALUE].rfind(',').map_or(MAX_VALUE, |at| at + 1);
        lines.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    lines.push(rest.to_owned());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_boundary_survives_the_trip_through_a_message() {
        let mut random = fastrand::Rng::with_seed(6);
        let letters: Vec<char> = "ab/, \t\n\"\\#:한😀\u{202e}".chars().collect();
        for _ in 0..200 {
            let entry = |random: &mut fastrand::Rng| -> String {
                (0..random.usize(1..120)).flat_map(|_| random.choice(&letters)).collect()
            };
            let write: Vec<String> = (0..random.usize(1..5)).map(|_| entry(&mut random)).collect();
            let terms = PublicTerms::of(&serde_json::json!({"write": write}));
            let trailers = Trailers {
                contract: terms.id(),
                terms,
                onto: None,
                tree: "a".repeat(40).try_into().unwrap(),
                waived: None,
            };
            let text = trailers.text();
            assert!(text.is_ascii() && text.lines().all(|line| line.len() <= 100));
            let read = Trailers::read(&format!("fix: x\n\n{text}")).unwrap().unwrap();
            assert_eq!((read.terms.id(), &read), (trailers.contract.clone(), &trailers));
        }
    }
}
