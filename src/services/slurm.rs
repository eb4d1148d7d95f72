//! The `slurm` of an experiment, and the three commands that suitelab gives Slurm.

use std::{ffi::OsStr, num::NonZeroUsize, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::{
    process::{Finished, Job},
    store::Home,
    yaml::{List, Time},
};

const DEADLINE: Duration = Duration::from_secs(300);
const DEFAULT_TIME: Duration = Duration::from_secs(3600);
/// Slurm's default `MaxArraySize` allows this many.
const DEFAULT_ARRAY_SIZE: usize = 1000;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    partition: Option<String>,
    account: Option<String>,
    time: Option<Time>,
    cpus: Option<NonZeroUsize>,
    memory: Option<String>,
    batch: Option<Time>,
    array_size: Option<NonZeroUsize>,
    at_once: Option<NonZeroUsize>,
    options: List<String>,
}

impl Settings {
    pub fn time(&self) -> Duration {
        self.time.map_or(DEFAULT_TIME, |time| time.0)
    }

    pub fn cpus(&self) -> NonZeroUsize {
        self.cpus.unwrap_or(NonZeroUsize::MIN)
    }

    /// Packs steps, each with its expected seconds, into tasks. What one array cannot hold waits
    /// for the next wave.
    pub fn batches(&self, steps: Vec<(String, f64)>) -> Vec<Vec<String>> {
        let room = self
            .batch
            .map_or(self.time() / 6, |batch| batch.0)
            .as_secs_f64()
            * self.cpus().get() as f64;
        let mut tasks = Vec::<Vec<_>>::new();
        let mut filled = 0.0;
        for (step, seconds) in steps {
            match tasks
                .last_mut()
                .filter(|task| filled + seconds <= room || task.len() < self.cpus().get())
            {
                Some(task) => task.push(step),
                None => (filled, _) = (0.0, tasks.push(vec![step])),
            }
            filled += seconds;
        }
        tasks.truncate(self.array_size.map_or(DEFAULT_ARRAY_SIZE, usize::from));
        tasks
    }

    /// Each task runs `suitelab task FOLDER INDEX`.
    pub fn submit(&self, name: &str, tasks: usize, folder: &Path, home: &Home) -> Result<()> {
        let at_once = self
            .at_once
            .map_or(String::new(), |most| format!("%{most}"));
        let chosen = [
            ("partition", &self.partition),
            ("account", &self.account),
            ("mem", &self.memory),
        ];
        let program = std::env::current_exe()?;
        let words =
            [program.as_os_str(), "task".as_ref(), folder.as_os_str()].map(OsStr::to_string_lossy);
        let script = format!(
            "exec {} \"$SLURM_ARRAY_TASK_ID\"",
            shlex::try_join(words.iter().map(|word| &**word))?
        );
        let job = command("sbatch", folder)
            .env("SUITELAB_HOME", home.root())
            .arg(format!("--time={}", self.time().as_secs().div_ceil(60)))
            .arg(format!("--cpus-per-task={}", self.cpus()))
            .args(
                chosen
                    .iter()
                    .filter_map(|(option, value)| Some(format!("--{option}={}", value.as_ref()?))),
            )
            .args(&self.options.0)
            // Not requeued, since a requeued task can be held for ever. The next wave takes what is
            // left.
            .args(["--no-requeue", "--export=ALL", "--output=%a.log"])
            .args([
                format!("--job-name={name}"),
                format!("--array=0-{}{at_once}", tasks - 1),
                format!("--wrap={script}"),
            ]);
        run(job, "sbatch").map(drop)
    }
}

/// The states of the tasks that have not ended, such as `PENDING`.
pub fn queue(name: &str, folder: &Path) -> Result<Vec<String>> {
    let job = command("squeue", folder).args([
        "--noheader",
        "--array",
        "--all",
        "--format=state=%T",
        "--name",
        name,
    ]);
    Ok(run(job, "squeue")?
        .output
        .lines()
        .filter_map(|line| Some(line.strip_prefix("state=")?.to_owned()))
        .collect())
}

pub fn cancel(name: &str, folder: &Path) -> Result<()> {
    run(command("scancel", folder).args(["--name", name]), "scancel").map(drop)
}

/// Tasks inherit this environment, so it holds no key.
fn command(program: &str, folder: &Path) -> Job {
    let passed = [
        "PATH",
        "HOME",
        "USER",
        "LD_LIBRARY_PATH",
        "SLURM_CONF",
        "SLURM_CONF_SERVER",
        "SLURM_CLUSTERS",
        "SUITELAB_CONFINEMENT",
    ];
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let for_sbatch: Vec<_> = names.filter(|name| name.starts_with("SBATCH_")).collect();
    let passed = passed
        .into_iter()
        .chain(for_sbatch.iter().map(String::as_str));
    Job::new(program, folder).inherit(passed).deadline(DEADLINE)
}

fn run(job: Job, name: &str) -> Result<Finished> {
    let hint = "check `slurm` in the experiment file, or run on this machine with --local";
    let finished = job
        .run()
        .map_err(|why| anyhow::anyhow!("{why:#}\nhint: {hint}"))
        .context("cannot reach Slurm")?;
    ensure!(
        finished.succeeded(),
        "{name} failed: {}\nhint: {hint}",
        finished.last_lines(4)
    );
    Ok(finished)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_steps_share_a_task_and_an_array_has_its_limit() {
        let sizes = |yaml: &str, seconds: &[f64]| {
            let steps = seconds
                .iter()
                .map(|&seconds| (String::new(), seconds))
                .collect();
            serde_yaml::from_str::<Settings>(yaml)
                .unwrap()
                .batches(steps)
                .iter()
                .map(Vec::len)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            sizes("batch: 10s", &[4.0, 4.0, 4.0, 30.0, 1.0]),
            [2, 1, 1, 1]
        );
        assert_eq!(
            sizes("{batch: 10s, cpus: 2, array_size: 2}", &[30.0; 7]),
            [2, 2]
        );
    }
}
