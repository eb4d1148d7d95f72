//! The process that stands between suitelab and each child, and outlives a `kill -9` of suitelab.
//!
//! It reads one [`Job`] from standard input, runs it, and prints how it ended. The job's output
//! goes to standard error. The end of standard input means that nobody wants the job any more.
//! It has a single thread, as entering namespaces requires.

use std::{
    ffi::CString,
    fs,
    io::{self, Write},
    os::{
        fd::{AsFd, FromRawFd},
        unix::process::{CommandExt, ExitStatusExt},
    },
    process::{Child, Command, ExitCode, Stdio},
    time::Instant,
};

use anyhow::Result;
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::{Exit, Job, confine};

/// The guard's process name. It does not contain "suitelab", so `pkill suitelab` spares it.
pub const NAME: &str = "sl-guard";

const POLL_MILLISECONDS: i32 = 10;

pub fn main() -> ExitCode {
    let verdict = supervise().map_err(|error| format!("{error:#}"));
    kill_descendants();
    let _ = io::stdout().write_all(&serde_json::to_vec(&verdict).unwrap_or_default());
    ExitCode::SUCCESS
}

fn supervise() -> Result<Exit> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job: Job = serde_json::from_str(&line)?;
    adopt_orphans();
    confine::prepare(&job)?;
    let mut command = Command::new(&job.program);
    // SAFETY: the descriptor was left open for us, and nothing else here owns it.
    let input = job.channel.map_or_else(Stdio::null, |channel| unsafe {
        Stdio::from_raw_fd(channel)
    });
    command
        .args(&job.args)
        .envs(&job.env)
        .current_dir(&job.folder)
        .stdin(input)
        .stdout(io::stderr().as_fd().try_clone_to_owned()?);
    let own_job = job.clone();
    let confine_job = move || {
        // Only an error's number reaches the parent from here, so its words go to the job's output.
        confine::finish(&own_job).map_err(|why| {
            eprintln!("cannot confine it: {why:#}");
            io::Error::from(io::ErrorKind::PermissionDenied)
        })
    };
    // SAFETY: the guard has one thread, so no lock is held across the fork, and the hooks may
    // allocate.
    unsafe { command.pre_exec(confine_job).pre_exec(die_with_parent) };
    let mut child = command.spawn()?;
    let exit = watch(&job, &mut child);
    let _ = child.kill();
    child.wait()?;
    Ok(exit?)
}

fn watch(job: &Job, child: &mut Child) -> io::Result<Exit> {
    let started = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status
                .code()
                .map_or_else(|| Exit::Signal(status.signal().unwrap_or(0)), Exit::Code));
        }
        if input_closed() {
            return Ok(Exit::Signal(libc::SIGKILL));
        }
        if job
            .deadline
            .is_some_and(|deadline| started.elapsed() > deadline)
        {
            return Ok(Exit::Deadline);
        }
    }
}

fn input_closed() -> bool {
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one valid `pollfd`.
    unsafe { libc::poll(&mut input, 1, POLL_MILLISECONDS) > 0 }
}

/// Makes every orphaned descendant our child, even one that left the process group.
fn adopt_orphans() {
    let _ = process::set_child_subreaper(Some(process::getpid()));
    let _ = rustix::thread::set_name(&CString::new(NAME).unwrap_or_default());
}

fn die_with_parent() -> io::Result<()> {
    Ok(process::set_parent_process_death_signal(Some(
        Signal::KILL,
    ))?)
}

/// Each killed child hands us its own children, until none is left.
fn kill_descendants() {
    while process::wait(WaitOptions::NOHANG).is_ok() {
        for child in children() {
            let _ = process::kill_process(child, Signal::KILL);
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let me = std::process::id().to_string();
    fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(move |entry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
            // The parent is the second field after the name, which may itself hold brackets.
            (stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == me).then_some(pid)
        })
}
