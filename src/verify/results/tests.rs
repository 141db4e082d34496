use super::*;

fn read(output: &str) -> TestResults {
    let mut console = Console::default();
    output.lines().for_each(|line| console.read_line(line));
    console.finish(None)
}

fn passed(results: &TestResults) -> Vec<&str> {
    results.listing.passed.iter().flat_map(|passed| passed.keys()).map(String::as_str).collect()
}

/// Reads a recorded console, of a run that wrote `report` at `path`.
fn with_report(output: &str, path: &str, report: &str) -> TestResults {
    let scratch = tempfile::tempdir().unwrap();
    let reports = Reports::new(scratch.path(), scratch.path(), None).unwrap();
    crate::sys::fs::write_below(scratch.path(), path, report).unwrap();
    let mut console = Console::default();
    output.lines().for_each(|line| console.read_line(line));
    console.finish(Some(&reports))
}

macro_rules! recorded {
    ($name:literal) => {
        include_str!(concat!("../../../tests/fixtures/runners/", $name))
    };
}

#[test]
fn a_tap_file_that_fails_along_with_its_test_has_loaded() {
    let output = "# Subtest: test/a.test.js\n    # Subtest: auth\n        not ok 1 - refuses\n        ok 2 - logs\n        1..2\n    \
                  not ok 1 - auth # time=2ms\n    1..1\nnot ok 1 - test/a.test.js # time=9ms\n1..1\n# { total: 2, pass: 1, fail: 1 }";
    assert_eq!(
        Vec::from_iter(read(output).failed.into_keys()),
        ["test/a.test.js > auth > refuses"]
    );
}

#[test]
fn go_names_each_test_with_its_package() {
    let results = read(recorded!("go.txt"));
    let [a, b] = ["a", "b"].map(|package| format!("example.test/shop/{package} > "));
    assert_eq!(
        passed(&results),
        [format!("{a}TestOk"), format!("{a}TestTable/good"), format!("{b}TestOk")]
    );
    assert_eq!(
        Vec::from_iter(results.failures()),
        [format!("{a}TestTable"), format!("{a}TestTable/bad_one: a_test.go:7: got 5")]
    );
    assert_eq!(results.listing.skipped[&format!("{a}TestSkip")], "a_test.go:4: no database");
    assert_eq!((results.ran, results.explain_failure()), (Some(3), true));
}

#[test]
fn ctest_does_not_count_a_skip_as_a_pass() {
    let results = read(recorded!("ctest.txt"));
    assert_eq!(
        (passed(&results), Vec::from_iter(results.failures())),
        (vec!["ok"], vec!["bad: Failed".to_owned()])
    );
    assert_eq!((results.ran, results.listing.skipped.len()), (Some(2), 1));
}

#[test]
fn maven_and_gradle_are_read_from_their_reports() {
    for (console, folder, report, failed) in [
        (
            recorded!("maven.txt"),
            "target/surefire-reports",
            recorded!("maven.xml"),
            "adds(String, String)[1]",
        ),
        (recorded!("gradle.txt"), "build/test-results/test", recorded!("gradle.xml"), "[1] a, b"),
    ] {
        let results = with_report(console, &format!("{folder}/TEST-CalcTest.xml"), report);
        assert_eq!(Vec::from_iter(results.failed.keys()), [&format!("CalcTest > {failed}")]);
        assert!(results.failures().all(|failure| failure.ends_with("expected: <a> but was: <b>")));
        assert_eq!((passed(&results).len(), results.listing.skipped.len()), (2, 1));
        assert!(results.explain_failure() && !results.is_disputed);
        assert_eq!(read(console).failed.len(), 1);
    }
}

