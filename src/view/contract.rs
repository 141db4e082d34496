//! A contract in full: every command that will run, and everyone who will see the code.

use std::time::Duration;

use super::page::{Line, Page};
use crate::contract::{Agent, Basis, Confinement, Contract, Evidence, Grants, Proof, Route};
use crate::store::StoredContract;
use crate::sys::text;

pub fn approval(stored: &StoredContract) -> Page {
    let contract = &stored.contract;
    let mut page = Page::default();
    page.title(&contract.task.title)
        .prose("Contract", format!("{}, {}", contract.id().short(), contract.task.work_type));
    let base = contract.base.as_ref().map_or("no commit", |base| base.short());
    page.code("Project", [format!("{} at {base}", stored.project_dir.display())]);
    page.append(task(contract)).gap().append(terms(contract));
    page
}

pub(super) fn task(contract: &Contract) -> Page {
    let (task, mut page) = (&contract.task, Page::default());
    if task.instructions.trim() != task.title {
        page.prose("Task", task.instructions.trim());
    }
    if let Some(material) = &task.material {
        let source =
            Line::Prose(format!("from {}, and given to the agent as material:", material.source));
        let lines = material.text.lines().map(|line| Line::Quote(line.to_owned()));
        page.field("Quoted", [source].into_iter().chain(lines));
    }
    if task.origin.basis == Basis::ModelProposed {
        let caution = "A model proposed this. Selfdex checked the lines that it cites, and not its reasoning.";
        page.field("Source", [Line::Alert(caution.to_owned())]);
    }
    page.append(evidence(&task.evidence));
    page
}

pub(super) fn evidence(all: &[Evidence]) -> Page {
    let mut page = Page::default();
    let evidence = all.iter().flat_map(|evidence| {
        let quote = evidence.text.clone().map(Line::Quote);
        [Line::Prose(format!("{}: {}", evidence.place(), evidence.note))].into_iter().chain(quote)
    });
    page.field("Evidence", evidence);
    page
}

pub(super) fn terms(contract: &Contract) -> Page {
    let (contract, mut page) = (&contract.masked(), Page::default());
    page.code("Write", contract.write.entries());
    page.code("Protected", contract.protected.iter().flat_map(|protected| protected.entries()));
    page.field(
        "Zones",
        contract.allow.iter().map(|zone| Line::Alert(format!("opens {zone}: {}", zone.covers()))),
    );
    if !contract.non_goals.is_empty() {
        page.field("Non-goals", contract.non_goals.iter().cloned().map(Line::Prose));
    }
    if let Some(carried) = &contract.carried {
        page.prose("Carries", format!("the edits of run {}", carried.from.short()));
    }
    if !contract.dead_ends.is_empty() {
        page.prose(
            "Dead ends",
            format!("the agent is told of {} from earlier runs", contract.dead_ends.len()),
        );
    }
    if !contract.include.is_empty() {
        page.field(
            "Copies",
            [Line::Alert(format!(
                "{} from your checkout, for the agent's code to read",
                contract.include.join(", ")
            ))],
        );
    }
    page.append(grants(&contract.grants));
    let uncommitted = "from your .selfdex.toml as it is on disk, which is not committed";
    page.field(
        "Settings",
        contract.uncommitted_settings.then(|| Line::Alert(uncommitted.to_owned())),
    );
    page.code("Setup", &contract.setup).code("Checks", &contract.checks);
    if contract.checks.is_empty() {
        page.field(
            "Checks",
            [Line::Alert("None, so no test will be run. Name one with `--check CMD`.".to_owned())],
        );
    }
    page.code("Reports", contract.junit.iter().flat_map(|junit| junit.entries())).field(
        "Unchecked",
        contract.unchecked.iter().map(|name| Line::Alert(text::one_line(name))),
    );
    if contract.proof != Proof::Checks {
        page.prose("Proof", contract.proof.meaning());
    }
    let stronger = contract.last_repair_model.as_ref().filter(|_| contract.budget.repairs > 0);
    let stronger = stronger.map(|model| Line::Prose(format!("{model} makes the last repair")));
    page.field(
        "Agent",
        who(&contract.worker_route(0), "you edit a separate worktree").into_iter().chain(stronger),
    );
    page.field(
        "Reviewer",
        contract.reviewers.iter().flat_map(|reviewer| {
            who(&contract.reviewer_route(reviewer), "you read the diff at the gate")
        }),
    );
    let timeout = humantime::format_duration(Duration::from_secs(contract.budget.timeout_seconds));
    let tokens = contract
        .budget
        .tokens
        .map(|tokens| format!(", {tokens} tokens in all"))
        .unwrap_or_default();
    let total = contract
        .budget
        .total_seconds
        .map(|seconds| {
            format!(", {} in all", humantime::format_duration(Duration::from_secs(seconds)))
        })
        .unwrap_or_default();
    page.prose(
        "Budget",
        format!(
            "{}, {timeout} for each turn or command{total}{tokens}",
            text::count(contract.budget.repairs as usize, "repair")
        ),
    );
    page.field("Sandbox", sandbox(contract)).append(super::slices::terms(contract));
    page
}

