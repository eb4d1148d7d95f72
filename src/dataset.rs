//! From names to subjects: a class, its source and its class path.
//!
//! Listing subjects reads only YAML. Resolving them may download and compile.

mod listing;
mod project;

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use self::project::Project;
pub use self::{
    listing::{Entry, Listed, list},
    project::{class_path, jars_in},
};
use crate::{
    java,
    jvm::{Jvm, check::Target},
    record::{Cause, Failure},
    store::files,
    symbols::{self, Container},
    terminal, yaml,
};

pub struct Subject {
    pub target: Target,
    pub project: String,
    /// The text of its source file, with Unix line ends. Only fetched where it is needed.
    pub source: Option<String>,
    /// The folders and jars that hold its project's sources.
    pub sources: Vec<PathBuf>,
    /// Who it is in a recording: the same on every machine, and different once its code changes.
    pub identity: Value,
    /// Set if it is known beforehand that no test can cover anything.
    pub untestable: Option<Failure>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum SourceNeed {
    No,
    IfPublished,
    Required,
}

/// Resolves each subject, or says what is wrong with every one that cannot be.
pub fn resolve(jvm: &Jvm, wanted: &[&Listed], need: SourceNeed) -> Result<Vec<Subject>> {
    let mut projects = HashMap::new();
    let (mut subjects, mut problems) = (Vec::new(), Vec::new());
    for listed in wanted {
        let project = projects.entry(Arc::as_ptr(&listed.entry)).or_insert_with(|| {
            Project::prepare(jvm, listed, need).map_err(|error| problems.push(error.context(listed.entry_place()))).ok()
        });
        match project.as_ref().map(|project| subject(jvm, project, listed, need).with_context(|| listed.place())) {
            Some(Ok(subject)) => subjects.push(subject),
            Some(Err(problem)) => problems.push(problem),
            None => {}
        }
    }
    let Some(last) = problems.pop() else { return Ok(subjects) };
    problems.iter().for_each(|problem| terminal::note(format!("error: {problem:#}")));
    Err(last)
}

fn subject(jvm: &Jvm, project: &Project, listed: &Listed, need: SourceNeed) -> Result<Subject> {
    let class = &listed.class;
    let Some(target) = Target::find(class, &project.class_path, &project.digest)? else {
        bail!("there is no class {class} in {}\nhint: {}", listed.project, suggest(class, project)?);
    };
    jvm.fitting(target.release).with_context(|| format!("cannot run {class}"))?;
    let members = Container::open(&target.container)?.class_with_nested(class)?;
    let mut has_code = false;
    for (name, member) in &members {
        has_code |= member.has_code().with_context(|| format!("cannot read {name}"))?;
    }
    let untestable = (!has_code).then(|| {
        terminal::warn(format!(
            "{}: {class} is an interface with no code, so there is nothing to test; its cells count as failed\n\
             hint: name a class that implements it, or remove it",
            listed.place()
        ));
        Failure::new(Cause::NothingToTest, "an interface with no code; name a class that implements it")
    });
    let source = read_source(project, class)?;
    ensure!(
        source.is_some() || need != SourceNeed::Required,
        "the source of {class} was not found, and a model is to read it\n\
         hint: name its folder or jar with `sources:`, or use only `context: tests-only`"
    );
    let identity = match &listed.entry.maven {
        Some(coordinates) => json!({"maven": coordinates, "with": listed.entry.dependencies, "class": class}),
        // Source first: class files differ with the compiler that made them.
        None => {
            json!({"class": class, "code": files::digest(source.as_ref().map_or(&members[0].1.bytes[..], |text| text.as_bytes()))})
        }
    };
    Ok(Subject {
        target,
        project: listed.project.clone(),
        source,
        sources: project.sources.clone(),
        identity,
        untestable,
    })
}

fn read_source(project: &Project, class: &str) -> Result<Option<String>> {
    let outermost = class.split('$').next().unwrap_or(class);
    let name = format!("{}.java", outermost.replace('.', "/"));
    for root in &project.sources {
        if let Some(bytes) = Container::open(root)?.read(&name)? {
            let text = files::text_from(&bytes[..], java::MAX_BYTES).with_context(|| format!("cannot read {name}"))?;
            return Ok(Some(text));
        }
    }
    Ok(None)
}

fn suggest(class: &str, project: &Project) -> Result<String> {
    let names = match project.class_path.first() {
        Some(own) => Container::open(own)?.class_names()?,
        None => Vec::new(),
    };
    let simple = |name| symbols::split_name(name).1;
    let meant = yaml::closest(simple(class), names.iter().map(|name| simple(name)));
    Ok(match names.iter().find(|name| Some(simple(name)) == meant) {
        Some(name) => format!("did you mean {name}?"),
        None => "write the full name with its package, and check the version".to_owned(),
    })
}
