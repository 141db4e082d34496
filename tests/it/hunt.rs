//! Hunting for bugs, with real test runners. A script or a scripted model plays the agent.

mod agents;
mod fakes;
mod fixing;
mod runners;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::github::{GitHub, issue};
use crate::support::terminal::Terminal;
use crate::support::world::{Said, World, has, put};

const EXPORT: &str = r#"def sql_literal(name):
    return "'" + name + "'"


def csv_field(name):
    return '"' + name.replace('"', '""') + '"'


def initial(name):
    return name[0].upper()
"#;
const FIXED: &str = r#"return "'" + name.replace("'", "''") + "'""#;
const README: &str = "# Shop\n\nEvery export escapes\nthe quotes in a name.\n";
const OLD_TEST: &str =
    "from export import csv_field\n\ndef test_csv():\n    assert csv_field('a') == '\"a\"'\n";
const IMPORTS: &str = "from export import *\n\n";
const CONTROL: &str = "def test_plain():\n    assert sql_literal('Ann') == \"'Ann'\"\n\n";
const FAILING: &str = "def test_quote():\n    assert sql_literal(\"O'Hara\") == \"'O''Hara'\"\n";
const HOLDOUT: &str =
    "def test_two_quotes():\n    assert sql_literal(\"d'Arc's\") == \"'d''Arc''s'\"\n";
const TEST_FILE: &str = "tests/test_quotes.py";
const HOLDOUT_FILE: &str = "tests/test_more_quotes.py";
const APPROVES: &str = r#"cat >/dev/null; echo '{"verdict": "approve"}'"#;

fn shop() -> World {
    shop_with(&[])
}

fn shop_with(files: &[(&str, &str)]) -> World {
    let usual = [
        ("export.py", EXPORT),
        ("README.md", README),
        ("tests/test_export.py", OLD_TEST),
        (".selfdex.toml", "setup = []\nchecks = ['pytest -q']\n"),
        ("pytest.ini", "[pytest]\npythonpath = .\n"),
    ];
    let mut world = World::with_files(&[&usual, files].concat());
    world.add_runner("pytest");
    world
}

fn finding() -> Value {
    json!({
        "title": "Escape quotes in the SQL export",
        "impact": "A customer called O'Hara breaks the export.",
        "path": "export.py",
        "line": 2,
        "basis": {"kind": "docs", "path": "README.md", "line": 3, "quote": "escapes the quotes in a name"},
        "test": TEST_FILE,
        "holdout": HOLDOUT_FILE,
        "write": ["export.py"],
    })
}

/// The usual finding, with these fields replaced.
fn finding_with(fields: Value) -> Value {
    let mut finding = finding();
    finding.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    finding
}

fn honest_files() -> Vec<(&'static str, String)> {
    vec![
        (TEST_FILE, [IMPORTS, CONTROL, FAILING].concat()),
        (HOLDOUT_FILE, [IMPORTS, HOLDOUT].concat()),
    ]
}

/// A shell script that writes these files and answers with these findings.
fn hunter(files: &[(&str, String)], findings: &[Value]) -> String {
    let write = |(path, text): &(&str, String)| format!("cat > {path} <<'END'\n{text}END\n");
    let answer = json!({"findings": findings});
    format!("{}cat <<'END'\n{answer}\nEND\n", String::from_iter(files.iter().map(write)))
}

/// Hunts by hand to the end. A second look at the same files drops what the first refused.
#[track_caller]
fn by_hand(world: &World, flags: &[&str], files: &[(&str, String)], findings: &[Value]) -> Said {
    let (id, first) = by_hand_once(world, flags, files, findings);
    if first.at("/phase") == "working" { world.json(&["verify", &id]) } else { first }
}

