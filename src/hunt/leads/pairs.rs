//! Functions of which one should undo the other, such as an export and its import.

use itertools::Itertools;

use super::clue::{Clue, Kind, Span, place, quoted, words_of};
use super::source::{Defined, Sources};
use crate::sys::path;

/// Each word for writing a value out, with the word for reading it back.
const INVERSES: &str = "export:import encode:decode serialize:deserialize serialize:parse \
    serialise:deserialise marshal:unmarshal dump:load dumps:loads pack:unpack escape:unescape \
    quote:unquote encrypt:decrypt compress:decompress stringify:parse format:parse backup:restore \
    save:load write:read to:from";
/// Of the functions that share a name, only so many are tried.
const MAX_CANDIDATES: usize = 50;

pub fn find(sources: &Sources) -> Vec<Clue> {
    let inverses =
        Vec::from_iter(INVERSES.split_whitespace().filter_map(|pair| pair.split_once(':')));
    let functions = sources.functions().filter(|(_, function)| function.lines() > 1);
    let named = Vec::from_iter(functions.map(|defined| (words_of(&defined.1.name), defined)));
    let by_words = named.iter().map(|(words, defined)| (words, *defined)).into_group_map();
    let folder = |file: usize| path::parent(&sources.files[file].path);

    let mut clues = Vec::new();
    for (words, writer) in &named {
        let reader = inverses.iter().find_map(|(write, read)| {
            let at = words.iter().position(|word| word == write)?;
            // A bare `write` or `save` belongs to some interface, and says nothing of a format.
            if words.len() == 1 && matches!(*write, "write" | "save" | "format" | "to") {
                return None;
            }
            let mut inverse = words.clone();
            inverse[at] = (*read).to_owned();
            let readers = by_words.get(&inverse)?;
            let is_only_pair = words.len() > 1 && readers.len() == 1 && by_words[words].len() == 1;
            let first_near = readers.partition_point(|(file, _)| *file < writer.0);
            let near = readers.iter().skip(first_near.saturating_sub(MAX_CANDIDATES / 2));
            (near.take(MAX_CANDIDATES).copied())
                .filter(|(file, _)| is_only_pair || folder(*file) == folder(writer.0))
                .min_by_key(|(file, reader)| {
                    (file.abs_diff(writer.0), reader.line.abs_diff(writer.1.line))
                })
        });
        let Some(reader) = reader else { continue };
        let name = |(file, function): Defined<'_>| {
            let place = place(&sources.files[file].path, function.line);
            format!("{} ({place})", quoted(&function.name))
        };
        let text = format!(
            "{} should undo {}; try a round trip with quotes, separators and empty values.",
            name(reader),
            name(*writer),
        );
        clues.push(Clue {
            kind: Kind::Pair,
            spans: vec![Span::of(*writer), Span::of(reader)],
            text,
        });
    }
    clues
}
