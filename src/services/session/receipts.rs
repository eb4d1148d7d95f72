//! The recorded steps and model calls that a result stands on.

use crate::base::{failure::Cause, row::row, store::Recorded};

/// The purpose of a call that asks for a class's summary.
pub const SUMMARY: &str = "summary";
/// The purpose of a call that mines a context or judges an input.
pub const INPUTS: &str = "inputs";
pub const EMBEDDING: &str = "embedding";

/// The caller owns these, so that calls which were paid for are known even when a later step fails.
#[derive(Default)]
pub struct Receipts {
    /// Ids of entries in the store and the recording.
    pub steps: Vec<String>,
    pub calls: Vec<Call>,
    /// How many earlier results were set aside for these.
    pub retries: u64,
}

row! {
    /// One request to a model. Summaries and embeddings are shared between cells.
    pub struct Call {
        id: String,
        purpose: String,
        cause: Option<Cause>,
        model_version: Option<String>,
        prompt_tokens: Option<u64>,
        completion_tokens: Option<u64>,
        cost: Option<f64>,
        seconds: f64,
    }
}

impl Receipts {
    pub fn add_step<T>(&mut self, step: &Recorded<T>) {
        self.steps.push(step.id.clone());
        self.retries += u64::from(step.retries);
    }
}

impl Call {
    /// Whether other cells stand on this call too, so that it is no cost of one cell's.
    pub fn is_shared(&self) -> bool {
        [SUMMARY, EMBEDDING, INPUTS].contains(&self.purpose.as_str())
    }
}
