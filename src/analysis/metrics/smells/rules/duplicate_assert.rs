//! Duplicate Assert: the same check, or the same message, twice in one test.
//! tsDetect takes the expected value before a tolerance for a message.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::{
    java::Node,
    java::assertion::{Assertion, Shape},
};

pub fn check(view: &View) -> Vec<Finding> {
    let words = |node| Node::tokens(node).map(Node::text).collect::<Vec<_>>();
    let is_seen = |assertion: &&Assertion| !view.as_tsdetect || assertion.shape != Shape::Throws;
    view.flag(|test| {
        let mut checks = FxHashSet::default();
        let mut messages = FxHashSet::default();
        test.assertions
            .iter()
            .filter(is_seen)
            .filter_map(move |assertion| {
                // With both a message and a tolerance, tsDetect sees no message.
                let has_tolerance = assertion.operands.len() != assertion.shape.operand_count();
                let message = if view.as_tsdetect && has_tolerance {
                    None
                } else {
                    assertion.message
                };
                let call = assertion.call.node;
                // `assertThat(a)` says nothing without the calls that follow it.
                let chain = std::iter::successors(Some(call), |link| {
                    if !view.as_tsdetect && link.role() == "object" {
                        link.parent()
                    } else {
                        None
                    }
                });
                let is_new = checks.insert(words(chain.last()?))
                    & message.is_none_or(|message| messages.insert(words(message)));
                (!is_new).then_some(call)
            })
    })
}
