//! Compiled tests and what they need, and the confined JVM in which they run.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde_json::json;

use super::{
    Jvm,
    confined::Needs,
    frameworks::is_jar_of,
    helper::{Helper, sources},
    join,
    sharing::{FRAMEWORK_PACKAGES, Role, Setup, Sharing},
    surroundings::Surroundings,
    time_zone::TimeZone,
    working_folder::WorkingFolder,
};
use crate::{base::process::Job, services::tools::pins};

pub(super) const ON_JUNIT_4: Helper = Helper {
    sources: sources!(
        "JUnit4",
        "Engine",
        "Events",
        "Launcher",
        "Worker",
        "Channel",
        "Watch",
        "Deadlock",
        "Observe",
        "FreshLoader",
        "Loaders",
        "ClassFiles",
        "GlobalState",
        "SharedLoader",
        "EvoSuiteRuntime",
        "Wanted",
        "handover/Call",
        "handover/Callee",
        "handover/Changer",
        "handover/Digest",
        "handover/Handover",
        "handover/Observer",
        "handover/Recorder",
        "handover/Sink",
        "handover/SuiteClasses",
        "changes/Change",
        "changes/Changes",
        "changes/ContainerChanges",
        "changes/Containers",
        "changes/ExceptionChanges",
        "changes/Forgery",
        "changes/MockChanges",
        "changes/NumberChanges",
        "changes/ObjectChanges",
        "changes/TextChanges",
        "changes/ValueChanges"
    ),
    libraries: &[pins::JUNIT, pins::JACOCO_AGENT],
};
const ON_JUNIT_5: Helper = Helper {
    sources: sources!("JUnit5", "JUnit4", "Engine", "Events", "Wanted"),
    libraries: &[pins::JUNIT_5],
};

const SHARED_HEAP_MB: u64 = 192;
/// A shared JVM starts with this class alone on its class path.
const SHARED_LOADER: Helper = Helper {
    sources: sources!("SharedLoader"),
    libraries: &[],
};

#[derive(Clone, Default)]
pub struct Testbed {
    /// The test classes, by binary name.
    pub classes: Vec<String>,
    /// The tests, JUnit, the subject and its libraries: see [`Jvm::test_libraries`].
    pub class_path: Vec<PathBuf>,
    /// EvoSuite's runner would attach its agent.
    pub needs_agent: bool,
    /// Unmutated classes need no verifying, which is a tenth of a run, unless a test expects it to
    /// fail.
    pub skips_verifier: bool,
    pub uses_junit_5: bool,
    /// What the tests' own build or runtime asks of the JVM, such as `--add-opens`.
    pub jvm_options: Vec<String>,
    /// The files that the tests find by relative paths.
    pub working_folder: Option<Arc<WorkingFolder>>,
    pub time_zone: TimeZone,
    /// Set for a run that looks for values which depend on the day or the machine.
    pub surroundings: Option<&'static Surroundings>,
    /// Set if the tests may run in a JVM that other suites use before and after them.
    pub sharing: Option<Arc<Sharing>>,
}

impl Testbed {
    /// A JVM up to its main class, with the `overlays` ahead of the subject.
    pub(super) fn java(
        &self,
        jvm: &Jvm,
        overlays: &[PathBuf],
        scratch: &Path,
        with_agent: bool,
    ) -> Result<Job> {
        let class_path = self.with_launchers(jvm, &[overlays, &self.class_path].concat())?;
        let java = self
            .confined_java(jvm, &class_path, scratch, self.needs_agent && with_agent)?
            .args(["-cp", &join(&class_path)?]);
        match self.surroundings {
            Some(surroundings) => surroundings.apply(java, jvm, scratch),
            None => Ok(java),
        }
    }

    /// A JVM up to its main class, that has only the `frameworks` and is told the rest later.
    pub(super) fn shared_java(
        &self,
        jvm: &Jvm,
        frameworks: &[PathBuf],
        scratch: &Path,
    ) -> Result<Job> {
        let frameworks = self.with_launchers(jvm, frameworks)?;
        let loader = jvm.class_path_of(&SHARED_LOADER)?;
        Ok(self
            .confined_java(jvm, &[&loader[..], &frameworks].concat(), scratch, false)?
            // By default the heap starts at a share of the machine's memory, which may be large.
            .arg(format!("-Xms{}m", jvm.bounds.heap_mb.min(SHARED_HEAP_MB)))
            .arg("-Djava.system.class.loader=suitelab.SharedLoader")
            .arg(format!("-Dsuitelab.frameworks={}", join(&frameworks)?))
            .args(["-cp", &join(&loader)?]))
    }

    /// From now on these tests, and every copy of this testbed, get JVMs of their own.
    pub fn stop_sharing(&self) {
        if let Some(sharing) = &self.sharing {
            sharing.stop();
        }
    }

    /// `None` if the tests need a JVM of their own.
    pub(super) fn shared_setup(&self, jvm: &Jvm) -> Result<Option<Setup>> {
        let Some(sharing) = &self.sharing else {
            return Ok(None);
        };
        if sharing.is_stopped() || self.surroundings.is_some() {
            return Ok(None);
        }
        let class_path = Vec::from_iter(jvm.sandbox.with_linked_jars(&self.class_path));
        let mut frameworks = Vec::new();
        for entry in &class_path {
            let is_agent = |option: &String| option.contains(&*entry.to_string_lossy());
            match jvm.pool.roles.of(entry)? {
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

    pub(super) fn with_launchers(&self, jvm: &Jvm, class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut launchers = jvm.class_path_of(&ON_JUNIT_4)?;
        // These come last, since the subject may bring its own, or be one of them.
        let their_libraries = launchers.split_off(1);
        if self.uses_junit_5 {
            launchers.push(jvm.class_path_of(&ON_JUNIT_5)?.remove(0));
        }
        Ok([&launchers, class_path, &their_libraries].concat())
    }

    fn confined_java(
        &self,
        jvm: &Jvm,
        class_path: &[PathBuf],
        scratch: &Path,
        evosuite_agent: bool,
    ) -> Result<Job> {
        if let Some(folder) = &self.working_folder {
            folder.copy_to(scratch)?;
        }
        // Mockito would attach this agent through the machine's /tmp, which confinement denies.
        let mockito = self
            .class_path
            .iter()
            .find(|entry| is_jar_of(entry, "byte-buddy-agent"));
        Ok(jvm
            .confined_java(
                scratch,
                &Needs {
                    class_path,
                    time_zone: &self.time_zone,
                    evosuite_agent,
                },
            )?
            .args(jvm.bounds.enable_assertions.then_some("-ea"))
            .args(&self.jvm_options)
            .args(mockito.map(|jar| format!("-javaagent:{}", jar.display())))
            // A hot exception would otherwise lose its stack trace, which EvoSuite's tests assert
            // on.
            .args([
                "-XX:-OmitStackTraceInFastThrow",
                "-Djacoco-agent.output=none",
            ])
            .arg(format!("-Dsuitelab.junit5={}", self.uses_junit_5))
            .arg(format!(
                "-Dsuitelab.shared={}",
                FRAMEWORK_PACKAGES.join(",")
            )))
    }
}
