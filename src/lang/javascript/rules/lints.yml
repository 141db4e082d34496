- id: sql-from-strings
  keywords: *sql-keywords
  rule:
    kind: string_fragment
    regex: *opens-sql
    # The tag of a template, such as sql`…`, binds its values. The grammar may read sql<Row>`…` as a comparison.
    not:
      inside:
        kind: template_string
        inside: {any: [{kind: call_expression}, {kind: binary_expression, has: {field: operator, regex: ^>$}}]}
  bad:
    - db.query(`SELECT * FROM t WHERE id = ${req.params.id}`)
    - db.run("INSERT INTO t (a, b) VALUES (1, '" + b + "')")
  good:
    - sql`SELECT * FROM t WHERE id = ${id}`
    - sql<Row>`SELECT * FROM t WHERE id = ${id}`
    - db.query(`SELECT * FROM t WHERE id = $${next}`, values)
    - "// run(`DELETE FROM b WHERE c = '${name}'`)"

- id: shell-from-strings
  keywords: [exec]
  file_keywords: [child_process]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '^((cp|child_?[pP]rocess|require\(.*child_process.*)\.)?exec(Sync|Async)?$'}
      - has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}
  bad: ["const { exec } = require('child_process'); exec(`git log ${branch}`)"]
  good: ["require('child_process'); pattern.exec(`a ${b}`)", "exec(`a ${b}`)"]

- id: unescaped-html
  keywords: [HTML, __html, document.write]
  rule:
    any:
      - kind: assignment_expression, augmented_assignment_expression
        all: [{has: {field: left, regex: '\.(inner|outer)HTML$'}}, {has: {field: right, pattern: $TEXT}}]
      - {kind: pair, all: [{has: {field: key, regex: ^__html$}}, {has: {field: value, pattern: $TEXT}}]}
      - pattern: $_.insertAdjacentHTML($_, $TEXT)
      - pattern: document.write($TEXT)
  bad:
    - el.innerHTML = userInput
    - el.innerHTML += `<li>${item.title}</li>`
    - "x = { __html: comment }"
    - el.insertAdjacentHTML('beforeend', location.hash)
  good:
    - el.innerHTML = ''
    - el.textContent = userInput
    - el.innerHTML = `<li>${escapeHtml(item.title)} ${items.length}</li>`
    - "const title = ok ? 'Yes' : 'No'; el.innerHTML = `<b>${title}</b>`"
    - el.innerHTML = DOMPurify.sanitize(comment)

- id: unescaped-html
  keywords: [res.send, res.write, res.end]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '^res\.(send|write|end)$'}
      - has: {field: arguments, has: {nthChild: 1, pattern: $BODY}}
  bad: [res.send('<h1>' + req.query.q + '</h1>')]
  good: [res.send(req.body), res.send('<h1>' + title + '</h1>')]

- id: tls-off
  keywords: [rejectUnauthorized, NODE_TLS_REJECT_UNAUTHORIZED]
  rule:
    kind: pair, assignment_expression, variable_declarator
    regex: '^[^=:]*(rejectUnauthorized.? *[:=] *false|NODE_TLS_REJECT_UNAUTHORIZED.{0,2} *[:=] *.?0.?)$'
    not: *opted-out-of-tls
  bad: ["new https.Agent({ rejectUnauthorized: false })", process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0']
  good: ["// rejectUnauthorized: false", if (options.insecure) tls.rejectUnauthorized = false]

- id: debugger
  keywords: [debugger]
  rule: {kind: debugger_statement, not: *asked-to-debug}
  bad: [debugger;]
  good: ["const word = 'debugger'; // debugger;", if (debug) debugger;]

- id: unthrown-error
  keywords: [Error(, Exception(]
  rule:
    kind: expression_statement
    has: {kind: new_expression, regex: '^new ([A-Z][a-zA-Z0-9]*)?(Error|Exception)\('}
    inside: {kind: statement_block}
    not: *beside-a-syntax-error
  bad: ["if (a) { new TypeError('no') }"]
  good: ["if (a) { throw new TypeError('no') }", "if (a) { new Error().stack }"]

- id: missing-return
  keywords: [res.status(]
  rule:
    kind: if_statement
    not: {has: {kind: else_clause}}
    has:
      field: consequence
      kind: statement_block
      has:
        pattern: $AT
        regex: '^res\.status\([45][0-9][0-9]\)\.(json|send)\('
        nthChild: {position: 1, reverse: true, ofRule: {not: {kind: comment}}}
    all:
      - precedes: {stopBy: end, regex: '^(return )?res\.(status|json|send|redirect|render)\('}
      - precedes: {stopBy: end, pattern: $NEXT, not: {kind: comment}}
  bad: ["function f() { if (!a) { res.status(404).json(m) }\nres.json(a) }"]
  good:
    - "function f() { if (!a) { return res.status(404).json(m) }\nres.json(a) }"
    - "function f() { if (!a) { res.status(404).json(m); return }\nres.json(a) }"
    - "function f() { if (!a) { res.status(404).json(m) }\nif (a) { res.json(a) } }"

- id: unfilled-message
  keywords: ["${"]
  rule:
    kind: string
    pattern: $TEXT
    regex: &placeholder '^["''][^"''`]*\$\{([a-z_][a-zA-Z0-9_]*)[a-zA-Z0-9_.]*\}[^"'']*["'']$'
    all: [*only-child]
    inside: {kind: arguments, follows: {regex: '(Error|console\.(log|warn|error))$'}}
  transform: {NAME: {replace: {source: $TEXT, replace: *placeholder, by: $1}}}
  bad: ["function f(name) { throw new Error('no ${name}') }"]
  good: ["function f(name) { throw new Error(`no ${name}`) }", "console.log('Write ${name} there')"]

- id: personal-path
  # In a web page, `/home/…` is a route.
  keywords: [/Users/, '\Users']
  rule: {kind: string, all: [*personal-path]}
  bad: ["open('/Users/mina/a')"]
  good: ["navigate('/home/posts/new')", "get('https://a.test/Users/mina/a')"]

- id: deprecated-api
  keywords: [new Buffer(]
  metadata:
    key: NodeBuffer
    name: "`new Buffer`"
    fact: Node deprecates it as unsafe
    advice: use `Buffer.from` or `Buffer.alloc`
    # A library may support versions of Node that have neither.
    skips: [libraries]
  rule: {pattern: new Buffer($$$)}
  bad: [new Buffer(8)]
  good: [Buffer.alloc(8)]
