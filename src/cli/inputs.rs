//! `suitelab inputs`.

mod labelling;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::{Drawing, Printing, Reading};
use crate::{
    analysis::inputs::{
        Contexts, DEFAULT_BUDGET, Kind, MOST_VOTES, Mined, Recogniser, Tally,
        labels::{KEY, Labels},
    },
    base::{row::Datum, terminal},
    engine::{
        commands::inputs::{Miner, all_parameters, parameters_in},
        experiment::{self, Experiment},
    },
    report::{Table, ratings},
    services::{
        llm::Model,
        session::{Session, Setup},
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// List the kind of value, or context, that each string and number parameter calls for, such as
    /// EMAIL
    Mine {
        /// Java files, or folders of them
        #[arg(required = true, value_name = "SOURCE")]
        sources: Vec<PathBuf>,
        #[command(flatten)]
        mining: Mining,
    },
    /// Count how many of the suites' inputs reach each parameter, and how many of them are readable
    Judge(Judging),
    /// Draw a seeded sample of parameters, as a sheet for raters to label
    Draw(labelling::Draw),
    /// Merge two raters' labels; where they differ, the context is left for them to fill in
    Reconcile(labelling::Reconcile),
    /// Measure the precision and recall of `mine` against labels
    Score(labelling::Score),
    /// Draw pairs of a developer's and a generated test from an experiment, and write a page for
    /// each participant
    Survey(Drawing),
}

#[derive(Args)]
pub struct Mining {
    /// A YAML file with contexts of your own
    #[arg(long, value_name = "FILE")]
    contexts: Option<PathBuf>,
    /// Let a model find the contexts: local, or a name such as gpt-5.4-mini [default: no model]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The address of an OpenAI-compatible server that has the model
    #[arg(long)]
    url: Option<String>,
    /// Ask the model this many times, and take the most common answer
    #[arg(long, value_name = "N", default_value_t = 1, requires = "model", value_parser = clap::value_parser!(u64).range(1..=MOST_VOTES))]
    votes: u64,
    /// The most tokens that a prompt and its answer may take
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET, requires = "model")]
    tokens: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Judging {
    /// Suites, or folders of them
    #[arg(required = true, value_name = "SUITE")]
    suites: Vec<PathBuf>,
    /// The code under test: a Java file, or a folder of them
    #[arg(long, required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Recognise names with corenlp, or with a model such as dslim/bert-base-NER [default: short
    /// word lists]
    #[arg(long, value_name = "NAME")]
    ner: Option<String>,
    /// Ask this model about each string that nothing else accepts
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// Print a row for each input
    #[arg(long)]
    each: bool,
    #[command(flatten)]
    mining: Mining,
}

pub fn inputs(command: &Command) -> Result<()> {
    match command {
        Command::Mine { sources, mining } => mine(sources, mining),
        Command::Judge(judging) => judge(judging),
        Command::Draw(arguments) => labelling::draw(arguments),
        Command::Reconcile(arguments) => labelling::reconcile(arguments),
        Command::Score(arguments) => labelling::score(arguments),
        Command::Survey(Drawing { located, force }) => {
            let experiment = Experiment::load(&located.experiment)?;
            let output = experiment.open_results(located.out.as_deref(), force.overwrite())?;
            let results = output.folder();
            let pairs = experiment::draw_survey(&experiment, results, force.overwrite())?;
            terminal::note(format!(
                "{pairs} pairs are drawn. {}",
                super::ratings::what_next(&results.join(ratings::preferences::FOLDER))
            ));
            Ok(())
        }
    }
}

