//! A runner's settings that decide which tests run, and whether a failure counts.

use crate::sys::pattern::Pattern;

pub struct SettingsFile {
    /// File names with spaces between them, in which `*` stands for any text.
    pub names: &'static str,
    /// Whether the file comes and goes with a whole package, which has settings of its own.
    pub is_manifest: bool,
    pub read: fn(&str) -> Vec<Setting>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Setting {
    /// The setting in one form, however it is laid out.
    pub text: String,
    pub effect: Effect,
    /// The name of the one file of tests that it applies to.
    pub only_for: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Any change to it can leave tests out.
    Selects,
    /// Taking it away can only make more tests count.
    Suppresses,
    /// It changes how tests are prepared or reported, and not which of them count.
    Prepares,
}

impl Setting {
    pub fn new(text: impl Into<String>, effect: Effect) -> Self {
        Self { text: text.into(), effect, only_for: None }
    }
}

/// The lines that match `decides`, but for those that start as a comment does.
pub fn lines_with(text: &str, decides: &Pattern, effect: Effect) -> Vec<Setting> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.filter(|line| decides.is_in(line)).map(|line| Setting::new(line, effect)).collect()
}

/// Each setting of the TOML table that `keys` lead to.
pub fn table(text: &str, keys: &[&str]) -> Vec<(String, toml::Value)> {
    let mut table: toml::Table = text.parse().unwrap_or_default();
    for key in keys {
        table = table.remove(*key).and_then(|value| value.try_into().ok()).unwrap_or_default();
    }
    table.into_iter().collect()
}

/// Each line that `opens` accepts, and those up to the brace that closes it.
pub fn within_braces(text: &str, opens: impl Fn(&str) -> bool) -> Vec<String> {
    let mut depth = 0_usize;
    let is_inside = |line: &&str| {
        let inside = depth > 0 || opens(line);
        if inside {
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        }
        inside && !line.starts_with("//")
    };
    text.lines().map(str::trim).filter(is_inside).map(str::to_owned).collect()
}
