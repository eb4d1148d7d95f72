//! Empty Test: a test with no statement passes whatever the code does.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    view.flag_whole(|test| {
        test.method.body().is_some() && test.method.statements().next().is_none()
    })
}
