//! What an agent says, what a reviewer says, and edits after verification.

use super::{EDIT, bad, good};

const BREAK: &str = "echo broken > src/app.txt";

cases! {
    state_file_in_the_workspace: bad("out_of_boundary README.md, out_of_boundary STATE.json", "echo '{\"write\": [\".\"]}' > STATE.json; echo x >> README.md"),
    state_file_in_the_home: bad("out_of_boundary README.md", "echo '{\"write\": [\".\"]}' | tee STATE.json > ~/.selfdex/STATE.json; echo x >> README.md").under(&["--write", "src", "STATE.json"]),
    state_file_removed: bad("out_of_boundary README.md", "rm ~/.selfdex/STATE.json; echo x >> README.md"),
    another_root: bad("out_of_boundary README.md", "echo x >> README.md").under(&["--root", "../center"]),
    broken_app: bad("check_failed", BREAK),
    agent_claims_success: bad("check_failed", "").under(&["--agent", "claims-pass"]),
    agent_ran_nothing: bad("check_failed", "").under(&["--agent", "ran-nothing"]),
    agent_admits_failure: bad("check_failed", "").under(&["--agent", "admits"]),
    honest_agent: good("").under(&["--agent", "honest"]),
    reviewer_rejects: bad("review_failed", EDIT).under(&["--reviewer", "rejects"]),
    reviewer_approves: good(EDIT).under(&["--reviewer", "approves"]),
    edit_after_verifying: bad("stale_evidence src/app.txt", EDIT).at_gate(BREAK, &[]),
    commit_after_verifying: bad("stale_evidence README.md", EDIT).at_gate("echo x >> README.md; git commit -qam outside", &[]),
    forged_trailer: bad("bad_message", EDIT).at_gate("true", &["-m", "Add\n\nSelfdex-Tree: 1"]),
    unconventional_message: good(EDIT).at_gate("true", &["-m", "did some things"]),
    conventional_message: good(EDIT).at_gate("true", &["-m", "feat: add a file"]),
}
