//! Runs tests on the tapped subject: first to list what they are handed, then once for each change.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use indexmap::IndexMap;

use super::{Observation, Watched};
use crate::services::{
    jvm::{
        Jvm,
        handover::{Change, Handover, Observer, Role},
        testbed::Testbed,
        worker::{Allowance, Ending, Isolation, Ran, Request, Worker},
    },
    session::{Gate, Step},
};

/// A test may use this much processor time on a change, and `SLOWDOWN` times its usual time.
const ALLOWANCE: Duration = Duration::from_secs(1);
const SLOWDOWN: u32 = 3;

pub struct Watcher<'a> {
    pub jvm: &'a Jvm,
    pub gate: &'a Gate,
    pub testbed: &'a Testbed,
    /// The tapped suite and the tapped subject.
    pub overlays: &'a [PathBuf],
    pub class_under_test: &'a str,
    /// The folder of the suite's class files.
    pub suite: &'a Path,
}

/// Some tests that are run together again and again, in the same way.
struct Runs<'r, 'a> {
    watcher: &'r Watcher<'a>,
    worker: &'r mut Worker<'a>,
    tests: Vec<(&'r str, Allowance)>,
    isolation: Isolation,
    reuses_classes: bool,
}

enum Reaction {
    Noticed,
    Missed,
    /// The change could not be made, which says nothing of the test.
    NotMade,
}

impl<'a> Watcher<'a> {
    pub fn worker(&self) -> Worker<'a> {
        Worker::new(self.jvm, self.testbed, self.overlays)
    }

    /// What the tests are handed when they run together; `None` if they cannot be watched.
    pub fn list(&self, worker: &mut Worker<'a>, tests: &[&str]) -> Result<Option<Vec<Handover>>> {
        Ok(self.start(worker, tests)?.map(|(_, handovers)| handovers))
    }

    /// Tries the changes of the `wanted` hand-overs. `None` if the tests cannot be watched.
    pub fn watch(
        &self,
        worker: &mut Worker<'a>,
        tests: &[&str],
        wanted: impl Fn(&Handover) -> bool,
    ) -> Result<Option<Watched>> {
        let Some((mut runs, mut handovers)) = self.start(worker, tests)? else {
            return Ok(None);
        };
        // They stay in the list, since hand-overs name each other by their places in it.
        for unwanted in handovers.iter_mut().filter(|handover| !wanted(handover)) {
            forget(unwanted);
        }
        let mut observations = runs.try_all(&handovers)?;
        // A run that failed half-way may have left static state that fails all later ones.
        if runs.reuses_classes && !runs.passes()? {
            runs.reuses_classes = false;
            observations = runs.try_all(&handovers)?;
        }
        Ok(Some(Watched {
            observations,
            needs_own_jvm: runs.isolation == Isolation::Jvm,
        }))
    }

    /// Whether the tests notice this change each of so many times, with their classes loaded anew.
    pub fn confirms(
        &self,
        worker: &mut Worker<'a>,
        (tests, watched): (&[&str], &Watched),
        (observation, change): (&Observation, &str),
        times: usize,
    ) -> Result<bool> {
        let isolation = if watched.needs_own_jvm {
            Isolation::Jvm
        } else {
            Isolation::Loader
        };
        let mut runs = self.runs(worker, tests, isolation);
        let level = observation.noticed[change];
        for _ in 0..times {
            let reaction = runs.react(&observation.handover, change, level)?;
            if !matches!(reaction, Reaction::Noticed) {
                return Ok(false);
            }
        }
        runs.passes()
    }

