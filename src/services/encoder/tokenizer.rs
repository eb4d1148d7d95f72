//! Loads a model's tokenizer. CodeBERT and other older models have only vocabulary files.

use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use tokenizers::{
    AddedToken, Tokenizer,
    models::{bpe::BPE, wordpiece::WordPiece},
    normalizers::BertNormalizer,
    pre_tokenizers::{bert::BertPreTokenizer, byte_level::ByteLevel},
};

pub const FILES: [&str; 5] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
    "merges.txt",
    "vocab.txt",
];
const MARKERS: [[&str; 2]; 2] = [["<s>", "</s>"], ["[CLS]", "[SEP]"]];

/// Returns it with the tokens that open and close a text.
pub fn load(folder: &Path) -> Result<(Tokenizer, [u32; 2])> {
    let [whole, settings, vocabulary, merges, word_list] = FILES.map(|name| folder.join(name));
    let mut tokenizer = if whole.is_file() {
        Tokenizer::from_file(whole).map_err(Error::msg)?
    } else if merges.is_file() {
        let mut tokenizer = Tokenizer::new(
            BPE::from_file(&vocabulary.to_string_lossy(), &merges.to_string_lossy())
                .build()
                .map_err(Error::msg)?,
        );
        tokenizer.with_pre_tokenizer(Some(ByteLevel::default().add_prefix_space(false)));
        tokenizer
    } else if word_list.is_file() {
        let settings: serde_json::Value = std::fs::read(settings)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        let mut tokenizer = Tokenizer::new(
            WordPiece::from_file(&word_list.to_string_lossy())
                .build()
                .map_err(Error::msg)?,
        );
        tokenizer
            .with_normalizer(Some(BertNormalizer::new(
                true,
                true,
                None,
                settings["do_lower_case"] != false,
            )))
            .map_err(Error::msg)?;
        tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
        tokenizer
    } else {
        bail!(
            "it has no tokenizer\nhint: the folder needs tokenizer.json, or vocab.json with merges.txt, or vocab.txt"
        );
    };
    // The file may ask for a window of its own, and for padding.
    tokenizer
        .with_padding(None)
        .with_truncation(None)
        .map_err(Error::msg)?;
    let ids = |[open, close]: [&'static str; 2]| {
        Some((
            [open, close],
            [tokenizer.token_to_id(open)?, tokenizer.token_to_id(close)?],
        ))
    };
    let (names, markers) = MARKERS
        .into_iter()
        .find_map(ids)
        .context("its tokenizer is not of the BERT family")?;
    tokenizer
        .add_special_tokens(names.map(|name| AddedToken::from(name, true)))
        .map_err(Error::msg)?;
    Ok((tokenizer, markers))
}
