//! Paths as git spells them: relative to the project root, joined by `/`, the root being `""`.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;

/// The path with each accent joined to its letter. A Mac keeps names either way, and shows both alike.
pub fn composed(path: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(path)
}

/// The same text for all spellings that a Mac takes for one file.
pub fn folded(path: &str) -> String {
    if path.is_ascii() {
        return path.to_ascii_lowercase();
    }
    // Going through upper case also turns the likes of `ſ` into `s`, and `ẞ` into `ss`.
    let lower = path.chars().flat_map(char::to_lowercase);
    let letters = lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    composed(&String::from_iter(letters)).into_owned()
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The name before its last dot, and the extension after it. A leading dot starts no extension.
pub fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = name(path);
    (name.rsplit_once('.')).filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

pub fn extension(path: &str) -> &str {
    stem_and_extension(path).1
}

/// The path itself, then each folder above it, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

pub fn join(dir: &str, name: &str) -> String {
    match dir {
        "" => name.to_owned(),
        dir => format!("{dir}/{name}"),
    }
}

/// The part of `path` below `dir`.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    match dir {
        "" => Some(path),
        dir => path.strip_prefix(dir)?.strip_prefix('/'),
    }
}

/// Where `relative` leads from `dir`, or `None` if it leaves the project.
pub fn resolve(dir: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '~']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in dir.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// How a file in `dir` would spell the way to `path`.
pub fn relative(dir: &str, path: &str) -> String {
    pathdiff::diff_paths(path, dir).map_or_else(|| path.into(), |way| way.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolving_stays_inside_the_project() {
        assert_eq!(resolve("a/b", "../c/./d/").as_deref(), Some("a/c/d"));
        assert_eq!(resolve("a", "../../c"), None);
        assert_eq!(resolve("a", "/c"), None);
    }

    #[test]
    fn a_relative_way_resolves_to_its_path() {
        for (dir, path) in [("", "a/b"), ("a", "a/b"), ("a/b", "가/c"), ("a", "b")] {
            assert_eq!(resolve(dir, &relative(dir, path)).as_deref(), Some(path));
        }
    }
}
