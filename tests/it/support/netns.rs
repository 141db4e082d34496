//! Runs a test where the only network is its own loopback, so that nothing can call home.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use selfdex::sys::Env;
use selfdex::sys::sandbox::SandboxKind;

use super::{claude, codex, gemini};

/// Set for the inner run. It names the file by which that run shows that the test was executed.
const RECEIPT: &str = "SELFDEX_TEST_RECEIPT";

/// Wraps the whole body of a test, which is then run again, alone, in a new namespace.
pub fn isolated(test: impl FnOnce()) {
    if let Some(receipt) = env::var_os(RECEIPT) {
        test();
        return fs::write(receipt, "").unwrap();
    }
    // Nothing can be fetched in there.
    for program in [codex::PINNED, claude::PINNED, gemini::PINNED] {
        program.bin_dir();
    }
    let name = thread::current().name().unwrap().to_owned();
    let dir = tempfile::tempdir().unwrap();
    let receipt = dir.path().join("receipt");
    let inner = Command::new(bubblewrap())
        .args(["--unshare-user", "--unshare-net", "--die-with-parent"])
        .args(["--dev-bind", "/", "/", "--"])
        .arg(env::current_exe().unwrap())
        .args([&name, "--exact", "--include-ignored", "--nocapture"])
        .env(RECEIPT, &receipt)
        .output()
        .unwrap();
    let printed = [inner.stdout, inner.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    assert!(inner.status.success(), "in its namespace:\n{printed}");
    assert!(receipt.exists(), "{name} did not run:\n{printed}");
}

/// Unlike `unshare`, it brings loopback up by itself, and Codex comes with a copy.
pub fn bubblewrap() -> PathBuf {
    match SandboxKind::detect(&Env::default().with("PATH", codex::search_path())) {
        SandboxKind::Bubblewrap(program) => program,
        _ => panic!("bubblewrap does not start: these tests need Linux with user namespaces"),
    }
}