#[test]
fn without_a_report_the_console_names_the_failures() {
    for (output, name, ran) in [
        (
            "test src/lib.rs - f (line 9) ... FAILED\nerror: doctest failed, to rerun",
            "src/lib.rs - f",
            None,
        ),
        (
            "  FAIL [   0.01s] (2/3) app a::b\n Summary [ 0.1s] 3 tests run: 2 passed, 1 failed",
            "app > a::b",
            Some(3),
        ),
        (
            "FAILED t/a.py::test_x[a - b] - assert 1\n== 1 failed, 7 passed, 2 skipped in 1s ==",
            "t/a.py::test_x[a - b]",
            Some(8),
        ),
        (
            "SUBFAILED(i=1) t.py::T::test_sub - AssertionError\n1 failed, 1 passed in 0.07s",
            "t.py::T::test_sub",
            Some(2),
        ),
        (
            "FAIL: test_x (t.Case.test_x)\nRan 4 tests in 0.1s\nFAILED (failures=1, skipped=1)",
            "test_x (t.Case.test_x)",
            Some(3),
        ),
        ("    --- FAIL: TestA/sub (0.00s)\nFAIL\tpkg/doc\t0.2s", "pkg/doc > TestA/sub", None),
        (
            "not ok 2 - adds # time=12ms\nnot ok 3 - later # TODO\n# pass 5\n# fail 1",
            "adds",
            Some(6),
        ),
        (
            "rspec ./spec/a_spec.rb:3 # shop adds\n3 examples, 1 failure, 1 pending",
            "spec/a_spec.rb > shop adds",
            Some(2),
        ),
        (
            "  1) Failure:\nshop#test_0001_adds [test/a.rb:8]:\n3 runs, 3 assertions, 1 failures, 0 errors, 1 skips",
            "shop > adds",
            Some(2),
        ),
        (
            "Failure: test_a(T)\n3 tests, 2 assertions, 1 failures, 0 errors, 0 pendings, 1 omissions, 0 notifications",
            "T > test_a",
            Some(2),
        ),
        (
            ".FR 3 / 3 (100%)\nThere was 1 failure:\n1) A\\T::testA\nThere was 1 risky test:\n1) A\\T::testB\n\
             Tests: 3, Assertions: 2, Failures: 1, Risky: 1.",
            "A.T > testA",
            Some(3),
        ),
        ("ok 1 greets\nnot ok 2 adds\n1..2", "adds", Some(2)),
        (
            "  ● Console\n  ● adds\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total",
            "adds",
            Some(2),
        ),
        (
            " FAIL  a.test.ts > sum > adds\n Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)",
            "a.test.ts > sum > adds",
            Some(3),
        ),
        (
            "    1) adds\n  1 passing (5ms)\n  1 pending\n  1 failing\n\n  1) sum\n       adds:\n     Error:",
            "sum > adds",
            Some(2),
        ),
    ] {
        let results = read(output);
        assert_eq!(Vec::from_iter(results.failed.keys()), [name], "{output}");
        assert_eq!((results.ran, results.explain_failure()), (ran, true), "{output}");
    }
}

#[test]
fn a_suite_that_was_cut_short_or_counts_more_than_it_names_explains_nothing() {
    let cargo = "test a ... FAILED\nerror: test failed, to rerun pass `--lib`";
    for output in [
        "No module named pytest",
        "FAILED a.py::t\n!!!! stopping after 1 failures !!!!",
        "FAILED a.py::t\n1 failed, 1 error in 0.1s",
        "--- FAIL: TestA (0s)\nFAIL\tpkg/b [build failed]",
        "--- FAIL: TestA (0s)\nFAIL\tpkg/a\t0.1s\nFAIL\tpkg/b\t0.1s",
        "not ok 1 - a\n1..2",
        ".F\nThere was 1 failure:\n1) T::testA\nTests: 2, Assertions: 2, Failures: 1.",
        "[ RUN      ] Shop.Crashes",
        cargo,
    ] {
        assert!(!read(output).explain_failure(), "{output}");
    }
    assert!(read(&format!("{cargo}\nerror: 1 target failed:")).explain_failure());
}

#[test]
fn a_second_failure_under_a_known_name_is_new() {
    let once = "--- FAIL: TestA (0s)\n";
    assert_eq!(read(&once.repeat(2)).failures_not_in(&read(once)), ["TestA"]);
    assert!(read(once).failures_not_in(&read(once)).is_empty());
}

