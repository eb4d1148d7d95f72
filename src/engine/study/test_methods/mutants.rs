//! A whole project's tests against all its mutants. Each class's matrix is stored, so a run resumes
//! there.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::build::Built;
use crate::{
    analysis::mutation::{self, Baseline, Matrix, Tally, Trial},
    base::{
        once::once,
        store::{ValueStep, as_digest, files},
        terminal,
    },
    report::record::study::Overview,
    services::{
        jvm::{
            Mutators,
            check::{Counter, Target},
            junit::TestRun,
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
    lines: Counter,
}

/// Runs all tests once, with coverage.
#[derive(Serialize)]
struct Testing<'a> {
    built: &'a Built<'a>,
    /// For the progress display.
    #[serde(skip)]
    project: &'a str,
}

/// Runs the passing tests on the mutants of one class.
#[derive(Serialize)]
struct Mutating<'a> {
    built: &'a Built<'a>,
    target: &'a Target,
    #[serde(serialize_with = "as_digest")]
    passing: &'a [String],
    mutators: &'a Mutators,
    pit: &'static str,
    #[serde(skip)]
    gate: &'a Gate,
    /// What each test reaches. The first class that is not stored finds it out for all.
    #[serde(skip)]
    baseline: &'a OnceCell<Baseline>,
}

pub fn run(built: &Built, gate: &Gate, project: &str) -> Result<Mutated> {
    let store = built.jvm.home.store();
    let _slot = built.jvm.slots.take();
    let first = store.run(&Testing { built, project })?;
    let baseline = OnceCell::new();
    let mut matrices = Vec::new();
    let bar = terminal::counter("mutating classes", built.targets.len());
    for target in &built.targets {
        matrices.push(store.run(&Mutating {
            built,
            target,
            passing: &first.passing,
            mutators: &built.jvm.bounds.mutators,
            pit: pins::PIT.file,
            gate,
            baseline: &baseline,
        })?);
        bar.inc(1);
    }
    Ok(summarise(built, project, &first, matrices))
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
        let baseline = once(self.baseline, || observe(self.built, self.passing))?;
        let mutants = jvm.mutate(self.target, std::slice::from_ref(&self.target.class))?;
        let trial = Trial {
            jvm,
            gate: self.gate,
            testbed,
            mutants: &mutants,
            baseline,
            fresh_jvms: false,
        };
        trial.matrix(&self.key())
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
    let tested = TestRun {
        jvm,
        testbed: &built.testbed,
        overlays: &[instrumented.classes()],
        log: &mut String::new(),
    }
    .run()?;
    let passing = tested.passing_methods();
    let data = if passing.is_empty() {
        None
    } else {
        tested.coverage_data.as_deref()
    };
    let why = tested.suite_error.as_deref().unwrap_or("no verdict");
    ensure!(
        data.is_some(),
        "its tests do not run to the end: {why}\nhint: check `classpath` and `jdk`, or `exclude` a test class"
    );
    let bad = tested
        .verdicts
        .iter()
        .filter(|(_, (verdict, _))| !verdict.is_passed_or_skipped());
    Ok(FirstRun {
        passing,
        not_passing: bad
            .map(|(test, _)| test.split('[').next().unwrap_or(test).to_owned())
            .collect(),
        lines: jvm
            .count_coverage(
                &instrumented,
                data.unwrap_or_default(),
                jvm.home.scratch()?.path(),
            )?
            .lines,
    })
}

fn observe(built: &Built, passing: &[String]) -> Result<Baseline> {
    let probed = built.jvm.home.scratch()?;
    let _spinner = terminal::spinner("finding what each test reaches");
    for target in &built.targets {
        let own = built
            .jvm
            .mutate(target, std::slice::from_ref(&target.class))?
            .probed()
            .remove(0);
        for file in files::list(&own)? {
            files::write(
                &probed.path().join(file.strip_prefix(&own)?),
                std::fs::read(&file)?,
            )?;
        }
    }
    Baseline::observe(
        built.jvm,
        &built.testbed,
        &[probed.path().to_owned()],
        passing,
        passing,
    )
}

fn summarise(built: &Built, project: &str, first: &FirstRun, mut matrices: Vec<Matrix>) -> Mutated {
    let flaky: BTreeSet<_> = matrices
        .iter()
        .flat_map(|matrix| matrix.flaky.clone())
        .collect();
    let mut tallies = BTreeMap::<String, Tally>::new();
    for Matrix { tests, rows, .. } in &mut matrices {
        rows.iter_mut().for_each(|row| {
            row.outcomes
                .retain(|&(test, _)| !flaky.contains(&tests[test]))
        });
    }
    for (test, tally) in matrices
        .iter()
        .flat_map(|matrix| matrix.tests.iter().zip(matrix.test_tallies()))
    {
        if !flaky.contains(test) {
            let sum = tallies.entry(test.clone()).or_default();
            *sum = [*sum, tally].into_iter().sum();
        }
    }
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
    let suite: Tally = matrices.iter().map(Matrix::suite_tally).sum();
    let overview = Overview {
        project: project.to_owned(),
        tests: Some(tallies.len() as u64),
        mutants: Some(suite.total()),
        test_runs: Some(tallies.values().map(|tally| tally.total()).sum()),
        mutation_score: suite.suite_score(),
        line_coverage: first.lines.share(),
        tests_left_out: Some(left_out.len() as u64),
        jdk: Some(built.jvm.version.clone()),
        ..Overview::default()
    };
    Mutated { overview, tallies }
}
