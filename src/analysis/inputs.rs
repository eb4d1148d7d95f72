//! C3: what kind of value each parameter calls for, and whether a suite's inputs are of that kind.
//!
//! A parameter with no context has nothing to be judged by, and counts nowhere.

mod contexts;
mod entities;
mod judge;
pub mod labels;
mod miner;
mod numbers;
mod parameters;
mod questions;
pub mod replacements;
mod sites;
mod string_kinds;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    contexts::{Context, Contexts, Kind, MISC},
    entities::Recogniser,
    judge::Judge,
    parameters::Parameter,
    questions::Asker,
    sites::{Site, sites, unescape},
    string_kinds::{StringKind, looks_random, random_strings, string_inputs},
};
use crate::{
    base::{failure::Failure, yaml::Label},
    java::Source,
    services::session::Receipts,
};

/// The paper's limit on a prompt and its answer, in tokens.
pub const DEFAULT_BUDGET: u64 = 4096;
pub const MOST_VOTES: u64 = 25;

/// The `inputs` of an experiment.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub contexts: Option<PathBuf>,
    pub labels: Option<PathBuf>,
    pub miner: Option<Label>,
    pub votes: Option<u64>,
    pub tokens: Option<u64>,
    pub judge: Option<Label>,
    pub ner: Option<String>,
}

/// A parameter and its context, which is `None` for MISC.
#[derive(Clone)]
pub struct Mined {
    pub parameter: Parameter,
    pub context: Result<Option<Arc<Context>>, Failure>,
}

/// By a model if there is one to ask, and otherwise by names, Javadoc and use.
pub fn mine(
    parameters: Vec<Parameter>,
    contexts: &Contexts,
    asker: Option<&Asker>,
    receipts: &mut Receipts,
) -> Result<Vec<Mined>> {
    let one = |parameter: Parameter| {
        let context = match asker {
            Some(asker) => asker.context_of(&parameter, contexts, receipts)?,
            None => Ok(miner::context_of(&parameter, contexts)),
        };
        Ok(Mined {
            context: context.map(Option::<&_>::cloned),
            parameter,
        })
    };
    parameters.into_iter().map(one).collect()
}

/// Those that a test can call, of a class and the classes within it.
pub fn parameters_of(source: &Source, class: &str) -> Vec<Parameter> {
    let is_own = |it: &Parameter| {
        it.class
            .strip_prefix(class)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    };
    Parameter::all_in(source)
        .into_iter()
        .filter(|it| is_own(it) && !it.is_private)
        .collect()
}

impl Mined {
    pub fn found(&self) -> Option<&Arc<Context>> {
        self.context.as_ref().ok()?.as_ref()
    }

    /// `None` where a model gave no usable answer.
    pub fn name(&self) -> Option<&str> {
        Some(
            self.context
                .as_ref()
                .ok()?
                .as_ref()
                .map_or(MISC, |context| &context.name),
        )
    }
}

/// The counts behind the paper's Tables VI to VIII.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub parameters: u64,
    /// The parameters that get any input, and those that get a readable one.
    pub covered: u64,
    pub readable: u64,
    pub inputs: u64,
    pub readable_inputs: u64,
}

impl Tally {
    pub const NAMES: [&str; 5] = [
        "parameters",
        "covered",
        "readable",
        "inputs",
        "readable_inputs",
    ];

    /// `judged` holds each input's parameter, as an index, and whether it is readable.
    pub fn of(mined: &[Mined], judged: &[(usize, bool)], wanted: impl Fn(&Mined) -> bool) -> Self {
        let mut tally = Self::default();
        for (index, _) in mined
            .iter()
            .enumerate()
            .filter(|(_, it)| it.found().is_some() && wanted(it))
        {
            let own = || judged.iter().filter(|(parameter, _)| *parameter == index);
            let inputs = own().count() as u64;
            let readable = own().filter(|(_, is_readable)| *is_readable).count() as u64;
            tally.parameters += 1;
            tally.covered += inputs.min(1);
            tally.readable += readable.min(1);
            tally.inputs += inputs;
            tally.readable_inputs += readable;
        }
        tally
    }

    pub fn counts(self) -> [u64; 5] {
        [
            self.parameters,
            self.covered,
            self.readable,
            self.inputs,
            self.readable_inputs,
        ]
    }
}
