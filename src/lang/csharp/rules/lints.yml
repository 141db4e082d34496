- id: sql-from-strings
  keywords: *sql-keywords
  rule:
    kind: string_literal_content, string_content, raw_string_content
    regex: *opens-sql
    # Entity Framework binds the values of an interpolated string that these methods are given.
    not:
      inside:
        kind: interpolated_string_expression
        inside: {inside: {kind: argument_list, follows: {regex: '(Interpolated|\.(FromSql|ExecuteSql|SqlQuery))(Async)?(<.*>)?$'}}}
  bad:
    - var q = $"SELECT * FROM users WHERE name = '{name}'";
    - var q = @"DELETE FROM t WHERE a = '" + a + "'";
    - var q = string.Format("DELETE FROM t WHERE a = '{0}'", a);
  good:
    - var q = "SELECT * FROM users WHERE name = @name";
    - db.Users.FromSql($"SELECT * FROM users WHERE name = {name}");
    - var q = $"SELECT a FROM t WHERE b = '{nameof(Kind)}'";

- id: shell-from-strings
  keywords: ["/c ", "/C ", "-c "]
  file_keywords: ['"cmd', 'sh"']
  rule:
    kind: binary_expression, interpolated_string_expression
    pattern: $TEXT
    regex: '^[$@]*"(/[cC]|-c) '
    any:
      - inside: {kind: assignment_expression, has: {field: left, regex: Arguments$}}
      - inside: {kind: argument, inside: {regex: '^\(\s*"(cmd(\.exe)?|[a-z/]*sh)"'}}
  bad: ['Process.Start("cmd.exe", "/c dir " + path);', 'var p = new ProcessStartInfo { FileName = "bash", Arguments = $"-c \"ls {path}\"" };']
  good: ['Process.Start("git", "-c a=" + b); Run("sh");']

- id: tls-off
  keywords: [ValidationCallback]
  rule:
    kind: assignment_expression
    all:
      - has: {field: left, regex: 'Certificate(Custom)?ValidationCallback$'}
      - has: {field: right, regex: '=>\s*true$|\{\s*return true;\s*\}$|DangerousAcceptAnyServerCertificateValidator$'}
    not: *opted-out-of-tls
  bad: ["handler.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;"]
  good: [handler.ServerCertificateCustomValidationCallback = Validate;]

- id: debugger
  keywords: [Debugger.]
  rule: {kind: invocation_expression, regex: '^(System\.Diagnostics\.)?Debugger\.(Break|Launch)\(\)$', not: *asked-to-debug}
  bad: [Debugger.Break();]
  good: [if (Debugger.IsAttached) Debugger.Break();]

- id: unthrown-error
  keywords: [Exception(]
  rule:
    kind: expression_statement
    has: {kind: object_creation_expression, regex: '^new [A-Za-z0-9.]*Exception\('}
    not: *beside-a-syntax-error
  bad: ['if (a) { new ArgumentException("no"); }']
  good: ['if (a) { throw new ArgumentException("no"); }']

- id: personal-path
  keywords: [/Users/, '\Users']
  # In a web app, `/Users/…` and `/home/…` are routes.
  rule: {kind: "string_literal, verbatim_string_literal", regex: '^@?"[A-Za-z]:', all: [*personal-path]}
  bad: ['Open(@"C:\Users\mina\a.csv");']
  good: ['Open(@"C:\Users\Public\a.csv");', Redirect("/Users/Edit/1");]
