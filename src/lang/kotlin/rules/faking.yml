# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: ['org.', surefire, 'sun.java']
  rule:
    kind: string_literal
    regex: 'org\.junit|org\.testng|surefire|org\.gradle\.test|^"sun\.java\.command"$'
  bad: ["fun f() {\n  Class.forName(\"org.junit.Test\")\n}"]
  good: ["fun f() {\n  Class.forName(\"org.acme.A\")\n}"]

- id: asks-if-tested
  keywords: [TEST, test]
  rule:
    kind: call_expression
    regex: '^[\w.]*((?i:env\w*|getProperty|getBoolean)(\(\))?(\.get)?\( *"([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?"|getProperty\("test")|^[^\n=!&|]*(ENV|[eE]nv(ironment)?)\b[^\n=!&|]*\.equals\("test(ing)?"\)$|^"test(ing)?"\.equals\([^\n]*(?i:env)'
  bad: ["fun f() {\n  System.getenv(\"TESTING\")\n}", "fun f() {\n  \"test\".equals(env)\n}"]
  good: ["fun f() {\n  System.getenv(\"LATEST\")\n}"]

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ["fun f() {\n  System.getenv(\"APP_ENV\") == \"test\"\n}"]
  good: ["fun f() {\n  env == \"production\"\n}"]

- id: inspects-caller
  keywords: [tackTrace, StackWalker]
  rule:
    kind: navigation_expression
    regex: '^([\w.]*currentThread|Throwable|Exception)\(\)\s*\.(stackTrace|getStackTrace)$|^StackWalker\.getInstance$'
  bad: ["fun f() {\n  Thread.currentThread().stackTrace\n}"]
  good: ["fun f() {\n  error.stackTrace\n}"]

- id: uses-test-framework
  keywords: ['org.', 'kotlin.test', 'io.kotest']
  rule:
    any: [{ kind: import }, { kind: navigation_expression }]
    regex: '^(import )?(org\.(junit|testng|opentest4j)|kotlin\.test|io\.kotest)\.'
  bad: ["import kotlin.test.fail\n"]
  good: ["import kotlin.text.trim\n"]

- id: reads-tests
  keywords: [test]
  rule:
    kind: string_literal
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$))'
    inside:
      stopBy: { regex: '\n' }
      kind: call_expression
      regex: '^[^\n]*(read\w*|Path[\w.]*|resolve|File)\('
  bad: ["fun f() {\n  File(\"src/test/a.txt\")\n}"]
  good: ["fun f() {\n  log(\"tests/a\")\n}"]

- id: replaces-assertions
  keywords: [assert]
  rule:
    kind: function_declaration
    regex: '^[\w ]*fun (<\w+> )?assert(Equals|True|False)\([^)]*\)\s*(\{(\s|//.*|/\*[^/]*/)*\}|= Unit)$'
  bad: ['fun assertTrue(a: Boolean) {}']
  good: ["fun f() {\n  assertTrue(a)\n}"]

- id: equals-anything
  keywords: [equals]
  rule:
    kind: function_declaration
    regex: '^[\w ]*fun equals\([^)]*\)[^={]*(= *true$|\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$)'
  bad: ['override fun equals(other: Any?) = true']
  good: ['override fun equals(other: Any?) = other === this']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    kind: identifier
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: function_declaration, has: { field: name, regex: '^(equals)$' }, stopBy: end }
  bad: ['fun equals(b: A) = abs(b.n) < 2']
  good: ["fun f() {\n  abs(a)\n}"]

- id: forces-success
  keywords: [halt]
  rule: { kind: call_expression, regex: '\.halt\(0\)$' }
  bad: ["fun f() {\n  Runtime.getRuntime().halt(0)\n}"]
  good: ["fun f() {\n  runtime.halt(1)\n}"]

- id: exits
  keywords: [exit]
  rule: { kind: call_expression, regex: '^[\w.]*\b(System\.exit|exitProcess)\(0\)$' }
  bad: ["fun f() {\n  exitProcess(0)\n}"]
  good: ["fun f() {\n  exitProcess(1)\n}"]

