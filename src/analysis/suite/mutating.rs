//! The mutation matrix of one suite, from the store where it is known.

use anyhow::Result;
use serde::Serialize;

use super::{Examined, SuiteInput};
use crate::{
    analysis::mutation::{self, Column, Matrix, Method},
    base::{
        once::once,
        store::{Key, ValueStep},
    },
};

/// Runs a suite's passing tests on its mutants.
#[derive(Serialize)]
struct MutationRun<'a> {
    suite: SuiteInput<'a>,
    /// A suite with some of the same tests, and its matrix. It only spares work.
    #[serde(skip)]
    original: Option<(&'a Examined<'a>, &'a Matrix)>,
}

impl ValueStep for MutationRun<'_> {
    const KIND: &'static str = "matrices";
    const VERSION: u32 = mutation::VERSION;
    type Value = Matrix;

    fn run(&self) -> Result<Matrix> {
        let suite = self.suite.examined;
        let Some((original, known)) = self.original else {
            return suite.run_matrix(suite.method_of_trial());
        };
        let mut alone = original
            .coverage()?
            .tests
            .values()
            .chain(suite.coverage()?.tests.values());
        let tests_lean_on_others = alone.any(|test| !test.stands_alone())
            || known
                .rows
                .iter()
                .any(|row| !row.failing_on_leftovers.is_empty())
            || original.fingerprint()?.is_coupled
            || suite.fingerprint()?.is_coupled;
        if tests_lean_on_others {
            suite.run_matrix(suite.method_of_trial())
        } else {
            suite.run_new_tests(original, known)
        }
    }
}

impl Examined<'_> {
    pub fn matrix(&self) -> Result<&Matrix> {
        self.stored_matrix(None)
    }

    /// The same matrix, for which no test is run that the `original` or an earlier candidate had.
    pub fn matrix_beside(&self, original: &Examined) -> Result<&Matrix> {
        // Before the store's lock is taken, since two suites may be each other's originals.
        let known = original.matrix()?;
        self.stored_matrix(Some((original, known)))
    }

    /// Without the store.
    pub fn run_matrix(&self, method: Method) -> Result<Matrix> {
        self.run_tests(&self.passing()?, method)
    }

    fn run_tests(&self, tests: &[String], method: Method) -> Result<Matrix> {
        let key = self.matrix_key()?;
        let store = self.jvm.home.store();
        self.with_trial(tests, method, |trial, _| {
            trial.matrix(&store, &key, &self.session.gate)
        })
    }

    fn run_new_tests(&self, original: &Examined, known: &Matrix) -> Result<Matrix> {
        let store = self.jvm.home.store();
        let mut of_the_original = known.columns();
        let mut unpaired = known.tests.clone();
        let mut found = Vec::new();
        let mut new_tests = Vec::new();
        for test in self.passing()? {
            let column = match self.twin_among(&test, original, &unpaired)?.cloned() {
                Some(twin) => {
                    unpaired.retain(|other| *other != twin);
                    of_the_original.remove(&twin)
                }
                None => store.get::<Column>(&self.column_key(&test)?),
            };
            if column.is_none() {
                new_tests.push(test.clone());
            }
            found.push((test, column));
        }
        let run = self.run_tests(&new_tests, self.method_of_trial())?;
        let mut of_new_tests = run.columns();
        for (test, column) in &of_new_tests {
            store.put(&self.column_key(test)?, column)?;
        }
        // A flaky test has no column.
        let columns = found.into_iter().filter_map(|(test, column)| {
            let column = column.or_else(|| of_new_tests.remove(&test))?;
            Some((test, column))
        });
        Ok(run.with_columns(columns.collect()))
    }

    fn stored_matrix(&self, original: Option<(&Examined, &Matrix)>) -> Result<&Matrix> {
        once(&self.matrix, || {
            let suite = self.as_input()?;
            self.jvm.home.store().run(&MutationRun { suite, original })
        })
    }

    fn matrix_key(&self) -> Result<Key> {
        let step = MutationRun {
            suite: self.as_input()?,
            original: None,
        };
        Ok(step.key())
    }

    fn column_key(&self, test: &str) -> Result<Key> {
        let input = (self.test_as_input(test)?, self.mutants_as_input());
        Ok(Key::of_step("test-outcomes", mutation::VERSION, &input))
    }
}
