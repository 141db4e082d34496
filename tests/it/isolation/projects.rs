//! Projects with the real tools that people use, from `init` to a merged commit by the real Codex.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use super::*;
use crate::support::codex;
use crate::support::model::{Model, approve, done, shell};
use crate::support::netns::isolated;
use crate::support::pinned::{Pinned, list};
use crate::support::world::{eventually, has};

const LEFTHOOK: Pinned = Pinned {
    program: "lefthook",
    package: "lefthook",
    version: "2.3.3",
    native: true,
    arrange: whole,
};
const HUSKY: Pinned =
    Pinned { program: "husky", package: "husky", version: "9.1.7", native: false, arrange: whole };

fn whole(prefix: &Path) -> Option<PathBuf> {
    Some(prefix.to_owned())
}

/// Lets Codex make `edit`, and returns the run's id once it is ready. Selfdex is not root throughout.
fn by_codex(world: &World, edit: &str) -> String {
    let model = Model::start();
    codex::write_config(&world.dir.join("home/.codex"), &model, "");
    model.worker([shell(edit), done("Done.")]).reviewer([approve()]);
    let id = json_not_as_root(world, &["plan", "--task", "Change it", "--write", "src"])
        .exits(0)
        .string("/contract/id");
    json_not_as_root(world, &["approve", &id, "--yes"]).exits(0);
    let before = world.checkout();
    json_not_as_root(world, &["run", &id]).is(0, "ready", "open");
    world.is_untouched_since(&before);
    id
}

/// The hook refuses the word "TODO", and then lets a change without it through.
fn refuses_and_then_merges(world: &World) {
    let id = by_codex(world, "echo TODO > src/app.txt");
    let before = world.checkout();
    let gate = json_not_as_root(world, &["gate", &id, "--yes", "--merge"]);
    gate.exits(1).finds(&["commit_failed"]).mentions("src/app.txt has a TODO");
    world.is_untouched_since(&before);

    json_not_as_root(world, &["cancel", &id]).exits(0);
    let id = by_codex(world, "echo done > src/app.txt");
    json_not_as_root(world, &["gate", &id, "--yes", "--merge"]).is(0, "closed", "completed");
    assert_eq!(world.git(&["show", "main:src/app.txt"]), "done");
}

const NO_TODO: (&str, &str) = (
    "no-todo.sh",
    "for file; do ! grep -q TODO $file || { echo $file has a TODO; exit 1; }; done\n",
);

/// The package is installed from the pinned copy, as no registry can be reached.
fn with_npm_tool(tool: &Pinned, prepare: &str, config: (&str, &str)) -> World {
    let manifest = format!(
        r#"{{"name": "app", "scripts": {{"prepare": "{prepare}", "test": "sh check.sh"}}}}"#
    );
    let mut world = World::with_files(&[
        ("package.json", &manifest),
        (".gitignore", ".env\nnode_modules\n"),
        config,
        NO_TODO,
    ]);
    let node = selfdex::sys::Env::capture().find_program("node").unwrap();
    world.add_to_path(node.parent().unwrap());
    world.env.insert("npm_config_update_notifier", "false".into());
    let modules = tool.dir().join("node_modules").display().to_string();
    let setup = format!("cp -a '{modules}' . && CI= npm run prepare");
    json_not_as_root(&world, &["init", "--setup", &setup, "--read", &modules]).exits(0);
    world
}

#[test]
fn lefthook_installed_by_setup_applies_and_reaches_nobody() {
    LEFTHOOK.dir();
    isolated(|| {
        let config =
            "pre-commit:\n  commands:\n    todo:\n      run: sh no-todo.sh {staged_files}\n";
        let world = with_npm_tool(&LEFTHOOK, "lefthook install", ("lefthook.yml", config));
        refuses_and_then_merges(&world);
        assert!(!world.project.join(".git/hooks/pre-commit").exists());
    });
}

#[test]
fn husky_installed_by_setup_applies_and_reaches_nobody() {
    HUSKY.dir();
    isolated(|| {
        let world = with_npm_tool(
            &HUSKY,
            "husky",
            (".husky/pre-commit", "sh no-todo.sh $(git diff --cached --name-only)\n"),
        );
        refuses_and_then_merges(&world);
        assert!(!fs::read_to_string(world.project.join(".git/config")).unwrap().contains("husky"));
    });
}

