//! Compares two suites test by test, on what each test covers, kills and observes.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::{
    Counterpart, Loss, Proof, Verification,
    observed::{self, Compared, Comparison},
    pairing::{self, Relation},
    steadiness,
    unchecked::{self, Unchecked},
    verdict::SuiteView,
};
use crate::{
    analysis::suite::{
        Examined,
        achieved::{Accountant, Achieved},
    },
    services::jvm::test_result::TestOutcome,
};

/// For each test of the original, its counterpart.
type Pairs = IndexMap<String, Option<String>>;

pub struct Evidence<'a> {
    original: &'a Examined<'a>,
    candidate: &'a Examined<'a>,
    /// What is asked of the counterpart of each test that passes reliably.
    before: IndexMap<String, Achieved>,
    /// What is asked only of the candidate as a whole.
    of_no_test: Achieved,
    /// The candidate's tests that pass reliably.
    after: IndexMap<String, Achieved>,
    flaky: IndexSet<String>,
}

impl<'a> Evidence<'a> {
    pub fn gather(original: &'a Examined<'a>, candidate: &'a Examined<'a>) -> Result<Self> {
        let mut before = Achieved::by_test(original)?;
        candidate.matrix_beside(original)?;
        let after = Achieved::by_test(candidate)?;
        let kept_by_classes = Achieved::by_whole_classes(candidate)?;
        let kept_somewhere = Achieved::of_all(after.values().chain([&kept_by_classes]));
        let mut shared = vec![Achieved::by_whole_classes(original)?];
        for (test, achieved) in &mut before {
            // A fixture may move to the tests that use it. It is enough that some test still runs it.
            let moved = Achieved::by_fixture(original, test)?.shared_with(&kept_somewhere);
            for part in [moved, achieved.shared_with(&kept_by_classes)] {
                achieved.remove(&part);
                shared.push(part);
            }
        }
        let mut flaky = IndexSet::from_iter(original.passing()?);
        flaky.retain(|test| !before.contains_key(test));
        Ok(Self {
            original,
            candidate,
            before,
            of_no_test: Achieved::of_all(&shared),
            after,
            flaky,
        })
    }

    /// `unchanged` are further tests, which both suites were examined without.
    pub fn into_verification(mut self, unchanged: Vec<Counterpart>) -> Result<Verification> {
        let suites = (self.original, self.candidate);
        let pairs = self.pair_steady_tests()?;
        let unpaired = |besides: &[String]| -> Result<Vec<String>> {
            let mut tests: Vec<_> = self.candidate.outcomes()?.into_keys().collect();
            tests.retain(|test| !pairs.values().flatten().chain(besides).any(|it| it == test));
            Ok(tests)
        };
        let left_out = unchecked::find(
            suites,
            |test| self.before.contains_key(test),
            unpaired(&[])?,
        )?;
        let new_tests = unpaired(&left_out.successors)?;
        let new_failures = unchecked::failures(self.candidate, &new_tests, |test| {
            !self.after.contains_key(test)
        })?;
        let mut observed = self.observe(&pairs, &new_tests)?;
        self.ignore_unsteady(&pairs, &observed)?;

        let has_changed_test = !observed.tests.is_empty();

        let accountant = Accountant::new(self.original)?;
        let mut missing_rows = self.missing_rows(&pairs, &observed)?;
        let mut tests = unchanged;
        for (test, counterpart) in &pairs {
            let compared = observed.tests.swap_remove(test).unwrap_or_default();
            let rows = missing_rows.remove(test).unwrap_or_default();
            tests.push(self.counterpart(
                &accountant,
                (test, counterpart.as_ref()),
                compared,
                rows,
            )?);
        }
        let short_name = |test: &String| self.original.check.short_name(test).to_owned();
        let mut unchecked = left_out.unchecked;
        let unwatched = observed.unwatched.iter();
        unchecked
            .extend(unwatched.map(|it| Unchecked::changed(&short_name(it), "cannot be watched")));
        let is_comparable_whole = unchecked.iter().all(|test| !test.is_changed);
        for (test, why) in &observed.doubts {
            let test = short_name(test);
            if tests
                .iter()
                .any(|it| it.original == test && it.losses.is_empty())
            {
                unchecked.push(Unchecked::changed(&test, why));
            }
        }
        let suite = self.suite_view(&accountant, observed, is_comparable_whole)?;
        let covers_nothing = suite.original.as_ref().is_some_and(|it| it.lines == 0);
        let shows_no_check = suite.changes == 0 || covers_nothing;
        let proof = if self.original.is_only_watched {
            Proof::Observations
        } else if suite.mutants == 0 && has_changed_test && shows_no_check {
            Proof::Coverage
        } else {
            Proof::Mutants
        };
        let verification = Verification {
            proof: Some(proof),
            tests,
            unchecked,
            new_failures,
            flaky: self.flaky.iter().map(short_name).collect(),
            suite: Some(suite),
            ..Verification::default()
        };
        Ok(verification.judged())
    }

