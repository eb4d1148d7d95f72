//! `grow`: new tests for the mutants that the original lets live.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written, label};
use crate::{
    base::{
        failure::{Cause, Failure},
        yaml::Label,
    },
    java::{Source, Suite},
    methods::strengthen::Growing,
    subjects::SourceNeed,
};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "GrowSettings")]
pub struct Settings {
    name: Option<Label>,
}

impl Written for Settings {
    const COLUMNS: &[&str] = &["tests_added"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        // The source gives the constants and the methods to call.
        let needs = Needs {
            source: SourceNeed::IfPublished,
            mutation_runs: 8,
            ..Needs::ONLY_THE_ORIGINAL
        };
        let (label, identity) = (label(&self.name, "grow"), json!({"Grow": self}));
        Ok(vec![Planned::new(label, identity, needs, move |_| {
            Ok(self.clone())
        })])
    }
}

impl Approach for Settings {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let Ok(source) = Source::parse_valid(&task.original().suite.text) else {
            let why = "the original suite does not parse";
            return Ok(Err(Failure::new(Cause::NoOriginal, why)));
        };
        let suite = Suite::of(&source);
        let original = task.examine(&suite, task.original())?;
        let (text, added) = Growing::of(&original, task.subject.source.as_deref())?;
        notes.set("tests_added", added);
        Ok(Ok(task.rewritten(text)))
    }
}
