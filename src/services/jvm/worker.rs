//! Runs chosen tests on probed or mutated classes, many times in one JVM, and expects that JVM to
//! die.
//!
//! A test here is a method, as `class#method`: the runs of a parameterised one count together.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use tempfile::TempDir;

use super::{
    Jvm, TOOL_DEADLINE,
    handover::{Handover, Observer},
    join, refuse_if_signalled,
    testbed::Testbed,
    working_folder::View,
};
use crate::base::{
    iter::only,
    process::{Conversation, Heard},
};

/// How long past its allowance of processor time a test may sleep or block.
const GRACE: Duration = Duration::from_secs(4);
/// EvoSuite's runtime never lets go of a class loader.
const LOADERS_PER_JVM: usize = 400;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Isolation {
    /// A new class loader for each run.
    #[default]
    Loader,
    /// A new JVM for each run, in which the suite loads as it always does.
    Jvm,
}

pub struct Worker<'a> {
    jvm: &'a Jvm,
    bed: &'a Testbed,
    /// The folders that hold every overlay of its requests. A confined JVM is told them when it
    /// starts.
    overlay_folders: &'a [PathBuf],
    /// The JVM that makes class loaders.
    warm: Option<Live>,
    /// The last JVM of [`Isolation::Jvm`], if its classes may be used again.
    as_is: Option<Live>,
}

struct Live {
    conversation: Conversation,
    /// How many class loaders it has made, and the overlays of the last.
    loaders: usize,
    overlays: Vec<PathBuf>,
    view: View,
    _scratch: TempDir,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub overlays: &'a [PathBuf],
    /// The class that an overlay mutates.
    pub mutated: Option<&'a str>,
    pub tests: &'a [(&'a str, Allowance)],
    pub isolation: Isolation,
    /// Gives up that isolation from the last run with these overlays, which is many times quicker.
    pub reuses_classes: bool,
    pub observer: Option<Observer<'a>>,
}

/// How long one test may run.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    pub processor_time: Duration,
    /// Its calls and turns of loops in the unmutated class. On a mutant it may take a hundred times
    /// as many, and millions more.
    pub usual_turns: u64,
}

impl From<Duration> for Allowance {
    fn from(processor_time: Duration) -> Self {
        Self {
            processor_time,
            usual_turns: 0,
        }
    }
}

/// In rising order of severity.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Ending {
    Skipped,
    Passed,
    Failed,
    /// It used up its [`Allowance`], which load cannot cause.
    Spun,
    /// JUnit's time-out or our deadline, which load can cause.
    TimedOut,
    /// The JVM ended.
    Crashed,
}

/// By the number of a probe in the suite: see `Observe.java`. One that saw several values has
/// `varies`.
pub type ProbeValues = HashMap<usize, String>;

#[derive(Default)]
pub struct Ran {
    pub endings: HashMap<String, Ending>,
    /// The test that spun, timed out or crashed. Nothing after it counts.
    pub stopped_by: Option<String>,
    /// They may have failed on what a test that hung had left half done.
    pub failed_after_a_hang: HashSet<String>,
    /// Set if the classes could not be loaded, which is no test's doing.
    pub harness_failure: Option<String>,
    /// The probes that each test passed; under the empty name, those passed outside any test.
    hits: HashMap<String, BTreeSet<String>>,
    /// The probes that each test passed before its body began.
    fixture_hits: HashMap<String, BTreeSet<String>>,
    /// The tests whose bodies began. It needs a suite whose bodies are marked.
    pub bodies_begun: HashSet<String>,
    /// How many rows of each test passed, in a run without a mutant or an observer.
    pub rows: HashMap<String, u64>,
    /// What an observer listed, and whether it made its change.
    pub handovers: Vec<Handover>,
    pub has_changed: bool,
    pub times: HashMap<String, Duration>,
    pub turns: HashMap<String, u64>,
    pub observed: ProbeValues,
}

impl<'a> Worker<'a> {
    pub fn new(jvm: &'a Jvm, bed: &'a Testbed, overlay_folders: &'a [PathBuf]) -> Self {
        Self {
            jvm,
            bed,
            overlay_folders,
            warm: None,
            as_is: None,
        }
    }

    /// The next run gets a new JVM.
    pub fn retire(&mut self) {
        self.warm = None;
        self.as_is = None;
    }

    pub fn run(&mut self, request: &Request) -> Result<Ran> {
        let idle = self.take_idle(request);
        let mut live = idle.map_or_else(|| self.start(request), Ok)?;
        let is_fresh = !request.reuses_classes || live.overlays != request.overlays;
        live.conversation.say(&self.words(request, is_fresh)?);
        live.loaders += usize::from(is_fresh);
        live.overlays = request.overlays.to_vec();
        let mut listener = Listener::new(request);
        loop {
            let line = match live
                .conversation
                .hear(listener.patience(self.jvm.bounds.test_timeout))?
            {
                Heard::Line(line) => line,
                Heard::Silence => return Ok(listener.end_with(Ending::TimedOut)),
                Heard::End => {
                    let finished = live.conversation.finish()?;
                    if !listener.called_exit {
                        refuse_if_signalled(&finished)?;
                    }
                    return Ok(listener.end_with(Ending::Crashed));
                }
            };
            match listener.hear(&line) {
                Next::Listen => {}
                Next::Done => break,
                Next::DropJvm => return Ok(listener.ran),
            }
        }
        // A test can leave its folder in a state that only a new JVM's own folder mends.
        if live.view.restore().is_ok() {
            match request.isolation {
                Isolation::Loader => self.warm = Some(live),
                Isolation::Jvm if request.reuses_classes => self.as_is = Some(live),
                Isolation::Jvm => {}
            }
        }
        Ok(listener.ran)
    }

