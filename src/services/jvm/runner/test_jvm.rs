//! One running `Worker` of the harness: how it starts, runs a request, and passes to another suite.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Result, bail};
use serde_json::Value;
use tempfile::TempDir;

use super::{
    Ending, Isolation, Jvms, Ran, Report, Request, Trust,
    inbox::Inbox,
    is_within,
    listener::{Listener, Next},
    protocol::{Command, Event, MutantOrder, Run},
    sharing::{Roles, Setup},
};
use crate::{
    base::process::{Conversation, Exit, Heard, Job},
    services::jvm::{
        SKIP_VERIFIER, TOOL_DEADLINE, handover::Observer, join, refuse_if_signalled,
        working_folder::View,
    },
};

/// A JVM keeps the jars of each suite open, so it is replaced after so many.
const SUITES_PER_JVM: usize = 200;
/// A job goes back and forth between runners, such as EvoSuite's and JUnit's, and between surroundings.
const IDLE_JVMS_PER_JOB: usize = 4;
/// A check that takes longer over one test in a loader of ours may hang, and is left to a new JVM.
const PATIENCE_WITH_CHECKS: Duration = Duration::from_secs(10);

pub(super) struct TestJvm {
    conversation: Conversation,
    view: View,
    classes: Classes,
    scratch: TempDir,
}

enum Classes {
    /// The suite is on its class path, behind these overlays.
    AsBuilt(Vec<PathBuf>),
    /// It loads each suite itself, from its inbox.
    Loaded(Loading),
}

struct Loading {
    kind: Value,
    inbox: Inbox,
    /// The suite that it has now, and that suite's class path.
    suite: Option<(u64, Vec<PathBuf>)>,
    suites: usize,
    is_marked: bool,
    is_large: bool,
}

/// The guarded JVMs that no runner is using, with the longest idle first.
pub struct Pool {
    idle: Mutex<Vec<TestJvm>>,
    capacity: usize,
    pub roles: Roles,
}

impl TestJvm {
    pub fn as_built(Jvms { jvm, testbed, .. }: Jvms, request: &Request) -> Result<Self> {
        let scratch = jvm.home.scratch()?;
        let overlays = overlays_of(request);
        let is_unchanged = request.report == Report::Verdicts;
        let java = testbed
            .java(jvm, &overlays, scratch.path())?
            .args((testbed.skips_verifier && is_unchanged).then_some(SKIP_VERIFIER));
        Ok(Self {
            conversation: start(java)?,
            view: View::of(scratch.path(), testbed.working_folder.clone()),
            classes: Classes::AsBuilt(overlays),
            scratch,
        })
    }

    pub fn loading(jvms: Jvms) -> Result<Self> {
        let Jvms { jvm, testbed, .. } = jvms;
        let setup = testbed.setup(jvm)?;
        let scratch = jvm.home.scratch()?;
        let inbox = Inbox::new(jvm.home.scratch()?);
        let java = testbed.loading_java(jvm, &setup.frameworks, scratch.path())?;
        let mut started = Self {
            conversation: start(java.reading([inbox.path()]))?,
            view: View::of(scratch.path(), testbed.working_folder.clone()),
            classes: Classes::Loaded(Loading {
                kind: setup.kind.clone(),
                inbox,
                suite: None,
                suites: 0,
                is_marked: false,
                is_large: false,
            }),
            scratch,
        };
        if !started.take_on(jvms, &setup)? {
            bail!("the JVM for tests ended before its first test");
        }
        Ok(started)
    }

    /// Gives it a suite's class path. Returns false if it no longer answers.
    fn take_on(&mut self, Jvms { jvm, testbed, .. }: Jvms, setup: &Setup) -> Result<bool> {
        let Classes::Loaded(loading) = &mut self.classes else {
            return Ok(false);
        };
        let sharing = &testbed.sharing;
        let suite = Some((sharing.suite, setup.class_path.clone()));
        if loading.suite == suite {
            return Ok(true);
        }
        if !loading.has_suite(sharing.suite) {
            loading.suites += 1;
        }
        loading.suite = suite;
        let is_same_subject = loading.inbox.has_subject(&sharing.subject);
        loading.inbox.prepare_for(&sharing.subject)?;
        let mut class_path = Vec::new();
        for entry in &setup.class_path {
            if setup.frameworks.contains(entry) {
                class_path.push(entry.clone());
            } else {
                class_path.push(loading.inbox.copy_of(entry)?);
            }
        }
        self.conversation.say(&Command::Use {
            class_path: &join(&testbed.with_runner(jvm, &class_path)?)?,
            is_same_subject,
        })?;
        let answer = self.conversation.hear(TOOL_DEADLINE)?;
        Ok(matches!(answer, Heard::Message(Event::Ready)))
    }

