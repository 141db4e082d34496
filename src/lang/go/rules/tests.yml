# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

- id: set_up_mark
  keywords: [TestMain, setup, setUp]
  rule: { any: [kind: identifier, kind: field_identifier], regex: '^(TestMain|setup|setUp)$' }
  bad: ["package a\nfunc TestMain(m *testing.M) {}\n"]
  good: ["package a\nfunc TestMainMenu(t *testing.T) {}\n"]

- id: broken_runner_mark
  keywords: [TestMain]
  rule:
    kind: identifier
    regex: ^TestMain$
    precedes:
      stopBy: end
      kind: block
      any:
        - not: { has: { stopBy: end, regex: '^(m|Run)$' } }
        - regex: 'Exit\(0\)[\s;]*(//.*\s*)*\}$'
  bad:
    - "package a\nfunc TestMain(m *testing.M) {}\n"
    - "package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"
  good: ["package a\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n"]

- id: skip
  keywords: [.Skip]
  rule:
    kind: call_expression
    has: { field: function, regex: '(^(t|tb|tt|b|f)|\.T\(\))\.Skip(f|Now)?$' }
  bad: ["package a\nfunc a() { t.Skip() }\n", "package a\nfunc a() { s.T().Skipf(why) }\n"]
  good: ["package a\nfunc a() { reader.Skip(1) }\n"]

- id: failing_if
  keywords: [.Error, .Fatal, .Fail]
  rule:
    kind: if_statement
    has:
      field: consequence
      has:
        kind: statement_list
        has: { regex: '^(t|tb|tt|b|f)\.(Errorf?|Fatalf?|Fail|FailNow)\(' }
  bad: ["package a\nfunc a() { if got != 1 { t.Errorf(why) } }\n"]
  good: ["package a\nfunc a() { if got != 1 { t.Log(err.Error()) } }\n"]

- id: table
  keywords: [struct, ase]
  rule:
    kind: composite_literal
    all:
      - has:
          field: type
          any:
            - has: { field: element, any: [kind: struct_type, regex: '(?i)case$'] }
            - has: { field: value, any: [kind: struct_type, regex: '(?i)case$'] }
      - has: { field: body, pattern: $ROWS }
  bad:
    - "package a\nvar a = []struct{ a int }{{1}}\n"
    - "package a\nvar a = map[string]testCase{\"a\": {1}}\n"
  good: ["package a\nvar a = testCase{1}\n"]
