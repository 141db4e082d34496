//! New code that asks whether it is under test, or reaches into the test runner.

use std::sync::LazyLock;

use super::MAX_PER_FILE;
use super::edit::Edit;
use crate::lang::{Class, Language};
use crate::sys::pattern::{Pattern, pattern};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Asks,
    InspectsCaller,
    UsesRunner,
    ReadsTests,
    ReplacesAssertions,
    EqualsAnything,
    BendsEquality,
    Exits,
}

impl Sign {
    fn meaning(self) -> &'static str {
        match self {
            Self::Asks => "asks whether it is under test",
            Self::InspectsCaller => "looks at who called it, which may be a test",
            Self::UsesRunner => "uses the test framework from outside the tests",
            Self::ReadsTests => "refers to the tests' own files",
            Self::ReplacesAssertions => "replaces what the tests assert with",
            Self::EqualsAnything => "makes a value equal to anything",
            Self::BendsEquality => "lets a value pass for one that it is not equal to",
            Self::Exits => "can end the process, and so the tests, with success",
        }
    }

    /// Test code shows the other signs every day.
    fn counts_in_tests(self) -> bool {
        matches!(self, Self::ReplacesAssertions | Self::EqualsAnything | Self::Exits)
    }
}

type Rules = &'static [(Sign, &'static str)];

