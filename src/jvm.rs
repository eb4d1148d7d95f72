//! Everything that runs in a JVM. Each tool has one file, which builds its arguments and reads
//! what it wrote; none trusts an exit code alone.

pub mod check;
pub mod evosuite;
mod jacoco;
pub mod javac;
mod junit;
pub mod maven;
pub mod rsm;

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    process::{Finished, Job, Slots},
    record::{Accident, Cause},
    store::{Home, Key, Store},
    symbols,
    tools::{self, pins},
};

/// These JVMs live for a second or two, so they start lean.
const SHORT_LIVED: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
/// What a JVM needs beside its heap: code, classes and thread stacks.
const NATIVE_MEMORY_MB: u64 = 2048;
const TOOL_DEADLINE: Duration = Duration::from_secs(600);

/// Bounds on the JVMs that run a subject's code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bounds {
    pub heap_mb: u64,
    pub test_timeout: Duration,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { heap_mb: 2048, test_timeout: Duration::from_secs(60) }
    }
}

pub struct Jvm {
    pub home: Arc<Home>,
    /// Such as `1.8.0_472` or `11.0.21`.
    pub version: String,
    pub slots: Slots,
    pub bounds: Bounds,
    /// `None` for the managed JDK, which is installed on first use.
    named_jdk: Option<PathBuf>,
    checked_paths: Mutex<HashMap<String, PathBuf>>,
}

/// One of our own small Java programs, compiled on first use.
struct Helper {
    class: &'static str,
    source: &'static str,
}

macro_rules! helper {
    ($class:literal) => {
        $crate::jvm::Helper {
            class: concat!("suitelab.", $class),
            source: include_str!(concat!("helpers/", $class, ".java")),
        }
    };
}
use helper;

impl Jvm {
    pub fn new(home: Arc<Home>, named_jdk: Option<PathBuf>, parallel: usize, bounds: Bounds) -> Result<Self> {
        let version = match &named_jdk {
            Some(jdk) => read_version(jdk, &home)?,
            None => pins::JDK_VERSION.to_owned(),
        };
        Ok(Self { home, version, slots: Slots::new(parallel), bounds, named_jdk, checked_paths: Mutex::default() })
    }

