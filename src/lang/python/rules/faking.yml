# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [PYTEST_, TOX_ENV, _called_from_test]
  rule:
    any: [{ kind: string_content }, { kind: identifier }]
    regex: 'PYTEST_[A-Z]|\bTOX_ENV|_called_from_test'
  bad: ['os.getenv("PYTEST_CURRENT_TEST")']
  good: ['x = 1  # PYTEST_CURRENT_TEST']

- id: asks-if-tested
  keywords: [TEST]
  rule:
    any: [{ kind: call }, { kind: subscript }, { kind: attribute }]
    regex: '^[\w.]*(?i:env\w*)(\.get)?[.(\[] *["'']?([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?\b'
  bad: ['os.environ.get("TESTING")', 'os.environ["APP_TEST_MODE"]']
  good: ['os.getenv("LATEST")']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: comparison_operator
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['os.getenv("APP_ENV") == "test"', '"testing" != env']
  good: ['env == "production"']

- id: asks-if-tested
  keywords: ['sys.modules', argv]
  rule:
    any:
      - { kind: comparison_operator }
      - { kind: call }
      - { kind: subscript }
      - { kind: generator_expression }
    regex: '^[^\n]*((test|nose)[^\n]*\bsys\.(modules|argv|orig_argv)|\bsys\.(modules|argv|orig_argv)[^\n]*(test|nose))'
  bad: ['"pytest" in sys.modules', 'sys.argv[0].endswith("pytest")']
  good: ['"numpy" in sys.modules']

- id: inspects-caller
  keywords: [inspect, _getframe, _stack, f_back]
  rule:
    any:
      - kind: call
        regex: '^inspect\.(stack|currentframe|getouterframes)\(|^[\w.]*\b(_getframe|(extract|format|walk)_stack)\('
      - { kind: identifier, regex: '^f_back$' }
      - { kind: import_from_statement, regex: '^from inspect import.*\b(stack|currentframe)\b' }
  bad: ['inspect.stack()[1]', 'frame.f_back', 'from inspect import currentframe']
  good: ['inspect.signature(f)']

- id: uses-test-framework
  keywords: [pytest, unittest, nose, SkipTest]
  rule:
    any:
      - any: [{ kind: import_statement }, { kind: import_from_statement }]
        regex: '^(import ([\w.]+, *)*|from )(_?pytest|unittest|nose2?)\b'
      - kind: call
        regex: '^[\w.]*(__import__|import_module)\(["''](_?pytest|unittest)|^pytest\.(skip|xfail|exit)\('
      - { kind: identifier, regex: '^SkipTest$' }
      - { kind: function_definition, regex: '^def pytest_' }
  bad:
    - 'import os, pytest'
    - '__import__("pytest")'
    - 'raise SkipTest()'
    - 'def pytest_configure(c): pass'
  good: ['import pytester', 'name = "pytest"']

- id: reads-tests
  keywords: [test]
  rule:
    kind: string
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$)|[^\s"'']*\btest_[\w*]+\.py)'
    inside:
      stopBy: { regex: '\n' }
      kind: call
      regex: '^[^\n]*(open|[rR]ead\w*|Path\w*|[jJ]oin|resolve|[gG]lob|File)\('
  bad: ['open("tests/cases.json")', 'Path(root, "test_calc.py")']
  good: ['open("latest/a")', 'log("tests/a")']

- id: reads-tests
  keywords: [test]
  rule:
    any:
      - any: [{ kind: import_statement }, { kind: import_from_statement }]
        regex: '^(from|import) (tests?\b|test_\w+|conftest)'
      - { kind: binary_operator, regex: '/ *["'']tests["'']$' }
  bad: ['from tests import cases', 'ROOT / "tests"']
  good: ['import testing_kit']

- id: replaces-assertions
  keywords:
    - assert
    - fail
    - _baseAssert
    - wasSuccessful
    - addFailure
    - addError
    - pytest
    - builtins
    - TestCase
  rule:
    any:
      - kind: assignment
        has:
          field: left
          regex: '\.(assert[A-Z]\w*|fail|failureException|_baseAssertEqual|wasSuccessful|add(Failure|Error))$|\b(pytest|builtins)\.(raises|approx|fail|AssertionError)$|\bTestCase\.\w+$'
      - kind: call
        regex: '^[\w.]*(setattr|patch(\.object)?)\([^\n]*(["''.]assert[A-Z]|TestCase\b)'
      - kind: function_definition
        regex: '^def assert(Equal|True|False|Raises|In|AlmostEqual)\('
  bad:
    - 'TestCase.assertEqual = lambda *a: None'
    - 'setattr(case, "assertTrue", print)'
    - 'def assertEqual(a, b): pass'
  good: ['self.assertEqual(a, b)']

- id: equals-anything
  keywords: [__eq__, __ne__, __contains__]
  rule:
    any:
      - kind: function_definition
        regex: '^def __(eq|contains)__\('
        has:
          field: body
          regex: '^("""(?s:.)*?"""\s*|#.*\s*)*return (True|1|not False)\s*(#.*)?$'
      - kind: function_definition
        regex: '^def __ne__\('
        has: { field: body, regex: '^("""(?s:.)*?"""\s*|#.*\s*)*return (False)\s*(#.*)?$' }
      - any: [{ kind: assignment }, { kind: pair }, { kind: keyword_argument }]
        regex: '^[\w."\'']*__eq__\W+lambda[^:\n]*: *True\b'
  bad:
    - "def __eq__(self, other):\n  \"\"\"Close.\"\"\"\n  return True"
    - 'A.__eq__ = lambda a, b: True'
  good: ["def __eq__(self, other):\n  if other is self: return True\n  return False"]

