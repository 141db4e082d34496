mod diagnostics;

use crate::analysis::fixture::Project;
use crate::contract::Proof;
use crate::plan::detect::tests::{Tree, found_in};

/// The places that a detector's candidates cite.
fn cited(detector: &str, files: Tree<'_>) -> Vec<String> {
    let found = found_in(&Project::folder(files), detector);
    let evidence = found.iter().flat_map(|candidate| &candidate.evidence);
    evidence.map(|evidence| evidence.place()).collect()
}

/// Each case is one file and the lines to be cited in it, if any.
#[track_caller]
fn check(detector: &str, beside: Tree<'_>, cases: &[(&str, &str, &[u32])]) {
    for &(path, text, lines) in cases {
        let mut places = cited(detector, &[beside, &[(path, text)]].concat());
        places.retain(|place| place.starts_with(path));
        let expected: Vec<_> = lines.iter().map(|line| format!("{path}:{line}")).collect();
        assert_eq!(places, expected, "{text}");
    }
}

#[test]
fn a_skip_counts_if_it_is_unconditional_and_called_temporary() {
    #[rustfmt::skip]
    check("skipped_test", &[], &[
        ("a.rs", "// FIXME: re-enable.\n#[test]\n#[ignore]\nfn a() {}", &[3, 1]),
        ("test_a.py", "@pytest.mark.skip(reason='off for now')\ndef test_a(): f()", &[1]),
        ("a.test.js", "// Temporarily off.\nit.skip('a', () => { f() })", &[2, 1]),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\nt.Skip(\"FIXME\")\n}", &[3]),
        ("ATest.java", "class A {\n@Test @Disabled(\"for now\") void a() {}\n}", &[2]),
        ("a.rs", "#[test]\n#[ignore]\nfn temporary_file() {}", &[]),
        ("a.rs", "#[test]\n#[ignore = \"too slow for now\"]\nfn a() {}", &[]),
        ("ATest.java", "class A {\n@Test @Disabled(\"FIXME random failures\") void a() {}\n}", &[]),
        ("test_a.py", "@pytest.mark.skipif(OLD, reason='for now')\ndef test_a(): f()", &[]),
        ("a.test.js", "// FIXME: blocked upstream.\nit.skip('a', () => { f() })", &[]),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\nif b { t.Skip(\"FIXME\") }\n}", &[]),
    ]);
}

#[test]
fn a_test_name_is_repeated_only_within_its_scope() {
    #[rustfmt::skip]
    check("repeated_test_name", &[], &[
        ("test_a.py", "def test_a(): f()\ndef test_a(): g()", &[2, 1]),
        ("a.test.js", "it('adds up', () => f())\nit('adds up', () => g())", &[2, 1]),
        ("test_a.py", "class A:\n  def test_a(s): f()\nclass B:\n  def test_a(s): g()", &[]),
        ("test_a.py", "@overload\ndef test(a: int): ...\n@overload\ndef test(a: str): ...\ndef test(a): f()", &[]),
        ("a.test.js", "it.runIf(a)('adds up', () => f())\nit.runIf(!a)('adds up', () => g())", &[]),
        ("a.test.js", "it(`adds ${n++}`, () => f())\nit(`adds ${n++}`, () => g())", &[]),
        ("a.rs", "#[cfg(unix)]#[test] fn a() {}\n#[cfg(windows)]#[test] fn a() {}", &[]),
    ]);
}

/// A function that gains a condition in a commit with this subject, and perhaps a test with it.
fn fixed(subject: &str, with_tests: bool) -> Project {
    let branch = |n: usize| format!("  if kind == 'kind{n}':\n    return {n}00\n");
    let code = format!("def price(kind):\n{}", branch(0));
    let project = Project::committed(&[("shop.py", &code), ("tests/test_shop.py", "")]);
    let code = code + &branch(1);
    project
        .write(&[("shop.py", &code), ("tests/test_shop.py", if with_tests { &code } else { "" })]);
    project.commit_on(subject, "2024-01-01T12:00:00Z");
    project
}

#[test]
fn a_fix_is_untested_until_a_test_names_its_case() {
    let project = fixed("fix: price the second kind", false);
    let found = found_in(&project, "untested_fix");
    assert_eq!(found[0].evidence[0].place(), "shop.py:4");
    assert_eq!(found[0].write, ["tests/test_shop.py"]);
    assert_eq!(found[0].proof, Proof::Mutation);

    project.write(&[("tests/test_shop.py", "assert price('kind1')")]);
    project.commit("Cover it");
    assert_eq!(found_in(&project, "untested_fix"), []);
    for (subject, with_tests) in [
        ("fix: price", true),
        ("Fix a typo", false),
        ("fix: price on Windows", false),
        ("fix: ReDoS in price", false),
        ("feat: price", false),
    ] {
        let project = fixed(subject, with_tests);
        assert_eq!(found_in(&project, "untested_fix"), [], "{subject}");
    }
}

#[test]
fn a_copy_counts_only_if_a_name_promises_what_the_body_lacks() {
    for (one, other, is_found) in [
        ("set_cookie_with_jar", "setting_client_cookies_to_jar", false),
        ("url_is_refused", "urlparse_is_refused", false),
        ("send", "send_in_maintenance", true),
        ("send_with_jar", "send_without_jar", true),
        ("uint_slice", "uint64_slice", true),
        ("int_to_text", "text_to_int", true),
    ] {
        let tests =
            [one, other].map(|name| format!("def test_{name}():\n  assert Client().send(1)\n"));
        let places = cited("copied_test", &[("test_a.py", &tests.concat())]);
        assert_eq!(!places.is_empty(), is_found, "{other}");
    }
}

#[test]
fn a_test_that_is_there_twice_needs_a_new_case_and_not_just_a_name() {
    for (second, title) in [
        ("f()", "Make the duplicated test in a.test.js cover a new case"),
        ("g()", "Give each test in a.test.js its own name"),
    ] {
        let tests = format!("it('adds up', () => f())\nit('adds up', () => {second})");
        let project = Project::folder(&[("a.test.js", &tests)]);
        assert_eq!(found_in(&project, "repeated_test_name")[0].title, title);
    }
}
