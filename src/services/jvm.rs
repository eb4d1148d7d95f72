//! Everything that runs in a JVM. Each tool has one file, which builds its arguments and reads
//! what it wrote; none trusts an exit code alone.
//! It never judges a suite, or writes a record.

pub mod builds;
pub mod check;
pub mod companions;
mod confined;
mod frameworks;
pub mod generators;
pub mod handover;
pub mod harness;
mod java_file;
pub mod runner;
mod suite_files;
pub mod surroundings;
mod target;
pub mod test_result;
pub mod testbed;
pub mod time_zone;
pub mod tools;
pub mod working_folder;

use std::{
    collections::HashMap,
    fs,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

pub use self::{confined::Bounds, frameworks::release_for_junit, tools::mutators::Mutators};
use self::{confined::Sandbox, runner::test_jvm::Pool, tools::toolbox::Toolbox};
use crate::{
    base::{
        failure::{Accident, Cause},
        process::{Finished, Job, Slots},
        store::Home,
        yaml::Document,
    },
    services::tools::{install_jdk, pins},
};

/// Most of these JVMs live for a second or two, so they start lean.
const SHORT_LIVED: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
/// Verifying javac's own classes is a third of its first compilation.
const SKIP_VERIFIER: &str = "-XX:-BytecodeVerificationRemote";
const TOOL_DEADLINE: Duration = Duration::from_secs(600);

pub struct Jvm {
    pub home: Arc<Home>,
    /// Such as `1.8.0_472` or `11.0.21`.
    pub version: String,
    /// Shared with the newer JDKs.
    pub slots: Arc<Slots>,
    pub bounds: Bounds,
    sandbox: Arc<Sandbox>,
    pool: Arc<Pool>,
    jdk: Jdk,
    /// The user chose this JDK, so no newer one takes its place for a subject.
    is_chosen: bool,
    /// All managed JDKs, oldest first.
    managed: OnceLock<Vec<Jvm>>,
    checked_paths: Mutex<HashMap<String, PathBuf>>,
    toolboxes: Mutex<HashMap<&'static str, Vec<Toolbox>>>,
}

enum Jdk {
    /// Installed on first use.
    Managed(&'static pins::Jdk),
    Named(PathBuf),
}

impl Jvm {
    /// `chosen` is a managed JDK's release, such as 17, or a JDK's folder.
    pub fn new(
        home: Arc<Home>,
        chosen: Option<&Path>,
        parallel: usize,
        bounds: Bounds,
    ) -> Result<Self> {
        let (jdk, version) = match chosen.map_or(Some(&pins::JDKS[0]), managed_jdk) {
            Some(jdk) => (Jdk::Managed(jdk), jdk.version.to_owned()),
            None => {
                let folder = std::path::absolute(chosen.expect("the default is managed"))?;
                let version = read_version(&folder, &home)?;
                (Jdk::Named(folder), version)
            }
        };
        Ok(Self {
            home,
            version,
            slots: Arc::new(Slots::new(parallel)),
            sandbox: Arc::new(Sandbox::new(&bounds)?),
            pool: Arc::new(Pool::new(parallel)),
            bounds,
            jdk,
            is_chosen: chosen.is_some(),
            managed: OnceLock::new(),
            checked_paths: Mutex::default(),
            toolboxes: Mutex::default(),
        })
    }

    fn all_managed(&self) -> &[Self] {
        let on = |jdk: &'static pins::Jdk| Self {
            home: self.home.clone(),
            version: jdk.version.to_owned(),
            slots: self.slots.clone(),
            bounds: self.bounds.clone(),
            sandbox: self.sandbox.clone(),
            pool: self.pool.clone(),
            jdk: Jdk::Managed(jdk),
            is_chosen: false,
            managed: OnceLock::new(),
            checked_paths: Mutex::default(),
            toolboxes: Mutex::default(),
        };
        self.managed
            .get_or_init(|| pins::JDKS.iter().map(on).collect())
    }

    /// This JDK and those to fall back on, oldest first.
    pub fn with_newer(&self) -> impl Iterator<Item = &Self> {
        let is_fallback = |other: &&Self| !self.is_chosen && other.release() > self.release();
        std::iter::once(self).chain(self.all_managed().iter().filter(is_fallback))
    }

    /// For a tool that runs only on some Java releases: this JDK if it is one of them, or else the
    /// nearest managed one, whatever the user chose.
    pub fn within(&self, releases: RangeInclusive<u32>) -> Option<&Self> {
        std::iter::once(self)
            .chain(self.all_managed())
            .filter(|jvm| releases.contains(&jvm.release()))
            .min_by_key(|jvm| jvm.release().abs_diff(self.release()))
    }

    /// The oldest JDK that loads class files of this Java release.
    pub fn fitting(&self, release: u32) -> Result<&Self> {
        self.with_newer().find(|jvm| jvm.release() >= release).with_context(|| {
            let remedy = match self.within(release..=u32::MAX) {
                Some(_) => "leave `jdk` out, and a JDK that fits is installed".to_owned(),
                None => format!("name the folder of a JDK {release} as `jdk`"),
            };
            format!(
                "it is compiled for Java {release}, which is too new for JDK {}\nhint: {remedy}",
                self.with_newer().last().unwrap_or(self).version
            )
        })
    }

    /// The Java release: 8, 11 and so on.
    pub fn release(&self) -> u32 {
        let version = self.version.strip_prefix("1.").unwrap_or(&self.version);
        version
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|number| number.parse().ok())
            .unwrap_or(0)
    }

    /// Later JDKs warn about [`SKIP_VERIFIER`].
    fn can_skip_verifier(&self) -> bool {
        self.release() < 13
    }

    fn jdk(&self) -> Result<PathBuf> {
        match &self.jdk {
            Jdk::Managed(jdk) => install_jdk(&self.home, jdk),
            Jdk::Named(folder) => Ok(folder.clone()),
        }
    }

    /// The JDK with the libraries that it links to, which for a managed one lie above its home.
    fn installation(&self) -> Result<PathBuf> {
        let home = self.jdk()?;
        Ok(match &self.jdk {
            Jdk::Managed(jdk) => self.home.tools().join(jdk.program.folder),
            Jdk::Named(_) => home,
        })
    }

    /// The archives that hold the JDK's own classes.
    fn platform_classes(&self) -> Result<Vec<PathBuf>> {
        let jdk = self.jdk()?;
        let names = [
            "jre/lib/rt.jar",
            "jmods/java.base.jmod",
            "jmods/java.sql.jmod",
        ];
        Ok(names
            .iter()
            .map(|name| jdk.join(name))
            .filter(|archive| archive.is_file())
            .collect())
    }

    /// A JVM in a scratch folder, in which nothing depends on the user or the machine's locale.
    /// It passes `options` on to any JVM that it starts.
    fn java(&self, scratch: &Path, options: &str) -> Result<Job> {
        // The folder is named the same on every machine, since EvoSuite writes these values into
        // its suites.
        let here = "/proc/self/cwd";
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

    /// Remembers a path for this run, so that its checksum is read once and not for every suite.
    fn once(&self, name: &str, find: impl FnOnce() -> Result<PathBuf>) -> Result<PathBuf> {
        if let Some(path) = self.checked_paths.lock().unwrap().get(name) {
            return Ok(path.clone());
        }
        let path = find()?;
        self.checked_paths
            .lock()
            .unwrap()
            .insert(name.to_owned(), path.clone());
        Ok(path)
    }
}

/// A file's `jdk`, for [`Jvm::new`].
pub fn jdk_setting(written: Option<&Path>, document: &Document) -> Result<Option<PathBuf>> {
    let Some(jdk) = written else { return Ok(None) };
    if managed_jdk(jdk).is_some() {
        return Ok(Some(jdk.to_owned()));
    }
    let folder = document.existing(jdk)?;
    require_compiler(&folder).with_context(|| document.place("jdk"))?;
    Ok(Some(folder))
}

fn managed_jdk(setting: &Path) -> Option<&'static pins::Jdk> {
    pins::JDKS
        .iter()
        .find(|jdk| setting.as_os_str() == jdk.release.to_string().as_str())
}

