//! Who did what during a turn, and what it cost, pieced together from notifications.

use std::path::Path;

use super::protocol::{Event, Item, TokenUsage};
use crate::agent::output::headline;
use crate::agent::{Activity, Assignment, Subagent};

const MAX_ACTIVITY_LINES: usize = 20;

pub struct Progress<'a> {
    assignment: &'a Assignment<'a>,
    own_id: &'a str,
    own: TokenCounter,
    spawned: Vec<Spawned>,
}

struct Spawned {
    thread_id: String,
    counter: TokenCounter,
    subagent: Subagent,
}

impl<'a> Progress<'a> {
    pub fn new(assignment: &'a Assignment<'a>, own_id: &'a str) -> Self {
        Self { assignment, own_id, own: TokenCounter::default(), spawned: Vec::new() }
    }

    pub fn own_tokens(&self) -> u64 {
        self.own.spent
    }

    pub fn into_subagents(self) -> Vec<Subagent> {
        self.spawned.into_iter().map(|spawned| spawned.subagent).collect()
    }

    pub fn name_role(&mut self, thread_id: &str, role: &str) {
        self.spawned(thread_id).subagent.role = headline(role, self.assignment.env);
    }

    /// Takes note of an event, and returns what a person watching should be told.
    pub fn note(&mut self, thread_id: &str, event: &Event) -> Option<Activity> {
        match event {
            Event::TurnStarted => self.counter(thread_id).started = true,
            Event::Tokens(usage) => return Some(self.count(thread_id, usage)),
            Event::ItemStarted(item) => return self.doing(thread_id, item),
            Event::ItemCompleted(item) => self.note_task(item),
            Event::Rerouted(_) | Event::TurnCompleted(_) | Event::Imported(_) => {}
        }
        None
    }

    fn count(&mut self, thread_id: &str, usage: &TokenUsage) -> Activity {
        self.counter(thread_id).read(usage);
        let mut total = self.own.spent;
        for spawned in &mut self.spawned {
            spawned.subagent.tokens = spawned.counter.spent;
            total = total.saturating_add(spawned.counter.spent);
        }
        Activity::Tokens(total)
    }

    fn doing(&mut self, thread_id: &str, item: &Item) -> Option<Activity> {
        let own = thread_id == self.own_id;
        if own && matches!(item, Item::Reasoning {}) {
            return Some(Activity::Doing("thinking".to_owned()));
        }
        let line = headline(&describe(item, self.assignment.dir)?, self.assignment.env);
        if own {
            return Some(Activity::Doing(line));
        }
        let subagent = &mut self.spawned(thread_id).subagent;
        let shown = format!("{}: {line}", subagent.role);
        if subagent.activity.len() < MAX_ACTIVITY_LINES {
            subagent.activity.push(line);
        }
        Some(Activity::Doing(shown))
    }

    fn note_task(&mut self, item: &Item) {
        let (thread_id, task) = match item {
            Item::SubAgentActivity { agent_thread_id, agent_path } => {
                (Some(agent_thread_id), agent_path.rsplit('/').next())
            }
            Item::CollabAgentToolCall { receiver_thread_ids, prompt } => {
                (receiver_thread_ids.first(), prompt.as_deref())
            }
            _ => return,
        };
        if let (Some(thread_id), Some(task)) = (thread_id.filter(|id| *id != self.own_id), task) {
            let task = headline(task, self.assignment.env);
            let subagent = &mut self.spawned(thread_id).subagent;
            if subagent.task.is_empty() {
                subagent.task = task;
            }
        }
    }

    fn counter(&mut self, thread_id: &str) -> &mut TokenCounter {
        if thread_id == self.own_id { &mut self.own } else { &mut self.spawned(thread_id).counter }
    }

    /// A subagent's own events may come before the news that it was spawned.
    fn spawned(&mut self, thread_id: &str) -> &mut Spawned {
        let known = self.spawned.iter().position(|spawned| spawned.thread_id == thread_id);
        match known {
            Some(at) => &mut self.spawned[at],
            None => self.spawned.push_mut(Spawned {
                thread_id: thread_id.to_owned(),
                counter: TokenCounter::default(),
                subagent: Subagent { role: "default".to_owned(), ..Subagent::default() },
            }),
        }
    }
}

/// Turns a thread's running total of tokens into the share of this turn.
#[derive(Default)]
struct TokenCounter {
    started: bool,
    before: Option<u64>,
    spent: u64,
}

impl TokenCounter {
    fn read(&mut self, usage: &TokenUsage) {
        let total = usage.total.total_tokens;
        if self.started {
            let before_last_call = total.saturating_sub(usage.last.total_tokens);
            self.spent = total.saturating_sub(*self.before.get_or_insert(before_last_call));
        } else {
            // A resumed thread reports its earlier total before the turn starts.
            self.before = Some(total);
        }
    }
}

fn describe(item: &Item, dir: &Path) -> Option<String> {
    match item {
        Item::CommandExecution { command } => {
            let words = shlex::split(command);
            let script = match words.as_deref() {
                Some([_shell, flag, script]) if flag == "-c" => script,
                _ => command,
            };
            Some(format!("running {script}"))
        }
        Item::FileChange { changes } => {
            let paths: Vec<_> = (changes.iter())
                .map(|change| change.path.strip_prefix(dir).unwrap_or(&change.path))
                .map(Path::to_string_lossy)
                .collect();
            Some(format!("editing {}", paths.join(", ")))
        }
        Item::McpToolCall { arguments } => {
            Some(format!("running {}", arguments["command"].as_str()?))
        }
        Item::WebSearch { query } => Some(format!("searching the web for {query}")),
        _ => None,
    }
}
