//! PIT makes the mutants. It runs none, since its own run misjudges EvoSuite's suites.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Jvm, harness, mutators::Mutators, target::Target, toolbox::Tool};
use crate::{
    base::store::{Contents, FolderStep, files},
    java::symbols::class_file_name,
};

/// The oldest Java release that the pinned PIT runs on.
pub(super) const OLDEST_JDK: u32 = 11;
const LIST: &str = "mutants.json";

/// Its class, method, descriptor, mutator and indexes identify it, as in PIT's reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(Default))]
pub struct Mutant {
    pub class: String,
    pub file: String,
    pub line: u64,
    pub method: String,
    pub descriptor: String,
    pub mutator: String,
    pub indexes: String,
    pub description: String,
}

/// A mutant, and where it lies in the woven classes.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(Default))]
pub struct Woven {
    pub mutant: Mutant,
    /// A test reaches it by entering any of these.
    pub blocks: Vec<usize>,
    /// Otherwise it has a class of its own.
    pub is_woven: bool,
}

/// The mutants of some classes and their nested classes, class after class.
#[derive(Default)]
pub struct Mutants {
    pub list: Vec<Woven>,
    pub folder: PathBuf,
}

impl Mutants {
    /// The overlay whose classes hold the mutants, and tell which blocks a test enters.
    pub fn woven(&self) -> PathBuf {
        self.folder.join("woven")
    }

    /// The overlay of a mutant that is not woven.
    pub fn overlay(&self, mutant: usize) -> Option<PathBuf> {
        let has_one = !self.list[mutant].is_woven;
        has_one.then(|| self.folder.join(mutant.to_string()))
    }

    pub fn block_count(&self) -> usize {
        let blocks = self.list.iter().flat_map(|woven| &woven.blocks);
        blocks.max().map_or(0, |last| last + 1)
    }
}

impl Jvm {
    /// `classes` are on the target's class path. Without `weaves`, each mutant is PIT's own class.
    pub fn mutate(&self, target: &Target, classes: &[String], weaves: bool) -> Result<Mutants> {
        if classes.is_empty() {
            return Ok(Mutants::default());
        }
        let folder = self.home.store().build(&Mutation {
            jvm: self,
            classes,
            class_path: Contents::with_digest(&target.class_path, &target.digest),
            mutators: &self.bounds.mutators,
            weaves,
            tool: harness::Code,
        })?;
        let list = serde_json::from_slice(&std::fs::read(folder.join(LIST))?)?;
        Ok(Mutants { list, folder })
    }

    /// The JVM that makes mutants for tests that run on this one.
    pub(super) fn for_pit(&self) -> &Self {
        self.within(OLDEST_JDK..=u32::MAX)
            .expect("such a JDK is managed")
    }
}

/// Writes the woven classes, and the list of their mutants.
#[derive(Serialize)]
struct Mutation<'a> {
    /// The one on which the tests run.
    jvm: &'a Jvm,
    classes: &'a [String],
    class_path: Contents,
    mutators: &'a Mutators,
    weaves: bool,
    tool: harness::Code,
}

/// What `Mutate.java` takes.
#[derive(Serialize)]
struct Order<'a> {
    output: &'a Path,
    class_path: Vec<PathBuf>,
    classes: Vec<String>,
    mutators: &'a Mutators,
    weaves: bool,
}

impl FolderStep for Mutation<'_> {
    const KIND: &'static str = "mutants";
    const VERSION: u32 = 2;

    fn fill(&self, folder: &Path) -> Result<()> {
        let jvm = self.jvm;
        // PIT would read the oldest version of a class in a multi-release jar.
        let as_loaded = jvm.home.scratch()?;
        let mut classes = Vec::new();
        for class in self.classes {
            let target = Target::find(class, &self.class_path.paths, "")?
                .with_context(|| format!("{class} has vanished"))?;
            for (name, file) in target.own_classes(jvm.release())? {
                files::write(&as_loaded.path().join(class_file_name(&name)), &file.bytes)?;
                classes.push(name);
            }
        }
        let mut class_path = vec![as_loaded.path().to_owned()];
        class_path.extend(self.class_path.paths.iter().cloned());
        if jvm.release() < OLDEST_JDK {
            // The mutants must verify against the classes of this JDK, and not those of PIT's.
            let is_jar = |path: &PathBuf| path.extension().is_some_and(|it| it == "jar");
            class_path.extend(jvm.platform_classes()?.into_iter().filter(is_jar));
        }
        let order = Order {
            output: folder,
            class_path,
            classes,
            mutators: self.mutators,
            weaves: self.weaves,
        };
        let list: Vec<Woven> = jvm.for_pit().call(Tool::Mutate, &order)?;
        files::write(&folder.join(LIST), serde_json::to_vec(&list)?)
    }
}
