//! Runs a compiled suite until every test has a verdict, and keeps the coverage of the passing
//! tests and that of all.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;

use super::{Jvm, SKIP_VERIFIER, refuse_if_signalled, test_jvm::TestJvm, testbed::Testbed};
use crate::{
    base::{failure::Failure, process::Exit, store::files},
    services::jvm::test_result::TestOutcome,
};

/// The launcher's own files lie apart from those of the working folder.
const EVENTS: &str = "tmp/events.tsv";
const COVERAGE_DATA: &str = "tmp/jacoco.exec";
const LEFT_OUT: &str = "tmp/left-out.txt";
/// A test that takes longer in a shared JVM may hang, and is left to a JVM of its own.
const SHARED_PATIENCE: Duration = Duration::from_secs(10);

/// Verdicts and messages by `class#method`.
pub type Verdicts = IndexMap<String, (TestOutcome, Option<String>)>;

pub struct TestRun<'a> {
    pub jvm: &'a Jvm,
    pub testbed: &'a Testbed,
    /// Instrumented classes, which replace the subject's.
    pub overlays: &'a [PathBuf],
    pub log: &'a mut String,
}

pub struct Tested {
    pub verdicts: Verdicts,
    /// A failure that belongs to no test: in a class's set-up, say.
    pub suite_error: Option<String>,
    /// Whether a test's verdict changed between two runs.
    pub flaky: bool,
    /// JaCoCo's data from a run of the passing tests alone. Empty if tests ran and none passed.
    pub coverage_data: Option<Vec<u8>>,
    /// The same from a run of all tests, failing ones included.
    pub all_tests_coverage_data: Option<Vec<u8>>,
}

/// What one JVM reported.
#[derive(Default)]
struct Launch {
    verdicts: Verdicts,
    suite_error: Option<String>,
    in_flight: Option<String>,
    was_ready: bool,
    called_exit: bool,
    is_done: bool,
    timed_out_outside_tests: bool,
    coverage_data: Vec<u8>,
}

