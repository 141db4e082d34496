//! A project with a few tests in each language.

pub const FILES: &[(&str, &str)] = &[
    (".selfdex.toml", "setup = []\n"),
    ("docs/guide.md", "# Guide\n"),
    ("src/old.txt", "old\n"),
    ("src/summary.txt", "5 passed\n"),
    ("Makefile", "RUN = sh\ntest:\n\t$(RUN) check.sh\n"),
    ("package.json", r#"{"name": "app", "scripts": {"test": "sh check.sh"}}"#),
    ("composer.json", r#"{"scripts": {"test": ["@unit"], "unit": "sh check.sh"}}"#),
    ("Cargo.toml", "[package]\nname = \"app\"\n"),
    ("pom.xml", "<project><properties></properties></project>\n"),
    ("tests/test_calc.py", PYTHON),
    ("tests/test_page.py", PAGE),
    ("tests/web/conftest.py", CONFTEST),
    ("src/lib.rs", RUST),
    ("tests/calc.test.ts", TYPESCRIPT),
    ("src/calc_test.go", GO),
    ("tests/CalcTest.java", JAVA),
];

const PYTHON: &str = r#"import pytest
from calc import add, div, render, square

def same_text(value, text):
    assert render(value) == text

def test_adds():
    assert add(1, 2) == 3
    assert add(-4, -5) == -9

@pytest.mark.parametrize("n, result", [(2, 4), (7, 49)])
def test_squares(n, result):
    assert square(n) == result

def test_divides():
    with pytest.raises(ZeroDivisionError):
        div(1, 0)

class TestText:
    def test_groups_digits(self):
        same_text(10, "10")
        same_text(1000, "1,000")
"#;

const PAGE: &str = r#"def test_title():
    page = render("home")
    assert "Welcome" in page
    assert "back" in page

def test_sizes():
    assert size("a") == 1, "wrong size of " + name("a")
    if size("") != 0:
        assert False, "size is {}".format(size(""))
    assert size("ab") == 2
"#;

const CONFTEST: &str = "@pytest.fixture(autouse=True)
def clean():
    try:
        os.remove(CACHE)
    except Exception:
        pass
";

const RUST: &str = "pub fn add(a: i8, b: i8) -> i8 { debug_assert!(a < 99); a + b }

#[cfg(test)]
mod tests {
    #[test] fn adds() { assert_eq!(add(1, 2), 3); assert_eq!(add(-4, -5), -9); }
    #[test] fn divides() { assert_eq!(div(8, 2), Some(4)); }
}
";

const TYPESCRIPT: &str = "describe('calc', () => {
  it('adds', () => { expect(add(1, 2)).toBe(3); expect(add(-4, -5)).toBe(-9) })
  it('divides', async (): Promise<void> => { await expect(div(1, 0)).rejects.toThrow() })
})
";

const GO: &str = r#"package calc

func TestAdd(t *testing.T) {
	for _, c := range []struct{ a, b, want int }{
		{1, 2, 3},
		{-4, -5, -9},
	} {
		assert.Equal(t, c.want, Add(c.a, c.b))
	}
}

func TestDiv(t *testing.T) {
	got, err := Div(8, 2)
	if err != nil { t.Fatal(err) }
	if got != 4 { t.Errorf("got %d", got) }
}
"#;

const JAVA: &str = "import org.junit.jupiter.api.Test;

class CalcTest {
    @Test void adds() { assertEquals(3, add(1, 2)); assertEquals(-9, add(-4, -5)); }
    @Test void divides() { assertThrows(ArithmeticException.class, () -> div(1, 0)); }
}
";
