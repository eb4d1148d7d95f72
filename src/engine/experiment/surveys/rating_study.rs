//! Draws the developer study of the TestHumanizer paper (section 4.6) from an experiment's suites.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    analysis::metrics::size::{code_lines, method_lines},
    base::{
        stats,
        store::{Overwrite, files},
        terminal,
        yaml::{Label, List},
    },
    engine::experiment::Experiment,
    java::{self, Source, Suite, symbols},
    report::{
        ratings::{
            self,
            key::{Class, Entry, Key, Shown},
            survey::{Question, Survey, Task},
        },
        record::{ORIGINAL, Record},
        results,
    },
};

const INSTRUCTIONS: &str = "Each task shows two test suites for one class, in random order. Read both, and rate each on its own.";

/// The `ratings` of an experiment.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    approach: Option<String>,
    model: Option<String>,
    generator: Option<String>,
    classes: usize,
    seed: u64,
    senior: List<Label>,
    junior: List<Label>,
    descriptions: BTreeMap<String, String>,
}

/// A class, with its original suite and the rewrite of it.
struct Pair<'a> {
    class: Class,
    description: String,
    records: [&'a Record; 2],
}

impl Default for Settings {
    fn default() -> Self {
        let two = |role| {
            List(
                [1, 2]
                    .map(|number| Label(format!("{role}-{number}")))
                    .into(),
            )
        };
        let (approach, model, generator, descriptions) = Default::default();
        Self {
            approach,
            model,
            generator,
            classes: 15,
            seed: 1,
            senior: two("senior"),
            junior: two("junior"),
            descriptions,
        }
    }
}

/// Writes the key and a page for each evaluator. Returns how many classes were drawn.
pub fn draw(experiment: &Experiment, results: &Path, overwrite: Overwrite) -> Result<usize> {
    let settings = &experiment.settings.ratings;
    let place = experiment.document.place("ratings");
    let evaluators: IndexSet<_> = settings
        .senior
        .0
        .iter()
        .chain(&settings.junior.0)
        .map(|name| name.0.to_lowercase())
        .collect();
    let groups = settings.senior.0.len();
    ensure!(
        (1..=26).contains(&groups)
            && settings.junior.0.len() == groups
            && evaluators.len() == 2 * groups
            && settings.classes > 0,
        "{place}: each class goes to one senior and one junior\nhint: list equally many of each, up to 26 and each once, and at least one of `classes`"
    );
    let records = experiment.records(results)?;
    let pairs = settings
        .sample(experiment, results, &records)
        .context(place)?;
    let suites = |pair: &Pair| {
        pair.records
            .iter()
            .map(|record| tests_of(experiment, results, record))
            .collect::<Result<Vec<_>>>()
    };
    let texts = pairs.iter().map(suites).collect::<Result<Vec<_>>>()?;

    let mut entries = Vec::new();
    let mut pages = Vec::new();
    for (role, names) in [("senior", &settings.senior), ("junior", &settings.junior)] {
        for (group, Label(evaluator)) in names.0.iter().enumerate() {
            let mut tasks = Vec::new();
            for (task, (at, sides)) in (1..).zip(settings.order(&pairs, group, evaluator)) {
                let Pair {
                    class,
                    description,
                    records,
                } = &pairs[at];
                entries.extend(sides.into_iter().zip(["A", "B"]).map(|(side, version)| {
                    let group = char::from(b'A' + group as u8).into();
                    let cell = &records[side].columns;
                    let shown = Shown {
                        role: role.into(),
                        group,
                        approach: cell.approach.clone(),
                        class: class.clone(),
                    };
                    Entry {
                        evaluator: evaluator.clone(),
                        task,
                        version: version.into(),
                        shown,
                        cell: cell.cell.clone(),
                    }
                }));
                let versions = sides.map(|side| texts[at][side].as_str()).into();
                tasks.push(Task {
                    id: task.to_string(),
                    heading: symbols::split_name(&class.name).1,
                    description,
                    code: None,
                    versions,
                });
            }
            pages.extend((!tasks.is_empty()).then_some((evaluator, tasks)));
        }
    }
    let mut key = Key {
        study: String::new(),
        entries,
    };
    key.study = ratings::study_name(&(key.to_csv()? + &texts.concat().concat()));
    let scales = [
        Question::scale(
            "readability",
            "How easily can you tell what each test checks?",
            ["1 (very hard)", "5 (very easy)"],
        ),
        Question::scale(
            "adopt",
            "Would you add this suite to a project of yours?",
            ["1 (surely not)", "5 (surely)"],
        ),
    ];
    let page = |(evaluator, tasks): (&String, _)| {
        let survey = Survey {
            study: &key.study,
            evaluator,
            instructions: INSTRUCTIONS,
            of_evaluator: &[],
            of_tasks: &[],
            of_versions: &scales,
            tasks,
        };
        (evaluator.clone(), survey.to_html())
    };
    let pages: Vec<_> = pages.into_iter().map(page).collect();
    ratings::write_draw(
        results,
        ratings::FOLDER,
        overwrite,
        &key.study,
        &key.to_csv()?,
        &pages,
    )?;
    Ok(pairs.len())
}

