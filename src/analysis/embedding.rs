//! Cosine similarity and SIDE for experiments, from a local encoder or an endpoint.
//!
//! Vectors go into the recording, so a replay needs neither the model nor a key.

use std::{
    path::PathBuf,
    sync::{Mutex, OnceLock},
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    analysis::metrics::similarity::CommentRemoval,
    base::{
        store::{Key, Redo, files},
        yaml::Document,
    },
    services::{
        encoder::{self, Encoder, Mode, Origin},
        llm::{self, Answer, EMBEDDINGS, Model, Provider},
        session::{EMBEDDING, Receipts, Session, Step},
    },
};

/// One entry of `encoders`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    hub: Option<String>,
    folder: Option<PathBuf>,
    pub endpoint: Option<llm::Settings>,
    mode: Option<Mode>,
}

/// The `side` of an experiment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SideSettings {
    folder: Option<PathBuf>,
    stand_in: Option<String>,
}

pub struct Embedder {
    /// How results name it.
    pub label: String,
    source: Source,
}

enum Source {
    Local(Box<Local>),
    Endpoint(Box<Model>),
}

struct Local {
    origin: Origin,
    mode: Mode,
    loaded: Mutex<Option<Encoder>>,
    /// The version of the weights that a folder holds now; `None` without one.
    version_here: OnceLock<Option<String>>,
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        let sources = [
            self.hub.is_some(),
            self.folder.is_some(),
            self.endpoint.is_some(),
        ];
        ensure!(
            sources.iter().filter(|&&named| named).count() == 1,
            "it needs one source\nhint: give one of `hub`, `folder` and `endpoint`"
        );
        let Some(endpoint) = &self.endpoint else {
            return Ok(());
        };
        ensure!(
            self.mode.is_none(),
            "an endpoint is always sent the whole suite\nhint: remove `mode`"
        );
        ensure!(
            endpoint.provider() != Provider::Local,
            "the local chat model makes no embeddings\nhint: use `hub` or `folder`"
        );
        endpoint.validate()
    }
}

impl SideSettings {
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.folder.is_some() != self.stand_in.is_some(),
            "it needs one source\nhint: give the `folder` of SIDE's checkpoint, or a `stand_in` encoder"
        );
        Ok(())
    }
}

impl Embedder {
    pub fn new(
        label: &str,
        settings: &Settings,
        document: &Document,
        endpoint: impl FnOnce(&llm::Settings) -> Model,
    ) -> Self {
        let origin = settings.hub.clone().map(Origin::Hub).or(settings
            .folder
            .as_ref()
            .map(|folder| Origin::Folder(document.resolve(folder))));
        match origin {
            Some(origin) => {
                Self::local(label.to_owned(), origin, settings.mode.unwrap_or_default())
            }
            None => Self {
                label: label.to_owned(),
                source: Source::Endpoint(Box::new(endpoint(
                    settings.endpoint.as_ref().expect("validated"),
                ))),
            },
        }
    }

    /// Any encoder but SIDE's own checkpoint gives other numbers, so results call it a stand-in.
    pub fn side(settings: &SideSettings, document: &Document) -> Self {
        let (role, origin) = match (
            &settings.folder,
            settings.stand_in.as_deref().unwrap_or_default(),
        ) {
            (Some(folder), _) => ("checkpoint", Origin::Folder(document.resolve(folder))),
            (None, name) => ("stand-in", Origin::guess(name, document.resolve(name))),
        };
        Self::local(format!("{role} {}", origin.name()), origin, Mode::First512)
    }

    fn local(label: String, origin: Origin, mode: Mode) -> Self {
        Self {
            label,
            source: Source::Local(Box::new(Local {
                origin,
                mode,
                loaded: Mutex::default(),
                version_here: OnceLock::new(),
            })),
        }
    }

    /// Finds, before a run, what would stop it later: a missing key, folder or model.
    pub fn make_ready(&self, session: &Session) -> Result<()> {
        let ready = match &self.source {
            Source::Local(local) => local.with_encoder(session, |_| Ok(())),
            Source::Endpoint(model) => model.settings.api_key().map(drop),
        };
        ready.with_context(|| format!("the encoder {}", self.label))
    }

