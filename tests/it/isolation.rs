//! A run reaches neither the user's repository nor their secrets, and real suites get what they need.

mod clean;
mod grants;
mod hooks;
mod init;
mod kills;
mod layouts;
mod merge;
mod projects;
mod repository;
mod sandbox;

use std::path::Path;
use std::process::Command;

use crate::support::netns::bubblewrap;
use crate::support::world::{Said, World, put};

/// A made-up token of a shape that Selfdex knows.
fn token() -> String {
    format!("ghp_{}", "q7".repeat(18))
}

/// Runs Selfdex in a user namespace with these further flags of bubblewrap.
fn wrapped(world: &World, flags: &[&str], args: &[&str]) -> Command {
    let mut command = world.command(bubblewrap(), &["--unshare-user", "--dev-bind", "/", "/"]);
    command.args(flags).args(["--die-with-parent", "--", env!("CARGO_BIN_EXE_selfdex")]).args(args);
    command
}

/// Runs Selfdex in a process namespace of its own, so that one kill ends all of its children.
fn in_own_namespace(world: &World, args: &[&str]) -> Command {
    let flags = [
        "--map-current-user",
        "--pid",
        "--kill-child",
        "--mount-proc",
        "sh",
        "-c",
        r#""$0" "$@"; exit"#,
    ];
    let mut command = world.command("unshare", &flags);
    command.arg(env!("CARGO_BIN_EXE_selfdex")).args(args);
    command
}

/// Root may write anywhere, and so would not meet what other users do.
const NOT_ROOT: [&str; 4] = ["--uid", "1000", "--gid", "1000"];

fn json_not_as_root(world: &World, args: &[&str]) -> Said {
    Said::of(wrapped(world, &NOT_ROOT, args).args(["--format", "json"]))
}

/// Edits the usual file in a manual run's workspace, and takes the run to a commit.
#[track_caller]
fn finish(world: &World, id: &str, workspace: &Path, flags: &[&str]) -> Said {
    put(&workspace.join("src/app.txt"), "hello, world\n");
    world.json(&["verify", id]).is(0, "ready", "open");
    world.json(&[&["gate", id, "--yes"], flags].concat()).is(0, "closed", "completed")
}

/// Everything that Selfdex has written under its home, except the stored contracts.
fn written_by_selfdex(world: &World) -> String {
    let mut files = world.stored();
    files.retain(|path, _| !path.starts_with("contracts"));
    files.values().map(|(_, bytes)| String::from_utf8_lossy(bytes).into_owned()).collect()
}