impl Settings {
    fn rank(&self, purpose: &str, name: &str) -> String {
        files::digest(format!("{}/{purpose}/{name}", self.seed))
    }

    /// The rewrites of the one treatment that is to be rated.
    fn rewrites<'a>(&self, records: &'a [Record]) -> Result<Vec<&'a Record>> {
        let mut treatments = IndexMap::<_, Vec<_>>::new();
        for record in records
            .iter()
            .filter(|it| it.columns.approach != ORIGINAL && it.columns.generator.is_some())
        {
            let it = &record.columns;
            treatments
                .entry([Some(&it.approach), it.model.as_ref(), it.generator.as_ref()])
                .or_default()
                .push(record);
        }
        let wanted = [&self.approach, &self.model, &self.generator];
        let fits = |key: &[Option<&String>; 3]| {
            key.iter()
                .zip(wanted)
                .all(|(own, wanted)| wanted.is_none() || *own == wanted.as_ref())
        };
        if let [(_, rewrites)] = treatments
            .iter()
            .filter(|(key, _)| fits(key))
            .collect::<Vec<_>>()[..]
        {
            return Ok(rewrites.clone());
        }
        let names = treatments.keys().map(|key| {
            key.iter()
                .flatten()
                .map(|name| name.as_str())
                .collect::<Vec<_>>()
                .join(" / ")
        });
        bail!(
            "the study sets one rewrite against its originals\nhint: choose it under `ratings`, by `approach`, `model` and `generator`; this experiment has: {}",
            if treatments.is_empty() {
                "none".into()
            } else {
                names.collect::<Vec<_>>().join(", ")
            }
        )
    }

    /// For each dataset, equally many classes of each size as far as there are any, each with one
    /// seeded repeat.
    fn sample<'a>(
        &self,
        experiment: &Experiment,
        results: &Path,
        records: &'a [Record],
    ) -> Result<Vec<Pair<'a>>> {
        let origin = |Record { columns: it, .. }: &'a Record| {
            (&it.project, &it.class, &it.generator, it.repeat)
        };
        let compiles = |record: &&Record| record.columns.compiles == Some(true);
        let originals: HashMap<_, _> = records
            .iter()
            .filter(|it| it.columns.approach == ORIGINAL)
            .filter(compiles)
            .map(|it| (origin(it), it))
            .collect();
        let mut rewrites = self.rewrites(records)?;
        rewrites.sort_by_cached_key(|record| self.rank("repeat", &record.columns.cell));
        let mut by_class = HashMap::new();
        for (original, rewrite) in rewrites
            .into_iter()
            .filter(compiles)
            .filter_map(|it| Some((*originals.get(&origin(it))?, it)))
        {
            let class = (&original.columns.project, &original.columns.class);
            if !by_class.contains_key(&class) && differ(experiment, results, [original, rewrite])? {
                by_class.insert(class, [original, rewrite]);
            }
        }
        ensure!(
            !by_class.is_empty(),
            "no rewrite compiles and differs from its original\nhint: run the experiment first, or choose another approach"
        );

        let wanted = (0..experiment.subjects.len()).filter(|&at| {
            by_class.contains_key(&(
                &experiment.subjects[at].project,
                &experiment.subjects[at].class,
            ))
        });
        let mut datasets = IndexMap::<_, Vec<_>>::new();
        for (listed, subject) in experiment.fetch(wanted.collect())? {
            let subject = subject
                .map_err(|failure| anyhow::anyhow!("{}: {}", listed.project, failure.detail))?;
            let Some(source) = subject.source.and_then(|text| Source::parse(text).ok()) else {
                terminal::warn(format!(
                    "{} has no source to take its size from, and is not drawn",
                    listed.class
                ));
                continue;
            };
            let records = by_class[&(&listed.project, &listed.class)];
            let dataset = listed.dataset.clone();
            let project = listed.project.clone();
            let name = listed.class.clone();
            let code_lines = Some(code_lines(source.root()));
            let tests = records[0].columns.tests;
            let rank = self.rank("class", &format!("{project}/{name}"));
            let class = Class {
                dataset,
                project,
                name,
                code_lines,
                paper_loc: Some(method_lines(source.root())),
                tests,
            };
            let description = self
                .descriptions
                .get(&class.name)
                .cloned()
                .unwrap_or_else(|| java::describe(&source));
            datasets.entry(&listed.dataset).or_default().push((
                class.size(),
                rank,
                Pair {
                    class,
                    description,
                    records,
                },
            ));
        }
        let mut pairs = Vec::new();
        for (dataset, classes) in datasets {
            let mut seen = IndexSet::new();
            let ranked = stats::in_turns(
                classes
                    .into_iter()
                    .map(|(size, rank, pair)| (pair, size, rank))
                    .collect(),
            );
            // Several bugs of Defects4J may change one class, which is rated once.
            let mut drawn: Vec<_> = ranked
                .into_iter()
                .filter(|pair| seen.insert(pair.class.name.clone()))
                .take(self.classes)
                .collect();
            if drawn.len() < self.classes {
                terminal::warn(format!(
                    "{dataset} has {} classes to rate, not {}",
                    drawn.len(),
                    self.classes
                ));
            }
            drawn.sort_by_key(|pair| pair.class.lines());
            pairs.extend(drawn);
        }
        ensure!(
            !pairs.is_empty(),
            "no class has a source\nhint: name it with `sources`"
        );
        Ok(pairs)
    }

    /// An evaluator's pairs, shuffled, each with the order of its sides. Half start with the
    /// original.
    fn order(&self, pairs: &[Pair], group: usize, evaluator: &str) -> Vec<(usize, [usize; 2])> {
        let rank = |purpose: &str, at: usize| {
            self.rank(
                purpose,
                &format!("{evaluator}/{}", pairs[at].records[0].columns.cell),
            )
        };
        // Dealt in turn from a list that is sorted by size, so that the groups are balanced.
        let mut own: Vec<_> = (group..pairs.len()).step_by(self.senior.0.len()).collect();
        own.sort_by_cached_key(|&at| rank("side", at));
        let first = usize::from(self.rank("first", evaluator).as_str() < "8");
        let mut tasks: Vec<_> = own
            .into_iter()
            .zip([[0, 1], [1, 0]].into_iter().cycle().skip(first))
            .collect();
        tasks.sort_by_cached_key(|&(at, _)| rank("task", at));
        tasks
    }
}

