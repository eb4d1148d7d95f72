//! Kills that no single test shows: a runner that refuses an unused stub, or a mutant that one test
//! reaches and a later one notices.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{
    Matrix, Outcome, Trial,
    baseline::{by_class, run_unmutated},
    trial::ALLOWANCE,
};
use crate::services::{
    jvm::worker::{Ending, Isolation, Request, Worker},
    session::Step,
};

/// A class's tests, which pass together, and the probes that they then pass.
struct WholeClass<'a> {
    tests: Vec<&'a str>,
    isolation: Isolation,
    hits: BTreeSet<String>,
}

impl Trial<'_> {
    /// Runs each class whole on the mutants that it reaches and that none of its tests detects.
    pub fn add_whole_class_kills(&self, matrix: &mut Matrix) -> Result<()> {
        for tests in by_class(&matrix.tests) {
            let Some(class) = self.run_whole(tests)? else {
                continue;
            };
            let is_open = |&mutant: &usize| {
                let outcome = matrix.rows[mutant].outcome();
                matches!(outcome, Outcome::Survived | Outcome::NotCovered)
                    && class.hits.contains(&self.mutants.probe(mutant))
            };
            let open: Vec<_> = (0..matrix.rows.len()).filter(is_open).collect();
            let kills = self.jvm.slots.share(
                &open,
                || self.worker(),
                |worker, &mutant| {
                    self.gate.admit(Step::Check)?;
                    self.kills(worker, &class, mutant)
                },
            )?;
            for (mutant, is_killed) in open.into_iter().zip(kills) {
                matrix.rows[mutant].by_whole_class = is_killed;
            }
        }
        Ok(())
    }

    fn run_whole<'t>(&self, tests: Vec<&'t str>) -> Result<Option<WholeClass<'t>>> {
        let probed = self.mutants.probed();
        for isolation in [Isolation::Loader, Isolation::Jvm] {
            let ran = run_unmutated(&mut self.worker(), self.jvm, &probed, &tests, isolation)?;
            if ran.all_passed(&tests) {
                return Ok(Some(WholeClass {
                    hits: tests.iter().flat_map(|test| ran.hits(test)).collect(),
                    tests,
                    isolation,
                }));
            }
        }
        Ok(None)
    }

    /// The class must fail on the mutant, pass without it, and fail on it again.
    fn kills(&self, worker: &mut Worker, class: &WholeClass, mutant: usize) -> Result<bool> {
        let tests: Vec<_> = class
            .tests
            .iter()
            .map(|&test| (test, self.baseline.tests[test].allowance(ALLOWANCE)))
            .collect();
        let request = Request {
            overlays: &[self.mutants.overlay(mutant)],
            mutated: Some(&self.mutants.list[mutant].class),
            tests: &tests,
            isolation: class.isolation,
            ..Request::default()
        };
        let fails = |worker: &mut Worker| -> Result<bool> {
            let ran = worker.run(&request)?;
            let any_failed = ran.endings.values().any(|ending| *ending == Ending::Failed);
            Ok(any_failed && ran.harness_failure.is_none())
        };
        if !fails(worker)? {
            return Ok(false);
        }
        let control = run_unmutated(worker, self.jvm, &[], &class.tests, class.isolation)?;
        Ok(control.all_passed(&class.tests) && fails(worker)?)
    }
}