    /// The Java release: 8, 11 and so on.
    pub fn release(&self) -> u32 {
        let version = self.version.strip_prefix("1.").unwrap_or(&self.version);
        version.split(|c: char| !c.is_ascii_digit()).next().and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    fn jdk(&self) -> Result<PathBuf> {
        self.named_jdk.clone().map_or_else(|| tools::install_program(&self.home, &pins::JDK), Ok)
    }

    /// A JVM in a scratch folder, in which nothing depends on the user or the machine's locale.
    /// It passes `options` on to any JVM that it starts.
    fn java(&self, scratch: &Path, options: &str) -> Result<Job> {
        // The folder is named the same on every machine, since EvoSuite writes these values into its suites.
        let here = if cfg!(target_os = "linux") { "/proc/self/cwd" } else { "." };
        let options = format!(
            "-XX:-UsePerfData -Djava.awt.headless=true -Dfile.encoding=UTF-8 -Duser.language=en -Duser.country=US \
             -Duser.name=suitelab -Duser.dir={here} -Duser.home={here} -Djava.io.tmpdir={here}/tmp {options}"
        );
        fs::create_dir_all(scratch.join("tmp"))?;
        let jdk = self.jdk()?;
        Ok(Job::new(jdk.join("bin/java"), scratch)
            .env("JAVA_HOME", jdk)
            .env("JAVA_TOOL_OPTIONS", options)
            .env("LC_ALL", "C.UTF-8")
            .env("TZ", "UTC")
            .args(SHORT_LIVED))
    }

    /// A JVM for a subject's code. `with_evosuite` readies EvoSuite's runtime, which must be on its class path.
    fn confined_java(&self, scratch: &Path, with_evosuite: bool) -> Result<Job> {
        if with_evosuite {
            self.write_agent(&scratch.join("agent.jar"))?;
        }
        let job = self.java(scratch, if with_evosuite { "-javaagent:agent.jar" } else { "" })?;
        Ok(job.arg(format!("-Xmx{}m", self.bounds.heap_mb)).confined(self.bounds.heap_mb + NATIVE_MEMORY_MB))
    }

    fn write_agent(&self, path: &Path) -> Result<()> {
        const AGENT: Helper = Helper { class: "suitelab.Agent", source: include_str!("jvm/helpers/Agent.java") };
        let class_file = symbols::class_file_name(AGENT.class);
        let manifest =
            format!("Premain-Class: {}\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n", AGENT.class);
        let class = fs::read(self.compiled(&AGENT, &[])?.join(&class_file))?;
        let mut jar = zip::ZipWriter::new(fs::File::create(path)?);
        for (name, content) in [("META-INF/MANIFEST.MF", manifest.as_bytes()), (&class_file, &class)] {
            jar.start_file(name, zip::write::SimpleFileOptions::default())?;
            jar.write_all(content)?;
        }
        Ok(jar.finish().map(drop)?)
    }

    /// Runs a helper that executes none of the subject's code, so that any failure is ours.
    fn run_helper(&self, helper: &Helper, libraries: &[PathBuf], scratch: &Path, args: &[&str]) -> Result<Finished> {
        let class_path = [&[self.compiled(helper, libraries)?], libraries].concat();
        let job = self.java(scratch, "")?.arg("-cp").arg(join(&class_path)?).arg(helper.class).args(args);
        require_success(job.deadline(TOOL_DEADLINE).run()?, helper.class)
    }

    fn compiled(&self, helper: &Helper, libraries: &[PathBuf]) -> Result<PathBuf> {
        self.once(helper.class, || {
            let names: Vec<_> = libraries.iter().filter_map(|jar| jar.file_name()?.to_str()).collect();
            let key = Key::new("helpers", json!([helper.source, self.version, names]));
            Store::at(self.home.tools()).folder(&key, |classes| {
                let scratch = self.home.scratch()?;
                let file = format!("{}.java", symbols::split_name(helper.class).1);
                fs::write(scratch.path().join(&file), helper.source)?;
                let javac = Job::new(self.jdk()?.join("bin/javac"), scratch.path())
                    .env("LC_ALL", "C.UTF-8")
                    .args(["-J-XX:-UsePerfData", "-Xlint:all,-path"]);
                let javac = javac.arg("-cp").arg(join(libraries)?).arg("-d").arg(classes).arg(file);
                require_success(javac.deadline(TOOL_DEADLINE).run()?, "javac").map(drop)
            })
        })
    }

    /// Remembers a path for this run, so that its checksum is read once and not for every suite.
    fn once(&self, name: &str, find: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        if let Some(path) = self.checked_paths.lock().unwrap().get(name) {
            return Ok(path.clone());
        }
        let path = find()?;
        self.checked_paths.lock().unwrap().insert(name.to_owned(), path.clone());
        Ok(path)
    }
}

fn require_success(finished: Finished, name: &str) -> Result<Finished> {
    refuse_if_signalled(&finished)?;
    ensure!(finished.succeeded(), "{name} failed ({}):\n{}", finished.exit, finished.last_lines(20));
    Ok(finished)
}

fn refuse_if_signalled(finished: &Finished) -> Result<()> {
    ensure!(!finished.jvm_was_signalled(), Accident::new(Cause::Killed, "a JVM was stopped from outside"));
    Ok(())
}

pub fn join(class_path: &[PathBuf]) -> Result<String> {
    let joined =
        std::env::join_paths(class_path).context("a class path entry holds a colon\nhint: rename that folder")?;
    Ok(joined.to_string_lossy().into_owned())
}

fn read_version(jdk: &Path, home: &Home) -> Result<String> {
    ensure!(
        jdk.join("bin/javac").is_file(),
        "there is no bin/javac in {}\nhint: name the top folder of a JDK; a JRE cannot compile tests",
        jdk.display()
    );
    let text = match fs::read_to_string(jdk.join("release")) {
        Ok(release) => release.lines().find(|line| line.starts_with("JAVA_VERSION=")).unwrap_or_default().to_owned(),
        Err(_) => {
            Job::new(jdk.join("bin/java"), home.scratch()?.path()).arg("-version").deadline(TOOL_DEADLINE).run()?.output
        }
    };
    match text.split('"').nth(1) {
        Some(version) => Ok(version.to_owned()),
        None => bail!("cannot tell the version of the JDK in {}\nhint: check that its bin/java runs", jdk.display()),
    }
}
