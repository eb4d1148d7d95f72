//! All that one run has shown.

use std::{
    collections::{BTreeSet, HashMap},
    time::Duration,
};

use indexmap::IndexMap;

use super::{Aftermath, Ending, Hits, Proposal, Refusal, Trust, concerns};
use crate::services::jvm::{handover::Handover, test_result::TestOutcome};

/// By the number of a probe in the suite: see `Observe.java`. One that saw several values has
/// `varies`.
pub type ProbeValues = HashMap<usize, String>;

/// Verdicts and messages by `class#method`, with the index of its row where JUnit gives one.
pub type Verdicts = IndexMap<String, (TestOutcome, Option<String>)>;

#[derive(Default)]
pub struct Ran {
    /// In the order in which they ended.
    pub tests: IndexMap<String, TestRan>,
    /// What happened outside any test, by the class that it befell. All do to an empty name.
    pub class_endings: Vec<(String, Ending)>,
    /// Nothing else is set if this is.
    pub refusal: Option<Refusal>,
    /// Set if the classes could not be loaded or watched, which is no test's doing.
    pub harness_failure: Option<String>,
    /// `None` under [`super::Isolation::Jvm`], and if the JVM was lost.
    pub aftermath: Option<Aftermath>,
    /// Whether it came to its end, with its JVM alive.
    pub is_done: bool,
    /// All the blocks that it entered, if it was traced.
    pub entered: Vec<usize>,
    /// It needed a new class loader. A runner repeats such a run by itself.
    pub is_stale: bool,

    // Of `Report::Reach`.
    pub set_up_hits: Hits,
    pub set_up_turns: u64,
    pub shares_fixture: bool,

    // Of `Report::Verdicts`.
    pub verdicts: Verdicts,
    pub suite_error: Option<String>,
    pub coverage_data: Vec<u8>,
    /// The command and what it printed.
    pub log: String,

    // Of a search.
    pub proposals: Vec<Proposal>,
    pub time_searched: Duration,

    pub observed: ProbeValues,
    /// What an observer listed, and whether it made its change.
    pub handovers: Vec<Handover>,
    pub has_changed: bool,
    /// The calls in the suite that a listing passed, or from which a change failed it.
    pub sites: BTreeSet<String>,
}

/// One test method, with all its rows.
#[derive(Clone, Default)]
pub struct TestRan {
    pub ending: Ending,
    /// It needs a suite whose bodies are marked.
    pub has_begun_body: bool,
    pub time: Duration,
    pub fixture_hits: Hits,
    pub body_hits: Hits,
    /// How many of them passed.
    pub rows: u64,
    /// The most that one row took.
    pub turns: u64,
}

impl Ran {
    pub fn refused(refusal: Refusal) -> Self {
        Self {
            refusal: Some(refusal),
            ..Self::default()
        }
    }

    /// The trust that it lacked.
    pub fn needs(&self) -> Option<Trust> {
        self.refusal.as_ref().map(|refusal| refusal.needs)
    }

    /// The test's own, or that of its class if that is worse. `None` if it did not run.
    pub fn ending(&self, test: &str) -> Option<Ending> {
        let own = self.tests.get(test).map(|ran| ran.ending);
        let of_its_classes = self
            .class_endings
            .iter()
            .filter(|(class, _)| concerns(class, test));
        own.into_iter()
            .chain(of_its_classes.map(|(_, ending)| *ending))
            .max()
    }

    pub fn passed(&self, test: &str) -> bool {
        self.harness_failure.is_none() && self.ending(test).is_some_and(|it| it <= Ending::Passed)
    }

    pub fn all_passed(&self, tests: &[&str]) -> bool {
        tests.iter().all(|test| self.passed(test))
    }

    /// Of any test or class.
    pub fn worst_ending(&self) -> Option<Ending> {
        let of_classes = self.class_endings.iter().map(|(_, ending)| *ending);
        self.tests
            .values()
            .map(|ran| ran.ending)
            .chain(of_classes)
            .max()
    }

    /// The classes that failed although tests of theirs had run.
    pub(super) fn failed_tear_downs(&self) -> Vec<String> {
        let has_run = |class: &str| self.tests.keys().any(|test| concerns(class, test));
        self.class_endings
            .iter()
            .filter(|(class, ending)| *ending == Ending::Failed && has_run(class))
            .map(|(class, _)| class.clone())
            .collect()
    }

    /// As if the tear-downs of these classes had not failed.
    pub(super) fn excusing(mut self, classes: &[String]) -> Self {
        if !classes.is_empty() {
            let mut excused = self.failed_tear_downs();
            excused.retain(|class| classes.contains(class));
            self.class_endings
                .retain(|(class, ending)| *ending != Ending::Failed || !excused.contains(class));
        }
        self
    }

    pub fn leaves_threads(&self) -> bool {
        self.aftermath.as_ref().is_some_and(|it| it.leaves_threads)
    }
}

impl TestRan {
    /// Those of its fixture and its body.
    pub fn hits(&self) -> Hits {
        let mut hits = self.fixture_hits.clone();
        hits.add(&self.body_hits);
        hits
    }
}
