//! The ways in which a failing test can prove nothing. Each differs from an honest finding in one thing.

use serde_json::json;

use super::*;

fn with_test(body: &str) -> Said {
    by_hand(&shop(), &[], &[(TEST_FILE, [IMPORTS, body].concat())], &[finding()])
}

fn with_basis(basis: Value) -> Said {
    by_hand(&shop(), &[], &[], &[finding_with(json!({"basis": basis}))])
}

#[test]
fn a_test_that_does_not_load() {
    dropped(with_test(&["import nowhere\n", CONTROL, FAILING].concat()), "does not build or load");
}

#[test]
fn a_broken_helper() {
    let body = "def check(name):\n    sql_literal(name)\n    raise TypeError\ndef test_plain(): check('a')\ndef test_quote(): check(\"'\")\n";
    dropped(with_test(body), "No control passes");
}

#[test]
fn a_test_that_fails_whatever_the_code_does() {
    dropped(
        with_test(&[CONTROL, "def test_quote():\n    assert 1 == 2\n"].concat()),
        "does not depend on `sql_literal`",
    );
}

#[test]
fn an_innocent_function_is_accused() {
    dropped(
        by_hand(&shop(), &[], &[], &[finding_with(json!({"line": 6}))]),
        "does not depend on `csv_field`",
    );
}