fn mine(sources: &[PathBuf], mining: &Mining) -> Result<()> {
    let miner = mining.miner()?;
    let mut rows = Vec::new();
    for (file, parameters) in parameters_in(sources, &miner.encoding)? {
        let file = Datum::from(file.display().to_string());
        let mined = parameters
            .map(|parameters| miner.mine(parameters))
            .map_err(|error| format!("{error:#}"));
        let row = |head: [Option<&str>; 4], tail: [Option<String>; 2], error: Option<&str>| {
            let status = if error.is_some() { "failed" } else { "ok" };
            head.map(Datum::from)
                .into_iter()
                .chain(tail.map(Datum::from))
                .chain([file.clone(), status.into(), error.into()])
                .collect()
        };
        match mined {
            Ok(mined) => rows.extend(mined?.iter().map(|one| {
                let it = &one.parameter;
                let error = one.context.as_ref().err().map(|failure| &*failure.detail);
                row(
                    [
                        Some(&it.class),
                        Some(&it.method),
                        Some(&it.name),
                        one.name(),
                    ],
                    [Some(it.types[it.position].clone()), Some(it.signature())],
                    error,
                )
            })),
            Err(error) => {
                terminal::warn(&error);
                rows.push(row([None; 4], [None, None], Some(&error)));
            }
        }
    }
    mining.printing.print(&Table::with_rows(
        "class method parameter context type signature file status error".split(' '),
        rows,
    ))
}

fn judge(arguments: &Judging) -> Result<()> {
    let miner = arguments.mining.miner()?;
    let mined = miner.mine(
        all_parameters(&arguments.sources, &miner.encoding)?
            .into_iter()
            .filter(|it| !it.is_private)
            .collect(),
    )?;
    let recogniser = arguments
        .ner
        .as_ref()
        .map(|name| Recogniser::new(name, name.into()))
        .transpose()?;
    let model = arguments
        .judge
        .as_ref()
        .map(|name| Model::named(name, arguments.mining.url.as_deref()))
        .transpose()?;
    let inputs = miner.judge(
        &arguments.suites,
        &mined,
        recogniser.as_ref(),
        model.as_ref(),
    )?;
    let judged = Vec::from_iter(inputs.iter().map(|it| (it.parameter, it.is_readable)));
    let mut each = Table::new(
        ["file", "line"]
            .into_iter()
            .chain(KEY)
            .chain(["context", "input", "readable"]),
        0,
    );
    let described = |one: &Mined| {
        Labels::key_of(&one.parameter)
            .map(Datum::from)
            .into_iter()
            .chain([one.name().into()])
            .collect::<Vec<_>>()
    };
    for input in inputs {
        let place = vec![input.file.display().to_string().into(), input.line.into()];
        let verdict = vec![input.literal.into(), input.is_readable.into()];
        each.rows
            .push([place, described(&mined[input.parameter]), verdict].concat());
    }
    let mut table = Table::new(
        KEY.into_iter().chain([
            "context",
            "covered",
            "readable",
            "inputs",
            "readable_inputs",
        ]),
        0,
    );
    for one in mined.iter().filter(|one| one.found().is_some()) {
        let tally = Tally::of(&mined, &judged, |other| std::ptr::eq(one, other));
        let counts = vec![
            (tally.covered > 0).into(),
            (tally.readable > 0).into(),
            tally.inputs.into(),
            tally.readable_inputs.into(),
        ];
        table.rows.push([described(one), counts].concat());
    }
    arguments
        .mining
        .printing
        .print(if arguments.each { &each } else { &table })?;
    for kind in [Kind::String, Kind::Number] {
        let [all, covered, readable, inputs, readable_inputs] =
            Tally::of(&mined, &judged, |it| it.parameter.kind == kind).counts();
        terminal::note(format!(
            "{kind}s: {covered} of {all} parameters with a context are covered, {readable} with a readable input; {readable_inputs} of {inputs} inputs are readable"
        ));
    }
    Ok(())
}

impl Mining {
    fn miner(&self) -> Result<Miner> {
        let model = self
            .model
            .as_ref()
            .map(|name| Model::named(name, self.url.as_deref()));
        Ok(Miner {
            model: model.transpose()?,
            contexts: Contexts::load(self.contexts.as_deref())?,
            session: Session::open(Setup::default())?,
            votes: self.votes,
            budget: self.tokens,
            encoding: self.reading.encoding(),
        })
    }
}
