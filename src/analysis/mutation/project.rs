//! What the mutants of a project came to.

use std::{collections::HashMap, path::PathBuf, sync::LazyLock};

use indexmap::IndexMap;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Outcome, Tally, edits::Outline};
use crate::{
    base::store::files,
    services::jvm::tools::pit::{Mutant, Woven},
};

pub const ID_DIGITS: usize = 10;

#[derive(Default)]
pub struct Mutated {
    pub root: PathBuf,
    pub files: Vec<MutatedFile>,
    /// The tests that took part, by `class#method`.
    pub tests: IndexMap<String, TestPlace>,
    /// The tests and test files that did not, each with the reason.
    pub left_out: Vec<(String, String)>,
    /// The new tests that kill nothing and notice nothing.
    pub idle: Vec<(String, TestPlace)>,
    /// Otherwise each mutant met tests only until one killed it.
    pub has_every_pair: bool,
}

#[derive(Clone)]
pub struct TestPlace {
    pub file: PathBuf,
    pub line: u64,
}

pub struct MutatedFile {
    pub path: PathBuf,
    pub package: String,
    pub text: String,
    pub mutants: Vec<Fate>,
}

/// A mutant under a name that outlives edits elsewhere in its file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub id: String,
    pub mutant: Mutant,
    /// As PIT's own reports have them.
    pub mutator_class: String,
    pub pit_blocks: Vec<u64>,
}

pub struct Fate {
    pub listed: Listed,
    /// The team's reason.
    pub set_aside: Option<String>,
    /// Tests are named by their index.
    pub reaching: Vec<usize>,
    pub outcomes: Vec<(usize, Outcome)>,
}

impl Listed {
    /// For all the mutants of one file. An id stands for a method, the text of a line in it, and a change.
    pub fn all<'a>(
        woven: impl Iterator<Item = &'a Woven>,
        outline: &Outline,
        text: &str,
    ) -> Vec<Self> {
        // javac numbers lambdas and anonymous classes through the file.
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\d+").unwrap());
        let lines: Vec<_> = text.lines().collect();
        let mut counts = HashMap::<String, usize>::new();
        let listed = |woven: &Woven| {
            let mutant = &woven.mutant;
            let line = lines
                .get((mutant.line as usize).wrapping_sub(1))
                .unwrap_or(&"");
            let place = format!(
                "{} {} {} {} {}",
                mutant.class,
                outline.member_at(mutant.line),
                line.split_whitespace().collect::<String>(),
                mutant.mutator,
                mutant.description
            );
            let place = NUMBER.replace_all(&place, "").into_owned();
            let count = counts.entry(place.clone()).or_default();
            *count += 1;
            Self {
                id: files::digest(format!("{place} {count}"))[..ID_DIGITS].to_owned(),
                mutant: mutant.clone(),
                mutator_class: woven.mutator_class.clone(),
                pit_blocks: woven.pit_blocks.clone(),
            }
        };
        woven.map(listed).collect()
    }
}

impl Fate {
    /// `None` if it is set aside.
    pub fn outcome(&self) -> Option<Outcome> {
        let worst = self.outcomes.iter().map(|&(_, outcome)| outcome).min();
        self.set_aside
            .is_none()
            .then(|| worst.unwrap_or(Outcome::NotCovered))
    }

    pub fn killers(&self) -> impl Iterator<Item = usize> {
        let kills = self.outcomes.iter().filter(|(_, it)| it.is_detected());
        kills.map(|&(test, _)| test)
    }
}

impl MutatedFile {
    pub fn line(&self, number: u64) -> &str {
        let mut lines = self.text.lines();
        lines
            .nth((number as usize).wrapping_sub(1))
            .unwrap_or_default()
    }

    pub fn tally(&self) -> Tally {
        self.mutants.iter().filter_map(Fate::outcome).collect()
    }
}

impl Mutated {
    pub fn all(&self) -> impl Iterator<Item = (&MutatedFile, &Fate)> {
        let files = self.files.iter();
        files.flat_map(|file| file.mutants.iter().map(move |fate| (file, fate)))
    }

    pub fn tally(&self) -> Tally {
        self.files.iter().map(MutatedFile::tally).sum()
    }

    pub fn test(&self, index: usize) -> &str {
        self.tests.get_index(index).expect("it is listed").0
    }

    /// In the order of the tests.
    pub fn test_tallies(&self) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.tests.len()];
        for &(test, outcome) in self.all().flat_map(|(_, fate)| &fate.outcomes) {
            tallies[test].add(outcome);
        }
        tallies
    }
}
