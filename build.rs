//! Prepares what the program embeds: the harness's Java files, and the vocabularies of the tokenizers.

use std::{env, error::Error, fmt::Write, fs, io, path::Path};

const SOURCES: &str = "src/harness/src/main/java";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let output = env::var_os("OUT_DIR").expect("cargo sets it");
    let output = Path::new(&output);
    fs::write(output.join("harness_sources.rs"), harness_sources()?)?;
    // The special tokens, which no text is encoded as, come after so many.
    for (name, tokenizer, tokens) in [
        ("o200k_base.fst", tiktoken_rs::o200k_base()?, 199_998),
        ("cl100k_base.fst", tiktoken_rs::cl100k_base()?, 100_256),
    ] {
        fs::write(output.join(name), ascii_tokens(&tokenizer, tokens)?)?;
    }
    Ok(())
}

/// A list in Rust, for `services/jvm/harness.rs`.
fn harness_sources() -> io::Result<String> {
    let root = env::current_dir()?.join(SOURCES);
    let mut list = String::from("&[\n");
    for file in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = file?.into_path();
        if path.extension().is_some_and(|ending| ending == "java") {
            let name = path.strip_prefix(&root).expect("it was found there");
            writeln!(list, "({name:?}, include_str!({path:?})),").expect("a string takes any text");
        }
    }
    Ok(list + "]")
}

/// By its bytes, the rank of each token, for `base/tokens.rs`.
fn ascii_tokens(tokenizer: &tiktoken_rs::CoreBPE, count: u32) -> fst::Result<Vec<u8>> {
    let tokens = tokenizer._decode_native_and_split((0..count).collect());
    let mut ranked: Vec<_> = tokens
        .zip(0..)
        .filter(|(token, _)| token.is_ascii())
        .collect();
    ranked.sort();
    Ok(fst::Map::from_iter(ranked)?.into_fst().into_inner())
}
