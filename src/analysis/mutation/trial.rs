//! Runs each mutant against the tests that reach it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Mutex,
    time::Duration,
};

use anyhow::Result;
use indexmap::IndexSet;

use super::{
    Baseline, Matrix, Outcome, Row,
    baseline::{run_unmutated, sibling_tests, top_class},
};
use crate::services::jvm::{
    Jvm,
    pit::Mutants,
    testbed::Testbed,
    worker::{Ending, Isolation, Observations, Request, Worker},
};

/// After so many mutants, the tests that killed them must still pass on unmutated code in that JVM.
const STRETCH: usize = 24;
/// A test may use this much processor time, and `SLOWDOWN` times its usual time.
const ALLOWANCE: Duration = Duration::from_secs(3);
/// The same, on a mutant that is known to hang.
const SHORT_ALLOWANCE: Duration = Duration::from_millis(200);
const SLOWDOWN: u32 = 3;

pub struct Trial<'a> {
    pub jvm: &'a Jvm,
    pub bed: &'a Testbed,
    pub mutants: &'a Mutants,
    /// Observed on [`Mutants::probed`].
    pub baseline: &'a Baseline,
    /// The slow reference: every test on every mutant, in a new JVM each time.
    pub fresh_jvms: bool,
}

type Outcomes<'a> = HashMap<&'a str, Outcome>;

