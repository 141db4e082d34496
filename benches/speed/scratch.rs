//! A throwaway home and repository to run programs in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use selfdex::sys::Env;
use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch {
    pub home: PathBuf,
    pub project: PathBuf,
    _dir: TempDir,
}

impl Scratch {
    /// A repository of so many source files, of about 4 KB each, and a command agent `agent`.
    pub fn new(files: usize, agent: &str) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        let top = dir.path().canonicalize()?;
        let scratch = Self { home: top.join(".selfdex"), project: top.join("project"), _dir: dir };
        for number in 0..files {
            let function =
                |line: usize| format!("def f{number}_{line}(x):\n    return x + {line}\n\n");
            let path = format!("src/part{}/file{number}.py", number / 30);
            put(&scratch.project.join(path), &String::from_iter((0..120).map(function)))?;
        }
        put(&top.join(".gitconfig"), "[user]\nname = a\nemail = a@example.invalid\n")?;
        let config = format!("[agents.agent]\ncommand = ['sh', '-c', {}]\n", Value::from(agent));
        put(&scratch.home.join("config.toml"), &config)?;
        for args in ["init", "add --all", "commit --message start", "gc"] {
            scratch.git(args)?;
        }
        Ok(scratch)
    }

    pub fn git(&self, args: &str) -> Result<String> {
        self.run("git", args)
    }

    pub fn selfdex(&self, args: &str) -> Result<Value> {
        let answer = self.run(env!("CARGO_BIN_EXE_selfdex"), &format!("{args} --format json"))?;
        Ok(serde_json::from_str(&answer)?)
    }

    /// Plans with these flags and approves. Returns the id.
    pub fn approved(&self, flags: &str) -> Result<String> {
        let plan = self.selfdex(&format!("plan --agent agent --reviewer manual {flags}"))?;
        let id = plan["contract"]["id"].as_str().context("no contract")?;
        self.selfdex(&format!("approve {id} --yes"))?;
        Ok(id.to_owned())
    }

    fn run(&self, program: &str, args: &str) -> Result<String> {
        let mut command = Command::new(program);
        command.args(args.split(' ')).current_dir(&self.project).env_clear();
        command.envs(Env::capture().iter().filter(|(name, _)| *name == "PATH"));
        let output = command.env("HOME", self.home.with_file_name("")).output()?;
        ensure!(output.status.success(), "{command:?}: {output:?}");
        Ok(String::from_utf8(output.stdout)?)
    }
}

pub fn put(path: &Path, content: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("no folder")?)?;
    Ok(fs::write(path, content)?)
}
