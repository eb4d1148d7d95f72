//! Lists the harness's Java files for `services/jvm/harness.rs`, which embeds them.

use std::{env, fmt::Write, fs, io, path::Path};

const SOURCES: &str = "src/harness/src/main/java";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let root = env::current_dir()?.join(SOURCES);
    let mut list = String::from("&[\n");
    for file in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = file?.into_path();
        if path.extension().is_some_and(|ending| ending == "java") {
            let name = path.strip_prefix(&root).expect("it was found there");
            writeln!(list, "({name:?}, include_str!({path:?})),").expect("a string takes any text");
        }
    }
    let output = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&output).join("harness_sources.rs"), list + "]")
}
