- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: string_content, regex: *opens-sql}
  bad:
    - conn.execute(&format!("DELETE FROM t WHERE name = '{name}'"));
    - let q = format!("SELECT a FROM {} WHERE b = '{}'", TABLE, user.name);
  good:
    - conn.execute("DELETE FROM t WHERE name = ?1", [name]);
    - let q = format!("SELECT a FROM t WHERE b = {}", items.len());
    - "#[test] fn a() { format!(\"DELETE FROM t WHERE name = '{name}'\"); }"

- id: shell-from-strings
  keywords: ['"-c"']
  rule: {pattern: $SHELL.arg("-c").arg($TEXT)}
  constraints: {SHELL: {regex: 'sh"\)$'}}
  bad: ['Command::new("sh").arg("-c").arg(format!("ls {}", dir)).status();']
  good: ['Command::new("git").arg("-c").arg(format!("a={}", b));']

- id: tls-off
  keywords: [danger_accept_invalid_]
  rule:
    kind: call_expression
    all:
      - has: {field: function, regex: '\.danger_accept_invalid_(certs|hostnames)$'}
      - has: {field: arguments, pattern: $AT, regex: '^\(true\)$'}
    not: *opted-out-of-tls
  bad: ["Client::builder().danger_accept_invalid_certs(true).build();"]
  good: [builder.danger_accept_invalid_certs(insecure);]

- id: debugger
  keywords: [dbg!]
  metadata: {severity: medium}
  rule: {kind: macro_invocation, regex: ^dbg!, not: *asked-to-debug}
  bad: [dbg!(x);]
  good: [// dbg!(x);]

- id: unfilled-message
  keywords: ['.expect("']
  rule: {pattern: $_.expect($AT)}
  constraints:
    AT: {regex: &placeholder '^"[^"{`]*\{([a-z_][a-zA-Z0-9_]*)(?::\?)?\}[^"]*"$'}
  transform: {NAME: {replace: {source: $AT, replace: *placeholder, by: $1}}}
  bad: ['fn f(name: A) { g().expect("no {name}"); }']
  good: ['fn f() { g().expect("no {name}"); }', 'fn f(name: A) { g().expect(&format!("no {name}")); }']

- id: personal-path
  keywords: *home-keywords
  rule: {kind: "string_literal, raw_string_literal", all: [*personal-path]}
  bad: ['open("/home/mina/a");']
  good: ['#[cfg(test)] mod tests { const A: &str = "/Users/mina/a"; }']
