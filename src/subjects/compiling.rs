//! Compiles a subject's own sources, and tells what Java a jar or folder was compiled for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::unavailable;
use crate::{
    base::store::{Contents, FolderStep},
    java::symbols::Container,
    services::jvm::{Jvm, tools::javac::Compilation},
};

#[derive(Serialize)]
pub(super) struct SourceCompilation<'a> {
    pub jvm: &'a Jvm,
    pub sources: Contents,
    pub encoding: &'a str,
    pub libraries: Contents,
}

impl FolderStep for SourceCompilation<'_> {
    const KIND: &'static str = "compiled";
    const VERSION: u32 = 1;

    fn fill(&self, folder: &Path) -> Result<()> {
        let sources = &self.sources.paths;
        compile(
            self.jvm,
            sources,
            self.encoding,
            &[],
            &self.libraries.paths,
            folder,
        )
    }
}

pub(super) fn compile(
    jvm: &Jvm,
    sources: &[PathBuf],
    encoding: &str,
    options: &[String],
    libraries: &[PathBuf],
    output: &Path,
) -> Result<()> {
    let _slot = jvm.slots.take();
    let compilation = Compilation {
        sources,
        encoding,
        options,
        processors: &[],
        class_path: libraries,
        output,
    };
    let errors = jvm.compile(&compilation, jvm.home.scratch()?.path(), &mut String::new())?;
    let first: Vec<_> = errors.iter().take(5).map(ToString::to_string).collect();
    if errors.is_empty() {
        return Ok(());
    }
    unavailable(format!(
        "the sources do not compile on JDK {}:\n{}\nhint: list their libraries under `classpath`, or set `encoding`, or `jdk: 17`",
        jvm.version,
        first.join("\n")
    ))
}

/// The Java release of the first class in a jar or folder. `None` if it has none.
pub(super) fn release_of(entry: &Path) -> Option<u32> {
    let mut container = Container::open(entry).ok()?;
    let names = container.class_names().ok()?;
    let name = names.iter().find(|name| !name.contains('-'))?;
    container.class(name).ok()??.release().ok()
}
