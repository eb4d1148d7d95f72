//! Strengthening as a step of the store.

use anyhow::Result;
use serde::Serialize;

use super::{Strengthener, VERSION};
use crate::{
    analysis::{
        asserts::{self, focal::Focals},
        suite::{Examined, SuiteInput},
    },
    base::store::{ValueStep, as_digest, files},
    java::Source,
    services::session::Step,
};

/// A suite's new text, and how many assertions it has gained.
type Gained = (String, u64);

#[derive(Serialize)]
pub struct Strengthening<'a> {
    suite: SuiteInput<'a>,
    #[serde(serialize_with = "as_digest")]
    class_source: Option<&'a str>,
    /// A hash of the shipped model's weights.
    model: &'static str,
    /// Set if only the first half of the mutants, as this repeat divides them, ranks the assertions.
    half_of_repeat: Option<u64>,
}

impl Strengthening<'_> {
    pub fn of(
        suite: &Examined,
        class_source: Option<&str>,
        half_of_repeat: Option<u64>,
    ) -> Result<Gained> {
        suite.jvm.home.store().run(&Strengthening {
            suite: suite.as_input()?,
            model: asserts::shipped_digest(),
            class_source,
            half_of_repeat,
        })
    }
}

impl ValueStep for Strengthening<'_> {
    const KIND: &'static str = "strengthened";
    const VERSION: u32 = VERSION;
    type Value = Gained;

    fn run(&self) -> Result<Gained> {
        let suite = self.suite.examined;
        suite.session.gate.admit(Step::Check)?;
        let class = self
            .class_source
            .and_then(|text| Source::parse_valid(text).ok());
        let strengthener = Strengthener {
            original: suite,
            symbols: &suite.check.symbols(suite.jvm, &[])?,
            focals: &Focals::of(class.as_slice()),
            model: &*asserts::shipped()?,
        };
        strengthener.strengthen(&|mutant| {
            self.half_of_repeat
                .is_none_or(|repeat| is_in_first_half(mutant, repeat))
        })
    }
}

/// By a hash, since neighbours in the list are mutants of one line.
pub fn is_in_first_half(mutant: usize, repeat: u64) -> bool {
    files::digest(format!("{repeat}/{mutant}")).as_str() < "8"
}
