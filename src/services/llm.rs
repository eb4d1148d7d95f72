//! Chat models and embedding endpoints. It knows prompts and answers, and nothing about tests.
//!
//! Every answer is recorded before it is returned. What a prompt caused is part of the [`Answer`];
//! what it did not is an [`Accident`].

mod answer;
mod client;
mod gguf;
mod ledger;
mod ollama;
mod rejection;
mod settings;
mod template;

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use self::client::{Client, Route};
pub use self::{
    answer::Answer,
    ledger::{Ledger, Spending},
    settings::{Provider, Settings},
    template::Template,
};
use crate::{
    base::{
        failure::{Accident, Cause, Failure},
        store::{Key, Recorded, Redo, files},
        terminal, tokens,
    },
    services::session::{Receipts, Session, Step},
};

/// The recording's kinds of [`Answer`].
pub const ANSWERS: &str = "answers";
pub const EMBEDDINGS: &str = "embeddings";

pub struct Model {
    pub label: String,
    pub settings: Settings,
    client: Client,
    /// Shared by all models of a run.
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
    /// The JSON schema that the answer must follow.
    pub schema: Option<&'a Value>,
}

impl Model {
    pub fn new(label: &str, settings: &Settings, ledger: Arc<Ledger>) -> Self {
        Self {
            label: label.into(),
            settings: settings.clone(),
            client: Client::new(label, settings),
            ledger,
        }
    }

    /// A model that the command line names, with no budget.
    pub fn named(name: &str, url: Option<&str>) -> Result<Self> {
        let settings = Settings::named(name, url)?;
        let usable = settings.validate().and_then(|()| settings.api_key());
        usable.with_context(|| format!("cannot use the model {name}"))?;
        let no_budget = Ledger::new(None, None, Spending::default());
        Ok(Self::new(name, &settings, Arc::new(no_budget)))
    }

    /// Asks, and adds the call to the receipts. Returns the call's id too.
    pub fn ask_for(
        &self,
        receipts: &mut Receipts,
        session: &Session,
        question: &Question,
        redo: Redo,
    ) -> Result<(String, Answer)> {
        let recorded = self.ask(session, question, redo)?;
        receipts.calls.push(recorded.value.as_call(
            recorded.id.clone(),
            question.purpose,
            self.cost(&recorded.value),
        ));
        receipts.add_step(&recorded);
        Ok((recorded.id, recorded.value))
    }

    fn ask(&self, session: &Session, question: &Question, redo: Redo) -> Result<Recorded<Answer>> {
        let key_for = |request: &Value| {
            let request = files::digest_json(request);
            let Question {
                subject,
                purpose,
                repeat,
                attempt,
                ..
            } = question;
            let model = self.settings.identity(&self.label);
            Key::new(
                ANSWERS,
                json!({"subject": subject, "purpose": purpose, "model": model, "repeat": repeat, "attempt": attempt, "request": request}),
            )
        };
        // Another attempt under the same seed would give the same answer.
        let seed = session.seed(question.repeat) + 1000 * (question.attempt - 1);
        let request = self
            .settings
            .request(&self.label, question.prompt, question.schema, seed);
        let key = key_for(&request);
        let mut recorded = session.recording.obtain(&key, redo, || {
            session.gate.admit(question.step)?;
            let retries = session
                .recording
                .retries(&key)?
                .map_or(0, |earlier| earlier + 1);
            self.call(session, question, seed + 1_000_000 * u64::from(retries))
        })?;
        // A recording may hold a cut answer that was taken for a whole one.
        recorded.value.fail_if_it_fills(self.limit_of(&request));
        session.keep_log(&key, question.prompt)?;
        Ok(recorded)
    }

    fn call(&self, session: &Session, question: &Question, seed: u64) -> Result<Answer> {
        let size = tokens::count(self.settings.system_prompt()) + tokens::count(question.prompt);
        let answer = Answer::to(&self.label, size);
        if let Some(window) = self
            .settings
            .context_window()
            .filter(|&window| answer.prompt_estimate > window)
        {
            let detail = format!(
                "about {} tokens for a window of {window}; it was not sent",
                answer.prompt_estimate
            );
            return Ok(answer.unpaid(Failure::new(Cause::PromptTooLong, detail)));
        }
        let estimate = answer.prompt_estimate;
        let mut request =
            self.settings
                .request(&self.label, question.prompt, question.schema, seed);
        if let Some(window) = self.settings.context_window() {
            self.settings.fit_to_window(&mut request, window, estimate);
        }
        let send = |request: &Value| {
            self.send(session, Route::Chat, request, question.step, answer.clone())
        };
        let first = send(&request)?;
        // Perhaps the prompt fits, and only the room that we asked for the answer does not.
        let window = match &first.failure {
            Some(failure) if failure.cause == Cause::PromptTooLong => {
                rejection::window_in(&failure.detail)
            }
            _ => None,
        };
        match window {
            Some(window) if self.settings.fit_to_window(&mut request, window, estimate) => {
                send(&request)
            }
            _ => Ok(first),
        }
    }

    /// The text's vector, as an answer for the caller to record. The whole text goes in one
    /// request.
    pub fn embed(&self, session: &Session, text: &str) -> Result<Answer> {
        let request = json!({"model": self.settings.name(&self.label), "input": text});
        self.send(
            session,
            Route::Embeddings,
            &request,
            Step::Embed,
            Answer::to(&self.label, tokens::count(text)),
        )
    }

    fn send(
        &self,
        session: &Session,
        route: Route,
        request: &Value,
        step: Step,
        blank: Answer,
    ) -> Result<Answer> {
        let _slot = session.model_slots.take();
        let most_written = if route == Route::Chat {
            self.settings.max_tokens()
        } else {
            0
        };
        // Other tokenizers may need more tokens than ours.
        let mut reservation = self.ledger.reserve(
            self.settings
                .spending(blank.prompt_estimate * 3 / 2, most_written),
        )?;
        let _cores = self.client.make_ready(&session.jvm.home)?;
        // The wait for a slot and for the cores may have outlasted the run.
        session.gate.admit(step)?;
        let started = Instant::now();
        let mut answer = match (self.client.send(&session.jvm.home, route, request)?, route) {
            (Ok(response), Route::Chat) => blank.filled_from(
                &response,
                &self.settings,
                self.client.context_window(&response),
                self.limit_of(request),
            ),
            (Ok(response), Route::Embeddings) => blank.with_embedding_from(&response),
            (Err(failure), _) => blank.unpaid(failure),
        };
        answer.seconds = started.elapsed().as_secs_f64();
        reservation.spent = answer.spending(&self.settings);
        Ok(answer)
    }

    /// The most tokens that a request lets the answer have.
    fn limit_of(&self, request: &Value) -> u64 {
        request[self.settings.limit_field()]
            .as_u64()
            .unwrap_or_default()
    }

    /// At today's price, so that a corrected price needs no new call.
    pub fn cost(&self, answer: &Answer) -> Option<f64> {
        let in_full = self
            .settings
            .cost(answer.prompt_tokens?, answer.completion_tokens?)?;
        let saving = self.settings.saving(answer.cached_tokens);
        if saving.is_none() {
            terminal::note_once(format!(
                "{} read some prompts from its cache, and their cost is left empty; add `cached_input` to its `price`",
                self.label
            ));
        }
        Some(in_full - saving?)
    }
}

fn accident<T>(cause: Cause, detail: impl AsRef<str>) -> Result<T> {
    Err(Accident::new(cause, detail).into())
}
