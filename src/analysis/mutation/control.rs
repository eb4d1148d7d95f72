//! A test that fails only sometimes, or on what a mutant has left in the JVM, looks like a kill. So the
//! tests that killed must pass again without a mutant.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{
    Outcome,
    judging::Judging,
    test_class::{Plan, TestClass},
    trial::{Finished, Trial},
};
use crate::{
    analysis::flakiness,
    services::jvm::runner::{Isolation, Request, Runner},
};

impl Trial<'_> {
    pub(super) fn control(&self, runner: &mut dyn Runner, done: &mut Finished) -> Result<()> {
        let mut killers = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (&class, tried) in done.by_mutant.values().flatten() {
            let kills = tried
                .judged
                .iter()
                .filter(|(_, it)| it.outcome == Outcome::Killed);
            killers
                .entry(class)
                .or_default()
                .extend(kills.map(|(test, _)| test));
        }
        for (number, killers) in killers.into_iter().filter(|(_, tests)| !tests.is_empty()) {
            let class = &self.classes()[number];
            let plan = class.plan(&Vec::from_iter(killers));
            if class.application.is_some() && self.passes_in_the_application(runner, class)? {
                continue;
            }
            let mut suspects = self.failing(runner, class, &plan, false)?;
            if suspects.is_empty() {
                continue;
            }
            if plan.isolation != Isolation::Jvm {
                runner.retire();
                for _ in 0..flakiness::OF_A_SUSPECT {
                    let failing = self.failing(runner, class, &plan, false)?;
                    suspects.retain(|test| !failing.contains(test));
                    done.flaky
                        .extend(failing.into_iter().map(|test| class.name(test).to_owned()));
                }
                self.judge_again_in_new_jvms(runner, done, number, &suspects)?;
            } else {
                done.flaky
                    .extend(suspects.into_iter().map(|test| class.name(test).to_owned()));
            }
        }
        Ok(())
    }

    /// Whether the class passes without a mutant in the JVM that the runner has kept.
    pub(super) fn passes_in_the_application(
        &self,
        runner: &mut dyn Runner,
        class: &TestClass,
    ) -> Result<bool> {
        Ok(self
            .failing(runner, class, &class.whole(Isolation::Jvm), true)?
            .is_empty())
    }

    /// The tests of the plan that do not pass without a mutant.
    fn failing(
        &self,
        runner: &mut dyn Runner,
        class: &TestClass,
        plan: &Plan,
        is_trusted: bool,
    ) -> Result<Vec<usize>> {
        let judging = Judging {
            class,
            reaching: &plan.tests,
            request: Request {
                is_trusted,
                ..self.request()
            },
            spare_turns: self.spare_turns(),
        };
        let mut judged = judging.judge(runner, plan.clone())?;
        judged.retain(|_, it| it.outcome != Outcome::Survived);
        Ok(judged.into_keys().collect())
    }

    fn judge_again_in_new_jvms(
        &self,
        runner: &mut dyn Runner,
        done: &mut Finished,
        class: usize,
        suspects: &[usize],
    ) -> Result<()> {
        for (&mutant, outcomes) in &mut done.by_mutant {
            let Some(tried) = outcomes.get_mut(&class) else {
                continue;
            };
            let has_killed = |test: &usize| {
                tried
                    .judged
                    .get(test)
                    .is_some_and(|it| it.outcome == Outcome::Killed)
            };
            if suspects.iter().any(has_killed) {
                let reaching = self.reaching(mutant).remove(&class).unwrap_or_default();
                let plan = self.classes()[class].whole(Isolation::Jvm);
                let request = Request {
                    stops_at_failure: self.method.stops_at_first_kill,
                    ..self.request()
                };
                *tried = self.judge_class(runner, mutant, (class, &reaching), plan, request)?;
            }
        }
        Ok(())
    }
}
