//! Which suites may use one JVM, one after another. Starting a JVM, and warming JUnit and
//! EvoSuite's runtime in it, takes far longer than most suites run.
//!
//! A shared JVM has only the test frameworks on its class path. It gets a copy of everything else,
//! which it loads anew for each run, so its tests can read no more than in a JVM of their own.
//!
//! Invariant: in a JVM that another suite has used, a test makes only calls that are known to leave
//! nothing behind (`Effects.java`). Any other call is refused before it is made.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use anyhow::Result;
use serde_json::Value;

use crate::java::symbols::Container;

/// These are slow to load and hold no state of the subject's, so a JVM loads them once.
pub const FRAMEWORK_PACKAGES: [&str; 12] = [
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

/// What the pool of JVMs knows of a suite beside its class path.
pub struct Sharing {
    /// No other suite has this number.
    pub suite: u64,
    /// A hash of the subject and its libraries.
    pub subject: String,
    /// The settings of EvoSuite's runner as the suite writes them. Its runtime reads them once.
    pub runner_settings: Vec<String>,
    is_kept_apart: AtomicBool,
}

/// How a JVM that loads a suite by itself is started.
pub struct Setup {
    /// The entries of the class path that such a JVM loads once.
    pub frameworks: Vec<PathBuf>,
    /// The whole class path, with the jars that manifests add to it.
    pub class_path: Vec<PathBuf>,
    /// Suites for which it is equal can use the same JVM.
    pub kind: Value,
    /// Whether a jar is [`Role::Guarded`].
    pub has_guarded_jar: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Framework,
    /// The subject, one of its libraries, or the suite.
    Own,
    /// A signed or sealed jar, whose rules only the JVM's own class loader enforces.
    Guarded,
}

/// The role of each jar that has been looked at.
#[derive(Default)]
pub struct Roles(Mutex<HashMap<PathBuf, Role>>);

impl Sharing {
    /// Each of the `sources` starts at the annotation with the settings of EvoSuite's runner.
    pub fn new<'a>(subject: &str, sources: impl Iterator<Item = &'a str>) -> Self {
        static SUITES: AtomicU64 = AtomicU64::new(0);
        let settings_in =
            |source: &'a str| Some(source.split(')').next()?.split_whitespace().collect());
        let mut runner_settings: Vec<_> = sources.filter_map(settings_in).collect();
        runner_settings.dedup();
        Self {
            suite: SUITES.fetch_add(1, Ordering::Relaxed),
            subject: subject.to_owned(),
            runner_settings,
            is_kept_apart: AtomicBool::new(false),
        }
    }

    /// From now on the suite gets only JVMs that no other has used.
    pub(super) fn keep_apart(&self) {
        self.is_kept_apart.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_kept_apart(&self) -> bool {
        self.is_kept_apart.load(Ordering::Relaxed)
    }
}

impl Roles {
    pub fn of(&self, entry: &Path) -> Result<Role> {
        if entry.is_dir() {
            return Ok(role_of_folder(entry));
        }
        if let Some(&role) = self.0.lock().unwrap().get(entry) {
            return Ok(role);
        }
        // The JVM passes over an entry that is no jar, such as a POM.
        let role = Container::open(entry).map_or(Ok(Role::Own), role_of_jar)?;
        let mut roles = self.0.lock().unwrap();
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