impl TestRun<'_> {
    pub fn run(mut self) -> Result<Tested> {
        let mut first = self.launch_quickly(&[])?;
        if first.timed_out_outside_tests {
            // A loaded machine can do that to a sound set-up too.
            let _cores = self.jvm.home.share_cores()?;
            first = self.launch(&[])?;
        }
        let mut tested = Tested {
            verdicts: first.verdicts.clone(),
            suite_error: first.suite_error.clone(),
            flaky: false,
            coverage_data: None,
            all_tests_coverage_data: first.is_done.then(|| first.coverage_data.clone()),
        };
        if first.is_done && first.all_passed() {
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

    fn resume_after_crashes(&mut self, mut last: Launch, tested: &mut Tested) -> Result<()> {
        while !last.is_done
            && last.ran_any()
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
            let _cores = self.jvm.home.share_cores()?;
            let others: Vec<_> = tested
                .verdicts
                .keys()
                .filter(|other| **other != test)
                .cloned()
                .collect();
            if let Some(passed @ (TestOutcome::Passed, _)) =
                self.launch(&others)?.verdicts.swap_remove(&test)
            {
                tested.verdicts.insert(test, passed);
                tested.flaky = true;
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
                // A runner that ignores filters has run the failing tests again: then there is no
                // figure.
                tested.coverage_data =
                    (launch.is_done && launch.all_passed()).then_some(launch.coverage_data);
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

    /// A run in a shared JVM if no test fails there, and otherwise one in a JVM of its own.
    fn launch_quickly(&mut self, left_out: &[String]) -> Result<Launch> {
        // Under EvoSuite's agent, which classes it changes depends on when they load.
        if self.testbed.needs_agent {
            return self.launch(left_out);
        }
        let Some(mut shared) = TestJvm::shared(self.jvm, self.testbed)? else {
            return self.launch(left_out);
        };
        match self.launch_in(&mut shared, left_out)? {
            Some(launch) if launch.has_no_failure() => {
                *self.log += "[no test failed in a JVM that suites share]\n";
                shared.release(self.jvm);
                Ok(launch)
            }
            Some(failed) => {
                let launch = self.launch(left_out)?;
                if launch.outcomes().eq(failed.outcomes()) {
                    shared.release(self.jvm);
                }
                Ok(launch)
            }
            None => {
                drop(shared);
                self.launch(left_out)
            }
        }
    }

    /// `None` if the JVM ends or hangs, or the suite cannot share it.
    fn launch_in(&self, shared: &mut TestJvm, left_out: &[String]) -> Result<Option<Launch>> {
        let overlays = shared.places_of(self.overlays)?;
        let classes = self.testbed.classes.join(" ");
        let mut request = vec!["check", &overlays, &classes];
        request.extend(left_out.iter().map(String::as_str));
        let patience = SHARED_PATIENCE.min(self.jvm.bounds.test_timeout);
        let Some(events) = shared.ask_within(&request, patience) else {
            return Ok(None);
        };
        let message = |kind: &str| events.iter().find_map(|line| line.strip_prefix(kind));
        let (Some(data), None) = (message("coverage\t\t"), message("cannot_share\t")) else {
            self.testbed.stop_sharing();
            return Ok(None);
        };
        Ok(Some(Launch {
            is_done: true,
            coverage_data: BASE64_STANDARD.decode(data)?,
            ..Launch::read(&events.join("\n"))
        }))
    }

    /// One JVM, in a scratch folder of its own so that runs cannot affect each other.
    fn launch(&mut self, left_out: &[String]) -> Result<Launch> {
        let jvm = self.jvm;
        let scratch = jvm.home.scratch()?;
        let events = scratch.path().join(EVENTS);
        files::write(&scratch.path().join(LEFT_OUT), left_out.join("\n"))?;
        let finished = self
            .testbed
            .java(jvm, self.overlays, scratch.path(), true)?
            .args(self.testbed.skips_verifier.then_some(SKIP_VERIFIER))
            .args(["suitelab.Launcher", EVENTS, COVERAGE_DATA, LEFT_OUT])
            .args(&self.testbed.classes)
            .deadline(jvm.bounds.test_timeout)
            .heartbeat(&events)
            .run()?;
        *self.log += &finished.log();

        let text = String::from_utf8_lossy(&fs::read(&events).unwrap_or_default()).into_owned();
        let mut launch = Launch::read(&jvm.home.without_local_paths(&text, scratch.path()));
        if launch.is_done {
            launch.coverage_data = fs::read(scratch.path().join(COVERAGE_DATA))?;
            return Ok(launch);
        }
        if !launch.called_exit {
            refuse_if_signalled(&finished)?;
        }
        if !launch.was_ready {
            bail!(
                "the JVM for tests did not start ({}):\n{}\nhint: check `limits` and `jdk`",
                finished.exit,
                finished.last_lines(10)
            );
        }
        let (verdict, message) = match finished.exit {
            Exit::Deadline => (
                TestOutcome::TimedOut,
                format!(
                    "no end after {}",
                    humantime::format_duration(jvm.bounds.test_timeout)
                ),
            ),
            exit => (TestOutcome::Crashed, format!("the JVM ended with {exit}")),
        };
        if let Some(test) = launch.in_flight.take() {
            launch.verdicts.insert(test, (verdict, Some(message)));
        } else if launch.suite_error.is_none() {
            launch.suite_error = Some(format!("outside any test: {message}"));
            launch.timed_out_outside_tests = verdict == TestOutcome::TimedOut;
        }
        Ok(launch)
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
pub(super) fn passing_methods(
    runs: impl Iterator<Item = (String, TestOutcome, bool)>,
) -> Vec<String> {
    let mut methods = IndexMap::<String, bool>::new();
    for (test, verdict, _) in
        runs.filter(|&(_, verdict, has_message)| verdict != TestOutcome::Skipped || has_message)
    {
        let method = test.split('[').next().unwrap_or(&test).to_owned();
        *methods.entry(method).or_insert(true) &= verdict.is_passed_or_skipped();
    }
    methods
        .into_iter()
        .filter_map(|(method, passes)| passes.then_some(method))
        .collect()
}

impl Launch {
    fn read(events: &str) -> Self {
        let mut launch = Self::default();
        for line in events.lines() {
            let [kind, test, message] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
                continue;
            };
            let message = Some(Failure::one_line(message)).filter(|message| !message.is_empty());
            match kind {
                "ready" => launch.was_ready = true,
                "done" => launch.is_done = true,
                "exit" => launch.called_exit = true,
                "started" => launch.in_flight = Some(test.to_owned()),
                "broken" => launch.suite_error = launch.suite_error.take().or(message),
                "alive" | "coverage" | "full" => {}
                "planned" => drop(launch.verdicts.entry(test.to_owned()).or_default()),
                "skipped" if !test.contains('#') => launch.skip_class(test),
                verdict => launch.end(test, verdict.parse().unwrap_or_default(), message),
            }
        }
        launch
    }

    /// The first bad verdict stands: a test can fail twice, and parameterised tests can share a
    /// name.
    fn end(&mut self, test: &str, verdict: TestOutcome, message: Option<String>) {
        let entry = self.verdicts.entry(test.to_owned()).or_default();
        if matches!(entry.0, TestOutcome::NotRun | TestOutcome::Passed) {
            *entry = (verdict, message);
        }
        self.in_flight = None;
    }

    fn skip_class(&mut self, class: &str) {
        for (_, (verdict, _)) in self
            .verdicts
            .iter_mut()
            .filter(|(test, _)| test.starts_with(&format!("{class}#")))
        {
            *verdict = TestOutcome::Skipped;
        }
    }

    fn ran_any(&self) -> bool {
        self.verdicts
            .values()
            .any(|(verdict, _)| *verdict != TestOutcome::NotRun)
    }

    fn outcomes(&self) -> impl Iterator<Item = (&String, TestOutcome)> {
        self.verdicts
            .iter()
            .map(|(test, verdict)| (test, verdict.0))
    }

    /// An ignored test is no failure. One that ends at an assumption, and so has a message, may be.
    fn has_no_failure(&self) -> bool {
        let is_fine = |verdict: &(_, Option<_>)| {
            matches!(
                verdict,
                (TestOutcome::Passed, _) | (TestOutcome::Skipped, None)
            )
        };
        self.suite_error.is_none() && self.ran_any() && self.verdicts.values().all(is_fine)
    }

    fn all_passed(&self) -> bool {
        self.verdicts
            .values()
            .all(|(verdict, _)| *verdict == TestOutcome::Passed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_events_never_make_a_pass() {
        let events = "ready\t\t\nplanned\tA#a\t\nplanned\tA#b\t\nplanned\tA#c\t\nstarted\tA#a\t\npassed\tA#a\t\n\
                      started\tA#b\t\nfailed\tA#b\texpected 1\npassed\tA#b\t\nstarted\tA#c\t\n";
        assert_eq!(Launch::read(events).verdicts["A#a"].0, TestOutcome::Passed);
        for events in crate::base::fuzz::damaged(events) {
            for (test, (verdict, _)) in Launch::read(&events).verdicts {
                let says = |kind: &str| {
                    events
                        .lines()
                        .any(|line| line.starts_with(&format!("{kind}\t{test}\t")))
                };
                assert!(
                    verdict != TestOutcome::Passed || says("passed") && !says("failed"),
                    "{events:?}"
                );
            }
        }
    }
}
