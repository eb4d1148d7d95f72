//! The forward pass of BERT, RoBERTa and MPNet, which differ only in how they tell positions.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};
use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{LayerNorm, Linear, VarBuilder, ops::softmax_last_dim};
use serde::Deserialize;

use crate::base::text;

const WINDOW: usize = 512;
/// MPNet sorts distances into this many buckets, the farthest of which starts here.
const BUCKETS: usize = 32;
const FARTHEST: f32 = 128.0;

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    layer_norm_eps: Option<f64>,
    position_embedding_type: Option<String>,
}

pub struct Transformer {
    words: Tensor,
    /// From the first position in use, with the embedding of the first segment added.
    positions: Tensor,
    norm: LayerNorm,
    /// MPNet's bias on attention: a row for each bucket of distance, a column for each head.
    distance_bias: Option<Tensor>,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

impl Transformer {
    pub fn load(config: &Path, tensors: HashMap<String, Tensor>) -> Result<Self> {
        let hint = "hint: use a BERT, RoBERTa or MPNet model";
        let config: Config = serde_json::from_str(&text::read(config, 1 << 20)?)
            .map_err(|why| anyhow::anyhow!("config.json: {why}\n{hint}"))?;
        let is_known = ["bert", "roberta", "xlm-roberta", "mpnet"].contains(&&*config.model_type);
        let has_usual_positions = config
            .position_embedding_type
            .as_deref()
            .is_none_or(|kind| kind == "absolute");
        ensure!(
            is_known && has_usual_positions && config.hidden_act == "gelu",
            "this kind of {} is not supported\n{hint}",
            config.model_type
        );
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let table = |name: &str| weights.get_unchecked(&format!("{name}.weight"));
        // RoBERTa and MPNet count positions from after the padding token's.
        let first = if config.model_type == "bert" { 0 } else { 2 };
        let window = config
            .max_position_embeddings
            .checked_sub(first)
            .filter(|&window| window > 2)
            .context("it has no room for text")?
            .min(WINDOW);
        let mut positions = table("embeddings.position_embeddings")?.narrow(0, first, window)?;
        let is_mpnet = config.model_type == "mpnet";
        if !is_mpnet {
            positions =
                positions.broadcast_add(&table("embeddings.token_type_embeddings")?.get(0)?)?;
        }
        Ok(Self {
            words: table("embeddings.word_embeddings")?,
            positions,
            norm: config.norm(weights.pp("embeddings.LayerNorm"))?,
            distance_bias: is_mpnet
                .then(|| table("encoder.relative_attention_bias"))
                .transpose()?,
            layers: (0..config.num_hidden_layers)
                .map(|index| Layer::load(&config, &weights.pp(format!("encoder.layer.{index}"))))
                .collect::<Result<_>>()?,
            heads: config.num_attention_heads,
        })
    }

    pub fn window(&self) -> usize {
        self.positions.dims()[0]
    }

    /// A row for each token.
    pub fn last_layer(&self, tokens: &[u32]) -> Result<Tensor> {
        let count = tokens.len();
        let words = self
            .words
            .index_select(&Tensor::new(tokens, &Device::Cpu)?, 0)?;
        let mut hidden = self
            .norm
            .forward(&(words + self.positions.narrow(0, 0, count)?)?)?;
        let bias = |table: &Tensor| {
            let buckets: Vec<_> = (0..count)
                .flat_map(|from| (0..count).map(move |to| bucket(from, to)))
                .collect();
            table
                .index_select(&Tensor::new(buckets, &Device::Cpu)?, 0)?
                .t()?
                .reshape((self.heads, count, count))
        };
        let bias = self.distance_bias.as_ref().map(bias).transpose()?;
        for layer in &self.layers {
            hidden = layer.forward(&hidden, self.heads, bias.as_ref())?;
        }
        Ok(hidden)
    }
}

impl Config {
    fn norm(&self, weights: VarBuilder) -> candle_core::Result<LayerNorm> {
        candle_nn::layer_norm(
            self.hidden_size,
            self.layer_norm_eps.unwrap_or(1e-12),
            weights,
        )
    }
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let [query, key, value, attended, norm] = match &*config.model_type {
            "mpnet" => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
            _ => [
                "self.query",
                "self.key",
                "self.value",
                "output.dense",
                "output.LayerNorm",
            ],
        };
        let hidden = config.hidden_size;
        let wide = config.intermediate_size;
        let attention = weights.pp("attention");
        let square = |name| candle_nn::linear(hidden, hidden, attention.pp(name));
        Ok(Self {
            query: square(query)?,
            key: square(key)?,
            value: square(value)?,
            attended: square(attended)?,
            attended_norm: config.norm(attention.pp(norm))?,
            widen: candle_nn::linear(hidden, wide, weights.pp("intermediate.dense"))?,
            narrow: candle_nn::linear(wide, hidden, weights.pp("output.dense"))?,
            output_norm: config.norm(weights.pp("output.LayerNorm"))?,
        })
    }

    fn forward(
        &self,
        hidden: &Tensor,
        heads: usize,
        bias: Option<&Tensor>,
    ) -> candle_core::Result<Tensor> {
        let (count, size) = hidden.dims2()?;
        let by_head = |projection: &Linear| {
            projection
                .forward(hidden)?
                .reshape((count, heads, ()))?
                .transpose(0, 1)?
                .contiguous()
        };
        let query = (by_head(&self.query)? / ((size / heads) as f64).sqrt())?;
        let mut scores = query.matmul(&by_head(&self.key)?.t()?)?;
        if let Some(bias) = bias {
            scores = (scores + bias)?;
        }
        let context = softmax_last_dim(&scores)?
            .matmul(&by_head(&self.value)?)?
            .transpose(0, 1)?
            .reshape((count, size))?;
        let hidden = self
            .attended_norm
            .forward(&(self.attended.forward(&context)? + hidden)?)?;
        self.output_norm.forward(
            &(self
                .narrow
                .forward(&self.widen.forward(&hidden)?.gelu_erf()?)?
                + hidden)?,
        )
    }
}

/// Half of the buckets look back and half ahead. Near distances have one each; far ones share by
/// their logarithm.
fn bucket(from: usize, to: usize) -> u32 {
    let each_way = BUCKETS / 2;
    let exact = BUCKETS / 4;
    let distance = from.abs_diff(to);
    let shared = || {
        exact
            + ((distance as f32 / exact as f32).ln() / (FARTHEST / exact as f32).ln()
                * exact as f32) as usize
    };
    (usize::from(to > from) * each_way
        + if distance < exact {
            distance
        } else {
            shared().min(each_way - 1)
        }) as u32
}