    /// A test without a passing counterpart is first run often enough to show whether it is flaky.
    fn pair_steady_tests(&mut self) -> Result<Pairs> {
        let pairs = self.pair()?;
        let unanswered = pairs.iter().filter(|(_, other)| {
            other
                .as_ref()
                .is_none_or(|other| !self.after.contains_key(other))
        });
        let unanswered: Vec<_> = unanswered.map(|(test, _)| test.as_str()).collect();
        if self.original.is_only_watched {
            return Ok(pairs);
        }
        let flaky = steadiness::flaky_tests(self.original, &unanswered)?;
        self.before.retain(|test, _| !flaky.contains(test));
        self.flaky.extend(flaky);
        if pairs.len() == self.before.len() {
            Ok(pairs)
        } else {
            self.pair()
        }
    }

    fn pair(&self) -> Result<Pairs> {
        let (original, candidate) = (self.original, self.candidate);
        let others = self.possible_counterparts()?;
        let their_code = candidate.fingerprint()?;
        let their_code: Vec<_> = others
            .iter()
            .map(|other| their_code.of_test(other))
            .collect();
        let their_declarations = candidate.declarations()?;
        let mut relations = Vec::new();
        for (test, achieved) in &self.before {
            let code = original.fingerprint()?.of_test(test);
            let declaration = original.declarations()?.get(test);
            let relation = |(other, their_code): (&String, &Option<String>)| Relation {
                keeps: self
                    .after
                    .get(other)
                    .is_some_and(|theirs| theirs.keeps(achieved)),
                same_code: code.is_some() && code == *their_code,
                same_name: original.check.short_name(test) == candidate.check.short_name(other),
                likeness: declaration
                    .zip(their_declarations.get(other))
                    .map_or(0.0, |(own, theirs)| likeness(&own.words, &theirs.words)),
            };
            relations.push(others.iter().zip(&their_code).map(relation).collect());
        }
        let counterparts = pairing::pair(&relations).into_iter();
        let counterparts = counterparts.map(|index| index.map(|index| others[index].clone()));
        Ok(self.before.keys().cloned().zip(counterparts).collect())
    }

    /// The candidate's tests, but for the unchanged copies of tests that are not compared.
    fn possible_counterparts(&self) -> Result<Vec<String>> {
        let mut others: Vec<_> = self.candidate.outcomes()?.into_keys().collect();
        for test in self.original.outcomes()?.keys() {
            if !self.before.contains_key(test) {
                let twin = self
                    .original
                    .twin_among(test, self.candidate, &others)?
                    .cloned();
                others.retain(|other| Some(other) != twin.as_ref());
            }
        }
        Ok(others)
    }

    /// A test whose code and surroundings are the same observes the same, and is not run for that.
    fn observe(&self, pairs: &Pairs, new_tests: &[String]) -> Result<Comparison> {
        let mut changed = Pairs::new();
        for (test, counterpart) in pairs {
            let is_settled = match counterpart {
                Some(other) if !self.after.contains_key(other) => true,
                Some(other) => self.original.is_twin(test, self.candidate, other)?,
                None => false,
            };
            if !is_settled {
                changed.insert(test.clone(), counterpart.clone());
            }
        }
        let passing_new = new_tests
            .iter()
            .filter(|test| self.after.contains_key(*test));
        let offered: Vec<_> = changed
            .values()
            .flatten()
            .chain(passing_new)
            .cloned()
            .collect();
        // With nothing that could have taken their place, they are simply gone.
        if offered.is_empty() {
            changed.clear();
        }
        observed::compare((self.original, self.candidate), &changed, &offered)
    }

    /// What a test's counterpart and its heirs achieve together.
    fn answer(
        &self,
        counterpart: Option<&String>,
        compared: Option<&Compared>,
    ) -> Option<Achieved> {
        let heirs = compared.into_iter().flat_map(|compared| &compared.heirs);
        let first = self.after.get(counterpart.or(heirs.clone().next())?)?;
        Some(Achieved {
            ends_at_an_assumption: first.ends_at_an_assumption,
            ..Achieved::of_all(heirs.map(|heir| &self.after[heir]).chain([first]))
        })
    }

    fn ignore_unsteady(&mut self, pairs: &Pairs, observed: &Comparison) -> Result<()> {
        let mut lost = IndexMap::new();
        for (test, counterpart) in pairs {
            if let Some(answer) = self.answer(counterpart.as_ref(), observed.tests.get(test)) {
                let mut lacking = self.before[test].clone();
                lacking.remove(&answer);
                lost.insert(test.clone(), lacking);
            }
        }
        for (test, unsteady) in steadiness::unsteady_part(self.original, &lost)? {
            self.before[&test].remove(&unsteady);
            self.flaky.insert(test);
        }
        Ok(())
    }

