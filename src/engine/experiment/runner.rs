//! Runs cells on this machine, in parallel, and saves each record as it arrives.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Mutex,
};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Experiment,
    cell::{CellRun, Done},
    parts::{Parts, Wanted},
    selection::Selection,
};
use crate::{
    base::{
        failure::{Accident, Cause},
        store::{OutputFile, Overwrite, Recording},
        terminal,
    },
    report::{
        record::{Record, Status, journal::Journal},
        results,
    },
    services::{
        jvm::check::SuiteFiles,
        session::{Receipts, Session, Setup, Step},
    },
};

pub struct Runner<'a> {
    pub experiment: &'a Experiment,
    pub results: &'a Path,
    pub overwrite: Overwrite,
    pub selection: Selection,
    pub parts: Parts,
    pub session: Session,
}

/// A cell, and the first step that it lacks.
pub type Missing = (usize, Step);

impl Experiment {
    pub(super) fn session(
        &self,
        recording: Recording,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Session> {
        let settings = &self.settings;
        Session::open(Setup {
            recording: Some(recording),
            time_budget: settings.budget.time.map(|time| time.0),
            first_seed: Some(settings.seed),
            ..settings
                .limits
                .setup(settings.jdk.as_deref(), jobs, &self.document)?
        })
    }
}

/// The recording of a run that may add to it, beside shards and a cluster's tasks.
pub fn shared_recording(folder: PathBuf, replay: bool, results: &Path) -> Recording {
    Recording::open(folder, replay).shared_through(results.join(".run/recording.lock"))
}

impl<'a> Runner<'a> {
    pub fn prepare(
        experiment: &'a Experiment,
        results: &'a Path,
        selection: Selection,
        session: Session,
        unfetched: Option<&dyn Fn(usize) -> bool>,
    ) -> Result<Self> {
        let cells: Vec<_> = selection
            .cells
            .iter()
            .map(|&index| &experiment.cells[index])
            .collect();
        let wanted = Wanted {
            cells: &cells,
            shards: selection.shards,
            unfetched,
        };
        let parts = Parts::prepare(experiment, &wanted, &session)?;
        Ok(Self {
            parts,
            experiment,
            results,
            overwrite: Overwrite::OwnFiles,
            selection,
            session,
        })
    }

    pub fn cell(&self, index: usize) -> CellRun<'_> {
        let cell = &self.experiment.cells[index];
        CellRun {
            session: &self.session,
            parts: &self.parts,
            cell,
            retry: self.selection.retry(index, cell),
        }
    }

    /// Runs cells against the closed gate, and returns those that lack a step.
    pub fn probe(
        &self,
        cells: &[usize],
        records: &mut [Record],
        dry_run: bool,
    ) -> Result<Vec<Missing>> {
        self.session.gate.set_open(false);
        // A subject that is out of reach today takes nothing from the results that it gave before.
        let stands = |&&index: &&usize| {
            let earlier = &records[index].columns;
            self.parts
                .unavailable
                .contains_key(&self.experiment.cells[index].subject)
                && earlier.status != Status::Pending
                && earlier.cause != Some(Cause::NoSubject)
        };
        let cells: Vec<_> = cells
            .iter()
            .filter(|index| !stands(index))
            .copied()
            .collect();
        let probe = |&index: &usize| match self.cell(index).run() {
            Ok(done) if dry_run => Ok(Ok(Box::new(done.record))),
            Ok(done) => self.write_suite(done).map(|record| Ok(Box::new(record))),
            Err(error) => error.downcast::<Step>().map(Err),
        };
        let probed: Vec<_> = cells.par_iter().map(probe).collect::<Result<_>>()?;
        let mut missing = Vec::new();
        for (index, probed) in cells.into_iter().zip(probed) {
            records[index] = probed.map(|record| *record).unwrap_or_else(|step| {
                missing.push((index, step));
                self.experiment.cells[index].blank.clone()
            });
        }
        Ok(missing)
    }

    /// One cell for each original suite that is yet to be generated.
    pub fn searches(&self, missing: &[Missing]) -> Vec<usize> {
        let mut origins = HashSet::new();
        let generates = |&&(index, step): &&Missing| {
            step == Step::Generate && origins.insert(self.experiment.cells[index].origin())
        };
        missing
            .iter()
            .filter(generates)
            .map(|&(index, _)| index)
            .collect()
    }

    pub fn fill(
        &self,
        missing: &[Missing],
        records: &mut [Record],
        journal: &Journal,
    ) -> Result<()> {
        self.session.gate.set_open(true);
        // All searches come first, so that none shares its wall time with tests or inference.
        self.in_parallel(
            "generating suites",
            &self.searches(missing),
            self.session.parallel.jvms,
            |index| {
                match self.cell(index).original(&mut Receipts::default()) {
                    // The cell itself tries once more, and records the accident if it repeats.
                    Err(error) if !error.is::<Accident>() => Err(error),
                    _ => Ok(()),
                }
            },
        )?;
        let cells: Vec<_> = missing.iter().map(|&(index, _)| index).collect();
        self.advance("running cells", &cells, records, journal)
            .map(drop)
    }

    /// Runs cells as far as the gate lets them, and returns those that came to an end.
    pub fn advance(
        &self,
        label: &str,
        cells: &[usize],
        records: &mut [Record],
        journal: &Journal,
    ) -> Result<Vec<usize>> {
        let state = Mutex::new((records, Vec::new()));
        self.in_parallel(
            label,
            cells,
            self.session.parallel.jvms + self.session.parallel.model_calls,
            |index| {
                let record = match self.cell(index).run() {
                    Err(error) if error.is::<Step>() => return Ok(()),
                    done => self.write_suite(done?)?,
                };
                journal.append([&record])?;
                let (records, ended) = &mut *state.lock().unwrap();
                records[index] = record;
                ended.push(index);
                Ok(())
            },
        )?;
        Ok(state.into_inner().unwrap().1)
    }

    /// After an error no step starts, but those under way end and are kept.
    pub fn in_parallel(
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
        let queue = Mutex::new(cells.iter());
        let first_error = Mutex::new(None);
        let has_failed = || first_error.lock().unwrap().is_some();
        let next = || {
            if has_failed() {
                None
            } else {
                queue.lock().unwrap().next()
            }
        };
        let worker = || {
            while let Some(&index) = next() {
                if let Err(error) = work(index) {
                    let error = error.context(format!(
                        "in the cell {}",
                        self.experiment.cells[index].blank.columns.cell
                    ));
                    first_error.lock().unwrap().get_or_insert(error);
                    self.session.gate.set_open(false);
                }
                bar.inc(1);
            }
        };
        std::thread::scope(|scope| {
            (0..workers.min(cells.len())).for_each(|_| drop(scope.spawn(worker)))
        });
        first_error.into_inner().unwrap().map_or(Ok(()), Err)
    }

    fn write_suite(&self, Done { record, artefacts }: Done) -> Result<Record> {
        let sources = artefacts.files.iter().flat_map(SuiteFiles::all);
        let mut files: Vec<OutputFile> = sources
            .map(|file| (file.name.clone(), file.text.clone().into()))
            .collect();
        if let Some(matrix) = artefacts.matrix {
            files.push((results::MUTANTS.into(), matrix.to_csv()?.into()));
        }
        results::write_cell(self.results, &record, &files, self.overwrite)?;
        Ok(record)
    }
}
