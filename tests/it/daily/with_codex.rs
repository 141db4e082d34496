//! How many commands and answers a task takes, at a real terminal and with the real Codex.

use serde_json::json;

use super::{file_at, message_of};
use crate::support::codex;
use crate::support::model::{Caller, Model, Step, answer, approve, done, needs, shell, write};
use crate::support::netns::isolated;
use crate::support::terminal::Terminal;
use crate::support::world::{CHECK, World, has};

const URLS: &str =
    "def with_base(path, base):\n    return path if path.startswith(base) else base + path\n";
const TESTS: &str = "import unittest\n\nfrom urls import with_base\n\n\nclass Urls(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(with_base('/a', '/b'), '/b/a')\n";
const NEW_TEST: &str =
    "\n    def test_prefix(self):\n        self.assertEqual(with_base('/b-x', '/b'), '/b/b-x')\n";

fn scenario(files: &[(&str, &str)], test: impl FnOnce(&World, &Model)) {
    isolated(|| {
        let (world, model) = (World::with_files(files), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        let checkout = world.checkout();
        test(&world, &model);
        world.gained_only_commits_since(&checkout);
    });
}

fn greet(words: &str) -> [Step; 2] {
    [write("src/app.txt", words), done("Greeted.")]
}

/// Starts a task on `src`, and approves it.
fn begin(world: &World, flags: &[&str]) -> Terminal {
    let args = [&["run", "Greet the world", "--write", "src", "--check", CHECK], flags].concat();
    let mut person = Terminal::start(world.selfdex(&args));
    person.answers("Approve contract", "y");
    person
}

fn only_branch(world: &World) -> String {
    world.git(&["for-each-ref", "--format=%(refname:short)", "refs/heads/selfdex"])
}

#[test]
fn a_one_sentence_fix_takes_one_command_and_two_answers() {
    scenario(&[("src/urls.py", URLS), ("tests/test_urls.py", TESTS)], |world, model| {
        let report = json!({
            "status": "done", "summary": "Compared whole segments.", "subject": "fix: match a base by whole segments",
            "not_done": ["I could NOT run the tests"], "risks": ["A base with a trailing slash"],
        });
        model.worker([
            write("src/urls.py", &URLS.replace("(base)", "(base + '/')")),
            write("tests/test_urls.py", &format!("{TESTS}{NEW_TEST}")),
            answer(report),
        ]);
        model.reviewer([approve()]);
        let mut person = Terminal::start(world.selfdex(&["run", "with_base treats /b-x as /b"]));
        let approval = person.answers("Approve contract", "y");
        has(&approval, &["src/urls.py", "tests/", "repair"]);
        let screen = &approval[approval.find("with_base treats").unwrap()..];
        assert!(screen.lines().count() <= 24, "{screen}");

        let gate = person.answers("Commit?", "y");
        let place = |words: &str| gate.rfind(words).unwrap_or_else(|| panic!("{words}: {gate}"));
        assert!(place("own word") < place("I could NOT run the tests"));
        assert!(place("A base with a trailing slash") < place("src/urls.py"));
        assert_eq!(person.exit_code(), 0);
        has(
            &message_of(world, &only_branch(world)),
            &["fix: match a base by whole segments\n\nwith_base treats /b-x as /b"],
        );
    });
}

#[test]
fn an_unforeseen_dependency_takes_one_more_answer_and_no_more_setup() {
    scenario(&[("requirements.txt", "")], |world, model| {
        let wanted = json!({"write": ["requirements.txt", "README.md"]});
        model.worker([write("src/app.txt", "hello, world"), needs("It takes a library.", wanted)]);
        model.worker([
            write("requirements.txt", "greeter\n"),
            shell("cat build/setups"),
            done("Added."),
        ]);
        model.reviewer([approve()]);
        let mut person = begin(world, &["--setup", "mkdir -p build; echo ran >> build/setups"]);
        let question =
            "The agent needs README.md, requirements.txt and the dependencies zone. Allow?";
        has(&person.answers(question, "y"), &["It takes a library."]);
        let work = person.answers("Commit?", "y");
        assert_eq!(person.exit_code(), 0);

        assert!(!work.contains("baseline"), "{work}");
        let thread = model.last_call(Caller::Worker);
        assert!(thread.mentions("It takes a library."));
        assert_eq!(thread.tool_outputs().last().unwrap().matches("ran").count(), 1);
        let changed = world.git(&["diff", "--name-only", "main", &only_branch(world)]);
        assert_eq!(changed, "requirements.txt\nsrc/app.txt");
    });
}

#[test]
fn three_revisions_take_no_further_command_and_no_repair() {
    scenario(&[], |world, model| {
        let wishes = ["Add a mark", "Use capitals", "Say it twice"];
        model.worker(greet("hello, world")).reviewer([approve()]);
        let mut person = begin(world, &["--repairs", "0"]);
        for wish in wishes {
            model.worker(greet(wish)).reviewer([approve()]);
            person.answers("Commit?", "r");
            person.answers("What should change?", wish);
        }
        has(&person.answers("Commit?", "y"), &wishes);
        assert_eq!(person.exit_code(), 0);

        let (worker, reviewer) =
            (model.last_call(Caller::Worker), model.last_call(Caller::Reviewer));
        assert!(worker.mentions("hello, world"), "the thread is a new one");
        let branch = only_branch(world);
        assert_eq!(file_at(world, &branch, "src/app.txt"), "Say it twice");
        let record = world.record(&world.json(&["show"]).string("/id"));
        for told in [reviewer.prompt(), message_of(world, &branch), record] {
            has(&told.to_lowercase(), &["greet the world"]);
            has(&told, &wishes);
        }
    });
}

#[test]
fn a_question_is_answered_where_it_is_shown() {
    scenario(&[], |world, model| {
        let asking = json!({"status": "blocked", "summary": "", "question": "In which language?"});
        model.worker([answer(asking)]).worker(greet("hallo, Welt")).reviewer([approve()]);
        let mut person = begin(world, &[]);
        has(&person.answers("Your answer", "German"), &["codex asks", "In which language?"]);
        person.answers("Commit?", "y");
        assert_eq!(person.exit_code(), 0);
        has(&message_of(world, &only_branch(world)), &["- In which language? German"]);
        for caller in [Caller::Worker, Caller::Reviewer] {
            has(&model.last_call(caller).prompt(), &["In which language?", "German"]);
        }
    });
}

#[test]
fn five_tasks_in_one_folder_take_one_approval_each_and_one_pass_at_the_gate() {
    scenario(&[], |world, model| {
        let edit = || shell("echo done > src/$(basename $(dirname $PWD)).txt");
        model.each_thread(Caller::Worker, [edit(), done("Added.")]);
        model.reviewer((0..5).map(|_| approve()));
        let plan = |number| {
            world.plan(&["--task", &format!("Add greeting {number}"), "--write", "src", "tests"])
        };
        let ids = Vec::from_iter((1..=5).map(plan));
        let with_ids = |command| {
            world.selfdex(&Vec::from_iter(
                [command].into_iter().chain(ids.iter().map(String::as_str)),
            ))
        };

        let mut person = Terminal::start(with_ids("approve"));
        for id in &ids {
            person.answers(&format!("Approve contract {}", &id[..12]), "y");
        }
        assert_eq!(person.exit_code(), 0);
        let mut person = Terminal::start(with_ids("run"));
        person.sees(&format!("selfdex gate {}", &ids[4][..12]));
        assert_eq!(person.exit_code(), 0);

        let mut person = Terminal::start(world.selfdex(&["gate"]));
        for number in 1..=5 {
            has(&person.answers("Commit?", "y"), &[&format!("Run {number} of 5")]);
        }
        assert_eq!(person.exit_code(), 0);
        for id in &ids {
            let branch = world.json(&["status", id]).is(0, "closed", "completed").string("/branch");
            let changed = world.git(&["diff", "--name-only", "main", &branch]);
            assert_eq!(changed, format!("src/{}-1.txt", &id[..12]));
        }
    });
}
