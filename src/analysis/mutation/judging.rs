//! How the tests of one class end on one mutant.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Outcome,
    test_class::{Extent, Plan, TestClass},
};
use crate::services::jvm::runner::{Ending, Isolation, Ran, Request, Runner};

/// How one test ended on one mutant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judged {
    pub outcome: Outcome,
    pub(super) fails_in_fixture: bool,
    /// Otherwise it fails on what a test before it has left.
    pub(super) reaches: bool,
}

/// By the index of a test in its class.
pub type Judgements = BTreeMap<usize, Judged>;

pub struct Judging<'a> {
    pub class: &'a TestClass,
    /// The tests whose outcomes are wanted because they reach the mutant.
    pub reaching: &'a [usize],
    /// It has the mutant, and no tests yet.
    pub request: Request<'a>,
    pub spare_turns: u64,
}

/// What the runs under one plan have shown so far.
#[derive(Default)]
struct Progress {
    judged: Judgements,
    /// The tests that hung or ended the JVM. The others run again as if these did not exist.
    stopped: BTreeSet<usize>,
}

impl Judging<'_> {
    /// The outcome of each test that reaches the mutant, and of each other one that detects it.
    pub fn judge(&self, runner: &mut dyn Runner, mut plan: Plan) -> Result<Judgements> {
        let mut progress = Progress::default();
        let mut is_confirming = false;
        while plan
            .tests
            .iter()
            .any(|test| !progress.judged.contains_key(test))
        {
            let ran = self.run(runner, &plan, &progress, is_confirming)?;
            // A busy machine, or the JVM's earlier runs, can cause these.
            let is_doubtful = ran.worst_ending() >= Some(Ending::TimedOut) && !is_confirming;
            let wider = if ran.refusal.is_some() || is_doubtful {
                Some(self.class.whole(Isolation::Jvm))
            } else if !self.class.bears_out(&plan, &ran) {
                Some(self.class.whole(plan.isolation))
            } else {
                None
            };
            if let Some(wider) = wider {
                is_confirming |= is_doubtful;
                plan = wider;
                progress = Progress::default();
                continue;
            }
            let has_advanced = self.take_outcomes(&plan, &ran, &mut progress);
            let is_detected = progress.judged.values().any(|it| it.outcome.is_detected());
            if self.request.stops_at_failure && is_detected {
                break;
            }
            if !has_advanced {
                for &test in &plan.tests {
                    progress
                        .judged
                        .entry(test)
                        .or_insert(self.judged(test, Outcome::Error));
                }
            }
        }
        let mut judged = progress.judged;
        judged.retain(|_, judged| judged.reaches || judged.outcome.is_detected());
        Ok(judged)
    }

    fn run(
        &self,
        runner: &mut dyn Runner,
        plan: &Plan,
        progress: &Progress,
        is_confirmation: bool,
    ) -> Result<Ran> {
        let is_needed = |test: &&usize| match plan.extent {
            Extent::Independent => !progress.judged.contains_key(test),
            Extent::Entangled | Extent::Whole => !progress.stopped.contains(test),
        };
        let tests = plan.tests.iter().filter(is_needed);
        let tests = tests.map(|&test| self.class.test(test, plan.isolation, self.spare_turns));
        runner.run(&Request {
            tests: &Vec::from_iter(tests),
            isolation: plan.isolation,
            keeps_order: plan.extent != Extent::Independent,
            tracks_state: plan.extent != Extent::Whole,
            has_hung: self.request.has_hung || !progress.stopped.is_empty(),
            is_confirmation,
            ..self.request
        })
    }

    /// Returns whether any test has got one.
    fn take_outcomes(&self, plan: &Plan, ran: &Ran, progress: &mut Progress) -> bool {
        if ran.harness_failure.is_some() {
            return false;
        }
        let before = progress.judged.len() + progress.stopped.len();
        let first_stop = ran
            .tests
            .values()
            .position(|test| test.ending > Ending::Failed);
        for &test in &plan.tests {
            let name = self.class.name(test);
            let own = ran.tests.get_full(name);
            if own.is_some_and(|(_, _, it)| it.ending > Ending::Failed) {
                progress.stopped.insert(test);
            }
            // What befalls its class is put down to the tests that reach the mutant.
            let ending = match (ran.ending(name), own) {
                (None, _) => continue,
                (Some(ending), _) if self.reaching.contains(&test) => ending,
                (Some(_), own) => own.map_or(Ending::Skipped, |(_, _, it)| it.ending),
            };
            // It may have failed on what the stopped test had left half done.
            let follows_a_stop = first_stop
                .zip(own)
                .is_some_and(|(stop, (place, ..))| stop < place);
            if ending == Ending::Failed && follows_a_stop && plan.extent != Extent::Independent {
                continue;
            }
            let mut judged = self.judged(test, outcome_of(ending));
            judged.fails_in_fixture = ending == Ending::Failed
                && self.class.observed(test).marks_its_body
                && own.is_none_or(|(_, _, it)| !it.has_begun_body);
            progress.judged.entry(test).or_insert(judged);
        }
        progress.judged.len() + progress.stopped.len() > before
    }

    fn judged(&self, test: usize, outcome: Outcome) -> Judged {
        Judged {
            outcome,
            fails_in_fixture: false,
            reaches: self.reaching.contains(&test),
        }
    }
}

fn outcome_of(ending: Ending) -> Outcome {
    match ending {
        Ending::Skipped | Ending::Passed => Outcome::Survived,
        Ending::Failed => Outcome::Killed,
        Ending::Spun | Ending::TimedOut => Outcome::TimedOut,
        Ending::Crashed => Outcome::Error,
    }
}
