use super::check;

#[test]
fn a_twin_is_dead_unless_something_could_tell_it_from_the_first() {
    #[rustfmt::skip]
    check("dead_twin", &[], &[
        ("a.py", "if a == 1: f()\nelif b: g()\nelif a == 1: h()", &[3, 1]),
        ("a.rs", "fn f() { if a { g() }\nelse if a { h() } }", &[2, 1]),
        ("A.java", "class A { void f() { if (a.equals(b)) g();\nelse if (a.equals(b)) h(); } }", &[2, 1]),
        ("a.go", "package a\nfunc f() { if a { g(1) } else { g(1) } }", &[2]),
        ("a.ts", "const size = big ? 10 : 10", &[1]),
        ("a.py", "size = 10 if big else 10", &[1]),
        ("a.js", "x = { a: 1,\nb: 2,\na: 3 }", &[3, 1]),
        ("a.py", "class A:\n  def f(s): pass\n  def f(s): pass", &[3, 2]),
        ("a.py", "if read(): f()\nelif read(): g()", &[]),
        ("a.go", "package a\nfunc f() { if e := g(); e != nil { h() } else if e := i(); e != nil { j() } }", &[]),
        ("a.js", "if (a) { f() } else if (b) { g() } else { g() }", &[]),
        ("a.js", "if (a) { f() } else { // Until v2.\nf() }", &[]),
        ("a.ts", "x = typeof a === 'string' ? f(a) : f(a)", &[]),
        ("a.js", "x = { [next()]: 1, [next()]: 2 }", &[]),
        ("a.py", "class A:\n  @property\n  def f(s): pass\n  @f.setter\n  def f(s, v): pass", &[]),
        ("test_a.py", "x = {'a': 1, 'a': 2}", &[]),
    ]);
}

#[test]
fn an_error_is_lost_if_nothing_ends_the_function() {
    #[rustfmt::skip]
    check("lost_error", &[], &[
        ("a.py", "if a:\n  ValueError('no')", &[2]),
        ("a.js", "if (a) { new TypeError('no') }", &[1]),
        ("A.java", "class A { void f() { new IOException(\"no\"); } }", &[1]),
        ("a.go", "package a\nfunc f() { fmt.Errorf(\"no\") }", &[2]),
        ("a.go", "package a\nfunc f() {\nif a { http.Error(w, m, 400) }\nw.Write(b)\n}", &[3, 4]),
        ("a.js", "function f() {\nif (!a) { res.status(404).json(m) }\nres.json(a)\n}", &[2, 3]),
        ("a.py", "if a:\n  raise ValueError('no')\n  ShowError('no')", &[]),
        ("A.java", "class A { void f() { new Exception().printStackTrace(); } }", &[]),
        ("a.js", "function f() {\nif (!a) { return res.status(404).json(m) }\nres.json(a)\n}", &[]),
        ("a.js", "function f() {\nif (!a) { res.status(404).json(m) }\nif (a) { res.json(a) }\n}", &[]),
        ("a.go", "package a\nfunc f() {\nif a { http.Error(w, m, 400) }\nlog(a)\n}", &[]),
    ]);
}

#[test]
fn an_assertion_is_idle_if_it_cannot_fail_its_test() {
    #[rustfmt::skip]
    check("idle_assertion", &[], &[
        ("test_a.py", "def test_a():\n  f() == 1", &[2]),
        ("test_a.py", "def test_a():\n  assert (f(), 'why')\n  assert m.called_once_with(1)\n  m.assert_called", &[2, 3, 4]),
        ("test_a.py", "def test_a():\n  with pytest.raises(E) as e:\n    f()\n    assert 'x' in str(e.value)", &[4]),
        ("a.test.js", "it('a', () => {\nexpect(a === 1)\nexpect(a).toBeNull\nexpect(f()).rejects.toThrow() })", &[2, 3, 4]),
        ("ATest.java", "class A { @Test void a() {\nassertThat(f()); } }", &[2]),
        ("ATest.java", "class A { @Test void a() {\ntry { f(); } catch (E e) { assertEquals(m, e.getMessage()); } } }", &[2]),
        ("test_a.py", "def test_a():\n  with pytest.raises(E) as e:\n    f() == 1\n  assert e.value", &[]),
        ("a.test.js", "it('a', async () => { expect(a).to.be.true; await expect(f()).rejects.toThrow() })", &[]),
        ("a.test.js", "it('a', () => { expect.assertions(1); try { f() } catch (e) { expect(e.message).toBe(m) } })", &[]),
        ("ATest.java", "class A { @Test void a() { assertThat(f(), is(1)); assertThat(f()).isTrue(); } }", &[]),
        ("ATest.java", "class A { @Test void a() { try { f(); } catch (E e) { assertThat(e).isNotInstanceOf(B.class); } } }", &[]),
        ("ATest.java", "class A { @Test void a() { try { f(); fail(); } catch (E e) { assertEquals(m, e.getMessage()); } } }", &[]),
    ]);
}

