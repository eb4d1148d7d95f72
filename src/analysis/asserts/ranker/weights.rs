//! The ranker's network: a vector for each feature, and a score from the sums for a piece and for
//! the step.
//!
//! The first part of the sums is added and goes through a ReLU; the rest is multiplied.

use std::hash::{Hash, Hasher};

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use rustc_hash::FxHashMap;

use crate::analysis::asserts::saved::{Saved, Tensors};

const ADDED: usize = 32;
pub const WIDTH: usize = 64;
/// Half of the ReLUs count for a piece, and half against it.
const SIGNS: [f32; 8] = [0.5, -0.5, 0.5, -0.5, 0.5, -0.5, 0.5, -0.5];
/// A weight is saved as a byte, in steps of this size.
const QUANTUM: f32 = 1.0 / 96.0;

pub type Vector = [f32; WIDTH];
/// A hash of a fact about a piece or a step.
pub type Feature = u32;

#[derive(Default)]
pub struct Weights {
    pub places: FxHashMap<Feature, usize>,
    pub rows: Vec<Vector>,
}

/// FNV-1a, which no library's release can change under saved weights.
struct Fnv(u32);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
    }

    fn write_usize(&mut self, number: usize) {
        self.write(&(number as u16).to_le_bytes());
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}

pub fn feature(fact: impl Hash) -> Feature {
    let mut hasher = Fnv(0x811c_9dc5);
    fact.hash(&mut hasher);
    hasher.0
}

impl Weights {
    pub fn load(saved: &Saved) -> Result<Self> {
        let features = saved.tensor("clues")?.to_vec1::<u32>()?;
        let bytes = saved.tensor("rows")?.flatten_all()?.to_vec1::<u8>()?;
        ensure!(
            bytes.len() == features.len() * WIDTH,
            "the model's weights do not fit its features"
        );
        let rows = bytes
            .as_chunks()
            .0
            .iter()
            .map(|row: &[u8; WIDTH]| row.map(|byte| f32::from(byte as i8) * QUANTUM));
        Ok(Self {
            places: features.into_iter().zip(0..).collect(),
            rows: rows.collect(),
        })
    }

    pub fn tensors(&self) -> Result<Tensors> {
        let mut features: Vec<_> = self.places.keys().copied().collect();
        features.sort_unstable();
        let bytes = features
            .iter()
            .flat_map(|feature| self.rows[self.places[feature]])
            .map(|it| (it / QUANTUM).round() as i8 as u8);
        let rows = Tensor::from_vec(bytes.collect(), (features.len(), WIDTH), &Device::Cpu)?;
        Ok([
            ("clues".into(), Tensor::new(features, &Device::Cpu)?),
            ("rows".into(), rows),
        ]
        .into())
    }

    /// A feature that was never learned adds nothing.
    pub fn sum(&self, features: &[Feature]) -> Vector {
        let mut sum = [0.0; WIDTH];
        features
            .iter()
            .filter_map(|feature| self.places.get(feature))
            .for_each(|&place| add(&mut sum, &self.rows[place]));
        sum
    }

    /// The sum for each piece on offer, with the features that it has at this step alone.
    pub fn offers(&self, step: &Step, pieces: &[Vector]) -> Vec<Vector> {
        let mut offers: Vec<_> = step.offered.iter().map(|&piece| pieces[piece]).collect();
        for (offer, feature) in &step.hints {
            self.places
                .get(feature)
                .into_iter()
                .for_each(|&place| add(&mut offers[*offer], &self.rows[place]));
        }
        offers
    }
}

/// One choice in writing an assertion, which the weights score.
pub struct Step {
    /// The pieces that may come next, in rising order.
    pub offered: Vec<usize>,
    /// About the test and the assertion so far.
    pub features: Vec<Feature>,
    /// About single offers, by their places in `offered`.
    pub hints: Vec<(usize, Feature)>,
}

pub fn add(sum: &mut Vector, more: &Vector) {
    sum.iter_mut()
        .zip(more)
        .for_each(|(sum, more)| *sum += more);
}

pub fn log_odds(offers: &[Vector], state: &Vector) -> Vec<f32> {
    let scores: Vec<_> = offers.iter().map(|offer| score(offer, state)).collect();
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    let total = most
        + scores
            .iter()
            .map(|score| (score - most).exp())
            .sum::<f32>()
            .ln();
    scores.into_iter().map(|score| score - total).collect()
}

/// In eight lanes, so that the compiler may use vector instructions.
fn score(offer: &Vector, state: &Vector) -> f32 {
    let mut lanes = [0.0; 8];
    for (chunk, (offer, state)) in offer
        .as_chunks::<8>()
        .0
        .iter()
        .zip(state.as_chunks::<8>().0)
        .enumerate()
    {
        for at in 0..8 {
            lanes[at] += if chunk < ADDED / 8 {
                SIGNS[at] * (offer[at] + state[at]).max(0.0)
            } else {
                offer[at] * state[at]
            };
        }
    }
    lanes.iter().sum()
}

/// The gradient of `factor` times the score, by the offer. The score is symmetric, so swapping
/// gives that by the state.
pub fn gradient(offer: &Vector, state: &Vector, factor: f32) -> Vector {
    std::array::from_fn(|at| {
        factor
            * if at < ADDED {
                SIGNS[at % 8] * f32::from(offer[at] + state[at] > 0.0)
            } else {
                state[at]
            }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_score() {
        let mut random = fastrand::Rng::with_seed(1);
        let [offer, state]: [Vector; 2] =
            [(); 2].map(|()| std::array::from_fn(|_| random.f32() - 0.5));
        for (at, slope) in gradient(&offer, &state, 1.0).into_iter().enumerate() {
            let mut moved = offer;
            moved[at] += 0.001;
            assert!(
                (1000.0 * (score(&moved, &state) - score(&offer, &state)) - slope).abs() < 0.01,
                "{at}"
            );
        }
    }
}
