//! Sends requests through async-openai, and sends them again where that can help.

use std::{
    fs::File,
    sync::{
        LazyLock, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use async_openai::{config::OpenAIConfig, error::OpenAIError, middleware::HttpRequestFactory};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{
    Provider, Settings, accident,
    answer::is_from_ollama,
    ollama::{self, Ollama},
    rejection::{Reaction, Rejection, classify},
    settings::Extras,
};
use crate::base::{
    failure::{Cause, Failure},
    retry,
    store::Home,
    terminal,
};

const DEFAULT_RETRIES: u32 = 6;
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
    /// The server refuses or ignores a JSON schema.
    lacks_schemas: AtomicBool,
    /// It has refused the name `max_tokens`.
    renames_limit: AtomicBool,
    is_ollama: OnceLock<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Chat,
    Embeddings,
}

impl Client {
    pub fn new(label: &str, settings: &Settings) -> Self {
        Self {
            label: label.into(),
            settings: settings.clone(),
            local: Mutex::default(),
            trouble: Mutex::default(),
            lacks_schemas: AtomicBool::new(settings.ignores_schemas(label)),
            renames_limit: AtomicBool::new(false),
            is_ollama: OnceLock::new(),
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
        let mut request = request.clone();
        if self.lacks_schemas.load(Ordering::Relaxed) {
            move_schema_to_prompt(&mut request);
        }
        if self.renames_limit.load(Ordering::Relaxed) {
            rename_limit(&mut request);
        }
        loop {
            if let (ACCIDENTS_BEFORE_GIVING_UP.., Some(last)) = &*self.trouble.lock().unwrap() {
                return accident(last.cause, &last.detail);
            }
            let (cause, detail, reaction) =
                match self.post(&self.url(home)?, route, &key, &request)? {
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
                        && retry::wait(retries, asked) =>
                {
                    retries += 1;
                    continue;
                }
                Reaction::AskWithoutSchema if move_schema_to_prompt(&mut request) => {
                    self.lacks_schemas.store(true, Ordering::Relaxed);
                    continue;
                }
                Reaction::RenameLimit if rename_limit(&mut request) => {
                    self.renames_limit.store(true, Ordering::Relaxed);
                    continue;
                }
                Reaction::Retry(_)
                | Reaction::AskWithoutSchema
                | Reaction::RenameLimit
                | Reaction::LeavePending => 1,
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
        if !is_from_ollama(response) {
            return None;
        }
        let loaded = self.ask_ollama(self.settings.url()?, "ps")?;
        ollama::window_of(response["model"].as_str()?, &loaded)
    }

    /// Ollama's own interface lies beside its compatible one. `None` from any other server.
    fn ask_ollama(&self, url: &str, question: &str) -> Option<Value> {
        let server = url.strip_suffix("/v1")?;
        let http = http_client(server, Duration::from_secs(30)).ok()?;
        let request = http.get(format!("{server}/api/{question}"));
        RUNTIME
            .block_on(async { request.send().await?.error_for_status()?.json().await })
            .ok()
    }

    /// Only through its own interface can Ollama be told not to cut what it embeds.
    fn embeds_with_ollama(&self, url: &str) -> bool {
        let may_be = matches!(
            self.settings.provider(),
            Provider::Compatible | Provider::Local
        );
        let has_version = || {
            self.ask_ollama(url, "version")
                .is_some_and(|it| it["version"].is_string())
        };
        may_be && *self.is_ollama.get_or_init(has_version)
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
        let mut extras = self.settings.extras(key)?;
        let is_for_ollama = route == Route::Embeddings && self.embeds_with_ollama(url);
        extras.is_for_ollama = is_for_ollama;
        let client = async_openai::Client::build(http.clone(), config).with_http_service(
            tower::service_fn(move |factory| execute(http.clone(), factory, extras.clone())),
        );
        Ok(match route {
            Route::Chat => RUNTIME.block_on(client.chat().create_byot(request)),
            Route::Embeddings if is_for_ollama => {
                let mut request = request.clone();
                request["truncate"] = false.into();
                let answer = RUNTIME.block_on(client.embeddings().create_byot(request));
                answer.map(|answer| ollama::as_compatible_embedding(&answer))
            }
            Route::Embeddings => RUNTIME.block_on(client.embeddings().create_byot(request)),
        })
    }
}

fn http_client(url: &str, timeout: Duration) -> Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        // A key in a header of the user's choice would follow a redirect to another host.
        .redirect(reqwest::redirect::Policy::custom(|attempt| {
            let is_same_server = attempt.url().origin() == attempt.previous()[0].origin();
            if is_same_server && attempt.previous().len() < 10 {
                attempt.follow()
            } else {
                attempt.stop()
            }
        }))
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
    extras: Extras,
) -> Result<reqwest::Response, OpenAIError> {
    let mut request = factory.build().await?;
    request.url_mut().set_query(extras.query.as_deref());
    if extras.is_for_ollama {
        let path = request.url().path().replace("/v1/embeddings", "/api/embed");
        request.url_mut().set_path(&path);
    }
    if extras.has_the_key {
        request.headers_mut().remove(AUTHORIZATION);
    }
    request.headers_mut().extend(extras.headers);
    let mut response = http.execute(request).await?;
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
        // Gemini sends no message with an answer that its filter has stopped.
        Route::Chat => {
            let reason = choice["finish_reason"].as_str().unwrap_or_default();
            choice["message"].is_object() && reason != "error"
                || reason.starts_with("content_filter")
                || reason == "length"
        }
        Route::Embeddings => response["data"][0]["embedding"][0].is_number(),
    }
}

/// Returns false if the request has no `max_tokens`.
fn rename_limit(request: &mut Value) -> bool {
    let limit = request
        .as_object_mut()
        .and_then(|fields| fields.remove("max_tokens"));
    limit
        .map(|limit| request["max_completion_tokens"] = limit)
        .is_some()
}

/// Returns false if the request has no schema.
fn move_schema_to_prompt(request: &mut Value) -> bool {
    let Some(schema) = request.pointer("/response_format/json_schema/schema") else {
        return false;
    };
    let last = request["messages"].as_array().map_or(0, |it| it.len() - 1);
    let prompt = request["messages"][last]["content"]
        .as_str()
        .unwrap_or_default();
    request["messages"][last]["content"] =
        format!("{prompt}\n\nAnswer with one JSON object and nothing else. It must follow this schema:\n{schema}").into();
    request
        .as_object_mut()
        .and_then(|fields| fields.remove("response_format"))
        .is_some()
}
