//! PIT makes the mutants. It runs none, since its own run misjudges EvoSuite's suites.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{mutators::Mutators, toolbox::Tool};
use crate::{
    base::store::{Contents, FolderStep, files},
    java::symbols::class_file_name,
    services::jvm::{Jvm, harness, target::Target},
};

/// The oldest Java release that the pinned PIT runs on.
pub const OLDEST_JDK: u32 = 11;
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
    /// As PIT's own reports have them.
    pub mutator_class: String,
    pub pit_blocks: Vec<u64>,
}

/// The block with which a method starts.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub block: usize,
    pub class: String,
    /// 0 in a class file without line numbers.
    pub line: u64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Weaving<'a> {
    /// Each mutant is PIT's own class.
    pub keeps_mutants_apart: bool,
    /// If it is set, each method of the mutated classes and of these has an [`Entry`].
    pub traced: Option<&'a [String]>,
}

/// The mutants of some classes and their nested classes, class after class.
#[derive(Default, Serialize, Deserialize)]
pub struct Mutants {
    pub list: Vec<Woven>,
    pub entries: Vec<Entry>,
    #[serde(skip)]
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
        let entries = self.entries.iter().map(|entry| &entry.block);
        blocks.chain(entries).max().map_or(0, |last| last + 1)
    }
}

impl Jvm {
    /// `classes` are on the target's class path.
    pub fn mutate(&self, target: &Target, classes: &[String], weaving: Weaving) -> Result<Mutants> {
        if classes.is_empty() && weaving.traced.is_none() {
            return Ok(Mutants::default());
        }
        let folder = self.home.store().build(&Mutation {
            jvm: self,
            classes,
            class_path: Contents::with_digest(&target.class_path, &target.digest),
            mutators: &self.bounds.mutators,
            weaving,
            tool: harness::Code,
        })?;
        let mutants = serde_json::from_slice(&std::fs::read(folder.join(LIST))?)?;
        Ok(Mutants { folder, ..mutants })
    }

    /// The JVM that makes mutants for tests that run on this one.
    pub fn for_pit(&self) -> &Self {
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
    weaving: Weaving<'a>,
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
    traces: bool,
    only_traced: Vec<String>,
}

impl FolderStep for Mutation<'_> {
    const KIND: &'static str = "mutants";
    const VERSION: u32 = 3;

    fn fill(&self, folder: &Path) -> Result<()> {
        let jvm = self.jvm;
        // PIT would read the oldest version of a class in a multi-release jar.
        let as_loaded = jvm.home.scratch()?;
        let with_nested = |classes: &[String]| -> Result<Vec<String>> {
            let mut names = Vec::new();
            for class in classes {
                let target = Target::find(class, &self.class_path.paths, "")?
                    .with_context(|| format!("{class} has vanished"))?;
                for (name, file) in target.own_classes(jvm.release())? {
                    if target.container.is_file() {
                        files::write(&as_loaded.path().join(class_file_name(&name)), &file.bytes)?;
                    }
                    names.push(name);
                }
            }
            Ok(names)
        };
        let classes = with_nested(self.classes)?;
        let only_traced = with_nested(self.weaving.traced.unwrap_or_default())?;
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
            weaves: !self.weaving.keeps_mutants_apart,
            traces: self.weaving.traced.is_some(),
            only_traced,
        };
        let mutants: Mutants = jvm.for_pit().call(Tool::Mutate, &order)?;
        files::write(&folder.join(LIST), serde_json::to_vec(&mutants)?)
    }
}
