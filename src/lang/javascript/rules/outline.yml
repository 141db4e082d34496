- id: import
  keywords: &import-keywords [import, from, require]
  rule:
    any:
      - &import-statement
        kind: import_statement, export_statement
        has: {field: source, pattern: $NAME}
      - &import-call
        kind: call_expression
        all:
          - has: {field: function, regex: '(require|import|resolve)$'}
          - has: {field: arguments, has: {nthChild: {position: 1, ofRule: {not: {kind: comment}}}, kind: string, pattern: $NAME}}
    all:
      - &unconditional
        any:
          - {kind: "import_statement, export_statement", inside: {kind: program}, not: {regex: '\btype(of)? '}}
          - regex: '^require\s*\('
            inside:
              stopBy: {not: {kind: "member_expression, call_expression"}}
              kind: variable_declarator
              inside: {inside: {kind: program}}
  bad: &needed ["import a from 'a'", "import './a'", "export * from 'a'", "const { a } = require('a').b"]
  good: ["try { require('a') } catch {}", "const a = b ? require('a') : c", "// import a from 'a'"]

- id: optional-import
  keywords: [import, from, require, resolve]
  rule: {any: [*import-statement, *import-call], not: *unconditional}
  bad: ["import('a')", "function f() { const a = require('a') }", "require.resolve('a')"]
  good: *needed

- id: optional-import
  extensions: [ts, tsx]
  keywords: [require]
  rule: {kind: import_require_clause, has: {field: source, pattern: $NAME}}
  bad: ["import a = require('a')"]
  good: ["import a = b.c"]

# A comment may import types, and a template may be code that is written out.
- id: optional-import
  keywords: *import-keywords
  rule: {kind: "comment, string_fragment", pattern: $TEXT, regex: &quoted-import '(?s)^.*?(?:from|import|require)\s*\(?\s*["'']([^"''\s]+)["''].*$'}
  transform: {NAME: {replace: {source: $TEXT, replace: *quoted-import, by: $1}}}
  bad: ["/** @type {import('a').B} */"]
  good: ["// The import is slow."]

- id: url
  keywords: *url-keywords
  rule: {kind: "string, template_string"}
  bad: ["get('/a')", "get(`${base}/a`)"]
  good: [get('a')]

