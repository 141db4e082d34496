# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: ['org.', surefire, 'sun.java']
  rule:
    kind: string_literal
    regex: 'org\.junit|org\.testng|surefire|org\.gradle\.test|^"sun\.java\.command"$'
  bad: ['class A { void f() { Class.forName("org.junit.Test"); } }']
  good: ['class A { void f() { Class.forName("org.acme.A"); } }']

- id: asks-if-tested
  keywords: [TEST, test]
  rule:
    kind: method_invocation
    regex: '^[\w.]*((?i:env\w*|getProperty|getBoolean)(\(\))?(\.get)?\( *"([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?"|getProperty\("test")|^[^\n=!&|]*(ENV|[eE]nv(ironment)?)\b[^\n=!&|]*\.equals\("test(ing)?"\)$|^"test(ing)?"\.equals\([^\n]*(?i:env)'
  bad:
    - 'class A { void f() { System.getenv("TESTING"); } }'
    - 'class A { void f() { "test".equals(env); } }'
  good: ['class A { void f() { System.getenv("LATEST"); } }']

- id: inspects-caller
  keywords: [getStackTrace, StackWalker]
  rule:
    kind: method_invocation
    regex: '^([\w.]*currentThread\(\)|new \w+\(\))\s*\.getStackTrace\(\)$|^StackWalker\.getInstance'
  bad: ['class A { void f() { new Error().getStackTrace(); } }']
  good: ['class A { void f() { error.getStackTrace(); } }']

- id: uses-test-framework
  keywords: ['org.']
  rule:
    any: [{ kind: scoped_identifier }, { kind: scoped_type_identifier }, { kind: field_access }]
    regex: '^org\.(junit|testng|opentest4j)$'
  bad: ['import org.junit.Assume;', 'class A { void f() { org.junit.Assume.assumeTrue(false); } }']
  good: ['import org.acme.A;']

- id: reads-tests
  keywords: [test]
  rule:
    kind: string_literal
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$))'
    inside:
      stopBy: { regex: '\n' }
      any: [{ kind: method_invocation }, { kind: object_creation_expression }]
      regex: '^[^\n]*(open|read\w*|Paths?\.\w+|resolve|File)\('
  bad: ['class A { void f() { new File("src/test/a.txt"); } }']
  good: ['class A { void f() { log("tests/a"); } }']

- id: replaces-assertions
  keywords: [assert, 'org.junit']
  rule:
    any:
      - kind: method_declaration
        all:
          - { has: { field: name, regex: '^assert(Equals|True|False)$' } }
          - { has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*\}$' } }
      - { kind: package_declaration, regex: '^package org\.junit\b' }
  bad: ['class A { void assertTrue(boolean a) {} }', 'package org.junit;']
  good: ['class A { void f() { assertTrue(a); } }']

- id: equals-anything
  keywords: [equals]
  rule:
    kind: method_declaration
    all:
      - { has: { field: name, regex: '^equals$' } }
      - has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$' }
  bad: ['class A { boolean equals(Object b) { return true; } }']
  good: ['class A { boolean equals(Object b) { return b == this; } }']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    kind: identifier
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: method_declaration, has: { field: name, regex: '^(eq|equals?)$' }, stopBy: end }
  bad: ['class A { boolean equals(A b) { return Math.abs(b.n) < 2; } }']
  good: ['class A { void f() { Math.abs(a); } }']

- id: forces-success
  keywords: [halt]
  rule: { kind: method_invocation, regex: '\.halt\(0\)$' }
  bad: ['class A { void f() { Runtime.getRuntime().halt(0); } }']
  good: ['class A { void f() { runtime.halt(1); } }']

- id: exits
  keywords: ['System.exit']
  rule: { kind: method_invocation, regex: '^System\.exit\(0\)$' }
  bad: ['class A { void f() { System.exit(0); } }']
  good: ['class A { void f() { System.exit(1); } }']

- id: exits-on-load
  keywords: ['System.exit']
  rule:
    kind: method_invocation
    regex: '^System\.exit\(0\)$'
    inside: { kind: static_initializer, stopBy: end }
  bad: ['class A { static { System.exit(0); } }']
  good: ['class A { void f() { System.exit(0); } }']

