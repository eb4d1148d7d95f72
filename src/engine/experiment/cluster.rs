//! Spreads an experiment's missing steps over a Slurm cluster, in waves of job arrays.
//!
//! Tasks only add to the store and the recording. The submitting host makes every record from
//! those, as a local run does, and keeps the steps that need a network. So a lost task costs the
//! step that it was in, and nothing else.

mod task;
mod wave;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::{Result, bail};

use self::wave::{Plan, Wave};
pub use self::{task::work, wave::cancel};
use super::{
    forecast::check_seconds,
    runner::{Missing, Runner},
};
use crate::{
    base::{
        failure::{Cause, Failure},
        terminal,
    },
    report::record::{Record, journal::Journal},
    services::slurm::Settings,
};

/// A cluster on which so many waves in a row get nothing done is broken, and not just busy.
const MOST_IDLE_WAVES: usize = 3;
/// A step that tasks did so often, and that is still missing, is one that they do under other
/// conditions than this host asks for.
const MOST_VISITS: usize = 3;

pub struct Cluster<'a> {
    pub runner: &'a Runner<'a>,
    pub settings: &'a Settings,
    pub replay: bool,
    /// Return once a wave is under way.
    pub detach: bool,
}

/// Waits for the wave that an earlier run left behind. Returns whether this run may go on.
pub fn pick_up(results: &Path, detach: bool) -> Result<bool> {
    let Some(wave) = Wave::find(results)? else {
        return Ok(true);
    };
    let was_cancelled_before = wave.is_cancelled();
    if detach && !was_cancelled_before && wave.is_under_way()? {
        terminal::note(wave.progress()?);
        return Ok(false);
    }
    Ok(wave.wait()?.is_some() || was_cancelled_before)
}

/// Tests never run on the submitting host unasked.
fn leave_pending(missing: &[Missing], records: &mut [Record], detail: &str) {
    for &(index, _) in missing {
        records[index]
            .columns
            .fail(&Failure::new(Cause::Killed, detail));
    }
}

impl Cluster<'_> {
    pub fn fill(
        &self,
        mut missing: Vec<Missing>,
        records: &mut [Record],
        journal: &Journal,
    ) -> Result<()> {
        let runner = self.runner;
        let mut visits = HashMap::<usize, usize>::new();
        let mut idle_waves = 0;
        while !missing.is_empty() && !runner.session.gate.is_late() {
            let (on_nodes, on_host): (Vec<Missing>, Vec<Missing>) =
                missing.iter().partition(|(_, step)| step.is_offline());
            let is_stuck =
                |(index, _): &Missing| visits.get(index).is_some_and(|&count| count >= MOST_VISITS);
            let on_nodes: Vec<_> = on_nodes
                .into_iter()
                .filter(|cell| !is_stuck(cell))
                .collect();
            if on_nodes.is_empty() && on_host.is_empty() {
                let detail = "three Slurm tasks did its steps, and this host finds none of them done; \
                              see their logs in .run/slurm of the results, or run here with --local";
                leave_pending(&missing, records, detail);
                return Ok(());
            }
            let wave = (!on_nodes.is_empty())
                .then(|| self.submit(&on_nodes))
                .transpose()?;
            if self.detach && wave.is_some() {
                terminal::note("run the same command to go on, or `suitelab cancel` to stop");
                return Ok(());
            }

            let on_host: Vec<_> = on_host.into_iter().map(|(index, _)| index).collect();
            runner.session.gate.open_to(|step| !step.is_offline());
            let ended: HashSet<_> = runner
                .advance("asking models", &on_host, records, journal)?
                .into_iter()
                .collect();
            on_host.iter().for_each(|index| _ = visits.remove(index));

            if let Some(wave) = wave {
                let Some(done) = wave.wait()? else {
                    return self.probe(&missing, &ended, records, journal).map(drop);
                };
                idle_waves = if done.is_empty() { idle_waves + 1 } else { 0 };
                let visited = on_nodes
                    .iter()
                    .filter(|(index, _)| done.contains(&records[*index].columns.cell));
                visited.for_each(|(index, _)| *visits.entry(*index).or_default() += 1);
            }
            missing = self.probe(&missing, &ended, records, journal)?;
            if idle_waves == MOST_IDLE_WAVES {
                let detail = "three waves of Slurm tasks got nothing done; their logs are in .run/slurm of the results";
                leave_pending(&missing, records, detail);
                return Ok(());
            }
        }
        // Any cell that is left is out of time, and gets its record so.
        runner.fill(&missing, records, journal)
    }

    fn probe(
        &self,
        missing: &[Missing],
        ended: &HashSet<usize>,
        records: &mut [Record],
        journal: &Journal,
    ) -> Result<Vec<Missing>> {
        let open: Vec<_> = missing
            .iter()
            .map(|&(index, _)| index)
            .filter(|index| !ended.contains(index))
            .collect();
        let missing = self.runner.probe(&open, records, false)?;
        journal.replace(records).map(|()| missing)
    }

    fn submit(&self, missing: &[Missing]) -> Result<Wave> {
        let runner = self.runner;
        let parts = &self.runner.parts;
        parts.install_tools(&runner.session.jvm)?;
        // Searches get waves of their own, as they get the cores to themselves in a local run.
        let searches = runner.searches(missing);
        let is_search = !searches.is_empty();
        let cells = if is_search {
            searches
        } else {
            missing.iter().map(|&(index, _)| index).collect()
        };
        let timed = cells
            .iter()
            .map(|&index| &runner.experiment.cells[index])
            .map(|cell| {
                let search = match cell.generator {
                    Some(index) if is_search => Some(parts.generators[&index].expected_time()),
                    _ => None,
                };
                (
                    cell.blank.columns.cell.clone(),
                    search.map_or_else(
                        || check_seconds(cell, parts, None),
                        |time| time.as_secs_f64(),
                    ),
                )
            });
        let timed: Vec<_> = timed.collect();
        if timed
            .iter()
            .any(|(_, seconds)| *seconds > self.settings.time().as_secs_f64())
        {
            bail!(
                "{}: one step takes longer than a task may\nhint: raise `slurm.time`",
                runner.experiment.document.place("slurm")
            );
        }
        let plan = Plan {
            experiment: std::path::absolute(&runner.experiment.document.path)?,
            replay: self.replay,
            jvms: self.settings.cpus(),
            is_search,
            tasks: self.settings.batches(timed),
        };
        Wave::submit(
            runner.results,
            plan,
            self.settings,
            &runner.session.jvm.home,
        )
    }
}
