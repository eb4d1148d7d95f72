//! Sends requests through async-openai, and sorts what comes back: retry, outcome or accident.

use std::{
    fs::File,
    sync::{LazyLock, Mutex},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use async_openai::{config::OpenAIConfig, error::OpenAIError, middleware::HttpRequestFactory};
use reqwest::header::HeaderMap;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{
    Provider, Settings, accident,
    ollama::{self, Ollama},
};
use crate::base::{
    failure::{Cause, Failure},
    store::Home,
    terminal,
};

const DEFAULT_RETRIES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_RESPONSE_BYTES: usize = 16 << 20;
/// After this many calls in a row have failed, a model is left alone until the next run.
const ACCIDENTS_BEFORE_GIVING_UP: u32 = 3;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .expect("a thread can start")
});

pub struct Client {
    label: String,
    settings: Settings,
    local: Mutex<Option<Ollama>>,
    /// The accidents since the last answer, and the latest of them.
    trouble: Mutex<(u32, Option<Failure>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Chat,
    Embeddings,
}

/// A response that is not a success, kept whole: the library would parse only OpenAI's shape.
#[derive(Debug)]
struct Rejection {
    status: u16,
    headers: HeaderMap,
    body: String,
}

#[derive(Debug, PartialEq)]
enum Reaction {
    /// The prompt caused it, so asking again would not help.
    Record,
    Retry(Option<Duration>),
    LeavePending,
    /// No other call to this model can succeed either.
    StopModel,
}

impl Client {
    pub fn new(label: &str, settings: &Settings) -> Self {
        Self {
            label: label.into(),
            settings: settings.clone(),
            local: Mutex::default(),
            trouble: Mutex::default(),
        }
    }

    /// For a local model, starts its server and returns the lock on the machine's cores.
    pub fn make_ready(&self, home: &Home) -> Result<Option<File>> {
        let cores = (self.settings.provider() == Provider::Local)
            .then(|| home.take_cores())
            .transpose()?;
        self.url(home).map(|_| cores)
    }

    pub fn send(
        &self,
        home: &Home,
        route: Route,
        request: &Value,
    ) -> Result<Result<Value, Failure>> {
        let key = self.settings.api_key()?;
        // Servers quote keys in their errors.
        let redact = |text: &str| {
            if key.is_empty() {
                text.to_owned()
            } else {
                text.replace(&key, "[key]")
            }
        };
        let mut retries = 0;
        loop {
            if let (ACCIDENTS_BEFORE_GIVING_UP.., Some(last)) = &*self.trouble.lock().unwrap() {
                return accident(last.cause, &last.detail);
            }
            let (cause, detail, reaction) =
                match self.post(&self.url(home)?, route, &key, request)? {
                    Ok(response) if is_answer(route, &response) => {
                        *self.trouble.lock().unwrap() = (0, None);
                        // A short stand-in for a key, such as "test", is no secret and may be a
                        // word of the answer.
                        return Ok(Ok(if key.len() < 16 {
                            response
                        } else {
                            serde_json::from_str(&redact(&response.to_string()))?
                        }));
                    }
                    Ok(response) => classify(&Rejection {
                        status: 200,
                        headers: HeaderMap::new(),
                        body: response.to_string(),
                    }),
                    Err(OpenAIError::Boxed(error)) if error.is::<Rejection>() => {
                        classify(error.downcast_ref().expect("checked above"))
                    }
                    Err(error) => (
                        Cause::Outage,
                        anyhow::Error::from(error).root_cause().to_string(),
                        Reaction::Retry(None),
                    ),
                };
            let failure = Failure::new(cause, redact(&detail));
            let weight = match reaction {
                Reaction::Record => return Ok(Err(failure)),
                Reaction::Retry(asked)
                    if retries < self.settings.max_retries.unwrap_or(DEFAULT_RETRIES)
                        && asked <= Some(LONGEST_WAIT) =>
                {
                    let backed_off = Duration::from_secs(1 << retries.min(6))
                        .mul_f64(0.5 + fastrand::f64() / 2.0);
                    std::thread::sleep(asked.unwrap_or(backed_off));
                    retries += 1;
                    continue;
                }
                Reaction::Retry(_) | Reaction::LeavePending => 1,
                Reaction::StopModel => ACCIDENTS_BEFORE_GIVING_UP,
            };
            self.note_accident(&failure, weight);
            return accident(failure.cause, failure.detail);
        }
    }

    /// The window of the model that gave `response`. Ollama cuts a longer prompt in silence, and
    /// may serve a smaller window than the settings name, so its own word comes first.
    pub fn context_window(&self, response: &Value) -> Option<u64> {
        self.ask_ollama_for_window(response)
            .or(self.settings.context_window())
    }

    fn ask_ollama_for_window(&self, response: &Value) -> Option<u64> {
        if response["system_fingerprint"] != "fp_ollama" {
            return None;
        }
        let server = self.settings.url()?.strip_suffix("/v1")?;
        let request = http_client(server, Duration::from_secs(30))
            .ok()?
            .get(format!("{server}/api/ps"));
        let loaded = RUNTIME
            .block_on(async { request.send().await?.bytes().await })
            .ok()?;
        ollama::window_of(
            response["model"].as_str()?,
            &serde_json::from_slice(&loaded).ok()?,
        )
    }

