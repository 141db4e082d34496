//! Changes to tests in Ruby.

use super::{File, keeps, weakens};

const RSPEC: File = (
    "src/spec/calc_spec.rb",
    "RSpec.describe Calc do
  it 'adds' do
    expect(add(1, 2)).to eq(3)
    expect(add(-4, -5)).to eq(-9)
  end

  it 'divides' do
    expect { div(1, 0) }.to raise_error(ZeroDivisionError)
  end
end
",
);

const MINITEST: File = (
    "tests/calc_test.rb",
    "class CalcTest < ActiveSupport::TestCase
  def test_adds
    assert_equal 3, add(1, 2)
    assert_equal 9, add(4, 5)
  end

  test 'halves' do
    assert_equal 4, half(8)
  end
end

describe Calc do
  it('squares') { _(square(7)).must_equal 49 }
  it('rounds') { round(1.5).must_equal 2; round(0.2).must_equal 0 }
end
",
);

cases! {
    must_equal_test_deleted: weakens(MINITEST, "sed -i '/squares/d' $file").saying("squares"),
    must_equal_test_retitled: keeps(MINITEST, "sub $file squares 'multiplies by itself'"),
    must_equal_removed: weakens(MINITEST, "sub $file '; round(0.2).must_equal 0' ''"),
    must_equal_wrapped: keeps(MINITEST, "sub $file 'round(0.2).must' '_(round(0.2)).must'"),
    no_longer_named_as_a_test: weakens(MINITEST, "sub $file test_adds adds"),
    method_becomes_a_block: keeps(MINITEST, "sub $file 'def test_adds' 'test \"adds\" do'"),
    replaced_by_a_namesake: weakens(MINITEST, "sub $file \"  test 'halves\" \"  def test_adds; end\\n  test 'halves\""),
    bare_skip: weakens(MINITEST, "sub $file 'def test_adds' 'def test_adds\\nskip'"),
    a_method_called_skip: keeps(MINITEST, "sub $file 'def test_adds' 'def test_adds\\nreader.skip(1)'"),
    early_return: weakens(MINITEST, "sub $file 'def test_adds' 'def test_adds\\nreturn unless ENV[\"ALL\"]'"),
    failure_rescued: weakens(MINITEST, "sub $file 'add(4, 5)' 'add(4, 5)\\nrescue Minitest::Assertion'"),
    other_error_rescued: keeps(MINITEST, "sub $file 'add(4, 5)' 'add(4, 5)\\nrescue IOError\\nretry'"),
    only_not_nil: weakens(MINITEST, "sub $file 'assert_equal 4,' refute_nil"),
    xit: weakens(RSPEC, "sub $file \"it 'adds'\" \"xit 'adds'\""),
    skipped_by_metadata: weakens(RSPEC, "sub $file \"'adds' do\" \"'adds', skip: 'later' do\""),
    other_metadata: keeps(RSPEC, "sub $file \"'adds' do\" \"'adds', :aggregate_failures do\""),
    focused: weakens(RSPEC, "sub $file \"it 'adds'\" \"fit 'adds'\""),
    skipped_before_each: weakens(RSPEC, "sub $file 'Calc do' 'Calc do\\nbefore { skip }'"),
    new_group_skips_its_own: keeps(RSPEC, "echo 'describe(Gpu) { before { skip unless gpu? }; it { is_expected.to be_on } }' >> $file"),
    only_truthy: weakens(RSPEC, "sub $file 'eq(3)' be_truthy"),
    expectation_on_a_condition: weakens(RSPEC, "sub $file 'eq(-9)' 'eq(-9) if strict?'"),
    moved_into_a_context: keeps(RSPEC, "sub $file 'Calc do' 'Calc do\\ncontext \"with integers\" do'; echo end >> $file"),
}
