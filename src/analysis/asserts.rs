//! Assertions for tests: pairs to learn them from, models that predict them, and their evaluation.
//!
//! Nothing here starts a JVM. `strengthen` checks suggestions by running them.

pub mod abstraction;
pub mod atlas;
mod baselines;
mod beam;
pub mod corpus;
pub mod evaluation;
pub mod focal;
pub mod mining;
mod ranker;
pub mod saved;
pub mod scores;
pub mod spelling;
pub mod suggestions;
pub mod tokens;

use std::sync::LazyLock;

use anyhow::Result;
use serde_json::json;

pub use self::corpus::Pair;
use self::{
    atlas::Atlas,
    baselines::{Frequency, Memory, Retrieval},
    ranker::Ranker,
    saved::Saved,
};
use crate::base::{
    store::{Home, Output, Overwrite, files},
    yaml::keywords,
};

/// Raise it when a change could alter what a model learns or predicts.
pub const VERSION: u32 = 1;
/// The paper goes up to 50.
pub const WIDEST_BEAM: usize = 200;

keywords! {
    pub enum Model {
        /// Ours, learned from the pairs, which it also searches for similar tests.
        Ranker,
        /// Ours, with the weights that suitelab ships and no similar tests.
        Shipped,
        AtlasAbstract,
        AtlasRaw,
        Frequency,
        FrequencyAbstract,
        Retrieval,
        Adapted,
    }
}

pub trait Predictor: Sync {
    /// Up to `count` assertions, the likeliest first.
    fn predict(&self, input: &str, count: usize) -> Result<Vec<String>>;

    /// For a model with a copy mechanism: whether it could not write this without.
    fn needs_copying(&self, _target: &str) -> Option<bool> {
        None
    }
}

/// What a model learns from.
pub struct TrainingData<'a> {
    pub pairs: &'a [Pair],
    /// Without them, ATLAS's models hold a twentieth of the pairs out.
    pub validation: Option<&'a [Pair]>,
    pub seed: u64,
    pub atlas: &'a atlas::Settings,
}

pub fn shipped_weights() -> Result<Saved> {
    Saved::from_bytes(ranker::SHIPPED)
}

pub fn shipped_digest() -> &'static str {
    static DIGEST: LazyLock<String> = LazyLock::new(|| files::digest(ranker::SHIPPED));
    &DIGEST
}

pub fn shipped() -> Result<Box<dyn Predictor>> {
    Model::Ranker.predictor(&[], shipped_weights)
}

impl TrainingData<'_> {
    /// A hash of all that the model's predictions depend on.
    pub fn digest(&self, model: Model) -> Result<String> {
        let own = match model {
            Model::AtlasAbstract | Model::AtlasRaw => {
                json!([self.atlas.resolve()?, self.validation.map(corpus::digest)])
            }
            Model::Shipped => json!(shipped_digest()),
            _ => json!(null),
        };
        Ok(files::digest_json(&json!([
            VERSION,
            model,
            corpus::digest(self.pairs),
            self.seed,
            own
        ])))
    }
}

impl Model {
    pub fn has_weights_to_learn(self) -> bool {
        matches!(self, Self::Ranker | Self::AtlasAbstract | Self::AtlasRaw)
    }

    /// For a model that [`Self::has_weights_to_learn`]. ATLAS's go on from a checkpoint in the
    /// folder.
    pub fn train(self, training_data: &TrainingData, folder: &Output) -> Result<Saved> {
        if self != Self::Ranker {
            return atlas::train(self, training_data, folder);
        }
        let saved = ranker::train(training_data.pairs, training_data.seed)?;
        saved.write(folder, saved::FILE).map(|()| saved)
    }

    /// The same, kept in the store.
    pub fn trained(self, training_data: &TrainingData, home: &Home) -> Result<Saved> {
        let folder = home
            .root()
            .join("store/models")
            .join(training_data.digest(self)?);
        let _locks = (home.keep_store()?, files::lock(&folder.join(".lock"))?);
        let finished = (self == Self::Ranker)
            .then(|| Saved::read(&folder.join(saved::FILE)).ok())
            .flatten();
        finished.map_or_else(
            || {
                self.train(
                    training_data,
                    &Output::new(&folder, "store", Overwrite::AnyFile),
                )
            },
            Ok,
        )
    }

    /// `weights` is asked only of a model that learns some.
    pub fn predictor<'a>(
        self,
        pairs: &'a [Pair],
        weights: impl FnOnce() -> Result<Saved>,
    ) -> Result<Box<dyn Predictor + 'a>> {
        Ok(match self {
            Self::Ranker => Box::new(Ranker::load(&weights()?, Memory::new(pairs))?),
            Self::Shipped => shipped()?,
            Self::AtlasAbstract | Self::AtlasRaw => Box::new(Atlas::load(&weights()?)?),
            Self::Frequency | Self::FrequencyAbstract => {
                Box::new(Frequency::learn(pairs, self != Self::Frequency))
            }
            Self::Retrieval | Self::Adapted => Box::new(Retrieval {
                memory: Memory::new(pairs),
                adapts: self == Self::Adapted,
            }),
        })
    }
}
