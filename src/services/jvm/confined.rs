//! The JVMs that run a subject's code or a suite: how they are bounded, and what they may read.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use super::{
    Jvm, TOOL_DEADLINE, harness::Part, join, time_zone::TimeZone, tools::mutators::Mutators,
    working_folder::WorkingFolder,
};
use crate::{
    base::{
        process::{Confinement, Finished, Job},
        store::files,
    },
    java::symbols::Container,
};

const EVOSUITE_AGENT: Part = Part {
    name: "suitelab.agents.Agent",
    sources: &["suitelab/agents/Agent"],
    libraries: &[],
};
const OPENED_PACKAGES: [&str; 6] = [
    "java.base/java.io",
    "java.base/java.lang",
    "java.base/java.net",
    "java.base/java.text",
    "java.base/java.util",
    "java.desktop/java.awt",
];
/// What a JVM needs beside its heap: code, classes and thread stacks.
const NATIVE_MEMORY_MB: u64 = 2048;

/// How tests are run and mutants are made, throughout one run of suitelab.
#[derive(Clone, Serialize)]
pub struct Bounds {
    pub heap_mb: u64,
    pub test_timeout: Duration,
    /// The user's own files and folders that tests may read. Keys hold their content, not these
    /// paths.
    #[serde(skip)]
    pub readable: Vec<PathBuf>,
    /// The folder of which each run of a test sees a copy. Keys hold its content too.
    #[serde(skip)]
    pub working_folder: Option<Arc<WorkingFolder>>,
    /// Whether Java's `assert` is on.
    pub enable_assertions: bool,
    /// Only the keys of mutants hold these.
    #[serde(skip)]
    pub mutators: Mutators,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            heap_mb: 2048,
            test_timeout: Duration::from_secs(60),
            readable: Vec::new(),
            working_folder: None,
            enable_assertions: true,
            mutators: Mutators::default(),
        }
    }
}

/// What all confined JVMs of one run share.
pub(super) struct Sandbox {
    confinement: Confinement,
    readable_digest: String,
    /// For each jar, the jars that its manifest adds to the class path.
    linked_jars: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
}

/// What one confined JVM runs on.
pub(super) struct Needs<'a> {
    /// Every jar and folder from which it may load classes.
    pub class_path: &'a [PathBuf],
    pub time_zone: &'a TimeZone,
    /// Readies EvoSuite's runtime, which must be on the class path.
    pub evosuite_agent: bool,
}

impl Sandbox {
    pub fn new(bounds: &Bounds) -> Result<Self> {
        Ok(Self {
            confinement: Confinement::wanted()?,
            readable_digest: files::digest_paths(&bounds.readable)
                .context("what tests may read")?,
            linked_jars: Mutex::default(),
        })
    }

    pub fn with_linked_jars(&self, class_path: &[PathBuf]) -> IndexSet<PathBuf> {
        let mut known = self.linked_jars.lock().unwrap();
        let mut entries: IndexSet<_> = class_path.iter().cloned().collect();
        let mut next = 0;
        while let Some(entry) = entries.get_index(next).cloned() {
            // A jar that cannot be opened links to nothing; the JVM passes over it too.
            let linked = known
                .entry(entry)
                .or_insert_with_key(|jar| jars_linked_from(jar).unwrap_or_default());
            entries.extend(linked.iter().cloned());
            next += 1;
        }
        entries
    }
}

/// In the key of a step, a JVM is all that can change what the code in it does.
impl Serialize for Jvm {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sandbox = &self.sandbox;
        let readable = &sandbox.readable_digest;
        (&self.version, &self.bounds, sandbox.confinement, readable).serialize(serializer)
    }
}

impl Jvm {
    pub fn confinement(&self) -> Confinement {
        self.sandbox.confinement
    }

    /// What EvoSuite's runtime needs of a JDK that has modules, and that no longer lets a sandbox
    /// start.
    pub(super) fn evosuite_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        if self.release() > 11 {
            let open = |package| format!("--add-opens={package}=ALL-UNNAMED");
            options.extend(OPENED_PACKAGES.map(open));
        }
        if (18..24).contains(&self.release()) {
            options.push("-Djava.security.manager=allow".into());
        }
        options
    }

    /// Runs a program of a subject's, which may write only to `scratch`. `words` are its options,
    /// its class and its arguments.
    pub fn run_program(
        &self,
        scratch: &Path,
        class_path: &[PathBuf],
        words: &[String],
    ) -> Result<Finished> {
        let _slot = self.slots.take();
        let needs = Needs {
            class_path,
            time_zone: &TimeZone::default(),
            evosuite_agent: false,
        };
        self.confined_java(scratch, &needs)?
            .args(["-cp", &join(class_path)?])
            .args(words)
            .deadline(TOOL_DEADLINE)
            .run()
    }

    pub(super) fn confined_java(&self, scratch: &Path, needs: &Needs) -> Result<Job> {
        let mut options = String::new();
        if needs.evosuite_agent {
            self.write_agent(&EVOSUITE_AGENT, &scratch.join("agent.jar"))?;
            // A search runs in a second JVM, which gets only these.
            options = format!("-javaagent:agent.jar {}", self.evosuite_options().join(" "));
        }
        self.java(scratch, options.trim_end())?
            .arg(format!("-Xmx{}m", self.bounds.heap_mb))
            .env("TZ", &needs.time_zone.0)
            .reading([self.installation()?])
            .reading(jdk_settings())
            .reading(self.sandbox.with_linked_jars(needs.class_path))
            .reading(&self.bounds.readable)
            .confined(
                self.sandbox.confinement,
                self.bounds.heap_mb + NATIVE_MEMORY_MB,
            )
    }
}

/// The `Class-Path` of a jar's manifest. Folders are left out, or a jar could name the user's home.
fn jars_linked_from(jar: &Path) -> Option<Vec<PathBuf>> {
    if !jar.is_file() {
        return None;
    }
    let linked = Container::open(jar)
        .ok()?
        .manifest_attribute("Class-Path")
        .ok()??;
    let paths = linked
        .split_whitespace()
        .map(|name| jar.with_file_name(name.trim_start_matches("file:")));
    let jars = paths.filter_map(|path| path.canonicalize().ok());
    Some(
        jars.filter(|path| {
            path.is_file() && path.extension().is_some_and(|ending| ending == "jar")
        })
        .collect(),
    )
}

/// A distribution's JDK links to settings in folders such as /etc/java-17-openjdk.
fn jdk_settings() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"java"))
        .map(|entry| entry.path())
}
