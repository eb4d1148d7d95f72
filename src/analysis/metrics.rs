//! Static metrics of Java suites. They start no JVM and touch no disk.
//!
//! Where a published tool has a quirk, the published number wins: `docs/metrics.md` lists them,
//! and `make parity` holds us to them.

pub mod complexity;
pub mod names;
pub mod poor_names;
pub mod readability;
pub mod similarity;
pub mod size;
pub mod smells;

use self::smells::{Production, Rules};
use crate::{
    base::row::Datum,
    java::{Source, Suite, is_keyword},
};

/// Raise it when a change could alter a stored value.
pub const VERSION: u32 = 6;

pub type Values = Vec<(&'static str, Datum)>;

/// The class under test, in the forms that metrics need. It is read once for all its suites.
pub struct ClassUnderTest {
    production: Production,
    pub tokens: u64,
    pub code_lines: u64,
    pub methods: usize,
    pub paper_size: size::PaperSize,
}

impl ClassUnderTest {
    pub fn of(source: &Source) -> Self {
        Self {
            production: Production::of(source),
            tokens: crate::base::tokens::count(source.text()),
            code_lines: size::code_lines(source.root()),
            methods: source.methods().count(),
            paper_size: size::PaperSize::of(source),
        }
    }
}

/// The findings of each smell; `None` for one that needs the class under test and has none.
pub fn smells(
    suite: &Suite,
    class: Option<&ClassUnderTest>,
    rules: Rules,
) -> Vec<(&'static str, Option<Vec<smells::Finding>>)> {
    smells::detect(suite, class.map(|class| &class.production), rules)
}
