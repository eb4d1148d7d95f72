//! From a class to plain tests in its project: two searches, and the humanizer.

mod searching;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use super::bench::{Bench, Prepared};
use crate::{
    analysis::{
        flakiness,
        inputs::{self, Contexts},
        suite::{Examined, achieved::Achieved},
    },
    base::{store::files, terminal},
    engine::named_files,
    java::{Source, Suite, symbols},
    methods::{
        humanize::{Humanizer, Naming, Plain, Style},
        prune,
        strengthen::detected,
    },
    services::{
        jvm::{
            check::{JavaFile, SuiteFiles, Target},
            companions::Companions,
            tools::jacoco::Counter,
        },
        session::Receipts,
    },
    subjects,
};

/// The endings of the names under which a class's own tests are looked for.
const TEST_ENDINGS: [&str; 3] = ["Test", "Tests", "TestCase"];

pub struct Generating {
    pub bench: Bench,
    pub budget: Duration,
    pub naming: Naming,
    /// In the place of the project's test folder.
    pub out: Option<PathBuf>,
    /// The folders and jars of the subject's sources.
    pub sources: Vec<PathBuf>,
}

pub struct Generated {
    /// `None` if no test would add coverage or a kill.
    pub file: Option<PathBuf>,
    pub tests: usize,
    /// By the new tests alone.
    pub lines: Option<Counter>,
    pub mutants: usize,
    pub killed_before: usize,
    pub killed_now: usize,
}

/// One class on its way.
struct Job<'a> {
    generating: &'a Generating,
    target: Target,
    source: Option<String>,
}

impl Generating {
    pub fn generate(&self, name: &str) -> Result<Generated> {
        let (target, test_folder) = self.bench.target_named(name)?;
        let folder = self.out.as_deref().or(test_folder);
        let folder =
            folder.context("there is no folder for its tests\nhint: name one with --out")?;
        let (package, class) = symbols::split_name(&target.class);
        let in_package = |root: &Path| root.join(package.replace('.', "/"));
        let job = Job {
            source: subjects::source_in(&self.sources, &self.bench.encoding, &target.class)?,
            target: target.clone(),
            generating: self,
        };
        let folders: BTreeSet<_> = test_folder
            .into_iter()
            .chain([folder])
            .map(in_package)
            .collect();
        let mut before = Achieved::default();
        for file in folders.iter().flat_map(|it| own_tests(it, class)) {
            job.add_existing(&file, &mut before)?;
        }

        let (files, mutants) = job.new_tests(&before)?;
        let has_jupiter = |entry: &PathBuf| entry.to_string_lossy().contains("junit-jupiter");
        let is_junit_5 = target.class_path.iter().any(has_jupiter);
        let readable = Style {
            naming: self.naming,
            plain: Some(if is_junit_5 {
                Plain::Junit5
            } else {
                Plain::Junit4
            }),
            ..Style::default()
        };
        let text = job.humanized(&files, &readable)?;

        let names = (1..).map(|number| test_name(class, number));
        let is_free = |name: &String| {
            folders
                .iter()
                .all(|it| !it.join(format!("{name}.java")).exists())
        };
        let name = names
            .into_iter()
            .find(is_free)
            .expect("numbers do not run out");
        let plain = SuiteFiles::single(
            JavaFile {
                text: licence_of(job.source.as_deref().unwrap_or_default())
                    + &text.replace(files.suite.name.trim_end_matches(".java"), &name),
                name: format!("{name}.java"),
            },
            None,
        );
        job.finish(plain, &in_package(folder), &before, mutants)
    }
}

