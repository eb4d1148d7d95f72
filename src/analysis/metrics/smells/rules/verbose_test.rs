//! Verbose Test: a very long test is hard to follow.
//! In tsDetect it can never fire.

use super::{Finding, View};

const TOO_MANY_STATEMENTS: usize = 123;

pub fn check(view: &View) -> Vec<Finding> {
    view.flag_whole(|test| {
        !view.as_tsdetect && test.method.statements().count() >= TOO_MANY_STATEMENTS
    })
}
