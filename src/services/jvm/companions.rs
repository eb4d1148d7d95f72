//! The files that belong to a suite beside its main one.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{builds::resource::Resource, java_file::JavaFile, working_folder::WorkingFolder};
use crate::base::store::files;

const MOST_RESOURCES: usize = 50_000;
const MOST_RESOURCE_MEGABYTES: u64 = 1024;

/// Each file is named by its path from the folder where packages start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Companions {
    /// More test classes of the same class under test, whose tests run too.
    pub suites: Vec<JavaFile>,
    /// Base classes and helpers. Their tests run only where a test class inherits them.
    pub helpers: Vec<JavaFile>,
    #[serde(skip)]
    pub resources: Resources,
}

/// The files that tests find on the class path and around them.
#[derive(Clone, Default)]
pub struct Resources {
    /// By its name on the class path, where each file lies.
    files: BTreeMap<PathBuf, Resource>,
    /// Jars that this suite needs, and others for the same class do not.
    pub(super) libraries: Vec<PathBuf>,
    pub(super) working_folder: Option<Arc<WorkingFolder>>,
    /// A hash of their names and contents; empty if there are none.
    pub digest: String,
}

impl Companions {
    pub fn has_no_sources(&self) -> bool {
        self.sources().next().is_none()
    }

    pub fn sources(&self) -> impl Iterator<Item = &JavaFile> {
        self.suites.iter().chain(&self.helpers)
    }
}

impl PartialEq for Resources {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for Resources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}

impl Resources {
    pub fn new(files: BTreeMap<PathBuf, Resource>) -> Result<Self> {
        let mut bytes = 0;
        for resource in files.values() {
            bytes += resource.file.metadata()?.len();
        }
        ensure!(
            files.len() <= MOST_RESOURCES && bytes <= MOST_RESOURCE_MEGABYTES << 20,
            "the suite has more than {MOST_RESOURCES} resources or {MOST_RESOURCE_MEGABYTES} MB of them\n\
             hint: copy its Java files to another folder, and put the resources on the class path"
        );
        let mut digest = String::new();
        for (name, resource) in &files {
            digest =
                files::digest(digest + &name.to_string_lossy() + &files::digest(resource.bytes()?));
        }
        Ok(Self {
            files,
            digest,
            ..Self::default()
        })
    }

    pub fn add_runtime(
        &mut self,
        libraries: Vec<PathBuf>,
        folder: Arc<WorkingFolder>,
    ) -> Result<()> {
        let parts = [
            &self.digest,
            &files::digest_paths(&libraries)?,
            &folder.digest,
        ];
        self.digest = files::digest(parts.map(String::as_str).concat());
        self.libraries = libraries;
        self.working_folder = Some(folder);
        Ok(())
    }

    pub(super) fn copy_to(&self, folder: &Path) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|(name, resource)| files::write(&folder.join(name), resource.bytes()?))
    }
}
