//! The checks that every suite gets: it compiles, each test's verdict, and coverage.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{
    Jvm,
    companions::Companions,
    generators::evosuite::EvoSuite,
    runner::{
        Isolation, Jvms, Runners,
        sharing::Sharing,
        verdicts::{self, TestRun, Verdicts},
    },
    test_result::{TestOutcome, TestResult},
    testbed::{RUNNER, Testbed},
    tools::javac::{Compilation, CompileError},
    working_folder::WorkingFolder,
};
pub use super::{
    java_file::JavaFile,
    suite_files::SuiteFiles,
    target::{Target, TestSetup},
    tools::jacoco::{Counter, Coverage},
};
use crate::{
    base::{
        failure::{Cause, Failure},
        store::{Key, as_digest, files},
    },
    java::{Framework, Node, Source, Suite, lexical, suite, symbols::Symbols, test_id},
    services::tools::pins,
};

/// Raise it when a change could alter a stored result.
const STEP_VERSION: u32 = 7;
/// The class that a suite with probes calls.
pub const OBSERVE: &str = "suitelab.observations.Observe";

/// The packages whose annotations make a test start an application.
pub const APPLICATION_TESTS: [&str; 7] = [
    "org.springframework.boot.test.context",
    ".test.autoconfigure.",
    "org.springframework.test.context.",
    "io.quarkus.test.junit",
    "io.micronaut.test.extensions",
    "org.jboss.arquillian.junit",
    "io.dropwizard.testing",
];

#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub target: &'a Target,
    pub suite: &'a Suite<'a>,
    pub scaffolding: Option<&'a JavaFile>,
    pub companions: &'a Companions,
    /// Supplies the runtime, to a suite that mentions it.
    pub evosuite: &'a EvoSuite,
}

/// All that the result of a [`Check`] depends on.
#[derive(Serialize)]
struct Input<'a> {
    #[serde(serialize_with = "as_digest")]
    suite: &'a str,
    #[serde(serialize_with = "as_digest")]
    scaffolding: Option<&'a JavaFile>,
    #[serde(serialize_with = "as_digest")]
    companions: &'a Companions,
    conditions: Conditions<'a>,
}

