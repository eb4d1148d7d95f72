//! The Java files that a command line names: finding them, and reading them in its encoding.

use std::{
    path::{Path, PathBuf},
    sync::{LazyLock, OnceLock},
};

use anyhow::{Result, bail, ensure};

use crate::{
    base::{store::files, terminal, text::Encoding},
    java,
};

static ENCODING: OnceLock<Encoding> = OnceLock::new();

/// The file itself, or the Java files under a folder. EvoSuite's scaffolding is no suite, nor is a
/// `package-info.java`.
pub fn java_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = files::list_java(path)?;
    found.retain(|file| {
        !file.to_string_lossy().ends_with("_scaffolding.java") && java::declares_a_class(file)
    });
    if found.is_empty() {
        terminal::warn(format!("there is no Java file under {}", path.display()));
    }
    Ok(found)
}

pub fn require_existing(path: &Path) -> Result<()> {
    ensure!(
        path.exists(),
        "there is nothing at {}\nhint: name a Java file, or a folder of them",
        path.display()
    );
    Ok(())
}

/// The first to be stated holds: that of `--encoding`, or else the project's.
pub fn state_encoding(encoding: Encoding) {
    ENCODING.get_or_init(|| encoding);
}

pub fn stated_encoding() -> Option<&'static Encoding> {
    ENCODING.get()
}

/// That of the files that the command line names.
pub fn encoding() -> &'static Encoding {
    static USUAL: LazyLock<Encoding> = LazyLock::new(Encoding::default);
    stated_encoding().unwrap_or(&USUAL)
}

pub fn read(file: &Path) -> Result<String> {
    refuse_other_languages(file)?;
    encoding().read(file, java::MAX_BYTES)
}

pub fn refuse_other_languages(file: &Path) -> Result<()> {
    match java::foreign::why_it_cannot_run(file) {
        Some(refusal) => bail!("{}: {refusal}", file.display()),
        None => Ok(()),
    }
}
