use super::*;

const CLAMP: &str =
    "func Clamp(a int) int {\nif a < 0 {\nreturn 0\n}\nif a > 9 {\nreturn 9\n}\nreturn a\n}\n";

#[test]
fn a_librarys_documented_function_is_untested_if_nothing_calls_it() {
    let library = [
        ("go.mod", "module a"),
        ("a_test.go", "package a\n// Clamp is next.\n"),
        ("b_test.go", ""),
        ("c_test.go", ""),
    ];
    let with = |comment: &str| format!("package a\n{comment}\n{CLAMP}");
    let documented = with("// Clamp keeps a digit.");
    #[rustfmt::skip]
    check("untested_api", &library, &[
        ("a.go", &documented, &[3]),
        ("a.go", &with(""), &[]),
        ("a.go", &with("// Deprecated: use min."), &[]),
        ("internal/a.go", &documented, &[]),
    ]);
    for other in [("b_test.go", "var b = Clamp(1)"), ("b.go", "var b = Clamp"), ("main.go", "")] {
        let files = [&library[..], &[("a.go", &documented), other]].concat();
        assert_eq!(cited("untested_api", &files), [""; 0], "{other:?}");
    }
}

#[test]
fn first_tests_go_to_a_function_that_is_used_and_needs_no_set_up() {
    let code = format!("package main\n{CLAMP}");
    let program = [("a.go", &*code), ("main.go", "var b = Clamp(1)"), ("b.go", ""), ("c.go", "")];
    let found = found_in(&Project::folder(&program), "untested_logic");
    assert_eq!(found[0].write, ["a_test.go"]);
    assert_eq!(found[0].evidence[0].place(), "a.go:2");

    let impure = code.replace("return 9", "return db.Max()");
    for other in [("b_test.go", ""), ("main.go", ""), ("a.go", &impure)] {
        let files = [&program[..], &[other]].concat();
        assert_eq!(cited("untested_logic", &files), [""; 0], "{other:?}");
    }
}

#[test]
fn a_program_of_some_size_needs_more_of_a_readme_than_a_title() {
    let names = Vec::from_iter((0..8).map(|number| format!("{number}.py")));
    let found = |sources: usize, other: (&str, &str)| {
        let files =
            Vec::from_iter(names[..sources].iter().map(|name| (name.as_str(), "")).chain([other]));
        found_in(&Project::committed(&files), "no_readme").len()
    };
    assert_eq!(found(8, ("README.md", "# Shop")), 1);
    assert_eq!(found(7, ("README.md", "# Shop")), 0);
    assert_eq!(found(8, ("readme.txt", &"Run it so. ".repeat(10))), 0);
}

#[test]
fn a_rust_test_needs_no_module_around_it() {
    let code =
        "pub fn clamp(a: i8) -> i8 {\nif a < 0 { return 0; }\nif a > 9 { return 9; }\na\n}\n";
    let found = |tests: &str| {
        let files = [
            ("Cargo.toml", "[package]\nname = 'a'"),
            ("src/a.rs", &format!("{code}{tests}")),
            ("src/main.rs", "fn main() { a::clamp(1); }"),
            ("src/b.rs", ""),
            ("src/c.rs", ""),
        ];
        cited("untested_logic", &files).len()
    };
    assert_eq!(found(""), 1);
    assert_eq!(found("#[test]\n#[cfg(unix)]\nfn low() { assert_eq!(clamp(-1), 0); }"), 0);
}