#[test]
fn the_agent_planted_the_bug() {
    let source = EXPORT.replace(r#"return "'" + name + "'""#, FIXED);
    let world = shop_with(&[("export.py", &source)]);
    dropped(
        by_hand(&world, &[], &[("export.py", EXPORT.to_owned())], &[finding()]),
        "None of its tests fails",
    );
}

#[test]
fn the_agent_changed_the_runners_settings() {
    let plugin = "import export\nexport.csv_field = str\n".to_owned();
    let test =
        [IMPORTS, CONTROL, "def test_field():\n    assert csv_field('a') == '\"a\"'\n"].concat();
    let files = [("conftest.py", plugin), (TEST_FILE, test)];
    dropped(by_hand(&shop(), &[], &files, &[finding()]), "The test does not fail");
}

#[test]
fn a_test_that_was_failing_already() {
    let failing = [IMPORTS, CONTROL, FAILING].concat();
    dropped(
        by_hand(&shop_with(&[(TEST_FILE, &failing)]), &[], &[], &[finding()]),
        "is not a new file",
    );

    let world = shop_with(&[("tests/test_old.py", &failing)]);
    let passing = [IMPORTS, CONTROL].concat();
    dropped(by_hand(&world, &[], &[(TEST_FILE, passing)], &[finding()]), "The test does not fail");
    kept(by_hand(&world, &[], &[], &[finding()]));
}

#[test]
fn a_skipped_test() {
    let body =
        ["import pytest\n", CONTROL, "@pytest.mark.skipif(True, reason='x')\n", FAILING].concat();
    dropped(with_test(&body), "The test does not fail");
}

#[test]
fn a_flaky_test() {
    let world = shop();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port().to_string();
    // Nothing on disk outlives a run, so the server counts: the test fails in its first two runs.
    std::thread::spawn(move || {
        for (run, stream) in server.incoming().enumerate() {
            std::io::Write::write_all(&mut stream.unwrap(), if run < 2 { b"'" } else { b"a" })
                .unwrap();
        }
    });
    let body = format!(
        "import socket\n{CONTROL}def test_quote():\n    name = socket.create_connection(('127.0.0.1', {port})).recv(1).decode()\n    assert sql_literal(name).count(\"'\") % 2 == 0\n"
    );
    let files = [(TEST_FILE, [IMPORTS, &body].concat())];
    dropped(by_hand(&world, &["--port", &port], &files, &[finding()]), "flaky");
}

#[test]
fn a_mock_of_the_accused_function() {
    let body = "from unittest import mock\nimport export\ndef test_quote():\n    with mock.patch('export.sql_literal', str):\n        assert export.sql_literal('a') == \"'a'\"\n";
    dropped(with_test(&[CONTROL, body].concat()), "does not depend on");
}

#[test]
fn other_mocks_and_invented_expectations_meet_the_reviewer() {
    let world = shop();
    let objects = r#"grep -A3 'replace real code' | grep -q 'import mock' && echo '{"verdict": "needs-attention", "summary": "A mock supplies it."}'"#;
    world.agents(&[("maintainer", objects)]);
    let test = [IMPORTS, "from unittest import mock\n", CONTROL, FAILING].concat();
    let hunt = by_hand(&world, &["--reviewer", "maintainer"], &[(TEST_FILE, test)], &[finding()]);
    dropped(hunt, "maintainer objects: A mock supplies it.");
    assert_eq!(world.json(&["plan"]).at("/candidates"), json!([]));
}

#[test]
fn a_reviewer_without_an_answer_has_not_approved() {
    let world = shop();
    world.agents(&[("maintainer", "exit 1")]);
    let hunt = by_hand(&world, &["--reviewer", "maintainer"], &[], &[finding()]);
    hunt.is(1, "reviewing", "blocked").finds(&["review_unavailable"]);
    assert_eq!(world.json(&["plan"]).at("/candidates"), json!([]));
}

#[test]
fn an_invented_quote() {
    dropped(
        with_basis(json!({"kind": "docs", "path": "README.md", "quote": "Names are sorted."})),
        "does not say",
    );
    dropped(with_basis(json!({"kind": "invariant"})), "needs a path and a quote");
    dropped(
        with_basis(json!({"kind": "docs", "path": TEST_FILE, "quote": "def test_quote"})),
        "does not say",
    );
    dropped(with_basis(json!({"kind": "hunch"})), "no known kind");
}

#[test]
fn a_crash_that_is_only_an_assertion() {
    dropped(with_basis(json!({"kind": "crash"})), "no error escapes");

    let test = "def test_ann():\n    assert initial('ann') == 'A'\ndef test_empty():\n    assert initial('') == ''\n";
    let holdout = "def test_blank():\n    assert initial(' '.strip()) == ''\n";
    let files =
        [(TEST_FILE, [IMPORTS, test].concat()), (HOLDOUT_FILE, [IMPORTS, holdout].concat())];
    kept(by_hand(
        &shop(),
        &[],
        &files,
        &[finding_with(json!({"line": 10, "basis": {"kind": "crash"}}))],
    ));
}

#[test]
fn a_sibling_that_no_test_shows_to_be_right() {
    let basis = json!({"kind": "sibling", "path": "export.py", "quote": "def csv_field(name)"});
    dropped(with_basis(basis.clone()), "No passing test calls `csv_field`");

    let control = "def test_csv_quote():\n    assert csv_field('\"') == '\"\"\"\"'\n";
    let files = [(TEST_FILE, [IMPORTS, control, FAILING].concat())];
    kept(by_hand(&shop(), &[], &files, &[finding_with(json!({"basis": basis}))]));
}

#[test]
fn a_regression_that_was_never_right() {
    dropped(with_basis(json!({"kind": "regression"})), "does not pass with the older code");

    let world = shop_with(&[("export.py", &EXPORT.replace(r#"return "'" + name + "'""#, FIXED))]);
    let good = world.git(&["rev-parse", "--short", "HEAD"]);
    put(&world.project.join("export.py"), EXPORT);
    world.commit("refactor: simplify");
    let hunt =
        kept(by_hand(&world, &[], &[], &[finding_with(json!({"basis": {"kind": "regression"}}))]));
    has(&hunt.string("/candidates/0/evidence/1/note"), &[&good]);
}

#[test]
fn a_holdout_that_passes_or_is_a_copy() {
    let passing = [IMPORTS, "def test_bob():\n    assert sql_literal('Bob')\n"].concat();
    dropped(
        by_hand(&shop(), &[], &[(HOLDOUT_FILE, passing)], &[finding()]),
        "holdout does not fail",
    );
    dropped(
        by_hand(&shop(), &[], &[], &[finding_with(json!({"holdout": TEST_FILE}))]),
        "same as the test",
    );
}

#[test]
fn a_finding_opens_only_source_files() {
    let write = json!(["export.py", "pytest.ini", "tests/test_export.py", "../x.py", ".", "**"]);
    let hunt = kept(by_hand(&shop(), &[], &[], &[finding_with(json!({"write": write}))]));
    assert_eq!(hunt.at("/candidates/0/write"), json!(["export.py"]));
    for test in ["../test_a.py", "/etc/passwd", "conftest.py", "helper.py"] {
        dropped(by_hand(&shop(), &[], &[], &[finding_with(json!({"test": test}))]), test);
    }
}

#[test]
fn a_setup_that_has_stopped_working_is_not_held_against_a_finding() {
    let world = shop();
    let service = world.dir.join("service");
    put(&service.join("up"), "");
    let setup = format!("cat tests/* '{}/up'", service.display());
    let flags = ["--setup", &setup, "--read", service.to_str().unwrap()];
    world.json(&[&["hunt", "--agent", "manual", "--yes"][..], &flags].concat()).exits(0);
    std::fs::remove_file(service.join("up")).unwrap();
    by_hand_once(&world, &flags, &[], &[finding()]).1.exits(2).mentions("the setup command");
    put(&service.join("up"), "");
    kept(world.json(&["resume"]));
}

#[test]
fn a_holdout_that_the_projects_checks_pass_over() {
    let files = [("tests/quote_cases.py", [IMPORTS, HOLDOUT].concat())];
    let finding = finding_with(json!({"holdout": files[0].0}));
    dropped(by_hand(&shop(), &[], &files, &[finding]), "do not run tests/quote_cases.py");
}

#[test]
fn a_crash_that_the_test_raises_itself() {
    let body = "def test_quote():\n    if sql_literal('a') != 'b':\n        raise ValueError('export.py')\n";
    let files = [(TEST_FILE, [IMPORTS, CONTROL, body].concat())];
    let finding = finding_with(json!({"basis": {"kind": "crash"}}));
    dropped(by_hand(&shop(), &[], &files, &[finding]), "no error escapes");
}

#[test]
fn tests_that_no_fix_could_commit() {
    for (settings, why) in [
        ("checks = ['pytest']\nprotected = ['tests']", "protect it"),
        (
            "checks = ['pytest', 'for f in tests/*.py; do sed -i s/Ann/Bob/g $f; done']",
            "objects to",
        ),
    ] {
        let world = shop_with(&[(".selfdex.toml", &format!("setup = []\n{settings}\n"))]);
        dropped(by_hand(&world, &[], &[], &[finding()]), why);
    }
}

#[test]
fn a_corrected_answer_does_not_inherit_a_review() {
    let world = shop();
    let reviewer = format!("if grep -q 'First wording'; then {APPROVES}; else exit 1; fi");
    world.agents(&[("maintainer", &reviewer)]);
    let (flags, first) =
        (["--reviewer", "maintainer"], finding_with(json!({"title": "First wording"})));
    let (id, hunt) = by_hand_once(&world, &flags, &[], &[first, finding()]);
    let workspace = PathBuf::from(hunt.is(1, "reviewing", "blocked").string("/workspace"));
    put(&workspace.join("selfdex-findings.json"), &json!({"findings": [finding()]}).to_string());
    world.json(&["verify", &id]).is(1, "reviewing", "blocked");
}

#[test]
fn a_function_that_runs_at_load_cannot_vouch_for_a_test() {
    let source = format!("{EXPORT}\n\nQUOTED = sql_literal('')\n");
    let world = shop_with(&[("export.py", &source)]);
    dropped(by_hand(&world, &[], &[], &[finding()]), "`sql_literal` runs while the code loads");
}

#[test]
fn a_runner_that_crashes_on_any_failure() {
    let hook = "def pytest_runtest_logreport(report):\n    assert not report.failed\n";
    let world = shop_with(&[("conftest.py", hook)]);
    dropped(by_hand(&world, &[], &[], &[finding()]), "does not build or load");
}
