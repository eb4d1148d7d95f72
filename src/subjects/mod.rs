//! From names to subjects: a class, its source and its class path.
//!
//! Listing subjects reads YAML, and Defects4J's metadata for a bug without `classes`. Resolving
//! them may download and compile.

pub mod build;
mod compiling;
mod corpora;
pub mod defects4j;
pub mod discovery;
mod listing;
mod older_release;
mod project;
mod sample;
pub mod sf110;
pub mod size;
pub mod test_tree;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use self::project::Project;
pub use self::{
    corpora::Corpora,
    listing::{Entry, Listed, list},
    project::{class_path, entries_of, folder_of_wildcard, jars_in},
};
use crate::{
    base::{
        failure::{Accident, Cause, Failure, Unavailable},
        store::{Contents, as_digest, files},
        terminal,
        text::{self, Encoding},
        yaml,
    },
    java::{
        self,
        symbols::{self, Container},
    },
    services::jvm::{Jvm, builds::maven::Coordinates, check::Target, time_zone::TimeZone},
};

/// In the key of a step, a subject is its code and its sources, and not what it is called.
#[derive(Serialize)]
pub struct Subject {
    pub target: Target,
    #[serde(skip)]
    pub dataset: String,
    #[serde(skip)]
    pub project: String,
    #[serde(skip)]
    pub bug: Option<defects4j::Bug>,
    /// The text of its source file, with Unix line ends. Only fetched where it is needed.
    #[serde(serialize_with = "as_digest")]
    pub source: Option<String>,
    /// The folders and jars that hold its project's sources.
    pub sources: Contents,
    /// That of its sources.
    pub encoding: Encoding,
    /// Who it is in a recording: the same on every machine, and different once its code changes.
    #[serde(skip)]
    pub identity: Value,
    /// The `timezone` of its entry. A search is recorded under this, and not under a default.
    #[serde(skip)]
    pub written_time_zone: Option<TimeZone>,
    /// Set if the class has no code, so that a search has nothing to cover.
    #[serde(skip)]
    pub untestable: Option<Failure>,
    /// Why the class is still too new for the searches, if it is.
    #[serde(skip)]
    pub why_too_new: Option<String>,
    /// Only for a bug whose detection is measured. Inside, `None` if the class does not exist
    /// there.
    #[serde(skip)]
    pub other_revision: Option<Option<Target>>,
    /// Only where a generator takes them: the folder of a bug's own tests, or why there is none.
    #[serde(skip)]
    pub developer_tests: Option<Result<PathBuf, Failure>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceNeed {
    No,
    IfPublished,
    Required,
}

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub jvm: &'a Jvm,
    pub corpora: &'a Corpora,
    pub need: SourceNeed,
    pub both_revisions: bool,
    pub needs_developer_tests: bool,
    /// What the tests need beside the subject and JUnit.
    pub test_dependencies: &'a [Coordinates],
    /// The newest Java release that the experiment's searches can read.
    pub newest_release: u32,
    /// Whether the experiment has other entries to go on with, if one cannot be had.
    pub has_others: bool,
}

fn unavailable<T>(why: impl Into<String>) -> Result<T> {
    bail!(Unavailable {
        why: why.into(),
        is_outage: false
    })
}

