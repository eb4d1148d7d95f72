//! `--dry-run`: what would run, why, and roughly what it would take.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use anyhow::Result;

use super::{
    cell::CellRun,
    imports,
    matrix::Cell,
    parts::Parts,
    runner::{Missing, Runner},
};
use crate::{
    analysis::measures::Measure,
    base::{failure::Cause, tokens},
    methods::approach::{Estimate, Estimates, Needs, Sizes},
    report::record::{Record, Status},
    services::{
        jvm::check::SuiteFiles,
        llm::{Model, Provider},
        session::{Receipts, Step},
    },
};

/// Near the means of the paper's classes and of its Table 10, for what is not at hand yet.
const TYPICAL: Sizes = Sizes {
    class: 2500,
    suite: 2800,
};
/// Seconds of one core, as means over the published experiments. Single suites differ tenfold and more.
const BUILD_SECONDS: f64 = 2.0;
const CHECK_SECONDS: f64 = 0.5;
const BUG_SECONDS: f64 = 4.0;
/// For each test of a suite, and each time that it is run on all mutants or all observations.
const MUTATION_SECONDS: f64 = 0.06;
/// The mean of the paper's suites, for one that is yet to be generated.
const TYPICAL_TESTS: usize = 40;
/// Tokens a second, read and written: a hosted model, and the default local one on two cores.
const HOSTED_SPEED: (f64, f64) = (5000.0, 60.0);
const LOCAL_SPEED: (f64, f64) = (25.0, 5.0);

#[derive(Default)]
pub struct Forecast {
    pub cells: Vec<Upcoming>,
    pub finished: usize,
    /// Subjects that were left where they are.
    pub unfetched: usize,
    pub time: Duration,
    /// Each cell that imports its suite, and the files that it gets.
    pub imports: Vec<[String; 2]>,
}

/// Work that several cells share is counted for the first of them.
pub struct Upcoming {
    pub cell: String,
    pub why: String,
    pub seconds: f64,
    pub calls: u64,
    pub tokens: u64,
    /// `None` where a model has no price.
    pub cost: Option<f64>,
}

/// `tests` are those of the cell's original, if that is known.
pub fn check_seconds(cell: &Cell, parts: &Parts, tests: Option<usize>) -> f64 {
    let is_verified = parts.measures.verifies && cell.approach.and(cell.generator).is_some();
    let is_measured = |measure| cell.is_full && parts.measures.wants(measure);
    let approach = cell.approach.map(|approach| &parts.approaches[&approach].1);
    // Observing a suite takes about as long as running it on its mutants.
    let mutation_runs = u32::from(is_verified || is_measured(Measure::Mutation))
        + u32::from(is_verified || is_measured(Measure::Observations))
        + approach.map_or(0, |needs| needs.mutation_runs);
    let searching = approach.map_or(0.0, |needs| needs.search_time.as_secs_f64());
    let mutating = MUTATION_SECONDS * tests.unwrap_or(TYPICAL_TESTS) as f64;
    let on_the_bug = BUG_SECONDS * f64::from(is_measured(Measure::BugDetection));
    CHECK_SECONDS + on_the_bug + mutating * f64::from(mutation_runs) + searching
}

