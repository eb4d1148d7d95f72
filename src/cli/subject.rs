//! What the commands that run a single suite share: its class path, its class and its other files.

mod companions;

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indexmap::IndexSet;
use regex::Regex;

pub use self::companions::TestTree;
use super::batch;
use crate::{
    analysis::verify::Examined,
    base::{
        store::{Home, files},
        terminal,
    },
    java::{
        Locals, Suite,
        symbols::{Scope, Symbols},
    },
    services::{
        jvm::{
            Bounds,
            check::{Check, JavaFile, Target},
            companions::Companions,
            evosuite::{EvoSuite, stand_in_scaffolding},
            pit::Mutators,
            working_folder::WorkingFolder,
        },
        session::{Session, Setup},
    },
    subjects,
};

#[derive(Args)]
pub struct Options {
    /// The class under test [default: the one that the suite is named after]
    #[arg(long, value_name = "NAME", requires = "classpath")]
    class: Option<String>,
    /// 8, 11, 17, 21 or a JDK's folder [default: the oldest that loads the class]
    #[arg(long, value_name = "JDK", requires = "classpath")]
    jdk: Option<PathBuf>,
    /// The runtime for EvoSuite's suites: 1.0.6, 1.2.0 or a jar
    #[arg(long, value_name = "VERSION", default_value = "1.0.6")]
    evosuite: PathBuf,
    /// A file or folder that tests may read, beside the class path
    #[arg(long, value_name = "PATH", requires = "classpath")]
    readable: Vec<PathBuf>,
    /// The folder of which each run of a test sees a copy [default: the current one]
    #[arg(long, value_name = "FOLDER", requires = "classpath")]
    working_folder: Option<PathBuf>,
    /// Turn off Java's `assert`, which Maven and Gradle turn on for tests
    #[arg(long, requires = "classpath")]
    disable_assertions: bool,
    /// PIT's mutators: STRONGER, ALL, or names with commas between [default: PIT's]
    #[arg(long, value_name = "NAMES", requires = "classpath")]
    mutators: Vec<String>,
    /// How many JVMs may run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// A class path, and the JVMs to run suites on it.
pub struct Bench {
    pub session: Session,
    pub evosuite: EvoSuite,
    pub class_path: Vec<PathBuf>,
    class: Option<String>,
    digest: String,
}

impl Bench {
    pub fn new(class_path: &str, options: &Options) -> Result<Self> {
        let class_path = read_class_path(class_path)?;
        let evosuite = match options.evosuite.to_str() {
            Some("1.0.6") => EvoSuite::V1_0_6,
            Some("1.2.0") => EvoSuite::V1_2_0,
            _ => EvoSuite::named(std::path::absolute(&options.evosuite)?)
                .context("--evosuite takes 1.0.6, 1.2.0 or a jar")?,
        };
        let readable = options
            .readable
            .iter()
            .map(std::path::absolute)
            .collect::<Result<_, _>>()?;
        let session = Session::open(Setup {
            jdk: options.jdk.clone(),
            jvms: options.jobs,
            bounds: Bounds {
                readable,
                working_folder: working_folder(options.working_folder.as_deref())?.map(Arc::new),
                enable_assertions: !options.disable_assertions,
                mutators: Mutators::named(&options.mutators).context("--mutators")?,
                ..Bounds::default()
            },
            ..Setup::default()
        })?;
        Ok(Self {
            session,
            digest: files::digest_paths(&class_path)?,
            class: options.class.clone(),
            evosuite,
            class_path,
        })
    }

    pub fn target(&self, suite: &Suite, scaffolding: Option<&JavaFile>) -> Result<Target> {
        if let Some(class) = &self.class {
            return self.find(class)?.with_context(|| {
                format!("there is no class {class} on the class path\nhint: write its full name, and check --classpath")
            });
        }
        let guesses = guess_classes(suite, scaffolding);
        let mut found: Vec<_> = guesses
            .iter()
            .filter_map(|class| self.find(class).transpose())
            .collect::<Result<_>>()?;
        match &found[..] {
            [_] => Ok(found.remove(0)),
            [] => bail!(
                "cannot tell the class under test: the class path has no {}\nhint: check --classpath, or name the class with --class",
                guesses
                    .first()
                    .map_or("class that the suite is named after", String::as_str)
            ),
            [one, other, ..] => {
                bail!(
                    "the suite may test {} or {}\nhint: name the class with --class",
                    one.class,
                    other.class
                )
            }
        }
    }

    /// For a suite that is named after no class, such as Randoop's: the one that it calls most.
    pub fn most_named(&self, suite: &Suite) -> Result<Option<Target>> {
        let symbols = Symbols::new(&self.class_path, &[], &[])?;
        let scope = Scope::new(suite.source, &symbols);
        let mut counts = BTreeMap::<String, usize>::new();
        for &test in &suite.tests {
            let locals = Locals::of(test);
            let owners = test
                .node
                .descendants()
                .filter(|node| node.is_call())
                .filter_map(|call| call.field("object").or(Some(call)));
            owners
                .filter_map(|owner| scope.class_of(owner, &locals))
                .for_each(|class| *counts.entry(class).or_default() += 1);
        }
        let most = counts
            .into_iter()
            .filter(|(class, _)| self.class.is_none() && !class.starts_with("org.junit."))
            .max_by_key(|(_, count)| *count);
        most.map_or(Ok(None), |(class, _)| self.find(&class))
    }