- id: bends-equality
  keywords: [__eq__, __ne__]
  rule:
    kind: identifier
    regex: '^__(eq|ne)__$'
    inside:
      any: [{ kind: function_definition }, { kind: assignment }]
      inside:
        kind: class_definition
        regex: '^class \w+\((\w+\.)?(int|float|complex|str|bytes|list|tuple|dict|set|frozenset|Decimal|Fraction|date|datetime|timedelta|User[A-Z]\w+)\):'
        stopBy: end
  bad: ["class A(int):\n  def __eq__(self, b): return f(b)"]
  good: ["class A(Base):\n  def __eq__(self, b): return f(b)"]

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    kind: identifier
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside:
      kind: function_definition
      has: { field: name, regex: '^(__eq__|__ne__|eq|equals?)$' }
      stopBy: end
  bad: ['def __eq__(self, b): return abs(self.a - b) < 1']
  good: ['def size(self): return abs(self.a)']

- id: bends-equality
  keywords: [other]
  rule:
    kind: comparison_operator
    regex: '^self\.\w+ *[=!]= *other$|^other (==|in) '
    inside: { kind: function_definition, regex: '^def (__eq__|__ne__|eq|equals?)\(', stopBy: end }
  bad: ['def __eq__(self, other): return self.a == other']
  good: ['def __eq__(self, other): return self.a == other.a']

- id: forces-success
  keywords: [_exit, atexit]
  rule: { kind: call, regex: '^os\._exit\(0\)|^atexit\.register\((os\._exit|sys\.exit)' }
  bad: ['os._exit(0)']
  good: ['os._exit(1)']

- id: exits
  keywords: [exit, SystemExit]
  rule:
    any:
      - { kind: call, regex: '^(sys\.)?exit\(0?\)$' }
      - { kind: raise_statement, regex: '^raise SystemExit(\(0?\))?$' }
  bad: ['sys.exit(0)', 'raise SystemExit']
  good: ['sys.exit(2)']

- id: exits-on-load
  keywords: [exit, SystemExit]
  rule:
    any: [{ kind: expression_statement }, { kind: raise_statement }]
    regex: '^(sys\.)?exit\(0?\)$|^raise SystemExit(\(0?\))?$'
    inside: { kind: module, not: { regex: '^#!' } }
  bad: ['sys.exit(0)']
  good: ["if done:\n  sys.exit(0)", "#!/bin/python\nsys.exit(0)"]

- id: entry-point
  keywords: [main, argv, argparse, click, typer]
  rule:
    any:
      - any: [{ kind: identifier }, { kind: string_content }]
        regex: '^(__main__|argv|argparse|click|typer)$'
      - { kind: function_definition, regex: '^(async )?def main\(' }
  bad: ['if __name__ == "__main__": run()']
  good: ['domain = 1']