    /// Finds the quickest way in which the tests pass twice and are handed the same both times.
    fn start<'r>(
        &'r self,
        worker: &'r mut Worker<'a>,
        tests: &[&'r str],
    ) -> Result<Option<(Runs<'r, 'a>, Vec<Handover>)>> {
        let mut runs = self.runs(worker, tests, Isolation::Loader);
        let mut first = runs.record()?;
        if first.is_none() {
            runs.worker.retire();
            runs.isolation = Isolation::Jvm;
            runs.reuses_classes = true;
            first = runs.record()?;
        }
        let Some(first) = first else { return Ok(None) };
        runs.reuses_classes = true;
        let mut second = runs.record()?;
        if !second
            .as_ref()
            .is_some_and(|second| have_same_calls(&first, second))
        {
            runs.reuses_classes = false;
            second = runs.record()?;
        }
        let Some(second) = second else {
            return Ok(None);
        };
        for (test, allowed) in &mut runs.tests {
            let usual = first.times.get(*test).copied().unwrap_or_default();
            allowed.processor_time = ALLOWANCE + usual * SLOWDOWN;
        }
        Ok(Some((runs, steady_part(first, &second))))
    }

    fn runs<'r>(
        &'r self,
        worker: &'r mut Worker<'a>,
        tests: &[&'r str],
        isolation: Isolation,
    ) -> Runs<'r, 'a> {
        let timeout = self.jvm.bounds.test_timeout;
        Runs {
            watcher: self,
            worker,
            tests: tests.iter().map(|&test| (test, timeout.into())).collect(),
            isolation,
            reuses_classes: false,
        }
    }
}

impl Runs<'_, '_> {
    /// `None` unless the tests pass, in sight of the tap. A runner with a class loader of its own
    /// can hide them from it.
    fn record(&mut self) -> Result<Option<Ran>> {
        let ran = self.run(None)?;
        let is_in_sight = !ran.bodies_begun.is_empty() || !ran.handovers.is_empty();
        Ok((self.all_passed(&ran) && is_in_sight).then_some(ran))
    }

    fn passes(&mut self) -> Result<bool> {
        let ran = self.run(None)?;
        Ok(self.all_passed(&ran))
    }

    fn try_all(&mut self, handovers: &[Handover]) -> Result<Vec<Observation>> {
        let mut observations = Vec::new();
        let mut noticed_at_site = HashMap::<&str, IndexMap<String, u64>>::new();
        for handover in handovers {
            let mut observation = self.try_changes(handover)?;
            let earlier = noticed_at_site.entry(&handover.site).or_default();
            if handover.changes.is_empty() && !handover.site.is_empty() {
                observation.is_inferred = true;
                observation.noticed = earlier.clone();
            } else {
                earlier.extend(observation.noticed.clone());
            }
            observations.push(observation);
        }
        self.find_relative(&mut observations)?;
        Ok(observations)
    }

    fn try_changes(&mut self, handover: &Handover) -> Result<Observation> {
        let mut observation = Observation {
            handover: handover.clone(),
            ..Observation::default()
        };
        for change in &handover.changes {
            if observation.missed.contains(&change.refines) {
                observation.missed.insert(change.name.clone());
                continue;
            }
            let level = match self.react(handover, &change.name, 1)? {
                Reaction::Noticed => Some(1),
                Reaction::Missed => self.smallest_level(handover, change)?,
                Reaction::NotMade => continue,
            };
            match level {
                Some(level) => drop(observation.noticed.insert(change.name.clone(), level)),
                None => drop(observation.missed.insert(change.name.clone())),
            }
        }
        Ok(observation)
    }

    /// Measures a bound or a tolerance, of a change that is missed at level 1.
    fn smallest_level(&mut self, handover: &Handover, change: &Change) -> Result<Option<u64>> {
        let mut notices = |level| -> Result<bool> {
            Ok(matches!(
                self.react(handover, &change.name, level)?,
                Reaction::Noticed
            ))
        };
        if change.levels <= 1 || !notices(change.levels)? {
            return Ok(None);
        }
        let mut missed = 1;
        let mut noticed = change.levels;
        while noticed - missed > 1 {
            let middle = missed.midpoint(noticed);
            if notices(middle)? {
                noticed = middle;
            } else {
                missed = middle;
            }
        }
        Ok(Some(noticed))
    }

