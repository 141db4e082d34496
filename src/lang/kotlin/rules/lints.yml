- id: sql-from-strings
  keywords: *sql-keywords
  # An annotation, such as Room's `@Query`, can hold only constants.
  rule: {kind: string_content, regex: *opens-sql, not: {inside: {kind: annotation, stopBy: end}}}
  bad:
    - db.execSQL("DELETE FROM users WHERE name = '$name'")
    - db.execSQL("""DELETE FROM users WHERE name = '${user.name}'""")
    - db.execSQL("DELETE FROM t WHERE a = '" + a + "'")
    - db.execSQL("DELETE FROM t WHERE a = '%s'".format(a))
  good:
    - db.rawQuery("SELECT * FROM $table WHERE name = ?", arrayOf(name))
    - db.execSQL("DELETE FROM t WHERE kind = '$KIND' AND a = ${a.toInt()}")

- id: shell-from-strings
  keywords: [getRuntime(), '"-c"']
  rule:
    kind: call_expression
    any:
      - all:
          - has: {nthChild: 1, regex: '^Runtime\.getRuntime\(\)\s*\.exec$'}
          - has: {kind: value_arguments, has: {nthChild: 1, pattern: $TEXT}}
      - has: {kind: value_arguments, regex: '^\(\s*"[a-z/]*sh",\s*"-c",', has: {nthChild: 3, pattern: $TEXT}}
  bad: [Runtime.getRuntime().exec("ping $host"), 'ProcessBuilder("sh", "-c", "ls $dir").start()']
  good: ['ProcessBuilder("git", "-c", "a=$b")', 'Runtime.getRuntime().exec(arrayOf("ping", host))']

- id: tls-off
  keywords: [ostnameVerifier]
  rule:
    any:
      - {kind: call_expression, all: [{has: {nthChild: 1, regex: ostnameVerifier$}}, {has: {nthChild: 2, pattern: $AT, regex: '^\{[^{}]*->\s*true\s*\}$'}}]}
      - {kind: value_argument, regex: '^NoopHostnameVerifier'}
    not: *opted-out-of-tls
  bad: ["builder.hostnameVerifier { _, _ -> true }", builder.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE)]
  good: ["builder.hostnameVerifier { host, _ -> host == own }"]

# The last expression of a block may be its result, unless the block is all of an `if` without an `else`.
- id: unthrown-error
  keywords: [Exception(]
  rule:
    kind: call_expression
    has: {nthChild: 1, kind: identifier, regex: '^([A-Z][a-zA-Z0-9]*)?Exception$'}
    any:
      - {inside: {kind: block}, precedes: {stopBy: end, pattern: $_, not: {kind: "line_comment, block_comment"}}}
      - inside: &if-without-else {kind: if_expression, not: {has: {regex: ^else$}}}
      - inside: {kind: block, inside: *if-without-else}
    not: *beside-a-syntax-error
  bad: ["fun f() {\n  if (a) {\n    IllegalStateException(\"no\")\n  }\n}"]
  good: ["fun f() {\n  if (a) throw IllegalStateException(\"no\")\n}", "val e = if (a) {\n  IOException()\n} else {\n  b\n}"]

- id: personal-path
  keywords: *home-keywords
  rule: {kind: string_literal, all: [*personal-path]}
  bad: [File("/Users/mina/a")]
  good: [File("/home/$user/a")]
