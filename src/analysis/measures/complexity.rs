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
            "paper_tokens",
            "paper_loc",
            "paper_methods",
            "class_paper_tokens",
            "class_paper_loc",
            "class_paper_methods",
        ]
    },
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let source = input.suite.source;
    let class = input.class;
    let of_suite = size::PaperSize::of(source);
    let of_class = class.map(|class| class.paper_size);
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
        ("paper_tokens", of_suite.tokens.into()),
        ("paper_loc", of_suite.method_lines.into()),
        ("paper_methods", of_suite.methods.into()),
        (
            "class_paper_tokens",
            of_class.map(|size| size.tokens).into(),
        ),
        (
            "class_paper_loc",
            of_class.map(|size| size.method_lines).into(),
        ),
        (
            "class_paper_methods",
            of_class.map(|size| size.methods).into(),
        ),
    ])
}
