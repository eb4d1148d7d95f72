//! CodeBLEU's third part: the share of the reference's subtrees that occur anywhere in the
//! candidate.
//!
//! Subtrees are equal when their S-expressions are: kinds and fields of named nodes, and no text.
//! We compare 64-bit hashes of them, built from the leaves up.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::java::{Node, Source};

pub(super) fn score(reference: &Source, candidate: &Source) -> f64 {
    let wanted = subtrees(reference);
    let offered = subtrees(candidate).into_iter().collect::<FxHashSet<_>>();
    wanted
        .iter()
        .filter(|subtree| offered.contains(subtree))
        .count() as f64
        / wanted.len() as f64
}

fn subtrees(source: &Source) -> Vec<u64> {
    let mut subtrees = Vec::new();
    let root = hash(source.root(), &mut subtrees);
    subtrees.extend(source.root().is_leaf().then_some(root));
    subtrees
}

fn hash(node: Node, subtrees: &mut Vec<u64>) -> u64 {
    // An S-expression spells out a missing token and an unexpected character.
    let unexpected = (node.is_leaf() && node.kind() == "ERROR").then(|| node.text().chars().next());
    let mut state = FxBuildHasher.hash_one((node.kind(), node.is_missing(), unexpected));
    for child in node.children() {
        if child.is_named() || child.is_missing() {
            state = mix(
                mix(state, FxBuildHasher.hash_one(child.role())),
                hash(child, subtrees),
            );
        }
    }
    subtrees.extend((!node.is_leaf()).then_some(state));
    state
}

/// The finaliser of SplitMix64: the fast hasher alone is too linear to nest.
fn mix(state: u64, value: u64) -> u64 {
    let mut mixed = state
        .rotate_left(23)
        .wrapping_add(value)
        .wrapping_add(0x9E37_79B9_7F4A_7C15);
    mixed = (mixed ^ mixed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}
