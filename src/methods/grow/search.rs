//! Has the harness search for tests: see `Search.java`.

use std::{collections::HashSet, time::Duration};

use anyhow::Result;

use super::{NewTest, Nursery};
use crate::{
    analysis::{asserts::spelling::Speller, suite::Examined},
    base::terminal,
    java::Source,
    services::jvm::{
        runner::{Ran, Request, Runners, Search, Sought},
        tools::pit::{Mutants, Weaving},
    },
};

/// The search gives up after this part of its budget with no find.
const PATIENCE: f64 = 0.2;
/// A call that ends its JVM or cannot be stopped costs a start.
const MOST_STARTS: u64 = 4;

pub fn propose(
    nursery: &Nursery,
    living: &[usize],
    budget: Duration,
    seed: u64,
) -> Result<Vec<NewTest>> {
    if living.is_empty() {
        return Ok(Vec::new());
    }
    let (suite, source) = (nursery.original, &nursery.source);
    let class = &suite.check.target.class;
    let _spinner = terminal::spinner(&format!("growing tests for {class}"));
    let no_classes = HashSet::new();
    let speller = Speller::new(source, &no_classes);
    suite.step(|| {
        let target = suite.check.target;
        let mutants = suite
            .jvm
            .mutate(target, &suite.mutated, Weaving::default())?;
        let mut living = living.to_vec();
        living.retain(|&mutant| mutants.list[mutant].is_woven);
        let mut tests = Vec::new();
        let mut left = budget;
        for start in 0..MOST_STARTS {
            let search = Search {
                class,
                mutants: living.iter().map(|&it| sought(&mutants, it)).collect(),
                imports: &imported_classes(source),
                seed: seed.wrapping_mul(MOST_STARTS).wrapping_add(start) as u32,
                millis: left.as_millis() as u64,
                patience_millis: budget.mul_f64(PATIENCE).as_millis() as u64,
            };
            let ran = run(suite, &mutants, &search)?;
            if let Some(why) = ran.harness_failure.or(ran.refusal.map(|it| it.cause)) {
                terminal::warn(format!(
                    "the search for tests of {class} ended early: {why}"
                ));
                left = Duration::ZERO;
            }
            for proposal in ran.proposals {
                living.retain(|mutant| !proposal.kills.contains(mutant));
                tests.push(NewTest::proposed(proposal, &speller));
            }
            left = left.saturating_sub(ran.time_searched);
            if ran.is_done || left.is_zero() {
                break;
            }
        }
        Ok(tests)
    })
}

fn run(suite: &Examined, mutants: &Mutants, search: &Search) -> Result<Ran> {
    let runners = suite.runners(&suite.built()?.testbed);
    runners.runner().run(&Request {
        overlays: &[mutants.woven()],
        blocks: mutants.block_count(),
        is_trusted: true,
        search: Some(search),
        ..Request::default()
    })
}

fn sought(mutants: &Mutants, number: usize) -> Sought<'_> {
    let woven = &mutants.list[number];
    let own = &woven.mutant;
    let of_method = mutants.list.iter().filter(|it| {
        let other = &it.mutant;
        (&other.class, &other.method, &other.descriptor)
            == (&own.class, &own.method, &own.descriptor)
    });
    Sought {
        number,
        class: &own.class,
        method: &own.method,
        blocks: &woven.blocks,
        blocks_of_method: of_method.flat_map(|it| it.blocks.clone()).collect(),
    }
}

fn imported_classes(source: &Source) -> Vec<&str> {
    let by_name = source.imports().filter(|line| {
        let mut parts = line.children();
        parts.all(|part| !["static", "asterisk"].contains(&part.kind()))
    });
    by_name
        .filter_map(|line| Some(line.named_children().next()?.text()))
        .collect()
}
