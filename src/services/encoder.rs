//! Local text encoders of the BERT family (BERT, RoBERTa, MPNet), run with candle on the CPU.
//!
//! It turns text into a vector or into named entities, and knows nothing about tests.

mod hub;
mod tagger;
mod tokenizer;
mod transformer;
mod weights;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokenizers::Tokenizer;

pub use self::tagger::Tagger;
use self::transformer::Transformer;
use crate::base::{
    store::{Home, files},
    yaml::keywords,
};

keywords! {
    /// What to do with a text that is longer than the encoder's window.
    #[derive(Default)]
    pub enum Mode {
        /// As in the TestHumanizer paper: a long suite is judged by its header and first few tests.
        #[default]
        #[serde(rename = "first-512")]
        #[strum(serialize = "first-512")]
        First512,
        /// Window after window, and the mean over all their tokens.
        WholeSuite,
    }
}

#[derive(Clone, Debug)]
pub enum Origin {
    Hub(String),
    Folder(PathBuf),
}

pub struct Encoder {
    tokenizer: Tokenizer,
    /// The tokens that open and close each window.
    markers: [u32; 2],
    transformer: Transformer,
    /// The start of the SHA-256 of its weights.
    pub version: String,
}

impl Origin {
    /// A folder if there is one at `folder`, and otherwise the hub's model of that name.
    pub fn guess(name: &str, folder: PathBuf) -> Self {
        if folder.is_dir() {
            Self::Folder(folder)
        } else {
            Self::Hub(name.to_owned())
        }
    }

    fn folder(&self, home: &Home) -> Result<PathBuf> {
        match self {
            Self::Hub(repository) => hub::install(home, repository),
            Self::Folder(folder) => Ok(folder.clone()),
        }
    }

    /// A name with nothing of this machine in it.
    pub fn name(&self) -> String {
        match self {
            Self::Hub(repository) => repository.clone(),
            Self::Folder(folder) => folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        }
    }
}

impl Encoder {
    pub fn load(home: &Home, origin: &Origin) -> Result<Self> {
        let folder = origin.folder(home)?;
        let load = || {
            let (tokenizer, markers) = tokenizer::load(&folder)?;
            let transformer =
                Transformer::load(&folder.join("config.json"), weights::load(&folder)?)?;
            anyhow::Ok(Self {
                tokenizer,
                markers,
                transformer,
                version: version_in(&folder)?,
            })
        };
        load().with_context(|| format!("cannot load the encoder in {}", folder.display()))
    }

    /// The mean of the last layer over all positions, markers included.
    pub fn embed(&self, text: &str, mode: Mode) -> Result<Vec<f32>> {
        let encoding = self
            .tokenizer
            .encode_fast(text, false)
            .map_err(anyhow::Error::msg)?;
        let mut windows: Vec<_> = encoding
            .get_ids()
            .chunks(self.transformer.window() - self.markers.len())
            .collect();
        windows.resize(
            if mode == Mode::First512 {
                1
            } else {
                windows.len().max(1)
            },
            &[],
        );
        let mut sum = Vec::new();
        let mut positions = 0;
        for window in windows {
            let tokens = [&self.markers[..1], window, &self.markers[1..]].concat();
            let part = self
                .transformer
                .last_layer(&tokens)?
                .sum(0)?
                .to_vec1::<f32>()?;
            sum.resize(part.len(), 0.0);
            sum.iter_mut()
                .zip(part)
                .for_each(|(sum, part)| *sum += part);
            positions += tokens.len();
        }
        Ok(sum.into_iter().map(|sum| sum / positions as f32).collect())
    }
}

pub fn version_in(folder: &Path) -> Result<String> {
    Ok(files::digest_path(&weights::file_in(folder)?)?[..12].to_owned())
}

/// `None` for vectors that have no direction or do not match.
pub fn cosine(one: &[f32], other: &[f32]) -> Option<f64> {
    let dot = |a: &[f32], b: &[f32]| {
        a.iter()
            .zip(b)
            .map(|(&a, &b)| f64::from(a) * f64::from(b))
            .sum::<f64>()
    };
    Some(dot(one, other) / (dot(one, one) * dot(other, other)).sqrt())
        .filter(|cosine| cosine.is_finite() && one.len() == other.len())
}
