//! Whether two boundaries can name the same file, without looking at any file.

use std::path::Path;

use super::Boundary;
use crate::sys::path::folded;

/// Stands for what is below an entry that is most likely a file.
const IF_A_FOLDER: &str = "**?";

impl Boundary {
    /// The first pair of entries that meet, on a file system that ignores case too.
    pub fn overlap<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a str)> {
        let mut pairs = self.entries().iter().flat_map(|ours| {
            other.entries().iter().map(move |theirs| (ours.as_str(), theirs.as_str()))
        });
        pairs.find(|(ours, theirs)| meet(&steps(&folded(ours)), &steps(&folded(theirs))))
    }
}

/// A plain entry may be a folder, and so covers all below it.
fn steps(entry: &str) -> Vec<&str> {
    let covers_below = !is_glob(entry) || entry.ends_with('/');
    let names = entry.split('/').filter(|name| !matches!(*name, "" | "."));
    let has_extension = Path::new(entry).extension().is_some() && !entry.ends_with('/');
    let below = if has_extension { IF_A_FOLDER } else { "**" };
    names.chain(covers_below.then_some(below)).collect()
}

/// Errs towards yes: past a `**`, only the last names are compared.
fn meet<'a>(ours: &[&'a str], theirs: &[&'a str]) -> bool {
    let is_deep = |name: &&str| matches!(*name, "**" | IF_A_FOLDER);
    let last = |names: &[&'a str]| match names {
        [.., file, IF_A_FOLDER] => Some(*file),
        _ => names.last().copied(),
    };
    match (ours, theirs) {
        ([], rest) | (rest, []) => rest.iter().all(is_deep),
        ([first, ..], [other, ..]) if is_deep(first) || is_deep(other) => {
            last(ours).zip(last(theirs)).is_some_and(|(ours, theirs)| names_meet(ours, theirs))
        }
        ([first, ours @ ..], [other, theirs @ ..]) => {
            names_meet(first, other) && meet(ours, theirs)
        }
    }
}

/// Compares what is fixed at the two ends of each name.
fn names_meet(ours: &str, theirs: &str) -> bool {
    let ends = |name: &'_ str| -> (String, String) {
        let mut fixed = name.split(['*', '?', '{', '}']);
        let start = fixed.next().unwrap_or_default();
        (start.to_owned(), fixed.next_back().unwrap_or(start).to_owned())
    };
    let ((our_start, our_end), (their_start, their_end)) = (ends(ours), ends(theirs));
    match (is_glob(ours), is_glob(theirs)) {
        (false, false) => ours == theirs,
        (true, false) => theirs.starts_with(&our_start) && theirs.ends_with(&our_end),
        (false, true) => names_meet(theirs, ours),
        (true, true) => {
            (our_start.starts_with(&their_start) || their_start.starts_with(&our_start))
                && (our_end.ends_with(&their_end) || their_end.ends_with(&our_end))
        }
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

#[cfg(test)]
mod tests {

    use super::*;

    fn overlap(ours: &str, theirs: &str) -> bool {
        Boundary::new([ours]).unwrap().overlap(&Boundary::new([theirs]).unwrap()).is_some()
    }

    #[test]
    fn neighbours_do_not_overlap() {
        for (ours, theirs) in [
            ("src", "src2"),
            ("src/a.py", "src/b.py"),
            ("src/*.py", "src/*.js"),
            ("src/*.py", "src/sub/a.py"),
            ("**/*.md", "src/*.py"),
            ("**/*.md", "a/test_a.py"),
        ] {
            assert!(!overlap(ours, theirs) && !overlap(theirs, ours), "{ours} and {theirs}");
        }
        assert!(
            overlap("v1.2", "v1.2/a.md")
                && overlap("**/*.py", "a/test_a.py")
                && overlap("**/*.md", "v1.2/")
        );
    }

    #[test]
    fn two_boundaries_that_hold_one_path_always_overlap() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut path = |names: &[&str]| {
            Vec::from_iter((0..random.usize(1..4)).map(|_| *random.choice(names).unwrap()))
                .join("/")
        };
        let mut shared = 0;
        for _ in 0..1500 {
            let patterns = ["a", "ab", "*", "a*", "*b", "**", "a?"];
            let (ours, theirs) = (path(&patterns), path(&patterns));
            let both = [&ours, &theirs].map(|entry| Boundary::new([entry]).unwrap());
            if (0..10)
                .map(|_| path(&["a", "ab", "b"]))
                .any(|file| both.iter().all(|boundary| boundary.contains(Path::new(&file))))
            {
                shared += 1;
                assert!(overlap(&ours, &theirs), "{ours} and {theirs}");
            }
        }
        assert!(shared > 100);
    }
}