impl<'a> Trial<'a> {
    pub fn worker(&self) -> Worker<'a> {
        Worker::new(
            self.jvm,
            self.bed,
            std::slice::from_ref(&self.mutants.folder),
        )
    }

    /// The caller holds one of the JVM's slots. Any that are spare share the work.
    pub fn matrix(&self) -> Result<Matrix> {
        let all: Vec<_> = (0..self.mutants.list.len()).collect();
        let stretches = Mutex::new(all.chunks(STRETCH));
        let judged = Mutex::new(HashMap::new());
        let flaky = Mutex::new(self.baseline.flaky.iter().cloned().collect::<BTreeSet<_>>());
        let next = || stretches.lock().unwrap().next();
        let work = || -> Result<()> {
            let mut worker = self.worker();
            while let Some(stretch) = next() {
                let (outcomes, unsteady) = self.judge_stretch(&mut worker, stretch)?;
                judged
                    .lock()
                    .unwrap()
                    .extend(stretch.iter().copied().zip(outcomes));
                flaky.lock().unwrap().extend(unsteady);
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let spare = self
                .jvm
                .slots
                .take_spare(all.len().saturating_sub(1) / STRETCH);
            let helpers: Vec<_> = spare
                .into_iter()
                .map(|slot| scope.spawn(|| work().map(|()| drop(slot))))
                .collect();
            helpers.into_iter().fold(work(), |result, helper| {
                result.and(helper.join().expect("workers do not panic"))
            })
        })?;

        let judged = judged.into_inner().unwrap();
        let flaky = flaky.into_inner().unwrap();
        let tests: Vec<_> = self
            .baseline
            .tests
            .keys()
            .filter(|test| !flaky.contains(*test))
            .cloned()
            .collect();
        let row = |(index, mutant)| {
            let outcomes: &Outcomes = &judged[&index];
            let of =
                |(number, test): (usize, &String)| Some((number, *outcomes.get(test.as_str())?));
            Row {
                mutant,
                outcomes: tests.iter().enumerate().filter_map(of).collect(),
            }
        };
        let rows = self
            .mutants
            .list
            .iter()
            .cloned()
            .enumerate()
            .map(row)
            .collect();
        Ok(Matrix {
            tests,
            flaky: flaky.into_iter().collect(),
            rows,
        })
    }

    /// A mutant can leave its JVM in a state that fails sound tests, which would look like kills.
    /// Returns the tests that turned out flaky too.
    fn judge_stretch(
        &self,
        worker: &mut Worker,
        stretch: &[usize],
    ) -> Result<(Vec<Outcomes<'a>>, Vec<String>)> {
        let mut judged = stretch
            .iter()
            .map(|&mutant| self.judge(worker, mutant))
            .collect::<Result<Vec<_>>>()?;
        let has_killed = |test: &&str| {
            judged
                .iter()
                .any(|outcomes| outcomes.get(test) == Some(&Outcome::Killed))
        };
        let killers: Vec<_> = self
            .tests()
            .filter(|test| !self.needs_own_jvm(test))
            .filter(has_killed)
            .collect();
        if killers.is_empty() {
            return Ok((judged, Vec::new()));
        }
        let control = run_unmutated(worker, self.jvm, &[], &killers, Isolation::Loader)?;
        let suspects: Vec<_> = killers
            .into_iter()
            .filter(|test| !control.passed(test))
            .collect();
        let mut flaky = Vec::new();
        for suspect in &suspects {
            flaky.extend(Baseline::find_flaky(
                self.jvm,
                self.bed,
                &[suspect],
                Ending::Passed,
            )?);
        }
        for suspect in suspects
            .iter()
            .filter(|suspect| !flaky.iter().any(|test| test == *suspect))
        {
            for (&mutant, outcomes) in stretch.iter().zip(&mut judged) {
                if outcomes.get(suspect) == Some(&Outcome::Killed) {
                    worker.retire();
                    self.run(worker, mutant, vec![suspect], Isolation::Loader, outcomes)?;
                }
            }
            worker.retire();
        }
        Ok((judged, flaky))
    }

    /// The outcome of each test that reaches the mutant.
    pub fn judge(&self, worker: &mut Worker, mutant: usize) -> Result<Outcomes<'a>> {
        let probe = self.mutants.probe(mutant);
        let reaches = |test: &str| self.baseline.tests[test].hits.contains(&probe);
        let (apart, together): (Vec<_>, Vec<_>) = self
            .tests()
            .filter(|test| self.fresh_jvms || reaches(test))
            .partition(|test| self.needs_own_jvm(test));
        let mut outcomes = Outcomes::new();
        self.run(worker, mutant, together, Isolation::Loader, &mut outcomes)?;
        for class in apart
            .iter()
            .map(|test| top_class(test))
            .collect::<IndexSet<_>>()
        {
            let mut theirs = Outcomes::new();
            self.run(
                worker,
                mutant,
                sibling_tests(class, self.baseline.tests.keys()),
                Isolation::Jvm,
                &mut theirs,
            )?;
            theirs.retain(|test, outcome| {
                apart.contains(test) && (reaches(test) || outcome.is_detected())
            });
            outcomes.extend(theirs);
        }
        Ok(outcomes)
    }

    /// What the suite's own probes see on a mutant or, without one, with each test alone. A test
    /// that hangs ends it.
    pub fn observe(&self, worker: &mut Worker, mutant: Option<usize>) -> Result<Observations> {
        let tests = self
            .baseline
            .tests
            .iter()
            .filter(|(_, observed)| !observed.needs_own_jvm);
        let Some(mutant) = mutant else {
            let alone = |(test, _): (&String, _)| {
                run_unmutated(worker, self.jvm, &[], &[test], Isolation::Loader)
            };
            return Ok(tests
                .map(alone)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flat_map(|ran| ran.observed)
                .collect());
        };
        let reaching =
            tests.filter(|(_, observed)| observed.hits.contains(&self.mutants.probe(mutant)));
        let tests: Vec<_> = reaching
            .map(|(test, it)| (test.as_str(), ALLOWANCE + it.time * SLOWDOWN))
            .collect();
        let overlays = &[self.mutants.overlay(mutant)];
        let mutated = Some(self.mutants.list[mutant].class.as_str());
        let request = Request {
            overlays,
            mutated,
            tests: &tests,
            isolation: Isolation::Loader,
        };
        Ok(if tests.is_empty() {
            Observations::new()
        } else {
            worker.run(&request)?.observed
        })
    }

    /// Runs until each test has an outcome. After a test has stopped a run, the rest go one by one,
    /// or in their own JVM without it.
    fn run(
        &self,
        worker: &mut Worker,
        mutant: usize,
        mut tests: Vec<&'a str>,
        isolation: Isolation,
        outcomes: &mut Outcomes<'a>,
    ) -> Result<()> {
        let overlays = [self.mutants.overlay(mutant)];
        let mutated = Some(self.mutants.list[mutant].class.as_str());
        let mut batch_size = tests.len();
        let mut allowance = ALLOWANCE;
        while !tests.is_empty() {
            let allowed =
                |&test: &&'a str| (test, allowance + self.baseline.tests[test].time * SLOWDOWN);
            let batch: Vec<_> = tests.iter().take(batch_size).map(allowed).collect();
            let request = Request {
                overlays: &overlays,
                mutated,
                tests: &batch,
                isolation,
            };
            let mut ran = worker.run(&request)?;
            if let Some(test) = ran
                .stopped_by
                .clone()
                .filter(|test| ran.endings[test] != Ending::Spun)
            {
                let alone: Vec<_> = batch
                    .iter()
                    .copied()
                    .filter(|(one, _)| *one == test)
                    .collect();
                let _cores = self.jvm.home.share_cores()?;
                let tests = if isolation == Isolation::Loader {
                    &alone
                } else {
                    &batch
                };
                let again = worker
                    .run(&Request { tests, ..request })?
                    .endings
                    .remove(&test);
                ran.endings.insert(test, again.unwrap_or(Ending::Crashed));
            }
            let before = tests.len();
            for (test, _) in &batch {
                let outcome = match ran.endings.get(*test) {
                    _ if ran.harness_failure.is_some() => Outcome::Error,
                    Some(Ending::Skipped | Ending::Passed) => Outcome::Survived,
                    Some(Ending::Failed) => Outcome::Killed,
                    Some(Ending::Spun | Ending::TimedOut) => Outcome::TimedOut,
                    Some(Ending::Crashed) => Outcome::Error,
                    None if batch.len() == 1 => Outcome::Error,
                    None => continue,
                };
                allowance = if outcome == Outcome::TimedOut {
                    SHORT_ALLOWANCE
                } else {
                    allowance
                };
                outcomes.insert(test, outcome);
                tests.retain(|open| open != test);
            }
            if isolation == Isolation::Loader || tests.len() == before {
                batch_size = 1;
            }
        }
        Ok(())
    }

    fn tests(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.baseline.tests.keys().map(String::as_str)
    }

    fn needs_own_jvm(&self, test: &str) -> bool {
        self.fresh_jvms || self.baseline.tests[test].needs_own_jvm
    }
}
