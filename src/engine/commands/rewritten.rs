//! A suite that a command rewrites: read once, and written back as it was saved.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    base::{
        store::{Output, files},
        text::Encoding,
        text::{self, Saved},
    },
    engine::named_files,
    java::{self, Source},
    services::jvm::check::{JavaFile, SuiteFiles},
};

pub struct SuiteFile {
    pub source: Source,
    path: PathBuf,
    bytes: Vec<u8>,
    encoding: Encoding,
}

impl SuiteFile {
    pub fn read(path: &Path, encoding: &Encoding) -> Result<Self> {
        named_files::refuse_other_languages(path)?;
        let bytes = text::read_bytes(path, java::MAX_BYTES).context("cannot read it")?;
        let source = Source::parse_valid(encoding.text_of(&bytes, java::MAX_BYTES)?)?;
        Ok(Self {
            source,
            path: path.to_owned(),
            bytes,
            encoding: encoding.clone(),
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

    /// Writes new files into the suite's folder, unless any of them exists with another text. An
    /// interrupted run may have written some.
    pub fn add_beside<'f>(&self, new: impl Iterator<Item = &'f JavaFile>) -> Result<()> {
        let new: Vec<_> = new
            .map(|file| (self.path.with_file_name(&file.name), file))
            .collect();
        for (path, file) in &new {
            ensure!(
                !path.exists() || fs::read(path)? == self.saved_alike(&file.text)?,
                "some of its tests would go to {}, which exists\nhint: move that file, or use --out",
                path.display()
            );
        }
        new.iter()
            .try_for_each(|(path, file)| files::write(path, self.saved_alike(&file.text)?))
    }

    /// Writes the new suite as `name`, and beside it a copy of the scaffolding and any new files.
    pub fn write_to(&self, output: &Output, name: &Path, suite: &SuiteFiles) -> Result<()> {
        let within = |path: &Path| {
            path.to_str()
                .map(String::from)
                .context("its name is not UTF-8")
        };
        let mut new = vec![(within(name)?, self.saved_alike(&suite.suite.text)?)];
        for file in suite.companions.sources() {
            new.push((
                within(&name.with_file_name(&file.name))?,
                self.saved_alike(&file.text)?,
            ));
        }
        if let Some(scaffolding) = &suite.scaffolding {
            let bytes = fs::read(self.path.with_file_name(&scaffolding.name))?;
            new.push((within(&name.with_file_name(&scaffolding.name))?, bytes));
        }
        output.write(&new)
    }

    fn saved_alike(&self, text: &str) -> Result<Vec<u8>> {
        if text == self.source.text() {
            return Ok(self.bytes.clone());
        }
        Saved::of(&self.bytes, &self.encoding)?.encode(text)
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
