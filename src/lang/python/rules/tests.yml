# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

- id: skip_mark
  keywords: [skip, expectedFailure]
  rule:
    any:
      - { kind: decorator, regex: '^@([\w.]*\.)?(skip|expectedFailure)([^\w.]|$)' }
      - kind: assignment
        all:
          - has: { field: left, pattern: $ALIAS }
          - has: { field: right, regex: '^([\w.]*\.)?(skip|expectedFailure)(\(|$)' }
  bad: ["@pytest.mark.skip\ndef a(): pass", "@skip('why')\ndef a(): pass", "off = pytest.mark.skip('why')"]
  good: ["@pytest.mark.skipif(a)\ndef a(): pass"]

- id: conditional_skip_mark
  keywords: [skip, xfail]
  rule:
    any:
      - { kind: decorator, regex: &conditional '^@?([\w.]*\.)?(skipif|skipIf|skipUnless|xfail)([^\w.]|$)|mark\.(skip|xfail)' }
      - kind: assignment
        all:
          - has: { field: left, pattern: $ALIAS }
          - has: { field: right, regex: *conditional }
  bad:
    - "@unittest.skipIf(a, 'why')\ndef a(): pass"
    - "@pytest.mark.parametrize('a', [pytest.param(1, marks=pytest.mark.xfail)])\ndef a(): pass"
    - on_linux = pytest.mark.skipif(a)
  good: ["@skipper\ndef a(): pass"]

- id: expected_failure_mark
  keywords: [xfail]
  rule: { kind: decorator, regex: '\.xfail(\(\)|\(reason|$)' }
  bad: ["@pytest.mark.xfail(reason='a')\ndef a(): pass"]
  good: ["@pytest.mark.xfail(WINDOWS)\ndef a(): pass"]

- id: set_up_mark
  keywords: [setUp, setup, autouse]
  rule:
    any:
      - { kind: decorator, regex: autouse }
      - { kind: identifier, regex: '^(setUp(Class|Module)?|setup(_method|_class|_module)?)$' }
  bad: ["def setUp(self): pass", "@fixture(autouse=True)\ndef a(): pass"]
  good: ["def setup_data(): pass"]

- id: skip
  keywords: [skip, xfail, SkipTest, __test__]
  rule:
    any:
      - { kind: call, has: { field: function, regex: '(^|\.)skipTest$|^(pytest\.)?(skip|xfail)$' } }
      - { kind: raise_statement, regex: SkipTest }
      - { kind: assignment, regex: '__test__.*False$' }
  bad: ["self.skipTest('a')", "pytest.skip()", "raise unittest.SkipTest", "__test__ = False"]
  good: ["reader.skip(1)"]

- id: conditional_skip
  keywords: [importorskip, pytestmark]
  rule:
    any:
      - { kind: call, has: { field: function, regex: '(^|\.)importorskip$' } }
      - { kind: assignment, regex: '(?s)^pytestmark.*mark\.(skip|xfail)' }
  bad: ["pytest.importorskip('a')", "pytestmark = [pytest.mark.skipif(a)]"]
  good: ["pytestmark = pytest.mark.slow"]

- id: table
  keywords: [parametrize]
  rule:
    kind: decorator
    regex: '^@([\w.]*\.)?parametrize\('
    has:
      has:
        field: arguments
        has:
          pattern: $ROWS
          any: [kind: list, kind: tuple]
          nthChild: { position: 2, ofRule: { not: { kind: comment } } }
  bad: ["@pytest.mark.parametrize(('a', 'b'), [(1, 2)])\ndef a(): pass"]
  good: ["@pytest.mark.parametrize(('a', 'b'), CASES)\ndef a(): pass"]

- id: catches_failure
  keywords: [except]
  rule: { kind: except_clause, regex: '^except\s*:|^[^:]*\b(AssertionError|BaseException|Exception|Error)\b' }
  bad: ["try: a\nexcept: pass", "try: a\nexcept (A, Exception): pass"]
  good: ["try: a\nexcept KeyError: raise Exception"]

- id: never_fails
  keywords: [suppress, 'in []', 'in ()', range(0), 'assert (', assert(, 'assert "']
  rule:
    any:
      - kind: with_statement
        has: { kind: with_clause, regex: '(?s)\bsuppress\b.*\b(AssertionError|Exception|BaseException)\b' }
      - { kind: for_statement, has: { field: right, regex: '^(\[\]|\(\)|range\(0\))$' } }
      - kind: assert_statement
        has: { nthChild: 1, any: [kind: tuple, { kind: string, regex: '^"[^"]+"$' }] }
  bad: ["with suppress(Exception): a", "for a in []: b", "assert (a, 'why')", 'assert "a == b"']
  good: ["with suppress(KeyError): a", "assert (a), 'why'", 'assert "a" in b']

# A tuple is true, and so is any attribute that a mock makes up.
- id: unasserted
  keywords: [' == ', .assert_, 'assert (', assert(, .called_]
  rule:
    any:
      - kind: expression_statement
        has:
          any:
            - { kind: comparison_operator, regex: ' == ' }
            - { kind: attribute, has: { field: attribute, regex: ^assert_ } }
      - kind: assert_statement
        has: { nthChild: 1, any: [kind: tuple, regex: '^[\w.]+\.called_(once|with)'] }
  bad: ["f() == 1", "m.assert_called", "assert (f(), 'why')", "assert m.called_once_with(1)"]
  good: ["assert f() == 1", "m.assert_called()"]

- id: after_raise
  keywords: [.value, .exception, .match]
  rule:
    any: [kind: assert_statement, kind: expression_statement]
    regex: '^(self\.)?assert'
    all:
      - inside:
          kind: block
          inside:
            kind: with_statement
            has:
              kind: with_clause
              regex: 'pytest\.raises\(|assertRaises'
              has: { stopBy: end, kind: as_pattern_target, has: { pattern: $ERROR } }
      - follows: { not: { kind: comment }, stopBy: end }
      - has:
          stopBy: end
          any: [pattern: $ERROR.value, pattern: $ERROR.exception, pattern: $ERROR.match]
  bad: ["with pytest.raises(E) as e:\n  f()\n  assert 'x' in str(e.value)"]
  good:
    - "with pytest.raises(E) as e:\n  f()\nassert e.value"
    - "with pytest.raises(E) as e:\n  f()\n  assert other.value"
