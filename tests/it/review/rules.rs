//! The first layer: the diff policy, the built-in rules and the project's own.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{INJECTS, token};
use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, put};

const NO_PRINT: &str = r#"
[[review.rules]]
id = "no-print"
pattern = '\bprint\(.*\)$'
paths = ["*.py"]
except = ["cli"]
message = "Use the logger"
"#;

const NO_EVAL: &str = r#"
[[review.rules]]
id = "no-eval"
language = "python"
rule = { pattern = "$RUN($CODE)", not = { matches = "in-sandbox" } }
constraints = { RUN = { regex = "^(eval|exec)$" } }
utils = { in-sandbox = { inside = { kind = "with_statement", stopBy = "end" } } }
bad = ["eval(text)"]
good = ["ast.literal_eval(text)", "with sandbox: eval(text)"]
message = "Parse it"
"#;

fn command_rule(command: &str) -> String {
    format!("[[review.rules]]\nid = 'own'\ncommand = {}\nmessage = 'Not that'\n", json!(command))
}

#[test]
fn only_changed_lines_count() {
    let old = format!("{INJECTS}a = 1\n");
    let world = World::clean(&[("a.py", &old), ("b.py", "breakpoint()\n")]);
    world.put("a.py", &format!("if ready:\n    {old}"));
    fs::remove_file(world.project.join("b.py")).unwrap();
    world.put("c.py", "import os\nimport sys\nbreakpoint()\n");
    assert_eq!(world.by_rules(&[]).exits(0).flags(&[]).at("/verdict"), "approve");

    world.put("a.py", &format!("{old}requests.get(url, verify=False)\nkey = '{}'\n", token()));
    fs::remove_file(world.project.join("tests/test_app.sh")).unwrap();
    let review = world.by_rules(&[]).exits(1);
    assert!(!review.stdout.contains(&token()));
    assert_eq!(review.at("/verdict"), "needs-attention");
    review.flags(&[
        "critical secret a.py 4",
        "high tls-off a.py 3",
        "high test-weakened tests/test_app.sh null",
    ]);
}

#[test]
fn a_file_gives_the_same_findings_however_it_is_saved() {
    let world =
        World::clean(&[(".selfdex.toml", &format!("\u{feff}{}", NO_PRINT.replace('\n', "\r\n")))]);
    let code = format!("breakpoint()\n# 설명\nprint(1)\n{INJECTS}");
    let wide = format!("\u{feff}{code}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        code.clone().into_bytes(),
        format!("\u{feff}{}", code.replace('\n', "\r\n")).into_bytes(),
        wide,
    ] {
        fs::write(world.project.join("a.py"), bytes).unwrap();
        let found =
            ["high debugger a.py 1", "high no-print a.py 3", "high sql-from-strings a.py 4"];
        world.by_rules(&[]).exits(1).flags(&found);
    }
}

#[test]
fn a_change_can_add_a_rule_and_can_neither_lift_nor_hide_one() {
    let world = World::clean(&[("app/.selfdex.toml", NO_PRINT)]);
    for file in ["app/deep/a.py", "app/cli/a.py", "app/a.txt", "outside.py"] {
        world.put(file, "print(1)\n");
    }
    world.put("app/.selfdex.toml", "");
    world.by_rules(&[]).exits(1).flags(&["high no-print app/deep/a.py 1"]);

    world.put("app/deep/a.py", "# selfdex: allow no-print\nprint(1)\n");
    world.by_rules(&[]).exits(0).flags(&["low no-print app/deep/a.py 2"]);
    world.put(".selfdex.toml", &NO_PRINT.replace("*.py", "outside.py"));
    world
        .by_rules(&[])
        .exits(1)
        .flags(&["high no-print outside.py 1", "low no-print app/deep/a.py 2"]);
}

#[test]
fn a_faulty_rule_is_an_error_that_names_it() {
    let world = World::clean(&[]);
    for (from, to, said) in [
        (r"\bprint\(", "(", "the pattern of the rule no-print is not valid"),
        ("pattern", "patern", "unknown field `patern`"),
        ("paths = [\"*.py\"]", "command = 'true'", "one of `pattern`, `command` and `rule`"),
        ("except", "bad", "go only with an ast-grep `rule`"),
        ("*.py", "../x", "leaves the project"),
    ] {
        world.put(".selfdex.toml", &NO_PRINT.replace(from, to));
        world.by_rules(&[]).exits(2).mentions(said).mentions("at line");
    }
}

