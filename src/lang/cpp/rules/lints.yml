- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: string_content, regex: *opens-sql}
  bad:
    - void f() { snprintf(q, sizeof q, "DELETE FROM t WHERE name = '%s'", name); }
    - void f() { run("DELETE FROM t " "WHERE a = '" + a + "'"); }
  good:
    - void f() { sprintf(q, "DELETE FROM %s WHERE id = %d", table, id); }
    - void f() { q = sqlite3_mprintf("DELETE FROM t WHERE name = '%q'", name); }

- id: shell-from-strings
  keywords: [system(, popen(]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '^(std)?(::)?(system|_?popen)$'}
      - has:
          field: arguments
          has:
            nthChild: 1
            any:
              - has: {field: function, regex: '\.c_str$', has: {field: argument, pattern: $TEXT}}
              - pattern: $TEXT
  bad: ['void f() { sprintf(command, "ls %s", dir); system(command); }', 'void f() { system(("ls " + dir).c_str()); }']
  good: ['void f() { system("clear"); system(command); }', 'void f() { sprintf(command, "kill %d", id); system(command); }']

- id: tls-off
  keywords: [CURLOPT_SSL_VERIFY]
  rule: {kind: argument_list, regex: '^\([^,]*,\s*CURLOPT_SSL_VERIFY(PEER|HOST)\s*,\s*(0L?|false|FALSE)\s*\)$', not: *opted-out-of-tls}
  bad: ["void f() { curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0L); }"]
  good: ["void f() { if (insecure) curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0L); }"]

- id: unthrown-error
  extensions: [cpp]
  keywords: [_error(, invalid_argument(, out_of_range(]
  rule:
    kind: expression_statement
    has: {kind: call_expression, has: {field: function, regex: '^std::((runtime|logic|domain|length|range|overflow|system)_error|invalid_argument|out_of_range)$'}}
    not: *beside-a-syntax-error
  bad: ['void f() { if (a) std::runtime_error("no"); }']
  good: ['void f() { if (a) throw std::runtime_error("no"); }', 'void f() { log_error("no"); }']

- id: personal-path
  keywords: *home-keywords
  rule: {kind: string_literal, all: [*personal-path]}
  bad: ['void f() { open("/home/mina/a"); }']
  good: ['void f() { printf("/home/%s/a", user); }']
