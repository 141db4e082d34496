//! Any program as an agent: the prompt goes to its stdin, and its stdout is the answer.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{MAX_STDERR, Tail, headline};
use super::{Aborted, Activity, Assignment, Failure, FailureKind, TurnResult};
use crate::contract::{CommandAgent, secret};
use crate::sys::pattern::pattern;
use crate::sys::sandbox::{Sandbox, is_credential_variable, programs_named_in};
use crate::sys::{ChildEvent, Env, Exit, Problem};

const MAX_ANSWER: usize = 1 << 20;
/// Variables such as `OPENAI_API_KEY` reach the program without being named in its settings.
const PROVIDERS: [&str; 10] = [
    "ANTHROPIC",
    "COHERE",
    "DEEPSEEK",
    "GEMINI",
    "GROQ",
    "MISTRAL",
    "OLLAMA",
    "OPENAI",
    "OPENROUTER",
    "XAI",
];

pub fn take_turn(
    agent: &CommandAgent,
    assignment: &Assignment<'_>,
    watch: &mut dyn FnMut(Activity),
) -> TurnResult<String> {
    let Assignment { role, env, .. } = *assignment;
    let program = program(agent, env).map_err(Failure::not_started)?;
    let mut child = sandbox_for(assignment, agent, &program)?
        .command(program, assignment.dir)
        .args(agent.command.iter().skip(1))
        .env("SELFDEX_ROLE", role.as_str())
        .input(format!("{}\n\n{}", role.instructions(), assignment.prompt))
        .deadline(assignment.deadline)
        .stop(assignment.stop)
        .spawn()
        .map_err(Aborted::not_started)?;
    child.close_stdin();

    let (mut stdout, mut stderr) = (Tail::new(MAX_ANSWER), Tail::new(MAX_STDERR));
    let exit = loop {
        let (stream, chunk) = match child.tick()? {
            ChildEvent::Stdout(chunk) => (&mut stdout, chunk),
            ChildEvent::Stderr(chunk) => (&mut stderr, chunk),
            ChildEvent::Exit(exit) => break exit,
        };
        stream.push(&chunk);
        if let Some(line) = String::from_utf8_lossy(&chunk).trim().lines().next_back() {
            watch(Activity::Doing(headline(line, env)));
        }
    };

    if exit.success() {
        return Ok(stdout.text());
    }
    // Some tools print their errors to stdout.
    let silent = stderr.text().trim().is_empty();
    let output = if silent { stdout } else { stderr };
    let message = output.appended_to(&format!("{}: {exit}", agent.name), env);
    let kind = match exit {
        Exit::TimedOut => FailureKind::TimedOut,
        _ if pattern!(r"(?i)\b(usage|rate)[ _-]?limit").is_in(&message) => FailureKind::UsageLimit,
        _ => FailureKind::Other,
    };
    Err(Failure::new(kind, message).into())
}

pub fn program(agent: &CommandAgent, env: &Env) -> Result<PathBuf, Problem> {
    let (name, program) = (&agent.name, agent.command.first());
    let program = program.map_or("", String::as_str);
    let cause = format!("the agent {name} runs `{program}`, which was not found");
    let next_step = format!(
        "install it, or correct `command` under [agents.{name}] in the Selfdex home's \
         config.toml (a contract keeps the command that it was planned with)"
    );
    env.find_program(program).ok_or(Problem::new(cause, next_step))
}

/// The user's variables that only this agent gets. From now on its keys are masked in every text.
pub fn own_variables(agent: &CommandAgent, user: &Env) -> Env {
    let is_its_own = |name: &str| {
        agent.pass_env.iter().any(|passed| passed == name)
            || name.split_once('_').is_some_and(|(provider, _)| PROVIDERS.contains(&provider))
    };
    let own = user.clone().without(|name, _| !is_its_own(name));
    for (name, value) in own.iter().map(|(name, value)| (name.to_string_lossy(), value)) {
        if is_credential_variable(&name, value) {
            secret::remember(&name, &value.to_string_lossy());
        }
    }
    own
}

/// The whole program runs in the sandbox, so the sandbox must let it reach its provider, its key
/// and its own files.
fn sandbox_for(
    assignment: &Assignment<'_>,
    agent: &CommandAgent,
    program: &Path,
) -> Result<Sandbox> {
    let (mut sandbox, user) = (assignment.sandbox.clone(), assignment.env);
    sandbox.access.network = true;
    sandbox.secrets = sandbox.secrets.with_all(&own_variables(agent, user));

    let words = agent.command.iter().skip(1).map(PathBuf::from);
    let scripts = words.filter(|word| word.is_absolute() && word.is_file());
    sandbox.access.readable.extend(scripts.chain(programs_named_in([program], user)));
    sandbox.access.readable.retain(|path| !agent.writable.iter().any(|own| path.starts_with(own)));
    sandbox.access.readable.extend(agent.read.iter().map(PathBuf::from));
    sandbox.access.writable.extend(agent.writable.iter().map(PathBuf::from));
    for path in agent.read.iter().chain(&agent.writable) {
        sandbox.link_into_home(Path::new(path), user)?;
    }
    Ok(sandbox)
}
