//! What a sandboxed command may reach. Whatever is not named here does not exist for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::fs;

/// As many links as the kernel follows for one path.
const MAX_LINKS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Write,
    Read,
    Deny,
}

/// An allow-list. A path gets the permission of the nearest entry at or above it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Access {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Paths that are hidden although they lie in a readable or writable folder.
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    /// Ports of the host's loopback that it reaches without the network.
    pub ports: BTreeSet<u16>,
}

impl Access {
    /// The entries that exist and make a difference, by their real paths, parents first.
    pub fn rules(&self) -> BTreeMap<PathBuf, Reach> {
        let lists = [
            (&self.readable, Reach::Read),
            (&self.writable, Reach::Write),
            (&self.hidden, Reach::Deny),
        ];
        let all: BTreeMap<PathBuf, Reach> = (lists.into_iter())
            .flat_map(|(paths, reach)| {
                paths.iter().flat_map(move |path| Some((path.canonicalize().ok()?, reach)))
            })
            .collect();
        let mut rules = BTreeMap::new();
        for (path, reach) in all {
            if reach_of(&rules, &path) != reach {
                rules.insert(path, reach);
            }
        }
        rules
    }

    /// Tells whether a path that exists can be read.
    pub fn visibility(&self) -> impl Fn(&Path) -> bool + use<> {
        let rules = self.rules();
        move |path| path.canonicalize().is_ok_and(|real| reach_of(&rules, &real) != Reach::Deny)
    }

    /// The symlinks that lead to allowed paths but are not visible themselves, with their targets.
    /// The sandbox has to recreate them.
    pub(super) fn links(&self, rules: &BTreeMap<PathBuf, Reach>) -> BTreeMap<PathBuf, PathBuf> {
        let mut links = BTreeMap::new();
        for entry in self.readable.iter().chain(&self.writable) {
            let mut path = entry.clone();
            for _ in 0..MAX_LINKS {
                let Some(link) = path.ancestors().filter(|above| above.is_symlink()).last() else {
                    break;
                };
                let (Ok(target), Ok(rest)) = (link.read_link(), path.strip_prefix(link)) else {
                    break;
                };
                let next = fs::normalize(&link.with_file_name("").join(&target).join(rest));
                if reach_of(rules, link) == Reach::Deny {
                    links.insert(link.to_owned(), target);
                }
                path = next;
            }
        }
        links
    }
}

pub(super) fn reach_of(rules: &BTreeMap<PathBuf, Reach>, path: &Path) -> Reach {
    path.ancestors().find_map(|above| rules.get(above)).copied().unwrap_or(Reach::Deny)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_give_each_path_the_reach_of_its_nearest_entry() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let paths = ["a", "a/b", "a/b/c", "a/b/c/d", "a/e", "ab", "f/g"].map(|name| top.join(name));
        paths.iter().for_each(|path| std::fs::create_dir_all(path).unwrap());
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let (mut access, mut given) = (Access::default(), BTreeMap::new());
            for path in &paths {
                let (list, reach) = match random.u8(..5) {
                    0 => (&mut access.readable, Reach::Read),
                    1 => (&mut access.writable, Reach::Write),
                    2 => (&mut access.hidden, Reach::Deny),
                    _ => continue,
                };
                list.push(path.clone());
                given.insert(path.clone(), reach);
            }
            let rules = access.rules();
            for path in paths.iter().chain([&top]) {
                assert_eq!(reach_of(&rules, path), reach_of(&given, path), "{access:?}");
            }
        }
    }
}