- id: variable
  keywords: &env-keywords [.env, onfigService.get]
  rule:
    all:
      - &reads-variable
        any:
          - kind: member_expression
            all:
              - has: &env {field: object, regex: '(process|import\.meta)\.env$'}
              - has: {field: property, pattern: $NAME, regex: '^[A-Z][A-Z0-9_]+$'}
          - {kind: subscript_expression, all: [{has: *env}, {has: {field: index, all: [*variable-name]}}]}
          - kind: call_expression
            all:
              - has: {field: function, regex: 'onfigService\.get[a-zA-Z]*$'}
              - has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}
        not: {inside: {kind: assignment_expression, field: left}}
      - not: &has-default
          any:
            - {kind: call_expression, has: {field: arguments, has: {nthChild: 2}}}
            - *in-condition
            - inside: {kind: "unary_expression, member_expression", regex: '^!|\?\.[a-zA-Z]+$'}
            - inside:
                stopBy: {regex: '[;{]'}
                field: left
                has: {field: operator, regex: '^(\|\||\?\?|&&|[=!]==?)$'}
  bad: &required [connect(process.env.DB_URI), "f(import.meta.env['VITE_URL'])", configService.get('LIMIT')]
  good: [process.env.PORT || 1, process.env.MODE = 'a', // process.env.PORT]

- id: optional-variable
  keywords: *env-keywords
  rule: {all: [*reads-variable, *has-default]}
  bad: [Number(process.env.PORT) || 1, if (process.env.DEBUG) f(), "!process.env.QUIET", process.env.HOSTS?.trim()]
  good: *required

- id: route
  keywords: [.get(, .post(, .put(, .patch(, .delete(]
  rule:
    kind: call_expression
    all:
      - has: {field: arguments, all: [{has: {nthChild: 1, all: [*route-path]}}, {has: {nthChild: 2}}]}
      - has:
          field: function
          regex: '(app|[rR]outer|[rR]outes?)\.(get|post|put|patch|delete)$'
          has: {field: property, pattern: $METHOD}
  bad: ["router.post('/a', save)"]
  good: ["axios.post('/a', body)", "app.get('port')"]

# In Next.js, the file's own path is the route's.
- id: route
  keywords: [GET, POST, PUT, PATCH, DELETE]
  rule:
    kind: export_statement
    has:
      field: declaration
      any:
        - has: &method {field: name, pattern: $METHOD, regex: ^(GET|POST|PUT|PATCH|DELETE)$}
        - has: {kind: variable_declarator, has: *method}
  bad: ["export async function POST() {}", export const GET = handler]
  good: ["function GET() {}", export const GET_ALL = 1]

# Express also gives a path first, and then a chain of methods.
- id: route
  file_keywords: [.route(]
  keywords: [get, post, put, patch, delete]
  rule:
    kind: property_identifier
    pattern: $METHOD
    regex: ^(get|post|put|patch|delete)$
    inside:
      kind: member_expression
      precedes: {kind: arguments, pattern: $HANDLER}
      has: {stopBy: end, kind: arguments, follows: {regex: '\.route$'}, has: {nthChild: 1, all: [*route-path]}}
  bad: ["router.route('/a').get(list).post(protect, save)"]
  good: ["router.route('/a'); cache.get(key)", "map.route(a).get(b)"]

# A router that is mounted at `/auth` often has a guard's name with `Routes` or `Router` after it.
- id: shared-guard
  keywords: [.use(, .all(, .addHook(]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '\.(use|all|addHook)$', not: {regex: ^Promise|interceptors}}
      - has: {field: arguments, has: {all: [*names-guard], not: {regex: '(?i)^[\w.]*(routes?|router|limiter)$|^(require|cors|express\.\w+)\('}}}
  bad:
    - app.use('/api', requireAuth)
    - app.use('/api', cors(), ensureLoggedIn(), notes)
    - "app.use((req, res, next) => req.user ? next() : res.sendStatus(401))"
    - app.addHook('onRequest', verifyToken)
  good: ["app.use('/auth', routes)", "app.use('/auth', authRoutes)", "app.use('/a', require('./auth'))", "Promise.all([getToken()])"]

- id: command
  keywords: ["#!", process.argv, commander, yargs]
  rule:
    any:
      - kind: hash_bang_line
      - {kind: member_expression, regex: '^process\.argv$'}
      - {kind: string_fragment, regex: '^(commander|yargs)(/|$)'}
  bad: ["#!/usr/bin/env node", "f(process.argv[2])", "import 'commander'"]
  good: [f(commander)]

- id: print
  keywords: [console.log(]
  rule:
    kind: expression_statement
    regex: ^console\.log\(
    all: [*dumps-a-value]
    not: {inside: {kind: "if_statement, else_clause"}}
    any:
      - all: [*only-child]
        inside:
          inside:
            any:
              - {kind: function_declaration, has: {field: name, pattern: $FUNCTION}, not: {inside: {kind: export_statement}}}
              - kind: arrow_function
                inside: {kind: variable_declarator, has: {field: name, pattern: $FUNCTION}, not: {inside: {inside: {kind: export_statement}}}}
      - *anywhere
  transform: *dumped-value
  bad: [console.log(req.body), "console.log('got', token);", "console.log({ user })"]
  good: [console.log(error), console.log('Started'), if (debug) console.log(user)]

- id: fetch
  keywords: [fetch(, useSWR(, axios]
  rule:
    kind: call_expression
    all:
      - has: {field: arguments, has: {nthChild: 1, pattern: $URL, regex: &absolute '(?s)^["''`](https?://[a-zA-Z0-9_.:-]+)(/[^"''`?\s]*).*$'}}
      - has: {field: function, regex: '(fetch|useSWR|axios(\.[a-z]+)?)$'}
  transform:
    ORIGIN: {replace: {source: $URL, replace: *absolute, by: $1}}
    PATH: {replace: {source: $URL, replace: *absolute, by: $2}}
  bad: ["fetch(`http://localhost:3000/api/${id}`)"]
  good: [fetch('/api/items')]

- id: secret
  keywords: *secret-keywords
  rule: &setting
    any:
      - {kind: assignment_expression, all: [{has: {field: left, pattern: $KEY}}, {has: {field: right, pattern: $VALUE}}]}
      - all:
          - any: [{has: {field: name, pattern: $KEY}}, {has: {field: key, pattern: $KEY}}, {has: {field: property, pattern: $KEY}}]
          - has: {field: value, pattern: $VALUE}
  constraints: *signing-key
  transform: *name-of-key
  bad: [const jwtSecret = 'k3y-v4lue', "session({ secret: 'k3y-v4lue' })", "class A { secret = 'k3y-v4lue' }"]
  good: [const jwtSecret = 'JWT_SECRET', "session({ secret: read() })"]

- id: secret
  keywords: [jwt.sign, jwt.verify, jwt.encode, jwt.decode]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: 'jwt\.(sign|verify|encode|decode)$'}
      - has: {field: arguments, has: {nthChild: 2, kind: string, pattern: $KEY}}
  transform: *name-of-token-key
  bad: ["jwt.sign({ id }, 'k3y')"]
  good: ["jwt.sign(user, key)"]

- id: secret
  keywords: [SECRET]
  rule:
    any: [{pattern: $KEY || $VALUE}, {pattern: "$KEY ?? $VALUE"}]
    has: {field: left, regex: '(?i)env\.[a-z_]+$'}
  constraints: *fallback
  transform: *name-of-fallback
  bad: [process.env.JWT_SECRET || 'k3y']
  good: [process.env.JWT_SECRET || '', process.env.SECRET_NAME || 'k3y']

- id: secret
  keywords: *database-keywords
  rule: {kind: string, all: [*database-url]}
  transform: *name-of-password
  bad: ["connect('mongodb+srv://app:k3y-v4lue@db.shop.test/a')"]
  good: ["connect('mongodb+srv://app:<password>@db.shop.test/a')"]

- id: credential
  keywords: *credential-keywords
  rule: *setting
  constraints: *service-key
  transform: *name-of-key
  bad: [const apiKey = '9f3b9f3b9f3b9f3b9f3b9f3b9f3b']
  good: [const apiKey = 'pk_9f3b9f3b9f3b9f3b9f3b9f3b9f3b']

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule: {any: [{kind: "string, template_string, template_substitution, parenthesized_expression"}, {pattern: $_ + $_}]}
  bad: [a + b, "`${a}`"]
  good: [a - b]

- id: string-text
  rule: {kind: "string_fragment, escape_sequence"}
  bad: ["'a'"]
  good: [a]

- id: string-choice
  rule: {pattern: "$_ ? $YES : $NO"}
  bad: ["a ? b : c"]
  good: [a || b]

- id: string-harmless
  rule:
    any:
      - kind: call_expression
        has: {field: function, regex: '^(Number|parseInt|parseFloat|Math\.[a-z]+|encodeURI[a-zA-Z]*)$|\.(toFixed|toLocale[a-zA-Z]*|toISOString)$'}
      - {kind: "identifier, member_expression", regex: '^(__dirname|process\.execPath)$'}
  bad: [Number(a), a.toFixed(2), __dirname]
  good: [String(a)]

- id: string-input
  rule:
    kind: member_expression, identifier
    regex: '(^|\.)((req|request|ctx)\.(query|params|body|args|form|values|headers|cookies)|location\.(hash|search|href))$|[sS]earchParams$'
  bad: [req.query.a, window.location.hash, searchParams.get('a')]
  good: [req.method]

- id: string-assignment
  rule:
    any:
      - {kind: variable_declarator, all: [{has: {field: name, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]}
      - kind: assignment_expression, augmented_assignment_expression
        all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]
  bad: [const a = b, a += b]
  good: ["f({ a: b })"]

- id: string-scope
  rule: {kind: "function_declaration, function_expression, arrow_function, method_definition, generator_function_declaration"}
  bad: [a => b]
  good: ["class A {}"]
