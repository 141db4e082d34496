- id: url
  keywords: *url-keywords
  rule: {kind: string_literal}
  bad: [get("/a");]
  good: [get("a");]

- id: variable
  keywords: &env-keywords [System.getenv(]
  rule:
    all:
      - &reads-variable {pattern: System.getenv($NAME), has: {field: arguments, has: *variable-name}}
      - not: &has-default
          any: [*in-condition, {inside: {kind: binary_expression, has: {field: operator, regex: '^[=!]=$'}}}]
  bad: &required [connect(System.getenv("DB_URL"));]
  good: [System.getenv(name);]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: [boolean a = System.getenv("DEBUG") != null;]
  good: *required

- id: route
  keywords: [Mapping]
  rule: {kind: "annotation, marker_annotation", pattern: $ANNOTATION, regex: &mapping '(?s)^@(Get|Post|Put|Patch|Delete)Mapping(?:\((?:[a-z]+ *= *)?"([^"\n]*)")?.*$'}
  transform:
    METHOD: {replace: {source: $ANNOTATION, replace: *mapping, by: $1}}
    PATH: {replace: {source: $ANNOTATION, replace: *mapping, by: $2}}
  bad: ['class A { @PostMapping(value = "/a") void f() {} }', "class A { @GetMapping void f() {} }"]
  good: ['@RequestMapping("/a") class A {}']

- id: shared-guard
  keywords: [authorizeHttpRequests, authorizeRequests, addInterceptor, PreAuthorize, Secured, RolesAllowed]
  rule:
    any:
      - {kind: identifier, regex: ^(authorize(Http)?Requests|addInterceptor)$}
      - {kind: annotation, regex: ^@(PreAuthorize|Secured|RolesAllowed), inside: {inside: {kind: class_declaration}}}
  bad: [http.authorizeHttpRequests(rules);, '@PreAuthorize("a") class A {}']
  good: ['class A { @PreAuthorize("a") void f() {} }']

- id: print
  keywords: [System.out.println(]
  rule: {kind: expression_statement, regex: ^System\.out\.println\(, all: [*dumps-a-value], inside: {kind: block}}
  transform: *dumped-value
  bad: ['{ System.out.println("user: " + user); }']
  good: ['{ System.out.println("Started"); }']

- id: secret
  keywords: *secret-keywords
  rule: &setting
    any:
      - {kind: variable_declarator, all: [{has: {field: name, pattern: $KEY}}, {has: {field: value, pattern: $VALUE}}]}
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $KEY}}, {has: {field: right, pattern: $VALUE}}]}
  constraints: *signing-key
  transform: *name-of-key
  bad: [String SECRET_KEY = "k3y-v4lue";]
  good: [String SECRET_KEY = "jwt.secret";]

- id: secret
  keywords: *database-keywords
  rule: {kind: string_literal, all: [*database-url]}
  transform: *name-of-password
  bad: ['connect("mongodb+srv://app:k3y-v4lue@db.shop.test/a");']
  good: ['connect("mongodb+srv://db.shop.test/a");']

- id: credential
  keywords: *credential-keywords
  rule: *setting
  constraints: *service-key
  transform: *name-of-key
  bad: [String API_KEY = "9f3b9f3b9f3b9f3b9f3b9f3b9f3b";]
  good: [String API_KEY = "short";]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule: {any: [{kind: "string_literal, parenthesized_expression"}, {kind: binary_expression, has: {field: operator, regex: '^\+$'}}]}
  bad: [x = a + b;]
  good: [x = a - b;]

- id: string-text
  rule: {kind: "string_fragment, multiline_string_fragment, escape_sequence"}
  bad: [x = "a";]
  good: [x = a;]

- id: string-percent-format
  rule:
    kind: method_invocation
    has: {field: arguments, pattern: $ARGUMENTS}
    any:
      - {pattern: String.format($$$), has: {field: arguments, has: {nthChild: 1, pattern: $FORMAT}}}
      - pattern: $FORMAT.formatted($$$)
  bad: ['String.format("%s", a);', '"%s".formatted(a);']
  good: [date.format(a);]

- id: string-choice
  rule: {kind: ternary_expression, all: [{has: {field: consequence, pattern: $YES}}, {has: {field: alternative, pattern: $NO}}]}
  bad: ["x = a ? b : c;"]
  good: [x = a;]

- id: string-input
  rule: {pattern: $_.getParameter($_)}
  bad: [request.getParameter("a");]
  good: [request.getMethod();]

- id: string-assignment
  rule:
    any:
      - {kind: variable_declarator, all: [{has: {field: name, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]}
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
  bad: [String a = b;, a += b;]
  good: [String a;]

- id: string-scope
  rule: {kind: "method_declaration, constructor_declaration, lambda_expression"}
  bad: ["class A { void f() {} }"]
  good: ["class A {}"]
