//! Counting how often names occur in a project, without parsing it.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Cache, Files, Unread};
use crate::sys::words;

/// How often each of `names` occurs in these files together, outside whole-line comments.
/// `None` if one could not be searched.
pub fn count(files: &Files, cache: &Cache, names: &[&str], paths: &[&str]) -> Option<Vec<usize>> {
    let versions: Vec<_> = paths.iter().map(|path| files.version(path)).collect();
    let counts = cache.get_or(&(names, versions), || {
        let mut counts: HashMap<&str, usize> = names.iter().map(|name| (*name, 0)).collect();
        let find = |path: &&str| match files.try_text(path) {
            Ok(text) => {
                let code = text.lines().filter(|line| !is_comment(line.trim_start()));
                let found = code.flat_map(words::of).filter_map(|word| counts.get_key_value(word));
                Ok(found.map(|(name, _)| *name).collect())
            }
            Err(Unread::NoFile | Unread::Secret | Unread::Binary) => Ok(Vec::new()),
            Err(why) => Err(why),
        };
        let found: Vec<Vec<&str>> = paths.par_iter().map(find).collect::<Result<_, _>>()?;
        for name in found.into_iter().flatten() {
            *counts.entry(name).or_default() += 1;
        }
        Ok::<_, Unread>(names.iter().map(|name| counts[name]).collect())
    });
    counts.ok()
}

/// Rust runs the examples in its doc comments, and Go's directives have no space.
fn is_comment(line: &str) -> bool {
    ["// ", "/** ", "* "].iter().any(|start| line.starts_with(start))
}
