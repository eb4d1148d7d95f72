//! The tests that a build no longer runs, or no longer runs for certain.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    analysis::verify::{Counterpart, Loss, Unchecked, Verification},
    engine::commands::tally::Part,
    java::{symbols, test_id},
    subjects::build::{
        Selection, TestRunner,
        plan::{Plan, Planned},
    },
};

pub struct Plans {
    pub old: Plan,
    pub new: Plan,
}

enum Setback {
    Lost(String),
    InDoubt(String),
}

impl Plans {
    /// On the tests that have kept their names. One that is not in the new plan counts only where
    /// its class `is_untouched`, since others are judged by running them.
    pub fn verdicts(&self, is_untouched: impl Fn(&str) -> bool) -> Vec<Part> {
        let mut by_class = BTreeMap::<&str, Verification>::new();
        for (test, old) in &self.old {
            let setback = match self.new.get(test) {
                Some(new) => setback(old, new),
                None if is_untouched(class_of(test))
                    && !matches!(old.selection, Selection::Never(_)) =>
                {
                    Some(Setback::Lost(
                        "it is no longer among the build's tests".into(),
                    ))
                }
                None => None,
            };
            let Some(setback) = setback else { continue };
            let verification = by_class.entry(class_of(test)).or_default();
            match setback {
                Setback::InDoubt(why) => verification.unchecked.push(Unchecked::changed(test, why)),
                Setback::Lost(why) => verification.tests.push(Counterpart {
                    original: test.clone(),
                    candidate: self.new.contains_key(test).then(|| test.clone()),
                    losses: vec![loss(test, self.new.get(test).unwrap_or(old), why)],
                }),
            }
        }
        let part = |(class, it): (&str, Verification)| (class.to_owned(), it.judged_as_a_part());
        by_class.into_iter().map(part).collect()
    }

    /// The tests of these classes that answer for no other, each with the reason: those that
    /// [`Self::verdicts`] calls lost, and new names that the build does not run as it ran the old ones.
    pub fn left_out(&self, classes: &BTreeSet<&str>) -> BTreeMap<String, String> {
        let is_among = |(test, _): &(&String, &Planned)| classes.contains(class_of(test));
        let old: Vec<_> = self.old.iter().filter(is_among).collect();
        let mut left_out = BTreeMap::new();
        for (test, new) in self.new.iter().filter(is_among) {
            let why = match self.old.get(test).map(|old| setback(old, new)) {
                Some(Some(Setback::Lost(why))) => Some(why),
                Some(_) => None,
                None => self.why_it_is_no_successor(new, &old),
            };
            left_out.extend(why.map(|why| (test.clone(), why)));
        }
        left_out
    }

    fn why_it_is_no_successor(&self, new: &Planned, old: &[(&String, &Planned)]) -> Option<String> {
        let may_precede = |(test, old): &&(&String, &Planned)| {
            old.selection == Selection::Runs || !self.new.contains_key(*test)
        };
        let mut why = None;
        for (_, old) in old.iter().filter(may_precede) {
            let (Setback::Lost(reason) | Setback::InDoubt(reason)) = setback(old, new)?;
            why = Some(reason);
        }
        why
    }
}

/// A changed setting whose effect is not known may switch any test off.
pub fn unknown_settings(old: &[TestRunner], new: &[TestRunner]) -> Option<Verification> {
    let settings = |runners: &[TestRunner]| -> BTreeSet<String> {
        let usual = runners.iter().filter(|runner| !runner.is_optional);
        usual.flat_map(|runner| runner.other.clone()).collect()
    };
    let gained = &settings(new) - &settings(old);
    let name = gained.first()?.split('\t').next()?;
    Some(Verification::unknown(format!(
        "the build's setting `{name}` has changed, and suitelab cannot tell whether it switches tests off"
    )))
}

fn setback(old: &Planned, new: &Planned) -> Option<Setback> {
    use Selection::{Never, OnRequest, Runs, Unclear};
    let gained = || new.conditions.difference(&old.conditions);
    match (&old.selection, &new.selection) {
        (Never(_), _) => None,
        (_, Never(why)) => Some(Setback::Lost(why.clone())),
        (Runs | Unclear(_), OnRequest(task)) => Some(Setback::Lost(format!(
            "only {task} runs it, which `check` does not"
        ))),
        // One who runs the build can set a variable, and a CI job does.
        _ if let Some(condition) = gained().find(|it| it.contains("EnvironmentVariable")) => {
            Some(Setback::Lost(format!("it now depends on `{condition}`")))
        }
        _ if let Some(condition) = gained().next() => {
            Some(Setback::InDoubt(format!("now depends on `{condition}`")))
        }
        (_, Unclear(why)) if old.selection != new.selection => {
            Some(Setback::InDoubt(format!("may no longer run, since {why}")))
        }
        _ => None,
    }
}

fn loss(test: &str, planned: &Planned, why: String) -> Loss {
    Loss {
        test: Some(test.to_owned()),
        lost: Loss::NOT_RUN.to_owned(),
        count: 1,
        file: planned.file.clone(),
        line: Some(planned.line),
        detail: Some(why),
    }
}

fn class_of(test: &str) -> &str {
    symbols::top_level(test_id::class(test))
}
