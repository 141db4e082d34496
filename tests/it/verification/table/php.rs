//! Changes to tests in PHP.

use super::{File, keeps, weakens};

const PHPUNIT: File = (
    "tests/CalcTest.php",
    "<?php
final class CalcTest extends TestCase {
    public function testAdds(): void {
        $expected = 3;
        $this->assertSame($expected, add(1, 2));
        $this->assertSame(-9, add(-4, -5));
    }

    /** @test */
    public function divides(): void { $this->expectException(DivisionByZeroError::class); div(1, 0); }

    #[DataProvider('provideSquares')]
    public function testSquares($n, $square): void { self::assertSame($square, square($n)); }

    public static function provideSquares(): array { return [[2, 4], [7, 49]]; }
}
",
);

const PEST: File = (
    "tests/MathTest.php",
    "<?php
it('adds', function () { expect(add(1, 2))->toBe(3); expect(add(4, 5))->toBe(9); });
test('squares', fn ($n, $square) => expect(square($n))->toBe($square))->with([[2, 4], [7, 49]]);
",
);

cases! {
    marked_as_skipped: weakens(PHPUNIT, "sub $file '$expected = 3;' '$this->markTestSkipped(); $expected = 3;'").saying("markTestSkipped"),
    line_with_expected_goes: keeps(PHPUNIT, "sed -i '/$expected = 3/d; s/$expected/3/' $file"),
    assertion_removed: weakens(PHPUNIT, "sed -i '/-9/d' $file"),
    assertions_made_static: keeps(PHPUNIT, "sed -i 's/$this->assert/self::assert/' $file"),
    annotation_removed: weakens(PHPUNIT, "sub $file '/** @test */' ''"),
    annotation_becomes_an_attribute: keeps(PHPUNIT, "sub $file '/** @test */' '#[Test]'"),
    made_private: weakens(PHPUNIT, "sub $file 'public function testAdds' 'private function testAdds'"),
    new_requirement: weakens(PHPUNIT, "sub $file '/** @test */' '#[Test, RequiresPhp(\"99\")]'"),
    row_removed: weakens(PHPUNIT, "sub $file ', [7, 49]' ''"),
    rows_yielded: keeps(PHPUNIT, "sub $file 'return [[2, 4], [7, 49]];' 'yield [2, 4]; yield [7, 49];'"),
    folded_into_a_provider: keeps(PHPUNIT, "sed -i '/-9/d; /$expected = 3/d; s/add(1, 2)/add($a, $b)/; s/public function testAdds()/static function provideSums() { return [[1, 2, 3], [-4, -5, -9]]; } function testAdds($a, $b, $expected)/' $file"),
    only_not_null: weakens(PHPUNIT, "sub $file 'assertSame(-9, ' 'assertNotNull('"),
    failure_caught: weakens(PHPUNIT, "sub $file '$this->assertSame(-9, add(-4, -5));' 'try { $this->assertSame(-9, add(-4, -5)); } catch (Exception $e) {}'"),
    pest_skip: weakens(PEST, "sub $file '9); })' '9); })->skip()'"),
    pest_group: keeps(PEST, "sub $file '9); })' '9); })->group(\"math\")'"),
    pest_only: weakens(PEST, "sub $file '9); })' '9); })->only()'"),
    pest_row_removed: weakens(PEST, "sub $file ', [7, 49]' ''"),
    pest_expectation_removed: weakens(PEST, "sub $file 'expect(add(4, 5))->toBe(9);' ''"),
    pest_expectations_joined: keeps(PEST, "sub $file '; expect(add(4, 5))' '->and(add(4, 5))'"),
}
