//! One running `Worker.java`: how it starts, and how it passes from one suite to the next.

use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Result, bail};
use serde_json::Value;
use tempfile::TempDir;

use super::{
    Jvm, TOOL_DEADLINE, join, refuse_if_signalled,
    sharing::{Roles, Setup, inbox::Inbox},
    testbed::Testbed,
    working_folder::View,
};
use crate::base::process::{Conversation, Heard, Job};

/// A JVM keeps the jars of each suite open, so it is replaced after so many.
const SUITES_PER_JVM: usize = 200;
/// A job often goes back and forth between a suite on EvoSuite's runner and a plain one.
const IDLE_JVMS_PER_JOB: usize = 2;
/// How long a JVM may take to pass from one suite to another.
const HANDOVER_DEADLINE: Duration = Duration::from_secs(20);

pub(super) struct TestJvm {
    pub conversation: Conversation,
    /// The overlays of the last run.
    pub overlays: Vec<PathBuf>,
    pub view: View,
    shared: Option<Shared>,
    _scratch: TempDir,
}

struct Shared {
    kind: Value,
    inbox: Inbox,
    suites: usize,
}

/// The shared JVMs that no suite is using, with the longest idle first.
pub(super) struct Pool {
    idle: Mutex<Vec<(Value, TestJvm)>>,
    capacity: usize,
    pub roles: Roles,
}

impl TestJvm {
    /// A JVM for this suite alone, which loads it anew for each run. `readable` holds every overlay.
    pub fn own(jvm: &Jvm, testbed: &Testbed, readable: &[PathBuf]) -> Result<Self> {
        let scratch = jvm.home.scratch()?;
        let java = testbed.java(jvm, &[], scratch.path(), false)?;
        Self::start(java.reading(readable), "warm", testbed, scratch)
    }

    /// A JVM in which the suite loads as it always does.
    pub fn as_is(jvm: &Jvm, testbed: &Testbed, overlays: &[PathBuf]) -> Result<Self> {
        let scratch = jvm.home.scratch()?;
        let java = testbed.java(jvm, overlays, scratch.path(), true)?;
        Self::start(java, "as-is", testbed, scratch)
    }

    /// An idle JVM that fits, or else a new one that later suites can use. `None` if this suite
    /// cannot share one.
    pub fn shared(jvm: &Jvm, testbed: &Testbed) -> Result<Option<Self>> {
        let (Some(setup), Some(sharing)) = (testbed.shared_setup(jvm)?, &testbed.sharing) else {
            return Ok(None);
        };
        let idle = jvm.pool.take(&setup.kind, &sharing.subject);
        let Some(mut shared) = idle.or_else(|| Self::start_shared(jvm, testbed, &setup).ok())
        else {
            // A JVM of its own either starts, or says why it does not.
            testbed.stop_sharing();
            return Ok(None);
        };
        let is_ready = shared.take_on(jvm, testbed, &setup, &sharing.subject)?;
        Ok(is_ready.then_some(shared))
    }

    fn start_shared(jvm: &Jvm, testbed: &Testbed, setup: &Setup) -> Result<Self> {
        let scratch = jvm.home.scratch()?;
        let inbox = Inbox::new(jvm.home.scratch()?);
        let java = testbed.shared_java(jvm, &setup.frameworks, scratch.path())?;
        let mut started = Self::start(java.reading([inbox.path()]), "warm", testbed, scratch)?;
        started.shared = Some(Shared {
            kind: setup.kind.clone(),
            inbox,
            suites: 0,
        });
        Ok(started)
    }

