//! `command`: a researcher's own tool, which reads a suite and writes another.

use anyhow::Result;
use serde_json::json;

use super::{Approach, Needs, Notes, Outcome, Planned, Task, Written};
pub use crate::methods::command::Settings;
use crate::{
    methods::command::{Command, Input, Role},
    subjects::SourceNeed,
};

impl Written for Settings {
    const REQUIRED: Option<&str> = Some("{name: NAME, run: COMMAND}");

    fn plan(self) -> Result<Vec<Planned>, String> {
        let source = if self.reads_source() {
            SourceNeed::Required
        } else {
            SourceNeed::No
        };
        let needs = Needs {
            source,
            ..Needs::ONLY_THE_ORIGINAL
        };
        let label = self.name.0.clone();
        Ok(vec![Planned::new(
            label,
            json!({"Command": self}),
            needs,
            move |document| Command::new(&self, Role::Approach, document),
        )])
    }
}

impl Approach for Command {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let input = Input {
            session: task.session,
            subject: task.subject,
            repeat: task.repeat,
            suite: Some(task.original()),
        };
        let ran = Command::run(self, &input, task.redo, &mut notes.receipts)?;
        notes.set("approach_seconds", ran.seconds);
        Ok(ran.outcome.map(|text| task.rewritten(text)))
    }
}