#[test]
fn a_placeholder_is_unfilled_if_it_names_a_variable_in_a_plain_string() {
    #[rustfmt::skip]
    check("unfilled_message", &[], &[
        ("a.py", "def f(name):\n  raise ValueError('no {name} here')", &[2]),
        ("a.js", "function f(name) { throw new Error('no ${name}') }", &[1]),
        ("a.rs", "fn f(name: A) { g().expect(\"no {name}\"); }", &[1]),
        ("a.py", "def f(name):\n  raise ValueError(f'no {name}')", &[]),
        ("a.py", "def f(name):\n  raise ValueError('no {name}'\n    .format(name=name))", &[]),
        ("a.py", "def f(text):\n  if '{name}' not in text:\n    raise ValueError('must contain {name}')", &[]),
        ("a.py", "def f():\n  print('Write {name} for the name')", &[]),
    ]);
}

#[test]
fn a_request_needs_a_timeout_somewhere_in_its_call() {
    #[rustfmt::skip]
    check("endless_request", &[], &[
        ("a.py", "import requests\nrequests.get(url(a))", &[2]),
        ("a.py", "import requests\nrequests.get(url(a),\n  timeout=5)\nrequests.post(u, **more)", &[]),
        ("a.py", "import requests\nself.requests.get(key)  # requests.get(u)", &[]),
        ("scripts/a.py", "import requests\nrequests.get(u)", &[]),
    ]);
}

#[test]
fn only_a_quoted_value_counts_as_spliced_into_sql() {
    #[rustfmt::skip]
    check("spliced_sql", &[], &[
        ("a.py", "run(f\"SELECT a FROM b WHERE c = '{name}'\")", &[1]),
        ("a.js", "run(`DELETE FROM b WHERE c = '${name}'`)", &[1]),
        ("A.java", "class A { String s = \"SELECT a FROM b WHERE c = '\" + name + \"'\"; }", &[1]),
        ("a.py", "run(f\"SELECT a FROM {table} WHERE c = ?\", [name])", &[]),
        ("a.py", "run(f\"SELECT a FROM b WHERE c = '{ACTIVE}'\")", &[]),
        ("a.js", "// run(`DELETE FROM b WHERE c = '${name}'`)", &[]),
    ]);
}

#[test]
fn an_api_is_retired_only_where_its_successor_is_there() {
    let ioutil = "package a\nimport \"io/ioutil\"";
    check("retired_api", &[("go.mod", "go 1.15")], &[("a.go", ioutil, &[])]);
    #[rustfmt::skip]
    check("retired_api", &[("go.mod", "go 1.21")], &[
        ("a.go", ioutil, &[2]),
        ("a.py", "import os\nimport imp\n", &[2]),
        ("a.py", "now = datetime.utcnow()", &[1]),
        ("a.py", "import os\nimport importlib\ntry:\n  import cgi\nexcept E: pass", &[]),
    ]);
}

#[test]
fn a_services_key_is_told_from_a_placeholder() {
    let key = format!("API_KEY = '{}'", "9f3b".repeat(8));
    #[rustfmt::skip]
    check("hardcoded_secret", &[], &[
        ("a.py", &key, &[1]),
        ("a.py", "API_KEY = 'put-the-key-of-your-own-account-here'", &[]),
        ("test_a.py", &key, &[]),
    ]);
}

#[test]
fn an_anchor_is_dead_only_if_it_is_so_for_every_renderer() {
    #[rustfmt::skip]
    check("dead_anchor", &[("site/mkdocs.yml", "")], &[
        ("README.md", "[a](#usage)\n\n# How to use", &[1]),
        ("README.md", "[a](#-set-up) [b](#set-up-1) [c](#%EC%84%A4%EC%B9%98)\n\n# 🚀 `Set` up\n# 설치", &[]),
        ("README.md", "[a](#old) [b](#top) [c](#L3) [d](#faq)\n\n<a name=\"old\"></a>\n<h2><b>FAQ</b></h2>", &[]),
        ("site/docs/a.md", "[a](#usage)", &[]),
    ]);
}
