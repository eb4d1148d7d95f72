//! The decisions of baselines and trials, against a runner that only pretends.

use std::{collections::BTreeSet, sync::Mutex, time::Duration};

use anyhow::Result;
use serde_json::json;

use super::{
    Matrix, Method,
    Outcome::{self, *},
    Row, Tally, Trial,
};
use crate::{
    base::{
        process::Slots,
        store::{Key, Store},
    },
    services::{
        jvm::{
            runner::{Aftermath, Ending, Isolation, Ran, Refusal, Request, Runner, Runners, Trust},
            tools::pit::{Mutants, Woven},
        },
        session::Gate,
    },
};

/// What a pretended test sees. The subject has one mutant, and one static field in the class `S`.
struct World {
    is_mutated: bool,
    isolation: Isolation,
    /// How many runs there have been.
    runs: usize,
    field: i32,
    has_touched_field: bool,
    has_reached: bool,
    makes_unknown_call: bool,
}

impl World {
    /// Enters the mutant's block, and says whether the mutant is on.
    fn reach(&mut self) -> bool {
        self.has_reached = true;
        self.is_mutated
    }

    fn field(&mut self) -> &mut i32 {
        self.has_touched_field = true;
        &mut self.field
    }
}

type Pretended = (&'static str, fn(&mut World) -> Ending);

struct Suite {
    tests: Vec<Pretended>,
    slots: Slots,
    runs: Mutex<usize>,
    /// Each run on the mutant, as its isolation and its tests.
    on_the_mutant: Mutex<Vec<String>>,
}

impl Runners for Suite {
    fn runner(&self) -> Box<dyn Runner + '_> {
        Box::new(self)
    }

    fn slots(&self) -> &Slots {
        &self.slots
    }

    fn test_timeout(&self) -> Duration {
        Duration::from_secs(1)
    }
}

impl Runner for &Suite {
    fn run(&mut self, request: &Request) -> Result<Ran> {
        let names = Vec::from_iter(request.tests.iter().map(|test| &test.name[2..]));
        if request.mutant.is_some() {
            let run = format!("{:?} {}", request.isolation, names.join(""));
            self.on_the_mutant.lock().unwrap().push(run);
        }
        *self.runs.lock().unwrap() += 1;
        let mut world = World {
            is_mutated: request.mutant.is_some(),
            isolation: request.isolation,
            runs: *self.runs.lock().unwrap(),
            field: 0,
            has_touched_field: false,
            has_reached: false,
            makes_unknown_call: false,
        };
        let mut ran = Ran::default();
        let mut aftermath = Aftermath::default();
        for (name, test) in self.tests.iter().filter(|(name, _)| names.contains(name)) {
            let own = ran.tests.entry(format!("A#{name}")).or_default();
            own.ending = test(&mut world);
            own.body_hits
                .blocks
                .extend(std::mem::take(&mut world.has_reached).then_some(0));
            aftermath
                .changed
                .extend((world.field != 0).then(|| "S".to_owned()));
            if own.ending >= Ending::TimedOut {
                return Ok(ran);
            }
        }
        let is_guarded = request.isolation != Isolation::Jvm && !request.is_trusted;
        if world.makes_unknown_call && is_guarded {
            return Ok(Ran::refused(Refusal {
                needs: Trust::Full,
                cause: "a call".into(),
            }));
        }
        aftermath.touched = BTreeSet::from_iter(world.has_touched_field.then(|| "S".to_owned()));
        ran.aftermath = (request.isolation != Isolation::Jvm).then_some(aftermath);
        Ok(ran)
    }

    fn retire(&mut self) {}
}

/// The matrix, and the runs on the mutant that it took.
fn trial(tests: &[Pretended]) -> (Matrix, Vec<String>) {
    trial_by(Method::default(), tests)
}

