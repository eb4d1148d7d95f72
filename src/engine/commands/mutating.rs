//! What `suitelab mutate` runs: one test file on the class that it tests, a folder of tests on
//! every class of the subject, or a whole [`project`].
//! It never changes a source file.

mod batch;
mod ledger;
mod main_code;
mod new_tests;
pub mod project;
mod round;
mod scope;
mod set_aside;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

pub use self::project::Wanted;
use super::{bench::Bench, suite_comparison::Side};
use crate::{
    analysis::suite::Examined,
    base::text::Encoding,
    engine::named_files,
    java::{self, Source, Suite},
    subjects::build::Build,
};

/// As opposed to a folder, a pattern, or the file of a project's main class.
pub fn is_test_file(path: &Path) -> Result<bool> {
    if !path.is_file() || path.extension().is_none_or(|ending| ending != "java") {
        return Ok(path.is_file());
    }
    // Only its ASCII matters, and the project has yet to say its encoding.
    let source = Source::parse(Encoding::latin_1().read(path, java::MAX_BYTES)?)?;
    let suite = Suite::of(&source);
    let is_main_code = path.iter().any(|folder| folder == "main");
    let is_named_as_a_test = suite.subject_names().next().is_some();
    Ok(!suite.tests.is_empty()
        || is_named_as_a_test && !is_main_code
        || Build::around(path)?.is_none())
}

/// Hands `run` the tests at `path`, which compile and of which some pass.
pub fn with_tests<T>(
    bench: &Bench,
    path: &Path,
    run: impl FnOnce(&Examined) -> Result<T>,
) -> Result<T> {
    let run = |examined: Examined| {
        if let Some(error) = examined.checked()?.compile_errors.first() {
            bail!("the suite does not compile: {error}\nhint: check --classpath and --jdk");
        }
        ensure!(
            !examined.passing()?.is_empty(),
            "no test of {} passes, so none can kill a mutant",
            path.display()
        );
        run(&examined)
    };
    if path.is_dir() {
        with_folder(bench, path, run)
    } else {
        with_file(bench, path, run)
    }
}

fn with_file<T>(bench: &Bench, file: &Path, run: impl FnOnce(Examined) -> Result<T>) -> Result<T> {
    let source =
        named_files::parse(file, &bench.encoding).with_context(|| file.display().to_string())?;
    let suite = runnable(&source, file)?;
    let prepared = bench.prepare(&suite, file, bench.likely_target(&suite, file)?)?;
    run(bench.examine(&suite, &prepared)?)
}

fn with_folder<T>(
    bench: &Bench,
    folder: &Path,
    run: impl FnOnce(Examined) -> Result<T>,
) -> Result<T> {
    let side = Side::read(folder, None, &bench.encoding)?.map_err(|why| anyhow!(why))?;
    let side = side.with_all_files();
    let files = side.test_files();
    let suites = files.iter().map(|file| runnable(file.source, file.path));
    let suites = suites.collect::<Result<Vec<_>>>()?;
    let first = suites.first().with_context(|| {
        format!(
            "there is no test class under {}\nhint: name the folder of the tests",
            folder.display()
        )
    })?;
    let (target, classes) = bench.all_classes(first, files[0].path)?;
    let prepared = side.prepare(&files, &target, bench)?;
    run(bench.examine(first, &prepared)?.mutating(classes))
}

fn runnable<'a>(source: &'a Source, file: &Path) -> Result<Suite<'a>> {
    let suite = Suite::of(source);
    match suite.why_it_cannot_run() {
        Some(refusal) => bail!("{}: {refusal}", file.display()),
        None => Ok(suite),
    }
}