    fn find(&self, class: &str) -> Result<Option<Target>> {
        let target = Target::find(class, &self.class_path, &self.digest)?;
        Ok(target.map(|target| Target {
            is_users_build: true,
            ..target
        }))
    }

    /// Whether `--class` names the class under test.
    pub fn has_class(&self) -> bool {
        self.class.is_some()
    }

    /// Gathers what a suite that is one file needs: from around the first of these files or,
    /// failing that, the next.
    pub fn prepare(&self, suite: &Suite, beside: &[&Path]) -> Result<Prepared> {
        let scaffolding = scaffolding(suite, beside)?;
        let target = self.target(suite, scaffolding.as_ref())?;
        Prepared::new(target, scaffolding, suite, beside)
    }

    pub fn examine<'a>(
        &'a self,
        suite: &'a Suite<'a>,
        prepared: &'a Prepared,
    ) -> Result<Examined<'a>> {
        let check = Check {
            target: &prepared.target,
            suite,
            scaffolding: prepared.scaffolding.as_ref(),
            companions: &prepared.companions,
            evosuite: &self.evosuite,
        };
        Examined::new(&self.session, check)
            .with_context(|| format!("cannot run {}", prepared.target.class))
    }
}

/// All that a suite needs to run, beside its own text.
pub struct Prepared {
    pub target: Target,
    pub scaffolding: Option<JavaFile>,
    pub companions: Companions,
}

impl Prepared {
    pub fn new(
        target: Target,
        scaffolding: Option<JavaFile>,
        suite: &Suite,
        beside: &[&Path],
    ) -> Result<Self> {
        Ok(Self {
            companions: TestTree::around(beside, suite.source)?.companions(suite, &[], &target)?,
            scaffolding: scaffolding.or_else(|| stand_in_scaffolding(suite, &target.class)),
            target,
        })
    }
}

/// A folder that is `named` must be usable. The current one is only a guess, and is no project's
/// if it is the user's home or lies above that.
fn working_folder(named: Option<&Path>) -> Result<Option<WorkingFolder>> {
    let home = Home::locate()?;
    if let Some(folder) = named {
        let folder = WorkingFolder::of_data(folder, &[home.root()]);
        return folder.map(Some).context("--working-folder");
    }
    let current = std::env::current_dir()?;
    let holds_the_users_home = std::env::home_dir().is_some_and(|it| it.starts_with(&current));
    if holds_the_users_home || current == std::env::temp_dir() || current.parent().is_none() {
        return Ok(None);
    }
    let folder = WorkingFolder::of_data(&current, &[home.root()]).inspect_err(|why| {
        terminal::warn(format!(
            "tests run in an empty folder, since {why}; name the one that they need with --working-folder"
        ))
    });
    Ok(folder.ok())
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

/// The class that the scaffolding names or, without one, those that the suite may be named after.
pub fn guess_classes(suite: &Suite, scaffolding: Option<&JavaFile>) -> IndexSet<String> {
    static NAMED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"RuntimeSettings\.className = "([^"]+)""#).unwrap());
    if let Some(found) = scaffolding.and_then(|file| NAMED.captures(&file.text)) {
        return [found[1].to_owned()].into();
    }
    let package = suite.source.package();
    let mut guesses = IndexSet::new();
    for name in suite.subject_names() {
        let imported = suite
            .source
            .imports()
            .filter(|import| !import.text().contains("static "));
        for import in imported.filter_map(|import| {
            Some((
                import.named_children().next()?.text(),
                import.text().contains('*'),
            ))
        }) {
            match import {
                (folder, true) => drop(guesses.insert(format!("{folder}.{name}"))),
                (class, false) if class.rsplit('.').next() == Some(name) => {
                    return [class.to_owned()].into();
                }
                _ => {}
            }
        }
        guesses.shift_insert(
            0,
            if package.is_empty() {
                name.to_owned()
            } else {
                format!("{package}.{name}")
            },
        );
    }
    guesses
}

/// The scaffolding that a suite extends, from beside one of these files.
pub fn scaffolding(suite: &Suite, beside: &[&Path]) -> Result<Option<JavaFile>> {
    let Some(name) = suite
        .scaffolding_class()
        .map(|class| format!("{class}.java"))
    else {
        return Ok(None);
    };
    let found = beside
        .iter()
        .map(|file| file.with_file_name(&name))
        .find(|file| file.is_file());
    found
        .map(|file| {
            Ok(JavaFile {
                text: batch::read(&file)?,
                name,
            })
        })
        .transpose()
}
