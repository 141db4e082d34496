//! The user's git settings as git resolves them, and files that hold a few of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Env, Git};

/// Keys and values in the order that git reads them, so a later one wins.
#[derive(Debug, Clone, Default)]
pub struct GitConfig(Vec<(String, String)>);

impl GitConfig {
    /// Reads the settings that apply in `dir`, with included files.
    pub fn read(dir: &Path, env: &Env) -> Result<Self> {
        Self::list(Git::with_hooks(dir, env).arg("config"))
    }

    /// Runs a `git config` command with `--list`.
    pub fn list(config: Git) -> Result<Self> {
        let listed = config.args(["-z", "--list"]).run()?;
        let setting = |entry: &str| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (key.to_owned(), value.to_owned())
        };
        Ok(Self(String::from_utf8_lossy(&listed).split_terminator('\0').map(setting).collect()))
    }

    /// Git lists the section and the name of a key in lower case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().filter(|(name, _)| *name == key).last().map(|(_, value)| value)
    }

    pub fn path(&self, key: &str, env: &Env) -> Option<PathBuf> {
        let value = self.get(key).filter(|value| !value.is_empty())?;
        match value.strip_prefix("~/") {
            Some(rest) => Some(env.path("HOME")?.join(rest)),
            None => Some(value.into()),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn only(&self, is_wanted: impl Fn(&str, &str) -> bool) -> Self {
        Self(self.0.iter().filter(|(key, value)| is_wanted(key, value)).cloned().collect())
    }

    pub fn with(mut self, key: &str, value: impl Into<String>) -> Self {
        self.0.push((key.to_owned(), value.into()));
        self
    }

    pub fn with_all(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    /// Renders the settings as a config file.
    pub fn to_text(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        };
        let entry = |(key, value): (&str, &str)| {
            let (section, name) = key.rsplit_once('.')?;
            let header = match section.split_once('.') {
                Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
                None => section.to_owned(),
            };
            Some(format!("[{header}]\n\t{name} = {}\n", quoted(value)))
        };
        self.iter().filter_map(entry).collect()
    }

    /// The user's own file of ignore or attribute rules: the one that `key` names, or git's default.
    pub(super) fn global_rules(&self, key: &str, default: &str, env: &Env) -> Option<PathBuf> {
        let xdg = env.path("XDG_CONFIG_HOME").or_else(|| Some(env.path("HOME")?.join(".config")));
        self.path(key, env).or_else(|| Some(xdg?.join("git").join(default)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_reads_back_any_value_as_it_was_written() {
        let dir = tempfile::tempdir().unwrap();
        let (file, env) = (dir.path().join("config"), Env::default().with("PATH", "/usr/bin:/bin"));
        let mut random = fastrand::Rng::with_seed(12);
        let letters: Vec<char> = "a \t\n\"\\#;[]=한".chars().collect();
        let written = (0..200).fold(GitConfig::default(), |config, number| {
            let value =
                String::from_iter((0..random.usize(..12)).flat_map(|_| random.choice(&letters)));
            config.with(&format!("remote.a.\"{number}.url"), value)
        });
        std::fs::write(&file, written.to_text()).unwrap();

        let read = Git::new(dir.path(), &env).args(["config", "--file"]).arg(&file);

        assert_eq!(GitConfig::list(read).unwrap().0, written.0);
    }
}
