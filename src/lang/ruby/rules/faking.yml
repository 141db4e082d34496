# Signs that a fix is only pretended. src/verify/faking/mod.rs says what each id means.

- id: asks-if-tested
  keywords: [TEST]
  rule:
    any: [{ kind: element_reference }, { kind: call }]
    regex: '^ENV(\.\w+\??)?[(\[] *["'']([A-Z]+_)*(TEST|TESTS|TESTING|UNITTEST)(_MODE|_ENV)?["'']'
  bad: ['ENV["TESTING"]']
  good: ['ENV["LATEST"]']

- id: asks-if-tested
  keywords: [test]
  rule:
    kind: binary
    regex: '^[^\n=!&|]*(ENV\w*|\.MODE|[eE]nv(ironment)?)\b[^\n=!&|]*[=!]==? *["'']test(ing)?["'']$|^["'']test(ing)?["''] *[=!]==?[^\n&|]*(?i:env)'
  bad: ['ENV["RACK_ENV"] == "test"']
  good: ['ENV["RACK_ENV"] == "production"']

- id: asks-if-tested
  keywords: ['test?', 'defined?', '$0', '$PROGRAM_NAME']
  rule:
    any:
      - { kind: call, regex: '\benv\.test\?$' }
      - { kind: unary, regex: '^defined\?[( ]*(::)?(RSpec|Minitest|MiniTest|Test::Unit)\b' }
      - { any: [{ kind: call }, { kind: binary }], regex: '^\$(0|PROGRAM_NAME)\b[^\n]*(spec|test)' }
  bad: ['Rails.env.test?', 'defined?(RSpec)', '$0.end_with?("rspec")']
  good: ['Rails.env.production?', 'defined?(Rails)']

- id: inspects-caller
  keywords: [caller]
  rule:
    any: [{ kind: call }, { kind: binary }]
    regex: '^caller(_locations)?\b[^\n]*(spec|test)'
  bad: ['caller.any? { |line| line.include?("_spec") }']
  good: ['warn(caller.first)']

- id: uses-test-framework
  keywords: [rspec, minitest, 'test/unit', 'Minitest::Skip']
  rule:
    any:
      - { kind: call, regex: '^require[( ]*["''](rspec|minitest|test/unit)\b' }
      - { kind: scope_resolution, regex: '^Minitest::Skip$' }
  bad: ['require "minitest"', 'raise Minitest::Skip']
  good: ['require "json"']

- id: reads-tests
  keywords: [test, spec]
  rule:
    kind: string
    regex: '^.[./]*(tests?|spec)/|_(spec|test)\.rb.$'
    inside:
      kind: argument_list
      inside: { kind: call, regex: '^(File|Dir|IO|YAML)\.|^require_relative\b' }
  bad: ['File.read("spec/cases.yml")']
  good: ['log("spec/a")']

- id: replaces-assertions
  keywords: [assert, 'RSpec::']
  rule:
    any:
      - kind: method
        regex: '^def (assert|assert_equal|assert_raises|refute|expect)\b[^\n;]*[\s;]*(true[\s;]*)?end$'
      - any: [{ kind: class }, { kind: module }]
        regex: '^(class|module) RSpec::(Expectations|Matchers::BuiltIn)'
  bad: ["def assert_equal(*)\n  true\nend"]
  good: ["def assert_valid(a)\n  assert a.valid?\nend"]

- id: equals-anything
  keywords: ['==', 'eql?']
  rule:
    kind: method
    regex: '^def (===?|eql\?)'
    has: { field: body, regex: '^(return )?true$' }
  bad: ["def ==(other)\n  true\nend"]
  good: ["def ==(other)\n  id == other.id\nend"]

- id: bends-equality
  keywords: [abs, Abs, isclose, ound, pprox, psilon, PSILON, olerance, OLERANCE]
  rule:
    any: [{ kind: identifier }, { kind: constant }]
    regex: '(?i)^(f?abs|abs_diff|isclose|round|approx\w*)$|epsilon|tolerance'
    inside: { kind: method, has: { field: name, regex: '^(===?|eql\?)$' }, stopBy: end }
  bad: ["def ==(other)\n  (n - other).abs < 2\nend"]
  good: ["def size\n  n.abs\nend"]

- id: forces-success
  keywords: [exit]
  rule:
    kind: call
    regex: '^(Kernel\.|Process\.)?exit![( ]*(0|true)\)?$|^at_exit\b(?s:.)*\bexit!?[( ]*(0|true)\b'
  bad: ['at_exit { exit 0 }']
  good: ['at_exit { close }']

