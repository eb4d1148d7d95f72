//! `suitelab report`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::{
    Force, Format, Printing, Reading,
    printing::results::{print_summary, require},
};
use crate::{
    base::{
        store::{Output, Overwrite},
        text::Encoding,
    },
    engine::{experiment::Experiment, study::Study},
    report::{self, record::journal},
};

#[derive(Args)]
pub struct Arguments {
    /// One experiment's YAML file, or several to report together
    #[arg(required = true, value_name = "EXPERIMENT")]
    experiments: Vec<PathBuf>,
    /// The results folder [default: results/<experiment>]; for several experiments, where their
    /// joint report goes
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Report several experiments as one, on the classes that they share, so that all their
    /// generators and approaches are compared and ranked together
    #[arg(long)]
    pool: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    reading: Reading,
}

pub fn report(
    Arguments {
        experiments,
        out,
        pool,
        force,
        reading,
    }: &Arguments,
) -> Result<()> {
    let printing = Printing {
        format: Format::Table,
    };
    let out = out.as_deref();
    let [path] = &experiments[..] else {
        let folder =
            out.context("a joint report needs a folder of its own\nhint: name one with --out")?;
        return together(
            experiments,
            *pool,
            &force.output(folder, "joint report"),
            &reading.encoding(),
            &printing,
        );
    };
    ensure!(
        !pool,
        "--pool needs several experiments\nhint: name another, or leave it out"
    );
    if let Some(study) = Study::load(path)? {
        return super::study::report(&study, out, force.overwrite(), &printing);
    }
    let experiment = Experiment::load(path)?;
    let results = experiment.results_folder(out);
    require(&results, journal::FILE_NAME)?;
    let records = experiment.records(&results)?;
    let source = experiment.report_source(&results, &records);
    report::write(
        source,
        experiment.own_report(),
        &experiment.open_results(out, force.overwrite())?,
        &reading.encoding(),
    )?;
    print_summary(&[source], &results, &printing)
}

fn together(
    paths: &[PathBuf],
    is_pooled: bool,
    output: &Output,
    encoding: &Encoding,
    printing: &Printing,
) -> Result<()> {
    report::results::require_apart(output.folder())?;
    let mut loaded = Vec::<(Experiment, _, _)>::new();
    for path in paths {
        ensure!(
            Study::load(path)?.is_none(),
            "{} is a study, which has no cells\nhint: report it alone",
            path.display()
        );
        let experiment = Experiment::load(path)?;
        let is_new = loaded
            .iter()
            .all(|(other, ..)| other.name != experiment.name);
        ensure!(
            is_new,
            "two experiments are called {}\nhint: name each once, and rename one of two namesakes",
            experiment.name
        );
        let results = experiment
            .open_results(None, Overwrite::OwnFiles)?
            .folder()
            .to_owned();
        require(&results, journal::FILE_NAME)?;
        let records = experiment.records(&results)?;
        loaded.push((experiment, results, records));
    }
    if is_pooled {
        let named = loaded
            .iter_mut()
            .map(|(experiment, _, records)| (experiment.name.as_str(), records));
        report::pool(&mut Vec::from_iter(named))?;
    }
    let sources: Vec<_> = loaded
        .iter()
        .map(|(experiment, results, records)| report::Source {
            is_pooled,
            ..experiment.report_source(results, records)
        })
        .collect();
    report::write_together(
        &sources,
        &loaded
            .iter()
            .map(|(it, ..)| it.own_report())
            .collect::<Vec<_>>(),
        output,
        encoding,
    )?;
    print_summary(&sources, output.folder(), printing)
}
