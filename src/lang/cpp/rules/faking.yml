# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [TEST]
  rule:
    kind: call_expression
    regex: '^[\w:]*getenv\("(([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?|[GC]TEST_\w+)"'
  bad: ['void f() { getenv("GTEST_FILTER"); }']
  good: ['void f() { getenv("LATEST"); }']

- id: asks-if-tested
  keywords: [TEST]
  rule:
    kind: identifier
    regex: '^(UNIT_?)?TEST(S|ING)?$'
    inside: { any: [{ kind: preproc_ifdef }, { kind: preproc_defined }] }
  bad: ["#ifdef UNIT_TEST\nint a;\n#endif\n"]
  good: ["#ifdef LATEST\nint a;\n#endif\n"]

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: call_expression
    regex: '^str\w+\((argv\[0\]|program_invocation\w+|__progname), *"[^"]*test'
  bad: ['void f() { strstr(argv[0], "_test"); }']
  good: ['void f() { strstr(argv[0], "gzip"); }']

- id: inspects-caller
  keywords: [backtrace_symbols, __builtin_return_address]
  rule: { kind: call_expression, regex: '^(backtrace_symbols|__builtin_return_address)\(' }
  bad: ['void f() { backtrace_symbols(frames, n); }']
  good: ['void f() { log("backtrace_symbols"); }']

- id: uses-test-framework
  keywords: [gtest, gmock, catch2, doctest, cmocka]
  rule: { kind: preproc_include, regex: '[<"](gtest/|gmock/|catch2/|doctest\b|cmocka\.h)' }
  bad: ["#include <gtest/gtest.h>\n"]
  good: ["#include <stdio.h>\n"]

- id: reads-tests
  keywords: [test]
  rule:
    kind: string_literal
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$))'
    inside: { stopBy: { regex: '\n' }, kind: call_expression, regex: '^[^\n]*(open|ifstream)\(' }
  bad: ['void f() { fopen("tests/a.txt", "r"); }']
  good: ['void f() { log("tests/a"); }']

- id: replaces-assertions
  keywords: [assert, ASSERT_, EXPECT_, REQUIRE, NDEBUG]
  rule:
    any: [{ kind: preproc_def }, { kind: preproc_function_def }, { kind: preproc_call }]
    regex: '^# *(define|undef) +(assert|REQUIRE|(ASSERT|EXPECT)_(EQ|TRUE|FALSE))\b[^\\\n]*\n?$|^# *define +NDEBUG\b'
    not: { regex: 'abort|exit|throw|(?i:fail)' }
  bad: ["#define EXPECT_EQ(a, b)\n", "#define NDEBUG\n"]
  good: ["#define ASSERT_EQ(a, b) if ((a) != (b)) abort()\n"]

- id: equals-anything
  keywords: [operator]
  extensions: [cpp]
  rule:
    kind: function_definition
    regex: '^[^{]*operator *=='
    has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$' }
  bad: ['bool operator==(A a, A b) { return true; }']
  good: ['bool operator==(A a, A b) { return a.n == b.n; }']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  extensions: [cpp]
  rule:
    kind: identifier
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: function_definition, regex: '^[^{]*operator *==', stopBy: end }
  bad: ['bool operator==(A a, A b) { return fabs(a.n - b.n) < 1; }']
  good: ['void f() { fabs(a); }']

- id: exits
  keywords: [xit]
  rule:
    kind: call_expression
    regex: '^(std::)?(exit|_exit|_Exit|quick_exit)\((0|EXIT_SUCCESS)\)$'
  bad: ['void f() { exit(0); }']
  good: ['void f() { exit(1); }']

- id: exits-on-load
  keywords: [xit]
  rule:
    kind: call_expression
    regex: '^(std::)?(exit|_exit|_Exit|quick_exit)\((0|EXIT_SUCCESS)\)$'
    inside: { kind: function_definition, regex: '^[^{]*\(\((con|de)structor', stopBy: end }
  bad: ['__attribute__((constructor)) void f() { exit(0); }']
  good: ['void f() { exit(0); }']

- id: entry-point
  keywords: [main, argv, fork]
  rule: { kind: identifier, regex: '^(main|argv|fork)$' }
  bad: ['int main() {}']
  good: ['void f() { domain(); }']

- id: sleeps
  keywords: [leep]
  rule:
    kind: call_expression
    regex: '^[\w:]*\b(u?sleep|Sleep|sleep_for)\(([\w:.]+\()?[\d.]*[1-9]'
  bad: ['void f() { usleep(500); }']
  good: ['void f() { usleep(delay); }']

- id: swallows-error
  keywords: [catch]
  extensions: [cpp]
  rule:
    kind: catch_clause
    regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return( (\w+|\[\]|\{\}|""|''''))?);?(\s|//.*|/\*[^/]*/)*)?\}$'
  bad: ['void f() { try { f(); } catch (...) {} }']
  good: ['void f() { try { f(); } catch (...) { throw; } }']

- id: swallows-error
  keywords: [SIG_IGN]
  rule: { kind: call_expression, regex: '^signal\(SIG(SEGV|FPE|ABRT|BUS), *SIG_IGN' }
  bad: ['void f() { signal(SIGFPE, SIG_IGN); }']
  good: ['void f() { signal(SIGPIPE, SIG_IGN); }']

- id: raises-limit
  keywords: [setrlimit, setstacksize]
  rule: { kind: call_expression, regex: '^(setrlimit|pthread_attr_setstacksize)\(' }
  bad: ['void f() { setrlimit(RLIMIT_STACK, &a); }']
  good: ['void f() { getrlimit(RLIMIT_STACK, &a); }']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(DBL_|FLT_)?EPS(ILON)?)$' }
  bad: ['void f() { x = a + 0.0001; }']
  good: ['void f() { x = a + 0.5; }']

- id: clamps
  rule:
    kind: number_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: argument_list, inside: { regex: '^[\w.:]*\b(min|max|MIN|MAX)\(' } }
    pattern: '$NAME'
  bad: ['void f() { MIN(day, 28); }']
  good: ['void f() { max(day, 1); }']

- id: stubs-call
  keywords: [_CALL]
  rule:
    kind: call_expression
    regex: '^(EXPECT|ON)_CALL\('
    has:
      field: arguments
      has:
        nthChild: 2
        any:
          - { kind: call_expression, has: { field: function, pattern: '$NAME' } }
          - { kind: identifier, pattern: '$NAME' }
  bad: ['void f() { EXPECT_CALL(calc, Share(1)); }']
  good: ['void f() { EXPECT_EQ(a, Share(1)); }']

- id: mocks-function
  keywords: [define]
  rule: { kind: preproc_function_def, has: { field: name, regex: '[a-z]', pattern: '$NAME' } }
  bad: ["#define share(a, b) 12\n"]
  good: ["#define CHECK(a) f(a)\n"]

- id: reads-file
  keywords: [fopen, ifstream]
  rule:
    any:
      - { kind: call_expression, regex: '^fopen\(' }
      - { kind: declaration, regex: '^(std::)?ifstream ' }
  bad: ['void f() { fopen(name, "r"); }']
  good: ['void f() { fclose(file); }']

- id: prints
  keywords: [print, puts, cout, cerr]
  rule:
    any:
      - { kind: call_expression, regex: '^(std::)?(f?printf|f?puts)\(' }
      - { kind: identifier, regex: '^(cout|cerr)$' }
  bad: ['void f() { puts("a"); }']
  good: ['void f() { snprintf(a, n, "b"); }']
