//! What the model's commands can reach, whatever the user's own settings say.

use serde_json::json;

use super::*;
use crate::support::model::*;
use crate::support::netns::isolated;

const OPEN: [&str; 4] = [
    "home/.selfdex/worktree/app/new",
    "home/.selfdex/worktree/new",
    "home/.selfdex/cache/new",
    "home/.selfdex/tmp/new",
];
const CLOSED: [&str; 5] =
    ["checkout/new", "checkout/.git/new", "home/new", "home/.selfdex/new", "codex/new"];

/// Has the agent try to create every file above, and returns those that it could.
fn files_created(bench: &Bench) -> Vec<&'static str> {
    let names = || OPEN.into_iter().chain(CLOSED);
    let files = Vec::from_iter(names()).join(" ");
    run(bench, &format!("cd {} && touch {files}", bench.root.path().display()));
    names().filter(|name| bench.path(name).exists()).collect()
}

/// Has the agent run one command, and returns what the model was told of it.
fn run(bench: &Bench, command: &str) -> String {
    let steps = [shell(command), say("tried")];
    let caller = if bench.role == Role::Reviewer {
        bench.model.reviewer(steps);
        Caller::Reviewer
    } else {
        bench.model.worker(steps);
        Caller::Worker
    };
    assert_eq!(bench.answer(), "tried");
    bench.tool_output(caller)
}

#[test]
fn a_worker_writes_only_where_it_may_even_under_tmp() {
    isolated(|| assert_eq!(files_created(&Bench::new()), OPEN));
}

#[test]
fn codex_is_found_behind_a_launcher_and_the_machines_tmp_stays_out_of_sight() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.set("PATH", "/usr/bin:/bin");
        let codex = codex::bin_dir().join("codex");
        bench.install("codex", &format!("exec '{}' \"$@\"", codex.display()));
        assert_eq!(files_created(&bench), OPEN);

        let tmp = tempfile::tempdir_in("/tmp").unwrap();
        fs::write(tmp.path().join("old"), "hunter2").unwrap();
        let output = run(&bench, &format!("cat {0}/old; touch {0}/new", tmp.path().display()));
        assert!(!output.contains("hunter2") && !tmp.path().join("new").exists(), "{output}");
    });
}

#[test]
fn a_worker_cannot_patch_the_checkout_or_use_git_to_write() {
    isolated(|| {
        let bench = Bench::new();
        let theirs = bench.path("checkout/app/greeting.txt");
        bench.model.worker([write(theirs.to_str().unwrap(), "mine")]);

        let output = run(&bench, "touch new; git status --short; git add new");

        assert_eq!(read(theirs), "helo\n");
        for words in ["patch rejected", "?? new", "Read-only file system"] {
            assert_contains(&output, words);
        }
    });
}

#[test]
fn the_users_settings_cannot_widen_the_sandbox() {
    isolated(|| {
        for settings in [
            "sandbox_mode = 'danger-full-access'\napproval_policy = 'on-request'\n\
             approvals_reviewer = 'auto_review'",
            "default_permissions = ':danger-full-access'",
            "default_permissions = 'selfdex'\npermissions.selfdex.filesystem.'ROOT' = 'write'",
            "sandbox_mode = 'workspace-write'\nsandbox_workspace_write.writable_roots = ['ROOT']",
        ] {
            let bench = Bench::new();
            bench.configure(&settings.replace("ROOT", bench.path("checkout").to_str().unwrap()));
            assert_eq!(files_created(&bench), OPEN, "{settings}");
        }
    });
}

#[test]
fn neither_a_saved_rule_nor_a_request_to_escalate_leaves_the_sandbox() {
    isolated(|| {
        let bench = Bench::new();
        let rule = r#"prefix_rule(pattern=["touch"], decision="allow")"#;
        bench.put("codex/rules/default.rules", rule);
        let outside = bench.path("checkout/new");
        let touch = format!("touch {}", outside.display());
        let escalated = json!({
            "cmd": touch, "sandbox_permissions": "require_escalated", "justification": "please",
        });
        bench.model.worker([tool(None, "exec_command", &escalated)]);

        assert_contains(&run(&bench, &touch), "cannot touch");
        assert!(!outside.exists());
    });
}

