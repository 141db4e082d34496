# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

- id: skip_mark
  keywords: [Disabled, Ignore, enabled]
  rule:
    any: [kind: marker_annotation, kind: annotation]
    regex: '(?s)^@([\w.]*\.)?((Disabled|Ignore)\b|Test\b.*enabled\s*=\s*false)'
  bad: ['@Disabled class A {}', '@Test(enabled = false) class A {}']
  good: ['@DisabledOnOs(MAC) class A {}']

- id: conditional_skip_mark
  keywords: [Disabled, Enabled, expected]
  rule:
    any: [kind: marker_annotation, kind: annotation]
    regex: '(?s)^@([\w.]*\.)?(Disabled|Enabled|Test\b.*expected\s*=)'
  bad: ['@EnabledOnOs(MAC) class A {}', '@Test(expected = E.class) class A {}']
  good: ['@DisplayName("expected = 1") class A {}']

- id: set_up_mark
  keywords: ['@Before']
  rule: { any: [kind: marker_annotation, kind: annotation], regex: ^@Before }
  bad: ['class A { @BeforeEach void a() {} }']
  good: ['class A { @Tag("@Before") void a() {} }']

- id: skip
  keywords: [abort]
  rule: { kind: method_invocation, regex: '^Assumptions\.abort\(' }
  bad: ['class A { void a() { Assumptions.abort(); } }']
  good: ['class A { void a() { request.abort(); } }']

- id: conditional_skip
  keywords: [assume]
  rule: { kind: method_invocation, has: { field: name, regex: '^assume([^a-z]|$)' } }
  bad: ['class A { void a() { assumeTrue(b); } }']
  good: ['class A { void a() { assumed(b); } }']

- id: table
  keywords: [CsvSource, ValueSource]
  rule:
    kind: annotation
    regex: '^@([\w.]*\.)?(CsvSource|ValueSource)'
    has: { stopBy: end, kind: element_value_array_initializer, pattern: $ROWS }
  bad: ['@ValueSource(ints = {1, 2}) class A {}', '@CsvSource({"a"}) class A {}']
  good: ['@CsvSource("a") class A {}']

- id: catches_failure
  keywords: [catch]
  rule: { kind: catch_clause, regex: '^[^{]*\b(AssertionError|Throwable|Error)\b' }
  bad: ['class A { void a() { try {} catch (Throwable e) {} } }']
  good: ['class A { void a() { try {} catch (Exception e) {} } }']

- id: unasserted
  keywords: [assertThat(]
  rule:
    kind: expression_statement
    has: { pattern: assertThat($VALUE) }
  bad: ['class A { void a() { assertThat(f()); } }']
  good: ['class A { void a() { assertThat(f(), is(1)); assertThat(f()).isTrue(); } }']

# "It may throw, but not this" holds rightly when nothing is thrown.
- id: only_in_catch
  keywords: [catch]
  rule:
    kind: try_statement
    all:
      - not: { has: { nthChild: 3 } }
      - not: { has: { field: body, regex: &asserts '(?i)assert|expect\(|should' } }
      - not: { precedes: { stopBy: end, regex: *asserts } }
      - not: { inside: { regex: '(?i)fail|\bthrow\b|\bdone\b|\breturn\b|unreachable|= true|\bfalse\)' } }
      - has:
          kind: catch_clause
          has:
            stopBy: end
            kind: expression_statement
            regex: 'assert.*([mM]essage|[iI]nstance[oO]f)'
            not: { regex: '[nN]ot(Instance|Exactly|Equal|Contain|Same)|assertFalse\(' }
  bad: ['class A { void a() { try { f(); } catch (E e) { assertEquals(m, e.getMessage()); } } }']
  good:
    - 'class A { void a() { try { f(); fail(); } catch (E e) { assertEquals(m, e.getMessage()); } } }'
    - 'class A { void a() { try { f(); } catch (E e) { assertThat(e).isNotInstanceOf(B.class); } } }'
