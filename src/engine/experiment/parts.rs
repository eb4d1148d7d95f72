//! The subjects, generators, approaches and models of a run, made ready.
//!
//! Only what the selected cells need is prepared, and every mistake that can be known ahead shows
//! here.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::{Context, Result};
use indexmap::IndexSet;

use super::{Experiment, inputs::Inputs, matrix::Cell, measures::Measures};
use crate::{
    analysis::{embedding::Embedder, inputs, measures::Measure},
    base::{
        failure::{Cause, Failure},
        terminal,
        yaml::{Label, sweep},
    },
    methods::{
        approach::{Approach, Needs},
        generator::{Generator, SearchId},
    },
    services::{
        jvm::Jvm,
        llm::{self, ANSWERS, Answer, EMBEDDINGS, Ledger, Model, Spending},
        session::Session,
    },
    subjects::{SourceNeed, Subject},
};

/// Subjects, generators, approaches and models are found by their index on their axis.
pub struct Parts {
    pub subjects: BTreeMap<usize, Subject>,
    /// The subjects that cannot be had or built.
    pub unavailable: BTreeMap<usize, Failure>,
    /// The subjects that a dry run leaves where they are.
    pub unfetched: BTreeSet<usize>,
    pub generators: BTreeMap<usize, Generator>,
    pub approaches: BTreeMap<usize, (Box<dyn Approach>, Needs)>,
    pub models: BTreeMap<usize, Model>,
    pub measures: Measures,
    pub inputs: Inputs,
    /// Those that a measure or a gate uses.
    pub encoders: Vec<Embedder>,
    pub side: Option<Embedder>,
}

pub struct Wanted<'a> {
    pub cells: &'a [&'a Cell],
    /// How many processes share the budget.
    pub shards: usize,
    /// In a dry run: whether a subject has no result yet.
    pub unfetched: Option<&'a dyn Fn(usize) -> bool>,
}

impl Parts {
    pub fn prepare(experiment: &Experiment, wanted: &Wanted, session: &Session) -> Result<Self> {
        let &Wanted { cells, shards, .. } = wanted;
        let settings = &experiment.settings;
        let document = &experiment.document;
        let used = |axis: fn(&Cell) -> Option<usize>| {
            cells
                .iter()
                .filter_map(move |cell| axis(cell))
                .collect::<IndexSet<_>>()
                .into_iter()
        };
        let planned: Vec<_> = used(|cell| cell.approach)
            .map(|index| (index, &experiment.approaches[index]))
            .collect();
        let measures = Measures::new(experiment)?;
        let ledger = Arc::new(ledger(experiment, session, shards)?);
        let model = |label: &Label, settings: &llm::Settings| {
            Model::new(sweep::entry_of(&label.0), settings, ledger.clone())
        };
        let generator = |(index, (label, settings)): (usize, (&Label, _))| {
            Ok((
                index,
                Generator::prepare(sweep::entry_of(&label.0), settings, document)?,
            ))
        };
        let is_gate = |label: &Label| {
            planned.iter().any(|(_, approach)| {
                approach
                    .needs
                    .gates
                    .as_ref()
                    .is_some_and(|gates| gates.encoder.as_ref() == Some(label))
            })
        };
        let encoders = settings
            .encoders
            .iter()
            .filter(|(label, _)| measures.wants(Measure::Embeddings) || is_gate(label));
        let has_summaries = planned.iter().any(|(_, approach)| approach.needs.summary);
        let side = if has_summaries {
            settings.side.as_ref()
        } else {
            None
        };
        let generator_reads_source =
            used(|cell| cell.generator).any(|index| settings.generators[index].reads_source());
        let for_searches = if generator_reads_source {
            SourceNeed::Required
        } else {
            SourceNeed::No
        };
        let for_approaches = planned.iter().map(|(_, approach)| approach.needs.source);
        let need = for_approaches.fold(for_searches.max(measures.source_need()), SourceNeed::max);
        let mut parts = Self {
            approaches: planned
                .iter()
                .map(|&(index, approach)| {
                    Ok((index, (approach.prepare(document)?, approach.needs.clone())))
                })
                .collect::<Result<_>>()?,
            generators: used(|cell| cell.generator)
                .filter_map(|index| Some((index, settings.generators.get_index(index)?)))
                .map(generator)
                .collect::<Result<_>>()?,
            models: settings
                .models
                .iter()
                .map(|(label, settings)| model(label, settings))
                .enumerate()
                .collect(),
            encoders: encoders
                .map(|(label, encoder)| {
                    Embedder::new(&label.0, encoder, document, |endpoint| {
                        model(label, endpoint)
                    })
                })
                .collect(),
            side: side.map(|side| Embedder::side(side, document)),
            subjects: BTreeMap::new(),
            unavailable: BTreeMap::new(),
            unfetched: BTreeSet::new(),
            inputs: Inputs::new(experiment)?,
            measures,
        };
        let mut fetched = Vec::new();
        for index in used(|cell| Some(cell.subject)) {
            let is_left = wanted.unfetched.is_some_and(|has_no_result| {
                has_no_result(index) && parts.is_untouched(experiment, index, session)
            });
            let listed = &experiment.subjects[index];
            if !is_left {
                fetched.push(index);
            } else if let Some(lack) = experiment
                .corpora
                .foreseen_lack(&session.jvm.home, listed)?
            {
                parts
                    .unavailable
                    .insert(index, Failure::new(Cause::NoSubject, lack));
            } else {
                parts.unfetched.insert(index);
            }
        }
        if !fetched.is_empty() {
            for (&index, generator) in &parts.generators {
                generator
                    .validate(&session.jvm)
                    .with_context(|| document.place(&settings.generators.keys()[index].0))?;
            }
        }
        // Subjects come last, since they may take minutes to fetch and build.
        parts.add_subjects(experiment, &fetched, &session.jvm, need)?;
        Ok(parts)
    }