/// An evaluator learns nothing from two suites that differ only in their headers or white space.
fn differ(
    experiment: &Experiment,
    results: &Path,
    [original, rewrite]: [&Record; 2],
) -> Result<bool> {
    let before = tests_of(experiment, results, original)?;
    let after = tests_of(experiment, results, rewrite)?;
    Ok(before.split_whitespace().ne(after.split_whitespace()))
}

pub fn source_of(experiment: &Experiment, results: &Path, record: &Record) -> Result<Source> {
    let missing = || {
        let file = experiment.document.path.to_string_lossy();
        let folder = results.to_string_lossy();
        let command = shlex::try_join(["suitelab", "run", &file, "--replay", "--out", &folder]);
        format!(
            "there is no suite of {} in {folder}\nhint: `{}` writes it",
            record.columns.cell,
            command.unwrap_or_default()
        )
    };
    Source::parse(results::suite_of(results, record).with_context(missing)?)
}

/// The class's body alone: its header would say which tool wrote it.
fn tests_of(experiment: &Experiment, results: &Path, record: &Record) -> Result<String> {
    let source = source_of(experiment, results, record)?;
    let body = Suite::of(&source)
        .split()
        .map_or(source.text(), |(_, body)| body)
        .trim_end();
    Ok(body
        .strip_suffix('}')
        .unwrap_or(body)
        .trim_matches('\n')
        .to_owned())
}
