//! `folder`: rewrites that exist already, such as another tool's published output.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written};
use crate::{
    base::{text::Encoding, yaml::Label},
    methods::generator::folder::SuiteFolder,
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
            move |document| SuiteFolder::new(&self.path, self.encoding.as_ref(), document),
        )])
    }
}

impl Approach for SuiteFolder {
    fn run(&self, task: &Task, _: &mut Notes) -> Result<Outcome> {
        let original = task.original();
        let names = [original.suite.name.clone()];
        let found = self.find(task.subject, task.repeat, task.generator, &names)?;
        Ok(found.map(|files| SuiteFiles {
            scaffolding: files.scaffolding.or(original.scaffolding.clone()),
            ..files
        }))
    }
}
