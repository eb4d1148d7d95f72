//! What all steps of one command share: the home, the JVMs, the recording, the limits and the gate.
//!
//! An experiment, a study and a single command each open one session, in the same way.

mod gate;
mod receipts;

use std::{
    fs::File,
    num::NonZeroUsize,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;

pub use self::{
    gate::{Gate, Step},
    receipts::{Call, EMBEDDING, INPUTS, Receipts, SUMMARY},
};
use crate::{
    base::{
        process::Slots,
        store::{Home, Key, Recording},
    },
    services::jvm::{Bounds, Jvm},
};

/// The most JVMs, and the most model calls, that run at once.
pub const MAX_PARALLEL: usize = 256;
const DEFAULT_MODEL_CALLS: usize = 4;

/// What a user can choose about a session. Each `None` takes the default.
#[derive(Default)]
pub struct Setup {
    /// A managed JDK's release, such as 17, or a JDK's folder.
    pub jdk: Option<PathBuf>,
    pub jvms: Option<NonZeroUsize>,
    pub model_calls: Option<NonZeroUsize>,
    pub bounds: Bounds,
    /// By default, the recording that all single commands share.
    pub recording: Option<Recording>,
    pub time_budget: Option<Duration>,
    pub first_seed: Option<u64>,
}

pub struct Session {
    pub jvm: Jvm,
    pub recording: Recording,
    pub gate: Gate,
    pub parallel: Parallel,
    /// Shared by all models.
    pub model_slots: Slots,
    /// The seed of the first repeat.
    first_seed: u64,
    /// Keeps `clean` away from the store, into which class paths point.
    _store_lock: File,
}

/// How much may run at once.
#[derive(Clone, Copy)]
pub struct Parallel {
    pub jvms: usize,
    pub model_calls: usize,
}

impl Session {
    pub fn open(setup: Setup) -> Result<Self> {
        let home = Arc::new(Home::locate()?);
        let store_lock = home.keep_store()?;
        let cores = std::thread::available_parallelism().ok();
        let parallel = Parallel {
            jvms: setup
                .jvms
                .or(cores)
                .map_or(1, usize::from)
                .min(MAX_PARALLEL),
            model_calls: setup
                .model_calls
                .map_or(DEFAULT_MODEL_CALLS, usize::from)
                .min(MAX_PARALLEL),
        };
        let recording = setup
            .recording
            .unwrap_or_else(|| Recording::open(home.commands_recording(), false));
        Ok(Self {
            jvm: Jvm::new(home, setup.jdk.as_deref(), parallel.jvms, setup.bounds)?,
            recording,
            gate: Gate::new(setup.time_budget.map(|budget| Instant::now() + budget)),
            parallel,
            model_slots: Slots::new(parallel.model_calls),
            first_seed: setup.first_seed.unwrap_or(1),
            _store_lock: store_lock,
        })
    }

    pub fn seed(&self, repeat: u64) -> u64 {
        self.first_seed + repeat - 1
    }

    /// Logs name local paths and quote other people's code, so they stay in the store.
    pub fn keep_log(&self, step: &Key, log: &str) -> Result<()> {
        let store = self.jvm.home.store();
        let key = log_key(step.id());
        if store.get::<String>(&key).is_some_and(|kept| kept == log) {
            Ok(())
        } else {
            store.put(&key, &log)
        }
    }
}

pub fn log_key(step_id: &str) -> Key {
    Key::new("logs", json!(step_id))
}
