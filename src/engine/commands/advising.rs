//! Suggests assertions for the tests of one file, or adds those that kill more mutants.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::bench::Bench;
use crate::{
    analysis::asserts::{Predictor, focal::Focals, suggestions::Suggester},
    base::terminal,
    java::Suite,
    methods::strengthen::{self, Strengthener},
};

pub struct Adviser<'a> {
    pub focals: Focals<'a>,
    pub model: Box<dyn Predictor + 'a>,
    /// Without it nothing is run, and expected values are guesses.
    pub bench: Option<Bench>,
}

pub struct Advice {
    /// The test's place in its suite.
    pub test: usize,
    /// Whether the assertion takes the place of the line, or follows it.
    pub replaces: bool,
    pub line: usize,
    /// `None` for a guess.
    pub new_kills: Option<usize>,
    pub assertion: String,
}

pub struct Strengthened {
    pub text: String,
    pub assertions_added: u64,
    pub mutants: u64,
    pub kills_before: u64,
    pub kills_after: u64,
}

impl Adviser<'_> {
    /// At most `top` assertions for each of the `tests`, with a test's best first.
    pub fn suggest(
        &self,
        file: &Path,
        suite: &Suite,
        tests: &[usize],
        top: usize,
    ) -> Result<Vec<Advice>> {
        if self.bench.is_none() || tests.is_empty() {
            return self.guess(suite, tests, top);
        }
        let tried = self.with_strengthener(file, suite, |it| it.suggest(tests, top))?;
        let advice = tried.into_iter().map(|it| Advice {
            test: it.test,
            replaces: it.replaces,
            line: it.line,
            new_kills: Some(it.new_kills),
            assertion: it.assertion,
        });
        Ok(advice.collect())
    }

    /// Only with a bench.
    pub fn strengthen(&self, file: &Path, suite: &Suite) -> Result<Strengthened> {
        self.with_strengthener(file, suite, |strengthener| {
            let original = strengthener.original;
            let (text, assertions_added) = strengthener.strengthen(&|_| true)?;
            let before = original.matrix()?.suite_tally();
            let after = strengthen::examine(original, &text, |it| Ok(it.matrix()?.suite_tally()))?;
            Ok(Strengthened {
                text,
                assertions_added,
                mutants: before.total(),
                kills_before: before.detected(),
                kills_after: after.detected(),
            })
        })
    }

    fn guess(&self, suite: &Suite, tests: &[usize], top: usize) -> Result<Vec<Advice>> {
        let suggester = Suggester::new(&*self.model, &self.focals, suite);
        let mut advice = Vec::new();
        for &test in tests {
            let method = suite.tests[test];
            let line = match method.statements().last() {
                Some(last) => last.last_line(),
                None => method.body().unwrap_or(method.node).line(),
            };
            for java in suggester.suggest(method, top)? {
                advice.push(Advice {
                    test,
                    replaces: false,
                    line,
                    new_kills: None,
                    assertion: java + ";",
                });
            }
        }
        Ok(advice)
    }

    fn with_strengthener<T>(
        &self,
        file: &Path,
        suite: &Suite,
        work: impl FnOnce(&Strengthener) -> Result<T>,
    ) -> Result<T> {
        let bench = self.bench.as_ref().expect("there is a class path");
        let prepared = bench.prepare(suite, file, bench.likely_target(suite, file)?)?;
        let class = &prepared.target.class;
        let original = bench.examine(suite, &prepared)?;
        let _spinner = terminal::spinner(&format!("trying assertions on the mutants of {class}"));
        if let Some(error) = original.checked()?.compile_errors.first() {
            bail!("the suite does not compile: {error}\nhint: check --classpath and --jdk");
        }
        ensure!(
            !original.passing()?.is_empty(),
            "none of its tests passes\nhint: make one pass first"
        );
        let symbols = original.check.symbols(original.jvm, &[])?;
        work(&Strengthener {
            original: &original,
            symbols: &symbols,
            focals: &self.focals,
            model: &*self.model,
        })
    }
}
