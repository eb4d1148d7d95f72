//! A whole project's tests against all its mutants.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::build::Built;
use crate::{
    analysis::mutation::{self, Matrix, Method, Tally, Trial},
    base::{
        store::{ValueStep, as_digest},
        terminal,
    },
    java::test_id,
    report::record::study::Overview,
    services::{
        jvm::{
            Mutators,
            check::Counter,
            runner::{Isolation, Jvms, Runners, verdicts::TestRun},
        },
        session::Gate,
        tools::pins,
    },
};

pub struct Mutated {
    pub overview: Overview,
    /// By `class#method`.
    pub tallies: BTreeMap<String, Tally>,
}

#[derive(Serialize, Deserialize)]
struct FirstRun {
    passing: Vec<String>,
    not_passing: BTreeSet<String>,
    failing_tear_downs: Vec<String>,
    lines: Option<Counter>,
}

/// Runs all tests once, with coverage.
#[derive(Serialize)]
struct Testing<'a> {
    built: &'a Built<'a>,
    /// For the progress display.
    #[serde(skip)]
    project: &'a str,
}

/// Runs the passing tests on the mutants of all classes.
#[derive(Serialize)]
struct Mutating<'a> {
    built: &'a Built<'a>,
    #[serde(serialize_with = "as_digest")]
    classes: Vec<String>,
    #[serde(serialize_with = "as_digest")]
    passing: &'a [String],
    failing_tear_downs: &'a [String],
    mutators: &'a Mutators,
    pit: &'static str,
    #[serde(skip)]
    gate: &'a Gate,
}

pub fn run(built: &Built, gate: &Gate, project: &str) -> Result<Mutated> {
    let store = built.jvm.home.store();
    let _slot = built.jvm.slots.take();
    let first = store.run(&Testing { built, project })?;
    let matrix = store.run(&Mutating {
        built,
        classes: built.targets.iter().map(|it| it.class.clone()).collect(),
        passing: &first.passing,
        failing_tear_downs: &first.failing_tear_downs,
        mutators: &built.jvm.bounds.mutators,
        pit: pins::PIT.file,
        gate,
    })?;
    Ok(summarise(built, project, &first, &matrix))
}

impl ValueStep for Testing<'_> {
    const KIND: &'static str = "study-runs";
    const VERSION: u32 = mutation::VERSION;
    type Value = FirstRun;

    fn run(&self) -> Result<FirstRun> {
        first_run(self.built, self.project)
    }
}

impl ValueStep for Mutating<'_> {
    const KIND: &'static str = "study-matrices";
    const VERSION: u32 = mutation::VERSION;
    type Value = Matrix;

    fn run(&self) -> Result<Matrix> {
        let Built { jvm, testbed, .. } = self.built;
        let mutants = jvm.mutate(&self.built.targets[0], &self.classes, Default::default())?;
        let runners = Jvms {
            jvm,
            testbed,
            failing_tear_downs: self.failing_tear_downs,
        };
        let tests = (self.passing, self.passing);
        let trial = Trial::prepare(&runners, &mutants, tests, Method::default())?;
        trial.matrix(&jvm.home.store(), &self.key(), self.gate)
    }
}

fn first_run(built: &Built, project: &str) -> Result<FirstRun> {
    let jvm = built.jvm;
    let _spinner = terminal::spinner(&format!("running the tests of {project}"));
    let mut classes = Vec::new();
    for target in &built.targets {
        classes.extend(target.own_classes(jvm.release())?);
    }
    let instrumented = jvm.instrument_classes(&classes)?;
    let testbed = &built.testbed;
    let tested = TestRun {
        runner: &mut *Jvms::new(jvm, testbed).runner(),
        isolation: Isolation::Jvm,
        overlays: &[instrumented.classes()],
        log: &mut String::new(),
    }
    .run()?;
    let passing = tested.passing_methods();
    let why = tested.suite_error.as_deref().unwrap_or("no verdict");
    ensure!(
        !passing.is_empty(),
        "none of its tests passes: {why}\nhint: check `classpath` and `jdk`, or `exclude` a test class"
    );
    let count = |data| jvm.count_coverage(&instrumented, data, jvm.home.scratch()?.path());
    let coverage = tested.coverage_data.as_deref().map(count).transpose()?;
    let bad = tested
        .verdicts
        .iter()
        .filter(|(_, (verdict, _))| !verdict.is_passed_or_skipped());
    Ok(FirstRun {
        passing,
        not_passing: bad
            .map(|(test, _)| test_id::without_row(test).to_owned())
            .collect(),
        failing_tear_downs: tested.failing_tear_downs,
        lines: coverage.map(|it| it.lines),
    })
}

fn summarise(built: &Built, project: &str, first: &FirstRun, matrix: &Matrix) -> Mutated {
    let flaky = BTreeSet::from_iter(matrix.flaky.iter().cloned());
    let tallies = BTreeMap::from_iter(matrix.tests.iter().cloned().zip(matrix.test_tallies()));
    let left_out: Vec<_> = first
        .not_passing
        .union(&flaky)
        .map(String::as_str)
        .collect();
    if !left_out.is_empty() {
        terminal::warn(format!(
            "{project}: left out, since they do not pass every time: {}",
            left_out.join(", ")
        ));
    }
    let suite = matrix.suite_tally();
    let overview = Overview {
        project: project.to_owned(),
        tests: Some(tallies.len() as u64),
        mutants: Some(suite.total()),
        test_runs: Some(tallies.values().map(|tally| tally.total()).sum()),
        mutation_score: suite.suite_score(),
        line_coverage: first.lines.and_then(|lines| lines.share()),
        tests_left_out: Some(left_out.len() as u64),
        jdk: Some(built.jvm.version.clone()),
        ..Overview::default()
    };
    Mutated { overview, tallies }
}
