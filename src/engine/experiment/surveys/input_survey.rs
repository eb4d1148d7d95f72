//! Draws the survey of the C3 paper (section 5.3): pairs of a developer's and a generated test that
//! reach the same parameters.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use anyhow::{Result, ensure};

use super::rating_study::source_of;
use crate::{
    analysis::inputs,
    base::{
        row::Datum,
        store::{Overwrite, RECORDING, files},
        terminal,
    },
    engine::experiment::{
        Experiment,
        runner::{Runner, shared_recording},
        selection::Selection,
    },
    java::{
        Suite,
        symbols::{self, Scope, Symbols},
    },
    report::{
        Table,
        ratings::{
            self,
            preferences::{CHOICE, FOLDER, FORMAT, GROUPS, KEY_COLUMNS, NEITHER, PROFILE},
            survey::{Question, Survey, Task},
        },
        record::{ORIGINAL, Record},
    },
    services::session::Receipts,
};

const INSTRUCTIONS: &str = "Each task shows a method and two tests of it, in random order. Say which test is easier to read.";
const MOST_PARTICIPANTS: usize = 1000;

struct Test {
    /// Its cell and its name.
    id: String,
    text: String,
    /// For each parameter that it reaches, whether it gives it a readable input.
    reaches: BTreeMap<usize, bool>,
}

struct Pair {
    group: &'static str,
    heading: String,
    method: String,
    /// The developer's first.
    tests: [(String, String); 2],
}

