//! Compiled tests and what they need, and the confined JVM in which they run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{
    Jvm,
    confined::Needs,
    helper::{Helper, sources},
    join,
    surroundings::Surroundings,
    time_zone::TimeZone,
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
        "Observe",
        "FreshLoader",
        "EvoSuiteRuntime"
    ),
    libraries: &[pins::JUNIT, pins::JACOCO_AGENT],
};
const ON_JUNIT_5: Helper = Helper {
    sources: sources!("JUnit5", "JUnit4", "Engine", "Events"),
    libraries: &[pins::JUNIT_5],
};
/// Folders into which a project's tests expect to write.
const BUILD_FOLDERS: [&str; 2] = ["target", "build"];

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
    /// A project whose files the tests read by relative paths.
    pub project: Option<PathBuf>,
    pub time_zone: TimeZone,
    /// Set for a run that looks for values which depend on the day or the machine.
    pub surroundings: Option<&'static Surroundings>,
}

impl Jvm {
    /// A subject's class path with JUnit around it. Our JUnit wins, since the launcher is built for
    /// it; the subject's Hamcrest wins, since ours is the oldest.
    pub fn test_libraries(&self, subject: &[PathBuf], uses_junit_5: bool) -> Result<Vec<PathBuf>> {
        let own_hamcrest = subject.iter().filter(|entry| is_jar_of(entry, "hamcrest"));
        let junit = [&pins::JUNIT, &pins::HAMCREST]
            .into_iter()
            .chain(uses_junit_5.then_some(&pins::JUNIT_5));
        let junit = junit
            .map(|jar| self.pinned_jar(jar))
            .collect::<Result<Vec<_>>>()?;
        Ok(own_hamcrest.chain(&junit).chain(subject).cloned().collect())
    }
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
        let launchers = jvm.class_path_of(&ON_JUNIT_4)?;
        let junit_5 = self
            .uses_junit_5
            .then(|| jvm.class_path_of(&ON_JUNIT_5))
            .transpose()?
            .unwrap_or_default();
        let class_path = [
            &launchers,
            junit_5.get(..1).unwrap_or_default(),
            overlays,
            &self.class_path,
        ]
        .concat();
        if let Some(project) = &self.project {
            mirror(project, scratch)?;
        }
        // Mockito would attach this agent through the machine's /tmp, which confinement denies.
        let mockito = self
            .class_path
            .iter()
            .find(|entry| is_jar_of(entry, "byte-buddy-agent"));
        let evosuite_agent = self.needs_agent && with_agent;
        let java = jvm
            .confined_java(
                scratch,
                &Needs {
                    class_path: &class_path,
                    time_zone: &self.time_zone,
                    evosuite_agent,
                },
            )?
            .reading(&self.project)
            .args(mockito.map(|jar| format!("-javaagent:{}", jar.display())))
            // A hot exception would otherwise lose its stack trace, which EvoSuite's tests assert
            // on.
            .args([
                "-XX:-OmitStackTraceInFastThrow",
                "-Djacoco-agent.output=none",
            ])
            .arg(format!("-Dsuitelab.junit5={}", self.uses_junit_5))
            .args(["-cp", &join(&class_path)?]);
        match self.surroundings {
            Some(surroundings) => surroundings.apply(java, jvm, scratch),
            None => Ok(java),
        }
    }
}

fn is_jar_of(entry: &Path, library: &str) -> bool {
    entry
        .file_name()
        .and_then(|name| name.to_str())
        .is_some_and(|name| name.contains(library) && name.ends_with(".jar"))
}

/// Links the project's files into a scratch folder, where tests can read them and write beside
/// them.
fn mirror(project: &Path, scratch: &Path) -> Result<()> {
    for entry in fs::read_dir(project)? {
        let (from, to) = entry.map(|entry| (entry.path(), scratch.join(entry.file_name())))?;
        if from.is_dir() && BUILD_FOLDERS.iter().any(|name| from.ends_with(name)) {
            fs::create_dir_all(&to)?;
            mirror(&from, &to)?;
        } else if !to.exists() && !from.ends_with("tmp") {
            std::os::unix::fs::symlink(from, to)?;
        }
    }
    Ok(())
}
