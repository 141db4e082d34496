//! Merging two trees in Selfdex's own store, so that a conflict leaves no trace in the user's.

use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use git2::{IndexEntry, MergeFileInput, MergeFileOptions, Repository};

use crate::sys::ObjectId;

/// The bits of an index entry's flags that say which side of a conflict it is.
const STAGE_BITS: u16 = 0x3000;

pub struct Merged {
    /// A text file in conflict has markers. Any other is as the branch has it.
    pub tree: ObjectId,
    pub conflicts: Vec<String>,
}

/// The sides are the common ancestor, the user's branch and the run's change.
pub fn three_way(git: &Repository, sides: [&ObjectId; 3]) -> Result<Merged> {
    let [ancestor, branch, change] = sides.map(|id| id.tree_in(git));
    let mut index = git.merge_trees(&ancestor?, &branch?, &change?, None)?;
    let mut conflicts = Vec::new();
    let in_conflict: Vec<_> = index.conflicts()?.collect::<Result<_, _>>()?;
    for conflict in in_conflict {
        let (ancestor, branch, change) = (conflict.ancestor, conflict.our, conflict.their);
        let Some(any) = [&change, &branch, &ancestor].into_iter().flatten().next() else {
            continue;
        };
        conflicts.push(String::from_utf8_lossy(&any.path).into_owned());
        index.conflict_remove(std::ffi::OsStr::from_bytes(&any.path).as_ref())?;
        let Some(mut kept) = branch else { continue };
        if let Some(marked) = change.and_then(|change| with_markers(git, ancestor, &kept, &change))
        {
            kept.id = git.blob(&marked)?;
        }
        kept.flags &= !STAGE_BITS;
        index.add(&kept)?;
    }
    Ok(Merged { tree: index.write_tree_to(git)?.into(), conflicts })
}

/// `None` unless both sides are text files.
fn with_markers(
    git: &Repository,
    ancestor: Option<IndexEntry>,
    branch: &IndexEntry,
    change: &IndexEntry,
) -> Option<Vec<u8>> {
    let text = |entry: &IndexEntry| {
        let blob = git.find_blob(entry.id).ok()?;
        (entry.mode & 0o170_000 == 0o100_000 && !blob.is_binary()).then(|| blob.content().to_vec())
    };
    let texts =
        [ancestor.and_then(|entry| text(&entry)).unwrap_or_default(), text(branch)?, text(change)?];
    let [ancestor, branch, change] = texts.each_ref().map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text);
        input
    });
    let mut options = MergeFileOptions::new();
    options.our_label("the user's branch").ok()?.their_label("this change").ok()?;
    Some(git2::merge_file(&ancestor, &branch, &change, Some(&mut options)).ok()?.content().to_vec())
}
