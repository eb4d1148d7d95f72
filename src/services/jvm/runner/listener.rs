//! Reads the events of one run.

use std::time::Duration;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Ending, Ran, Report, is_within, protocol::Event};
use crate::{
    base::failure::Failure,
    java::test_id,
    services::jvm::{handover::Handover, test_result::TestOutcome},
};

pub(super) struct Listener {
    ran: Ran,
    keeps_verdicts: bool,
    in_flight: Option<String>,
    pub called_exit: bool,
}

#[derive(PartialEq)]
pub(super) enum Next {
    Listen,
    Done,
    /// A thread of a test still runs in it.
    DropJvm,
}

impl Listener {
    pub fn new(report: Report) -> Self {
        Self {
            ran: Ran::default(),
            keeps_verdicts: report == Report::Verdicts,
            in_flight: None,
            called_exit: false,
        }
    }

    pub fn hear(&mut self, event: Event) -> Result<Next> {
        let ran = &mut self.ran;
        match event {
            Event::Ready => bail!("the JVM for tests has started again in the middle of a run"),
            Event::Planned { test } => drop(ran.verdicts.entry(test).or_default()),
            Event::SharesFixture => ran.shares_fixture = true,
            Event::Started { test } => self.in_flight = Some(test),
            Event::Alive => {}
            Event::Ended {
                test,
                ending,
                message,
                has_begun_body,
                nanos,
            } => {
                self.end(&test, ending, &message);
                if let Some(ran) = self.ran.tests.get_mut(test_id::without_row(&test)) {
                    ran.has_begun_body |= has_begun_body;
                    ran.time += Duration::from_nanos(nanos);
                }
                if ending == Ending::TimedOut && !self.keeps_verdicts {
                    return Ok(Next::DropJvm);
                }
            }
            Event::Broken {
                class,
                message,
                has_spun,
            } => {
                let ending = if has_spun {
                    Ending::Spun
                } else {
                    Ending::Failed
                };
                self.end_class(class, ending, &message);
            }
            Event::SetUp { hits, turns } => {
                ran.set_up_hits.add(&hits);
                ran.set_up_turns += turns;
            }
            Event::Reached {
                test,
                fixture_hits,
                body_hits,
                rows,
                turns,
            } => {
                let test = ran
                    .tests
                    .entry(test_id::without_row(&test).to_owned())
                    .or_default();
                test.fixture_hits.add(&fixture_hits);
                test.body_hits.add(&body_hits);
                test.rows += rows;
                test.turns = test.turns.max(turns);
            }
            Event::Observed { probe, value } => {
                let known = ran.observed.entry(probe).or_insert_with(|| value.clone());
                if *known != value {
                    *known = "varies".into();
                }
            }
            Event::Proposed(proposal) => ran.proposals.push(proposal),
            Event::Searched { millis } => ran.time_searched = Duration::from_millis(millis),
            Event::Handed { handover, changes } => {
                ran.handovers.push(Handover {
                    changes,
                    ..handover
                });
            }
            Event::Sites { sites } => ran.sites = sites,
            Event::Changed => ran.has_changed = true,
            Event::HarnessFailure { message } => ran.harness_failure = Some(message),
            Event::Coverage { data } => ran.coverage_data = BASE64_STANDARD.decode(data)?,
            Event::Stale => ran.is_stale = true,
            Event::Exit => self.called_exit = true,
            Event::Stuck { refusal } => {
                ran.refusal = refusal;
                self.stop(Ending::Spun, "it does not stop");
                return Ok(Next::DropJvm);
            }
            Event::Done { aftermath, entered } => {
                ran.entered = entered;
                ran.refusal = aftermath.as_ref().and_then(|it| it.refusal.clone());
                ran.aftermath = aftermath;
                ran.is_done = true;
                return Ok(Next::Done);
            }
        }
        Ok(Next::Listen)
    }

    /// The JVM is lost. That falls on the test that has started, or else on all.
    pub fn stop(&mut self, ending: Ending, why: &str) {
        match self.in_flight.take() {
            Some(test) => self.end(&test, ending, why),
            None => self.end_class(String::new(), ending, &format!("outside any test: {why}")),
        }
    }

    pub fn finish(self) -> Ran {
        self.ran
    }

