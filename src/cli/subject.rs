//! The flags of the commands that run a single suite, and the bench that they describe.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Reading;
use crate::{
    base::{store::Home, terminal, text::Encoding},
    engine::commands::bench::{Bench, Choices, warn_of_empty_folder},
    services::{
        jvm::{Bounds, Mutators, generators::evosuite::EvoSuite, working_folder::WorkingFolder},
        session::{Session, Setup},
    },
    subjects::{self, build::Build},
};

const NO_CLASS_PATH: &str = "there is no Maven or Gradle project here\nhint: run this in one, or name the subject's jars and folders with --classpath";

#[derive(Args)]
pub struct Options {
    /// The subject's jars and folders; JUnit and EvoSuite's runtime are supplied [default: what the
    /// Maven or Gradle project says]
    #[arg(long, value_name = "CP")]
    pub classpath: Option<String>,
    /// The class under test [default: the one that the suite is named after]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// 8, 11, 17, 21, 25 or a JDK's folder [default: the oldest that loads the class]
    #[arg(long, value_name = "JDK")]
    jdk: Option<PathBuf>,
    /// The runtime for EvoSuite's suites: 1.0.6, 1.2.0 or a jar
    #[arg(long, value_name = "VERSION", default_value = "1.0.6")]
    evosuite: PathBuf,
    /// A file or folder that tests may read, beside the class path
    #[arg(long, value_name = "PATH")]
    readable: Vec<PathBuf>,
    /// The folder in which tests find files by relative paths. Each run gets a copy of it [default:
    /// the module's, or with --classpath the current one]
    #[arg(long, value_name = "FOLDER")]
    working_folder: Option<PathBuf>,
    /// Turn off Java's `assert`, which Maven and Gradle turn on for tests
    #[arg(long)]
    disable_assertions: bool,
    /// PIT's mutators: STRONGER, ALL, or names with commas between [default: PIT's]
    #[arg(long, value_name = "NAMES")]
    mutators: Vec<String>,
    /// How many JVMs may run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

impl Options {
    /// The bench for these suites: on the class path that is named, or else in their project.
    pub fn bench(&self, suites: &[&Path]) -> Result<Bench> {
        self.find_bench(suites)?.context(NO_CLASS_PATH)
    }

    /// For a command that can do part of its work with no class path. A project that does not build
    /// is then only a warning, unless the user `needs` the bench or has set it up.
    pub fn optional_bench(&self, suites: &[&Path], is_needed: bool) -> Result<Option<Bench>> {
        if is_needed || self.is_any_set() {
            return self.bench(suites).map(Some);
        }
        Ok(self.find_bench(suites).unwrap_or_else(|why| {
            terminal::warn(format!(
                "nothing is run, since the project does not build: {why:#}"
            ));
            None
        }))
    }

    pub fn class(&self) -> Option<&str> {
        self.class.as_deref()
    }

    pub fn is_any_set(&self) -> bool {
        self.classpath.is_some()
            || self.class.is_some()
            || self.jdk.is_some()
            || self.working_folder.is_some()
            || self.disable_assertions
            || !self.readable.is_empty()
            || !self.mutators.is_empty()
    }

    fn find_bench(&self, suites: &[&Path]) -> Result<Option<Bench>> {
        if let Some(class_path) = &self.classpath {
            let entries = read_class_path(class_path)?;
            let session = self.session(current_folder)?;
            return Ok(Some(Bench::on_class_path(
                session,
                entries,
                self.choices()?,
            )));
        }
        project_of(suites)?
            .map(|build| self.bench_in(&build))
            .transpose()
    }

    pub fn bench_in(&self, build: &Build) -> Result<Bench> {
        Bench::in_project(self.session(|_| Ok(None))?, build, self.choices()?)
    }

    /// That of the suites: the stated one, or else their project's.
    pub fn encoding(&self, bench: Option<&Bench>) -> Encoding {
        bench.map_or_else(|| self.reading.encoding(), |bench| bench.encoding.clone())
    }

    fn choices(&self) -> Result<Choices> {
        let evosuite = match self.evosuite.to_str() {
            Some("1.0.6") => EvoSuite::V1_0_6,
            Some("1.2.0") => EvoSuite::V1_2_0,
            _ => EvoSuite::named(std::path::absolute(&self.evosuite)?)
                .context("--evosuite takes 1.0.6, 1.2.0 or a jar")?,
        };
        Ok(Choices {
            evosuite,
            encoding: self.reading.encoding.clone(),
            class: self.class.clone(),
        })
    }

    fn session(&self, usual_folder: fn(&Home) -> Result<Option<WorkingFolder>>) -> Result<Session> {
        let home = Home::locate()?;
        let working_folder = match &self.working_folder {
            Some(folder) => {
                Some(WorkingFolder::of_data(folder, &[home.root()]).context("--working-folder")?)
            }
            None => usual_folder(&home)?,
        };
        let readable = self.readable.iter().map(std::path::absolute);
        Session::open(Setup {
            jdk: self.jdk.clone(),
            jvms: self.jobs,
            bounds: Bounds {
                readable: readable.collect::<Result<_, _>>()?,
                working_folder: working_folder.map(Arc::new),
                enable_assertions: !self.disable_assertions,
                mutators: Mutators::named(&self.mutators).context("--mutators")?,
                ..Bounds::default()
            },
            ..Setup::default()
        })
    }
}

/// That of the first suite which lies in a project, or else of the current folder. All of it is
/// wanted if the suites lie in several of its modules.
fn project_of(suites: &[&Path]) -> Result<Option<Build>> {
    let mut builds = Vec::new();
    for suite in suites {
        builds.extend(Build::around(suite)?);
    }
    let Some(first) = builds.first().cloned() else {
        return Build::around(Path::new("."));
    };
    let is_one_module = builds.iter().all(|build| build.folder == first.folder);
    Ok(Some(if is_one_module { first } else { first.whole() }))
}

/// The current folder is only a guess, and is no project's if it is the user's home or lies above
/// that.
fn current_folder(home: &Home) -> Result<Option<WorkingFolder>> {
    let current = std::env::current_dir()?;
    let holds_the_users_home = std::env::home_dir().is_some_and(|it| it.starts_with(&current));
    if holds_the_users_home || current == std::env::temp_dir() || current.parent().is_none() {
        return Ok(None);
    }
    Ok(WorkingFolder::of_data(&current, &[home.root()])
        .inspect_err(warn_of_empty_folder)
        .ok())
}

/// As for `java`: entries between colons, where `lib/*` stands for a folder's jars.
fn read_class_path(text: &str) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for entry in text
        .split([':', ';', '\n'])
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
    {
        let entry = std::path::absolute(entry)?;
        match subjects::folder_of_wildcard(&entry) {
            Some(folder) => entries.extend(subjects::jars_in(folder)?),
            None if entry.exists() => entries.push(entry),
            None => terminal::warn(format!(
                "--classpath names {}, which does not exist",
                entry.display()
            )),
        }
    }
    ensure!(
        !entries.is_empty(),
        "--classpath names nothing that exists\nhint: list the subject's jars and folders, with `:` between"
    );
    Ok(entries)
}
