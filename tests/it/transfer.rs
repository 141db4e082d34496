//! `selfdex transfer`, from a transcript that the real Claude Code wrote to the real Codex.

use std::fs;

use crate::support::codex;
use crate::support::model::{Caller, Model, Program, say, shell};
use crate::support::netns::isolated;
use crate::support::world::{Said, World, contents, put};

#[test]
fn codex_goes_on_from_the_conversation_without_its_secrets() {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        codex::write_config(&world.dir.join("home/.codex"), &model, "");
        world.add_claude(&model);
        world.env.insert("CLAUDE_CONFIG_DIR", world.dir.join("elsewhere").into());
        world.json(&["transfer"]).exits(2).mentions("no conversation in this folder");

        let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
        model.host([shell("cat README.md"), say("The heading is too short.")]);
        Said::of(
            &mut world
                .claude(&format!("Judge the README. Use {token} and DB_PASSWORD=correct-horse")),
        )
        .exits(0);
        let calls = model.calls().len();

        let mut from_below = world.selfdex(&["transfer", "--format=json"]);
        let first = Said::of(from_below.current_dir(world.project.join("src"))).exits(0);
        let saved = fs::read_to_string(first.string("/source")).unwrap();
        let copy = world.dir.join("saved on Windows.jsonl");
        put(&copy, &format!("\u{feff}{}{{\"type\":\"user\",\"mess", saved.replace('\n', "\r\n")));
        let second = world.json(&["transfer", "--source", copy.to_str().unwrap()]).exits(0);
        assert_eq!(first.at("/messages"), second.at("/messages"));
        assert_eq!(model.calls().len(), calls);
        assert!(contents(&world.dir.join("home/.claude")).is_empty());

        let thread = second.string("/thread_id");
        assert_eq!(second.string("/resume_command"), format!("codex resume {thread}"));
        model.host([say("Going on.")]);
        Said::of(&mut world.command("codex", &["exec", "resume", &thread, "And now?"])).exits(0);
        let call = model.last_call(Caller::Host);
        assert_eq!(call.program, Program::Codex);
        for text in ["Judge the README", "# App", "The heading is too short.", "And now?"] {
            assert!(call.mentions(text), "{text}");
        }
        assert!(!call.mentions(&token) && !call.mentions("correct-horse"));
    });
}

#[test]
fn what_is_no_transcript_is_refused() {
    let world = World::new();
    put(&world.dir.join("empty"), "");
    put(&world.dir.join("other.jsonl"), "{\"a\": 1}\n[2]\n");
    for (file, cause) in [
        ("README.md", "is not a transcript"),
        ("../empty", "holds no conversation"),
        ("../other.jsonl", "holds no conversation"),
        ("src", "cannot read src"),
        ("absent", "cannot read absent"),
    ] {
        world.json(&["transfer", "--source", file]).exits(2).mentions(cause);
    }
}
