//! Compares two suites by their changed tests alone, on every class that those tests execute. An
//! unchanged test in unchanged surroundings has lost nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use indexmap::IndexMap;

use super::{Counterpart, Examined, Loss, Verification, evidence::Evidence};
use crate::java::symbols;

pub(super) fn compare(original: &Examined, candidate: &Examined) -> Result<Verification> {
    let mut twins = twins(original, candidate)?;
    let mut changed = original.passing()?;
    changed.retain(|test| !twins.contains_key(test));
    let observed = original.observe_coverage(&changed)?;
    let probes = observed.tests.values().flat_map(|test| &test.hits);
    let executed = BTreeSet::from_iter(probes.map(|probe| class_of(probe)));
    let executed = Vec::from_iter(executed);

    if original.may_lean_on_others(&observed)? {
        twins.clear();
    }
    let before = original.narrowed(&Vec::from_iter(twins.keys()), &executed)?;
    let after = candidate.narrowed(&Vec::from_iter(twins.values()), &executed)?;
    let counterpart = |(test, twin): (&String, &String)| Counterpart {
        original: original.check.short_name(test).to_owned(),
        candidate: Some(candidate.check.short_name(twin).to_owned()),
        losses: Vec::new(),
    };
    let unchanged = twins.iter().map(counterpart).collect();
    let mut verification = Evidence::gather(&before, &after)?.into_verification(unchanged)?;

    // What one test has lost, an unchanged test may still have, so it is not called the suite's loss.
    if verification.tests_preserved() < verification.tests.len()
        && let Some(suite) = &mut verification.suite
    {
        suite.losses.retain(|loss| loss.lost == Loss::OBSERVATION);
    }
    Ok(verification)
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

/// JaCoCo's probe `shop/Till$Drawer:3` lies in `shop.Till`.
fn class_of(probe: &str) -> String {
    let class = probe.split(':').next().unwrap_or(probe);
    symbols::top_level(class).replace('/', ".")
}
