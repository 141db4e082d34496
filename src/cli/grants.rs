//! The flags that grant something to the sandbox, which `plan`, `run` and `init` share.

use crate::contract::Grants;

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct GrantFlags {
    /// Set a variable for setup, checks and the agent's commands
    #[arg(long, value_name = "K=V", value_parser = assignment, help_heading = "Grants")]
    env: Vec<(String, String)>,
    /// Pass on one of your own variables. Selfdex masks its value, and never stores it
    #[arg(long, value_name = "NAME", help_heading = "Grants")]
    pass_env: Vec<String>,
    /// Let the checks reach this port of your loopback
    #[arg(long = "port", value_name = "N", help_heading = "Grants")]
    ports: Vec<u16>,
    /// Let them read this folder: absolute, from `~/`, or relative to the project root
    #[arg(long, value_name = "PATH", help_heading = "Grants")]
    read: Vec<String>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write it as NAME=VALUE, or pass your own with `--pass-env`")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl From<GrantFlags> for Grants {
    fn from(flags: GrantFlags) -> Self {
        Self {
            env: flags.env.into_iter().collect(),
            pass_env: flags.pass_env.into_iter().collect(),
            ports: flags.ports.into_iter().collect(),
            read: flags.read.into_iter().collect(),
        }
    }
}
