use super::*;
use crate::analysis::fixture::Project;
use crate::analysis::{Cache, Files, MAX_FILE_BYTES, Selection, Target};
use crate::contract::Boundary;
use crate::plan::{RefutationOutcome, Verdict};
use crate::store::Context;
use crate::sys::Stop;

pub type Tree<'a> = &'a [(&'a str, &'a str)];

const REPEAT: &str = "def empty(a, b):\n    return a == 0 and a == 0\n";
const COPIES: &str = "def test_a():\n    assert f(1)\ndef test_b():\n    assert f(1)\n";
const PACKAGE: &str = r#"{"name": "site", "scripts": {"build": "tsc"}}"#;

/// The candidates and the notes of a scan that has the environment of `project`.
fn survey(
    project: &Project,
    target: &Target,
    ignore: Option<Boundary>,
) -> (Vec<Candidate>, Vec<String>) {
    let files = Files::read(target).unwrap();
    let context = Context::new(None, project.env.clone(), Stop::default()).unwrap();
    let selection = Selection::of(&files).ignoring(ignore);
    let survey = Survey::new(target, &files, &selection, Cache::default(), &context).unwrap();
    (candidates(&survey, true), survey.notes())
}

/// The candidates of one detector.
pub fn found_in(project: &Project, detector: &str) -> Vec<Candidate> {
    let (found, _) = survey(project, &project.target(), None);
    found.into_iter().filter(|candidate| candidate.detector == detector).collect()
}

fn scan_ignoring(project: &Project, ignore: Option<Boundary>) -> (Vec<Candidate>, Vec<String>) {
    let (mut found, notes) = survey(project, &project.target(), ignore);
    // No fixture has CI.
    found.retain(|candidate| candidate.detector != "tests_without_ci");
    (found, notes)
}

fn scan(files: Tree<'_>) -> Vec<Candidate> {
    scan_ignoring(&Project::folder(files), None).0
}

/// Scans `files` in a repository that once had `old/run.sh` and `gone.py`.
fn scan_after_deletion(files: Tree<'_>) -> Vec<Candidate> {
    let project = Project::committed(&[("old/run.sh", ""), ("gone.py", "")]);
    project.git(&["rm", "-q", "old/run.sh", "gone.py"]);
    project.write(files);
    project.commit("Tidy up");
    scan_ignoring(&project, None).0
}

fn places(candidates: &[Candidate]) -> Vec<String> {
    let places = candidates.iter().map(|candidate| candidate.evidence[0].place());
    places.collect()
}

#[test]
fn a_deleted_path_counts_most_on_a_line_that_runs() {
    let found = scan_after_deletion(&[
        ("Cargo.toml", "# See old/run.sh.\n"),
        ("ci/a.sh", "set -e\nsh ../old/run.sh\n"),
        ("ci/b.sh", "python3 ./gone.py && echo done\n"),
    ]);
    assert_eq!(places(&found), ["Cargo.toml:1", "ci/a.sh:2", "ci/b.sh:1"]);
    assert_eq!([found[0].verdict, found[1].verdict], [Verdict::Usable, Verdict::Strong]);
    assert!(found[1].evidence[0].note.contains("(Tidy up)"));
    assert_eq!(found[1].evidence[0].text.as_deref(), Some("sh ../old/run.sh"));
}

#[test]
fn a_deleted_path_may_be_named_rightly() {
    let cases: [Tree<'_>; 15] = [
        &[("Makefile", "all:\n\tgit archive --prefix=gone.py/ HEAD")],
        &[("Dockerfile", "FROM base\nRUN sh old/run.sh")],
        &[("Dockerfile", "FROM base\nCOPY --from=build old/run.sh /run.sh")],
        &[("a.sh", "sh never/existed.sh")],
        &[("a.sh", "sh old/run.sh"), (".gitignore", "/old/")],
        &[("ci/a.sh", "sh old/run.sh"), ("ci/old/run.sh", "")],
        &[("a.sh", "cd sub\nsh old/run.sh"), ("sub/old/run.sh", "")],
        &[("a.sh", "generate > old/run.sh\nsh old/run.sh")],
        &[("a.sh", "cp new.sh old/run.sh")],
        &[("a.sh", "rm -f other old/run.sh")],
        &[("a.sh", "if [ -f old/run.sh ]; then sh old/run.sh; fi")],
        &[("a.sh", "curl https://example.com/old/run.sh $DIR/old/run.sh")],
        &[("Makefile", "gone.py: gone.in\n\tgenerate\nall: gone.py")],
        &[(".github/workflows/a.yml", "# As in old/run.sh")],
        &[("README.md", "```\nold/run.sh:1: a match\n```")],
    ];
    for files in cases {
        assert_eq!(scan_after_deletion(files), [], "{files:?}");
    }
    let copied = scan_after_deletion(&[("Dockerfile", "FROM base\nCOPY old/run.sh /run.sh")]);
    assert_eq!(places(&copied), ["Dockerfile:2"]);
}