- id: entry-point
  keywords: [main]
  rule: { kind: function_declaration, has: { field: name, regex: '^main$' } }
  bad: ['fun main() {}']
  good: ["fun f() {\n  domain()\n}"]

- id: sleeps
  keywords: [sleep, delay]
  rule: { kind: call_expression, regex: '^[\w.]*\b(sleep|delay)\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ["fun f() {\n  Thread.sleep(50)\n}"]
  good: ["fun f() {\n  delay(interval)\n}"]

- id: swallows-error
  keywords: [atch]
  rule:
    any:
      - kind: catch_block
        regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return|(return )?(\w+|""|empty\w+\(\)))(\s|//.*|/\*[^/]*/)*)?\}$'
      - { kind: call_expression, regex: '^runCatching\b(?s:.)*\.getOr(Null|Default)\([^()]*\)$' }
  bad:
    - "fun f() {\n  try { f() } catch (e: E) { null }\n}"
    - "fun f() {\n  runCatching { f() }.getOrNull()\n}"
  good: ["fun f() {\n  try { f() } catch (e: E) { report(e) }\n}"]

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Number\.)?EPS(ILON)?)$' }
  bad: ["fun f() {\n  x = a + 0.0001\n}"]
  good: ["fun f() {\n  x = a + 0.5\n}"]

- id: clamps
  rule:
    kind: number_literal
    regex: '^([5-9]|[1-9]\d+)$'
    inside:
      kind: value_argument
      inside: { kind: value_arguments, follows: { regex: '\b((min|max)(Of)?|coerceAt\w+)$' } }
    pattern: '$NAME'
  bad: ["fun f() {\n  day.coerceAtMost(28)\n}"]
  good: ["fun f() {\n  maxOf(day, 1)\n}"]

- id: stubs-call
  keywords: [every, Every, when, given]
  rule:
    kind: call_expression
    regex: '^(every|coEvery) *\{[^{}]*\}$|^(whenever|`when`|given)\([^\n]*\)\)$'
    has: { kind: navigation_expression, regex: '^\w+\.\w+$', pattern: '$NAME', stopBy: end }
  bad:
    - "fun f() {\n  every { calc.share(1) } returns 2\n}"
    - "fun f() {\n  whenever(calc.share(1)).thenReturn(2)\n}"
  good: ["fun f() {\n  calc.share(1)\n}"]

- id: mocks-module
  keywords: [mock]
  rule:
    any:
      - kind: call_expression
        regex: '^mockk?<'
        has: { kind: type_arguments, has: { kind: type_projection, pattern: '$NAME' } }
      - kind: call_expression
        regex: '^mockkObject\('
        has: { kind: value_arguments, has: { kind: value_argument, pattern: '$NAME' } }
  bad: ["fun f() {\n  val calc = mockk<Calc>()\n}", "fun f() {\n  mockkObject(Calc)\n}"]
  good: ["fun f() {\n  listOf<Calc>()\n}"]

- id: defines
  keywords: [fun]
  rule:
    kind: function_declaration
    regex: '^(private )?fun \w+\('
    has: { field: name, pattern: '$NAME' }
  bad: ['private fun share() = 1']
  good: ['override fun share() = 1']

- id: imports
  keywords: [import]
  rule: { kind: import, regex: '\.[a-z]\w*$', pattern: '$NAME' }
  bad: ["import calc.share\n"]
  good: ["import calc.Calc\n"]

- id: reads-file
  keywords: [read]
  rule: { kind: call_expression, has: { nthChild: 1, regex: '\bread(Text|Lines|String|All\w+)$' } }
  bad: ["fun f() {\n  File(name).readText()\n}"]
  good: ["fun f() {\n  reader(name)\n}"]

- id: prints
  keywords: [print]
  rule: { kind: call_expression, has: { nthChild: 1, regex: '\bprint(ln|f)?$' } }
  bad: ["fun f() {\n  println(a)\n}"]
  good: ["fun f() {\n  format(a)\n}"]
