- id: url
  keywords: *url-keywords
  rule: {kind: "string, encapsed_string"}
  bad: [<?php get('/a');]
  good: [<?php get('a');]

# Laravel's own files in `config/` read dozens of variables that an app never sets, so `env()` is left out.
- id: variable
  keywords: &env-keywords [getenv(, $_ENV]
  rule:
    all:
      - &reads-variable
        any:
          - {kind: function_call_expression, regex: '^\\?getenv\(', has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}}
          - {kind: subscript_expression, regex: '^\$_ENV\[', has: *variable-name}
        not: {inside: {kind: assignment_expression, field: left}}
      - not: &has-default
          any:
            - *in-condition
            - inside: {kind: "conditional_expression, unary_op_expression"}
            - inside: {kind: binary_expression, not: {has: {field: operator, regex: '^\.$'}}}
  bad: &required [<?php connect(getenv('DB_URL'));, "<?php $a = $_ENV['DB_URL'];"]
  good: ["<?php $_ENV['MODE'] = 'a';", <?php getenv($name);]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ["<?php $a = getenv('PORT') ?: 1;", "<?php $a = $_ENV['PORT'] ?? 1;"]
  good: *required

- id: route
  keywords: ["Route::", $app->, $router->, $group->]
  rule:
    kind: scoped_call_expression, member_call_expression
    regex: '^(Route::|\$(app|router|group)->)(get|post|put|patch|delete)\('
    all:
      - has: {field: name, pattern: $METHOD, regex: ^(get|post|put|patch|delete)$}
      - has: {field: arguments, all: [{has: {nthChild: 1, pattern: $PATH, regex: '^["'']'}}, {has: {nthChild: 2}}]}
  bad: ["<?php Route::post('/a', $save);", "<?php $app->get('/a', $show);"]
  good: [<?php $app->get('config');]

- id: shared-guard
  keywords: [group(, ->add(, $this->middleware(]
  rule:
    kind: scoped_call_expression, member_call_expression
    regex: '^(Route::[^{]*middleware[^{]*auth[^{]*(function|group\()|\$(app->add|this->middleware)\([^;]*(?i:auth|jwt))'
  bad: ["<?php Route::middleware('auth')->group($routes);", "<?php Route::group(['middleware' => 'auth'], function () {});", "<?php $app->add(new JwtCheck());"]
  good: ["<?php Route::prefix('auth')->group($routes);"]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: string, encapsed_string, shell_command_expression, parenthesized_expression, heredoc, heredoc_body, heredoc_start, heredoc_end
      - {kind: binary_expression, has: {field: operator, regex: '^\.$'}}
  bad: [<?php $a . $b;]
  good: [<?php $a + $b;]

- id: string-text
  rule: {kind: "string_content, escape_sequence"}
  bad: [<?php 'a';]
  good: [<?php $a;]

- id: string-percent-format
  rule:
    kind: function_call_expression
    all:
      - has: {field: function, regex: '^\\?sprintf$'}
      - has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}
  bad: ["<?php sprintf('%s', $a);"]
  good: [<?php trim($a);]

- id: string-choice
  rule: {kind: conditional_expression, all: [{has: {field: body, pattern: $YES}}, {has: {field: alternative, pattern: $NO}}]}
  bad: ["<?php $a ? $b : $c;"]
  good: ["<?php $a ?: $c;"]

- id: string-harmless
  rule:
    any:
      - {kind: cast_expression, has: {field: type, regex: '^(int|integer|float|bool)$'}}
      - kind: function_call_expression
        has: {field: function, regex: '^\\?(intval|floatval|count|time|date|md5|sha1|addslashes|htmlspecialchars|htmlentities|e|(raw)?urlencode)$'}
      - {kind: name, regex: ^__(DIR|FILE)__$}
  bad: [<?php (int) $a;, <?php intval($a);]
  good: [<?php (string) $a;]

- id: string-input
  rule: {kind: "variable_name, member_call_expression", regex: '^\$(_(GET|POST|REQUEST|COOKIE)$|request->(input|get|query)\()'}
  bad: ["<?php $_GET['a'];", <?php $request->input('a');]
  good: [<?php $a;]

- id: string-assignment
  rule:
    kind: assignment_expression, augmented_assignment_expression
    all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]
  bad: [<?php $a .= $b;]
  good: [<?php $a == $b;]

- id: string-scope
  rule: {kind: "function_definition, method_declaration"}
  bad: ["<?php function f() {}"]
  good: ["<?php class A {}"]