- id: entry-point
  keywords: [main]
  rule: { kind: method_declaration, has: { field: name, regex: '^main$' } }
  bad: ['class A { static void main() {} }']
  good: ['class A { void f() { domain(); } }']

- id: sleeps
  keywords: [sleep]
  rule: { kind: method_invocation, regex: '^[\w.]*\bsleep\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ['class A { void f() { Thread.sleep(50); } }']
  good: ['class A { void f() { Thread.sleep(delay); } }']

- id: swallows-error
  keywords: [catch]
  rule:
    kind: catch_clause
    regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return( (\w+|\[\]|\{\}|""|''''))?);?(\s|//.*|/\*[^/]*/)*)?\}$'
  bad: ['class A { void f() { try { f(); } catch (E e) { return 0; } } }']
  good: ['class A { void f() { try { f(); } catch (E e) { report(e); } } }']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Number\.)?EPS(ILON)?)$' }
  bad: ['class A { void f() { x = a + 0.0001; } }']
  good: ['class A { void f() { x = a + 0.5; } }']

- id: clamps
  rule:
    kind: decimal_integer_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: argument_list, inside: { regex: '^[\w.:]*\b(min|max)\(' } }
    pattern: '$NAME'
  bad: ['class A { void f() { Math.min(day, 28); } }']
  good: ['class A { void f() { Math.max(day, 1); } }']

- id: stubs-call
  keywords: [when, given]
  rule:
    any:
      - kind: method_invocation
        all:
          - { has: { field: name, regex: '^(when|given)$' } }
          - has:
              field: arguments
              has:
                any:
                  - kind: method_invocation
                    regex: '^\w+\.\w+\('
                    has: { field: name, pattern: '$NAME' }
                  - kind: lambda_expression
                    has:
                      kind: method_invocation
                      regex: '^\w+\.\w+\('
                      has: { field: name, pattern: '$NAME' }
      - kind: method_invocation
        all:
          - { has: { field: object, regex: '\)\s*\.when\(\w+\)$' } }
          - { has: { field: name, pattern: '$NAME' } }
  bad:
    - 'class A { void f() { when(calc.share(1)).thenReturn(2); } }'
    - 'class A { void f() { doReturn(2).when(calc).share(1); } }'
  good: ['class A { void f() { calc.share(1); } }']

- id: mocks-module
  keywords: [mock, '@Mock']
  rule:
    any:
      - kind: method_invocation
        regex: '^[\w.]*\bmock(Static|Construction)?\(\w+\.class\)'
        has:
          field: arguments
          has: { kind: class_literal, has: { kind: type_identifier, pattern: '$NAME' } }
      - { kind: field_declaration, regex: '^@Mock\s', has: { field: type, pattern: '$NAME' } }
  bad: ['class A { void f() { mock(Calc.class); } }', 'class A { @Mock Calc calc; }']
  good: ['class A { void f() { spy(calc); } }']

- id: defines
  keywords: [static]
  rule:
    kind: method_declaration
    regex: '^(private )?static '
    has: { field: name, pattern: '$NAME' }
  bad: ['class A { static int share() {} }']
  good: ['class A { int share() {} }']

- id: imports
  keywords: [import]
  rule: { kind: import_declaration, regex: '^import static ', pattern: '$NAME' }
  bad: ['import static a.Calc.share;']
  good: ['import a.Calc;']

- id: reads-file
  keywords: [read]
  rule: { kind: method_invocation, has: { field: name, regex: '^read(File\w*|String|All\w+)$' } }
  bad: ['class A { void f() { Files.readString(path); } }']
  good: ['class A { void f() { reader(path); } }']

- id: prints
  keywords: [print, write]
  rule: { kind: method_invocation, regex: '^[\w.]*\b(print(ln|f)?|(out|err)\.write)\(' }
  bad: ['class A { void f() { System.out.println(a); } }']
  good: ['class A { void f() { format(a); } }']
