//! One task on a copy of the sample, from its plan to its commit, through this program's commands.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Deserialize;

use crate::contract::{Agent, Finding};
use crate::store::Context;
use crate::sys::{Cmd, Env, Git, Problem, fs};

const SOURCE: (&str, &str) =
    ("stocktake.py", include_str!("../../../examples/sample/stocktake.py"));
const TESTS: (&str, &str) =
    ("tests/test_stocktake.py", include_str!("../../../examples/sample/tests/test_stocktake.py"));
const TASK: &str = "report says no changes when items were only removed";
const NEW_TEST: &str = "
    def test_a_removal(self):
        self.assertEqual(report([\"apple\"], []), \"0 added, 1 removed\")
";
/// The user's own settings could sign the commit, or run their hooks.
const GIT_SETTINGS: &str = "[user]\nname = Self-test\nemail = self-test@example.invalid\n";

/// The parts of any command's answer that are needed here.
#[derive(Deserialize)]
struct Reply {
    contract: Option<Named>,
    workspace: Option<PathBuf>,
    commit: Option<String>,
    error: Option<String>,
    next_step: Option<String>,
    #[serde(default)]
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Named {
    id: String,
}

struct Trial<'a> {
    context: &'a Context,
    project: PathBuf,
    env: Env,
}

/// Without an agent, a known fix is applied by hand.
pub fn run(context: &Context, dir: &Path, agent: Option<&Agent>) -> Result<String> {
    let trial = Trial::prepare(context, dir)?;
    let name = agent.map_or("manual", Agent::name);
    let plan = trial.selfdex(&["plan", "--task", TASK, "--agent", name, "--reviewer", name])?;
    let id = plan.contract.context("`selfdex plan` froze no contract")?.id;
    trial.selfdex(&["approve", &id, "--yes"])?;
    let workspace = trial.selfdex(&["run", &id])?.workspace.context("the run has no workspace")?;
    if agent.is_none() {
        fs::replace(&workspace.join(TESTS.0), format!("{}{NEW_TEST}", TESTS.1))?;
        let is_refused = trial.selfdex(&["verify", &id]).is_err();
        ensure!(is_refused, "a change that fails its test was verified");
        fs::replace(&workspace.join(SOURCE.0), SOURCE.1.replace("and added", "and removed"))?;
        trial.selfdex(&["verify", &id])?;
    }
    trial.selfdex(&["gate", &id, "--yes"])?.commit.context("the gate made no commit")?;
    Ok(match agent {
        Some(_) => format!("{name} fixed the sample, and its change was verified and committed"),
        None => "a failing change was refused, and a right one verified and committed".to_owned(),
    })
}

impl<'a> Trial<'a> {
    fn prepare(context: &'a Context, dir: &Path) -> Result<Self> {
        let (project, home) = (dir.join("sample"), dir.join("home"));
        for (path, text) in [SOURCE, TESTS] {
            fs::replace(&project.join(path), text)?;
        }
        // The routing names the user's model, and defines their command agents.
        let config = fs::read_text(&context.home.config_file())?.unwrap_or_default();
        let mut config: toml::Table = config.parse()?;
        config.retain(|key, _| matches!(key, "agents" | "roles"));
        fs::replace(&home.join("config.toml"), config.to_string())?;
        fs::replace(&dir.join("gitconfig"), GIT_SETTINGS)?;

        let env = Git::without_redirects(context.env.clone())
            .without(|name, _| name == "SELFDEX_ROOT")
            .with("SELFDEX_HOME", home)
            .with("GIT_CONFIG_GLOBAL", dir.join("gitconfig"));
        for words in [&["init"][..], &["add", "."], &["commit", "--message", "Start"]] {
            Git::new(&project, &env).args(words).run()?;
        }
        Ok(Self { context, project, env })
    }

    fn selfdex(&self, words: &[&str]) -> Result<Reply> {
        let command = Cmd::new(std::env::current_exe()?, &self.project, &self.env);
        let command = command.args(words).args(["--format", "json"]).stop(&self.context.stop);
        let output = command.deadline(Duration::from_secs(30 * 60)).output()?;
        let reply: Reply = serde_json::from_slice(&output.stdout)?;
        if !output.exit.success() {
            let why = reply.error.or(reply.findings.first().map(ToString::to_string));
            let cause = format!("`selfdex {}` failed: {}", words[0], why.unwrap_or_default());
            let next_step = reply.next_step.unwrap_or_else(|| "Run `selfdex doctor`.".to_owned());
            bail!(Problem::new(cause, next_step));
        }
        Ok(reply)
    }
}
