# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

# The marks of a test are its attributes and its doc comment, or the calls that follow Pest's `it(…)`.
- id: skip_mark
  keywords: [skip, todo]
  rule:
    kind: name
    regex: ^(skip|todo)$
    precedes: { kind: arguments, regex: '^\(\s*(\)|["'']|true\b)' }
  bad: ["<?php it('a', $f)->skip();", "<?php it('a', $f)->skip('why');"]
  good: ["<?php it('a', $f)->skip($isOld);"]

- id: conditional_skip_mark
  keywords: [skip, onlyOn, fails, Requires, '@requires']
  rule:
    any:
      - { kind: name, regex: '^(skip\w*|onlyOn\w+|fails)$', inside: { kind: member_call_expression } }
      - { kind: attribute, regex: '^([\w\\]*\\)?Requires' }
      - { kind: comment, regex: '@requires\b' }
  bad:
    - "<?php it('a', $f)->skipOnWindows();"
    - "<?php #[RequiresPhp('8.1')] function a() {}"
    - "<?php /** @requires PHP 8.1 */ function a() {}"
  good: ["<?php function skipsSpaces() {}"]

- id: focus_mark
  keywords: [only]
  rule: { kind: name, regex: ^only$, inside: { kind: member_call_expression } }
  bad: ["<?php it('a', $f)->only();"]
  good: ["<?php function only() {}"]

- id: set_up_mark
  keywords: [setUp, Before, '@before']
  rule:
    any:
      - { kind: name, regex: '^setUp(BeforeClass)?$' }
      - { kind: attribute, regex: '^Before(Class)?$' }
      - { kind: comment, regex: '@before' }
  bad: ["<?php function setUp() {}", "<?php #[Before] function a() {}"]
  good: ["<?php function setUpData() {}"]

- id: skip
  keywords: [markTest]
  rule:
    any: [kind: member_call_expression, kind: scoped_call_expression]
    has: { field: name, regex: '^markTest(Skipped|Incomplete)$' }
  bad: ["<?php $this->markTestSkipped();", "<?php self::markTestIncomplete('why');"]
  good: ["<?php $this->markTestAsSeen();"]

- id: case
  keywords: [TestWith, yield, throws]
  rule:
    any:
      - { kind: attribute, regex: ^TestWith }
      - { kind: name, regex: ^throws$ }
      - kind: yield_expression
        inside: { stopBy: end, kind: method_declaration, has: { field: name, regex: '(?i)provid|data|cases' } }
  bad: ["<?php #[TestWith([1])] function a() {}", "<?php class A { function provider() { yield [1]; } }"]
  good: ["<?php class A { function testA() { yield [1]; } }"]

- id: table
  keywords: [with(, 'return [', 'return array']
  rule:
    any:
      - kind: member_call_expression
        regex: '^(it|test|describe)\('
        all:
          - has: { field: name, regex: ^with$ }
          - has: { field: arguments, has: { has: { kind: array_creation_expression, pattern: $ROWS } } }
      - kind: return_statement
        has: { kind: array_creation_expression, pattern: $ROWS }
        inside:
          inside: { kind: method_declaration, has: { field: name, regex: '(?i)provid|data|cases' } }
  bad: ["<?php it('a', $f)->with([1, 2]);", "<?php class A { function provider() { return [[1]]; } }"]
  good: ["<?php $mock->with([1]);"]

- id: catches_failure
  keywords: [catch]
  rule:
    kind: catch_clause
    has: { field: type, regex: '(^|\|)\s*\\?(Throwable|Exception)\b|AssertionFailedError|ExpectationFailedException' }
  bad: ['<?php try {} catch (\Exception $e) {}']
  good: ['<?php try {} catch (LogicException $e) {}']

- id: never_fails
  keywords: ['[] as']
  rule: { kind: foreach_statement, regex: '^foreach\s*\(\[\] as' }
  bad: ['<?php foreach ([] as $a) {}']
  good: ['<?php foreach ($b ?? [] as $a) {}']
