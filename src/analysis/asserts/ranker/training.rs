//! Teaches the ranker each next piece of each assertion, with AdaGrad.

use std::borrow::Cow;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    LONGEST_TARGET,
    test_context::{self, Neighbour, TestContext},
    weights::{self, Feature, Step, Vector, WIDTH, Weights},
};
use crate::{
    analysis::asserts::{Model, Pair, baselines::Memory, saved::Saved, tokens},
    base::terminal,
};

const PASSES: usize = 6;
const RATE: f32 = 0.05;
const COMMON_PIECES: usize = 200;
/// A feature is learned if so many pairs have it.
const LEAST_PAIRS: usize = 10;
const DROPOUT: f32 = 0.15;
/// So that it also works for a user who has no similar tests, or no sources.
const SHARE_WITHOUT_NEIGHBOURS: f32 = 0.25;
const SHARE_WITHOUT_FOCAL_BODY: f32 = 0.2;
/// Pairs whose gradients are computed at once. The result does not depend on the number of cores.
const BATCH: usize = 16;
/// An offer that is this close to its right probability teaches nothing.
const NEGLIGIBLE: f32 = 0.002;

type Gradients = FxHashMap<usize, Vector>;

pub fn train(pairs: &[Pair], seed: u64) -> Result<Saved> {
    let memory = Memory::new(pairs);
    let bar = terminal::counter("training the ranker", (PASSES + 2) * pairs.len());
    let find = |(at, pair): (usize, &Pair)| {
        (
            bar.inc(1),
            super::neighbours(&memory, &pair.input, Some(at)),
        )
            .1
    };
    let neighbours: Vec<_> = pairs.par_iter().enumerate().map(find).collect();
    let common = common_pieces(pairs);
    let mut random = fastrand::Rng::with_seed(seed);
    let mut weights = random_weights(pairs, &neighbours, &common, &mut random);
    bar.inc(pairs.len() as u64);
    let mut squares = vec![[0.1; WIDTH]; weights.rows.len()];
    let mut order = Vec::from_iter(0..pairs.len());
    for pass in 0..PASSES {
        random.shuffle(&mut order);
        let rate = RATE * (1.0 - pass as f32 / PASSES as f32);
        for batch in order.chunks(BATCH) {
            let seeded: Vec<_> = batch.iter().map(|&at| (at, random.fork())).collect();
            let of = |(at, random): (usize, _)| {
                gradients(&weights, &pairs[at], &neighbours[at], &common, random)
            };
            for (place, gradient) in seeded
                .into_par_iter()
                .map(of)
                .collect::<Vec<_>>()
                .into_iter()
                .flatten()
            {
                for ((weight, square), slope) in weights.rows[place]
                    .iter_mut()
                    .zip(&mut squares[place])
                    .zip(gradient)
                {
                    *square += slope * slope;
                    *weight -= rate * slope / square.sqrt();
                }
            }
            bar.inc(batch.len() as u64);
        }
    }
    drop(bar);
    Ok(Saved::new(Model::Ranker, &common, weights.tensors()?))
}

/// The pieces that assertions have most often where their tests do not.
fn common_pieces(pairs: &[Pair]) -> Vec<String> {
    let foreign = pairs.iter().flat_map(|pair| {
        let own: FxHashSet<_> = tokens::units(&pair.input).into_iter().collect();
        test_context::pieces_of(&pair.target)
            .into_iter()
            .filter(move |piece| !own.contains(piece))
    });
    tokens::by_frequency(foreign)
        .into_keys()
        .take(COMMON_PIECES)
        .map(String::from)
        .collect()
}

