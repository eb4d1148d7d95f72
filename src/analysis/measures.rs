//! The names that `measures` takes, and the list of the static ones.
//! No measure here runs a test.
//!
//! A static measure is one file in `measures/` and one line in the list below. Experiments,
//! `suitelab measure`, the schema and the report all read that list.

use anyhow::Result;

use crate::{
    analysis::metrics::{ClassUnderTest, Values, similarity::Comments, smells::Rules},
    base::yaml::keywords,
    java::{Suite, symbols::Symbols},
};

mod complexity;
mod names;
mod readability;
mod similarity;
mod smells;

/// Declares [`Measure`] from the measures that the engine takes itself, and the static ones.
macro_rules! measures {
    ($($name:ident => $measure:expr,)*) => {
        keywords! {
            pub enum Measure {
                Coverage,
                Mutation,
                Observations,
                BugDetection,
                Embeddings,
                Inputs,
                $($name,)*
            }
        }

        /// In the order of their columns.
        pub const STATIC: &[(Measure, StaticMeasure)] = &[$((Measure::$name, $measure),)*];
    };
}

measures! {
    Readability => readability::MEASURE,
    Complexity => complexity::MEASURE,
    Smells => smells::MEASURE,
    Names => names::MEASURE,
    Similarity => similarity::MEASURE,
}

/// A measure that runs no test.
pub struct StaticMeasure {
    pub reads: Reads,
    /// The numbers that it gives, which a report may then name.
    pub columns: fn() -> Vec<&'static str>,
    pub compute: fn(&Input) -> Result<Values>,
}

/// The most that a measure looks at, beside the suite.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    Nothing,
    /// The source of the class under test, where it is at hand.
    Source,
    /// That source, and the subject's class files.
    ClassPath,
    /// The suite that this one was rewritten from.
    Original,
}

/// One suite, and what is known around it.
pub struct Input<'a> {
    pub suite: &'a Suite<'a>,
    pub class: Option<&'a ClassUnderTest>,
    /// The binary name of the class under test, and the types that the suite can name.
    pub class_path: Option<(&'a str, &'a Symbols)>,
    pub original: Option<&'a str>,
    pub smell_rules: Rules,
    pub comments: Comments,
    /// The score of Scalabrino's own tool, if the user has it. The tool may give none.
    pub rsm_score: Option<Option<f64>>,
}

/// The values of the static measures that are `wanted`.
pub fn compute(input: &Input, wanted: impl Fn(Measure, &StaticMeasure) -> bool) -> Result<Values> {
    let mut values = Values::new();
    for (name, measure) in STATIC {
        if wanted(*name, measure) {
            values.extend((measure.compute)(input)?);
        }
    }
    Ok(values)
}
