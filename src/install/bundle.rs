//! The plugin, built into the binary, and made to point at one copy of that binary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::host::InstallTarget;
use crate::sys::text;

pub const PLUGIN: &str = "selfdex";
pub const MARKETPLACE: &str = "selfdex-local";
pub const PLUGIN_ID: &str = "selfdex@selfdex-local";
pub const PLUGIN_DIR: &str = "plugins/selfdex";
pub const SKILLS: [&str; 4] =
    ["selfdex", "selfdex-commit-gate", "selfdex-autopilot", "selfdex-bridge"];

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/plugins/selfdex");
const MARKETPLACE_FILES: [(&str, &str); 2] = [
    (".agents/plugins/marketplace.json", include_str!("../../.agents/plugins/marketplace.json")),
    (".claude-plugin/marketplace.json", include_str!("../../.claude-plugin/marketplace.json")),
];

pub type Texts = BTreeMap<PathBuf, String>;

/// The plugin's files, with paths relative to the plugin's folder. Its server and hook are started
/// by their full path, since a host's `PATH` cannot be relied on.
///
/// `key_variables` hold providers' keys. Codex passes a server only the variables that are named.
pub fn plugin(target: &InstallTarget<'_>, key_variables: &[&String]) -> Result<Texts> {
    let (mut files, binary) = (texts_under(&FILES, Path::new("")), target.binary());
    let (binary, home) = (binary.to_string_lossy(), target.context.home.dir().to_string_lossy());
    edit_json(&mut files, ".mcp.json", "/mcpServers/selfdex", |server| {
        server["command"] = json!(binary);
        server["env"] = json!({"SELFDEX_HOME": home});
        if let Value::Array(names) = &mut server["env_vars"] {
            names.extend(key_variables.iter().map(|name| json!(name)));
        }
    })?;
    edit_json(&mut files, ".claude-plugin/plugin.json", "/mcpServers/selfdex", |server| {
        server["command"] = json!(binary);
        server["env"]["SELFDEX_HOME"] = json!(home);
    })?;
    let program = format!("SELFDEX_HOME={} {}", text::shell_word(&home), text::shell_word(&binary));
    for file in ["hooks/hooks.json", "claude/hooks.json"] {
        edit_json(&mut files, file, "/hooks", |hooks| point_at(hooks, &program))?;
    }
    Ok(files)
}

/// Gives each hook's command line another program in place of a bare `selfdex`.
fn point_at(hooks: &mut Value, program: &str) {
    match hooks {
        Value::String(line) if line.starts_with("selfdex ") => {
            line.replace_range(..PLUGIN.len(), program)
        }
        Value::Array(items) => items.iter_mut().for_each(|item| point_at(item, program)),
        Value::Object(fields) => fields.values_mut().for_each(|field| point_at(field, program)),
        _ => {}
    }
}

/// The names of the `/selfdex:` commands.
pub fn claude_commands() -> impl Iterator<Item = &'static str> {
    let files = FILES.get_dir("claude/commands").into_iter().flat_map(Dir::files);
    files.filter_map(|file| file.path().file_stem()?.to_str())
}

/// A local marketplace that holds the plugin.
pub fn marketplace(plugin: &Texts) -> Texts {
    let files = plugin.iter().map(|(path, text)| (Path::new(PLUGIN_DIR).join(path), text.clone()));
    files.chain(MARKETPLACE_FILES.map(|(path, text)| (path.into(), text.to_owned()))).collect()
}

/// The main skill alone. Only a skill outside any plugin answers to a bare `$selfdex`.
pub fn global_skill() -> Texts {
    texts_under(&FILES, Path::new("skills/selfdex"))
}

fn texts_under(dir: &Dir<'_>, prefix: &Path) -> Texts {
    let own = dir.files().filter_map(|file| {
        let path = file.path().strip_prefix(prefix).ok()?;
        Some((path.to_owned(), String::from_utf8_lossy(file.contents()).into_owned()))
    });
    own.chain(dir.dirs().flat_map(|dir| texts_under(dir, prefix))).collect()
}

/// Edits one value of a JSON file. The formats are the host's and we know little of them, so they
/// stay untyped.
fn edit_json(
    files: &mut Texts,
    name: &str,
    pointer: &str,
    change: impl FnOnce(&mut Value),
) -> Result<()> {
    let text =
        files.get_mut(Path::new(name)).with_context(|| format!("the plugin lacks {name}"))?;
    let mut document: Value = serde_json::from_str(text)?;
    change(document.pointer_mut(pointer).with_context(|| format!("{name} lacks {pointer}"))?);
    *text = serde_json::to_string_pretty(&document)? + "\n";
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugin_has_the_binarys_version_and_no_dead_link() {
        let files = texts_under(&FILES, Path::new(""));
        for name in [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"] {
            let manifest: Value = serde_json::from_str(&files[Path::new(name)]).unwrap();
            assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
        }

        for skill in SKILLS.map(|name| Path::new("skills").join(name)) {
            let links = Vec::from_iter(files[&skill.join("SKILL.md")].split("](").skip(1));
            assert!(!links.is_empty());
            for link in links {
                assert!(files.contains_key(&skill.join(link.split(')').next().unwrap())), "{link}");
            }
        }
    }
}
