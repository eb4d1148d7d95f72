//! Token counts by `o200k_base`, the tokenizer of gpt-4o.

pub fn count(text: &str) -> u64 {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64
}
