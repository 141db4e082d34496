# `getenv` returns null for an unset variable, and nearly every caller tests for that.
- id: optional-variable
  keywords: [getenv(]
  rule: {kind: call_expression, all: [{has: {field: function, regex: getenv$}}, {has: {field: arguments, has: *variable-name}}]}
  bad: ['void f() { a = getenv("PORT"); }']
  good: ["void f() { a = getenv(name); }"]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: string_literal, concatenated_string, parenthesized_expression
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  bad: [int x = a + b;]
  good: [int x = a - b;]

- id: string-text
  rule: {kind: "string_content, escape_sequence"}
  bad: [char *x = "a";]
  good: [char *x = a;]

- id: string-percent-format
  rule:
    kind: call_expression
    any:
      - all:
          - has: {field: function, regex: '^(std::)?a?sprintf$'}
          - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 2, pattern: $FORMAT}}
      - all:
          - has: {field: function, regex: '^(std::)?(snprintf|sprintf_s)$'}
          - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 3, pattern: $FORMAT}}
  bad: ['void f() { snprintf(a, 8, "%s", b); }']
  good: ['void f() { printf("%s", b); }']

- id: string-brace-format
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '^(std|fmt)::format$'}
      - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
  extensions: [cpp]
  bad: ['auto x = std::format("{}", a);']
  good: [auto x = format(a);]

- id: string-choice
  rule: {kind: conditional_expression, all: [{has: {field: consequence, pattern: $YES}}, {has: {field: alternative, pattern: $NO}}]}
  bad: ["int x = a ? b : c;"]
  good: [int x = a;]

- id: string-harmless
  rule: {kind: call_expression, has: {field: function, regex: '^(std::)?to_string$'}}
  bad: ["void f() { to_string(a); }"]
  good: ["void f() { trim(a); }"]

# `sprintf` gives its first argument the value of the format.
- id: string-assignment
  rule:
    any:
      - kind: init_declarator
        all:
          - has: {field: declarator, stopBy: end, kind: identifier, pattern: $NAME}
          - has: {field: value, pattern: $VALUE}
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
      - kind: call_expression
        pattern: $VALUE
        regex: '^(std::)?(sn?printf|sprintf_s)\('
        has: {field: arguments, has: {nthChild: 1, pattern: $NAME}}
  bad: [char *a = b;, 'void f() { sprintf(a, "b"); }']
  good: [int a;]

- id: string-scope
  rule: {kind: function_definition}
  bad: ["void f() {}"]
  good: [int a;]
