//! A file that tests find on their class path, with the values that a build filters into it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use anyhow::Result;
use regex::bytes::{Captures, Regex};

use crate::base::store::files;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{([\w.-]+)\}|@([\w.-]+)@").unwrap());

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub file: PathBuf,
    filter: Option<Arc<Filter>>,
}

/// Invariant: it holds no value from the environment or the user's settings, where keys are kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// The properties that Maven's POMs spell out, and the names of their others.
    properties: BTreeMap<String, String>,
    withheld: BTreeSet<String>,
    /// What Gradle has made of each file that it rewrites.
    pub outputs: BTreeMap<PathBuf, PathBuf>,
}

impl From<PathBuf> for Resource {
    fn from(file: PathBuf) -> Self {
        Self { file, filter: None }
    }
}

impl Resource {
    pub fn filtered(file: PathBuf, filter: Arc<Filter>) -> Self {
        Self {
            file,
            filter: Some(filter),
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let bytes = fs::read(&self.file)?;
        let Some(filter) = &self.filter else {
            return Ok(bytes);
        };
        let value = |found: &Captures| match filter.properties.get(name_in(found)) {
            Some(value) => value.as_bytes().to_vec(),
            None => found[0].to_vec(),
        };
        Ok(PLACEHOLDER.replace_all(&bytes, value).into_owned())
    }
}

impl Filter {
    /// From a line of a build's description.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let (name, value) = value.split_once('\t').unwrap_or((value, ""));
        match key {
            "property" => drop(self.properties.insert(name.to_owned(), value.to_owned())),
            "filtered" => drop(
                self.outputs
                    .insert(files::resolved(Path::new(name))?, value.into()),
            ),
            _ => drop(self.withheld.insert(name.to_owned())),
        }
        Ok(())
    }

    /// Whether the build may put a value of the user's into this file. The names of the project's own
    /// facts start with `project.`, and those of plugins' often with these others.
    pub fn withholds_from(&self, file: &Path) -> Result<bool> {
        let is_public = |name: &str| {
            let starts = ["project.", "pom.", "maven.", "java.", "git.", "build"];
            self.properties.contains_key(name)
                || !self.withheld.contains(name) && starts.iter().any(|it| name.starts_with(it))
        };
        let bytes = fs::read(file)?;
        let mut placeholders = PLACEHOLDER.captures_iter(&bytes);
        Ok(placeholders.any(|found| !is_public(name_in(&found))))
    }
}

fn name_in<'a>(placeholder: &Captures<'a>) -> &'a str {
    let name = placeholder.get(1).or(placeholder.get(2));
    name.and_then(|it| str::from_utf8(it.as_bytes()).ok())
        .unwrap_or_default()
}
