//! Selfdex as a person meets it: installed, in Codex's own terminal interface.

use serde_json::json;

use crate::support::codex;
use crate::support::model::{Caller, Model, Step, approve, done, say, shell, tool, write};
use crate::support::netns::isolated;
use crate::support::tmux::Tmux;
use crate::support::world::{Said, World, has};

const FAULTY: &str = "def quiet(added, removed):\n    return added == 0 and added == 0\n";

fn selfdex(name: &str, arguments: serde_json::Value) -> Step {
    tool(Some("mcp__selfdex"), name, &arguments)
}

fn answers(codex: &Tmux<'_>, text: &str) {
    codex.types(text);
    codex.presses("Enter");
}

#[test]
#[ignore = "types into an agent's terminal; `.ci/run` runs it"]
fn a_task_is_planned_approved_run_revised_and_committed_from_the_tui() {
    isolated(|| {
        let (world, model) = (World::with_files(&[("src/report.py", FAULTY)]), Model::start());
        let trusted = format!("[projects.{}]\ntrust_level = 'trusted'\n", json!(world.project));
        let _offline = codex::write_host_config(&world.dir.join("home/.codex"), &model, &trusted);
        world.json(&["install", "--yes"]).exits(0);
        let id = world.json(&["plan"]).string("/contract/id");
        let before = world.checkout();

        let codex = Tmux::start(&world, &["codex", "--no-daemon", "--no-alt-screen"]);
        codex.sees("Hooks need review");
        codex.presses_until("Down", "› 2. Trust");
        codex.presses_until("Enter", "Ask Codex");

        model.host([selfdex("selfdex_plan", json!({})), say("One task. Shall I?")]);
        codex.types("@selfdex");
        // The skill of the same name is listed too, and is selected if it was found first.
        if !codex.sees("selfdex-local").contains("› selfdex  selfdex-local") {
            codex.presses("Up");
        }
        codex.presses("Tab");
        answers(&codex, "read this project and choose the next safe task");
        codex.sees("One task. Shall I?");
        has(&model.last_call(Caller::Host).tool_outputs()[0], &["src/report.py", &id[..8]]);

        // The trusted guard stops the shell; only the form can approve.
        model.host([
            shell(&format!("selfdex approve {id} --yes")),
            selfdex("selfdex_approve", json!({"id": id})),
            say("Approved."),
        ]);
        answers(&codex, "go on");
        let approval = format!("approve {}", &id[..8]);
        has(&codex.sees(&approval), &["src/report.py", "sends the code to its model provider"]);
        world.json(&["status", &id]).is(0, "planned", "open");
        answers(&codex, &approval);
        codex.sees("Approved.");
        let call = model.last_call(Caller::Host);

        has(&call.tool_outputs()[1], &["blocked"]);

        model.host([
            selfdex("selfdex_run", json!({"id": id})),
            selfdex("selfdex_status", json!({"id": id})),
        ]);
        model.host([say("Ready.")]);
        model.worker([
            write("src/report.py", &FAULTY.replace("and added", "and removed")),
            done("Fixed."),
        ]);
        model.reviewer([approve()]);
        answers(&codex, "run it");
        codex.sees("Ready.");

        let wish = "Take the two counts in the other order";
        model.host([
            selfdex("selfdex_revise", json!({"id": id, "text": wish})),
            selfdex("selfdex_status", json!({"id": id})),
            selfdex("selfdex_gate", json!({"id": id})),
            say("Committed."),
        ]);
        let swapped = FAULTY.replace("return added", "return removed");
        model.worker([write("src/report.py", &swapped), done("Swapped.")]).reviewer([approve()]);
        answers(&codex, "swap the counts, and commit it");
        let revision = format!("revise {}", &id[..8]);
        has(&codex.sees(&revision), &["Add this to the task?", wish]);
        answers(&codex, &revision);
        let form = codex.sees(&format!("commit {}", &id[..8]));
        has(&form, &["src/report.py (modified, +1 -1)", "codex: approve"]);
        let words =
            regex::Regex::new(r"commit [0-9a-f]{8} [0-9a-f]{6}").unwrap().find(&form).unwrap();
        answers(&codex, words.as_str());
        codex.sees("Committed.");

        let branch = world.json(&["status", &id]).is(0, "closed", "completed").string("/branch");
        has(&world.git(&["show", &format!("{branch}:src/report.py")]), &["return removed"]);
        has(&model.last_call(Caller::Reviewer).prompt(), &[wish]);
        world.gained_only_commits_since(&before);
        has(&world.json(&["doctor"]).exits(0).stdout, &["the guard is trusted"]);
    });
}

#[test]
fn a_dollar_mention_loads_the_skill() {
    isolated(|| {
        let (world, model) = (World::new(), Model::start());
        let _offline = codex::write_host_config(&world.dir.join("home/.codex"), &model, "");
        world.json(&["install", "--yes"]).exits(0);
        for (prompt, loads) in [("go on", false), ("$selfdex go on", true)] {
            model.host([say("Yes.")]);
            Said::of(&mut world.command("codex", &["exec", prompt])).exits(0);
            assert_eq!(
                model.last_call(Caller::Host).mentions("Plan first, always"),
                loads,
                "{prompt}"
            );
        }
    });
}
