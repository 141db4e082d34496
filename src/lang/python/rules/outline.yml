# An indented import is often an optional one, so only those at the top level count.
- id: import
  keywords: [import]
  rule:
    any:
      - {kind: import_from_statement, has: {field: module_name, pattern: $NAME}}
      - kind: import_statement
        has: {field: name, any: [{kind: dotted_name, pattern: $NAME}, {has: {field: name, pattern: $NAME}}]}
    inside: {kind: module}
  bad: [import os.path, import numpy as np, from . import a]
  good: ["if a: import bs4", "'''\nimport bs4\n'''"]

# This is PEP 723.
- id: own-packages
  keywords: ["# /// script"]
  rule: {kind: comment, regex: '^# /// script\s*$'}
  bad: ["# /// script"]
  good: ["# /// scripts"]

- id: url
  keywords: *url-keywords
  rule: {kind: string}
  bad: ["get('/a')", "get(f'{base}/a')"]
  good: [get('a')]

- id: variable
  keywords: &env-keywords [env, config(]
  rule:
    all:
      - &reads-variable
        any:
          - kind: subscript
            all: [{has: {field: value, regex: 'environ$'}}, {has: {field: subscript, all: [*variable-name]}}]
            not: {inside: {kind: assignment, field: left}}
          - kind: call
            has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}
            any:
              - has: {field: function, regex: '(environ\.get|getenv)$'}
              - {has: {field: function, regex: '^(config|env)$'}, inside: {kind: assignment}}
      - not: &has-default
          any:
            - {kind: call, has: {field: arguments, has: {nthChild: 2}}}
            - *in-condition
            - inside:
                stopBy: {not: {any: [{kind: call}, {kind: argument_list}, {kind: parenthesized_expression}]}}
                any: [{kind: boolean_operator}, {kind: comparison_operator}, {kind: not_operator}, {kind: conditional_expression}]
  bad: &required ["os.environ['DB_URL']", int(os.getenv("PORT")), KEY = config("KEY")]
  good: ["os.getenv('PORT', 1)", "os.environ['MODE'] = 'a'", os.getenv(NAME)]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: ["os.getenv('PORT', 1)", os.environ.get('PORT') or 1, "if os.getenv('DEBUG'): pass"]
  good: *required

# Pydantic fills each field of a settings class from the variable of that name.
- id: variable
  keywords: [": "]
  file_keywords: [(BaseSettings)]
  rule:
    kind: assignment
    regex: '^[a-zA-Z0-9_]+: [a-zA-Z0-9_]+$'
    has: {field: left, pattern: $FIELD}
    inside: {inside: {inside: {kind: class_definition, has: {field: superclasses, regex: '^\(BaseSettings\)$'}, not: {regex: env_prefix}}}}
  transform: {NAME: {convert: {source: $FIELD, toCase: upperCase}}}
  bad: ["class S(BaseSettings):\n  limit: int"]
  good: ["class S(BaseSettings):\n  limit: int = 1", "class S(BaseSettings):\n  env_prefix = 'A_'\n  limit: int"]

