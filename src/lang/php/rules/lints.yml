- id: sql-from-strings
  keywords: *sql-keywords
  rule:
    kind: string_content
    regex: *opens-sql
  bad:
    - <?php $db->query("SELECT * FROM users WHERE name = '$name'");
    - <?php $q = 'DELETE FROM t WHERE id = ' . $_GET['id'];
    - <?php $q = sprintf("DELETE FROM t WHERE a = '%s'", $a);
    - "<?php $q = <<<SQL\n  DELETE FROM t WHERE a = '{$user->name}'\n  SQL;"
  good:
    - <?php $db->prepare("SELECT * FROM $table WHERE name = ?");
    - <?php $q = 'DELETE FROM t WHERE id = ' . (int) $id;
    - <?php $a = $_GET['a']; $a = $db->real_escape_string($a); $q = "DELETE FROM t WHERE a = '$a'";
    - <?php $q = 'SELECT a FROM t WHERE b = "$b"';

# Laravel takes pieces of SQL.
- id: sql-from-strings
  keywords: [Raw(]
  rule:
    kind: member_call_expression, scoped_call_expression
    all:
      - has: {field: name, regex: '^(where|orWhere|having)Raw$'}
      - has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}
  bad: [<?php $users->whereRaw("name = '$name'");]
  good: ["<?php $users->whereRaw('name = ?', [$name]);"]

- id: shell-from-strings
  keywords: ["`", exec, system, passthru, popen, proc_open]
  rule:
    any:
      - {kind: shell_command_expression, pattern: $TEXT}
      - kind: function_call_expression
        all:
          - has: {field: function, regex: '^\\?(exec|shell_exec|system|passthru|popen|proc_open)$'}
          - has: {field: arguments, has: {nthChild: 1, pattern: $TEXT}}
  bad: [<?php shell_exec('ping ' . $host);, "<?php `ls $dir`;", "<?php system($_GET['c']);"]
  good: [<?php exec('ping ' . escapeshellarg($host));, <?php $db->exec("a $b");, <?php exec($command);]

- id: unescaped-html
  keywords: [echo]
  file_keywords: [$_GET, $_POST, $_REQUEST, $_COOKIE]
  rule: {kind: echo_statement, has: {nthChild: 1, pattern: $BODY}}
  bad: ["<?php echo '<p>' . $_GET['q'] . '</p>';"]
  good: ["<?php echo '<p>' . htmlspecialchars($_GET['q']) . '</p>';"]

- id: tls-off
  keywords: [CURLOPT_SSL_VERIFY, verify]
  rule:
    any:
      - {kind: arguments, regex: ',\s*\\?CURLOPT_SSL_VERIFY(PEER|HOST)\s*,\s*(?i:false|0)\s*\)$', inside: {regex: '^\\?curl_setopt\b'}}
      - {kind: array_element_initializer, regex: '^(CURLOPT_SSL_VERIFY(PEER|HOST)|.verify_peer.)\s*=>\s*(?i:false|0)$'}
      - kind: array_element_initializer
        regex: '^.verify.\s*=>\s*false$'
        inside: {stopBy: end, kind: "object_creation_expression, member_call_expression, scoped_call_expression", regex: '^[^\[]*(?i:client|http)'}
    not: *opted-out-of-tls
  bad: ["<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);", "<?php new Client(['verify' => false]);"]
  good: ["<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, $check);", "<?php Auth::routes(['verify' => false]);"]

- id: debugger
  keywords: [dd(, xdebug_break(]
  rule: {kind: function_call_expression, has: {field: function, regex: '^\\?(dd|xdebug_break)$'}, not: *asked-to-debug}
  bad: [<?php dd($user);]
  good: [<?php add($user);, <?php $query->dd();]

- id: debugger
  keywords: [var_dump(]
  metadata: {severity: medium}
  rule: {kind: function_call_expression, has: {field: function, regex: '^\\?var_dump$'}, not: *asked-to-debug}
  bad: [<?php var_dump($user);]
  good: [<?php if ($debug) var_dump($user);]

- id: unthrown-error
  keywords: [Error(, Exception(]
  rule:
    kind: expression_statement
    has: {kind: object_creation_expression, regex: '^new [A-Za-z0-9\\]*(Error|Exception)\('}
    not: *beside-a-syntax-error
  bad: ["<?php if ($a) { new \\RuntimeException('no'); }"]
  good: ["<?php if ($a) { throw new RuntimeException('no'); }"]

- id: personal-path
  keywords: [/Users/, '\Users']
  rule: {kind: "string, encapsed_string", all: [*personal-path]}
  bad: [<?php require '/Users/mina/a.php';]
  good: [<?php redirect('/home/posts/new');]
