# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

# The marks of a Kotest test are what is called to declare it, and its title.
- id: skip_mark
  keywords: [Disabled, Ignore, enabled, '"!', xtest, xit, xshould, xcontext, xdescribe, xgiven, xGiven, xwhen, xWhen, xthen, xThen, xfeature, xscenario, xexpect]
  rule:
    any:
      - { kind: annotation, regex: '(?s)^@([\w.]*\.|\[[^"]*\b)?((Disabled|Ignored?)\b|Test\b.*enabled\s*=\s*false)' }
      - { kind: call_expression, regex: '(?s)^x[a-zA-Z]+\(|\.config\(.*enabled\s*=\s*false' }
      - { kind: string_literal, regex: '^"!' }
  bad: ["@Ignore\nfun a() {}\n", "@[Test Ignore]\nfun a() {}\n", "val a = xtest(\"a\") { }\n", "val a = \"!a\" { }\n"]
  good: ["@DisabledOnOs(MAC)\nfun a() {}\n", "val a = f(\"a!\")\n"]

- id: conditional_skip_mark
  keywords: [Disabled, Enabled, Ignore, expected, enabled]
  rule:
    any:
      - { kind: annotation, regex: '(?s)^@([\w.]*\.)?(Disabled|Enabled|\w*Ignore[A-Z(]|\w+Ignore$|Test\b.*expected\s*=)', not: { regex: ^@Json } }
      - { kind: call_expression, regex: '(?s)\.config\(.*enabled(If|OrReasonIf)?\s*=\s*[^t\s]' }
  bad: ["@IgnoreJs\nfun a() {}\n", "val a = test(\"a\").config(enabledIf = b) { }\n"]
  good: ["val a = test(\"a\").config(enabled = true) { }\n"]

- id: focus_mark
  keywords: ['"f:']
  rule: { kind: string_literal, regex: '^"f:' }
  bad: ["val a = test(\"f:a\") { }\n"]
  good: ["val a = test(\"of:a\") { }\n"]

- id: set_up_mark
  keywords: ['@Before']
  rule: { kind: annotation, regex: ^@Before }
  bad: ["@BeforeTest\nfun a() {}\n"]
  good: ["@Test\nfun before() {}\n"]

- id: skip
  keywords: [abort]
  rule: { kind: call_expression, regex: '^Assumptions\.abort\b' }
  bad: ["val a = Assumptions.abort()\n"]
  good: ["val a = request.abort()\n"]

# The grammar sometimes takes the annotation of a class for an expression of its own.
- id: conditional_skip
  keywords: [assume, '@Ignore', '@Disabled']
  rule:
    any:
      - { kind: call_expression, regex: '^(Assumptions?\.|Assume\.)?assume[A-Z]\w*\(', not: { has: { nthChild: 1, regex: '\(' } } }
      - { kind: annotated_expression, regex: '^(@[^@]*)*@(Ignore|Disabled)', inside: { kind: source_file } }
  bad: ["val a = assumeTrue(b)\n"]
  good: ["val a = assumed(b)\n"]

- id: table
  keywords: [CsvSource, ValueSource]
  rule:
    kind: annotation
    regex: '^@(CsvSource|ValueSource)'
    any:
      - has: { stopBy: end, kind: collection_literal, pattern: $ROWS }
      - has: { stopBy: end, kind: value_arguments, pattern: $ROWS }
  bad: ["class A {\n@ValueSource(ints = [1, 2])\nfun a() {}\n}\n"]
  good: ["class A {\n@MethodSource(\"a\")\nfun a() {}\n}\n"]

- id: catches_failure
  keywords: [catch]
  rule: { kind: catch_block, regex: '^[^{]*\b(AssertionError|Throwable|Error)\b' }
  bad: ["val a = try { f() } catch (e: Throwable) { }\n"]
  good: ["val a = try { f() } catch (e: Exception) { }\n"]

- id: never_fails
  keywords: [runCatching]
  rule:
    kind: call_expression
    has: { kind: identifier, regex: ^runCatching$ }
    inside: { kind: block }
  bad: ["fun a() { runCatching { f() } }\n"]
  good: ["fun a() { runCatching { f() }.getOrThrow() }\n"]

- id: unasserted
  keywords: [assertThat(]
  rule:
    kind: call_expression
    all:
      - has: { kind: identifier, regex: ^assertThat$ }
      - has: { kind: value_arguments, not: { has: { nthChild: 2 } } }
  bad: ["fun a() { assertThat(f()) }\n"]
  good: ["fun a() { assertThat(f(), equalTo(1)) }\n"]
