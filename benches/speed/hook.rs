//! One hook call, from the start of its process to the end, against `git --version`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use selfdex::sys::Env;
use serde_json::json;

use crate::race::{Entry, race};

const ROUNDS: usize = 500;
const HOST: &[&str] = &["hook"];
const WORKER: &[&str] = &["hook", "--fence", "fence.json"];
const PIPELINE: &str = "cd src && env A=1 bash -c 'cargo test 2>&1 | tail -n 20' > \"$HOME/log\"";

pub fn measure() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let dir = &scratch.path().canonicalize()?;
    let git = &Env::capture().find_program("git").context("no git")?;
    let run = move |program: &Path, args: &[&str], input: &Path| -> Result<String> {
        let mut command = Command::new(program);
        command.args(args).current_dir(dir).env_clear();
        command.env("HOME", dir).env("PATH", git.with_file_name(""));
        let output = command.stdin(File::open(input)?).output()?;
        ensure!(output.status.success(), "{command:?}: {output:?}");
        Ok(String::from_utf8(output.stdout)?)
    };
    let git = |args: &str| run(git, &Vec::from_iter(args.split(' ')), Path::new("/dev/null"));

    git("init")?;
    git("-c user.name=a -c user.email=a@example.invalid commit --allow-empty -m start")?;
    fs::write(dir.join(".gitignore"), "build/\n")?;
    let fence = json!({
        "scope": {"write": ["src", "tests/*.py"], "protected": ["src/billing"], "allow": []},
        "base": git("rev-parse HEAD")?.trim(),
        "top": dir, "dir": dir, "git_dir": dir.join(".git"), "writable": [],
    });
    fs::write(dir.join("fence.json"), fence.to_string())?;

    let shell = |command: &str| ("Bash", command.to_owned());
    let patch = |path: &str| {
        let lines = "+let x = 1;\n".repeat(100);
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
        ("apply_patch", patch)
    };
    let mut entries =
        vec![Entry { name: "git --version", run: Box::new(|| git("--version").map(drop)) }];
    for (name, args, (tool, command)) in [
        ("host: a short command", HOST, shell("git status")),
        ("host: a pipeline in a wrapper", HOST, shell(PIPELINE)),
        ("host: a patch", HOST, patch("src/a.rs")),
        ("host: denied", HOST, shell("selfdex approve 3fa9")),
        ("worker: a command", WORKER, shell(PIPELINE)),
        ("worker: a patch in the boundary", WORKER, patch("src/a.rs")),
        ("worker: a patch to an ignored file", WORKER, patch("build/a")),
        ("worker: denied", WORKER, patch("README.md")),
    ] {
        let event = json!({
            "hook_event_name": "PreToolUse", "cwd": dir,
            "tool_name": tool, "tool_input": {"command": command},
        });
        let file = dir.join(name);
        fs::write(&file, event.to_string())?;
        let run = Box::new(move || {
            let said = run(Path::new(env!("CARGO_BIN_EXE_selfdex")), args, &file)?;
            ensure!(said.is_empty() != name.ends_with("denied"), "{name}: {said}");
            Ok(())
        });
        entries.push(Entry { name, run });
    }
    let stop = dir.join("stop");
    fs::write(&stop, json!({"hook_event_name": "Stop", "cwd": dir}).to_string())?;
    entries.push(Entry {
        name: "host: a stop, with the gate off",
        run: Box::new(move || {
            let said = run(Path::new(env!("CARGO_BIN_EXE_selfdex")), HOST, &stop)?;
            ensure!(said.is_empty(), "{said}");
            Ok(())
        }),
    });
    race(ROUNDS, &entries)
}
