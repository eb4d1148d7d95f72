//! `restore`: the last step of a chain. It keeps the safe part of what the steps before it made of
//! the generator's suite.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Approach, Needs, Notes, Outcome, Planned, Task, Written, file_by_file,
    humanizer::{checking_humanizer, symbols_for},
    label,
};
use crate::{
    base::{
        failure::{Cause, Failure},
        yaml::Label,
    },
    java::{Source, Suite},
    methods::humanize::{Naming, Style},
    services::jvm::check::SuiteFiles,
    subjects::SourceNeed,
};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "RestoreSettings")]
pub struct Settings {
    name: Option<Label>,
    naming: Option<Naming>,
}

impl Written for Settings {
    const COLUMNS: &[&str] = &["rewrite_tests", "rewrite_tests_kept"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        let needs = Needs {
            source: SourceNeed::IfPublished,
            earlier_step: true,
            mutation_runs: 3,
            ..Needs::ONLY_THE_ORIGINAL
        };
        let identity = json!({"Restore": self});
        let label = label(&self.name, "restore");
        Ok(vec![Planned::new(label, identity, needs, move |_| {
            Ok(self.clone())
        })])
    }
}

impl Approach for Settings {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let rewrite = task.original();
        let from_the_start = Task {
            original: task.generated,
            ..*task
        };
        let one = |task: &Task, notes: &mut Notes| self.restore(task, rewrite, notes);
        file_by_file::run(one, &from_the_start, notes)
    }

    fn run_on_all_files(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        self.run(task, notes)
    }
}

impl Settings {
    /// For one test class of the generator's. Its rewrite is the file of its name, or the only one.
    fn restore(&self, task: &Task, rewrite: &SuiteFiles, notes: &mut Notes) -> Result<Outcome> {
        let own = &task.original().suite;
        let Ok(source) = Source::parse_valid(&own.text) else {
            let why = "the original suite does not parse";
            return Ok(Err(Failure::new(Cause::NoOriginal, why)));
        };
        let suite = Suite::of(&source);
        let files = with_helpers_of(rewrite, task.original());
        let original = task.examine(&suite, &files)?;
        let namesake = rewrite.all().find(|file| file.name == own.name);
        let style = Style {
            naming: self.naming.unwrap_or_default(),
            ..Style::default()
        };
        let symbols = symbols_for(&original, task.subject)?;
        let humanizer = checking_humanizer(&files, task.subject, &original, &symbols, &style);
        let restored = humanizer.restore(&namesake.unwrap_or(&rewrite.suite).text)?;
        notes.set("rewrite_tests", restored.offered);
        notes.set("rewrite_tests_kept", restored.kept);
        notes.set("tests_rolled_back", restored.humanized.rolled_back.len());
        Ok(Ok(restored.humanized.files))
    }
}

/// The tests that stay may need what came with the rewrite. Its scaffolding is one of those files only
/// where the original has none.
fn with_helpers_of(rewrite: &SuiteFiles, original: &SuiteFiles) -> SuiteFiles {
    let mut files = original.clone();
    let scaffolding = rewrite
        .scaffolding
        .iter()
        .filter(|_| original.scaffolding.is_none());
    let brought = rewrite.companions.helpers.iter().chain(scaffolding);
    let new = brought.filter(|file| original.all().all(|own| own.name != file.name));
    files.companions.helpers.extend(new.cloned());
    files
}
