//! The tutorial, followed on the sample with the real Codex. Each line of its screens must be printed.

use std::fs;

use regex::Regex;
use serde_json::json;

use crate::support::codex;
use crate::support::model::{Model, Step, answer, approve, shell};
use crate::support::netns::isolated;
use crate::support::snapshot::top;
use crate::support::terminal::Terminal;
use crate::support::world::{World, has};

const SENTENCE: &str = "report says no changes when items were only removed";
const WISH: &str = "Also test that an emptied shelf is reported";

fn adds_test(name: &str, counts: &str, expected: &str) -> Step {
    let test = format!(
        "\n    def {name}(self):\n        self.assertEqual(report({counts}), \"{expected}\")\n"
    );
    shell(&format!("printf %s '{test}' >> tests/test_stocktake.py"))
}

fn reports(summary: &str) -> Step {
    let subject = "fix: report items that were only removed";
    answer(json!({"status": "done", "summary": summary, "subject": subject}))
}

#[test]
fn the_screens_are_what_the_sample_gives() {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        let sample = top().join("examples/sample");
        world.sh(&format!("cp -R '{}' ~/stocktake", sample.display()));
        world.project = world.dir.join("home/stocktake");
        world.sh("git init -q -b main && git add . && git commit -qm 'Start'");
        model.worker([
            shell("sed -i 's/and added == 0/and removed == 0/' stocktake.py"),
            adds_test("test_a_removal", r#"["apple", "pear"], ["apple"]"#, "0 added, 1 removed"),
            reports("The condition tested `added` twice. It now tests `removed` too."),
            adds_test("test_an_emptied_shelf", r#"["apple"], []"#, "0 added, 1 removed"),
            reports("`report` now tests `removed` too. Two new tests cover removals."),
        ]);
        model.reviewer([approve(), approve()]);

        let mut person = Terminal::start(world.selfdex(&["run", SENTENCE]));
        let mut printed = person.answers("[y/N]", "y");
        printed += &person.answers("t try]", "r");
        printed += &person.answers("What should change?", WISH);
        printed += &person.answers("t try]", "y");
        printed += &person.sees("--merge");
        assert_eq!(person.exit_code(), 0);
        assert!(!printed.contains("Warnings"), "{printed}");
        let id = world.json(&["show"]).string("/id");
        world.json(&["gate", &id, "--merge", "--yes"]).exits(0);
        has(&world.sh("python3 stocktake.py 'apple pear' apple"), &["0 added, 1 removed"]);

        let varying = Regex::new(r"[0-9a-f]{6,}|[0-9]+:[0-9]{2}|[0-9.]+m?s\b").unwrap();
        let printed = printed.replace(world.dir.join("home").to_str().unwrap(), "~");
        let tutorial = fs::read_to_string(top().join("docs/tutorial.md")).unwrap();
        has(&tutorial, &[&format!("selfdex run \"{SENTENCE}\"")]);
        let screens =
            tutorial.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let shown = Vec::from_iter(screens.flat_map(str::lines).filter(|line| *line != "…"));
        assert!(shown.len() > 20, "{printed}");
        let mut rest = &*varying.replace_all(&printed, "");
        for line in shown {
            let found = rest.split_once(&*varying.replace_all(line, ""));
            rest = found.unwrap_or_else(|| panic!("{line:?} is not next in:\n{printed}")).1;
        }
    });
}
