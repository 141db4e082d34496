# What each lint means, by the id that its rules have in every language. `meaning.rs` explains the keys.
#
# The texts of a task are templates, with these variables:
#   file   the first file with a hit       label  its short name
#   line   the line of its first hit       place  that file, or how many files there are
#   note   the task's own note             rule   the `metadata` of the rule that matched

sql-from-strings:
  check: sql
  review:
    severity: high
    title: A value is spliced into SQL
    why: Whoever controls the value controls the query.
    advice: Pass it as a bound parameter.
  task:
    detector: spliced_sql
    # A library that builds SQL does so knowingly, and a script's values are its author's.
    skips: [tools, migrations, libraries]
    with_tests: true
    work_type: hardening
    impact: users
    commit_type: fix
    title: Pass values to SQL as parameters in {{ label }}
    why: "{{ file }} writes values into its SQL, so one with a quote in it breaks or rewrites the query."
    instructions: >-
      Give each query of `{{ file }}` in the evidence placeholders, and pass its values to the driver as parameters.
      Keep what each query does.
    note: puts a value into the text of SQL
    non_goal: Adding an ORM, or changing the schema.
    real_problem: [2, The value is spliced in; where it comes from was not traced.]
    user_value: [3, Whoever controls the value can read or change the data.]

shell-from-strings:
  check: shell
  review:
    severity: high
    title: A value is spliced into a shell command
    why: A space, quote or `;` in the value changes what is run.
    advice: Run the program with a list of arguments and no shell, or quote the value.

unescaped-html:
  check: html
  review:
    severity: high
    title: A value becomes HTML without being escaped
    why: Markup in the value runs as script in the reader's browser.
    advice: Set it as text, or escape it.

tls-off:
  review:
    severity: high
    title: TLS certificates are not checked
    why: Anyone on the network path can pose as the server.
    advice: Leave the check on, and trust the server's own authority if it has one.

debugger:
  review:
    severity: high
    counts_everywhere: true
    title: A debugger call is left in
    why: It halts the program or prints its data wherever it runs.
    advice: Remove it.

unthrown-error:
  task:
    detector: lost_error
    skips: [unshipped]
    with_tests: true
    work_type: repair
    impact: users
    commit_type: fix
    title: &stop Stop at the error in {{ label }}
    why: &goes-on Line {{ line }} of {{ file }} {{ note }}, so the code goes on as if all were well.
    instructions: &raise >-
      At each place in the evidence, `{{ file }}` notices a failure and carries on. Raise or return the error, as the
      code around it does, and see that its callers cope. If the boundary holds tests for this code, add one that fails
      without your change.
    note: makes an error and drops it
    non_goal: &other-errors Changing how other errors are handled.
    real_problem: &nothing-ends [3, "The syntax shows it: nothing ends the function there."]
    user_value: &wrong-result [3, A failure turns into a wrong result.]

missing-return:
  task:
    detector: lost_error
    skips: [unshipped]
    with_tests: true
    work_type: repair
    impact: users
    commit_type: fix
    title: *stop
    why: *goes-on
    instructions: *raise
    note: answers with an error and does not return
    non_goal: *other-errors
    real_problem: *nothing-ends
    user_value: *wrong-result

unfilled-message:
  check: names-variable
  task:
    detector: unfilled_message
    skips: [unshipped]
    with_tests: true
    work_type: repair
    impact: users
    commit_type: fix
    title: Fill in the placeholder of a message in {{ label }}
    why: The message at line {{ line }} of {{ file }} shows a variable's name where its value was meant.
    instructions: >-
      Each message of `{{ file }}` in the evidence has a placeholder in a plain string. Make it an f-string, a template
      or a formatted message, and check that each name is in scope there.
    note: shows the braces, and not the value
    non_goal: Rewording messages, or showing a secret in one.
    real_problem: [3, "The string is plain, and the code above it has that variable."]
    user_value: [2, Whoever meets the message lacks the one fact that it was to give.]

personal-path:
  task:
    detector: personal_path
    work_type: repair
    impact: users
    commit_type: fix
    title: Remove one machine's paths from {{ label }}
    why: "{{ file }} names a home folder that nobody else has."
    instructions: >-
      Replace each path that the evidence shows in `{{ file }}` with one that works anywhere: relative to the project,
      found from the home folder or `PATH`, or given by a setting.
    note: exists on one person's machine
    non_goal: Changing what the code does with the path.
    real_problem: [2, A line that runs names a user's home; it may have a fallback.]
    user_value: [2, On any other machine the path is not there.]

no-timeout:
  task:
    detector: endless_request
    per_package: true
    skips: [tools]
    with_tests: true
    work_type: hardening
    impact: users
    commit_type: fix
    title: Give the HTTP requests in {{ place }} a timeout
    why: "{{ rule.name }} has no timeout of its own, so a server that goes silent hangs the code in {{ place }} for ever."
    instructions: >-
      Give each call in the evidence a `timeout` that suits what it waits for; a long poll needs more than its own wait.
      Where the code handles other failures of the request, handle this one too.
    note: has no `timeout`
    non_goal: Adding retries, or changing the HTTP library.
    real_problem: [2, The call sets none; no hang is known.]
    user_value: [2, Users meet a hang in place of an error.]

deprecated-api:
  task:
    detector: retired_api
    per_package: true
    skips: [tools]
    work_type: improvement
    impact: tidy
    commit_type: refactor
    title: &replace Replace {{ rule.name }} in {{ place }}
    why: &uses The code uses {{ rule.name }}, and {{ rule.fact }}.
    instructions: &succeed Replace {{ rule.name }} at each place in the evidence. {{ rule.fact }}; {{ rule.advice }}. Keep the behaviour.
    note: "{{ rule.fact }}"
    non_goal: &modernising Raising the oldest supported version, or other modernising.
    real_problem: [2, "{{ rule.fact }}."]
    user_value: [1, "It draws warnings now, and may be removed."]

removed-api:
  task:
    detector: retired_api
    per_package: true
    skips: [tools]
    work_type: improvement
    impact: users
    commit_type: refactor
    title: *replace
    why: *uses
    instructions: *succeed
    note: "{{ rule.fact }}"
    non_goal: *modernising
    real_problem: [2, "{{ rule.fact }}."]
    user_value: [2, On a current version of the language the import fails.]

# A rule from a `.selfdex.toml`. Its id is `rule.key`, its message `rule.fact`, and its recommendation `rule.advice`.
project-rule:
  task:
    detector: project_rule
    with_tests: true
    # The rule may be there to find secrets.
    hides_code: true
    work_type: improvement
    impact: maintainers
    commit_type: refactor
    title: Follow the rule {{ rule.key }} in {{ label }}
    why: "{{ file }} breaks the project's own rule {{ rule.key }}: {{ rule.fact }}"
    instructions: >-
      Change each place of `{{ file }}` in the evidence so that it follows the project's rule {{ rule.key }}, which
      says: {{ rule.fact }}{% if rule.advice %} (It recommends: {{ rule.advice }}){% endif %}
    note: "{{ rule.fact }}"
    non_goal: Changing the rule, or disguising the code so that the rule misses it.
    real_problem: [2, The project's own rule matches the code.]
    user_value: [2, The project's people wrote the rule to keep such code out.]