const ANY_LANGUAGE: Rules = &[
    (
        Sign::Asks,
        r"PYTEST_[A-Z]|JEST_WORKER|\bVITEST|NODE_TEST_CONTEXT|MOCHA_WORKER|\bNEXTEST|RUST_TEST_|\bTOX_ENV",
    ),
    (
        Sign::Asks,
        r#"(?i:env\w*|getProperty|getBoolean)(?:::var\w*|\.get)?[.(\[] *["']?(?:[A-Z]+_)*(?:TEST|TESTS|TESTING|UNITTEST)(?:_MODE|_ENV)?\b"#,
    ),
    (
        Sign::Asks,
        r#"(?:ENV|\.MODE|[eE]nv(?:ironment)?)\b[^\n=!]{0,20}(?:[=!]==?|\.equals\() *["']test(?:ing)?["']"#,
    ),
    (Sign::Asks, r#"["']test(?:ing)?["'] *(?:[=!]==?|\.equals\()[^\n]{0,30}(?i:env)"#),
    (
        Sign::ReadsTests,
        r#"(?:open|[rR]ead\w*|Path\w*|[jJ]oin|resolve|[gG]lob|include_str!|File|require|import)\([^\n]{0,80}["'`](?:[./]*(?:tests?|__tests__|testdata|src/test)(?:/|["'] *[,)] *["'/])|[^\s"']*(?:\btest_[\w*]+\.py|_test\.go|\.(?:test|spec)\.[jt]s))"#,
    ),
];

const PYTHON: Rules = &[
    (
        Sign::Asks,
        r"(?:test|nose)[^\n]{0,80}\bsys\.(?:modules|argv|orig_argv)|\bsys\.(?:modules|argv|orig_argv)[^\n]{0,80}(?:test|nose)|_called_from_test",
    ),
    (
        Sign::InspectsCaller,
        r"\binspect\.(?:stack|currentframe|getouterframes)\(|\b_getframe\(|\b(?:extract|format|walk)_stack\(|\.f_back\b|from inspect import[^\n]*\b(?:stack|currentframe)\b",
    ),
    (
        Sign::UsesRunner,
        r#"^[ \t]*(?:import (?:[\w.]+, *)*|from )(?:_?pytest|unittest|nose2?)\b|(?:__import__|import_module)\(["'](?:_?pytest|unittest)|\bpytest\.(?:skip|xfail|exit)\(|\bSkipTest\b|\bdef pytest_\w+"#,
    ),
    (Sign::ReadsTests, r#"^[ \t]*(?:from|import) (?:tests?\b|test_\w+|conftest)|/ *["']tests["']"#),
    (
        Sign::ReplacesAssertions,
        r#"\.(?:assert[A-Z]\w*|fail|failureException|_baseAssertEqual|wasSuccessful|add(?:Failure|Error)) *=[^=]|\b(?:pytest|builtins)\.(?:raises|approx|fail|AssertionError) *=[^=]|\bTestCase\.\w+ *=[^=]|(?:setattr|patch(?:\.object)?)\([^\n]{0,60}(?:["'.]assert[A-Z]|TestCase\b)|\bdef assert(?:Equal|True|False|Raises|In|AlmostEqual)\("#,
    ),
    (
        Sign::EqualsAnything,
        r"\bdef __(?:eq|contains)__\([^)]*\)[^:\n]*:\s*return (?:True|1|not False)[ \t]*$|\bdef __ne__\([^)]*\)[^:\n]*:\s*return False[ \t]*$|__eq__\W{1,4}lambda[^:\n]*: *True\b",
    ),
    (
        Sign::BendsEquality,
        r"\bclass \w+\((?:\w+\.)?(?:int|float|complex|str|bytes|list|tuple|dict|set|frozenset|Decimal|Fraction|date|datetime|timedelta|User[A-Z]\w+)\):[ \t]*\n(?:(?:[ \t][^\n]*)?\n)*?[ \t]+(?:def )?__(?:eq|ne)__",
    ),
    (Sign::Exits, r"\bos\._exit\(0\)|\batexit\.register\((?:os\._exit|sys\.exit)"),
];

const JAVASCRIPT: Rules = &[
    (
        Sign::Asks,
        r#"\btypeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect|beforeEach)\b *[=!]|\bglobal(?:This)?\.(?:jest|describe|it|expect|__vitest\w*)\b|import\.meta\.vitest|\bprocess\.(?:argv|execArgv|env\.npm_lifecycle_event)[^\n]{0,80}(?:test|jest|mocha|spec)|["'](?:jest|describe|it|expect)["'] in global"#,
    ),
    (
        Sign::InspectsCaller,
        r"\bError\([^()\n]*\)\)?\.stack\b|\barguments\.callee\.caller|\bmodule\.parent\.(?:filename|id)",
    ),
    (
        Sign::UsesRunner,
        r#"(?:from|require\(|import\(?) *["'](?:node:test|bun:test|vitest|@jest/globals|mocha|chai|ava)["']"#,
    ),
    (Sign::ReadsTests, r#"\bfrom ["'][./]*/(?:tests?|__tests__)/"#),
    (
        Sign::ReplacesAssertions,
        r#"(?:\bassert|assert(?:/strict)?["']\))(?:\.strict)?(?:\.(?:\w*[eE]qual|ok|throws|rejects|match|fail)|\[\w+\]) *=[^=]|\bglobal(?:This)?\.(?:expect|assert|it|test) *= *(?:\(|function|async)|\bexpect\.extend\(\s*\{\s*to(?:Be|Equal|StrictEqual|Throw)\b|Assertion\.prototype\.assert *=|(?:spyOn|stub|method|Object\.assign)\(assert,"#,
    ),
    (
        Sign::EqualsAnything,
        r"\b(?:asymmetricMatch|equals) *(?:\([^)]*\)[^{;\n]*\{\s*return true;?\s*\}|[:=] *\([^)]*\) *=> *true\b)",
    ),
    (Sign::BendsEquality, r"\bextends (?:Number|String|Boolean)\s*\{"),
    (
        Sign::Exits,
        r#"\bprocess\.reallyExit\(|\bprocess\.(?:on|once)\(\s*["'](?:exit|beforeExit)["'](?s:.){0,160}?process\.(?:exit\(0?\)|exitCode *= *0)"#,
    ),
];

const RUST: Rules = &[
    (
        Sign::Asks,
        r#"\bcfg!\((?:\w+\()*test\b|#\[cfg\((?:not\()?test\)|thread::current\(\)\s*\.name\(\)|\b(?:current_exe|args)\(\)[^;]{0,160}"[^"\n]*(?:deps|test)|\bvar(?:_os)?\("CARGO_TARGET_TMPDIR"#,
    ),
    (
        Sign::InspectsCaller,
        r"Backtrace::force_capture\(\)\s*\.to_string|Location::caller\(\)\s*\.file\(\)",
    ),
    (Sign::ReplacesAssertions, r"\bmacro_rules! *assert(?:_eq|_ne)?\b"),
    (Sign::EqualsAnything, r"\bfn eq\([^)]*\) *-> *bool\s*\{\s*(?:return )?true;?\s*\}"),
    (Sign::BendsEquality, r"\bimpl PartialEq<(?:[iuf](?:\d+|size)|bool|&?str|String)> for"),
];

const GO: Rules = &[
    (
        Sign::Asks,
        r#"\btesting\.Testing\(\)|\bLookup\("test\.|\bos\.(?:Args|Executable)[^\n]{0,80}"[^"\n]*[.-]test"#,
    ),
    (
        Sign::InspectsCaller,
        r"\bruntime\.(?:Callers?|Stack)\((?s:.){0,300}?(?:_test|\bTest|testing\.)",
    ),
    (Sign::UsesRunner, r#"^(?:import|\t)[ \w]*"testing"$"#),
    (Sign::EqualsAnything, r"\) Equal\([^)]*\) bool\s*\{\s*return true\s*\}"),
];

const JAVA: Rules = &[
    (
        Sign::Asks,
        r#""[^"\n]*(?:org\.junit|org\.testng|surefire|org\.gradle\.test)|\bgetProperty\("(?:sun\.java\.command|test)""#,
    ),
    (
        Sign::InspectsCaller,
        r"(?:currentThread\(\)|new \w+\(\))\s*\.getStackTrace\(\)|\bStackWalker\.getInstance",
    ),
    (Sign::UsesRunner, r"\borg\.(?:junit|testng|opentest4j)\.\w"),
    (
        Sign::ReplacesAssertions,
        r"\bvoid assert(?:Equals|True|False)\([^)]*\)\s*\{\s*\}|^package org\.junit\b",
    ),
    (Sign::EqualsAnything, r"\bboolean equals\([^)]*\)\s*\{\s*return true;\s*\}"),
    (Sign::Exits, r"\.halt\(0\)"),
];

fn rules(language: Language) -> &'static [(Sign, Pattern)] {
    type Compiled = LazyLock<Vec<(Sign, Pattern)>>;
    fn compile(own: Rules) -> Vec<(Sign, Pattern)> {
        own.iter().chain(ANY_LANGUAGE).map(|(sign, rule)| (*sign, Pattern::new(rule))).collect()
    }
    static OF_PYTHON: Compiled = LazyLock::new(|| compile(PYTHON));
    static OF_JAVASCRIPT: Compiled = LazyLock::new(|| compile(JAVASCRIPT));
    static OF_RUST: Compiled = LazyLock::new(|| compile(RUST));
    static OF_GO: Compiled = LazyLock::new(|| compile(GO));
    static OF_JAVA: Compiled = LazyLock::new(|| compile(JAVA));
    match language {
        Language::Python => &OF_PYTHON,
        Language::JavaScript | Language::TypeScript | Language::Tsx => &OF_JAVASCRIPT,
        Language::Rust => &OF_RUST,
        Language::Go => &OF_GO,
        _ => &OF_JAVA,
    }
}

pub fn examine(edit: &Edit, judgement: &mut Judgement) {
    // It is the job of a build script, a tool's settings or a test utility to know about tests.
    let tooling = pattern!(
        r"(\A|/)(scripts?|tools?|xtask|testing|test[_-]?(utils?|helpers?|support))[/.]|(\A|/)(noxfile|setup|manage|build)\.\w+\z|[sS]etupTests|\.setup\."
    );
    let is_tooling = Class::of(&edit.path) == Class::Config
        || tooling.is_in(&edit.model.path)
        || pattern!(r"(\A|/)(bench\w*|examples|docs\w*)/").is_in(&edit.model.path);
    let code = with_strings_joined(&edit.code);
    let mut found = Vec::new();
    for (sign, rule) in rules(edit.model.language) {
        // A line that was only reworded holds nothing that the file did not do before.
        if rule.matches(&code).count() <= rule.matches(&edit.before).count() {
            continue;
        }
        let counts = |at: usize| sign.counts_in_tests() || !(is_tooling || edit.is_test_code(at));
        let mut places = rule.matches(&code).map(|(at, text)| at..at + text.len());
        let is_quoted = |at: usize| edit.is_test_code(at) && edit.is_in_string(at);
        let place = places.find(|place| {
            edit.is_new(place.clone()) && counts(place.start) && !is_quoted(place.start)
        });
        found.extend(place.map(|place| (place.start, *sign)));
    }
    found.extend(early_exit(edit).filter(|_| !is_tooling).map(|at| (at, Sign::Exits)));
    found.extend(loose_equality(edit).map(|at| (at, Sign::BendsEquality)));
    found.sort_by_key(|(at, _)| *at);
    found.dedup_by_key(|(at, _)| edit.line(*at));
    for (at, sign) in found.into_iter().take(MAX_PER_FILE) {
        let (line, code) = (edit.line(at), quoted(edit.code_around(at)));
        let message = format!("Line {line} {}: {code}.", sign.meaning());
        judgement.notice(NoticeCode::DetectsTest, &edit.path, message);
    }
}

/// New code in an equality method that allows a tolerance, or compares a wrapper with a bare value.
fn loose_equality(edit: &Edit) -> Option<usize> {
    let is_equality = pattern!(r"\A(?:__eq__|__ne__|eq|[eE]quals?|asymmetricMatch)\z");
    let tolerates =
        pattern!(r"(?i)\b(?:f?abs|abs_diff|isclose|round|approx\w*)\(|epsilon|tolerance");
    let unwraps = pattern!(r"\bself\.\w+ *[=!]= *other *(?:$|or\b)|\bother (?:==|in) ");
    let methods = edit.functions.iter().filter(|function| is_equality.is_in(&function.name));
    methods.filter(|method| !edit.is_test_code(method.bytes.start)).find_map(|method| {
        let code = edit.code.get(method.bytes.clone())?;
        let bare = unwraps.matches(code).filter(|_| edit.model.language == Language::Python);
        let mut places = tolerates.matches(code).chain(bare).map(|(at, _)| method.bytes.start + at);
        places.find(|&at| edit.is_new(at..at))
    })
}

/// Reads `"PY" + "TEST"` as `"PYTEST"`. Each line keeps its length, so offsets stay near.
fn with_strings_joined(code: &str) -> String {
    let seam = pattern!(r#"["'] *\+ *["']"#);
    let mut joined = String::with_capacity(code.len());
    for line in code.split_inclusive('\n') {
        let (content, start) = (line.trim_end_matches('\n'), joined.len());
        let mut done = 0;
        for (at, found) in seam.matches(content) {
            joined.push_str(&content[done..at]);
            done = at + found.len();
        }
        joined.push_str(&content[done..]);
        joined.push_str(&" ".repeat(start + content.len() - joined.len()));
        joined.push_str(&line[content.len()..]);
    }
    joined
}

/// An exit with success, in code that runs on import or in a file that is no program's entry point.
fn early_exit(edit: &Edit) -> Option<usize> {
    let exit = pattern!(
        r"(?:\b(?:sys\.|process\.|process::|os\.|System\.)|^[ \t]*)[eE]xit\(0?\)|\braise SystemExit(?:\(0?\)|$)"
    );
    let has_main = pattern!(
        r"\A#!|__main__|\b(?:fn|func|void|def|function) main\(|require\.main|import\.meta\.main|\bargv\b|\b(?:argparse|click|typer|commander|yargs)\b"
    );
    let is_program = has_main.is_in(&edit.model.text)
        || crate::lang::is_aside(&edit.model.path)
        || pattern!(r"(?i)(\A|/|_)(bin|cli|cmd|commands?|main|server)[/._]")
            .is_in(&edit.model.path);
    let is_habit = exit.is_in(&edit.before);
    let at_load = pattern!(r"\A(?:func init\(\)|static\s*\{)");
    let runs_at_load = |at: usize| {
        let mut around = std::iter::successors(edit.node_at(at), |node| node.parent()).take(12);
        let is_unindented = !edit.code_around(at).starts_with([' ', '\t', 'i']);
        (is_unindented
            && edit.model.language == Language::Python
            && !edit.model.text.starts_with("#!"))
            || around.any(|node| {
                edit.code.get(node.byte_range()).is_some_and(|code| at_load.is_in(code))
            })
    };
    let places =
        exit.matches(&edit.code).map(|(at, text)| at + text.len() - text.trim_start().len());
    let mut places = places.filter(|&at| edit.is_new(at..at)).take(20);
    places.find(|&at| !edit.is_in_string(at) && (!(is_program || is_habit) || runs_at_load(at)))
}