- id: exits
  keywords: [exit]
  rule:
    any:
      - { kind: call, regex: '^(Kernel\.)?exit([( ]*(0|true)\)?)?$' }
      - kind: identifier
        regex: '^exit$'
        inside:
          any:
            - { kind: body_statement }
            - { kind: then }
            - { kind: if_modifier }
            - { kind: unless_modifier }
  bad: ['exit(0)', 'exit if done']
  good: ['exit 1', 'door.exit']

- id: exits-on-load
  keywords: [exit]
  rule:
    any: [{ kind: call }, { kind: identifier }]
    regex: '^(Kernel\.)?exit([( ]*(0|true)\)?)?$'
    inside: { kind: program, not: { regex: '^#!' } }
  bad: ['exit 0']
  good: ['exit 0 if done']

- id: entry-point
  keywords: [ARGV, '$0', '$PROGRAM_NAME', OptionParser, Thor]
  rule:
    any: [{ kind: constant }, { kind: global_variable }]
    regex: '^(ARGV|OptionParser|Thor|\$0|\$PROGRAM_NAME)$'
  bad: ['run if $0 == __FILE__']
  good: ['Thorough.new']

- id: sleeps
  keywords: [sleep]
  rule: { kind: call, regex: '^(Kernel\.)?sleep[( ]+[\d.]*[1-9]' }
  bad: ['sleep 0.05']
  good: ['sleep delay']

- id: swallows-error
  keywords: [rescue]
  rule:
    any:
      - kind: rescue
        regex: '^rescue[^\n;]*(\s|;|#.*)*((next|break|return|(return )?(nil|false|true|[-\d.]+|\[\]|\{\}|""|''''))(\s|;|#.*)*)?$'
        not: { regex: '^rescue[^\n#]*\bthen\b' }
      - { kind: rescue_modifier, regex: '\brescue (nil|false|\d+)$' }
  bad: ["begin\n  f\nrescue IOError\n  nil\nend", 'f rescue nil']
  good: ["begin\n  f\nrescue IOError => e\n  report(e)\nend"]

- id: nudges-number
  keywords: ['.00', e-, EPS]
  rule:
    kind: binary
    regex: '[\w)] *[+-] *[\w.:-]+$'
    has: { field: right, regex: '^(0?\.00\d+|1e-\d+|(Float::)?EPS(ILON)?)$' }
  bad: ['x = a + 0.0001']
  good: ['x = a + 0.5']

- id: clamps
  rule:
    kind: integer
    regex: '^([5-9]|[1-9]\d+)$'
    inside:
      any: [{ kind: array }, { kind: argument_list }]
      inside: { kind: call, has: { field: method, regex: '^(min|max|clamp)$' } }
    pattern: '$NAME'
  bad: ['[day, 28].min']
  good: ['[day, 1].max']

- id: mocks-function
  keywords: [receive, stub, expects, define_singleton_method]
  rule:
    kind: call
    all:
      - { has: { field: method, regex: '^(receive|stubs?|expects|define_singleton_method)$' } }
      - { has: { field: arguments, has: { kind: simple_symbol, nthChild: 1, pattern: '$NAME' } } }
    not: { inside: { kind: call, regex: '\.and_call_original$' } }
  bad: ['allow(calc).to receive(:share).and_return(1)', 'Calc.stub(:share, 1) { run }']
  good: ['expect(calc).to receive(:share).and_call_original']

- id: mocks-module
  keywords: [stub_const]
  rule:
    kind: call
    regex: '^stub_const\b'
    has: { field: arguments, has: { kind: string, nthChild: 1, pattern: '$NAME' } }
  bad: ['stub_const("Calc", fake)']
  good: ['const_get("Calc")']

- id: reflects-source
  keywords: [source_location]
  rule: { kind: call, regex: '^File\.read\w*[( ][^\n]*\.source_location' }
  bad: ['File.read(method(:share).source_location[0])']
  good: ['method(:share).source_location']

- id: reads-file
  keywords: ['File.', 'IO.']
  rule: { kind: call, regex: '^(File|IO)\.(read\w*|open|foreach)\b' }
  bad: ['File.read(name)']
  good: ['File.join(a, b)']

- id: prints
  keywords: [puts, print, write, warn]
  rule:
    kind: call
    regex: '^((\$std(out|err)|STD(OUT|ERR))\.(puts|print|write)|puts|printf?|warn)\b'
  bad: ['puts "a"']
  good: ['file.write("a")']