    /// What a guarded run in it may do.
    pub fn trust(&self) -> Trust {
        match &self.classes {
            Classes::Loaded(loading) if loading.suites > 1 => Trust::Shared,
            Classes::Loaded(_) => Trust::Suite,
            Classes::AsBuilt(_) => Trust::Full,
        }
    }

    pub fn can_run(&self, request: &Request) -> bool {
        match &self.classes {
            Classes::AsBuilt(overlays) => {
                request.isolation == Isolation::Jvm && *overlays == overlays_of(request)
            }
            Classes::Loaded(_) => request.isolation != Isolation::Jvm,
        }
    }

    /// Ends it after the run, and keeps what it printed.
    pub fn run_once(mut self, jvms: Jvms, request: &Request) -> Result<Ran> {
        let (listener, heard) = self.listen(jvms, request, Trust::Full)?;
        self.end(jvms, listener, heard)
    }

    /// Returns the JVM too, if it is fit for another run.
    pub fn run(
        mut self,
        jvms: Jvms,
        request: &Request,
        trust: Trust,
    ) -> Result<(Ran, Option<Self>)> {
        let (listener, heard) = self.listen(jvms, request, trust)?;
        if !matches!(heard, Heard::Message(Next::Done)) {
            return Ok((self.end(jvms, listener, heard)?, None));
        }
        let ran = listener.finish();
        // A test can leave its folder in a state that only a new JVM's own folder mends.
        let mut is_fit = self.view.restore().is_ok();
        if let (Some(aftermath), Classes::Loaded(loading)) = (&ran.aftermath, &mut self.classes) {
            loading.is_marked |= aftermath.is_marked;
            loading.is_large = aftermath.is_large;
            is_fit &= !aftermath.is_worn;
            is_fit &= !aftermath.has_written_files || self.view.clear_temporary_files().is_ok();
        }
        Ok((ran, is_fit.then_some(self)))
    }

    fn listen(
        &mut self,
        jvms: Jvms,
        request: &Request,
        trust: Trust,
    ) -> Result<(Listener, Heard<Next>)> {
        self.send(jvms, request, trust)?;
        let patience = patience(jvms.jvm.bounds.test_timeout, request);
        let mut listener = Listener::new(request.report);
        loop {
            let heard = match self.conversation.hear(patience)? {
                Heard::Message(event) => Heard::Message(listener.hear(event)?),
                Heard::Silence => Heard::Silence,
                Heard::End => Heard::End,
            };
            if !matches!(heard, Heard::Message(Next::Listen)) {
                return Ok((listener, heard));
            }
        }
    }

    fn end(
        self,
        Jvms { jvm, .. }: Jvms,
        mut listener: Listener,
        heard: Heard<Next>,
    ) -> Result<Ran> {
        let finished = match heard {
            Heard::Message(Next::Done) => self.conversation.stop(Exit::Code(0)),
            Heard::Message(_) => self.conversation.stop(Exit::Deadline),
            Heard::Silence => {
                let limit = humantime::format_duration(jvm.bounds.test_timeout);
                listener.stop(Ending::TimedOut, &format!("no end after {limit}"));
                self.conversation.stop(Exit::Deadline)
            }
            Heard::End => {
                let finished = self.conversation.finish()?;
                if !listener.called_exit {
                    refuse_if_signalled(&finished)?;
                }
                listener.stop(
                    Ending::Crashed,
                    &format!("the JVM ended with {}", finished.exit),
                );
                Ok(finished)
            }
        }?;
        let mut ran = listener.finish();
        ran.log = finished.log();
        let messages = ran.verdicts.values_mut().map(|(_, message)| message);
        for message in messages.chain([&mut ran.suite_error]).flatten() {
            *message = jvm.home.without_local_paths(message, self.scratch.path());
        }
        Ok(ran)
    }

    fn send(&mut self, Jvms { testbed, .. }: Jvms, request: &Request, trust: Trust) -> Result<()> {
        let mut place_of = |folder: &Path| match &mut self.classes {
            Classes::Loaded(loading) => loading.inbox.copy_of(folder),
            Classes::AsBuilt(_) => Ok(folder.to_owned()),
        };
        let overlays = request.overlays.iter().map(|folder| place_of(folder));
        let overlays = overlays.collect::<Result<_>>()?;
        let suite = request.observer.map(|it| place_of(it.suite)).transpose()?;
        let mutant = match request.mutant {
            Some(switch) => Some(MutantOrder {
                number: switch.number,
                class: switch.class,
                blocks: switch.blocks,
                overlay: switch.overlay.as_deref().map(&mut place_of).transpose()?,
                outside_tests: switch.outside_tests.into(),
            }),
            None => None,
        };
        let observer = request.observer.zip(suite.as_deref());
        self.conversation.say(&Command::Run(Box::new(Run {
            classes: classes_of(request, &testbed.classes),
            tests: request.tests.iter().map(Into::into).collect(),
            left_out: request.left_out,
            overlays,
            blocks: request.blocks,
            mutant,
            observer: observer.map(|(observer, suite)| Observer { suite, ..observer }),
            search: request.search,
            report: request.report,
            trust,
            is_restored: request.isolation == Isolation::Restored,
            keeps_order: request.keeps_order,
            tracks_state: request.tracks_state,
            traces: request.traces,
            has_hung: request.has_hung,
            stops_at_failure: request.stops_at_failure,
        })))
    }
}