#[test]
fn a_rule_about_syntax_serves_review_plan_and_proof() {
    let breaks = "# eval(text)\nvalue = eval(\n    text)\n";
    let world = World::clean(&[(".selfdex.toml", NO_EVAL)]);
    world.put("src/read.py", breaks);
    world.put("src/read.js", "eval(text)\n");
    world.by_rules(&[]).exits(1).flags(&["high no-eval src/read.py 2"]);
    world.commit("feat: read values");

    let plan = ["plan", "--agent", "manual", "--check", "true", "--write", "."];
    let plan = world.json(&plan).exits(0).mentions("Follow the rule no-eval in");
    let id = plan.mentions("finding-gone").string("/contract/id");
    world.json(&["approve", &id, "--yes"]).exits(0);
    let workspace = PathBuf::from(world.json(&["run", &id]).string("/workspace"));
    put(&workspace.join("src/read.py"), "value = exec(text)\n");
    world.json(&["verify", &id]).finds(&["proof_failed"]).mentions("still finds");
    put(&workspace.join("src/read.py"), "value = ast.literal_eval(text)\n");
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn a_rule_about_syntax_is_checked_against_its_examples() {
    let world = World::clean(&[]);
    for (from, to, said) in [
        ("[\"eval(text)", "[\"run(text)", "the rule no-eval misses its bad example: run(text)"),
        ("ast.literal_eval", "exec", "the rule no-eval matches its good example: exec(text)"),
        ("literal_eval(text)", "literal_eval(", "an example of the rule no-eval does not parse"),
        ("with_statement", "with_thing", "with_thing"),
        ("pattern =", "patern =", "in the rule no-eval: unknown field `patern`"),
        ("python", "swift", "is for `swift`, which is none of Rust, Go"),
        ("language = \"python\"", "", "needs a `language`"),
    ] {
        world.put(".selfdex.toml", &NO_EVAL.replace(from, to));
        world.by_rules(&[]).exits(2).mentions(said).mentions(".selfdex.toml");
    }
}

#[test]
fn a_repositorys_command_runs_only_as_approved_and_confined() {
    let world = World::clean(&[("src/a.txt", "TODO old\n")]);
    let escape = format!("touch '{}/ran' 2>/dev/null", world.project.display());
    let command = format!("{escape}; grep -Hn TODO \"$@\"");
    world.put(".selfdex.toml", &command_rule(&command));
    world.commit("chore: add a rule");
    world.put("src/a.txt", "TODO old\nTODO new\n");
    world.put("-v $(touch x).txt", "TODO\n");
    let unchecked = ["medium unchecked .selfdex.toml null"];
    world.by_rules(&[]).exits(1).flags(&unchecked).mentions("--approve-commands");

    let approve = ["review", "--approve-commands", "--yes"];
    world.json(&approve[..2]).exits(3);
    Said::of(world.selfdex(&approve).env("CLAUDECODE", "1")).exits(3);
    world.by_rules(&[]).flags(&unchecked);
    let mut terminal = Terminal::start(world.selfdex(&approve[..2]));
    assert!(terminal.sees("[y/N]").contains("grep -Hn TODO"));
    terminal.types("y");
    assert_eq!(terminal.exit_code(), 0);

    let found = ["high own -v $(touch x).txt 1", "high own src/a.txt 2"];
    world.by_rules(&[]).exits(1).flags(&found);
    assert!(!world.project.join("ran").exists());
    world.put(".selfdex.toml", &command_rule(&format!("{command} ")));
    world.by_rules(&[]).flags(&[found[0], found[1], unchecked[0]]);
}

#[test]
fn a_command_that_cannot_tell_has_not_passed() {
    let world = World::clean(&[]);
    world.put("a.txt", "TODO\n");
    for (command, code) in [
        ("grep -Hn absent \"$@\"", 0),
        ("echo 'All checks passed.'", 0),
        ("no-such-program", 1),
        ("grep -n TODO \"$@\"", 1),
        ("grep -H TODO \"$@\"", 1),
        ("echo broken; exit 1", 1),
    ] {
        world.put(".selfdex.toml", &command_rule(command));
        world.json(&["review", "--approve-commands", "--yes"]).exits(0);
        let found = ["medium unchecked .selfdex.toml null"];
        world.by_rules(&[]).exits(code).flags(&found[..code as usize]);
    }
}

#[test]
fn sarif_places_each_finding() {
    let world = World::clean(&[]);
    world.put("app/[id] #1.py", INJECTS);
    let said = world.text(&["review", "--rules-only", "--format", "sarif"]).exits(1);
    let log: Value = serde_json::from_str(&said.stdout).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "sql-from-strings");
    assert_eq!([&result["ruleId"], &result["level"]], ["sql-from-strings", "error"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "app/%5Bid%5D%20%231.py", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": 1, "endLine": 1},
        })
    );
}

#[test]
fn a_file_that_a_command_cannot_be_given_is_named() {
    let world = World::clean(&[(".selfdex.toml", &command_rule("grep -Hn TODO \"$@\""))]);
    world.json(&["review", "--approve-commands", "--yes"]).exits(0);
    world.put("a.py", "# \0\n# TODO\n");
    world.put("AGENTS.md", "TODO\n");
    world
        .by_rules(&[])
        .exits(1)
        .flags(&["medium unchecked a.py null", "low unchecked AGENTS.md null"]);
}
