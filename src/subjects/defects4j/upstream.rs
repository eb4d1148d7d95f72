//! Builds a bug's revision from Defects4J's metadata and the project's own repository, with git2
//! and javac alone. All that it knows of one project is where its repository is.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};

use super::{
    Bug, Bugs, Settings, developer_tests, libraries::Jars, main_code, metadata::Metadata,
    tree::Tree,
};
use crate::{
    base::{
        failure::{Accident, Cause},
        store::Home,
        yaml::Document,
    },
    services::{
        checkout::{self, Checkout},
        jvm::Jvm,
    },
    subjects::unavailable,
};

const METADATA: &str = "https://github.com/rjust/defects4j.git";
/// Release 3.0.1.
const COMMIT: &str = "6d54320e0db5a357f9ab38a8e4d2e5aead7e1c09";

/// On GitHub. Chart's revisions are in a Subversion repository that only Defects4J has.
const REPOSITORIES: [(&str, &str); 16] = [
    ("Cli", "apache/commons-cli"),
    ("Closure", "google/closure-compiler"),
    ("Codec", "apache/commons-codec"),
    ("Collections", "apache/commons-collections"),
    ("Compress", "apache/commons-compress"),
    ("Csv", "apache/commons-csv"),
    ("Gson", "google/gson"),
    ("JacksonCore", "FasterXML/jackson-core"),
    ("JacksonDatabind", "FasterXML/jackson-databind"),
    ("JacksonXml", "FasterXML/jackson-dataformat-xml"),
    ("Jsoup", "jhy/jsoup"),
    ("JxPath", "apache/commons-jxpath"),
    ("Lang", "apache/commons-lang"),
    ("Math", "apache/commons-math"),
    ("Mockito", "mockito/mockito"),
    ("Time", "JodaOrg/joda-time"),
];

pub struct Upstream {
    pub commit: String,
    metadata: String,
    repositories: BTreeMap<&'static str, String>,
    document: Arc<Document>,
    /// By address. A clone that failed is not tried again for each bug.
    clones: Mutex<HashMap<String, Result<PathBuf, Accident>>>,
    jars: Jars,
}

impl Upstream {
    pub fn new(
        settings: &Settings,
        named: BTreeMap<&'static str, String>,
        document: Arc<Document>,
    ) -> Self {
        let usual =
            REPOSITORIES.map(|(name, path)| (name, format!("https://github.com/{path}.git")));
        Self {
            commit: settings.commit.clone().unwrap_or(COMMIT.into()),
            metadata: settings.metadata.clone().unwrap_or(METADATA.into()),
            repositories: usual.into_iter().chain(named).collect(),
            document,
            clones: Mutex::default(),
            jars: Jars::default(),
        }
    }

    pub fn has(&self, project: &str) -> bool {
        self.repositories.contains_key(project)
    }

    pub fn bugs(&self, home: &Home, project: &str) -> Result<Bugs> {
        self.metadata(home, project)?.bugs()
    }

    /// `Some` if the project's repository is a folder that lacks the bug's commit. Nothing is cloned
    /// but the metadata.
    pub fn foreseen_lack(&self, home: &Home, bug: Bug) -> Result<Option<String>> {
        if checkout::is_address(&self.repositories[bug.project]) {
            return Ok(None);
        }
        self.lack(home, &self.metadata(home, bug.project)?, bug)
    }

    pub fn build_fixed(&self, jvm: &Jvm, bug: Bug, folder: &Path) -> Result<()> {
        self.with_tree(jvm, bug, |tree| {
            main_code::build_fixed(jvm, &self.jars, tree, folder)
        })
    }

    pub fn build_buggy(&self, jvm: &Jvm, bug: Bug, fixed: &Path, folder: &Path) -> Result<()> {
        self.with_tree(jvm, bug, |tree| {
            main_code::build_buggy(jvm, tree, fixed, folder)
        })
    }

    pub fn lay_out_tests(&self, jvm: &Jvm, bug: Bug, fixed: &Path, folder: &Path) -> Result<()> {
        self.with_tree(jvm, bug, |tree| {
            developer_tests::lay_out(jvm, &self.jars, tree, fixed, folder)
        })
    }

    fn with_tree(&self, jvm: &Jvm, bug: Bug, work: impl FnOnce(&Tree) -> Result<()>) -> Result<()> {
        let metadata = self.metadata(&jvm.home, bug.project)?;
        if let Some(lack) = self.lack(&jvm.home, &metadata, bug)? {
            return unavailable(lack);
        }
        let repository = self.folder_of(&jvm.home, &self.repositories[bug.project])?;
        work(&Tree::open(&repository, &metadata, bug, jvm.release())?)
    }

    fn lack(&self, home: &Home, metadata: &Metadata, bug: Bug) -> Result<Option<String>> {
        let commit = metadata.layout(bug)?.commit;
        let repository = self.folder_of(home, &self.repositories[bug.project])?;
        let why = || {
            format!(
                "the repository of {} lacks the commit {commit}",
                bug.project
            )
        };
        Ok((!checkout::holds(&repository, &commit)?).then(why))
    }

    fn metadata(&self, home: &Home, project: &str) -> Result<Metadata> {
        let checkout = Checkout::local(&self.folder_of(home, &self.metadata)?, Some(&self.commit));
        Ok(Metadata::new(
            checkout.context("Defects4J's metadata")?,
            project,
        ))
    }

    fn folder_of(&self, home: &Home, location: &str) -> Result<PathBuf> {
        if !checkout::is_address(location) {
            return self.document.existing(location.as_ref());
        }
        let mut clones = self.clones.lock().unwrap();
        let cloned = clones.entry(location.to_owned()).or_insert_with(|| {
            let remedy = "or name a clone under `defects4j`";
            checkout::cloned(home, location, None)
                .map_err(|why| Accident::new(Cause::Outage, format!("{why:#}, {remedy}")))
        });
        Ok(cloned.clone()?)
    }
}
