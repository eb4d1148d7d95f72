//! From a class to plain tests in its project: a search, more assertions, more tests, and the humanizer.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use strum::VariantNames;

use super::bench::{Bench, Prepared};
use crate::{
    analysis::{
        flakiness,
        inputs::{self, Contexts},
        suite::Examined,
    },
    base::{store::files, terminal, yaml::List},
    engine::named_files,
    java::{Method, Source, Suite, symbols, test_id},
    methods::{
        grow::{self, Nursery},
        humanize::{self, Humanizer, Naming, Plain, RuleName, Style},
        prune,
        strengthen::{self, Strengthening},
    },
    services::{
        jvm::{
            check::{JavaFile, SuiteFiles, Target},
            companions::Companions,
            generators::evosuite::Search,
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
    /// `None` if no test would add a line or a kill.
    pub file: Option<PathBuf>,
    pub tests: usize,
    /// By the new tests alone.
    pub lines: Option<Counter>,
    pub mutants: Option<usize>,
    pub killed_before: usize,
    pub killed_now: usize,
}

/// What some tests cover and kill.
#[derive(Clone, Default)]
struct Achieved {
    lines: BTreeSet<u64>,
    kills: BTreeSet<usize>,
    mutants: Option<usize>,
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

        let mut files = job.first_suite()?;
        let source = job.source.as_deref();
        files.suite.text = job.examine(&files, |it| Ok(prune::prune(it, 1)?.text))?;
        if files.scaffolding.is_some() {
            // First, so that no kill is left to a test that will need EvoSuite's runner.
            let only_plain = Style {
                plain: Some(Plain::Junit4),
                skip: List(
                    RuleName::VARIANTS
                        .iter()
                        .flat_map(|it| it.parse())
                        .collect(),
                ),
                ..Style::default()
            };
            let plain = job.examine(&files, |it| job.humanized(&files, it, &only_plain))?;
            files.suite.text = humanize::marked_as_generated(&plain);
            files.scaffolding = None;
        }
        files.suite.text = job.examine(&files, |it| Ok(Strengthening::of(it, source, None)?.0))?;
        files = job.examine(&files, |it| {
            let (nursery, mut grown) = (Nursery::of(it)?, files.clone());
            nursery.add_to(&mut grown, &grow::grow(&nursery, self.budget, 1)?);
            Ok(grown)
        })?;
        files.suite.text = job.examine(&files, |it| without_idle_tests(it, &before))?;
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
        let text = job.examine(&files, |it| job.humanized(&files, it, &readable))?;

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
                text: text.replace(files.suite.name.trim_end_matches(".java"), &name),
                name: format!("{name}.java"),
            },
            None,
        );
        job.finish(plain, &in_package(folder), &before)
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
        achieved.add(&existing)
    }

    /// EvoSuite's, or for a class that it cannot read a suite for `grow` to start from.
    fn first_suite(&self) -> Result<SuiteFiles> {
        let Bench {
            evosuite, session, ..
        } = &self.generating.bench;
        let class = &self.target.class;
        let why = match evosuite.jvm_for(&self.target, &session.jvm) {
            Some(jvm) => {
                let _spinner = terminal::spinner(&format!("searching for tests of {class}"));
                let search = Search {
                    budget_seconds: self.generating.budget.as_secs(),
                    algorithm: evosuite.is_1_0().then(|| "MOSA".into()),
                    options: Default::default(),
                    flags: Vec::new(),
                };
                match evosuite.generate(jvm, &self.target, &search, 1)?.0.outcome {
                    Ok(files) => return Ok(files),
                    Err(failure) => format!("EvoSuite wrote no suite ({})", failure.detail),
                }
            }
            None => format!(
                "EvoSuite {} cannot read Java {}",
                evosuite.version(),
                self.target.release
            ),
        };
        terminal::note(format!(
            "{why}, so the tests of {class} grow from calls of its methods"
        ));
        let (package, simple) = symbols::split_name(class);
        // Its one test reaches nothing, and so is dropped in the end.
        let test = format!(
            "  @Test\n  public void test00()  throws Throwable  {{\n      assertNotNull({simple}.class);\n  }}\n"
        );
        let text = grow::plain_class(package, &format!("{simple}_ESTest"), &test);
        let name = format!("{simple}_ESTest.java");
        Ok(SuiteFiles::single(JavaFile { name, text }, None))
    }

    /// Without the tests that need EvoSuite's runner.
    fn humanized(&self, files: &SuiteFiles, original: &Examined, style: &Style) -> Result<String> {
        let sources = &self.generating.sources;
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
        let humanizer = Humanizer {
            suite: original.check.suite,
            symbols: &original.check.symbols(original.jvm, sources)?,
            class_source: self.source.as_deref(),
            contexts: style.skip.0.is_empty().then_some(&mined),
            style,
            original: Some(original),
            files,
            class,
        };
        let humanized = humanizer.run(None)?;
        let count = original.check.suite.tests.len() as u64;
        if humanized.plain_tests == 0 && count > 0 {
            bail!(
                "none of its tests can be plain JUnit: {}\nhint: run the class in an experiment, whose suites keep EvoSuite's runner",
                humanized
                    .shortfall
                    .as_deref()
                    .unwrap_or("they need EvoSuite's runner")
            );
        } else if humanized.plain_tests < count {
            let left_out = count - humanized.plain_tests;
            terminal::note(format!(
                "{left_out} tests of {class} need EvoSuite's runner, and are left out"
            ));
        }
        Ok(humanized.files.suite.text)
    }

    /// Runs the file as it will be written, so that every figure is of that file.
    fn finish(&self, mut plain: SuiteFiles, folder: &Path, before: &Achieved) -> Result<Generated> {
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
                now.add(it)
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
            mutants: now.mutants,
            killed_before: before.kills.len(),
            killed_now: now.kills.len(),
            file,
            tests,
            lines,
        })
    }
}

impl Achieved {
    fn add(&mut self, suite: &Examined) -> Result<()> {
        if !suite.passing()?.is_empty() {
            self.lines
                .extend(suite.lines_by_test()?.into_iter().flat_map(|it| it.1));
            self.kills.extend(strengthen::detected(suite.matrix()?));
            self.mutants = Some(suite.matrix()?.rows.len());
        }
        Ok(())
    }
}

/// Keeps few tests, which together add all the kills and lines that the suite has beyond those `before`.
fn without_idle_tests(examined: &Examined, before: &Achieved) -> Result<String> {
    let suite = examined.check.suite;
    let mut idle = suite.tests.clone();
    if !examined.passing()?.is_empty() {
        let (matrix, lines) = (examined.matrix()?, examined.lines_by_test()?);
        let of_test = |test: &Method| {
            let own = lines
                .iter()
                .filter(|it| test_id::method(&it.0) == test.name());
            (
                strengthen::kills_of(matrix, *test),
                BTreeSet::from_iter(own.flat_map(|it| it.1.clone())),
            )
        };
        let mut open: Vec<_> = idle.iter().map(of_test).collect();
        let mut have = before.clone();
        loop {
            let gain = |at: &usize| {
                (
                    open[*at].0.difference(&have.kills).count(),
                    open[*at].1.difference(&have.lines).count(),
                )
            };
            let Some(best) = (0..open.len())
                .max_by_key(gain)
                .filter(|at| gain(at) > (0, 0))
            else {
                break;
            };
            let (kills, lines) = open.remove(best);
            idle.remove(best);
            have.kills.extend(kills);
            have.lines.extend(lines);
        }
    }
    let idle: Vec<_> = idle.iter().map(|it| it.node).collect();
    Ok(prune::without(suite.source.text(), &idle))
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
