//! What each test reaches on unmutated code, how long it takes, and whether it can be trusted.
//!
//! Each test runs alone in a new class loader. So a test reaches the static initialisers that it
//! depends on, whichever test would have run them first, and the order of tests changes nothing.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use anyhow::Result;
use indexmap::IndexMap;

use crate::services::jvm::{
    Jvm,
    testbed::Testbed,
    worker::{Allowance, Ending, Isolation, ProbeValues, Ran, Request, Worker},
};

/// A test that fails alone so many times does so for a reason.
const TRIES_ALONE: usize = 6;
/// A test that fails one time in three gets through these once in 3,000 times.
const REPEATS: usize = 20;
/// On a mutant a test may take so many times its usual time.
const SLOWDOWN: u32 = 3;

#[derive(Default)]
pub struct Baseline {
    pub tests: IndexMap<String, Observed>,
    pub flaky: Vec<String>,
    /// The probes that a class's set-up passes, whichever test runs.
    pub set_up: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Observed {
    /// The probes of the overlays that it passed.
    pub hits: BTreeSet<String>,
    /// Those that it passed after its fixture.
    pub body_hits: BTreeSet<String>,
    /// Whether it says when its body begins. One from outside the suite's files does not.
    pub marks_its_body: bool,
    /// More than one for a parameterised test.
    pub rows: u64,
    /// What its own calls of `Observe` reported.
    pub values: ProbeValues,
    time: Duration,
    turns: u64,
    /// It passes only among its class's other tests, or only under the JVM's own class loader.
    pub needs_own_jvm: bool,
}

impl Observed {
    /// On a mutant, with so much processor time to spare.
    pub(super) fn allowance(&self, spare: Duration) -> Allowance {
        Allowance {
            processor_time: spare + self.time * SLOWDOWN,
            usual_turns: self.turns,
        }
    }
}

impl Baseline {
    /// Observes `tests`, which are among the suite's `passing` ones.
    pub fn observe(
        jvm: &Jvm,
        testbed: &Testbed,
        overlays: &[PathBuf],
        tests: &[String],
        passing: &[String],
    ) -> Result<Self> {
        let mut worker = Worker::new(jvm, testbed, overlays);
        let mut baseline = Self::default();
        let mut run = |tests: &[&str], isolation| {
            let ran = run_unmutated(&mut worker, jvm, overlays, tests, isolation)?;
            if ran.all_passed(tests) || !worker.may_have_shared() {
                return Ok(ran);
            }
            worker.retire();
            let again = run_unmutated(&mut worker, jvm, overlays, tests, isolation)?;
            if again.all_passed(tests) {
                testbed.stop_sharing();
            }
            anyhow::Ok(again)
        };
        let mut with_siblings = IndexMap::<&str, Ran>::new();
        for test in tests {
            let mut tries = 0;
            let mut has_failed = false;
            let alone = loop {
                let ran = run(&[test], Isolation::Loader)?;
                tries += 1;
                if ran.passed(test) || tries == TRIES_ALONE || tries > 1 && ran.stopped_by.is_some()
                {
                    break ran;
                }
                has_failed |= ran.endings.get(test) == Some(&Ending::Failed);
            };
            let needs_own_jvm = !alone.passed(test);
            if needs_own_jvm && !with_siblings.contains_key(top_class(test)) {
                with_siblings.insert(
                    top_class(test),
                    run(&sibling_tests(test, passing.iter()), Isolation::Jvm)?,
                );
            }
            let ran = if needs_own_jvm {
                &with_siblings[top_class(test)]
            } else {
                &alone
            };
            if ran.passed(test) && (needs_own_jvm || !has_failed) {
                let hits = ran.hits(test).into_iter().chain(alone.hits(test)).collect();
                baseline.set_up.extend(ran.hits_outside_tests());
                let time = ran.times.get(test).copied().unwrap_or_default();
                baseline.tests.insert(
                    test.clone(),
                    Observed {
                        hits,
                        body_hits: &ran.body_hits(test) | &alone.body_hits(test),
                        marks_its_body: ran.bodies_begun.contains(test),
                        rows: ran.rows.get(test).copied().unwrap_or_default(),
                        values: alone.observed.clone(),
                        time,
                        turns: ran.turns.get(test).copied().unwrap_or_default(),
                        needs_own_jvm,
                    },
                );
            } else {
                baseline.flaky.push(test.clone());
            }
        }
        Ok(baseline)
    }

