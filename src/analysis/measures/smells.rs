//! `smells`: how many tests have each smell.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::analysis::metrics::{self, Values, smells};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::Source,
    columns: || smells::names().to_vec(),
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let findings = metrics::smells(input.suite, input.class, input.smell_rules);
    let counts = findings
        .into_iter()
        .map(|(smell, tests)| (smell, tests.as_ref().map(Vec::len).into()));
    Ok(counts.collect())
}
