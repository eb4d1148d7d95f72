//! `names`: how many tests have a name that is false, numbered, suffixed or overlong.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::{
    analysis::metrics::{Values, names, poor_names},
    java::symbols::Scope,
};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::ClassPath,
    columns: || {
        [
            &["false_names", "false_name_share"][..],
            &poor_names::COLUMNS,
        ]
        .concat()
    },
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let mut values = Values::new();
    if let Some((class, symbols)) = input.class_path {
        let scope = Scope::new(input.suite.source, symbols);
        values = names::measure(input.suite, &scope, class);
    }
    values.extend(poor_names::measure(input.suite));
    Ok(values)
}
