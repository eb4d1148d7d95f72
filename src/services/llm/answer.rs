//! A model's answer as it is recorded, and the ways in which status 200 can still be a failure.

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Provider, Settings, Spending};
use crate::{
    base::{
        failure::{Cause, Failure},
        tokens,
    },
    services::session::Call,
};

/// No server has a smaller window, so a smaller count means something other than a cut.
const SMALLEST_WINDOW: u64 = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    /// The model's name in the experiment.
    pub label: String,
    /// The name that the server gave, which is more exact than the alias that was asked for.
    pub model_version: Option<String>,
    pub finish_reason: Option<String>,
    /// Where this is set, the text must not be used.
    pub failure: Option<Failure>,
    pub prompt_estimate: u64,
    pub prompt_tokens: Option<u64>,
    /// Those of the prompt's that the server had in its cache.
    #[serde(default)]
    pub cached_tokens: u64,
    pub completion_tokens: Option<u64>,
    pub seconds: f64,
    /// What it wrote. For an embedding, the vector: little-endian 32-bit floats in Base64.
    pub text: String,
}

impl Answer {
    pub(super) fn to(label: &str, prompt_estimate: u64) -> Self {
        Self {
            label: label.into(),
            prompt_estimate,
            ..Self::default()
        }
    }

    pub(super) fn unpaid(self, failure: Failure) -> Self {
        Self {
            failure: Some(failure),
            prompt_tokens: Some(0),
            completion_tokens: Some(0),
            ..self
        }
    }

    /// `window` is the server's, if it is known, and `limit` the request's limit on the answer.
    pub(super) fn filled_from(
        mut self,
        response: &Value,
        settings: &Settings,
        window: Option<u64>,
        limit: u64,
    ) -> Self {
        let choice = &response["choices"][0];
        self.text = match &choice["message"]["content"] {
            Value::Array(parts) => parts
                .iter()
                .filter_map(|part| part["text"].as_str())
                .collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        self.model_version = response["model"].as_str().map(Failure::one_line);
        self.finish_reason = choice["finish_reason"].as_str().map(Failure::one_line);
        self.prompt_tokens = used(response, "prompt_tokens").filter(|&count| count > 0);
        let cached = response["usage"]["prompt_tokens_details"]["cached_tokens"].as_u64();
        // DeepSeek has a name of its own for them.
        let cached = cached.or(used(response, "prompt_cache_hit_tokens"));
        self.cached_tokens = cached.min(self.prompt_tokens).unwrap_or(0);
        // Gemini bills a model's thoughts as output, but counts them only in the total.
        let total = used(response, "total_tokens").zip(self.prompt_tokens);
        let beyond_the_prompt = total.and_then(|(total, prompt)| total.checked_sub(prompt));
        self.completion_tokens = used(response, "completion_tokens").max(beyond_the_prompt);
        let refusal = choice["message"]["refusal"]
            .as_str()
            .filter(|refusal| !refusal.is_empty());
        self.failure = match (
            self.cut(settings, window, is_from_ollama(response)),
            // Gemini adds its reason, as in "content_filter: RECITATION".
            self.finish_reason
                .as_deref()
                .and_then(|reason| reason.split(':').next()),
            refusal,
        ) {
            (Some(detail), ..) => Some(Failure::new(Cause::PromptCut, detail)),
            (_, Some("length" | "model_length"), _) => Some(truncated(limit)),
            (_, Some("content_filter"), _) | (_, _, Some(_)) => Some(Failure::new(
                Cause::Refused,
                refusal.unwrap_or("a content filter stopped the answer"),
            )),
            _ => None,
        };
        self.fail_if_it_fills(limit);
        self
    }

    /// Some servers, such as that of ik_llama.cpp, report an ordinary stop for an answer that they
    /// cut at its length limit.
    pub(super) fn fail_if_it_fills(&mut self, limit: u64) {
        if self.failure.is_none() && self.completion_tokens == Some(limit) {
            self.failure = Some(truncated(limit));
        }
    }

    pub(super) fn with_embedding_from(self, response: &Value) -> Self {
        let numbers = response["data"][0]["embedding"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_f64);
        Self {
            model_version: response["model"].as_str().map(Failure::one_line),
            prompt_tokens: used(response, "prompt_tokens"),
            completion_tokens: Some(0),
            ..self.with_vector(&numbers.map(|number| number as f32).collect::<Vec<_>>())
        }
    }

    pub fn with_vector(self, vector: &[f32]) -> Self {
        Self {
            text: BASE64_STANDARD.encode(
                vector
                    .iter()
                    .flat_map(|number| number.to_le_bytes())
                    .collect::<Vec<_>>(),
            ),
            ..self
        }
    }

    /// Empty if the text was refused.
    pub fn vector(&self) -> Result<Vec<f32>> {
        Ok(BASE64_STANDARD
            .decode(&self.text)?
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes))
            .collect())
    }

    pub fn as_call(&self, id: String, purpose: &str, cost: Option<f64>) -> Call {
        let Self {
            prompt_tokens,
            completion_tokens,
            seconds,
            ..
        } = *self;
        let cause = self.failure.as_ref().map(|failure| failure.cause);
        let model_version = self.model_version.clone();
        Call {
            id,
            purpose: purpose.into(),
            cause,
            model_version,
            prompt_tokens,
            completion_tokens,
            cost,
            seconds,
        }
    }

    /// Ollama drops the start of a prompt that does not fit, before or while it answers, and says
    /// nothing.
    fn cut(&self, settings: &Settings, window: Option<u64>, is_ollama: bool) -> Option<String> {
        if matches!(settings.provider(), Provider::Openai | Provider::Mistral) {
            return None;
        }
        let read = self.prompt_tokens?;
        let written = self.completion_tokens.unwrap_or(0);
        let estimate = self.prompt_estimate;
        let overflowed = match window {
            Some(window) => read >= window || read + written > window,
            // A cut prompt fills the window exactly, and Ollama's own windows are powers of two.
            None => is_ollama && read >= 2048 && read.is_power_of_two(),
        };
        let far_too_few = read >= SMALLEST_WINDOW && read * 10 < estimate * 7;
        (overflowed || far_too_few).then(|| {
            format!("the prompt did not fit the server's window (it read {read} tokens, we count {estimate}); raise the window")
        })
    }

    /// For the budget. Where the server counted nothing, our own count stands in.
    pub fn spending(&self, settings: &Settings) -> Spending {
        let written = self
            .completion_tokens
            .unwrap_or_else(|| tokens::count(&self.text));
        let mut spending =
            settings.spending(self.prompt_tokens.unwrap_or(self.prompt_estimate), written);
        spending.cost -= settings.saving(self.cached_tokens).unwrap_or(0.0);
        spending
    }

    /// The text without a reasoning model's thoughts, or why there is none to use.
    pub fn usable_text(&self) -> Result<&str, Failure> {
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None if self.text.trim_start().starts_with("<think>") => Ok(self
                .text
                .split_once("</think>")
                .map_or("", |(_, rest)| rest)),
            None => Ok(&self.text),
        }
    }
}