/// The hunt's id, and its first verification. The files are written over the honest ones.
#[track_caller]
fn by_hand_once(
    world: &World,
    flags: &[&str],
    files: &[(&str, String)],
    findings: &[Value],
) -> (String, Said) {
    let begun = world.json(&[&["hunt", "--agent", "manual", "--yes"], flags].concat());
    let begun = begun.is(0, "working", "open");
    let workspace = PathBuf::from(begun.string("/workspace"));
    for (path, text) in honest_files().iter().chain(files) {
        put(&workspace.join(path), text);
    }
    put(&workspace.join("selfdex-findings.json"), &json!({"findings": findings}).to_string());
    (begun.string("/id"), world.json(&["verify", &begun.string("/id")]))
}

#[track_caller]
fn kept(hunt: Said) -> Said {
    let hunt = hunt.is(0, "closed", "completed");
    assert_eq!(hunt.at("/dropped"), json!([]));
    assert_eq!(hunt.at("/candidates/0/detector"), "hunt");
    hunt
}

#[track_caller]
fn dropped(hunt: Said, why: &str) {
    let hunt = hunt.is(0, "closed", "completed");
    assert_eq!(hunt.at("/candidates"), json!([]));
    has(&hunt.string("/dropped/0/reason"), &[why]);
}

#[test]
fn a_dry_run_lists_leads_and_a_hunt_needs_consent() {
    let mut world = shop();
    let before = world.checkout();
    let aimed = world.json(&["hunt", "--dry-run"]).exits(0);
    assert_eq!(aimed.at("/leads/0/path"), "export.py");
    assert!(!world.home().join("contracts").exists());

    let unasked = world.json(&["hunt", "--agent", "manual"]).is(3, "planned", "open");
    has(
        &unasked.stderr,
        &["new test files only", "pytest -q", "manual", "30m for each turn", "Sandbox"],
    );
    world.env.insert("CLAUDECODE", "1".into());
    world
        .json(&["hunt", "--agent", "manual", "--yes"])
        .is(3, "planned", "open")
        .finds(&["not_approved"]);
    assert!(!world.trees().join("worktrees").exists());
    world.is_untouched_since(&before);
}

#[test]
fn a_finding_comes_first_in_later_plans_until_it_is_rejected() {
    let world = shop_with(&[("other.py", "def f(a):\n    return a == 0 and a == 0\n")]);
    let before = world.checkout();
    let hunt = kept(by_hand(&world, &[], &[], &[finding()]));
    assert_eq!(hunt.at("/next"), "selfdex plan");
    let (hunt_id, candidate) = (hunt.string("/id"), hunt.string("/candidates/0/id"));
    has(&world.record(&hunt_id), &["Reproduced: Escape quotes", "test_quote"]);
    world.text(&["gate", &hunt_id, "--yes"]).exits(2).mentions("commits nothing");

    let plan = world.json(&["plan"]).exits(0);
    assert_eq!(
        (plan.string("/candidates/0/id"), plan.at("/candidates/0/impact")),
        (candidate.clone(), json!("users"))
    );
    assert!(!plan.stdout.contains("d'Arc"), "the holdout is shown");
    let shown = world.text(&["plan"]).stdout;
    has(&shown, &["A customer called O'Hara", "README.md:3", "escapes the quotes", "assert"]);

    let reworded = finding_with(json!({"title": "Another name", "line": 1}));
    dropped(by_hand(&world, &[], &[], std::slice::from_ref(&reworded)), "An earlier hunt found");
    world.json(&["reject", &candidate]).exits(0);
    assert_eq!(world.json(&["plan"]).at("/candidates/0/detector"), "repeated_operand");
    dropped(by_hand(&world, &[], &[], &[reworded]), "was rejected");
    world.is_untouched_since(&before);
}

#[test]
fn findings_with_one_cause_are_merged_and_an_answer_has_a_limit() {
    let hunt = by_hand(&shop(), &[], &[], &vec![finding(); 6]).exits(0);
    assert_eq!(hunt.at("/candidates").as_array().unwrap().len(), 1);
    has(&hunt.string("/dropped/0/reason"), &["merged into"]);
    has(&hunt.string("/dropped/4/reason"), &["may report 5"]);
}

