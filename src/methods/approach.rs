//! Ways to a candidate suite. An approach returns files, and never writes its own verdict.

mod background;
mod command;
mod direct;
mod gates;
mod prune;
mod rewrite;
mod settings;
mod strengthen;
mod verified;

use anyhow::Result;

pub use self::settings::{Entry, Planned, Settings};
use self::{command::Command, direct::Direct, rewrite::Rewrite, verified::Verified};
use crate::{
    analysis::{embedding::Embedder, inputs::Mined, metrics::similarity::CommentRemoval, verify::Examined},
    base::{store::Redo, yaml::Document},
    java::Suite,
    methods::generator::folder::SuiteFolder,
    report::record::{Failure, Record},
    services::{
        jvm::{
            check::{Check, SuiteFiles},
            evosuite::EvoSuite,
        },
        lab::Lab,
        llm::{Answer, Model, Question},
    },
    subjects::Subject,
};

pub enum Approach {
    Verified(Verified),
    Strengthen(settings::StrengthenSettings),
    Prune,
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
    /// The runtime of the original.
    pub evosuite: &'a EvoSuite,
    pub model: Option<&'a Model>,
    pub encoders: &'a [Embedder],
    pub side: Option<&'a Embedder>,
    pub comment_removal: CommentRemoval,
    pub redo: Redo,
    /// The subject's parameters, for an approach that needs their contexts.
    pub mined: &'a [Mined],
}

/// The expected number of model calls and the size of each, for `--dry-run`.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

/// In tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sizes {
    pub class: u64,
    pub suite: u64,
}

type Outcome = Result<SuiteFiles, Failure>;

impl Approach {
    pub fn prepare(settings: &Settings, document: &Document) -> Result<Self> {
        Ok(match settings {
            Settings::Verified(way, settings) => Self::Verified(Verified::new(*way, settings, document)?),
            Settings::Rewrite(context, settings) => Self::Rewrite(Rewrite::new(*context, settings, document)?),
            Settings::Strengthen(settings) => Self::Strengthen(settings.clone()),
            Settings::Prune(_) => Self::Prune,
            Settings::Direct(settings) => Self::Direct(Direct::new(settings, document)?),
            Settings::Command(settings) => Self::Command(Command::new(settings, document)?),
            Settings::Folder(settings) => {
                Self::Folder(SuiteFolder::new(&settings.path, settings.encoding.as_ref(), document)?)
            }
        })
    }

    pub fn needs_contexts(&self) -> bool {
        matches!(self, Self::Verified(verified) if verified.replaces_inputs)
    }

    /// Notes its steps and model calls in the record.
    pub fn candidate(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        match self {
            Self::Verified(verified) => verified.run(task, record),
            Self::Strengthen(settings) => strengthen::run(settings, task, record),
            Self::Prune => prune::run(task, record),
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
    pub fn estimate(&self, sizes: Sizes) -> (Option<Estimate>, Option<Estimate>) {
        match self {
            Self::Verified(it) => (it.estimate(sizes), it.background.estimate_summary(sizes)),
            Self::Rewrite(it) => (Some(it.estimate(sizes)), it.background.estimate_summary(sizes)),
            Self::Direct(direct) => (Some(direct.estimate(sizes)), None),
            Self::Strengthen(_) | Self::Prune | Self::Command(_) | Self::Folder(_) => (None, None),
        }
    }
}

impl Task<'_> {
    fn original(&self) -> &SuiteFiles {
        self.original.expect("the plan gives this approach a generator")
    }

    fn examine<'s>(&'s self, suite: &'s Suite<'s>, files: &'s SuiteFiles) -> Result<Examined<'s>> {
        let (target, scaffolding) = (&self.subject.target, files.scaffolding.as_ref());
        Examined::new(&self.lab.jvm, &self.lab.gate, Check { target, suite, scaffolding, evosuite: self.evosuite })
    }

    /// Asks the cell's model, and adds the call to the record. Returns the call's id too.
    fn ask(&self, question: &Question, redo: Redo, record: &mut Record) -> Result<(String, Answer)> {
        self.model.expect("the plan gives this approach a model").ask_for(record, self.lab, question, redo)
    }
}

fn source_of(subject: &Subject) -> &str {
    subject.source.as_deref().expect("subjects are resolved with their source for this approach").trim()
}
