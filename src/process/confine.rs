//! What keeps arbitrary code in its scratch folder: Landlock for writes, and user, network and
//! process namespaces for the rest. Neither needs root, and either may be missing.

use std::{fmt, fs, io, net::UdpSocket, os::fd::AsRawFd, path::Path, sync::OnceLock};

use anyhow::{Result, ensure};
use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules};
use rustix::process::{Resource, Rlimit, getegid, geteuid, setrlimit};
use serde::{Deserialize, Serialize};

use super::Job;
use crate::terminal;

const LARGEST_FILE: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Confinement {
    /// Nothing can be written outside the job's folder.
    files: bool,
    /// The only network is a private loopback, and no outside process can be signalled.
    network: bool,
}

impl Confinement {
    /// Found by trying each kind once, since a system can offer a call and then refuse its use.
    pub fn available() -> Self {
        static FOUND: OnceLock<Confinement> = OnceLock::new();
        *FOUND.get_or_init(|| {
            let found = Self {
                files: Self { files: true, network: false }.works(),
                network: Self { files: false, network: true }.works(),
            };
            if !found.files {
                terminal::warn("this system has no Landlock, so tests can write outside their scratch folder");
            }
            if !found.network {
                terminal::warn("this system allows no user namespaces, so tests can reach the network");
            }
            found
        })
    }

    pub fn is_full(self) -> bool {
        self.files && self.network
    }

    fn works(self) -> bool {
        let job = Job { confinement: self, ..Job::new("/bin/sh", "/dev".as_ref()).args(["-c", ":"]) };
        job.start().and_then(|mut running| running.exit()).is_ok_and(|exit| exit == super::Exit::Code(0))
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.files, self.network) {
            (true, true) => "files+network",
            (true, false) => "files",
            (false, true) => "network",
            (false, false) => "none",
        })
    }
}

/// Confines the calling process and all that it starts, or fails: never less than the job asks.
pub(super) fn enter(job: &Job) -> Result<()> {
    if let Some(bytes) = job.memory_cap {
        // Unlike the address-space limit, this one ignores what a JVM only reserves.
        for (resource, limit) in [(Resource::Data, bytes), (Resource::Fsize, LARGEST_FILE), (Resource::Core, 0)] {
            let limit = Some(rustix::process::getrlimit(resource).maximum.map_or(limit, |most| most.min(limit)));
            setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
        }
    }
    if job.confinement.network {
        enter_namespaces()?;
    }
    if job.confinement.files {
        restrict_writes(&job.folder)?;
    }
    Ok(())
}

/// The next child becomes the first process of its namespace, and takes all others with it.
fn enter_namespaces() -> Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: `unshare` takes no pointers, and the guard has one thread.
    checked(unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNET | libc::CLONE_NEWPID) })?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    raise_loopback()
}

/// EvoSuite's two JVMs talk over loopback, which starts down in a new namespace.
fn raise_loopback() -> Result<()> {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    // SAFETY: all zeroes is a valid `ifreq`, and it outlives the call that reads it.
    checked(unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    })
}

fn restrict_writes(folder: &Path) -> Result<()> {
    let writes = AccessFs::from_write(ABI::V3);
    let status = Ruleset::default()
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules([folder, Path::new("/dev/null")], writes))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "Landlock is not available");
    Ok(())
}

fn checked(result: libc::c_int) -> Result<()> {
    if result < 0 { Err(io::Error::last_os_error().into()) } else { Ok(()) }
}
