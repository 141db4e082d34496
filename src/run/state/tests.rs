use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::*;
use crate::contract::{Code, Via};
use crate::run::{Destination, Phase, Shipping, Status};

/// A state with the contract that its events are folded under.
struct Fold(State, Contract);

impl Fold {
    /// A run at the start of its first step, with Codex as its worker and its reviewer.
    fn started() -> Self {
        let contract = parse(json!({
            "project": {"id": "app", "key": "app", "subdir": "", "location": ""},
            "base": object(),
            "task": {
                "title": "Greet", "work_type": "repair", "instructions": "Greet", "evidence": [],
                "origin": {"detector": "task", "candidate": "c", "basis": "requested"},
            },
            "write": ["src"], "non_goals": [], "setup": [], "include": [], "checks": [],
            "proof": "checks", "allow": [], "agent": "codex", "reviewers": ["codex"],
            "budget": {"repairs": 2, "timeout_seconds": 60, "subagents": 0},
            "network": false, "confinement": "bubblewrap", "dead_ends": [],
        }));
        let mut run = Self(State::default(), contract);
        assert_eq!(run.0.stage, Stage::Planned);
        let approval = parse(json!({"contract": "a".repeat(64), "via": "flag", "zones": []}));
        assert_eq!(run.after(Event::Approved(approval)), Stage::Approved);
        assert_eq!(run.after(Event::Began(Step::Prepare)), Stage::Running(Step::Prepare));
        run.after(Event::TreesCreated);
        run
    }

    fn in_review() -> Self {
        let mut run = Self::started();
        assert_eq!(run.after(baseline(Vec::new())), Stage::Running(Step::Work));
        assert_eq!(run.after(worked(None)), Stage::Running(Step::Verify));
        assert_eq!(run.after(verified(Vec::new())), Stage::Running(Step::Review));
        let screening = parse(json!({"remarks": [], "memory": [], "unshown": []}));
        assert_eq!(run.after(Event::Screened(screening)), Stage::Running(Step::Review));
        run
    }

    fn ready() -> Self {
        let mut run = Self::in_review();
        assert_eq!(run.after(reviewed(json!({"verdict": "approve"}))), Stage::Ready);
        run
    }

    fn pushed() -> Self {
        let mut run = Self::ready();
        let route =
            Destination { remote: "origin".to_owned(), through: None, github: None, pull: None };
        assert_eq!(run.ship(Shipping::Routed(Some(route))), Stage::Ready);
        assert_eq!(run.after(committed()), Stage::Delivering);
        assert_eq!(run.after(Event::HandedOver), Stage::Committed);
        assert_eq!(run.ship(Shipping::PushGranted(Via::Flag)), Stage::Delivering);
        assert_eq!(run.ship(Shipping::Pushed), Stage::Pushed);
        run
    }

    fn after(&mut self, event: Event) -> Stage {
        self.0.apply(&self.1, event, DateTime::default());
        self.0.stage
    }

    fn ship(&mut self, event: Shipping) -> Stage {
        self.after(Event::Shipping(event))
    }

    fn close(&mut self, status: Status) -> Stage {
        self.after(Event::Closed { status, reason: String::new() })
    }
}

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn object() -> String {
    "1".repeat(40)
}

fn finding() -> Finding {
    Finding::new(Code::CheckFailed, "It fails.")
}

fn baseline(findings: Vec<Finding>) -> Event {
    Event::BaselineTaken(Baseline { findings, ..Baseline::default() })
}

fn worked(stopped_by: Option<Finding>) -> Event {
    Event::Worked(WorkerTurn { usage: Default::default(), report: None, stopped_by })
}

fn verified(findings: Vec<Finding>) -> Event {
    Event::Verified(parse(json!({
        "tree": object(), "changes": [], "left_out": [], "setup": [], "provided": [], "checks": [],
        "findings": findings,
    })))
}

fn reviewed(review: Value) -> Event {
    let (reviewer, usage) = ("codex".to_owned(), Default::default());
    Event::Reviewed(ReviewTurn { reviewer, usage, review: parse(review), findings: Vec::new() })
}

fn committed() -> Event {
    Event::Committed(parse(json!({"id": object(), "branch": "b", "message": "m", "via": "flag"})))
}

