//! Runs a Randoop jar that the user names. As with EvoSuite, success is a suite with a test in it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};

use super::search::{Effort, Generated};
use crate::{
    base::{
        failure::{Cause, Failure},
        process::{Exit, Milestone},
        store::files,
        text,
    },
    java::{
        self,
        symbols::{Container, split_name},
    },
    services::jvm::{
        Jvm, confined::Needs, java_file::JavaFile, join, refuse_if_signalled,
        suite_files::SuiteFiles, target::Target,
    },
};

const MAIN: &str = "randoop.main.Main";
const OVERHEAD: Duration = Duration::from_secs(480);
/// The last line that Randoop prints before it generates, and the first after.
const SEARCH_STARTS: &str = "PUBLIC MEMBERS=";
const SEARCH_ENDS: &str = "Normal method executions:";

pub struct Randoop {
    jar: PathBuf,
    pub sha256: String,
}

impl Randoop {
    pub fn at(jar: &Path) -> Result<Self> {
        ensure!(
            Container::open(jar)?.class(MAIN)?.is_some(),
            "{} is not Randoop\nhint: name randoop-all-<version>.jar",
            jar.display()
        );
        Ok(Self {
            jar: jar.to_owned(),
            sha256: files::digest_path(jar)?,
        })
    }

    /// Returns the result and the log.
    pub fn generate(
        &self,
        jvm: &Jvm,
        target: &Target,
        seconds: u64,
        flags: &[String],
        seed: u64,
    ) -> Result<(Generated, String)> {
        let _cores = jvm.home.share_cores()?;
        let scratch = jvm.home.scratch()?;
        let package = Some(split_name(&target.class).0).filter(|package| !package.is_empty());
        let class_path = &[target.class_path.clone(), vec![self.jar.clone()]].concat();
        let finished = jvm
            .confined_java(
                scratch.path(),
                &Needs {
                    class_path,
                    time_zone: &target.time_zone,
                    evosuite_agent: false,
                },
            )?
            .args(["-cp", &join(class_path)?, MAIN, "gentests"])
            .args([
                format!("--testclass={}", target.class),
                format!("--time-limit={seconds}"),
                format!("--randomseed={seed}"),
            ])
            // It compiles each test with the JDK's own tools, and looks for them there.
            .env("PATH", jvm.jdk()?.join("bin"))
            .args([
                "--no-error-revealing-tests=true",
                "--junit-output-dir=tests",
            ])
            .args(package.map(|package| format!("--junit-package-name={package}")))
            .args(flags)
            .deadline(OVERHEAD + Duration::from_secs(seconds))
            .watching_for(&[SEARCH_STARTS, SEARCH_ENDS])
            .run()?;
        refuse_if_signalled(&finished)?;
        let folder = scratch
            .path()
            .join("tests")
            .join(package.unwrap_or_default().replace('.', "/"));
        let neutral = |text: &str| jvm.home.without_local_paths(text, scratch.path());
        let outcome = match (finished.exit, read_suite(&folder, neutral)) {
            (Exit::Deadline, _) => Err(Failure::new(
                Cause::GenerationTimeout,
                "Randoop had not ended at its deadline",
            )),
            (_, Ok(files)) => Ok(files),
            (_, Err(why)) => {
                let detail = format!(
                    "Randoop left no suite ({}): {}",
                    why.root_cause(),
                    finished.last_lines(2)
                );
                Err(Failure::new(Cause::GenerationFailed, neutral(&detail)))
            }
        };
        let start = Milestone::find(&finished.milestones, SEARCH_STARTS);
        let end = Milestone::find(&finished.milestones, SEARCH_ENDS);
        let generated = Generated {
            outcome,
            version: None,
            algorithm: Some("RANDOOP".into()),
            statements_executed: None,
            jdk: jvm.version.clone(),
            seconds: finished.seconds,
            effort: start
                .zip(end)
                .map(|(start, end)| Effort::between(start, end, seconds as f64)),
            phases_timed_out: None,
            reruns: 0,
            heap_mb: Some(jvm.bounds.heap_mb),
        };
        Ok((generated, finished.log()))
    }
}

/// Randoop writes 500 tests to a file, and numbers the files from 0.
fn read_suite(folder: &Path, neutral: impl Fn(&str) -> String) -> Result<SuiteFiles> {
    let read = |name: String| {
        let text = neutral(&text::read(&folder.join(&name), java::MAX_BYTES)?);
        anyhow::Ok(JavaFile { name, text })
    };
    let name = |number: u32| format!("RegressionTest{number}.java");
    let mut files = SuiteFiles::single(read(name(0))?, None);
    let others = (1..)
        .map(name)
        .take_while(|name| folder.join(name).exists());
    files.companions.suites = others.map(read).collect::<Result<_>>()?;
    Ok(files)
}