#[test]
fn a_stale_entry_in_a_filter_counts_only_with_a_successor() {
    let ignore = ("codecov.yml", "ignore:\n  - docs\n  - gone.py\n");
    let include = ("pyproject.toml", "include = [\n  \"gone.py\",\n]\n");
    assert_eq!(scan_after_deletion(&[ignore, include]), []);
    let moved = scan_after_deletion(&[include, ("_gone.py", "")]);
    assert_eq!(places(&moved), ["pyproject.toml:2"]);
    let loaded = scan_after_deletion(&[("tasks.yml", "include:\n  - gone.py\n")]);
    assert_eq!(places(&loaded), ["tasks.yml:2"]);
}

#[test]
fn a_repeated_operand_may_be_fixed_with_its_own_test() {
    let found = scan(&[
        ("app/stock.py", REPEAT),
        ("tests/test_stock.py", "assert p.x == p.x"),
        ("app/other/pyproject.toml", ""),
        ("app/other/test_stock.py", ""),
    ]);
    assert_eq!(places(&found), ["app/stock.py:2"]);
    assert_eq!(found[0].write, ["app/stock.py", "tests/test_stock.py"]);
    assert_eq!(found[0].subject, "fix: correct the repeated operand in stock.py");
}

#[test]
fn a_copied_test_cites_both_tests_and_may_change_its_snapshots() {
    let copies = "it('a', () => { expect(f()).toMatchSnapshot() })\n\
                  it('b', () => { expect(f()).toMatchSnapshot() })\n";
    let found = scan(&[
        ("a.test.js", copies),
        ("__snapshots__/a.test.js.snap", ""),
        ("connection.py", COPIES),
    ]);
    assert_eq!(places(&found), ["a.test.js:2"]);
    assert_eq!(found[0].evidence[1].place(), "a.test.js:1");
    assert_eq!(found[0].write, ["a.test.js", "__snapshots__/a.test.js.snap"]);
}

