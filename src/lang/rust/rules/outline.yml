# The `::` itself is matched, since paths inside a macro's arguments are not parsed.
- id: qualifier
  keywords: ["::"]
  rule: {regex: "^::$", follows: {kind: identifier, regex: "^[a-z]", pattern: $NAME}}
  bad: ["use md5::Md5;", "println!(\"{}\", hex::encode(a));"]
  good: ["String::new();"]

- id: qualifier
  keywords: ["use ", "crate "]
  rule:
    any:
      - {kind: extern_crate_declaration, has: {field: name, pattern: $NAME}}
      - kind: use_declaration
        has: {field: argument, any: [{kind: identifier, pattern: $NAME}, {has: {field: path, kind: identifier, pattern: $NAME}}]}
  bad: [use rand;, use rand as random;, extern crate rand;]
  good: ["use {a, b};"]

# Examples in documentation and strings in attributes name crates too.
- id: qualifier
  keywords: ["::"]
  rule: {kind: "doc_comment, string_content", pattern: $TEXT, regex: &path '(?s)^(?:.*?[^a-zA-Z0-9_])??([a-z][a-z0-9_]*)::.*$'}
  transform: {NAME: {replace: {source: $TEXT, replace: *path, by: $1}}}
  bad: ["#[serde(with = \"chrono::serde\")] struct A;", "/// hex::encode(a)\nfn f() {}"]
  good: ["/// `Self::new`\nfn f() {}"]

- id: url
  keywords: *url-keywords
  rule: {kind: string_literal}
  bad: [get("/a");]
  good: [get("a");]

- id: variable
  keywords: &env-keywords ["::var("]
  rule:
    all:
      - &reads-variable
        kind: call_expression
        has: {field: arguments, has: *variable-name}
        all: [{has: {field: function, regex: '(env|dotenvy?)::var$'}}]
      - not: &has-default
          any:
            - *in-condition
            - inside: {kind: field_expression, has: {field: field, regex: '^(unwrap_or|ok$|is_|map)'}}
            - inside: {kind: "match_expression, binary_expression"}
  bad: &required ['env::var("DB_URL").unwrap();', 'std::env::var("DB_URL")?;']
  good: ['env::var("PORT").ok();']

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ['env::var("PORT").unwrap_or_default();', 'if let Ok(a) = env::var("PORT") {}']
  good: *required

- id: route
  keywords: ['"/']
  rule:
    any:
      - kind: attribute
        all:
          - has: {kind: identifier, pattern: $METHOD, regex: ^(get|post|put|patch|delete)$}
          - has: {field: arguments, has: {nthChild: 1, all: [*route-path]}}
      - kind: arguments
        all: [{has: {nthChild: 1, all: [*route-path]}}, {has: {nthChild: 2, pattern: $METHOD}}]
        follows: {has: {field: field, regex: ^route$}}
  bad: ['#[post("/a")] fn f() {}', 'Router::new().route("/a", post(save));']
  good: ['map.insert("/a", b);']

- id: shared-guard
  file_keywords: [layer(, .wrap(]
  rule: {kind: arguments, all: [*names-guard], follows: {has: {field: field, regex: ^(layer|route_layer|wrap)$}}}
  bad: [router.route_layer(from_fn(require_auth));]
  good: [router.layer(TraceLayer::new());]

- id: print
  keywords: [dbg!(]
  rule:
    kind: expression_statement
    regex: ^dbg!\(
    all: [*dumps-a-value]
    any:
      - all: [*only-child]
        inside:
          inside:
            kind: function_item
            has: {field: name, pattern: $FUNCTION, not: {regex: ^main$}}
            not: {any: [{follows: {kind: attribute_item}}, {has: {kind: visibility_modifier}}, {inside: {kind: declaration_list}}]}
      - *anywhere
  transform: *dumped-value
  bad: ["dbg!(&user);"]
  good: [dbg!(error);]

- id: secret
  keywords: *secret-keywords
  rule: &setting
    kind: const_item, static_item, let_declaration, field_initializer
    has: {field: value, pattern: $VALUE}
    any: [{has: {field: name, pattern: $KEY}}, {has: {field: pattern, pattern: $KEY}}, {has: {field: field, pattern: $KEY}}]
  constraints: *signing-key
  transform: *name-of-key
  bad: ['const JWT_SECRET: &str = "k3y-v4lue";']
  good: ['const JWT_SECRET: &str = "JWT_SECRET";']

- id: secret
  keywords: *database-keywords
  rule: {kind: string_literal, all: [*database-url]}
  transform: *name-of-password
  bad: ['connect("postgres://app:k3y-v4lue@db.shop.test/a");']
  good: ['connect("postgres://app:{key}@db.shop.test/a");']

- id: credential
  keywords: *credential-keywords
  rule: *setting
  constraints: *service-key
  transform: *name-of-key
  bad: [let api_key = "9f3b9f3b9f3b9f3b9f3b9f3b9f3b";]
  good: [let api_key = "short";]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule: {any: [{kind: "string_literal, raw_string_literal, parenthesized_expression, reference_expression"}, {pattern: $_ + $_}]}
  bad: [a + b;]
  good: [a - b;]

- id: string-text
  rule: {kind: "string_content, escape_sequence"}
  bad: ['"a";']
  good: [a;]

- id: string-brace-format
  rule:
    kind: macro_invocation
    regex: ^format!
    has: {kind: token_tree, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
  bad: ['format!("{a}");']
  good: ['println!("{a}");']

- id: string-assignment
  rule:
    any:
      - {kind: let_declaration, all: [{has: {field: pattern, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]}
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
  bad: [let a = b;]
  good: [let a;]

- id: string-scope
  rule: {kind: function_item}
  bad: ["fn f() {}"]
  good: [struct A;]
