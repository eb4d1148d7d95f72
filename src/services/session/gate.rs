//! The one gate that every costly step passes before it starts.

use std::{
    sync::atomic::{AtomicU8, Ordering::Relaxed},
    time::Instant,
};

use anyhow::{Result, bail};

use crate::base::failure::{Accident, Cause};

pub struct Gate {
    closes_at: Option<Instant>,
    /// A bit for each kind of step.
    admitted: AtomicU8,
}

/// A kind of costly step. As an error, it is what a closed gate turned away.
#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Step {
    Generate,
    Grow,
    Summarise,
    Ask,
    Command,
    Embed,
    Score,
    Check,
}

impl Step {
    /// Whether it needs no network and no key. A user's command may need both.
    pub fn is_offline(self) -> bool {
        matches!(
            self,
            Self::Generate | Self::Grow | Self::Score | Self::Check
        )
    }
}

impl Gate {
    /// A gate starts open.
    pub fn new(closes_at: Option<Instant>) -> Self {
        Self {
            closes_at,
            admitted: AtomicU8::new(u8::MAX),
        }
    }

    /// A cell that runs against a closed gate shows, at no cost, the first step that it lacks.
    pub fn set_open(&self, is_open: bool) {
        self.open_to(|_| is_open);
    }

    pub fn open_to(&self, admits: impl Fn(Step) -> bool) {
        let steps = <Step as strum::VariantArray>::VARIANTS
            .iter()
            .filter(|&&step| admits(step));
        self.admitted
            .store(steps.map(|&step| 1 << step as u8).sum(), Relaxed);
    }

    pub fn is_late(&self) -> bool {
        self.closes_at.is_some_and(|time| Instant::now() >= time)
    }

    pub fn out_of_time() -> anyhow::Error {
        let message = "this run's time budget is spent; run again to go on";
        Accident::new(Cause::Budget, message).into()
    }

    pub fn admit(&self, step: Step) -> Result<()> {
        if self.admitted.load(Relaxed) & 1 << step as u8 == 0 {
            bail!(step);
        }
        if self.is_late() {
            return Err(Self::out_of_time());
        }
        Ok(())
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Generate => "no suite is recorded",
            Self::Grow => "no grown tests are recorded",
            Self::Summarise => "no summary is recorded",
            Self::Ask => "no answer is recorded",
            Self::Command => "no rewrite is recorded",
            Self::Embed | Self::Score => "no embedding or score is recorded",
            Self::Check => "its checks are not in the store",
        })
    }
}

impl std::error::Error for Step {}
