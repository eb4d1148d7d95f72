//! `complexity`: complexity and size, of the suite and of its class.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::{
    analysis::metrics::{Values, complexity, size},
    base::tokens,
};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::Source,
    columns: || {
        vec![
            "cyclomatic",
            "cctr",
            "cognitive",
            "tokens",
            "lines",
            "code_lines",
            "class_tokens",
            "class_code_lines",
            "class_methods",
        ]
    },
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let source = input.suite.source;
    let class = input.class;
    Ok(vec![
        ("cyclomatic", complexity::cyclomatic(source).into()),
        ("cctr", complexity::cctr(source).into()),
        ("cognitive", complexity::cognitive(source).into()),
        ("tokens", tokens::count(source.text()).into()),
        ("lines", source.text().lines().count().into()),
        ("code_lines", size::code_lines(source.root()).into()),
        ("class_tokens", class.map(|class| class.tokens).into()),
        (
            "class_code_lines",
            class.map(|class| class.code_lines).into(),
        ),
        ("class_methods", class.map(|class| class.methods).into()),
    ])
}
