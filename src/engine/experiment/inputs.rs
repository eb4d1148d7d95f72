//! C3 in the matrix: each subject's contexts, and the `inputs` measure of each suite.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Experiment;
use crate::{
    analysis::inputs::{
        self, Asker, Contexts, DEFAULT_BUDGET, Judge, Kind, Mined, Recogniser, StringKind, Tally,
        labels::Labels,
    },
    base::row::Datum,
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    services::{
        llm::Model,
        session::{Receipts, Session},
    },
    subjects::Subject,
};

/// The experiment's models, by their places in its file.
type Models = BTreeMap<usize, Model>;

pub struct Inputs {
    contexts: Contexts,
    labels: Option<Labels>,
    recogniser: Option<Recogniser>,
    /// Indices of models.
    miner: Option<usize>,
    judge: Option<usize>,
    settings: inputs::Settings,
}

impl Inputs {
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let settings = &experiment.settings.inputs;
        let document = &experiment.document;
        let existing = |path: &Option<std::path::PathBuf>| {
            path.as_ref()
                .map(|path| document.existing(path))
                .transpose()
        };
        let contexts = Contexts::load(existing(&settings.contexts)?.as_deref())?;
        let [miner, judge] = [&settings.miner, &settings.judge]
            .map(|label| experiment.settings.models.get_index_of(label.as_ref()?));
        Ok(Self {
            labels: existing(&settings.labels)?
                .map(|path| Labels::read(&path, &Default::default(), &contexts))
                .transpose()?,
            recogniser: settings
                .ner
                .as_ref()
                .map(|name| Recogniser::new(name, document.resolve(name)))
                .transpose()
                .with_context(|| document.place("ner"))?,
            settings: settings.clone(),
            contexts,
            miner,
            judge,
        })
    }

    /// What a search with these contexts is recorded under. The built-in ones are not part of it,
    /// so that it outlives releases.
    pub fn identity(&self) -> Value {
        json!([
            self.contexts.digest,
            self.settings.miner,
            self.settings.votes
        ])
    }

    fn asker<'a>(
        &self,
        model: Option<usize>,
        models: &'a Models,
        session: &'a Session,
    ) -> Option<Asker<'a>> {
        let votes = self.settings.votes.unwrap_or(1);
        let budget = self.settings.tokens.unwrap_or(DEFAULT_BUDGET);
        model.map(|index| Asker {
            session,
            model: &models[&index],
            votes,
            budget,
        })
    }

    /// `None` for a subject whose source is missing or does not parse.
    pub fn mine(
        &self,
        subject: &Subject,
        models: &Models,
        session: &Session,
        receipts: &mut Receipts,
    ) -> Result<Option<Vec<Mined>>> {
        let source = subject
            .source
            .as_deref()
            .and_then(|text| Source::parse_valid(text).ok());
        let parameters = source.map(|source| inputs::parameters_of(&source, &subject.target.class));
        parameters
            .map(|all| {
                inputs::mine(
                    all,
                    &self.contexts,
                    self.asker(self.miner, models, session).as_ref(),
                    receipts,
                )
            })
            .transpose()
    }

    /// Each input's parameter, and whether it is readable. `None` if a model's answer could not be
    /// used.
    pub fn judge(
        &self,
        sites: &[inputs::Site],
        mined: &[Mined],
        models: &Models,
        session: &Session,
        receipts: &mut Receipts,
    ) -> Result<Option<Vec<(usize, bool)>>> {
        let judge = Judge {
            recogniser: self.recogniser.as_ref().map(|it| (it, session)),
            asker: self.asker(self.judge, models, session),
        };
        Ok(judge.judge(sites, mined, receipts)?.ok())
    }

    pub fn measure(
        &self,
        suite: &Suite,
        subject: &Subject,
        mined: &[Mined],
        models: &Models,
        session: &Session,
        receipts: &mut Receipts,
    ) -> Result<Vec<(String, Datum)>> {
        let symbols = Symbols::new(&subject.target.class_path, &[], &[])?;
        let sites = inputs::sites(suite, &Scope::new(suite.source, &symbols), mined);
        let Some(judged) = self.judge(&sites, mined, models, session, receipts)? else {
            return Ok(Vec::new());
        };

        let mut values = Vec::new();
        let mut add_tallies = |prefix: &str, counts: &dyn Fn(&Mined) -> bool| {
            for kind in [Kind::String, Kind::Number] {
                let tally = Tally::of(mined, &judged, |it| it.parameter.kind == kind && counts(it));
                for (name, count) in Tally::NAMES.into_iter().zip(tally.counts()) {
                    values.push((format!("{prefix}{kind}_{name}"), count.into()));
                }
            }
        };
        add_tallies("", &|_| true);
        if let Some(labels) = &self.labels {
            let labelled = |it: &Mined| {
                labels
                    .of(&it.parameter)
                    .and_then(|label| label.1.context.as_deref())
            };
            add_tallies("confirmed_", &|it| labelled(it) == it.name());
        }
        let not_mined = mined.iter().filter(|it| it.context.is_err()).count();
        values.push(("parameters_not_mined".into(), not_mined.into()));
        for (kind, count) in StringKind::count_in(suite, &self.contexts) {
            values.push((kind.column().into(), count.into()));
        }
        let random = inputs::random_strings(suite, &self.contexts);
        values.push(("random_strings".into(), random.len().into()));
        Ok(values)
    }
}
