//! The allow-list as one of Codex's permission profiles, which confine its model's commands.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Access, Reach};

/// The `filesystem` table of a profile.
pub fn filesystem_rules(access: &Access) -> BTreeMap<String, Reach> {
    let rules = access.rules();
    let mut table = BTreeMap::from([(":minimal".to_owned(), Reach::Read)]);
    for (path, &reach) in &rules {
        let key =
            if reach == Reach::Deny { deny_pattern(path) } else { path.display().to_string() };
        table.insert(key, reach);
    }
    // Codex cannot recreate symlinks, so a folder is also granted under the path of its link. A
    // folder with a hidden file is not, since the denial would not apply under that path.
    let links = access.links(&rules);
    for path in
        access.readable.iter().filter(|path| links.keys().any(|link| path.starts_with(link)))
    {
        let hides_nothing = |real: &Path| {
            !rules.iter().any(|(other, reach)| *reach == Reach::Deny && other.starts_with(real))
        };
        if path.canonicalize().is_ok_and(|real| hides_nothing(&real)) {
            table.insert(path.display().to_string(), Reach::Read);
        }
    }
    table
}

/// Codex reads a denied path such as `app/[id]/.env` as a glob, and its globs match only files.
fn deny_pattern(path: &Path) -> String {
    let literal = path.display().to_string();
    match (literal.contains(['*', '?', '[', ']']), path.is_dir()) {
        (false, _) => literal,
        (true, false) => globset::escape(&literal),
        (true, true) => globset::escape(&literal) + "/**",
    }
}
