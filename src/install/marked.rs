//! Files that Selfdex puts among the user's own.
//!
//! Each ends in a comment with a digest of the rest. A file without it, or one that no longer
//! matches it, is the user's, and is never replaced or removed.

use std::path::Path;

use crate::contract::digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Nobody,
    Selfdex,
    User,
}

pub fn mark(path: &Path, text: &str) -> String {
    let sum = &digest(text)[..12];
    let note = format!("Added by `selfdex install` ({sum}). Once edited, it is left alone.");
    match path.extension() {
        Some(extension) if extension == "md" => format!("{text}<!-- {note} -->\n"),
        _ => format!("{text}# {note}\n"),
    }
}

pub fn owner(path: &Path) -> Owner {
    match path.symlink_metadata() {
        Err(_) => Owner::Nobody,
        Ok(found)
            if found.is_file()
                && std::fs::read_to_string(path).is_ok_and(|text| is_marked(path, &text)) =>
        {
            Owner::Selfdex
        }
        Ok(_) => Owner::User,
    }
}

fn is_marked(path: &Path, text: &str) -> bool {
    let last_line = text.trim_end().rfind('\n').map_or(0, |newline| newline + 1);
    mark(path, &text[..last_line]) == text
}
