//! `names`: how many tests have a name that their code denies.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::{
    analysis::metrics::{Values, names},
    java::symbols::Scope,
};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::ClassPath,
    columns: || vec!["false_names", "false_name_share"],
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let Some((class, symbols)) = input.class_path else {
        return Ok(Values::new());
    };
    let scope = Scope::new(input.suite.source, symbols);
    Ok(names::measure(input.suite, &scope, class))
}
