//! Sorts a server's refusals: some are outcomes, some are tried again, and some stop the model.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::base::{failure::Cause, retry::retry_after};

/// How servers that have no code for it say that a prompt is too long.
const TOO_LONG: [&str; 7] = [
    // vLLM, DeepSeek and Mistral
    "maximum context length",
    "maximum input length",
    "too large for model",
    // Gemini
    "exceeds the maximum number of tokens allowed",
    // Ollama
    "length exceeds",
    // Anthropic
    "prompt is too long",
    "exceed context limit",
];

/// A response that is not a success, kept whole: the library would parse only OpenAI's shape.
#[derive(Debug)]
pub struct Rejection {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

#[derive(Debug, PartialEq)]
pub enum Reaction {
    /// The prompt caused it, so asking again would not help.
    Record,
    Retry(Option<Duration>),
    /// The server has no structured output, so the schema goes into the prompt.
    AskWithoutSchema,
    /// The model takes `max_completion_tokens` in place of `max_tokens`.
    RenameLimit,
    LeavePending,
    /// No other call to this model can succeed either.
    StopModel,
}

pub fn classify(rejection: &Rejection) -> (Cause, String, Reaction) {
    let body: Value = serde_json::from_str(&rejection.body).unwrap_or_default();
    // Gemini puts its error in a list.
    let body = body.get(0).unwrap_or(&body);
    // OpenAI nests the fields under `error`; Mistral and older vLLM do not.
    let error = if body["error"].is_object() {
        &body["error"]
    } else {
        body
    };
    let is = |codes: &[&str]| {
        ["code", "type"].iter().any(|field| {
            error[field]
                .as_str()
                .is_some_and(|code| codes.contains(&code))
        })
    };
    let message = error["message"]
        .as_str()
        .or(body["error"].as_str())
        .unwrap_or(&rejection.body);
    let says = |phrases: &[&str]| phrases.iter().any(|words| message.contains(words));
    let is_about_the_schema =
        says(&["response_format", "json_schema"]) || error["param"] == "response_format";
    let delay = retry_after(&rejection.headers).or_else(|| delay_in(error));
    let (cause, reaction) = match rejection.status {
        _ if is(&["insufficient_quota"]) => (Cause::Quota, Reaction::StopModel),
        402 => (Cause::Quota, Reaction::StopModel),
        429 => (Cause::RateLimit, Reaction::Retry(delay)),
        // Groq says so when a prompt is larger than the account's tokens for a minute.
        _ if is(&["rate_limit_exceeded"]) => (Cause::RateLimit, Reaction::LeavePending),
        400 if says(&["max_completion_tokens"]) && says(&["max_tokens"]) && !says(&TOO_LONG) => {
            (Cause::RequestRejected, Reaction::RenameLimit)
        }
        _ if is(&["invalid_prompt"]) => (Cause::InvalidPrompt, Reaction::Record),
        _ if is(&["content_filter", "content_policy_violation"]) => {
            (Cause::Refused, Reaction::Record)
        }
        _ if is(&[
            "context_length_exceeded",
            "exceed_context_size_error",
            "string_above_max_length",
        ]) =>
        {
            (Cause::PromptTooLong, Reaction::Record)
        }
        400 | 422 if says(&TOO_LONG) => (Cause::PromptTooLong, Reaction::Record),
        400 | 422 if is_about_the_schema => (Cause::RequestRejected, Reaction::AskWithoutSchema),
        413 => (Cause::PromptTooLong, Reaction::Record),
        401 | 403 | 404 => (Cause::RequestRejected, Reaction::StopModel),
        200 | 408 | 500.. => (Cause::Outage, Reaction::Retry(delay)),
        // Most likely a setting that the server refuses, which says nothing about the model.
        _ => (Cause::RequestRejected, Reaction::LeavePending),
    };
    (
        cause,
        format!("HTTP {}: {}", rejection.status, without_accounts(message)),
        reaction,
    )
}

/// Gemini's, such as `"retryDelay": "37s"` among the details.
fn delay_in(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// A message goes into records that are published.
fn without_accounts(message: &str) -> String {
    static ACCOUNT: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        Regex::new(&format!(
            r"\b((org|proj|user|acct)[-_][A-Za-z0-9]{{6,}}|project(s/|_number:)[\w-]+|{uuid})"
        ))
        .unwrap()
    });
    ACCOUNT.replace_all(message, "[account]").into_owned()
}

/// The window that a refusal names, as in "maximum context length is 8192" and "9000 + 16000 > 8192".
pub fn window_in(message: &str) -> Option<u64> {
    static WINDOW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:context length is|\d >) (\d+)").unwrap());
    WINDOW.captures(message)?[1].parse().ok()
}

impl std::fmt::Display for Rejection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "HTTP {}", self.status)
    }
}

impl std::error::Error for Rejection {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejections_are_sorted_by_their_fields_not_their_wording() {
        use {Cause::*, Reaction::*};
        for (status, body, cause, reaction) in [
            (
                429,
                r#"{"error": {"type": "insufficient_quota", "code": null}}"#,
                Quota,
                StopModel,
            ),
            (
                429,
                r#"{"message": "quota exceeded", "code": 1300}"#,
                RateLimit,
                Retry(None),
            ),
            (
                400,
                r#"{"error": {"code": "invalid_prompt"}}"#,
                InvalidPrompt,
                Record,
            ),
            (
                400,
                r#"{"error": {"type": "invalid_prompt"}}"#,
                InvalidPrompt,
                Record,
            ),
            (
                500,
                r#"{"error": {"type": "exceed_context_size_error"}}"#,
                PromptTooLong,
                Record,
            ),
            (
                400,
                r#"{"message": "Prompt contains 9 tokens, too large for model with 8"}"#,
                PromptTooLong,
                Record,
            ),
            (
                422,
                r#"{"message": {"detail": [{"type": "extra_forbidden"}]}}"#,
                RequestRejected,
                LeavePending,
            ),
            (
                400,
                r#"[{"error": {"code": 400, "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]"#,
                PromptTooLong,
                Record,
            ),
            (
                400,
                r#"{"type": "error", "error": {"type": "invalid_request_error", "message": "prompt is too long: 9 tokens > 8 maximum"}}"#,
                PromptTooLong,
                Record,
            ),
            (
                413,
                r#"{"error": {"message": "Too large in organization `org_01abcdef`", "type": "tokens", "code": "rate_limit_exceeded"}}"#,
                RateLimit,
                LeavePending,
            ),
            (
                429,
                r#"[{"error": {"details": [{"@type": "Help"}, {"retryDelay": "1.5s"}]}}]"#,
                RateLimit,
                Retry(Some(Duration::from_millis(1500))),
            ),
            (
                400,
                r#"{"error": {"message": "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."}}"#,
                RequestRejected,
                RenameLimit,
            ),
            (
                400,
                r#"{"error": "the input length exceeds the context length"}"#,
                PromptTooLong,
                Record,
            ),
            (401, "Unauthorized", RequestRejected, StopModel),
            (502, "<html>", Outage, Retry(None)),
        ] {
            let found = classify(&Rejection {
                status,
                headers: HeaderMap::new(),
                body: body.into(),
            });
            assert_eq!((found.0, found.2), (cause, reaction), "{body}");
            assert!(!found.1.contains("org_01"));
        }
    }
}