fn require_success(finished: Finished, name: &str) -> Result<Finished> {
    refuse_if_signalled(&finished)?;
    ensure!(
        finished.succeeded(),
        "{name} failed ({}):\n{}",
        finished.exit,
        finished.last_lines(20)
    );
    Ok(finished)
}

fn refuse_if_signalled(finished: &Finished) -> Result<()> {
    ensure!(
        !finished.jvm_was_signalled(),
        Accident::new(Cause::Killed, "a JVM was stopped from outside")
    );
    Ok(())
}

pub fn join(class_path: &[PathBuf]) -> Result<String> {
    let joined = std::env::join_paths(class_path)
        .context("a class path entry holds a colon\nhint: rename that folder")?;
    Ok(joined.to_string_lossy().into_owned())
}

fn require_compiler(jdk: &Path) -> Result<()> {
    ensure!(
        jdk.join("bin/javac").is_file(),
        "there is no bin/javac in {}\nhint: write 8, 11, 17, 21 or 25, or name the top folder of a JDK; a JRE cannot compile tests",
        jdk.display()
    );
    Ok(())
}

fn read_version(jdk: &Path, home: &Home) -> Result<String> {
    require_compiler(jdk)?;
    let text = match fs::read_to_string(jdk.join("release")) {
        Ok(release) => release
            .lines()
            .find(|line| line.starts_with("JAVA_VERSION="))
            .unwrap_or_default()
            .to_owned(),
        Err(_) => {
            Job::new(jdk.join("bin/java"), home.scratch()?.path())
                .arg("-version")
                .deadline(TOOL_DEADLINE)
                .run()?
                .output
        }
    };
    match text.split('"').nth(1) {
        Some(version) => Ok(version.to_owned()),
        None => bail!(
            "cannot tell the version of the JDK in {}\nhint: check that its bin/java runs",
            jdk.display()
        ),
    }
}
