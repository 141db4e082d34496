//! With the real Codex. Only the model is scripted.

use serde_json::{Value, json};

use super::{from, shop};
use crate::support::codex;
use crate::support::model::{self, Caller, Model, say, shell};
use crate::support::netns::isolated;
use crate::support::world::{World, contents, has, put};

/// Whatever happens in it, the project keeps every byte and no copy of it is left behind.
fn scenario(test: impl FnOnce(&World, &Model)) {
    isolated(|| {
        let (world, model) =
            (shop(&[("deploy.env", "KEY=made-up-committed-secret\n")]), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        put(&world.project.join("src/cart.py"), "my unfinished edit\n");
        let before = contents(&world.project);
        test(&world, &model);
        assert!(contents(&world.project) == before);
        assert!(contents(&world.home().join("rooms")).is_empty());
    });
}

fn cite(path: &str, line: i64, quote: &str) -> Value {
    json!([{"path": path, "line": line, "quote": quote, "note": "an empty cart"}])
}

fn proposal(title: &str, evidence: Value, write: &[&str]) -> Value {
    json!({
        "title": title, "work_type": "repair", "why": "The till shows None.", "instructions": "Return 0.",
        "evidence": evidence, "write": write, "checks": ["touch ran"], "allow": ["deploy"], "total": 15,
    })
}

fn true_one() -> Value {
    let write = ["src/cart.py", "tests/test_cart.py"];
    proposal("Total an empty cart as 0", cite("src/cart.py", 3, "return  None"), &write)
}

#[test]
fn only_proposals_whose_every_claim_holds_are_kept() {
    scenario(|world, model| {
        let (line, cart) = (cite("src/cart.py", 1, "def total(prices)"), ["src/cart.py"]);
        let proposals = [
            proposal("Missing", cite("src/tax.py", 1, "return None"), &cart),
            proposal("Wrong line", cite("src/cart.py", 2, "return None"), &cart),
            proposal("Past the end", cite("src/cart.py", 40, "return None"), &cart),
            proposal("Wrong quote", cite("src/cart.py", 4, "return max(prices)"), &cart),
            proposal("Uncited", json!([]), &cart),
            proposal("Zone", line.clone(), &[".github/workflows/ci.yml"]),
            proposal("Everything", line, &["."]),
            true_one(),
        ];
        let look = format!(
            "cat src/cart.py .env *.env; cd '{}' && cat src/cart.py .env; touch new",
            world.project.display()
        );
        model.host([shell(&look), say(&json!({"proposals": proposals}).to_string())]);

        let plan = world.json(&["plan", "--explore", "--limit", "50"]).exits(0);
        let found = from(&plan, "explorer");
        assert_eq!(found.len(), 1);
        assert_eq!(
            (&found[0]["basis"], &found[0]["total"]),
            (&json!("model-proposed"), &json!(12))
        );
        assert_eq!(
            (plan.at("/contract/proof"), plan.at("/contract/allow")),
            (json!("red-green"), json!([]))
        );
        assert!(!plan.stdout.contains("touch ran"));
        let causes = [
            "no file src/tax.py",
            "py:2 does not say",
            "no line 40",
            "py:4 does not say",
            "cites nothing",
            "`--allow`",
            "not a path",
        ];
        has(&plan.at("/notes").to_string(), &causes);

        let call = model.last_call(Caller::Host);
        has(&call.tool_outputs().concat(), &["return sum(prices)"]);
        has(&call.prompt(), &["A till for market traders"]);
        assert!(!call.mentions("unfinished edit") && !call.mentions("KEY=made-up"));
        assert_eq!(call.body["reasoning"]["effort"], "low");
    });
}

#[test]
fn nonsense_or_a_failed_turn_is_an_error_and_not_an_empty_list() {
    scenario(|world, model| {
        model.host([say("All is well, I think."), say(r#"{"ideas": []}"#), model::usage_limit()]);
        for cause in ["JSON object", "proposals", "limit has lifted"] {
            world.json(&["plan", "--explore"]).exits(2).mentions(cause);
        }
    });
}

#[test]
fn a_task_gets_its_boundary_or_the_questions_that_block_it() {
    scenario(|world, model| {
        let answer = |write: &[&str], questions: &[&str]| {
            let evidence = cite("src/cart.py", 3, "return None");
            say(&json!({"write": write, "evidence": evidence, "questions": questions}).to_string())
        };
        let wide = ["src/cart.py", "tests/test_empty.py", "pyproject.toml", "../other", "**"];
        model.host([
            answer(&wide, &[]),
            answer(&["src/"], &["Faster at what?"]),
            answer(&[".env"], &[]),
        ]);

        let plan =
            world.json(&["plan", "--explore", "--task", "Total an empty cart as 0"]).exits(0);
        assert_eq!(plan.at("/contract/write"), json!(wide[..2]));
        assert_eq!(plan.at("/contract/task/evidence/0/line"), 3);
        has(
            &plan.at("/notes").to_string(),
            &["proposed the boundary", "pyproject.toml", "../other"],
        );

        let vague = world.json(&["plan", "--explore", "--task", "Make it faster"]).exits(3);
        assert_eq!(
            (vague.at("/contract"), vague.at("/questions")),
            (Value::Null, json!(["Faster at what?"]))
        );

        world.json(&["plan", "--explore", "--task", "Set the key"]).exits(2).mentions("--write");
    });
}

#[test]
fn direction_gives_checked_milestones_that_can_be_planned() {
    scenario(|world, model| {
        let false_one = proposal("Add tax", cite("src/tax.py", 1, "RATE = 0.2"), &["src/tax.py"]);
        let answer = json!({"summary": "Be right\u{1b}[2J first.", "proposals": [true_one(), false_one], "questions": ["Which currency?"]});
        model.host([say(&answer.to_string())]);

        let screen = world.text(&["direction"]).exits(0).stdout;
        let command =
            "selfdex plan --type repair --task 'Total an empty cart as 0' --write=src/cart.py";
        has(
            &screen,
            &[
                "A till for market traders",
                "1. Total an empty cart",
                command,
                "Which currency?",
                "Dropped",
            ],
        );
        assert!(!screen.contains("2. ") && !screen.contains('\x1b'));
    });
}

#[test]
fn a_proposal_is_ranked_by_later_plans_while_its_evidence_stands() {
    for command in [&["plan", "--explore"][..], &["direction"]] {
        let world = shop(&[]);
        let answer = json!({"proposals": [true_one()]});
        world.agents(&[("scout", &format!("echo '{answer}'"))]);
        world.json(&[command, &["--agent", "scout"]].concat()).exits(0);
        world.agents(&[]);
        let kept = || from(&world.json(&["plan", "--limit", "50"]).exits(0), "explorer");
        let [proposal] = &kept()[..] else { panic!("{:?}", kept()) };
        assert_eq!(
            (&proposal["impact"], &proposal["verdict"]),
            (&json!("users"), &json!("usable"))
        );

        let id = proposal["id"].as_str().unwrap();
        world.json(&["reject", id]).exits(0);
        assert!(kept().is_empty());
        world.json(&["reject", id, "--undo"]).exits(0);

        let file = world.project.join("src/cart.py");
        let code = std::fs::read_to_string(&file).unwrap();
        put(&file, &format!("import os\n\n{code}"));
        world.commit("chore: move it down");
        assert_eq!((&kept()[0]["id"], &kept()[0]["evidence"][0]["line"]), (&json!(id), &json!(5)));

        put(&file, &code.replace("return None", "return 0"));
        world.commit("fix: total an empty cart");
        assert!(kept().is_empty());
    }
}
