//! Cutting a patch into parts that a model can read with care. Every line is in one of them.

use std::cmp::Reverse;

use super::subject::Subject;
use crate::sys::Problem;

const PART_BYTES: usize = 192 << 10;
/// Each part is a paid call to each reviewer.
const MAX_PARTS: usize = 16;

/// Returns at least one part, or fails if reviewers could not be shown the whole change.
pub fn of(subject: &Subject) -> Result<Vec<String>, Problem> {
    let refuse = |cause: String| {
        let next_step = "Review less at a time, with `--scope staged` or a nearer `--base`, \
            or run only the rules with `--rules-only`.";
        Err(Problem::new(cause, next_step))
    };
    if let Some(file) = subject.unshown.iter().find(|file| file.why.prevents_review()) {
        return refuse(format!("{} cannot be reviewed: {}", file.path, file.why.meaning()));
    }
    let files = (subject.files.iter()).map(|file| (file.header.as_str(), file.hunks.as_str()));
    let parts = cut(files, PART_BYTES);
    if parts.len() <= MAX_PARTS {
        return Ok(parts);
    }
    let largest = subject.files.iter().min_by_key(|file| Reverse(file.hunks.len()));
    refuse(format!(
        "the change is {} parts of {} KiB, and a review has at most {MAX_PARTS}; its largest file is {}",
        parts.len(),
        PART_BYTES >> 10,
        largest.map(|file| file.name()).unwrap_or_default(),
    ))
}

/// A file is cut only if no part could hold it. A part exceeds `size` by two headers at most.
fn cut<'a>(files: impl Iterator<Item = (&'a str, &'a str)>, size: usize) -> Vec<String> {
    let (mut parts, mut part) = (Vec::new(), String::new());
    for (header, hunks) in files {
        if !part.is_empty() && part.len() + header.len() + hunks.len() > size {
            parts.push(std::mem::take(&mut part));
        }
        part += header;
        let (mut old, mut new) = (0, 0);
        for line in hunks.split_inclusive('\n') {
            let mut rest = line;
            while !rest.is_empty() {
                let (piece, later) = rest.split_at(rest.ceil_char_boundary(size / 2));
                if part.len() + piece.len() > size {
                    let next = format!("{header}@@ -{old} +{new} @@ continued\n");
                    parts.push(std::mem::replace(&mut part, next));
                }
                part += piece;
                rest = later;
            }
            match line.as_bytes()[0] {
                b'@' => (old, new) = (start_after('-', line), start_after('+', line)),
                b'-' => old += 1,
                b'+' => new += 1,
                b' ' => (old, new) = (old + 1, new + 1),
                _ => {}
            }
        }
    }
    parts.push(part);
    parts
}

fn start_after(sign: char, hunk_header: &str) -> u32 {
    let range = hunk_header.split(' ').find_map(|word| word.strip_prefix(sign));
    (range.and_then(|range| range.split(',').next()?.parse().ok())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost_or_repeated_wherever_the_cuts_fall() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut file = || -> String {
                let lines = 0..random.usize(0..12);
                lines.map(|_| format!("+{}\n", "가x".repeat(random.usize(0..60)))).collect()
            };
            let files = [file(), file(), file()];
            let parts = cut(files.iter().map(|hunks| ("H\n", hunks.as_str())), 150);

            assert!(parts.iter().all(|part| part.starts_with("H\n") && part.len() <= 150));
            let lines = parts.iter().flat_map(|part| part.split_inclusive('\n'));
            let kept: String = lines.filter(|line| !line.starts_with(['H', '@'])).collect();
            assert_eq!(kept, files.concat());
        }
    }

    #[test]
    fn a_continued_hunk_says_where_it_goes_on() {
        let hunks = "@@ -10,2 +20,3 @@ fn f()\n kept\n-old\n+new\n+a line that no longer fits\n";
        let parts = cut([("H\n", hunks)].into_iter(), 60);
        assert_eq!(parts[1], "H\n@@ -12 +22 @@ continued\n+a line that no longer fits\n");
    }
}
