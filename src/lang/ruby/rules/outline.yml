- id: url
  keywords: *url-keywords
  rule: {kind: string}
  bad: [get '/a']
  good: [get 'a']

- id: variable
  keywords: [ENV]
  rule:
    all:
      - &reads-variable
        any:
          - {kind: element_reference, regex: '^ENV\[', has: *variable-name}
          - {kind: call, regex: '^ENV\.fetch', has: {field: arguments, has: {nthChild: 1, all: [*variable-name]}}}
        not: {inside: {field: left, kind: "assignment, operator_assignment"}}
      - not: &has-default
          any:
            - {kind: call, any: [{has: {field: arguments, has: {nthChild: 2}}}, {has: {field: block, pattern: $_}}]}
            - *in-condition
            - inside: {kind: "binary, unary, case", not: {regex: '^[^|&=!]*\+'}}
            - inside: {kind: call, field: receiver, regex: '(\?|\.presence|\.to_[is])$|&\.'}
  bad: &required ["connect(ENV['DB_URL'])", ENV.fetch('DB_URL')]
  good: ["ENV['MODE'] ||= 'a'", "ENV[name]"]

- id: optional-variable
  keywords: [ENV]
  rule: {all: [*reads-variable, *has-default]}
  bad: ["ENV.fetch('PORT', 1)", "ENV.fetch('PORT') { 1 }", "ENV['PORT'] || 1", "f if ENV['DEBUG']", "ENV['DEBUG'].present?"]
  good: *required

# Sinatra gives a route a block, and Rails a controller's action.
- id: route
  keywords: [get, post, put, patch, delete]
  rule:
    kind: call
    regex: '^(get|post|put|patch|delete)[ (]'
    has: {field: method, pattern: $METHOD}
    any:
      - all: [{has: {field: block, pattern: $_}}, {has: {field: arguments, has: {nthChild: 1, all: [*route-path]}}}]
      - has: {field: arguments, regex: '(to:|=>) *["''][a-z_/]+#', has: {nthChild: 1, any: [{kind: string, pattern: $PATH}, {has: {field: key, pattern: $PATH}}]}}
  bad: ["get '/a' do\nend", "post 'a', to: 'posts#create'", "get '/a' => 'posts#show'"]
  good: [get '/a', "client.get('/a') { f }"]

- id: shared-guard
  keywords: [before, "use ", authenticate]
  rule: {kind: call, regex: '^(before|before_action|use|authenticated?)\b', all: [*names-guard]}
  bad: ["before_action :authenticate_user!", "before do\n  halt 401 unless user\nend", "use Rack::Auth::Basic"]
  good: ["before_action :set_post"]

# These run only once a lint needs them, and so have no keywords.
- id: string-joined
  rule:
    any:
      - kind: string, chained_string, subshell, interpolation, parenthesized_statements, heredoc_body, heredoc_beginning, heredoc_end
      - {kind: binary, has: {field: operator, regex: '^(\+|<<)$'}}
  bad: [a + b]
  good: [a - b]

- id: string-text
  rule: {kind: "string_content, heredoc_content, escape_sequence"}
  bad: ["'a'"]
  good: [a]

- id: string-percent-format
  rule:
    any:
      - kind: binary
        all: [{has: {field: operator, regex: ^%$}}, {has: {field: left, pattern: $FORMAT}}, {has: {field: right, pattern: $ARGUMENTS}}]
      - {kind: call, regex: '^(format|sprintf)\(', has: {field: arguments, pattern: $ARGUMENTS, has: {nthChild: 1, pattern: $FORMAT}}}
  bad: ["'%s' % a", "format('%s', a)"]
  good: [a / b]

- id: string-choice
  rule: {kind: conditional, all: [{has: {field: consequence, pattern: $YES}}, {has: {field: alternative, pattern: $NO}}]}
  bad: ["a ? b : c"]
  good: [a || b]

# A record's `id` is a number or a UUID.
- id: string-harmless
  rule:
    any:
      - {kind: call, has: {field: method, regex: '^(to_i|to_f|to_sql|count|h|Integer|shelljoin|strftime|iso8601|([a-z_]+_)?id)$'}}
      - {kind: "call, identifier", regex: '^(Rails\.root|__dir__|__FILE__)'}
  bad: [a.to_i, user.id, Rails.root.join('a')]
  good: [a.to_s]

- id: string-input
  rule: {kind: element_reference, regex: '^(params|cookies|request\.(params|headers))\['}
  bad: ["params[:a]"]
  good: ["options[:a]"]

- id: string-assignment
  rule: {kind: "assignment, operator_assignment", all: [{has: {field: left, pattern: $NAME}}, {has: {field: right, pattern: $VALUE}}]}
  bad: [a = b, a += b]
  good: ["f(a: b)"]

- id: string-scope
  rule: {kind: "method, singleton_method"}
  bad: ["def f\nend"]
  good: ["class A\nend"]
