# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

# The marks of a test are what is called to declare it, and the entries of its options.
- id: skip_mark
  keywords: [skip, todo, fixme, fails, failing, xit, xtest, xdescribe]
  rule:
    any:
      - any: [kind: identifier, kind: member_expression, kind: call_expression]
        regex: '^(xit|xtest|xdescribe)\b|^[\w.\s]*\.(skip|todo|fixme|fails|failing)\b'
      - { kind: pair, regex: '^(skip|todo)\w*\s*:\s*true$' }
  bad: ["it.skip('a', f)", "xit('a', f)", "test('a', { skip: true }, f)"]
  good: ["it.skipIf(a)('a', f)", "exit(1)"]

- id: conditional_skip_mark
  keywords: [skip, todo, runIf]
  rule:
    any:
      - any: [kind: member_expression, kind: call_expression]
        regex: '^[\w.\s]*\.(skipIf|runIf)\b'
      - any: [kind: pair, kind: shorthand_property_identifier]
        regex: ^(skip|todo)
        not: { regex: ':\s*false$' }
  bad: ["it.runIf(a)('a', f)", "test('a', { skip: isWindows }, f)"]
  good: ["test('a', { skip: false }, f)"]

- id: focus_mark
  keywords: [only, fit, fdescribe]
  rule:
    any:
      - any: [kind: identifier, kind: member_expression, kind: call_expression]
        regex: '^(fit|fdescribe)\b|^[\w.\s]*\.only\b'
      - any: [kind: pair, kind: shorthand_property_identifier]
        regex: ^only
        not: { regex: ':\s*false$' }
  bad: ["it.only('a', f)", "fit('a', f)", "test('a', { only: true }, f)"]
  good: ["test('a', { only: false }, f)"]

- id: skip
  keywords: [.skip, .todo, .fixme]
  rule:
    kind: call_expression
    has: { field: function, regex: '^(this|t|ctx|context|test)\.(skip|todo|fixme)$' }
  bad: [this.skip(), "test.skip(a, 'why')"]
  good: [reader.skip(1)]

- id: table
  keywords: [.each, .for(]
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: '^[xf]?(it|test|describe|context|suite|specify)\b(?s:.*)\.(each|for)$' }
      - has: { field: arguments, has: { kind: array, nthChild: 1, pattern: $ROWS } }
  bad: ["it.each([1, 2])('a', f)"]
  good: ["it.each(rows)('a', f)", "_.each([1, 2], f)"]

- id: catches_failure
  keywords: [catch]
  rule: { kind: catch_clause }
  bad: ['try {} catch {}']
  good: [a.catch(f)]

- id: never_fails
  keywords: ['of []', 'in []']
  rule: { kind: for_in_statement, has: { field: right, regex: '^\[\]$' } }
  bad: ['for (const a of []) f()']
  good: ['for (const a of [].concat(b)) f()']

- id: unasserted
  keywords: [expect(]
  rule:
    kind: expression_statement
    regex: '^expect\('
    has:
      any:
        # Chai's matchers are properties, and Jest's are not.
        - { kind: member_expression, has: { field: property, regex: ^toBe } }
        # With a call in it, it at least shows that nothing is thrown.
        - kind: call_expression
          has: { field: function, regex: ^expect$ }
          regex: '\)\.to|==|^expect\([^(]*$'
  bad: [expect(a === 1), expect(a).toBeNull]
  good: [expect(a).to.be.true, expect(f())]

- id: unawaited
  keywords: [.rejects, .resolves]
  rule:
    kind: expression_statement
    regex: '^expect\('
    has: { kind: call_expression, has: { field: function, regex: '\)\s*\.(rejects|resolves)[^)]*$' } }
  bad: [expect(f()).rejects.toThrow()]
  good: [await expect(f()).rejects.toThrow()]

# "It may throw, but not this" holds rightly when nothing is thrown.
- id: only_in_catch
  keywords: [catch]
  rule:
    kind: try_statement
    all:
      - not: { has: { kind: finally_clause } }
      - not: { has: { field: body, regex: &asserts '(?i)assert|expect\(|should' } }
      - not: { precedes: { stopBy: end, regex: *asserts } }
      - not:
          inside:
            regex: '(?i)fail|\bthrow\b|assertions\(|plan\(|\bdone\b|\breturn\b|unreachable|= true|\bfalse\)'
      - has:
          kind: catch_clause
          has:
            stopBy: end
            kind: expression_statement
            regex: '(assert|expect\().*([mM]essage|[iI]nstance[oO]f)'
            not: { regex: '[nN]ot(Instance|Exactly|Equal|Contain|Same)|\.not\.' }
  bad: ['try { f() } catch (e) { expect(e.message).toBe(m) }']
  good: ['expect.assertions(1); try { f() } catch (e) { expect(e.message).toBe(m) }']
