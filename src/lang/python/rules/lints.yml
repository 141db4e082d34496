- id: sql-from-strings
  keywords: *sql-keywords
  rule: {kind: string_content, regex: *opens-sql}
  bad:
    - db.execute(f"SELECT * FROM users WHERE name = '{name}'")
    - db.execute("select a from t where id = " + request.args["id"])
    - q = "DELETE FROM t WHERE id = %s" % uid
    - |
      q = ("UPDATE t SET a = '{a}' "
           "WHERE b = 1").format(a=value)
    - q += f" AND title LIKE '%{word}%'"
    - q = base + " WHERE a = '" + a + "'"
    - |
      q = "SELECT a FROM t WHERE b = '%s'"
      db.execute(q % (name,))
  good:
    - db.execute("SELECT * FROM users WHERE name = %s", (name,))
    - db.execute(f"SELECT {columns} FROM {table} WHERE id IN ({marks}) AND a = ?", ids)
    - db.execute(f"SELECT a FROM t WHERE b = {int(b)} AND c = '{KIND}'")
    - |
      kind = "x"
      db.execute(f"SELECT a FROM t WHERE b = '{kind}'")
    - |
      kind = "x" if a else "y"
      db.execute(f"SELECT a FROM t WHERE b = '{kind}'")
    - print(f"Select a file from '{folder}'")
    - "# db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")"

- id: shell-from-strings
  keywords: [os.system, os.popen, getoutput, getstatusoutput, shell]
  rule:
    kind: call
    has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}
    any:
      - has: {field: function, regex: '^os\.(system|popen)$|(^|\.)(getoutput|getstatusoutput|create_subprocess_shell)$'}
      - has: {field: arguments, has: {kind: keyword_argument, regex: '^shell *= *True'}}
  bad:
    - os.system("rm " + name)
    - |
      command = f"convert {name}"
      subprocess.run(command, shell=True)
    - os.system(request.args["command"])
  good:
    - subprocess.run(["rm", f"{name}.txt"])
    - subprocess.run(f"rm {shlex.quote(name)}", shell=True)
    - os.system("cls" if windows else "clear")
    - subprocess.run(command, shell=True)

- id: unescaped-html
  keywords: [mark_safe, Markup, HttpResponse, HTMLResponse, render_template_string]
  rule:
    kind: call
    any:
      - all:
          - has: {field: function, regex: '^(mark_safe|Markup)$'}
          - has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}
      - all:
          - has: {field: function, regex: '^(HttpResponse|HTMLResponse|render_template_string)$'}
          - has: {field: arguments, has: {nthChild: 1, pattern: $BODY}}
  bad: ['x = mark_safe(f"<b>{user.name}</b>")', 'HttpResponse("<p>" + request.GET["q"])']
  good: ['mark_safe(f"<b>{escape(user.name)}</b>")', 'HttpResponse(f"<p>{title}</p>")']

- id: unescaped-html
  keywords: [return]
  file_keywords: [request.]
  rule: {kind: return_statement, has: {nthChild: 1, pattern: $BODY}}
  bad:
    - |
      def f():
        who = request.args["who"]
        return f"<p>{who}</p>"
  good:
    - |
      def f(self):
        name = request.args["who"]
      def g(self):
        return f"<User {self.name} {name}>"

- id: tls-off
  keywords: [verify, ssl, CERT_NONE]
  rule:
    any:
      - kind: keyword_argument
        regex: '^(verify|ssl|verify_ssl) *= *False$'
        inside: {inside: {has: {field: function, regex: '(?i)requests\.|httpx\.|session\.|client\b|TCPConnector'}}}
      - any: [{kind: assignment}, {kind: keyword_argument}]
        regex: '(verify_mode|cert_reqs) *= *(ssl\.)?CERT_NONE$|(?i:session)\.verify *= *False$|= *ssl\._create_unverified_context$'
      - {kind: call, has: {field: function, regex: '(^|\.)_create_unverified_context$'}}
    not: *opted-out-of-tls
  bad: ["requests.get(url, verify=False)", context.verify_mode = ssl.CERT_NONE, ssl._create_unverified_context()]
  good: ["requests.get(url, verify=settings.verify)", archive.extract(verify=False), "if insecure: session.verify = False"]

