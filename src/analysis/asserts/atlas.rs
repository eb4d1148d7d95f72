//! The two models of ATLAS (Watson et al.): one reads and writes abstract tokens, the other raw
//! ones, and can copy.

mod network;
mod training;

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::network::{NAMES, Network};
pub use self::training::train;
use super::{
    Model, Pair, Predictor,
    abstraction::{self, Abstraction, Idioms},
    beam::{self, Hypothesis},
    saved::Saved,
    tokens,
};
use crate::base::yaml::keywords;

/// The first words of every vocabulary. No token has a space.
const SPECIAL: [&str; 2] = ["<an unknown>", "<the edge>"];
const UNKNOWN: u32 = 0;
/// Starts and ends a target, and pads.
const EDGE: u32 = 1;
const LONGEST_TARGET: usize = 60;

keywords! {
    #[derive(Default, clap::ValueEnum)]
    pub enum Preset {
        #[default]
        Small,
        Large,
    }
}

/// What a user may set; the preset gives the rest.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "ATLAS's models")]
pub struct Settings {
    /// The sizes that no option sets: small is for two cores, large for a GPU [default: small]
    #[arg(long, ignore_case = true)]
    preset: Option<Preset>,
    /// How many of the commonest tokens are kept as they are
    #[arg(long, value_name = "N")]
    vocabulary: Option<usize>,
    /// The size of a token's vector
    #[arg(long, value_name = "N")]
    embedding: Option<usize>,
    /// The size of each direction of the encoder; the decoder has twice that
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// How many tokens of an input are read
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// How many pairs make a step
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Adam's learning rate
    #[arg(long, value_name = "RATE")]
    rate: Option<f64>,
    /// The most passes over the pairs
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Stop after so many passes that do not lower the validation loss
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sizes {
    vocabulary: usize,
    embedding: usize,
    hidden: usize,
    window: usize,
    batch: usize,
    rate: f64,
}

/// When training ends, which may change when it resumes.
#[derive(Clone, Copy, Serialize)]
pub struct Stopping {
    epochs: usize,
    patience: usize,
}

impl Settings {
    pub fn resolve(&self) -> Result<(Sizes, Stopping)> {
        let preset = self.preset.unwrap_or_default();
        let count = |name: &str, chosen: Option<usize>, [small, large]: [usize; 2], most: usize| {
            let count = chosen.unwrap_or(if preset == Preset::Small {
                small
            } else {
                large
            });
            ensure!(
                (1..=most).contains(&count),
                "`{name}` is out of range\nhint: write 1 to {most}"
            );
            Ok(count)
        };
        let rate = self.rate.unwrap_or(if preset == Preset::Small {
            0.003
        } else {
            0.0001
        });
        ensure!(
            rate > 0.0 && rate <= 1.0,
            "`rate` is out of range\nhint: write a number above 0, up to 1"
        );
        let sizes = Sizes {
            vocabulary: count(
                "vocabulary",
                self.vocabulary,
                [abstraction::IDIOMS; 2],
                100_000,
            )?,
            embedding: count("embedding", self.embedding, [48, 512], 4096)?,
            hidden: count("hidden", self.hidden, [48, 256], 4096)?,
            window: count("window", self.window, [120, 1000], 2000)?,
            batch: count("batch", self.batch, [32, 32], 1024)?,
            rate,
        };
        let epochs = count("epochs", self.epochs, [20, 100], 10_000)?;
        Ok((
            sizes,
            Stopping {
                epochs,
                patience: count("patience", self.patience, [2, 5], 10_000)?,
            },
        ))
    }
}

/// How a model turns tokens into numbers.
#[derive(Clone, Serialize, Deserialize)]
struct Lexicon {
    sizes: Sizes,
    /// Set for the abstract model.
    idioms: Option<Idioms>,
    words: IndexSet<String>,
}

/// An input as a model reads it.
struct Reading<'a> {
    ids: Vec<u32>,
    /// The same, with ids past the vocabulary for the `unknown` tokens, so that they can be copied.
    copies: Vec<u32>,
    unknown: IndexSet<String>,
    abstraction: Option<Abstraction<'a>>,
}

impl Lexicon {
    fn learn(pairs: &[Pair], model: Model, sizes: Sizes) -> Self {
        let idioms = abstraction::idioms(pairs, sizes.vocabulary);
        let words = SPECIAL
            .map(String::from)
            .into_iter()
            .chain(idioms.iter().cloned())
            .collect();
        let mut lexicon = Self {
            sizes,
            idioms: (model == Model::AtlasAbstract).then_some(idioms),
            words,
        };
        if lexicon.idioms.is_some() {
            let ids: IndexSet<_> = pairs
                .iter()
                .flat_map(|pair| lexicon.read(&pair.input).unknown)
                .collect();
            lexicon.words.extend(ids);
        }
        lexicon
    }

