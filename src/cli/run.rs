//! `suitelab run`.

use std::{num::NonZeroUsize, process::ExitCode};

use anyhow::{Result, ensure};
use clap::{Args, builder::TypedValueParser};
use strum::VariantNames;

use super::{Force, Format, Located, Printing, Reading, printing::results::print_summary};
use crate::{
    base::{failure::Cause, terminal},
    engine::{
        experiment::{
            self, Experiment, Filter, Forecast, Mode, Options, Place, Ran, RetryOf, Shard,
        },
        study::Study,
    },
    report::Table,
};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    located: Located,
    /// Run only the cells with this value, such as approach=rules. The axes are dataset, project,
    /// class, subject, generator, repeat, approach, context, model, and each setting that is swept
    #[arg(long, value_name = "AXIS=VALUE")]
    only: Vec<Filter>,
    /// List what would run and why, with estimated time, tokens and cost
    #[arg(long)]
    dry_run: bool,
    /// Generate every suite and ask every model again. The earlier suites and answers are kept in a
    /// numbered folder
    #[arg(long, conflicts_with_all = ["replay", "retry"])]
    fresh: bool,
    /// Use only recorded suites and answers. One that is missing is an error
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
    /// Submit the next job array to Slurm, or say how far the current one is, and do not wait
    #[arg(long, conflicts_with_all = ["local", "shard", "dry_run"])]
    detach: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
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
        reading,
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
        encoding: reading.encoding(),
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
            cell.why.clone().into(),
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
