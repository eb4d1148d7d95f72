//! Judges the tests that had to change with the main code: the old test on the old main code, and the
//! new one on the new. Mutants of two programs cannot be compared, so it goes by what each test
//! observes and by its oracles. What is expected may change, and how strictly may not.

mod answers;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::answers::Answers;
use super::{
    Counterpart, Loss, Members, Unchecked, Verification,
    evidence::likeness,
    pairing::LEAST_LIKENESS,
    unchecked,
    unmatched::{self, Difference},
};
use crate::{
    analysis::{
        observation::{Observation, Watched},
        suite::Examined,
    },
    java::{Method, oracle::Oracle, test_id},
    services::jvm::{
        handover::{NULL, THROWN},
        test_result::TestOutcome,
    },
};

/// So many lines of each version of a test are shown.
const MOST_LINES: usize = 12;

/// A test that follows the main code without a loss. A reviewer decides whether that was meant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outdated {
    pub test: String,
    pub why: String,
    /// The lines that only the old version has, and those that only the new one has.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub struct Revision<'a> {
    /// On the old main code.
    pub original: &'a Examined<'a>,
    pub candidate: &'a Examined<'a>,
    /// The tests of the original that still compile on the new main code.
    pub compiling: &'a BTreeSet<String>,
    pub members: &'a Members,
    /// The tests of the candidate that pass on the old main code too.
    pub indifferent: &'a dyn Fn() -> Result<Vec<String>>,
}

/// One outdated test, and what stands in its place.
struct Case<'a> {
    test: &'a String,
    successor: Option<&'a String>,
    before: &'a Watched,
    difference: Difference<'a>,
    answers: Answers<'a>,
}