    /// Between two suites, without their comments. `None` if an endpoint refused one as too long.
    pub fn suite_cosine(
        &self,
        session: &Session,
        suites: [&str; 2],
        removal: CommentRemoval,
        receipts: &mut Receipts,
    ) -> Result<Option<f64>> {
        let mut vector = |suite| {
            let text = removal.apply(suite);
            let as_published = || self.key(&CommentRemoval::AsPublished.apply(suite));
            self.vector(
                session,
                &session
                    .recording
                    .key_to_replay(self.key(&text), as_published),
                &text,
                receipts,
            )
        };
        Ok(encoder::cosine(&vector(suites[0])?, &vector(suites[1])?))
    }

    pub fn cosine(
        &self,
        session: &Session,
        one: &str,
        other: &str,
        receipts: &mut Receipts,
    ) -> Result<Option<f64>> {
        let one = self.vector(session, &self.key(one), one, receipts)?;
        let other = self.vector(session, &self.key(other), other, receipts)?;
        Ok(encoder::cosine(&one, &other))
    }

    fn key(&self, text: &str) -> Key {
        Key::new(
            EMBEDDINGS,
            json!({"encoder": self.identity(), "text": files::digest(text)}),
        )
    }

    fn vector(
        &self,
        session: &Session,
        key: &Key,
        text: &str,
        receipts: &mut Receipts,
    ) -> Result<Vec<f32>> {
        let recorded = session
            .recording
            .obtain(key, Redo::Never, || match &self.source {
                Source::Local(local) => session
                    .gate
                    .admit(Step::Score)
                    .and_then(|()| local.embed(session, &self.label, text)),
                Source::Endpoint(model) => session
                    .gate
                    .admit(Step::Embed)
                    .and_then(|()| model.embed(session, text)),
            })?;
        let cost = match &self.source {
            Source::Local(local) => local.require_version(&recorded.value).map(|()| Some(0.0))?,
            Source::Endpoint(model) => model.cost(&recorded.value),
        };
        if receipts.calls.iter().all(|call| call.id != recorded.id) {
            receipts
                .calls
                .push(recorded.value.as_call(recorded.id, EMBEDDING, cost));
        }
        recorded.value.vector()
    }

    fn identity(&self) -> Value {
        match &self.source {
            Source::Local(local) => {
                json!({"label": self.label, "name": local.origin.name(), "mode": local.mode})
            }
            Source::Endpoint(model) => model.settings.identity(&self.label),
        }
    }
}

impl Local {
    fn with_encoder<T>(
        &self,
        session: &Session,
        work: impl FnOnce(&Encoder) -> Result<T>,
    ) -> Result<T> {
        match &mut *self.loaded.lock().unwrap() {
            Some(encoder) => work(encoder),
            empty => work(empty.insert(Encoder::load(&session.jvm.home, &self.origin)?)),
        }
    }

    fn embed(&self, session: &Session, label: &str, text: &str) -> Result<Answer> {
        self.with_encoder(session, |encoder| {
            let _cores = session.jvm.home.take_cores()?;
            let started = Instant::now();
            let vector = encoder.embed(text, self.mode)?;
            let model_version = Some(format!("{}@{}", self.origin.name(), encoder.version));
            let free = Answer {
                label: label.into(),
                model_version,
                prompt_tokens: Some(0),
                completion_tokens: Some(0),
                ..Answer::default()
            };
            Ok(Answer {
                seconds: started.elapsed().as_secs_f64(),
                ..free.with_vector(&vector)
            })
        })
    }

    /// The key holds the folder's name alone, so that a replay does without the folder. Its content
    /// is checked here.
    fn require_version(&self, recorded: &Answer) -> Result<()> {
        let Origin::Folder(folder) = &self.origin else {
            return Ok(());
        };
        match (
            self.version_here
                .get_or_init(|| encoder::version_in(folder).ok()),
            &recorded.model_version,
        ) {
            (Some(here), Some(then)) if !then.ends_with(here) => {
                bail!(
                    "the weights in {} are not those that were recorded\nhint: give the folder another name",
                    folder.display()
                )
            }
            _ => Ok(()),
        }
    }
}
