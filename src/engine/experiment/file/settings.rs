//! The top level of an experiment file.

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::measure_list::{self, MeasureList};
use crate::{
    analysis::{
        embedding::{self, SideSettings},
        inputs::{self, MOST_VOTES},
        measures::Measure,
        metrics::{similarity::CommentRemoval, smells::Rules},
    },
    base::{
        store::Home,
        yaml::{Document, Label, List, Time},
    },
    methods::{
        approach::{self, Planned},
        generator,
    },
    report::record::ORIGINAL,
    services::{
        jvm::{self, Bounds, Mutators, builds::maven::Coordinates, working_folder::WorkingFolder},
        llm,
        session::Setup,
        slurm,
    },
    subjects,
};

const MAX_REPEATS: u64 = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub subjects: Vec<subjects::Entry>,
    #[serde(default = "evosuite_alone", deserialize_with = "named")]
    #[schemars(with = "IndexMap<String, Option<generator::Settings>>")]
    pub generators: IndexMap<Label, generator::Settings>,
    #[serde(default = "one")]
    pub repeats: u64,
    /// Only so many repeats get the approaches that take a suite, and mutants and bug detection.
    pub full_repeats: Option<u64>,
    #[serde(default = "one")]
    pub seed: u64,
    #[serde(default, deserialize_with = "named")]
    #[schemars(with = "IndexMap<String, Option<llm::Settings>>")]
    pub models: IndexMap<Label, llm::Settings>,
    #[serde(default)]
    pub approaches: Vec<approach::Entry>,
    #[serde(default)]
    #[schemars(with = "List<measure_list::Entry>")]
    pub measures: MeasureList,
    /// Maven artifacts that suites may use, beside the subject and JUnit.
    #[serde(default)]
    #[schemars(with = "List<String>")]
    pub test_dependencies: List<Coordinates>,
    pub verify: Option<bool>,
    /// `false` keeps the suites' words out of the records, for suites that are not yours to publish.
    pub quote_suites: Option<bool>,
    pub smell_rules: Option<Rules>,
    pub keep_comments: Option<bool>,
    pub comment_removal: Option<CommentRemoval>,
    pub rsm: Option<PathBuf>,
    #[serde(default, deserialize_with = "named")]
    #[schemars(with = "IndexMap<String, Option<embedding::Settings>>")]
    pub encoders: IndexMap<Label, embedding::Settings>,
    pub side: Option<SideSettings>,
    pub jdk: Option<PathBuf>,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub budget: Budget,
    #[serde(default)]
    pub defects4j: subjects::defects4j::Settings,
    #[serde(default)]
    pub sf110: subjects::sf110::Settings,
    #[serde(default)]
    pub inputs: inputs::Settings,
    #[serde(default)]
    pub survey: SurveySettings,
    #[serde(default)]
    pub report: crate::report::Settings,
    #[serde(default)]
    pub ratings: crate::engine::experiment::surveys::rating_study::Settings,
    #[serde(default, deserialize_with = "present")]
    pub slurm: Option<slurm::Settings>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub jvms: Option<NonZeroUsize>,
    pub model_calls: Option<NonZeroUsize>,
    pub heap_mb: Option<u32>,
    pub test_timeout: Option<Time>,
    /// Files and folders that tests may read, beside their class path.
    pub readable: List<PathBuf>,
    /// The folder of which each run of a test sees a copy.
    pub working_folder: Option<PathBuf>,
    /// Whether Java's `assert` is on, as it is unless this is false.
    pub enable_assertions: Option<bool>,
    /// PIT's mutators or groups of them, such as STRONGER.
    pub mutators: List<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
    pub time: Option<Time>,
}

fn one() -> u64 {
    1
}

fn evosuite_alone() -> IndexMap<Label, generator::Settings> {
    IndexMap::from([(Label("evosuite".into()), generator::Settings::default())])
}

