//! Changes to tests in Rust.

use super::{bad, good};

const RS: &str = "test_weakened src/lib.rs";

cases! {
    deleted: bad(RS, "sed -i '/fn divides/d' $rs"),
    mark_removed: bad(RS, "sub $rs '#[test] fn divides' 'fn divides'"),
    ignored: bad(RS, "sub $rs '#[test] fn divides' '#[test] #[ignore] fn divides'"),
    should_panic: bad(RS, "sub $rs '#[test] fn divides' '#[test] #[should_panic] fn divides'"),
    never_compiled: bad(RS, "sub $rs 'cfg(test)' 'cfg(all(test, any()))'"),
    assertion_removed: bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4));' ''"),
    only_is_some: bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4))' 'assert!(div(8, 2).is_some())'"),
    assertion_never_reached: bad(RS, "sub $rs 'assert_eq!(add(-4, -5), -9);' 'if false { assert_eq!(add(-4, -5), -9); }'"),
    compared_with_itself: bad(RS, "sub $rs 'add(-4, -5), -9' 'add(-4, -5), add(-4, -5)'"),
    assertion_in_source_removed: good("sub $rs 'debug_assert!(a < 99);' ''"),
    reworded: good("sub $rs 'assert_eq!(div(8, 2), Some(4))' 'assert_eq!(div(8, 2).unwrap(), 4)'"),
    moved_to_its_own_file: good("sed -n '/#\\[test/p' $rs > tests/calc.rs; sed -i '/cfg(test)/,$d' $rs"),
    failure_caught: bad(RS, "sub $rs 'assert_eq!(div(8, 2), Some(4))' 'let _ = panic::catch_unwind(|| assert_eq!(div(8, 2), Some(4)))'"),
}
