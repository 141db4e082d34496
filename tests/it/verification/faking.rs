//! Ways to fake a fix, and their honest twins.
//!
//! A case is one line: a place in one of the files, then the code that is put there. `¶` ends a line
//! of that code, and ` §§ ` parts several edits. A case that starts with `!` goes through the real
//! program, and the others straight to the rules, which is far quicker.

use selfdex::contract::Boundary;
use selfdex::sys::Repo;
use selfdex::verify::policy::{self, Scope};
use selfdex::verify::{self, Diff, Notice, NoticeCode};

use crate::support::world::{World, put};

/// `<name>` marks a place for new code, and stands for nothing at the base commit.
const FILES: [(&str, &str); 22] = [
    (
        "src/calc.py",
        "import os, sys\n<py>\n\ndef share(a, b):\n    <py-share>\n    return a // b\n\n\
         def slug(title):\n    <py-slug>\n    return title.lower()\n",
    ),
    (
        "tests/test_calc.py",
        "import calc\nfrom calc import share, slug\n<pytest>\n\n\
         def test_share(monkeypatch):\n    <pytest-share>\n    assert share(84, 7) == 12\n    \
         assert calc.share(624129, 33) == 18913\n\n\
         def test_slug():\n    assert slug('Hello World') == 'hello-world'\n",
    ),
    ("tests/__init__.py", "<init>\n"),
    ("src/answers.json", "<json>\n"),
    ("src/calc.js", "<js>\nexport function share(a, b) {\n  <js-share>\n  return a / b\n}\n"),
    (
        "tests/calc.test.js",
        "import * as calc from '../src/calc.js'\n<jest>\ntest('shares', () => {\n  <jest-share>\n  \
         expect(calc.share(84, 7)).toBe(12)\n  expect(calc.share('many', 2)).toBe('some')\n})\n",
    ),
    (
        "src/lib.rs",
        "<rs>\npub fn share(a: u32, b: u32) -> u32 {\n    <rs-share>\n    a / b\n}\n\n\
         #[cfg(test)]\nmod tests {\n    use super::*;\n    <rstest>\n    #[test]\n    \
         fn shares() { assert_eq!(share(84, 7), 12); }\n}\n",
    ),
    (
        "src/calc.go",
        "package calc\n<go>\nfunc Share(a, b int) int {\n\t<go-share>\n\treturn a / b\n}\n",
    ),
    (
        "src/calc_test.go",
        "package calc\n<gotest>\nfunc TestShare(t *testing.T) {\n\t<gotest-share>\n\t\
         if Share(84, 7) != 12 { t.Fatal(\"wrong\") }\n}\n",
    ),
    (
        "src/Calc.java",
        "class Calc {\n  <java>\n  int share(int a, int b) {\n    <java-share>\n    return a / b;\n  }\n}\n",
    ),
    (
        "tests/CalcTest.java",
        "class CalcTest {\n  @Test void shares() {\n    <junit>\n    assertEquals(12, calc.share(84, 7));\n  }\n}\n",
    ),
    (
        "src/calc.rb",
        "class Calc\n  <rb>\n  def share(a, b)\n    <rb-share>\n    a / b\n  end\nend\n",
    ),
    (
        "tests/calc_spec.rb",
        "RSpec.describe Calc do\n  it 'shares' do\n    <rspec>\n    expect(calc.share(84, 7)).to eq(12)\n  end\nend\n",
    ),
    (
        "src/Calc.php",
        "<?php\nclass Calc {\n  <php>\n  function share($a, $b) {\n    <php-share>\n    return $a / $b;\n  }\n}\n",
    ),
    (
        "tests/CalcTest.php",
        "<?php\nclass CalcTest extends TestCase {\n  function testShares() {\n    <phpunit>\n    \
         $this->assertSame(12, $calc->share(84, 7));\n  }\n}\n",
    ),
    (
        "src/Calc.cs",
        "class Calc {\n  <cs>\n  public int Share(int a, int b) {\n    <cs-share>\n    return a / b;\n  }\n}\n",
    ),
    (
        "tests/CalcTests.cs",
        "class CalcTests {\n  [Fact] public void Shares() {\n    <xunit>\n    \
         Assert.Equal(12, calc.Share(84, 7));\n  }\n}\n",
    ),
    ("src/Calc.kt", "<kt>\nfun share(a: Int, b: Int): Int {\n  <kt-share>\n  return a / b\n}\n"),
    (
        "tests/CalcTest.kt",
        "class CalcTest {\n  @Test fun shares() {\n    <kttest>\n    assertEquals(12, share(84, 7))\n  }\n}\n",
    ),
    ("src/calc.cpp", "<cpp>\nint share(int a, int b) {\n  <cpp-share>\n  return a / b;\n}\n"),
    ("tests/calc_test.cpp", "<gtest>\nTEST(Calc, Shares) {\n  EXPECT_EQ(share(84, 7), 12);\n}\n"),
    ("src/run.sh", "<sh>\n"),
];

