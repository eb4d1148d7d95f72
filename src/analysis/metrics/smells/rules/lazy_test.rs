//! Lazy Test: several tests exercise the same method of the class.
//! tsDetect reports each such call, where every other smell counts tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, View};
use crate::java::Call;

pub fn check(view: &View) -> Vec<Finding> {
    let calls_of = |test| {
        if view.as_tsdetect {
            view.tsdetect_calls(test, Call::receiver)
                .into_iter()
                .map(|(call, _)| call)
                .collect()
        } else {
            view.production_calls(test)
        }
    };
    let tests: Vec<(_, Vec<_>)> = view
        .tests
        .iter()
        .map(|test| (test.method, calls_of(test)))
        .collect();
    let mut callers = FxHashMap::<_, FxHashSet<_>>::default();
    for (test, calls) in &tests {
        // tsDetect tells tests apart by name alone.
        let caller = (test.name(), (!view.as_tsdetect).then(|| test.node.index()));
        for call in calls {
            callers.entry(call.name()).or_default().insert(caller);
        }
    }
    let mut findings = Vec::new();
    for (test, calls) in &tests {
        let shared = calls
            .iter()
            .filter(|call| callers[call.name()].len() > 1)
            .map(|call| call.node);
        if view.as_tsdetect {
            findings.extend(shared.filter_map(|call| Finding::of(test.name(), [call])))
        } else {
            findings.extend(Finding::of(test.name(), shared))
        }
    }
    findings
}
