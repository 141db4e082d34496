//! One turn: open a thread, confirm its sandbox, send the prompt, and follow it to its end.

use itertools::chain;

use super::config::{KEY_VARIABLE, distrust_flag, may_spawn, thread_settings, use_key};
use super::effort;
use super::guard::{Guard, LIST_HOOKS_FLAG};
use super::profile::{Installation, Profile};
use super::progress::Progress;
use super::protocol::{
    ErrorInfo, Event, Input, Item, Notification, Opened, ReadThread, ResumeThread, StartThread,
    StartTurn, TurnEnd, TurnError, TurnStatus,
};
use super::server::Server;
use super::stand_in::{StandIn, settings_folder};
use crate::agent::shell::Shell;
use crate::agent::worktree::Worktree;
use crate::agent::{Activity, Assignment, Failure, FailureKind, TurnResult, Usage};
use crate::contract::Effort;

/// Codex tells the model to spawn subagents only when the user asks, so the prompt has to ask.
const SUBAGENT_PROMPT: &str = "You may spawn the `explorer` and `docs_researcher` subagents, by \
    `agent_type`, where that saves you time.";
const TOOL_PROMPT: &str = "Run tests and checks with the `run` tool of the MCP server \
    `selfdex_sandbox`. It has the sandbox in which your work is verified, with loopback and the \
    granted ports and variables. Your own shell has none of these.";

pub fn take_turn(
    assignment: &Assignment<'_>,
    usage: &mut Usage,
    watch: &mut dyn FnMut(Activity),
) -> TurnResult<String> {
    let (dir, worktree) = (assignment.dir, Worktree::of(assignment)?);
    let _stand_ins = worktree
        .is_writable
        .then(|| StandIn::for_links_in(&worktree, assignment.scratch))
        .transpose()?;
    let shell = Shell::open(assignment, &worktree, settings_folder(&worktree).as_slice())?;
    let env = &shell.iter().fold(assignment.env.clone(), |env, shell| shell.added_to(env));
    let guard = Guard::of(assignment)?;
    let flags =
        chain(guard.is_some().then(|| LIST_HOOKS_FLAG.to_owned()), distrust_flag(&worktree));
    let mut server = Server::start(dir, flags, env, assignment.deadline, assignment.stop)?;
    let answer = open_thread(&mut server, assignment, &worktree, guard.as_ref(), shell.as_ref())
        .and_then(|opened| {
            let thread_id = &opened.thread.id;
            let effort = effort::choose(&mut server, assignment, &opened.model)?;
            usage.model = Some(opened.model);
            if assignment.is_resumable() {
                watch(Activity::Session(thread_id.clone()));
            }
            start_turn(&mut server, assignment, thread_id, effort, shell.is_some())?;

            let mut progress = Progress::new(assignment, thread_id);
            let answer = follow(&mut server, thread_id, &mut progress, usage, watch);
            usage.tokens = Some(progress.own_tokens());
            usage.subagents = progress.into_subagents();
            answer
        });
    server.close();
    answer
}

fn open_thread(
    server: &mut Server<'_>,
    assignment: &Assignment<'_>,
    worktree: &Worktree,
    guard: Option<&Guard<'_>>,
    shell: Option<&Shell>,
) -> TurnResult<Opened> {
    let home = server.initialize()?;
    let user = server.read_config(assignment.dir)?;
    let codex = Installation { home, program: server.try_sandbox()? };
    let profile = Profile::new(assignment, worktree, &codex, &user)?;
    let mut settings = thread_settings(assignment, &profile, &user, shell)?;
    if assignment.env.get(KEY_VARIABLE).is_some() && user.uses_openai() && !server.has_account()? {
        use_key(&mut settings.config, &user);
    }
    let guard = match guard {
        Some(guard) if guard.enable(server, &user, &profile, &mut settings.config)? => Some(guard),
        _ => None,
    };
    let settings = &settings;

    let resumed = match assignment.session_to_resume() {
        Some(thread_id) => {
            let request = ResumeThread { settings, thread_id, exclude_turns: true };
            server.try_call(&request)?.ok()
        }
        None => None,
    };
    let opened = match resumed {
        Some(opened) => opened,
        None => server.call(&StartThread { settings, ephemeral: !assignment.is_resumable() })?,
    };
    if let Err(difference) = profile.confirm(&opened) {
        let message = format!("Codex did not open the thread as asked: {difference}");
        return Err(Failure::new(FailureKind::Sandbox, message).into());
    }
    if let Some(guard) = guard {
        guard.confirm(server, &opened.thread.id)?;
    }
    Ok(opened)
}