    fn take_idle(&mut self, request: &Request) -> Option<Live> {
        match request.isolation {
            Isolation::Loader => self
                .warm
                .take()
                .filter(|live| live.loaders < LOADERS_PER_JVM),
            Isolation::Jvm => self
                .as_is
                .take()
                .filter(|live| request.reuses_classes && live.overlays == request.overlays),
        }
    }

    fn start(&self, request: &Request) -> Result<Live> {
        let scratch = self.jvm.home.scratch()?;
        let job = match request.isolation {
            Isolation::Loader => self
                .bed
                .java(self.jvm, &[], scratch.path(), false)?
                .args(["suitelab.Worker", "warm"]),
            Isolation::Jvm => self
                .bed
                .java(self.jvm, request.overlays, scratch.path(), true)?
                .args(["suitelab.Worker", "as-is"]),
        };
        let mut conversation = job.reading(self.overlay_folders).converse()?;
        match conversation.hear(TOOL_DEADLINE)? {
            Heard::Line(_) => Ok(Live {
                conversation,
                loaders: 0,
                overlays: Vec::new(),
                view: View::of(scratch.path(), self.bed.working_folder.clone()),
                _scratch: scratch,
            }),
            Heard::Silence => bail!("the JVM for tests did not start"),
            Heard::End => {
                let finished = conversation.finish()?;
                refuse_if_signalled(&finished)?;
                bail!(
                    "the JVM for tests did not start ({}):\n{}",
                    finished.exit,
                    finished.last_lines(10)
                )
            }
        }
    }

    fn words(&self, request: &Request, is_fresh: bool) -> Result<Vec<String>> {
        let holds_one =
            |class: &&String| request.tests.iter().any(|(test, _)| is_within(test, class));
        let mut classes: Vec<_> = self
            .bed
            .classes
            .iter()
            .filter(holds_one)
            .map(String::as_str)
            .collect();
        // A `@RunWith(Suite.class)` holds the tests of classes with other names.
        if !request
            .tests
            .iter()
            .all(|(test, _)| classes.iter().any(|class| is_within(test, class)))
        {
            classes = self.bed.classes.iter().map(String::as_str).collect();
        }
        let head = [
            join(request.overlays)?,
            request.mutated.unwrap_or_default().to_owned(),
            classes.join(" "),
            if is_fresh { "fresh" } else { "same" }.to_owned(),
            request.observer.map(|it| it.words()).unwrap_or_default(),
        ];
        let tests = request.tests.iter().flat_map(|(test, allowed)| {
            [
                (*test).to_owned(),
                allowed.processor_time.as_millis().to_string(),
                allowed.usual_turns.to_string(),
            ]
        });
        Ok(head.into_iter().chain(tests).collect())
    }
}

impl Ran {
    pub fn passed(&self, test: &str) -> bool {
        self.endings
            .get(test)
            .is_some_and(|ending| *ending <= Ending::Passed)
            && self.harness_failure.is_none()
    }

    pub fn all_passed(&self, tests: &[&str]) -> bool {
        tests.iter().all(|test| self.passed(test))
    }

    pub fn hits_outside_tests(&self) -> impl Iterator<Item = String> {
        self.hits.get("").into_iter().flatten().cloned()
    }

    /// From the start of its body to its end.
    pub fn body_hits(&self, test: &str) -> BTreeSet<String> {
        self.hits.get(test).cloned().unwrap_or_default()
    }

    /// With those of its fixture and its class's set-up, on which it stands.
    pub fn hits(&self, test: &str) -> BTreeSet<String> {
        let mut hits = self.body_hits(test);
        hits.extend(self.fixture_hits.get(test).into_iter().flatten().cloned());
        hits.extend(self.hits_outside_tests());
        hits
    }
}

struct Listener<'a> {
    request: &'a Request<'a>,
    ran: Ran,
    in_flight: Option<(String, Instant)>,
    is_stopped: bool,
    has_hung: bool,
    called_exit: bool,
}

#[derive(PartialEq)]
enum Next {
    Listen,
    Done,
    DropJvm,
}

impl<'a> Listener<'a> {
    fn new(request: &'a Request) -> Self {
        Self {
            request,
            ran: Ran::default(),
            in_flight: None,
            is_stopped: false,
            has_hung: false,
            called_exit: false,
        }
    }

    fn hear(&mut self, line: &str) -> Next {
        match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            ["done", ..] => return Next::Done,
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

    fn patience(&self, outside_tests: Duration) -> Duration {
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

    fn end_with(mut self, ending: Ending) -> Ran {
        self.stop(ending);
        self.ran
    }
}

/// Whether a test belongs to the class, or to one nested in it.
pub fn is_within(test: &str, class: &str) -> bool {
    test.strip_prefix(class)
        .is_some_and(|rest| rest.starts_with(['#', '$']))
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
