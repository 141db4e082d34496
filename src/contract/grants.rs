//! What a contract lets into the sandbox, beyond system folders, toolchains and the run's own files.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secret;
use crate::sys::Problem;

const MAX_GRANTS: usize = 200;
const MAX_VALUE_BYTES: usize = 16 << 10;
/// The sandbox has no privilege to listen on a lower one.
const LOWEST_PORT: u16 = 1024;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Grants {
    /// Variables with a literal value.
    pub env: BTreeMap<String, String>,
    /// The names of variables that are taken from the user's environment.
    pub pass_env: BTreeSet<String>,
    /// Ports of the host's loopback.
    pub ports: BTreeSet<u16>,
    /// Files and folders that can be read: absolute, from `~/`, or relative to the project root.
    pub read: BTreeSet<String>,
}

impl Grants {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Where both give a variable a value, the other's wins.
    pub fn extend(&mut self, other: &Self) {
        self.env.extend(other.env.clone());
        self.pass_env.extend(other.pass_env.clone());
        self.ports.extend(&other.ports);
        self.read.extend(other.read.clone());
    }

    /// A copy in which no literal value is a password.
    pub fn masked(&self) -> Self {
        let mut masked = self.clone();
        for (name, value) in &mut masked.env {
            *value = secret::mask_value(name, value);
        }
        masked
    }

    pub fn require_sound(&self) -> Result<(), Problem> {
        if self.env.len() + self.pass_env.len() + self.ports.len() + self.read.len() > MAX_GRANTS {
            let cause = format!("there are more than {MAX_GRANTS} grants");
            return Err(Problem::new(cause, "Set the variables in a script that the check runs."));
        }
        self.env.keys().chain(&self.pass_env).try_for_each(|name| require_settable(name))?;
        let is_unfit = |text: &str| text.len() > MAX_VALUE_BYTES || text.contains('\0');
        if let Some((name, _)) = self.env.iter().find(|(_, value)| is_unfit(value)) {
            let limit = MAX_VALUE_BYTES >> 10;
            let cause = format!("the value of {name} holds a NUL or is longer than {limit} KiB");
            return Err(Problem::new(cause, "Put it in a file that the check reads."));
        }
        if let Some(port) = self.ports.iter().find(|port| **port < LOWEST_PORT) {
            let cause =
                format!("port {port} is below {LOWEST_PORT}, and cannot be opened in the sandbox");
            let next_step = "Run the service on a higher port, or plan with `--network`.";
            return Err(Problem::new(cause, next_step));
        }
        if let Some(path) = self.read.iter().find(|path| path.trim().is_empty() || is_unfit(path)) {
            let cause = format!("{path:?} is not a path that can be granted");
            return Err(Problem::new(cause, "Give one such as `../money`."));
        }
        Ok(())
    }
}

fn require_settable(name: &str) -> Result<(), Problem> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name {
        let next_step = "A name has letters, digits and `_`. `pass_env` takes names alone, and `env` takes values.";
        let cause = format!("{:?} is not the name of a variable", secret::mask_command(name));
        return Err(Problem::new(cause, next_step));
    }
    // These would also reach the programs that build the sandbox, which run outside it.
    let steers_a_program =
        ["LD_", "DYLD_", "SELFDEX_", "CODEX_"].iter().any(|start| name.starts_with(start))
            || ["PATH", "HOME", "TMPDIR", "GCONV_PATH", "GLIBC_TUNABLES"].contains(&name);
    if steers_a_program {
        let next_step = format!("Set it in the command itself, as in `{name}=… make test`.");
        return Err(Problem::new(format!("the variable {name} cannot be granted"), next_step));
    }
    Ok(())
}
