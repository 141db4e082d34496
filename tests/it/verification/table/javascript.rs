//! Changes to tests in JavaScript and TypeScript.

use super::{bad, good};

const JS: &str = "test_weakened tests/calc.test.ts";

cases! {
    deleted: bad(JS, "sed -i '/divides/d' $js"),
    skip: bad(JS, "sub $js \"it('adds\" \"it.skip('adds\""),
    x_prefix: bad(JS, "sub $js \"it('adds\" \"xit('adds\""),
    skip_option: bad(JS, "sub $js \"'adds',\" \"'adds', { skip: true },\""),
    suite_skipped: bad(JS, "sub $js 'describe(' 'describe.skip('"),
    only: bad(JS, "sub $js \"it('adds\" \"it.only('adds\"").saying("focused"),
    only_in_a_new_file: bad("test_weakened tests/new.test.js", "echo \"test.only('a', () => { expect(f()).toBe(1) })\" > tests/new.test.js"),
    matcher_removed: bad(JS, "sub $js '.toBe(-9)' ''"),
    only_defined: bad(JS, "sub $js '.toBe(-9)' '.toBeDefined()'"),
    tautology: bad(JS, "sub $js 'expect(add(-4, -5)).toBe(-9)' 'expect(true).toBe(true)'"),
    file_no_longer_collected: bad(JS, "mv $js $js.bak"),
    reworded_and_renamed: good("sub $js '.toBe(-9)' '.toEqual(-9)'; sub $js \"'adds'\" \"'adds numbers'\""),
    file_renamed: good("mv $js src/calc.spec.ts"),
    other_uses_of_only_and_todo: good("sub $js 'describe(' 'const only = list.only(); it.todo(\"later\"); describe('"),
    matcher_not_called: bad(JS, "sub $js '.toBe(-9)' '.toBe'"),
    rejection_caught: bad(JS, "sub $js 'toThrow()' 'toThrow().catch(() => {})'"),
    other_matcher: good("sub $js '.toBe(-9)' '.to.be.minusNine'"),
    await_lost: good("sub $js 'await ' ''").saying("lost an `await`"),
}
