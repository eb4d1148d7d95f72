//! Dependent Test: a test that calls another fails for the other's reasons too.
//! In tsDetect it can never fire.

use rustc_hash::FxHashSet;

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    if view.as_tsdetect {
        return Vec::new();
    }
    let tests: FxHashSet<_> = view
        .suite
        .tests
        .iter()
        .map(|test| (test.name(), test.parameter_count()))
        .collect();
    view.flag(|test| {
        let others = test
            .calls
            .iter()
            .filter(|call| call.is_on_this() && call.name() != test.method.name());
        others
            .filter(|call| tests.contains(&(call.name(), call.arguments().count())))
            .map(|call| call.node)
    })
}
