//! Builds a bug's revision with the user's own `defects4j` command.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bug, Bugs};
use crate::{
    base::{
        process::{Finished, Job},
        store::{Home, Key, files},
        yaml::Document,
    },
    subjects::unavailable,
};

const DEADLINE: Duration = Duration::from_secs(1800);
/// It runs on the user's Perl and Java, since each release insists on one Java.
const PASSED: [&str; 6] = ["PATH", "HOME", "JAVA_HOME", "PERL5LIB", "LANG", "LC_ALL"];

pub struct Installed {
    program: PathBuf,
}

impl Installed {
    /// The named command, or else one on the `PATH`.
    pub fn find(named: Option<&str>, document: &Document) -> Option<Self> {
        let on_path = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH")?)
                .map(|folder| folder.join(name))
                .find(|file| file.is_file())
        };
        let program = match named {
            Some(path) if path.contains('/') => document.resolve(path),
            Some(name) => on_path(name).unwrap_or(name.into()),
            None => on_path("defects4j")?,
        };
        Some(Self { program })
    }

    pub fn identity(&self) -> Value {
        json!(
            self.program
                .canonicalize()
                .as_ref()
                .unwrap_or(&self.program)
                .to_string_lossy()
        )
    }

    pub fn bugs(&self, home: &Home, project: &str) -> Result<Bugs> {
        home.store().value(&Key::new("defects4j-bugs", json!([self.identity(), project])), || {
            let scratch = home.scratch()?;
            let finished =
                self.run(scratch.path(), &["query", "-p", project, "-q", "classes.modified", "-o", "answer"])?;
            ensure!(
                finished.succeeded(),
                "`defects4j query` failed:\n{}\nhint: `defects4j info -p {project}` must work in this shell",
                finished.last_lines(5)
            );
            let answer = csv::ReaderBuilder::new().has_headers(false).from_path(scratch.path().join("answer"))?;
            let bug = |row: csv::Result<(u32, String)>| {
                let (id, classes) = row.context("cannot read the answer of `defects4j query`")?;
                Ok((id, classes.split(';').map(String::from).collect()))
            };
            answer.into_deserialize().map(bug).collect()
        })
    }

    pub fn build(&self, home: &Home, bug: Bug, folder: &Path) -> Result<()> {
        // Asked first: a command that does not work at all is a broken setup, and no fact about
        // this bug.
        let is_active = self.bugs(home, bug.project)?.contains_key(&bug.id);
        ensure!(
            is_active,
            "{} has no active bug {}\nhint: `defects4j bids -p {0}` lists them",
            bug.project,
            bug.id
        );
        let scratch = home.scratch()?;
        let work = scratch.path().join("checkout");
        let step = |arguments: &[&str]| {
            let finished = self.run(
                scratch.path(),
                &[arguments, &["-w", &work.to_string_lossy()]].concat(),
            )?;
            let last_lines = home.without_local_paths(&finished.last_lines(4), scratch.path());
            if finished.succeeded() {
                Ok(())
            } else {
                unavailable(format!("`defects4j {}` failed: {last_lines}", arguments[0]))
            }
        };
        let export = |property: &str| -> Result<String> {
            let answer = scratch.path().join(property);
            step(&["export", "-p", property, "-o", &answer.to_string_lossy()])?;
            Ok(fs::read_to_string(answer)
                .with_context(|| format!("`defects4j export` gave no {property}"))?
                .trim()
                .to_owned())
        };
        step(&["checkout", "-p", bug.project, "-v", &bug.version()])?;
        step(&["compile"])?;
        let classes = work.join(export("dir.bin.classes")?);
        files::copy_folder(&classes, &folder.join("classes"))?;
        files::copy_folder(&work.join(export("dir.src.classes")?), &folder.join("src"))?;
        // Its class paths also name files that do not exist.
        let class_path = export("cp.compile")?;
        let others = std::env::split_paths(&class_path)
            .filter_map(|entry| work.join(entry).canonicalize().ok());
        for (index, entry) in others
            .filter(|entry| classes.canonicalize().is_ok_and(|own| own != *entry))
            .enumerate()
        {
            let copy = folder.join(format!(
                "lib/{index:04}-{}",
                entry.file_name().unwrap_or_default().display()
            ));
            if entry.is_dir() {
                files::copy_folder(&entry, &copy)?
            } else {
                files::write(&copy, fs::read(&entry)?)?
            }
        }
        Ok(())
    }

    fn run(&self, folder: &Path, arguments: &[&str]) -> Result<Finished> {
        ensure!(
            self.program.is_file(),
            "there is no command {}\nhint: name framework/bin/defects4j of an installation, or leave `command` out",
            self.program.display()
        );
        Job::new(&self.program, folder)
            .inherit(PASSED)
            .args(arguments)
            .deadline(DEADLINE)
            .run()
    }
}
