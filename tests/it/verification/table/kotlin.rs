//! Changes to tests in Kotlin.

use super::{File, keeps, weakens};

const JUNIT: File = (
    "src/commonTest/kotlin/Sums.kt",
    "class Sums {
    @Test
    fun `adds up`() {
        assertEquals(3, add(1, 2))
        assertThat(add(-4, -5)).isEqualTo(-9)
    }

    @Test
    fun divides() = runTest {
        assertEquals(4, div(8, 2))
        assertFailsWith<ArithmeticException> { div(1, 0) }
    }
}
",
);

const KOTEST: File = (
    "tests/CalcSpec.kt",
    r#"import io.kotest.core.spec.style.FunSpec

class CalcSpec : FunSpec({
    context("sums") {
        test("adds") {
            add(1, 2) shouldBe 3
            add(4, 5) shouldBe 9
        }
    }
    "squares" { square(7) shouldBe 49 }
})
"#,
);

cases! {
    ignored: weakens(JUNIT, "sub $file @Test '@Ignore @Test'"),
    ignored_in_a_list: weakens(JUNIT, "sub $file @Test '@[Test Ignore]'"),
    annotations_in_a_list: keeps(JUNIT, "sub $file @Test '@[Test Slow]'"),
    annotation_removed: weakens(JUNIT, "sub $file @Test ''"),
    class_ignored: weakens(JUNIT, "sub $file 'class Sums' '@Ignore(\"later\")\\nclass Sums'"),
    expected_failure_removed: weakens(JUNIT, "sed -i '/assertFailsWith/d' $file"),
    early_return: weakens(JUNIT, "sub $file 'runTest {' 'runTest {\\nif (isSlow) return@runTest'"),
    only_not_null: weakens(JUNIT, "sub $file 'assertEquals(3, ' 'assertNotNull('"),
    rewritten_with_kotest: keeps(JUNIT, "sub $file 'assertEquals(3, add(1, 2))' 'add(1, 2) shouldBe 3'"),
    syntax_that_the_grammar_lacks: keeps(JUNIT, "sub $file 'fun divides' 'fun <<?>> divides'").saying("could not be parsed"),
    kotest_test_deleted: weakens(KOTEST, "sed -i '/squares/d' $file"),
    kotest_style_changed: keeps(KOTEST, "sub $file '\"squares\"' 'test(\"squares\")'"),
    kotest_matcher_removed: weakens(KOTEST, "sub $file ' shouldBe 9' ''"),
    kotest_group_skipped: weakens(KOTEST, "sub $file context xcontext"),
    kotest_bang: weakens(KOTEST, "sub $file '\"squares' '\"!squares'"),
    kotest_disabled: weakens(KOTEST, "sub $file '(\"adds\")' '(\"adds\").config(enabled = false)'"),
    kotest_configured: keeps(KOTEST, "sub $file '(\"adds\")' '(\"adds\").config(invocations = 2)'"),
}
