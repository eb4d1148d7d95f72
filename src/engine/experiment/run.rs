//! `run` from start to end: the lock, the recording, the missing cells, and the report.

use std::{
    collections::HashSet,
    fs::{self, File},
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{
    Experiment, RECORDING,
    cluster::{self, Cluster},
    forecast::{Forecast, forecast},
    imports, manifest, ownership,
    parts::require_keys,
    runner::{Missing, Runner, shared_recording},
    selection::{Filter, RetryOf, Selection, Shard},
};
use crate::{
    base::{
        store::{Overwrite, Recording, files},
        terminal,
        text::Encoding,
    },
    report::{
        self, difference,
        record::{
            Record, Status,
            journal::{self, Journal},
        },
    },
    services::session::Step,
};

pub struct Options {
    pub results: PathBuf,
    pub overwrite: Overwrite,
    pub only: Vec<Filter>,
    pub retry: Vec<RetryOf>,
    pub mode: Mode,
    pub dry_run: bool,
    pub jobs: Option<NonZeroUsize>,
    pub place: Place,
    /// That of the sheets which raters returned.
    pub encoding: Encoding,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// On Slurm, if the experiment says so.
    AsWritten {
        detach: bool,
    },
    Local,
    Shard(Shard),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Resume,
    Fresh,
    Replay,
}

pub enum Ran {
    Dry(Forecast),
    /// Every cell's record, and how many of the selected ones are still pending.
    Records(Vec<Record>, usize),
    /// A cluster is still at work, or was told to stop.
    Detached,
}

pub fn run(experiment: &Experiment, options: &Options) -> Result<Ran> {
    if options.dry_run {
        return dry_run(experiment, options).map(Ran::Dry);
    }
    let results = &options.results;
    let journal = Journal::of(&options.results);
    let is_shard = matches!(options.place, Place::Shard(_));
    let detach = matches!(options.place, Place::AsWritten { detach: true });
    let slurm = match options.place {
        Place::AsWritten { .. } => experiment.settings.slurm.as_ref(),
        Place::Local | Place::Shard(_) => None,
    };
    ensure!(
        slurm.is_some() || !detach,
        "only a run on a cluster can be left\nhint: add `slurm` to the experiment"
    );
    let lock = if is_shard {
        lock_shared(results)?
    } else {
        lock(results)?
    };
    // Its tasks write to the recording, so it must end before that is set aside.
    if (slurm.is_some() || options.mode == Mode::Fresh) && !cluster::pick_up(results, detach)? {
        return Ok(Ran::Detached);
    }

    let output = experiment.open_results(Some(results), options.overwrite)?;
    report::results::require_free(&output, experiment.cells.iter().map(|cell| &cell.blank))?;
    ownership::claim(&experiment.document, results)?;
    report::results::keep_private_files_out_of_git(results)?;

    let mut records = experiment.records(results)?;
    let replaced = (options.mode == Mode::Replay).then(|| records.clone());
    let mut runner = Runner {
        overwrite: options.overwrite,
        ..prepare(experiment, options, &records)?
    };
    ensure!(
        slurm.is_none() || !runner.selection.sets_results_aside(),
        "--retry of an outcome does not go through Slurm\nhint: add --local, under `srun` if this host is not for work"
    );
    if options.mode == Mode::Fresh {
        set_recording_aside(results, &records, options.overwrite)?;
        runner.session.recording = shared_recording(results.join(RECORDING), false, results);
        records = experiment
            .cells
            .iter()
            .map(|cell| cell.blank.clone())
            .collect();
    }
    let selected = &runner.selection.cells;
    imports::warn_of_left_over_files(&runner)?;
    let missing = runner.probe(selected, &mut records, false)?;
    require_keys_for(experiment, &missing)?;
    if missing
        .iter()
        .any(|&(index, step)| step != Step::Check && experiment.cells[index].approach.is_some())
    {
        runner
            .parts
            .encoders
            .iter()
            .chain(&runner.parts.side)
            .try_for_each(|encoder| encoder.make_ready(&runner.session))?;
    }
    if is_shard {
        journal.append(selected.iter().map(|&index| &records[index]))?
    } else {
        journal.replace(&records)?
    }
    match slurm {
        Some(settings) => {
            let cluster = Cluster {
                runner: &runner,
                settings,
                replay: options.mode == Mode::Replay,
                detach,
            };
            cluster.fill(missing, &mut records, &journal)?;
        }
        None => runner.fill(&missing, &mut records, &journal)?,
    }

    let pending = selected
        .iter()
        .filter(|&&index| records[index].columns.status == Status::Pending)
        .count();
    if let Some(replaced) = replaced {
        // The records of a subject that is out of reach were kept, and not computed again.
        let is_replayed = |at: &&usize| {
            !runner
                .parts
                .unavailable
                .contains_key(&experiment.cells[**at].subject)
        };
        let replayed = || selected.iter().filter(is_replayed);
        say_whether_the_same(
            [&replaced, &records].map(|all| replayed().map(|&at| &all[at]).collect()),
        );
    }
    // The last shard to end writes the report for all.
    if is_shard {
        lock.unlock()?;
        let is_last = lock.try_lock().is_ok();
        records = experiment.records(results)?;
        if !is_last {
            return Ok(Ran::Records(records, pending));
        }
    }
    journal.replace(&records)?;
    manifest::write(experiment, &records, &output)?;
    report::mutants::parquet::write(&records, &output)?;
    report::write(
        experiment.report_source(results, &records),
        experiment.own_report(),
        &output,
        &options.encoding,
    )?;
    Ok(Ran::Records(records, pending))
}

fn say_whether_the_same(before_and_after: [Vec<&Record>; 2]) {
    let (mut differences, compared) = difference::of_records(before_and_after);
    differences.retain(|it| it.kind == difference::Kind::Value);
    match &differences[..] {
        _ if compared == 0 => {
            terminal::note("the replay replaced no record, so nothing was compared")
        }
        [] => terminal::note(format!(
            "the replay gave the same values as all {compared} records that it replaces"
        )),
        some => terminal::warn(format!(
            "the replay differs from the {compared} records that it replaces: {}. The first are:\n{}",
            difference::in_words(some),
            difference::table(&some[..some.len().min(10)])
                .to_text()
                .trim_end()
        )),
    }
}

fn dry_run(experiment: &Experiment, options: &Options) -> Result<Forecast> {
    let mut records = experiment.records(&options.results)?;
    let runner = prepare(experiment, options, &records)?;
    let is_fetched = |index: &&usize| {
        !runner
            .parts
            .unfetched
            .contains(&experiment.cells[**index].subject)
    };
    let (fetched, unfetched): (Vec<usize>, Vec<usize>) =
        runner.selection.cells.iter().partition(is_fetched);
    let stored = records.clone();
    let mut missing = runner.probe(&fetched, &mut records, true)?;
    let first_step = |index: usize| {
        experiment.cells[index]
            .generator
            .map_or(Step::Ask, |_| Step::Generate)
    };
    missing.extend(
        unfetched
            .into_iter()
            .map(|index| (index, first_step(index))),
    );
    missing.sort_by_key(|&(index, _)| index);
    require_keys_for(experiment, &missing)
        .unwrap_or_else(|missing_key| terminal::warn(format!("{missing_key:#}")));
    imports::warn_of_left_over_files(&runner)?;
    Ok(Forecast {
        imports: imports::list(&runner)?,
        ..forecast(&runner, &missing, &stored)?
    })
}

fn prepare<'a>(
    experiment: &'a Experiment,
    options: &'a Options,
    records: &[Record],
) -> Result<Runner<'a>> {
    let mut selection = Selection::new(&experiment.cells, records, &options.only, &options.retry)?;
    if let Place::Shard(shard) = options.place {
        selection.narrow_to_shard(&experiment.cells, experiment.settings.repeats, shard);
    }
    let folder = recording_folder(experiment, options)?;
    let replay = options.mode == Mode::Replay;
    let results = &options.results;
    if options.dry_run {
        let has_result = |(_, record): &(_, &Record)| record.columns.status != Status::Pending;
        let begun: HashSet<_> = experiment
            .cells
            .iter()
            .zip(records)
            .filter(has_result)
            .map(|(cell, _)| cell.subject)
            .collect();
        let session = experiment.session(Recording::open(folder, replay), options.jobs)?;
        return Runner::prepare(
            experiment,
            results,
            selection,
            session,
            Some(&|subject| !replay && !begun.contains(&subject)),
        );
    }
    if !folder.exists() {
        // Nothing can be recorded yet, so this is known before any download.
        require_keys(
            experiment,
            selection
                .cells
                .iter()
                .map(|&index| &experiment.cells[index]),
        )?;
    }
    let session = experiment.session(shared_recording(folder, replay, results), options.jobs)?;
    Runner::prepare(experiment, results, selection, session, None)
}

