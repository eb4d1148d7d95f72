//! Converts a chat model from the hub's files to GGUF, the format that Ollama runs.
//!
//! Ollama has a converter of its own, but it does not know SmolLM3. It also misjudges how SmolLM2
//! splits text, so that the model reads ` =` as two tokens and then drops its `=` signs.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use candle_core::{
    Device,
    quantized::{
        GgmlDType, QTensor,
        ggml_file::qtensor_from_ggml,
        gguf_file::{self, Value},
    },
    safetensors::{Load, MmapedSafetensors},
};
use safetensors::{Dtype, tensor::TensorView};
use serde::{Deserialize, de::DeserializeOwned};

use crate::services::tools::pins::HubModel;

/// GGUF's number for a file of 16-bit weights, which Ollama agrees to quantise.
const SIXTEEN_BIT_WEIGHTS: u32 = 1;
/// GGUF's numbers for the kinds of token.
const NORMAL_TOKEN: i32 = 1;
const CONTROL_TOKEN: i32 = 3;
const ADDED_TOKEN: i32 = 4;
/// The parts of a tensor's name, on the hub and in GGUF.
const NAME_PARTS: [(&str, &str); 12] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

/// The file `config.json`.
#[derive(Deserialize)]
struct Shape {
    model_type: String,
    num_hidden_layers: u32,
    hidden_size: u32,
    intermediate_size: u32,
    num_attention_heads: u32,
    num_key_value_heads: u32,
    max_position_embeddings: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    bos_token_id: u32,
    eos_token_id: u32,
}

/// The file `tokenizer.json`.
#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: BytePairs,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: BTreeMap<String, u32>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

/// `folder` holds the pinned files of `model`.
pub fn convert(model: &HubModel, folder: &Path, target: &Path) -> Result<()> {
    let shape: Shape = read_json(&folder.join("config.json"))?;
    let tokenizer: Tokenizer = read_json(&folder.join("tokenizer.json"))?;
    let mut metadata = shape.metadata();
    metadata.extend(tokenizer.metadata(model, &shape));

    let weight_files: Vec<PathBuf> = (model.files.iter())
        .filter(|(name, _)| name.ends_with(".safetensors"))
        .map(|(name, _)| folder.join(name))
        .collect();
    // SAFETY: the files lie in a scratch folder of this process, and nothing writes to them.
    let weights = unsafe { MmapedSafetensors::multi(&weight_files)? };
    let mut tensors = BTreeMap::new();
    for (name, view) in weights.tensors() {
        let name = gguf_name(name);
        let tensor = convert_tensor(&name, &view, &shape)
            .with_context(|| format!("cannot convert the tensor {name}"))?;
        tensors.insert(name, tensor);
    }

    let metadata = Vec::from_iter(metadata.iter().map(|(key, value)| (key.as_str(), value)));
    let tensors = Vec::from_iter(tensors.iter().map(|(name, it)| (name.as_str(), it)));
    let mut file = BufWriter::new(File::create(target)?);
    gguf_file::write(&mut file, &metadata, &tensors)?;
    Ok(file.flush()?)
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(file)?)
        .with_context(|| format!("cannot read {}", file.display()))
}

fn gguf_name(hub_name: String) -> String {
    NAME_PARTS
        .iter()
        .fold(hub_name, |name, (hub, gguf)| name.replace(hub, gguf))
}

fn convert_tensor(name: &str, view: &TensorView, shape: &Shape) -> Result<QTensor> {
    ensure!(view.dtype() == Dtype::BF16, "its numbers are not bfloat16");
    let &[rows, _] = view.shape() else {
        // Ollama computes with the weights of a normalisation in 32 bits.
        let weights = view.load(&Device::Cpu)?;
        return Ok(QTensor::quantize(&weights, GgmlDType::F32)?);
    };
    let bytes = if name.contains(".attn_q.") {
        &with_halves_interleaved(view.data(), rows, shape.num_attention_heads as usize)
    } else if name.contains(".attn_k.") {
        &with_halves_interleaved(view.data(), rows, shape.num_key_value_heads as usize)
    } else {
        view.data()
    };
    let dimensions = view.shape().to_vec();
    Ok(qtensor_from_ggml(
        GgmlDType::BF16,
        bytes,
        dimensions,
        &Device::Cpu,
    )?)
}

