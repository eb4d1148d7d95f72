//! Hashes of a compiled suite in which names, order and line numbers do not count.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, bail};

use super::{jacoco::Instrumented, toolbox::Tool};
use crate::{java::test_id, services::jvm::Jvm};

pub struct Fingerprint {
    /// Equal for two suites only if one is the other renamed.
    pub whole: String,
    /// A hash of what acts on tests that never name it: their classes, fixtures and rules.
    pub surroundings: String,
    /// Whether its tests may lean on each other, or a whole class may check what no test does.
    pub is_coupled: bool,
    /// By `class#method`: a hash of the test and of all that it uses. Overloads share an entry.
    tests: BTreeMap<String, String>,
    /// The names of the test methods that may share state with others through the suite's own classes.
    sharing_state: BTreeSet<String>,
}

impl Fingerprint {
    pub fn may_share_state(&self, test: &str) -> bool {
        self.sharing_state.contains(test_id::method(test))
    }

    pub fn of_test(&self, test: &str) -> Option<String> {
        if let Some(hash) = self.tests.get(test) {
            return Some(hash.clone());
        }
        // An inherited test is declared under another class, and any of its name may be the one.
        let namesakes = self
            .tests
            .iter()
            .filter(|(id, _)| test_id::are_namesakes(id, test));
        let mut hashes: Vec<_> = namesakes.map(|(_, hash)| hash.as_str()).collect();
        hashes.sort_unstable();
        (!hashes.is_empty()).then(|| hashes.concat())
    }
}

impl Jvm {
    pub fn fingerprint(&self, suite: &Path, subject: &Instrumented) -> Result<Fingerprint> {
        let request = [suite.to_string_lossy().into_owned(), subject.originals()];
        let reply = self.ask(Tool::Fingerprint, &request)?;
        let ([whole, surroundings, is_coupled], lines) = reply
            .split_first_chunk()
            .context("the suite has no fingerprint")?;
        let mut tests = BTreeMap::<String, String>::new();
        let mut sharing_state = BTreeSet::new();
        for line in lines {
            let [test, hash, shares_state] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("cannot read the fingerprint of {line}");
            };
            *tests.entry(test.to_owned()).or_default() += hash;
            if shares_state.parse()? {
                sharing_state.insert(test_id::method(test).to_owned());
            }
        }
        Ok(Fingerprint {
            whole: whole.clone(),
            surroundings: surroundings.clone(),
            is_coupled: is_coupled.parse()?,
            tests,
            sharing_state,
        })
    }
}