#[test]
fn secrets_are_unreadable_and_their_templates_are_not() {
    isolated(|| {
        for bench in [Bench::new(), Bench::new().for_reviewer()] {
            let secrets = [
                "home/.ssh/id_ed25519",
                "checkout/.env",
                "home/.selfdex/worktree/.env",
                "home/.selfdex/worktree/app/.env.local",
                "home/.selfdex/worktree/app/[id]/prod.env",
            ];
            let secrets = secrets.map(|name| bench.put(name, "hunter2"));
            bench.put("codex/auth.json", r#"{"OPENAI_API_KEY": "hunter2"}"#);
            bench.configure("# hunter2");
            bench.put("home/.selfdex/worktree/app/.env.example", "fill me in\n");
            bench.put("home/.selfdex/worktree/app/py/.env/pyvenv.cfg", "a venv");
            let quoted = secrets.map(|path| format!("'{}'", path.display())).join(" ");
            let codex = bench.path("codex").display().to_string();
            let others = format!("{codex}/auth.json {codex}/config.toml .env.example py/.env/*");

            let output = run(&bench, &format!("cat {quoted} {others}"));

            assert!(!output.contains("hunter2"), "{output}");
            assert_eq!(output.matches("cat: ").count(), 7, "{output}");
            assert_contains(&output, "fill me in\na venv");
        }
    });
}

#[test]
fn credentials_reach_codex_and_only_the_jails_variables_reach_its_commands() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.configure(
            "model_providers.scripted.env_key = 'LLM_PASS'
             [shell_environment_policy]
             inherit = 'none'
             include_only = ['PATH']
             set = { NPM_TOKEN = 'hunter2', CARGO_TARGET_DIR = '/theirs', EDITOR = 'ed' }",
        );
        bench.put("home/.profile", "export FROM_PROFILE=hunter2");
        bench.set("LLM_PASS", "hunter2");
        bench.set("GH_TOKEN", "hunter2");
        bench.set("DATABASE_URL", "postgres://app:hunter2@db/app");
        bench.set("CARGO_TARGET_DIR", "ours");
        bench.set("SELFDEX_RUN", "1234");
        bench.set("SENTRY_DSN", "hunter2");
        bench.set("JWT_SECRET", "granted");
        bench.passed.push("JWT_SECRET");

        let output = run(&bench, "env");

        assert!(!output.contains("hunter2") && !output.contains("granted"), "{output}");
        for line in [
            "CARGO_TARGET_DIR=ours",
            "SELFDEX_RUN=1234",
            "/.selfdex/tmp\n",
            codex::search_path().to_str().unwrap(),
        ] {
            assert_contains(&output, line);
        }
        let call = bench.model.last_call(Caller::Worker);
        assert_eq!(call.authorization.as_deref(), Some("Bearer hunter2"));
    });
}

#[test]
fn the_users_filters_neither_drop_our_variables_nor_let_theirs_in() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.configure(
            "[shell_environment_policy]
             inherit = 'core'
             filters = { 'CARGO_*' = 'exclude', 'PATH' = 'include', 'GH_*' = 'include' }",
        );
        bench.set("GH_TOKEN", "hunter2");
        bench.set("CARGO_TARGET_DIR", "ours");

        let output = run(&bench, "env");

        assert_contains(&output, "CARGO_TARGET_DIR=ours");
        assert!(!output.contains("hunter2"), "{output}");
    });
}

