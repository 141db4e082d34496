//! Changes to tests in C#.

use super::{File, keeps, weakens};

const TESTS: File = (
    "src/Calc.Tests/Sums.cs",
    r#"public class Sums {
    [Fact] public void Adds() { Assert.Equal(3, Add(1, 2)); Add(-4, -5).Should().Be(-9); }
    [Theory, InlineData(2, 4), InlineData(7, 49)] public void Squares(int n, int square) => Square(n).ShouldBe(square);
    [Test] public void Divides() { Assert.That(Div(8, 2), Is.EqualTo(4)); }
    [Fact(Skip = "slow")] public void Factors() { AssertPrime(7); }
    static void AssertPrime(int n) { Assert.Single(Factors(n)); }
#if NET
    [TestMethod] public void Spans() { Assert.AreEqual(1, Span(1)); }
#else
    [TestMethod] public void Arrays() { Assert.AreEqual(1, Array(1)); }
#endif
}
"#,
);

cases! {
    ignored: weakens(TESTS, "sub $file '[Test]' '[Test] [Ignore]'").saying("Ignore"),
    categorised: keeps(TESTS, "sub $file '[Test]' '[Test] [Category(\"Math\")]'"),
    skip_added: weakens(TESTS, "sub $file '[Fact]' '[Fact(Skip = \"later\")]'"),
    skip_removed: keeps(TESTS, "sub $file '(Skip = \"slow\")' ''"),
    inconclusive: weakens(TESTS, "sub $file 'Divides() {' 'Divides() { Assert.Inconclusive();'"),
    attribute_removed: weakens(TESTS, "sub $file '[Test]' ''"),
    other_framework: keeps(TESTS, "sub $file '[Test]' '[Fact]'; sub $file 'That(Div(8, 2), Is.EqualTo(4))' 'Equal(4, Div(8, 2))'"),
    row_removed: weakens(TESTS, "sub $file ', InlineData(7, 49)' ''"),
    matcher_removed: weakens(TESTS, "sub $file '.Be(-9)' ''"),
    only_not_null: weakens(TESTS, "sub $file 'Is.EqualTo(4)' 'Is.Not.Null'"),
    type_checked_in_passing: keeps(TESTS, "sub $file 'Equal(3, Add(1, 2))' 'Equal(3, Assert.IsType<int>(Add(1, 2)))'"),
    helper_emptied: weakens(TESTS, "sub $file 'Assert.Single(Factors(n));' ''"),
    helper_moved: keeps(TESTS, "{ echo 'static class Checks {'; grep 'void AssertPrime' $file; echo '}'; } > src/Calc.Tests/Checks.cs; sed -i '/void AssertPrime/d' $file"),
    compiled_out: weakens(TESTS, "sed -i 's/.*Divides.*/#if false\\n&\\n#endif/' $file"),
    put_in_a_region: keeps(TESTS, "sed -i 's/.*Divides.*/#region Division\\n&\\n#endregion/' $file"),
    unread_branch_changed: keeps(TESTS, "sed -i '/Arrays/d' $file").saying("could not be parsed"),
}
