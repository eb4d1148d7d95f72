//! Runs chosen tests on probed or mutated classes, many times in one JVM, and expects that JVM to
//! die.
//!
//! A test here is a method, as `class#method`: the runs of a parameterised one count together.

mod listener;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::PathBuf,
    time::Duration,
};

use anyhow::Result;

use self::listener::{Listener, Next};
use super::{
    Jvm,
    handover::{Handover, Observer},
    refuse_if_signalled,
    test_jvm::TestJvm,
    testbed::Testbed,
};
use crate::base::process::Heard;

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
    testbed: &'a Testbed,
    /// The folders that hold every overlay of its requests. A confined JVM is told them when it
    /// starts.
    overlay_folders: &'a [PathBuf],
    /// The JVM that makes class loaders.
    warm: Option<TestJvm>,
    /// The last JVM of [`Isolation::Jvm`], if its classes may be used again.
    as_is: Option<TestJvm>,
    may_share: bool,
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
    pub fn new(jvm: &'a Jvm, testbed: &'a Testbed, overlay_folders: &'a [PathBuf]) -> Self {
        Self {
            jvm,
            testbed,
            overlay_folders,
            warm: None,
            as_is: None,
            may_share: true,
        }
    }

    /// The next run gets a new JVM, and no later one gets a JVM that another suite has used.
    pub fn retire(&mut self) {
        self.warm = None;
        self.as_is = None;
        self.may_share = false;
    }

    /// Whether the last run may have been in a JVM that another suite has used.
    pub fn may_have_shared(&self) -> bool {
        self.may_share && self.testbed.sharing.is_some()
    }

    pub fn run(&mut self, request: &Request) -> Result<Ran> {
        let idle = self.take_idle(request);
        let is_new = idle.is_none();
        let mut live = idle.map_or_else(|| self.start(request), Ok)?;
        let is_fresh = is_new || !request.reuses_classes || live.overlays != request.overlays;
        let words = self.words(request, is_fresh, &mut live)?;
        live.conversation.say(&words);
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
                Next::StopSharing if live.is_shared() => {
                    self.testbed.stop_sharing();
                    self.retire();
                    drop(live);
                    return self.run(request);
                }
                Next::Listen | Next::StopSharing => {}
                Next::Done => break,
                Next::DropJvm => return Ok(listener.ran),
            }
        }
        // A test can leave its folder in a state that only a new JVM's own folder mends.
        if !listener.jvm_is_full && live.view.restore().is_ok() {
            match request.isolation {
                Isolation::Loader => self.warm = Some(live),
                Isolation::Jvm if request.reuses_classes => self.as_is = Some(live),
                Isolation::Jvm => {}
            }
        }
        Ok(listener.ran)
    }

    fn take_idle(&mut self, request: &Request) -> Option<TestJvm> {
        match request.isolation {
            Isolation::Loader => self.warm.take(),
            Isolation::Jvm => self
                .as_is
                .take()
                .filter(|live| request.reuses_classes && live.overlays == request.overlays),
        }
    }

    fn start(&self, request: &Request) -> Result<TestJvm> {
        if request.isolation == Isolation::Jvm {
            return TestJvm::as_is(self.jvm, self.testbed, request.overlays);
        }
        if self.may_share
            && let Some(shared) = TestJvm::shared(self.jvm, self.testbed)?
        {
            return Ok(shared);
        }
        TestJvm::own(self.jvm, self.testbed, self.overlay_folders)
    }

    fn words(&self, request: &Request, is_fresh: bool, live: &mut TestJvm) -> Result<Vec<String>> {
        let holds_one =
            |class: &&String| request.tests.iter().any(|(test, _)| is_within(test, class));
        let mut classes: Vec<_> = self
            .testbed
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
            classes = self.testbed.classes.iter().map(String::as_str).collect();
        }
        let observer = match request.observer {
            Some(observer) => observer.words(&live.place_of(observer.suite)?),
            None => String::new(),
        };
        let head = [
            "run".to_owned(),
            live.places_of(request.overlays)?,
            request.mutated.unwrap_or_default().to_owned(),
            classes.join(" "),
            if is_fresh { "fresh" } else { "same" }.to_owned(),
            observer,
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

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        if let Some(warm) = self.warm.take() {
            warm.release(self.jvm);
        }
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

/// Whether a test belongs to the class, or to one nested in it.
pub fn is_within(test: &str, class: &str) -> bool {
    test.strip_prefix(class)
        .is_some_and(|rest| rest.starts_with(['#', '$']))
}
