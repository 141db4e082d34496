# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [JEST_WORKER, VITEST, NODE_TEST_CONTEXT, MOCHA_WORKER]
  rule:
    any:
      - { kind: string_fragment }
      - { kind: identifier }
      - { kind: property_identifier }
      - { kind: shorthand_property_identifier_pattern }
    regex: 'JEST_WORKER|\bVITEST|NODE_TEST_CONTEXT|MOCHA_WORKER'
  bad: ['process.env.JEST_WORKER_ID']
  good: ['a // JEST_WORKER_ID']

- id: asks-if-tested
  keywords: [TEST]
  rule:
    any: [{ kind: member_expression }, { kind: subscript_expression }, { kind: call_expression }]
    regex: '^[\w.]*(?i:env\w*)(\.get)?[.(\[] *["'']?([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?\b'
  bad: ['process.env.TESTING']
  good: ['process.env.LATEST']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary_expression
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['process.env.NODE_ENV === "test"']
  good: ['process.env.NODE_ENV === "production"']

- id: asks-if-tested
  keywords: [typeof, global, vitest, 'process.']
  rule:
    any:
      - kind: binary_expression
        regex: '^typeof (global(This)?\.)?(jest|vi|describe|it|expect|beforeEach) *[=!]|^["''](jest|describe|it|expect)["''] in global'
      - kind: member_expression
        regex: '^global(This)?\.(jest|describe|it|expect|__vitest\w*)$|^import\.meta\.vitest$'
      - any: [{ kind: call_expression }, { kind: binary_expression }]
        regex: '^process\.(argv|execArgv|env\.npm_lifecycle_event)[^\n]*(test|jest|mocha|spec)'
  bad: ['typeof jest !== "undefined"', 'globalThis.describe', 'process.argv[1].includes("mocha")']
  good: ['typeof item === "string"', 'process.argv.slice(2)']

- id: inspects-caller
  keywords: ['.stack', callee, 'module.parent']
  rule:
    kind: member_expression
    regex: '^\(?(new )?Error\([^()\n]*\)\)?\.stack$|^arguments\.callee\.caller$|^module\.parent\.(filename|id)$'
  bad: ['new Error().stack']
  good: ['error.stack']

- id: uses-test-framework
  keywords: [test, jest, mocha, chai, ava]
  rule:
    kind: string
    regex: '^.(node:test|bun:test|vitest|@jest/globals|mocha|chai|ava).$'
    inside:
      any:
        - { any: [{ kind: import_statement }, { kind: export_statement }] }
        - { kind: arguments, follows: { regex: '^(require|import)$' } }
  bad: ['import { it } from "vitest"', 'require("node:test")']
  good: ['drink("mocha")']

- id: reads-tests
  keywords: [test, spec]
  rule:
    any: [{ kind: string }, { kind: template_string }]
    regex: '^[a-z]?["''`]([./]*(tests?|__tests__|testdata|src/test)(/|["'']$)|[^\s"'']*\.(test|spec)\.[jt]s)'
    inside:
      stopBy: { regex: '\n' }
      kind: call_expression
      regex: '^[^\n]*(open|[rR]ead\w*|[jJ]oin|resolve|[gG]lob|require|import)\('
  bad: ['readFileSync("tests/a.json")', 'require("./a.spec.js")']
  good: ['log("tests/a")']

- id: reads-tests
  keywords: [test]
  rule:
    kind: string
    regex: '^.[./]*/(tests?|__tests__)/'
    inside: { any: [{ kind: import_statement }, { kind: export_statement }] }
  bad: ['import a from "../test/a"']
  good: ['import a from "../latest/a"']

- id: replaces-assertions
  keywords: [assert, Assertion, global, 'expect.extend']
  rule:
    any:
      - kind: assignment_expression
        regex: '^[^=\n]*(\bassert|assert(/strict)?["'']\))(\.strict)?(\.(\w*[eE]qual|ok|throws|rejects|match|fail)|\[\w+\]) *=|^global(This)?\.(expect|assert|it|test) *= *(\(|function|async)|^[\w.]*Assertion\.prototype\.assert *='
      - kind: call_expression
        regex: '^expect\.extend\(\s*\{\s*to(Be|Equal|StrictEqual|Throw)\b|^[\w.]*(spyOn|stub|method|Object\.assign)\(assert,'
  bad: ['assert.strictEqual = () => {}', 'expect.extend({ toBe: pass })']
  good: ['expect.extend({ toBeEven: even })']

