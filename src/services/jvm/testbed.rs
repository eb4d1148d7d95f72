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
    harness::Part,
    join,
    runner::sharing::{FRAMEWORK_PACKAGES, Role, Setup, Sharing},
    surroundings::Surroundings,
    time_zone::TimeZone,
    working_folder::WorkingFolder,
};
use crate::{base::process::Job, services::tools::pins};

pub(super) const RUNNER: Part = Part {
    name: "runner",
    sources: &[
        "suitelab/protocol/",
        "suitelab/runner/",
        "suitelab/observations/",
        "suitelab/search/",
    ],
    libraries: &[pins::JUNIT, pins::JACOCO_AGENT, pins::ASM, pins::JUNIT_5],
};
/// A JVM that loads suites by itself starts with this class alone on its class path.
const SHARED_LOADER: Part = Part {
    name: "system class loader",
    sources: &["suitelab/runner/isolation/SharedLoader"],
    libraries: &[],
};
const FIRST_HEAP_MB: u64 = 192;

#[derive(Clone)]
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
    pub sharing: Arc<Sharing>,
}

impl Testbed {
    /// Without any test classes, and with nothing unusual.
    pub fn new(subject: &str, class_path: Vec<PathBuf>) -> Self {
        Self {
            classes: Vec::new(),
            class_path,
            needs_agent: false,
            skips_verifier: false,
            uses_junit_5: false,
            jvm_options: Vec::new(),
            working_folder: None,
            time_zone: TimeZone::default(),
            surroundings: None,
            sharing: Arc::new(Sharing::new(subject, std::iter::empty())),
        }
    }

    /// A JVM up to its main class, with the `overlays` ahead of the subject.
    pub(super) fn java(&self, jvm: &Jvm, overlays: &[PathBuf], scratch: &Path) -> Result<Job> {
        let class_path = self.with_runner(jvm, &[overlays, &self.class_path].concat())?;
        let java = self.confined_java(jvm, &class_path, scratch, self.needs_agent)?;
        Ok(java.args(["-cp", &join(&class_path)?]))
    }

    /// A JVM up to its main class, that has only the `frameworks` and is told the rest later.
    pub(super) fn loading_java(
        &self,
        jvm: &Jvm,
        frameworks: &[PathBuf],
        scratch: &Path,
    ) -> Result<Job> {
        let mut frameworks = self.with_runner(jvm, frameworks)?;
        frameworks.insert(0, jvm.pinned_jar(&pins::ASM)?);
        let loader = [jvm.classes_of(&SHARED_LOADER)?];
        Ok(self
            .confined_java(jvm, &[&loader[..], &frameworks].concat(), scratch, false)?
            .arg("-Djava.system.class.loader=suitelab.runner.isolation.SharedLoader")
            .arg(format!("-Dsuitelab.frameworks={}", join(&frameworks)?))
            .args(["-cp", &join(&loader)?]))
    }

    /// Whether our own class loaders can pass for the JVM's in a check. They enforce no signature,
    /// and under EvoSuite's agent it depends on when a class loads whether it is changed.
    pub fn can_be_checked_in_a_loader(&self, jvm: &Jvm) -> Result<bool> {
        Ok(!self.needs_agent && !self.setup(jvm)?.has_guarded_jar)
    }

    pub(super) fn setup(&self, jvm: &Jvm) -> Result<Setup> {
        let class_path = Vec::from_iter(jvm.sandbox.with_linked_jars(&self.class_path));
        let mut frameworks = Vec::new();
        let mut has_guarded_jar = false;
        for entry in &class_path {
            let is_agent = |option: &String| option.contains(&*entry.to_string_lossy());
            let role = jvm.pool.roles.of(entry)?;
            has_guarded_jar |= role == Role::Guarded;
            if role == Role::Framework || self.jvm_options.iter().any(is_agent) {
                frameworks.push(entry.clone());
            }
        }
        let kind = json!([
            jvm.version,
            frameworks,
            self.sharing.runner_settings,
            self.uses_junit_5,
            self.jvm_options,
            self.working_folder.as_ref().map(|folder| &folder.digest),
            self.time_zone,
            self.surroundings,
        ]);
        Ok(Setup {
            frameworks,
            class_path,
            kind,
            has_guarded_jar,
        })
    }

    /// The runner's libraries come last, since the subject may bring its own, or be one of them.
    pub(super) fn with_runner(&self, jvm: &Jvm, class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let libraries = [
            jvm.pinned_jar(&pins::JUNIT)?,
            jvm.pinned_jar(&pins::JACOCO_AGENT)?,
        ];
        Ok([&[jvm.classes_of(&RUNNER)?], class_path, &libraries].concat())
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
        let java = jvm
            .confined_java(
                scratch,
                &Needs {
                    class_path,
                    time_zone: &self.time_zone,
                    evosuite_agent,
                },
            )?
            // By default the heap starts at a share of the machine's memory, which may be large.
            .arg(format!("-Xms{}m", jvm.bounds.heap_mb.min(FIRST_HEAP_MB)))
            // A heap that shrinks must get its pages from the system again and again.
            .arg("-XX:MaxHeapFreeRatio=100")
            // By default the first few megabytes of classes each set off a full collection.
            .arg("-XX:MetaspaceSize=128m")
            // A method with all its mutants woven in may be one.
            .arg("-XX:-DontCompileHugeMethods")
            .args(jvm.bounds.enable_assertions.then_some("-ea"))
            .args(&self.jvm_options)
            .args(mockito.map(|jar| format!("-javaagent:{}", jar.display())))
            // A hot exception would otherwise lose its stack trace, which EvoSuite's tests assert
            // on.
            .args([
                "-XX:-OmitStackTraceInFastThrow",
                "-Djacoco-agent.output=none",
                "-Djacoco-agent.sessionid=suitelab",
            ])
            .arg(format!("-Dsuitelab.junit5={}", self.uses_junit_5))
            .arg(format!(
                "-Dsuitelab.shared={}",
                FRAMEWORK_PACKAGES.join(",")
            ));
        match self.surroundings {
            Some(surroundings) => surroundings.apply(java, jvm, scratch),
            None => Ok(java),
        }
    }
}
