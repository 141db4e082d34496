//! The user's GitHub token. It has no `Debug` or `Display`, so it cannot be shown by accident.

use std::path::Path;
use std::time::Duration;

use crate::sys::{Cmd, Env};

pub struct Token {
    /// Where it was found, which is all that is ever said of it.
    pub source: &'static str,
}

impl Token {
    pub fn find(env: &Env) -> Option<Self> {
        let variable = ["GH_TOKEN", "GITHUB_TOKEN"]
            .into_iter()
            .find(|name| env.get(name).is_some());
        let from_gh = || {
            let gh = Cmd::new(env.find_program("gh")?, Path::new("/"), env).args(["auth", "token"]);
            let output = gh.deadline(Duration::from_secs(10)).output().ok()?;
            (output.exit.success() && !output.stdout.trim_ascii().is_empty())
                .then_some("gh auth token")
        };
        variable.or_else(from_gh).map(|source| Self { source })
    }
}
