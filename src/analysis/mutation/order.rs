//! In which order the test classes meet a mutant. It follows from the baselines alone, so the first
//! kill is the same in every run.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{java::symbols, services::jvm::runner::Isolation};

/// The test classes that are to run on a mutant, by their indexes.
#[derive(Serialize)]
pub struct Order {
    pub mutant: usize,
    pub classes: Vec<usize>,
}

/// How one test class reaches a mutant.
#[derive(Default, Serialize, Deserialize)]
pub struct Reach {
    /// By their indexes in the class.
    pub tests: Vec<usize>,
    /// A hash of which tests must run, and how.
    pub plan: String,
    pub isolation: Isolation,
    /// One of the tests computes for long.
    pub is_heavy: bool,
}

impl Reach {
    /// For another class of the same file, whose tests are numbered from `first_test` on.
    pub fn add(&mut self, more: Self, first_test: usize) {
        self.tests
            .extend(more.tests.iter().map(|test| first_test + test));
        self.plan += &more.plan;
        self.is_heavy |= more.is_heavy;
        self.isolation = self.isolation.max(more.isolation);
    }
}

/// The least comes first: a quick class, that is named after the mutated one, with many tests that reach it.
pub fn precedence<'a>(mutated: &str, test_class: &'a str, reach: &Reach) -> impl Ord + use<'a> {
    let subject = symbols::split_name(symbols::top_level(mutated)).1;
    let is_namesake = symbols::split_name(test_class).1.contains(subject);
    (
        reach.is_heavy,
        reach.isolation,
        !is_namesake,
        Reverse(reach.tests.len()),
        test_class,
    )
}
