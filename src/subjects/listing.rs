//! The `subjects` of an experiment or dataset file, as a flat list of classes.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Corpora,
    defects4j::{self, Bug, Revision, Wanted},
    sample::Sample,
};
use crate::{
    base::{
        store::Home,
        text::Encoding,
        yaml::{Document, Label, List},
    },
    services::jvm::{builds::maven::Coordinates, time_zone::TimeZone},
};

/// Datasets may include datasets, to this depth.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    #[schemars(with = "Option<String>")]
    pub maven: Option<Coordinates>,
    #[schemars(with = "List<String>")]
    pub dependencies: List<Coordinates>,
    pub project: Option<PathBuf>,
    pub sources: List<PathBuf>,
    pub classpath: List<PathBuf>,
    pub encoding: Option<Encoding>,
    pub timezone: Option<TimeZone>,
    pub sf110: Option<Label>,
    #[serde(skip_serializing)]
    #[schemars(with = "List<String>")]
    defects4j: List<Wanted>,
    #[serde(skip_serializing)]
    revision: Option<Revision>,
    /// One of `defects4j`: each bug gets an entry of its own.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub bug: Option<Bug>,
    name: Option<Label>,
    #[serde(skip_serializing)]
    classes: List<String>,
    dataset: Option<PathBuf>,
    #[serde(skip_serializing)]
    sample: Option<Sample>,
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
    /// From a dataset file or a corpus, where a class that is missing is a fact to record and no
    /// slip of the user's.
    pub is_bulk: bool,
}

/// What an entry takes from those around it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    corpora: &'a Corpora,
    document: &'a Arc<Document>,
    dataset: &'a str,
    revision: Option<Revision>,
    timezone: Option<&'a TimeZone>,
    depth: usize,
}

impl Listed {
    pub fn place(&self) -> String {
        self.document.place(&self.class)
    }

    pub fn entry_place(&self) -> String {
        self.document.place(&self.entry.origin())
    }

    pub fn time_zone(&self) -> TimeZone {
        match &self.entry.timezone {
            Some(written) => written.clone(),
            None if self.entry.bug.is_some() => TimeZone(defects4j::TIME_ZONE.into()),
            None => TimeZone::default(),
        }
    }

    /// Who it is in a recording, if its name alone fixes its code.
    pub fn published_identity(&self) -> Option<Value> {
        let entry = &self.entry;
        let class = &self.class;
        (entry
            .maven
            .as_ref()
            .map(|maven| json!({"maven": maven, "with": entry.dependencies, "class": class})))
        .or(entry
            .bug
            .map(|bug| json!({"defects4j": bug.to_string(), "class": class})))
        .or(entry
            .sf110
            .as_ref()
            .map(|name| json!({"sf110": name, "class": class})))
    }
}

/// Subjects that the experiment names itself belong to the dataset `name`.
pub fn list(
    entries: &[Entry],
    document: &Arc<Document>,
    name: &str,
    corpora: &Corpora,
) -> Result<Vec<Listed>> {
    let listed = flatten(
        entries,
        Scope {
            corpora,
            document,
            dataset: name,
            revision: None,
            timezone: None,
            depth: 0,
        },
    )?;
    let mut seen = HashSet::new();
    if let Some(twin) = listed
        .iter()
        .find(|one| !seen.insert((&one.project, &one.class)))
    {
        bail!(
            "{}: {} of {} is listed twice, and would count twice\nhint: remove one, or give one entry another `name`",
            twin.place(),
            twin.class,
            twin.project
        );
    }
    Ok(listed)
}

fn flatten(entries: &[Entry], scope: Scope) -> Result<Vec<Listed>> {
    let Scope {
        document, depth, ..
    } = scope;
    let mut listed = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let place = || format!("{}: subjects[{index}]", document.place(&entry.origin()));
        if let Some((problem, hint)) = entry.problem() {
            bail!("{} {problem}\nhint: {hint}", place());
        }
        let scope = Scope {
            revision: scope.revision.or(entry.revision),
            timezone: entry.timezone.as_ref().or(scope.timezone),
            ..scope
        };
        let classes = match &entry.dataset {
            Some(path) => {
                ensure!(
                    depth < MAX_NESTING,
                    "{}: datasets nest deeper than the limit of {MAX_NESTING}\nhint: one may include itself",
                    place()
                );
                let included = Document::read(&document.existing(path)?)?;
                let Dataset { name, subjects } = included.parse()?;
                let name = entry.name.clone().or(name).unwrap_or_else(|| {
                    Label::from_free_text(&path.file_stem().unwrap_or_default().to_string_lossy())
                });
                flatten(
                    &subjects,
                    Scope {
                        document: &included,
                        dataset: &name.0,
                        depth: depth + 1,
                        ..scope
                    },
                )?
            }
            None if entry.defects4j.0.is_empty() => entry.own_classes(scope)?,
            None => entry.bugs_classes(scope)?,
        };
        listed.extend(match &entry.sample {
            Some(sample) => sample.draw(classes, document, &place())?,
            None => classes,
        });
    }
    Ok(listed)
}

impl Entry {
    /// The value that says where its classes come from.
    fn origin(&self) -> String {
        let path = self
            .dataset
            .iter()
            .chain(&self.project)
            .chain(&self.sources.0)
            .chain(&self.classpath.0)
            .next();
        (self.maven.as_ref().map(Coordinates::to_string))
            .or(self.sf110.as_ref().map(|name| name.0.clone()))
            .or(self.defects4j.0.first().map(Wanted::to_string))
            .or(path.map(|path| path.display().to_string()))
            .unwrap_or("subjects".into())
    }

