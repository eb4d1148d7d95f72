//! Defects4J's bugs as subjects: built from upstream repositories, or by an installed `defects4j`.
//! It never runs a test, or changes a clone.
//!
//! Either way a revision becomes a folder of the store, with `classes`, `src` and `lib`.

mod ant;
mod developer_tests;
mod installed;
mod libraries;
mod main_code;
mod metadata;
mod patch;
mod tree;
mod upstream;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::developer_tests::{DeveloperTests, suite as developers_suite};
use self::{installed::Installed, upstream::Upstream};
use super::unavailable;
use crate::{
    base::{
        store::{Home, Key},
        yaml::{self, Document, keywords},
    },
    java::symbols,
    services::jvm::Jvm,
};

/// Raise it when a change could alter a built revision.
const STEP_VERSION: u32 = 2;
/// Defects4J runs everything in this zone, and some of its tests pass in no other.
pub(super) const TIME_ZONE: &str = "America/Los_Angeles";
pub const PROJECTS: [&str; 17] = [
    "Chart",
    "Cli",
    "Closure",
    "Codec",
    "Collections",
    "Compress",
    "Csv",
    "Gson",
    "JacksonCore",
    "JacksonDatabind",
    "JacksonXml",
    "Jsoup",
    "JxPath",
    "Lang",
    "Math",
    "Mockito",
    "Time",
];

/// The `defects4j` of an experiment: where things are on this machine.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    command: Option<String>,
    metadata: Option<String>,
    commit: Option<String>,
    repositories: BTreeMap<String, String>,
}

impl Settings {
    pub(super) fn names_a_place(&self) -> bool {
        self.command.is_some() || self.metadata.is_some() || !self.repositories.is_empty()
    }

    pub(super) fn with_commit_of(self, other: &Self) -> Self {
        Self {
            commit: other.commit.clone().or(self.commit),
            ..self
        }
    }
}

keywords! {
    #[derive(Default)]
    pub enum Revision {
        #[default]
        Fixed,
        Buggy,
    }
}

/// As users write it: `Lang` for every active bug, `Lang-12`, or `Lang-12b`.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub project: &'static str,
    pub id: Option<u32>,
    pub revision: Option<Revision>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bug {
    pub project: &'static str,
    pub id: u32,
    pub revision: Revision,
}

/// The modified classes of each active bug.
type Bugs = BTreeMap<u32, Vec<String>>;

pub struct Defects4j {
    upstream: Upstream,
    installed: Option<Installed>,
    /// Whether the user named the command, which then builds every project.
    prefers_installed: bool,
}

impl Defects4j {
    pub fn new(settings: &Settings, document: &Arc<Document>) -> Result<Self> {
        let mut repositories = BTreeMap::new();
        for (name, location) in &settings.repositories {
            match project_named(name) {
                Ok(project) => repositories.insert(project, location.clone()),
                Err(why) => bail!(
                    "{}: {why}\nhint: `repositories` goes by Defects4J's names",
                    document.place(name)
                ),
            };
        }
        Ok(Self {
            upstream: Upstream::new(settings, repositories, document.clone()),
            installed: Installed::find(settings.command.as_deref(), document),
            prefers_installed: settings.command.is_some(),
        })
    }

    fn command_for(&self, project: &str) -> Option<&Installed> {
        if self.prefers_installed || !self.upstream.has(project) {
            self.installed.as_ref()
        } else {
            None
        }
    }

    pub fn bugs(&self, home: &Home, project: &str) -> Result<Bugs> {
        let mut bugs = match self.command_for(project) {
            Some(installed) => installed.bugs(home, project)?,
            None => {
                let key = Key::new("defects4j-bugs", json!([self.upstream.commit, project]));
                home.store()
                    .value(&key, || self.upstream.bugs(home, project))?
            }
        };
        // A fix may change resources too, which are listed as if `a/b.txt` were the class `a.b.txt`.
        let is_class = |name: &String| !symbols::split_name(name).1.starts_with(char::is_lowercase);
        bugs.values_mut().for_each(|names| names.retain(is_class));
        Ok(bugs)
    }

    /// Why a project's bugs cannot be had on this machine, if so.
    pub fn lack_of_project(&self, project: &str) -> Option<String> {
        (self.command_for(project).is_none() && !self.upstream.has(project)).then(|| {
            format!(
                "{project} has no git repository, so it needs an installed Defects4J; \
                 follow the steps at github.com/rjust/defects4j, and put `defects4j` on the PATH \
                 or name it as `defects4j.command`"
            )
        })
    }

    /// Why a bug cannot be had, as far as that shows without a build or a project's clone.
    pub fn foreseen_lack(&self, home: &Home, bug: Bug) -> Result<Option<String>> {
        match self.lack_of_project(bug.project) {
            None if self.command_for(bug.project).is_none() => {
                self.upstream.foreseen_lack(home, bug)
            }
            lack => Ok(lack),
        }
    }