#[test]
fn a_missing_script_is_looked_up_where_the_reader_would_be() {
    for (readme, line) in [
        ("Run `npm run dev`.", 1),
        ("```sh\n$ cd web\n$ npm run lint\n```", 3),
        ("    npm run --workspace site lint", 1),
        ("```\nCI=1 make docs  # slow\n```", 2),
    ] {
        let found = scan(&[
            ("README.md", readme),
            ("package.json", r#"{"scripts": {"lint": "eslint"}}"#),
            ("web/package.json", PACKAGE),
            ("Makefile", "all:\n\tcc a.c\n"),
        ]);
        assert_eq!(places(&found), [format!("README.md:{line}")], "{readme}");
    }
}

#[test]
fn a_command_may_be_right_or_not_ours_to_judge() {
    for readme in [
        "`npm run --workspace site build`, `npm --prefix web run build`",
        "In the web folder, run `npm run build`.",
        "`npm run dev --if-present`, `npm run <script>`, `yarn run tsc`",
        "```\ncd my-app\nnpm run dev\n```",
        "```\nnpm create site\nnpm run dev\n```",
        "```js\nnpm run dev\n```",
        "`npm run test:<name>`",
        "```\ncd <your app>\nnpm run dev\n```",
        "`make docs`",
        "```\njust run it\n```",
    ] {
        let found = scan(&[
            ("README.md", readme),
            ("package.json", "{}"),
            ("web/package.json", PACKAGE),
            ("Makefile", "include rules.mk\n"),
            ("justfile", "build:\n  cc a.c\n"),
        ]);
        assert_eq!(found, [], "{readme}");
    }
}

#[test]
fn a_moved_link_is_given_the_way_to_its_file() {
    let found = scan(&[("docs/a.md", "See\n[it](안내%20글.md#top)."), ("guide/안내 글.md", "")]);
    assert_eq!(places(&found), ["docs/a.md:2"]);
    assert!(found[0].evidence[0].note.ends_with("../guide/안내 글.md"));
    assert_eq!(found[0].subject, "docs: fix the link to 안내 글.md");
}

#[test]
fn a_link_that_looks_broken_may_not_have_moved() {
    let cases: [Tree<'_>; 10] = [
        &[("a.md", "[x](b.md)")],
        &[("a.md", "[x](b.md)"), ("x/b.md", ""), ("y/b.md", "")],
        &[("a.md", "[x](/b.md) [y](../../b.md)"), ("x/b.md", "")],
        &[("a.md", "[x](b)"), ("b.md", ""), ("bin/b", "")],
        &[("a.md", "[x](lost/README.md)"), ("README.md", "")],
        &[("docs/a.md", "[x](b.md)"), ("docs/.gitignore", "b.md"), ("x/b.md", "")],
        &[("docs/a.md", "![x](b.png)"), ("docs/.vitepress/c", ""), ("docs/public/b.png", "")],
        &[("docs/x/a.md", "[x](y/b.md)"), ("mkdocs.yml", ""), ("docs/y/b.md", "")],
        &[("kit/a.md", "[x](b.md) [y](c.md) [z](d.md)"), ("b.md", "")],
        &[("CHANGELOG.md", "[x](b.md)"), ("x/b.md", "")],
    ];
    for files in cases {
        assert_eq!(scan(files), [], "{files:?}");
    }
}

#[test]
fn an_id_outlasts_moved_lines_and_partial_fixes_but_not_a_whole_one() {
    let three_copies = format!("{COPIES}def test_c():\n    assert f(1)\n");
    for (path, broken, half_fixed, fixed) in [
        ("a.sh", "old/run.sh\ngone.py", "\n# gone.py", "x/b.md"),
        ("a.py", "a or a\nb or b", "\na or b\nc or c", "a or b"),
        ("test_a.py", &three_copies, &three_copies.replacen('1', "2", 1), ""),
        ("a.md", "`npm run x`\n`npm run y`", "\n`npm run y`", "`npm run build`"),
        ("a.md", "[b](b.md) [c](c.md)", "[b](x/b.md)\n[c](y/c.md)", "[c](x/c.md)"),
    ] {
        let ids = |text| -> Vec<String> {
            let files = [(path, text), ("package.json", PACKAGE), ("x/b.md", ""), ("x/c.md", "")];
            scan_after_deletion(&files).into_iter().map(|candidate| candidate.id).collect()
        };
        let before = ids(broken);
        assert_eq!(before.len(), 1, "{broken}");
        assert_eq!(ids(half_fixed), before, "{half_fixed}");
        assert_eq!(ids(fixed), [""; 0], "{fixed}");
    }
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let scan_as = |encode: fn(&str) -> String| {
        let texts =
            [REPEAT, COPIES, "[b](b.md)\n\n```\nnpm run dev\n```\n", PACKAGE, ""].map(encode);
        let paths = ["가.py", "test_가.py", "가.md", "package.json", "x/b.md"];
        scan(&Vec::from_iter(paths.into_iter().zip(texts.iter().map(String::as_str))))
    };
    let clean = scan_as(str::to_owned);
    assert_eq!(clean.len(), 4);
    assert_eq!(scan_as(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
}

#[test]
fn only_files_that_the_project_maintains_give_tasks() {
    let project = Project::folder(&[
        ("ours.py", REPEAT),
        ("vendor/a.py", REPEAT),
        ("tests/fixtures/a.py", REPEAT),
        ("marked.py", &format!("# @generated\n{REPEAT}")),
        ("api/a.py", REPEAT),
        (".gitattributes", "api/** linguist-generated=true"),
        ("legacy/a.py", REPEAT),
        ("huge.py", &REPEAT.repeat(MAX_FILE_BYTES / REPEAT.len() + 1)),
    ]);
    let (found, notes) = scan_ignoring(&project, Some(Boundary::new(["legacy"]).unwrap()));
    assert_eq!(places(&found), ["ours.py:2"]);
    assert_eq!(notes, ["Skipped 1 file (larger than 1 MiB): huge.py"]);
}

#[test]
fn no_part_of_a_secret_reaches_a_candidate() {
    let operand = format!("the_token_that_the_caller_gave == 'ghp_{}'", "a1".repeat(18));
    let found = scan(&[("a.py", &format!("ok = {operand} or {operand}"))]);
    assert_eq!(found.len(), 1);
    assert!(!serde_json::to_string(&found).unwrap().contains("a1a1"));
}

#[test]
fn a_plan_names_the_languages_that_it_cannot_read() {
    let notes = |paths: &str| {
        let files = Vec::from_iter(paths.split(' ').map(|path| (path, "")));
        scan_ignoring(&Project::committed(&files), None).1
    };
    assert_eq!(
        notes("a.ex App.swift tests/AppTests.swift vendor/b.scala c.py"),
        ["Selfdex cannot read the code in Swift (2 files), Elixir (1 file)."]
    );
    assert!(notes("a.rb b.kt c.css README.md").is_empty());
}

#[test]
fn the_sample_project_has_its_three_faults() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample");
    let target = Target { base: None, ..Target::locate(sample.as_ref()).unwrap() };
    let (found, _) = survey(&Project::folder(&[]), &target, None);
    let detectors: Vec<&str> = found.iter().map(|candidate| candidate.detector.as_str()).collect();
    assert_eq!(detectors, ["repeated_operand", "copied_test", "moved_link"]);
}

#[test]
fn a_licence_a_crates_input_and_an_exported_name_are_no_tasks() {
    assert_eq!(scan(&[("LICENSE", ""), ("docs/a.md", "[terms](LICENSE)")]), []);
    assert_eq!(scan(&[("Cargo.toml", ""), ("resources/a.py", REPEAT)]), []);
    assert_eq!(scan(&[("resources/a.py", REPEAT)]).len(), 1);
    assert_eq!(
        scan_after_deletion(&[("package.json", r#"{"exports": {"./old/run.sh": "x"}}"#)]),
        []
    );
}

#[test]
fn a_detector_that_is_gone_proves_nothing() {
    let origin = |detector: &str, items| Origin {
        detector: detector.to_owned(),
        candidate: String::new(),
        basis: crate::contract::Basis::Detected,
        items,
    };
    let (link, removed) = (origin("moved_link", vec![]), origin("unused_function", vec![]));
    assert!(require(&link).is_ok() && require(&origin(Origin::BUNDLE, vec![link.clone()])).is_ok());
    assert!(require(&origin(Origin::BUNDLE, vec![link, removed.clone()])).is_err());
    let refusal = require(&removed).unwrap_err();
    assert!(refusal.to_string().contains("`unused_function`, which has been removed"));
}

/// The one candidate that a detector finds in these files.
fn only(detector: &str, files: Tree<'_>) -> Candidate {
    let found = found_in(&Project::folder(files), detector);
    let [candidate] = <[Candidate; 1]>::try_from(found).unwrap();
    candidate
}

#[test]
fn a_candidate_is_strong_only_if_no_innocent_explanation_fits() {
    let query = |first: &str| {
        format!(
            "def find(db):\n    name = {first}\n    db.execute(f\"SELECT a FROM t WHERE b = '{{name}}'\")\n"
        )
    };
    let (raw, converted) = (query("request.args['n']"), query("validate(request.args['n'])"));
    let (inner, meant) = (query("current()"), REPEAT.replace("== 0\n", "== 0  # On purpose.\n"));
    let (import, loader) =
        (("src/cart.js", "import './gone';\n"), ("app.js", "import './src/cart';"));
    let (flask, key) = ("import flask\n", "SECRET_KEY = 'k3y-v4lue'\n");
    let (fixed, marked) =
        (format!("{flask}{key}"), format!("{flask}# Change it to deploy.\n{key}"));
    let cases: [(&str, Tree<'_>, Tree<'_>, &str); 8] = [
        (
            "repeated_operand",
            &[("a.py", REPEAT)],
            &[("a.js", "at = a.b || a.c || a.c;")],
            "a fallback",
        ),
        ("missing_import", &[import, loader], &[import, ("unused.js", loader.1)], "nothing loads"),
        ("repeated_operand", &[("a.py", REPEAT)], &[("a.py", &meant)], "a comment"),
        ("repeated_operand", &[("a.py", REPEAT)], &[("a_old.py", REPEAT)], "a leftover"),
        ("spliced_sql", &[("a.py", &raw)], &[("a.py", &converted)], "converted first"),
        ("spliced_sql", &[("a.py", &raw)], &[("a.py", &inner)], "not come from a request"),
        ("missing_import", &[import, loader], &[import], "nothing loads"),
        ("hardcoded_secret", &[("a.py", &fixed)], &[("a.py", &marked)], "a stand-in"),
    ];
    for (detector, guilty, excused, explanation) in cases {
        for (files, verdict, outcome) in [
            (guilty, Verdict::Strong, RefutationOutcome::Survived),
            (excused, Verdict::Usable, RefutationOutcome::Doubted),
        ] {
            let candidate = only(detector, files);
            assert_eq!(
                (candidate.verdict, candidate.outcome()),
                (verdict, Some(outcome)),
                "{files:?}"
            );
            assert!(candidate.refutation.unwrap().reason.contains(explanation), "{files:?}");
        }
    }
}

#[test]
fn an_untried_candidate_stays_usable_whatever_raises_its_scores() {
    let readme = ("README.md", "```sh\nnpm run serve\n```\n");
    let mut candidate = only("missing_script", &[("package.json", PACKAGE), readme]);
    candidate.raise_user_value("It serves the goal.");
    assert_eq!(candidate.scores.verdict(), Verdict::Strong);
    assert_eq!(candidate.verdict, Verdict::Usable);
}

#[test]
fn who_gains_is_decided_for_each_hit() {
    let readme = |script| format!("```sh\nnpm run {script}\n```\n");
    let (serve, lint) = (readme("serve"), readme("lint"));
    let shadowed = "def test_a():\n    assert f(1)\ndef test_a():\n    assert f(2)\n";
    let titled = "it('adds up', () => { f(1) });\nit('adds up', () => { f(2) });\n";
    let cases: [(&str, Tree<'_>, Impact); 6] = [
        ("repeated_operand", &[("a.py", REPEAT)], Impact::Users),
        ("repeated_operand", &[("test_a.py", REPEAT)], Impact::Maintainers),
        ("missing_script", &[("package.json", PACKAGE), ("README.md", &serve)], Impact::Users),
        ("missing_script", &[("package.json", PACKAGE), ("README.md", &lint)], Impact::Maintainers),
        ("repeated_test_name", &[("test_a.py", shadowed)], Impact::Maintainers),
        ("repeated_test_name", &[("a.test.js", titled)], Impact::Tidy),
    ];
    for (detector, files, impact) in cases {
        assert_eq!(only(detector, files).impact, impact, "{files:?}");
    }
}

#[test]
fn what_a_tool_writes_or_resolves_is_no_fault() {
    let reader = ("db.js", "import 'dotenv';\nconnect(process.env.DB_URI);\n");
    let image = [("docs/guide.md", "![](flow.png)\n"), ("images/flow.png", "")];
    let import =
        [("src/run.js", "const main = require('../lib/main.js');\n"), ("lib/other.js", "")];
    let header =
        format!("{}# Generated by mktests. Do not edit.\n{COPIES}", "# Licence.\n".repeat(9));
    let sql = "def up(db, name):\n    db.execute(f\"SELECT a FROM t WHERE b = '{name}'\")\n";
    let settings =
        |base| format!("import fastapi\nclass A({base}):\n    SECRET_KEY: str = 'k3y-v4lue'\n");
    let (plain, overridden) = (settings("object"), settings("BaseSettings"));
    let cases: [(&str, Tree<'_>, Tree<'_>); 9] = [
        (
            "undocumented_variable",
            &[reader],
            &[reader, ("next.config.js", "env = { DB_URI: 'db' };")],
        ),
        ("moved_link", &image, &[image[0], image[1], ("Doxyfile.in", "")]),
        ("missing_import", &import, &[import[0], import[1], ("src/main.ts", "")]),
        ("missing_import", &import, &[import[0], import[1], ("lib/main.coffee", "")]),
        ("copied_test", &[("test_a.py", COPIES)], &[("test_a.py", &header)]),
        ("copied_test", &[("test_a.py", COPIES)], &[("test_a_gen.py", COPIES)]),
        ("spliced_sql", &[("db/a.py", sql)], &[("alembic/versions/a.py", sql)]),
        ("spliced_sql", &[("db/a.py", sql)], &[("db/Migrations/a.py", sql)]),
        ("hardcoded_secret", &[("a.py", &plain)], &[("a.py", &overridden)]),
    ];
    for (detector, faulty, innocent) in cases {
        let found =
            [faulty, innocent].map(|files| found_in(&Project::folder(files), detector).len());
        assert_eq!(found, [1, 0], "{innocent:?}");
    }
}
