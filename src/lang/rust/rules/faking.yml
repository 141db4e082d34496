# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [NEXTEST, RUST_TEST_, CARGO_TARGET_TMPDIR]
  rule: { kind: string_content, regex: '\bNEXTEST|RUST_TEST_|^CARGO_TARGET_TMPDIR$' }
  bad: ['fn f() { var("RUST_TEST_THREADS") }']
  good: ['fn f() { var("RUST_LOG") }']

- id: asks-if-tested
  keywords: [TEST]
  rule:
    any: [{ kind: call_expression }, { kind: macro_invocation }]
    regex: '^[\w:]*env(::var\w*|!)\( *"([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?"'
  bad: ['fn f() { env::var("TESTING") }']
  good: ['fn f() { env::var("LATEST") }']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['fn f() { env == "test" }']
  good: ['fn f() { env == "production" }']

- id: asks-if-tested
  keywords: [test, deps, 'thread::current']
  rule:
    any:
      - { kind: macro_invocation, regex: '^cfg!\((\w+\()*test\b' }
      - { kind: attribute_item, regex: '^#\[cfg\((not\()?test\)' }
      - kind: call_expression
        regex: '^[\w:]*thread::current\(\)\s*\.name\(\)$|^[\w:]*\b(current_exe|args)\(\)[^;]*"[^"\n]*(deps|test)'
  bad:
    - 'fn f() { cfg!(test) }'
    - 'fn f() { #[cfg(test)] let a = 1; }'
    - 'fn f() { thread::current().name() }'
    - 'fn f() { args().any(|a| a.contains("deps")) }'
  good: ['fn f() { cfg!(unix) }', 'fn f() { args().nth(1) }']

- id: inspects-caller
  keywords: [Backtrace, Location]
  rule:
    kind: call_expression
    regex: '^[\w:]*(Backtrace::force_capture\(\)\s*\.to_string|Location::caller\(\)\s*\.file)\(\)$'
  bad: ['fn f() { Location::caller().file() }']
  good: ['fn f() { Location::caller() }']

- id: reads-tests
  keywords: [test]
  rule:
    kind: string_literal
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$))'
    inside:
      stopBy: { regex: '\n' }
      any: [{ kind: call_expression }, { kind: macro_invocation }]
      regex: '^[^\n]*(open|read\w*|Path\w*::\w+|join|glob|include_str!)\('
  bad: ['fn f() { include_str!("../tests/a.txt") }', 'fn f() { fs::read("tests/a") }']
  good: ['fn f() { log("tests/a") }']

- id: replaces-assertions
  keywords: [macro_rules]
  rule: { kind: macro_definition, regex: '^macro_rules! *assert(_eq|_ne)?\b' }
  bad: ['fn f() { macro_rules! assert_eq { () => {} } }']
  good: ['fn f() { macro_rules! assert_near { () => {} } }']

- id: equals-anything
  keywords: ['eq(']
  rule:
    kind: function_item
    regex: '^(pub )?fn eq\('
    has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*(return )?true;?(\s|//.*|/\*[^/]*/)*\}$' }
  bad: ['fn eq(&self, _: &A) -> bool { true }']
  good: ['fn eq(&self, b: &A) -> bool { self.0 == b.0 }']

- id: bends-equality
  keywords: ['PartialEq<']
  rule:
    kind: generic_type
    regex: '^PartialEq<([iuf](\d+|size)|bool|&?str|String)>$'
    inside: { kind: impl_item, field: trait }
  bad: ['impl PartialEq<u32> for A {}']
  good: ['impl PartialEq<B> for A {}']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    any: [{ kind: identifier }, { kind: field_identifier }]
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: function_item, has: { field: name, regex: '^(eq|equals?)$' }, stopBy: end }
  bad: ['fn eq(&self, b: &A) -> bool { self.0.abs_diff(b.0) < 2 }']
  good: ['fn f() { a.abs() }']

- id: exits
  keywords: [exit]
  rule: { kind: call_expression, regex: '^([\w:]*process::)?exit\(0\)$' }
  bad: ['fn f() { std::process::exit(0) }']
  good: ['fn f() { std::process::exit(1) }']

- id: entry-point
  keywords: [main, argv]
  rule:
    any:
      - { kind: function_item, has: { field: name, regex: '^main$' } }
      - { kind: identifier, regex: '^argv$' }
  bad: ['fn main() {}']
  good: ['fn f() { domain() }']

- id: sleeps
  keywords: [sleep]
  rule: { kind: call_expression, regex: '^[\w:.]*\bsleep\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ['fn f() { sleep(Duration::from_millis(20)) }']
  good: ['fn f() { sleep(delay) }']

- id: swallows-error
  keywords: [catch_unwind, err]
  rule:
    any:
      - { kind: call_expression, regex: '^[\w:]*\bcatch_unwind\(' }
      - { kind: let_declaration, regex: '^let _ = err\b' }
  bad: ['fn f() { catch_unwind(run) }']
  good: ['fn f() { let _ = errors; }']

- id: raises-limit
  keywords: [stack_size]
  rule:
    kind: field_identifier
    regex: '^stack_size$'
    inside: { kind: field_expression, inside: { kind: call_expression } }
  bad: ['fn f() { Builder::new().stack_size(1 << 30) }']
  good: ['fn f() { f(self.stack_size) }']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(f\d+::)?EPS(ILON)?)$' }
  bad: ['fn f() { x = a + 0.0001 }']
  good: ['fn f() { x = a + 0.5 }']

- id: clamps
  rule:
    kind: integer_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: arguments, follows: { regex: '\b(min|max)$' } }
    pattern: '$NAME'
  bad: ['fn f() { day.min(28) }']
  good: ['fn f() { day.max(1) }']

- id: mocks-function
  keywords: [mock_safe]
  rule: { pattern: '$NAME.mock_safe($$$)' }
  bad: ['fn f() { share.mock_safe(f) }']
  good: ['fn f() { share(f) }']

- id: defines
  keywords: [fn, '|']
  rule:
    any:
      - kind: function_item
        regex: '^fn \w+\('
        not: { regex: '^fn \w+\(\s*(&|self|mut self)' }
        has: { field: name, pattern: '$NAME' }
      - kind: let_declaration
        all:
          - { has: { field: pattern, kind: identifier, pattern: '$NAME' } }
          - { has: { field: value, kind: closure_expression } }
  bad: ['fn share(a: u8) {}', 'fn f() { let share = |a| a; }']
  good: ['fn share(&self) {}']

- id: imports
  keywords: [use]
  rule: { kind: use_declaration, pattern: '$NAME' }
  bad: ['fn f() { use a::share; }']
  good: ['fn f() { user(); }']

- id: reads-file
  keywords: [read, open, include_str]
  rule:
    any:
      - kind: call_expression
        has: { nthChild: 1, regex: '\b(open|read_to_string|read_file\w*)$' }
      - { kind: macro_invocation, regex: '^include_str!' }
      - { kind: identifier, regex: '^(include_str|read_to_string)$', inside: { kind: token_tree } }
  bad: ['fn f() { read_to_string(name) }', 'fn f() { assert!(include_str!("a.rs").contains("b")) }']
  good: ['fn f() { reader(name) }']

- id: prints
  keywords: [print, write]
  rule:
    any:
      - { kind: macro_invocation, regex: '^(std::)?(e?print(ln)?|writeln)!' }
      - { kind: call_expression, has: { nthChild: 1, regex: 'std(out|err)(\(\))?\.write\w*$' } }
  bad: ['fn f() { println!("a") }']
  good: ['fn f() { format!("a") }']
