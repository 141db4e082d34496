//! The slices that the explorer proposes for a task.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::claims::{list, writable};
use crate::agent::strict_object;
use crate::contract::Material;
use crate::plan::sources::ProjectIndex;
use crate::store::{TaskSlice, Tasks};
use crate::sys::Problem;

#[derive(Deserialize)]
pub struct Split {
    slices: Vec<TaskSlice>,
    #[serde(default)]
    pub questions: Vec<String>,
}

impl Split {
    pub fn schema() -> Value {
        let text = json!({"type": "string"});
        let texts = list(&text);
        let slice = strict_object(json!({
            "name": text, "task": text, "write": texts, "checks": texts, "signatures": texts, "after": texts,
        }));
        strict_object(json!({"slices": list(&slice), "questions": texts}))
    }

    /// Checks the slices. A model may not choose an agent, or a path that is closed to changes.
    pub fn confirm(self, title: &str, index: &ProjectIndex<'_>) -> Result<Tasks> {
        let confirm = |slice: TaskSlice| -> Result<TaskSlice, String> {
            let write = slice.write.iter().map(|entry| writable(entry, index));
            Ok(TaskSlice {
                write: write.collect::<Result<_, _>>()?,
                task: Material::visible(&slice.task),
                agent: None,
                ..slice
            })
        };
        let slices = self.slices.into_iter().map(confirm).collect::<Result<_, _>>();
        let slices = slices.map_err(|why| {
            let cause = format!("the explorer's slices cannot be used: {why}");
            Problem::new(cause, "Try again, with `--allow ZONE` if the task needs one.")
        })?;
        Ok(Tasks::new(title.to_owned(), slices))
    }
}
