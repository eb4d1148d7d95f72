//! Runs a compiled suite until every test has a verdict, and keeps the coverage of the passing
//! tests and that of all.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use indexmap::IndexMap;

pub use super::ran::Verdicts;
use super::{Ending, Isolation, Ran, Report, Request, Runner, concerns};
use crate::{
    java::{symbols, test_id},
    services::jvm::test_result::TestOutcome,
};

pub struct TestRun<'a> {
    pub runner: &'a mut dyn Runner,
    /// Instrumented classes, which replace the subject's.
    pub overlays: &'a [PathBuf],
    /// The quickest way that may be tried. Only a pass counts there, and a new JVM decides the rest.
    pub isolation: Isolation,
    pub log: &'a mut String,
}

pub struct Tested {
    pub verdicts: Verdicts,
    /// A failure that belongs to no test: in a class's set-up, say.
    pub suite_error: Option<String>,
    /// The classes that fail after their passing tests, as under Mockito's strict runner with a stub
    /// that nothing uses. Such a failure says nothing about a test or a mutant.
    pub failing_tear_downs: Vec<String>,
    /// Whether a test's verdict changed between two runs.
    pub flaky: bool,
    /// JaCoCo's data from a run of the passing tests alone. Empty if tests ran and none passed.
    pub coverage_data: Option<Vec<u8>>,
    /// The same from a run of all tests, failing ones included.
    pub all_tests_coverage_data: Option<Vec<u8>>,
}

impl TestRun<'_> {
    pub fn run(mut self) -> Result<Tested> {
        let mut tested = self.find_verdicts()?;
        self.confirm_tear_downs(&mut tested)?;
        Ok(tested)
    }

    fn find_verdicts(&mut self) -> Result<Tested> {
        let mut first = self.launch_quickly(&[])?;
        if first
            .class_endings
            .first()
            .is_some_and(|(_, it)| *it == Ending::TimedOut)
        {
            // A loaded machine can do that to a sound set-up too.
            first = self.confirm(&[])?;
        }
        let mut tested = Tested {
            verdicts: first.verdicts.clone(),
            suite_error: first.suite_error.clone(),
            failing_tear_downs: first.failed_tear_downs(),
            flaky: false,
            coverage_data: None,
            all_tests_coverage_data: first.is_done.then(|| first.coverage_data.clone()),
        };
        if covers_only_passing_tests(&first) {
            tested.coverage_data = if tested.verdicts.is_empty() {
                None
            } else {
                Some(first.coverage_data)
            };
            return Ok(tested);
        }
        self.resume_after_crashes(first, &mut tested)?;
        self.confirm_time_outs(&mut tested)?;
        self.cover_passing_tests(&mut tested)?;
        if tested.all_tests_coverage_data.is_none() {
            tested.all_tests_coverage_data = self.cover_tests_that_end(&tested)?;
        }
        Ok(tested)
    }

    fn resume_after_crashes(&mut self, mut last: Ran, tested: &mut Tested) -> Result<()> {
        while !last.is_done
            && ran_any(&last)
            && !tested
                .with(|verdict| verdict == TestOutcome::NotRun)
                .is_empty()
        {
            last = self.launch(&tested.with(|verdict| verdict != TestOutcome::NotRun))?;
            tested.verdicts.extend(last.verdicts.clone());
            tested.suite_error = tested.suite_error.take().or(last.suite_error.clone());
        }
        Ok(())
    }

    /// A loaded machine can time out a sound test, so each gets a second chance, alone.
    fn confirm_time_outs(&mut self, tested: &mut Tested) -> Result<()> {
        for test in tested.with(|verdict| verdict == TestOutcome::TimedOut) {
            let others: Vec<_> = tested
                .verdicts
                .keys()
                .filter(|other| **other != test)
                .cloned()
                .collect();
            if let Some(passed @ (TestOutcome::Passed, _)) =
                self.confirm(&others)?.verdicts.swap_remove(&test)
            {
                tested.verdicts.insert(test, passed);
                tested.flaky = true;
            }
        }
        Ok(())
    }

    /// A tear-down may have failed on what another class or a failing test had left, or by chance.
    fn confirm_tear_downs(&mut self, tested: &mut Tested) -> Result<()> {
        let suspects = BTreeSet::from_iter(std::mem::take(&mut tested.failing_tear_downs));
        for class in suspects {
            let mut left_out = tested.with(|verdict| !verdict.is_passed_or_skipped());
            let is_of_another_class = |test: &&String| !concerns(symbols::top_level(&class), test);
            left_out.extend(tested.verdicts.keys().filter(is_of_another_class).cloned());
            if self.launch(&left_out)?.failed_tear_downs().contains(&class) {
                tested.failing_tear_downs.push(class);
            }
        }
        Ok(())
    }

    /// Subtracting a failed test's coverage would be wrong where it ran a static initialiser for
    /// the others.
    fn cover_passing_tests(&mut self, tested: &mut Tested) -> Result<()> {
        while !tested
            .with(|verdict| verdict == TestOutcome::Passed)
            .is_empty()
        {
            let left_out = tested.with(|verdict| verdict != TestOutcome::Passed);
            let launch = self.launch_quickly(&left_out)?;
            let mut demoted = false;
            for (test, (verdict, message)) in &launch.verdicts {
                let passed_before = tested
                    .verdicts
                    .get(test)
                    .is_some_and(|(before, _)| *before == TestOutcome::Passed);
                if passed_before && !matches!(verdict, TestOutcome::Passed | TestOutcome::NotRun) {
                    tested
                        .verdicts
                        .insert(test.clone(), (TestOutcome::Flaky, message.clone()));
                    demoted = true;
                    tested.flaky = true;
                }
            }
            if !demoted {
                tested.failing_tear_downs.extend(launch.failed_tear_downs());
                // A runner that ignores filters has run the failing tests again: then there is no
                // figure.
                let is_of_the_passing = covers_only_passing_tests(&launch);
                tested.coverage_data = is_of_the_passing.then_some(launch.coverage_data);
                return Ok(());
            }
        }
        let any_ran = !tested
            .with(|verdict| !matches!(verdict, TestOutcome::NotRun | TestOutcome::Skipped))
            .is_empty();
        tested.coverage_data = any_ran.then(Vec::new);
        Ok(())
    }

    /// A test that ends its JVM, or hangs in it, takes JaCoCo's data with it, and so is left out.
    fn cover_tests_that_end(&mut self, tested: &Tested) -> Result<Option<Vec<u8>>> {
        use TestOutcome::{Crashed, Failed, Flaky, NotRun, TimedOut};
        let has_failures = !tested
            .with(|verdict| matches!(verdict, Failed | Flaky))
            .is_empty();
        if !has_failures {
            return Ok(tested.coverage_data.clone());
        }
        let left_out = tested.with(|verdict| matches!(verdict, Crashed | TimedOut | NotRun));
        let launch = self.launch(&left_out)?;
        Ok(launch.is_done.then_some(launch.coverage_data))
    }

    fn launch_quickly(&mut self, left_out: &[String]) -> Result<Ran> {
        if self.isolation != Isolation::Jvm {
            let ran = self.launch_with(self.isolation, left_out, false)?;
            if has_no_failure(&ran) {
                *self.log += "[no test failed in a JVM that was running already]\n";
                return Ok(ran);
            }
            if let Some(refusal) = ran.refusal {
                *self.log += &format!("[it needs a JVM of its own: {}]\n", refusal.cause);
            }
        }
        self.launch(left_out)
    }

    fn launch(&mut self, left_out: &[String]) -> Result<Ran> {
        self.launch_with(Isolation::Jvm, left_out, false)
    }

    fn confirm(&mut self, left_out: &[String]) -> Result<Ran> {
        self.launch_with(Isolation::Jvm, left_out, true)
    }

    fn launch_with(
        &mut self,
        isolation: Isolation,
        left_out: &[String],
        is_confirmation: bool,
    ) -> Result<Ran> {
        let ran = self.runner.run(&Request {
            overlays: self.overlays,
            left_out,
            report: Report::Verdicts,
            isolation,
            is_confirmation,
            ..Request::default()
        })?;
        if isolation == Isolation::Jvm {
            *self.log += &ran.log;
        }
        Ok(ran)
    }
}

