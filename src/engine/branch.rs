//! Did a branch weaken any test? It verifies the test classes that differ from an earlier commit, and
//! those that depend on what differs, old against new and on today's main code.
//!
//! Invariant: a changed test that cannot be run makes the verdict unknown. None is passed over.

mod affected;
mod comparison;
mod grouping;
mod module_run;
mod outdated;
mod version;

use std::path::Path;

use anyhow::{Context, Result};

use self::{
    module_run::{ModuleRun, Part},
    version::{SourceFile, is_java},
};
use super::{bench::Bench, suite_comparison::Places};
use crate::{
    analysis::verify::Verification,
    base::terminal,
    java::{Suite, foreign},
    services::work_tree::Changes,
    subjects::build::{Build, Modules},
};

pub struct Branch {
    pub verification: Verification,
    pub places: Places,
}

/// `bench_in` has a project built. It is asked for the project of the current folder or, where
/// that is in none, for each project that has a changed file.
pub fn verify(changes: &Changes, bench_in: impl Fn(&Build) -> Result<Bench>) -> Result<Branch> {
    let mut parts = Vec::new();
    let mut places = Places::default();
    for build in builds(changes)? {
        let is_its = |path: &&std::path::PathBuf| path.starts_with(&build.root);
        if !changes.files.keys().any(|path| is_its(&path)) {
            continue;
        }
        for path in changes
            .files
            .keys()
            .filter(is_its)
            .filter(|path| Build::is_build_file(path))
        {
            terminal::warn(format!(
                "{} has changed, and is not checked: a build file can switch tests off",
                changes.shown(path).display()
            ));
        }
        parts.extend(verify_project(
            &bench_in(&build)?,
            &build,
            changes,
            &mut places,
        )?);
    }
    Ok(Branch {
        verification: Verification::of_several(parts),
        places,
    })
}

fn builds(changes: &Changes) -> Result<Vec<Build>> {
    if let Some(build) = Build::around(Path::new("."))? {
        return Ok(vec![build.whole()]);
    }
    let mut builds = Vec::<Build>::new();
    for path in changes.files.keys() {
        if !builds.iter().any(|build| path.starts_with(&build.root)) {
            let build = Build::around(path)?;
            anyhow::ensure!(
                build.is_some() || !is_java(path),
                "{} lies in no Maven or Gradle project\nhint: for other builds, name two versions of a suite and --classpath",
                changes.shown(path).display()
            );
            builds.extend(build.map(Build::whole));
        }
    }
    Ok(builds)
}

fn verify_project(
    bench: &Bench,
    build: &Build,
    changes: &Changes,
    places: &mut Places,
) -> Result<Vec<Part>> {
    let modules = bench.modules.as_ref().context("there is no project")?;
    let mut runs = Vec::new();
    for module in &modules.all {
        runs.extend(ModuleRun::of(bench, changes, module)?);
    }
    let mut parts = in_other_languages(modules, changes);
    for file in outside_the_modules(bench, build, modules, changes)? {
        match new_home(&mut runs, &file.class) {
            Some(run) => run.adopt(file),
            None => {
                let why = "it has changed, and lies among the tests of no module of the build";
                parts.push((file.class, Verification::unknown(why.into())));
            }
        }
    }
    move_between_modules(&mut runs);
    for run in &runs {
        parts.extend(run.verify(places)?);
    }
    Ok(parts)
}

/// The module that has a test class of this name today, and did not before.
fn new_home<'r, 'a>(runs: &'r mut [ModuleRun<'a>], class: &str) -> Option<&'r mut ModuleRun<'a>> {
    let has_gained = |run: &&mut ModuleRun| {
        run.new.test_class(class).is_some() && run.old.test_class(class).is_none()
    };
    runs.iter_mut().find(has_gained)
}

fn move_between_modules(runs: &mut [ModuleRun]) {
    for index in 0..runs.len() {
        let run = &runs[index];
        let has_left =
            |file: &&SourceFile| file.is_test_class && run.new.test_class(&file.class).is_none();
        let left: Vec<_> = run
            .old
            .files
            .iter()
            .filter(has_left)
            .map(|it| it.class.clone())
            .collect();
        for class in left {
            if new_home(runs, &class).is_some() {
                let files = &mut runs[index].old.files;
                let file = files.extract_if(.., |file| file.class == class).next();
                let home = new_home(runs, &class).expect("it was just found");
                home.adopt(file.expect("it was just listed"));
            }
        }
    }
}

fn in_other_languages(modules: &Modules, changes: &Changes) -> Vec<Part> {
    let mut parts = Vec::new();
    for path in changes.files.keys() {
        if modules
            .all
            .iter()
            .any(|module| module.holds_test_file(path))
            && let Some(refusal) = foreign::why_it_cannot_run(path)
        {
            let name = changes.shown(path).display().to_string();
            parts.push((name, Verification::unknown(refusal)));
        }
    }
    parts
}

/// The earlier versions of changed test classes that lay in no folder of today's modules, as when a
/// module has been renamed.
fn outside_the_modules(
    bench: &Bench,
    build: &Build,
    modules: &Modules,
    changes: &Changes,
) -> Result<Vec<SourceFile>> {
    let mut found = Vec::new();
    for (path, earlier) in &changes.files {
        let is_known = modules.all.iter().any(|module| {
            module.holds_test_file(path)
                || module.holds_main_source(path)
                || module.resource_name(path).is_some()
        });
        if let Some(earlier) = earlier
            && path.starts_with(&build.root)
            && is_java(path)
            && !is_known
        {
            let file = SourceFile::read(path.clone(), earlier, &bench.encoding)?;
            if !Suite::of(&file.source).tests.is_empty() {
                found.push(file);
            }
        }
    }
    Ok(found)
}
