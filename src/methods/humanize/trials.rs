//! Runs edited copies of a suite's tests, as the tests of one class. What they show only proposes an
//! edit or a name.

use anyhow::Result;

use crate::{
    analysis::suite::Examined,
    java::{self, Edit, Source, Suite},
};

/// javac reports some errors only once others are gone.
const MOST_COMPILATIONS: usize = 3;

pub trait Trial {
    /// The index of the test that it is a copy of, and what differs.
    fn copy(&self, suite: &Suite) -> (usize, Vec<Edit>);
}

/// Gives `judge` each trial that compiles with the id of its test, unless there is none.
pub fn run<T: Trial>(
    original: &Examined,
    suite: &Suite,
    mut trials: Vec<T>,
    judge: impl FnOnce(Vec<(T, String)>, &Examined) -> Result<()>,
) -> Result<()> {
    for _ in 0..MOST_COMPILATIONS {
        if trials.is_empty() {
            break;
        }
        let source = Source::parse(class_of(suite, &trials))?;
        let copies = Suite::of(&source);
        let examined = original.with_suite(&copies)?;
        let checked = examined.checked()?;
        if checked.compile_errors.is_empty() {
            let ids = (0..).map(|number| examined.check.full_name(&name(number)));
            return judge(trials.into_iter().zip(ids).collect(), &examined);
        }
        let mut broken = copies
            .tests
            .iter()
            .map(|test| checked.has_compile_error_in(test.node));
        trials.retain(|_| broken.next() == Some(false));
    }
    Ok(())
}

/// The suite with the trials in place of its tests.
fn class_of(suite: &Suite, trials: &[impl Trial]) -> String {
    let mut methods = String::new();
    for (number, trial) in trials.iter().enumerate() {
        let (test, mut edits) = trial.copy(suite);
        let test = suite.tests[test].node;
        edits.extend(test.field("name").map(|old| (old.range(), name(number))));
        methods += &test.edited(&edits);
        methods.push('\n');
    }
    let own = suite
        .tests
        .iter()
        .filter(|test| test.owner() == suite.main_class());
    let mut edits: Vec<_> = own.map(|test| (test.node.range(), String::new())).collect();
    edits[0].1 = methods;
    java::edited(suite.source.text(), &edits)
}

fn name(number: usize) -> String {
    format!("testTrial{number}")
}
