//! Questions to one model about one suite, each recorded and noted in the receipts.

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    base::{
        failure::Failure,
        store::{Key, Redo},
    },
    services::{
        llm::{Model, Question},
        session::{Receipts, Session, Step},
    },
};

pub struct Consultation<'a> {
    pub session: &'a Session,
    pub model: &'a Model,
    /// Who the class under test is in a recording.
    pub subject: &'a Value,
    pub repeat: u64,
    pub redo: Redo,
    /// What the model is told about the class; empty, or a paragraph between line breaks.
    pub background: String,
    pub receipts: &'a mut Receipts,
}

impl Consultation<'_> {
    /// The call's id, and the answer's text if it can be used.
    pub fn ask(
        &mut self,
        purpose: &'static str,
        prompt: &str,
        schema: Option<&Value>,
    ) -> Result<(String, Result<String, Failure>)> {
        let question = Question {
            subject: self.subject,
            purpose,
            step: Step::Ask,
            repeat: self.repeat,
            attempt: 1,
            prompt,
            schema,
        };
        let (id, answer) = self
            .model
            .ask_for(self.receipts, self.session, &question, self.redo)?;
        Ok((id, answer.usable_text().map(String::from)))
    }

    /// Records what we made of an answer, since the next request follows from it.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        about: Value,
        judge: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        Ok(self
            .session
            .recording
            .obtain(
                &Key::new("feedback", json!([self.subject, about])),
                Redo::Never,
                judge,
            )?
            .value)
    }
}
