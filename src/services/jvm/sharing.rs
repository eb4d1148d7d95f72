//! Which suites may use one JVM, one after another. Starting a JVM, and warming JUnit and
//! EvoSuite's runtime in it, takes far longer than most suites run.
//!
//! A shared JVM has only the test frameworks on its class path. It gets a copy of everything else,
//! which it loads anew for each run, so its tests can read no more than in a JVM of their own.
//!
//! Invariant: on unchanged code only a pass counts in a shared JVM. A test that fails there is run
//! again in a JVM that no other suite has used.

pub(super) mod inbox;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Jvm, test_jvm::TestJvm, testbed::Testbed};
use crate::java::symbols::Container;

/// These are slow to load and hold no state of the subject's, so a JVM loads them once.
pub(super) const FRAMEWORK_PACKAGES: [&str; 12] = [
    "suitelab.",
    "org.junit.",
    "junit.",
    "org.opentest4j.",
    "org.apiguardian.",
    "org.hamcrest.",
    "org.assertj.",
    "org.evosuite.",
    "org.jacoco.",
    "org.mockito.",
    "net.bytebuddy.",
    "org.objenesis.",
];
/// A framework reads these files once for as long as its JVM lives.
const FRAMEWORK_SETTINGS: [&str; 3] = [
    "mockito-extensions/",
    "junit-platform.properties",
    "META-INF/services/org.junit.",
];
/// A job often goes back and forth between a suite on EvoSuite's runner and a plain one.
const IDLE_JVMS_PER_JOB: usize = 2;

/// What a [`Testbed`] that may share a JVM knows beside its class path.
pub struct Sharing {
    /// A hash of the subject and its libraries.
    pub(super) subject: String,
    /// The settings of EvoSuite's runner as the suite writes them. Its runtime reads them once.
    runner_settings: Vec<String>,
    has_failed: AtomicBool,
}

/// How a shared JVM for one suite is started.
pub(super) struct Setup {
    /// The entries of the class path that such a JVM loads once.
    pub frameworks: Vec<PathBuf>,
    /// The whole class path, with the jars that manifests add to it.
    pub class_path: Vec<PathBuf>,
    /// Suites for which it is equal can use the same JVM.
    pub kind: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Framework,
    /// The subject, one of its libraries, or the suite.
    Own,
    /// A signed or sealed jar, whose rules only the JVM's own class loader enforces.
    Guarded,
}

/// The shared JVMs that no suite is using, with the longest idle first.
pub(super) struct Pool {
    idle: Mutex<Vec<(Value, TestJvm)>>,
    capacity: usize,
    roles_of_jars: Mutex<HashMap<PathBuf, Role>>,
}

impl Sharing {
    /// `sources` are the texts of the suite's files.
    pub(super) fn new<'a>(subject: &str, sources: impl Iterator<Item = &'a str>) -> Self {
        let settings_in = |source: &'a str| {
            let (_, rest) = source.split_once("@EvoRunnerParameters")?;
            Some(rest.split(')').next()?.split_whitespace().collect())
        };
        let mut runner_settings: Vec<_> = sources.filter_map(settings_in).collect();
        runner_settings.dedup();
        Self {
            subject: subject.to_owned(),
            runner_settings,
            has_failed: AtomicBool::new(false),
        }
    }
}

impl Testbed {
    /// From now on these tests, and every copy of this testbed, get JVMs of their own.
    pub fn stop_sharing(&self) {
        if let Some(sharing) = &self.sharing {
            sharing.has_failed.store(true, Ordering::Relaxed);
        }
    }

    /// `None` if the tests need a JVM of their own.
    pub(super) fn shared_setup(&self, jvm: &Jvm) -> Result<Option<Setup>> {
        let Some(sharing) = &self.sharing else {
            return Ok(None);
        };
        if sharing.has_failed.load(Ordering::Relaxed) || self.surroundings.is_some() {
            return Ok(None);
        }
        let class_path = Vec::from_iter(jvm.sandbox.with_linked_jars(&self.class_path));
        let mut frameworks = Vec::new();
        for entry in &class_path {
            let is_agent = |option: &String| option.contains(&*entry.to_string_lossy());
            match jvm.pool.role_of(entry)? {
                Role::Guarded => return Ok(None),
                Role::Own if !self.jvm_options.iter().any(is_agent) => {}
                Role::Own | Role::Framework => frameworks.push(entry.clone()),
            }
        }
        let kind = json!([
            jvm.version,
            frameworks,
            sharing.runner_settings,
            self.uses_junit_5,
            self.jvm_options,
            self.working_folder.as_ref().map(|folder| &folder.digest),
            self.time_zone,
        ]);
        Ok(Some(Setup {
            frameworks,
            class_path,
            kind,
        }))
    }
}

impl Pool {
    pub fn new(jobs: usize) -> Self {
        Self {
            idle: Mutex::default(),
            capacity: jobs * IDLE_JVMS_PER_JOB,
            roles_of_jars: Mutex::default(),
        }
    }

    /// One that has had the same subject goes first, since it has that subject's classes ready.
    pub fn take(&self, kind: &Value, subject: &str) -> Option<TestJvm> {
        let mut idle = self.idle.lock().unwrap();
        let fitting = (0..idle.len()).filter(|&index| idle[index].0 == *kind);
        let best = fitting.max_by_key(|&index| idle[index].1.has_subject(subject))?;
        Some(idle.remove(best).1)
    }

    pub fn put(&self, kind: Value, jvm: TestJvm) {
        let mut idle = self.idle.lock().unwrap();
        idle.push((kind, jvm));
        let surplus = (idle.len() > self.capacity).then(|| idle.remove(0));
        // Ending a JVM takes a moment, in which others may use the pool.
        drop(idle);
        drop(surplus);
    }

    fn role_of(&self, entry: &Path) -> Result<Role> {
        if entry.is_dir() {
            return Ok(role_of_folder(entry));
        }
        if let Some(&role) = self.roles_of_jars.lock().unwrap().get(entry) {
            return Ok(role);
        }
        // The JVM passes over an entry that is no jar, such as a POM.
        let role = Container::open(entry).map_or(Ok(Role::Own), role_of_jar)?;
        let mut roles = self.roles_of_jars.lock().unwrap();
        roles.insert(entry.to_owned(), role);
        Ok(role)
    }
}

/// How the names of a framework's files begin.
fn framework_paths() -> impl Iterator<Item = String> {
    let packages = FRAMEWORK_PACKAGES.map(|package| package.replace('.', "/"));
    packages
        .into_iter()
        .chain(FRAMEWORK_SETTINGS.map(String::from))
}

fn role_of_folder(folder: &Path) -> Role {
    let holds = |start: String| {
        let pattern = format!(
            "{}/{start}*",
            glob::Pattern::escape(&folder.to_string_lossy())
        );
        glob::glob(&pattern).is_ok_and(|mut found| found.next().is_some())
    };
    if framework_paths().any(holds) {
        Role::Framework
    } else {
        Role::Own
    }
}

fn role_of_jar(mut jar: Container) -> Result<Role> {
    let names = jar.file_names()?;
    let holds = |start: String| names.iter().any(|name| name.starts_with(&start));
    let is_signature = |name: &String| name.starts_with("META-INF/") && name.ends_with(".SF");
    Ok(if framework_paths().any(holds) {
        Role::Framework
    } else if names.iter().any(is_signature) || jar.manifest_attribute("Sealed")?.is_some() {
        Role::Guarded
    } else {
        Role::Own
    })
}
