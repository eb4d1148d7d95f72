//! Assertion Roulette: among several assertions, one without a message is hard to place when it
//! fails.
//! tsDetect takes a tolerance for a message, and does not know `assertNotEquals`.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    view.flag(|test| {
        let unexplained = test
            .assertions
            .iter()
            .filter(|assertion| assertion.message.is_none());
        if test.assertions.len() > 1 {
            unexplained.map(|assertion| assertion.call.node).collect()
        } else {
            Vec::new()
        }
    })
}
