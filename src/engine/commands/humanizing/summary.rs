//! The line that `humanize` prints for each suite.

use crate::{
    analysis::verify::Proof,
    methods::humanize::{Humanized, Humanizer, Restored},
};

pub fn of(humanized: &Humanized, humanizer: &Humanizer, has_class_path: bool) -> String {
    let tests = humanized.names.len();
    let mut parts = vec![match humanized.generated + humanized.restructured {
        0 if humanizer.style.all_tests => "no rule applies to its tests".to_owned(),
        0 => "it has no generated test, so it is unchanged".to_owned(),
        rewritten => format!("{rewritten} of {tests} tests rewritten"),
    }];
    parts.extend(proof(humanized));
    if !humanized.rolled_back.is_empty() {
        parts.push(format!(
            "edits rolled back in {}",
            humanized.rolled_back.join(", ")
        ));
    }
    if let Some(second) = humanized.files.companions.suites.last() {
        let moved = tests as u64 - humanized.plain_tests;
        parts.push(format!(
            "{moved} of them need EvoSuite's runner and are in {}",
            second.name
        ));
    }
    if has_class_path {
        parts.extend(humanized.shortfall.clone());
    }
    if humanizer.contexts.is_some() {
        parts.push(format!(
            "{} inputs made readable",
            humanized.inputs_replaced
        ));
    }
    if let Some(refusals) = humanized.refusals {
        parts.push(format!(
            "{} of the model's {} wordings were refused",
            refusals.refused, refusals.asked
        ));
    }
    parts.join("; ")
}

pub fn of_restored(restored: &Restored) -> String {
    let humanized = &restored.humanized;
    let mut parts = vec![format!(
        "{} of the rewrite's {} tests kept, and {} of the original's brought back",
        restored.kept,
        restored.offered,
        humanized.rolled_back.len()
    )];
    parts.extend(proof(humanized));
    parts.extend(humanized.shortfall.clone());
    parts.join("; ")
}

fn proof(humanized: &Humanized) -> Option<String> {
    let how = match humanized.proof? {
        Proof::SameBytecode => "the bytecode is the same but for names",
        _ => "each passing test keeps its lines, branches, kills and checks",
    };
    Some(format!("verified: {how}"))
}
