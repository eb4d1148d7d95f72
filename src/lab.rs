//! What the steps of one run share, and the single gate that every costly step passes first.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use anyhow::{Result, bail};
use serde_json::json;

use crate::{
    jvm::Jvm,
    record::{Accident, Cause},
    store::{Key, Recording},
};

pub struct Lab {
    pub jvm: Jvm,
    pub recording: Recording,
    pub gate: Gate,
    /// The seed of the first repeat.
    pub first_seed: u64,
}

#[derive(Default)]
pub struct Gate {
    closes_at: Option<Instant>,
    is_open: AtomicBool,
}

/// A kind of costly step. As an error, it is what a closed gate turned away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Generate,
    Summarise,
    Ask,
    Command,
    Score,
    Check,
}

impl Lab {
    pub fn seed(&self, repeat: u64) -> u64 {
        self.first_seed + repeat - 1
    }

    /// Logs name local paths and quote other people's code, so they stay in the store.
    pub fn keep_log(&self, step: &Key, log: &str) -> Result<()> {
        let (store, key) = (self.jvm.home.store(), log_key(step.id()));
        if store.get::<String>(&key).is_some_and(|kept| kept == log) { Ok(()) } else { store.put(&key, &log) }
    }
}

pub fn log_key(step_id: &str) -> Key {
    Key::new("logs", json!(step_id))
}

impl Gate {
    /// A gate starts closed. A cell run against it shows, at no cost, the first step that it lacks.
    pub fn new(closes_at: Option<Instant>) -> Self {
        Self { closes_at, is_open: AtomicBool::new(false) }
    }

    pub fn set_open(&self, is_open: bool) {
        self.is_open.store(is_open, Relaxed);
    }

    pub fn admit(&self, step: Step) -> Result<()> {
        if !self.is_open.load(Relaxed) {
            bail!(step);
        }
        if self.closes_at.is_some_and(|time| Instant::now() >= time) {
            bail!(Accident::new(Cause::Budget, "this run's time budget is spent; run again to go on"));
        }
        Ok(())
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Generate => "no suite is recorded",
            Self::Summarise => "no summary is recorded",
            Self::Ask => "no answer is recorded",
            Self::Command => "no rewrite is recorded",
            Self::Score => "no embedding or score is recorded",
            Self::Check => "its checks are not in the store",
        })
    }
}

impl std::error::Error for Step {}
