//! Changes to tests in C and C++.

use super::{File, keeps, weakens};

const GOOGLE_TEST: File = (
    "src/calc_unittest.cc",
    r#"TEST(Calc, Adds) {
  EXPECT_EQ(add(1, 2), 3);
  EXPECT_EQ(add(-4, -5), -9) << "negative";
}
TEST(Calc, DividesByZero) { EXPECT_THROW(div(1, 0), std::domain_error); }
"#,
);

const CATCH: File = (
    "tests/calc.cpp",
    r#"TEST_CASE("adds", "[math]") {
  SECTION("small") { REQUIRE(add(1, 2) == 3); }
  SECTION("negative") { CHECK(add(-4, -5) == -9); }
}
TEST_CASE("halves") { CHECK(half(8) == 4); }
BOOST_AUTO_TEST_CASE(squares) { BOOST_CHECK_EQUAL(square(7), 49); }
"#,
);

const UNITY: File = (
    "tests/calc.c",
    "static void test_adds(void) { TEST_ASSERT_EQUAL(3, add(1, 2)); }
static void test_halves(void) { TEST_ASSERT_EQUAL(4, half(8)); }
int main(void) {
  assert(square(7) == 49);
  RUN_TEST(test_adds);
  RUN_TEST(test_halves);
  return UNITY_END();
}
",
);

cases! {
    test_deleted: weakens(GOOGLE_TEST, "sed -i '/Divides/d' $file"),
    moved_and_rewritten: keeps(GOOGLE_TEST, "sed -i '/Divides/d' $file; echo 'TEST_F(Errors, DividesByZero) { in << one; ExpectDomainError(); }' > src/errors_test.cc"),
    given_a_fixture: keeps(GOOGLE_TEST, "sed -i 's/TEST(Calc/TEST_F(CalcTest/' $file"),
    disabled: weakens(GOOGLE_TEST, "sub $file Adds DISABLED_Adds"),
    renamed: keeps(GOOGLE_TEST, "sub $file Adds AddsIntegers"),
    skip: weakens(GOOGLE_TEST, "sub $file 'Adds) {' 'Adds) { GTEST_SKIP();'"),
    expectation_removed: weakens(GOOGLE_TEST, "sed -i '/negative/d' $file"),
    expectation_made_fatal: keeps(GOOGLE_TEST, "sed -i 's/EXPECT_EQ/ASSERT_EQ/' $file"),
    only_a_bound: weakens(GOOGLE_TEST, "sub $file 'EXPECT_EQ(add(1, 2), 3)' 'EXPECT_GT(add(1, 2), 0)'"),
    expectation_compiled_out: weakens(GOOGLE_TEST, "sed -i 's/.*negative.*/#if 0\\n&\\n#endif/' $file"),
    test_for_one_platform: weakens(GOOGLE_TEST, "sed -i 's/.*Divides.*/#ifdef _WIN32\\n&\\n#endif/' $file"),
    include_for_one_platform: keeps(GOOGLE_TEST, "sed -i '1i #ifdef _WIN32\\n#include <io.h>\\n#endif' $file"),
    section_removed: weakens(CATCH, "sed -i '/negative/d' $file"),
    case_deleted: weakens(CATCH, "sed -i '/halves/d' $file").saying("halves"),
    hidden_by_a_tag: weakens(CATCH, "sub $file '[math]' '[.][math]'"),
    tagged: keeps(CATCH, "sub $file '[math]' '[fast][math]'"),
    boost_disabled: weakens(CATCH, "sub $file '(squares)' '(squares, * boost::unit_test::disabled())'"),
    boost_labelled: keeps(CATCH, "sub $file '(squares)' '(squares, * boost::unit_test::label(\"fast\"))'"),
    no_longer_run: weakens(UNITY, "sed -i '/RUN_TEST(test_halves/d' $file"),
    renamed_and_run: keeps(UNITY, "sed -i 's/test_halves/test_halves_evenly/' $file"),
    plain_assert_removed: weakens(UNITY, "sed -i '/square/d' $file"),
    unity_ignored: weakens(UNITY, "sub $file 'test_adds(void) {' 'test_adds(void) { TEST_IGNORE();'"),
}
