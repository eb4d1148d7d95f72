//! The evaluation of the ATLAS paper: an experiment file with `study: assertions`.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use strum::VariantNames;

use super::Kind;
use crate::{
    analysis::asserts::{
        Model, Pair, TrainingData, WIDEST_BEAM, atlas, corpus, evaluation, tokens,
    },
    base::{
        store::{Home, Output, Overwrite, files},
        yaml::{Document, List},
    },
    engine::experiment,
    report::{
        self,
        papers::assertions::sample::Imperfect,
        record::{StudyFile, assertions::Evaluation},
    },
};

/// As in the paper.
const BEAMS: [usize; 11] = [1, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(rename = "study")]
    _kind: Kind,
    train: PathBuf,
    validation: Option<PathBuf>,
    test: PathBuf,
    #[serde(default)]
    models: List<Model>,
    beams: Option<Vec<usize>>,
    sample: Option<NonZeroUsize>,
    seed: Option<u64>,
    #[serde(default)]
    atlas: atlas::Settings,
    rate: Option<Model>,
}

pub struct Assertions {
    document: Arc<Document>,
    settings: Settings,
    pub models: Vec<Model>,
    /// In rising order, from 1.
    beams: Vec<usize>,
    seed: u64,
}

impl Assertions {
    pub(super) fn new(document: Arc<Document>) -> Result<Self> {
        let settings: Settings = document.parse()?;
        let mut beams = [&[1], settings.beams.as_deref().unwrap_or(&BEAMS)].concat();
        let at = document.place("beams");
        ensure!(
            beams.iter().all(|it| (1..=WIDEST_BEAM).contains(it)),
            "{at}: a beam is out of range\nhint: write 1 to {WIDEST_BEAM}"
        );
        beams.sort_unstable();
        beams.dedup();
        settings
            .atlas
            .resolve()
            .with_context(|| document.place("atlas"))?;
        let models = match &settings.models.0[..] {
            [] => Model::VARIANTS
                .iter()
                .filter_map(|name| name.parse().ok())
                .collect(),
            named => named.to_vec(),
        };
        let twin = models
            .iter()
            .enumerate()
            .find(|(at, model)| models[..*at].contains(model));
        if let Some((_, twin)) = twin {
            anyhow::bail!(
                "{}: {twin} is listed twice\nhint: remove one",
                document.place("models")
            );
        }
        let at = document.place("rate");
        ensure!(
            settings.rate.is_none_or(|it| models.contains(&it)),
            "{at}: that model is not run\nhint: add it to `models`"
        );
        Ok(Self {
            seed: settings.seed.unwrap_or(1),
            document,
            settings,
            models,
            beams,
        })
    }

    pub fn open_results(&self, chosen: Option<&Path>, overwrite: Overwrite) -> Result<Output> {
        experiment::open_results(&self.document, chosen, overwrite)
    }

    /// Trains and scores those of the `chosen` that have no result under today's pairs and
    /// settings.
    pub fn run(&self, results: &Output, chosen: &[Model]) -> Result<()> {
        let read = |folder: &PathBuf| corpus::read(&self.document.existing(folder)?);
        let train = read(&self.settings.train)?;
        let validation = self.settings.validation.as_ref().map(read).transpose()?;
        let test = self.sampled(read(&self.settings.test)?);
        let _lock = experiment::lock(results.folder())?;
        let home = Home::locate()?;
        report::results::keep_private_files_out_of_git(results.folder())?;
        let training_data = TrainingData {
            pairs: &train,
            validation: validation.as_deref(),
            seed: self.seed,
            atlas: &self.settings.atlas,
        };
        let test_digest = corpus::digest(&test);
        let plan = |model| {
            anyhow::Ok(files::digest_json(&json!([
                training_data.digest(model)?,
                test_digest,
                self.beams
            ])))
        };
        let plans = self
            .models
            .iter()
            .map(|&model| plan(model))
            .collect::<Result<Vec<_>>>()?;

        let mut record = Evaluation::read(results.folder())?;
        record
            .models
            .retain(|evaluated| plans.contains(&evaluated.plan));
        record.types = test
            .iter()
            .map(|pair| tokens::assertion_name(&pair.target).to_owned())
            .collect();
        record.coverage = evaluation::coverage(&train, &test);
        record.abstract_duplicates = Some(evaluation::abstract_duplicates(&train, &test));
        record.near_duplicates = Some(evaluation::near_duplicates(&train, &test));
        for (&model, plan) in self
            .models
            .iter()
            .zip(&plans)
            .filter(|(model, _)| chosen.contains(model))
        {
            let file = format!("predictions/{model}.txt");
            if record.models.iter().any(|it| it.plan == *plan)
                && results.folder().join(&file).exists()
            {
                continue;
            }
            let predictor = model.predictor(&train, || model.trained(&training_data, &home))?;
            let (mut evaluated, firsts) =
                evaluation::evaluate(&model.to_string(), &*predictor, &test, &self.beams)?;
            results.write_one(&file, corpus::predictions_file(&firsts))?;
            evaluated.plan.clone_from(plan);
            record.models.retain(|earlier| earlier.plan != *plan);
            record.models.push(evaluated);
            record
                .models
                .sort_by_key(|it| plans.iter().position(|plan| *plan == it.plan));
            record.write(results)?;
        }
        record.write(results)?;
        self.draw_for_rating(&record, &test, results)
    }

    fn sampled(&self, mut pairs: Vec<Pair>) -> Vec<Pair> {
        if let Some(size) = self.settings.sample {
            // By a hash, so that a draw is the same in every release.
            pairs.sort_by_cached_key(|pair| files::digest(format!("{}/{}", self.seed, pair.input)));
            pairs.truncate(size.get());
        }
        pairs
    }

    fn draw_for_rating(&self, record: &Evaluation, test: &[Pair], results: &Output) -> Result<()> {
        let model = self.settings.rate.unwrap_or(self.models[0]).to_string();
        let file = results.folder().join(format!("predictions/{model}.txt"));
        let Some(evaluated) = record
            .models
            .iter()
            .find(|it| it.model == model && file.exists())
        else {
            return Ok(());
        };
        let predictions = corpus::read_predictions(&file, test.len())?;
        let all = (1..)
            .zip(test)
            .zip(&predictions)
            .zip(&evaluated.first_choices);
        let imperfect =
            all.filter(|((_, prediction), choice)| choice.edits > 0 && !prediction.is_empty());
        let imperfect = imperfect.map(|(((number, pair), prediction), choice)| Imperfect {
            number,
            bleu: choice.bleu,
            test: tokens::to_lines(&pair.input),
            developers: tokens::to_java(&pair.target),
            predicted: tokens::to_java(prediction),
        });
        report::papers::assertions::sample::write(imperfect.collect(), self.seed, results)
    }
}
