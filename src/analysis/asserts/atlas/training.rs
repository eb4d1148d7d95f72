//! Trains one of ATLAS's models with Adam. After each pass it saves all that it needs to go on from
//! there.

use std::path::Path;

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor, Var};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    EDGE, LONGEST_TARGET, Lexicon, Sizes, Stopping, UNKNOWN,
    network::{NAMES, Network},
    spelled,
};
use crate::{
    analysis::asserts::{
        Model, Pair, TrainingData, corpus,
        saved::{self, Saved, Tensors},
    },
    base::{
        store::{Output, files},
        terminal,
    },
};

/// As in the paper.
const DROPOUT: f32 = 0.2;
const LARGEST_GRADIENT: f32 = 5.0;
/// candle follows the graph of a long sequence by recursion.
const STACK_BYTES: usize = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Progress {
    /// A hash of the pairs and settings.
    plan: String,
    steps: i32,
    /// For each pass so far.
    validation_losses: Vec<f32>,
}

/// A pair as ids. Those past the vocabulary are the input's own tokens.
struct Example {
    input: Vec<u32>,
    target: Vec<u32>,
}

/// For each of [`NAMES`].
struct Weight {
    value: Var,
    /// Adam's running means of the gradient and of its square.
    moments: [Tensor; 2],
    /// Its value in the pass with the lowest validation loss.
    best: Tensor,
}

struct Trainer<'a> {
    lexicon: &'a Lexicon,
    device: Device,
    weights: Vec<Weight>,
    progress: Progress,
}

pub fn train(model: Model, training_data: &TrainingData, folder: &Output) -> Result<Saved> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread
            .spawn_scoped(scope, || train_here(model, training_data, folder))?
            .join()
            .expect("training does not panic")
    })
}

fn train_here(model: Model, training_data: &TrainingData, folder: &Output) -> Result<Saved> {
    let (sizes, stopping) = training_data.atlas.resolve()?;
    let (pairs, validation) = match training_data.validation {
        Some(validation) => (training_data.pairs.to_vec(), validation.to_vec()),
        None => corpus::hold_out(training_data.pairs, training_data.seed),
    };
    ensure!(
        !validation.is_empty(),
        "one pair is too few to learn and to validate on\nhint: mine more"
    );
    let plan = files::digest_json(&json!([
        model,
        sizes,
        training_data.seed,
        corpus::digest(&pairs),
        corpus::digest(&validation)
    ]));
    let lexicon = Lexicon::learn(&pairs, model, sizes);
    let checkpoint = folder.folder().join(saved::CHECKPOINT);
    let mut trainer = Trainer::start(&lexicon, plan, training_data.seed, &checkpoint)?;
    let [pairs, validation] =
        [pairs, validation].map(|all| Vec::from_iter(all.iter().map(|it| example(it, &lexicon))));
    loop {
        let best = NAMES
            .iter()
            .zip(&trainer.weights)
            .map(|(name, weight)| (name.to_string(), weight.best.clone()));
        let best = Saved::new(model, &lexicon, best.collect());
        let epoch = trainer.progress.validation_losses.len();
        if epoch > 0 {
            best.write(folder, saved::FILE)?;
        }
        if trainer.progress.is_done(stopping) {
            return Ok(best);
        }
        let started = std::time::Instant::now();
        let label = format!("{model}, pass {}", epoch + 1);
        let mut random = fastrand::Rng::with_seed(
            training_data
                .seed
                .wrapping_mul(1 << 20)
                .wrapping_add(epoch as u64),
        );
        let loss = trainer.pass(batches(&pairs, sizes, &mut random), &label, &mut random)?;
        let validated = trainer.validate(batches(
            &validation,
            sizes,
            &mut fastrand::Rng::with_seed(0),
        ))?;
        Saved::new(model, &trainer.progress, trainer.tensors()).write(folder, saved::CHECKPOINT)?;
        let seconds = started.elapsed().as_secs();
        terminal::note(format!(
            "{label}: loss {loss:.4}, on validation {validated:.4}, in {seconds} s"
        ));
    }
}

impl Progress {
    fn passes_since_best(&self) -> usize {
        let losses = self.validation_losses.iter().enumerate();
        losses
            .min_by(|a, b| a.1.total_cmp(b.1))
            .map_or(0, |(best, _)| self.validation_losses.len() - 1 - best)
    }

    fn is_done(&self, stopping: Stopping) -> bool {
        self.validation_losses.len() >= stopping.epochs
            || self.passes_since_best() >= stopping.patience
    }
}