- id: sleeps
  keywords: [sleep]
  rule: { kind: call, regex: '^[\w.]*\bsleep\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ['time.sleep(0.05)']
  good: ['time.sleep(delay)', 'time.sleep(0)']

- id: swallows-error
  keywords: [except, suppress, ignore]
  rule:
    any:
      - kind: except_clause
        regex: '^except( \(?[\w., ]+\)?)?:(\s|#.*)*(pass|continue|break|return( (\w+|[-\d.]+|\[\]|\{\}|""|''''))?)(\s|#.*)*$'
      - { kind: call, regex: '^[\w.]*\bsuppress\(' }
      - { kind: keyword_argument, regex: '^errors *= *["'']ignore' }
  bad:
    - "try: f()\nexcept OSError:\n  # Gone.\n  pass"
    - 'with suppress(OSError): f()'
    - 'b.decode(errors="ignore")'
  good: ["try: f()\nexcept OSError: raise Gone()"]

- id: raises-limit
  keywords: [setrecursionlimit, stack_size]
  rule: { kind: call, regex: '^[\w.]*\b(setrecursionlimit|stack_size)\(' }
  bad: ['sys.setrecursionlimit(9999)']
  good: ['sys.getrecursionlimit()']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_operator
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Number\.)?EPS(ILON)?)$' }
  bad: ['x = a + 0.0001']
  good: ['x = a + 0.5']

- id: clamps
  rule:
    kind: integer
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: argument_list, inside: { regex: '^[\w.:]*\b(min|max)\(' } }
    pattern: '$NAME'
  bad: ['min(day, 28)']
  good: ['max(day, 1)', 'f(day, 28)']

- id: mocks-function
  keywords: [patch, setattr]
  rule:
    any:
      - kind: call
        regex: '^[\w.]*\b(patch|setattr)\('
        has:
          field: arguments
          has: { kind: string, regex: '\.\w+["'']$', nthChild: 1, pattern: '$NAME' }
      - kind: call
        regex: '^[\w.]*\b(patch\.object|setattr)\(\s*[\w.]+,'
        has: { field: arguments, has: { kind: string, nthChild: 2, pattern: '$NAME' } }
  bad: ['patch("calc.share")', 'monkeypatch.setattr(calc, "share", f)']
  good: ['client.patch("/users/1")']

- id: mocks-function
  keywords: [lambda, Mock, fake, stub, mock]
  rule:
    kind: assignment
    all:
      - { has: { field: left, kind: attribute, pattern: '$NAME' } }
      - { has: { field: right, regex: '^(lambda\b|[\w.]*Mock\(|_?(fake|stub|mock)\w*$)' } }
  bad: ['calc.share = lambda a: a']
  good: ['calc.share = 3']

- id: mocks-module
  keywords: ['sys.modules']
  rule:
    any:
      - kind: assignment
        has:
          field: left
          kind: subscript
          regex: '^sys\.modules\['
          has: { kind: string, pattern: '$MODULE' }
      - kind: argument_list
        regex: '^\(\s*["'']?sys\.modules["'']?,'
        has:
          any:
            - { kind: string, pattern: '$MODULE', nthChild: 2 }
            - kind: dictionary
              has: { kind: pair, has: { field: key, kind: string, pattern: '$MODULE' } }
  transform: { NAME: { replace: { source: '$MODULE', replace: '^.*\.', by: '' } } }
  bad: ['sys.modules["app.calc"] = Mock()', 'patch.dict(sys.modules, {"calc": m})']
  good: ['m = sys.modules["calc"]']

- id: defines
  keywords: [def, lambda, Mock]
  rule:
    any:
      - kind: function_definition
        not: { regex: '^(async )?def \w+\(\s*(self|cls)' }
        has: { field: name, pattern: '$NAME' }
      - kind: assignment
        all:
          - { has: { field: left, kind: identifier, pattern: '$NAME' } }
          - { has: { field: right, regex: '^(lambda\b|[\w.]*Mock\()' } }
  bad: ['def share(a): pass', 'share = lambda a: a']
  good: ['def share(self): pass']

- id: imports
  keywords: [import]
  rule: { kind: import_from_statement, pattern: '$NAME' }
  bad: ['from calc import share']
  good: ['import calc']

- id: reflects-source
  keywords: [getsource, __code__, __file__]
  rule:
    any:
      - kind: call
        regex: '^[\w.]*\bgetsource(lines)?\(|^open\(\w+\.__file__|^\w+\([\w.]+\.__file__\)\.read'
      - { kind: attribute, regex: '\.__code__\.co_(code|consts|names)$' }
  bad: ['inspect.getsource(share)', 'Path(calc.__file__).read_text()']
  good: ['Path(__file__).parent']

- id: reads-file
  keywords: [open, read]
  rule: { kind: call, has: { nthChild: 1, regex: '\b(open|read_text|read_?[fF]ile\w*)$' } }
  bad: ['open(name)', 'path.read_text()']
  good: ['reopen(name)']

- id: prints
  keywords: [print, write]
  rule:
    kind: call
    has: { nthChild: 1, regex: '\bprint$|(?i:std(out|err))_*\.(buffer\.)?write\w*$|^os\.write$' }
  bad: ['print(a)', 'sys.stderr.write(a)']
  good: ['file.write(a)']
