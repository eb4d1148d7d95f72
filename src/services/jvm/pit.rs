//! PIT makes the mutants. It runs none, since its own run misjudges EvoSuite's suites.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Jvm,
    check::Target,
    helper::{Helper, sources},
    join,
};
use crate::{
    base::store::{Key, files},
    java::symbols::Container,
    services::tools::pins,
};

const MUTATE: Helper = Helper {
    sources: sources!("Mutate", "Probes", "Serve", "Channel"),
    libraries: &[pins::PIT, pins::PIT_ENTRY],
};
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

/// The mutants of a class and its nested classes.
pub struct Mutants {
    pub list: Vec<Mutant>,
    /// It holds every overlay.
    pub folder: PathBuf,
    class: String,
}

impl Mutants {
    /// A folder that holds the mutated class.
    pub fn overlay(&self, mutant: usize) -> PathBuf {
        self.folder.join(mutant.to_string())
    }

    /// The unmutated classes, which report a [`Self::probe`] for each mutant that a test reaches.
    pub fn probed(&self) -> PathBuf {
        self.folder.join("probed")
    }

    pub fn probe(&self, mutant: usize) -> String {
        format!("{}:{mutant}", self.class)
    }
}

impl Jvm {
    pub fn mutate(&self, target: &Target) -> Result<Mutants> {
        let key = Key::new(
            "mutants",
            json!([target.class, target.digest, pins::PIT.file, MUTATE.sources]),
        );
        let folder = self.home.store().folder(&key, |folder| {
            let members = Container::open(&target.container)?.class_with_nested(&target.class)?;
            let mut request = vec![
                folder.to_string_lossy().into_owned(),
                join(&target.class_path)?,
            ];
            request.extend(members.into_iter().map(|(name, _)| name));
            let list = self
                .ask(&MUTATE, &request)?
                .iter()
                .map(|line| read_mutant(line))
                .collect::<Option<Vec<_>>>();
            files::write(
                &folder.join(LIST),
                serde_json::to_vec(&list.context("cannot read PIT's list of mutants")?)?,
            )
        })?;
        Ok(Mutants {
            list: serde_json::from_slice(&std::fs::read(folder.join(LIST))?)?,
            class: target.class.clone(),
            folder,
        })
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