impl Loading {
    fn has_suite(&self, suite: u64) -> bool {
        self.suite.as_ref().is_some_and(|(own, _)| *own == suite)
    }
}

impl Pool {
    pub fn new(jobs: usize) -> Self {
        Self {
            idle: Mutex::default(),
            capacity: jobs * IDLE_JVMS_PER_JOB,
            roles: Roles::default(),
        }
    }

    /// One that has had the same suite, or else the same subject, has those classes ready.
    pub(super) fn take(&self, jvms: Jvms) -> Result<Option<TestJvm>> {
        let setup = jvms.testbed.setup(jvms.jvm)?;
        let sharing = &jvms.testbed.sharing;
        let merit = |idle: &TestJvm| {
            let Classes::Loaded(loading) = &idle.classes else {
                return None;
            };
            let has_suite = loading.has_suite(sharing.suite);
            let fits = if sharing.is_kept_apart() {
                has_suite && loading.suites == 1
            } else {
                has_suite || !loading.is_marked && loading.suites < SUITES_PER_JVM
            };
            let merit = (has_suite, loading.inbox.has_subject(&sharing.subject));
            (fits && loading.kind == setup.kind).then_some(merit)
        };
        let mut idle = self.idle.lock().unwrap();
        let merits = idle.iter().map(merit).enumerate();
        let best = merits
            .filter_map(|(index, merit)| Some((merit?, index)))
            .max();
        let Some(mut taken) = best.map(|(_, index)| idle.remove(index)) else {
            return Ok(None);
        };
        drop(idle);
        Ok(taken.take_on(jvms, &setup)?.then_some(taken))
    }

    pub(super) fn put(&self, jvm: TestJvm) {
        if matches!(&jvm.classes, Classes::Loaded(loading) if loading.is_large) {
            return;
        }
        let mut idle = self.idle.lock().unwrap();
        idle.push(jvm);
        let surplus = (idle.len() > self.capacity).then(|| idle.remove(0));
        // Ending a JVM takes a moment, in which others may use the pool.
        drop(idle);
        drop(surplus);
    }
}

fn start(java: Job) -> Result<Conversation> {
    let mut conversation = java.arg("suitelab.runner.Worker").converse()?;
    match conversation.hear(TOOL_DEADLINE)? {
        Heard::Message(Event::Ready) => Ok(conversation),
        Heard::Message(_) | Heard::Silence => bail!("the JVM for tests did not start"),
        Heard::End => {
            let finished = conversation.finish()?;
            refuse_if_signalled(&finished)?;
            bail!(
                "the JVM for tests did not start ({}):\n{}\nhint: check `limits` and `jdk`",
                finished.exit,
                finished.last_lines(10)
            )
        }
    }
}

/// With the class of a mutant that is not woven.
fn overlays_of(request: &Request) -> Vec<PathBuf> {
    let of_the_mutant = request.mutant.and_then(|switch| switch.overlay.as_ref());
    of_the_mutant
        .into_iter()
        .chain(request.overlays)
        .cloned()
        .collect()
}

/// How long the JVM may be silent. Where tests have allowances, it stops them itself long before.
fn patience(test_timeout: Duration, request: &Request) -> Duration {
    if request.report == Report::Verdicts && request.isolation != Isolation::Jvm {
        return test_timeout.min(PATIENCE_WITH_CHECKS);
    }
    let longest = request.tests.iter().map(|test| test.allowance.time).max();
    test_timeout + longest.unwrap_or_default()
}

/// The test classes that hold the request's tests.
fn classes_of<'a>(request: &Request, all: &'a [String]) -> Vec<&'a str> {
    let all = all.iter().map(String::as_str);
    let holds_one = |class: &&str| request.tests.iter().any(|test| is_within(test.name, class));
    let classes: Vec<_> = all.clone().filter(holds_one).collect();
    // A `@RunWith(Suite.class)` holds the tests of classes with other names.
    let is_held = |test: &super::Test| classes.iter().any(|class| is_within(test.name, class));
    let needs_all = request.report == Report::Verdicts || request.search.is_some();
    if needs_all || !request.tests.iter().all(is_held) {
        return all.collect();
    }
    classes
}