fn trial_by(method: Method, tests: &[Pretended]) -> (Matrix, Vec<String>) {
    let suite = Suite {
        tests: tests.to_vec(),
        slots: Slots::new(0),
        runs: Mutex::default(),
        on_the_mutant: Mutex::default(),
    };
    let mut mutants = Mutants::default();
    mutants.list.push(Woven {
        blocks: vec![0],
        is_woven: true,
        ..Woven::default()
    });
    let names = Vec::from_iter(tests.iter().map(|(name, _)| format!("A#{name}")));
    let trial = Trial::prepare(&suite, &mutants, (&names, &names), method).unwrap();
    let store = tempfile::tempdir().unwrap();
    let key = Key::new("matrices", json!(1));
    let matrix = trial.matrix(&Store::at(store.path().into()), &key, &Gate::new(None));
    (matrix.unwrap(), suite.on_the_mutant.lock().unwrap().clone())
}

fn unless(fails: bool) -> Ending {
    if fails {
        Ending::Failed
    } else {
        Ending::Passed
    }
}

const KILLS: fn(&mut World) -> Ending = |world| unless(world.reach());
const IDLES: fn(&mut World) -> Ending = |_| Ending::Passed;
const NEEDS_ZERO: fn(&mut World) -> Ending = |world| unless(*world.field() != 0);

#[test]
fn independent_tests_that_do_not_reach_a_mutant_are_not_run() {
    let (matrix, runs) = trial(&[("a", KILLS), ("b", IDLES), ("c", NEEDS_ZERO)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Killed)]);
    assert_eq!(runs, ["Restored a"]);
}

#[test]
fn a_test_that_resets_shared_state_runs_although_it_reaches_nothing() {
    let sets = |world: &mut World| {
        world.reach();
        *world.field() = 1;
        Ending::Passed
    };
    let resets = |world: &mut World| {
        *world.field() = 0;
        Ending::Passed
    };
    let reads = |world: &mut World| {
        world.reach();
        NEEDS_ZERO(world)
    };
    let (matrix, runs) = trial(&[("a", sets), ("b", resets), ("c", reads), ("d", IDLES)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Survived), (2, Survived)]);
    assert_eq!(runs, ["Restored abc"]);
}

#[test]
fn state_that_only_the_mutant_leaves_brings_in_the_whole_class() {
    let leaves = |world: &mut World| {
        *world.field() = world.reach().into();
        Ending::Passed
    };
    let (matrix, runs) = trial(&[("a", leaves), ("b", NEEDS_ZERO)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Survived), (1, Killed)]);
    assert!(matrix.rows[0].is_detected_by_no_test_alone());
    assert_eq!(matrix.kills("A#b").count(), 0);
    assert_eq!(runs, ["Restored a", "Restored ab"]);
}

#[test]
fn a_refused_run_counts_for_nothing_and_is_repeated_in_a_new_jvm() {
    let escapes = |world: &mut World| {
        world.makes_unknown_call = world.reach();
        unless(world.isolation != Isolation::Jvm && world.is_mutated)
    };
    let (matrix, runs) = trial(&[("a", escapes), ("b", IDLES)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Survived)]);
    assert_eq!(runs, ["Restored a", "Jvm ab"]);
}

#[test]
fn for_a_first_kill_a_test_that_needs_a_new_jvm_waits_for_the_others() {
    let first_kill = Method {
        stops_at_first_kill: true,
        ..Method::default()
    };
    let costly = |world: &mut World| {
        world.makes_unknown_call = true;
        KILLS(world)
    };
    let misses = |world: &mut World| {
        world.reach();
        Ending::Passed
    };
    let (matrix, runs) = trial_by(first_kill, &[("a", costly), ("b", KILLS)]);
    assert_eq!(matrix.rows[0].outcomes, [(1, Killed)]);
    assert_eq!(runs, ["Restored b"]);
    let (matrix, runs) = trial_by(first_kill, &[("a", costly), ("b", misses)]);
    assert_eq!(matrix.rows[0].outcomes[0], (0, Killed));
    assert_eq!(runs, ["Restored b", "Jvm ab"]);
}

