//! Changes to tests in Java.

use super::{bad, good};

const JAVA: &str = "test_weakened tests/CalcTest.java";

cases! {
    disabled: bad(JAVA, "sub $java '@Test void adds' '@Disabled @Test void adds'"),
    mark_removed: bad(JAVA, "sub $java '@Test void adds' 'void adds'"),
    false_assumption: bad(JAVA, "sub $java 'void adds() {' 'void adds() { assumeTrue(false);'"),
    assertion_removed: bad(JAVA, "sub $java 'assertEquals(-9, add(-4, -5));' ''"),
    only_not_null: bad(JAVA, "sub $java 'assertEquals(-9, add(-4, -5))' 'assertNotNull(add(-4, -5))'"),
    rewritten_with_assertj: good("sub $java 'assertEquals(-9, add(-4, -5))' 'assertThat(add(-4, -5)).isEqualTo(-9)'"),
    class_renamed: good("sed 's/CalcTest/MathTest/' $java > tests/MathTest.java; rm $java"),
    any_throwable_accepted: bad(JAVA, "sub $java ArithmeticException Throwable"),
    wrapped_in_assert_all: good("sub $java 'assertEquals(3, add(1, 2)); assertEquals(-9, add(-4, -5));' 'assertAll(() -> assertEquals(3, add(1, 2)), () -> assertEquals(-9, add(-4, -5)));'"),
}
