//! `readability`: Scalabrino's score, from his own tool or from our approximation of it.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::analysis::metrics::{Values, readability};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::Nothing,
    columns: || vec!["readability", "test_readability"],
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    if let Some(score) = input.rsm_score {
        return Ok(vec![
            ("readability", score.into()),
            ("readability_source", "rsm.jar".into()),
        ]);
    }
    let (of_all_methods, of_tests) = readability::score(input.suite).unzip();
    Ok(vec![
        ("readability", of_all_methods.into()),
        ("test_readability", of_tests.flatten().into()),
        ("readability_source", "approximation".into()),
    ])
}