impl Resolver<'_> {
    /// Each subject, or why it cannot be had. Mistakes of the user's are errors, and are all named
    /// at once.
    pub fn resolve(&self, wanted: &[&Listed]) -> Result<Vec<Result<Subject, Failure>>> {
        let entries: Vec<_> = wanted
            .chunk_by(|one, next| Arc::ptr_eq(&one.entry, &next.entry))
            .collect();
        let bar =
            (entries.len() > 3).then(|| terminal::counter("preparing projects", entries.len()));
        let resolve = |classes: &&[&Listed]| {
            let resolved = self.resolve_entry(classes);
            bar.iter().for_each(|bar| bar.inc(1));
            resolved
        };
        let mut subjects = Vec::new();
        let mut problems = Vec::new();
        for resolved in entries
            .par_iter()
            .flat_map_iter(resolve)
            .collect::<Vec<_>>()
        {
            resolved.map_or_else(
                |problem| problems.push(problem),
                |subject| subjects.push(subject),
            );
        }
        let Some(last) = problems.pop() else {
            return Ok(subjects);
        };
        let distinct: indexmap::IndexSet<_> = problems
            .iter()
            .map(|problem| format!("error: {problem:#}"))
            .collect();
        distinct.iter().for_each(terminal::note);
        Err(last)
    }

    fn resolve_entry(&self, classes: &[&Listed]) -> Vec<Result<Result<Subject, Failure>>> {
        let first = classes[0];
        let bug = classes[0].entry.bug;
        let prepare = |bug| {
            let project = Project::prepare(self.jvm, self.corpora, first, bug, self.need)?;
            project.with_test_dependencies(self.jvm, self.test_dependencies)
        };
        let other = || match bug {
            Some(bug) if self.both_revisions => prepare(Some(bug.other_revision())).map(Some),
            _ => Ok(None),
        };
        let (project, other) = match prepare(bug).and_then(|project| Ok((project, other()?))) {
            Ok(projects) => projects,
            Err(error) => {
                return match self.excuse(
                    error,
                    first.is_bulk || self.has_others,
                    first.entry_place(),
                ) {
                    Ok(failure) => classes.iter().map(|_| Ok(Err(failure.clone()))).collect(),
                    Err(error) => vec![Err(error)],
                };
            }
        };
        let resolve = |listed: &&Listed| match subject(self, &project, other.as_ref(), listed) {
            Ok(subject) => Ok(Ok(subject)),
            Err(error) => self.excuse(error, listed.is_bulk, listed.place()).map(Err),
        };
        classes.iter().map(resolve).collect()
    }

    fn developer_tests(&self, listed: &Listed) -> Result<Option<Result<PathBuf, Failure>>> {
        let Some(bug) = listed.entry.bug.filter(|_| self.needs_developer_tests) else {
            return Ok(None);
        };
        Ok(Some(
            match self.corpora.defects4j.developer_tests(self.jvm, bug) {
                Ok(folder) => Ok(folder),
                Err(error) => Err(self.excuse(error, true, listed.entry_place())?),
            },
        ))
    }

    /// Turns an error into the outcome or accident of a subject's cells, where it is one and the
    /// run may go on.
    fn excuse(&self, error: anyhow::Error, may_go_on: bool, place: String) -> Result<Failure> {
        let cause = match (
            error.downcast_ref::<Unavailable>(),
            error.downcast_ref::<Accident>(),
        ) {
            (
                Some(Unavailable {
                    is_outage: false, ..
                }),
                _,
            ) if may_go_on => Cause::NoSubject,
            (Some(_), _) if may_go_on => Cause::Outage,
            (_, Some(Accident(accident))) if may_go_on => accident.cause,
            _ => return Err(error.context(place)),
        };
        let home = &self.jvm.home;
        let detail = home.without_local_paths(&format!("{error:#}"), &home.root().join("scratch"));
        Ok(Failure::new(cause, detail.replace("\nhint: ", "; ")))
    }
}