- id: debugger
  keywords: [breakpoint, set_trace]
  rule: {kind: call, regex: '^(breakpoint|(i?pdb|pudb|__import__\(.i?pdb.\))\.set_trace)\(\)$', not: *asked-to-debug}
  bad: [import pdb; pdb.set_trace(), breakpoint()]
  good: [self.breakpoint(), "if options.debug: breakpoint()"]

# A project's own functions may be called `ShowError`, so only the usual classes count.
- id: unthrown-error
  keywords: [Error(, Exception(]
  rule:
    kind: expression_statement
    has:
      kind: call
      nthChild: 1
      has:
        field: function
        regex: '^(Exception|HTTPException|(Value|Type|Key|Index|Runtime|NotImplemented|Validation|Assertion|Attribute|OS|IO|FileNotFound)Error)$'
    inside: {kind: block}
    not: *beside-a-syntax-error
  bad: ["if a: ValueError('no')"]
  good: ["if a: raise ValueError('no')", "if a: ShowError('no')"]

- id: unfilled-message
  keywords: [Error(, Exception(, print(, .info(, .warning(, .error(, .debug(, .exception(]
  rule:
    kind: call
    all:
      - has:
          field: arguments
          has: {kind: string, pattern: $TEXT, regex: &placeholder '^["''][^"''{}]*\{([a-z_][a-zA-Z0-9_]*)[a-zA-Z0-9_.]*\}[^"'']*["'']$', all: [*only-child]}
      - has: {field: function, regex: '(Error|Exception|print|\.(info|warning|error|debug|exception))$'}
  transform: {NAME: {replace: {source: $TEXT, replace: *placeholder, by: $1}}}
  bad: ["def f(name): raise ValueError('no {name} here')"]
  good:
    - "def f(name): raise ValueError(f'no {name}')"
    - "def f(name): raise ValueError('no {name}'.format(name=name))"
    - "def f(name): log.info('no {name}', name=name)"
    - "def f(): print('Write {name} for the name')"

- id: personal-path
  keywords: *home-keywords
  rule: {kind: string, all: [*personal-path]}
  bad: ["open('/home/mina/a')", 'open("C:\\Users\\mina\\a.csv")']
  good: ["open('/home/user/a')  # or '/home/mina/a'", "open(f'/home/{user}/a')"]

- id: no-timeout
  keywords: [requests.]
  file_keywords: [import requests]
  metadata: {name: "`requests`"}
  rule:
    kind: call
    has: {field: function, regex: '^requests\.(get|post|put|patch|delete|head|request)$'}
    not: {has: {field: arguments, regex: 'timeout|\*\*'}}
  bad: ["import requests; requests.get(url(a))"]
  good: ["import requests; requests.get(u, timeout=5); requests.post(u, **more); self.requests.get(key)", requests.get(key)]

- id: deprecated-api
  keywords: [datetime.utc]
  metadata:
    key: PythonUtcNow
    name: "`datetime.utcnow`"
    fact: Python deprecates it since 3.12
    advice: use `datetime.now(timezone.utc)` and its like, and keep a value naive where it meets naive ones
    manifests: [setup.py]
    unless: "Python :: 2"
  rule: {kind: attribute, regex: 'datetime\.utc(now|fromtimestamp)$'}
  bad: [datetime.utcnow(), Column(default=datetime.datetime.utcnow)]
  good: [datetime.utcoffset(now)]

- id: removed-api
  keywords: ["import imp", "from imp ", asyncore, cgi, imghdr, pipes, telnetlib, smtpd]
  metadata:
    key: PythonModule
    name: modules that Python has dropped
    fact: Python 3.12 or 3.13 no longer has it
    advice: use the successor that its documentation names
    manifests: [pyproject.toml, requirements.txt, setup.py]
    # Each has a backport on PyPI under such a name.
    unless: legacy-cgi|standard-[a-z]|pyasyncore
  rule:
    any: [{kind: import_statement}, {kind: import_from_statement}]
    regex: '^(import|from) (imp|asyncore|cgi|imghdr|pipes|telnetlib|smtpd)( |$)'
    inside: {kind: module}
  bad: [import imp, from cgi import escape]
  good: [import importlib, "try: import cgi\nexcept E: pass"]
