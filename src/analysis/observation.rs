//! What each test observes. Each thing that the subject hands to a test is changed slightly, one
//! change in a run, and the test notices the change if it then fails.
//!
//! The changes are defined on the subject's side, so they do not depend on how a test is worded.

mod oracles;
mod watcher;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::{oracles::Oracles, watcher::Watcher};
use crate::{
    java::oracle::Oracle,
    services::jvm::handover::{Handover, Role},
};

/// Raise it when a change could alter a stored observation.
pub const VERSION: u32 = 8;

/// One hand-over, and how closely the test looks at it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    pub handover: Handover,
    /// The changes that fail the test, coarsest first, each with the smallest level that does.
    #[serde(with = "indexmap::map::serde_seq")]
    pub noticed: IndexMap<String, u64>,
    pub missed: BTreeSet<String>,
    /// By the index of an oracle of the test, the changes on which that one failed.
    pub failing: BTreeMap<usize, BTreeSet<String>>,
    /// No change was tried on it. It has what was noticed earlier in the same loop.
    pub is_inferred: bool,
    /// The test only compares it with another answer of the same method, so that it misses a
    /// change to both.
    pub is_relative: bool,
}

/// What one test observes, or the tests of a class together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watched {
    pub observations: Vec<Observation>,
    /// Those that it executes, in its fixtures and helpers too.
    pub oracles: Vec<Oracle>,
    /// It passes only under the JVM's own class loader.
    pub needs_own_jvm: bool,
}

/// How many changes a suite was tried on, and how many of them some test notices.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub changes: u64,
    pub noticed: u64,
}

impl Observation {
    /// What merely sets a test up has no part in a score, nor has what was not tried.
    pub fn is_scored(&self) -> bool {
        !self.is_inferred && self.handover.role != Role::Incidental
    }

    /// The changes that this notices and the `other` misses, where both were handed the same.
    pub fn lost_in(&self, other: &Self) -> Vec<&str> {
        self.compare(other, |own_level, their_level| their_level > own_level)
    }

    /// The same where they were handed different values, whose bounds cannot be compared. An exact
    /// check must still be exact.
    pub fn lost_in_another(&self, other: &Self) -> Vec<&str> {
        self.compare(other, |own_level, their_level| {
            own_level == 1 && their_level > 1
        })
    }

    fn compare(&self, other: &Self, is_coarser: impl Fn(u64, u64) -> bool) -> Vec<&str> {
        let all = self.noticed.keys().map(String::as_str);
        if self.is_inferred || other.is_inferred {
            return all.take(usize::from(other.noticed.is_empty())).collect();
        }
        if other.is_relative && !self.is_relative {
            return all.collect();
        }
        // Levels mean nothing for a value that differs in every run.
        let is_steady = self.handover.value.is_some() && other.handover.value.is_some();
        let is_lost = |change: &&str| match other.noticed.get(*change) {
            Some(&level) => is_steady && is_coarser(self.noticed[*change], level),
            None => other.missed.contains(*change) || other.noticed.is_empty(),
        };
        all.filter(is_lost).collect()
    }
}

impl Score {
    /// A change counts once, however many tests are handed the same answer to the same call.
    pub fn of<'a>(observations: impl IntoIterator<Item = &'a Observation>) -> Self {
        let mut changes = HashMap::<_, bool>::new();
        for observation in observations.into_iter().filter(|it| it.is_scored()) {
            let call = observation.handover.identity();
            for change in observation.missed.iter().chain(observation.noticed.keys()) {
                let is_noticed = observation.noticed.get(change) == Some(&1);
                *changes.entry((call, change)).or_default() |= is_noticed;
            }
        }
        Self {
            changes: changes.len() as u64,
            noticed: changes.values().filter(|is_noticed| **is_noticed).count() as u64,
        }
    }

    pub fn share(self) -> Option<f64> {
        (self.changes > 0).then(|| self.noticed as f64 / self.changes as f64)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Of the changes `a` and `b` to what `size` returns for this input, it notices these.
    pub fn observation(input: &str, noticed: &[(&str, u64)]) -> Observation {
        let noticed: IndexMap<_, _> = noticed
            .iter()
            .map(|&(change, level)| (change.to_owned(), level))
            .collect();
        let all = ["a", "b"].map(String::from).into_iter();
        Observation {
            handover: Handover {
                method: "Box.size()I".into(),
                input: Some(input.into()),
                value: Some(input.into()),
                ..Handover::default()
            },
            missed: all.filter(|change| !noticed.contains_key(change)).collect(),
            noticed,
            ..Observation::default()
        }
    }

    #[test]
    fn a_wider_bound_is_a_loss_and_a_narrower_one_is_not() {
        let narrow = observation("x", &[("a", 2), ("b", 1)]);
        let wide = observation("x", &[("a", 9)]);
        assert_eq!(narrow.lost_in(&wide), ["a", "b"]);
        assert!(wide.lost_in(&narrow).is_empty());
        assert_eq!(narrow.lost_in_another(&wide), ["b"]);
    }

    #[test]
    fn a_suite_is_scored_on_its_closest_look_at_each_answer() {
        let observations = [
            observation("x", &[("a", 1)]),
            observation("x", &[("b", 1)]),
            observation("y", &[("a", 5)]),
        ];
        assert_eq!(Score::of(&observations).share(), Some(0.5));
    }

    #[test]
    fn the_coarsest_change_is_still_the_first_when_read_from_the_store() {
        let fresh = observation("x", &[("an extra element", 1), ("a null", 1)]);
        let stored: Observation = serde_json::from_value(serde_json::json!(fresh)).unwrap();
        assert!(stored.noticed.iter().eq(&fresh.noticed));
    }
}
