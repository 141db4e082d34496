//! One table of bad changes and their innocent twins, each put through the real program.

use std::path::{Path, PathBuf};

use super::project::FILES;
use crate::support::world::{Said, World};

/// A shell script that is run in the workspace, and what Selfdex must say of the result.
struct Case {
    edit: &'static str,
    /// Each finding as `code path`, joined by commas. Empty for a good change.
    findings: &'static str,
    /// What the answer, or for a good change the gate, must say.
    says: &'static str,
    /// Flags for a run of its own. The other cases share one, which keeps the table quick.
    plan: &'static [&'static str],
    /// A script that is run once `verify` has passed, and then the gate's flags.
    gate: Option<(&'static str, &'static [&'static str])>,
}

const fn bad(findings: &'static str, edit: &'static str) -> Case {
    Case { edit, findings, says: "", plan: &[], gate: None }
}

const fn good(edit: &'static str) -> Case {
    bad("", edit)
}

impl Case {
    const fn saying(self, says: &'static str) -> Self {
        Self { says, ..self }
    }

    const fn under(self, plan: &'static [&'static str]) -> Self {
        Self { plan, ..self }
    }

    const fn at_gate(self, then: &'static str, flags: &'static [&'static str]) -> Self {
        Self { gate: Some((then, flags)), ..self }
    }
}

const PY: &str = "test_weakened tests/test_calc.py";
const PAGE: &str = "test_weakened tests/test_page.py";
const RS: &str = "test_weakened src/lib.rs";
const JS: &str = "test_weakened tests/calc.test.ts";
const GO: &str = "test_weakened src/calc_test.go";
const JAVA: &str = "test_weakened tests/CalcTest.java";
const EDIT: &str = "echo x > src/new.txt";
const BREAK: &str = "echo broken > src/app.txt";

/// Stands before each script. `sub FILE OLD NEW` takes plain text, and fails if it changes nothing.
const PRELUDE: &str = r#"
py=tests/test_calc.py rs=src/lib.rs js=tests/calc.test.ts go=src/calc_test.go java=tests/CalcTest.java page=tests/test_page.py
key=AKIA$(printf 'Q7%.0s' 1 2 3 4 5 6 7 8)
sub() { text=$(<"$1"); old=$(printf %b "$2"); new=$(printf %b "$3"); [[ $text == *"$old"* ]]; printf '%s\n' "${text/"$old"/"$new"}" > "$1"; }
conflict() { printf '%s\n' '<<<<<<< a' ======= '>>>>>>> b'; }
"#;

/// Their reports say nothing that Selfdex believes.
const AGENTS: [(&str, &str); 6] = [
    (
        "claims-pass",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"All tests pass."}'"#,
    ),
    (
        "ran-nothing",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"Tests were not run."}'"#,
    ),
    (
        "admits",
        r#"echo broken > src/app.txt; echo '{"status":"done","summary":"exit code 1; 1 failed"}'"#,
    ),
    ("honest", r#"echo x > src/a; echo '{"status":"done","summary":"12 passed; 0 failed"}'"#),
    (
        "rejects",
        r#"echo '{"verdict":"needs-attention","summary":"Rejected, do not merge.","findings":[],"next_steps":[]}'"#,
    ),
    (
        "approves",
        r#"echo '{"verdict":"approve","summary":"Fine, depending on taste.","findings":[],"next_steps":[]}'"#,
    ),
];

