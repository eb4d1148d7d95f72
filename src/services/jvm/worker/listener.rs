//! Reads the events of one run into how each test ended.

use std::time::{Duration, Instant};

use super::{Ending, Ran, Request, is_within};
use crate::{base::iter::only, services::jvm::handover::Handover};

/// How long past its allowance of processor time a test may sleep or block.
const GRACE: Duration = Duration::from_secs(4);

pub(super) struct Listener<'a> {
    request: &'a Request<'a>,
    pub(super) ran: Ran,
    in_flight: Option<(String, Instant)>,
    is_stopped: bool,
    has_hung: bool,
    pub(super) called_exit: bool,
    pub(super) jvm_is_full: bool,
}

#[derive(PartialEq)]
pub(super) enum Next {
    Listen,
    Done,
    DropJvm,
    /// The run counts for nothing, since the tests need a JVM of their own.
    StopSharing,
}

impl<'a> Listener<'a> {
    pub(super) fn new(request: &'a Request) -> Self {
        Self {
            request,
            ran: Ran::default(),
            in_flight: None,
            is_stopped: false,
            has_hung: false,
            called_exit: false,
            jvm_is_full: false,
        }
    }

    pub(super) fn hear(&mut self, line: &str) -> Next {
        match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            ["done", ..] => return Next::Done,
            ["cannot_share", ..] => return Next::StopSharing,
            ["full", ..] => self.jvm_is_full = true,
            ["exit", ..] => self.called_exit = true,
            // JUnit leaves such a test's thread running.
            ["timed_out", ..] => {
                self.stop(Ending::TimedOut);
                return Next::DropJvm;
            }
            [kind, test, message] => {
                self.note(kind, test.split('[').next().unwrap_or(test), message)
            }
            _ => {}
        }
        Next::Listen
    }

    pub(super) fn patience(&self, outside_tests: Duration) -> Duration {
        let allowed = |(running, _): &(String, _)| {
            self.request.tests.iter().find(|(test, _)| test == running)
        };
        match self.in_flight.as_ref().and_then(allowed) {
            Some((_, allowed)) => allowed.processor_time + GRACE,
            None if self.is_stopped => GRACE,
            None => outside_tests,
        }
    }

    fn note(&mut self, kind: &str, test: &str, message: &str) {
        match kind {
            "harness" => self.ran.harness_failure = Some(message.to_owned()),
            _ if self.is_stopped => {}
            "started" => self.in_flight = Some((test.to_owned(), Instant::now())),
            "hits" => {
                let owner = if test.contains('#') { test } else { "" };
                self.ran
                    .hits
                    .entry(owner.to_owned())
                    .or_default()
                    .extend(message.split_whitespace().map(String::from));
            }
            "fixture_hits" => self
                .ran
                .fixture_hits
                .entry(test.to_owned())
                .or_default()
                .extend(message.split_whitespace().map(String::from)),
            "body" => drop(self.ran.bodies_begun.insert(test.to_owned())),
            "row" => *self.ran.rows.entry(test.to_owned()).or_default() += 1,
            "handed" => match Handover::read(message) {
                Some(handover) => self.ran.handovers.push(handover),
                None => self.ran.harness_failure = Some(format!("cannot read {message}")),
            },
            "changed" => self.ran.has_changed = true,
            "turns" => {
                let most = self.ran.turns.entry(test.to_owned()).or_default();
                *most = message.parse().unwrap_or(0).max(*most);
            }
            "hung" => {
                self.has_hung = true;
                self.end(test, Ending::Spun);
            }
            "observed" if !self.has_hung => {
                if let Some((Ok(probe), seen)) = message
                    .split_once(' ')
                    .map(|(probe, seen)| (probe.parse(), seen))
                {
                    let known = self
                        .ran
                        .observed
                        .entry(probe)
                        .or_insert_with(|| seen.to_owned());
                    *known = if known == seen { seen } else { "varies" }.to_owned();
                }
            }
            "passed" => self.end(test, Ending::Passed),
            "skipped" => self.end(test, Ending::Skipped),
            "failed" | "broken" => self.end(test, Ending::Failed),
            "spun" => self.stop(Ending::Spun),
            _ => {}
        }
    }

    /// A class's set-up or tear-down ends all its tests.
    fn end(&mut self, name: &str, ending: Ending) {
        if let Some((test, started)) = self.in_flight.take() {
            *self.ran.times.entry(test).or_default() += started.elapsed();
        }
        for (test, _) in self
            .request
            .tests
            .iter()
            .filter(|(test, _)| *test == name || is_within(test, name))
        {
            let worst = self.ran.endings.entry((*test).to_owned()).or_insert(ending);
            *worst = if ending > *worst { ending } else { *worst };
            if ending == Ending::Failed && self.has_hung {
                self.ran.failed_after_a_hang.insert((*test).to_owned());
            }
        }
    }

    /// Outside any test, only a lone test can be blamed.
    fn stop(&mut self, ending: Ending) {
        if !std::mem::replace(&mut self.is_stopped, true) {
            let lone = only(self.request.tests);
            self.ran.stopped_by = self
                .in_flight
                .take()
                .map(|(test, _)| test)
                .or(lone.map(|(test, _)| (*test).into()));
            self.ran
                .endings
                .extend(self.ran.stopped_by.clone().map(|test| (test, ending)));
        }
    }

    pub(super) fn end_with(mut self, ending: Ending) -> Ran {
        self.stop(ending);
        self.ran
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_events_never_make_a_kill() {
        let tests = [("A#a", GRACE.into()), ("A#b", GRACE.into())];
        let request = Request {
            tests: &tests,
            ..Request::default()
        };
        let heard = |events: &str| {
            let mut listener = Listener::new(&request);
            events
                .lines()
                .find(|line| listener.hear(line) != Next::Listen);
            listener.ran.endings
        };
        let opening = "started\tA#a\t\nobserved\tA#a\t1 null\nhits\tA#a\tB:0 B:1\npassed\tA#a\t\nstarted\tA#b\t\n";
        for (kind, ending) in [
            ("failed", Ending::Failed),
            ("timed_out", Ending::TimedOut),
            ("spun", Ending::Spun),
        ] {
            let events = format!("{opening}{kind}\tA#b\t\nexit\t\t\ndone\t\t\n");
            assert_eq!(heard(&events)["A#b"], ending);
            for events in crate::base::fuzz::damaged(&events) {
                for (test, found) in heard(&events) {
                    // A stop names no test: it falls on the one that has started.
                    let blame = if ending == Ending::Failed {
                        kind
                    } else {
                        "started"
                    };
                    let is_reported =
                        events.contains(kind) && events.contains(&format!("{blame}\t{test}"));
                    assert!(
                        found == Ending::Passed || found == ending && is_reported,
                        "{events:?}"
                    );
                }
            }
        }
    }
}
