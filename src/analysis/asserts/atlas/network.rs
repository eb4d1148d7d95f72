//! ATLAS's network: a bidirectional LSTM encoder, and a two-layer LSTM decoder whose second layer
//! is fed by attention.

use candle_core::{D, DType, Device, Result, Tensor};
use candle_nn::ops::{sigmoid, softmax};

use super::Sizes;

pub const NAMES: [&str; 7] = [
    "embedding",
    "encoder",
    "decoder_1",
    "attention",
    "decoder_2",
    "output",
    "gate",
];

/// The weights, in the order of [`NAMES`]. The last row of each matrix of a layer is its bias.
pub struct Network(pub [Tensor; 7]);

#[derive(Clone)]
pub struct State {
    hidden: Tensor,
    cell: Tensor,
}

/// What the decoder makes of each position of the targets.
pub struct Decoded {
    pub features: Tensor,
    /// Over the positions of the input.
    pub attention: Tensor,
    pub states: [State; 2],
}

impl Network {
    pub fn shapes(sizes: &Sizes, words: usize) -> [Vec<usize>; 7] {
        let embedding = sizes.embedding;
        let half = sizes.hidden;
        let whole = 2 * sizes.hidden;
        [
            vec![words, embedding],
            vec![2, embedding + half + 1, 4 * half],
            vec![embedding + whole + 1, 4 * whole],
            vec![whole, whole],
            vec![3 * whole + 1, 4 * whole],
            vec![2 * whole + 1, words],
            vec![2 * whole + 1, 1],
        ]
    }

    /// Drawn here, since candle's generator takes no seed on a CPU.
    pub fn random(
        sizes: &Sizes,
        words: usize,
        random: &mut fastrand::Rng,
        device: &Device,
    ) -> Result<Vec<Tensor>> {
        let draw = |(at, shape): (usize, Vec<usize>)| {
            let bound = if at == 0 {
                1.0
            } else {
                (2.0 / shape[shape.len() - 2] as f32).sqrt()
            };
            let values = (0..shape.iter().product())
                .map(|_| bound * (2.0 * random.f32() - 1.0))
                .collect();
            Tensor::from_vec(values, shape, device)
        };
        Self::shapes(sizes, words)
            .into_iter()
            .enumerate()
            .map(draw)
            .collect()
    }

    /// From ids by row and position: a state for each position, and the decoder's first states.
    pub fn encode(&self, ids: &Tensor) -> Result<(Tensor, [State; 2])> {
        let weights = &self.0[1];
        let (rows, length) = ids.dims2()?;
        let by_position = ids.t()?.contiguous()?;
        let zeros = (2, rows, weights.dim(2)? / 4);
        let zeros = Tensor::zeros(zeros, DType::F32, ids.device())?;
        let mut state = State {
            hidden: zeros.clone(),
            cell: zeros,
        };
        let mut forward = vec![];
        let mut backward = vec![];
        for at in 0..length {
            let both = Tensor::cat(
                &[by_position.get(at)?, by_position.get(length - 1 - at)?],
                0,
            )?;
            state = state.step(
                &self.0[0].embedding(&both)?.reshape((2, rows, ()))?,
                weights,
            )?;
            forward.push(state.hidden.get(0)?);
            backward.push(state.hidden.get(1)?);
        }
        backward.reverse();
        let states = Tensor::cat(
            &[Tensor::stack(&forward, 1)?, Tensor::stack(&backward, 1)?],
            2,
        )?;
        let joined = |both: &Tensor| Tensor::cat(&[both.get(0)?, both.get(1)?], 1);
        let last = State {
            hidden: joined(&state.hidden)?,
            cell: joined(&state.cell)?,
        };
        Ok((states, [last.clone(), last]))
    }

    /// `encoded` has a row for each row of `ids`, or one for all. `padding` is added to the
    /// attention's scores.
    pub fn decode(
        &self,
        ids: &Tensor,
        encoded: &Tensor,
        padding: Option<&Tensor>,
        from: [State; 2],
    ) -> Result<Decoded> {
        let [mut first, mut second] = from;
        let (rows, length) = ids.dims2()?;
        let by_position = ids.t()?.contiguous()?;
        let mut queries = Vec::new();
        for at in 0..length {
            first = first.step(&self.0[0].embedding(&by_position.get(at)?)?, &self.0[2])?;
            queries.push(first.hidden.clone());
        }
        let (sources, _, size) = encoded.dims3()?;
        let asked = Tensor::stack(&queries, 1)?
            .reshape(((), size))?
            .matmul(&self.0[3])?
            .reshape((sources, (), size))?;
        let scores = asked.matmul(&encoded.t()?)?;
        let attention = softmax(
            &padding.map_or(Ok(scores.clone()), |padding| scores.broadcast_add(padding))?,
            2,
        )?;
        let contexts = attention.matmul(encoded)?.reshape((rows, length, size))?;
        let mut outputs = Vec::new();
        for (at, query) in queries.iter().enumerate() {
            second = second.step(
                &Tensor::cat(&[query, &contexts.get_on_dim(1, at)?.contiguous()?], 1)?,
                &self.0[4],
            )?;
            outputs.push(second.hidden.clone());
        }
        let features = Tensor::cat(&[Tensor::stack(&outputs, 1)?, contexts], 2)?;
        Ok(Decoded {
            features,
            attention: attention.reshape((rows, length, ()))?,
            states: [first, second],
        })
    }

    /// For each row and position in turn: the probability of each word, and that of not copying.
    pub fn words(&self, features: &Tensor) -> Result<(Tensor, Tensor)> {
        let features = with_ones(&[&features.flatten_to(1)?])?;
        Ok((
            softmax(&features.matmul(&self.0[5])?, 1)?,
            sigmoid(&features.matmul(&self.0[6])?)?,
        ))
    }
}

impl State {
    /// One product for all gates, and for both directions at once. candle's own cell takes two, and
    /// sums its biases slowly.
    fn step(&self, input: &Tensor, weights: &Tensor) -> Result<Self> {
        let gates = with_ones(&[input, &self.hidden])?.matmul(weights)?;
        let size = self.cell.dim(D::Minus1)?;
        let [enter, forget, show, new] =
            [0, 1, 2, 3].map(|at| gates.narrow(D::Minus1, at * size, size)?.contiguous());
        // A cell starts out remembering.
        let cell =
            ((sigmoid(&(forget? + 1.0)?)? * &self.cell)? + (sigmoid(&enter?)? * new?.tanh()?)?)?;
        Ok(Self {
            hidden: (sigmoid(&show?)? * cell.tanh()?)?,
            cell,
        })
    }

    pub fn rows(&self, rows: &Tensor) -> Result<Self> {
        Ok(Self {
            hidden: self.hidden.index_select(rows, 0)?,
            cell: self.cell.index_select(rows, 0)?,
        })
    }
}

fn with_ones(parts: &[&Tensor]) -> Result<Tensor> {
    let ones = parts[0].narrow(D::Minus1, 0, 1)?.ones_like()?;
    Tensor::cat(&[parts, &[&ones]].concat(), D::Minus1)
}