fn random_weights(
    pairs: &[Pair],
    neighbours: &[Vec<Neighbour>],
    common: &[String],
    random: &mut fastrand::Rng,
) -> Weights {
    // What describes only pieces that are never chosen is not worth its bytes.
    let features_of = |(pair, neighbours): (&Pair, &Vec<Neighbour>)| {
        let mut features = FxHashSet::default();
        for neighbours in [&neighbours[..], &[]] {
            let test_context = TestContext::new(&pair.input, neighbours, common);
            for (step, right) in steps(&test_context, pair) {
                features.extend(
                    test_context.pieces[step.offered[right]]
                        .features
                        .iter()
                        .chain(&step.features),
                );
                features.extend(step.hints.iter().map(|(_, feature)| feature));
            }
        }
        Vec::from_iter(features)
    };
    let mut all: Vec<Feature> = pairs
        .par_iter()
        .zip(neighbours)
        .flat_map_iter(features_of)
        .collect();
    all.sort_unstable();
    let least = LEAST_PAIRS.min(1 + pairs.len() / 200);
    let frequent = all
        .chunk_by(|a, b| a == b)
        .filter(|same| same.len() >= least);
    let places: FxHashMap<_, _> = frequent.map(|same| same[0]).zip(0..).collect();
    let rows = (0..places.len())
        .map(|_| std::array::from_fn(|_| 0.06 * (random.f32() - 0.5)))
        .collect();
    Weights { places, rows }
}

/// Each with the place of the right offer, for as long as that is among them.
fn steps(test_context: &TestContext, pair: &Pair) -> Vec<(Step, usize)> {
    let ids = test_context.ids_of(&pair.target);
    let step = |at: usize| {
        let step = test_context.step(&ids[..at]);
        step.offered
            .binary_search(&ids[at])
            .ok()
            .map(|right| (step, right))
    };
    (0..ids.len().min(LONGEST_TARGET)).map_while(step).collect()
}

fn gradients(
    weights: &Weights,
    pair: &Pair,
    neighbours: &[Neighbour],
    common: &[String],
    mut random: fastrand::Rng,
) -> Gradients {
    let input = if random.f32() < SHARE_WITHOUT_FOCAL_BODY {
        without_focal_body(&pair.input)
    } else {
        (&pair.input).into()
    };
    let mut test_context = TestContext::new(
        &input,
        if random.f32() < SHARE_WITHOUT_NEIGHBOURS {
            &[]
        } else {
            neighbours
        },
        common,
    );
    let mut all_steps = steps(&test_context, pair);
    // A feature is hidden from all pieces or from none, so that a piece is not told apart by
    // chance.
    let salt = random.u32(..);
    let is_shown = |feature: &Feature| {
        (feature ^ salt).wrapping_mul(0x9e37_79b1) as f32 >= DROPOUT * u32::MAX as f32
    };
    test_context
        .pieces
        .iter_mut()
        .for_each(|piece| piece.features.retain(is_shown));
    let pieces: Vec<_> = test_context
        .pieces
        .iter()
        .map(|piece| weights.sum(&piece.features))
        .collect();
    let mut gradients = Gradients::default();
    let mut by_piece = Gradients::default();
    let mut blame = |feature: &Feature, gradient: &Vector| {
        if let Some(&place) = weights.places.get(feature) {
            weights::add(gradients.entry(place).or_insert([0.0; WIDTH]), gradient);
        }
    };
    for (step, right) in &mut all_steps {
        step.features.retain(is_shown);
        step.hints.retain(|(_, feature)| is_shown(feature));
        let state = weights.sum(&step.features);
        let offers = weights.offers(step, &pieces);
        let mut by_state = [0.0; WIDTH];
        for (at, log_odds) in weights::log_odds(&offers, &state).into_iter().enumerate() {
            let error = log_odds.exp() - f32::from(at == *right);
            if error.abs() > NEGLIGIBLE {
                let by_offer = weights::gradient(&offers[at], &state, error);
                weights::add(
                    &mut by_state,
                    &weights::gradient(&state, &offers[at], error),
                );
                weights::add(
                    by_piece.entry(step.offered[at]).or_insert([0.0; WIDTH]),
                    &by_offer,
                );
                step.hints
                    .iter()
                    .filter(|(offer, _)| *offer == at)
                    .for_each(|(_, feature)| blame(feature, &by_offer));
            }
        }
        step.features
            .iter()
            .for_each(|feature| blame(feature, &by_state));
    }
    for (piece, gradient) in by_piece {
        test_context.pieces[piece]
            .features
            .iter()
            .for_each(|feature| blame(feature, &gradient));
    }
    gradients
}

fn without_focal_body(input: &str) -> Cow<'_, str> {
    let all: Vec<_> = input.split(' ').collect();
    let focal = tokens::landmarks(&all).1;
    let body = all[focal..].iter().position(|token| *token == "{");
    body.map_or(input.into(), |body| {
        (all[..=focal + body].join(" ") + " }").into()
    })
}
