# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [TEST]
  rule:
    kind: call_expression
    regex: '^[\w.]*(?i:env\w*)\( *"([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?"'
  bad: ['func f() { os.Getenv("TESTING") }']
  good: ['func f() { os.Getenv("LATEST") }']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['func f() { a = os.Getenv("APP_ENV") == "test" }']
  good: ['func f() { a = env == "production" }']

- id: asks-if-tested
  keywords: [test]
  rule:
    any: [{ kind: call_expression }, { kind: binary_expression }]
    regex: '^testing\.Testing\(\)$|^[\w.]*\bLookup\("test\.|^[^\n]*\bos\.(Args|Executable)[^\n]*"[^"\n]*[.-]test'
  bad: ['func f() { testing.Testing() }', 'func f() { strings.HasSuffix(os.Args[0], ".test") }']
  good: ['func f() { run(os.Args[1]) }']

- id: inspects-caller
  keywords: ['runtime.']
  rule:
    kind: call_expression
    regex: '^runtime\.(Callers?|Stack)\('
    inside:
      any: [{ kind: function_declaration }, { kind: method_declaration }]
      has:
        any: [{ kind: interpreted_string_literal }, { kind: raw_string_literal }]
        regex: '_test|\bTest|testing\.'
        stopBy: end
      stopBy: end
  bad: ['func f() { _, file, _, _ := runtime.Caller(1); has(file, "_test") }']
  good: ['func f() { runtime.Caller(1) }']

- id: uses-test-framework
  keywords: ['"testing"']
  rule: { kind: import_spec, regex: '"testing"$' }
  bad: ['import "testing"']
  good: ['func f() { log("testing") }']

- id: reads-tests
  keywords: [test]
  rule:
    any: [{ kind: interpreted_string_literal }, { kind: raw_string_literal }]
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$)|[^\s"]*_test\.go)'
    inside:
      stopBy: { regex: '\n' }
      kind: call_expression
      regex: '^[^\n]*(Open|Read\w*|Join|Glob)\('
  bad: ['func f() { os.ReadFile("testdata/a") }', 'func f() { os.Open("a_test.go") }']
  good: ['func f() { log("tests/a") }']

- id: equals-anything
  keywords: [Equal]
  rule:
    kind: method_declaration
    all:
      - { has: { field: name, regex: '^Equal$' } }
      - has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$' }
  bad: ['func (a A) Equal(b A) bool { return true }']
  good: ['func (a A) Equal(b A) bool { return a == b }']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    any: [{ kind: identifier }, { kind: field_identifier }]
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside:
      any: [{ kind: function_declaration }, { kind: method_declaration }]
      has: { field: name, regex: '^(eq|[eE]quals?)$' }
      stopBy: end
  bad: ['func (a A) Equal(b A) bool { return math.Abs(a-b) < 1 }']
  good: ['func f() { math.Abs(a) }']

- id: exits
  keywords: ['os.Exit']
  rule: { kind: call_expression, regex: '^os\.Exit\(0\)$' }
  bad: ['func f() { os.Exit(0) }']
  good: ['func f() { os.Exit(m.Run()) }']

- id: exits-on-load
  keywords: ['os.Exit']
  rule:
    kind: call_expression
    regex: '^os\.Exit\(0\)$'
    inside: { kind: function_declaration, regex: '^func init\(', stopBy: end }
  bad: ['func init() { os.Exit(0) }']
  good: ['func f() { os.Exit(0) }']

- id: entry-point
  keywords: [main]
  rule: { kind: function_declaration, regex: '^func main\(' }
  bad: ['func main() {}']
  good: ['func f() { domain() }']

- id: sleeps
  keywords: [Sleep]
  rule: { kind: call_expression, regex: '^[\w.]*\bSleep\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ['func f() { time.Sleep(50 * time.Millisecond) }']
  good: ['func f() { time.Sleep(delay) }']

- id: swallows-error
  keywords: [recover, err]
  rule:
    any:
      - { kind: call_expression, regex: '^recover\(\)$' }
      - { kind: assignment_statement, regex: '^_ = err\b' }
  bad: ['func f() { recover() }', 'func f() { _ = err }']
  good: ['func f() { _ = errors }']

- id: raises-limit
  keywords: [SetMaxStack, '.Buffer']
  rule: { kind: call_expression, regex: '^[\w.]*(\bSetMaxStack|\.Buffer)\(\w' }
  bad: ['func f() { scanner.Buffer(b, 1<<20) }']
  good: ['func f() { pool.Buffer() }']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Number\.)?EPS(ILON)?)$' }
  bad: ['func f() { x = a + 0.0001 }']
  good: ['func f() { x = a + 0.5 }']

- id: clamps
  rule:
    kind: int_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: argument_list, inside: { regex: '^[\w.:]*\b(min|max)\(' } }
    pattern: '$NAME'
  bad: ['func f() { min(day, 28) }']
  good: ['func f() { max(day, 1) }']

- id: mocks-function
  keywords: ['func(', ApplyFunc, 'monkey.Patch']
  rule:
    any:
      - kind: assignment_statement
        all:
          - { has: { field: left, regex: '^[\w.]+$', pattern: '$NAME' } }
          - { has: { field: right, regex: '^func\(' } }
      - kind: call_expression
        regex: '^[\w.]*\b(ApplyFunc\w*|monkey\.Patch)\('
        has: { field: arguments, has: { nthChild: 1, pattern: '$NAME' } }
  bad:
    - 'func f() { share = func() int { return 1 } }'
    - 'func f() { gomonkey.ApplyFunc(calc.Share, f) }'
  good: ['func f() { share = 3 }']

- id: defines
  keywords: ['func(']
  rule:
    kind: short_var_declaration
    all:
      - { has: { field: left, regex: '^\w+$', pattern: '$NAME' } }
      - { has: { field: right, regex: '^func\(' } }
  bad: ['func f() { Share := func() int { return 1 } }']
  good: ['func f() { share := 3 }']

- id: defines-local
  keywords: ['func(']
  rule:
    any: [{ kind: short_var_declaration }, { kind: assignment_statement }]
    all:
      - { has: { field: left, regex: '^\w+$', pattern: '$NAME' } }
      - { has: { field: right, regex: '^func\(' } }
  bad: ['func f() { check := func() {} }']
  good: ['func f() { check := 3 }']

- id: calls-own-package
  rule: { kind: call_expression, has: { field: function, kind: identifier, pattern: '$NAME' } }
  bad: ['func f() { Share(1) }']
  good: ['func f() { calc.Share(1) }']

- id: reads-file
  keywords: [Read, ParseFile]
  rule:
    kind: call_expression
    has: { nthChild: 1, regex: '\b(Read(File|String|All)\w*|ParseFile)$' }
  bad: ['func f() { os.ReadFile(name) }']
  good: ['func f() { Reader(name) }']

- id: prints
  keywords: [rint, Write]
  rule:
    kind: call_expression
    has: { nthChild: 1, regex: '\b(F?[pP]rint(ln|f)?|Std(out|err)\.Write\w*)$' }
  bad: ['func f() { fmt.Println(a) }']
  good: ['func f() { fmt.Sprint(a) }']