/// Takes grants that are masked already.
pub(super) fn grants(grants: &Grants) -> Page {
    let set =
        grants.env.iter().map(|(name, value)| format!("sets {name}={}", text::shell_word(value)));
    let passed = grants.pass_env.iter().map(|name| format!("your variable {name}"));
    let ports = grants.ports.iter().map(|port| format!("port {port} of this machine"));
    let read = grants.read.iter().map(|path| format!("reading {path}"));
    let mut page = Page::default();
    page.field(
        "Grants",
        set.chain(passed).chain(ports).chain(read).map(|line| Line::Alert(text::one_line(&line))),
    );
    page
}

pub(super) fn who(route: &Route, by_hand: &str) -> Vec<Line> {
    match &route.agent {
        Agent::Manual => vec![Line::Prose(format!("manual: {by_hand}"))],
        Agent::Codex | Agent::Claude | Agent::Gemini => {
            let effort = route.effort.map(|effort| format!("{effort} effort"));
            let terms = Vec::from_iter(route.model.clone().into_iter().chain(effort)).join(", ");
            let terms = if terms.is_empty() { terms } else { format!(" ({terms})") };
            vec![Line::Prose(format!(
                "{}{terms}, which sends the code to its model provider",
                route.agent.name()
            ))]
        }
        Agent::Command(tool) => {
            let words: Vec<_> = tool.command.iter().map(|word| text::shell_word(word)).collect();
            let mut lines = vec![
                Line::Prose(format!(
                    "{}, which sees the code and what is granted, and has the network:",
                    tool.name
                )),
                Line::Code(words.join(" ")),
            ];
            lines.extend(
                tool.writable.iter().map(|path| Line::Prose(format!("may also write {path}"))),
            );
            lines.extend(tool.read.iter().map(|path| Line::Prose(format!("may also read {path}"))));
            lines.extend(
                tool.pass_env.iter().map(|name| Line::Prose(format!("gets your variable {name}"))),
            );
            lines
        }
    }
}

fn sandbox(contract: &Contract) -> Vec<Line> {
    let line = match (contract.confinement, contract.network) {
        (Confinement::Bubblewrap, false) => Line::Prose("checks run in bubblewrap, without the network".to_owned()),
        (Confinement::Bubblewrap, true) => Line::Prose("checks run in bubblewrap".to_owned()),
        (Confinement::Codex, false) => Line::Prose("checks run in Codex's sandbox, without even loopback; a suite that serves itself or uses a port needs `--network`".to_owned()),
(Confinement::Codex, true) => Line::Prose("checks run in Codex's sandbox".to_owned()),
(Confinement::Landlock, _) => Line::Alert(
            "Landlock confines which files checks read and write, but not the network or a file's mode. `selfdex doctor` says how to get a full sandbox.".to_owned(),
        ),
        (Confinement::Unconfined, _) => Line::Alert("None starts on this machine: checks can do whatever you can.".to_owned()),
    };
    let network = contract
        .network
        .then(|| Line::Alert("the agent and the checks have the network".to_owned()));
    let setup = (!contract.setup.is_empty())
        .then(|| Line::Prose("setup has the network; if it fails in the sandbox, it runs again as you on the base commit".to_owned()));
    [line].into_iter().chain(network).chain(setup).collect()
}
