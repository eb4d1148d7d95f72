//! The `subjects` of an experiment or dataset file, as a flat list of classes.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    jvm::maven::Coordinates,
    store::files,
    yaml::{Document, Label, List},
};

/// Datasets may include datasets, to this depth.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub maven: Option<Coordinates>,
    pub dependencies: List<Coordinates>,
    pub project: Option<PathBuf>,
    pub sources: List<PathBuf>,
    pub classpath: List<PathBuf>,
    pub encoding: Option<String>,
    name: Option<Label>,
    #[serde(skip_serializing)]
    classes: List<String>,
    dataset: Option<PathBuf>,
    #[serde(skip_serializing)]
    sample: Option<Sample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    size: usize,
    #[serde(default)]
    seed: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Dataset {
    name: Option<Label>,
    subjects: Vec<Entry>,
}

pub struct Listed {
    pub dataset: String,
    pub project: String,
    pub class: String,
    pub entry: Arc<Entry>,
    pub document: Arc<Document>,
}

impl Listed {
    pub fn place(&self) -> String {
        self.document.place(&self.class)
    }

    pub fn entry_place(&self) -> String {
        self.document.place(&self.entry.origin())
    }
}

/// Subjects that the experiment names itself belong to the dataset `name`.
pub fn list(entries: &[Entry], document: &Arc<Document>, name: &str) -> Result<Vec<Listed>> {
    let listed = flatten(entries, document, name, 0)?;
    let mut seen = HashSet::new();
    if let Some(twin) = listed.iter().find(|one| !seen.insert((&one.project, &one.class))) {
        bail!(
            "{}: {} of {} is listed twice, and would count twice\nhint: remove one, or give one entry another `name`",
            twin.place(),
            twin.class,
            twin.project
        );
    }
    Ok(listed)
}

fn flatten(entries: &[Entry], document: &Arc<Document>, dataset: &str, depth: usize) -> Result<Vec<Listed>> {
    let mut listed = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let place = || format!("{}: subjects[{index}]", document.place(&entry.origin()));
        if let Some((problem, hint)) = entry.problem() {
            bail!("{} {problem}\nhint: {hint}", place());
        }
        let mut classes = match &entry.dataset {
            Some(path) => {
                ensure!(
                    depth < MAX_NESTING,
                    "{}: datasets nest deeper than the limit of {MAX_NESTING}\nhint: one may include itself",
                    place()
                );
                let included = Document::read(&document.existing(path)?)?;
                let Dataset { name, subjects } = included.parse()?;
                let name =
                    entry.name.clone().or(name).unwrap_or_else(|| {
                        Label::from_free_text(&path.file_stem().unwrap_or_default().to_string_lossy())
                    });
                flatten(&subjects, &included, &name.0, depth + 1)?
            }
            None => entry.own_classes(document, dataset)?,
        };
        if let Some(Sample { size, seed }) = entry.sample {
            ensure!(
                (1..=classes.len()).contains(&size),
                "{}: cannot sample {size} of {} classes\nhint: change `size`",
                place(),
                classes.len()
            );
            // Ranked by a hash, so that a sample is the same in every release and holds every smaller one.
            let rank = |one: &Listed| files::digest(format!("{seed}/{}/{}", one.project, one.class));
            let mut ranks: Vec<_> = classes.iter().map(rank).collect();
            ranks.sort();
            classes.retain(|one| rank(one) <= ranks[size - 1]);
        }
        listed.extend(classes);
    }
    Ok(listed)
}

impl Entry {
    /// The value that says where its classes come from.
    fn origin(&self) -> String {
        let path = self.dataset.iter().chain(&self.project).chain(&self.sources.0).chain(&self.classpath.0).next();
        self.maven
            .as_ref()
            .map(Coordinates::to_string)
            .or(path.map(|path| path.display().to_string()))
            .unwrap_or("subjects".into())
    }

    fn problem(&self) -> Option<(&'static str, &'static str)> {
        let has_folders = !(self.sources.0.is_empty() && self.classpath.0.is_empty());
        let origins = [self.maven.is_some(), self.project.is_some(), self.dataset.is_some()]
            .into_iter()
            .filter(|&named| named)
            .count();
        if origins > 1 {
            Some(("has more than one of `maven`, `project` and `dataset`", "start each subject with its own `-`"))
        } else if origins == 0 && !has_folders {
            Some(("does not say where its classes are", "add `maven`, `project`, `sources`, `classpath` or `dataset`"))
        } else if self.dataset.is_some() && (has_folders || !self.classes.0.is_empty()) {
            Some(("has keys that a `dataset` ignores", "narrow a dataset with `sample`, or with --only class=NAME"))
        } else if self.dataset.is_none() && self.classes.0.is_empty() {
            Some(("names no class", "add `classes: [com.example.Name]`"))
        } else if self.maven.is_none() && !self.dependencies.0.is_empty() {
            Some(("has `dependencies` without `maven`", "list local jars under `classpath`"))
        } else {
            None
        }
    }

    fn own_classes(&self, document: &Arc<Document>, dataset: &str) -> Result<Vec<Listed>> {
        let folder_name = |path: &PathBuf| {
            let path = document.resolve(path);
            Label::from_free_text(
                &path.canonicalize().unwrap_or(path).file_name().unwrap_or_default().to_string_lossy(),
            )
            .0
        };
        let project = (self.name.clone().map(|name| name.0))
            .or(self.maven.as_ref().map(|maven| format!("{}-{}", maven.artifact, maven.version)))
            .or(self.project.as_ref().map(folder_name))
            .unwrap_or("local".into());
        let entry = Arc::new(self.clone());
        let listed = |class: &String| {
            let class = class.trim().to_owned();
            let is_identifier =
                |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
            ensure!(
                class.len() <= 250 && class.split('.').all(is_identifier),
                "{}: `{class}` is not a class name\nhint: write it as in an import, such as com.example.Parser, and several as a list",
                document.place(&class)
            );
            Ok(Listed {
                dataset: dataset.into(),
                project: project.clone(),
                class,
                entry: entry.clone(),
                document: document.clone(),
            })
        };
        self.classes.0.iter().map(listed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(yaml: &str) -> Result<Vec<String>> {
        let document = Arc::new(Document { path: "a.yaml".into(), text: yaml.into() });
        Ok(list(&document.parse::<Vec<Entry>>()?, &document, "a")?.into_iter().map(|listed| listed.class).collect())
    }

    #[test]
    fn a_sample_follows_its_seed_and_holds_the_smaller_ones() {
        let sample = |size, seed| {
            classes(&format!(
                "- {{maven: 'g:a:1', classes: [A,B,C,D,E,F,G,H], sample: {{size: {size}, seed: {seed}}}}}"
            ))
            .unwrap()
        };
        assert_eq!(sample(3, 1).len(), 3);
        assert_ne!(sample(3, 1), sample(3, 2));
        assert!(sample(3, 1).iter().all(|class| sample(5, 1).contains(class)));
    }

    #[test]
    fn a_class_cannot_count_twice() {
        assert!(classes("- {maven: 'g:a:1', classes: [A, A]}").unwrap_err().to_string().contains("listed twice"));
    }
}
