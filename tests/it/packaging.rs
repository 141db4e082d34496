//! What is shipped: the npm packages, and the licences of what is linked in.

use std::fs;
use std::path::Path;
use std::process::Command;

use selfdex::sys::Env;
use serde_json::Value;

use crate::support::codex;
use crate::support::model::Model;
use crate::support::netns::isolated;
use crate::support::world::{Said, World, has};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
fn npx_installs_a_plugin_that_outlasts_its_cache() {
    isolated(|| {
        let (mut world, model) = (World::new(), Model::start());
        let _offline = codex::write_host_config(&world.dir.join("home/.codex"), &model, "");
        for program in ["node", "npm"] {
            let found = Env::capture().find_program(program).unwrap();
            world
                .env
                .get_mut("PATH")
                .unwrap()
                .push(format!(":{}", found.parent().unwrap().display()));
        }
        world.env.insert("npm_config_offline", "true".into());
        world.env.insert("npm_config_update_notifier", "false".into());
        let binary = world.dir.join("stripped");
        Said::of(world.command("strip", &[env!("CARGO_BIN_EXE_selfdex"), "-o"]).arg(&binary))
            .exits(0);
        let packed = Said::of(
            world
                .command(Path::new(TOP).join("packaging/pack-npm"), &[])
                .args([&world.dir, &binary]),
        )
        .exits(0);
        let tarballs = Vec::from_iter(
            packed
                .stdout
                .lines()
                .map(|name| format!("--package={}", world.dir.join(name).display())),
        );
        let npx = |tarballs: &[String], args: &[&str]| {
            Said::of(world.command("npx", &["--yes"]).args(tarballs).arg("selfdex").args(args))
        };

        npx(&tarballs[..1], &["--version"]).exits(2).mentions("no Selfdex binary");
        npx(&tarballs, &["install", "--yes", "--host", "codex"]).exits(0);

        fs::remove_dir_all(world.dir.join("home/.npm")).unwrap();
        let doctor = Said::of(
            &mut world.command(&binary, &["doctor", "--host", "codex", "--format", "json"]),
        )
        .exits(0)
        .at("/checks");
        let server = doctor.as_array().unwrap().iter().find(|check| check["id"] == "mcp").unwrap();
        assert_eq!(server["status"], "pass");
    });
}

#[test]
fn the_npm_packages_have_the_binarys_version() {
    let manifest: Value =
        serde_json::from_str(include_str!("../../packaging/npm/package.json")).unwrap();
    let platforms = manifest["optionalDependencies"].as_object().unwrap().values();
    assert_eq!(Vec::from_iter(platforms.chain([&manifest["version"]])), [VERSION; 5]);
}

#[test]
fn every_dependency_has_a_permissive_licence() {
    const ALLOWED: [&str; 8] = [
        "MIT",
        "Apache-2.0",
        "BSD-2-Clause",
        "BSD-3-Clause",
        "ISC",
        "Zlib",
        "Unicode-3.0",
        "CDLA-Permissive-2.0",
    ];
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--frozen", "--edges=normal", "--prefix=none", "--format={l}|{p}"])
        .current_dir(TOP);
    let listed = Said::of(&mut tree).exits(0).stdout;
    has(&listed, &["|git2 v"]);
    let is_allowed =
        |choice: &str| choice.split([' ', '/', '(', ')']).any(|licence| ALLOWED.contains(&licence));
    let others = listed
        .lines()
        .filter(|line| !line.split('|').next().unwrap().split(" AND ").all(is_allowed));
    assert_eq!(Vec::from_iter(others), [""; 0]);
}
