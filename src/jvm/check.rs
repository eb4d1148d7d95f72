//! The checks that every suite gets: it compiles, each test's verdict, and coverage.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use super::jacoco::{Counter, Coverage};
use super::{
    Jvm,
    evosuite::EvoSuite,
    javac::Compilation,
    junit::{TestRun, Verdicts},
};
use crate::{
    java::Suite,
    process::Confinement,
    record::{CompileError, TestResult, Verdict},
    store::{Key, files},
    tools::pins,
};

/// Raise it when a change could alter a stored result.
const STEP_VERSION: u32 = 1;

/// The code under test, as a JVM needs it.
#[derive(Clone)]
pub struct Target {
    pub class: String,
    /// The class path entry that holds the class.
    pub container: PathBuf,
    pub class_path: Vec<PathBuf>,
    /// A hash of the class path's content.
    pub digest: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JavaFile {
    pub name: String,
    pub text: String,
}

/// A suite, and the scaffolding that it extends if EvoSuite wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuiteFiles {
    pub suite: JavaFile,
    pub scaffolding: Option<JavaFile>,
}

pub struct Check<'a> {
    pub target: &'a Target,
    pub suite: &'a Suite<'a>,
    pub scaffolding: Option<&'a JavaFile>,
    /// Supplies the runtime, to a suite that mentions it.
    pub evosuite: &'a EvoSuite,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checked {
    pub compile_errors: Vec<CompileError>,
    pub tests: Vec<TestResult>,
    pub suite_error: Option<String>,
    pub flaky: bool,
    pub coverage: Option<Coverage>,
    pub confinement: Option<String>,
    pub seconds: f64,
    pub log: String,
}

impl Check<'_> {
    pub fn key(&self, jvm: &Jvm) -> Key {
        Key::new(
            "checks",
            json!({
                "step": STEP_VERSION,
                "class": self.target.class,
                "class_path": self.target.digest,
                "suite": files::digest(self.suite.source.text()),
                "scaffolding": self.scaffolding.map(|file| files::digest(&file.text)),
                "evosuite": self.mentions("org.evosuite").then(|| self.evosuite.identity()),
                "tools": [jvm.version, pins::JUNIT.file, pins::JACOCO_CLI.file],
                "bounds": jvm.bounds,
            }),
        )
    }

    pub fn run(&self, jvm: &Jvm) -> Result<Checked> {
        let runtime = self.mentions("org.evosuite").then(|| self.evosuite.jar(jvm)).transpose()?;
        // Real JUnit comes first: EvoSuite's jar holds a JUnit with a relocated Hamcrest.
        let libraries = [jvm.junit_jars()?, self.target.class_path.clone(), runtime.iter().cloned().collect()].concat();
        let scratch = jvm.home.scratch()?;
        // Installed before the clock starts.
        jvm.pinned_jar(&pins::JACOCO_AGENT)?;
        let instrumented = jvm.instrument(&self.target.class, &self.target.container)?;
        let started = std::time::Instant::now();
        let mut checked = Checked::default();
        let output = scratch.path().join("classes");
        let sources = self.write_sources(scratch.path())?;
        let compilation = Compilation { sources: &sources, encoding: "UTF-8", class_path: &libraries, output: &output };
        checked.compile_errors = jvm.compile(&compilation, scratch.path(), &mut checked.log)?;
        if checked.compile_errors.is_empty() {
            checked.compile_errors.extend(self.shadowed_target(&output));
        }
        if checked.compile_errors.is_empty() && !self.suite.tests.is_empty() {
            let tested = TestRun {
                jvm,
                classes: &self.test_classes(),
                class_path: &[vec![instrumented.classes(), output], libraries].concat(),
                uses_evosuite: runtime.is_some(),
                log: &mut checked.log,
            }
            .run()?;
            if let Some(data) = &tested.coverage_data {
                checked.coverage = Some(jvm.count_coverage(&instrumented, data, scratch.path(), &mut checked.log)?);
            }
            checked.tests = self.results(tested.verdicts);
            (checked.suite_error, checked.flaky) = (tested.suite_error, tested.flaky);
            checked.confinement = Some(Confinement::available().to_string());
        }
        checked.seconds = started.elapsed().as_secs_f64();
        Ok(checked)
    }

    fn mentions(&self, word: &str) -> bool {
        self.suite.source.text().contains(word) || self.scaffolding.is_some_and(|file| file.text.contains(word))
    }

    fn write_sources(&self, scratch: &Path) -> Result<Vec<PathBuf>> {
        // A name that no file can have is left for javac to refuse.
        let class =
            self.suite.main_class().map(|class| class.name()).filter(|name| name.len() < 200).unwrap_or("Suite");
        let mut sources = vec![(scratch.join("suite").join(format!("{class}.java")), self.suite.source.text())];
        sources.extend(self.scaffolding.map(|file| (scratch.join("scaffolding").join(&file.name), file.text.as_str())));
        sources.into_iter().map(|(path, text)| files::write(&path, text).map(|()| path)).collect()
    }

    /// A suite that brings its own copy of the class would be compiled against one and run against another.
    fn shadowed_target(&self, output: &Path) -> Option<CompileError> {
        output.join(crate::symbols::class_file_name(&self.target.class)).exists().then(|| CompileError {
            category: super::javac::OTHER.into(),
            file: format!("{}.java", self.suite.main_class().map_or("", |class| class.name())),
            line: 0,
            message: format!("the suite declares the class under test, {}", self.target.class),
        })
    }

    fn test_classes(&self) -> Vec<String> {
        let with_tests = self.suite.tests.iter().filter_map(|test| test.owner());
        let is_enclosed = self
            .suite
            .main_class()
            .and_then(|class| class.annotation(&["RunWith"]))
            .is_some_and(|runner| runner.text().contains("Enclosed"));
        let classes = self.suite.main_class().filter(|class| class.field("superclass").is_some() || is_enclosed);
        let classes = classes.into_iter().chain(with_tests.filter(|_| !is_enclosed));
        let names = classes.filter(|class| !class.has_modifier("abstract")).map(|class| self.suite.binary_name(class));
        names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// JUnit's verdicts in the order of the source, and `not_run` for each test it never mentioned.
    fn results(&self, mut verdicts: Verdicts) -> Vec<TestResult> {
        let main_class = self.suite.main_class().map(|class| self.suite.binary_name(class) + "#").unwrap_or_default();
        let result = |id: &str, (result, message)| TestResult {
            test: id.strip_prefix(&main_class).unwrap_or(id).to_owned(),
            result,
            message,
        };
        let mut results = Vec::new();
        for test in &self.suite.tests {
            let owner =
                test.owner().filter(|owner| !owner.has_modifier("abstract")).map(|owner| self.suite.binary_name(owner));
            let is_this_test = |id: &String| {
                let (class, method) = id.split_once('#').unwrap_or_default();
                method.split('[').next() == Some(test.name()) && owner.as_ref().is_none_or(|owner| owner == class)
            };
            let before = results.len();
            results.extend(verdicts.extract_if(.., |id, _| is_this_test(id)).map(|(id, verdict)| result(&id, verdict)));
            if results.len() == before {
                results.push(result(test.name(), (Verdict::NotRun, None)));
            }
        }
        // What is left was inherited.
        results.extend(verdicts.into_iter().map(|(id, verdict)| result(&id, verdict)));
        results
    }
}
