//! Chat models. It knows prompts and answers, and nothing about tests.
//!
//! Every answer is recorded before it is returned. What a prompt caused is part of the [`Answer`];
//! what it did not is an [`Accident`].

mod answer;
mod client;
mod ledger;
mod ollama;
mod settings;

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use serde_json::{Value, json};

use self::client::Client;
pub use self::{
    answer::Answer,
    ledger::{Ledger, Spending},
    settings::{Provider, Settings},
};
use crate::{
    lab::{Lab, Step},
    process::Slots,
    record::{Accident, Call, Cause, Failure},
    store::{Key, Recorded, Redo, files},
    tokens,
};

pub const ANSWERS: &str = "answers";

pub struct Model {
    pub label: String,
    pub settings: Settings,
    client: Client,
    /// Shared by all models of a run.
    slots: Arc<Slots>,
    ledger: Arc<Ledger>,
}

pub struct Question<'a> {
    /// What it is about. Equal prompts about different things get separate answers.
    pub subject: &'a Value,
    pub purpose: &'static str,
    pub step: Step,
    pub repeat: u64,
    pub attempt: u64,
    pub prompt: &'a str,
}

impl Model {
    pub fn new(label: &str, settings: &Settings, slots: Arc<Slots>, ledger: Arc<Ledger>) -> Self {
        Self { label: label.into(), settings: settings.clone(), client: Client::new(label, settings), slots, ledger }
    }

    pub fn ask(&self, lab: &Lab, question: &Question, redo: Redo) -> Result<Recorded<Answer>> {
        let key_for = |request: &Value| {
            let request = files::digest_json(request);
            let Question { subject, purpose, repeat, attempt, .. } = question;
            let model = self.settings.identity(&self.label);
            Key::new(
                ANSWERS,
                json!({"subject": subject, "purpose": purpose, "model": model, "repeat": repeat, "attempt": attempt, "request": request}),
            )
        };
        // Another attempt under the same seed would give the same answer.
        let seed = lab.seed(question.repeat) + 1000 * (question.attempt - 1);
        let key = key_for(&self.settings.request(&self.label, question.prompt, seed));
        let recorded = lab.recording.obtain(&key, redo, || {
            lab.gate.admit(question.step)?;
            let retries = lab.recording.retries(&key)?.map_or(0, |earlier| earlier + 1);
            self.call(lab, question, seed + 1_000_000 * u64::from(retries))
        })?;
        lab.keep_log(&key, question.prompt)?;
        Ok(recorded)
    }

    fn call(&self, lab: &Lab, question: &Question, seed: u64) -> Result<Answer> {
        let mut answer = Answer::to(&self.label, tokens::count(question.prompt));
        if let Some(window) = self.settings.context_window().filter(|&window| answer.prompt_estimate > window) {
            let detail = format!("about {} tokens for a window of {window}; it was not sent", answer.prompt_estimate);
            return Ok(answer.unpaid(Failure::new(Cause::PromptTooLong, detail)));
        }
        let _slot = self.slots.take();
        // Other tokenizers may need more tokens than ours.
        let at_most = self.settings.spending(answer.prompt_estimate * 3 / 2, self.settings.max_tokens());
        let mut reservation = self.ledger.reserve(at_most)?;
        let request = self.settings.request(&self.label, question.prompt, seed);
        let _cores = self.client.make_ready(&lab.jvm.home)?;
        // The wait for a slot and for the cores may have outlasted the run.
        lab.gate.admit(question.step)?;
        let started = Instant::now();
        answer = match self.client.send(&lab.jvm.home, &request)? {
            Ok(response) => answer.filled_from(&response, &self.settings),
            Err(failure) => answer.unpaid(failure),
        };
        answer.seconds = started.elapsed().as_secs_f64();
        reservation.spent = answer.spending(&self.settings);
        Ok(answer)
    }

    /// The answer as a row of `calls.csv`.
    pub fn describe(&self, question: &Question, recorded: &Recorded<Answer>) -> Call {
        let answer = &recorded.value;
        let cost = |(prompt, completion)| self.settings.cost(prompt, completion);
        Call {
            id: recorded.id.clone(),
            purpose: question.purpose.into(),
            attempt: question.attempt,
            cause: answer.failure.as_ref().map(|failure| failure.cause),
            model_version: answer.model_version.clone(),
            prompt_tokens: answer.prompt_tokens,
            completion_tokens: answer.completion_tokens,
            cost: answer.prompt_tokens.zip(answer.completion_tokens).and_then(cost),
            seconds: answer.seconds,
            ..Call::default()
        }
    }
}

fn accident<T>(cause: Cause, detail: impl AsRef<str>) -> Result<T> {
    Err(Accident::new(cause, detail).into())
}