    /// For each test, how many of its rows have no row of their own in its counterpart or its heirs.
    /// A plain test is one row.
    fn missing_rows(&self, pairs: &Pairs, observed: &Comparison) -> Result<HashMap<String, u64>> {
        let own = &self.original.coverage()?.tests;
        let theirs = &self.candidate.coverage()?.tests;
        let mut spare: HashMap<_, _> = theirs.iter().map(|(test, it)| (test, it.rows)).collect();
        let mut missing: HashMap<_, _> =
            pairs.keys().map(|it| (it.clone(), own[it].rows)).collect();
        let mut take = |test: &String, other: &String| {
            if let Some((missing, spare)) = missing.get_mut(test).zip(spare.get_mut(other)) {
                let taken = (*missing).min(*spare);
                *missing -= taken;
                *spare -= taken;
            }
        };
        for (test, counterpart) in pairs {
            counterpart.iter().for_each(|other| take(test, other));
        }
        for (test, compared) in &observed.tests {
            compared.heirs.iter().for_each(|heir| take(test, heir));
        }
        Ok(missing)
    }

    fn counterpart(
        &self,
        accountant: &Accountant,
        (test, counterpart): (&String, Option<&String>),
        compared: Compared,
        missing_rows: u64,
    ) -> Result<Counterpart> {
        let name = self.original.check.short_name(test);
        let whole = |kind, detail: &str| self.original.loss_of(test, kind, detail);
        let rows = self.original.coverage()?.tests[test].rows;
        // A test without a counterpart lives on only as a row that makes all its calls.
        let is_gone = counterpart.is_none() && (missing_rows > 0 || !compared.losses.is_empty());
        let successor = counterpart
            .or(compared.heirs.first().filter(|_| !is_gone))
            .cloned();
        let losses = match (self.answer(counterpart, Some(&compared)), &successor) {
            (_, None) => vec![whole(Loss::DROPPED, "it has no counterpart")?],
            (None, Some(other)) => {
                let result = self.candidate.outcomes()?[other];
                let message = result.message.as_deref();
                vec![match result.result {
                    TestOutcome::Skipped => whole(Loss::IGNORED, "its counterpart is skipped")?,
                    TestOutcome::Passed => whole(Loss::FAILING, &TestOutcome::Flaky.to_string())?,
                    outcome => whole(Loss::FAILING, &unchecked::describe(outcome, message))?,
                }]
            }
            (Some(answer), _) if answer.gives_up_before(&self.before[test]) => {
                vec![whole(
                    Loss::IGNORED,
                    "its counterpart ends at an assumption",
                )?]
            }
            (Some(answer), _) => {
                let mut losses = Vec::new();
                if missing_rows > 0 {
                    let detail = format!("has lost {missing_rows} of its {rows} rows");
                    losses.push(Loss {
                        count: missing_rows,
                        ..whole(Loss::ROW, &detail)?
                    });
                }
                losses.extend(compared.losses);
                losses.extend(accountant.losses(Some(name), &self.before[test], &answer)?);
                losses
            }
        };
        Ok(Counterpart {
            original: name.to_owned(),
            candidate: successor.map(|other| self.candidate.check.short_name(&other).to_owned()),
            losses,
        })
    }

    /// The two runs of all tests in their order are `comparable_whole` unless they differ in a test
    /// that cannot be checked.
    fn suite_view(
        &self,
        accountant: &Accountant,
        observed: Comparison,
        is_comparable_whole: bool,
    ) -> Result<SuiteView> {
        let mut before = Achieved::of_all(self.before.values().chain([&self.of_no_test]));
        let by_classes = Achieved::by_whole_classes(self.candidate)?;
        let mut after = Achieved::of_all(self.after.values().chain([&by_classes]));
        // Static state can make the order of tests decide a line, which no test alone shows.
        if is_comparable_whole {
            let known = &before.probes - &after.probes;
            for probe in steadiness::lost_in_order((self.original, self.candidate), &known)? {
                after.probes.remove(&probe);
                before.probes.insert(probe);
            }
        }
        let mut losses = observed.of_whole_classes;
        losses.extend(accountant.losses(None, &before, &after)?);
        Ok(SuiteView {
            original: Some(accountant.totals(self.before.len(), &before)?),
            candidate: Some(accountant.totals(self.after.len(), &after)?),
            mutants: self.original.matrix()?.rows.len() as u64,
            changes: observed.changes,
            losses,
        })
    }
}

pub(super) fn likeness(some: &BTreeSet<String>, others: &BTreeSet<String>) -> f64 {
    some.intersection(others).count() as f64 / some.union(others).count().max(1) as f64
}
