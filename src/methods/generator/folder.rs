//! Finds a class's suite in a folder of the user's, by file name and package.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, bail};

use crate::{
    base::{
        failure::{Cause, Failure},
        store::files,
        text::Encoding,
        yaml::Document,
    },
    java::{self, Source, Suite, symbols},
    services::jvm::{
        check::{JavaFile, SuiteFiles},
        evosuite::stand_in_scaffolding,
    },
    subjects::Subject,
};

pub struct SuiteFolder {
    /// A path that may hold `{project}`, `{generator}` and `{repeat}`.
    pattern: String,
    place: String,
    encoding: Encoding,
    listings: Mutex<HashMap<PathBuf, Arc<Vec<PathBuf>>>>,
}

impl SuiteFolder {
    pub fn new(pattern: &str, encoding: Option<&Encoding>, document: &Document) -> Result<Self> {
        let place = document.place(pattern);
        let rest = ["{project}", "{generator}", "{repeat}"]
            .iter()
            .fold(pattern.to_owned(), |rest, known| rest.replace(known, ""));
        if rest.contains('{') {
            bail!(
                "{place}: {pattern} has an unknown placeholder\nhint: use {{project}}, {{generator}} and {{repeat}}"
            );
        }
        let fixed: PathBuf = Path::new(pattern)
            .iter()
            .take_while(|part| !part.to_string_lossy().contains('{'))
            .collect();
        if !fixed.as_os_str().is_empty() {
            document.existing(&fixed)?;
        }
        Ok(Self {
            pattern: document.resolve(pattern).to_string_lossy().into_owned(),
            place,
            encoding: encoding.cloned().unwrap_or_default(),
            listings: Mutex::default(),
        })
    }

    /// The one file with the first of `names` that any has, and the scaffolding beside it.
    pub fn find(
        &self,
        subject: &Subject,
        repeat: u64,
        generator: &str,
        names: &[String],
    ) -> Result<Result<SuiteFiles, Failure>> {
        let folder = self
            .pattern
            .replace("{project}", &subject.project)
            .replace("{generator}", generator)
            .replace("{repeat}", &repeat.to_string());
        let listing = self.listing(folder.as_ref())?;
        let package = symbols::split_name(&subject.target.class).0;
        for name in names {
            let mut in_package = Vec::new();
            let mut without_package = Vec::new();
            for path in listing.iter().filter(|path| path.ends_with(name)) {
                let file = self.read(path)?;
                match Source::parse(&file.text)
                    .as_ref()
                    .map_or("", Source::package)
                {
                    declared if declared == package => in_package.push((path, file)),
                    // A broken rewrite may have lost its package line, and is still an attempt.
                    "" => without_package.push((path, file)),
                    _ => {}
                }
            }
            match &if in_package.is_empty() {
                without_package
            } else {
                in_package
            }[..]
            {
                [] => {}
                [(path, suite)] => {
                    let beside = path.with_file_name(name.replace(".java", "_scaffolding.java"));
                    return Ok(Ok(SuiteFiles {
                        suite: suite.clone(),
                        scaffolding: beside.is_file().then(|| self.read(&beside)).transpose()?,
                    }));
                }
                [(first, _), (second, _), ..] => bail!(
                    "{}: both {} and {} are suites of {}\nhint: tell them apart with {{repeat}} or {{project}} in the folder's path",
                    self.place,
                    first.display(),
                    second.display(),
                    subject.target.class
                ),
            }
        }
        Ok(Err(Failure::new(
            Cause::MissingSuite,
            format!(
                "the folder has no {} in package `{package}`",
                names.join(" or ")
            ),
        )))
    }

    fn listing(&self, folder: &Path) -> Result<Arc<Vec<PathBuf>>> {
        let mut listings = self.listings.lock().unwrap();
        if !listings.contains_key(folder) {
            listings.insert(
                folder.to_owned(),
                Arc::new(if folder.is_dir() {
                    files::list_java(folder)?
                } else {
                    Vec::new()
                }),
            );
        }
        Ok(listings[folder].clone())
    }

    fn read(&self, path: &Path) -> Result<JavaFile> {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(JavaFile {
            name,
            text: self
                .encoding
                .read(path, java::MAX_BYTES)
                .context(self.place.clone())?,
        })
    }
}

/// Supplies a scaffolding where the suite extends one and came without it.
pub fn with_scaffolding(mut files: SuiteFiles, subject: &Subject) -> SuiteFiles {
    if files.scaffolding.is_none()
        && let Ok(source) = Source::parse(&files.suite.text)
    {
        files.scaffolding = stand_in_scaffolding(&Suite::of(&source), &subject.target.class);
    }
    files
}
