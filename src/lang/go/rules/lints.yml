- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: "interpreted_string_literal_content, raw_string_literal_content", regex: *opens-sql}
  bad:
    - db.Query(fmt.Sprintf("SELECT a FROM t WHERE n = %d AND b = '%s'", n, b))
    - db.Query(`DELETE FROM t WHERE id = ` + r.FormValue("id"))
  good:
    - db.Query(fmt.Sprintf("SELECT a FROM t WHERE b = $%d", n))
    - db.Query("SELECT a FROM t WHERE b = " + strconv.Itoa(b))

- id: shell-from-strings
  keywords: ['"-c"']
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '^exec\.'}
      - has: {field: arguments, regex: 'sh",\s*"-c"', has: {pattern: $TEXT, follows: {follows: {regex: '^"-c"$'}}}}
  bad: ['exec.Command("sh", "-c", "ls "+dir).Run()']
  good: ['exec.Command("git", "-c", "user.name="+name).Run()']

- id: unescaped-html
  keywords: [template.HTML(]
  rule:
    kind: call_expression
    all: [{has: {field: function, regex: '^template\.HTML$'}}, {has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}}]
  bad: [x := template.HTML("<b>" + user.Name + "</b>")]
  good: [x := template.HTML(html.EscapeString(user.Name))]

- id: tls-off
  keywords: [InsecureSkipVerify]
  rule: {kind: "keyed_element, assignment_statement", regex: 'InsecureSkipVerify *[:=] *true$', not: *opted-out-of-tls}
  bad: ["c := &tls.Config{InsecureSkipVerify: true}"]
  good: ["if opts.Insecure { c.InsecureSkipVerify = true }"]

- id: unthrown-error
  keywords: [fmt.Errorf(, errors.New(]
  rule:
    kind: expression_statement
    has: {kind: call_expression, has: {field: function, regex: '^(fmt\.Errorf|errors\.New)$'}}
    not: *beside-a-syntax-error
  bad: ['func f() { fmt.Errorf("no") }']
  good: ['func f() error { return fmt.Errorf("no") }']

- id: missing-return
  keywords: [http.Error(, JSON(]
  rule:
    kind: if_statement
    not: {has: {field: alternative, pattern: $_}}
    has:
      field: consequence
      has:
        has:
          pattern: $AT
          regex: '^(http\.Error\(|(c|ctx)\.(AbortWithStatus)?JSON\((http\.Status(Bad|Internal|Unauth|NotFound|Forbidden)|[45][0-9][0-9]))'
          nthChild: {position: 1, reverse: true, ofRule: {not: {kind: comment}}}
    all:
      - precedes: {stopBy: end, regex: '^(return )?(w\.Write|(c|ctx)\.JSON\(|http\.Redirect\(|json\.NewEncoder\(w\))'}
      - precedes: {stopBy: end, pattern: $NEXT, not: {kind: comment}}
  bad: ["func f() { if a { http.Error(w, m, 400) }\nw.Write(b) }"]
  good: ["func f() { if a { http.Error(w, m, 400) }\nlog(a) }", "func f() { if a { http.Error(w, m, 400); return }\nw.Write(b) }"]

- id: personal-path
  keywords: *home-keywords
  rule: {kind: interpreted_string_literal, all: [*personal-path]}
  bad: ['f("/home/mina/a")']
  good: ['f("/home/user/a")']

- id: deprecated-api
  keywords: ['"io/ioutil"']
  metadata:
    key: GoIoutil
    name: "`io/ioutil`"
    fact: Go deprecates it since 1.16
    advice: use `io` and `os`
    manifests: [go.mod]
    # There is no module, or it supports a version before 1.16.
    unless: '\A\z|(?m)^go 1\.(1[0-5]|[0-9])\b'
  rule: {kind: import_spec, regex: '"io/ioutil"'}
  bad: [import "io/ioutil"]
  good: [var a = "io/ioutil"]
