//! What an approach is given for one cell, and what it notes beside its suite.

use anyhow::Result;

use super::{Attempt, Outcome};
use crate::{
    analysis::{
        embedding::Embedder,
        inputs::Mined,
        metrics::{Values, similarity::CommentRemoval},
        suite::Examined,
    },
    base::{row::Datum, store::Redo},
    java::Suite,
    services::{
        jvm::{
            check::{Check, SuiteFiles},
            generators::evosuite::EvoSuite,
        },
        llm::{Answer, Model, Question},
        session::{Receipts, Session},
    },
    subjects::Subject,
};

/// One cell, as an approach sees it. It has an original and a model if the approach's `Needs` say
/// so.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub session: &'a Session,
    pub subject: &'a Subject,
    pub repeat: u64,
    pub generator: &'a str,
    pub original: Option<&'a SuiteFiles>,
    /// The generator's suite, which is the original of a chain's first step only.
    pub generated: Option<&'a SuiteFiles>,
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

/// What an approach did on the way to its suite.
#[derive(Default)]
pub struct Notes {
    pub receipts: Receipts,
    pub attempts: Vec<Attempt>,
    /// A model's first answer, from an approach that may ask again for a whole suite.
    pub first_try: Option<Outcome>,
    /// Each becomes a column of the cell's record.
    pub values: Values,
}

impl Notes {
    pub(super) fn set(&mut self, column: &'static str, value: impl Into<Datum>) {
        self.values.push((column, value.into()));
    }
}

impl Task<'_> {
    pub(super) fn original(&self) -> &SuiteFiles {
        self.original
            .expect("this approach's needs name an original")
    }

    /// The original suite with another text.
    pub(super) fn rewritten(&self, text: String) -> SuiteFiles {
        let mut files = self.original().clone();
        files.suite.text = text;
        files
    }

    pub(super) fn examine<'s>(
        &'s self,
        suite: &'s Suite<'s>,
        files: &'s SuiteFiles,
    ) -> Result<Examined<'s>> {
        let check = Check {
            target: &self.subject.target,
            suite,
            scaffolding: files.scaffolding.as_ref(),
            companions: &files.companions,
            evosuite: self.evosuite,
        };
        Examined::new(self.session, check)
    }

    /// Asks the cell's model. Returns the call's id and the answer.
    pub(super) fn ask(
        &self,
        question: &Question,
        redo: Redo,
        notes: &mut Notes,
    ) -> Result<(String, Answer)> {
        let model = self.model.expect("this approach's needs name a model");
        model.ask_for(&mut notes.receipts, self.session, question, redo)
    }
}

pub(super) fn source_of(subject: &Subject) -> &str {
    subject
        .source
        .as_deref()
        .expect("this approach's needs name the source")
        .trim()
}