    /// Whether one of the observed tests fails, or passes other probes, when it runs after the tests
    /// that come before it in its class.
    pub fn differs_among_siblings(
        &self,
        jvm: &Jvm,
        testbed: &Testbed,
        overlays: &[PathBuf],
        passing: &[String],
    ) -> Result<bool> {
        let mut worker = Worker::new(jvm, testbed, overlays);
        for class in by_class(passing) {
            if !class.iter().any(|test| self.tests.contains_key(*test)) {
                continue;
            }
            let ran = run_unmutated(&mut worker, jvm, overlays, &class, Isolation::Loader)?;
            let differs = |test: &&str| {
                let alone = self.tests.get(*test);
                alone.is_some_and(|alone| {
                    !ran.passed(test) || !ran.body_hits(test).is_subset(&alone.hits)
                })
            };
            if class.iter().any(differs) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those of the `suspects` that both pass and fail when they are run again and again.
    /// `known` is how each has ended once already.
    pub fn find_flaky(
        jvm: &Jvm,
        testbed: &Testbed,
        suspects: &[&str],
        known: Ending,
    ) -> Result<Vec<String>> {
        let mut worker = Worker::new(jvm, testbed, &[]);
        // What an earlier suite has left in a shared JVM could pass for flakiness.
        worker.retire();
        let mut open = suspects.to_vec();
        let mut flaky = Vec::new();
        let other = if known == Ending::Passed {
            Ending::Failed
        } else {
            Ending::Passed
        };
        for _ in 0..REPEATS {
            if open.is_empty() {
                break;
            }
            let ran = run_unmutated(&mut worker, jvm, &[], &open, Isolation::Loader)?;
            flaky.extend(
                open.extract_if(.., |test| ran.endings.get(*test) == Some(&other))
                    .map(String::from),
            );
            open.retain(|test| ran.stopped_by.as_deref() != Some(test));
        }
        if suspects.len() == 1 {
            return Ok(flaky);
        }
        // Among these siblings a test may fail every time, which is no flakiness.
        Ok(flaky
            .iter()
            .map(|test| Self::find_flaky(jvm, testbed, &[test], known))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }
}

pub(super) fn run_unmutated(
    worker: &mut Worker,
    jvm: &Jvm,
    overlays: &[PathBuf],
    tests: &[&str],
    isolation: Isolation,
) -> Result<Ran> {
    let tests: Vec<_> = tests
        .iter()
        .map(|&test| (test, jvm.bounds.test_timeout.into()))
        .collect();
    worker.run(&Request {
        overlays,
        tests: &tests,
        isolation,
        ..Request::default()
    })
}

/// The tests that share a top-level class with this one.
pub(super) fn sibling_tests<'a>(test: &str, all: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    all.map(String::as_str)
        .filter(|other| top_class(other) == top_class(test))
        .collect()
}

/// The tests of each top-level class.
pub fn by_class<'a>(tests: impl IntoIterator<Item = &'a String>) -> Vec<Vec<&'a str>> {
    let mut classes = IndexMap::<&str, Vec<&str>>::new();
    for test in tests {
        classes.entry(top_class(test)).or_default().push(test);
    }
    classes.into_values().collect()
}

pub(super) fn top_class(test: &str) -> &str {
    test.split(['#', '$']).next().unwrap_or(test)
}
