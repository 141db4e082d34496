- id: url
  keywords: *url-keywords
  rule: {kind: "interpreted_string_literal, raw_string_literal"}
  bad: [x := get("/a")]
  good: [x := get("a")]

- id: variable
  keywords: &env-keywords [env(, Env(]
  rule:
    all:
      - &reads-variable
        kind: call_expression
        has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}
        all: [{has: {field: function, regex: '[eE]nv$', not: {regex: '(?i)setenv$'}}}]
      - not: &has-default
          any:
            - has: {field: arguments, has: {nthChild: 2}}
            - inside: {kind: binary_expression, has: {field: operator, regex: '^[=!]=$'}}
            - inside: {kind: if_statement, stopBy: {kind: block}}
  bad: &required [url := os.Getenv("DB_URL")]
  good: ['os.Setenv("MODE", "a")', 'port := getEnv("PORT", "80")']

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ['port := getEnv("PORT", "80")', 'if a := os.Getenv("PORT"); a != "" {}']
  good: *required

- id: route
  keywords: [.GET(, .POST(, .PUT(, .PATCH(, .DELETE(, .Get(, .Post(, .Put(, .Patch(, .Delete(, .HandleFunc(]
  rule:
    kind: call_expression
    has: {field: arguments, all: [{has: {nthChild: 1, pattern: $PATTERN, regex: '^"([A-Z]+ )?/'}}, {has: {nthChild: 2}}]}
    any:
      - has: {field: function, has: {field: field, pattern: $METHOD, regex: '^(GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete)$'}}
      - has: {field: function, regex: '\.HandleFunc$'}
        any:
          - inside: {regex: '\.Methods$', precedes: {pattern: $METHOD}}
          - has: {field: arguments, has: {nthChild: 1, pattern: $METHOD, regex: '^"[A-Z]'}}
          - *anywhere
  transform: {PATH: {replace: {source: $PATTERN, replace: '^"[A-Z]+ ', by: ""}}}
  bad: ['r.POST("/a", save)', 'mux.HandleFunc("POST /a", save)', 'r.HandleFunc("/a", save).Methods("POST")']
  good: ['x := cache.Get("/a")']

- id: shared-guard
  keywords: [.Use(, .Group(, mux), router)]
  rule:
    kind: call_expression
    any:
      - all: [{has: {field: function, regex: '\.(Use|Group)$'}}, {has: {field: arguments, has: {all: [*names-guard], not: {kind: func_literal}}}}]
      - all: [{has: {field: function, all: [*names-guard]}}, {has: {field: arguments, regex: '\b(mux|router)\)$'}}]
  bad: [r.Use(middleware.Auth()), 'api := r.Group("/api", requireToken)', 'serve(":80", requireLogin(mux))']
  good: [r.Use(middleware.Logger), 'r.Group("/auth")']

- id: command
  keywords: [spf13/cobra]
  rule: {kind: import_spec}
  bad: [import "github.com/spf13/cobra"]
  good: [import "fmt"]

- id: print
  keywords: [fmt.Println(]
  rule:
    kind: expression_statement
    regex: ^fmt\.Println\(
    all: [*dumps-a-value]
    any:
      - all: [*only-child]
        inside: {inside: {inside: {kind: function_declaration, has: {field: name, pattern: $FUNCTION, not: {regex: ^(main|init)$}}}}}
      - *anywhere
  transform: *dumped-value
  bad: ["func f() { fmt.Println(user) }"]
  good: ["func f() { fmt.Println(err) }"]

- id: secret
  keywords: *secret-keywords
  rule: &setting
    any:
      - {kind: "short_var_declaration, assignment_statement", all: [{has: {field: left, pattern: $KEY}}, {has: {field: right, pattern: $VALUE}}]}
      - {kind: "const_spec, var_spec", all: [{has: {field: name, pattern: $KEY}}, {has: {field: value, pattern: $VALUE}}]}
      - {kind: keyed_element, all: [{has: {field: key, pattern: $KEY}}, {has: {field: value, pattern: $VALUE}}]}
  constraints: *signing-key
  transform: *name-of-key
  bad: ['var jwtSecret = []byte("k3y-v4lue")']
  good: [const jwtSecret = "JWT_SECRET"]

- id: secret
  keywords: [SECRET]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '(?i)env$', not: {regex: '(?i)setenv$'}}
      - has: {field: arguments, all: [{has: {nthChild: 1, pattern: $KEY}}, {has: {nthChild: 2, pattern: $VALUE}}]}
  constraints: *fallback
  transform: *name-of-fallback
  bad: ['key := getEnv("JWT_SECRET", "k3y")']
  good: ['key := getEnv("JWT_SECRET", "")']

- id: secret
  keywords: *database-keywords
  rule: {kind: interpreted_string_literal, all: [*database-url]}
  transform: *name-of-password
  bad: ['url := "postgres://app:k3y-v4lue@db.shop.test/a"']
  good: ['url := "postgres://app:%s@db.shop.test/a"']

- id: credential
  keywords: *credential-keywords
  rule: *setting
  constraints: *service-key
  transform: *name-of-key
  bad: [const apiKey = "9f3b9f3b9f3b9f3b9f3b9f3b9f3b"]
  good: [const apiKey = "short"]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: interpreted_string_literal, raw_string_literal, parenthesized_expression
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  bad: [x := a + b]
  good: [x := a - b]

- id: string-text
  rule: {kind: "interpreted_string_literal_content, raw_string_literal_content, escape_sequence"}
  bad: [x := "a"]
  good: [x := a]

- id: string-percent-format
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '\.Sprintf$'}
      - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
  bad: ['x := fmt.Sprintf("%s", a)']
  good: [x := fmt.Sprint(a)]

- id: string-harmless
  rule: {kind: call_expression, has: {field: function, regex: '^(len$|strconv\.)'}}
  bad: [x := strconv.Itoa(a)]
  good: [x := string(a)]

- id: string-input
  rule: {kind: selector_expression, regex: '(\.FormValue|URL\.Query)$'}
  bad: [x := r.URL.Query().Get("a")]
  good: [x := r.Method]

- id: string-assignment
  rule:
    any:
      - kind: short_var_declaration, assignment_statement
        all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, has: {nthChild: 1, pattern: $VALUE}}}]
      - kind: const_spec, var_spec
        all: [{has: {field: name, pattern: $NAME}}, {has: {field: value, has: {nthChild: 1, pattern: $VALUE}}}]
  bad: [a := b, const a = b]
  good: [var a int]

- id: string-scope
  rule: {kind: "function_declaration, method_declaration, func_literal"}
  bad: ["func f() {}"]
  good: [var a int]
