//! Runs the cells that are missing, in parallel, and saves each record as it arrives.

use std::{
    collections::HashSet,
    fs::{self, File},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{
    Experiment, RECORDING,
    cell::{CellRun, Done},
    forecast::{Forecast, forecast},
    manifest,
    parts::{Parts, require_keys},
    selection::{Filter, Selection},
    settings::MAX_PARALLEL,
    suite_folder,
};
use crate::{
    jvm::{Jvm, jdk_setting},
    lab::{Gate, Lab, Step},
    record::{Accident, Cause, Record, Status, journal::Journal},
    report,
    store::{Home, Recording, files},
    terminal,
};

const DEFAULT_MODEL_CALLS: usize = 4;

pub struct Options {
    pub results: PathBuf,
    pub only: Vec<Filter>,
    pub retry: Vec<Cause>,
    pub mode: Mode,
    pub dry_run: bool,
    pub jobs: Option<NonZeroUsize>,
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
}

#[derive(Clone, Copy)]
pub struct Parallel {
    pub jvms: usize,
    pub model_calls: usize,
}

struct Run<'a> {
    experiment: &'a Experiment,
    results: &'a Path,
    selection: Selection,
    parallel: Parallel,
    parts: Parts,
    lab: Lab,
}

pub fn run(experiment: &Experiment, options: &Options) -> Result<Ran> {
    let results = &options.results;
    let _lock = if options.dry_run { None } else { Some(lock(results)?) };
    let home = Arc::new(Home::locate()?);
    let _store = home.keep_store()?;
    let mut records = experiment.records(results)?;
    let mut run = Run::prepare(experiment, options, &records, home)?;
    if options.mode == Mode::Fresh && !options.dry_run {
        set_recording_aside(results, &records)?;
        run.lab.recording = Recording::open(results.join(RECORDING), false);
        records = experiment.cells.iter().map(|cell| cell.blank.clone()).collect();
    }
    let missing = run.probe(&mut records, options.dry_run)?;
    let keys = require_keys(
        experiment,
        missing
            .iter()
            .filter(|(_, step)| matches!(step, Step::Generate | Step::Summarise | Step::Ask))
            .map(|&(index, _)| &experiment.cells[index]),
    );
    if options.dry_run {
        keys.unwrap_or_else(|missing_key| terminal::warn(format!("{missing_key:#}")));
        let upcoming = missing.iter().map(|&(index, step)| (run.cell(index), step));
        return forecast(upcoming, run.selection.cells.len() - missing.len(), run.parallel).map(Ran::Dry);
    }
    keys?;
    if missing.iter().any(|&(index, step)| step != Step::Check && experiment.cells[index].approach.is_some()) {
        run.parts.encoders.iter().chain(&run.parts.side).try_for_each(|encoder| encoder.make_ready(&run.lab))?;
    }
    let records = run.fill(&missing, records)?;
    manifest::write(experiment, &records, results)?;
    report::write(&records, results)?;
    let pending = run.selection.cells.iter().filter(|&&index| records[index].columns.status == Status::Pending).count();
    Ok(Ran::Records(records, pending))
}

impl<'a> Run<'a> {
    fn prepare(experiment: &'a Experiment, options: &'a Options, records: &[Record], home: Arc<Home>) -> Result<Self> {
        let (settings, document) = (&experiment.settings, &experiment.document);
        let selection = Selection::new(&experiment.cells, records, &options.only, &options.retry)?;
        let cells: Vec<_> = selection.cells.iter().map(|&index| &experiment.cells[index]).collect();
        let recording = recording_folder(experiment, options)?;
        if !recording.exists() && !options.dry_run {
            // Nothing can be recorded yet, so this is known before any download.
            require_keys(experiment, cells.iter().copied())?;
        }
        let parallel = Parallel {
            jvms: settings.limits.jvms(options.jobs),
            model_calls: settings.limits.model_calls.map_or(DEFAULT_MODEL_CALLS, usize::from).min(MAX_PARALLEL),
        };
        let jdk = jdk_setting(settings.jdk.as_deref(), document)?;
        let lab = Lab {
            jvm: Jvm::new(home, jdk.as_deref(), parallel.jvms, settings.limits.bounds())
                .with_context(|| document.place("jdk"))?,
            recording: Recording::open(recording, options.mode == Mode::Replay),
            gate: Gate::new(settings.budget.time.map(|time| Instant::now() + time.0)),
            first_seed: settings.seed,
        };
        let parts = Parts::prepare(experiment, &cells, &lab, parallel.model_calls)?;
        Ok(Self { experiment, results: &options.results, selection, parallel, parts, lab })
    }

