//! The subjects, generators, approaches and models of a run, made ready.
//!
//! Only what the selected cells need is prepared, and every mistake that can be known ahead shows here.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::{Experiment, matrix::Cell, measures::Measures, settings::Measure};
use crate::{
    approach::Approach,
    dataset::{self, SourceNeed, Subject},
    embedding::Embedder,
    generator::Generator,
    lab::Lab,
    llm::{self, ANSWERS, Answer, EMBEDDINGS, Ledger, Model, Spending},
    process::Slots,
    yaml::Label,
};

/// Subjects, generators, approaches and models are found by their index on their axis.
pub struct Parts {
    pub subjects: BTreeMap<usize, Subject>,
    pub generators: BTreeMap<usize, Generator>,
    pub approaches: BTreeMap<usize, Approach>,
    pub models: BTreeMap<usize, Model>,
    pub measures: Measures,
    /// Those that a measure or a gate uses.
    pub encoders: Vec<Embedder>,
    pub side: Option<Embedder>,
}

impl Parts {
    pub fn prepare(experiment: &Experiment, cells: &[&Cell], lab: &Lab, parallel_calls: usize) -> Result<Self> {
        let (settings, document) = (&experiment.settings, &experiment.document);
        let used = |axis: fn(&Cell) -> Option<usize>| {
            cells.iter().filter_map(move |cell| axis(cell)).collect::<IndexSet<_>>().into_iter()
        };
        let planned: Vec<_> =
            used(|cell| cell.approach).map(|index| (index, &experiment.approaches[index].settings)).collect();
        let measures = Measures::new(experiment)?;
        let (slots, ledger) = (Arc::new(Slots::new(parallel_calls)), Arc::new(ledger(experiment, lab)?));
        let model =
            |label: &Label, settings: &llm::Settings| Model::new(&label.0, settings, slots.clone(), ledger.clone());
        let generator = |(index, (label, settings)): (usize, (&Label, _))| {
            Ok((index, Generator::prepare(&label.0, settings, document, &lab.jvm)?))
        };
        let is_gate = |label: &Label| {
            planned
                .iter()
                .any(|(_, approach)| approach.gates().is_some_and(|gates| gates.encoder.as_ref() == Some(label)))
        };
        let encoders =
            settings.encoders.iter().filter(|(label, _)| measures.wants(Measure::Embeddings) || is_gate(label));
        let side = settings.side.as_ref().filter(|_| planned.iter().any(|(_, approach)| approach.needs_summary()));
        let need = if planned.iter().any(|(_, approach)| approach.needs_source()) {
            SourceNeed::Required
        } else if [Measure::Complexity, Measure::Smells, Measure::Names]
            .into_iter()
            .any(|measure| measures.wants(measure))
            || planned.iter().any(|(_, approach)| approach.likes_source())
        {
            SourceNeed::IfPublished
        } else {
            SourceNeed::No
        };
        let listed: Vec<_> = used(|cell| Some(cell.subject)).map(|index| &experiment.subjects[index]).collect();
        // Subjects come last, since they may take minutes to fetch and build.
        let parts = Self {
            approaches: planned
                .iter()
                .map(|&(index, approach)| Ok((index, Approach::prepare(approach, document)?)))
                .collect::<Result<_>>()?,
            generators: used(|cell| cell.generator)
                .filter_map(|index| Some((index, settings.generators.get_index(index)?)))
                .map(generator)
                .collect::<Result<_>>()?,
            models: settings.models.iter().map(|(label, settings)| model(label, settings)).enumerate().collect(),
            encoders: encoders
                .map(|(label, encoder)| Embedder::new(&label.0, encoder, document, |endpoint| model(label, endpoint)))
                .collect(),
            side: side.map(|side| Embedder::side(side, document)),
            subjects: used(|cell| Some(cell.subject)).zip(dataset::resolve(&lab.jvm, &listed, need)?).collect(),
            measures,
        };
        for (subject, generator) in cells.iter().filter_map(|cell| Some((cell.subject, cell.generator?))) {
            let able = parts.generators[&generator].require_able(&lab.jvm, &parts.subjects[&subject]);
            able.with_context(|| experiment.subjects[subject].place())?;
        }
        Ok(parts)
    }
}

/// A budget covers all that the recording has paid for, so that running again cannot spend it twice.
fn ledger(experiment: &Experiment, lab: &Lab) -> Result<Ledger> {
    let (settings, budget) = (&experiment.settings, &experiment.settings.budget);
    let mut spent = Spending::default();
    if budget.tokens.is_some() || budget.cost.is_some() {
        for (kind, priced) in
            [(ANSWERS, settings.models.iter().collect::<Vec<_>>()), (EMBEDDINGS, settings.endpoints().collect())]
        {
            for answer in lab.recording.all::<Answer>(kind)? {
                let model = priced.iter().find(|(label, _)| label.0 == answer.label).map(|&(_, model)| model.clone());
                spent = spent + answer.spending(&model.unwrap_or_default());
            }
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
