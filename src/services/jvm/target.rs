//! The code under test, as a JVM needs it.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};

use super::{time_zone::TimeZone, working_folder::WorkingFolder};
use crate::java::symbols::{ClassFile, Container};

/// In the key of a step, `digest` stands for its paths.
#[derive(Clone, Serialize)]
pub struct Target {
    pub class: String,
    /// The class path entry that holds the class.
    #[serde(skip)]
    pub container: PathBuf,
    /// Class path entries whose classes are all under test too. Empty where only the class is.
    #[serde(serialize_with = "as_count")]
    pub whole_project: Vec<PathBuf>,
    #[serde(skip)]
    pub class_path: Vec<PathBuf>,
    /// A hash of the class path's content.
    pub digest: String,
    /// The Java release that the class was compiled for.
    pub release: u32,
    pub time_zone: TimeZone,
    /// The class path is that of the user's own build, so any JUnit on it is the one for its tests.
    pub is_users_build: bool,
    /// Jars that only the tests need, such as Mockito's. The digest covers them too.
    #[serde(skip)]
    pub test_dependencies: Vec<PathBuf>,
    pub test_setup: TestSetup,
}

/// How the user's build compiles and runs its tests.
#[derive(Clone, Default, Serialize)]
pub struct TestSetup {
    /// The Java release that the tests need, where that is newer than the class's.
    pub release: u32,
    pub compiler_options: Vec<String>,
    /// The class path of the annotation processors, such as Lombok. Empty if there are none.
    pub processors: Vec<PathBuf>,
    pub jvm_options: Vec<String>,
    /// It takes the place of the session's.
    #[serde(skip)]
    pub working_folder: Option<Arc<WorkingFolder>>,
}

impl Target {
    /// `None` if the class is not on the class path.
    pub fn find(class: &str, class_path: &[PathBuf], digest: &str) -> Result<Option<Self>> {
        for container in class_path {
            if let Some(file) = Container::open(container)?.class(class)? {
                return Ok(Some(Self {
                    class: class.to_owned(),
                    container: container.clone(),
                    whole_project: Vec::new(),
                    class_path: class_path.to_vec(),
                    digest: digest.to_owned(),
                    release: file
                        .release()
                        .with_context(|| format!("cannot read {class}"))?,
                    time_zone: TimeZone::default(),
                    is_users_build: false,
                    test_dependencies: Vec::new(),
                    test_setup: TestSetup::default(),
                }));
            }
        }
        Ok(None)
    }

    /// The class and those nested in it, as a JVM of this Java release loads them.
    pub fn own_classes(&self, release: u32) -> Result<Vec<(String, ClassFile)>> {
        Container::open(&self.container)?.class_with_nested(&self.class, release)
    }

    /// All classes under test. Of two with one name, the first is the one that is loaded.
    pub fn all_classes(&self, release: u32) -> Result<Vec<(String, ClassFile)>> {
        let mut classes = self.own_classes(release)?;
        for entry in &self.whole_project {
            // module-info and package-info are no classes.
            let is_class = |name: &str| !name.contains('-');
            classes.extend(Container::open(entry)?.loaded_classes(release, is_class)?);
        }
        let mut seen = std::collections::HashSet::new();
        classes.retain(|(name, _)| seen.insert(name.clone()));
        Ok(classes)
    }
}

fn as_count<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    paths.len().serialize(serializer)
}