impl Tested {
    pub fn passing_methods(&self) -> Vec<String> {
        passing_methods(
            self.verdicts
                .iter()
                .map(|(test, (verdict, message))| (test.clone(), *verdict, message.is_some())),
        )
    }

    fn with(&self, wanted: impl Fn(TestOutcome) -> bool) -> Vec<String> {
        self.verdicts
            .iter()
            .filter(|(_, (verdict, _))| wanted(*verdict))
            .map(|(test, _)| test.clone())
            .collect()
    }
}

/// The test methods, as `class#method`, that ran and never failed. Takes each run's verdict, and
/// whether it has a message.
///
/// One that ends at an assumption is among them: a mutant can still make it fail.
pub fn passing_methods(runs: impl Iterator<Item = (String, TestOutcome, bool)>) -> Vec<String> {
    let mut methods = IndexMap::<String, bool>::new();
    for (test, verdict, _) in
        runs.filter(|&(_, verdict, has_message)| !verdict.is_switched_off(has_message))
    {
        let method = test_id::without_row(&test).to_owned();
        *methods.entry(method).or_insert(true) &= verdict.is_passed_or_skipped();
    }
    methods
        .into_iter()
        .filter_map(|(method, passes)| passes.then_some(method))
        .collect()
}

fn ran_any(ran: &Ran) -> bool {
    let mut verdicts = ran.verdicts.values();
    verdicts.any(|(verdict, _)| *verdict != TestOutcome::NotRun)
}

/// An ignored test is no failure. One that ends at an assumption, and so has a message, may be.
fn has_no_failure(ran: &Ran) -> bool {
    let is_fine = |(verdict, message): &(TestOutcome, Option<String>)| {
        *verdict == TestOutcome::Passed || verdict.is_switched_off(message.is_some())
    };
    let has_no_error = ran.is_done && ran.worst_ending() <= Some(Ending::Passed);
    has_no_error && ran_any(ran) && ran.verdicts.values().all(is_fine)
}

fn all_passed(ran: &Ran) -> bool {
    let mut verdicts = ran.verdicts.values();
    verdicts.all(|(verdict, _)| *verdict == TestOutcome::Passed)
}

/// Whether its coverage is that of the passing tests alone. An ignored test runs nothing.
fn covers_only_passing_tests(ran: &Ran) -> bool {
    let has_passed = |(verdict, _): &(_, _)| *verdict == TestOutcome::Passed;
    let has_only_ignored_ones = has_no_failure(ran) && ran.verdicts.values().any(has_passed);
    ran.is_done && all_passed(ran) || has_only_ignored_ones
}