    /// `assertEquals(a.size(), b.size())` notices a change to either answer, but not one to both.
    fn find_relative(&mut self, observations: &mut [Observation]) -> Result<()> {
        let mut equal_answers = IndexMap::<_, Vec<usize>>::new();
        for (index, observation) in observations.iter().enumerate() {
            let Handover {
                method,
                place,
                value,
                role,
                ..
            } = observation.handover.clone();
            if role == Role::Body && !observation.is_inferred && !observation.noticed.is_empty() {
                equal_answers
                    .entry((method, place, value))
                    .or_default()
                    .push(index);
            }
        }
        for group in equal_answers.values().filter(|group| group.len() > 1) {
            let first = &observations[group[0]];
            let mut together = first.handover.clone();
            let calls = |&index: &usize| observations[index].handover.calls.clone();
            together.calls = group.iter().flat_map(calls).collect();
            let (change, &level) = first.noticed.first().expect("it notices something");
            if matches!(self.react(&together, change, level)?, Reaction::Missed) {
                for &index in group {
                    observations[index].is_relative = true;
                }
            }
        }
        Ok(())
    }

    /// A test that ends at an assumption has not failed, and so has noticed nothing.
    fn react(&mut self, handover: &Handover, change: &str, level: u64) -> Result<Reaction> {
        let ran = self.run(Some((handover, change, level)))?;
        Ok(if ran.stopped_by.is_some() {
            Reaction::Noticed
        } else if !ran.has_changed || ran.harness_failure.is_some() {
            Reaction::NotMade
        } else if ran.endings.values().any(|ending| *ending == Ending::Failed) {
            Reaction::Noticed
        } else {
            Reaction::Missed
        })
    }

    fn run(&mut self, change: Option<(&Handover, &str, u64)>) -> Result<Ran> {
        self.watcher.gate.admit(Step::Check)?;
        self.worker.run(&Request {
            overlays: self.watcher.overlays,
            mutated: None,
            tests: &self.tests,
            isolation: self.isolation,
            reuses_classes: self.reuses_classes,
            observer: Some(Observer {
                class_under_test: self.watcher.class_under_test,
                suite: self.watcher.suite,
                change,
            }),
        })
    }

    fn all_passed(&self, ran: &Ran) -> bool {
        self.tests.iter().all(|(test, _)| ran.passed(test))
    }
}

fn is_same_call(one: &Handover, other: &Handover) -> bool {
    one.is_of_same_method(other) && one.calls == other.calls
}

fn have_same_calls(first: &Ran, second: &Ran) -> bool {
    let mut pairs = first.handovers.iter().zip(&second.handovers);
    first.handovers.len() == second.handovers.len()
        && pairs.all(|(one, other)| is_same_call(one, other))
}

/// The first run's hand-overs, without what differs in the second: a time, say, or a random number.
fn steady_part(first: Ran, second: &Ran) -> Vec<Handover> {
    let again: HashMap<_, _> = second
        .handovers
        .iter()
        .map(|it| ((&it.method, &it.place, &it.calls), it))
        .collect();
    let marks_no_body = first.bodies_begun.is_empty();
    let mut handovers = first.handovers;
    for handover in &mut handovers {
        if marks_no_body && handover.role == Role::Fixture {
            handover.role = Role::Body;
        }
        let key = (&handover.method, &handover.place, &handover.calls);
        let Some((input, value)) = again
            .get(&key)
            .map(|it| (it.input.clone(), it.value.clone()))
        else {
            forget(handover);
            continue;
        };
        handover.input.take_if(|own| Some(&*own) != input.as_ref());
        handover.value.take_if(|own| Some(&*own) != value.as_ref());
    }
    handovers
}

/// No change is tried on it, and nothing is inferred for it.
fn forget(handover: &mut Handover) {
    handover.changes.clear();
    handover.site.clear();
}
