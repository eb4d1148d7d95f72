//! Runs each mutant against the tests that reach it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use anyhow::Result;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Baseline, Matrix, Outcome, Row,
    baseline::{run_unmutated, sibling_tests, top_class},
};
use crate::{
    base::{
        store::Key,
        terminal::{self, Counter},
    },
    services::{
        jvm::{
            Jvm,
            pit::{Mutant, Mutants},
            testbed::Testbed,
            worker::{Ending, Isolation, ProbeValues, Request, Worker},
        },
        session::Gate,
    },
};

/// After so many mutants, the tests that killed them must still pass on unmutated code in that JVM.
const STRETCH: usize = 24;
/// A test may use this much processor time, beside a multiple of its usual time.
pub(super) const ALLOWANCE: Duration = Duration::from_secs(3);
/// The same, on a mutant that is known to hang.
const SHORT_ALLOWANCE: Duration = Duration::from_millis(200);

pub struct Trial<'a> {
    pub jvm: &'a Jvm,
    /// It says when the run's time is spent.
    pub gate: &'a Gate,
    pub testbed: &'a Testbed,
    pub mutants: &'a Mutants,
    /// Observed on [`Mutants::probed`].
    pub baseline: &'a Baseline,
    /// The slow reference: every test on every mutant, in a new JVM each time.
    pub fresh_jvms: bool,
}

/// How one test ended on one mutant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Judged {
    pub outcome: Outcome,
    fails_in_fixture: bool,
}

type Outcomes<'a> = HashMap<&'a str, Judged>;

/// The part of a matrix that is done.
#[derive(Default, Serialize, Deserialize)]
struct Finished {
    by_mutant: BTreeMap<usize, HashMap<String, Judged>>,
    flaky: BTreeSet<String>,
}

fn is_kill(judged: Option<&Judged>) -> bool {
    judged.is_some_and(|judged| judged.outcome == Outcome::Killed)
}