#[test]
fn a_failed_baseline_blocks_until_the_step_begins_again() {
    let mut run = Fold::started();
    assert_eq!(run.after(baseline(vec![finding()])), Stage::Blocked(Step::Prepare));
    assert!(!run.0.is_prepared());
    assert_eq!(run.0.findings, [finding()]);
    assert_eq!(run.after(Event::Began(Step::Prepare)), Stage::Running(Step::Prepare));
    assert_eq!(run.0.findings, []);
}

#[test]
fn findings_lead_to_a_repair_or_to_a_person() {
    let mut run = Fold::started();
    run.after(baseline(Vec::new()));
    assert_eq!(run.after(worked(Some(finding()))), Stage::Blocked(Step::Work));
    assert_eq!(run.after(verified(vec![finding()])), Stage::Running(Step::Repair));
    assert_eq!(run.0.rounds[0].verified_tree(&run.1), None);
    assert_eq!(run.after(Event::HandedOver), Stage::HandedOver(Step::Repair));
    assert_eq!(run.after(Event::RepairGranted), Stage::Running(Step::Work));
    assert_eq!(run.0.repairs, 1);
}

#[test]
fn a_reviewer_that_did_not_answer_keeps_the_run_from_the_gate() {
    let mut run = Fold::in_review();
    assert_eq!(run.after(reviewed(Value::Null)), Stage::Blocked(Step::Review));
    assert_eq!(run.0.stage.phase(), Phase::Reviewing);
    assert_eq!(run.after(Event::Ready), Stage::Running(Step::Review));
    assert_eq!(run.0.rounds[0].verified_tree(&run.1), None);
}

#[test]
fn a_refusal_at_the_gate_needs_a_new_verification_and_reopens_no_closed_run() {
    let mut run = Fold::ready();
    assert_eq!(run.after(Event::GateRefused(vec![finding()])), Stage::HandedOver(Step::Verify));
    assert_eq!(run.0.stage.phase(), Phase::Working);
    let failed = run.close(Status::Failed);
    assert_eq!(run.after(Event::GateRefused(vec![finding()])), failed);
    assert!(run.0.is_prepared());
}

#[test]
fn a_merge_opens_a_closed_run_only_while_it_lasts() {
    let mut run = Fold::ready();
    run.after(committed());
    let completed = run.close(Status::Completed);
    assert_eq!(run.ship(Shipping::Merging("main".to_owned())), Stage::Delivering);
    assert_eq!(run.ship(Shipping::MergeEnded), completed);
}

#[test]
fn a_repair_after_a_push_follows_the_pushed_commit() {
    let mut run = Fold::pushed();
    assert_eq!(run.after(Event::Began(Step::Ci)).phase(), Phase::Pushed);
    assert_eq!(run.ship(Shipping::Repairing), Stage::Running(Step::Repair));
    assert_eq!(run.0.commit, None);
    assert_eq!(run.0.delivery.parent, Some(parse(json!(object()))));
}

#[test]
fn a_replay_takes_a_new_baseline_and_skips_the_worker() {
    let mut run = Fold::ready();
    let saved = parse(json!({"tree": object(), "changes": []}));
    let replayed =
        Shipping::Replayed { onto: parse(json!(object())), saved, conflicts: Vec::new() };
    assert_eq!(run.ship(replayed), Stage::Running(Step::Prepare));
    assert_eq!(run.after(baseline(Vec::new())), Stage::Running(Step::Carry));
    assert_eq!(run.after(Event::EditsCarried), Stage::Running(Step::Verify));
}

#[test]
fn only_an_active_run_without_a_process_is_interrupted() {
    let (active, ready) = (Fold::started().0.stage, Fold::ready().0.stage);
    assert_eq!([active.status(true), active.status(false)], [Status::Open, Status::Interrupted]);
    assert_eq!(ready.status(false), Status::Open);
}

#[test]
fn the_tokens_of_a_turn_that_was_cut_short_still_count() {
    let mut run = Fold::started();
    run.after(Event::Spent { tokens: 70 });
    run.after(Event::Began(Step::Work));
    run.after(Event::Spent { tokens: 30 });
    assert_eq!(run.0.tokens(), 100);
}
