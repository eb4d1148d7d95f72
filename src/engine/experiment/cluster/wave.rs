//! One job array, kept as files in the results folder, so that another process can pick it up or
//! cancel it.

use std::{
    collections::HashSet,
    fs,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::base::{
    store::{Home, files},
    terminal,
};
use crate::services::slurm::{self, Settings};

const FORMAT: u32 = 1;
const FOLDER: &str = ".run/slurm";
const FILE: &str = "wave.json";
const CANCELLED: &str = "cancelled";
const ENDED: &str = "ended";
/// The controller serves a whole cluster, so a long wave asks it seldom.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_OUTAGE: Duration = Duration::from_secs(900);

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub experiment: PathBuf,
    pub replay: bool,
    pub jvms: NonZeroUsize,
    /// Whether its tasks only generate their cells' originals.
    pub is_search: bool,
    /// The cells of each task.
    pub tasks: Vec<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Wave {
    format: u32,
    /// Unique, and known before Slurm hears of it, so that no job can be orphaned.
    name: String,
    pub results: PathBuf,
    pub plan: Plan,
    #[serde(skip)]
    folder: PathBuf,
}

/// Returns how many tasks had not ended.
pub fn cancel(results: &Path) -> Result<usize> {
    let Some(wave) = Wave::find(results)? else {
        return Ok(0);
    };
    files::write(&wave.folder.join(CANCELLED), "")?;
    let queued = slurm::queue(&wave.name, &wave.folder)?.len();
    slurm::cancel(&wave.name, &wave.folder).map(|()| queued)
}

impl Wave {
    pub fn submit(results: &Path, plan: Plan, settings: &Settings, home: &Home) -> Result<Self> {
        let results = std::path::absolute(results)?;
        let folder = results.join(FOLDER);
        files::remove_folder(&folder)?;
        let wave = Self {
            format: FORMAT,
            name: format!("suitelab-{:012x}", fastrand::u64(..1 << 48)),
            results,
            plan,
            folder,
        };
        files::write_synced(&wave.folder.join(FILE), serde_json::to_string(&wave)?)?;
        let submitted = settings.submit(&wave.name, wave.plan.tasks.len(), &wave.folder, home);
        submitted.inspect_err(|_| {
            drop(slurm::cancel(&wave.name, &wave.folder).and(files::remove_folder(&wave.folder)))
        })?;
        terminal::note(format!(
            "submitted {} tasks to Slurm as {}",
            wave.plan.tasks.len(),
            wave.name
        ));
        Ok(wave)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let wave = fs::read(&path)
            .map_err(anyhow::Error::from)
            .and_then(|bytes| Ok(serde_json::from_slice::<Self>(&bytes)?));
        let wave = wave.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            wave.format == FORMAT,
            "{} has format {}\nhint: upgrade suitelab",
            path.display(),
            wave.format
        );
        Ok(Self {
            folder: folder.to_owned(),
            ..wave
        })
    }

    /// The wave whose end nobody has seen yet.
    pub fn find(results: &Path) -> Result<Option<Self>> {
        let folder = std::path::absolute(results.join(FOLDER))?;
        (folder.join(FILE).exists() && !folder.join(ENDED).exists())
            .then(|| Self::open(&folder))
            .transpose()
    }

    pub fn is_under_way(&self) -> Result<bool> {
        Ok(!slurm::queue(&self.name, &self.folder)?.is_empty())
    }

    pub fn is_cancelled(&self) -> bool {
        self.folder.join(CANCELLED).exists()
    }

    /// A task's file of one kind: `done` lists its finished cells, and `error` says why it stopped.
    pub fn file(&self, task: usize, kind: &str) -> PathBuf {
        self.folder.join(format!("{task}.{kind}"))
    }

    fn done(&self) -> HashSet<String> {
        let lists = (0..self.plan.tasks.len())
            .filter_map(|task| fs::read_to_string(self.file(task, "done")).ok());
        lists
            .flat_map(|list| list.lines().map(String::from).collect::<Vec<_>>())
            .collect()
    }

    fn steps(&self) -> usize {
        self.plan.tasks.iter().map(Vec::len).sum()
    }

    pub fn progress(&self) -> Result<String> {
        Ok(format!(
            "{}: {} of {} steps are done; {}",
            self.name,
            self.done().len(),
            self.steps(),
            self.queued()?.1
        ))
    }

    fn queued(&self) -> Result<(usize, String)> {
        let states = slurm::queue(&self.name, &self.folder)?;
        let waiting = states.iter().filter(|state| *state == "PENDING").count();
        Ok((
            states.len(),
            format!("{} tasks run, {waiting} wait", states.len() - waiting),
        ))
    }

    /// The cells whose steps were done, or `None` if the user cancelled the run.
    pub fn wait(self) -> Result<Option<HashSet<String>>> {
        let label = if self.plan.is_search {
            "searches on Slurm"
        } else {
            "cells on Slurm"
        };
        let bar = terminal::counter(label, self.steps());
        let started = Instant::now();
        let mut last_heard = Instant::now();
        loop {
            match self.queued() {
                Ok((0, _)) => break,
                Ok((_, tasks)) => {
                    (last_heard, _) = (Instant::now(), bar.set_message(format!("{label}; {tasks}")))
                }
                // A controller may be restarted while its tasks run on.
                Err(_) if last_heard > started && last_heard.elapsed() < LONGEST_OUTAGE => {}
                Err(error) => return Err(error),
            }
            bar.set_position(self.done().len() as u64);
            std::thread::sleep(
                (started.elapsed() / 20).clamp(Duration::from_secs(1), LONGEST_PAUSE),
            );
        }
        files::write(&self.folder.join(ENDED), "")?;
        if self.is_cancelled() {
            terminal::note(format!("{} was cancelled", self.name));
            return Ok(None);
        }
        for task in 0..self.plan.tasks.len() {
            if let Ok(error) = fs::read_to_string(self.file(task, "error")) {
                bail!(
                    "a Slurm task stopped, see {}: {error}",
                    self.file(task, "log").display()
                );
            }
        }
        let done = self.done();
        if done.len() < self.steps() {
            terminal::note(format!(
                "{} steps were cut short, and are submitted again",
                self.steps() - done.len()
            ));
        }
        Ok(Some(done))
    }
}
