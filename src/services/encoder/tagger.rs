//! An encoder with a head that classifies tokens, such as `dslim/bert-base-NER`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use candle_nn::{Linear, Module};
use serde::Deserialize;

use super::{Encoder, Origin, weights};
use crate::base::{store::Home, text};

pub struct Tagger {
    encoder: Encoder,
    head: Linear,
    labels: HashMap<u32, String>,
}

#[derive(Deserialize)]
struct Config {
    id2label: HashMap<u32, String>,
}

impl Tagger {
    pub fn load(home: &Home, origin: &Origin) -> Result<Self> {
        let folder = origin.folder(home)?;
        let mut tensors = weights::load(&folder)?;
        let weight = tensors.remove("classifier.weight");
        let bias = tensors.remove("classifier.bias");
        let weight = weight.with_context(|| {
            format!(
                "{} does not recognise entities\nhint: name a model such as dslim/bert-base-NER, or corenlp",
                origin.name()
            )
        })?;
        let Config { id2label } =
            serde_json::from_str(&text::read(&folder.join("config.json"), 1 << 20)?)?;
        Ok(Self {
            encoder: Encoder::load(home, origin)?,
            head: Linear::new(weight, bias),
            labels: id2label,
        })
    }

    /// Each piece of a short text with its kind, such as `PER` or `O`. A word's first piece decides
    /// for all of it.
    pub fn tag(&self, text: &str) -> Result<Vec<(String, String)>> {
        let Encoder {
            tokenizer,
            markers,
            transformer,
            ..
        } = &self.encoder;
        let encoding = tokenizer.encode(text, false).map_err(anyhow::Error::msg)?;
        let tokens = [&markers[..1], encoding.get_ids(), &markers[1..]].concat();
        let best = self
            .head
            .forward(&transformer.last_layer(&tokens)?)?
            .argmax(1)?
            .to_vec1::<u32>()?;
        let words = encoding.get_word_ids();
        let piece = |(word, &(start, end)): (&Option<u32>, &(usize, usize))| {
            let label = self
                .labels
                .get(&best[1 + words.iter().position(|other| other == word)?])?;
            Some((
                text.get(start..end)?.to_owned(),
                label.rsplit('-').next()?.to_owned(),
            ))
        };
        Ok(words
            .iter()
            .zip(encoding.get_offsets())
            .filter_map(piece)
            .collect())
    }
}