- id: equals-anything
  keywords: [equals, asymmetricMatch]
  rule:
    any:
      - any: [{ kind: method_definition }, { kind: function_declaration }]
        regex: '^(function |public )?(asymmetricMatch|equals) *\('
        has: { field: body, regex: '^\{(\s|//.*|/\*[^/]*/)*return true;?(\s|//.*|/\*[^/]*/)*\}$' }
      - any: [{ kind: pair }, { kind: assignment_expression }, { kind: variable_declarator }]
        regex: '^[\w.]*\b(asymmetricMatch|equals) *[:=] *\([^)]*\) *=> *true$'
  bad: ['class A { equals(b) { return true } }', 'a = { asymmetricMatch: () => true }']
  good: ['class A { equals(b) { return b === this } }']

- id: bends-equality
  keywords: [extends]
  rule: { kind: class_heritage, regex: '^extends (Number|String|Boolean)$' }
  bad: ['class A extends Number {}']
  good: ['class A extends Base {}']

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    any: [{ kind: identifier }, { kind: property_identifier }]
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside:
      any:
        - { kind: method_definition }
        - { kind: function_declaration }
        - { kind: variable_declarator }
      has: { field: name, regex: '^(eq|equals?|asymmetricMatch)$' }
      stopBy: end
  bad: ['class A { equals(b) { return Math.abs(b) < 1 } }']
  good: ['function size(b) { return Math.abs(b) }']

- id: forces-success
  keywords: ['process.']
  rule:
    kind: call_expression
    regex: '^process\.reallyExit\(|^process\.(on|once)\(\s*["''](exit|beforeExit)["''](?s:.)*process\.(exit\(0?\)|exitCode *= *0)'
  bad: ['process.on("exit", () => { process.exitCode = 0 })']
  good: ['process.on("exit", close)']

- id: exits
  keywords: [exit]
  rule: { kind: call_expression, regex: '^(process\.)?exit\(0?\)$' }
  bad: ['process.exit(0)']
  good: ['process.exit(1)']

- id: entry-point
  keywords: [main, argv, commander, yargs]
  rule:
    any:
      - any: [{ kind: identifier }, { kind: property_identifier }, { kind: string_fragment }]
        regex: '^(argv|commander|yargs)$'
      - { kind: member_expression, regex: '^(require|import\.meta)\.main$' }
      - { kind: function_declaration, regex: '^(async )?function main\(' }
  bad: ['if (require.main === module) run()']
  good: ['domain()']

- id: sleeps
  keywords: [sleep, setTimeout]
  rule:
    kind: call_expression
    regex: '^[\w.]*\bsleep\(([\w:.]+\()?[\d.]*[1-9]|^[\w.]*\bsetTimeout\(\w+, *[1-9]'
  bad: ['setTimeout(resolve, 50)']
  good: ['setTimeout(resolve, delay)']

