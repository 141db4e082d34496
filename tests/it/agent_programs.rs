//! Claude Code and the Gemini CLI as workers and reviewers.

use std::fs;

use crate::support::model::{Caller, Model, Program, say, write};
use crate::support::netns::isolated;
use crate::support::world::{Said, World};

#[test]
fn the_scripted_model_drives_each_program() {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        world.add_claude(&model);
        world.add_gemini(&model);
        let gemini = ["-p", "Hi", "--skip-trust", "--approval-mode", "auto_edit"];
        for (program, mut command) in [
            (Program::Claude, world.claude("Hi")),
            (Program::Gemini, world.command("gemini", &gemini)),
        ] {
            let name = format!("{program:?}.txt");
            model.host([write(&name, "new\n"), say("Written.")]);
            Said::of(&mut command).exits(0).mentions("Written.");
            let written = fs::read_to_string(world.project.join(name));
            assert_eq!(written.unwrap(), "new\n");
            let call = model.last_call(Caller::Host);
            assert_eq!((call.program, call.tool_outputs().len()), (program, 1));
            assert!(call.prompt().contains("Hi"));
        }
    });
}
