//! What keeps arbitrary code to its own files and off the network: Landlock, and namespaces in
//! which nothing else exists. Neither needs root. A system that lacks one runs no such code,
//! unless the user accepts that by name.

mod attributes;
mod namespaces;

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Result, anyhow, ensure};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Exit, Job};

const VARIABLE: &str = "SUITELAB_CONFINEMENT";
const LARGEST_FILE: u64 = 1 << 30;
/// Programs, libraries and their settings. Not all of /usr or /etc, where people keep projects and
/// secrets.
const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/nix/store",
    "/etc/alternatives",
    "/etc/crypto-policies",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/ssl/certs",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
];
const DISCARD: &str = "/dev/null";
/// With namespaces these are the job's own, and without them the machine's.
const PROCESSES_AND_HOSTS: [&str; 2] = ["/proc", "/etc/hosts"];

/// Strongest first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    VariantArray,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Confinement {
    #[strum(serialize = "files+network")]
    Full,
    /// Namespaces: a private loopback, no outside process, and no file but those the job needs.
    Network,
    /// Landlock: only the job's folder can be written, and only what it needs can be read.
    Files,
    #[default]
    None,
}

impl Confinement {
    /// Full, unless the user has asked for less.
    pub fn wanted() -> Result<Self> {
        let written = std::env::var(VARIABLE).unwrap_or_default();
        if written.is_empty() {
            return Ok(Self::Full);
        }
        let hint = "write files+network, network, files or none";
        written
            .trim()
            .parse()
            .map_err(|_| anyhow!("{VARIABLE} is `{written}`\nhint: {hint}"))
    }

    /// The strongest that this system offers.
    pub fn available() -> Self {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|confinement| confinement.works())
            .unwrap_or(Self::None)
    }

    pub(super) fn require_working(self) -> Result<()> {
        ensure!(
            self.works(),
            "this system cannot confine tests, so they could read your files or reach the network\n\
             hint: use Linux 5.13 or later with Landlock and user namespaces allowed; \
             or, for code that you trust, set {VARIABLE}={}",
            Self::available()
        );
        Ok(())
    }

    /// Found by trying it, since a system can offer a call and then refuse its use.
    fn works(self) -> bool {
        static WORKS: [OnceLock<()>; 4] = [const { OnceLock::new() }; 4];
        let has_worked = &WORKS[self as usize];
        if has_worked.get().is_none() && self.try_a_shell().is_ok_and(|exit| exit == Exit::Code(0))
        {
            has_worked.get_or_init(|| ());
        }
        has_worked.get().is_some()
    }

    fn try_a_shell(self) -> Result<Exit> {
        let folder = tempfile::tempdir()?;
        let shell = Job::new("/bin/sh", folder.path()).args(["-c", ":"]);
        Job {
            confinement: self,
            ..shell
        }
        .start()?
        .exit()
    }

    fn has_namespaces(self) -> bool {
        matches!(self, Self::Full | Self::Network)
    }

    fn has_landlock(self) -> bool {
        matches!(self, Self::Full | Self::Files)
    }
}

/// The part of confining a job that the guard does to itself, before it starts the job.
pub(super) fn prepare(job: &Job) -> Result<()> {
    if let Some(bytes) = job.memory_cap {
        // Unlike the address-space limit, this one ignores what a JVM only reserves.
        for (resource, limit) in [
            (Resource::Data, bytes),
            (Resource::Fsize, LARGEST_FILE),
            (Resource::Core, 0),
        ] {
            let limit = Some(
                getrlimit(resource)
                    .maximum
                    .map_or(limit, |most| most.min(limit)),
            );
            setrlimit(
                resource,
                Rlimit {
                    current: limit,
                    maximum: limit,
                },
            )?;
        }
    }
    if job.confinement.has_namespaces() {
        namespaces::enter(job.host_name.as_deref().unwrap_or("localhost"))?;
    }
    Ok(())
}

/// The part that the job's own process does, just before it becomes the program.
pub(super) fn finish(job: &Job) -> Result<()> {
    let mut readable: Vec<PathBuf> = SYSTEM.iter().map(PathBuf::from).collect();
    readable.extend(job.readable.iter().cloned());
    let writable = [job.folder.as_path(), Path::new(DISCARD)];
    if job.confinement.has_namespaces() {
        namespaces::hide_all_but(&readable, &writable)?;
        std::env::set_current_dir(&job.folder)?;
    }
    if job.confinement.has_landlock() {
        readable.extend(PROCESSES_AND_HOSTS.map(PathBuf::from));
        restrict_files(&readable, &writable)?;
    }
    if job.confinement == Confinement::Files {
        attributes::forbid_changes()?;
    }
    Ok(())
}

fn restrict_files(readable: &[PathBuf], writable: &[&Path]) -> Result<()> {
    let everything = AccessFs::from_all(ABI::V3);
    let status = Ruleset::default()
        .handle_access(everything)?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(ABI::V3)))?
        .add_rules(path_beneath_rules(writable, everything))?
        .restrict_self()?;
    ensure!(
        status.ruleset != RulesetStatus::NotEnforced,
        "Landlock is not available"
    );
    Ok(())
}
