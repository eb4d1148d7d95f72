//! Ways to a candidate suite. An approach returns files; judging them is not its business.

mod command;
mod direct;
mod fence;
mod gates;
mod prompt;
mod rewrite;
mod settings;

use anyhow::Result;

pub use self::settings::{Entry, Planned, Settings};
use self::{command::Command, direct::Direct, rewrite::Rewrite};
use crate::{
    dataset::Subject,
    embedding::Embedder,
    generator::folder::SuiteFolder,
    jvm::check::SuiteFiles,
    lab::Lab,
    llm::{Answer, Model, Question},
    record::{Failure, Record},
    store::Redo,
    yaml::Document,
};

pub enum Approach {
    Rewrite(Rewrite),
    Direct(Direct),
    Command(Command),
    Folder(SuiteFolder),
}

/// One cell, as an approach sees it. The plan supplies an original and a model where they are needed.
pub struct Task<'a> {
    pub lab: &'a Lab,
    pub subject: &'a Subject,
    pub repeat: u64,
    pub generator: &'a str,
    pub original: Option<&'a SuiteFiles>,
    pub model: Option<&'a Model>,
    pub encoders: &'a [Embedder],
    pub side: Option<&'a Embedder>,
    pub redo: Redo,
}

/// The expected size of a model call, for `--dry-run`.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

type Outcome = Result<SuiteFiles, Failure>;

impl Approach {
    pub fn prepare(settings: &Settings, document: &Document) -> Result<Self> {
        Ok(match settings {
            Settings::Rewrite(context, settings) => Self::Rewrite(Rewrite::new(*context, settings, document)?),
            Settings::Direct(settings) => Self::Direct(Direct::new(settings, document)?),
            Settings::Command(settings) => Self::Command(Command::new(settings, document)?),
            Settings::Folder(settings) => Self::Folder(SuiteFolder::new(&settings.path, document)?),
        })
    }

    /// Notes its steps and model calls in the record.
    pub fn candidate(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        match self {
            Self::Rewrite(rewrite) => rewrite.run(task, record),
            Self::Direct(direct) => direct.run(task, record),
            Self::Command(command) => command.run(task, record),
            Self::Folder(folder) => {
                let original = task.original();
                let found = folder.find(
                    task.subject,
                    task.repeat,
                    task.generator,
                    std::slice::from_ref(&original.suite.name),
                )?;
                Ok(found.map(|files| SuiteFiles {
                    scaffolding: files.scaffolding.or(original.scaffolding.clone()),
                    ..files
                }))
            }
        }
    }

    /// The cell's own call, and the summary that it shares with others.
    pub fn estimate(&self, subject: &Subject, original: Option<&SuiteFiles>) -> (Option<Estimate>, Option<Estimate>) {
        match self {
            Self::Rewrite(rewrite) => (Some(rewrite.estimate(subject, original)), rewrite.estimate_summary(subject)),
            Self::Direct(direct) => (Some(direct.estimate(subject)), None),
            Self::Command(_) | Self::Folder(_) => (None, None),
        }
    }
}

impl Task<'_> {
    fn original(&self) -> &SuiteFiles {
        self.original.expect("the plan gives this approach a generator")
    }

    /// Asks the cell's model, and adds the call to the record. Returns the call's id too.
    fn ask(&self, question: &Question, redo: Redo, record: &mut Record) -> Result<(String, Answer)> {
        let model = self.model.expect("the plan gives this approach a model");
        let recorded = model.ask(self.lab, question, redo)?;
        record.calls.push(recorded.value.as_call(recorded.id.clone(), question.purpose, model.cost(&recorded.value)));
        record.steps.push(recorded.id.clone());
        record.columns.retries += u64::from(recorded.retries);
        Ok((recorded.id, recorded.value))
    }
}

fn source_of(subject: &Subject) -> &str {
    subject.source.as_deref().expect("subjects are resolved with their source for this approach").trim()
}
