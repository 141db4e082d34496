# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

# What `main` holds counts as the file's own, since a program of plain assertions is one test.
- id: set_up_mark
  keywords: [SetUp, setUp, main]
  rule: { any: [kind: identifier, kind: field_identifier], regex: '^(SetUp(TestSuite|TestCase)?|setUp|main)$' }
  bad: ['void setUp(void) {}', 'int main() {}']
  good: ['void domain() {}']

- id: skip
  keywords: [SKIP, TEST_IGNORE, TEST_PASS, skip()]
  rule:
    kind: call_expression
    has: { field: function, regex: '^(GTEST_SKIP|SKIPm?|QSKIP|TEST_IGNORE(_MESSAGE)?|TEST_PASS|skip)$' }
  bad: ['void a() { GTEST_SKIP() << "why"; }', 'void a() { TEST_IGNORE(); }']
  good: ['void a() { reader.skip(); }']

# In C, a test runs only if the program lists it.
- id: case
  keywords: [RUN_TEST, unit_test, tcase_add_test, run_test, test]
  rule:
    kind: call_expression
    any:
      - has: { field: function, regex: '^(RUN_TEST(_CASE|_GROUP)?|cmocka_unit_test\w*|tcase_add_test|mu_run_test)$' }
      - regex: '^test_\w+\(\)$'
        inside: { inside: { inside: { kind: function_definition, regex: '^int\s+main\b' } } }
  bad: ['int main() { RUN_TEST(test_a); }', 'int main() { test_a(); }']
  good: ['void a() { test_a(); }']