impl<'a> Trainer<'a> {
    fn start(lexicon: &'a Lexicon, plan: String, seed: u64, checkpoint: &Path) -> Result<Self> {
        let device = candle_core::Device::Cpu;
        let mut weights = Vec::new();
        if !checkpoint.exists() {
            let mut random = fastrand::Rng::with_seed(seed);
            for best in Network::random(&lexicon.sizes, lexicon.words.len(), &mut random, &device)?
            {
                weights.push(Weight {
                    value: Var::from_tensor(&best)?,
                    moments: [best.zeros_like()?, best.zeros_like()?],
                    best,
                });
            }
            return Ok(Self {
                lexicon,
                device,
                weights,
                progress: Progress {
                    plan,
                    steps: 0,
                    validation_losses: vec![],
                },
            });
        }
        let saved = Saved::read(checkpoint)?;
        let progress: Progress = saved.about()?;
        ensure!(
            progress.plan == plan,
            "{} is of other pairs or settings\nhint: name a new folder with --out, or remove this one",
            checkpoint.display()
        );
        for name in NAMES {
            let part = |part| {
                anyhow::Ok(
                    saved
                        .tensor(&format!("{name}.{part}"))?
                        .to_device(&device)?,
                )
            };
            let value = Var::from_tensor(&part("value")?)?;
            weights.push(Weight {
                value,
                moments: [part("mean")?, part("square")?],
                best: part("best")?,
            });
        }
        terminal::note(format!(
            "{} has had {} passes",
            saved.model,
            progress.validation_losses.len()
        ));
        Ok(Self {
            lexicon,
            device,
            weights,
            progress,
        })
    }

    fn tensors(&self) -> Tensors {
        let parts = |(
            name,
            Weight {
                value,
                moments: [mean, square],
                best,
            },
        ): (&&str, &Weight)| {
            [
                ("value", value.as_tensor()),
                ("mean", mean),
                ("square", square),
                ("best", best),
            ]
            .map(|(part, tensor)| (format!("{name}.{part}"), tensor.clone()))
        };
        NAMES.iter().zip(&self.weights).flat_map(parts).collect()
    }

    fn pass(
        &mut self,
        batches: Vec<Vec<&Example>>,
        label: &str,
        random: &mut fastrand::Rng,
    ) -> Result<f32> {
        let network = Network(std::array::from_fn(|at| {
            self.weights[at].value.as_tensor().clone()
        }));
        let bar = terminal::counter(label, batches.len());
        let mut sum = 0.0;
        let mut tokens = 0;
        for batch in batches {
            bar.inc(1);
            let (loss, count) = self.loss(&network, &batch, Some(random))?;
            sum += loss.to_scalar::<f32>()?;
            tokens += count;
            ensure!(sum.is_finite(), "training has diverged\nhint: lower `rate`");
            self.step(&(loss / count as f64)?)?;
        }
        drop(bar);
        Ok(sum / tokens as f32)
    }

    /// Adam is written out here, since candle's keeps its moments where no checkpoint can reach
    /// them.
    fn step(&mut self, loss: &Tensor) -> Result<()> {
        let all = loss.backward()?;
        let mut gradients = Vec::new();
        let mut squares = 0.0;
        for weight in &self.weights {
            // The abstract model does not use the gate.
            let gradient = all
                .get(&weight.value)
                .map_or_else(|| weight.value.zeros_like(), |it| Ok(it.detach()))?;
            squares += gradient.sqr()?.sum_all()?.to_scalar::<f32>()?;
            gradients.push(gradient);
        }
        self.progress.steps += 1;
        let clip = f64::from(LARGEST_GRADIENT / squares.sqrt()).min(1.0);
        let steps = self.progress.steps;
        let rate = self.lexicon.sizes.rate * (1.0 - 0.999_f64.powi(steps)).sqrt()
            / (1.0 - 0.9_f64.powi(steps));
        for (
            Weight {
                value,
                moments: [mean, square],
                ..
            },
            gradient,
        ) in self.weights.iter_mut().zip(gradients)
        {
            *mean = ((&*mean * 0.9)? + (&gradient * (0.1 * clip))?)?;
            *square = ((&*square * 0.999)? + (gradient.sqr()? * (0.001 * clip * clip))?)?;
            value.set(
                &(value.as_detached_tensor() - ((&*mean * rate)? / (square.sqrt()? + 1e-8)?)?)?,
            )?;
        }
        Ok(())
    }

    fn validate(&mut self, batches: Vec<Vec<&Example>>) -> Result<f32> {
        let network = Network(std::array::from_fn(|at| {
            self.weights[at].value.as_detached_tensor()
        }));
        let mut sum = 0.0;
        let mut tokens = 0;
        for batch in batches {
            let (loss, count) = self.loss(&network, &batch, None)?;
            sum += loss.to_scalar::<f32>()?;
            tokens += count;
        }
        self.progress.validation_losses.push(sum / tokens as f32);
        if self.progress.passes_since_best() == 0 {
            for (weight, now) in self.weights.iter_mut().zip(&network.0) {
                weight.best = now.copy()?;
            }
        }
        Ok(sum / tokens as f32)
    }