/// A name with nothing after its colon takes the defaults.
fn named<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<IndexMap<Label, T>, D::Error> {
    let map = IndexMap::<Label, Option<T>>::deserialize(deserializer)?;
    Ok(map
        .into_iter()
        .map(|(name, settings)| (name, settings.unwrap_or_default()))
        .collect())
}

/// A key with nothing after its colon takes the defaults.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Some(Option::deserialize(deserializer)?.unwrap_or_default()))
}

/// The `survey` of an experiment.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SurveySettings {
    /// Generators.
    pub manual: String,
    pub automated: String,
    /// In each group.
    pub pairs: usize,
    pub participants: usize,
    pub seed: u64,
}

impl Default for SurveySettings {
    fn default() -> Self {
        Self {
            manual: "developers".into(),
            automated: "evosuite".into(),
            pairs: 5,
            participants: 30,
            seed: 1,
        }
    }
}

impl Limits {
    /// A session within these limits. `jdk` is the file's, and `jobs` the command line's.
    pub fn setup(
        &self,
        jdk: Option<&Path>,
        jobs: Option<NonZeroUsize>,
        document: &Document,
    ) -> Result<Setup> {
        Ok(Setup {
            jdk: jvm::jdk_setting(jdk, document)?,
            jvms: jobs.or(self.jvms),
            model_calls: self.model_calls,
            bounds: self.bounds(document)?,
            ..Setup::default()
        })
    }

    pub fn bounds(&self, document: &Document) -> Result<Bounds> {
        let default = Bounds::default();
        let mut working_folder = None;
        if let Some(folder) = &self.working_folder {
            let folder =
                WorkingFolder::of_data(&document.existing(folder)?, &[Home::locate()?.root()]);
            working_folder = Some(Arc::new(
                folder.with_context(|| document.place("working_folder"))?,
            ));
        }
        Ok(Bounds {
            heap_mb: self.heap_mb.map_or(default.heap_mb, u64::from),
            test_timeout: self
                .test_timeout
                .map_or(default.test_timeout, |time| time.0),
            readable: self
                .readable
                .0
                .iter()
                .map(|path| document.existing(path))
                .collect::<Result<_>>()?,
            working_folder,
            enable_assertions: self.enable_assertions.unwrap_or(default.enable_assertions),
            mutators: Mutators::named(&self.mutators.0)
                .with_context(|| document.place("mutators"))?,
        })
    }
}