impl<'a> Trial<'a> {
    pub fn worker(&self) -> Worker<'a> {
        Worker::new(self.jvm, self.testbed, &self.mutants.folders)
    }

    /// The caller holds one of the JVM's slots. Any that are spare share the work. When the run's
    /// time is spent, what is finished is stored beside `key`, and the next run goes on from there.
    pub fn matrix(&self, key: &Key) -> Result<Matrix> {
        let store = self.jvm.home.store();
        let tests: Vec<_> = self.tests().collect();
        let key = Key::new(
            "unfinished-matrices",
            json!([key.id(), tests, self.fresh_jvms]),
        );
        let mut finished: Finished = store.get(&key).unwrap_or_default();
        self.judge_the_rest(&mut finished)?;
        if finished.by_mutant.len() < self.mutants.list.len() {
            store.put(&key, &finished)?;
            return Err(Gate::out_of_time());
        }
        Ok(self.assemble(finished))
    }

    fn judge_the_rest(&self, finished: &mut Finished) -> Result<()> {
        let mut open: Vec<_> = (0..self.mutants.list.len()).collect();
        open.retain(|mutant| !finished.by_mutant.contains_key(mutant));
        let counter = terminal::quiet_counter("running mutants", open.len());
        let stretches: Vec<_> = open.chunks(STRETCH).collect();
        let done = self.jvm.slots.share(
            &stretches,
            || self.worker(),
            |worker, stretch| self.judge_stretch(worker, stretch, &counter),
        )?;
        for (stretch, (judged, flaky)) in stretches.into_iter().zip(done) {
            for (&mutant, outcomes) in stretch.iter().zip(judged) {
                let owned = outcomes.into_iter().map(|(test, it)| (test.to_owned(), it));
                finished.by_mutant.insert(mutant, owned.collect());
            }
            finished.flaky.extend(flaky);
        }
        Ok(())
    }

    fn assemble(
        &self,
        Finished {
            by_mutant,
            mut flaky,
        }: Finished,
    ) -> Matrix {
        flaky.extend(self.baseline.flaky.iter().cloned());
        let tests: Vec<_> = self
            .baseline
            .tests
            .keys()
            .filter(|test| !flaky.contains(*test))
            .cloned()
            .collect();
        let row = |(mutant, outcomes): (&Mutant, HashMap<String, Judged>)| {
            let reaching: Vec<_> = tests
                .iter()
                .enumerate()
                .filter_map(|(index, test)| Some((index, *outcomes.get(test.as_str())?)))
                .collect();
            let in_fixture = reaching
                .iter()
                .filter(|(_, judged)| judged.fails_in_fixture);
            Row {
                mutant: mutant.clone(),
                outcomes: reaching
                    .iter()
                    .map(|(test, it)| (*test, it.outcome))
                    .collect(),
                failing_fixtures: in_fixture.map(|(test, _)| *test).collect(),
                by_whole_class: false,
            }
        };
        let mutants = self.mutants.list.iter();
        let rows = mutants.zip(by_mutant.into_values()).map(row).collect();
        Matrix {
            tests,
            flaky: flaky.into_iter().collect(),
            rows,
        }
    }

    /// A mutant can leave its JVM in a state that fails sound tests, which would look like kills.
    /// Returns the tests that turned out flaky too. It leaves the rest when the run's time is spent.
    fn judge_stretch(
        &self,
        worker: &mut Worker,
        stretch: &[usize],
        counter: &Counter,
    ) -> Result<(Vec<Outcomes<'a>>, Vec<String>)> {
        let mut judged = Vec::new();
        for &mutant in stretch.iter().take_while(|_| !self.gate.is_late()) {
            judged.push(self.judge(worker, mutant)?);
            counter.inc(1);
        }
        let has_killed = |test: &&str| judged.iter().any(|outcomes| is_kill(outcomes.get(test)));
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
        if !suspects.is_empty() {
            worker.retire();
        }
        let mut flaky = Vec::new();
        for suspect in &suspects {
            flaky.extend(Baseline::find_flaky(
                self.jvm,
                self.testbed,
                &[suspect],
                Ending::Passed,
            )?);
        }
        for suspect in suspects
            .iter()
            .filter(|suspect| !flaky.iter().any(|test| test == *suspect))
        {
            for (&mutant, outcomes) in stretch.iter().zip(&mut judged) {
                if is_kill(outcomes.get(suspect)) {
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
            theirs.retain(|test, judged| {
                apart.contains(test) && (reaches(test) || judged.outcome.is_detected())
            });
            outcomes.extend(theirs);
        }
        Ok(outcomes)
    }

    /// What the suite's own probes see on a mutant or, without one, with each test alone. A test
    /// that hangs ends it.
    pub fn observe(&self, worker: &mut Worker, mutant: Option<usize>) -> Result<ProbeValues> {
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
            .map(|(test, it)| (test.as_str(), it.allowance(ALLOWANCE)))
            .collect();
        let overlays = &[self.mutants.overlay(mutant)];
        let mutated = Some(self.mutants.list[mutant].class.as_str());
        let request = Request {
            overlays,
            mutated,
            tests: &tests,
            ..Request::default()
        };
        Ok(if tests.is_empty() {
            ProbeValues::new()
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
            let allowed = |&test: &&'a str| (test, self.baseline.tests[test].allowance(allowance));
            let batch: Vec<_> = tests.iter().take(batch_size).map(allowed).collect();
            let request = Request {
                overlays: &overlays,
                mutated,
                tests: &batch,
                isolation,
                ..Request::default()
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
                    Some(Ending::Failed)
                        if ran.failed_after_a_hang.contains(*test) && batch.len() > 1 =>
                    {
                        continue;
                    }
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
                let fails_in_fixture = outcome == Outcome::Killed
                    && self.baseline.tests[*test].marks_its_body
                    && !ran.bodies_begun.contains(*test);
                outcomes.insert(
                    test,
                    Judged {
                        outcome,
                        fails_in_fixture,
                    },
                );
                tests.retain(|open| open != test);
            }
            if isolation == Isolation::Loader && ran.stopped_by.is_some() || tests.len() == before {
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