    fn read<'a>(&'a self, input: &'a str) -> Reading<'a> {
        let mut abstraction = self.idioms.as_ref().map(Abstraction::new);
        let words = spelled(
            &tokens::window(&input.split(' ').collect::<Vec<_>>(), self.sizes.window),
            &mut abstraction,
        );
        let known = self.words.len();
        let mut unknown = IndexSet::new();
        let copy = |word: String| {
            self.words
                .get_index_of(&word)
                .unwrap_or_else(|| known + unknown.insert_full(word).0)
        };
        let copies: Vec<_> = words.into_iter().map(copy).map(|id| id as u32).collect();
        Reading {
            ids: copies.iter().map(|&id| self.known(id)).collect(),
            copies,
            unknown,
            abstraction,
        }
    }

    fn known(&self, id: u32) -> u32 {
        if (id as usize) < self.words.len() {
            id
        } else {
            UNKNOWN
        }
    }

    fn copies(&self) -> bool {
        self.idioms.is_none()
    }
}

fn spelled<'a>(line: &[&'a str], abstraction: &mut Option<Abstraction<'a>>) -> Vec<String> {
    abstraction.as_mut().map_or_else(
        || line.iter().map(ToString::to_string).collect(),
        |it| it.hide(line),
    )
}

pub struct Atlas {
    lexicon: Lexicon,
    network: Network,
}

impl Atlas {
    pub fn load(saved: &Saved) -> Result<Self> {
        let lexicon: Lexicon = saved.about()?;
        let device = Device::Cpu;
        let mut weights = Vec::new();
        for (name, shape) in NAMES
            .iter()
            .zip(Network::shapes(&lexicon.sizes, lexicon.words.len()))
        {
            ensure!(
                saved.tensor(name)?.dims() == shape,
                "the model's weights do not fit its description"
            );
            weights.push(saved.tensor(name)?.to_device(&device)?);
        }
        Ok(Self {
            lexicon,
            network: Network(weights.try_into().expect("there is one for each name")),
        })
    }
}

impl Predictor for Atlas {
    fn predict(&self, input: &str, count: usize) -> Result<Vec<String>> {
        let Self { lexicon, network } = self;
        let reading = lexicon.read(input);
        let device = network.0[0].device();
        let (encoded, mut states) =
            network.encode(&Tensor::new(&reading.ids[..], device)?.unsqueeze(0)?)?;
        let next = |open: &[Hypothesis]| {
            let parents = Tensor::from_iter(open.iter().map(|one| one.parent as u32), device)?;
            let last = open.iter().map(|one| {
                one.choices
                    .last()
                    .map_or(EDGE, |&id| lexicon.known(id as u32))
            });
            let from = [states[0].rows(&parents)?, states[1].rows(&parents)?];
            let decoded = network.decode(
                &Tensor::from_iter(last, device)?.unsqueeze(1)?,
                &encoded,
                None,
                from,
            )?;
            states = decoded.states;
            let (words, gates) = network.words(&decoded.features)?;
            let gates = gates.to_vec2::<f32>()?;
            let attention = decoded.attention.squeeze(1)?.to_vec2::<f32>()?;
            let mix = |(row, mut odds): (usize, Vec<f32>)| {
                if lexicon.copies() {
                    let gate = gates[row][0];
                    odds.iter_mut().for_each(|word| *word *= gate);
                    odds.resize(odds.len() + reading.unknown.len(), 0.0);
                    for (&id, weight) in reading.copies.iter().zip(&attention[row]) {
                        odds[id as usize] += (1.0 - gate) * weight;
                    }
                }
                let likeliest = beam::best(
                    odds.into_iter()
                        .enumerate()
                        .skip(UNKNOWN as usize + 1)
                        .collect(),
                    count,
                );
                likeliest
                    .into_iter()
                    .map(|(id, odds)| (id, odds.ln()))
                    .collect()
            };
            Ok(words.to_vec2()?.into_iter().enumerate().map(mix).collect())
        };
        let found = beam::search(count, LONGEST_TARGET, next, |ids| {
            ids.last() == Some(&(EDGE as usize))
        })?;
        let text = |found: Hypothesis| {
            let word = |&id: &usize| {
                lexicon
                    .words
                    .get_index(id)
                    .unwrap_or_else(|| &reading.unknown[id - lexicon.words.len()])
            };
            let words: Vec<_> = found.choices[..found.choices.len() - 1]
                .iter()
                .map(word)
                .map(String::as_str)
                .collect();
            reading
                .abstraction
                .as_ref()
                .map_or_else(|| words.join(" "), |it| it.restore(&words.join(" ")))
        };
        Ok(found.into_iter().map(text).collect())
    }

    fn needs_copying(&self, target: &str) -> Option<bool> {
        self.lexicon.copies().then(|| {
            target
                .split(' ')
                .any(|token| !self.lexicon.words.contains(token))
        })
    }
}
