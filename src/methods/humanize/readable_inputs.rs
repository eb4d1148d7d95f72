//! Gives a generated test readable inputs where it then still covers and kills all that it did.
//!
//! An input that is odd on purpose is one whose replacement loses something, so it stays.

use std::collections::HashSet;

use anyhow::Result;

use super::generated;
use crate::{
    analysis::{
        inputs::{
            self, Mined,
            replacements::{self, Replacement},
        },
        verify::{self, Examined, Preservation},
    },
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
};

/// Each takes a verification of the whole suite.
const MOST_SINGLE_ROUNDS: usize = 4;

/// The new text, and how many strings and numbers were replaced.
pub fn readable_inputs(
    original: &Examined,
    symbols: &Symbols,
    mined: &[Mined],
) -> Result<(String, u64)> {
    let suite = original.check.suite;
    let passing = original.passing()?;
    let mut sites = inputs::sites(suite, &Scope::new(suite.source, symbols), mined);
    sites.retain(|site| {
        generated::is_generated(site.method, suite)
            && passing.contains(&original.check.full_name(site.method.name()))
    });
    let numbers = replacements::for_numbers(&sites, mined);
    let strings = replacements::for_strings(&sites, mined);
    let mut kept: Vec<_> = numbers.iter().collect();

    // All of a test's strings at once; where that fails, one more in each round.
    let mut trial: Vec<_> = strings.iter().collect();
    for round in 0..=MOST_SINGLE_ROUNDS {
        let Some(losers) = losers(original, &[&kept[..], &trial].concat())? else {
            break;
        };
        kept.extend(trial.iter().filter(|it| !losers.contains(&it.test)));
        let is_kept = |one: &Replacement| kept.iter().any(|it| std::ptr::eq(*it, one));
        let tests = strings
            .chunk_by(|a, b| a.test == b.test)
            .filter(|own| own.len() > 1);
        trial = tests
            .filter_map(|own| own.get(round))
            .filter(|it| !is_kept(it))
            .collect();
    }
    // Tests can lean on each other, so what each round kept is verified together.
    let is_sound = losers(original, &kept)?.is_some_and(|losers| losers.is_empty());
    let kept = if is_sound { kept } else { Vec::new() };
    Ok((
        replacements::apply(suite.source.text(), kept.iter().copied()),
        kept.len() as u64,
    ))
}

/// The tests that fail or lose something with these replacements. `None` if no test can be blamed
/// or cleared.
fn losers(original: &Examined, chosen: &[&Replacement]) -> Result<Option<HashSet<String>>> {
    if chosen.is_empty() {
        return Ok(Some(HashSet::new()));
    }
    let text = replacements::apply(original.check.suite.source.text(), chosen.iter().copied());
    let Ok(source) = Source::parse_valid(text) else {
        return Ok(None);
    };
    let suite = Suite::of(&source);
    let candidate = original.with_suite(&suite)?;
    let verification = verify::verify(original, Ok(&candidate))?;
    if verification.reason.is_some() && verification.verdict == Preservation::NotPreserved
        || verification.tests.is_empty()
    {
        return Ok(None);
    }
    // Only a test's own new form may answer for it.
    let lost = verification
        .tests
        .iter()
        .filter(|test| !test.losses.is_empty() || test.candidate.as_ref() != Some(&test.original));
    let unverified = verification
        .flaky
        .iter()
        .chain(verification.unchecked.iter().map(|it| &it.test))
        .cloned();
    let changed = |test: &String| chosen.iter().any(|it| it.test == *test);
    Ok(Some(
        lost.map(|test| test.original.clone())
            .chain(unverified.filter(changed))
            .collect(),
    ))
}
