//! `inputs draw`, `reconcile` and `score`: the C3 paper's study of its miner.

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::{Mining, Printing, Reading, all_parameters};
use crate::{
    analysis::inputs::{
        Contexts, MISC,
        labels::{KEY, Label, Labels},
    },
    base::{row::Datum, stats, store::files, terminal},
    cli::Force,
    report::{Scored, Table, score_miner},
};

/// A spreadsheet's cell holds 32,767 characters.
const LONGEST_CODE: usize = 8000;

#[derive(Args)]
pub struct Draw {
    /// One folder for each project
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// How many parameters of each project
    #[arg(long, value_name = "N")]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Reconcile {
    first: PathBuf,
    second: PathBuf,
    /// A YAML file with contexts of your own
    #[arg(long, value_name = "FILE")]
    contexts: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Score {
    /// Java files, or folders of them
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// A CSV file with the columns class, method, parameter and context
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// Write the paper's Tables II to V and Figure 6 here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    mining: Mining,
}

pub fn draw(
    Draw {
        sources,
        size,
        seed,
        reading,
    }: &Draw,
) -> Result<()> {
    let mut table = Table::new(
        ["project", "category"]
            .into_iter()
            .chain(KEY)
            .chain(["context", "code"]),
        0,
    );
    for source in sources {
        let mut parameters = all_parameters(std::slice::from_ref(source), &reading.encoding())?;
        parameters.sort_by_cached_key(|it| {
            files::digest(format!("{seed}/{}", Labels::key_of(it).join("/")))
        });
        let project = source
            .canonicalize()?
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        for it in parameters.iter().take(*size) {
            let code = &it.code[..it.code.floor_char_boundary(LONGEST_CODE)];
            let key = Labels::key_of(it).map(Datum::from);
            table.rows.push(
                [
                    &[project.as_str().into(), Datum::Missing][..],
                    &key,
                    &[Datum::Missing, code.into()],
                ]
                .concat(),
            );
        }
    }
    Printing {
        format: super::super::Format::Csv,
    }
    .print(&table)
}

pub fn reconcile(arguments: &Reconcile) -> Result<()> {
    let contexts = Contexts::load(arguments.contexts.as_deref())?;
    let first = Labels::read(&arguments.first, &arguments.reading.encoding(), &contexts)?;
    let second = Labels::read(&arguments.second, &arguments.reading.encoding(), &contexts)?;
    let mut table = Table::new(
        ["project", "category"]
            .into_iter()
            .chain(KEY)
            .chain(["context", "first", "second"]),
        0,
    );
    let mut pairs = Vec::new();
    for (key, label) in first.0.iter().chain(
        second
            .0
            .iter()
            .filter(|(key, _)| !first.0.contains_key(*key)),
    ) {
        let [one, other] = [&first, &second]
            .map(|labels| labels.0.get(key).and_then(|label| label.context.as_deref()));
        pairs.extend(one.zip(other));
        let about = [&label.project, &label.category].map(|text| Datum::from(text.clone()));
        let agreed = if one == other { one } else { None };
        table.rows.push(
            [
                &about[..],
                &key.clone().map(Datum::from),
                &[agreed, one, other].map(Datum::from),
            ]
            .concat(),
        );
    }
    Printing {
        format: super::super::Format::Csv,
    }
    .print(&table)?;
    let agreed = pairs.iter().filter(|(one, other)| one == other).count();
    terminal::note(format!(
        "the raters agree on {agreed} of the {} that both labelled (Cohen's kappa {}); {} contexts are left to fill in",
        pairs.len(),
        stats::kappa(&pairs).map_or("undefined".into(), |kappa| format!("{kappa:.2}")),
        table.rows.len() - agreed
    ));
    Ok(())
}

pub fn score(arguments: &Score) -> Result<()> {
    let miner = arguments.mining.miner()?;
    let labels = Labels::read(&arguments.labels, &miner.encoding, &miner.contexts)?;
    if let Some(empty) = labels.0.values().find(|label| label.context.is_none()) {
        bail!(
            "{}: the context is empty\nhint: write the one that the raters agreed on, or MISC",
            empty.place
        );
    }
    let mut parameters = all_parameters(&arguments.sources, &miner.encoding)?;
    parameters.retain(|it| labels.of(it).is_some());
    let found: HashSet<_> = parameters
        .iter()
        .filter_map(|it| Some(labels.of(it)?.0))
        .collect();
    if let Some((_, (key, label))) = labels
        .0
        .iter()
        .enumerate()
        .find(|(index, _)| !found.contains(index))
    {
        bail!(
            "{}: the sources have no {}\nhint: name the sources of every labelled project, in the version that was labelled",
            label.place,
            key.join(" ")
        );
    }
    ensure!(
        !parameters.is_empty(),
        "{} has no labels\nhint: `suitelab inputs draw` writes a sheet to fill in",
        arguments.labels.display()
    );
    let mined = miner.mine(parameters)?;
    match mined.iter().filter(|one| one.context.is_err()).count() {
        0 => {}
        count => terminal::warn(format!(
            "the model gave no usable answer for {count} parameters, which count as MISC"
        )),
    }
    let scored = mined.iter().filter_map(|one| {
        let (
            _,
            Label {
                context,
                project,
                category,
                ..
            },
        ) = labels.of(&one.parameter)?;
        let [label, project, category] =
            [context, project, category].map(|text| text.as_deref().unwrap_or_default());
        Some(Scored {
            category,
            project,
            class: &one.parameter.class,
            kind: one.parameter.kind,
            label,
            mined: one.name().unwrap_or(MISC),
        })
    });
    let output = arguments
        .out
        .as_ref()
        .map(|folder| arguments.force.output(folder, "inputs score"));
    arguments
        .mining
        .printing
        .print(&score_miner(&scored.collect::<Vec<_>>(), output.as_ref())?)
}