#[test]
fn no_mixture_of_real_lines_makes_a_reader_panic_or_list_a_pass_that_is_not_counted() {
    let all = [
        recorded!("go.txt"),
        recorded!("ctest.txt"),
        recorded!("maven.txt"),
        recorded!("gradle.txt"),
        recorded!("dotnet.txt"),
        recorded!("meson.txt"),
    ]
    .concat()
        + "test a ... ok\n---- a stdout ----\ntest result: ok. 1 passed\nt (m.C) ... ok\nFAIL: t (m.C)\nRan 1 test in 1s\nOK\n\
           # Subtest: é\n    not ok 1 - é\n1..18446744073709551615\n# pass 1\na.js:\n(fail) é\n 1 pass\n  1 failing\n  1) é:\n";
    let (lines, mut random) = (Vec::from_iter(all.lines()), fastrand::Rng::with_seed(13));
    for _ in 0..300 {
        let output =
            Vec::from_iter((0..random.usize(..40)).map(|_| lines[random.usize(..lines.len())]));
        let results = read(&output.join("\n"));
        assert!(results.ran.is_some() || results.listing.passed.is_none(), "{output:?}");
    }
}

#[test]
fn a_test_is_known_by_its_title() {
    for (name, expected) in [
        ("tests/test_a.py::T::test_x[a.b/c > d]", "test_x"),
        ("test_x (tests.T.test_x) (i=1)", "test_x"),
        ("shop > tests::adds", "adds"),
        ("example.test/shop > TestAdd/two", "TestAdd"),
        ("a.CalcTest > adds(String, String)[1]", "adds"),
        ("Tests.CalcTest > testRows with data set #1", "testRows"),
        ("spec/a_spec.rb > Calc > #add > adds (twice)", "adds (twice)"),
        ("a.test.js > sum > adds 1.5 (twice)", "adds 1.5 (twice)"),
    ] {
        assert_eq!(title(name), expected);
    }
}

#[test]
fn commands_are_asked_to_name_every_test() {
    let scratch = tempfile::tempdir().unwrap();
    let request = Reports::new(scratch.path(), scratch.path(), None).unwrap().request;
    for (command, expected) in [
        ("go test ./...", "go test -v ./..."),
        ("cd a && python3 -m unittest", "cd a && python3 -m unittest -v"),
        ("python -m unittest discover -s tests", "python -m unittest discover -v -s tests"),
        ("./manage.py test app", "./manage.py test -v 2 app"),
        ("go test -v ./...", "go test -v ./..."),
        ("cargo test", "cargo test"),
        ("sh -c 'go test'", "sh -c 'go test'"),
        ("cmake --build ctest && ctest -j2", "cmake --build ctest && ctest -V -j2"),
        (
            "cd phpunit && A=1 vendor/bin/phpunit",
            "cd phpunit && A=1 vendor/bin/phpunit --log-junit",
        ),
        ("php artisan test", "php artisan test --log-junit"),
    ] {
        let folder = text::shell_word(&request.path("XXXXXX")).to_string();
        let report = format!(r#"="$(mktemp -d {folder})"/phpunit.xml"#);
        assert_eq!(request.command(command).replace(&report, ""), expected);
    }
}

#[test]
fn dotnet_is_read_from_its_report() {
    let results = with_report(recorded!("dotnet.txt"), "reports/a.trx", recorded!("dotnet.trx"));
    assert_eq!(passed(&results), ["Shop.CalcTests > Adds"]);
    assert_eq!(
        Vec::from_iter(results.failures()),
        ["Shop.CalcTests > Rows(a: 1.5): Assert.Equal() Failure: Values differ"]
    );
    assert_eq!(results.listing.skipped["Shop.CalcTests > Later"], "no database");
    assert!(results.explain_failure() && !results.is_disputed);
    let console = read(recorded!("dotnet.txt"));
    assert_eq!((console.ran, console.failed.len()), (Some(2), 1));
}

#[test]
fn meson_names_a_failure_once() {
    let results = read(recorded!("meson.txt"));
    assert_eq!((passed(&results), results.listing.skipped.len()), (vec!["s / ok"], 2));
    assert_eq!(Vec::from_iter(&results.failed), [(&"s:unit / is bad".to_owned(), &1)]);
}

#[test]
fn one_more_failed_assertion_in_a_failing_program_is_a_new_failure() {
    let with = |failures: usize| {
        let output = "1: t.cpp:3: FAILED:\n".repeat(failures);
        read(&format!("Test project /a\n{output}1/1 Test #1: unit ...***Failed    0.01 sec"))
    };
    assert_eq!(with(2).failures_not_in(&with(1)), ["unit"]);
    assert!(with(2).failures_not_in(&with(2)).is_empty());
}
