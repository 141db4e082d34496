- id: url
  keywords: *url-keywords
  rule: {kind: string_literal}
  bad: [get("/a")]
  good: [get("a")]

- id: variable
  keywords: &env-keywords [System.getenv(]
  rule:
    all:
      - &reads-variable
        kind: call_expression
        all: [{has: {nthChild: 1, regex: '^System\.getenv$'}}, {has: {kind: value_arguments, has: *variable-name}}]
      - not: &has-default
          any:
            - *in-condition
            - inside: {kind: navigation_expression, regex: '\)\s*(\?\.|\.(isNullOr|toBoolean|orEmpty))'}
            - inside: {kind: binary_expression, not: {regex: '\+|\?:\s*(throw|error\()'}}
  bad: &required [connect(System.getenv("DB_URL")), 'val a = System.getenv("DB_URL") ?: error("unset")']
  good: [System.getenv(name)]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ['val a = System.getenv("PORT") ?: "80"', 'val a = System.getenv("PORT")?.toInt()']
  good: *required

# Spring annotates a handler, and Ktor passes it after the path.
- id: route
  keywords: [Mapping, '("/']
  rule:
    pattern: $ROUTE
    regex: &route '(?s)^@?(?i:(get|post|put|patch|delete))(?:Mapping|\b)(?:\("([^"\n]*)")?.*$'
    any:
      - {kind: annotation, regex: '^@[A-Za-z]+Mapping'}
      - {kind: call_expression, regex: '^[a-z]+\("/', precedes: {kind: annotated_lambda}}
  transform:
    METHOD: {replace: {source: $ROUTE, replace: *route, by: $1}}
    PATH: {replace: {source: $ROUTE, replace: *route, by: $2}}
  bad: ["@PostMapping(\"/a\")\nfun f() {}", 'routing { get("/a") { show() } }']
  good: ['client.get("/a") { accept() }', "interface A {\n  @GET(\"/a\")\n  fun f()\n}"]

- id: shared-guard
  keywords: [authorizeHttpRequests, authorizeRequests, addInterceptor, authenticate]
  rule:
    any:
      - {kind: identifier, regex: ^(authorize(Http)?Requests|addInterceptor)$}
      - {kind: call_expression, regex: '^authenticate(\([^)]*\))? *\{'}
  bad: ['val a = http.authorizeHttpRequests(rules)', 'routing { authenticate("jwt") { notes() } }']
  good: [val a = authenticate(user)]

# These run only once a lint needs them, and so have no keywords.
- id: string-text
  rule: {kind: "string_content, escape_sequence"}
  bad: [val x = "a"]
  good: [val x = a]

# The grammar reads `$name` as a piece of text that is just `$`, and another that starts with the name.
- id: string-leading-name
  rule: {kind: string_content, regex: &name '^[a-zA-Z_]', follows: {regex: '^\$$'}}
  bad: [val x = "a $b"]
  good: [val x = "a $1"]

- id: string-joined
  rule:
    any:
      - kind: string_literal, multiline_string_literal, interpolation, parenthesized_expression
      - {kind: string_content, regex: '^\$$', precedes: {regex: *name}}
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  bad: [val x = a + b]
  good: [val x = a - b]

- id: string-percent-format
  rule:
    kind: call_expression
    any:
      - all:
          - has: {nthChild: 1, regex: '^String\.format$'}
          - has: {kind: value_arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
      - all:
          - has: {kind: navigation_expression, regex: '\.format$', has: {nthChild: 1, pattern: $FORMAT}}
          - has: {kind: value_arguments, pattern: $ARGUMENTS}
  bad: ['"%s".format(a)', 'String.format("%s", a)']
  good: [format(a)]

- id: string-choice
  rule: {kind: if_expression, all: [{has: {nthChild: 2, pattern: $YES}}, {has: {nthChild: 3, pattern: $NO}}]}
  bad: [val x = if (a) b else c]
  good: [if (a) f()]

- id: string-harmless
  rule: {kind: "call_expression, navigation_expression", regex: '\.(to(Int|Long|Double)\(\)|ordinal)$'}
  bad: [a.toInt()]
  good: [a.trim()]

- id: string-input
  rule: {kind: navigation_expression, regex: '(call\.parameters|\.queryParameters|\.getParameter)$'}
  bad: ['val x = call.parameters["a"]']
  good: [val x = call.request]

- id: string-assignment
  rule:
    any:
      - kind: property_declaration
        all:
          - has: {kind: variable_declaration, has: {nthChild: 1, pattern: $NAME}}
          - has: {pattern: $VALUE, follows: {regex: ^=$}}
      - {kind: assignment, all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
  bad: [val a = b, a += b]
  good: [f(a = b)]

- id: string-scope
  rule: {kind: function_declaration}
  bad: ["fun f() {}"]
  good: [val a = b]
