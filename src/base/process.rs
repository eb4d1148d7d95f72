//! Child processes: confined, bounded, and never left behind.
//!
//! Every child runs under a guard, a second copy of this binary (see [`guard`]). The guard holds a
//! pipe from us; when it closes, for whatever reason, the guard kills the child's whole tree.
//! A child's environment holds only what its [`Job`] names, so keys cannot leak into it.

mod confine;
mod conversation;
pub mod guard;
mod output;
mod slots;

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io::{self, Write},
    os::{fd::RawFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use self::output::Output;
pub use self::{
    confine::Confinement,
    conversation::{Conversation, Heard},
    output::Milestone,
    slots::Slots,
};
use crate::base::failure::{Accident, Cause};

/// With less free space than this, a child's failure says nothing about its input.
const LOW_DISK: u64 = 4 * 1024 * 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    program: PathBuf,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    folder: PathBuf,
    deadline: Option<Duration>,
    confinement: Confinement,
    /// What a confined job may read, beside its folder and the system's libraries.
    readable: Vec<PathBuf>,
    host_name: Option<String>,
    memory_cap: Option<u64>,
    /// A socket that the guard inherits, to become the job's standard input.
    channel: Option<RawFd>,
    #[serde(skip)]
    phrases: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    Deadline,
}

pub struct Finished {
    pub exit: Exit,
    /// Standard output and error together, with the middle of a long output left out.
    pub output: String,
    pub milestones: Vec<Milestone>,
    pub seconds: f64,
    command: String,
}

impl Job {
    pub fn new(program: impl Into<PathBuf>, folder: &Path) -> Self {
        Self {
            program: program.into(),
            folder: folder.to_owned(),
            ..Self::default()
        }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(
            args.into_iter()
                .map(|arg| arg.as_ref().to_string_lossy().into_owned()),
        );
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(
            name.to_owned(),
            value.as_ref().to_string_lossy().into_owned(),
        );
        self
    }

    /// Passes these variables on from our own environment, where they are set.
    pub fn inherit<'a>(self, names: impl IntoIterator<Item = &'a str>) -> Self {
        names
            .into_iter()
            .fold(self, |job, name| match std::env::var_os(name) {
                Some(value) => job.env(name, value),
                None => job,
            })
    }

    /// For the user's own build, which runs as it would in their shell.
    pub fn inherit_all(self) -> Self {
        let is_text = |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value));
        let variables = std::env::vars_os().filter_map(is_text);
        variables.fold(self, |job, (name, value)| job.env(&name, value))
    }

    pub fn deadline(self, deadline: Duration) -> Self {
        Self {
            deadline: Some(deadline),
            ..self
        }
    }

    /// Notes a [`Milestone`] when the job first prints each of these phrases.
    pub fn watching_for(self, phrases: &'static [&'static str]) -> Self {
        Self { phrases, ..self }
    }

    /// For code we do not trust. It can write only in its folder, and read little more than
    /// [`Self::reading`] names.
    pub fn confined(self, confinement: Confinement, memory_cap_mb: u64) -> Result<Self> {
        confinement.require_working()?;
        Ok(Self {
            confinement,
            memory_cap: Some(memory_cap_mb * 1024 * 1024),
            ..self
        })
    }

    /// Lets a confined job read these files and folders, which are absolute.
    pub fn reading(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.readable.extend(paths.into_iter().map(Into::into));
        self
    }

    /// What a confined job takes its machine to be called, in place of `localhost`.
    pub fn host_name(self, name: &str) -> Self {
        Self {
            host_name: Some(name.to_owned()),
            ..self
        }
    }

    /// Runs to the end. A kill from outside is an [`Accident`]; a full disk is an error.
    pub fn run(self) -> Result<Finished> {
        self.start()?.wait()
    }

    pub fn start(self) -> Result<Running> {
        // This link keeps working when the binary is rebuilt or upgraded during a long run.
        let mut command = Command::new("/proc/self/exe");
        if let Some(channel) = self.channel {
            let keep_open = move || match unsafe { libc::fcntl(channel, libc::F_SETFD, 0) } {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            };
            // SAFETY: the hook makes one system call, which takes no pointers.
            unsafe { command.pre_exec(keep_open) };
        }
        let mut guard = command
            .arg0(guard::NAME)
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", self.program.display()))?;
        let stderr = guard.stderr.take().expect("piped above");
        let phrases = self.phrases;
        let process_group = guard.id();
        let output = Some(std::thread::spawn(move || {
            Output::read(stderr, phrases, process_group)
        }));
        let line = serde_json::to_string(&self)? + "\n";
        let mut running = Running {
            guard,
            output,
            job: self,
            started: Instant::now(),
        };
        running
            .guard
            .stdin
            .as_mut()
            .expect("piped above")
            .write_all(line.as_bytes())?;
        Ok(running)
    }

    fn command_line(&self) -> String {
        let program = self.program.to_string_lossy();
        let words = std::iter::once(&*program).chain(self.args.iter().map(String::as_str));
        shlex::try_join(words).unwrap_or_else(|_| program.to_string())
    }
}

