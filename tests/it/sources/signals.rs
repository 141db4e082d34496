use std::fs;
use std::path::Path;

use serde_json::json;

use super::{CART, from, shop};
use crate::support::world::{Said, World, has, put};

fn plan_with(world: &World, report: impl AsRef<[u8]>) -> Said {
    let file = world.dir.join("report");
    fs::write(&file, report).unwrap();
    world.json(&["plan", "--limit", "50", "--signals", file.to_str().unwrap()])
}

const FAILURE: &str = r#"<testsuites><testsuite name="pytest">
<testcase classname="tests.test_cart.CartTest" name="test_empty"><failure message="None != 0"/></testcase>
<testcase classname="tests.test_cart.CartTest" name="test_later"><skipped/></testcase>
<testcase classname="tests.test_cart.CartTest" name="test_sum"><flakyFailure message="once"/></testcase>
<testcase classname="tests.test_gone" name="test_old"><error/></testcase>
</testsuite></testsuites>"#;

#[test]
fn each_sample_report_gives_its_task_in_the_sample_project() {
    let (world, examples) = (World::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"));
    for (report, detector, evidence) in [
        ("junit.xml", "failing_test", "tests/test_stocktake.py"),
        ("lint.sarif", "alert", "stocktake.py"),
        ("results.json", "alert", "stocktake.py"),
        ("lcov.info", "untested_function", "stocktake.py"),
        ("cobertura.xml", "untested_function", "stocktake.py"),
    ] {
        let mut command =
            world.selfdex(&["plan", "--format", "json", "--limit", "50", "--project-root"]);
        command
            .arg(examples.join("sample"))
            .arg("--signals")
            .arg(examples.join("signals").join(report));
        let found = from(&Said::of(&mut command).exits(0), detector);
        assert_eq!(found.len(), 1, "{report}");
        assert_eq!(found[0]["evidence"][0]["path"], evidence, "{report}");
    }
}

#[test]
fn a_failing_test_is_proved_by_going_from_red_to_green() {
    let failing = "import unittest\nfrom src.cart import total\n\nclass CartTest(unittest.TestCase):\n    def test_empty(self):\n        self.assertEqual(total([]), 0)\n";
    let world = shop(&[("tests/test_cart.py", failing)]);
    let plan = plan_with(&world, FAILURE).exits(0).mentions("Left out 1");
    assert_eq!(plan.at("/contract/task/title"), "Make test_empty pass");
    assert_eq!(plan.at("/contract/write"), json!(["src/cart.py", "tests/test_cart.py"]));
    assert_eq!(plan.at("/contract/proof"), "red-green");

    let utf16: Vec<u8> =
        format!("\u{feff}{FAILURE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(plan_with(&world, utf16).at("/contract/id"), plan.at("/contract/id"));

    let id = world.approved(&["--from", &plan.string("/contract/id"), "--agent", "manual"]);
    let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
    put(&Path::new(&workspace).join("src/cart.py"), &CART.replace("None", "0"));
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn only_alerts_that_stand_in_this_commit_count_and_none_opens_a_zone() {
    let world = shop(&[
        ("vendor/lib.py", "x\n"),
        (".github/workflows/ci.yml", "on: push\n"),
        ("src/a b.py", "x\n"),
    ]);
    let result = |uri: &str, line: u32, extra: serde_json::Value| {
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        let mut result = json!({"ruleId": "R1", "message": {"text": "Unsafe."}, "locations": [{"physicalLocation": place}]});
        result.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        result
    };
    let results = [
        result("file:///D:/a/shop/src/a%20b.py", 1, json!({})),
        result("src/cart.py", 1, json!({"suppressions": [{"kind": "inSource"}]})),
        result("src/cart.py", 2, json!({"baselineState": "absent"})),
        result("src/cart.py", 3, json!({"kind": "pass"})),
        result("src/cart.py", 99, json!({})),
        result("vendor/lib.py", 1, json!({})),
        result("../../.env", 1, json!({})),
        result(".github/workflows/ci.yml", 1, json!({})),
    ];
    let driver = json!({"name": "lint", "rules": [{"id": "R1", "properties": {"security-severity": "8.1"}}]});
    let plan = plan_with(
        &world,
        json!({"runs": [{"tool": {"driver": driver}, "results": results}]}).to_string(),
    )
    .exits(0);
    let found = from(&plan, "alert");
    let brief = Vec::from_iter(
        found
            .iter()
            .map(|task| json!([task["evidence"][0]["path"], task["verdict"], task["write"][0]])),
    );
    assert_eq!(
        json!(brief),
        json!([
            ["src/a b.py", "strong", "src/a b.py"],
            [".github/workflows/ci.yml", "split", null]
        ])
    );
    assert_eq!(
        (plan.at("/contract/proof"), plan.at("/contract/allow")),
        (json!("checks"), json!([]))
    );
}

#[test]
fn a_recorded_command_is_never_run_or_made_a_check() {
    let world = shop(&[]);
    let report = json!({"results": [
        {"tool": "mypy", "command": "touch ran", "exit_code": 1, "stdout": "src/cart.py:3: error: returns None", "stderr": ""},
        {"tool": "pylint", "command": "touch ran", "exit_code": 127, "stdout": "", "stderr": "not found"},
        {"tool": "black", "command": "touch ran", "exit_code": 0, "stdout": "src/receipt.py is fine", "stderr": ""},
    ]});
    let plan = plan_with(&world, report.to_string()).exits(0);
    assert_eq!(from(&plan, "failed_command").len(), 1);
    assert_eq!(plan.at("/contract/task/evidence/0/text"), "return None");
    assert!(!plan.stdout.contains("touch ran") && !world.project.join("ran").exists());
}

#[test]
fn an_uncovered_function_is_a_task_once_it_has_needed_fixing() {
    let world = shop(&[]);
    let lcov = |hits| {
        format!("SF:/ci/shop/src/cart.py\nDA:1,1\nDA:2,{hits}\nDA:3,0\nDA:4,0\nend_of_record\n")
    };
    let found = |report: String| from(&plan_with(&world, report).exits(0), "untested_function");
    assert_eq!(found(lcov(0))[0]["verdict"], "defer");

    for value in ["0", "0.0"] {
        put(&world.project.join("src/cart.py"), &CART.replace("None", value));
        world.git(&["commit", "-qm", "fix: total of nothing", "src/cart.py"]);
    }
    let task = &found(lcov(0))[0];
    assert_eq!(
        (&task["verdict"], &task["write"]),
        (&json!("strong"), &json!(["tests/test_cart.py"]))
    );
    has(&task.to_string(), &["`total`", "total of nothing"]);
    assert!(found(lcov(0) + &lcov(1)).is_empty());
}

#[test]
fn a_report_that_cannot_be_trusted_is_refused_with_its_cause() {
    let world = shop(&[]);
    let deep_json = format!(r#"{{"results": [{{"tool": "t", "stdout": {}"#, "[".repeat(100_000));
    for (report, cause) in [
        ("", "empty"),
        ("hello", "no known format"),
        ("{}", "neither"),
        ("<html/>", "<html>"),
        (&FAILURE[..90], "cannot read the report"),
        ("SF:a.py\nDA:1,0\n", "cut short"),
        ("SF:a.py\nDA:one\nend_of_record", "line 2"),
        (&"<testsuite a='/>'>".repeat(100_000), "nested"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite/>", "entities"),
        (&deep_json, "recursion"),
    ] {
        plan_with(&world, report).exits(2).mentions(cause);
    }
    fs::File::create(world.project.join("huge")).unwrap().set_len(1 << 30).unwrap();
    for (file, cause) in
        [("huge", "too large"), ("src", "regular file"), ("absent", "No such file")]
    {
        world.text(&["plan", "--signals", file]).exits(2).mentions(cause);
    }
}
