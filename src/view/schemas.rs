//! JSON Schemas of the answers and of the files that people edit, made from their types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{AimJson, Here, Looked, Overview, PlanJson, Projects, Several, Shown, Versioned};
use crate::store::{Campaign, ConfigFile, Registry, Settings, Tasks};
use crate::{gate, init, install, job, run};

type Make = fn() -> Schema;

pub const SCHEMAS: &[(&str, Make)] = &[
    ("init", || answer::<init::Outcome>("selfdex init")),
    ("plan", || answer::<PlanJson<'_>>("selfdex plan")),
    ("leads", || answer::<AimJson<'_>>("selfdex hunt --dry-run")),
    ("run", || {
        answer::<run::Report>(
            "selfdex approve, run, hunt, verify, gate, resume, cancel, and status ID",
        )
    }),
    ("runs", || answer::<Several>("selfdex approve and run, with several ids")),
    ("show", || answer::<Shown<'_>>("selfdex show")),
    ("status", || answer::<Overview>("selfdex status")),
    ("here", || answer::<Here>("selfdex")),
    ("job", || answer::<job::Report>("selfdex review, and ask")),
    ("ci", || answer::<Looked<'_>>("selfdex ci --repo")),
    ("audit", || answer::<gate::Audit>("selfdex audit")),
    ("projects", || answer::<Projects>("selfdex projects")),
    ("doctor", || answer::<install::Diagnosis>("selfdex doctor")),
    ("error", || answer::<run::Failure>("Any command that could not run")),
    ("registry", || file::<Registry>("project_registry.json")),
    ("campaign", || file::<Campaign>("CAMPAIGN_STATE.json")),
    ("settings", || file::<Settings>(Settings::FILE)),
    ("config", || file::<ConfigFile>("config.toml")),
    ("tasks", || file::<Tasks>("A tasks file")),
];

fn answer<T: JsonSchema>(title: &str) -> Schema {
    make::<Versioned<'_, T>>(SchemaSettings::default().for_serialize(), title)
}

fn file<T: JsonSchema>(title: &str) -> Schema {
    make::<T>(SchemaSettings::default().for_deserialize(), title)
}

fn make<T: JsonSchema>(settings: SchemaSettings, title: &str) -> Schema {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), title.into());
    schema
}
