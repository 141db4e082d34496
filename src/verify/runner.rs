//! Running one of the contract's commands, in bounded memory however much it prints.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lines::LineSplitter;
use super::results::{Console, Reports, TestResults};
use super::tail::{self, Tail};
use crate::contract::secret;
use crate::sys::sandbox::{Sandbox, SandboxKind};
use crate::sys::{ChildEvent, Cmd, Env, Exit, Stop};

const MAX_LOG_BYTES: usize = 16 << 20;

pub struct Runner {
    /// A shell, in the folder and the sandbox where the command is to run.
    shell: Cmd,
    reports: Option<Reports>,
}

/// What Selfdex saw of one command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Execution {
    /// The command, with its passwords masked.
    pub command: String,
    pub exit: Exit,
    pub millis: u64,
    pub tests: TestResults,
    /// The last lines of a command that failed.
    pub tail: String,
}

impl Execution {
    /// The first line of its output that says what went wrong, after a space.
    pub fn cause(&self) -> String {
        tail::cause(&self.tail).map(|line| format!(" It says: {line}")).unwrap_or_default()
    }
}

impl Runner {
    pub fn confined(mut sandbox: Sandbox, dir: &Path, deadline: Duration, stop: &Stop) -> Self {
        if let SandboxKind::Bubblewrap(_) = sandbox.sandbox {
            // The temp folder in the sandbox is private, and its path is short enough for a socket.
            sandbox.env = sandbox.env.with("TMPDIR", "/tmp");
        }
        Self::of(sandbox.command("/bin/sh", dir), deadline, stop)
    }

    /// Runs one check, and asks its test runners to name every test.
    pub fn reporting(
        mut sandbox: Sandbox,
        dir: &Path,
        deadline: Duration,
        stop: &Stop,
        reports: Reports,
    ) -> Self {
        sandbox.env = reports.request.env(sandbox.env);
        Self { reports: Some(reports), ..Self::confined(sandbox, dir, deadline, stop) }
    }

    pub fn unconfined(env: &Env, dir: &Path, deadline: Duration, stop: &Stop) -> Self {
        Self::of(Cmd::new("/bin/sh", dir, env), deadline, stop)
    }

    fn of(shell: Cmd, deadline: Duration, stop: &Stop) -> Self {
        Self {
            shell: shell.env("CI", "true").merge_stderr().deadline(deadline).stop(stop),
            reports: None,
        }
    }

    pub fn run(&self, command: &str, log: &mut dyn Write) -> Result<Execution> {
        secret::remember_passwords_in(command);
        let reports = self.reports.as_ref();
        let script =
            reports.map_or_else(|| command.to_owned(), |reports| reports.request.command(command));
        let cmd = self.shell.clone().args(["-c", &script]);
        let started = Instant::now();
        let mut child = match reports {
            Some(reports) => cmd.spawn_tapped(reports.keeper())?,
            None => cmd.spawn()?,
        };
        child.close_stdin();
        let (mut lines, mut reader) = (LineSplitter::default(), Reader::default());
        let exit = loop {
            match child.tick()? {
                ChildEvent::Stdout(bytes) | ChildEvent::Stderr(bytes) => {
                    log.write_all(reader.read(lines.split(&bytes)).as_bytes())?
                }
                ChildEvent::Exit(exit) => break exit,
            }
        };
        log.write_all(reader.read(lines.finish()).as_bytes())?;
        let tests = reader.console.finish(reports);
        let tail = if exit.success() && tests.failed.is_empty() {
            String::new()
        } else {
            reader.tail.text()
        };
        Ok(Execution {
            command: secret::mask_command(command),
            exit,
            millis: started.elapsed().as_millis().try_into()?,
            tests,
            tail,
        })
    }
}

#[derive(Default)]
struct Reader {
    tail: Tail,
    console: Console,
    logged: usize,
    mask: secret::LineMask,
}

impl Reader {
    /// Takes in lines of output, and returns what belongs in the log.
    fn read(&mut self, lines: impl IntoIterator<Item = String>) -> String {
        let mut for_log = String::new();
        for line in lines {
            // Secrets are masked before the line is cut or taken for a test's name.
            let line = self.mask.apply(&line);
            self.console.read_line(&line);
            if self.logged < MAX_LOG_BYTES {
                self.logged += line.len() + 1;
                for_log.extend([&line, "\n"]);
                if self.logged >= MAX_LOG_BYTES {
                    for_log.push_str("[the rest of this output is not logged]\n");
                }
            }
            self.tail.push(&line);
        }
        for_log
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A log that is stuck until a file exists.
    struct StuckLog(std::path::PathBuf);

    impl Write for StuckLog {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            std::fs::write(self.0.with_file_name("stuck"), "")?;
            while !self.0.exists() {
                std::thread::sleep(Duration::from_millis(10));
            }
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_report_is_kept_while_earlier_output_is_still_being_read() {
        let scratch = tempfile::tempdir().unwrap();
        let (dir, env) = (scratch.path(), Env::default().with("PATH", "/usr/bin:/bin"));
        let runner = Runner {
            reports: Some(Reports::new(dir, dir, None).unwrap()),
            ..Runner::unconfined(&env, dir, Duration::from_secs(60), &Stop::default())
        };
        let check = r#"echo collecting; until [ -e stuck ]; do sleep 0.01; done
            for _ in $(seq 50); do echo .; sleep 0.001; done
            for name in a b; do
              for _ in $(seq 1000); do [ -e reports/pytest.xml ] && sleep 0.01; done
              echo "<testsuite><testcase name='$name'/></testsuite>" > reports/pytest.xml
              echo '1 passed in 0.01s'
            done; touch ended"#;
        let tests = runner.run(check, &mut StuckLog(dir.join("ended"))).unwrap().tests;
        assert_eq!(Vec::from_iter(tests.listing.passed.unwrap().into_keys()), ["a", "b"]);
    }
}
