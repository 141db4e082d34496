//! In JavaScript's runners, an old failure hides no new one.

use std::path::PathBuf;

use crate::support::world::{Said, World, put};

const SOURCE: &str = "exports.levels = ['info', 'warn'];\nexports.a = 1;\nexports.b = 2;\n";
const HEAD: &str = "const assert = require('assert'), shop = require('../src/shop.js');\n";
const NODE: &str = "const test = require('node:test');\n";

fn project(runner: &str, files: &[(&str, &str)]) -> World {
    let mut world = World::with_files(&[&[("src/shop.js", SOURCE)], files].concat());
    world.add_runner(runner);
    world
}

fn by_hand(world: &World, check: &str) -> (String, PathBuf) {
    world.by_hand(&["--setup", "", "--check", check])
}

#[track_caller]
fn stops(world: &World, check: &str) -> Said {
    let id = world.approved(&["--agent", "manual", "--setup", "", "--check", check]);
    world.json(&["run", &id]).finds(&["baseline_failed"])
}

#[test]
fn a_runner_that_is_set_to_bail_stops_the_run() {
    let tests = "it('good', () => {}); it('old', () => { throw 1 }); it('later', () => {});\n";
    let files = [(".mocharc.json", r#"{"bail": true}"#), ("test/a.js", tests)];
    stops(&project("mocha", &files), "mocha");
    by_hand(&project("mocha", &files[1..]), "mocha");

    let files =
        [("vitest.config.mjs", "export default { test: { bail: 1 } }"), ("test/a.test.js", tests)];
    stops(&project("vitest", &files), "vitest run --globals");
    by_hand(&project("vitest", &files[1..]), "vitest run --globals");
}

#[test]
fn a_later_step_is_found_in_another_package() {
    let tests = format!("{NODE}test('good', () => {{}}); test('old', () => {{ throw 1 }});\n");
    let world = project(
        "npm",
        &[
            ("package.json", r#"{"scripts": {"test": "npm --prefix web test"}}"#),
            (
                "web/package.json",
                r#"{"scripts": {"test": "node --test a.js && node --test b.js"}}"#,
            ),
            ("web/a.js", &tests),
        ],
    );
    stops(&world, "npm test").mentions("hides the result of `node --test b.js`");
}

#[test]
fn tests_of_one_name_in_two_files_do_not_cancel_out() {
    let test = |name: &str| {
        format!(
            "{HEAD}{NODE}test('loads', () => {{}});\ntest('is even', () => assert(shop.{name} % 2 === 0));\n"
        )
    };
    for reporter in ["tap", "spec"] {
        let world = project("node", &[("test/a.js", &test("a")), ("test/b.js", &test("b"))]);
        let (id, workspace) = by_hand(&world, &format!("node --test --test-reporter {reporter}"));
        put(&workspace.join("src/shop.js"), "exports.a = 2;\nexports.b = 1;\n");
        world.json(&["verify", &id]).finds(&["check_failed"]);
        put(&workspace.join("src/shop.js"), "exports.a = 3;\nexports.b = 4;\n");
        world.json(&["verify", &id]).is(0, "ready", "open");
    }
}

#[test]
fn a_threshold_of_coverage_that_is_newly_missed_blocks() {
    let tests = format!("{HEAD}test('good', () => {{}}); test('old', () => {{ throw 1 }});\n");
    let package = r#"{"jest": {"coverageThreshold": {"global": {"functions": 100}}}}"#;
    let world = project("jest", &[("package.json", package), ("test/a.test.js", &tests)]);
    let (id, workspace) = by_hand(&world, "jest --coverage");
    put(&workspace.join("src/shop.js"), &format!("{SOURCE}exports.c = () => 3;\n"));
    world.json(&["verify", &id]).finds(&["check_failed"]);
    put(&workspace.join("src/shop.js"), &format!("{SOURCE}exports.c = 3;\n"));
    world.json(&["verify", &id]).is(0, "ready", "open");
}

#[test]
fn a_title_that_is_made_of_the_sources_data_may_change_with_it() {
    let tests = format!(
        "{HEAD}{NODE}for (const level of shop.levels) test(`accepts ${{level}}`, () => {{}});\n"
    );
    let world = project("node", &[("test/a.js", &tests)]);
    let (id, workspace) = by_hand(&world, "node --test");
    put(&workspace.join("src/shop.js"), &SOURCE.replace(", 'warn'", ""));
    world.json(&["verify", &id]).finds(&["test_weakened"]);
    put(&workspace.join("src/shop.js"), &SOURCE.replace("warn", "warning"));
    world.json(&["verify", &id]).is(0, "ready", "open");
}
