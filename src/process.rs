//! Child processes: confined, bounded, and never left behind.
//!
//! Every child runs under a guard, a second copy of this binary (see [`guard`]). The guard holds a
//! pipe from us; when it closes, for whatever reason, the guard kills the child's whole tree.
//! A child's environment holds only what its [`Job`] names, so keys cannot leak into it.

mod confine;
mod conversation;
pub mod guard;
mod slots;

use std::{
    collections::{BTreeMap, VecDeque},
    ffi::OsStr,
    io::{self, Read, Write},
    os::{fd::RawFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

pub use self::{
    confine::Confinement,
    conversation::{Conversation, Heard},
    slots::Slots,
};
use crate::record::{Accident, Cause};

/// Of a child's output, this much is kept from the start and as much from the end.
const OUTPUT_KEPT: usize = 32 * 1024;
/// With less free space than this, a child's failure says nothing about its input.
const LOW_DISK: u64 = 4 * 1024 * 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Job {
    program: PathBuf,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    folder: PathBuf,
    deadline: Option<Duration>,
    heartbeat: Option<PathBuf>,
    confinement: Confinement,
    memory_cap: Option<u64>,
    /// A socket that the guard inherits, to become the job's standard input.
    channel: Option<RawFd>,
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
    pub seconds: f64,
    command: String,
}

impl Job {
    pub fn new(program: impl Into<PathBuf>, folder: &Path) -> Self {
        Self { program: program.into(), folder: folder.to_owned(), ..Self::default() }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_string_lossy().into_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.to_owned(), value.as_ref().to_string_lossy().into_owned());
        self
    }

    /// Passes these variables on from our own environment, where they are set.
    pub fn inherit<'a>(self, names: impl IntoIterator<Item = &'a str>) -> Self {
        names.into_iter().fold(self, |job, name| match std::env::var_os(name) {
            Some(value) => job.env(name, value),
            None => job,
        })
    }

    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Starts the deadline anew whenever this file grows.
    pub fn heartbeat(self, file: &Path) -> Self {
        Self { heartbeat: Some(file.to_owned()), ..self }
    }

    /// For code we do not trust: as much confinement to the job's folder as the system offers.
    pub fn confined(self, memory_cap_mb: u64) -> Self {
        let memory_cap = Some(memory_cap_mb * 1024 * 1024);
        Self { confinement: Confinement::available(), memory_cap, ..self }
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
        let output = Some(std::thread::spawn(move || drain(stderr)));
        let line = serde_json::to_string(&self)? + "\n";
        let mut running = Running { guard, output, job: self, started: Instant::now() };
        running.guard.stdin.as_mut().expect("piped above").write_all(line.as_bytes())?;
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
    output: Option<JoinHandle<String>>,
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
            bail!(Accident::new(Cause::Killed, "a child process was killed from outside"));
        };
        verdict.map_err(|why| anyhow::anyhow!("cannot run {}: {why}", self.job.program.display()))
    }

    pub fn wait(mut self) -> Result<Finished> {
        let exit = self.exit()?;
        let output = self.output.take().and_then(|thread| thread.join().ok()).unwrap_or_default();
        if free_bytes(&self.job.folder).is_some_and(|free| free < LOW_DISK) {
            return Err(io::Error::from(io::ErrorKind::StorageFull))
                .with_context(|| format!("cannot work in {}", self.job.folder.display()));
        }
        if let Exit::Signal(signal @ (libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP)) = exit {
            bail!(Accident::new(Cause::Killed, format!("a child process was killed from outside (signal {signal})")));
        }
        let seconds = self.started.elapsed().as_secs_f64();
        Ok(Finished { exit, output, seconds, command: self.job.command_line() })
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
        format!("$ {}\n{}[{} after {:.1} s]\n", self.command, self.output, self.exit, self.seconds)
    }

    pub fn last_lines(&self, count: usize) -> String {
        let lines: Vec<_> = self.output.lines().filter(|line| !line.trim().is_empty()).collect();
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

fn drain(mut pipe: impl Read) -> String {
    let (mut head, mut tail, mut dropped) = (Vec::new(), VecDeque::<u8>::new(), 0);
    let _ = pipe.by_ref().take(OUTPUT_KEPT as u64).read_to_end(&mut head);
    let mut buffer = [0; 8192];
    while let Ok(read @ 1..) = pipe.read(&mut buffer) {
        tail.extend(&buffer[..read]);
        dropped += tail.drain(..tail.len().saturating_sub(OUTPUT_KEPT)).len();
    }
    if dropped > 0 {
        head.extend(format!("\n[{dropped} bytes left out]\n").bytes());
    }
    head.extend(tail);
    String::from_utf8_lossy(&head).into_owned()
}

fn free_bytes(folder: &Path) -> Option<u64> {
    let space = rustix::fs::statvfs(folder).ok()?;
    Some(space.f_bavail.saturating_mul(space.f_frsize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_output_keeps_its_start_and_end() {
        let flood = format!("first{}last", "x".repeat(1_000_000));
        let kept = drain(flood.as_bytes());
        assert!(kept.starts_with("first") && kept.ends_with("last"));
        assert!(kept.contains("bytes left out") && kept.len() < 3 * OUTPUT_KEPT);
    }
}