#[test]
fn a_time_out_counts_only_if_it_repeats_and_a_crash_is_no_kill() {
    let only_once = |world: &mut World| match (world.reach(), world.isolation) {
        (true, Isolation::Restored) => Ending::TimedOut,
        _ => Ending::Passed,
    };
    assert_eq!(
        trial(&[("a", only_once)]).0.rows[0].outcomes,
        [(0, Survived)]
    );
    let crashes = |world: &mut World| {
        if world.reach() {
            Ending::Crashed
        } else {
            Ending::Passed
        }
    };
    let (matrix, runs) = trial(&[("a", crashes), ("b", KILLS)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Error), (1, Killed)]);
    assert_eq!(runs, ["Restored ab", "Jvm ab", "Jvm b"]);
}

#[test]
fn a_failure_on_what_a_hung_test_left_is_judged_again_without_that_test() {
    let hangs = |world: &mut World| {
        *world.field() = world.reach().into();
        if world.is_mutated {
            Ending::Spun
        } else {
            Ending::Passed
        }
    };
    let (matrix, _) = trial(&[("a", hangs), ("b", NEEDS_ZERO)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, TimedOut)]);
}

#[test]
fn a_test_that_begins_to_fail_by_itself_kills_nothing() {
    let wears_out = |world: &mut World| {
        world.reach();
        unless(world.runs > 2)
    };
    let (matrix, _) = trial(&[("a", wears_out)]);
    assert_eq!(matrix.flaky, ["A#a"]);
    assert_eq!(matrix.rows[0].outcome(), NotCovered);
}

#[test]
fn a_test_that_goes_another_way_in_used_classes_gets_new_ones() {
    let is_cached =
        |world: &mut World| unless(world.isolation == Isolation::Loader && world.reach());
    let (matrix, runs) = trial(&[("a", is_cached)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Killed)]);
    assert_eq!(runs, ["Loader a"]);
}

#[test]
fn a_test_of_chance_keeps_used_classes_although_its_first_runs_follow_a_pattern() {
    // The even runs are those in new classes.
    let draws = |world: &mut World| {
        unless((world.runs.is_multiple_of(2) || world.runs > 5) && world.reach())
    };
    let (matrix, runs) = trial(&[("a", draws)]);
    assert_eq!(matrix.rows[0].outcomes, [(0, Killed)]);
    assert_eq!(runs, ["Restored a"]);
}

/// A row for each mutant, with the outcomes of the tests `a` and `b` that reach it.
fn matrix(rows: &[&[(usize, Outcome)]]) -> Matrix {
    let row = |outcomes: &&[_]| Row {
        outcomes: outcomes.to_vec(),
        ..Row::default()
    };
    Matrix {
        tests: vec!["a".into(), "b".into()],
        flaky: Vec::new(),
        rows: rows.iter().map(row).collect(),
    }
}

#[test]
fn a_suite_detects_by_a_kill_or_a_time_out_and_never_by_an_error() {
    let matrix = matrix(&[
        &[(0, Survived), (1, Killed)],
        &[(0, TimedOut)],
        &[(0, Error), (1, Survived)],
        &[],
    ]);
    let outcomes: Vec<_> = matrix.rows.iter().map(Row::outcome).collect();
    assert_eq!(outcomes, [Killed, TimedOut, Error, NotCovered]);
    assert_eq!(matrix.suite_tally().suite_score(), Some(0.5));
    assert_eq!(matrix.kills("a").collect::<Vec<_>>(), [1]);
    assert_eq!(matrix.kills("unknown").count(), 0);
}

#[test]
fn a_test_is_scored_on_the_mutants_that_it_kills_or_survives() {
    let matrix = matrix(&[
        &[(0, Killed)],
        &[(0, Survived)],
        &[(0, TimedOut), (1, TimedOut)],
        &[(0, Error)],
        &[],
    ]);
    let scores: Vec<_> = matrix
        .test_tallies()
        .into_iter()
        .map(Tally::test_score)
        .collect();
    assert_eq!(scores, [Some(0.5), None]);
}
