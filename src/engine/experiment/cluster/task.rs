//! What one task of a wave does on its node: the steps of its cells that need no network.

use std::{collections::HashSet, io::Write, path::Path};

use anyhow::{Context, Result};

use super::wave::Wave;
use crate::{
    base::{failure::Accident, store::files, terminal},
    engine::experiment::{
        Experiment, RECORDING,
        runner::{Runner, shared_recording},
        selection::Selection,
    },
    report::record::Status,
    services::session::{Receipts, Step},
};

pub fn work(folder: &Path, task: usize) -> Result<()> {
    let wave = Wave::open(folder)?;
    run(&wave, task).inspect_err(|error| {
        // Without this file the task counts as pre-empted, and is tried again.
        if !error.is::<Accident>() {
            let _ = files::write(&wave.file(task, "error"), format!("{error:#}"));
        }
    })
}

fn run(wave: &Wave, task: usize) -> Result<()> {
    let plan = &wave.plan;
    let results = &wave.results;
    let experiment = Experiment::load(&plan.experiment)?;
    let own: HashSet<_> = plan
        .tasks
        .get(task)
        .context("the wave has no such task")?
        .iter()
        .collect();
    let cells: Vec<_> = (0..experiment.cells.len())
        .filter(|&at| own.contains(&experiment.cells[at].blank.columns.cell))
        .collect();
    let session = experiment.session(
        shared_recording(results.join(RECORDING), plan.replay, results),
        Some(plan.jvms),
    )?;
    let runner = Runner::prepare(
        &experiment,
        results,
        Selection::of(cells.clone()),
        session,
        None,
    )?;
    runner.session.gate.open_to(Step::is_offline);
    let done = files::open_lock(&wave.file(task, "done"))?;
    runner.in_parallel("steps", &cells, runner.session.parallel.jvms, |index| {
        let cell = runner.cell(index);
        let accident = if plan.is_search && runner.parts.subjects.contains_key(&cell.cell.subject) {
            cell.original(&mut Receipts::default()).map(|_| None)
        } else {
            cell.run().map(|done| done.record.columns).map(|it| {
                if it.status == Status::Pending {
                    it.detail
                } else {
                    None
                }
            })
        };
        let id = &cell.cell.blank.columns.cell;
        match accident
            .or_else(|error| error.downcast::<Step>().map(|_| None))
            .or_else(|error| error.downcast::<Accident>().map(|it| Some(it.to_string())))?
        {
            Some(accident) => terminal::note(format!("{id}: {accident}")),
            None => (&done).write_all(format!("{id}\n").as_bytes())?,
        }
        Ok(())
    })
}
