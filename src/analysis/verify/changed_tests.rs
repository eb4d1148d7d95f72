//! Compares two suites by their changed tests alone, on every class that those tests execute. An
//! unchanged test in unchanged surroundings has lost nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    Counterpart, Loss, Preservation, Proof, Verification, evidence::Evidence, steadiness, unchecked,
};
use crate::{
    analysis::{mutation::Baseline, suite::Examined},
    java::symbols,
};

/// The verdict `preserved`, if most tests are unchanged and the others have lost nothing.
pub(super) fn prove(original: &Examined, candidate: &Examined) -> Result<Option<Verification>> {
    let twins = twins(original, candidate)?;
    if twins.len() * 2 <= original.passing()?.len() {
        return Ok(None);
    }
    let verification = compare_all_but(twins, original, candidate)?;
    Ok((verification.verdict == Preservation::Preserved).then_some(verification))
}

pub(super) fn compare(original: &Examined, candidate: &Examined) -> Result<Verification> {
    compare_all_but(twins(original, candidate)?, original, candidate)
}

fn compare_all_but(
    mut twins: IndexMap<String, String>,
    original: &Examined,
    candidate: &Examined,
) -> Result<Verification> {
    let mut changed = original.passing()?;
    changed.retain(|test| !twins.contains_key(test));
    if changed.is_empty()
        && !may_affect_others(original, candidate, &twins)?
        && let Some(verification) = of_additions(&twins, original, candidate)?
    {
        return Ok(verification);
    }
    if original.check.starts_an_application() {
        let before = original.only_watched(&Vec::from_iter(twins.keys()))?;
        let after = candidate.only_watched(&Vec::from_iter(twins.values()))?;
        return compare_views(&before, &after, counterparts(&twins, original, candidate));
    }
    let observed = original.observe_coverage(&changed)?;
    let target = original.check.target;
    let mutated = if target.whole_project.is_empty() {
        vec![target.class.clone()]
    } else {
        executed_classes(&observed)
    };

    if may_affect_others(original, candidate, &twins)? || original.may_lean_on_others(&observed)? {
        twins.clear();
    }
    let before = original.narrowed(&Vec::from_iter(twins.keys()), &mutated)?;
    let after = candidate.narrowed(&Vec::from_iter(twins.values()), &mutated)?;
    compare_views(&before, &after, counterparts(&twins, original, candidate))
}

fn compare_views(
    before: &Examined,
    after: &Examined,
    unchanged: Vec<Counterpart>,
) -> Result<Verification> {
    let mut verification = Evidence::gather(before, after)?.into_verification(unchanged)?;

    let has_weakened_test = verification.tests_preserved() < verification.tests.len();
    if let Some(suite) = &mut verification.suite {
        suite.original = None;
        suite.candidate = None;
        // What one test has lost, an unchanged test may still have, so it is not called the suite's loss.
        if has_weakened_test {
            suite.losses.retain(|loss| loss.lost == Loss::OBSERVATION);
        }
    }
    Ok(verification)
}

/// Where every passing test is as it was, the added ones need only pass. `None` if the old ones then
/// cover less.
fn of_additions(
    twins: &IndexMap<String, String>,
    original: &Examined,
    candidate: &Examined,
) -> Result<Option<Verification>> {
    let suites = (original, candidate);
    if !steadiness::lost_in_order(suites, &BTreeSet::new())?.is_empty() {
        return Ok(None);
    }
    let mut added = candidate.tests()?;
    added.retain(|test| !twins.values().any(|twin| twin == test));
    let left_out = unchecked::find(suites, |test| twins.contains_key(test), added.clone())?;
    added.retain(|test| !left_out.successors.contains(test));
    let verification = Verification {
        proof: Some(Proof::SameBytecode),
        tests: counterparts(twins, original, candidate),
        unchecked: left_out.unchecked,
        new_failures: unchecked::failures(candidate, &added, |_| false)?,
        ..Verification::default()
    };
    Ok(Some(verification.judged()))
}

fn counterparts(
    twins: &IndexMap<String, String>,
    original: &Examined,
    candidate: &Examined,
) -> Vec<Counterpart> {
    let counterpart = |(test, twin): (&String, &String)| Counterpart {
        original: original.check.short_name(test).to_owned(),
        candidate: Some(candidate.check.short_name(twin).to_owned()),
        losses: Vec::new(),
    };
    twins.iter().map(counterpart).collect()
}

/// Whether a test that the candidate adds, edits or renames shares static state with the others. A
/// new name can move it to another place in their order.
fn may_affect_others(
    original: &Examined,
    candidate: &Examined,
    twins: &IndexMap<String, String>,
) -> Result<bool> {
    let fingerprint = candidate.fingerprint()?;
    let is_untouched = |test: &str| {
        let name = candidate.check.short_name(test);
        let twin = twins.get(&original.check.full_name(name));
        twin.is_some_and(|twin| twin == test)
    };
    let shares_state = |test: &String| !is_untouched(test) && fingerprint.may_share_state(test);
    Ok(fingerprint.is_coupled && candidate.passing()?.iter().any(shares_state))
}

/// For each passing test of the original that the candidate has unchanged, its copy there.
fn twins(original: &Examined, candidate: &Examined) -> Result<IndexMap<String, String>> {
    let mut unpaired = candidate.passing()?;
    let mut twins = IndexMap::new();
    for test in original.passing()? {
        if let Some(twin) = original.twin_among(&test, candidate, &unpaired)?.cloned() {
            unpaired.retain(|other| *other != twin);
            twins.insert(test, twin);
        }
    }
    Ok(twins)
}

pub(super) fn executed_classes(coverage: &Baseline) -> Vec<String> {
    let probes = coverage.tests.values().flat_map(|test| &test.hits.probes);
    Vec::from_iter(BTreeSet::from_iter(probes.map(|probe| class_of(probe))))
}

/// JaCoCo's probe `shop/Till$Drawer:3` lies in `shop.Till`.
fn class_of(probe: &str) -> String {
    let class = probe.split(':').next().unwrap_or(probe);
    symbols::top_level(class).replace('/', ".")
}
