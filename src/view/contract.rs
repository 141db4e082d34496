//! A contract in full: every command that will run, and everyone who will see the code.

use std::time::Duration;

use super::page::{Line, Page};
use crate::contract::{
    Agent, Basis, Budget, Carried, Confinement, Contract, Evidence, Grants, Proof, Route, Start,
    Task, Zone,
};
use crate::store::StoredContract;
use crate::sys::text;

/// What the worker `manual` means for the person.
pub(super) const WORKS_BY_HAND: &str = "you edit a separate worktree";

const MAX_ROWS: usize = 3;

pub fn approval(stored: &StoredContract) -> Page {
    let contract = &stored.contract;
    let base = contract.base.as_ref().map_or("no commit", |base| base.short());
    Page::titled(&contract.task.title)
        .prose("Contract", format!("{}, {}", contract.id().short(), contract.task.work_type))
        .code("Project", [format!("{} at {base}", stored.project_dir.display())])
        .append(task(contract))
        .append(super::hunt::test_in_full(contract))
        .gap()
        .append(terms(contract))
}

pub(super) fn task(contract: &Contract) -> Page {
    let (task, instructions) = (&contract.task, contract.task.instructions.trim());
    let material = task.material.iter().flat_map(|material| {
        let source = format!("from {}, and given to the agent as material:", material.source);
        Line::Prose(source).quoting(&material.text)
    });
    let caution =
        "A model proposed this. Selfdex checked the lines that it cites, and not its reasoning.";
    Page::default()
        .list("Task", (instructions != task.title).then_some(instructions))
        .field("Quoted", material)
        .field("Added", contract.revisions.iter().flat_map(super::revision::in_full))
        .append(contract.hunt.as_ref().map(super::hunt::terms).unwrap_or_default())
        .alerts("Source", (task.origin.basis == Basis::ModelProposed).then_some(caution))
        .field("Evidence", task.evidence.iter().flat_map(evidence))
}

pub(super) fn evidence(evidence: &Evidence) -> impl Iterator<Item = Line> {
    let quote = evidence.text.clone().map(Line::Quote);
    [Line::Prose(format!("{}: {}", evidence.place(), evidence.note))].into_iter().chain(quote)
}

pub(super) fn terms(contract: &Contract) -> Page {
    let contract = &contract.masked();
    let zones = contract.allow.iter().map(opened);
    let start =
        contract.start.iter().map(|start| match start.branch().filter(|_| start.run.is_some()) {
            Some(branch) => format!("{}, whose branch is {branch}", start.name()),
            None => start.name(),
        });
    let non_goals = contract.non_goals.iter().filter(|goal| *goal != Task::USUAL_NON_GOAL);
    let dead_ends = format!("the agent is told of {} from earlier runs", contract.dead_ends.len());
    let copies =
        format!("{} from your checkout, for the agent's code to read", contract.include.join(", "));
    let uncommitted = "from your .selfdex.toml as it is on disk, which is not committed";
    let no_checks = "None, so no test will be run. Name one with `--check CMD`.";
    let stronger = contract.last_repair_model.as_ref().filter(|_| contract.budget.repairs > 0);
    let stronger = stronger.map(|model| Line::Prose(format!("{model} makes the last repair")));
    let reviewers = contract.reviewers.iter().map(|reviewer| contract.reviewer_route(reviewer));
    let (write, by_hand) = match &contract.hunt {
        Some(_) => (
            vec![Line::prose("new test files only; nothing is committed")],
            "you judge each finding in its plan",
        ),
        None => (boundary(contract), "you read the diff at the gate"),
    };
    let others = contract
        .hunters()
        .skip(1)
        .flat_map(|agent| who(&contract.slice_route(agent), WORKS_BY_HAND));
    Page::default()
        .field("Write", write)
        .code("Protected", contract.protected.iter().flat_map(|protected| protected.entries()))
        .alerts("Zones", zones)
        .list("Non-goals", non_goals)
        .alerts("Starts on", start)
        .list("Carries", contract.carried.iter().map(Carried::describe))
        .list("Dead ends", (!contract.dead_ends.is_empty()).then_some(dead_ends))
        .alerts("Copies", (!contract.include.is_empty()).then_some(copies))
        .alerts("Grants", grants(&contract.grants))
        .alerts("Settings", contract.uncommitted_settings.then_some(uncommitted))
        .code("Setup", &contract.setup)
        .code("Checks", &contract.checks)
        .alerts("Checks", contract.checks.is_empty().then_some(no_checks))
        .code("Reports", contract.junit.iter().flat_map(|junit| junit.entries()))
        .alerts("Unchecked", contract.unchecked.iter().map(|name| text::one_line(name)))
        .list("Proof", (contract.proof != Proof::Checks).then(|| contract.proof.meaning()))
        .field(
            "Agent",
            who(&contract.worker_route(0), WORKS_BY_HAND).into_iter().chain(stronger).chain(others),
        )
        .field("Reviewer", reviewers.flat_map(|route| who(&route, by_hand)))
        .prose("Budget", budget(&contract.budget))
        .field("Sandbox", sandbox(contract))
        .append(super::slices::terms(contract))
}

