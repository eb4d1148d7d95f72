//! A suite that a command rewrites: read once, and written back as it was saved.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::batch;
use crate::{
    base::{
        store::{Output, files},
        text::{self, Saved},
    },
    java::{self, Source},
    services::jvm::check::JavaFile,
};

pub struct SuiteFile {
    pub source: Source,
    path: PathBuf,
    bytes: Vec<u8>,
}

impl SuiteFile {
    pub fn read(path: &Path) -> Result<Self> {
        batch::refuse_other_languages(path)?;
        let bytes = text::read_bytes(path, java::MAX_BYTES).context("cannot read it")?;
        let source = Source::parse_valid(batch::encoding().text_of(&bytes, java::MAX_BYTES)?)?;
        Ok(Self {
            source,
            path: path.to_owned(),
            bytes,
        })
    }

    /// A rewrite can take minutes, in which its owner may have saved the file again.
    pub fn write_in_place(&self, text: &str) -> Result<()> {
        if text == self.source.text() {
            return Ok(());
        }
        ensure!(
            fs::read(&self.path)? == self.bytes,
            "it was changed while it was being rewritten\nhint: run again"
        );
        files::write(&self.path, self.saved_alike(text)?)
    }

    /// Writes the new text as `name`, and beside it a copy of the scaffolding.
    pub fn write_to(
        &self,
        output: &Output,
        name: &Path,
        text: &str,
        scaffolding: Option<&JavaFile>,
    ) -> Result<()> {
        let within = |path: &Path| {
            path.to_str()
                .map(String::from)
                .context("its name is not UTF-8")
        };
        let mut new = vec![(within(name)?, self.saved_alike(text)?)];
        if let Some(scaffolding) = scaffolding {
            let bytes = fs::read(self.path.with_file_name(&scaffolding.name))?;
            new.push((within(&name.with_file_name(&scaffolding.name))?, bytes));
        }
        output.write(&new)
    }

    fn saved_alike(&self, text: &str) -> Result<Vec<u8>> {
        if text == self.source.text() {
            return Ok(self.bytes.clone());
        }
        Saved::of(&self.bytes, batch::encoding())?.encode(text)
    }
}

/// Stops before any work if one of the suites `inputs` would be overwritten, or another file that
/// may not be.
pub fn require_free<'a>(
    output: &Output,
    names: &[&Path],
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let inputs = inputs
        .map(files::resolved)
        .collect::<Result<std::collections::HashSet<_>>>()?;
    for name in names {
        let target = output.folder().join(name);
        ensure!(
            !inputs.contains(&files::resolved(&target)?),
            "--out would overwrite {}, which is an input\nhint: name another folder; `humanize` rewrites a suite where it lies with --in-place",
            target.display()
        );
    }
    output.refuse(output.in_the_way(names.iter().map(|name| name.to_string_lossy()))?)
}