    fn cell(&self, index: usize) -> CellRun<'_> {
        let cell = &self.experiment.cells[index];
        CellRun { lab: &self.lab, parts: &self.parts, cell, retry: self.selection.retry(index, cell) }
    }

    /// Runs every selected cell against the closed gate. Returns those that lack a step, and the step.
    fn probe(&self, records: &mut [Record], dry_run: bool) -> Result<Vec<(usize, Step)>> {
        let probe = |&index: &usize| match self.cell(index).run() {
            Ok(done) if dry_run => Ok(Ok(done.record)),
            Ok(done) => self.write_suite(done).map(Ok),
            Err(error) => error.downcast::<Step>().map(Err),
        };
        let probed: Vec<_> = self.selection.cells.par_iter().map(probe).collect::<Result<_>>()?;
        let mut missing = Vec::new();
        for (&index, probed) in self.selection.cells.iter().zip(probed) {
            records[index] = probed.unwrap_or_else(|step| {
                missing.push((index, step));
                self.experiment.cells[index].blank.clone()
            });
        }
        Ok(missing)
    }

    fn fill(&self, missing: &[(usize, Step)], records: Vec<Record>) -> Result<Vec<Record>> {
        let journal = Journal::start(self.results, &records)?;
        self.lab.gate.set_open(true);
        // All searches come first, so that none shares its wall time with tests or inference.
        let mut origins = HashSet::new();
        let generates = |&&(index, step): &&(usize, Step)| {
            step == Step::Generate && origins.insert(self.experiment.cells[index].origin())
        };
        let searches: Vec<_> = missing.iter().filter(generates).map(|&(index, _)| index).collect();
        self.in_parallel("generating suites", &searches, self.parallel.jvms, |index| {
            match self.cell(index).original(&mut Record::default()) {
                // The cell itself tries once more, and records the accident if it repeats.
                Err(error) if !error.is::<Accident>() => Err(error),
                _ => Ok(()),
            }
        })?;
        let records = Mutex::new(records);
        let cells: Vec<_> = missing.iter().map(|&(index, _)| index).collect();
        self.in_parallel("running cells", &cells, self.parallel.jvms + self.parallel.model_calls, |index| {
            let record = self.write_suite(self.cell(index).run()?)?;
            journal.append(&record)?;
            records.lock().unwrap()[index] = record;
            Ok(())
        })?;
        let records = records.into_inner().unwrap();
        Journal::start(self.results, &records)?;
        Ok(records)
    }

    /// After an error no step starts, but those under way end and are kept.
    fn in_parallel(
        &self,
        label: &str,
        cells: &[usize],
        workers: usize,
        work: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        let bar = terminal::counter(label, cells.len());
        let (queue, first_error) = (Mutex::new(cells.iter()), Mutex::new(None));
        let next = || queue.lock().unwrap().next().filter(|_| first_error.lock().unwrap().is_none());
        let worker = || {
            while let Some(&index) = next() {
                if let Err(error) = work(index) {
                    let error =
                        error.context(format!("in the cell {}", self.experiment.cells[index].blank.columns.cell));
                    first_error.lock().unwrap().get_or_insert(error);
                    self.lab.gate.set_open(false);
                }
                bar.inc(1);
            }
        };
        std::thread::scope(|scope| (0..workers.min(cells.len())).for_each(|_| drop(scope.spawn(worker))));
        first_error.into_inner().unwrap().map_or(Ok(()), Err)
    }

    fn write_suite(&self, Done { record, files: suite, matrix }: Done) -> Result<Record> {
        let folder = suite_folder(self.results, &record);
        files::remove_folder(&folder)?;
        for file in suite.iter().flat_map(|files| std::iter::once(&files.suite).chain(&files.scaffolding)) {
            files::write(&folder.join(&file.name), &file.text)?;
        }
        if let Some(matrix) = matrix {
            files::write(&folder.join("mutants.csv"), matrix.to_csv()?)?;
        }
        Ok(record)
    }
}

pub fn lock(results: &Path) -> Result<File> {
    let lock = files::open_lock(&results.join(".lock"))?;
    if lock.try_lock().is_err() {
        terminal::note(format!("another run is using {}; waiting for it to end", results.display()));
        lock.lock()?;
    }
    Ok(lock)
}

fn recording_folder(experiment: &Experiment, options: &Options) -> Result<PathBuf> {
    let own = options.results.join(RECORDING);
    Ok(match options.mode {
        // A folder that does not exist: the old recording stays in place until the run is sure to start.
        Mode::Fresh => options.results.join(unused_name(&options.results)),
        // A replay into another folder reads the experiment's usual recording.
        Mode::Replay if !own.exists() => {
            let usual = experiment.results_folder(None).join(RECORDING);
            ensure!(
                usual.exists(),
                "there is no recording at {}\nhint: run without --replay to make one",
                own.display()
            );
            usual
        }
        Mode::Resume | Mode::Replay => own,
    })
}

fn set_recording_aside(results: &Path, records: &[Record]) -> Result<()> {
    let (current, aside) = (results.join(RECORDING), results.join(unused_name(results)));
    if current.exists() {
        Journal::start(results, &[])?;
        fs::rename(&current, &aside).with_context(|| format!("cannot move {}", current.display()))?;
        // Cell by cell: with `--out .`, a folder called suites may hold the user's own files too.
        records.iter().try_for_each(|record| files::remove_folder(&suite_folder(results, record)))?;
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
