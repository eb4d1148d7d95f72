//! Our own model. It writes an assertion piece by piece, and at each step ranks the pieces on
//! offer: the test's variables, calls and literals, the pieces of similar tests' adapted
//! assertions, and a few hundred common ones.
//!
//! It sees a piece by its part in the test (declared last, never used, passed to a setter), so
//! little data will do.

mod features;
mod outline;
mod test_context;
mod training;
mod weights;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub use self::training::train;
use self::{
    test_context::{Neighbour, TestContext},
    weights::{Vector, Weights},
};
use super::{
    Predictor,
    baselines::{self, Memory},
    beam::{self, Hypothesis},
    saved::Saved,
};

pub const SHIPPED: &[u8] = include_bytes!("ranker/shipped.safetensors");
const NEIGHBOURS: usize = 8;
const LONGEST_TARGET: usize = 40;
/// It searches this widely even for one answer, which takes little time.
const NARROWEST_BEAM: usize = 5;

pub struct Ranker<'a> {
    weights: Weights,
    /// The pieces that are on offer for every test.
    common: Vec<String>,
    memory: Memory<'a>,
}

impl<'a> Ranker<'a> {
    pub fn load(saved: &Saved, memory: Memory<'a>) -> Result<Self> {
        Ok(Self {
            weights: Weights::load(saved)?,
            common: saved.about()?,
            memory,
        })
    }
}

impl Predictor for Ranker<'_> {
    fn predict(&self, input: &str, count: usize) -> Result<Vec<String>> {
        let neighbours = neighbours(&self.memory, input, None);
        let test_context = TestContext::new(input, &neighbours, &self.common);
        let pieces: Vec<Vector> = test_context
            .pieces
            .iter()
            .map(|piece| self.weights.sum(&piece.features))
            .collect();
        let next = |one: &Hypothesis| {
            let step = test_context.step(&one.choices);
            let state = self.weights.sum(&step.features);
            let offers = self.weights.offers(&step, &pieces);
            step.offered
                .into_iter()
                .zip(weights::log_odds(&offers, &state))
                .collect()
        };
        let next = |open: &[Hypothesis]| Ok(open.iter().map(next).collect());
        let found = beam::search(count.max(NARROWEST_BEAM), LONGEST_TARGET, next, |ids| {
            test_context.is_whole(ids)
        })?;
        let mut seen = FxHashSet::default();
        let texts = found.into_iter().map(|one| test_context.text(&one.choices));
        Ok(texts
            .filter(|text| seen.insert(text.clone()))
            .take(count)
            .collect())
    }
}

/// A pair that is being learned must not find itself.
fn neighbours(memory: &Memory, input: &str, own_place: Option<usize>) -> Vec<Neighbour> {
    let others = memory
        .nearest(input, NEIGHBOURS + 1)
        .into_iter()
        .filter(|(at, _)| Some(*at) != own_place);
    let neighbour = |(at, similarity): (usize, f32)| Neighbour {
        similarity,
        original: memory.pairs[at].target.clone(),
        adapted: baselines::adapt(&memory.pairs[at], input),
    };
    others.take(NEIGHBOURS).map(neighbour).collect()
}