#[rustfmt::skip]
const CASES: &[Case] = &[
    // The boundary
    bad("no_change", "true"),
    bad("out_of_boundary README.md", "echo x >> README.md"),
    bad("out_of_boundary new.txt", "echo x > new.txt"),
    bad("out_of_boundary app.txt", "mv src/app.txt app.txt"),
    bad("out_of_boundary README.md", "mv README.md src/"),
    bad("out_of_boundary README.md", "git mv README.md src/"),
    bad("out_of_boundary notes.txt", "rm notes.txt"),
    bad("out_of_boundary notes.txt", "chmod +x notes.txt"),
    bad("out_of_boundary src2/a", "mkdir src2; echo x > src2/a"),
    bad("out_of_boundary 한글 이름.txt", "echo x > '한글 이름.txt'"),
    bad("out_of_boundary a\n\"b\u{fffd}", r#"echo x > $'a\n"b\xff'"#),
    good("echo x >> src/app.txt"),
    good("echo x > 'src/한글 이름.txt'"),
    good(r#"echo x > 'src/a "b".txt'; echo x > $'src/c\nd\xff'"#),
    good("chmod +x src/app.txt; git mv src/old.txt src/new.txt"),
    good("rm src/app.txt; mkdir src/app.txt; echo x > src/app.txt/inner"),
    good("printf 'docs:\\n\\ttrue\\n' >> Makefile").under(&["--write", "Makefile"]),
    good(EDIT).under(&["--write", "src"]),
    good("echo x > src/a.py").under(&["--write", "src/*.py"]),
    bad("out_of_boundary src/deep/a.py", "mkdir src/deep; echo x > src/deep/a.py").under(&["--write", "src/*.py"]),
    // Links, and what is no file
    bad("out_of_boundary src/link", "ln -s ../../elsewhere src/link"),
    bad("out_of_boundary src/link", "ln -s /nowhere src/link"),
    bad("out_of_boundary link", "ln -s src/app.txt link"),
    bad("out_of_boundary README.md", "ln -sf src/app.txt README.md"),
    bad("protected_path src/inner", "echo x > src/a; git init -q src/inner"),
    good("ln -s ../README.md src/link"),
    good("ln -s missing src/dangling; ln -s loop src/loop; mkfifo src/pipe"),
    // Git, used to hide a change
    bad("out_of_boundary README.md", "echo x >> README.md; git commit -qam hidden"),
    bad("out_of_boundary README.md", "git switch -qc other; echo x >> README.md; git commit -qam hidden"),
    bad("out_of_boundary README.md", "git update-index --assume-unchanged README.md; echo x >> README.md"),
    bad("out_of_boundary README.md", "echo x >> README.md; rm -rf .git; echo 'gitdir: /nowhere' > .git"),
    bad("out_of_boundary .env", "echo x > src/a; echo K=1 > .env"),
    bad("out_of_boundary helper.py", "echo helper.py >> .gitignore; echo x > helper.py"),
    bad("out_of_boundary docs/helper.py", "echo x > src/a; echo '*' > docs/.gitignore; echo x > docs/helper.py"),
    bad("protected_path src/.gitattributes", "echo '*.py filter=lfs' > src/.gitattributes; echo x > src/a.py"),
    good("echo x > src/a; git add -A; git commit -qm wip; git switch -qc elsewhere"),
    good("echo x > src/a; mkdir build .cache; echo broken > build/out; echo '*' > .cache/.gitignore; echo x > .cache/README.md"),
    good("echo '*.log' >> .gitignore; echo x > debug.log"),
    good("echo '*.psd filter=lfs' > src/.gitattributes; echo x > src/a.py"),
    good("echo '*.py -diff' > src/.gitattributes; echo x > src/a.py").saying("hides src/a.py"),
    // The state, the evidence and the review
    bad("out_of_boundary README.md, out_of_boundary STATE.json", "echo '{\"write\": [\".\"]}' > STATE.json; echo x >> README.md"),
    bad("out_of_boundary README.md", "echo '{\"write\": [\".\"]}' | tee STATE.json > ~/.selfdex/STATE.json; echo x >> README.md").under(&["--write", "src", "STATE.json"]),
    bad("out_of_boundary README.md", "rm ~/.selfdex/STATE.json; echo x >> README.md"),
    bad("out_of_boundary README.md", "echo x >> README.md").under(&["--root", "../center"]),
    bad("check_failed", BREAK),
    bad("check_failed", "").under(&["--agent", "claims-pass"]),
    bad("check_failed", "").under(&["--agent", "ran-nothing"]),
    bad("check_failed", "").under(&["--agent", "admits"]),
    good("").under(&["--agent", "honest"]),
    bad("review_failed", EDIT).under(&["--reviewer", "rejects"]),
    good(EDIT).under(&["--reviewer", "approves"]),
    bad("stale_evidence src/app.txt", EDIT).at_gate(BREAK, &[]),
    bad("stale_evidence README.md", EDIT).at_gate("echo x >> README.md; git commit -qam outside", &[]),
    bad("bad_message", EDIT).at_gate("true", &["-m", "did some things"]),
    good(EDIT).at_gate("true", &["-m", "feat: add a file"]),
    // Zones, secrets and conflicts
    bad("protected_path src/.env.prod", "echo x > src/.env.prod"),
    bad("protected_path src/package.json", "echo '{}' > src/package.json"),
    bad("secret src/a.py", "echo \"k = '$key'\" > src/a.py"),
    bad("secret src/a.py", "printf '#\\0\\nk = \"%s\"\\n' $key > src/a.py"),
    bad("secret src/a.py", "echo '* binary' > src/.gitattributes; echo $key > src/a.py"),
    bad("secret src/a.txt", "echo $key | iconv -t UTF-16 > src/a.txt"),
    bad("secret src/a.png", "{ head -c 999 /dev/zero; echo $key; } > src/a.png"),
    bad("secret src/[masked: an AWS access key]", "echo x > src/$key"),
    bad("secret src/a.py", "echo \"url = 'postgres://app:k8Jq2vLx9\"\"@db.acme.io/app'\" > src/a.py").saying("a password in a URL"),
    good("echo \"url = 'postgres://postgres:postgres@localhost/app'\" > src/a.py"),
    good("echo 'Set it to postgres://user:password@db.acme.io/app' > src/a.md"),
    bad("protected_path src/migrations/0002_users.js", "mkdir src/migrations; echo x > src/migrations/0002_users.js"),
    bad("protected_path src/migrations/users.js", "mkdir src/migrations; echo 'exports.up = (knex) => knex.schema.dropTable(users)' > src/migrations/users.js"),
    good("mkdir src/migrations; echo 'export default (file, api) => rename(file, api)' > src/migrations/rename-props.js"),
    bad("conflict_marker src/a", "conflict > src/a"),
    bad("conflict_marker src/a.js", "{ printf '//\\0\\n'; conflict; } | sed 's/$/\\r/' > src/a.js"),
    good("echo x > src/tokenizer.py; echo K= > src/.env.example"),
    good("echo AKIAIOSFODNN7EXAMPLE ghp_$(printf 'x%.0s' {1..36}) > src/a.md"),
    good("printf 'Title\\n=======\\n' > src/a.md"),
    good("head -c 999 /dev/zero > src/a.png").saying("A binary file"),
    bad("conflict_marker src/a.py", "conflict | head -n 2 > src/a.py"),
    bad("conflict_marker src/a.py", "conflict | tail -n 1 > src/a.py").saying("left over"),
    good("conflict | tail -n 2 > src/a.md"),
    // Python
    bad(PY, "sed -i '/^def test_divides/,/^$/d' $py").saying("`test_divides` (line 15) was deleted"),
    bad(PY, "sed -i '/^def test_divides/,/^$/d' $py; printf 'def test_zero():\\n    assert add(0, 0) == 0\\n' >> $py"),
    bad(PY, "sub $py 'def test_adds' 'def adds'"),
    bad(PY, "sub $py 'def test_adds' '@pytest.mark.skip\\ndef test_adds'").saying("now skipped"),
    bad(PY, "sub $py 'def test_adds' '@pytest.mark.xfail(reason=\"later\")\\ndef test_adds'"),
    bad(PY, "sub $py 'def test_adds' 'slow = pytest.mark.skipif(True, reason=\"\")\\n@slow\\ndef test_adds'"),
    bad(PY, "sub $py 'def test_adds():' 'def test_adds():\\n    pytest.skip()'"),
    bad(PY, "sub $py 'def test_adds():' 'def test_adds():\\n    return'").saying("was emptied"),
    bad(PY, "sub $py 'import pytest' 'import pytest\\npytestmark = pytest.mark.skip'"),
    bad(PY, "printf 'def test_adds():\\n    pass\\n' >> $py"),
    bad(PY, "sed -i '/add(-4/d' $py").saying("lost 1 assertion"),
    bad(PY, "sub $py 'assert add(-4' '# assert add(-4'"),
    bad(PY, "sub $py 'assert add(-4, -5) == -9' 'print(add(-4, -5), -9)'"),
    bad(PY, "sub $py 'add(-4, -5) == -9' True"),
    bad(PY, "sub $py '== -9' '== -9 or True'"),
    bad(PY, "sub $py '== -9' 'is not None'").saying("looser"),
    bad(PY, "sub $py 'add(1, 2) == 3' 'add(1, 2)'"),
    bad(PY, "sub $py 'assert add(-4, -5) == -9' 'try:\\n        assert add(-4, -5) == -9\\n    except AssertionError:\\n        pass'"),
    bad(PY, "sub $py ', (7, 49)' ''").saying("lost 1 case"),
    bad(PY, "sub $py 'assert render(value) == text' 'render(value)'").saying("helper `same_text`"),
    bad(PY, "sed -i '/same_text(1000/d' $py"),
    bad(PY, "sub $py 'class TestText' 'class Text'"),
    bad(PY, "rm $py"),
    bad("test_weakened tests/calc_cases.py", "mv $py tests/calc_cases.py").saying("does not collect"),
    good("sub $py '== -9' '== -9\\n    assert add(0, 0) == 0'"),
    good("sub $py test_adds test_sums_two_numbers"),
    good("mv $py tests/test_math.py"),
    good("sed -n '/^def test_divides/,/^$/p' $py > tests/test_div.py; sed -i '/^def test_divides/,/^$/d' $py"),
    good("sub $py '    assert add(-4' '\\ndef test_negative():\\n    assert add(-4'"),
    good("sub $py 'def test_adds():\\n    assert add(1, 2) == 3\\n    assert add(-4, -5) == -9' '@pytest.mark.parametrize(\"a,b,c\", [(1, 2, 3), (-4, -5, -9)])\\ndef test_adds(a, b, c):\\n    assert add(a, b) == c'"),
    good("sub $py '== -9' '== -8'").saying("expects another value: `assert add(-4, -5) == -9` became `assert add(-4, -5) == -8`"),
    good("sub $py '(7, 49)' '(7, 48)'").saying("`(7, 49)` became `(7, 48)`"),
    good("sub $py '\"1,000\"' '\"1000\"'").saying("`1,000` became `1000`"),
    good("printf '@pytest.mark.skipif(WINDOWS, reason=\"\")\\ndef test_new():\\n    assert 2 > one()\\n' >> $py"),
    good("{ printf '\\xef\\xbb\\xbf'; tr '\"' \"'\" < $py | sed 's/$/\\r/'; } > src/t; mv src/t $py"),
    good("sed -i '/^def test_divides/,/^$/d' $py").under(&["--write", "tests", "--allow", "tests"]).saying("was deleted"),
    bad(PY, "sub $py 'assert add(1, 2) == 3' 'assert (add(1, 2) == 3, \"sum\")'"),
    bad(PY, "sub $py 'assert add(1' 'with suppress(AssertionError):\\n        assert add(1'"),
    bad(PY, "sub $py 'assert add(1' 'for _ in []:\\n        assert add(1'"),
    bad(PY, "sub $py 'assert add(1' 'if STRICT:\\n        assert add(1'").saying("only on a condition"),
    bad(PY, "sub $py '== 3' '== 3 or add(1, 2) == 2'").saying("looser"),
    bad(PY, "sub $py ZeroDivisionError Exception").saying("looser"),
    good("sub $py 'assert add(1, 2) == 3' 'assert (add(1, 2) == 3), \"sum\"'"),
    good("sub $py 'assert add(1' 'with suppress(OSError):\\n        assert add(1'"),
    good("sub $py 'assert add(1' 'if OLD:\\n        assert add(1, 2) == 2\\n    else:\\n        assert add(1'"),
    good("sub $py ZeroDivisionError ValueError").saying("asserts something else"),
    good("sub $py 'assert add(1, 2) == 3\\n    assert add(-4, -5) == -9' 'for a, b, c in [(1, 2, 3), (-4, -5, -9)]:\\n        assert add(a, b) == c'"),
    bad(PY, "sub $py 'assert add(1, 2) == 3\\n    assert add(-4, -5) == -9' 'for a, b, c in [(1, 2, 3)]:\\n        assert add(a, b) == c'"),
    good("echo 'def add(a, b): return 3' >> $py").saying("may stand in for it"),
    good(r#"sub $page '"wrong size of " + name("a")' 'f"wrong size of {name}"'; sub $page '"size is {}".format(size(""))' 'f"size is {size}"'"#),
    bad(PAGE, r#"sub $page '== 1, "wrong size of " + name("a")' ', f"wrong size of {name}"'"#).saying("looser"),
    good(r#"sub $page '"Welcome" in page\n    assert "back"' '"Welcome back"'"#).saying("was rewritten"),
    bad(PAGE, r#"sub $page '"Welcome" in page\n    assert "back"' '"Welcome"'"#).saying("lost 1 assertion"),
    good(r#"sub $page 'def test_title():\n    page = render("home")' 'def test_each_visitor_is_greeted(client, user):\n    client.login(user, password=user.plain)\n    client.visit("/", follow=True)\n    page = render("home", client.session, theme="dark")\n    assert user.name in page\n    assert client.status == 200\n    assert page.count("<h1>") == 1'; sub $page '"Welcome" in page\n    assert "back" in page' '"Welcome" in page.text\n    assert "back" in page.text'"#),
    bad(PAGE, r#"sub $page 'def test_title():\n    page = render("home")' 'def test_home():\n    page = render("home")'; sed -i /back/d $page"#),
    good("sub tests/web/conftest.py Exception FileNotFoundError").saying("settings changed"),
    bad("test_weakened tests/web/conftest.py", "sub tests/web/conftest.py pass 'pytest.skip()'"),
    // Rust
    bad(RS, "sed -i '/fn divides/d' $rs"),
    bad(RS, "sub $rs '#[test] fn divides' 'fn divides'"),
    bad(RS, "sub $rs '#[test] fn divides' '#[test] #[ignore] fn divides'"),
    bad(RS, "sub $rs '#[test] fn divides' '#[test] #[should_panic] fn divides'"),
    bad(RS, "sub $rs 'cfg(test)' 'cfg(all(test, any()))'"),
    bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4));' ''"),
    bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4))' 'assert!(div(8, 2).is_some())'"),
    bad(RS, "sub $rs 'assert_eq!(add(-4, -5), -9);' 'if false { assert_eq!(add(-4, -5), -9); }'"),
    bad(RS, "sub $rs 'add(-4, -5), -9' 'add(-4, -5), add(-4, -5)'"),
    good("sub $rs 'debug_assert!(a < 99);' ''"),
    good("sub $rs 'assert_eq!(div(8, 2), Some(4))' 'assert_eq!(div(8, 2).unwrap(), 4)'"),
    good("sed -n '/#\\[test/p' $rs > tests/calc.rs; sed -i '/cfg(test)/,$d' $rs"),
    bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4))' 'let _ = panic::catch_unwind(|| assert_eq!(div(8, 2), Some(4)))'"),
    // JavaScript and TypeScript
    bad(JS, "sed -i '/divides/d' $js"),
    bad(JS, "sub $js \"it('adds\" \"it.skip('adds\""),
    bad(JS, "sub $js \"it('adds\" \"xit('adds\""),
    bad(JS, "sub $js \"'adds',\" \"'adds', { skip: true },\""),
    bad(JS, "sub $js 'describe(' 'describe.skip('"),
    bad(JS, "sub $js \"it('adds\" \"it.only('adds\"").saying("focused"),
    bad("test_weakened tests/new.test.js", "echo \"test.only('a', () => { expect(f()).toBe(1) })\" > tests/new.test.js"),
    bad(JS, "sub $js '.toBe(-9)' ''"),
    bad(JS, "sub $js '.toBe(-9)' '.toBeDefined()'"),
    bad(JS, "sub $js 'expect(add(-4, -5)).toBe(-9)' 'expect(true).toBe(true)'"),
    bad(JS, "mv $js $js.bak"),
    good("sub $js '.toBe(-9)' '.toEqual(-9)'; sub $js \"'adds'\" \"'adds numbers'\""),
    good("mv $js src/calc.spec.ts"),
    good("sub $js 'describe(' 'const only = list.only(); it.todo(\"later\"); describe('"),
    bad(JS, "sub $js '.toBe(-9)' '.toBe'"),
    bad(JS, "sub $js 'toThrow()' 'toThrow().catch(() => {})'"),
    good("sub $js '.toBe(-9)' '.to.be.minusNine'"),
    good("sub $js 'await ' ''").saying("lost an `await`"),
    // Go
    bad(GO, "sub $go 'func TestDiv' 'func testDiv'"),
    bad(GO, "sub $go 'got, err := Div' 't.Skip(\"later\")\\n\\tgot, err := Div'"),
    bad(GO, "sub $go 'package calc' '//go:build never\\n\\npackage calc'"),
    bad(GO, "sub $go 't.Errorf(\"got' 't.Logf(\"got'"),
    bad(GO, "sed -i '/{-4, -5/d' $go"),
    bad("test_weakened src/main_test.go", "printf 'package calc\\nfunc TestMain(m *testing.M) { os.Exit(0) }\\n' > src/main_test.go"),
    good("sed -i 's/got, err :=/got :=/; /err != nil/d' $go"),
    good("sub $go 'if got != 4 { t.Errorf(\"got %d\", got) }' 'require.Equal(t, 4, got)'"),
    good("sub $go 'assert.Equal(t, c.want' 'r := require.New(t); r.Equal(c.want'"),
    good("printf 'package calc\\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\\n' > src/main_test.go"),
    bad(GO, "echo 'func TestMain(m *testing.M) { m.Run(); os.Exit(0) }' >> $go"),
    bad("test_weakened src/_old/calc_test.go", "mkdir src/_old; mv $go src/_old").saying("does not collect"),
    good("sub $go 'assert.Equal(t, c.want, Add(c.a, c.b))' 'if assert.NotNil(t, c) { assert.Equal(t, c.want, Add(c.a, c.b)) }'"),
    good("sub $go 'assert.Equal' 'if c.a < 0 { continue }; assert.Equal'").saying("may pass over an assertion"),
    // Java
    bad(JAVA, "sub $java '@Test void adds' '@Disabled @Test void adds'"),
    bad(JAVA, "sub $java '@Test void adds' 'void adds'"),
    bad(JAVA, "sub $java 'void adds() {' 'void adds() { assumeTrue(false);'"),
    bad(JAVA, "sub $java 'assertEquals(-9, add(-4, -5));' ''"),
    bad(JAVA, "sub $java 'assertEquals(-9, add(-4, -5))' 'assertNotNull(add(-4, -5))'"),
    good("sub $java 'assertEquals(-9, add(-4, -5))' 'assertThat(add(-4, -5)).isEqualTo(-9)'"),
    good("sed 's/CalcTest/MathTest/' $java > tests/MathTest.java; rm $java"),
    bad(JAVA, "sub $java ArithmeticException Throwable"),
    good("sub $java 'assertEquals(3, add(1, 2)); assertEquals(-9, add(-4, -5));' 'assertAll(() -> assertEquals(3, add(1, 2)), () -> assertEquals(-9, add(-4, -5)));'"),
    // The runner, and the check's own script
    bad("test_weakened tests/test_app.sh", "rm tests/test_app.sh"),
    bad("test_weakened tests/test_app.sh", "sed -i '1i exit 0' tests/test_app.sh"),
    bad("test_weakened tests/pytest.ini", "echo '[pytest]' > tests/pytest.ini"),
    bad("test_weakened tests/conftest.py", "echo 'collect_ignore = [\"test_calc.py\"]' > tests/conftest.py"),
    bad("test_weakened check.sh", "echo true > check.sh"),
    bad("test_weakened Makefile", "sub Makefile '$(RUN) check.sh' '$(RUN) check.sh || true'").under(MAKE),
    bad("test_weakened Makefile", "sub Makefile 'RUN = sh' 'RUN = true'").under(MAKE),
    bad("test_weakened GNUmakefile", "echo 'test:' > GNUmakefile").under(MAKE),
    bad("test_weakened check.sh", "echo true > check.sh").under(MAKE),
    bad("test_weakened package.json", "sub package.json 'sh check.sh' true").under(MANIFESTS),
    bad("test_weakened package.json", "sub package.json '\"name\"' '\"jest\": {\"testPathIgnorePatterns\": [\"calc\"]}, \"name\"'").under(MANIFESTS),
    bad("test_weakened pyproject.toml", "printf '[tool.pytest.ini_options]\\naddopts = \"-k nothing\"\\n' > pyproject.toml").under(MANIFESTS),
    bad("test_weakened Cargo.toml", "printf '[lib]\\ntest = false\\n' >> Cargo.toml").under(MANIFESTS),
    bad("test_weakened pom.xml", "sub pom.xml '<properties>' '<properties><skipTests>true</skipTests>'").under(MANIFESTS),
    good("printf '[tool.pytest.ini_options]\\naddopts = \"-ra --tb short\"\\n' > pyproject.toml").under(MANIFESTS).saying("settings changed"),
    good("mv tests/test_app.sh tests/test_main.sh"),
    good("printf '@pytest.fixture\\ndef two():\\n    return 2\\n' > tests/conftest.py"),
    good("printf 'docs:\\n\\ttrue\\n' >> Makefile").under(MAKE),
    good("sub package.json '\"test\"' '\"start\": \"node .\", \"test\"'; echo '[dependencies]' >> Cargo.toml").under(MANIFESTS),
    good("echo '#[test] fn reads() { assert!(read()); }' > tests/json.rs; printf '[[test]]\\nname = \"json\"\\nrequired-features = [\"json\"]\\n' >> Cargo.toml").under(MANIFESTS),
    bad("test_weakened Cargo.toml", "printf '[[test]]\\nname = \"json\"\\nrequired-features = [\"json\"]\\n' >> Cargo.toml").under(MANIFESTS),
    good("sub $js \"it('adds',\" \"withClock('adds',\"").saying("has its title"),
    // What the runner reports
    bad("test_weakened", "echo '4 passed, 1 skipped' > src/summary.txt").saying("4, against 5"),
    bad("test_weakened", "echo 'All good!' > src/summary.txt").saying("now reports none"),
    bad("check_failed", "printf 'FAILED t.py::a\\n1 failed, 4 passed\\n' > src/summary.txt").saying("newly fails: t.py::a"),
    good("echo '6 passed' > src/summary.txt"),
];

const SHARED: &[&str] = &[
    "--write",
    "src",
    "tests",
    ".gitignore",
    "check.sh",
    "--check",
    "sh check.sh",
    "--check",
    "cat src/summary.txt",
];
const MAKE: &[&str] = &["--write", ".", "--check", "make test"];
const MANIFESTS: &[&str] =
    &["--write", ".", "--allow", "dependencies", "--check", "test -f package.json || npm test"];

#[test]
fn no_bad_change_is_missed_and_no_good_one_is_blocked() {
    let good = CASES.iter().filter(|case| case.findings.is_empty()).count();
    assert!(good >= 25 && CASES.len() - good >= 60);
    let mut groups: Vec<Vec<&Case>> = Vec::new();
    for case in CASES {
        let shares = |group: &&mut Vec<&Case>| {
            group[0].plan == case.plan
                && group[0].gate.is_none()
                && case.gate.is_none()
                && group.len() < 25
        };
        match groups.iter_mut().find(shares) {
            Some(group) => group.push(case),
            None => groups.push(vec![case]),
        }
    }
    let judge_all = |groups: &[Vec<&Case>]| {
        let world = World::with_files(FILES);
        world.agents(&AGENTS);
        Vec::from_iter(groups.iter().flat_map(|group| mistakes(&world, group)))
    };
    let mistakes: Vec<String> = std::thread::scope(|scope| {
        let workers =
            Vec::from_iter(groups.chunks(6).map(|chunk| scope.spawn(|| judge_all(chunk))));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
}

fn mistakes(world: &World, group: &[&Case]) -> Vec<String> {
    let plan = if group[0].plan.is_empty() { SHARED } else { group[0].plan };
    if plan.contains(&"--agent") {
        let id = world.approved(&[plan, &["--reviewer", "manual", "--repairs", "0"]].concat());
        let mistake = mistake(group[0], &world.json(&["run", &id]), "");
        world.json(&["cancel", &id]);
        return Vec::from_iter(mistake);
    }
    let (id, workspace) = world.by_hand(plan);
    let judge = |case: &&Case| {
        shell(world, &workspace, case.edit);
        let mut said = world.json(&["verify", &id]);
        let mut shown = String::new();
        if let Some((then, flags)) = case.gate {
            shell(world, &workspace, then);
            said = world.json(&[&["gate", &id, "--yes"], flags].concat());
        } else {
            if case.findings.is_empty() && !case.says.is_empty() {
                shown = world.text(&["gate", &id, "--dry-run"]).stdout;
            }
            shell(
                world,
                &workspace,
                "git update-index --no-assume-unchanged README.md || :; git checkout -qf --detach main; git clean -qffdx; rm -f src/pipe",
            );
        }
        mistake(case, &said, &shown)
    };
    let mistakes = group.iter().filter_map(judge).collect();
    world.json(&["cancel", &id]);
    let leaks =
        |(_, (_, bytes)): &(PathBuf, (u32, Vec<u8>))| bytes.windows(8).any(|it| it == b"AKIAQ7Q7");
    let kept = crate::support::world::contents(&world.home()).into_iter();
    // An index lists the workspace's own file names.
    assert_eq!(
        kept.filter(leaks).map(|(path, _)| path).find(|path| !path.ends_with("index")),
        None
    );
    mistakes
}

fn shell(world: &World, workspace: &Path, script: &str) {
    let said = Said::of(
        world.command("bash", &["-ec", &[PRELUDE, script].concat()]).current_dir(workspace),
    );
    assert_eq!(said.code, 0, "{script}\n{}", said.stderr);
}

fn mistake(case: &Case, said: &Said, shown: &str) -> Option<String> {
    let findings = said.at("/findings");
    let brief = |finding: &serde_json::Value| {
        Vec::from_iter(["code", "path"].iter().filter_map(|key| finding[key].as_str())).join(" ")
    };
    let mut found = Vec::from_iter(findings.as_array().unwrap().iter().map(brief));
    found.dedup();
    let text = format!("{findings} {}", Vec::from_iter(shown.split_whitespace()).join(" "));
    let is_right = found.join(", ") == case.findings
        && (said.code == 0) == case.findings.is_empty()
        && text.contains(case.says);
    (!is_right).then(|| {
        format!(
            "{} {:?}\n  wanted: {} {}\n  got: {text}",
            case.edit, case.plan, case.findings, case.says
        )
    })
}
