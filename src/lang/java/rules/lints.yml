- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: "string_fragment, multiline_string_fragment", regex: *opens-sql}
  bad:
    - s.executeQuery("SELECT * FROM t WHERE name = '" + name + "'");
    - s.execute(String.format("DELETE FROM t WHERE name = '%s'", name));
    - s.execute("DELETE FROM t WHERE name = '%s'".formatted(name));
  good: ['c.prepareStatement("SELECT * FROM " + table + " WHERE name = ?");']

- id: shell-from-strings
  keywords: [getRuntime()]
  rule:
    kind: method_invocation
    regex: '^Runtime\.getRuntime\(\)\s*\.exec\('
    all: [{has: {field: name, regex: ^exec$}}, {has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}}]
  bad: [Runtime.getRuntime().exec("ping " + host);]
  good: ['Runtime.getRuntime().exec(new String[] {"ping", host});']

- id: tls-off
  keywords: [HostnameVerifier(]
  rule:
    kind: method_invocation
    all:
      - has: {field: name, regex: HostnameVerifier$}
      - has: {field: arguments, has: {nthChild: 1, pattern: $AT, regex: 'NoopHostnameVerifier|ALLOW_ALL|-> *true$'}}
    not: *opted-out-of-tls
  bad: [b.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE);]
  good: [b.setHostnameVerifier(verifier);, "if (insecure) c.setHostnameVerifier((a, b) -> true);"]

- id: unthrown-error
  keywords: [Error(, Exception(]
  rule:
    kind: expression_statement
    has: {kind: object_creation_expression, regex: '^new ([A-Z][a-zA-Z0-9]*)?(Error|Exception)\('}
    inside: {kind: block}
    not: *beside-a-syntax-error
  bad: ['if (a) { new IOException("no"); }']
  good: ['if (a) { throw new IOException("no"); }', "if (a) { new Exception().printStackTrace(); }"]

- id: personal-path
  keywords: *home-keywords
  rule: {kind: string_literal, all: [*personal-path]}
  bad: ['open("C:\\Users\\mina\\a");']
  good: ['open("/home/user/a");']