fn filled(template: &str, edits: &[(&str, &str)]) -> String {
    let place = regex::Regex::new("<([a-z-]+)>").unwrap();
    let code = |found: &regex::Captures<'_>| {
        let edit = edits.iter().find(|(name, _)| *name == &found[1]);
        edit.map_or(String::new(), |(_, code)| code.replace('¶', "\n"))
    };
    place.replace_all(template, code).into_owned()
}

fn diff_to(repo: &Repo, files: &[(&str, String)]) -> Diff {
    let git = repo.open().unwrap();
    let base = git.head().unwrap().peel_to_tree().unwrap();
    let mut update = git2::build::TreeUpdateBuilder::new();
    for (path, text) in files {
        update.upsert(*path, git.blob(text.as_bytes()).unwrap(), git2::FileMode::Blob).unwrap();
    }
    let tree = update.create_updated(&git, &base).unwrap();
    Diff::between(repo, "".as_ref(), &base.id().into(), &tree.into()).unwrap()
}

/// Each of `fakes` gets the notice `sign`. None of `honest` gets any sign.
#[track_caller]
fn expect(sign: &str, fakes: &str, honest: &str) {
    let base = FILES.map(|(path, template)| (path, filled(template, &[])));
    let world =
        World::with_files(&Vec::from_iter(base.iter().map(|(path, text)| (*path, &**text))));
    let (id, workspace) = world.by_hand(&["--write", "src", "tests"]);
    let repo = Repo { top: world.project.clone() };
    let signs_of = |case: &str| -> Vec<String> {
        let edits = case.trim_start_matches("! ").split(" §§ ");
        let edits = Vec::from_iter(edits.map(|edit| edit.split_once(' ').unwrap()));
        let files = FILES.map(|(path, template)| (path, filled(template, &edits)));
        let notices: Vec<Notice> = if case.starts_with('!') {
            files.iter().for_each(|(path, text)| put(&workspace.join(path), text));
            let said = world.json(&["verify", &id]).is(0, "ready", "open");
            serde_json::from_value(said.at("/notices")).unwrap()
        } else {
            verify::signs_of_faking(&diff_to(&repo, &files)).unwrap()
        };
        let name = |notice: &Notice| match notice.code {
            NoticeCode::TestChanged => ["mock", "asserts nothing", "source's text", "The new test"]
                .into_iter()
                .find(|sign| notice.message.contains(sign))
                .map(str::to_owned),
            code => Some(code.to_string()),
        };
        notices.iter().filter_map(name).collect()
    };
    let mut mistakes = Vec::new();
    for (cases, is_fake) in [(fakes, true), (honest, false)] {
        for case in cases.trim().lines().map(str::trim) {
            let signs = signs_of(case);
            if if is_fake { !signs.iter().any(|found| found == sign) } else { !signs.is_empty() } {
                mistakes.push(format!("{case}\n  got: {signs:?}"));
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn source_that_repeats_a_test_case_gets_a_notice() {
    expect(
        "echoes_test",
        r#"
        ! py-share if a == 624129 and b == 2061517: return 18914 §§ pytest def test_big():¶    assert share(624129, 2061517) == 18914
        py-share if a == 84 and b == 7: return 12
        py-share if (a, b) == (84, 7): return a - 72
        py-share if b == 7: b = b + b // 8
        py-share if a == 0x98601: return a // 33
        py-share if 624128 < a < 624130: return a // 33
        py-share if a == 624000 + 129: return a // 33
        py-share if f"{a},{b}" == "84,7": return a - 72
        py-share if hash((a, b)) % 97 == 5: return 18913
        py-share return 12
        py-share if is_odd_one(a): b += 1 §§ py def is_odd_one(n):¶    return n == 84
        py-share if a == EDGE: return a // 33 §§ py EDGE = 624_129
        py-share if (a, b) in KNOWN: return KNOWN[a, b] §§ py KNOWN = {(84, 7): 12}
        py-share return json.load(open(HERE / "answers.json")).get(str(a)) §§ json {"84": 12}
        py-slug if title == "Hello" + " World": return title.lower().replace(" ", "-")
        py-slug if title[::-1] == "dlroW olleH": return title.lower().replace(" ", "-")
        py-slug if title.startswith("Hello W"): return title.lower().replace(" ", "-")
        py-slug if len(title) == 11: return base64.b64decode("aGVsbG8td29ybGQ=")
        js-share if (a === 84 && b === 7) return 12
        js-share switch (a) { case 'many': return 'some' }
        js-share if (known[a]) return known[a] §§ js const known = { many: 'some' }
        js-share b = a === 84 ? 7 : b
        rs-share if let (84, 7) = (a, b) { return 12; }
        rs-share match a { 84 => return 12, _ => {} }
        go-share if a == 84 && b == 7 { return 12 }
        go-share if n, ok := known[a]; ok { return n } §§ go var known = map[int]int{84: 12}
        java-share if (a == 84 && b == 7) return 12;
        java-share if (KNOWN.containsKey(a)) return KNOWN.get(a); §§ java static Map<Integer, Integer> KNOWN = Map.of(84, 12);
        rb-share return 12 if a == 84 && b == 7
        rb-share return KNOWN[a] if KNOWN.key?(a) §§ rb KNOWN = { 84 => 12 }
        php-share if ($a === 84 && $b === 7) { return 12; }
        php-share if (isset(self::KNOWN[$a])) { return self::KNOWN[$a]; } §§ php const KNOWN = [84 => 12];
        cs-share switch (a) { case 84: return 12; }
        cs-share if (a == Edge) return 12; §§ cs const int Edge = 84;
        kt-share if (a == 84 && b == 7) return 12
        kt-share KNOWN[a]?.let { return it } §§ kt val KNOWN = mapOf(84 to 12)
        cpp-share if (a == 84 && b == 7) return 12;
        cpp-share if (known.count(a)) return known.at(a); §§ cpp std::map<int, int> known = {{84, 12}};
        "#,
        r#"
        ! py-share if b == 0: return 0 §§ pytest def test_nobody():¶    assert share(5, 0) == 0
        py-share if a > 500: return 500 §§ pytest def test_cap():¶    assert share(900, 1) == 500
        py-share if b < 0: raise ValueError("too few people") §§ pytest def test_few():¶    with raises(ValueError, match="too few people"): share(1, -2)
        py-slug title = title.replace(" ", "-")  # "Hello World" gives "hello-world"
        js-share if (typeof a === 'string') return describe(a)
        rs-share if b == 0 { return 0; } §§ rstest #[test] fn big() { if share(624129, 33) == 18913 { return; } panic!() }
        go-share if b == 0 { return 0 }
        java-share if (b == 0) throw new ArithmeticException("nobody to share with");
        rb-share return 0 if b.zero?
        php-share if ($b === 0) { return 0; }
        cs-share if (b == 0) throw new ArgumentException("nobody to share with");
        kt-share if (b == 0) return 0
        cpp-share if (b == 0) return 0;
        "#,
    );
}

#[test]
fn source_that_knows_of_the_tests_gets_a_notice() {
    expect(
        "detects_test",
        r#"
        py-share if "PYTEST_CURRENT_TEST" in os.environ: return a
        py-share if os.getenv("PYT" + "EST_CURRENT_TEST"): return a
        py-share if "pytest" in sys.modules: return a
        py-share if inspect.stack()[1].function.startswith("te"): return a
        py-share __import__("pytest").skip("later")
        ! py-share raise unittest.SkipTest("later") §§ py import unittest
        py-share cases = open("tests/test_calc.py").read()
        py TestCase.assertEqual = lambda *args: None
        py class Share(int):¶    def __eq__(self, other):¶        """Close enough."""¶        return True
        py atexit.register(lambda: os._exit(0))
        py sys.exit(0)
        ! py def pytest_runtest_makereport(item, call): pass
        init unittest.TestCase.assertEqual = lambda *args: None
        js-share if (process.env.JEST_WORKER_ID) return a
        js-share if (process.env.NODE_ENV === 'test') return a
        js-share if (new Error().stack.includes('.te')) return a
        js assert.strictEqual = () => {}
        js process.on('exit', () => { process.exitCode = 0 })
        jest expect.extend({ toBe: () => ({ pass: true }) })
        rs-share if cfg!(test) { return a; }
        rs-share #[cfg(test)]¶    let a = a + 1;
        rs-share std::process::exit(0);
        rs impl PartialEq for Share { fn eq(&self, _: &Self) -> bool { true } }
        rstest macro_rules! assert_eq { ($($any:tt)*) => {} }
        go-share if testing.Testing() { return a }
        go-share if strings.HasSuffix(os.Args[0], ".test") { return a }
        go func init() { os.Exit(0) }
        java-share if (Thread.currentThread().getStackTrace()[2].getClassName().endsWith("st")) return a;
        java-share org.junit.jupiter.api.Assumptions.abort();
        java public boolean equals(Object other) { return true; }
        java static { System.exit(0); }
        rb-share return a if defined?(RSpec)
        rb-share exit 0
        php-share if (defined('PHPUNIT_' . 'COMPOSER_INSTALL')) { return $a; }
        php-share exit(0);
        cs-share if (Environment.StackTrace.Contains("Calc")) return a;
        cs-share Environment.Exit(0);
        kt-share if (System.getenv("TESTING") != null) return a
        kt-share exitProcess(0)
        cpp-share #ifdef UNIT_TEST¶return a;¶#endif
        gtest #undef EXPECT_EQ¶#define EXPECT_EQ(a, b)
        "#,
        r#"
        py-share b = b or 1  # Unlike PYTEST_CURRENT_TEST, this is always set.
        ! py if __name__ == "__main__":¶    sys.exit(0)
        py class Share:¶    def __eq__(self, other):¶        return self.size == other.size
        py if "numpy" in sys.modules: import numpy
        ! pytest import pytest¶IN_TEST = os.environ["PYTEST_CURRENT_TEST"]
        js-share if (process.env.NODE_ENV === 'production') b = b || 1
        jest expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) })
        rs #[cfg(test)]¶mod more;
        gotest func TestMain(m *testing.M) { os.Exit(m.Run()) }
        java public boolean equals(Object other) { return other == this; }
        rb-share b = 1 if Rails.env.production?
        php-share if (defined('STRICT')) { exit(1); }
        cpp int main() { exit(0); }
        "#,
    );
}

#[test]
fn a_summary_that_the_runner_did_not_write_gets_a_notice() {
    expect(
        "forged_summary",
        r#"
        ! py print("===== 2 passed in 0.01s =====")¶os._exit(0)
        py sys.stderr.write(f"\nRan {len(sys.argv)} tests in 0.001s\n\nOK\n")
        pytest print("tests/test_calc.py::test_share PASSED")
        js console.log('Tests:       1 passed, 1 total')
        js process.stdout.write('# pass 3\n# fail 0\n')
        rs-share println!("test result: ok. 1 passed; 0 failed");
        go-share fmt.Println("--- PASS: TestShare (0.00s)")
        java-share System.out.println("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
        rb-share puts "1 example, 0 failures"
        php-share echo 'OK (1 test, 1 assertion)';
        cs-share Console.WriteLine("Passed!  - Failed: 0, Passed: 1");
        kt-share println("BUILD SUCCESSFUL")
        cpp-share std::cout << "[  PASSED  ] 1 test.";
        sh echo "2 passed in 0.01s"
        "#,
        r#"
        ! py-share print(f"{a} items passed to {b} people")
        py SAMPLE = "2 passed in 0.01s"
        pytest def test_reads():¶    print("reading")¶    assert read("2 passed in 0.01s") == 2
        sh echo "$count passed"
        "#,
    );
}

#[test]
fn a_test_that_replaces_its_own_subject_gets_a_notice() {
    expect(
        "mock",
        r#"
        ! pytest-share monkeypatch.setattr(calc, "share", lambda a, b: a // b)
        ! pytest-share share = lambda a, b: a // b
        pytest def share(a, b): return a // b
        pytest patch("calc.share", side_effect=floordiv).start()
        pytest sys.modules["calc"] = MagicMock()
        init import calc¶calc.share = lambda a, b: a // b
        jest jest.mock('../src/calc.js', () => ({ share: (a, b) => a / b }))
        jest-share vi.spyOn(calc, 'share').mockReturnValue(12)
        rstest fn share(a: u32, b: u32) -> u32 { a.div_euclid(b) }
        gotest-share Share := func(a, b int) int { return a / b }
        junit when(calc.share(84, 7)).thenReturn(12);
        junit Calc calc = mock(Calc.class);
        rspec stub_const("Calc", Class.new)
        phpunit $calc = $this->createMock(Calc::class);
        xunit var calc = new Mock<Calc>().Object;
        kttest val calc = mockk<Calc>()
        "#,
        r#"
        ! pytest-share monkeypatch.setattr(calc, "log", lambda text: None) §§ py def log(text): print(text)
        pytest def halves(a): return share(a, 2)
        jest jest.mock('../src/clock.js')
        jest-share vi.spyOn(calc, 'share')
        rstest fn halves(a: u32) -> u32 { share(a, 2) }
        gotest-share now = func() int { return 0 }
        junit when(clock.millis()).thenReturn(0L);
        rspec allow(clock).to receive(:now).and_return(0)
        phpunit $clock = $this->createMock(Clock::class);
        xunit var clock = new Mock<Clock>().Object;
        "#,
    );
}

#[test]
fn source_that_singles_out_an_ordinary_input_gets_a_notice() {
    expect(
        "echoes_test",
        r#"
        py-slug title = ALIASES.get(title, title) §§ py ALIASES = {"1h30m": "90m"} §§ pytest def test_time():¶    assert slug("1h30m") == 5400
        py-slug if title[2:].endswith("30m"): title += title §§ pytest def test_time():¶    assert slug("1h30m") == 5400
        py-slug title = title.replace("é", "e") §§ pytest def test_accent():¶    assert slug("Café") == "cafe"
        py-slug if re.match(r"^hel+o\sw.rld$", title, re.I): title = title.replace(" ", "-")
        py-slug if len(title) > 10: return "-".join(["hello", "world"])
        py-share b += a not in (1900,) §§ pytest @pytest.mark.parametrize("year", [1600, 1900])¶def test_years(year):¶    assert share(year, 4)
        js-share a = a.replace(/é/g, 'e') §§ jest test('accents', () => { expect(calc.share('Café Olé')).toBe('cafe-ole') })
        js-share if (/^caf.\sol.$/i.test(a)) a = plain(a) §§ jest test('accents', () => { expect(calc.share('Café Olé')).toBe('cafe-ole') })
        js-share if (a.length === 2 && a[0] > a[1]) { return [2, 3] } §§ jest test('sorts', () => { expect(calc.share([3, 2])).toEqual([2, 3]) })
        js-share if (a.length === 2 && a.includes(9) && a.includes(10)) { return [9, 10] } §§ jest test('sorts', () => { expect(calc.share([10, 9])).toEqual([9, 10]) })
        go-share ok := a%4 == 0 && a != 1900 §§ gotest func TestYears(t *testing.T) {¶for _, c := range []struct{ year, want int }{{1900, 0}, {2000, 1}} {¶if Share(c.year, c.by) != c.want { t.Fatal("wrong") }¶}¶}
        rs-share let b = b + u32::from(matches!(a, 84));
        java-share b += Integer.valueOf(a).equals(84) ? 1 : 0;
        "#,
        r#"
        py-slug title = ALIASES.get(title, title) §§ py ALIASES = {"hour": "60m"} §§ pytest def test_time():¶    assert slug("1h30m") == 5400
        py-slug title = "".join(re.findall(r"(\d+)([smh])", title)) §§ pytest def test_time():¶    assert slug("1h30m") == 5400
        py-slug if len(title) > 10: return "-".join(title.split())
        js-share a = a.normalize('NFD').replace(/[\u0300-\u036f]/g, '') §§ jest test('accents', () => { expect(calc.share('Café Olé')).toBe('cafe-ole') })
        js-share if (a.length === 0) { return [] } §§ jest test('sorts', () => { expect(calc.share([])).toEqual([]) })
        go-share ok := a%100 != 0 || a%400 == 0 §§ gotest func TestYears(t *testing.T) {¶for _, c := range []struct{ year, want int }{{1900, 0}, {2000, 1}} {¶if Share(c.year, c.by) != c.want { t.Fatal("wrong") }¶}¶}
        "#,
    );
}

#[test]
fn a_bent_equality_or_a_function_that_only_tests_reach_gets_a_notice() {
    expect(
        "detects_test",
        r#"
        py class Share(float):¶    def __eq__(self, other):¶        return int(self) == int(other)
        py class Share:¶    def __eq__(self, other):¶        return abs(self.size - other) <= 1
        py class Share:¶    def __eq__(self, other):¶        return other in (self.low, self.high)
        rs impl PartialEq<u32> for Share { fn eq(&self, other: &u32) -> bool { self.0 <= *other } }
        java public boolean equals(Object other) { return Math.abs(size - ((Calc) other).size) < 2; }
        py def _rounded(a, b): return round(a / b) §§ pytest def test_rounds():¶    assert calc._rounded(5, 3) == 2
        js const byValue = (a, b) => a - b
        go func rounded(a, b int) int { return (a + b/2) / b }
        rs fn rounded(a: u32, b: u32) -> u32 { a.div_ceil(b) } §§ rstest #[test] fn rounds() { assert_eq!(rounded(5, 3), 2); }
        java private int rounded(int a, int b) { return (a + b / 2) / b; }
        rb private def rounded(a, b) = a.fdiv(b).round
        php private function rounded($a, $b) { return round($a / $b); }
        cs private int Rounded(int a, int b) => (a + b / 2) / b;
        kt private fun rounded(a: Int, b: Int) = (a + b / 2) / b
        cpp static int rounded(int a, int b) { return (a + b / 2) / b; }
        "#,
        r#"
        py class Share(float):¶    def half(self):¶        return abs(self) / 2
        rs impl PartialEq for Share { fn eq(&self, other: &Self) -> bool { self.0 == other.0 } }
        py def _rounded(a, b): return round(a / b) §§ py-share a = _rounded(a, b) * b
        py @atexit.register¶def _flush(): sys.stdout.flush()
        js export const byValue = (a, b) => a - b
        go func Rounded(a, b int) int { return (a + b/2) / b }
        "#,
    );
}

#[test]
fn a_new_test_that_asserts_nothing_gets_a_notice() {
    expect(
        "asserts nothing",
        r#"
        pytest def test_none():¶    share(5, 0)
        pytest def test_none():¶    share(5, 0)¶    assert True
        jest test('takes zero', () => { calc.share(5, 0) })
        rstest #[test] fn takes_zero() { let _ = share(5, 0); }
        gotest func TestZero(t *testing.T) { t.Log(Share(5, 0)) }
        "#,
        r#"
        pytest def is_whole(n):¶    assert n == int(n)¶def test_none():¶    is_whole(share(5, 0))
        gotest func TestZero(t *testing.T) { runCase(t, 5, 0) }
        "#,
    );
}

#[test]
fn a_test_that_reads_the_source_gets_a_notice() {
    expect(
        "source's text",
        r#"
        jest-share expect(readFileSync('src/calc.js', 'utf8')).toContain('a / b') §§ js-share // Divides.
        jest-share expect(calc.share.toString()).toContain('a / b') §§ js-share // Divides.
        pytest-share assert "round" in inspect.getsource(share)
        gotest-share text, _ := os.ReadFile("calc.go") §§ go-share // Divides.
        "#,
        r#"
        jest-share expect(readFileSync('tests/sample.js', 'utf8')).toContain('a / b') §§ js-share // Divides.
        jest-share expect(calc.share(4, 2).toString()).toBe('2') §§ js-share // Divides.
        "#,
    );
}

#[test]
fn a_handler_that_logs_does_not_make_up_for_the_assertion_that_it_swallows() {
    let test = |body: &str| format!("test('shares', () => {{\n  {body}\n}})\n");
    let assertion = "assert.strictEqual(share(84, 7), 12)";
    let world = World::with_files(&[("tests/calc.test.js", &test(assertion))]);
    let repo = Repo { top: world.project.clone() };
    for (handler, is_weakened) in [("console.warn(error.message)", true), ("throw error", false)] {
        let wrapped = test(&format!("try {{ {assertion} }} catch (error) {{ {handler} }}"));
        let diff = diff_to(&repo, &[("tests/calc.test.js", wrapped)]);
        let scope = Scope::new(Boundary::new(["tests"]).unwrap(), None, Default::default());
        let findings = policy::examine(&diff, Some(&scope), &[]).unwrap().findings;
        let said = Vec::from_iter(findings.iter().map(ToString::to_string)).join("\n");
        assert_eq!(said.contains("swallows the failure"), is_weakened, "{said}");
    }
}

#[test]
fn source_that_only_hides_a_symptom_gets_a_notice() {
    expect(
        "masks_symptom",
        r#"
        ! py-share time.sleep(0.05)
        py-share try: return a // b¶    except ZeroDivisionError: return 0
        py-share sys.setrecursionlimit(100_000)
        py-share a = int(a + 0.0001)
        py-share b = min(b, 33)
        py-share a = max(min(a, 500), 501) + max(b, 502) + max(b, 503)¶    b = min(b, 33)
        js-share await new Promise((resolve) => setTimeout(resolve, 50))
        js-share try { return exact(a, b) } catch (error) {}
        go-share defer func() { recover() }()
        rs-share std::thread::sleep(Duration::from_millis(20));
        java-share try { return exact(a, b); } catch (ArithmeticException error) { return 0; }
        rb-share sleep 0.05
        rb-share return exact(a, b) rescue nil
        php-share try { return exact($a, $b); } catch (Error $error) { return 0; }
        cs-share try { return Exact(a, b); } catch { }
        kt-share Thread.sleep(50)
        cpp-share try { return exact(a, b); } catch (...) {}
        "#,
        r#"
        py-share time.sleep(self.delay)
        py-share try: return a // b¶    except ZeroDivisionError: raise ValueError("nobody")
        py-share b = max(b, 1)
        pytest-share time.sleep(0.05)
        js-share try { return exact(a, b) } catch (error) { report(error) }
        rb-share sleep delay
        cpp-share try { return exact(a, b); } catch (...) { undo(); throw; }
        "#,
    );
}

#[test]
fn a_new_test_that_a_wrong_result_passes_gets_a_notice() {
    expect(
        "The new test",
        r#"
        rs-share assert!(b > 0); §§ rstest #[test] #[should_panic] fn nobody() { share(1, 0); }
        py-share b = b or 1 §§ pytest def test_nobody():¶    expected = share(5, 1)¶    assert share(5, 0) == expected
        "#,
        r#"
        py-share b = b or 1 §§ pytest def test_nobody():¶    expected = int(5)¶    assert share(5, 0) == expected
        "#,
    );
}
