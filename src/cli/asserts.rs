//! `suitelab asserts`.

mod mine;
mod suggest;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};

use super::{Force, Printing};
use crate::{
    analysis::asserts::{
        Model, TrainingData, atlas, corpus, evaluation,
        saved::{self, Saved},
        scores::Evaluated,
    },
    base::{
        row::Datum,
        store::{Home, files},
        terminal, yaml,
    },
    report::Table,
};

const DEFAULT_MODELS: [&str; 4] = ["frequency", "retrieval", "adapted", "ranker"];

#[derive(Subcommand)]
pub enum Command {
    /// Collect test-assert pairs in ATLAS's format, raw and abstract
    Mine(mine::Arguments),
    /// Train a model on pairs. ATLAS's models go on from their checkpoint
    Train(Train),
    /// Measure the share of tests whose assertion a model predicts exactly
    Eval(Eval),
    /// Suggest assertions for the tests of a Java file. With a class path, it offers only those
    /// that pass
    Suggest(suggest::Suggest),
    /// Add to a suite the assertions that kill more mutants
    Strengthen(suggest::Strengthen),
}

#[derive(Args)]
pub struct Train {
    /// A folder with testMethods.txt and assertLines.txt
    #[arg(long, value_name = "DIR")]
    train: PathBuf,
    /// Where the model goes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// ranker, atlas-abstract or atlas-raw
    #[arg(long, value_name = "NAME", default_value = "ranker", value_parser = yaml::keyword::<Model>)]
    model: Model,
    /// The pairs that tell ATLAS's models when to stop [default: a twentieth of --train]
    #[arg(long, value_name = "DIR")]
    validation: Option<PathBuf>,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    atlas: atlas::Settings,
}

#[derive(Args)]
pub struct Eval {
    /// The pairs to learn from
    #[arg(long, value_name = "DIR", required_unless_present = "predictions")]
    train: Option<PathBuf>,
    /// The pairs to predict
    #[arg(long, value_name = "DIR")]
    test: PathBuf,
    /// A model's name, or a folder that `train` wrote [default: frequency, retrieval, adapted,
    /// ranker]
    #[arg(
        long = "model",
        value_name = "MODEL",
        value_delimiter = ',',
        requires = "train"
    )]
    models: Vec<String>,
    /// Score another tool's predictions, a line for each test
    #[arg(long, value_name = "FILE")]
    predictions: Vec<PathBuf>,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    atlas: atlas::Settings,
}

pub fn asserts(command: &Command) -> Result<()> {
    match command {
        Command::Mine(arguments) => mine::mine(arguments),
        Command::Train(arguments) => train(arguments),
        Command::Eval(arguments) => eval(arguments),
        Command::Suggest(arguments) => suggest::suggest(arguments),
        Command::Strengthen(arguments) => suggest::strengthen(arguments),
    }
}

fn train(
    Train {
        train,
        out,
        model,
        validation,
        seed,
        force,
        atlas,
    }: &Train,
) -> Result<()> {
    ensure!(
        model.has_weights_to_learn(),
        "{model} has nothing to train\nhint: name ranker, atlas-abstract or atlas-raw"
    );
    let pairs = corpus::read(train)?;
    let validation = validation.as_deref().map(corpus::read).transpose()?;
    let _lock = files::lock(&out.join(".lock"))?;
    let folder = saved::open_folder(out, force.overwrite())?;
    model.train(
        &TrainingData {
            pairs: &pairs,
            validation: validation.as_deref(),
            seed: *seed,
            atlas,
        },
        &folder,
    )?;
    terminal::note(format!(
        "the model is in {0}; `eval` and `suggest` take it with --model {0}",
        out.display()
    ));
    Ok(())
}

fn eval(arguments: &Eval) -> Result<()> {
    let Eval {
        train,
        test,
        models,
        predictions,
        seed,
        printing,
        atlas,
    } = arguments;
    let names = if models.is_empty() && train.is_some() {
        &DEFAULT_MODELS.map(String::from)[..]
    } else {
        models
    };
    let chosen = names
        .iter()
        .map(|name| choose(name))
        .collect::<Result<Vec<_>>>()?;
    let pairs = train
        .as_deref()
        .map(corpus::read)
        .transpose()?
        .unwrap_or_default();
    let test = corpus::read(test)?;
    let training_data = TrainingData {
        pairs: &pairs,
        validation: None,
        seed: *seed,
        atlas,
    };
    let mut all = Vec::new();
    for file in predictions {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        all.push(evaluation::score(
            &name,
            &corpus::read_predictions(file, test.len())?,
            &test,
        ));
    }
    for (name, (model, saved)) in names.iter().zip(chosen) {
        let predictor = model.predictor(&pairs, || {
            saved.map_or_else(|| model.trained(&training_data, &Home::locate()?), Ok)
        })?;
        all.push(evaluation::evaluate(name, &*predictor, &test, &[1, 5])?.0);
    }
    let row = |it: &Evaluated| {
        let share = |width| {
            Datum::from(
                it.beam(width)
                    .map(|beam| beam.perfect as f64 / test.len() as f64),
            )
        };
        let milliseconds = it.beams[0]
            .seconds
            .map(|seconds| 1000.0 * seconds / test.len() as f64);
        vec![
            it.model.clone().into(),
            share(1),
            share(5),
            it.beams[0].perfect.into(),
            test.len().into(),
            milliseconds.into(),
        ]
    };
    printing.print(&Table::with_rows(
        ["model", "top1", "top5", "perfect", "tests", "milliseconds"],
        all.iter().map(row).collect(),
    ))
}

/// A model by its name, or one with its weights from a folder.
fn choose(name: &str) -> Result<(Model, Option<Saved>)> {
    let file = Path::new(name).join(saved::FILE);
    if file.exists() {
        return Saved::read(&file).map(|saved| (saved.model, Some(saved)));
    }
    let model = yaml::keyword(name).map_err(anyhow::Error::msg);
    Ok((
        model
            .with_context(|| format!("{name} is no folder that `suitelab asserts train` wrote"))?,
        None,
    ))
}
