//! Removing the jobs that have ended, when the user asks.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Job;
use crate::run::Cleaned;
use crate::store::Context;
use crate::sys::fs;

pub fn clean(context: &Context, cleaned: &mut Cleaned) -> Result<()> {
    for dir in fs::list(&context.home.jobs())? {
        context.stop.check()?;
        let id = fs::name_of(&dir);
        match remove(&dir) {
            Ok(bytes) => {
                cleaned.freed_bytes += bytes;
                cleaned.removed_jobs.push(id);
            }
            Err(why) => cleaned.kept.push(format!("job {id}: {why:#}")),
        }
    }
    Ok(())
}

fn remove(dir: &Path) -> Result<u64> {
    let job = Job::load(dir.to_owned())?;
    // This is asked before locking too, since the lock would get in the way of a job that is starting.
    ensure!(job.record.ended.is_some(), "it has not ended");
    let held = job.lifecycle().try_lock()?;
    ensure!(held.is_some() && job.reload()?.record.ended.is_some(), "it is being resumed");
    let bytes = fs::size_of(dir);
    fs::remove(dir)?;
    Ok(bytes)
}
