//! Makes generated suites readable, and keeps every test, line and kill.
//! It never gives its own verdict, which is for `analysis/verify`.
//!
//! Three ways lead to a [`Plan`] for each test: rules alone, a model's wording ([`guided`]), or a
//! model's own rewrite ([`repair`]). One function renders plans as a file, and one loop verifies
//! that file and lowers the plan of each test that lost something.
//!
//! Invariant: what a person wrote, be it a name, a comment or a whole test, stays as it is. Only
//! [`Style::all_tests`] lets a few rules touch a person's statements.

mod compact;
mod doubles;
mod draft;
mod generated;
mod humanizer;
mod junit5;
mod layout;
pub mod model;
mod naming;
mod print;
mod readable_inputs;
mod rollback;
mod rules;
mod step;
mod structure;
#[cfg(test)]
mod tests;
mod trials;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use self::{draft::Draft, layout::Rendered, model::guided, naming::situation, rollback::harvest};
pub use self::{
    generated::{UNDECLARED, is_generated},
    humanizer::{Help, Humanized, Humanizer},
    model::consultation::Consultation,
    rollback::restore::Restored,
    rules::{
        RuleName,
        imports::{missing as missing_imports, one_line as import_line},
    },
};
use crate::{
    base::yaml::{List, keywords},
    java::{Edit, Suite, symbols::Scope},
};

/// Raise it when a change could alter a stored suite.
pub const VERSION: u32 = 12;

keywords! {
    #[derive(Default)]
    pub enum Naming {
        /// `add_withNullItem_throwsNullPointerException`
        #[default]
        Underscores,
        /// `addWithNullItemThrowsNullPointerException`
        Camel,
        /// `testAddWithNullItemThrowsNullPointerException`
        TestPrefix,
        /// `add_with_null_item_throws_null_pointer_exception`
        Snake,
    }
}

keywords! {
    /// A JUnit to run on without EvoSuite's runner and scaffolding.
    pub enum Plain {
        Junit4,
        Junit5,
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Style {
    pub naming: Naming,
    pub plain: Option<Plain>,
    pub skip: List<RuleName>,
    /// The structural rules also apply to the tests that no generator wrote.
    pub all_tests: bool,
    /// The tests that other files refer to.
    pub kept_names: BTreeSet<String>,
}

/// How far a test is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
enum Level {
    Untouched,
    /// Only by the rules that need no check.
    Safe,
    #[default]
    Full,
}

/// What is to become of one test.
#[derive(Clone, Default)]
pub struct Plan {
    level: Level,
    /// Other texts for the test, the best first. The rules start from the first one.
    variants: Vec<Variant>,
    /// What a run of the test showed of why it exists.
    reasons: Vec<situation::Circumstance>,
    /// The places of the arguments under test that do not matter to its outcome.
    idle_arguments: Vec<usize>,
    wording: guided::Wording,
    rewritten: Option<harvest::Rewritten>,
    /// In plain JUnit, it still asserts which class threw.
    asserts_origin: bool,
    /// In plain JUnit, these take the place of EvoSuite's mocks.
    doubles: Vec<Edit>,
    /// It stays on EvoSuite's runner, in a second file, when the others move to plain JUnit.
    keeps_runner: bool,
    /// The rule `noise` passes over it.
    keeps_noise: bool,
    /// Its name stays, since JUnit's order follows from it.
    keeps_name: bool,
    /// It belongs to the other of the two files.
    is_left_out: bool,
}

/// A test with other inputs, or a person's test after the structural rules.
#[derive(Clone, Default, PartialEq)]
struct Variant {
    edits: Vec<Edit>,
    inputs_replaced: u64,
    needs_check: bool,
}

/// The suite, as every rule sees it.
#[derive(Clone, Copy)]
struct Context<'a> {
    suite: &'a Suite<'a>,
    scope: &'a Scope<'a>,
    /// The binary name of the class under test; empty if it is not known.
    class: &'a str,
    style: &'a Style,
}

/// One plan for each of the suite's tests, in their order.
fn render(context: &Context, plans: &[Plan]) -> Rendered {
    let is_open = |(test, plan): &(_, &Plan)| {
        plan.level > Level::Untouched
            && plan.rewritten.is_none()
            && !plan.is_left_out
            && generated::is_generated(*test, context.suite)
    };
    let tests = context.suite.tests.iter().copied().zip(plans).enumerate();
    let mut drafts: Vec<_> = tests
        .filter(|(_, pair)| is_open(pair))
        .map(|(index, (test, plan))| Draft::new(index, test, plan, context))
        .collect();
    let additions = rules::apply(context, &mut drafts, plans);
    layout::assemble(context, &drafts, plans, &additions)
}