/// The `stored` records are those that `status` shows.
pub fn forecast(runner: &Runner, missing: &[Missing], stored: &[Record]) -> Result<Forecast> {
    let parts = &runner.parts;
    let parallel = runner.session.parallel;
    let lacking: HashSet<_> = missing.iter().map(|&(index, _)| index).collect();
    let only_lack_a_record = runner.selection.cells.iter().filter(|index| {
        !lacking.contains(index) && stored[**index].columns.status == Status::Pending
    });
    let at_once = only_lack_a_record.map(|&index| {
        let subject = runner.experiment.cells[index].subject;
        let lack = if parts.unavailable.contains_key(&subject) {
            "its subject cannot be had"
        } else {
            "all its steps are stored, and only its record is to be made"
        };
        Upcoming::new(&stored[index], reason(&stored[index], lack), 0.0)
    });
    let cells: Vec<_> = at_once.collect();
    let mut forecast = Forecast {
        finished: runner.selection.cells.len() - missing.len() - cells.len(),
        cells,
        unfetched: parts.unfetched.len(),
        ..Forecast::default()
    };
    let mut generations = HashSet::new();
    let mut summaries = HashSet::new();
    let mut class_tokens = HashMap::new();
    let mut estimates = HashMap::new();
    let mut generating = 0.0;
    let project_of = |subject: &usize| &runner.experiment.subjects[*subject].project;
    let unbuilt: HashSet<_> = parts.unfetched.iter().map(project_of).collect();
    let mut checking = BUILD_SECONDS * unbuilt.len() as f64;
    let mut hosted = 0.0;
    let mut local = 0.0;
    for &(index, why) in missing {
        let run = runner.cell(index);
        let cell = run.cell;
        let original = match why {
            Step::Generate => None,
            _ => original_if_recorded(&run)?,
        };
        let tests = match &original {
            Some(files) => Some(tests_in(&files.suite.text)),
            None => imports::original_text(runner, cell)?.map(|text| tests_in(&text)),
        };
        let checks = check_seconds(run.cell, parts, tests);
        let mut upcoming = Upcoming::new(
            &stored[index],
            reason(&stored[index], &why.to_string()),
            checks,
        );
        checking += checks;
        if let Some(generator) = cell.generator
            && why == Step::Generate
            && generations.insert(cell.origin())
        {
            let seconds = parts.generators[&generator].expected_time().as_secs_f64();
            upcoming.seconds += seconds;
            generating += seconds;
        }
        if let Some((approach, model)) = cell.approach.zip(cell.model)
            && lacks_answers(why, &parts.approaches[&approach].1, &stored[index])
        {
            let source = || parts.subjects.get(&cell.subject)?.source.as_deref();
            let sizes = Sizes {
                class: *class_tokens
                    .entry(cell.subject)
                    .or_insert_with(|| source().map_or(TYPICAL.class, tokens::count)),
                suite: original.map_or(TYPICAL.suite, |files| tokens::count(&files.suite.text)),
            };
            let Estimates { own, summary } = *estimates
                .entry((approach, sizes))
                .or_insert_with(|| parts.approaches[&approach].0.estimate(sizes));
            let pays_for_summary =
                summary.is_some() && why != Step::Ask && summaries.insert((cell.subject, model));
            let summary = if pays_for_summary { summary } else { None };
            let model = &parts.models[&model];
            for estimate in own.into_iter().chain(summary) {
                *(if model.settings.provider() == Provider::Local {
                    &mut local
                } else {
                    &mut hosted
                }) += upcoming.add_call(estimate, model);
            }
        }
        forecast.cells.push(upcoming);
    }
    let jvms = parallel.jvms as f64;
    let calls = parallel.model_calls as f64;
    let seconds = generating / jvms.min(generations.len().max(1) as f64)
        + local
        + f64::max(checking / jvms, hosted / calls);
    forecast.time = Duration::from_secs(seconds.ceil() as u64);
    Ok(forecast)
}

/// Of a cell that stops at this step. One that has a record has had its answers.
fn lacks_answers(why: Step, needs: &Needs, stored: &Record) -> bool {
    match why {
        Step::Embed | Step::Score => false,
        Step::Check => needs.asks_after_checks && stored.columns.status == Status::Pending,
        _ => true,
    }
}

/// Near enough for an estimate, and far quicker than parsing.
fn tests_in(suite: &str) -> usize {
    suite.matches("@Test").count().max(1)
}

/// A search may itself wait for a model, which mines its contexts.
fn original_if_recorded(run: &CellRun) -> Result<Option<SuiteFiles>> {
    match run.original(&mut Receipts::default()) {
        Err(error) if error.is::<Step>() => Ok(None),
        original => Ok(original?.and_then(|original| original.outcome.ok())),
    }
}

/// What has changed since the cell last ran, if anything has, and what it lacks.
fn reason(stored: &Record, lack: &str) -> String {
    match &stored.columns.detail {
        Some(change) if stored.columns.cause == Some(Cause::NotRun) => format!("{change}; {lack}"),
        _ => lack.to_owned(),
    }
}

impl Upcoming {
    fn new(record: &Record, why: String, seconds: f64) -> Self {
        Self {
            cell: record.columns.cell.clone(),
            why,
            seconds,
            calls: 0,
            tokens: 0,
            cost: Some(0.0),
        }
    }

    /// Returns the call's seconds.
    fn add_call(&mut self, estimate: Estimate, model: &Model) -> f64 {
        let read = estimate.prompt_tokens;
        let written = estimate.completion_tokens.min(model.settings.max_tokens());
        let (reading, writing) = if model.settings.provider() == Provider::Local {
            LOCAL_SPEED
        } else {
            HOSTED_SPEED
        };
        let read = read * estimate.calls;
        let written = written * estimate.calls;
        let seconds = read as f64 / reading + written as f64 / writing;
        self.seconds += seconds;
        self.calls += estimate.calls;
        self.tokens += read + written;
        self.cost = self
            .cost
            .zip(model.settings.cost(read, written))
            .map(|(so_far, more)| so_far + more);
        seconds
    }
}