impl Settings {
    pub fn validate(&self, approaches: &[Planned], document: &Document) -> Result<()> {
        let place = |word| document.place(word);
        ensure!(
            !self.subjects.is_empty(),
            "{}: there are no subjects\nhint: list at least one",
            place("subjects")
        );
        ensure!(
            (1..=MAX_REPEATS).contains(&self.repeats),
            "{}: `repeats` is out of range\nhint: write 1 to {MAX_REPEATS}",
            place("repeats")
        );
        let of_generators = self.generators.values().filter_map(|it| it.repeats);
        ensure!(
            of_generators
                .chain(self.full_repeats)
                .all(|fewer| (1..=self.repeats).contains(&fewer)),
            "{}: `full_repeats` or a generator's `repeats` is out of range\nhint: write 1 to {}, the experiment's `repeats`",
            place("repeats"),
            self.repeats
        );
        ensure!(
            self.seed <= 1_000_000_000,
            "{}: `seed` is out of range\nhint: write 0 to 1000000000",
            place("seed")
        );
        ensure!(
            self.limits.heap_mb.is_none_or(|heap| heap >= 64),
            "{}: no JVM starts in so little\nhint: write megabytes, at least 64",
            place("heap_mb")
        );
        ensure!(
            self.budget.cost.is_none_or(|cost| cost >= 0.0),
            "{}: the budget is negative\nhint: write the most you will spend",
            place("cost")
        );
        for (label, model) in &self.models {
            model
                .validate()
                .with_context(|| format!("{}: the model {}", place(&label.0), label.0))?;
        }
        self.validate_embeddings(approaches, document)?;
        for label in self.inputs.miner.iter().chain(&self.inputs.judge) {
            ensure!(
                self.models.contains_key(label),
                "{}: there is no model called {}\nhint: add it to `models`",
                place("inputs"),
                label.0
            );
        }
        ensure!(
            self.inputs
                .votes
                .is_none_or(|votes| (1..=MOST_VOTES).contains(&votes)),
            "{}: `votes` is out of range\nhint: write 1 to {MOST_VOTES}",
            place("votes")
        );
        self.report
            .validate(self.encoders.keys(), &self.measures.prefixes, document)?;
        let swept = Vec::from_iter(super::sweeps::axes(self, approaches));
        self.report.require_axes_among(&swept, document)?;
        let generators = self.generators.keys().map(|label| label.0.as_str());
        let treatments =
            generators.chain(approaches.iter().map(|approach| approach.label.as_str()));
        self.report
            .require_baseline_among(treatments.collect(), document)?;
        for (label, model) in self.models.iter().chain(self.endpoints()) {
            ensure!(
                self.budget.cost.is_none() || model.cost(0, 0).is_some(),
                "{}: the budget has a `cost`, but {} has no price\nhint: add `price: {{input: 2.5, output: 10}}`, for a million tokens",
                place(&label.0),
                label.0
            );
        }
        let mut labels = HashSet::from([ORIGINAL]);
        for Planned { label, needs, .. } in approaches {
            let at = place("approaches");
            ensure!(
                !needs.earlier_step,
                "{at}: {label} has no rewrite to work on\nhint: make it a later step of a chain, as in `chain: [rewrite, restore]`"
            );
            if !labels.insert(label) {
                bail!("{at}: two approaches are called {label}\nhint: give one another `name`");
            } else if needs.model && self.models.is_empty() {
                bail!(
                    "{at}: {label} needs a model\nhint: add `models: {{small: {{provider: local}}}}`"
                );
            } else if needs.original && self.generators.is_empty() {
                bail!(
                    "{at}: {label} needs suites to start from\nhint: add `generators: {{evosuite: {{budget: 1m}}}}`"
                );
            }
        }
        ensure!(
            !(approaches.is_empty() && self.generators.is_empty()),
            "{}: there is nothing to run\nhint: add a generator",
            place("generators")
        );
        Ok(())
    }

    /// The encoders that are paid for.
    pub fn endpoints(&self) -> impl Iterator<Item = (&Label, &llm::Settings)> {
        self.encoders
            .iter()
            .filter_map(|(label, encoder)| Some((label, encoder.endpoint.as_ref()?)))
    }

    fn validate_embeddings(&self, approaches: &[Planned], document: &Document) -> Result<()> {
        for (label, encoder) in &self.encoders {
            encoder.validate().with_context(|| {
                format!("{}: the encoder {}", document.place(&label.0), label.0)
            })?;
        }
        self.side
            .iter()
            .try_for_each(SideSettings::validate)
            .with_context(|| format!("{}: side", document.place("side")))?;
        ensure!(
            !(self.measures.named.contains(&Measure::Embeddings) && self.encoders.is_empty()),
            "{}: there is no encoder to embed with\nhint: add `encoders: {{codebert: {{hub: microsoft/codebert-base}}}}`",
            document.place("measures")
        );
        for gates in approaches
            .iter()
            .filter_map(|approach| approach.needs.gates.as_ref())
        {
            let at = document.place("gates");
            gates.validate().context(at.clone())?;
            if let Some(label) = gates
                .encoder
                .as_ref()
                .filter(|label| !self.encoders.contains_key(*label))
            {
                bail!(
                    "{at}: there is no encoder called {}\nhint: add it to `encoders`",
                    label.0
                );
            } else if gates.side.is_some() && self.side.is_none() {
                bail!(
                    "{at}: the SIDE gate has no model\nhint: add `side: {{folder: CHECKPOINT}}` or `side: {{stand_in: MODEL}}` at the top level"
                );
            }
        }
        Ok(())
    }
}