/// A token's position rotates pairs of rows in each attention head. The hub's files pair a row of
/// the head's first half with one of its second half, and GGUF pairs neighbours.
fn with_halves_interleaved(matrix: &[u8], rows: usize, heads: usize) -> Vec<u8> {
    let row_bytes = matrix.len() / rows;
    let mut interleaved = Vec::with_capacity(matrix.len());
    for head in matrix.chunks(matrix.len() / heads) {
        let (first_half, second_half) = head.split_at(head.len() / 2);
        let pairs = std::iter::zip(first_half.chunks(row_bytes), second_half.chunks(row_bytes));
        for (first, second) in pairs {
            interleaved.extend_from_slice(first);
            interleaved.extend_from_slice(second);
        }
    }
    interleaved
}

impl Shape {
    fn metadata(&self) -> Vec<(String, Value)> {
        let architecture = &self.model_type;
        let head_size = self.hidden_size / self.num_attention_heads;
        let sizes = [
            ("block_count", self.num_hidden_layers),
            ("context_length", self.max_position_embeddings),
            ("embedding_length", self.hidden_size),
            ("feed_forward_length", self.intermediate_size),
            ("attention.head_count", self.num_attention_heads),
            ("attention.head_count_kv", self.num_key_value_heads),
            ("rope.dimension_count", head_size),
        ];
        let constants = [
            ("attention.layer_norm_rms_epsilon", self.rms_norm_eps),
            ("rope.freq_base", self.rope_theta),
        ];
        let mut metadata = vec![
            (
                "general.architecture".into(),
                Value::String(architecture.clone()),
            ),
            ("general.file_type".into(), Value::U32(SIXTEEN_BIT_WEIGHTS)),
        ];
        let key = |name: &str| format!("{architecture}.{name}");
        metadata.extend(sizes.map(|(name, size)| (key(name), Value::U32(size))));
        metadata.extend(constants.map(|(name, value)| (key(name), Value::F32(value))));
        metadata
    }
}

impl Tokenizer {
    fn metadata(self, model: &HubModel, shape: &Shape) -> [(String, Value); 8] {
        let mut tokens_by_id = BTreeMap::new();
        for (text, id) in self.model.vocab {
            tokens_by_id.insert(id, (Value::String(text), Value::I32(NORMAL_TOKEN)));
        }
        for token in self.added_tokens {
            let kind = if token.special {
                CONTROL_TOKEN
            } else {
                ADDED_TOKEN
            };
            tokens_by_id.insert(token.id, (Value::String(token.content), Value::I32(kind)));
        }
        let (texts, kinds) = tokens_by_id.into_values().unzip();
        let merges = self.model.merges.into_iter().map(|merge| match merge {
            Merge::Joined(pair) => Value::String(pair),
            Merge::Pair(pair) => Value::String(pair.join(" ")),
        });
        [
            ("model", Value::String("gpt2".into())),
            ("pre", Value::String(model.family.pre_tokenizer.into())),
            ("tokens", Value::Array(texts)),
            ("token_type", Value::Array(kinds)),
            ("merges", Value::Array(merges.collect())),
            ("bos_token_id", Value::U32(shape.bos_token_id)),
            ("eos_token_id", Value::U32(shape.eos_token_id)),
            ("add_bos_token", Value::Bool(false)),
        ]
        .map(|(name, value)| (format!("tokenizer.ggml.{name}"), value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_that_rotate_together_become_neighbours_within_each_head() {
        assert_eq!(
            with_halves_interleaved(b"a0a1a2a3b0b1b2b3", 8, 2),
            b"a0a2a1a3b0b2b1b3"
        );
    }
}
