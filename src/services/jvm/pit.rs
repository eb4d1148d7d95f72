//! PIT makes the mutants. It runs none, since its own run misjudges EvoSuite's suites.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{
    Jvm,
    helper::{Helper, sources},
    join,
    mutators::Mutators,
    target::Target,
};
use crate::{
    base::store::{Contents, FolderStep, files},
    java::symbols::class_file_name,
    services::tools::pins,
};

const MUTATE: Helper = Helper {
    sources: sources!("Mutate", "Probes", "Serve", "Channel"),
    libraries: &[pins::PIT, pins::PIT_ENTRY],
};
/// The oldest Java release that the pinned PIT runs on.
const OLDEST_JDK: u32 = 11;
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

/// The mutants of some classes and their nested classes, class after class.
#[derive(Default)]
pub struct Mutants {
    pub list: Vec<Mutant>,
    /// One for each class, which holds all its overlays.
    pub folders: Vec<PathBuf>,
    /// Each class, and the index of its first mutant.
    classes: Vec<(String, usize)>,
}

impl Mutants {
    /// A folder that holds the mutated class.
    pub fn overlay(&self, mutant: usize) -> PathBuf {
        let (class, number) = self.locate(mutant);
        self.folders[class].join(number.to_string())
    }

    /// The unmutated classes, which report a [`Self::probe`] for each mutant that a test reaches.
    pub fn probed(&self) -> Vec<PathBuf> {
        Vec::from_iter(self.folders.iter().map(|folder| folder.join("probed")))
    }

    pub fn probe(&self, mutant: usize) -> String {
        let (class, number) = self.locate(mutant);
        format!("{}:{number}", self.classes[class].0)
    }

    /// The index of a mutant's class, and its number within that class.
    fn locate(&self, mutant: usize) -> (usize, usize) {
        let class = self.classes.partition_point(|&(_, first)| first <= mutant) - 1;
        (class, mutant - self.classes[class].1)
    }
}

impl Jvm {
    /// `classes` are on the target's class path.
    pub fn mutate(&self, target: &Target, classes: &[String]) -> Result<Mutants> {
        let mut mutants = Mutants::default();
        for class in classes {
            let folder = self.home.store().build(&Mutation {
                jvm: self,
                class,
                class_path: Contents::with_digest(&target.class_path, &target.digest),
                mutators: &self.bounds.mutators,
                tool: &MUTATE,
            })?;
            mutants.classes.push((class.clone(), mutants.list.len()));
            let list: Vec<_> = serde_json::from_slice(&std::fs::read(folder.join(LIST))?)?;
            mutants.list.extend(list);
            mutants.folders.push(folder);
        }
        Ok(mutants)
    }

    /// The JVM that makes mutants for tests that run on this one.
    pub(super) fn for_pit(&self) -> &Self {
        self.within(OLDEST_JDK..=u32::MAX)
            .expect("such a JDK is managed")
    }
}

/// Writes the mutants of one class, and their list.
#[derive(Serialize)]
struct Mutation<'a> {
    /// The one on which the tests run.
    jvm: &'a Jvm,
    class: &'a str,
    class_path: Contents,
    mutators: &'a Mutators,
    tool: &'a Helper,
}

impl FolderStep for Mutation<'_> {
    const KIND: &'static str = "mutants";
    const VERSION: u32 = 1;

    fn fill(&self, folder: &Path) -> Result<()> {
        let jvm = self.jvm;
        let members = Target::find(self.class, &self.class_path.paths, "")?
            .with_context(|| format!("{} has vanished", self.class))?
            .own_classes(jvm.release())?;
        // PIT would read the oldest version of a class in a multi-release jar.
        let as_loaded = jvm.home.scratch()?;
        for (name, file) in &members {
            files::write(&as_loaded.path().join(class_file_name(name)), &file.bytes)?;
        }
        let mut class_path = vec![as_loaded.path().to_owned()];
        class_path.extend(self.class_path.paths.iter().cloned());
        if jvm.release() < OLDEST_JDK {
            // The mutants must verify against the classes of this JDK, and not those of PIT's.
            let is_jar = |path: &PathBuf| path.extension().is_some_and(|it| it == "jar");
            class_path.extend(jvm.platform_classes()?.into_iter().filter(is_jar));
        }
        let mut request = vec![
            folder.to_string_lossy().into_owned(),
            join(&class_path)?,
            self.mutators.with_commas(),
        ];
        request.extend(members.into_iter().map(|(name, _)| name));
        let reply = jvm.for_pit().ask(self.tool, &request)?;
        let list: Option<Vec<_>> = reply.iter().map(|line| read_mutant(line)).collect();
        let list = list.context("cannot read PIT's list of mutants")?;
        files::write(&folder.join(LIST), serde_json::to_vec(&list)?)
    }
}

fn read_mutant(line: &str) -> Option<Mutant> {
    let fields: Vec<_> = line.splitn(8, '\t').map(String::from).collect();
    let [
        class,
        file,
        line,
        method,
        descriptor,
        mutator,
        indexes,
        description,
    ] = fields.try_into().ok()?;
    Some(Mutant {
        class,
        file,
        line: line.parse().ok()?,
        method,
        descriptor,
        mutator,
        indexes,
        description,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_list_gives_no_mutant_on_another_line() {
        let list = "a.B\tB.java\t12\tsize\t()I\tMathMutator\t5\tReplaced addition\n";
        assert_eq!(read_mutant(list).unwrap().line, 12);
        for list in crate::base::fuzz::damaged(list) {
            for (line, mutant) in list
                .lines()
                .filter_map(|line| Some((line, read_mutant(line)?)))
            {
                assert_eq!(
                    line.split('\t').nth(2),
                    Some(&*mutant.line.to_string()),
                    "{line:?}"
                );
            }
        }
    }
}
