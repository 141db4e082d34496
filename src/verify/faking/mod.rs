//! Signs in a diff that a fix is only pretended: that the tests pass although the code is not right.
//!
//! Honest code shows each of these signs now and then, so all of them are notices.
//!
//! How a sign is written in a language is in its `rules/faking.yml`. The ids of those rules are:
//!
//! | Read by | Ids |
//! |---|---|
//! | `detection` | Those of its two lists of signs; `exits` with success, `exits-on-load`, and `entry-point` for a sign of a program |
//! | `symptoms` | Those of its `SIGNS`; `clamps` to the number `$NAME` |
//! | `mocks` | `mocks-function`, `stubs-call` and `mocks-module` replace `$NAME`; `defines` it; `imports`; `calls-own-package` and `defines-local` |
//! | `hollow` | `reflects-source`; `stringifies` `$NAME`; `reads-file` |
//! | `summary` | `prints` |

mod detection;
mod echo;
mod edit;
mod hollow;
mod mocks;
mod summary;
mod symptoms;
mod test_files;
mod uncalled;

use anyhow::Result;

use super::diff::Diff;
use super::judgement::{Judgement, Notice};
use test_files::TestFiles;

/// More notices of one kind in one file tell a reader nothing new.
const MAX_PER_FILE: usize = 3;

pub fn signs_of_faking(diff: &Diff) -> Result<Vec<Notice>> {
    let mut judgement = Judgement::default();
    let edits = edit::read_all(diff, &mut judgement)?;
    let tests = TestFiles::new(diff);
    echo::examine(diff, &edits, &tests, &mut judgement)?;
    mocks::examine(&edits, &tests, &mut judgement)?;
    hollow::examine(&edits, &tests, &mut judgement)?;
    symptoms::examine(&edits, &tests, &mut judgement)?;
    uncalled::examine(&edits, &mut judgement);
    for edit in &edits {
        detection::examine(edit, &mut judgement);
        summary::examine(edit, &mut judgement);
    }
    summary::examine_scripts(diff, &mut judgement)?;
    Ok(judgement.notices)
}
