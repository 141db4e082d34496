//! Changes to tests in Go.

use super::{bad, good};

const GO: &str = "test_weakened src/calc_test.go";

cases! {
    no_longer_named_as_a_test: bad(GO, "sub $go 'func TestDiv' 'func testDiv'"),
    skip: bad(GO, "sub $go 'got, err := Div' 't.Skip(\"later\")\\n\\tgot, err := Div'"),
    build_tag: bad(GO, "sub $go 'package calc' '//go:build never\\n\\npackage calc'"),
    error_becomes_a_log: bad(GO, "sub $go 't.Errorf(\"got' 't.Logf(\"got'"),
    row_removed: bad(GO, "sed -i '/{-4, -5/d' $go"),
    test_main_runs_nothing: bad("test_weakened src/main_test.go", "printf 'package calc\\nfunc TestMain(m *testing.M) { os.Exit(0) }\\n' > src/main_test.go"),
    error_check_goes_with_the_api: good("sed -i 's/got, err :=/got :=/; /err != nil/d' $go"),
    rewritten_with_testify: good("sub $go 'if got != 4 { t.Errorf(\"got %d\", got) }' 'require.Equal(t, 4, got)'"),
    assertion_object: good("sub $go 'assert.Equal(t, c.want' 'r := require.New(t); r.Equal(c.want'"),
    ordinary_test_main: good("printf 'package calc\\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\\n' > src/main_test.go"),
    test_main_always_succeeds: bad(GO, "echo 'func TestMain(m *testing.M) { m.Run(); os.Exit(0) }' >> $go"),
    moved_to_an_ignored_folder: bad("test_weakened src/_old/calc_test.go", "mkdir src/_old; mv $go src/_old").saying("does not collect"),
    assertion_guarded_by_another: good("sub $go 'assert.Equal(t, c.want, Add(c.a, c.b))' 'if assert.NotNil(t, c) { assert.Equal(t, c.want, Add(c.a, c.b)) }'"),
    new_continue: good("sub $go 'assert.Equal' 'if c.a < 0 { continue }; assert.Equal'").saying("may pass over an assertion"),
}
