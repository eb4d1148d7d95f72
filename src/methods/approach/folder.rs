//! `folder`: rewrites that exist already, such as another tool's published output.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written, file_by_file};
use crate::{
    base::{text::Encoding, yaml::Label},
    methods::import::{Importer, Wanted},
    services::jvm::check::SuiteFiles,
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FolderSettings")]
pub struct Settings {
    name: Label,
    path: String,
    encoding: Option<Encoding>,
}

impl Written for Settings {
    const REQUIRED: Option<&str> = Some("{name: NAME, path: FOLDER}");

    fn plan(self) -> Result<Vec<Planned>, String> {
        let label = self.name.0.clone();
        let identity = json!({"Folder": self});
        Ok(vec![Planned::new(
            label,
            identity,
            Needs::ONLY_THE_ORIGINAL,
            move |document| Importer::new(&self.path, self.encoding.as_ref(), document),
        )])
    }
}

impl Approach for Importer {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let original = task.original();
        let imported = self.import(
            &Wanted {
                generator: task.generator,
                original_name: Some(&original.suite.name),
                ..Wanted::of(task.subject, task.repeat)
            },
            &task.subject.target,
        )?;
        notes.values.extend(imported.values);
        Ok(imported.outcome.map(|files| SuiteFiles {
            scaffolding: files.scaffolding.or(original.scaffolding.clone()),
            ..files
        }))
    }

    /// A pattern for files gives the whole rewrite at once. In a folder, each file has its namesake.
    fn run_on_all_files(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        if self.names_files() {
            self.run(task, notes)
        } else {
            file_by_file::run(|task, notes| self.run(task, notes), task, notes)
        }
    }

    fn importer(&self) -> Option<&Importer> {
        Some(self)
    }
}
