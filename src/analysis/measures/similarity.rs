//! `similarity`: CodeBLEU, METEOR, ROUGE-L and CTSES, between a rewrite and its original.

use anyhow::Result;

use super::{Input, Reads, StaticMeasure};
use crate::analysis::metrics::{Values, similarity::Similarity};

pub const MEASURE: StaticMeasure = StaticMeasure {
    reads: Reads::Original,
    columns: || {
        vec![
            "codebleu",
            "meteor",
            "rouge_l",
            "ctses_avg",
            "ctses_1",
            "ctses_2",
            "codebleu_ngram",
            "codebleu_weighted_ngram",
            "codebleu_syntax",
            "codebleu_dataflow",
        ]
    },
    compute,
};

fn compute(input: &Input) -> Result<Values> {
    let Some(original) = input.original else {
        return Ok(Values::new());
    };
    let similarity = Similarity::of_texts(original, input.suite.source.text(), input.comments);
    // Past the limits of size and nesting, the values are missing.
    Ok(similarity
        .map(|similarity| similarity.values())
        .unwrap_or_default())
}