#[test]
fn pre_commit_applies_with_the_hook_repositories_that_the_user_has_cached() {
    isolated(|| {
        let world = World::new();
        let manifest = "- {id: todo, name: todo, entry: no-todo.sh, language: script}\n";
        put(&world.dir.join("hooks/.pre-commit-hooks.yaml"), manifest);
        crate::support::world::put_script(&world.dir.join("hooks").join(NO_TODO.0), NO_TODO.1);
        world.sh("cd ../hooks; git init -q; git add -A; git commit -qm hooks; git tag v1");
        let config = format!(
            "repos:\n- repo: {}/hooks\n  rev: v1\n  hooks: [{{id: todo}}]\n",
            world.dir.display()
        );
        put(&world.project.join(".pre-commit-config.yaml"), &config);
        world.sh(
            "git add .pre-commit-config.yaml; git commit -qm 'chore: hooks' .pre-commit-config.yaml
                  pre-commit install --install-hooks; rm -rf ../hooks",
        );
        json_not_as_root(&world, &["init", "--check", "sh check.sh"]).exits(0);
        refuses_and_then_merges(&world);
    });
}

/// Debian's PostgreSQL, which ends with this value.
struct Postgres(Child);

impl Postgres {
    const PORT: &str = "5433";
    const PASSWORD: &str = "made-up-db-passw0rd";

    fn start(world: &World) -> Self {
        let bin = list("/usr/lib/postgresql".into())
            .pop()
            .expect("Debian's postgresql is installed")
            .join("bin");
        put(&world.dir.join("password"), Self::PASSWORD);
        // It refuses to run as root, and wants an account that has a name.
        let mut server = world.command(
            bubblewrap(),
            &["--unshare-user", "--uid", "65534", "--unshare-pid", "--die-with-parent"],
        );
        let script = format!(
            "cd ..; $0/initdb --no-sync -U app --pwfile password -A scram-sha-256 data && exec $0/postgres -D data -p {} -k '' -F",
            Self::PORT
        );
        server.args(["--dev-bind", "/", "/", "sh", "-c", &script]).arg(&bin);
        let server = Self(server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        let is_ready = || {
            Said::of(
                &mut world.command(bin.join("pg_isready"), &["-h", "127.0.0.1", "-p", Self::PORT]),
            )
            .code
                == 0
        };
        eventually("PostgreSQL", is_ready);
        server
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

const WEB_APP: &str = "\
import os
import psycopg2

def app(environ, start_response):
    with psycopg2.connect(os.environ['DATABASE_URL']) as db, db.cursor() as cursor:
        cursor.execute('select 40 + 2')
        start_response('200 OK', [])
        return [str(cursor.fetchone()[0]).encode()]
";

const WEB_TEST: &str = "\
import unittest
from src.web import app

class Web(unittest.TestCase):
    def test_answer(self):
        self.assertEqual(app({}, lambda *_: None), [b'42'])
";

#[test]
fn a_web_app_reaches_its_postgres_once_init_has_named_the_grants() {
    isolated(|| {
        let mut world =
            World::with_files(&[("src/web.py", WEB_APP), ("tests/test_web.py", WEB_TEST)]);
        let _database = Postgres::start(&world);
        let url =
            format!("postgres://app:{}@localhost:{}/postgres", Postgres::PASSWORD, Postgres::PORT);
        world.env.insert("DATABASE_URL", url.into());

        let init = |flags: &[&str]| json_not_as_root(&world, &[&["init", "--yes"], flags].concat());
        assert_eq!(init(&[]).exits(1).at("/next"), "selfdex init --pass-env DATABASE_URL");
        assert_eq!(
            init(&["--pass-env", "DATABASE_URL"]).exits(1).at("/next"),
            "selfdex init --pass-env DATABASE_URL --port 5433"
        );
        init(&["--port", Postgres::PORT]).exits(0);

        let id = by_codex(&world, "sed -i 's/40 + 2/6 * 7/' src/web.py");
        json_not_as_root(&world, &["gate", &id, "--yes", "--merge"])
            .is(0, "closed", "completed")
            .mentions("passed (1 test)");
        has(&world.git(&["show", "main:src/web.py"]), &["6 * 7"]);
        assert!(!written_by_selfdex(&world).contains(Postgres::PASSWORD));
    });
}