fn start_turn(
    server: &mut Server<'_>,
    assignment: &Assignment<'_>,
    thread_id: &str,
    effort: Option<Effort>,
    has_tool: bool,
) -> TurnResult<()> {
    let subagent_prompt = may_spawn(assignment).then_some(SUBAGENT_PROMPT);
    let texts = chain!([assignment.prompt], has_tool.then_some(TOOL_PROMPT), subagent_prompt);
    server.clear_stderr();
    server.call(&StartTurn {
        thread_id,
        input: texts.map(|text| Input::Text { text }).collect(),
        effort,
        output_schema: assignment.answer_schema,
    })?;
    Ok(())
}

/// Returns the last answer of our own thread, once that thread has completed its turn.
fn follow(
    server: &mut Server<'_>,
    own_id: &str,
    progress: &mut Progress<'_>,
    usage: &mut Usage,
    watch: &mut dyn FnMut(Activity),
) -> TurnResult<String> {
    let mut last_message = String::new();
    loop {
        let Notification { thread_id, event } = server.next_notification()?;
        if let Some(activity) = progress.note(&thread_id, &event) {
            watch(activity);
        }
        match (thread_id == own_id, event) {
            (true, Event::ItemCompleted(Item::AgentMessage(message)))
                if message.may_be_the_answer() =>
            {
                last_message = message.text;
            }
            (true, Event::Rerouted(model)) => usage.model = Some(model),
            (true, Event::TurnCompleted(end)) => {
                return match failure_in(end) {
                    None => Ok(last_message),
                    Some((kind, message)) => Err(server.failure(kind, &message).into()),
                };
            }
            // No notification names a subagent's role.
            (false, Event::TurnStarted) => {
                let thread_id = &thread_id;
                let reply = server.try_call(&ReadThread { thread_id })?;
                if let Some(role) = reply.ok().and_then(|reply| reply.thread.agent_role) {
                    progress.name_role(thread_id, &role);
                }
            }
            _ => {}
        }
    }
}

fn failure_in(end: TurnEnd) -> Option<(FailureKind, String)> {
    let unexplained = |message: &str| Some((FailureKind::Other, message.to_owned()));
    match (end.status, end.error) {
        (TurnStatus::Completed, _) => None,
        (_, Some(error)) => {
            let kind = kind_of(&error);
            let details = error
                .additional_details
                .filter(|additional_details| !error.message.contains(additional_details));
            let lines = Vec::from_iter([error.message].into_iter().chain(details));
            Some((kind, lines.join("\n")))
        }
        (TurnStatus::Interrupted, None) => unexplained("Codex's turn was interrupted"),
        (TurnStatus::Failed, None) => unexplained("Codex's turn failed"),
    }
}

fn kind_of(error: &TurnError) -> FailureKind {
    match error.codex_error_info {
        Some(ErrorInfo::Unauthorized) => FailureKind::SignedOut,
        Some(ErrorInfo::UsageLimitExceeded) => FailureKind::UsageLimit,
        Some(ErrorInfo::SandboxError) => FailureKind::Sandbox,
        Some(ErrorInfo::HttpConnectionFailed { http_status_code }) => {
            http_status_code.and_then(FailureKind::of_status).unwrap_or(FailureKind::Other)
        }
        Some(ErrorInfo::Other(_)) | None => FailureKind::Other,
    }
}
