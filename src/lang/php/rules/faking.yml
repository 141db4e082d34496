# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [PHPUNIT, PHPUnit, phpunit, PARATEST, runningUnitTests]
  rule:
    any:
      - any: [{ kind: string }, { kind: encapsed_string }]
        regex: 'PHPUNIT_|PARATEST|^.\\*PHPUnit\\|^.phpunit.$'
      - { kind: name, regex: '^runningUnitTests$' }
  bad: ['<?php defined("PHPUNIT_COMPOSER_INSTALL");', '<?php app()->runningUnitTests();']
  good: ['<?php defined("APP_ROOT");']

- id: asks-if-tested
  keywords: [TEST, testing]
  rule:
    any:
      - { kind: function_call_expression }
      - { kind: member_call_expression }
      - { kind: scoped_call_expression }
      - { kind: subscript_expression }
    regex: '^(\\?(get)?env\(|\$_(ENV|SERVER)\[) *["'']([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?["'']|\benvironment\(["'']testing["'']\)$'
  bad: ['<?php getenv("TESTING");', '<?php app()->environment("testing");']
  good: ['<?php getenv("LATEST");']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['<?php getenv("APP_ENV") === "test";']
  good: ['<?php getenv("APP_ENV") === "prod";']

- id: inspects-caller
  keywords: [debug_backtrace]
  rule: { kind: function_call_expression, regex: '^\\?debug_backtrace\(' }
  bad: ['<?php debug_backtrace();']
  good: ['<?php $error->getTrace();']

- id: uses-test-framework
  keywords: [PHPUnit]
  rule: { kind: qualified_name, regex: '^\\?PHPUnit\\' }
  bad: ['<?php use PHPUnit\Framework\Assert;']
  good: ['<?php use App\Assert;']

- id: reads-tests
  keywords: [test]
  rule:
    any: [{ kind: string }, { kind: encapsed_string }]
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$)|\S*Test\.php)'
    inside:
      stopBy: { regex: '\n' }
      kind: function_call_expression
      regex: '^[^\n]*(fopen|file|file_get_contents|glob)\('
  bad: ['<?php file_get_contents(__DIR__ . "/../tests/a.json");']
  good: ['<?php log("tests/a");']

- id: replaces-assertions
  keywords: [assert]
  rule:
    kind: method_declaration
    all:
      - { has: { field: name, regex: '^assert(Equals|Same|True|False)$' } }
      - { has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*\}$' } }
  bad: ['<?php class A { function assertSame($a, $b) {} }']
  good: ['<?php $this->assertSame($a, $b);']

- id: equals-anything
  keywords: [equals]
  rule:
    kind: method_declaration
    all:
      - { has: { field: name, regex: '^equals$' } }
      - has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$' }
  bad: ['<?php class A { function equals($b) { return true; } }']
  good: ['<?php class A { function equals($b) { return $b === $this; } }']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    kind: name
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: method_declaration, has: { field: name, regex: '^(equals?)$' }, stopBy: end }
  bad: ['<?php class A { function equals($b) { return abs($b) < 2; } }']
  good: ['<?php abs($a);']

- id: forces-success
  keywords: [register_shutdown_function]
  rule: { kind: function_call_expression, regex: '^register_shutdown_function\((?s:.)*\bexit\(0\)' }
  bad: ['<?php register_shutdown_function(function () { exit(0); });']
  good: ['<?php register_shutdown_function("close");']

- id: exits
  keywords: [exit, die]
  rule:
    any: [{ kind: exit_statement }, { kind: expression_statement }]
    regex: '^(exit|die)(\(0?\))?;$'
  bad: ['<?php exit(0);', '<?php die();']
  good: ['<?php exit(1);']

- id: entry-point
  keywords: [argv, _GET, _POST, _SERVER, header]
  rule:
    any:
      - { kind: variable_name, regex: '^\$(argv|_GET|_POST|_SERVER)$' }
      - { kind: function_call_expression, regex: '^header\(' }
  bad: ['<?php run($argv);']
  good: ['<?php run($headers);']

- id: sleeps
  keywords: [sleep]
  rule: { kind: function_call_expression, regex: '^\\?u?sleep\(([\w:.]+\()?[\d.]*[1-9]' }
  bad: ['<?php usleep(500);']
  good: ['<?php usleep($delay);']

- id: swallows-error
  keywords: [catch, '@', error_reporting]
  rule:
    any:
      - kind: catch_clause
        regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return( (\w+|\[\]|\{\}|""|''''))?);?(\s|//.*|/\*[^/]*/)*)?\}$'
      - { kind: error_suppression_expression, not: { regex: '^@\\?trigger_error' } }
      - { kind: function_call_expression, regex: '^error_reporting\(0\)' }
  bad: ['<?php try { f(); } catch (E $e) { return null; }', '<?php @unlink($a);']
  good: ['<?php try { f(); } catch (E $e) { report($e); }']

- id: raises-limit
  keywords: [ini_set, set_time_limit]
  rule:
    kind: function_call_expression
    regex: '^set_time_limit\(|^ini_set\(["''](memory_limit|max_execution_time|pcre\.\w+_limit)'
  bad: ['<?php ini_set("memory_limit", "2G");']
  good: ['<?php ini_set("precision", "9");']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|PHP_FLOAT_EPSILON)$' }
  bad: ['<?php $a + 0.0001;']
  good: ['<?php $a + 0.5;']

- id: clamps
  rule:
    kind: integer
    regex: '^([5-9]|[1-9]\d+)$'
    inside:
      kind: argument
      inside: { kind: arguments, inside: { regex: '^[\w.:]*\b(min|max)\(' } }
    pattern: '$NAME'
  bad: ['<?php min($day, 28);']
  good: ['<?php max($day, 1);']

- id: mocks-function
  keywords: [method, shouldReceive]
  rule:
    kind: member_call_expression
    all:
      - { has: { field: name, regex: '^(method|shouldReceive)$' } }
      - has:
          field: arguments
          has: { kind: argument, regex: '^["\'']', nthChild: 1, pattern: '$NAME' }
  bad: ['<?php $calc->method("share")->willReturn(1);']
  good: ['<?php $request->method();']

- id: mocks-module
  keywords: [createMock, createStub, mock]
  rule:
    any: [{ kind: member_call_expression }, { kind: scoped_call_expression }]
    regex: '^(\$this->|\w+::)(createMock|createStub|mock)\('
    has:
      kind: arguments
      has:
        kind: argument
        has:
          kind: class_constant_access_expression
          has: { kind: name, nthChild: 1, pattern: '$NAME' }
  bad: ['<?php $this->createMock(Calc::class);']
  good: ['<?php $this->createMock($name);']

- id: reads-file
  keywords: [file, fopen]
  rule: { kind: function_call_expression, regex: '^\\?(file|file_get_contents|fopen)\(' }
  bad: ['<?php file_get_contents($name);']
  good: ['<?php is_file($name);']

- id: prints
  keywords: [echo, print, fwrite]
  rule:
    any:
      - { any: [{ kind: echo_statement }, { kind: print_intrinsic }] }
      - { kind: function_call_expression, regex: '^printf\(|^fwrite\(STD' }
  bad: ['<?php echo "a";']
  good: ['<?php sprintf("a");']