    pub fn build(&self, jvm: &Jvm, bug: Bug) -> Result<PathBuf> {
        if let Some(lack) = self.lack_of_project(bug.project) {
            return unavailable(lack);
        }
        let command = self.command_for(bug.project);
        let key = self.key_of_build(jvm, bug);
        jvm.home
            .store()
            .folder(&key, |folder: &Path| match (command, bug.revision) {
                (Some(installed), _) => installed.build(&jvm.home, bug, folder),
                (None, Revision::Fixed) => self.upstream.build_fixed(jvm, bug, folder),
                (None, Revision::Buggy) => {
                    let fixed = self.build(jvm, bug.other_revision())?;
                    self.upstream.build_buggy(jvm, bug, &fixed, folder)
                }
            })
    }

    pub fn is_built(&self, jvm: &Jvm, bug: Bug) -> bool {
        jvm.home.store().has_folder(&self.key_of_build(jvm, bug))
    }

    fn key_of_build(&self, jvm: &Jvm, bug: Bug) -> Key {
        let route = self.command_for(bug.project).map_or_else(
            || json!([self.upstream.commit, jvm.version]),
            Installed::identity,
        );
        Key::new("defects4j", json!([STEP_VERSION, bug, route]))
    }

    /// The folder for [`developers_suite`]. Both revisions have the tests of the fixed one.
    pub fn developer_tests(&self, jvm: &Jvm, bug: Bug) -> Result<PathBuf> {
        if !self.upstream.has(bug.project) {
            return unavailable(format!(
                "the developers' tests are read from a project's git repository, and {} has none",
                bug.project
            ));
        }
        let fixed = Bug {
            revision: Revision::Fixed,
            ..bug
        };
        let key = Key::new(
            "defects4j-tests",
            json!([STEP_VERSION, fixed, self.upstream.commit, jvm.version]),
        );
        jvm.home.store().folder(&key, |folder| {
            self.upstream
                .lay_out_tests(jvm, fixed, &self.build(jvm, fixed)?, folder)
        })
    }
}

impl Bug {
    pub fn other_revision(self) -> Self {
        Self {
            revision: if self.revision == Revision::Fixed {
                Revision::Buggy
            } else {
                Revision::Fixed
            },
            ..self
        }
    }

    /// Such as `12f`.
    fn version(self) -> String {
        format!(
            "{}{}",
            self.id,
            if self.revision == Revision::Fixed {
                'f'
            } else {
                'b'
            }
        )
    }
}

impl std::fmt::Display for Bug {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.project, self.version())
    }
}

impl Wanted {
    fn parse(text: &str) -> Result<Self, String> {
        let (name, version) = text.split_at(
            text.find(|c: char| !c.is_alphabetic())
                .unwrap_or(text.len()),
        );
        let project = project_named(name)?;
        let version = version.trim_start_matches(['-', '_', ' ']).to_lowercase();
        let (id, revision) = match (version.strip_suffix('f'), version.strip_suffix('b')) {
            (Some(id), _) => (id, Some(Revision::Fixed)),
            (_, Some(id)) => (id, Some(Revision::Buggy)),
            _ => (&*version, None),
        };
        let id = (!version.is_empty()).then(|| id.parse()).transpose();
        Ok(Self {
            project,
            id: id.map_err(|_| format!("`{text}` is not a bug such as Lang-12 or Lang-12b"))?,
            revision,
        })
    }
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.project, self.id, self.revision) {
            (project, Some(id), Some(revision)) => Bug {
                project,
                id,
                revision,
            }
            .fmt(f),
            (project, Some(id), None) => write!(f, "{project}-{id}"),
            (project, None, _) => f.write_str(project),
        }
    }
}

impl<'de> Deserialize<'de> for Wanted {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        yaml::scalar(deserializer, "a bug such as Lang-12", Self::parse)
    }
}

fn project_named(name: &str) -> Result<&'static str, String> {
    let found = PROJECTS
        .into_iter()
        .find(|project| project.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        format!(
            "unknown project `{name}`, expected one of `{}`",
            PROJECTS.join("`, `")
        )
    })
}

/// `Lang-12` for `Lang-12f`. Other names stay as they are.
pub fn without_revision(project: &str) -> &str {
    match Wanted::parse(project) {
        Ok(Wanted {
            revision: Some(_), ..
        }) => &project[..project.len() - 1],
        _ => project,
    }
}

/// `Lang` for `Lang-12f`. Other names stay as they are.
pub fn without_bug(project: &str) -> &str {
    let named = project
        .split_once('-')
        .filter(|(name, _)| PROJECTS.contains(name) && without_revision(project) != project);
    named.map_or(project, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bugs_are_read_as_people_write_them() {
        let read = |text| Wanted::parse(text).map(|bug| (bug.project, bug.id, bug.revision));
        assert_eq!(
            read("lang_12B"),
            Ok(("Lang", Some(12), Some(Revision::Buggy)))
        );
        assert_eq!(read("Csv 3"), Ok(("Csv", Some(3), None)));
        assert_eq!(read("JxPath"), Ok(("JxPath", None, None)));
        assert!(read("Lang-b").is_err() && read("Lnag-1").is_err());
        assert_eq!(
            (without_revision("Lang-12f"), without_revision("shelf")),
            ("Lang-12", "shelf")
        );
    }
}