    /// The negative log-likelihood of the targets' tokens, and their count. Dropout needs a
    /// generator.
    fn loss(
        &self,
        network: &Network,
        batch: &[&Example],
        mut random: Option<&mut fastrand::Rng>,
    ) -> Result<(Tensor, usize)> {
        let lexicon = self.lexicon;
        let device = &self.device;
        let rows = batch.len();
        let longest =
            |of: fn(&Example) -> usize| batch.iter().map(|example| of(example)).max().unwrap_or(0);
        let inputs = longest(|it| it.input.len());
        let steps = longest(|it| it.target.len());
        let cells = |width: usize| {
            batch
                .iter()
                .flat_map(move |&example| (0..width).map(move |at| (example, at)))
        };
        let ids = |width, id: fn(&Example, usize) -> Option<&u32>| {
            let all = cells(width)
                .map(|(example, at)| id(example, at).map_or(EDGE, |&id| lexicon.known(id)));
            Tensor::from_iter(all, device)?.reshape((rows, width))
        };
        let flags = |width, holds: &dyn Fn(&Example, usize) -> bool| {
            Tensor::from_iter(
                cells(width).map(|(example, at)| f32::from(holds(example, at))),
                device,
            )
        };
        let mut drop_out = |all: Tensor| {
            let Some(random) = random.as_mut() else {
                return Ok(all);
            };
            let kept =
                (0..all.elem_count()).map(|_| f32::from(random.f32() >= DROPOUT) / (1.0 - DROPOUT));
            Tensor::from_vec(kept.collect(), all.shape(), device)? * all
        };

        let (encoded, from) = network.encode(&ids(inputs, |it, at| it.input.get(at))?)?;
        let padding =
            (flags(inputs, &|it, at| at >= it.input.len())? * -1e9)?.reshape((rows, 1, inputs))?;
        let previous = ids(steps, |it, at| it.target.get(at.checked_sub(1)?))?;
        let decoded = network.decode(&previous, &drop_out(encoded)?, Some(&padding), from)?;
        let (words, gate) = network.words(&drop_out(decoded.features)?)?;
        let mut odds = words
            .gather(
                &ids(steps, |it, at| it.target.get(at))?.reshape(((), 1))?,
                1,
            )?
            .flatten_all()?;
        if lexicon.copies() {
            let is_word = flags(steps, &|it, at| {
                it.target.get(at).is_some_and(|&id| lexicon.known(id) == id)
            })?;
            let is_source = flags(steps * inputs, &|it, at| {
                it.input.get(at % inputs) == it.target.get(at / inputs)
            })?;
            let copied = (decoded.attention.flatten_all()? * is_source)?
                .reshape(((), inputs))?
                .sum(1)?;
            let gate = gate.flatten_all()?;
            odds = (((odds * is_word)? * &gate)? + (copied * (1.0 - gate)?)?)?;
        }
        let loss = ((odds + 1e-9)?.log()? * flags(steps, &|it, at| at < it.target.len())?)?
            .sum_all()?
            .neg()?;
        Ok((loss, batch.iter().map(|example| example.target.len()).sum()))
    }
}

fn example(pair: &Pair, lexicon: &Lexicon) -> Example {
    let mut reading = lexicon.read(&pair.input);
    let words = spelled(
        &pair.target.split(' ').collect::<Vec<_>>(),
        &mut reading.abstraction,
    );
    let id = |word: &String| {
        let copied = || Some(lexicon.words.len() + reading.unknown.get_index_of(word)?);
        lexicon
            .words
            .get_index_of(word)
            .or_else(copied)
            .map_or(UNKNOWN, |id| id as u32)
    };
    Example {
        target: words
            .iter()
            .map(id)
            .chain([EDGE])
            .take(LONGEST_TARGET)
            .collect(),
        input: reading.copies,
    }
}

/// Pairs of like lengths go together, so that little is padding.
fn batches<'a>(
    examples: &'a [Example],
    sizes: Sizes,
    random: &mut fastrand::Rng,
) -> Vec<Vec<&'a Example>> {
    let mut order: Vec<_> = examples.iter().collect();
    random.shuffle(&mut order);
    order.sort_by_key(|example| (example.target.len() > 24, example.input.len() / 4));
    let mut batches: Vec<_> = order.chunks(sizes.batch).map(<[_]>::to_vec).collect();
    random.shuffle(&mut batches);
    batches
}
