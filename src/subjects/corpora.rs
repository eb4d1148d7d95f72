//! Where Defects4J and SF110 are on this machine. An experiment may say so itself; one that is
//! shared leaves it to the file that `SUITELAB_CORPORA` names.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{
    Listed,
    defects4j::{self, Defects4j},
    project,
    sf110::{self, Sf110},
};
use crate::{
    base::{store::Home, yaml::Document},
    services::jvm::Jvm,
};

const VARIABLE: &str = "SUITELAB_CORPORA";

pub struct Corpora {
    pub(super) defects4j: Defects4j,
    pub(super) sf110: Sf110,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MachineFile {
    defects4j: defects4j::Settings,
    sf110: sf110::Settings,
}

impl Corpora {
    /// As the machine's file alone gives them.
    pub fn of_this_machine() -> Result<Self> {
        let nothing = Document {
            path: PathBuf::new(),
            text: String::new(),
        };
        Self::new(&Default::default(), &Default::default(), &Arc::new(nothing))
    }

    /// Why a subject cannot be had, as far as that shows before it is fetched.
    pub fn foreseen_lack(&self, home: &Home, listed: &Listed) -> Result<Option<String>> {
        (listed.entry.bug).map_or(Ok(None), |bug| self.defects4j.foreseen_lack(home, bug))
    }

    /// Whether a published subject needs no download and no build of Defects4J.
    pub fn is_at_hand(&self, jvm: &Jvm, listed: &Listed) -> bool {
        let entry = &listed.entry;
        if let Some(artifact) = &entry.maven {
            let artifacts = std::iter::once(artifact).chain(&entry.dependencies.0);
            return project::is_downloaded(jvm, &Vec::from_iter(artifacts));
        }
        match entry.bug {
            Some(bug) => self.defects4j.is_built(jvm, bug),
            None => self.sf110.is_at_hand(&jvm.home),
        }
    }

    /// The projects of Defects4J that cannot be had, each with the reason.
    pub fn lacking_projects(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lack = |project| Some((project, self.defects4j.lack_of_project(project)?));
        defects4j::PROJECTS.into_iter().filter_map(lack)
    }

    /// For each corpus, the places that the experiment names win over the machine's.
    pub fn new(
        defects4j: &defects4j::Settings,
        sf110: &sf110::Settings,
        experiment: &Arc<Document>,
    ) -> Result<Self> {
        let mut corpora = Self {
            defects4j: Defects4j::new(defects4j, experiment)?,
            sf110: Sf110::new(sf110, experiment),
        };
        let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
            return Ok(corpora);
        };
        let document = Document::read(&PathBuf::from(path)).context(VARIABLE)?;
        let machine: MachineFile = document.parse()?;
        if !defects4j.names_a_place() {
            corpora.defects4j =
                Defects4j::new(&machine.defects4j.with_commit_of(defects4j), &document)?;
        }
        if !sf110.names_a_place() {
            corpora.sf110 = Sf110::new(&machine.sf110, &document);
        }
        Ok(corpora)
    }
}
