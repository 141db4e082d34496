//! The pinned Codex.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use selfdex::sys::{ChildEvent, Cmd, Env, Lock};
use serde_json::Value;

use super::model::Model;
use super::pinned::{Pinned, list};

pub const PINNED: Pinned = Pinned {
    program: "codex",
    package: "@openai/codex",
    version: "0.177.4",
    native: true,
    arrange,
};

/// Turns off everything for which Codex would call home.
pub const OFFLINE: &str = "\
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.remote_plugin = false
features.apps = false
features.daemon_auto_start = false
features.daemon_updates = false
";

/// The folder that holds the native `codex`. Its bubblewrap is found from there.
pub fn bin_dir() -> &'static Path {
    static DIR: LazyLock<PathBuf> = LazyLock::new(|| PINNED.bin_dir());
    &DIR
}

/// A value for `PATH` with Codex and the system's programs on it.
pub fn search_path() -> OsString {
    std::env::join_paths([bin_dir(), Path::new("/usr/bin"), Path::new("/bin")]).unwrap()
}

/// Writes a `config.toml` that aims Codex at the model. `extra` is more TOML, from the top level.
pub fn write_config(codex_home: &Path, model: &Model, extra: &str) {
    let url = model.url();
    let config = format!(
        r#"{OFFLINE}
model_provider = "scripted"
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "{url}"
model_providers.scripted.wire_api = "responses"
model_providers.scripted.request_max_retries = 0
model_providers.scripted.stream_max_retries = 0
{extra}
"#
    );
    fs::create_dir_all(codex_home).unwrap();
    fs::write(codex_home.join("config.toml"), config).unwrap();
}

/// As [`write_config`], for a Codex that loads plugins. It then also wants to fetch OpenAI's
/// marketplace, which no setting turns off; that waits for as long as the returned lock is held.
#[must_use]
pub fn write_host_config(codex_home: &Path, model: &Model, extra: &str) -> Lock {
    write_config(codex_home, model, &format!("chatgpt_base_url = '{}'\n{extra}", model.url()));
    let path = codex_home.join("config.toml");
    let config = fs::read_to_string(&path).unwrap();
    fs::write(path, config.replace("features.plugins = false\n", "")).unwrap();
    Lock::wait(&codex_home.join(".tmp/plugins.sync.lock")).unwrap()
}

/// The settings by which a user trusts all their hooks. Only Codex knows the hashes.
pub fn trust_in_hooks(dir: &Path, env: &Env) -> String {
    let requests = r#"{"id":1,"method":"initialize","params":{"clientInfo":{"name":"t","version":"0"}}}
        {"id":2,"method":"hooks/list","params":{}}
    "#;
    let server = Cmd::new("codex", dir, env).arg("app-server");
    let mut server = server.input(requests).spawn().unwrap();
    let mut printed = Vec::new();
    loop {
        match server.tick().unwrap() {
            ChildEvent::Stdout(bytes) => printed.extend(bytes),
            ChildEvent::Stderr(_) => {}
            ChildEvent::Exit(exit) => panic!("Codex listed no hooks: {exit}"),
        }
        let messages = serde_json::Deserializer::from_slice(&printed).into_iter::<Value>();
        if let Some(reply) = messages.map_while(Result::ok).find(|message| message["id"] == 2) {
            let trust = |hook: &Value| {
                let (key, hash) = (&hook["key"], &hook["currentHash"]);
                format!("hooks.state.{key}.trusted_hash = {hash}\n")
            };
            let hooks = reply["result"]["data"][0]["hooks"].as_array().unwrap();
            return hooks.iter().map(trust).collect();
        }
    }
}

fn arrange(prefix: &Path) -> Option<PathBuf> {
    list(prefix.join("node_modules/@openai"))
        .into_iter()
        .flat_map(|package| list(package.join("vendor")))
        .find(|target| target.join("bin/codex").is_file())
}
