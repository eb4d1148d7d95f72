//! Finds for each generated test the plain inputs with which it still passes and covers all that it
//! did. Its expected values are recorded again from that run.
//!
//! This run is cheap and only proposes. The rolling back then verifies each proposal on the mutants.

mod stand_ins;

use std::collections::BTreeSet;

use anyhow::Result;

use self::stand_ins::{Shape, StandIns};
use super::{Context, Plan, Variant, trials};
use crate::{
    analysis::{
        inputs::{self, Mined, Site, replacements},
        suite::Examined,
    },
    java::{Call, Edit, Locals, Method, Node, Source, Suite, Value},
    services::jvm::{check::OBSERVE, runner::ProbeValues},
};

/// Each further variant of a test may cost one more verification.
const MOST_VARIANTS: usize = 3;
/// Of a test with more odd strings, the later ones are only replaced together with others.
const MOST_SINGLE_STRINGS: usize = 4;

pub struct Search<'s, 'a> {
    original: &'s Examined<'s>,
    context: &'s Context<'a>,
    mined: &'s [Mined],
    sites: Vec<Site<'a>>,
    /// The characters that the class under test looks for.
    marks: BTreeSet<char>,
}

/// One test with some of its strings replaced. With none, it shows the values as they were.
struct Trial {
    test: usize,
    variant: Variant,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(
        original: &'s Examined<'s>,
        context: &'s Context<'a>,
        mined: &'s [Mined],
        class: Option<&Source>,
    ) -> Self {
        Self {
            sites: inputs::sites(context.suite, context.scope, mined),
            marks: class.map(stand_ins::marks_in).unwrap_or_default(),
            original,
            context,
            mined,
        }
    }

    pub(super) fn add_variants(&self, plans: &mut [Plan], tests: &[usize]) -> Result<()> {
        let stand_ins: Vec<_> = tests
            .iter()
            .map(|&test| (test, self.stand_ins(test)))
            .collect();
        let mut trials = Vec::new();
        for (test, own) in &stand_ins {
            let variants = Shape::ALL.map(|shape| own.variant(shape, |_| true));
            trials.extend(Trial::of(*test, variants));
        }
        self.keep_sound(trials, plans)?;

        // A string that is odd on purpose need not keep the others odd.
        let mut trials = Vec::new();
        for (test, own) in &stand_ins {
            if plans[*test].variants.len() < MOST_VARIANTS && own.strings() > 1 {
                let some = 0..own.strings().min(MOST_SINGLE_STRINGS);
                let all_but = some
                    .clone()
                    .map(|one| own.variant(Shape::Fitting, |it| it != one));
                let only = some.map(|one| own.variant(Shape::Fitting, |it| it == one));
                trials.extend(Trial::of(*test, all_but.chain(only)));
            }
        }
        self.keep_sound(trials, plans)?;

        for &test in tests {
            self.add_numbers(&mut plans[test], test);
        }
        Ok(())
    }

