//! Committed files that a test generates. `SELFDEX_BLESS=1` rewrites them.

use std::fs;
use std::path::Path;

use selfdex::sys::Env;

use super::world::put;

/// The top of this repository.
pub fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[track_caller]
pub fn is_current(file: &str, generated: &str) {
    if Env::capture().get("SELFDEX_BLESS").is_some() {
        put(&top().join(file), generated);
    }
    let committed = fs::read_to_string(top().join(file)).unwrap_or_default();
    let (old, new) = (committed.as_bytes(), generated.as_bytes());
    let mut patch = git2::Patch::from_buffers(old, None, new, None, None).unwrap();
    assert!(
        committed == generated,
        "{file} has drifted. If that is intended, run this test with SELFDEX_BLESS=1.\n{}",
        String::from_utf8_lossy(&patch.to_buf().unwrap())
    );
}