    /// A published subject of a dataset or corpus that is not at hand, and of which no suite is
    /// recorded.
    fn is_untouched(&self, experiment: &Experiment, subject: usize, session: &Session) -> bool {
        let listed = &experiment.subjects[subject];
        listed.is_bulk
            && !experiment.corpora.is_at_hand(&session.jvm, listed)
            && listed.published_identity().is_some_and(|identity| {
                let is_recorded = |repeat| {
                    let search = SearchId {
                        subject: &identity,
                        time_zone: listed.entry.timezone.as_ref(),
                        repeat,
                        contexts: &self.inputs.identity(),
                    };
                    self.generators
                        .values()
                        .any(|generator| generator.has_recorded(session, &search))
                };
                !(1..=experiment.settings.repeats).any(is_recorded)
            })
    }

    fn add_subjects(
        &mut self,
        experiment: &Experiment,
        wanted: &[usize],
        jvm: &Jvm,
        need: SourceNeed,
    ) -> Result<()> {
        for (&index, subject) in wanted.iter().zip(experiment.resolve(jvm, wanted, need)?) {
            let listed = &experiment.subjects[index];
            let able = |subject: &Subject| {
                self.generators
                    .values()
                    .try_for_each(|it| it.jvm_for(subject, jvm).map(drop))
            };
            match subject.map(|subject| able(&subject).map(|()| subject)) {
                Ok(Ok(subject)) => drop(self.subjects.insert(index, subject)),
                Ok(Err(why)) if !listed.is_bulk => return Err(why.context(listed.place())),
                Ok(Err(why)) => drop(
                    self.unavailable
                        .insert(index, Failure::new(Cause::NoSubject, why.to_string())),
                ),
                Err(failure) => drop(self.unavailable.insert(index, failure)),
            }
        }
        if let Some((&index, failure)) = self.unavailable.first_key_value() {
            let count = self.unavailable.len();
            let first = &experiment.subjects[index];
            terminal::warn(format!(
                "{count} of {} subjects cannot be had, and the rest go on; `suitelab subjects` lists them\n{}: {}",
                self.subjects.len() + self.unfetched.len() + count,
                first.entry_place(),
                failure.detail
            ));
        }
        Ok(())
    }

    /// For a cluster's nodes, which may have no network.
    pub fn install_tools(&self, jvm: &Jvm) -> Result<()> {
        let releases: BTreeSet<_> = self
            .subjects
            .values()
            .flat_map(|subject| [subject.target.release, subject.target.test_setup.release])
            .chain([0])
            .collect();
        releases
            .into_iter()
            .try_for_each(|release| jvm.fitting(release)?.install_tools())?;
        self.generators
            .values()
            .try_for_each(|generator| generator.evosuite.jar(jvm).map(drop))
    }
}

/// A budget covers all that the recording has paid for, so that running again cannot spend it
/// twice.
/// Each shard may spend its part of what is left.
fn ledger(experiment: &Experiment, session: &Session, shards: usize) -> Result<Ledger> {
    let settings = &experiment.settings;
    let budget = &experiment.settings.budget;
    let mut spent = Spending::default();
    if budget.tokens.is_some() || budget.cost.is_some() {
        for (kind, priced) in [
            (ANSWERS, settings.models.iter().collect::<Vec<_>>()),
            (EMBEDDINGS, settings.endpoints().collect()),
        ] {
            for answer in session.recording.all::<Answer>(kind)? {
                let model = priced
                    .iter()
                    .find(|(label, _)| sweep::entry_of(&label.0) == answer.label)
                    .map(|&(_, model)| model.clone());
                spent = spent + answer.spending(&model.unwrap_or_default());
            }
        }
    }
    let tokens = budget
        .tokens
        .map(|all| all - all.saturating_sub(spent.tokens) / shards as u64 * (shards as u64 - 1));
    let cost = budget
        .cost
        .map(|all| all - (all - spent.cost).max(0.0) / shards as f64 * (shards - 1) as f64);
    Ok(Ledger::new(tokens, cost, spent))
}

/// Fails for the first of these cells whose model has no key.
pub fn require_keys<'a>(
    experiment: &Experiment,
    cells: impl Iterator<Item = &'a Cell>,
) -> Result<()> {
    let inputs::Settings { miner, judge, .. } = &experiment.settings.inputs;
    let of_inputs = miner
        .iter()
        .chain(judge)
        .filter_map(|label| experiment.settings.models.get_index_of(label));
    for index in cells
        .flat_map(|cell| of_inputs.clone().chain(cell.model))
        .collect::<IndexSet<_>>()
    {
        let (label, model) = experiment
            .settings
            .models
            .get_index(index)
            .expect("the matrix came from these settings");
        model.api_key().with_context(|| {
            format!(
                "{}: the model {} needs an API key",
                experiment.document.place(&label.0),
                label.0
            )
        })?;
    }
    Ok(())
}
