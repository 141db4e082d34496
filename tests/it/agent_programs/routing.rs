//! Which agent, model and effort each role gets.

use super::*;

const ROUTES: &str = "\
[roles.worker]
agent = 'claude'
model = 'claude-sonnet-5-6'
effort = 'low'
last_repair_model = 'claude-opus-5-6'

[roles.reviewer]
agent = 'codex'
model = 'careful'
effort = 'medium'
";

#[test]
fn roles_go_where_the_contract_says_and_the_last_repair_to_the_stronger_model() {
    scenario(&[], |world, model| {
        let config = world.home().join("config.toml");
        put(&config, ROUTES);
        let id = world.approved(&[]);
        put(&config, "[roles.worker]\nagent = 'gemini'\n");
        has(
            &world.text(&["show", &id]).stdout,
            &[
                "claude (claude-sonnet-5-6, low effort), which sends",
                "claude-opus-5-6 makes the last repair",
                "codex (careful, medium effort), which sends",
            ],
        );

        model.worker([done("No."), done("Still no."), greet(), done("Greeted.")]);
        model.reviewer([approve()]);
        world.json(&["run", &id]).is(0, "ready", "open");
        let calls = model.calls();
        let models = Vec::from_iter(calls.iter().map(|call| call.body["model"].as_str().unwrap()));
        let (usual, stronger) = ("claude-sonnet-5-6", "claude-opus-5-6");
        assert_eq!(models, [usual, usual, stronger, stronger, "careful"]);
        assert_eq!(calls[0].body["output_config"]["effort"], "low");
        assert_eq!(calls[4].body["reasoning"]["effort"], "medium");
        assert!(!world.record(&id).contains("same model"));
    });
}

#[test]
fn reviews_and_questions_follow_their_routes() {
    scenario(&[], |world, model| {
        let routes = "[roles.reviewer]\nagent = 'claude'\nmodel = 'claude-sonnet-5-6'\n[roles.explorer]\nagent = 'gemini'\nmodel = 'gemini-2.5-flash'\n";
        put(&world.home().join("config.toml"), routes);
        model.reviewer([object("high", "notes.txt", "The notes are wrong")]);
        world.json(&["review"]).exits(1).mentions("The notes are wrong");
        model.host([say("In src.")]);
        world.json(&["ask", "Where is the app?"]).exits(0).mentions("In src.");

        let calls = model.calls();
        assert_eq!(
            Vec::from_iter(calls.iter().map(|call| call.program)),
            [Program::Claude, Program::Gemini]
        );
        assert_eq!(calls[0].body["model"], "claude-sonnet-5-6");
        assert!(calls[1].url.contains("gemini-2.5-flash"));
    });
}

#[test]
fn a_model_never_follows_a_role_to_another_agent() {
    let world = World::new();
    let contract = |flags: &[&str]| world.text(&["show", &world.plan(flags)]).stdout;
    let flags = ["--agent", "claude", "--model", "haiku"];
    has(&contract(&flags), &["claude (haiku), which", "codex, which"]);
    let earlier = world.plan(&flags);
    assert!(!contract(&["--from", &earlier, "--agent", "gemini"]).contains("haiku"));

    put(&world.home().join("config.toml"), ROUTES);
    let other = contract(&["--agent", "gemini", "--reviewer", "claude"]);
    has(&other, &["gemini, which", "claude, which"]);
    assert!(!other.contains("5-6") && !other.contains("codex"));
    has(&contract(&["--effort", "max"]), &["claude (claude-sonnet-5-6, max effort)"]);
}

#[test]
fn a_route_that_could_not_be_followed_is_refused() {
    let world = World::new();
    for (table, cause) in [
        ("[roles.worker]\nagent = 'cloud'", "no agent called \"cloud\""),
        ("[roles.worker]\nmodel = 'opus'", "missing field `agent`"),
        ("[roles.boss]\nagent = 'codex'", "unknown variant `boss`"),
        ("[roles.worker]\nagent = 'gemini'\neffort = 'low'", "no setting for effort"),
        ("[roles.reviewer]\nagent = 'codex'\nlast_repair_model = 'x'", "only a worker repairs"),
        ("[agents.claude]\ncommand = ['mine']", "name of a built-in agent"),
    ] {
        put(&world.home().join("config.toml"), table);
        let plan = world.text(&["plan", "--task", "Greet", "--write", "src"]);
        plan.exits(2).mentions("config.toml").mentions(cause);
    }
}
