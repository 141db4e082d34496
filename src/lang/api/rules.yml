# Parts of rules that hold for any language. Every file under `rules/` can use them by their anchors.

strings:
  sql-keywords: &sql-keywords
    [SELECT, INSERT, UPDATE, DELETE, "WITH ", "WHERE ", "AND ", "OR ", "select ", "Select ", "insert ", "Insert ", "update ", "Update ", "delete ", "Delete "]
  opens-sql: &opens-sql '^(\s|\(|\\n)*(WITH|WHERE|AND|OR|(?i:select|insert|update|delete))\s'
  home-keywords: &home-keywords [/home/, /Users/, '\Users']
  # It is matched against a whole literal, with its quotes.
  personal-path: &personal-path
    regex: '^[a-zA-Z@#]*["''`]([A-Za-z]:?)?(/home/|/Users/|:\\+Users\\+)[^/\\"''\s{$<%*#]+[/\\]+[a-zA-Z0-9_.]'
    not:
      regex: '(?i)(/home|Users)[/\\]+((user|you|app)[^/\\]*|me|name|foo|test|node|ubuntu|runner|linuxbrew|public|shared|default|\.+)[/\\]'
  url-keywords: &url-keywords ['"/', "'/", "`/", "}/", "http://"]
  route-path: &route-path {pattern: $PATH, regex: '^["''`]/'}
  # A name in a middleware's place, and not a path, that speaks of checking the caller.
  names-guard: &names-guard
    regex: '(?i:auth([^o]|ori[sz]|$)|jwt|token|protect|guard|log(ged)?_?in|api_?key|permission)|\b40[13]\b'
    not: {regex: '^["''`]'}
  variable-name: &variable-name {pattern: $NAME, regex: '^["''][A-Z][A-Z0-9_]+["'']$'}

places:
  # A setting that the program's user has to turn on is their choice.
  opted-out-of-tls: &opted-out-of-tls
    inside: {stopBy: end, has: {field: condition, regex: '(?i)insecure|verif|skip|ignore|signed|cert|unsafe|invalid|trust|strict'}}
  asked-to-debug: &asked-to-debug
    inside: {stopBy: end, has: {field: condition, regex: '(?i)debug|pdb|inspect'}}
  # A `throw` that the grammar cannot place leaves its error looking like a statement.
  beside-a-syntax-error: &beside-a-syntax-error
    inside: {has: {kind: ERROR, stopBy: end}}
  in-condition: &in-condition
    inside: {field: condition, stopBy: end, pattern: $_}
  only-child: &only-child
    all: [{nthChild: 1}, {nthChild: {position: 1, reverse: true}}]
  # As the last choice of an `any`, it makes the captures of the other choices optional.
  anywhere: &anywhere {pattern: $_}

prints:
  # A value alone or after a short label. A sentence with a value in it is a log line.
  dump: &dump '^[a-zA-Z.!]+\((?:(?:["''][^"''\n]{0,32}["''] *[,+] *)?[&{ ]*([a-zA-Z_][a-zA-Z0-9_.?]*)(?:, *[a-zA-Z0-9_.]+)*[ }]*|(?:f["'']|`)[a-zA-Z0-9_ ]{0,20}[:=] *\$?\{([a-zA-Z0-9_.]+)\}["''`])\);?$'
  dumps-a-value: &dumps-a-value
    pattern: $PRINT
    regex: *dump
    not:
      regex: '(?i)err|exception|fail|^[a-z.!]+\((["''][^"'']*["''] *[,+] *|(f["'']|`)[^{]*)?[&{ ]*((e|ex|exc)[.,)} ]|[a-z0-9_.?]*(message|msg|reason|(port|host)[,)} ]))'
  dumped-value: &dumped-value
    VALUE: {replace: {source: $PRINT, replace: *dump, by: '${1}${2}'}}

secrets:
  secret-keywords: &secret-keywords [SECRET, Secret, secret]
  # `$KEY` is what is assigned to: a variable, a field or a key. `$VALUE` is a whole literal.
  signing-key: &signing-key
    KEY:
      regex: '(?i)(^|[^a-z0-9_])((app|api|client|flask|django|jwt|session|cookie|auth|(access|refresh)?_?token)_?)?secret(_?key)?["''\]]*$'
    VALUE:
      regex: '^(\[\]byte\(|b)?["''][^"''\s]{4,}["'']\)?$'
      # Such a value is the name of a setting, or a blank to fill in.
      not:
        regex: '["'']([A-Z_]+|[^"'']*[${<][^"'']*|(?i:[a-z0-9_]+[._-]secret([._-]?key)?|secret[._-]?key))["'']'
        not: {regex: '["''](django-|[^"'']{32})'}
  credential-keywords: &credential-keywords [KEY, Key, key, TOKEN, bot_token, botToken, BotToken]
  # A key to a service is told from a placeholder by its length and its digits.
  service-key: &service-key
    KEY: {regex: '(API_?KEY|[aA]pi_?[kK]ey|TOKEN|[bB]ot_?[tT]oken)$'}
    VALUE:
      all: [{regex: '^["''][a-zA-Z0-9_:.-]{28,}["'']$'}, {regex: '([0-9][^0-9]*){5}'}]
      # Keys for web pages are published on purpose.
      not: {regex: '(?i)^.(AIza|pk[._]|phc_|0x|eyJ)|1234|0000|xxxx|your|example|test'}
  name-of-key: &name-of-key
    NAME: {replace: {source: $KEY, replace: '(?s)^.*?([a-zA-Z0-9_]+)["''\]]*$', by: $1}}
  database-keywords: &database-keywords ["mongodb+srv://", "postgres://", "postgresql://", "mysql://"]
  database-url: &database-url
    pattern: $URL
    regex: '^[a-z]?["''][a-z+]+://[a-zA-Z0-9_]+:[^@\s"''<{$%\[]{6,}@[a-zA-Z0-9_-]+\.[a-zA-Z0-9_-]+\.[a-z]'
    not: {regex: '(?i)://[^:]+:[^@]*password'}
  name-of-password: &name-of-password
    NAME: {replace: {source: $URL, replace: '(?s).+', by: the database's password}}
  name-of-token-key: &name-of-token-key
    NAME: {replace: {source: $KEY, replace: '(?s).+', by: the key that signs tokens}}
  fallback: &fallback
    KEY: {regex: &signing-variable '(?s)^.*?(JWT_SECRET(_KEY)?|SESSION_SECRET|TOKEN_SECRET|SECRET_KEY)["'']?$'}
    VALUE: {regex: '^["''][^"''\s]{3,}["'']$'}
  name-of-fallback: &name-of-fallback
    NAME: {replace: {source: $KEY, replace: *signing-variable, by: the fallback for $1}}
