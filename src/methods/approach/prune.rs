//! `prune`: the original without its tests that do not compile, fail or are flaky.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written, label};
use crate::{
    analysis::flakiness,
    base::{
        failure::{Cause, Failure},
        yaml::Label,
    },
    java::{Source, Suite},
    methods::prune,
};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "PruneSettings")]
pub struct Settings {
    name: Option<Label>,
}

struct Prune;

impl Written for Settings {
    const COLUMNS: &[&str] = &["pruned_not_compiling", "pruned_failing", "pruned_flaky"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        let label = label(&self.name, "prune");
        Ok(vec![Planned::new(
            label,
            json!({"Prune": self}),
            Needs::ONLY_THE_ORIGINAL,
            |_| Ok(Prune),
        )])
    }
}

impl Approach for Prune {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        // A syntax error may lie within one test, so a tree with errors will do.
        let source = match Source::parse(&task.original().suite.text) {
            Ok(source) => source,
            Err(why) => {
                return Ok(Err(Failure::new(
                    Cause::NoOriginal,
                    format!("the original suite: {why}"),
                )));
            }
        };
        let suite = Suite::of(&source);
        let original = task.examine(&suite, task.original())?;
        let pruned = prune::prune(&original, flakiness::IN_A_ROW)?;
        notes.set("pruned_not_compiling", pruned.not_compiling);
        notes.set("pruned_failing", pruned.failing);
        notes.set("pruned_flaky", pruned.flaky);
        Ok(Ok(task.rewritten(pruned.text)))
    }
}