fn subject(
    resolver: &Resolver,
    project: &Project,
    other: Option<&Project>,
    listed: &Listed,
) -> Result<Subject> {
    let Resolver { jvm, need, .. } = *resolver;
    let class = &listed.class;
    if let Some(written) = &listed.entry.timezone {
        jvm.require_known(written)?;
    }
    let find = |project: &Project| -> Result<Option<Target>> {
        let target = Target::find(class, &project.class_path, &project.digest)?;
        Ok(target.map(|target| Target {
            time_zone: listed.time_zone(),
            is_users_build: listed.entry.project.is_some(),
            test_dependencies: project.test_dependencies.clone(),
            test_setup: project.test_setup.clone(),
            ..target
        }))
    };
    let Some(mut target) = find(project)? else {
        return unavailable(format!(
            "there is no class {class} in {}\nhint: {}",
            listed.project,
            suggest(class, project)?
        ));
    };
    jvm.fitting(target.release)
        .or_else(|why| unavailable(format!("cannot run {class}: {why}")))?;
    let members = Container::open(&target.container)?.class_with_nested(class, target.release)?;
    let mut has_code = false;
    for (name, member) in &members {
        has_code |= member
            .has_code()
            .with_context(|| format!("cannot read {name}"))?;
    }
    let untestable = (!has_code).then(|| {
        if !listed.is_bulk {
            terminal::warn(format!(
                "{}: {class} is an interface with no code, so a search has nothing to test; cells without a suite are counted apart\n\
                 hint: name a class that implements it, or remove it",
                listed.place()
            ));
        }
        Failure::new(Cause::NothingToTest, "an interface with no code; name a class that implements it")
    });
    let source = source_in(&project.sources, &project.encoding, class)
        .or_else(|why| unavailable(format!("{why:#}")))?;
    ensure!(
        source.is_some() || need != SourceNeed::Required || listed.is_bulk,
        "the source of {class} was not found, and a model is to read it\n\
         hint: name its folder or jar with `sources:`, or use only `context: tests-only`"
    );
    let identity = match listed.published_identity() {
        Some(identity) => identity,
        None => json!({"class": class, "code": code_digest(project, class, &members[0].1.bytes)?}),
    };
    let mut why_too_new = None;
    if target.release > resolver.newest_release
        && let Some(older) = jvm.within(resolver.newest_release..=resolver.newest_release)
    {
        match older_release::recompile(older, project, &target)? {
            Ok(recompiled) => {
                terminal::note_once(format!(
                    "{} is compiled again for Java {}, which EvoSuite can read",
                    listed.project, recompiled.release
                ));
                target = recompiled;
            }
            Err(why) => why_too_new = Some(why),
        }
    }
    Ok(Subject {
        target,
        why_too_new,
        dataset: listed.dataset.clone(),
        project: listed.project.clone(),
        bug: listed.entry.bug,
        source,
        sources: project.source_contents(),
        encoding: project.encoding.clone(),
        identity,
        written_time_zone: listed.entry.timezone.clone(),
        untestable,
        other_revision: other.map(find).transpose()?,
        developer_tests: resolver.developer_tests(listed)?,
    })
}

/// The text of a class's source, from folders or jars.
pub fn source_in(roots: &[PathBuf], encoding: &Encoding, class: &str) -> Result<Option<String>> {
    let Some((name, bytes)) = source_file(roots, class)? else {
        return Ok(None);
    };
    encoding
        .text_of(&bytes, java::MAX_BYTES)
        .with_context(|| format!("cannot read {name}"))
        .map(Some)
}

fn source_file(roots: &[PathBuf], class: &str) -> Result<Option<(String, Vec<u8>)>> {
    let outermost = symbols::top_level(class);
    let name = format!("{}.java", outermost.replace('.', "/"));
    for root in roots {
        if let Some(bytes) = Container::open(root)?.read(&name)? {
            return Ok(Some((name, bytes)));
        }
    }
    Ok(None)
}

/// Of the source where there is one, since class files differ with the compiler that made them.
fn code_digest(project: &Project, class: &str, class_file: &[u8]) -> Result<String> {
    let Some((_, bytes)) = source_file(&project.sources, class)? else {
        return Ok(files::digest(class_file));
    };
    // Recordings are filed under this digest, so it stays as format 1 made it, whatever the
    // encoding.
    let as_utf_8 = String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .to_owned();
    Ok(files::digest(text::with_unix_line_ends(as_utf_8)))
}

fn suggest(class: &str, project: &Project) -> Result<String> {
    let names = match project.class_path.first() {
        Some(own) => Container::open(own)?.class_names()?,
        None => Vec::new(),
    };
    let simple = |name| symbols::split_name(name).1;
    let meant = yaml::closest(simple(class), names.iter().map(|name| simple(name)));
    Ok(
        match names.iter().find(|name| Some(simple(name)) == meant) {
            Some(name) => format!("did you mean {name}?"),
            None => "write the full name with its package, and check the version".to_owned(),
        },
    )
}
