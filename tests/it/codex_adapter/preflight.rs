//! What is found out before a run starts.

use selfdex::agent::FailureKind;
use selfdex::sys::Problem;

use super::*;
use crate::support::netns::isolated;

fn preflight(bench: &Bench) -> anyhow::Result<()> {
    agent::preflight(&bench.agent, &bench.env, &bench.stop)
}

#[track_caller]
pub fn assert_problem(bench: &Bench, cause: &str, next_step: &str) {
    let problem: Problem = preflight(bench).unwrap_err().downcast().unwrap();
    assert_contains(&problem.cause, cause);
    assert_contains(&problem.next_step, next_step);
}

#[test]
fn a_custom_provider_needs_its_key_and_no_account() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.configure("model_providers.scripted.env_key = 'LLM_KEY'");
        assert_problem(&bench, "LLM_KEY, which is not set", "Export LLM_KEY");

        bench.set("LLM_KEY", "made-up");
        preflight(&bench).unwrap();
        assert!(bench.model.calls().is_empty());
    });
}

#[test]
fn the_default_provider_needs_an_account() {
    isolated(|| {
        let bench = Bench::new();
        bench.put("codex/config.toml", codex::OFFLINE);
        assert_problem(&bench, "not signed in", "codex login");

        bench.put("codex/auth.json", r#"{"OPENAI_API_KEY": "made-up"}"#);
        preflight(&bench).unwrap();
    });
}

#[test]
fn a_missing_codex_matters_only_to_codex() {
    let mut bench = Bench::new();
    bench.set("PATH", bench.path("home"));
    assert_problem(&bench, "not on PATH", "npm install");
    assert_contains(&bench.failure().message, "not on PATH");

    bench.agent = Agent::Manual;
    preflight(&bench).unwrap();
}

#[test]
fn a_broken_config_is_named_with_its_line() {
    isolated(|| {
        let bench = Bench::new();
        bench.put("codex/config.toml", "\nmodel = = 1");
        assert_problem(&bench, "config.toml:2", "config.toml");
        assert_contains(&bench.failure().message, "config.toml:2");
    });
}

#[test]
fn without_a_sandbox_no_model_is_called() {
    isolated(|| {
        let mut bench = Bench::new();
        let real = codex::bin_dir().join("../codex-resources/bwrap");
        let help = format!("case $1 in --help | --version) exec '{}' $1; esac", real.display());
        bench.install("bwrap", &format!("{help}\necho no namespaces here >&2; exit 1"));

        assert_problem(&bench, "no namespaces here", "bubblewrap");
        assert_eq!(bench.failure().kind, FailureKind::Sandbox);
        assert!(bench.model.calls().is_empty());
    });
}
