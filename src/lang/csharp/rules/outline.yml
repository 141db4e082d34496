# An `HttpClient` is often given a path that is relative to its base address.
- id: url
  keywords: ['"/', '"api/', "}/", "http://"]
  rule: {kind: "string_literal, interpolated_string_expression"}
  bad: [Get("/a");, Get("api/a");]
  good: [Get("a");]

- id: variable
  keywords: &env-keywords [GetEnvironmentVariable(]
  rule:
    all:
      - &reads-variable
        kind: invocation_expression
        has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}
        all: [{has: {field: function, regex: GetEnvironmentVariable$}}]
      - not: &has-default
          any:
            - *in-condition
            - inside: {kind: "binary_expression, is_pattern_expression", not: {has: {any: [{kind: throw_expression}, {regex: '^\+$'}]}}}
  bad: &required [Connect(Environment.GetEnvironmentVariable("DB_URL"));, 'var a = Environment.GetEnvironmentVariable("DB_URL") ?? throw new E();']
  good: [Environment.GetEnvironmentVariable(name);]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ['var a = Environment.GetEnvironmentVariable("PORT") ?? "80";']
  good: *required

- id: route
  keywords: [Http, .Map]
  rule:
    any:
      - {kind: attribute, pattern: $ROUTE, regex: &route '(?s)^(?:Http|[a-zA-Z]+\.Map)(Get|Post|Put|Patch|Delete)\b(?:\("([^"\n]*)")?.*$'}
      - {kind: invocation_expression, pattern: $ROUTE, regex: *route, has: {field: function, regex: '^[a-zA-Z]+\.Map[a-zA-Z]+$'}}
  transform:
    METHOD: {replace: {source: $ROUTE, replace: *route, by: $1}}
    PATH: {replace: {source: $ROUTE, replace: *route, by: $2}}
  bad: ['class A { [HttpPost("a")] void F() {} }', 'app.MapGet("/a", Show);']
  good: [app.MapControllers();]

- id: shared-guard
  keywords: [Authorize, RequireAuthorization, FallbackPolicy]
  rule:
    any:
      - {kind: attribute, regex: ^Authorize, inside: {inside: {kind: class_declaration}}}
      - {kind: identifier, regex: ^(FallbackPolicy|AuthorizeFilter)$}
      - {kind: invocation_expression, regex: '^\w+\.Map(Group|Controllers)\([^;]*\.RequireAuthorization\('}
  bad: ['[Authorize] class A {}', 'app.MapGroup("/a").RequireAuthorization();']
  good: ['class A { [Authorize] void F() {} }']

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: string_literal, verbatim_string_literal, raw_string_literal, raw_string_start, raw_string_end, parenthesized_expression
      - kind: interpolated_string_expression, interpolation, interpolation_start, interpolation_quote, interpolation_brace, interpolation_format_clause
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  bad: [x = a + b;]
  good: [x = a - b;]

- id: string-text
  rule: {kind: "string_literal_content, string_content, raw_string_content, escape_sequence"}
  bad: [x = "a";]
  good: [x = a;]

- id: string-brace-format
  rule:
    kind: invocation_expression
    all:
      - has: {field: function, regex: '^[sS]tring\.Format$|\.AppendFormat$'}
      - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
  bad: ['string.Format("{0}", a);']
  good: [date.Format(a);]

- id: string-choice
  rule: {kind: conditional_expression, all: [{has: {field: consequence, pattern: $YES}}, {has: {field: alternative, pattern: $NO}}]}
  bad: ["x = a ? b : c;"]
  good: [x = a;]

- id: string-harmless
  rule:
    any:
      - {kind: invocation_expression, has: {field: function, regex: '^(nameof|(int|long|Guid)\.Parse|Convert\.ToInt(32|64))$'}}
      - {kind: cast_expression, has: {field: type, regex: ^(int|long)$}}
      - {kind: member_access_expression, has: {field: name, regex: ^(Count|Length)$}}
  bad: [x = int.Parse(a);, x = (int)a;]
  good: [x = a.Trim();]

- id: string-input
  rule: {kind: "member_access_expression, element_access_expression", regex: '(^|\.)Request(\.(Query|QueryString|Form|Cookies|Headers)$|\[)'}
  bad: ['x = Request.Query["a"];']
  good: [x = Request.Method;]

- id: string-assignment
  rule:
    any:
      - {kind: variable_declarator, all: [{has: {field: name, pattern: $NAME}}, {has: {nthChild: 2, pattern: $VALUE}}]}
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
  bad: [var a = b;, a += b;]
  good: [string a;]

- id: string-scope
  rule: {kind: "method_declaration, constructor_declaration, local_function_statement, lambda_expression"}
  bad: ["class A { void F() {} }"]
  good: ["class A {}"]
