//! What the runner reports.

use super::{bad, good};

cases! {
    one_more_skipped: bad("test_weakened", "echo '4 passed, 1 skipped' > src/summary.txt").saying("4, against 5"),
    summary_gone: bad("test_weakened", "echo 'All good!' > src/summary.txt").saying("now reports none"),
    failure_with_exit_status_0: bad("check_failed", "printf 'FAILED t.py::a\\n1 failed, 4 passed\\n' > src/summary.txt").saying("newly fails: t.py::a"),
    one_more_passed: good("echo '6 passed' > src/summary.txt"),
}
