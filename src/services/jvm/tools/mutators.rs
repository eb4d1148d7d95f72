//! Which of PIT's mutators the user has chosen.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;

/// What the pinned PIT takes for `--mutators`, groups first.
const MUTATORS: &str = "DEFAULTS STRONGER ALL RETURNS REMOVE_CONDITIONALS REMOVE_SWITCH \
    CONDITIONALS_BOUNDARY CONSTRUCTOR_CALLS EMPTY_RETURNS FALSE_RETURNS INCREMENTS INLINE_CONSTS \
    INVERT_NEGS MATH NEGATE_CONDITIONALS NON_VOID_METHOD_CALLS NULL_RETURNS PRIMITIVE_RETURNS \
    REMOVE_CONDITIONALS_EQUAL_ELSE REMOVE_CONDITIONALS_EQUAL_IF REMOVE_CONDITIONALS_ORDER_ELSE \
    REMOVE_CONDITIONALS_ORDER_IF REMOVE_INCREMENTS TRUE_RETURNS VOID_METHOD_CALLS \
    EXPERIMENTAL_ARGUMENT_PROPAGATION EXPERIMENTAL_BIG_DECIMAL EXPERIMENTAL_BIG_INTEGER \
    EXPERIMENTAL_MEMBER_VARIABLE EXPERIMENTAL_NAKED_RECEIVER EXPERIMENTAL_SWITCH";

/// PIT's names for mutators and for groups of them, such as `STRONGER`.
/// Without any name PIT uses its defaults, which are not quite its group `DEFAULTS`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Mutators(BTreeSet<String>);

impl Mutators {
    /// Each text may hold several names, in any case.
    pub fn named(texts: &[String]) -> Result<Self> {
        let names: BTreeSet<_> = texts
            .iter()
            .flat_map(|text| text.split([',', ' ']))
            .filter(|name| !name.is_empty())
            .map(|name| name.to_uppercase().replace('-', "_"))
            .collect();
        if let Some(unknown) = names.iter().find(|name| !is_mutator(name)) {
            bail!(
                "PIT has no mutator called {unknown}\nhint: write any of {}",
                MUTATORS.replace(' ', ", ")
            );
        }
        Ok(Self(names))
    }
}

fn is_mutator(name: &str) -> bool {
    MUTATORS.split(' ').any(|known| known == name)
}
