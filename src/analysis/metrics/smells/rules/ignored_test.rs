//! Ignored Test: a test that is switched off still has to be read, and protects nothing.
//! tsDetect misses `@Disabled`, and flags every method named `test…` that is not public, as JUnit
//! 5's are.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::{
    analysis::metrics::smells::view::{DISABLING, is_named_like_a_test},
    java::{Method, Node},
};

pub fn check(view: &View) -> Vec<Finding> {
    let is_off = |node: &Node| {
        node.annotation(if view.as_tsdetect {
            &["Ignore"]
        } else {
            DISABLING
        })
        .is_some()
    };
    let tests: FxHashSet<_> = view
        .suite
        .tests
        .iter()
        .map(|test| test.node.index())
        .collect();
    let is_ignored = |method: &Method| {
        let is_hidden = is_named_like_a_test(*method) && !method.node.has_modifier("public");
        match (view.as_tsdetect, tests.contains(&method.node.index())) {
            (true, _) => {
                is_hidden || is_off(&method.node) && method.node.annotation(&["Test"]).is_some()
            }
            (false, true) => is_off(&method.node),
            // JUnit 3 skips a test that is not public.
            (false, false) => {
                is_hidden && method.parameter_count() == 0 && extends_test_case(*method)
            }
        }
    };
    let methods = view
        .suite
        .source
        .outermost_methods()
        .filter(|method| method.node.kind() == "method_declaration")
        .filter(is_ignored);
    view.classes()
        .filter(is_off)
        .chain(methods.map(|method| method.node))
        .filter_map(Finding::at_name)
        .collect()
}

fn extends_test_case(method: Method) -> bool {
    method
        .owner()
        .and_then(|class| class.field("superclass"))
        .is_some_and(|name| name.text().ends_with("TestCase"))
}