impl Job<'_> {
    fn examine<T>(
        &self,
        files: &SuiteFiles,
        ask: impl FnOnce(&Examined) -> Result<T>,
    ) -> Result<T> {
        let source = Source::parse(&files.suite.text)?;
        let prepared = Prepared {
            target: self.target.clone(),
            scaffolding: files.scaffolding.clone(),
            companions: Companions::default(),
        };
        ask(&self
            .generating
            .bench
            .examine(&Suite::of(&source), &prepared)?)
    }

    fn add_existing(&self, file: &Path, achieved: &mut Achieved) -> Result<()> {
        let bench = &self.generating.bench;
        let source = named_files::parse(file, &bench.encoding)
            .with_context(|| file.display().to_string())?;
        let suite = Suite::of(&source);
        let prepared = bench.prepare(&suite, file, self.target.clone())?;
        let existing = bench.examine(&suite, &prepared)?;
        if let Some(failure) = existing.checked()?.failure() {
            terminal::warn(format!(
                "only the tests of {} that pass count: {}",
                file.display(),
                failure.detail
            ));
        }
        add_suite(achieved, &existing)
    }

    fn humanized(&self, files: &SuiteFiles, style: &Style) -> Result<String> {
        let class = &self.target.class;
        let parsed = self
            .source
            .as_ref()
            .and_then(|it| Source::parse_valid(it).ok());
        let parameters = parsed
            .map(|it| inputs::parameters_of(&it, class))
            .unwrap_or_default();
        let mined = inputs::mine(
            parameters,
            &Contexts::load(None)?,
            None,
            &mut Receipts::default(),
        )?;
        let _spinner = terminal::spinner(&format!("humanizing the tests of {class}"));
        self.examine(files, |original| {
            let humanizer = Humanizer {
                suite: original.check.suite,
                symbols: &original
                    .check
                    .symbols(original.jvm, &self.generating.sources)?,
                class_source: self.source.as_deref(),
                contexts: Some(&mined),
                style,
                original: Some(original),
                files,
                class,
            };
            Ok(humanizer.compacted(humanizer.run(None)?)?.suite.text)
        })
    }

    /// Runs the file as it will be written, so that every figure is of that file.
    fn finish(
        &self,
        mut plain: SuiteFiles,
        folder: &Path,
        before: &Achieved,
        mutants: usize,
    ) -> Result<Generated> {
        let mut now = before.clone();
        let (mut tests, mut lines) = (0, None);
        if !Suite::of(&Source::parse(&plain.suite.text)?)
            .tests
            .is_empty()
        {
            plain.suite.text =
                self.examine(&plain, |it| Ok(prune::prune(it, flakiness::IN_A_ROW)?.text))?;
            self.examine(&plain, |it| {
                if let Some(failure) = it.checked()?.failure() {
                    bail!("its tests do not pass as plain JUnit: {}", failure.detail);
                }
                tests = it.check.suite.tests.len();
                lines = it.checked()?.coverage.as_ref().map(|it| it.lines);
                add_suite(&mut now, it)
            })?;
        }
        let file = (tests > 0).then(|| folder.join(&plain.suite.name));
        if let Some(file) = &file {
            ensure!(
                !file.exists(),
                "{} has appeared meanwhile\nhint: run again",
                file.display()
            );
            files::write(file, in_ascii(&plain.suite.text))?;
        }
        Ok(Generated {
            mutants,
            killed_before: before.kills.len(),
            killed_now: now.kills.len(),
            file,
            tests,
            lines,
        })
    }
}

fn add_suite(achieved: &mut Achieved, suite: &Examined) -> Result<()> {
    if !suite.passing()?.is_empty() {
        let tests = Achieved::by_test(suite)?.into_values();
        achieved.probes.extend(tests.flat_map(|it| it.probes));
        achieved.kills.extend(detected(suite.matrix()?));
    }
    Ok(())
}

/// The notice at the top of a source file. Many builds refuse a file without it.
fn licence_of(source: &str) -> String {
    let Ok(source) = Source::parse(source) else {
        return String::new();
    };
    let comments = source.root().children().take_while(|it| it.is_comment());
    let notice = &source.text()[..comments.last().map_or(0, |it| it.range().end)];
    let is_a_licence = ["licen", "copyright"]
        .iter()
        .any(|it| notice.to_lowercase().contains(it));
    if is_a_licence && !source.package().is_empty() {
        format!("{}\n\n", notice.trim_start())
    } else {
        String::new()
    }
}

/// The first is the usual name.
fn test_name(class: &str, number: usize) -> String {
    match number {
        1 => format!("{class}Test"),
        2 => format!("{class}GeneratedTest"),
        _ => format!("{class}Generated{}Test", number - 1),
    }
}

/// The test files of a class in its package's folder, those of earlier runs included.
fn own_tests(folder: &Path, class: &str) -> Vec<PathBuf> {
    let file = |name: String| folder.join(format!("{name}.java"));
    let usual = TEST_ENDINGS
        .iter()
        .map(|ending| file(format!("{class}{ending}")));
    let earlier = (2..)
        .map(|number| file(test_name(class, number)))
        .take_while(|it| it.is_file());
    usual.filter(|it| it.is_file()).chain(earlier).collect()
}

/// With Java's escapes, so that it compiles whatever the project's encoding is.
fn in_ascii(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(unit).collect()
}
