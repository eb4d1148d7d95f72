//! The net under the observations. A check that a candidate removed or changed must be shown to be
//! matched: it was the one that failed on some change, and the candidate notices that change too.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;

use super::Unchecked;
use crate::{
    analysis::{
        observation::{Observation, Watched},
        suite::Examined,
    },
    java::{
        oracle::{Kind, Oracle},
        test_id,
    },
    services::jvm::handover::{NULL, OF_A_TEXT, THROWN},
};

/// How the oracles of a test differ from those of its counterparts.
pub(super) struct Difference<'a> {
    /// Each with its index in the original test.
    pub gone: Vec<(usize, &'a Oracle)>,
    pub added: Vec<&'a Oracle>,
}

impl<'a> Difference<'a> {
    pub fn between(original: &'a Watched, counterparts: &[&'a Watched]) -> Self {
        let mut added: Vec<_> = counterparts.iter().flat_map(|it| &it.oracles).collect();
        let mut gone: Vec<_> = original.oracles.iter().enumerate().collect();
        let mut cancel = |is_alike: fn(&Oracle, &Oracle) -> bool| {
            gone.retain(|(_, own)| {
                let twin = added.iter().position(|theirs| is_alike(own, theirs));
                twin.map(|index| added.remove(index)).is_none()
            });
        };
        cancel(|own, theirs| own.claim == theirs.claim);
        cancel(Oracle::says_the_same_as);
        gone.retain(|(_, oracle)| !oracle.is_repeat && oracle.kind != Kind::Condition);
        let is_known = |it: &Oracle| original.oracles.iter().any(|own| own.says_the_same_as(it));
        added.retain(|it| it.kind != Kind::Condition || !is_known(it));
        Self { gone, added }
    }

    /// Forgets the checks that one of these tests has taken over word for word.
    pub fn without_those_moved_to(mut self, new_tests: &[&Watched]) -> Self {
        let theirs = new_tests.iter().flat_map(|it| &it.oracles);
        let claims: HashSet<_> = theirs.map(|it| &it.claim).collect();
        self.gone.retain(|(_, own)| !claims.contains(&own.claim));
        self
    }

    /// A text that the test makes itself, as with `toString` of a list or `getName` of a file, can differ
    /// in ways that no change of that object brings about. So the same text must still be expected of the same call.
    fn speaks_for(&self, observation: &Observation, oracle: &Oracle) -> bool {
        let Some(text) = &oracle.expected_text else {
            return true;
        };
        let handover = &observation.handover;
        let mut changes = observation.noticed.keys();
        // An exception's message is changed as any text is.
        let is_the_text_itself = handover.place == THROWN
            || !handover.is_a_container() && changes.any(|it| it.contains(OF_A_TEXT));
        let last_step = |it: &Oracle| Some(it.question.as_ref()?.rsplit('.').next()?.to_owned());
        let expects_it = |it: &&Oracle| {
            it.expected_text.as_ref() == Some(text) && last_step(it) == last_step(oracle)
        };
        is_the_text_itself || self.added.iter().any(expects_it)
    }

    /// Why the test is not known to be as strong as it was, if that is so. The `answered`
    /// observations of the original have their equals in the candidate.
    pub fn doubt(&self, answered: &[&Observation]) -> Option<String> {
        let unshown = self.gone.iter().filter(|(index, oracle)| {
            let is_proof =
                |it: &&Observation| shows(it, *index, oracle) && self.speaks_for(it, oracle);
            oracle.kind != Kind::Constant && !answered.iter().any(is_proof)
        });
        let unshown: Vec<_> = unshown.map(|(_, oracle)| *oracle).collect();
        if unshown.is_empty() {
            self.new_condition()
        } else {
            Some(lacks(&unshown))
        }
    }

    pub fn new_condition(&self) -> Option<String> {
        let condition = self.added.iter().find(|it| it.kind == Kind::Condition)?;
        Some(format!("now depends on `{}`", condition.text))
    }
}

/// Whether an observation shows what an oracle checks. Nearly any assertion fails on a null, so that
/// says nothing of the rest.
pub(super) fn shows(observation: &Observation, index: usize, oracle: &Oracle) -> bool {
    let changes = observation.failing.get(&index).into_iter().flatten();
    match oracle.kind {
        Kind::Expectation => observation.handover.place == THROWN,
        Kind::NotNull => changes.count() > 0,
        _ => changes.into_iter().any(|change| change != NULL),
    }
}

pub(super) fn lacks(oracles: &[&Oracle]) -> String {
    let more = match oracles.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("{} `{}`{more}", Unchecked::NO_MATCH, oracles[0].text)
}

/// The checks of constants that no passing test of the candidate makes any more, by the method that
/// made them. The bytecode cannot tell, since the compiler copies a constant into it.
fn constants<'a>(
    original: &'a Examined,
    candidate: &Examined,
) -> Result<IndexMap<&'a str, Vec<&'a Oracle>>> {
    let mut kept = HashSet::new();
    for (_, oracle) in checks_of_constants(candidate)? {
        kept.insert(&oracle.claim);
    }
    let mut lost = IndexMap::<_, Vec<_>>::new();
    for (method, oracle) in checks_of_constants(original)? {
        if kept.insert(&oracle.claim) {
            lost.entry(method).or_default().push(oracle);
        }
    }
    Ok(lost)
}

pub(super) fn doubts_of_constants(
    original: &Examined,
    candidate: &Examined,
) -> Result<Vec<Unchecked>> {
    let lost = constants(original, candidate)?.into_iter();
    let doubts = lost.map(|(method, oracles)| Unchecked::changed(method, lacks(&oracles)));
    Ok(doubts.collect())
}

/// Those in helpers and fixtures, and in the tests that pass.
fn checks_of_constants<'a>(suite: &'a Examined) -> Result<Vec<(&'a str, &'a Oracle)>> {
    let passing = suite.passing()?;
    let passing: HashSet<_> = passing.iter().map(|it| test_id::method(it)).collect();
    let tests: HashSet<_> = suite.declarations()?.method_names().collect();
    let runs = |method: &str| passing.contains(method) || !tests.contains(method);
    let all = suite.oracles()?.all();
    Ok(all
        .filter(|(method, oracle)| oracle.kind == Kind::Constant && runs(method))
        .collect())
}
