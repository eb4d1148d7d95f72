//! The subjects, generators, approaches and models of a run, made ready.
//!
//! Only what the selected cells need is prepared, and every mistake that can be known ahead shows here.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::{Experiment, matrix::Cell};
use crate::{
    approach::Approach,
    dataset::{self, SourceNeed, Subject},
    generator::Generator,
    lab::Lab,
    llm::{ANSWERS, Answer, Ledger, Model, Spending},
    process::Slots,
};

/// Each by its index on its axis.
pub struct Parts {
    pub subjects: BTreeMap<usize, Subject>,
    pub generators: BTreeMap<usize, Generator>,
    pub approaches: BTreeMap<usize, Approach>,
    pub models: BTreeMap<usize, Model>,
}

impl Parts {
    pub fn prepare(experiment: &Experiment, cells: &[&Cell], lab: &Lab, parallel_calls: usize) -> Result<Self> {
        let (settings, document) = (&experiment.settings, &experiment.document);
        let used =
            |axis: fn(&Cell) -> Option<usize>| cells.iter().filter_map(|cell| axis(cell)).collect::<IndexSet<_>>();
        let mut parts = Self {
            subjects: BTreeMap::new(),
            generators: BTreeMap::new(),
            approaches: BTreeMap::new(),
            models: BTreeMap::new(),
        };
        for index in used(|cell| cell.approach) {
            parts.approaches.insert(index, Approach::prepare(&experiment.approaches[index].settings, document)?);
        }
        for index in used(|cell| cell.generator) {
            let (label, generator) = settings.generators.get_index(index).expect("the matrix came from these settings");
            parts.generators.insert(index, Generator::prepare(&label.0, generator, document, &lab.jvm)?);
        }
        let (slots, ledger) = (Arc::new(Slots::new(parallel_calls)), Arc::new(ledger(experiment, lab)?));
        for index in used(|cell| cell.model) {
            let (label, model) = settings.models.get_index(index).expect("the matrix came from these settings");
            parts.models.insert(index, Model::new(&label.0, model, slots.clone(), ledger.clone()));
        }
        let reads_source = parts.approaches.keys().any(|&index| experiment.approaches[index].settings.needs_source());
        let need = if reads_source { SourceNeed::Required } else { SourceNeed::No };
        let subjects = used(|cell| Some(cell.subject));
        let listed: Vec<_> = subjects.iter().map(|&index| &experiment.subjects[index]).collect();
        parts.subjects.extend(subjects.into_iter().zip(dataset::resolve(&lab.jvm, &listed, need)?));
        Ok(parts)
    }
}

/// A budget covers all that the recording has paid for, so that running again cannot spend it twice.
fn ledger(experiment: &Experiment, lab: &Lab) -> Result<Ledger> {
    let (budget, models) = (&experiment.settings.budget, &experiment.settings.models);
    let mut spent = Spending::default();
    if budget.tokens.is_some() || budget.cost.is_some() {
        for answer in lab.recording.all::<Answer>(ANSWERS)? {
            let settings =
                models.iter().find(|(label, _)| label.0 == answer.label).map(|(_, settings)| settings.clone());
            spent = spent + answer.spending(&settings.unwrap_or_default());
        }
    }
    Ok(Ledger::new(budget.tokens, budget.cost, spent))
}

/// Fails for the first of these cells whose model has no key.
pub fn require_keys<'a>(experiment: &Experiment, cells: impl Iterator<Item = &'a Cell>) -> Result<()> {
    for index in cells.filter_map(|cell| cell.model).collect::<IndexSet<_>>() {
        let (label, model) = experiment.settings.models.get_index(index).expect("the matrix came from these settings");
        model.api_key().with_context(|| {
            format!("{}: the model {} needs an API key", experiment.document.place(&label.0), label.0)
        })?;
    }
    Ok(())
}