    fn problem(&self) -> Option<(&'static str, &'static str)> {
        let has_folders = !(self.sources.0.is_empty() && self.classpath.0.is_empty());
        let bugs = &self.defects4j.0;
        let has_bugs = !self.defects4j.0.is_empty();
        let origins = [
            self.maven.is_some(),
            self.project.is_some(),
            self.dataset.is_some(),
            self.sf110.is_some(),
            has_bugs,
        ];
        let origins = origins.into_iter().filter(|&named| named).count();
        if origins > 1 {
            Some((
                "has more than one of `maven`, `project`, `defects4j`, `sf110` and `dataset`",
                "start each subject with its own `-`",
            ))
        } else if origins == 0 && !has_folders {
            Some((
                "does not say where its classes are",
                "add `maven`, `project`, `sources`, `classpath`, `defects4j`, `sf110` or `dataset`",
            ))
        } else if self.revision.is_some() && !has_bugs && self.dataset.is_none() {
            Some((
                "has a `revision`, which only Defects4J's bugs have",
                "remove it",
            ))
        } else if (self.name.is_some() || !self.classes.0.is_empty())
            && (bugs.len() > 1 || has_bugs && bugs[0].id.is_none())
        {
            Some((
                "has `classes` or a `name` for several bugs",
                "give each bug its own `-`, or leave them out",
            ))
        } else if self.dataset.is_some() && (has_folders || !self.classes.0.is_empty()) {
            Some((
                "has keys that a `dataset` ignores",
                "narrow a dataset with `sample`, or with --only class=NAME",
            ))
        } else if self.dataset.is_none() && !has_bugs && self.classes.0.is_empty() {
            Some(("names no class", "add `classes: [com.example.Name]`"))
        } else if self.maven.is_none() && !self.dependencies.0.is_empty() {
            Some((
                "has `dependencies` without `maven`",
                "list local jars under `classpath`",
            ))
        } else {
            None
        }
    }

    /// Without `classes`, those that each bug's fix changed. Only that needs Defects4J's metadata.
    fn bugs_classes(&self, scope: Scope) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        for wanted in &self.defects4j.0 {
            let place = || scope.document.place(&wanted.to_string());
            let mut bugs = match wanted.id {
                Some(id) if !self.classes.0.is_empty() => [(id, self.classes.0.clone())].into(),
                _ => scope
                    .corpora
                    .defects4j
                    .bugs(&Home::locate()?, wanted.project)
                    .with_context(place)?,
            };
            bugs.retain(|id, _| wanted.id.is_none_or(|wanted| wanted == *id));
            ensure!(
                !bugs.is_empty(),
                "{}: {wanted} is no active bug\nhint: ids have gaps; `defects4j: {}` stands for all that there are",
                place(),
                wanted.project
            );
            let revision = wanted.revision.or(scope.revision).unwrap_or_default();
            for (id, classes) in bugs {
                let bug = Some(Bug {
                    project: wanted.project,
                    id,
                    revision,
                });
                let defects4j = List(vec![wanted.clone()]);
                listed.extend(
                    Self {
                        bug,
                        defects4j,
                        classes: List(classes),
                        ..self.clone()
                    }
                    .own_classes(scope)?,
                );
            }
        }
        Ok(listed)
    }

    fn own_classes(
        &self,
        Scope {
            document,
            dataset,
            timezone,
            depth,
            ..
        }: Scope,
    ) -> Result<Vec<Listed>> {
        let folder_name = |path: &PathBuf| {
            let path = document.resolve(path);
            Label::from_free_text(
                &path
                    .canonicalize()
                    .unwrap_or(path)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy(),
            )
            .0
        };
        let project = (self
            .name
            .as_ref()
            .or(self.sf110.as_ref())
            .map(|name| name.0.clone()))
        .or(self.bug.map(|bug| bug.to_string()))
        .or(self
            .maven
            .as_ref()
            .map(|maven| format!("{}-{}", maven.artifact, maven.version)))
        .or(self.project.as_ref().map(folder_name))
        .unwrap_or("local".into());
        let entry = Arc::new(Self {
            timezone: timezone.cloned(),
            ..self.clone()
        });
        let listed = |class: &String| {
            let class = class.trim().to_owned();
            let is_identifier = |part: &str| {
                !part.is_empty()
                    && part
                        .chars()
                        .all(|c| c.is_alphanumeric() || "_$".contains(c))
            };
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
                is_bulk: depth > 0 || self.bug.is_some() || self.sf110.is_some(),
            })
        };
        self.classes.0.iter().map(listed).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(yaml: &str) -> Result<Vec<String>> {
        let document = Arc::new(Document {
            path: "a.yaml".into(),
            text: yaml.into(),
        });
        let corpora = Corpora::new(&Default::default(), &Default::default(), &document)?;
        Ok(
            list(&document.parse::<Vec<Entry>>()?, &document, "a", &corpora)?
                .into_iter()
                .map(|listed| listed.class)
                .collect(),
        )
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
        assert!(
            sample(3, 1)
                .iter()
                .all(|class| sample(5, 1).contains(class))
        );
    }

    #[test]
    fn a_class_cannot_count_twice() {
        assert!(
            classes("- {maven: 'g:a:1', classes: [A, A]}")
                .unwrap_err()
                .to_string()
                .contains("listed twice")
        );
    }
}
