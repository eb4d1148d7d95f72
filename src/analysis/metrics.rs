//! Static metrics of Java suites. They start no JVM and touch no disk.
//!
//! Where a published tool has a quirk, the published number wins: `docs/metrics.md` lists them,
//! and `make parity` holds us to them.

mod complexity;
pub mod names;
mod readability;
pub mod similarity;
pub mod size;
pub mod smells;

use self::smells::{Production, Rules};
use crate::{
    java::{Source, Suite, is_keyword},
    report::record::Datum,
};

/// Raise it when a change could alter a stored value.
pub const VERSION: u32 = 2;

pub type Values = Vec<(&'static str, Datum)>;

/// The class under test, in the forms that metrics need. It is read once for all its suites.
pub struct ClassUnderTest {
    production: Production,
    tokens: u64,
    code_lines: u64,
    methods: usize,
}

impl ClassUnderTest {
    pub fn of(source: &Source) -> Self {
        Self {
            production: Production::of(source),
            tokens: crate::base::tokens::count(source.text()),
            code_lines: size::code_lines(source.root()),
            methods: source.methods().count(),
        }
    }
}

pub fn complexity(source: &Source, class: Option<&ClassUnderTest>) -> Values {
    vec![
        ("cyclomatic", complexity::cyclomatic(source).into()),
        ("cctr", complexity::cctr(source).into()),
        ("cognitive", complexity::cognitive(source).into()),
        ("tokens", crate::base::tokens::count(source.text()).into()),
        ("lines", source.text().lines().count().into()),
        ("code_lines", size::code_lines(source.root()).into()),
        ("class_tokens", class.map(|class| class.tokens).into()),
        ("class_code_lines", class.map(|class| class.code_lines).into()),
        ("class_methods", class.map(|class| class.methods).into()),
    ]
}

pub fn readability(suite: &Suite) -> Values {
    let (all, of_tests) = readability::score(suite).unzip();
    vec![
        ("readability", all.into()),
        ("test_readability", of_tests.flatten().into()),
        ("readability_source", "approximation".into()),
    ]
}

/// The same columns, for a score that Scalabrino's own tool gave.
pub fn original_readability(score: Option<f64>) -> Values {
    vec![("readability", score.into()), ("readability_source", "rsm.jar".into())]
}

/// The findings of each smell; `None` for one that needs the class under test and has none.
pub fn smells(
    suite: &Suite,
    class: Option<&ClassUnderTest>,
    rules: Rules,
) -> Vec<(&'static str, Option<Vec<smells::Finding>>)> {
    smells::detect(suite, class.map(|class| &class.production), rules)
}

pub fn smell_counts(suite: &Suite, class: Option<&ClassUnderTest>, rules: Rules) -> Values {
    smells(suite, class, rules)
        .into_iter()
        .map(|(name, findings)| (name, findings.as_ref().map(Vec::len).into()))
        .collect()
}
