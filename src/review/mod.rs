//! A second opinion on a verified change. A reviewer that cannot give one has not approved.

mod verdict;

use anyhow::Result;
use serde::Serialize;

use crate::contract::{Contract, secret};
use crate::judge::Notice;
use crate::judge::checks::Check;
use crate::sys::template;
pub use verdict::{Remark, Review, Severity, Verdict};

/// A larger patch is refused, since a reviewer must not approve what it was not shown.
pub const MAX_PATCH_BYTES: usize = 512 << 10;

/// The reviewer gets the evidence and none of the worker's own account.
pub fn prompt(
    contract: &Contract,
    checks: &[Check],
    notices: &[Notice],
    patch: &str,
) -> Result<String> {
    #[derive(Serialize)]
    struct Brief<'a> {
        contract: &'a Contract,
        checks: Vec<(&'a str, String)>,
        notices: &'a [Notice],
        patch: &'a str,
        schema: String,
    }
    let brief = Brief {
        contract,
        checks: checks
            .iter()
            .map(|check| (check.execution.command.as_str(), check.verdict()))
            .collect(),
        notices,
        patch,
        schema: Review::schema().to_string(),
    };
    Ok(secret::mask(&template::render(
        include_str!("prompt.md.j2"),
        &brief,
    )?))
}
