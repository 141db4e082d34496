- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: "string_content, heredoc_content", regex: *opens-sql}
  bad:
    - "db.execute(\"SELECT * FROM users WHERE name = '#{name}'\")"
    - "db.execute(<<~SQL)\n  DELETE FROM t WHERE id = #{params[:id]}\nSQL\n"
    - db.execute("DELETE FROM t WHERE a = '%s'" % [a])
  good:
    - db.execute("SELECT * FROM users WHERE name = ?", name)
    - "db.execute(\"INSERT INTO t (a, b) values (?, #{value_list})\", values)"
    - "db.execute(\"SELECT * FROM #{table} WHERE id = #{id.to_i}\")"

# Active Record takes pieces of SQL.
- id: sql-from-strings
  keywords: [where, having, find_by, exists?, update_all, .not(]
  rule:
    kind: call
    all:
      - has: {field: method, regex: '^(where|not|having|find_by|exists\?|update_all)$'}
      - has: {field: arguments, has: {nthChild: 1, kind: "string, binary", pattern: $TEXT}}
  bad: ["User.where(\"name = '#{params[:name]}'\")"]
  good: ['User.where("name = ?", name)', "User.where(name: \"#{a} b\")", "User.where(\"#{column} > ?\", 1)"]

- id: shell-from-strings
  keywords: ["`", "%x", system, exec, spawn, popen, capture]
  rule:
    any:
      - {kind: subshell, pattern: $TEXT}
      # With several arguments there is no shell.
      - kind: call
        regex: '^((Kernel\.)?(system|exec|spawn)|IO\.popen|Open3\.(capture|popen)[23]e?)[ (]'
        has: {field: arguments, has: {pattern: $TEXT, all: [*only-child]}}
  bad: ["`ls #{dir}`", "system(\"rm #{name}\")", "system(params[:command])"]
  good: ['system("rm", name)', "`ls #{dir.shellescape}`", "db.exec(\"a #{b}\")", system(command)]

- id: unescaped-html
  keywords: [html_safe, raw]
  rule: {any: [{pattern: $TEXT.html_safe}, {kind: call, regex: '^raw[ (]', has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}}]}
  bad: ["\"<b>#{user.name}</b>\".html_safe", "raw params[:q]"]
  good: ["\"<b>#{h(user.name)}</b>\".html_safe", "'<br>'.html_safe"]

- id: tls-off
  keywords: [VERIFY_NONE, verify]
  rule:
    kind: assignment, pair
    any:
      - regex: '^[^=]*verify_(mode|ssl)(:| *=>?) *OpenSSL::SSL::VERIFY_NONE$'
      - {regex: '^:?verify(:| *=>) *false$', inside: {inside: {kind: pair, regex: '^:?ssl'}}}
    not: *opted-out-of-tls
  bad: ["http.verify_mode = OpenSSL::SSL::VERIFY_NONE", "Faraday.new(ssl: { verify: false })"]
  good: ["http.verify_mode = OpenSSL::SSL::VERIFY_NONE if insecure", "save(verify: false)"]

- id: debugger
  keywords: [binding., byebug, debugger]
  rule:
    any:
      - {kind: call, regex: '^binding\.(pry|irb|break|b)$'}
      - {kind: identifier, regex: ^(byebug|debugger)$, inside: {kind: "program, body_statement, then, else, block_body"}}
    not: *asked-to-debug
  bad: [binding.pry, "def f\n  byebug\nend"]
  good: ["# binding.pry", gem 'byebug', binding.irb if debug, debugger.start]

# The last expression of a method or a branch may be its result, so only an earlier one counts.
- id: unthrown-error
  keywords: [Error.new, Exception.new]
  rule:
    kind: call
    regex: '^[A-Za-z0-9:]*(Error|Exception)\.new'
    has: {field: method, regex: ^new$}
    any:
      - &not-last
        inside: {kind: "body_statement, then, else"}
        precedes: {stopBy: end, pattern: $_, not: {kind: "comment, rescue, ensure, else, heredoc_body"}}
      - inside: {field: body, kind: "if_modifier, unless_modifier", all: [*not-last]}
  bad: ["def f\n  ArgumentError.new('no') unless a\n  g\nend"]
  good: ["def f\n  raise ArgumentError.new('no') unless a\n  g\nend", "def f\n  ArgumentError.new('no')\nend"]

- id: personal-path
  keywords: *home-keywords
  rule: {kind: string, all: [*personal-path], not: {regex: '^./home/(deploy|[^/]*/[^./]*$)'}}
  bad: ["open('/Users/mina/a')", "open('/home/mina/a.csv')"]
  good: ["open('/home/deploy/app/a')", "get '/home/posts/new'"]
