//! New tests for the mutants that a suite lets live. The suite's own tests stay as they are.
//!
//! A search in a JVM, or a model, only proposes tests.
//!
//! Invariant: a new test stays only if it compiles, passes among the others and in other
//! surroundings, and kills a mutant that nothing killed before.

mod new_test;
mod nursery;
mod search;
mod selection;

use std::time::Duration;

use anyhow::Result;

pub use self::{
    new_test::NewTest,
    nursery::{Nursery, plain_class},
    selection::worth_keeping,
};
use crate::{analysis::suite::Examined, methods::strengthen::detected};

pub const DEFAULT_BUDGET: Duration = Duration::from_secs(30);

/// `budget` is the processor time of the search, so two runs with one seed need not agree.
pub fn grow(
    nursery: &Nursery,
    living: &[usize],
    budget: Duration,
    seed: u64,
) -> Result<Vec<NewTest>> {
    let proposed = search::propose(nursery, living, budget, seed)?;
    worth_keeping(nursery, proposed)
}

/// By their place in the suite's matrix. A suite that does not compile has none to grow tests for.
pub fn living(suite: &Examined) -> Result<Vec<usize>> {
    if !suite.checked()?.compile_errors.is_empty() {
        return Ok(Vec::new());
    }
    let matrix = suite.matrix()?;
    let dead = detected(matrix);
    let all = 0..matrix.rows.len();
    Ok(all.filter(|mutant| !dead.contains(mutant)).collect())
}
