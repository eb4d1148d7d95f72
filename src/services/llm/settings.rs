//! One entry of `models`, and how each provider spells a request.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Spending;
use crate::{
    base::yaml::{Time, keywords},
    services::tools::pins::{HubModel, LOCAL_MODELS},
};

const LOCAL_JSON_TOKENS: u64 = 200;
/// The fields of a request that `request` may not replace, since other settings or the question fill them.
const OWN_FIELDS: [&str; 6] = [
    "model",
    "messages",
    "input",
    "stream",
    "max_tokens",
    "max_completion_tokens",
];
/// A header or a part of an address whose name has one of these words most likely holds a secret.
const SECRET_WORDS: [&str; 7] = [
    "key", "token", "secret", "auth", "sig", "cookie", "password",
];

keywords! {
    pub enum Provider {
        Openai,
        Mistral,
        Compatible,
        Local,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    provider: Option<Provider>,
    model: Option<String>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    context_window: Option<u32>,
    price: Option<Price>,
    /// How long a reasoning model thinks, in its provider's word, such as low or high.
    reasoning_effort: Option<String>,
    /// A system prompt, which goes before every question.
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<String>,
    /// More fields of each request. One that is null is left out of it.
    request: BTreeMap<String, Value>,
    // How a model is reached has no bearing on its results, and is nobody else's business.
    #[serde(skip_serializing)]
    url: Option<String>,
    #[serde(skip_serializing)]
    api_key_env: Option<String>,
    /// The header that carries the key, where that is not `Authorization: Bearer`.
    #[serde(skip_serializing)]
    api_key_header: Option<String>,
    #[serde(skip_serializing)]
    headers: BTreeMap<String, String>,
    #[serde(skip_serializing)]
    pub(super) max_retries: Option<u32>,
    #[serde(skip_serializing)]
    pub(super) timeout: Option<Time>,
}

/// What a request carries beside its body.
#[derive(Clone)]
pub(super) struct Extras {
    pub query: Option<String>,
    pub headers: HeaderMap,
    /// The key is among those headers.
    pub has_the_key: bool,
    /// It goes to Ollama's own interface.
    pub is_for_ollama: bool,
}

/// For a million tokens.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Price {
    input: f64,
    output: f64,
    /// For the part of a prompt that the server had in its cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cached_input: Option<f64>,
}

