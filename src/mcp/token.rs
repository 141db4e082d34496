//! Secrets that are compared, and never guessed.

use anyhow::Result;
use subtle::ConstantTimeEq;

use crate::contract::digest;
use crate::sys::{Env, Problem};

const MIN_LENGTH: usize = 16;

#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub const VARIABLE: &str = "SELFDEX_MCP_TOKEN";

    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes)?;
        Ok(Self(hex::encode(bytes)))
    }

    pub fn from_env(env: &Env) -> Result<Option<Self>, Problem> {
        let Some(given) = env.get(Self::VARIABLE).map(|value| value.to_string_lossy()) else {
            return Ok(None);
        };
        if given.len() < MIN_LENGTH || !given.bytes().all(|byte| byte.is_ascii_graphic()) {
            let name = Self::VARIABLE;
            let cause = format!("{name} must be at least {MIN_LENGTH} visible ASCII characters");
            let next_step = "Set a longer one, or unset it to have one generated.";
            return Err(Problem::new(cause, next_step));
        }
        Ok(Some(Self(given.into_owned())))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Digests are compared, so that the time does not tell the length either.
    pub(super) fn is(&self, offered: &str) -> bool {
        digest(&self.0).as_bytes().ct_eq(digest(offered).as_bytes()).into()
    }
}
