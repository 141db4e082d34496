# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

# The marks of a test are the name of the method that declares it, and the metadata after its title.
- id: skip_mark
  keywords: [skip, pending, xit, xspecify, xexample, xscenario, xdescribe, xcontext, xfeature, should_eventually]
  rule:
    any:
      - kind: identifier
        regex: '^(x(it|specify|example|scenario|describe|context|feature)|skip|pending|should_eventually)$'
      - { kind: simple_symbol, regex: '^:(skip|pending)$' }
      - { kind: pair, regex: '^:?(skip|pending)(:|\s*=>)\s*(true$|["''])' }
  bad: ["xit('a') { f }", "it('a', :skip) { f }", "it('a', skip: 'why') { f }"]
  good: ["it('a', skip: jruby?) { f }", exit]

- id: conditional_skip_mark
  keywords: [skip, pending, 'if:', 'unless:', ':if', ':unless']
  rule:
    kind: pair
    regex: '^:?(skip|pending|if|unless)(:|\s*=>)'
    not: { regex: '^:?(skip|pending)(:|\s*=>)\s*false$' }
  bad: ["it('a', skip: jruby?) { f }", "it('a', if: linux?) { f }"]
  good: ["it('a', skip: false) { f }"]

- id: focus_mark
  keywords: [focus, fit, fspecify, fexample, fscenario, fdescribe, fcontext]
  rule:
    any:
      - { kind: identifier, regex: '^(f(it|specify|example|scenario|describe|context)|focus)$' }
      - { any: [kind: simple_symbol, kind: pair], regex: '^:focus$|^:?focus(:|\s*=>)\s*true$' }
  bad: ["fit('a') { f }", "it('a', :focus) { f }", "it('a', focus: true) { f }"]
  good: ["it('a', focus: false) { f }"]

- id: set_up_mark
  keywords: [setup]
  rule: { kind: identifier, regex: '^(before_)?setup$' }
  bad: ["def setup\nend"]
  good: ["def setup_data\nend"]

- id: skip
  keywords: [skip, pend, omit]
  rule:
    any:
      - kind: call
        not: { has: { field: receiver, regex: . } }
        has: { field: method, regex: &skips '^(skip|pending|pend|omit)$' }
      - kind: identifier
        regex: *skips
        inside:
          any: [kind: body_statement, kind: block_body, kind: then, kind: else, kind: if_modifier, kind: unless_modifier]
  bad: ["def a\n  skip\nend", "skip 'why'", "pending if a"]
  good: [reader.skip(1), f(skip)]

- id: conditional_skip
  keywords: [omit_]
  rule: { kind: call, has: { field: method, regex: '^omit_(if|unless)$' } }
  bad: [omit_if(a)]
  good: [omit_header(a)]

# A failed assertion is no `StandardError`, so a bare `rescue` lets it through.
- id: catches_failure
  keywords: [rescue]
  rule:
    kind: rescue
    has: { field: exceptions, regex: '\b(Exception|Assertion|AssertionFailedError|ExpectationNotMetError)\b' }
  bad: ["begin\n  f\nrescue Minitest::Assertion\nend"]
  good: ["begin\n  f\nrescue\nend"]

- id: never_fails
  keywords: ['[].each', 0.times]
  rule: { kind: call, regex: '^(\[\]\.each|0\.times)\b' }
  bad: ['[].each { f }']
  good: ['10.times { f }']

- id: unasserted
  keywords: [expect(]
  rule: { kind: call, has: { field: method, regex: ^expect$ }, regex: '^expect\([^(]*\)$' }
  bad: [expect(a == 1)]
  good: [expect(f(1)).to eq(1)]