fn require_keys_for(experiment: &Experiment, missing: &[Missing]) -> Result<()> {
    let may_ask = missing.iter().filter(|(_, step)| {
        matches!(
            step,
            Step::Generate | Step::Grow | Step::Summarise | Step::Ask
        )
    });
    require_keys(
        experiment,
        may_ask.map(|&(index, _)| &experiment.cells[index]),
    )
}

pub fn lock(results: &Path) -> Result<File> {
    wait_for_lock(results, File::try_lock, File::lock)
}

fn lock_shared(results: &Path) -> Result<File> {
    wait_for_lock(results, File::try_lock_shared, File::lock_shared)
}

fn wait_for_lock(
    results: &Path,
    at_once: fn(&File) -> Result<(), fs::TryLockError>,
    waiting: fn(&File) -> std::io::Result<()>,
) -> Result<File> {
    let lock = files::open_lock(&results.join(".lock"))?;
    if at_once(&lock).is_err() {
        terminal::note(format!(
            "another run is using {}; waiting for it to end",
            results.display()
        ));
        waiting(&lock)?;
    }
    Ok(lock)
}

fn recording_folder(experiment: &Experiment, options: &Options) -> Result<PathBuf> {
    let own = options.results.join(RECORDING);
    Ok(match options.mode {
        // A folder that does not exist: the old recording stays in place until the run is sure to
        // start.
        Mode::Fresh => options.results.join(unused_name(&options.results)),
        // A replay into another folder reads the experiment's usual recording.
        Mode::Replay if !own.exists() => {
            let usual = experiment.results_folder(None).join(RECORDING);
            // A run of imported suites records nothing.
            ensure!(
                usual.exists() || journal::holds_a_record(&options.results),
                "there is no recording at {}\nhint: run without --replay to make one",
                own.display()
            );
            usual
        }
        Mode::Resume | Mode::Replay => own,
    })
}

fn set_recording_aside(results: &Path, records: &[Record], overwrite: Overwrite) -> Result<()> {
    let current = results.join(RECORDING);
    let aside = results.join(unused_name(results));
    if current.exists() {
        Journal::of(results).replace(&[])?;
        fs::rename(&current, &aside)
            .with_context(|| format!("cannot move {}", current.display()))?;
        records
            .iter()
            .try_for_each(|record| report::results::write_cell(results, record, &[], overwrite))?;
        terminal::note(format!("the old recording is kept in {}", aside.display()));
    }
    Ok(())
}

fn unused_name(results: &Path) -> String {
    (1..)
        .map(|number| format!("{RECORDING}-{number}"))
        .find(|name| !results.join(name).exists())
        .expect("numbers do not run out")
}