impl Settings {
    /// From a command line, where the name tells the provider. Only a name of its own does, since a
    /// wrong guess would send the user's tests to a stranger.
    pub fn named(name: &str, url: Option<&str>) -> Result<Self> {
        static OF_OPENAI: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(ft:gpt-.*|(gpt-\d|chatgpt-|o\d(-|$))[\w.-]*)$").unwrap()
        });
        // Without its date or `latest`, such a name is that of the open weights, as in Ollama.
        static OF_MISTRAL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(open-(mistral|mixtral|codestral)-[\w-]+|(mis|codes|devs|magis|minis|pix)tral[\w-]*-(latest|\d{4}))$").unwrap()
        });
        let lower = name.to_lowercase();
        let provider = match url {
            Some(_) => Provider::Compatible,
            None if ["local", "small"].contains(&lower.as_str()) || lower.contains("smollm") => {
                Provider::Local
            }
            None if OF_MISTRAL.is_match(&lower) => Provider::Mistral,
            None if OF_OPENAI.is_match(&lower) => Provider::Openai,
            None => bail!(
                "{name} is no model of OpenAI's or Mistral's, so nothing was sent\nhint: name its server with --url, such as http://localhost:11434/v1 for Ollama; or take `local`"
            ),
        };
        let is_the_default = url.is_none() && ["local", "small"].contains(&lower.as_str());
        let model = if is_the_default {
            None
        } else {
            Some(name.to_owned())
        };
        let temperature = (provider == Provider::Local).then_some(0.0);
        Ok(Self {
            provider: Some(provider),
            model,
            temperature,
            url: url.map(String::from),
            ..Self::default()
        })
    }

    /// How many tokens of code it can rewrite in one answer, with room for its last answer in the
    /// next prompt.
    pub fn room_for_code(&self) -> u64 {
        (self.max_tokens() / 2).min(self.context_window().map_or(u64::MAX, |window| window / 6))
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.provider.is_some() || self.url.is_some(),
            "it has no `provider`\nhint: write openai, mistral or local, or give the `url` of a compatible server"
        );
        match (self.provider(), &self.url) {
            (Provider::Compatible, None) => {
                bail!("it has no `url`\nhint: add one such as http://localhost:8000/v1")
            }
            (Provider::Local, Some(_)) => {
                bail!(
                    "suitelab starts a local model itself\nhint: for your own server, write `provider: compatible`"
                )
            }
            (Provider::Local, None) => drop(self.local_model()?),
            (_, Some(url)) => {
                let url = reqwest::Url::parse(url)
                    .ok()
                    .filter(|url| ["http", "https"].contains(&url.scheme()));
                ensure!(
                    url.is_some_and(|url| url.username().is_empty()
                        && url.password().is_none()
                        && url
                            .query_pairs()
                            .all(|(name, _)| !is_secret(&name) && name != "code")),
                    "its `url` is not a plain http or https address\nhint: write one such as http://localhost:8000/v1; a key belongs in the variable that `api_key_env` names"
                );
            }
            (_, None) => {}
        }
        if let Some(name) = self.headers.keys().find(|name| is_secret(name)) {
            bail!(
                "the header {name} may hold a secret, which must not stand in a file\nhint: write `api_key_header: {name}`, and name the key's variable in `api_key_env`"
            );
        }
        self.extras("")?;
        if let Some(field) = OWN_FIELDS
            .iter()
            .find(|field| self.request.contains_key(**field))
        {
            bail!(
                "suitelab fills the field `{field}` itself\nhint: remove it from `request`; `model` and `max_tokens` are settings of their own"
            );
        }
        let is_variable = |name: &String| {
            name.chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        ensure!(
            self.api_key_env.iter().all(is_variable),
            "`api_key_env` is not the name of a variable\nhint: write a name such as MY_API_KEY, never the key itself"
        );
        ensure!(
            self.temperature
                .is_none_or(|value| (0.0..=2.0).contains(&value)),
            "its `temperature` is out of range\nhint: write 0 to 2"
        );
        ensure!(
            self.max_tokens != Some(0) && self.context_window != Some(0),
            "it allows no tokens\nhint: raise `max_tokens` or `context_window`"
        );
        ensure!(
            self.price.is_none_or(|price| price
                .input
                .min(price.output)
                .min(price.cached_input.unwrap_or(0.0))
                >= 0.0),
            "its `price` is negative\nhint: write the price of a million tokens"
        );
        Ok(())
    }

    pub fn provider(&self) -> Provider {
        self.provider.unwrap_or(Provider::Compatible)
    }

    pub(super) fn local_model(&self) -> Result<&'static HubModel> {
        let Some(name) = &self.model else {
            return Ok(&LOCAL_MODELS[0]);
        };
        let is_named = |model: &&HubModel| {
            [model.repository, model.short_name()]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        LOCAL_MODELS.iter().find(is_named).ok_or_else(|| {
            let known: Vec<_> = LOCAL_MODELS.iter().map(HubModel::short_name).collect();
            anyhow::anyhow!(
                "{name} is not a pinned local model\nhint: use {}, or serve it yourself and give its `url`",
                known.join(" or ")
            )
        })
    }

    /// The name sent to the server.
    pub fn name(&self, label: &str) -> String {
        match (self.provider(), self.local_model()) {
            (Provider::Local, Ok(model)) => model.served_name(),
            _ => self.model.clone().unwrap_or(label.into()),
        }
    }

    /// What tells this model from others in a recording, beside the request itself.
    pub fn identity(&self, label: &str) -> Value {
        json!({"label": label, "provider": self.provider(), "name": self.name(label), "context_window": self.context_window()})
    }

    pub(super) fn url(&self) -> Option<&str> {
        let default = match self.provider() {
            Provider::Openai => Some("https://api.openai.com/v1"),
            Provider::Mistral => Some("https://api.mistral.ai/v1"),
            Provider::Compatible | Provider::Local => None,
        };
        self.url.as_deref().or(default).map(|url| {
            url.split('?')
                .next()
                .unwrap_or(url)
                .trim_end_matches('/')
                .trim_end_matches("/chat/completions")
        })
    }

    pub(super) fn extras(&self, key: &str) -> Result<Extras> {
        let mut headers = HeaderMap::new();
        let written = self
            .headers
            .iter()
            .map(|(name, value)| (name, value.as_str()));
        for (name, value) in written.chain(self.api_key_header.iter().map(|name| (name, key))) {
            let header = HeaderName::try_from(name)
                .ok()
                .zip(HeaderValue::from_str(value).ok());
            let (name, value) = header.context("a header cannot be sent\nhint: write its name without spaces, and its value on one line")?;
            headers.insert(name, value);
        }
        let query = self.url.as_ref().and_then(|url| url.split_once('?'));
        Ok(Extras {
            query: query.map(|(_, query)| query.to_owned()),
            headers,
            has_the_key: self.api_key_header.is_some(),
            is_for_ollama: false,
        })
    }

    /// The key, from the environment; empty where none is needed.
    pub fn api_key(&self) -> Result<String> {
        let default = match self.provider() {
            Provider::Openai => Some("OPENAI_API_KEY"),
            Provider::Mistral => Some("MISTRAL_API_KEY"),
            Provider::Compatible | Provider::Local => None,
        };
        let Some(variable) = self.api_key_env.as_deref().or(default) else {
            return Ok(String::new());
        };
        let key = std::env::var(variable)
            .unwrap_or_default()
            .trim()
            .to_owned();
        ensure!(
            !key.is_empty(),
            "{variable} is not set\nhint: export {variable}=..., or take the local model, which needs no key; --replay needs none for answers that are recorded"
        );
        ensure!(
            key.chars().all(|c| c.is_ascii_graphic()),
            "{variable} holds a space or a special character\nhint: copy the key again"
        );
        Ok(key)
    }

    pub fn max_tokens(&self) -> u64 {
        self.max_tokens
            .unwrap_or(if self.provider() == Provider::Local {
                2048
            } else {
                16_000
            })
            .into()
    }

    pub(super) fn context_window(&self) -> Option<u64> {
        self.context_window
            .or((self.provider() == Provider::Local).then_some(8192))
            .map(u64::from)
    }

    pub fn cost(&self, prompt_tokens: u64, completion_tokens: u64) -> Option<f64> {
        let free = (self.provider() == Provider::Local).then_some(Price {
            input: 0.0,
            output: 0.0,
            cached_input: Some(0.0),
        });
        self.price.or(free).map(|price| {
            (prompt_tokens as f64 * price.input + completion_tokens as f64 * price.output) / 1e6
        })
    }

    /// How much less these tokens of a prompt cost for being in the server's cache. `None` if that is
    /// not known.
    pub(super) fn saving(&self, cached_tokens: u64) -> Option<f64> {
        match self.price {
            Some(price) if cached_tokens > 0 && price.input > 0.0 => {
                Some(cached_tokens as f64 * (price.input - price.cached_input?) / 1e6)
            }
            _ => Some(0.0),
        }
    }

    /// Anthropic's compatible endpoint takes a schema, and passes over it in silence.
    pub(super) fn ignores_schemas(&self, label: &str) -> bool {
        self.name(label).to_lowercase().contains("claude")
            || self.url().is_some_and(|url| url.contains("anthropic."))
    }

    pub(super) fn spending(&self, prompt_tokens: u64, completion_tokens: u64) -> Spending {
        Spending {
            tokens: prompt_tokens + completion_tokens,
            cost: self.cost(prompt_tokens, completion_tokens).unwrap_or(0.0),
        }
    }

    pub(super) fn system_prompt(&self) -> &str {
        self.system.as_deref().unwrap_or_default()
    }

    /// Unset fields are left out, since some servers refuse null and Mistral refuses unknown
    /// fields.
    pub(super) fn request(
        &self,
        label: &str,
        prompt: &str,
        schema: Option<&Value>,
        seed: u64,
    ) -> Value {
        let limit_field = self.limit_field();
        let seed_field = match self.provider() {
            Provider::Openai | Provider::Local => Some("seed"),
            Provider::Mistral => Some("random_seed"),
            Provider::Compatible => None,
        };
        let system = self
            .system
            .iter()
            .map(|it| json!({"role": "system", "content": it}));
        let messages: Vec<_> = system
            .chain([json!({"role": "user", "content": prompt})])
            .collect();
        let mut request = json!({"model": self.name(label), "messages": messages, limit_field: self.max_tokens()});
        if let Some(field) = seed_field {
            request[field] = seed.into();
        }
        if let Some(schema) = schema {
            request["response_format"] = json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}});
            if self.provider() == Provider::Local {
                // A grammar allows any amount of white space, and a small model may take it.
                request[limit_field] = self.max_tokens().min(LOCAL_JSON_TOKENS).into();
            }
        }
        if let Some(temperature) = self.temperature {
            request["temperature"] = temperature.into();
        }
        if let Some(effort) = &self.reasoning_effort {
            request["reasoning_effort"] = effort.as_str().into();
        }
        let fields = request.as_object_mut().expect("it was made as an object");
        fields.extend(self.request.clone());
        fields.retain(|_, value| !value.is_null());
        request
    }

    /// Lowers a request's limit on the answer to what a window leaves beside the prompt, since many
    /// servers refuse a request that could overflow it. Returns whether the limit has changed.
    ///
    /// A request is recorded under the form that it had before this.
    pub(super) fn fit_to_window(
        &self,
        request: &mut Value,
        window: u64,
        prompt_estimate: u64,
    ) -> bool {
        let room = window.saturating_sub(prompt_estimate);
        // The server's tokenizer may need a quarter more than ours, and its chat template some tokens.
        let limit = room.saturating_sub(prompt_estimate / 4 + 32).max(room / 2);
        let field = self.limit_field();
        let is_lower = limit > 0 && request[field].as_u64().is_some_and(|asked| limit < asked);
        // Ollama refuses no such request.
        if !is_lower || self.provider() == Provider::Local {
            return false;
        }
        request[field] = limit.into();
        true
    }

    pub(super) fn limit_field(&self) -> &'static str {
        match self.provider() {
            Provider::Openai => "max_completion_tokens",
            Provider::Mistral | Provider::Local | Provider::Compatible => "max_tokens",
        }
    }
}

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fields(yaml: &str) -> String {
        let request = serde_yaml::from_str::<Settings>(yaml)
            .unwrap()
            .request("m", "hello", None, 7);
        let mut names: Vec<_> = request.as_object().unwrap().keys().cloned().collect();
        names.sort();
        names.join(" ")
    }

    #[test]
    fn each_provider_gets_only_the_fields_it_accepts() {
        assert_eq!(
            fields("provider: OpenAI"),
            "max_completion_tokens messages model seed"
        );
        assert_eq!(
            fields("{provider: mistral, temperature: 0.1}"),
            "max_tokens messages model random_seed temperature"
        );
        assert_eq!(
            fields("url: http://localhost/v1"),
            "max_tokens messages model"
        );
    }

    #[test]
    fn only_a_providers_own_name_chooses_it() {
        let provider = |name| Settings::named(name, None).ok().map(|it| it.provider());
        for name in [
            "llama3",
            "gpt-oss:20b",
            "mistral",
            "codestral:22b",
            "olmo2",
            "openchat",
            "qwen3",
        ] {
            assert_eq!(provider(name), None, "{name}");
        }
        let known = [
            "gpt-5.4-mini",
            "o3",
            "mistral-large-2407",
            "codestral-latest",
        ]
        .map(provider);
        assert_eq!(
            known,
            [
                Provider::Openai,
                Provider::Openai,
                Provider::Mistral,
                Provider::Mistral
            ]
            .map(Some)
        );
    }

    #[test]
    fn a_key_pasted_into_the_file_is_refused_without_being_repeated() {
        for yaml in [
            "{provider: openai, api_key_env: sk-secret}",
            "url: http://me:sk-secret@localhost/v1",
            "url: http://localhost/v1?api-version=1&key=sk-secret",
            "{provider: openai, headers: {X-Api-Key: sk-secret}}",
        ] {
            let error = serde_yaml::from_str::<Settings>(yaml)
                .unwrap()
                .validate()
                .unwrap_err();
            assert!(!error.to_string().contains("sk-secret"));
        }
    }
}
