//! Runs Gradle with a script that has it compile a project and describe its modules.

use std::path::Path;

use anyhow::Result;

use super::build_tool::{self, DEADLINE, Depth};
use crate::{
    base::{
        process::{Finished, Job},
        store::files,
        terminal,
    },
    services::{
        jvm::{Jvm, refuse_if_signalled},
        tools::{self, pins},
    },
};

const SCRIPT: &str = include_str!("../../../harness/src/main/resources/describe-modules.gradle");
const TASK: &str = "suitelabDescribe";
/// The script reads projects while tasks run, and needs all of them configured.
const SWITCHED_OFF: [&str; 4] = [
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.configureondemand=false",
];

#[derive(Clone, Copy)]
pub enum Launcher<'a> {
    /// A project's `gradlew`.
    Wrapper(&'a Path),
    Managed(&'static pins::Gradle),
}

impl Jvm {
    /// Compiles the project in `folder`, those below it, and what they need. Each module is
    /// described in the file `description`. Gradle may use the `toolchain` beside its own JDK.
    pub fn describe_gradle_build(
        &self,
        launcher: Launcher,
        folder: &Path,
        toolchain: &Self,
        (description, depth): (&Path, Depth),
    ) -> Result<Finished> {
        let program = match launcher {
            Launcher::Wrapper(script) => script.to_owned(),
            Launcher::Managed(gradle) => {
                tools::install_program(&self.home, &gradle.program)?.join("bin/gradle")
            }
        };
        let scratch = self.home.scratch()?;
        let script = scratch.path().join("suitelab.gradle");
        files::write(&script, SCRIPT)?;
        let own_options = std::env::var("GRADLE_OPTS").unwrap_or_default();
        let mut trust = None;
        if !own_options.contains("trustStore=") {
            trust = Some(format!(
                "-Djavax.net.ssl.trustStore={}",
                self.trust_store()?.display()
            ));
        }
        let quoted_trust = shlex::try_join(trust.as_deref())?;
        let _spinner = terminal::spinner(&format!("Gradle is preparing {}", folder.display()));
        // Through a shell, since a wrapper often comes without its permission to run.
        let finished = Job::new("/bin/bash", folder)
            .inherit_all()
            .env("JAVA_HOME", self.jdk()?)
            .env("LC_ALL", "C.UTF-8")
            .env("GRADLE_OPTS", format!("{quoted_trust} {own_options}"))
            .arg(program)
            .args([
                "--no-daemon",
                "--console=plain",
                "--continue",
                "--init-script",
            ])
            .arg(script)
            .args(trust)
            .args(SWITCHED_OFF)
            .arg(format!(
                "-Porg.gradle.java.installations.paths={}",
                toolchain.jdk()?.display()
            ))
            .arg(format!("-Dsuitelab.description={}", description.display()))
            .args(match depth {
                Depth::Settings => &["help"][..],
                Depth::Classes => &[TASK],
                Depth::Tests => &[TASK, "testClasses"],
            })
            .deadline(DEADLINE)
            .run()?;
        refuse_if_signalled(&finished)?;
        Ok(finished)
    }
}

/// Whether the wrapper failed before Gradle started, as when it cannot download it.
pub fn wrapper_failed(finished: &Finished) -> bool {
    let signs = ["org.gradle.wrapper.", "gradle-wrapper.jar"];
    !finished.succeeded()
        && !finished.output.contains("FAILURE:")
        && signs.iter().any(|sign| finished.output.contains(sign))
}

pub fn require_built(finished: &Finished, name: &str) -> Result<()> {
    if finished.succeeded() {
        return Ok(());
    }
    let lines = || finished.output.lines();
    let explanation = lines()
        .skip_while(|line| !line.starts_with("* What went wrong"))
        .skip(1)
        .take_while(|line| !line.starts_with("* Try"));
    let mut errors: Vec<_> = lines()
        .filter(|line| line.contains(": error: "))
        .take(3)
        .collect();
    errors.extend(explanation.filter(|line| !line.trim().is_empty()));
    let hint = "`gradle classes` must pass in the project";
    Err(build_tool::failure(
        &format!("Gradle cannot prepare {name}"),
        &errors,
        finished,
        hint,
    ))
}
