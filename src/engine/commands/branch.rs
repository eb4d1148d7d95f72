//! Did a branch weaken any test? It compares which tests the build runs, and verifies the test classes
//! that differ from an earlier commit, with those that depend on what differs.
//! It never changes the repository.
//!
//! Invariant: a changed test that cannot be run makes the verdict unknown. None is passed over.

mod affected;
mod comparison;
mod earlier_build;
mod grouping;
mod module_run;
mod outdated;
mod switched_off;

use std::path::Path;

use anyhow::{Context, Result};

use self::{earlier_build::EarlierBuild, module_run::ModuleRun};
use super::{
    bench::Bench,
    tally::{Part, Tally},
};
use crate::{
    analysis::verify::Verification,
    java::{Suite, foreign},
    services::work_tree::Changes,
    subjects::build::{
        Build, Modules,
        test_code::{SourceFile, is_java},
    },
};

/// `bench_in` has a project built. It is asked for the project of the current folder or, where
/// that is in none, for each project that has a changed file.
pub fn verify(
    changes: &Changes,
    bench_in: impl Fn(&Build) -> Result<Bench>,
    tally: &Tally,
) -> Result<()> {
    for build in builds(changes)? {
        let mut paths = changes.files.keys();
        if paths.any(|path| path.starts_with(&build.root) && !is_prose(path)) {
            verify_project(&bench_in(&build)?, &build, changes, tally)?;
        }
    }
    Ok(())
}

/// A branch that changes nothing else needs no build.
fn is_prose(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    let name = path.file_stem().unwrap_or_default();
    ["md", "adoc", "rst"].iter().any(|it| ending == *it)
        && ["README", "CHANGELOG", "CONTRIBUTING"]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it))
        && !path.iter().any(|folder| folder == "resources")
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

fn verify_project(bench: &Bench, build: &Build, changes: &Changes, tally: &Tally) -> Result<()> {
    let modules = bench.modules.as_ref().context("there is no project")?;
    let earlier = EarlierBuild::read(bench, build, changes)?;
    tally.add(earlier.verdicts(modules, changes, &bench.encoding)?);
    let mut runs = Vec::new();
    for module in &modules.all {
        runs.extend(ModuleRun::of(
            bench,
            changes,
            module,
            earlier.version_of(module),
        )?);
    }
    tally.add(in_other_languages(modules, changes));
    for file in outside_the_modules(bench, build, modules, changes)? {
        match new_home(&mut runs, &file.class) {
            Some(run) => run.adopt(file),
            None => {
                let why = "it has changed, and lies among the tests of no module of the build";
                tally.finish(file.class, Verification::unknown(why.into()));
            }
        }
    }
    move_between_modules(&mut runs);
    runs.iter().for_each(|run| run.announce(tally));
    runs.iter().try_for_each(|run| run.verify(tally))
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