    fn sites_in(&self, test: Method) -> Vec<Site<'a>> {
        let sites = self.sites.iter().copied();
        sites.filter(|site| test.node.holds(site.literal)).collect()
    }

    fn stand_ins(&self, test: usize) -> StandIns<'a> {
        let test = self.context.suite.tests[test];
        StandIns::of(
            test,
            &self.sites_in(test),
            self.mined,
            &self.marks,
            self.context,
        )
    }

    /// A number only changes its format, so it goes with every variant, and is the last one alone.
    fn add_numbers(&self, plan: &mut Plan, test: usize) {
        let sites = self.sites_in(self.context.suite.tests[test]);
        let numbers = replacements::for_numbers(&sites, self.mined);
        if !numbers.is_empty() {
            plan.variants.push(Variant::default());
        }
        for variant in &mut plan.variants {
            variant.edits.extend_from_slice(&numbers);
            variant.inputs_replaced += numbers.len() as u64;
        }
    }

    /// Runs all trials as the tests of one class, and adds to the plans those that lose no coverage.
    fn keep_sound(&self, trials: Vec<Trial>, plans: &mut [Plan]) -> Result<()> {
        trials::run(
            self.original,
            self.context.suite,
            trials,
            |trials, examined| self.judge(&trials, examined, plans),
        )
    }

    fn judge(
        &self,
        trials: &[(Trial, String)],
        examined: &Examined,
        plans: &mut [Plan],
    ) -> Result<()> {
        let runs = &examined.coverage()?.tests;
        let mut unchanged = None;
        for (trial, id) in trials {
            let run = runs.get(id);
            if trial.variant.edits.is_empty() {
                unchanged = run.map(|run| (trial.test, run));
                continue;
            }
            let (Some((test, before)), Some(after)) = (unchanged, run) else {
                continue;
            };
            let variants = &mut plans[trial.test].variants;
            if test == trial.test
                && variants.len() < MOST_VARIANTS
                && before.hits.probes.is_subset(&after.hits.probes)
                && let Some(expected) = self.new_expectations(test, &before.values, &after.values)
            {
                let mut variant = trial.variant.clone();
                variant.edits.extend(expected);
                variants.push(variant);
            }
        }
        Ok(())
    }

    /// `None` if a value has changed and cannot be written as a literal.
    fn new_expectations(
        &self,
        test: usize,
        before: &ProbeValues,
        after: &ProbeValues,
    ) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for (probe, (_, expected, _)) in expectations(self.context.suite.tests[test]).enumerate() {
            if before.get(&probe) != after.get(&probe) {
                let (form, literal) = after.get(&probe)?.split_once(' ')?;
                if !["equals", "close", "array"].contains(&form) {
                    return None;
                }
                edits.push((expected.range(), literal.to_owned()));
            }
        }
        Some(edits)
    }
}

impl trials::Trial for Trial {
    /// Where a test expects a literal, its trial reports the actual value.
    fn copy(&self, suite: &Suite) -> (usize, Vec<Edit>) {
        let mut edits = self.variant.edits.clone();
        for (probe, (assertion, _, actual)) in expectations(suite.tests[self.test]).enumerate() {
            let whole = assertion.range();
            edits.push((
                whole.start..actual.range().start,
                format!("{OBSERVE}.see({probe}, "),
            ));
            edits.push((actual.range().end..whole.end, ")".to_owned()));
        }
        (self.test, edits)
    }
}

impl Trial {
    /// The test as it is, and then each different variant. Nothing if no variant changes anything.
    fn of(test: usize, variants: impl IntoIterator<Item = Variant>) -> Vec<Self> {
        let mut distinct = vec![Variant::default()];
        for variant in variants {
            if !variant.edits.is_empty() && !distinct.contains(&variant) {
                distinct.push(variant);
            }
        }
        if distinct.len() == 1 {
            return Vec::new();
        }
        distinct
            .into_iter()
            .map(|variant| Self { test, variant })
            .collect()
    }
}

/// Each assertion that compares something with a literal, that literal, and the actual value.
fn expectations(test: Method<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>, Node<'_>)> {
    let locals = Locals::of(test);
    let calls = test.node.descendants().filter_map(Call::from_node);
    calls.filter_map(move |call| {
        let mut operands = call.arguments();
        let (expected, actual) = operands.next().zip(operands.next())?;
        let is_literal = expected
            .descendants()
            .all(|part| part.kind() != "identifier");
        let has_no_message = match (locals.value(expected), operands.next()) {
            (Value::Number(_), _) => true,
            (Value::Null | Value::Flag(_), _) => false,
            (_, third) => third.is_none(),
        };
        let is_comparison = ["assertEquals", "assertArrayEquals"].contains(&call.name());
        (is_comparison && is_literal && has_no_message).then_some((call.node, expected, actual))
    })
}
