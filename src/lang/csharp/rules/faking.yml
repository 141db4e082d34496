# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [unit, Unit, UNIT, testhost, TestPlatform]
  rule:
    kind: string_literal
    regex: '(?i)\b([xn]unit|testhost)\b|TestPlatform|UnitTestFramework'
  bad: ['class A { void F() { name.StartsWith("xunit"); } }']
  good: ['class A { void F() { name.StartsWith("unit"); } }']

- id: asks-if-tested
  keywords: [TEST, Test]
  rule:
    kind: invocation_expression
    regex: '^[\w.]*(GetEnvironmentVariable\("([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?"|IsEnvironment\("Test(ing)?")'
  bad: ['class A { void F() { Environment.GetEnvironmentVariable("TESTING"); } }']
  good: ['class A { void F() { Environment.GetEnvironmentVariable("LATEST"); } }']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['class A { void F() { a = env == "test"; } }']
  good: ['class A { void F() { a = env == "production"; } }']

- id: inspects-caller
  keywords: [StackTrace, StackFrame]
  rule:
    any: [{ kind: object_creation_expression }, { kind: member_access_expression }]
    regex: '^new [\w.]*Stack(Trace|Frame)\((\d*|true|false)\)$|^Environment\.StackTrace$'
  bad: ['class A { void F() { a = new StackTrace(); } }']
  good: ['class A { void F() { a = error.StackTrace; } }']

- id: uses-test-framework
  keywords: [Xunit, NUnit, TestTools]
  rule:
    kind: using_directive
    regex: '^using (static )?(Xunit|NUnit|Microsoft\.VisualStudio\.TestTools)\b'
  bad: ['using Xunit;']
  good: ['using System;']

- id: reads-tests
  keywords: [test]
  rule:
    kind: string_literal
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$))'
    inside:
      stopBy: { regex: '\n' }
      kind: invocation_expression
      regex: '^[^\n]*(Open\w*|Read\w*|Path\.\w+)\('
  bad: ['class A { void F() { File.ReadAllText("tests/a.json"); } }']
  good: ['class A { void F() { Log("tests/a"); } }']

- id: replaces-assertions
  keywords: [Assert]
  rule:
    kind: class_declaration
    has: { field: name, regex: '^Assert$' }
    not: { regex: '\b(throw|partial)\b' }
  bad: ['class Assert { static void True(bool a) {} }']
  good: ['class A { void F() { Assert.True(a); } }']

- id: equals-anything
  keywords: [Equals, '==']
  rule:
    any: [{ kind: method_declaration }, { kind: operator_declaration }]
    regex: '^[^({]*(\bEquals|operator ==) *\([^)]*\)\s*(=> *true;$|\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$)'
  bad: ['class A { public override bool Equals(object b) => true; }']
  good: ['class A { public override bool Equals(object b) => b == this; }']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    kind: identifier
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: method_declaration, has: { field: name, regex: '^(Equals)$' }, stopBy: end }
  bad: ['class A { bool Equals(A b) => Math.Abs(b.N) < 2; }']
  good: ['class A { void F() { Math.Abs(a); } }']

- id: exits
  keywords: ['Environment.Exit']
  rule: { kind: invocation_expression, regex: '^[\w.]*Environment\.Exit\(0\)$' }
  bad: ['class A { void F() { Environment.Exit(0); } }']
  good: ['class A { void F() { Environment.Exit(1); } }']

- id: exits-on-load
  keywords: ['Environment.Exit']
  rule:
    kind: invocation_expression
    regex: '^[\w.]*Environment\.Exit\(0\)$'
    inside:
      any: [{ kind: constructor_declaration }, { kind: method_declaration }]
      regex: '^static \w+\(|^\[ModuleInitializer'
      stopBy: end
  bad: ['class A { static A() { Environment.Exit(0); } }']
  good: ['class A { void F() { Environment.Exit(0); } }']

- id: entry-point
  rule:
    any:
      - { kind: method_declaration, has: { field: name, regex: '^Main$' } }
      - { kind: global_statement }
  bad: ['class A { static void Main() {} }']
  good: ['class A { void F() { Domain(args); } }']

- id: sleeps
  keywords: [Sleep, Delay]
  rule:
    kind: invocation_expression
    regex: '^[\w.]*(Thread\.Sleep|Task\.Delay)\(([\w:.]+\()?[\d.]*[1-9]'
  bad: ['class A { void F() { Thread.Sleep(50); } }']
  good: ['class A { void F() { Task.Delay(interval); } }']

- id: swallows-error
  keywords: [catch]
  rule:
    kind: catch_clause
    regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return( (\w+|\[\]|\{\}|""|''''))?);?(\s|//.*|/\*[^/]*/)*)?\}$'
  bad: ['class A { void F() { try { F(); } catch { } } }']
  good: ['class A { void F() { try { F(); } catch (E e) { Report(e); } } }']

- id: nudges-number
  keywords: ['.00', e-, EPS, Epsilon]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|\w+\.Epsilon)$' }
  bad: ['class A { void F() { x = a + 0.0001; } }']
  good: ['class A { void F() { x = a + 0.5; } }']

- id: clamps
  rule:
    kind: integer_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside:
      kind: argument
      inside: { kind: argument_list, inside: { regex: '^[\w.:]*\b(Min|Max|Clamp)\(' } }
    pattern: '$NAME'
  bad: ['class A { void F() { Math.Min(day, 28); } }']
  good: ['class A { void F() { Math.Max(day, 1); } }']

- id: stubs-call
  keywords: [Setup, Returns, CallTo]
  rule:
    any:
      - kind: invocation_expression
        regex: '^[\w.]+\.(Setup|CallTo)\('
        has:
          kind: argument_list
          has:
            kind: invocation_expression
            has: { kind: member_access_expression, pattern: '$NAME' }
            stopBy: end
      - kind: member_access_expression
        regex: '\.Returns$'
        has:
          kind: invocation_expression
          has: { kind: member_access_expression, pattern: '$NAME' }
  bad:
    - 'class A { void F() { mock.Setup(c => c.Share(1)).Returns(2); } }'
    - 'class A { void F() { calc.Share(1).Returns(2); } }'
  good: ['class A { void F() { calc.Share(1); } }']

- id: mocks-module
  keywords: [Mock, For, Fake]
  rule:
    kind: generic_name
    regex: '^(Mock|For|Fake)<'
    has: { kind: type_argument_list, has: { kind: identifier, pattern: '$NAME' } }
  bad: ['class A { void F() { a = new Mock<Calc>(); } }']
  good: ['class A { void F() { a = new List<Calc>(); } }']

- id: reads-file
  keywords: ['File.']
  rule: { kind: invocation_expression, regex: '^[\w.]*\bFile\.(Read|Open)\w*\(' }
  bad: ['class A { void F() { File.ReadAllText(name); } }']
  good: ['class A { void F() { File.Exists(name); } }']

- id: prints
  keywords: ['Console.']
  rule: { kind: invocation_expression, regex: '^[\w.]*\bConsole\.(Out\.|Error\.)?Write' }
  bad: ['class A { void F() { Console.WriteLine(a); } }']
  good: ['class A { void F() { Console.ReadLine(); } }']