    fn end(&mut self, test: &str, ending: Ending, message: &str) {
        self.in_flight = None;
        if !test_id::is_whole(test) {
            self.skip_class(test);
            return;
        }
        let ran = self
            .ran
            .tests
            .entry(test_id::without_row(test).to_owned())
            .or_default();
        ran.ending = ran.ending.max(ending);
        if self.keeps_verdicts {
            // The first bad verdict stands, since the rows of a test can share a name.
            let verdict = self.ran.verdicts.entry(test.to_owned()).or_default();
            if matches!(verdict.0, TestOutcome::NotRun | TestOutcome::Passed) {
                *verdict = (outcome_of(ending), one_line(message));
            }
        }
    }

    fn skip_class(&mut self, class: &str) {
        for (test, (verdict, _)) in &mut self.ran.verdicts {
            if is_within(test, class) && *verdict == TestOutcome::NotRun {
                *verdict = TestOutcome::Skipped;
            }
        }
        self.ran
            .class_endings
            .push((class.to_owned(), Ending::Skipped));
    }

    fn end_class(&mut self, class: String, ending: Ending, message: &str) {
        self.ran.class_endings.push((class, ending));
        if self.ran.suite_error.is_none() {
            self.ran.suite_error = one_line(message);
        }
    }
}

fn outcome_of(ending: Ending) -> TestOutcome {
    match ending {
        Ending::Skipped => TestOutcome::Skipped,
        Ending::Passed => TestOutcome::Passed,
        Ending::Failed => TestOutcome::Failed,
        Ending::Spun | Ending::TimedOut => TestOutcome::TimedOut,
        Ending::Crashed => TestOutcome::Crashed,
    }
}

fn one_line(message: &str) -> Option<String> {
    Some(Failure::one_line(message)).filter(|message| !message.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ended(test: &str, ending: &str) -> String {
        format!(
            r#"{{"kind":"started","test":"{test}"}}
            {{"kind":"ended","test":"{test}","ending":"{ending}","message":"","has_begun_body":true,"nanos":1}}
            "#
        )
    }

    fn heard(events: &str) -> Result<Listener> {
        let mut listener = Listener::new(Report::Verdicts);
        for line in events.trim_end().lines() {
            listener.hear(serde_json::from_str(line)?)?;
        }
        Ok(listener)
    }

    #[test]
    fn a_method_ends_as_its_worst_row_and_a_lost_jvm_costs_only_the_test_that_ran() {
        let rows = ended("A#a[0]", "Failed") + &ended("A#a[1]", "Passed") + &ended("A#b", "Passed");
        let mut listener = heard(&(rows + r#"{"kind":"started","test":"A#c"}"#)).unwrap();
        listener.stop(Ending::Crashed, "gone");
        let ran = listener.finish();
        let endings = ["A#a", "A#b", "A#c", "A#d"].map(|test| ran.ending(test));
        let expected = [Ending::Failed, Ending::Passed, Ending::Crashed].map(Some);
        assert_eq!(endings[..3], expected);
        assert_eq!(endings[3], None);
        assert_eq!(ran.verdicts["A#a[1]"].0, TestOutcome::Passed);
    }

    #[test]
    fn a_failed_tear_down_fails_the_tests_of_its_class_alone() {
        let broken = r#"{"kind":"broken","class":"A","message":"no","has_spun":false}"#;
        let events = ended("A$In#a", "Passed") + &ended("AB#b", "Passed") + broken;
        let ran = heard(&events).unwrap().finish();
        assert!(!ran.passed("A$In#a") && ran.passed("AB#b"));
    }

    #[test]
    fn a_damaged_or_unknown_event_is_an_error_and_never_another_ending() {
        assert!(heard(r#"{"kind":"surprise"}"#).is_err());
        let events = ended("A#a", "Passed") + &ended("B#b", "Failed");
        for events in crate::base::fuzz::damaged(&events) {
            for (test, ran) in heard(&events)
                .map(Listener::finish)
                .unwrap_or_default()
                .tests
            {
                let said = format!(r#"{:?}"#, ran.ending);
                let tells = |line: &str| line.contains(&test) && line.contains(&said);
                assert!(events.lines().any(tells), "{events:?}");
            }
        }
    }
}