- id: route
  keywords: [.get(, .post(, .put(, .patch(, .delete(, .route(]
  rule:
    kind: decorator
    has:
      kind: call
      has: {field: arguments, has: {nthChild: 1, kind: string, pattern: $PATH, regex: '^["''](/|["'']$)'}}
      any:
        - has: {field: function, has: {field: attribute, pattern: $METHOD, regex: '^(get|post|put|patch|delete)$'}}
        - has: {field: function, has: {field: attribute, regex: '^route$'}}
          any: [{has: {field: arguments, has: {pattern: $METHOD, regex: ^methods}}}, *anywhere]
  bad: ["@app.get('/a')\ndef f(): pass", "@app.route('/a', methods=['POST'])\ndef f(): pass", "@router.post('')\ndef f(): pass"]
  good: ["@mock.patch('a.b')\ndef f(): pass", client.get('/a')]

# Django lists its routes apart from their views, and a view takes every method.
- id: route
  file_keywords: [urlpatterns]
  keywords: [path(, url(]
  rule:
    kind: call
    regex: ^(path|re_path|url)\(
    has:
      field: arguments
      all:
        - has: {nthChild: 1, kind: string, pattern: $PATTERN}
        - has: {nthChild: 2, pattern: $VIEW, not: {regex: '^include\(|\.urls$'}}
  transform:
    METHOD: {replace: {source: $PATTERN, replace: '(?s)^.*$', by: ANY}}
    PATH: {replace: {source: $PATTERN, replace: '^r?["'']\^?(.*?)\$?["'']$', by: /$1}}
    HANDLER: {replace: {source: $VIEW, replace: '(?s)\.as_view\(.*', by: ""}}
  bad: ["urlpatterns = [path('a/', views.show, name='a')]", "urlpatterns = [re_path(r'^a/$', A.as_view())]"]
  good: ["urlpatterns = [path('a/', include('a.urls')), path('admin/', admin.site.urls)]", "url('a', b)"]

- id: shared-guard
  keywords: [before_request, before_app_request, url_value_preprocessor, dependencies, middleware(, LoginRequiredMiddleware, DEFAULT_PERMISSION_CLASSES]
  rule:
    any:
      - {kind: identifier, regex: '^(before_(app_)?request|(app_)?url_value_preprocessor)$'}
      - {kind: string, regex: '(LoginRequiredMiddleware|DEFAULT_PERMISSION_CLASSES).$'}
      - {any: [{kind: keyword_argument}, {kind: assignment}], regex: '^dependencies *= *[\[a-z]'}
      - {kind: call, regex: '^[a-zA-Z_.]+\.(middleware\(|add_middleware\(\s*[a-zA-Z]*(Auth|JWT))'}
  bad: ["@app.before_request\ndef f(): pass", "APIRouter(dependencies=[Depends(a)])", app.add_middleware(AuthMiddleware), "MIDDLEWARE = ['a.LoginRequiredMiddleware']"]
  good: [app.add_middleware(CORSMiddleware)]

- id: command
  keywords: ["#!", __name__, sys.argv, argparse, click, typer]
  rule:
    any:
      - {kind: comment, regex: '^#!', nthChild: 1}
      - {kind: if_statement, regex: ^if __name__}
      - {kind: attribute, regex: '^sys\.argv$'}
      - {any: [{kind: import_statement}, {kind: import_from_statement}], regex: '^(import|from) (argparse|click|typer)\b'}
  bad: ["#!/usr/bin/env python", "if __name__ == '__main__': f()", import click]
  good: [Flask(__name__)]

- id: print
  keywords: [print(]
  rule:
    kind: expression_statement
    regex: ^print\(
    all: [*dumps-a-value]
    any:
      - all: [*only-child]
        inside:
          inside:
            kind: function_definition
            has: {field: name, pattern: $FUNCTION, not: {regex: ^main$}}
            not: {any: [{inside: {kind: decorated_definition}}, {has: {field: parameters, regex: '^\((self|cls)\b'}}]}
      - *anywhere
  transform: *dumped-value
  bad: [print(user), "print('got', token)", "print(f'user: {user}')"]
  good: [print(e), print('Started'), "print('failed:', response)", print(reply.message)]

- id: secret
  keywords: *secret-keywords
  rule:
    # The environment replaces the default of a pydantic setting.
    not: {inside: {stopBy: end, kind: class_definition, has: {field: superclasses, regex: BaseSettings}}}
    any: &settings
      - {kind: assignment, all: [{has: {field: left, pattern: $KEY}}, {has: {field: right, pattern: $VALUE}}]}
      - {kind: keyword_argument, all: [{has: {field: name, pattern: $KEY}}, {has: {field: value, pattern: $VALUE}}]}
      - {kind: pair, all: [{has: {field: key, pattern: $KEY}}, {has: {field: value, pattern: $VALUE}}]}
  constraints: *signing-key
  transform: *name-of-key
  bad: [SECRET_KEY = 'k3y-v4lue', "app.config['SECRET_KEY'] = 'k3y-v4lue'", "SECRET_KEY = 'django-insecure-$k3y'"]
  good: [SECRET_KEY = 'SECRET_KEY', "SECRET_KEY = '<yours>'", not_so_secret = 'k3y-v4lue', SECRET_KEY = read(),
    "class Settings(BaseSettings):\n    SECRET_KEY: str = 'k3y-v4lue'"]

- id: secret
  keywords: [jwt.encode, jwt.decode]
  rule:
    kind: call
    all:
      - has: {field: function, regex: 'jwt\.(encode|decode)$'}
      - has: {field: arguments, has: {nthChild: 2, kind: string, pattern: $KEY}}
  transform: *name-of-token-key
  bad: ["jwt.encode(claims, 'k3y')"]
  good: ["jwt.encode(claims, key)"]

- id: secret
  keywords: [SECRET]
  rule:
    kind: call
    all:
      - has: {field: function, regex: '(?i)env(iron\.get)?$'}
      - has: {field: arguments, has: {nthChild: 1, kind: string, pattern: $KEY}}
    any:
      - has: {field: arguments, has: {nthChild: 2, pattern: $VALUE}}
      - inside: {pattern: $_ or $VALUE}
  constraints: *fallback
  transform: *name-of-fallback
  bad: ["os.getenv('SECRET_KEY', 'k3y')", os.environ.get('JWT_SECRET') or 'k3y']
  good: ["os.getenv('SECRET_KEY', '')", os.getenv('SECRET_KEY')]

- id: secret
  keywords: *database-keywords
  rule: {kind: string, all: [*database-url]}
  transform: *name-of-password
  bad: ["connect('postgres://app:k3y-v4lue@db.shop.test/a')"]
  good: ["connect('postgres://app:k3y-v4lue@localhost/a')", "connect('postgres://app:password@db.shop.test/a')"]

- id: credential
  keywords: *credential-keywords
  rule: {any: *settings}
  constraints: *service-key
  transform: *name-of-key
  bad: [API_KEY = '9f3b9f3b9f3b9f3b9f3b9f3b9f3b']
  good: [API_KEY = 'put-the-key-of-your-own-account-here']

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: string, concatenated_string, parenthesized_expression, interpolation, string_start, string_end, type_conversion, format_specifier
      - pattern: $_ + $_
  bad: [a + b, "f'{a}'"]
  good: [a - b]

- id: string-text
  rule: {kind: string_content}
  bad: ["'a'"]
  good: [a]

- id: string-percent-format
  rule: {pattern: $FORMAT % $ARGUMENTS}
  bad: ["'%s' % a"]
  good: [a / b]

- id: string-brace-format
  rule:
    kind: call
    all: [{has: {field: function, pattern: $FORMAT.format}}, {has: {field: arguments, pattern: $ARGUMENTS}}]
  bad: ["'{}'.format(a)"]
  good: [format(a)]

- id: string-choice
  rule: {pattern: $YES if $_ else $NO}
  bad: [a if b else c]
  good: [a or b]

- id: string-harmless
  rule:
    any:
      - {kind: call, has: {field: function, regex: '^(int|float|len)$|\.(isoformat|strftime)$'}}
      - {kind: "identifier, attribute", regex: '^(__file__|sys\.executable)$'}
  bad: [int(a), now.isoformat(), sys.executable]
  good: [str(a)]

- id: string-input
  rule: {kind: attribute, regex: '(^|\.)(req|request|ctx)\.(query|params|body|args|form|GET|POST|values|headers|cookies)$'}
  bad: ["request.args['a']"]
  good: [request.method]

- id: string-assignment
  rule:
    kind: assignment, augmented_assignment
    all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]
  bad: [a = b, a += b]
  good: [f(a=b)]

- id: string-scope
  rule: {kind: "function_definition, lambda"}
  bad: ["def f(): pass"]
  good: ["class A: pass"]
