//! A lab and a model for the commands that have no experiment.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::{
    base::{
        process::Slots,
        store::{Home, Recording},
    },
    services::{
        jvm::{Bounds, Jvm},
        lab::{Gate, Lab},
        llm::{self, Ledger, Model, Spending},
    },
};

const PARALLEL_CALLS: usize = 4;

/// Answers are recorded, so that running again costs nothing.
pub fn lab() -> Result<Lab> {
    let (home, gate) = (Arc::new(Home::locate()?), Gate::default());
    gate.set_open(true);
    let recording = Recording::open(home.commands_recording(), false);
    Ok(Lab { jvm: Jvm::new(home, None, 1, Bounds::default())?, recording, gate, first_seed: 1 })
}

pub fn model(name: &str, url: Option<&str>) -> Result<Model> {
    let settings = llm::Settings::named(name, url);
    settings.validate().and_then(|()| settings.api_key()).with_context(|| format!("cannot use the model {name}"))?;
    let ledger = Ledger::new(None, None, Spending::default());
    Ok(Model::new(name, &settings, Arc::new(Slots::new(PARALLEL_CALLS)), Arc::new(ledger)))
}