pub(super) fn opened(zone: &Zone) -> String {
    format!("opens {zone}: {}", zone.covers())
}

/// A long boundary is set as one paragraph, so that it does not push the commands off the screen.
fn boundary(contract: &Contract) -> Vec<Line> {
    let entries = contract.write.entries();
    if entries.len() <= MAX_ROWS || contract.reproduction.is_some() {
        return super::hunt::boundary(contract);
    }
    vec![Line::Prose(text::one_line(&text::shell_command(entries)))]
}

fn budget(budget: &Budget) -> String {
    let time = |seconds| humantime::format_duration(Duration::from_secs(seconds));
    let mut limits = vec![text::count(budget.repairs as usize, "repair")];
    limits.push(format!("{} for each turn or command", time(budget.timeout_seconds)));
    limits.extend(budget.total_seconds.map(|seconds| format!("{} in all", time(seconds))));
    limits.extend(budget.tokens.map(|tokens| format!("{tokens} tokens in all")));
    limits.join(", ")
}

/// Takes grants that are masked already.
pub(super) fn grants(grants: &Grants) -> impl Iterator<Item = String> {
    let set =
        grants.env.iter().map(|(name, value)| format!("sets {name}={}", text::shell_word(value)));
    let passed = grants.pass_env.iter().map(|name| format!("your variable {name}"));
    let ports = grants.ports.iter().map(|port| format!("port {port} of this machine"));
    let read = grants.read.iter().map(|path| format!("reading {path}"));
    set.chain(passed).chain(ports).chain(read).map(|line| text::one_line(&line))
}

pub(super) fn who(route: &Route, by_hand: &str) -> Vec<Line> {
    let name = route.agent.name();
    match &route.agent {
        Agent::Manual => vec![Line::Prose(format!("manual: {by_hand}"))],
        Agent::Codex | Agent::Claude | Agent::Gemini => {
            let effort = route.effort.map(|effort| format!("{effort} effort"));
            let terms = Vec::from_iter(route.model.clone().into_iter().chain(effort)).join(", ");
            let terms = if terms.is_empty() { terms } else { format!(" ({terms})") };
            vec![Line::Prose(format!("{name}{terms}, which sends the code to its model provider"))]
        }
        Agent::Command(tool) => {
            let reach =
                format!("{name}, which sees the code and what is granted, and has the network:");
            let writes = tool.writable.iter().map(|path| format!("may also write {path}"));
            let reads = tool.read.iter().map(|path| format!("may also read {path}"));
            let variables = tool.pass_env.iter().map(|name| format!("gets your variable {name}"));
            let mut lines =
                vec![Line::Prose(reach), Line::Code(text::shell_command(&tool.command))];
            lines.extend(writes.chain(reads).chain(variables).map(Line::Prose));
            lines
        }
    }
}

fn sandbox(contract: &Contract) -> Vec<Line> {
    let mut lines = vec![match (contract.confinement, contract.network) {
        (Confinement::Bubblewrap, false) => {
            Line::prose("checks run in bubblewrap, without the network")
        }
        (Confinement::Bubblewrap, true) => Line::prose("checks run in bubblewrap"),
        (Confinement::Seatbelt, _) => Line::prose(
            "checks run in Seatbelt. They reach every port of this Mac's loopback and its temp folders, and can serve other machines and leave a process running",
        ),
        (Confinement::Codex, _) => Line::prose("checks run in Codex's sandbox"),
        (Confinement::Landlock, _) => Line::alert(
            "Landlock confines which files checks read and write, but not the network or a file's mode. `selfdex doctor` says how to get a full sandbox.",
        ),
        (Confinement::Unconfined, _) => {
            Line::alert("None starts on this machine: checks can do whatever you can.")
        }
    }];
    lines
        .extend(contract.network.then(|| Line::alert("the agent and the checks have the network")));
    let setup = match &contract.start {
        None => "setup has the network; if it fails there, it runs again as you".to_owned(),
        Some(Start { trusted: Some(own), .. }) => format!(
            "setup has the network; if it fails there, it runs again as you, on your own commit {}",
            own.short()
        ),
        Some(_) => "setup has the network".to_owned(),
    };
    lines.extend((!contract.setup.is_empty()).then(|| Line::prose(setup)));
    lines
}
