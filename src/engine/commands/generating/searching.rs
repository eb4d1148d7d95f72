//! The two searches for a class's new tests: our own, and EvoSuite's for the mutants that it leaves.

use anyhow::Result;

use super::{Job, add_suite};
use crate::{
    analysis::suite::achieved::Achieved,
    base::terminal,
    engine::commands::bench::Bench,
    java::{Source, Suite, symbols},
    methods::{
        grow::{self, NewTest, Nursery},
        idle_tests::{Worth, without_idle_tests},
        prune,
        strengthen::Strengthening,
    },
    services::jvm::{
        check::{JavaFile, SuiteFiles},
        generators::evosuite::Search,
    },
};

impl Job<'_> {
    /// Plain tests that add to what was achieved `before`, and how many mutants the class has. The grown
    /// ones come first, since they are shorter than EvoSuite's and have tamer inputs.
    pub(super) fn new_tests(&self, before: &Achieved) -> Result<(SuiteFiles, usize)> {
        let mut files = self.seedling();
        let mutants = self.examine(&files.clone(), |seedling| {
            let mut living = grow::living(seedling)?;
            living.retain(|mutant| !before.kills.contains(mutant));
            let nursery = Nursery::of(seedling)?;
            let grown = grow::grow(&nursery, &living, self.generating.budget, 1)?;
            nursery.add_to(&mut files, &grown);
            Ok(seedling.matrix()?.rows.len())
        })?;
        self.keep_what_adds(&mut files, before)?;

        let mut achieved = before.clone();
        self.examine(&files, |grown| add_suite(&mut achieved, grown))?;
        if achieved.kills.len() < mutants {
            let more = self.tests_by_evosuite(&achieved)?;
            files = self.with_tests(&files, &more)?;
        }
        Ok((files, mutants))
    }

    /// Without those that then do not compile or pass.
    fn with_tests(&self, files: &SuiteFiles, tests: &[NewTest]) -> Result<SuiteFiles> {
        let mut larger = files.clone();
        self.examine(files, |it| {
            Nursery::of(it).map(|nursery| nursery.add_to(&mut larger, tests))
        })?;
        larger.suite.text = self.examine(&larger, |it| Ok(prune::prune(it, 1)?.text))?;
        Ok(larger)
    }

    /// A suite to grow from. Its one test reaches nothing, and so does not stay.
    fn seedling(&self) -> SuiteFiles {
        let (package, simple) = symbols::split_name(&self.target.class);
        let test = format!(
            "  @Test\n  public void test00()  throws Throwable  {{\n      assertNotNull({simple}.class);\n  }}\n"
        );
        let text = grow::plain_class(package, &format!("{simple}_ESTest"), &test);
        let name = format!("{simple}_ESTest.java");
        SuiteFiles::single(JavaFile { name, text }, None)
    }

    fn keep_what_adds(&self, files: &mut SuiteFiles, before: &Achieved) -> Result<()> {
        files.suite.text = self.examine(files, |it| {
            without_idle_tests(it, before, Worth::KillOrCoverage, |_| true)
        })?;
        Ok(())
    }

    /// Those of its tests that pass as plain JUnit and add something, with more assertions.
    fn tests_by_evosuite(&self, before: &Achieved) -> Result<Vec<NewTest>> {
        let Bench {
            evosuite, session, ..
        } = &self.generating.bench;
        let class = &self.target.class;
        let Some(jvm) = evosuite.jvm_for(&self.target, &session.jvm) else {
            return Ok(Vec::new());
        };
        let search = Search {
            budget_seconds: self.generating.budget.as_secs(),
            algorithm: evosuite.is_1_0().then(|| "MOSA".into()),
            options: Default::default(),
            flags: Vec::new(),
        };
        let spinner = terminal::spinner(&format!("EvoSuite searches for tests of {class}"));
        let outcome = evosuite.generate(jvm, &self.target, &search, 1)?.0.outcome;
        drop(spinner);
        let searched = match outcome {
            Ok(files) => files,
            Err(failure) => {
                let why = failure.detail;
                terminal::note(format!("EvoSuite adds no test of {class}: {why}"));
                return Ok(Vec::new());
            }
        };
        let searched = Source::parse(searched.suite.text)?;
        let tests = NewTest::without_evosuite(&Suite::of(&searched));
        let mut files = self.with_tests(&self.seedling(), &tests)?;
        let source = self.source.as_deref();
        files.suite.text = self.examine(&files, |it| Ok(Strengthening::of(it, source, None)?.0))?;
        self.keep_what_adds(&mut files, before)?;
        Ok(NewTest::all_of(&Suite::of(&Source::parse(
            files.suite.text,
        )?)))
    }
}
