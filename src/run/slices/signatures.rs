//! Holding a slice, and then the joined result, to the signatures that it promised.

use std::path::Path;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::syntax::Headers;
use crate::contract::{Code, Finding, Slice};
use crate::lang::Language;
use crate::run::{LockedRun, Verification};

pub fn check_signatures(run: &LockedRun<'_>, seen: &mut Verification) -> Result<()> {
    let slices: &[Slice] = match &run.part {
        Some(part) => std::slice::from_ref(&part.slice),
        None => &run.stored.contract.slices,
    };
    if slices.iter().all(|slice| slice.signatures.is_empty()) {
        return Ok(());
    }
    let files = run.trees().files_at(&seen.tree)?;
    for slice in slices {
        let mut missing: Vec<&String> = slice.signatures.iter().collect();
        let own = files.paths().filter(|path| slice.write.contains(Path::new(path)));
        let mut unread = String::new();
        for path in own.filter(|path| Language::of(path).is_some()) {
            if missing.is_empty() {
                break;
            }
            match Analysis::of(path, &files.text(path).unwrap_or_default()) {
                Analysis::Analyzed(model) => {
                    let headers = Headers::of(&model);
                    missing.retain(|signature| !headers.declare(signature));
                }
                Analysis::Skipped(reason) => unread = format!(" {path} is {reason}."),
            }
        }
        seen.findings.extend(missing.iter().map(|signature| {
            let message = format!(
                "No file of slice {} declares `{signature}`, which it promises.{unread}",
                slice.name
            );
            Finding::new(Code::ProofFailed, message)
        }));
    }
    Ok(())
}