impl Revision<'_> {
    /// Also returns the tests of the candidate that stand where the `outdated` ones stood.
    pub fn verify(&self, outdated: &[String]) -> Result<(Verification, Vec<String>)> {
        let old_tests = self.original.outcomes()?;
        let mut added: Vec<_> = self.candidate.outcomes()?.into_keys().collect();
        added.retain(|test| !old_tests.contains_key(test) || outdated.contains(test));
        let successors = self.successors(outdated, &added)?;
        let passing = self.candidate.passing()?;
        let may_have_heirs =
            |test: &String| !outdated.contains(test) && !successors.contains(&Some(test.clone()));
        added.retain(|test| passing.contains(test));
        let [before, after] = self
            .original
            .watch_beside(outdated, self.candidate, &added)?;
        let others = after.iter().filter(|(test, _)| may_have_heirs(test));
        let others: Vec<_> = others.map(|(_, watched)| watched).collect();

        let mut verification = Verification::default();
        for (test, successor) in outdated.iter().zip(&successors) {
            let name = self.original.check.short_name(test);
            let mut losses = Vec::from_iter(self.loss_of_the_whole(test, successor.as_ref())?);
            let theirs = successor.as_ref().map(|it| after.get(it));
            match before.get(test).filter(|_| !matches!(theirs, Some(None))) {
                _ if !losses.is_empty() => {}
                None if successor.is_none() && self.is_class_gone() => {}
                None => verification
                    .unchecked
                    .push(Unchecked::changed(name, "cannot be watched")),
                Some(before) => {
                    let answers = Answers::find(before, theirs.flatten(), &others, self.members);
                    let case = Case {
                        test,
                        successor: successor.as_ref(),
                        before,
                        difference: Difference::between(before, &answers.tests),
                        answers,
                    };
                    losses = self.losses(&case)?;
                    match self.doubt(&case)? {
                        _ if !losses.is_empty() => {}
                        Some(doubt) => verification.unchecked.push(Unchecked::changed(name, doubt)),
                        None => verification.outdated.push(self.outdated(&case)),
                    }
                }
            }
            if !losses.is_empty() {
                verification.tests.push(Counterpart {
                    original: name.to_owned(),
                    candidate: successor
                        .as_ref()
                        .map(|it| self.candidate.check.short_name(it).to_owned()),
                    losses,
                });
            }
        }
        Ok((
            verification.judged_as_a_part(),
            successors.into_iter().flatten().collect(),
        ))
    }

    /// Its namesake, or else the most alike of the `added` tests.
    fn successors(&self, outdated: &[String], added: &[String]) -> Result<Vec<Option<String>>> {
        let mut free = added.to_vec();
        free.retain(|test| !outdated.contains(test));
        let (own, theirs) = (
            self.original.declarations()?,
            self.candidate.declarations()?,
        );
        let mut successor = |test: &String| {
            if added.contains(test) {
                return Some(test.clone());
            }
            let words = &own.get(test)?.words;
            let score = |other: &String| {
                let is_namesake = test_id::method(other) == test_id::method(test);
                f64::from(is_namesake)
                    + theirs
                        .get(other)
                        .map_or(0.0, |it| likeness(words, &it.words))
            };
            let scored = free.iter().map(score).enumerate();
            let (index, score) = scored.max_by(|one, other| one.1.total_cmp(&other.1))?;
            (score >= LEAST_LIKENESS).then(|| free.remove(index))
        };
        Ok(outdated.iter().map(&mut successor).collect())
    }

    fn loss_of_the_whole(&self, test: &String, successor: Option<&String>) -> Result<Option<Loss>> {
        let Some(successor) = successor else {
            return Ok(None);
        };
        let result = self.candidate.outcomes()?[successor];
        let rows = |suite: &Examined, test: &String| -> Result<u64> {
            let observed = suite.observe_coverage(std::slice::from_ref(test))?;
            Ok(observed.tests.get(test).map_or(0, |it| it.rows))
        };
        let (kind, detail) = match result.result {
            TestOutcome::Skipped => (Loss::IGNORED, "its counterpart is skipped".to_owned()),
            TestOutcome::Passed => {
                let (old, new) = (rows(self.original, test)?, rows(self.candidate, successor)?);
                if old <= new.max(1) {
                    return Ok(None);
                }
                (
                    Loss::ROW,
                    format!("has lost {} of its {old} rows", old - new),
                )
            }
            outcome => (
                Loss::FAILING,
                unchecked::describe(outcome, result.message.as_deref()),
            ),
        };
        self.original.loss_of(test, kind, &detail).map(Some)
    }

    fn losses(&self, case: &Case) -> Result<Vec<Loss>> {
        let loss = |kind, detail: &str| self.original.loss_of(case.test, kind, detail);
        if case.answers.tests.is_empty() && !self.uses_what_is_gone(case) {
            let why =
                "it does not pass on the new main code, and the code that it tested is still there";
            return Ok(vec![loss(Loss::DROPPED, why)?]);
        }
        let mut details = Vec::new();
        for shortfall in &case.answers.shortfalls {
            let observation = shortfall.observation;
            let counts = |index: &usize| {
                let is_changed = self.unsettled(case).any(|(gone, _)| gone == *index);
                // A check of one exact value notices any other, whatever the main code does. If it
                // stands as it was and does not, its failure is caught or expected.
                let is_disarmed = case.before.oracles[*index].question.is_some()
                    && checked_by(case.before, *index)
                        .is_some_and(|it| std::ptr::eq(it, observation))
                    && !case.difference.gone.iter().any(|(gone, _)| gone == index);
                is_changed
                    || (shortfall.is_call_gone || is_disarmed) && !self.is_excused(case, *index)
            };
            let is_expected_by_junit =
                observation.failing.is_empty() && observation.handover.place == THROWN;
            let is_a_check = observation.failing.keys().any(counts) || is_expected_by_junit;
            if is_a_check && !self.members.is_gone(&observation.handover) && !self.is_class_gone() {
                details.push(shortfall.sentence());
            }
        }
        if details.is_empty() && self.compiling.contains(case.test) {
            details.extend(self.evasion(case)?);
        }
        details.dedup();
        details
            .iter()
            .map(|detail| loss(Loss::OBSERVATION, detail))
            .collect()
    }

    /// A test that failed on the new behaviour, and now keeps away from it.
    fn evasion(&self, case: &Case) -> Result<Option<String>> {
        let kept_inputs: BTreeSet<_> = case
            .difference
            .added
            .iter()
            .flat_map(|it| &it.inputs)
            .collect();
        let has_other_inputs = |(_, oracle): &(usize, &Oracle)| {
            oracle.question.is_some() && oracle.inputs.iter().any(|it| !kept_inputs.contains(it))
        };
        if let Some((_, oracle)) = self.unsettled(case).find(has_other_inputs) {
            return Ok(Some(format!(
                "no longer tries the input of `{}`",
                oracle.text
            )));
        }
        let has_lost_code = !self.changed_lines(case).0.is_empty();
        let why = "passes on the old main code too, so it no longer checks what has changed there";
        Ok((has_lost_code && self.is_indifferent(case)?).then(|| why.to_owned()))
    }

    fn is_indifferent(&self, case: &Case) -> Result<bool> {
        let Some(successor) = case.successor else {
            return Ok(false);
        };
        Ok((self.indifferent)()?.contains(successor))
    }

    fn doubt(&self, case: &Case) -> Result<Option<String>> {
        let is_shown = |&(index, oracle): &(usize, &Oracle)| {
            let mut answered = case.answers.as_strict.iter();
            answered.any(|it| unmatched::shows(it, index, oracle))
        };
        let unshown = self.unsettled(case).filter(|it| !is_shown(it));
        let unshown: Vec<_> = unshown.map(|(_, oracle)| oracle).collect();
        if !unshown.is_empty() {
            return Ok(Some(unmatched::lacks(&unshown)));
        }
        let (lost, gained) = self.changed_lines(case);
        let is_as_it_was =
            lost.is_empty() && gained.is_empty() && self.compiling.contains(case.test);
        if is_as_it_was && self.is_indifferent(case)? {
            return Ok(Some(
                "passes on both versions of the main code, since its helpers or data changed"
                    .into(),
            ));
        }
        Ok(case.difference.new_condition())
    }

    /// The oracles that are gone, but for those that only expect another value and those on code that
    /// is gone too.
    fn unsettled<'c>(&self, case: &'c Case) -> impl Iterator<Item = (usize, &'c Oracle)> {
        let mut questions: Vec<_> = case
            .difference
            .added
            .iter()
            .flat_map(|it| &it.question)
            .collect();
        let mut is_asked_again = move |oracle: &Oracle| {
            let found = questions
                .iter()
                .position(|it| Some(*it) == oracle.question.as_ref());
            found.map(|index| questions.swap_remove(index)).is_some()
        };
        let gone = case.difference.gone.iter().copied();
        gone.filter(move |(index, oracle)| {
            !is_asked_again(oracle) && !self.is_excused(case, *index)
        })
    }

    /// Whether the call that an oracle checks is gone, or the object of which that is a getter.
    fn is_excused(&self, case: &Case, index: usize) -> bool {
        let observations = &case.before.observations;
        let Some(checked) = checked_by(case.before, index) else {
            return self.is_class_gone()
                || self.members.are_named_in(&case.before.oracles[index].claim);
        };
        let whole = checked
            .handover
            .part_of
            .as_ref()
            .map(|(whole, _)| &observations[*whole]);
        let mut sources = std::iter::once(checked).chain(whole);
        self.is_class_gone() || sources.any(|it| self.members.is_gone(&it.handover))
    }

    fn is_class_gone(&self) -> bool {
        self.members
            .is_class_gone(&self.original.check.target.class)
    }

    fn uses_what_is_gone(&self, case: &Case) -> bool {
        let code = self
            .original
            .method(case.test)
            .map_or("", |it| it.node.text());
        let mut observations = case.before.observations.iter();
        let names_it = !self.compiling.contains(case.test) && self.members.are_named_in(code);
        names_it
            || self.is_class_gone()
            || observations.any(|it| self.members.is_gone(&it.handover))
    }

    /// The lines that only the old test has, and those that only the new one has.
    fn changed_lines(&self, case: &Case) -> (Vec<String>, Vec<String>) {
        let lines = |method: Option<Method>| -> Vec<String> {
            let lines = method.into_iter().flat_map(|it| it.node.text().lines());
            let code = lines
                .map(str::trim)
                .filter(|it| !it.is_empty() && !it.starts_with("//"));
            code.map(String::from).collect()
        };
        let old = lines(self.original.method(case.test));
        let new = lines(case.successor.and_then(|it| self.candidate.method(it)));
        let only_in = |some: &[String], others: &[String]| {
            Vec::from_iter(some.iter().filter(|it| !others.contains(it)).cloned())
        };
        (only_in(&old, &new), only_in(&new, &old))
    }

    fn outdated(&self, case: &Case) -> Outdated {
        let (mut before, mut after) = self.changed_lines(case);
        if before.is_empty() && after.is_empty() {
            before.extend(case.difference.gone.iter().map(|(_, it)| it.text.clone()));
        }
        if after.is_empty() {
            after.extend(case.difference.added.iter().map(|it| it.text.clone()));
        }
        let why = if case.answers.tests.is_empty() {
            before.clear();
            "is gone with the code that it tested"
        } else if self.compiling.contains(case.test) {
            "no longer passed as it was"
        } else {
            "no longer compiled as it was"
        };
        for lines in [&mut before, &mut after] {
            if lines.len() > MOST_LINES {
                lines.splice(MOST_LINES.., ["…".to_owned()]);
            }
        }
        Outdated {
            test: self.original.check.short_name(case.test).to_owned(),
            why: why.to_owned(),
            before,
            after,
        }
    }
}

/// An oracle checks the last call on whose change it fails.
fn checked_by(test: &Watched, oracle: usize) -> Option<&Observation> {
    test.observations.iter().rfind(|it| {
        let changes = it.failing.get(&oracle).into_iter().flatten();
        changes.into_iter().any(|change| change != NULL)
    })
}