/// A started job. Dropping it ends the job.
pub struct Running {
    guard: Child,
    output: Option<JoinHandle<Output>>,
    job: Job,
    started: Instant,
}

impl Running {
    pub fn has_ended(&mut self) -> bool {
        !matches!(self.guard.try_wait(), Ok(None))
    }

    fn exit(&mut self) -> Result<Exit> {
        let verdict = io::read_to_string(self.guard.stdout.take().expect("piped at start"))?;
        let Ok(verdict) = serde_json::from_str::<Result<Exit, String>>(&verdict) else {
            // The guard itself was killed, which leaves its process group to us.
            // SAFETY: `kill` takes no pointers.
            unsafe { libc::kill(-(self.guard.id() as i32), libc::SIGKILL) };
            bail!(Accident::new(
                Cause::Killed,
                "a child process was killed from outside"
            ));
        };
        verdict.or_else(|why| {
            let printed = self.output().text;
            let message = format!(
                "cannot run {}: {why}\n{printed}",
                self.job.program.display()
            );
            bail!("{}", message.trim_end())
        })
    }

    fn output(&mut self) -> Output {
        self.output
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_default()
    }

    pub fn wait(mut self) -> Result<Finished> {
        let exit = self.exit()?;
        self.finished(exit)
    }

    fn finished(mut self, exit: Exit) -> Result<Finished> {
        let output = self.output();
        if free_bytes(&self.job.folder).is_some_and(|free| free < LOW_DISK) {
            return Err(io::Error::from(io::ErrorKind::StorageFull))
                .with_context(|| format!("cannot work in {}", self.job.folder.display()));
        }
        if let Exit::Signal(
            signal @ (libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP),
        ) = exit
        {
            bail!(Accident::new(
                Cause::Killed,
                format!("a child process was killed from outside (signal {signal})")
            ));
        }
        let seconds = self.started.elapsed().as_secs_f64();
        Ok(Finished {
            exit,
            output: output.text,
            milestones: output.milestones,
            seconds,
            command: self.job.command_line(),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // `wait` first closes the guard's input, which is its signal to kill the job.
        let _ = self.guard.wait();
    }
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// A JVM answers SIGHUP, SIGINT and SIGTERM by exiting with 128 plus the signal.
    pub fn jvm_was_signalled(&self) -> bool {
        matches!(self.exit, Exit::Code(129 | 130 | 143))
    }

    /// The command and what it printed, for `suitelab show`.
    pub fn log(&self) -> String {
        format!(
            "$ {}\n{}[{} after {:.1} s]\n",
            self.command, self.output, self.exit, self.seconds
        )
    }

    pub fn last_lines(&self, count: usize) -> String {
        let lines: Vec<_> = self
            .output
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
            Self::Deadline => write!(f, "stopped at its deadline"),
        }
    }
}

fn free_bytes(folder: &Path) -> Option<u64> {
    let space = rustix::fs::statvfs(folder).ok()?;
    Some(space.f_bavail.saturating_mul(space.f_frsize))
}
