//! Conditional Test Logic: a branch or loop may skip the very assertion that the test is for.
//! tsDetect misses `do`.

use super::{Finding, View};

const KINDS: &[&str] = &[
    "if_statement",
    "switch_expression",
    "ternary_expression",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "do_statement",
];

pub fn check(view: &View) -> Vec<Finding> {
    view.flag(|test| {
        test.of_kinds(KINDS)
            .filter(|node| !(view.as_tsdetect && node.kind() == "do_statement"))
    })
}