pub(super) fn is_from_ollama(response: &Value) -> bool {
    response["system_fingerprint"] == "fp_ollama"
}

fn truncated(limit: u64) -> Failure {
    Failure::new(
        Cause::Truncated,
        format!("the answer stopped at its length limit (max_tokens is {limit})"),
    )
}

fn used(response: &Value, field: &str) -> Option<u64> {
    response["usage"][field]
        .as_u64()
        .filter(|&count| count <= u64::from(u32::MAX))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cause(settings: &str, estimate: u64, read: u64, written: u64) -> Option<Cause> {
        let response = json!({"choices": [{"message": {"content": "x"}}], "usage": {"prompt_tokens": read, "completion_tokens": written}});
        let settings: Settings = serde_yaml::from_str(settings).unwrap();
        Answer::to("m", estimate)
            .filled_from(&response, &settings, settings.context_window(), 1)
            .failure
            .map(|failure| failure.cause)
    }

    #[test]
    fn a_silent_cut_is_told_from_another_tokenizer() {
        assert_eq!(
            cause("provider: local", 7000, 8192, 10),
            Some(Cause::PromptCut)
        );
        assert_eq!(
            cause("provider: local", 6000, 7000, 1500),
            Some(Cause::PromptCut)
        );
        assert_eq!(cause("provider: compatible", 2100, 2048, 10), None);
        let of_ollama = json!({"system_fingerprint": "fp_ollama", "choices": [{"message": {}}], "usage": {"prompt_tokens": 4096}});
        assert!(
            Answer::to("m", 4300)
                .filled_from(&of_ollama, &Settings::default(), None, 1)
                .failure
                .is_some()
        );
        assert_eq!(
            cause("provider: compatible", 9000, 3000, 10),
            Some(Cause::PromptCut)
        );
        assert_eq!(cause("provider: compatible", 4300, 4000, 900), None);
        assert_eq!(cause("provider: openai", 4090, 4096, 10), None);
    }

    #[test]
    fn cached_tokens_cost_their_own_price() {
        let usage = json!({"prompt_tokens": 1_000_000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 800_000}});
        let response = json!({"choices": [{"message": {"content": "x"}}], "usage": usage});
        let settings = |price: &str| {
            serde_yaml::from_str::<Settings>(&format!("{{provider: openai, price: {price}}}"))
                .unwrap()
        };
        let priced = settings("{input: 10, output: 40, cached_input: 2.5}");
        let answer = Answer::to("m", 1).filled_from(&response, &priced, None, 1);
        assert_eq!(answer.spending(&priced).cost, 4.0);
        assert_eq!(
            settings("{input: 10, output: 40}").saving(answer.cached_tokens),
            None
        );
    }

    #[test]
    fn content_may_be_a_list_of_parts_after_some_thinking() {
        let parts = json!([{"type": "text", "text": "<think>```no```</think>"}, {"type": "text", "text": "yes"}]);
        let answer = Answer::to("m", 1).filled_from(
            &json!({"choices": [{"message": {"content": parts}}]}),
            &Settings::default(),
            None,
            1,
        );
        assert_eq!(answer.usable_text(), Ok("yes"));
        assert_eq!(answer.prompt_tokens, None);
    }
}
