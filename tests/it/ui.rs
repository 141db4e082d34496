//! The dashboard, in real tmux at 80x24.

use crate::support::tmux::Tmux;
use crate::support::world::{World, eventually, has, put, put_script};

const FAULTY: &str = "def quiet(added, removed):\n    return added == 0 and added == 0\n";
const BACK: &str = "Press Enter to go back.";

/// From a shell, which then says how it ended and in what state it left the terminal.
fn open<'a>(world: &'a World, before: &str) -> Tmux<'a> {
    let script = format!(
        r#"echo before; was=$(stty -g); sh -c 'echo $$ > ~/pid; {before} exec "$0" ui' "$0"; code=$?
        test "$was" = "$(stty -g)" && echo "restored, exit $code"; sleep 600"#
    );
    Tmux::sized(world, (80, 24), &["sh", "-c", &script, env!("CARGO_BIN_EXE_selfdex")])
}

fn answer(ui: &Tmux<'_>, question: &str, text: &str) {
    ui.sees(question);
    ui.run(&["send-keys", text, "Enter"]);
}

#[test]
fn a_task_goes_from_the_list_to_a_commit() {
    let world = World::with_files(&[("src/report.py", FAULTY)]);
    world.agents(&[("worker", "printf '안녕\\t\\033[2J%0100d끝\\n' 0 > src/app.txt")]);
    let check = "echo the check speaks";
    let id = world.plan(&[
        "--task",
        "인사말을 한국어로 바꾸기",
        "--agent",
        "worker",
        "--reviewer",
        "manual",
        "--check",
        check,
    ]);
    let ui = open(&world, "");
    has(
        &ui.sees("Correct the repeated operand"),
        &["my app", "to approve", "인사말을 한국어로", "1 waiting for you", "a approve"],
    );

    ui.presses("a");
    answer(&ui, "Approve contract", "n");
    answer(&ui, BACK, "");
    ui.sees("to approve");
    world.json(&["status", &id]).is(0, "planned", "open");
    ui.presses("a");
    eventually("the second question", || ui.screen().trim_end().ends_with("[y/N]"));
    ui.run(&["send-keys", "y", "Enter"]);
    ui.sees("is approved");
    ui.presses("Enter");

    ui.sees("r run");
    ui.presses("r");
    ui.sees("  ready");
    ui.run(&["send-keys", "Tab", "Enter"]);
    has(&ui.sees("+안녕"), &["[Diff]", "-hello", "끝"]);
    assert!(ui.run(&["capture-pane", "-p", "-e"]).contains("\x1b[38;5;1m-hello"));
    ui.presses("Tab");
    ui.sees("\nthe check speaks");

    ui.presses("g");
    answer(&ui, "Commit?", "y");
    ui.sees("is completed");
    ui.presses("Enter");
    ui.sees("[Log]");
    ui.presses("Tab");
    ui.sees("Status: **completed**");
    has(&world.record(&id), &["given at the terminal"]);
    ui.run(&["send-keys", "q", "q"]);
    has(&ui.sees("restored, exit 0"), &["is completed"]);
}

#[test]
fn a_task_is_rejected_and_a_live_run_cancelled_without_colour() {
    let world = World::with_files(&[("src/report.py", FAULTY)]);
    world.agents(&[("slow", "sleep 600")]);
    let id = world.approved(&["--agent", "slow", "--reviewer", "manual"]);
    world.json(&["run", &id, "--background"]).exits(0);
    let ui = open(&world, "NO_COLOR=1");
    has(&ui.sees("Correct the repeated operand"), &["1 running", "working"]);

    // A paste is not a run of keys, which here would cancel the run.
    ui.types("xy");
    ui.presses("j");
    ui.sees("src/report.py:2");
    let painted = regex::Regex::new(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])").unwrap();
    assert!(!painted.is_match(&ui.run(&["capture-pane", "-p", "-e"])));
    ui.presses("x");
    answer(&ui, "Say why", "on purpose");
    has(&ui.sees("Nothing worth doing"), &["1 running"]);

    ui.run(&["send-keys", "k", "x"]);
    ui.sees("Cancel run");
    ui.presses("y");
    ui.sees("0 running");
    eventually("the cancel", || world.json(&["status", &id]).at("/status") == "stopped");
}

#[test]
fn comments_on_lines_of_the_diff_are_sent_together() {
    let world = World::new();
    let worker = "{ grep -o 'src/app.txt:[0-9]: .*' || printf 'one\\ntwo\\n'; } > src/app.txt";
    world.agents(&[("worker", worker)]);
    let id = world.approved(&["--agent", "worker", "--reviewer", "manual"]);
    world.json(&["run", &id]).is(0, "ready", "open");
    let ui = open(&world, "");
    ui.sees("e revise");
    ui.run(&["send-keys", "Tab", "Enter"]);
    ui.sees("+two");
    ui.run(&["send-keys", "-N", "20", "j"]);
    ui.presses("n");
    answer(&ui, "On src/app.txt:2:", "Spell it out");
    ui.sees("1 comment so far");
    ui.run(&["send-keys", "k", "n"]);
    answer(&ui, "On src/app.txt:1:", "In capitals");
    ui.sees("2 comments so far");
    ui.presses("e");
    answer(&ui, "Enter sends 2 comments", "");
    ui.sees(BACK);
    world.json(&["status", &id, "--wait"]).is(0, "ready", "open");
    let diff = world.text(&["show", &id, "--diff"]).stdout;
    has(&diff, &["+src/app.txt:2: Spell it out", "+src/app.txt:1: In capitals"]);
}

#[test]
fn a_hunt_is_offered_when_reading_finds_nothing() {
    let world = World::with_files(&[
        ("src/a.py", "def add(a, b):\n    return a + b\n"),
        ("tests/test_a.py", "from a import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"),
    ]);
    let ui = open(&world, "");
    ui.sees("f find bugs");
    ui.presses("f");
    ui.sees("Hunt for bugs in");
}

#[test]
fn inside_an_agent_it_takes_no_consent() {
    let world = World::new();
    let id = world.plan(&[]);
    let ui = open(&world, "CODEX_THREAD_ID=1");
    ui.sees("a approve");
    ui.presses("a");
    has(&ui.sees(BACK), &["Refused inside an agent"]);
    world.json(&["status", &id]).is(0, "planned", "open");
}

#[test]
fn it_answers_while_a_scan_hangs_and_a_signal_restores_the_terminal() {
    let world = World::new();
    put_script(&world.dir.join("home/bin/git"), "sleep 600");
    let ui = open(&world, "PATH=~/bin:$PATH");
    ui.sees("Reading the project…");
    ui.presses("?");
    ui.sees("Scan the projects again");

    let pid = std::fs::read_to_string(world.dir.join("home/pid")).unwrap();
    assert!(world.command("sh", &["-c", &format!("kill {pid}")]).status().unwrap().success());
    has(&ui.sees("restored, exit 130"), &["before"]);
}

#[test]
fn it_explains_an_empty_home_a_damaged_registry_and_a_missing_terminal() {
    let world = World::new();
    world.text(&["ui"]).exits(2).mentions("needs a terminal");
    let ui = open(&world, "cd ~;");
    ui.sees("selfdex projects add DIR");
    put(&world.home().join("project_registry.json"), "{");
    ui.sees("project_registry.json");
    for (width, height) in [("1", "1"), ("200", "3"), ("80", "24")] {
        ui.run(&["resize-window", "-x", width, "-y", height]);
    }
    // A key that arrives with a resize is read only with the next one.
    eventually("the end", || {
        ui.presses("q");
        ui.screen().contains("restored, exit 0")
    });
}
