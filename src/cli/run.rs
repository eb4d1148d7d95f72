//! `suitelab run`.

use std::{num::NonZeroUsize, path::Path, process::ExitCode};

use anyhow::{Result, ensure};
use clap::{Args, builder::TypedValueParser};
use indexmap::IndexMap;
use strum::VariantNames;

use super::{Force, Format, Located, Printing};
use crate::{
    base::{failure::Cause, terminal},
    engine::{
        experiment::{
            self, Experiment, Filter, Forecast, Mode, Options, Place, Ran, RetryOf, Shard,
        },
        study::Study,
    },
    report::{self, Source, Table, record::Status},
};

/// The columns of Table 2 and of the headline table that fit a terminal.
const AXES: [&str; 5] = ["experiment", "dataset", "generator", "approach", "model"];
const RATES: [&str; 8] = [
    "attempts",
    "nothing_to_test",
    "pending",
    "parsed",
    "compiled",
    "passed",
    "mean_tests",
    "tests_kept",
];
const QUALITIES: [&str; 4] = [
    "kills_kept",
    "line_coverage",
    "mutation_score",
    "readability",
];

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    located: Located,
    /// Run one slice. Axes: dataset, project, class, subject, generator, repeat, approach, context,
    /// model
    #[arg(long, value_name = "AXIS=VALUE")]
    only: Vec<Filter>,
    /// List what would run and why, with estimated time, tokens and cost
    #[arg(long)]
    dry_run: bool,
    /// Start a new recording, and keep the old one
    #[arg(long, conflicts_with_all = ["replay", "retry"])]
    fresh: bool,
    /// Generate nothing and call no model: what is not recorded is an error
    #[arg(long)]
    replay: bool,
    /// Run again the cells that failed for this cause, or with `starved` the searches that got too
    /// little processor time
    #[arg(long, value_name = "CAUSE", value_parser = retry_parser(), hide_possible_values = true)]
    retry: Vec<RetryOf>,
    /// How many JVMs may run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run part I of N. The parts may run at once, on machines that share the results folder
    #[arg(long, value_name = "I/N", conflicts_with = "fresh")]
    shard: Option<Shard>,
    /// Run on this machine, though the experiment has `slurm`
    #[arg(long)]
    local: bool,
    /// Submit the next wave to Slurm, or say how far the current one is, and return
    #[arg(long, conflicts_with_all = ["local", "shard", "dry_run"])]
    detach: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    printing: Printing,
}

pub fn cause_parser() -> impl TypedValueParser<Value = Cause> {
    clap::builder::PossibleValuesParser::new(Cause::VARIANTS).try_map(|name| name.parse::<Cause>())
}

fn retry_parser() -> impl TypedValueParser<Value = RetryOf> {
    let names = Cause::VARIANTS.iter().chain(&["starved"]);
    clap::builder::PossibleValuesParser::new(names)
        .map(|name| name.parse().map_or(RetryOf::Starved, RetryOf::Cause))
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments {
        located,
        only,
        dry_run,
        fresh,
        replay,
        retry,
        jobs,
        shard,
        local,
        detach,
        force,
        printing,
    } = arguments;
    let overwrite = force.overwrite();
    if let Some(study) = Study::load(&located.experiment)? {
        ensure!(
            !(dry_run || fresh || replay || detach) && retry.is_empty() && shard.is_none(),
            "a study has no recording and no cells\nhint: of the options, it takes --only, --jobs, --out and --force"
        );
        return super::study::run(
            &study,
            located.out.as_deref(),
            overwrite,
            &only,
            jobs,
            &printing,
        );
    }
    let experiment = Experiment::load(&located.experiment)?;
    let mode = match (fresh, replay) {
        (true, _) => Mode::Fresh,
        (_, true) => Mode::Replay,
        _ => Mode::Resume,
    };
    let place = shard.map_or(
        if local {
            Place::Local
        } else {
            Place::AsWritten { detach }
        },
        Place::Shard,
    );
    let options = Options {
        results: experiment.results_folder(located.out.as_deref()),
        overwrite,
        only,
        retry,
        mode,
        dry_run,
        jobs,
        place,
    };
    match experiment::run(&experiment, &options)? {
        Ran::Dry(forecast) => print_forecast(&forecast, &printing).map(|()| ExitCode::SUCCESS),
        Ran::Detached => Ok(ExitCode::from(1)),
        Ran::Records(records, pending) => {
            let source = experiment.report_source(&options.results, &records);
            print_summary(&[source], &options.results, &printing)?;
            Ok(ExitCode::from(u8::from(pending > 0)))
        }
    }
}