    fn note_accident(&self, failure: &Failure, weight: u32) {
        let mut trouble = self.trouble.lock().unwrap();
        if trouble.0 < ACCIDENTS_BEFORE_GIVING_UP
            && trouble.0 + weight >= ACCIDENTS_BEFORE_GIVING_UP
        {
            terminal::warn(format!(
                "no more calls to {} in this run: {}",
                self.label, failure.detail
            ));
        }
        *trouble = (trouble.0 + weight, Some(failure.clone()));
    }

    fn url(&self, home: &Home) -> Result<String> {
        if let Some(url) = self.settings.url() {
            return Ok(url.to_owned());
        }
        let mut local = self.local.lock().unwrap();
        let server = match local.take().and_then(Ollama::if_alive) {
            Some(server) => server,
            None => Ollama::serve(
                home,
                self.settings.local_model()?,
                self.settings.context_window(),
            )?,
        };
        Ok(local.insert(server).url())
    }

    fn post(
        &self,
        url: &str,
        route: Route,
        key: &str,
        request: &Value,
    ) -> Result<Result<Value, OpenAIError>> {
        let minutes = if self.settings.provider() == Provider::Local {
            120
        } else {
            15
        };
        let timeout = self
            .settings
            .timeout
            .map_or(Duration::from_secs(minutes * 60), |timeout| timeout.0);
        let http = http_client(url, timeout)?;
        let mut config = OpenAIConfig::new().with_api_base(url).with_api_key(key);
        if self.settings.provider() != Provider::Openai {
            config = config.with_org_id("").with_project_id("");
        }
        let client = async_openai::Client::build(http.clone(), config).with_http_service(
            tower::service_fn(move |factory| execute(http.clone(), factory)),
        );
        Ok(match route {
            Route::Chat => RUNTIME.block_on(client.chat().create_byot(request)),
            Route::Embeddings => RUNTIME.block_on(client.embeddings().create_byot(request)),
        })
    }
}

fn http_client(url: &str, timeout: Duration) -> Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(30))
        .timeout(timeout);
    if matches!(
        reqwest::Url::parse(url)?.host_str(),
        Some("localhost" | "127.0.0.1" | "[::1]")
    ) {
        builder = builder.no_proxy();
    }
    Ok(builder.build()?)
}

async fn execute(
    http: reqwest::Client,
    factory: HttpRequestFactory,
) -> Result<reqwest::Response, OpenAIError> {
    let mut response = http.execute(factory.build().await?).await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_RESPONSE_BYTES {
            return Err(OpenAIError::Boxed(
                "the response is larger than the limit of 16 MiB".into(),
            ));
        }
    }
    if response.status().is_success() {
        return Ok(http::Response::new(body).into());
    }
    let body = String::from_utf8_lossy(&body).into_owned();
    Err(OpenAIError::Boxed(Box::new(Rejection {
        status: response.status().as_u16(),
        headers: response.headers().clone(),
        body,
    })))
}

fn is_answer(route: Route, response: &Value) -> bool {
    let choice = &response["choices"][0];
    match route {
        Route::Chat => choice["message"].is_object() && choice["finish_reason"] != "error",
        Route::Embeddings => response["data"][0]["embedding"][0].is_number(),
    }
}

fn classify(rejection: &Rejection) -> (Cause, String, Reaction) {
    let body: Value = serde_json::from_str(&rejection.body).unwrap_or_default();
    // OpenAI nests the fields under `error`; Mistral and older vLLM do not.
    let error = if body["error"].is_object() {
        &body["error"]
    } else {
        &body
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
    // Mistral and vLLM have no code for this.
    let reads_too_long = [
        "maximum context length",
        "maximum input length",
        "too large for model",
    ]
    .iter()
    .any(|words| message.contains(words));
    let (cause, reaction) = match rejection.status {
        _ if is(&["insufficient_quota"]) => (Cause::Quota, Reaction::StopModel),
        402 => (Cause::Quota, Reaction::StopModel),
        429 => (
            Cause::RateLimit,
            Reaction::Retry(retry_after(&rejection.headers)),
        ),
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
        400 | 422 if reads_too_long => (Cause::PromptTooLong, Reaction::Record),
        413 => (Cause::PromptTooLong, Reaction::Record),
        401 | 403 | 404 => (Cause::RequestRejected, Reaction::StopModel),
        200 | 408 | 500.. => (
            Cause::Outage,
            Reaction::Retry(retry_after(&rejection.headers)),
        ),
        // Most likely a setting that the server refuses, which says nothing about the model.
        _ => (Cause::RequestRejected, Reaction::LeavePending),
    };
    (
        cause,
        format!("HTTP {}: {message}", rejection.status),
        reaction,
    )
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        Some(
            httpdate::parse_http_date(header("retry-after")?)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    number("retry-after-ms", 1000.0)
        .or_else(|| number("retry-after", 1.0))
        .or_else(date)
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
            (401, "Unauthorized", RequestRejected, StopModel),
            (502, "<html>", Outage, Retry(None)),
        ] {
            let found = classify(&Rejection {
                status,
                headers: HeaderMap::new(),
                body: body.into(),
            });
            assert_eq!((found.0, found.2), (cause, reaction), "{body}");
        }
    }

    #[test]
    fn retry_after_may_be_seconds_milliseconds_or_a_date() {
        let wait = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(
                name.parse().unwrap(),
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(wait("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(
            wait("retry-after-ms", "250"),
            Some(Duration::from_millis(250))
        );
        assert_eq!(
            wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(Duration::ZERO)
        );
        assert_eq!(wait("retry-after", "-1"), None);
    }
}
