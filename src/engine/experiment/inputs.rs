//! C3 in the matrix: each subject's contexts, and the `inputs` measure of each suite.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Experiment, parts::Parts};
use crate::{
    analysis::inputs::{self, Asker, Contexts, DEFAULT_BUDGET, Judge, Kind, Mined, Recogniser, Tally, labels::Labels},
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    report::record::Record,
    services::lab::Lab,
    subjects::Subject,
};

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
        let (settings, document) = (&experiment.settings.inputs, &experiment.document);
        let existing =
            |path: &Option<std::path::PathBuf>| path.as_ref().map(|path| document.existing(path)).transpose();
        let contexts = Contexts::load(existing(&settings.contexts)?.as_deref())?;
        let [miner, judge] =
            [&settings.miner, &settings.judge].map(|label| experiment.settings.models.get_index_of(label.as_ref()?));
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

    /// What a search with these contexts is recorded under. The built-in ones are not part of it, so that it outlives releases.
    pub fn identity(&self) -> Value {
        json!([self.contexts.digest, self.settings.miner, self.settings.votes])
    }

    fn asker<'a>(&self, model: Option<usize>, parts: &'a Parts, lab: &'a Lab) -> Option<Asker<'a>> {
        let (votes, budget) = (self.settings.votes.unwrap_or(1), self.settings.tokens.unwrap_or(DEFAULT_BUDGET));
        model.map(|index| Asker { lab, model: &parts.models[&index], votes, budget })
    }

    /// `None` for a subject whose source is missing or does not parse.
    pub fn mine(&self, subject: &Subject, parts: &Parts, lab: &Lab, record: &mut Record) -> Result<Option<Vec<Mined>>> {
        let source = subject.source.as_deref().and_then(|text| Source::parse_valid(text).ok());
        let parameters = source.map(|source| inputs::parameters_of(&source, &subject.target.class));
        parameters
            .map(|all| inputs::mine(all, &self.contexts, self.asker(self.miner, parts, lab).as_ref(), record))
            .transpose()
    }

    /// Each input's parameter, and whether it is readable. `None` if a model's answer could not be used.
    pub fn judge(
        &self,
        sites: &[inputs::Site],
        mined: &[Mined],
        parts: &Parts,
        lab: &Lab,
        record: &mut Record,
    ) -> Result<Option<Vec<(usize, bool)>>> {
        let judge = Judge {
            recogniser: self.recogniser.as_ref().map(|it| (it, lab)),
            asker: self.asker(self.judge, parts, lab),
        };
        Ok(judge.judge(sites, mined, record)?.ok())
    }

    pub fn measure(
        &self,
        suite: &Suite,
        subject: &Subject,
        mined: &[Mined],
        parts: &Parts,
        lab: &Lab,
        record: &mut Record,
    ) -> Result<()> {
        let symbols = Symbols::new(&subject.target.class_path, &[], &[])?;
        let sites = inputs::sites(suite, &Scope::new(suite.source, &symbols), mined);
        let Some(judged) = self.judge(&sites, mined, parts, lab, record)? else { return Ok(()) };
        let is_confirmed = |it: &Mined| {
            self.labels.as_ref().and_then(|labels| labels.of(&it.parameter)?.1.context.as_deref()) == it.name()
        };
        for (prefix, only_confirmed) in
            [("", false)].into_iter().chain(self.labels.as_ref().map(|_| ("confirmed_", true)))
        {
            for kind in [Kind::String, Kind::Number] {
                let tally =
                    Tally::of(mined, &judged, |it| it.parameter.kind == kind && (!only_confirmed || is_confirmed(it)));
                record.metrics.extend(
                    Tally::NAMES
                        .map(|name| format!("{prefix}{kind}_{name}"))
                        .into_iter()
                        .zip(tally.counts().map(Into::into)),
                );
            }
        }
        record
            .metrics
            .insert("parameters_not_mined".into(), mined.iter().filter(|it| it.context.is_err()).count().into());
        Ok(())
    }
}