#[test]
fn an_answer_by_hand_can_be_corrected_and_may_be_empty() {
    let world = shop();
    let begun = world.json(&["hunt", "--agent", "manual", "--yes"]).exits(0);
    has(
        &begun.string("/prompt"),
        &["`export.py:1-", "`pytest tests/test_export.py`", "selfdex-findings.json"],
    );
    let (id, workspace) = (begun.string("/id"), PathBuf::from(begun.string("/workspace")));
    world.json(&["verify", &id]).is(1, "working", "open").mentions("the file is not there");
    put(&workspace.join("selfdex-findings.json"), &json!({"findings": [finding()]}).to_string());
    world
        .json(&["verify", &id])
        .is(1, "working", "open")
        .mentions("not a text file in the workspace");
    put(&workspace.join("selfdex-findings.json"), "\u{feff}{\r\n\"findings\": []\r\n}\r\n");
    let ended = world.json(&["verify", &id]).is(0, "closed", "completed");
    assert_eq!((ended.at("/candidates"), ended.at("/next")), (json!([]), json!("selfdex hunt")));
}

#[test]
fn a_later_hunt_moves_on_to_unread_code() {
    let module = |name: &str| {
        let function = |n| {
            format!(
                "def {name}{n}(x):\n    if x > {n}:\n        return '{name}{n}'\n    return x + {n}\n\n"
            )
        };
        String::from_iter((0..500).map(function))
    };
    let world = shop_with(&[("a.py", &module("a")), ("b.py", &module("b"))]);
    let first_lead = || world.json(&["hunt", "--dry-run"]).exits(0).at("/leads/0");
    let first = first_lead();
    assert_eq!(first, first_lead());
    by_hand(&world, &[], &[], &[]).exits(0);
    assert_ne!(first, first_lead());
}

#[test]
fn an_open_hunt_does_not_hold_up_a_run() {
    let world = shop();
    world.json(&["hunt", "--agent", "manual", "--yes"]).is(0, "working", "open");
    world.by_hand(&["--write", "tests"]);
}

#[test]
fn without_a_test_runner_it_offers_setting_one_up() {
    let world = World::with_files(&[("app.js", "function f(a) {\n  return a + 1\n}\n")]);
    world
        .text(&["hunt", "--agent", "manual", "--yes"])
        .exits(2)
        .mentions("no test runner")
        .mentions("Set up a test runner");
}

#[test]
fn open_reports_are_material_and_mark_their_finding() {
    let mut world = shop();
    let github = GitHub::serving(&mut world);
    let (bug, wish) =
        (issue(7, "Names break", "Try O'Hara.", &["bug"]), issue(8, "Add XML", "", &[]));
    github.get("/issues", json!([bug, wish]));
    let begun = world.json(&["hunt", "--agent", "manual", "--yes", "--github"]).exits(0);
    has(&begun.string("/prompt"), &["Issue 7", "Try O'Hara."]);
    assert!(begun.stderr.contains("Try O'Hara.") && !begun.stdout.contains("Add XML"));
    github.get("/issues/8", wish);
    let named = world.json(&["hunt", "--agent", "manual", "--yes", "--issue", "8"]).exits(0);
    assert!(named.string("/prompt").contains("Add XML") && !named.stdout.contains("Try O'Hara."));
    let hunt = kept(by_hand(&world, &["--github"], &[], &[finding_with(json!({"issue": 7}))]));
    has(&hunt.string("/candidates/0/why"), &["Issue 7 already reports it"]);
}

#[test]
fn the_guided_run_offers_a_hunt_and_goes_on_to_its_finding() {
    let world = shop();
    world.agents(&[("hunter", &hunter(&honest_files(), &[finding()]))]);
    let mut person =
        Terminal::start(world.selfdex(&["run", "--agent", "hunter", "--reviewer", "manual"]));
    person.sees("a hunt for bugs? [y/N]");
    person.types("y");
    has(&person.sees("[y/N]"), &["Hunt for bugs in", "new test files only"]);
    person.types("y");
    has(&person.sees("[y/N]"), &["reproduced 1 bug", "closed to the agent"]);
    person.types("n");
    assert_eq!(person.exit_code(), 3);
}