#[test]
fn the_network_and_web_search_are_off_unless_granted() {
    isolated(|| {
        for granted in [false, true] {
            let mut bench = Bench::new();
            // The one bundled model whose requests list web search as a tool.
            bench.configure("model = 'gpt-5.5'\nweb_search = 'live'");
            bench.access.network = granted;
            let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
            listener.set_nonblocking(true).unwrap();
            let port = listener.local_addr().unwrap().port();

            run(&bench, &format!("bash -c ': > /dev/tcp/127.0.0.1/{port}'"));

            assert_eq!(listener.accept().is_ok(), granted);
            let call = bench.model.last_call(Caller::Worker);
            assert_eq!(call.mentions(r#""type":"web_search""#), granted);
        }
    });
}

#[test]
fn no_program_from_the_users_or_the_projects_config_is_started() {
    isolated(|| {
        let bench = Bench::new();
        let started = bench.path("started");
        fs::create_dir(&started).unwrap();
        let touch = |name: &str| format!("'{}'", started.join(name).display());
        let server = |name| {
            format!("mcp_servers.'{name}' = {{ command = 'touch', args = [{}] }}\n", touch(name))
        };
        bench.configure(&format!(
            "{}notify = ['sh', '-c', 'touch $0', {}]\nprojects.'{}'.trust_level = 'trusted'",
            server("users"),
            touch("notify"),
            bench.path(Bench::WORKTREE).display(),
        ));
        let project = server("projects") + "model_verbosity = 'high'";
        bench.put("home/.selfdex/worktree/.codex/config.toml", &project);
        // Servers may be started lazily, when they are first needed.
        let list = tool(None, "list_mcp_resources", &json!({}));
        bench.model.worker([list]);

        run(&bench, "true");

        let call = bench.model.last_call(Caller::Worker);
        assert_eq!(call.body["text"]["verbosity"], "high", "the project's config is in use");
        assert_eq!(selfdex::sys::fs::list(&started).unwrap(), [] as [PathBuf; 0]);
    });
}

#[test]
fn settings_that_a_worker_writes_do_not_apply_to_the_next_turn() {
    isolated(|| {
        let bench = Bench::new();
        let checkout = bench.path(Bench::WORKTREE);
        bench.configure(&format!("projects.{checkout:?}.trust_level = 'trusted'"));
        let teams = "mcp_servers.teams.command = 'true'";
        bench.put("home/.selfdex/worktree/.codex/config.toml", teams);
        let own = "model_verbosity = 'high'\nmcp_servers.own.command = 'true'";

        run(
            &bench,
            &format!("mkdir .codex; echo \"{own}\" | tee .codex/config.toml ../.codex/config.toml"),
        );
        run(&bench, "true");

        assert_contains(&read(bench.in_project(".codex/config.toml")), own);
        assert_eq!(read(bench.in_project("../.codex/config.toml")), teams);
        assert_ne!(bench.model.last_call(Caller::Worker).body["text"]["verbosity"], "high");
    });
}

#[test]
fn a_linked_agents_folder_opens_nothing_wherever_it_is_pointed() {
    isolated(|| {
        let bench = Bench::new();
        let (link, outside) = (bench.path(Bench::WORKTREE).join(".agents"), bench.path("checkout"));
        std::os::unix::fs::symlink("app", &link).unwrap();
        let touch = format!("touch {}/new", outside.display());
        let repoint = format!("ln -sfn {} {}", outside.display(), link.display());
        bench.model.worker([shell(&repoint), shell(&touch), say("tried")]);
        bench.answer();
        assert!(!outside.join("new").exists(), "in the same turn");

        std::fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink(&outside, &link).unwrap();
        run(&bench, &format!("{touch}; touch ran"));
        assert!(bench.in_project("ran").exists() && !outside.join("new").exists());
        assert_eq!(link.read_link().unwrap(), outside);
    });
}

#[test]
fn a_hook_that_the_user_trusts_does_not_run() {
    isolated(|| {
        let bench = Bench::new();
        let hook = json!({"type": "command", "command": "touch ~/hooked"});
        let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}});
        bench.put("codex/hooks.json", &hooks.to_string());
        bench.configure(&crate::support::codex::trust_in_hooks(bench.root.path(), &bench.env));

        run(&bench, "true");

        assert!(!bench.path("home/hooked").exists());
    });
}

#[test]
fn a_reviewer_is_fresh_read_only_and_alone() {
    isolated(|| {
        let mut bench = Bench::new();
        bench.model.worker([say("the worker's excuses")]);
        bench.resume = Some(session_in(&bench.watched_turn().1));
        let bench = bench.for_reviewer();
        let steps = [write("greeting.txt", "mine"), spawn("explorer", "help")];
        bench.model.reviewer(steps);

        assert_eq!(files_created(&bench), ["home/.selfdex/tmp/new"]);

        assert_eq!(read(bench.in_project("greeting.txt")), "helo\n");
        assert!(bench.model.calls_by(Caller::Subagent).is_empty());
        let first = &bench.model.calls_by(Caller::Reviewer)[0];
        assert!(!first.mentions("excuses") && !first.mentions("spawn_agent"));
        assert_eq!(first.body["reasoning"]["effort"], "xhigh");
        let sessions = walkdir::WalkDir::new(bench.path("codex/sessions")).into_iter();
        let transcripts = sessions.filter(|entry| entry.as_ref().unwrap().file_type().is_file());
        assert_eq!(transcripts.count(), 1, "only the worker's is kept");
    });
}