pub fn print_summary(sources: &[Source], results: &Path, printing: &Printing) -> Result<()> {
    let rates = report::success_rates(sources);
    if printing.format == Format::Table {
        printing
            .print(&rates.with_columns(|name| AXES.contains(&name) || RATES.contains(&name)))?;
        let qualities = report::headline(sources)
            .with_columns(|name| AXES.contains(&name) || QUALITIES.contains(&name));
        if qualities
            .columns
            .iter()
            .any(|name| QUALITIES.contains(&name.as_str()))
        {
            super::print(&format!("\n{}", qualities.to_text()))?;
        }
    } else {
        printing.print(&rates)?;
    }
    let mut causes = IndexMap::new();
    for cell in sources
        .iter()
        .flat_map(|source| source.records)
        .map(|record| &record.columns)
    {
        if let Some(cause) = cell.cause {
            causes
                .entry((cell.status, cause))
                .or_insert((0, &cell.detail))
                .0 += 1;
        }
    }
    causes.sort_keys();
    for ((status, cause), (count, example)) in &causes {
        let example = match example {
            Some(detail) if *status == Status::Pending => format!(": {detail}"),
            _ => String::new(),
        };
        terminal::note(format!("{count} {status} ({cause}){example}"));
    }
    report::starvation_warning(sources)
        .iter()
        .for_each(terminal::warn);
    if causes.keys().any(|(status, _)| *status == Status::Pending) {
        terminal::note("pending cells are not results; `suitelab run` tries them again");
    }
    terminal::note(format!(
        "{} shows the tables, figures and suites, whose files lie beside it",
        results.join(report::PAGE).display()
    ));
    Ok(())
}

fn print_forecast(forecast: &Forecast, printing: &Printing) -> Result<()> {
    let cells = || forecast.cells.iter();
    let mut table = Table::new(
        ["cell", "why", "seconds", "model_calls", "tokens", "cost"],
        4,
    );
    for cell in cells() {
        let seconds = cell.seconds.round() as u64;
        table.rows.push(vec![
            cell.cell.clone().into(),
            cell.why.to_string().into(),
            seconds.into(),
            cell.calls.into(),
            cell.tokens.into(),
            cell.cost.into(),
        ]);
    }
    printing.print(&table)?;
    if !forecast.imports.is_empty() {
        let rows = forecast
            .imports
            .iter()
            .map(|row| row.clone().map(Into::into).into());
        let imports = Table::with_rows(["imported_cell", "files"], rows.collect()).to_text();
        match printing.format {
            Format::Table => super::print(&format!("\n{imports}"))?,
            Format::Csv | Format::Json => terminal::note(imports.trim_end()),
        }
    }
    if forecast.unfetched > 0 {
        let count = forecast.unfetched;
        terminal::note(format!(
            "{count} subjects were not fetched, and count as typical; `suitelab subjects` fetches them"
        ));
    }
    let cost = cells().try_fold(0.0, |sum, cell| Some(sum + cell.cost?));
    let total = format!(
        "{} cells would run and {} are done. Estimated time {}, {} model calls, {} tokens, cost {}",
        forecast.cells.len(),
        forecast.finished,
        humantime::format_duration(forecast.time),
        cells().map(|cell| cell.calls).sum::<u64>(),
        cells().map(|cell| cell.tokens).sum::<u64>(),
        cost.map_or(
            "unknown (give each model a `price`)".to_owned(),
            |cost| format!("{cost:.2}")
        ),
    );
    match printing.format {
        Format::Table => super::print(&format!("\n{total}\n"))?,
        Format::Csv | Format::Json => terminal::note(total),
    }
    Ok(())
}

pub fn cancel(located: &Located) -> Result<()> {
    let results = Experiment::load(&located.experiment)?.results_folder(located.out.as_deref());
    terminal::note(match experiment::cancel(&results)? {
        0 => "no Slurm task of this experiment is under way".to_owned(),
        tasks => format!(
            "cancelled {tasks} tasks; what they finished is kept, and `suitelab run` goes on from there"
        ),
    });
    Ok(())
}