/// All that a run of tests depends on, but for their Java files.
#[derive(Serialize)]
pub struct Conditions<'a> {
    version: u32,
    jvm: &'a Jvm,
    target: &'a Target,
    data: (&'a str, Option<String>),
    evosuite: Option<&'a str>,
    tools: [&'static str; 3],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checked {
    pub compile_errors: Vec<CompileError>,
    pub tests: Vec<TestResult>,
    /// The same tests as `class#method`, in the order in which JUnit ran them.
    pub order: Vec<String>,
    pub suite_error: Option<String>,
    /// See [`verdicts::Tested::failing_tear_downs`].
    pub failing_tear_downs: Vec<String>,
    pub flaky: bool,
    /// By the passing tests.
    pub coverage: Option<Coverage>,
    /// By all tests, failing ones included.
    pub all_tests_coverage: Option<Coverage>,
    pub confinement: Option<String>,
    /// The names of the jars from which the tests took JUnit, and EvoSuite's runtime.
    #[serde(default)]
    pub junit: Option<String>,
    #[serde(default)]
    pub evosuite_runtime: Option<String>,
    pub seconds: f64,
    pub log: String,
}

/// A suite's class files, which last as long as this does.
pub struct Built {
    pub errors: Vec<CompileError>,
    pub output: PathBuf,
    pub testbed: Testbed,
    log: String,
    seconds: f64,
    scratch: TempDir,
}

impl Built {
    /// A folder that lasts as long as the class files do.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }
}

impl Checked {
    /// Whether javac has reported an error within this part of the suite.
    pub fn has_compile_error_in(&self, part: Node) -> bool {
        let lines = part.line() as u64..=part.last_line() as u64;
        self.compile_errors
            .iter()
            .any(|it| lines.contains(&it.line))
    }

    /// Why the suite is no good one: it does not compile, a test does not pass, or none runs.
    pub fn failure(&self) -> Option<Failure> {
        if let Some(first) = self.compile_errors.first() {
            return Some(Failure::new(Cause::CompileError, first.to_string()));
        }
        if let Some(error) = &self.suite_error {
            return Some(Failure::new(Cause::TestsFailed, error));
        }
        let is_bad = |test: &&TestResult| !test.result.is_passed_or_skipped();
        if let Some(first) = self.tests.iter().find(is_bad) {
            let count = self.tests.iter().filter(is_bad).count();
            let message = first.message.as_deref().unwrap_or_default();
            let detail = format!(
                "{count} did not pass; first {} ({}) {message}",
                first.test, first.result
            );
            return Some(Failure::new(Cause::TestsFailed, detail));
        }
        if !self
            .tests
            .iter()
            .any(|test| test.result == TestOutcome::Passed)
        {
            return Some(Failure::new(
                Cause::NoTests,
                "the suite has no test that runs",
            ));
        }
        None
    }
}

impl Check<'_> {
    /// The oldest JDK that runs this suite. EvoSuite's runtime needs one that its version supports.
    pub fn fitting<'j>(&self, jvm: &'j Jvm) -> Result<&'j Jvm> {
        if self.uses_evosuite()
            && let Some(supported) = self.evosuite.jvm_for(self.target, jvm)
        {
            return Ok(supported);
        }
        jvm.fitting(self.target.release.max(self.target.test_setup.release))
    }

    pub fn key(&self, jvm: &Jvm) -> Key {
        let input = Input {
            suite: self.suite.source.text(),
            scaffolding: self.scaffolding,
            companions: self.companions,
            conditions: self.conditions(jvm),
        };
        Key::of_step("checks", STEP_VERSION, &input)
    }

    pub fn conditions<'s>(&'s self, jvm: &'s Jvm) -> Conditions<'s> {
        Conditions {
            version: STEP_VERSION,
            jvm,
            target: self.target,
            data: self.data(jvm),
            evosuite: self.uses_evosuite().then(|| self.evosuite.identity()),
            tools: [pins::JUNIT.file, pins::JUNIT_5.file, pins::JACOCO_CLI.file],
        }
    }

    /// Hashes of the files that its tests can read: their resources and their working folder.
    pub fn data(&self, jvm: &Jvm) -> (&str, Option<String>) {
        let folder = self.working_folder(jvm).map(|folder| folder.digest.clone());
        (&self.companions.resources.digest, folder)
    }

    pub fn build(&self, jvm: &Jvm) -> Result<Built> {
        let runtime = self
            .uses_evosuite()
            .then(|| self.evosuite.jar(jvm))
            .transpose()?;
        let uses_junit_5 = self.uses(Framework::Jupiter);
        // Jupiter ignores a leftover `@RunWith(EvoRunner.class)`.
        let has_runner = !uses_junit_5 || self.mentions("EvoRunnerJUnit5");
        let needs_agent =
            runtime.is_some() && has_runner && !self.mentions("separateClassLoader = true");
        // Real JUnit comes first: EvoSuite's jar holds a JUnit with a relocated Hamcrest.
        let mut libraries = jvm.test_libraries(self.target, uses_junit_5)?;
        libraries.extend(self.target.test_dependencies.iter().cloned());
        libraries.extend(self.companions.resources.libraries.iter().cloned());
        libraries.extend(runtime);
        if self.mentions(OBSERVE) {
            libraries.push(jvm.classes_of(&RUNNER)?);
        }
        let started = Instant::now();
        let scratch = jvm.home.scratch()?;
        let mut log = String::new();
        let output = scratch.path().join("classes");
        let sources = self.write_sources(scratch.path())?;
        let mut setup = self.target.test_setup.clone();
        if self.uses_evosuite() {
            // The build's options are for its own JDK, and a generated suite needs none of them.
            setup = TestSetup::default();
            setup.jvm_options = jvm.evosuite_options();
            // A mutant that recurses would else overflow the stack or meet EvoSuite's limit on loops
            // first, depending on what the JVM has compiled by then.
            setup.jvm_options.push("-Xss16m".into());
            // The scaffolding would wait seconds for the thread that watches JUnit 5's time limits to end.
            setup.jvm_options.extend(
                uses_junit_5.then(|| "-Djunit.jupiter.execution.timeout.mode=disabled".into()),
            );
        }
        let compilation = Compilation {
            sources: &sources,
            encoding: "UTF-8",
            options: &setup.compiler_options,
            processors: &setup.processors,
            class_path: &libraries,
            output: &output,
        };
        let mut errors = jvm.compile(&compilation, scratch.path(), &mut log)?;
        if errors.is_empty() {
            errors.extend(self.shadowed_target(&output));
        }
        let resources = scratch.path().join("resources");
        self.companions.resources.copy_to(&resources)?;
        let mut class_path = vec![output.clone()];
        class_path.extend(resources.is_dir().then_some(resources));
        class_path.extend(libraries);
        let runner_settings = self.code_from("@EvoRunnerParameters");
        let testbed = Testbed {
            classes: self.test_classes()?,
            class_path,
            needs_agent,
            skips_verifier: jvm.can_skip_verifier() && !self.mentions("VerifyError"),
            uses_junit_5,
            jvm_options: setup.jvm_options,
            working_folder: self.working_folder(jvm),
            surroundings: None,
            sharing: Arc::new(Sharing::new(&self.target.digest, runner_settings)),
            time_zone: self.target.time_zone.clone(),
        };
        Ok(Built {
            errors,
            output,
            testbed,
            log,
            seconds: started.elapsed().as_secs_f64(),
            scratch,
        })
    }

    /// Every class that the suite can name.
    pub fn symbols(&self, jvm: &Jvm, sources: &[PathBuf]) -> Result<Symbols> {
        let mut libraries = jvm.platform_classes()?;
        libraries.extend(
            Framework::EvoSuite
                .is_used_by(self.suite.source)
                .then(|| self.evosuite.jar(jvm))
                .transpose()?,
        );
        Symbols::new(&self.target.class_path, sources, &libraries)
    }

    pub fn run(&self, jvm: &Jvm, built: &Built) -> Result<Checked> {
        if !self.starts_an_application() && built.testbed.can_be_checked_in_a_loader(jvm)? {
            self.run_with(jvm, built, Isolation::Loader)
        } else {
            self.run_in_new_jvms(jvm, built)
        }
    }

    /// For a look at flakiness, which a shared JVM would hide, since only a pass counts there.
    pub fn run_in_new_jvms(&self, jvm: &Jvm, built: &Built) -> Result<Checked> {
        self.run_with(jvm, built, Isolation::Jvm)
    }

    fn run_with(&self, jvm: &Jvm, built: &Built, isolation: Isolation) -> Result<Checked> {
        // Installed before the clock starts.
        jvm.pinned_jar(&pins::JACOCO_AGENT)?;
        let instrumented = jvm.instrument(self.target)?;
        let started = Instant::now();
        let mut checked = Checked {
            compile_errors: built.errors.clone(),
            log: built.log.clone(),
            ..Checked::default()
        };
        let count = |data: &[u8]| jvm.count_coverage(&instrumented, data, built.scratch.path());
        let compiles = checked.compile_errors.is_empty();
        if compiles && let Some(refusal) = self.suite.why_it_cannot_run() {
            checked.tests = self.results(Verdicts::new());
            checked.suite_error = Some(refusal);
        } else if compiles && !self.may_have_tests() {
            checked.all_tests_coverage = Some(count(&[])?);
        } else if compiles {
            let testbed = &built.testbed;
            let jar_of = |class| super::frameworks::name_of_first_with(class, &testbed.class_path);
            checked.junit = jar_of(if testbed.uses_junit_5 {
                "org.junit.jupiter.api.Test"
            } else {
                "org.junit.Test"
            });
            if self.uses_evosuite() {
                checked.evosuite_runtime = jar_of("org.evosuite.runtime.EvoRunner");
            }
            let tested = TestRun {
                runner: &mut *Jvms::new(jvm, testbed).runner(),
                isolation,
                overlays: &[instrumented.classes()],
                log: &mut checked.log,
            }
            .run()?;
            checked.coverage = tested.coverage_data.as_deref().map(count).transpose()?;
            checked.all_tests_coverage = if tested.all_tests_coverage_data == tested.coverage_data {
                checked.coverage.clone()
            } else {
                tested
                    .all_tests_coverage_data
                    .as_deref()
                    .map(count)
                    .transpose()?
            };
            checked.order = tested.verdicts.keys().cloned().collect();
            checked.tests = self.results(tested.verdicts);
            checked.suite_error = tested.suite_error;
            checked.failing_tear_downs = tested.failing_tear_downs;
            checked.flaky = tested.flaky;
            checked.confinement = Some(jvm.confinement().to_string());
        }
        checked.seconds = built.seconds + started.elapsed().as_secs_f64();
        Ok(checked)
    }

    /// The test methods that pass or end at an assumption, as `class#method`.
    pub fn passing(&self, checked: &Checked) -> Vec<String> {
        verdicts::passing_methods(checked.tests.iter().map(|test| {
            (
                self.full_name(&test.test),
                test.result,
                test.message.is_some(),
            )
        }))
    }

    /// Results leave out the suite's own class.
    pub fn short_name<'t>(&self, test: &'t str) -> &'t str {
        test.strip_prefix(&self.own_prefix()).unwrap_or(test)
    }

    pub fn full_name(&self, test: &str) -> String {
        let method = test_id::without_row(test);
        if test_id::is_whole(method) {
            method.to_owned()
        } else {
            self.own_prefix() + method
        }
    }

    fn own_prefix(&self) -> String {
        self.suite
            .main_class()
            .map(|class| test_id::of(&self.suite.source.binary_name(class), ""))
            .unwrap_or_default()
    }

    /// EvoSuite's runtime resets static state between tests, and gives them a file system of its own.
    pub fn uses_evosuite(&self) -> bool {
        self.uses(Framework::EvoSuite)
    }

    /// Whether a file of it says so in its header.
    pub fn is_by_evosuite(&self) -> bool {
        self.texts().any(suite::has_evosuites_header)
    }

    /// Whether its tests start an application, which takes seconds in each new JVM and is then kept.
    pub fn starts_an_application(&self) -> bool {
        APPLICATION_TESTS
            .iter()
            .any(|package| self.mentions(package))
    }

    fn working_folder(&self, jvm: &Jvm) -> Option<Arc<WorkingFolder>> {
        if self.uses_evosuite() {
            return None;
        }
        let of_the_build = self.target.test_setup.working_folder.as_ref();
        let of_the_suite = self.companions.resources.working_folder.as_ref();
        of_the_suite
            .or(of_the_build)
            .or(jvm.bounds.working_folder.as_ref())
            .cloned()
    }

    fn uses(&self, framework: Framework) -> bool {
        let mut others = self.texts().skip(1);
        framework.is_used_by(self.suite.source) || others.any(|text| framework.is_used_in(text))
    }

    fn mentions(&self, word: &str) -> bool {
        self.code_from(word).next().is_some()
    }

    /// The rest of each file that has the word in its code, and not just in a comment or a string.
    fn code_from<'s>(&'s self, word: &'s str) -> impl Iterator<Item = &'s str> {
        self.texts()
            .filter_map(move |text| Some(&text[lexical::find_in_code(text, word)?..]))
    }

    /// The texts of all the suite's Java files.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let others = self
            .scaffolding
            .into_iter()
            .chain(self.companions.sources());
        std::iter::once(self.suite.source.text()).chain(others.map(|file| file.text.as_str()))
    }

    /// A class that declares no test may inherit some.
    fn may_have_tests(&self) -> bool {
        !self.suite.tests.is_empty()
            || !self.companions.suites.is_empty()
            || self.scaffolding.is_none() && self.suite.may_inherit_tests()
    }

    fn write_sources(&self, scratch: &Path) -> Result<Vec<PathBuf>> {
        // A name that no file can have is left for javac to refuse.
        let class = self
            .suite
            .main_class()
            .map(|class| class.name())
            .filter(|name| name.len() < 200)
            .unwrap_or("Suite");
        let mut sources = vec![(
            scratch.join("suite").join(format!("{class}.java")),
            self.suite.source.text(),
        )];
        sources.extend(self.scaffolding.map(|file| {
            (
                scratch.join("scaffolding").join(&file.name),
                file.text.as_str(),
            )
        }));
        sources.extend(self.companions.sources().map(|file| {
            (
                scratch.join("companions").join(&file.name),
                file.text.as_str(),
            )
        }));
        sources
            .into_iter()
            .map(|(path, text)| files::write(&path, text).map(|()| path))
            .collect()
    }

    /// A suite that brings its own copy of the class would be compiled against one and run against
    /// another.
    fn shadowed_target(&self, output: &Path) -> Option<CompileError> {
        output
            .join(crate::java::symbols::class_file_name(&self.target.class))
            .exists()
            .then(|| CompileError {
                category: super::tools::javac::OTHER.into(),
                file: format!(
                    "{}.java",
                    self.suite.main_class().map_or("", |class| class.name())
                ),
                line: 0,
                message: format!(
                    "the suite declares the class under test, {}",
                    self.target.class
                ),
            })
    }

    fn test_classes(&self) -> Result<Vec<String>> {
        let mut classes = self.suite.test_classes();
        for file in &self.companions.suites {
            classes.extend(Suite::of(&Source::parse(&file.text)?).test_classes());
        }
        Ok(classes)
    }

    /// JUnit's verdicts in the order of the source, and `not_run` for each test it never mentioned.
    fn results(&self, mut verdicts: Verdicts) -> Vec<TestResult> {
        let result = |id: &str, (result, message)| TestResult {
            test: self.short_name(id).to_owned(),
            result,
            message,
            ..TestResult::default()
        };
        let mut results = Vec::new();
        for test in &self.suite.tests {
            let owner = test
                .owner()
                .filter(|owner| !suite::is_abstract(*owner))
                .map(|owner| self.suite.source.binary_name(owner));
            let is_this_test = |id: &String| {
                let (class, method) = test_id::parts(id).unwrap_or_default();
                test_id::without_row(method) == test.name()
                    && owner.as_ref().is_none_or(|owner| owner == class)
            };
            let before = results.len();
            results.extend(
                verdicts
                    .extract_if(.., |id, _| is_this_test(id))
                    .map(|(id, verdict)| result(&id, verdict)),
            );
            if results.len() == before {
                results.push(result(test.name(), (TestOutcome::NotRun, None)));
            }
        }
        // What is left was inherited, or lies in another file.
        results.extend(
            verdicts
                .into_iter()
                .map(|(id, verdict)| result(&id, verdict)),
        );
        results
    }
}
