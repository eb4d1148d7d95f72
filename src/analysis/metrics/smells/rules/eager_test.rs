//! Eager Test: a test that exercises several methods of the class has no single reason to fail.
//! tsDetect also counts repeated calls of one method, and like-named methods of other classes.

use rustc_hash::FxHashSet;

use super::{Finding, View};
use crate::{
    analysis::metrics::smells::production::Match,
    java::{Call, Node},
};

pub fn check(view: &View) -> Vec<Finding> {
    view.flag(|test| {
        let mut names = FxHashSet::default();
        let calls: Vec<_> = if view.as_tsdetect {
            view.tsdetect_calls(test, root_receiver)
                .into_iter()
                .filter(|(call, why)| names.insert(call.name()) || *why == Match::Signature)
                .map(|(call, _)| call)
                .collect()
        } else {
            view.production_calls(test)
                .into_iter()
                .filter(|call| names.insert(call.name()))
                .collect()
        };
        let is_eager = calls.len() > 1;
        calls
            .into_iter()
            .filter(move |_| is_eager)
            .map(|call| call.node)
    })
}

/// The `a` of `a.b().c()`.
fn root_receiver(call: Call<'_>) -> Option<Node<'_>> {
    std::iter::successors(call.receiver(), |receiver| {
        Call::from_node(*receiver)?.receiver()
    })
    .last()
}