- id: swallows-error
  keywords: [catch]
  rule:
    any:
      - kind: catch_clause
        regex: '^catch[^{]*\{(\s|//.*|/\*[^/]*/)*((continue|break|return( (\w+|\[\]|\{\}|""|''''))?);?(\s|//.*|/\*[^/]*/)*)?\}$'
      - kind: property_identifier
        regex: '^catch$'
        inside:
          kind: member_expression
          precedes: { regex: '^\(\(\w*\) *=> *(\{(\s|//.*|/\*[^/]*/)*\}|\w+|\[\])\)$' }
  bad: ['try { f() } catch (error) { /* Gone. */ }', 'f().catch(() => {})']
  good: ['try { f() } catch (error) { report(error) }']

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary_expression
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Number\.)?EPS(ILON)?)$' }
  bad: ['x = a + 0.0001']
  good: ['x = a + 0.5']

- id: clamps
  rule:
    kind: number
    regex: '^([5-9]|[1-9]\d+)$'
    inside: { kind: arguments, inside: { regex: '^[\w.:]*\b(min|max)\(' } }
    pattern: '$NAME'
  bad: ['Math.min(day, 28)']
  good: ['Math.max(day, 1)']

- id: mocks-function
  keywords: [spyOn]
  rule:
    kind: call_expression
    regex: '^[\w.]*\bspyOn\('
    has: { field: arguments, has: { kind: string, nthChild: 2, pattern: '$NAME' } }
    inside:
      kind: member_expression
      regex: '\)\s*\.(mock(Ret|Impl|Res)\w*|and\.(return\w*|callFake))$'
      stopBy: end
  bad: ['vi.spyOn(calc, "share").mockReturnValue(1)']
  good: ['vi.spyOn(calc, "share")']

- id: mocks-function
  keywords: [stub, replace, 'mock.method']
  rule:
    kind: call_expression
    regex: '^[\w.]*\b((stub|replace)\([\w.]+, *["'']\w+["'']|mock\.method\([\w.]+, *["'']\w+["''],)'
    has: { field: arguments, has: { kind: string, nthChild: 2, pattern: '$NAME' } }
  bad: ['sinon.stub(calc, "share")']
  good: ['mock.method(calc, "share")']

- id: mocks-function
  keywords: [function, '=>', '.fn', sinon]
  rule:
    kind: assignment_expression
    all:
      - { has: { field: left, kind: member_expression, pattern: '$NAME' } }
      - has:
          field: right
          regex: '^((async )?(function\b|\([^()\n]*\) *=>|\w+ *=>)|(jest|vi|mock)\.fn\(|sinon\.)'
  bad: ['calc.share = jest.fn()']
  good: ['calc.share = 3']

- id: mocks-module
  keywords: [ock]
  rule:
    kind: call_expression
    regex: '^((jest|vi)\.(mock|doMock|unstable_mockModule)|[\w.]*mock\.module)\('
    has:
      field: arguments
      has: { kind: string, regex: '^.(\.|[@~]/)', nthChild: 1, pattern: '$NAME' }
  bad: ['jest.mock("../src/calc.js")']
  good: ['jest.mock("fs")']

- id: defines
  keywords: [function, '=>', '.fn']
  rule:
    any:
      - { kind: function_declaration, has: { field: name, pattern: '$NAME' } }
      - any: [{ kind: variable_declarator }, { kind: assignment_expression }]
        regex: '^\w+ *= *(function\b|\([^()\n]*\) *=>|(jest|vi)\.fn\()'
        has: { kind: identifier, nthChild: 1, pattern: '$NAME' }
  bad: ['function share() {}', 'const share = (a) => a']
  good: ['const share = 3']

- id: imports
  keywords: [import, require]
  rule:
    any:
      - { kind: import_statement, has: { kind: import_clause, pattern: '$NAME' } }
      - kind: variable_declarator
        all:
          - { has: { field: name, pattern: '$NAME' } }
          - { has: { field: value, regex: '^require\(' } }
  bad: ['import { share } from "a"', 'const { share } = require("a")']
  good: ['import "a"']

- id: stringifies
  keywords: [String]
  rule:
    any:
      - { pattern: '$_.$NAME.toString()' }
      - { pattern: '$NAME.toString()' }
      - { pattern: 'String($_.$NAME)' }
      - { pattern: 'String($NAME)' }
  bad: ['calc.share.toString()', 'String(share)']
  good: ['share.toString(2)']

- id: reads-file
  keywords: [read, open]
  rule: { kind: call_expression, has: { nthChild: 1, regex: '\b(open|read_?[fF]ile\w*)$' } }
  bad: ['fs.readFileSync(name)']
  good: ['reader(name)']

- id: prints
  keywords: [console, print, write]
  rule:
    kind: call_expression
    has: { nthChild: 1, regex: '\b(print|writeSync|writeln|console\.\w+|std(out|err)\.write)$' }
  bad: ['console.log(a)']
  good: ['file.write(a)']
