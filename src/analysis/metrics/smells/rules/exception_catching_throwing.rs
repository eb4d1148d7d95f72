//! Exception Catching Throwing: a test that handles exceptions itself hides what JUnit would
//! report.
//! tsDetect also counts a `throws` clause, which is how a test leaves them to JUnit.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    view.flag(|test| {
        let clause = test
            .method
            .node
            .children()
            .filter(|child| view.as_tsdetect && child.kind() == "throws");
        test.of_kinds(&["catch_clause", "throw_statement"])
            .chain(clause)
    })
}