    fn start(java: Job, mode: &str, testbed: &Testbed, scratch: TempDir) -> Result<Self> {
        // By default the first few megabytes of classes each set off a full collection.
        let java = java.arg("-XX:MetaspaceSize=128m");
        let mut conversation = java.args(["suitelab.Worker", mode]).converse()?;
        match conversation.hear(TOOL_DEADLINE)? {
            Heard::Line(_) => Ok(Self {
                conversation,
                overlays: Vec::new(),
                view: View::of(scratch.path(), testbed.working_folder.clone()),
                shared: None,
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

    /// Gives a shared JVM a suite's class path. Returns false if it no longer answers.
    fn take_on(
        &mut self,
        jvm: &Jvm,
        testbed: &Testbed,
        setup: &Setup,
        subject: &str,
    ) -> Result<bool> {
        let shared = self.shared.as_mut().expect("it came from the pool");
        let is_same_subject = shared.inbox.has_subject(subject);
        shared.inbox.prepare_for(subject)?;
        shared.suites += 1;
        let mut class_path = Vec::new();
        for entry in &setup.class_path {
            if setup.frameworks.contains(entry) {
                class_path.push(entry.clone());
            } else {
                class_path.push(shared.inbox.copy_of(entry)?);
            }
        }
        let class_path = join(&testbed.with_launchers(jvm, &class_path)?)?;
        let subject = if is_same_subject { "same" } else { "other" };
        Ok(self.ask(&["use", &class_path, subject]).is_some())
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn has_subject(&self, subject: &str) -> bool {
        let shared = self.shared.as_ref();
        shared.is_some_and(|shared| shared.inbox.has_subject(subject))
    }

    /// Where this JVM finds a folder of classes.
    pub fn place_of(&mut self, folder: &Path) -> Result<PathBuf> {
        match &mut self.shared {
            Some(shared) => shared.inbox.copy_of(folder),
            None => Ok(folder.to_owned()),
        }
    }

    /// The same for several, as one word of a request.
    pub fn places_of(&mut self, folders: &[PathBuf]) -> Result<String> {
        let places = folders.iter().map(|folder| self.place_of(folder));
        join(&places.collect::<Result<Vec<_>>>()?)
    }

    /// Leaves a shared JVM to the next suite, if this one has left nothing behind. Any other ends.
    pub fn release(mut self, jvm: &Jvm) {
        let kind = match &self.shared {
            Some(shared) if shared.suites < SUITES_PER_JVM => shared.kind.clone(),
            _ => return,
        };
        let is_fit = self
            .ask(&["leave"])
            .is_some_and(|lines| lines == ["fit\t\t"]);
        if is_fit && self.view.restore().is_ok() && self.view.clear_temporary_files().is_ok() {
            jvm.pool.put(kind, self);
        }
    }

    /// The lines before "done"; `None` if that never comes.
    fn ask(&mut self, request: &[&str]) -> Option<Vec<String>> {
        self.ask_within(request, HANDOVER_DEADLINE)
    }

    /// The same, where no line may take longer than `patience`.
    pub fn ask_within(&mut self, request: &[&str], patience: Duration) -> Option<Vec<String>> {
        self.conversation.say(request);
        let mut lines = Vec::new();
        while let Ok(Heard::Line(line)) = self.conversation.hear(patience) {
            if line.starts_with("done\t") {
                return Some(lines);
            }
            lines.push(line);
        }
        None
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

    /// One that has had the same subject goes first, since it has that subject's classes ready.
    fn take(&self, kind: &Value, subject: &str) -> Option<TestJvm> {
        let mut idle = self.idle.lock().unwrap();
        let fitting = (0..idle.len()).filter(|&index| idle[index].0 == *kind);
        let best = fitting.max_by_key(|&index| idle[index].1.has_subject(subject))?;
        Some(idle.remove(best).1)
    }

    fn put(&self, kind: Value, jvm: TestJvm) {
        let mut idle = self.idle.lock().unwrap();
        idle.push((kind, jvm));
        let surplus = (idle.len() > self.capacity).then(|| idle.remove(0));
        // Ending a JVM takes a moment, in which others may use the pool.
        drop(idle);
        drop(surplus);
    }
}
