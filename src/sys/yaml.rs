//! YAML as a small tree of text, with anchors and merge keys resolved.

use std::collections::HashMap;
use std::rc::Rc;

use yaml_rust2::parser::{Event, Parser};

const MAX_DEPTH: usize = 64;
/// Counted with aliases expanded, since a short file can stand for a huge tree.
const MAX_SIZE: usize = 4 << 20;

#[derive(Debug, Clone, Default)]
pub enum Yaml {
    #[default]
    Missing,
    Text(Rc<str>),
    List(Rc<[Yaml]>),
    Map(Rc<[(Rc<str>, Yaml)]>),
}

impl Yaml {
    /// The last document of the text. `None` if it is malformed, too deep or too large.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut parser = Parser::new_from_str(&text);
        let mut anchors: HashMap<usize, Measured> = HashMap::new();
        let mut open: Vec<(usize, Vec<Measured>)> = Vec::new();
        let (mut document, mut total) = (Self::Missing, 0);
        loop {
            let (anchor, node) = match parser.next_token().ok()?.0 {
                Event::StreamEnd => return Some(document),
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    open.push((anchor, Vec::new()));
                    if open.len() > MAX_DEPTH {
                        return None;
                    }
                    continue;
                }
                Event::Scalar(text, _, anchor, _) => {
                    let size = text.len() + 1;
                    total += size;
                    (anchor, Measured { value: Self::Text(text.into()), size, depth: 0 })
                }
                Event::Alias(anchor) => {
                    let node = anchors.get(&anchor)?.clone();
                    total += node.size;
                    (0, node)
                }
                event @ (Event::SequenceEnd | Event::MappingEnd) => {
                    let (anchor, children) = open.pop()?;
                    (anchor, Measured::collection(children, event == Event::MappingEnd))
                }
                _ => continue,
            };
            if total > MAX_SIZE || node.depth > MAX_DEPTH {
                return None;
            }
            if anchor != 0 {
                anchors.insert(anchor, node.clone());
            }
            match open.last_mut() {
                Some((_, siblings)) => siblings.push(node),
                None => document = node.value,
            }
        }
    }

    pub fn get(&self, key: &str) -> &Self {
        self.entries().find(|(name, _)| *name == key).map_or(&Self::Missing, |(_, value)| value)
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Self::Missing)
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A list's items. Any other value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Missing => &[],
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    /// A text, or all the texts in a list and in the lists inside it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::texts).collect(),
            other => Vec::from_iter(other.text()),
        }
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &Self)> {
        let entries = if let Self::Map(entries) = self { &entries[..] } else { &[] };
        entries.iter().map(|(key, value)| (&**key, value))
    }
}

#[derive(Clone)]
struct Measured {
    value: Yaml,
    size: usize,
    depth: usize,
}

impl Measured {
    fn collection(children: Vec<Self>, is_map: bool) -> Self {
        let size = 1 + children.iter().map(|child| child.size).sum::<usize>();
        let depth = 1 + children.iter().map(|child| child.depth).max().unwrap_or(0);
        let values: Vec<Yaml> = children.into_iter().map(|child| child.value).collect();
        if !is_map {
            return Self { value: Yaml::List(values.into()), size, depth };
        }
        let (mut own, mut merged) = (Vec::new(), Vec::new());
        for [key, value] in values.as_chunks().0 {
            match key.text() {
                Some("<<") => merged.extend(value.items().iter().flat_map(Yaml::entries)),
                Some(key) => own.push((key, value)),
                None => {}
            }
        }
        // A lookup takes the first match, so a map's own keys win over merged ones.
        let entries = own.into_iter().chain(merged).map(|(key, value)| (key.into(), value.clone()));
        Self { value: Yaml::Map(entries.collect()), size, depth }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_keys_win_over_merged_ones() {
        let text = "\u{feff}a: &a {x: 1, y: [2, [3]]}\r\nb:\r\n  <<: *a\r\n  x: 4\r\n";
        let yaml = Yaml::parse(text).unwrap();
        assert_eq!(yaml.get("b").get("x").text(), Some("4"));
        assert_eq!(yaml.get("b").get("y").texts(), ["2", "3"]);
    }

    #[test]
    fn a_tree_that_is_huge_deep_or_broken_is_refused() {
        let mut bomb = "a0: &a0 []\n".to_owned();
        for level in 1..40 {
            bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        for text in [bomb, "- ".repeat(10_000) + "x", "a: [".into(), "a: &a [*a]".into()] {
            assert!(Yaml::parse(&text).is_none());
        }
    }
}
