//! Predictors that learn nothing: the most frequent assertions, and those of the most similar
//! tests.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::DiffOp;

use super::{
    Pair, Predictor,
    abstraction::{self, Abstraction, IDIOMS, Idioms},
    tokens::{self, Kind},
};
use crate::base::diff::Numbered;

/// A diff takes quadratic time.
const COMPARED_UNITS: usize = 200;

pub struct Frequency {
    targets: Vec<String>,
    /// Set if the targets are abstract, as those of the paper's baseline are.
    idioms: Option<Idioms>,
}

impl Frequency {
    pub fn learn(pairs: &[Pair], is_abstract: bool) -> Self {
        let idioms = is_abstract.then(|| abstraction::idioms(pairs, IDIOMS));
        let target = |pair: &Pair| match &idioms {
            Some(idioms) => Abstraction::new(idioms).hide_pair(pair).target,
            None => pair.target.clone(),
        };
        let all: Vec<_> = pairs.iter().map(target).collect();
        Self {
            targets: tokens::by_frequency(all.iter().map(String::as_str))
                .into_keys()
                .map(String::from)
                .collect(),
            idioms,
        }
    }
}

impl Predictor for Frequency {
    fn predict(&self, input: &str, count: usize) -> Result<Vec<String>> {
        let commonest = self.targets.iter().take(count);
        let Some(idioms) = &self.idioms else {
            return Ok(commonest.cloned().collect());
        };
        let mut abstraction = Abstraction::new(idioms);
        abstraction.hide(&input.split(' ').collect::<Vec<_>>());
        Ok(commonest
            .map(|target| abstraction.restore(target))
            .collect())
    }
}

/// Pairs, by the tokens of their inputs.
#[derive(Default)]
pub struct Memory<'a> {
    pub pairs: &'a [Pair],
    holders: FxHashMap<&'a str, Vec<u32>>,
    sizes: Vec<u32>,
}

impl<'a> Memory<'a> {
    pub fn new(pairs: &'a [Pair]) -> Self {
        let mut memory = Self {
            pairs,
            ..Self::default()
        };
        for (index, pair) in (0..).zip(pairs) {
            let tokens: FxHashSet<_> = pair.input.split(' ').collect();
            memory.sizes.push(tokens.len() as u32);
            tokens
                .into_iter()
                .for_each(|token| memory.holders.entry(token).or_default().push(index));
        }
        memory
    }

    /// The places of the pairs with the highest Jaccard similarity of their sets of tokens, and
    /// that similarity.
    pub fn nearest(&self, input: &str, count: usize) -> Vec<(usize, f32)> {
        let tokens = input.split(' ').collect::<FxHashSet<_>>();
        let mut shared = vec![0_u32; self.pairs.len()];
        for holders in tokens.iter().filter_map(|token| self.holders.get(token)) {
            holders
                .iter()
                .for_each(|&holder| shared[holder as usize] += 1);
        }
        let jaccard = |(shared, size): (&u32, &u32)| {
            *shared as f32 / (tokens.len() as u32 + size - shared) as f32
        };
        super::beam::best(
            shared
                .iter()
                .zip(&self.sizes)
                .map(jaccard)
                .enumerate()
                .collect(),
            count,
        )
    }
}

pub struct Retrieval<'a> {
    pub memory: Memory<'a>,
    pub adapts: bool,
}

impl Predictor for Retrieval<'_> {
    fn predict(&self, input: &str, count: usize) -> Result<Vec<String>> {
        let neighbours = self
            .memory
            .nearest(input, count)
            .into_iter()
            .map(|(at, _)| &self.memory.pairs[at]);
        Ok(neighbours
            .map(|pair| {
                if self.adapts {
                    adapt(pair, input)
                } else {
                    pair.target.clone()
                }
            })
            .collect())
    }
}

/// A neighbour's assertion, with its names and literals swapped for those that stand in their
/// places in this input.
pub fn adapt(neighbour: &Pair, input: &str) -> String {
    let old = tokens::units(&neighbour.input);
    let new = tokens::units(input);
    let before = tokens::window(&old, COMPARED_UNITS);
    let after = tokens::window(&new, COMPARED_UNITS);
    let mut swaps = FxHashMap::default();
    for change in Numbered::new(before.iter().copied(), after.iter().copied()).changes() {
        let theirs = before[change.old_range()].iter();
        let ours = after[change.new_range()].iter();
        let is_operand =
            |unit: &&&str| !matches!(tokens::kind(unit), Kind::Punctuation | Kind::Keyword);
        if matches!(change, DiffOp::Replace { .. } | DiffOp::Equal { .. }) {
            // From the end, where a declaration has its name. Later swaps win, being nearer to the
            // assertion.
            let facing = theirs
                .rev()
                .filter(is_operand)
                .zip(ours.rev().filter(is_operand));
            let alike = facing
                .filter(|(a, b)| tokens::kind(a).is_literal() == tokens::kind(b).is_literal());
            swaps.extend(
                alike
                    .filter(|(a, b)| a == b || !new.contains(a) || !old.contains(b))
                    .map(|(a, b)| (*a, *b)),
            );
        }
    }
    if let (Some(theirs), Some(ours)) = (
        old.get(tokens::landmarks(&old).1),
        new.get(tokens::landmarks(&new).1),
    ) {
        swaps.insert(theirs, ours);
    }
    let (head, arguments) = neighbour
        .target
        .split_at(neighbour.target.find(" (").map_or(0, |at| at + 1));
    let swapped = tokens::units(arguments)
        .into_iter()
        .map(|unit| swaps.get(unit).copied().unwrap_or(unit));
    head.to_owned() + &swapped.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(input: &str, target: &str) -> Pair {
        Pair {
            input: input.replace('_', tokens::PLACEHOLDER),
            target: target.into(),
        }
    }

    #[test]
    fn the_nearest_assertion_is_retrieved_and_adapted() {
        let pairs = [
            pair("t ( ) { int n = count ( ) ; _ ; }", "assertTrue ( n )"),
            pair(
                "t ( ) { a . setName ( \"x\" ) ; _ ; } getName ( ) { }",
                "assertEquals ( \"x\" , a . getName ( ) )",
            ),
        ];
        let input = pair("t ( ) { b . setCity ( \"y\" ) ; _ ; } getCity ( ) { }", "").input;
        let predict = |adapts| {
            Retrieval {
                memory: Memory::new(&pairs),
                adapts,
            }
            .predict(&input, 1)
            .unwrap()
        };
        assert_eq!(predict(false), [pairs[1].target.as_str()]);
        assert_eq!(predict(true), ["assertEquals ( \"y\" , b . getCity ( ) )"]);
    }
}
