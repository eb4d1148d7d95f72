//! `suitelab inputs`.

mod labelling;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use rayon::prelude::*;

use super::{Drawing, Printing};
use crate::{
    analysis::inputs::{
        self, Asker, Contexts, DEFAULT_BUDGET, Judge, Kind, MOST_VOTES, Mined, Parameter,
        Recogniser, Tally,
        labels::{KEY, Labels},
    },
    base::{row::Datum, terminal},
    engine::{
        experiment::{self, Experiment},
        named_files,
    },
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    report::{Table, ratings},
    services::{
        llm::Model,
        session::{Receipts, Session, Setup},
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
    let miner = Miner::new(mining)?;
    let mut rows = Vec::new();
    for (file, parameters) in parameters_in(sources)? {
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
    let miner = Miner::new(&arguments.mining)?;
    let mined = miner.mine(
        all_parameters(&arguments.sources)?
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
    let judge = Judge {
        recogniser: recogniser.as_ref().map(|it| (it, &miner.session)),
        asker: model.as_ref().map(|model| miner.asker(model)),
    };
    let mut judged = Vec::new();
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
    for file in java_files(&arguments.suites)? {
        let source = read(&file)?;
        let symbols = Symbols::default();
        let sites = inputs::sites(&Suite::of(&source), &Scope::new(&source, &symbols), &mined);
        let own = judge.judge(&sites, &mined, &mut Receipts::default())?;
        let own = own.map_err(|failure| {
            anyhow::anyhow!(
                "{}: the model cannot judge: {}\nhint: try another --judge",
                file.display(),
                failure.detail
            )
        })?;
        for (site, &(parameter, is_readable)) in sites.iter().zip(&own) {
            let place = vec![
                file.display().to_string().into(),
                site.literal.line().into(),
            ];
            each.rows.push(
                [
                    place,
                    described(&mined[parameter]),
                    vec![site.literal.text().into(), is_readable.into()],
                ]
                .concat(),
            );
        }
        judged.extend(own);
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

struct Miner<'a> {
    options: &'a Mining,
    contexts: Contexts,
    model: Option<Model>,
    session: Session,
}

impl<'a> Miner<'a> {
    fn new(options: &'a Mining) -> Result<Self> {
        let model = options
            .model
            .as_ref()
            .map(|name| Model::named(name, options.url.as_deref()))
            .transpose()?;
        Ok(Self {
            options,
            contexts: Contexts::load(options.contexts.as_deref())?,
            model,
            session: Session::open(Setup::default())?,
        })
    }

    fn asker<'m>(&'m self, model: &'m Model) -> Asker<'m> {
        Asker {
            session: &self.session,
            model,
            votes: self.options.votes,
            budget: self.options.tokens,
        }
    }

    fn mine(&self, parameters: Vec<Parameter>) -> Result<Vec<Mined>> {
        let asker = self.model.as_ref().map(|model| self.asker(model));
        inputs::mine(
            parameters,
            &self.contexts,
            asker.as_ref(),
            &mut Receipts::default(),
        )
    }
}

fn java_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    paths
        .iter()
        .try_for_each(|path| named_files::require_existing(path))?;
    let mut files = paths
        .iter()
        .map(|path| named_files::java_files(path))
        .collect::<Result<Vec<_>>>()?
        .concat();
    files
        .retain(|file| !file.ends_with("package-info.java") && !file.ends_with("module-info.java"));
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
    ensure!(
        !files.is_empty(),
        "there is no Java file to read\nhint: name a Java file, or a folder of them"
    );
    Ok(files)
}

fn read(file: &Path) -> Result<Source> {
    Source::parse_valid(named_files::read(file)?).with_context(|| file.display().to_string())
}

fn parameters_in(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Result<Vec<Parameter>>)>> {
    Ok(java_files(paths)?
        .into_par_iter()
        .map(|file| {
            (
                file.clone(),
                read(&file).map(|source| Parameter::all_in(&source)),
            )
        })
        .collect())
}

/// A file that does not parse is left out, with a warning.
fn all_parameters(paths: &[PathBuf]) -> Result<Vec<Parameter>> {
    let usable = |(_, found): (_, Result<_>)| {
        found
            .inspect_err(|error| terminal::warn(format!("{error:#}")))
            .ok()
    };
    Ok(parameters_in(paths)?
        .into_iter()
        .filter_map(usable)
        .flatten()
        .collect())
}
