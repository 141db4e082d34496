//! The pinned Gemini CLI.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use selfdex::sys::Env;
use serde_json::json;

use super::model::Model;
use super::pinned::Pinned;
use super::world::{World, put};

pub const PINNED: Pinned = Pinned {
    program: "gemini",
    package: "@google/gemini-cli",
    version: "0.72.0",
    native: false,
    arrange,
};

pub const KEY: &str = "made-up-gemini-key";
pub const MODEL: &str = "gemini-2.5-pro";

fn arrange(prefix: &Path) -> Option<PathBuf> {
    fs::create_dir(prefix.join("bin")).unwrap();
    symlink("../node_modules/.bin/gemini", prefix.join("bin/gemini")).unwrap();
    Some(prefix.to_owned())
}

impl World {
    /// Puts the Gemini CLI on `PATH`, aimed at the model, with all calling home turned off.
    pub fn add_gemini(&mut self, model: &Model) {
        let node = Env::capture().find_program("node").unwrap();
        self.add_to_path(&PINNED.bin_dir());
        self.add_to_path(node.parent().unwrap());
        self.env.extend([
            ("GEMINI_API_KEY", KEY.into()),
            ("GOOGLE_GEMINI_BASE_URL", model.origin().into()),
        ]);
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            // With no model named, it asks a small one which to use.
            "model": {"name": MODEL},
            "general": {
                "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1,
            },
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
        });
        let file = self.dir.join("home/.gemini/settings.json");
        put(&file, &settings.to_string());
    }
}
