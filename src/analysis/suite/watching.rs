//! What the tests of one suite observe, from the store where it is known.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Examined, SuiteInput};
use crate::{
    analysis::{
        mutation::by_class,
        observation::{self, Observation, Score, Watched, Watcher},
    },
    base::{
        once::once,
        store::{Key, ValueStep},
        terminal,
    },
    java::{Method, Node},
    services::jvm::handover::Handover,
};

/// Watches the tests of each class of a suite together.
#[derive(Serialize)]
struct ClassWatch<'a>(SuiteInput<'a>);

impl ValueStep for ClassWatch<'_> {
    const KIND: &'static str = "class-observations";
    const VERSION: u32 = observation::VERSION;
    type Value = Vec<(Vec<String>, Watched)>;

    fn run(&self) -> Result<Self::Value> {
        let suite = self.0.examined;
        let mut classes = Vec::new();
        for tests in by_class(suite.coverage()?.tests.keys()) {
            if let Some(watched) = suite.watch_whole_class(&tests)? {
                classes.push((tests.into_iter().map(String::from).collect(), watched));
            }
        }
        Ok(classes)
    }
}

impl Examined<'_> {
    /// Runs each of these passing tests alone. One that cannot be watched so is left out.
    pub fn watch(&self, tests: &[String]) -> Result<IndexMap<String, Watched>> {
        let store = self.jvm.home.store();
        let mut found = IndexMap::new();
        let mut unknown = Vec::new();
        for test in tests {
            let key = self.observation_key(test)?;
            match store.get::<Option<Watched>>(&key) {
                Some(watched) => drop(found.insert(test, watched)),
                None => unknown.push((test, key)),
            }
        }
        if !unknown.is_empty() {
            let counter = terminal::quiet_counter("watching tests", unknown.len());
            let watched = self.with_watcher(|watcher| {
                watcher.runners.slots().share(
                    &unknown,
                    || watcher.runners.runner(),
                    |runner, (test, key)| {
                        let watched = watcher.watch(&mut **runner, &[test], |_| true)?;
                        store.put(key, &watched)?;
                        counter.inc(1);
                        Ok(watched)
                    },
                )
            })?;
            found.extend(unknown.iter().map(|(test, _)| *test).zip(watched));
        }
        let in_order = |test: &String| Some((test.clone(), found.swap_remove(test)??));
        Ok(tests.iter().filter_map(in_order).collect())
    }

    /// What the tests of this suite observe, and those of another.
    pub fn watch_beside(
        &self,
        tests: &[String],
        other: &Examined,
        theirs: &[String],
    ) -> Result<[IndexMap<String, Watched>; 2]> {
        // Otherwise all JVMs share the tests of one suite, and then those of the other.
        let own = if self.check.starts_an_application() {
            other.meanwhile(|other| other.watch(theirs).map(drop), || self.watch(tests))?
        } else {
            self.watch(tests)?
        };
        Ok([own, other.watch(theirs)?])
    }

    pub fn observation_score(&self) -> Result<Score> {
        let alone = self.watch(&self.passing()?)?;
        let classes = self.watch_whole_classes()?;
        let all = alone
            .values()
            .chain(classes.iter().map(|(_, watched)| watched));
        Ok(Score::of(all.flat_map(|watched| &watched.observations)))
    }

    /// The tests of each class that may notice more together than alone, and what they then
    /// observe. Such runs are slow, so they try only what the single tests leave open.
    pub fn watch_whole_classes(&self) -> Result<Vec<(Vec<String>, Watched)>> {
        if self.check.uses_evosuite() || self.is_only_watched {
            return Ok(Vec::new());
        }
        self.jvm.home.store().run(&ClassWatch(self.as_input()?))
    }

    fn watch_whole_class(&self, tests: &[&str]) -> Result<Option<Watched>> {
        let coverage = self.coverage()?;
        let has_dependent_test = tests
            .iter()
            .any(|test| coverage.tests[*test].needs_siblings);
        if !has_dependent_test && !self.fingerprint()?.is_coupled {
            return Ok(None);
        }
        let together =
            self.with_watcher(|watcher| watcher.list(&mut *watcher.runners.runner(), tests))?;
        let together = together.unwrap_or_default();
        if !has_dependent_test && !together.iter().any(Handover::is_to_a_mock) {
            return Ok(None);
        }
        let alone = self.watch(&Vec::from_iter(tests.iter().map(|&test| test.to_owned())))?;
        let all_run_alone = alone.len() == tests.len();
        let alone: Vec<&Observation> = alone.values().flat_map(|it| &it.observations).collect();
        // A strict runner fails a class whose stub got other arguments, and no test of it.
        let may_miss_a_stub = |handover: &Handover| {
            let is_missed =
                |it: &&Observation| it.handover.is_same_as(handover) && it.noticed.is_empty();
            handover.is_to_a_mock() && alone.iter().any(is_missed)
        };
        // A test that needs its siblings may check anything that they were handed.
        let is_open = |handover: &Handover| !all_run_alone || may_miss_a_stub(handover);
        if !together.iter().any(is_open) {
            return Ok(None);
        }
        self.with_watcher(|watcher| watcher.watch(&mut *watcher.runners.runner(), tests, is_open))
    }

    pub fn with_watcher<T>(&self, run: impl FnOnce(&Watcher) -> Result<T>) -> Result<T> {
        self.step(|| {
            let built = self.built()?;
            let tap = || {
                self.jvm
                    .tap(self.check.target, &built.output, &built.folder("tapped"))
            };
            run(&Watcher {
                runners: &self.runners(&built.testbed),
                gate: &self.session.gate,
                overlays: once(&self.tapped, tap)?,
                class_under_test: &self.check.target.class,
                suite: &built.output,
                oracles: self.oracles()?,
                keeps_its_jvm: self.check.starts_an_application(),
            })
        })
    }

    fn observation_key(&self, test: &str) -> Result<Key> {
        // The oracles are kept as they are written.
        let body = self.method(test).and_then(Method::body);
        let input = (self.test_as_input(test)?, body.map(Node::text));
        Ok(Key::of_step("observations", observation::VERSION, &input))
    }
}
