//! What the reviewer is shown, what nobody is, and input too large to hold.

use std::fs;

use crate::support::world::{Said, World, has, put};

/// Gives its prompt back as its summary.
const ECHO: &str = r#"python3 -c 'import json, sys; print(json.dumps({"verdict": "approve", "summary": sys.stdin.read(), "findings": [], "next_steps": []}))'"#;

#[test]
fn the_reviewer_sees_through_binary_marks_and_is_told_of_changed_values() {
    let test = |value| format!("def test_a():\n    assert f() == {value}\n");
    let world =
        World::with_files(&[(".gitattributes", "*.py -diff\n"), ("src/test_a.py", &test(1))]);
    world.agents(&[("echo", ECHO)]);
    let (id, workspace) = world.by_hand(&["--reviewer", "echo"]);
    put(&workspace.join("src/test_a.py"), &test(2));
    put(&workspace.join("src/a.js"), &format!("// {}\nbehind_nuls()\n", "\0".repeat(99)));
    let utf16 = "\u{feff}in_utf16()\n".encode_utf16().flat_map(u16::to_le_bytes);
    fs::write(workspace.join("src/a.ps1"), Vec::from_iter(utf16)).unwrap();
    world.json(&["verify", &id]).is(0, "ready", "open");

    let record = world.record(&id).replace('\\', "");
    let prompt = record.split_once("Review the change below").unwrap().1;
    has(prompt, &["+behind_nuls()", "+in_utf16()", "+ assert f() == 2", "expects another value"]);
}

#[test]
fn a_key_that_a_check_prints_line_by_line_is_kept_nowhere() {
    let world = World::new();
    let line = "$(printf 'MIIE%.0s' $(seq 16))";
    let check = format!(
        "grep -qx hello src/app.txt || {{ echo -----BEGIN $(echo PRIVATE) KEY-----; for i in $(seq 80); do echo {line}; done; false; }}"
    );
    let (id, workspace) = world.by_hand(&["--check", &check]);
    put(&workspace.join("src/app.txt"), "changed\n");
    world.json(&["verify", &id]).finds(&["check_failed"]).mentions("[masked: a private key]");
    for (path, (_, bytes)) in world.stored() {
        assert!(!String::from_utf8_lossy(&bytes).contains("MIIEMIIE"), "{path:?}");
    }
}

#[test]
fn a_diff_too_large_to_show_is_never_approved() {
    let world = World::new();
    world.agents(&[("echo", ECHO)]);
    let (id, workspace) = world.by_hand(&["--reviewer", "echo"]);
    put(&workspace.join("src/data.txt"), &"a line of text\n".repeat(3_500_000));
    world.json(&["verify", &id]).finds(&["too_large src/data.txt"]);
    put(&workspace.join("src/data.txt"), &"a line of text\n".repeat(600_000));
    world.json(&["verify", &id]).finds(&["review_unavailable"]);
}

#[test]
fn a_flood_of_output_is_read_to_its_end_and_not_held() {
    let world = World::new();
    let check = "grep -qx hello src/app.txt || { head -c 500000000 /dev/zero; printf '\\nFAILED t.py::last\\n'; false; }";
    let (id, workspace) = world.by_hand(&["--check", check]);
    put(&workspace.join("src/app.txt"), "changed\n");
    let limited = "ulimit -d 300000; exec \"$0\" verify \"$1\" --format json";
    let verify = ["-c", limited, env!("CARGO_BIN_EXE_selfdex"), &id];
    Said::of(&mut world.command("sh", &verify)).mentions("newly fails: t.py::last");
}

#[test]
fn an_edit_inside_a_submodule_is_not_lost_in_silence() {
    let world = World::new();
    world.git(&["clone", "--quiet", ".", "../library"]);
    world.git(&["submodule", "--quiet", "add", "../library", "src/library"]);
    world.commit("chore: add a library");
    let (id, workspace) = world.ready(&["--check", "true"]);
    put(&workspace.join("src/library/README.md"), "edited\n");
    world.json(&["verify", &id]).finds(&["protected_path src/library"]);
}