/// Writes the key and a page for each participant. Returns how many pairs were drawn.
pub fn draw(experiment: &Experiment, results: &Path, overwrite: Overwrite) -> Result<usize> {
    let settings = &experiment.settings.survey;
    let place = experiment.document.place("survey");
    let is_generator = |name: &String| {
        experiment
            .settings
            .generators
            .keys()
            .any(|label| label.0 == *name)
    };
    ensure!(
        is_generator(&settings.manual)
            && is_generator(&settings.automated)
            && (1..=MOST_PARTICIPANTS).contains(&settings.participants),
        "{place}: the survey needs two generators, and 1 to {MOST_PARTICIPANTS} `participants`\nhint: write `survey: {{manual: NAME, automated: NAME}}`"
    );
    let rank =
        |purpose: &str, name: &str| files::digest(format!("{}/{purpose}/{name}", settings.seed));
    let mut candidates = candidates(experiment, results)?;
    candidates.sort_by_cached_key(|pair| {
        rank("pair", &format!("{} {}", pair.tests[0].0, pair.tests[1].0))
    });
    let mut pairs = Vec::new();
    let mut used = HashSet::new();
    for group in GROUPS {
        let is_new = |pair: &&Pair| {
            pair.group == group
                && pair.tests.iter().all(|(id, _)| !used.contains(id))
                && pair.tests.iter().all(|(id, _)| used.insert(id.clone()))
        };
        let drawn: Vec<_> = candidates
            .iter()
            .filter(is_new)
            .take(settings.pairs)
            .collect();
        if drawn.len() < settings.pairs {
            terminal::warn(format!(
                "there are {} pairs for {group}, not {}",
                drawn.len(),
                settings.pairs
            ));
        }
        pairs.extend(drawn);
    }
    ensure!(
        !pairs.is_empty(),
        "{place}: no two tests reach the same parameters\nhint: run the experiment first, or add classes"
    );

    let content: String = pairs
        .iter()
        .flat_map(|pair| &pair.tests)
        .map(|(id, text)| format!("{id}{text}"))
        .collect();
    let study = ratings::study_name(&rank("study", &content));
    let mut key = Table::new(KEY_COLUMNS, 0);
    let mut pages = Vec::new();
    let choice = [Question::new(
        CHOICE,
        "Which test is more readable?",
        &[("A", "A"), ("B", "B"), (NEITHER, "no difference")],
    )];
    let named = |names: &[&'static str]| names.iter().map(|&name| (name, name)).collect::<Vec<_>>();
    let profile = [
        Question::new(
            PROFILE[0],
            "Your job",
            &named(&[
                "developer",
                "test engineer",
                "student",
                "researcher",
                "other",
            ]),
        ),
        Question::new(
            PROFILE[1],
            "How long have you programmed?",
            &named(&["under 1 year", "1 to 3 years", "over 3 years"]),
        ),
    ];
    for evaluator in (1..=settings.participants).map(|number| format!("participant-{number}")) {
        let mut order: Vec<_> = pairs.iter().enumerate().collect();
        order.sort_by_cached_key(|(at, _)| rank("task", &format!("{evaluator}/{at}")));
        let mut tasks = Vec::new();
        for (task, (at, pair)) in (1_u64..).zip(order) {
            let manual = usize::from(rank("side", &format!("{evaluator}/{at}")).as_str() < "8");
            let ids = pair.tests.iter().map(|(id, _)| Datum::from(id.as_str()));
            let row = [
                FORMAT.into(),
                study.as_str().into(),
                evaluator.as_str().into(),
                task.into(),
                at.into(),
                pair.group.into(),
                ["A", "B"][manual].into(),
            ];
            key.rows.push(row.into_iter().chain(ids).collect());
            let versions = [manual, 1 - manual]
                .map(|side| pair.tests[side].1.as_str())
                .into();
            tasks.push(Task {
                id: task.to_string(),
                heading: &pair.heading,
                description: "",
                code: Some(&pair.method),
                versions,
            });
        }
        let survey = Survey {
            study: &study,
            evaluator: &evaluator,
            instructions: INSTRUCTIONS,
            of_evaluator: &profile,
            of_tasks: &choice,
            of_versions: &[],
            tasks,
        };
        pages.push((evaluator.clone(), survey.to_html()));
    }
    ratings::write_draw(results, FOLDER, overwrite, &study, &key.to_csv()?, &pages)
        .map(|()| pairs.len())
}

/// From the first repeat. A pair in which the generated test is the more readable belongs to
/// neither group.
fn candidates(experiment: &Experiment, results: &Path) -> Result<Vec<Pair>> {
    let settings = &experiment.settings.survey;
    let records = experiment.records(results)?;
    let cells_of = |generator: &String| -> BTreeMap<_, _> {
        let is_wanted = |it: &Record| {
            it.columns.generator.as_ref() == Some(generator)
                && it.columns.approach == ORIGINAL
                && it.columns.repeat == 1
        };
        (0..records.len())
            .filter(|&at| is_wanted(&records[at]) && records[at].columns.compiles == Some(true))
            .map(|at| (experiment.cells[at].subject, at))
            .collect()
    };
    let manual = cells_of(&settings.manual);
    let automated = cells_of(&settings.automated);
    let both: Vec<_> = manual
        .iter()
        .filter_map(|(subject, &one)| Some((*subject, [one, *automated.get(subject)?])))
        .collect();
    let session = experiment.session(
        shared_recording(results.join(RECORDING), false, results),
        None,
    )?;
    let Runner { parts, session, .. } = &Runner::prepare(
        experiment,
        results,
        Selection::of(both.iter().flat_map(|(_, cells)| *cells).collect()),
        session,
        None,
    )?;
    let mut pairs = Vec::new();
    let receipts = &mut Receipts::default();
    for (subject, cells) in both
        .iter()
        .filter_map(|(subject, cells)| Some((parts.subjects.get(subject)?, cells)))
    {
        let mined = parts
            .inputs
            .mine(subject, &parts.models, session, receipts)?
            .unwrap_or_default();
        let symbols = Symbols::new(&subject.target.class_path, &[], &[])?;
        let mut tests_of = |cell: &Record| -> Result<Vec<Test>> {
            let source = source_of(experiment, results, cell)?;
            let suite = Suite::of(&source);
            let sites = inputs::sites(&suite, &Scope::new(&source, &symbols), &mined);
            let judged = parts
                .inputs
                .judge(&sites, &mined, &parts.models, session, receipts)?
                .unwrap_or_default();
            let test = |method: &crate::java::Method| {
                let mut reaches = BTreeMap::new();
                for (_, &(parameter, is_readable)) in sites
                    .iter()
                    .zip(&judged)
                    .filter(|(site, _)| site.method.node == method.node)
                {
                    *reaches.entry(parameter).or_default() |= is_readable;
                }
                // The name would give its author away.
                let text = format!("void test() {}", method.body()?.text());
                (!reaches.is_empty()).then(|| Test {
                    id: format!("{}#{}", cell.columns.cell, method.name()),
                    text,
                    reaches,
                })
            };
            Ok(suite.tests.iter().filter_map(test).collect())
        };
        let manual = tests_of(&records[cells[0]])?;
        let automated = tests_of(&records[cells[1]])?;
        let couples = manual
            .iter()
            .flat_map(|one| automated.iter().map(move |other| [one, other]));
        for tests in couples.filter(|[one, other]| one.reaches.keys().eq(other.reaches.keys())) {
            let [one, other] = tests.map(|test| {
                test.reaches
                    .values()
                    .filter(|&&is_readable| is_readable)
                    .count()
            });
            let methods: indexmap::IndexSet<_> = tests[0]
                .reaches
                .keys()
                .map(|&at| mined[at].parameter.code.as_str())
                .collect();
            pairs.extend((one >= other).then(|| Pair {
                group: GROUPS[usize::from(one == other)],
                heading: symbols::split_name(&subject.target.class).1.into(),
                method: methods.into_iter().collect::<Vec<_>>().join("\n\n"),
                tests: tests.map(|test| (test.id.clone(), test.text.clone())),
            }));
        }
    }
    Ok(pairs)
}
