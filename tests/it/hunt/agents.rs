//! Each kind of agent as the hunter.

use super::*;
use crate::mcp::client::{Client, Protocol, agree};
use crate::support::codex;
use crate::support::model::{self, Caller, Model, answer, approve, done, shell, write};
use crate::support::netns::isolated;

fn hunting_steps() -> Vec<model::Step> {
    let files = honest_files().into_iter().map(|(path, text)| write(path, &text));
    files.chain([answer(json!({"findings": [finding()]}))]).collect()
}

#[test]
fn codex_goes_from_a_hunt_to_a_commit() {
    isolated(|| {
        let (world, model) = (shop(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        let before = world.checkout();
        model.worker(hunting_steps()).reviewer([approve()]);
        let hunt = kept(world.json(&["hunt", "--yes"]));
        assert_eq!(hunt.at("/tokens"), 4 * model::TOKENS_PER_CALL);
        has(&model.last_call(Caller::Reviewer).prompt(), &["maintainer", "O'Hara", "d'Arc"]);

        let paid = model.calls().len();
        let id = world.json(&["plan"]).exits(0).string("/contract/id");
        world.json(&["approve", &id, "--yes"]).exits(0);
        assert_eq!(model.calls().len(), paid);

        let search = format!(
            "grep -rh \"Arc.s\" '{}'; git log --all -p | grep \"Arc.s\"",
            world.dir.display()
        );
        let fixed = EXPORT.replace(r#"return "'" + name + "'""#, FIXED);
        model
            .worker([shell(&search), write("export.py", &fixed), done("Escaped.")])
            .reviewer([approve()]);
        world.json(&["run", &id]).is(0, "ready", "open");
        assert!(!model.last_call(Caller::Worker).mentions("d'Arc"));
        let branch =
            world.json(&["gate", &id, "--yes"]).is(0, "closed", "completed").string("/branch");
        assert_eq!(
            world.git(&["log", "-1", "--format=%s", &branch]),
            "fix: escape quotes in the SQL export"
        );
        has(&world.git(&["diff", "main", &branch]), &["O'Hara", "d'Arc", FIXED]);
        world.gained_only_commits_since(&before);
    });
}

#[test]
fn claude_and_gemini_hunt_and_argue_against_a_finding() {
    isolated(|| {
        for agent in ["claude", "gemini"] {
            let (mut world, model) = (shop(), Model::start());
            world.add_claude(&model);
            world.add_gemini(&model);
            model.worker(hunting_steps()).reviewer([approve()]);
            let hunt = kept(world.json(&["hunt", "--yes", "--agent", agent, "--reviewer", agent]));
            has(&hunt.string("/candidates/0/reasons/user_value"), &[agent]);
        }
    });
}

#[test]
fn a_stopped_hunt_resumes_without_paying_for_a_finished_step() {
    isolated(|| {
        let (world, model) = (shop(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        model.worker([model::say("I found some.")]);
        let id = world
            .json(&["hunt", "--yes"])
            .is(1, "working", "blocked")
            .finds(&["agent_failed"])
            .string("/id");

        model.worker(hunting_steps()).reviewer([model::usage_limit()]);
        world.json(&["resume", &id]).is(1, "reviewing", "blocked");
        has(&model.last_call(Caller::Worker).prompt(), &["did not end with its findings"]);
        let turns = model.calls_by(Caller::Worker).len();
        model.reviewer([approve()]);
        let resumed = kept(world.json(&["resume", &id]));
        assert!(!resumed.stderr.contains("reproducing"));
        assert_eq!(model.calls_by(Caller::Worker).len(), turns);
    });
}

#[test]
fn several_agents_share_the_leads() {
    let world = shop_with(&[(
        "cart.py",
        "def total(prices):\n    if prices:\n        return sum(prices)\n",
    )]);
    let (finds, finds_none) = (hunter(&honest_files(), &[finding()]), hunter(&[], &[]));
    let script = format!(
        "leads=$(grep -o '^- `[a-z]*.py:' | sort -u)\ncase $leads in\n*cart*export*) exit 1;;\n*export*)\n{finds};;\n*)\n{finds_none};;\nesac"
    );
    world.agents(&[("one", &script), ("two", &script), ("critic", APPROVES)]);
    let hunt = kept(world.json(&[
        "hunt",
        "--yes",
        "--agent",
        "one",
        "--agent",
        "two",
        "--reviewer",
        "critic",
    ]));
    has(&hunt.stderr, &["one hunts", "two hunts", "reports 1 finding", "reports 0 findings"]);
}

#[test]
fn a_linters_objection_goes_back_to_the_agent_once() {
    let untidy =
        [(TEST_FILE, [IMPORTS, CONTROL, FAILING, "# XXX\n"].concat()), honest_files().remove(1)];
    let first_turn = hunter(&untidy, &[finding()]);
    for (tidying, is_kept) in [(hunter(&honest_files(), &[]), true), (hunter(&[], &[]), false)] {
        let world = shop_with(&[(
            ".selfdex.toml",
            "setup = []\nchecks = ['pytest', '! grep -r XXX tests']\n",
        )]);
        world.agents(&[(
            "hunter",
            &format!("if grep -q '# XXX'; then\n{tidying}else\n{first_turn}fi"),
        )]);
        let hunt = world.json(&["hunt", "--yes", "--agent", "hunter", "--reviewer", "manual"]);
        assert_eq!(hunt.at("/repairs"), 1);
        if is_kept {
            kept(hunt);
        } else {
            dropped(hunt, "objects to");
        }
    }
}

#[test]
fn through_mcp_a_hunt_starts_only_behind_a_form() {
    let world = shop();
    world.agents(&[("hunter", &hunter(&honest_files(), &[finding()]))]);
    let mut client = Client::acting(&world, Protocol::Session);
    let plan = client.call("plan", json!({}));
    assert!(
        plan["next_tool"].is_null() && plan["guidance"].as_str().unwrap().contains("Offer a hunt")
    );

    let request = json!({"agent": "hunter", "reviewers": ["manual"]});
    let declined = client.call_asking("hunt", request.clone(), |_| json!({"action": "decline"}));
    assert_eq!(declined["findings"][0]["code"], "not_approved");
    assert!(!world.trees().join("worktrees").exists());

    let mut hunt = client.call_asking("hunt", request, agree);
    while hunt["status"] == "open" {
        hunt = client.call("status", json!({"id": hunt["id"]}));
    }
    assert_eq!(
        (&hunt["candidates"][0]["detector"], &hunt["next_tool"]["name"]),
        (&json!("hunt"), &json!("selfdex_plan"))
    );
}

#[test]
fn a_hunt_that_runs_out_of_tokens_keeps_what_it_reproduced() {
    isolated(|| {
        let (world, model) = (shop(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        model.worker(hunting_steps()).reviewer([shell("true"), shell("true"), approve()]);
        let budget = (4 * model::TOKENS_PER_CALL).to_string();
        let hunt =
            world.json(&["hunt", "--yes", "--max-tokens", &budget]).is(1, "closed", "failed");
        has(&hunt.string("/candidates/0/reasons/user_value"), &["No reviewer argued"]);
        assert_eq!(hunt.at("/next"), "selfdex plan");
        assert_eq!(world.json(&["plan"]).at("/candidates/0/detector"), "hunt");
    });
}
