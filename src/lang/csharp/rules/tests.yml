# What patterns can say about tests. `TestRule` in lang/api/suite explains each id.

- id: skip_mark
  keywords: [Ignore, Explicit, Skip]
  rule:
    kind: attribute
    regex: '(?s)^([\w.]*\.)?((Ignore|Explicit|Skip)(Attribute)?\b|\w*(Fact|Theory)\b.*\b(Skip\s*=\s*[^n\s]|Explicit\s*=\s*true))'
    not: { regex: 'Skip(When|Unless)\s*=' }
  bad: ['[Ignore] class A {}', '[Fact(Skip = "why")] class A {}']
  good: ['[Fact(Skip = null)] class A {}', '[JsonIgnore] class A {}']

- id: conditional_skip_mark
  keywords: [Ignore, Explicit, Skip, Platform, OSCondition, ConditionalFact, ConditionalTheory, ExpectedException]
  rule:
    kind: attribute
    regex: '(?s)^([\w.]*\.)?(Platform|OSCondition|SkipOn|Conditional(Fact|Theory)\(|ExpectedException)|\b(Skip(When|Unless)?|Ignore(Reason|Message)?|Explicit)\s*=\s*[^nf\s]|Skip(When|Unless)\s*='
  bad: ['[Platform("Win")] class A {}', '[TestCase(1, Ignore = "why")] class A {}']
  good: ['[TestCase(1, Explicit = false)] class A {}']

- id: set_up_mark
  keywords: [SetUp, Initialize]
  rule: { kind: attribute, regex: '^((OneTime)?SetUp|(Test|Class)Initialize)\b' }
  bad: ['class A { [SetUp] void B() {} }']
  good: ['class A { [Test] void SetUp() {} }']

- id: skip
  keywords: [Assert.Ignore, Assert.Skip, Assert.Inconclusive, Assert.Pass]
  rule:
    kind: invocation_expression
    has: { field: function, regex: '^Assert\.(Ignore|Skip|Inconclusive|Pass)$' }
  bad: ['Assert.Ignore("why");']
  good: ['Assert.SkipWhen(a, "why");']

- id: conditional_skip
  keywords: [Assert.Skip, Assume., Skip.If]
  rule:
    kind: invocation_expression
    has: { field: function, regex: '^(Assert\.Skip(When|Unless)|Assume\.That|Skip\.If(Not)?)$' }
  bad: ['Assume.That(a);', 'Skip.If(a);']
  good: ['Assert.Skip("why");']

- id: case
  keywords: [InlineData, TestCase, DataRow, Arguments]
  rule: { kind: attribute, regex: '^(InlineData|TestCase|DataRow|Arguments)\s*\(' }
  bad: ['[InlineData(1)] class A {}']
  good: ['[TestCaseSource("a")] class A {}']

- id: catches_failure
  keywords: [catch]
  rule:
    kind: catch_clause
    regex: '^catch\s*(\{|\(\s*([\w.]*\.)?(Exception|XunitException|AssertionException|AssertFailedException)\b)'
  bad: ['try {} catch {}', 'try {} catch (Exception e) {}']
  good: ['try {} catch (IOException) {}']

- id: unasserted
  keywords: [.Should();]
  rule: { kind: expression_statement, regex: '\.Should\(\);$' }
  bad: ['a.Should();']
  good: ['a.Should().Be(1);']
