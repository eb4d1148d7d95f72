//! Which tests of a class must run on a mutant, and how far apart from other runs.
//!
//! The truth is a run of the whole class, in its order, in a new JVM. Each shortcut from that is
//! taken only where runs on the unchanged subject show that it changes nothing.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    Method,
    baseline::{Alone, Baseline, Observed, Unmutated, Way, top_class},
};
use crate::{
    analysis::flakiness,
    services::jvm::runner::{Allowance, Isolation, Ran, Test},
};

/// On a mutant a test may take so many times its usual time, and the spare time.
const SLOWDOWN: u32 = 3;
const SPARE_TIME: Duration = Duration::from_secs(3);
/// The same, once another test has hung on that mutant.
const SPARE_TIME_ONCE_HUNG: Duration = Duration::from_millis(200);
const SPARE_TIME_OUTSIDE_TESTS: Duration = Duration::from_secs(10);
/// A test may make so many times its usual turns, and the spare ones.
const TURNS_SLOWDOWN: u64 = 100;
/// So many take about as long as the start of a JVM. Turns are the same in every run, and times are not.
const HEAVY_TURNS: u64 = 30_000_000;

/// A top-level test class, with those nested in it.
pub struct TestClass {
    top_level: String,
    /// The methods that its baseline entered, if they are traced.
    pub entered: Option<BTreeSet<usize>>,
    /// Set if it starts an application, and passes again in one that has run it before.
    pub(super) application: Option<Application>,
    /// Its tests that pass every time, in the order in which JUnit runs them.
    pub baseline: Baseline,
    /// The quickest in which it runs as it does in a new JVM.
    isolation: Isolation,
    /// No test of it can be left out of a run.
    is_indivisible: bool,
    /// The static state that some test leaves changed.
    shared: BTreeSet<String>,
    /// Of one run of it all. Any test may be the one that runs an initialiser or fills a cache.
    time: Duration,
    turns: u64,
}

/// How the tests of a class go in an application that has run them before.
pub(super) struct Application {
    /// The blocks that only a new JVM is sure to enter: while the application starts, or in its first run.
    pub of_first_run: BTreeSet<usize>,
    /// Each test enters the same blocks again.
    pub goes_the_same_ways: bool,
}

/// The tests to run, by their indexes, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub tests: Vec<usize>,
    pub isolation: Isolation,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Extent {
    /// Tests that use no state which a test changes, so that each stands alone.
    Independent,
    /// Some tests, with all those that use such state.
    Entangled,
    Whole,
}

impl TestClass {
    pub(super) fn observe(
        unmutated: &mut Unmutated,
        tests: &[&str],
        method: &Method,
    ) -> Result<Self> {
        if method.keeps_application {
            Self::observe_application(unmutated, tests)
        } else {
            Self::observe_each(unmutated, tests, method.isolation)
        }
    }

    /// Nothing quicker than `quickest` is tried, or later used.
    fn observe_each(
        unmutated: &mut Unmutated,
        tests: &[&str],
        quickest: Isolation,
    ) -> Result<Self> {
        let ways: &[Way] = match quickest {
            Isolation::Restored => &[Way::DIRECT, Way::RESTORED, Way::LOADER],
            Isolation::Loader | Isolation::Jvm => &[Way::LOADER],
        };
        let mut alone = Vec::new();
        for &test in tests {
            alone.push((test, unmutated.alone(test, ways)?));
        }
        let named = |is_wanted: fn(&Observed) -> bool| -> Vec<&str> {
            let is_named = |(_, alone): &&(_, Alone)| alone.observed().is_some_and(is_wanted);
            alone
                .iter()
                .filter(is_named)
                .map(|(test, _)| *test)
                .collect()
        };
        let steady = named(|_| true);
        let guarded = named(|observed| observed.unknown_effect.is_none());

        let in_a_loader = unmutated.run(&guarded, Way::LOADER, false)?;
        let passes_there = in_a_loader.all_passed(&guarded) && !in_a_loader.leaves_threads();
        let in_a_jvm = if passes_there && guarded == steady {
            None
        } else {
            Some(run_until_all_pass(unmutated, steady, false)?)
        };
        let mut class = Self::of(alone, in_a_jvm.as_ref().unwrap_or(&in_a_loader));
        let agrees = |in_a_jvm: &Ran| class.is_as_in(&in_a_loader, in_a_jvm);
        class.isolation = if !passes_there || !in_a_jvm.as_ref().is_none_or(agrees) {
            Isolation::Jvm
        } else if quickest == Isolation::Restored
            && class.can_be_restored(unmutated, &guarded, &in_a_loader)?
        {
            Isolation::Restored
        } else {
            quickest.max(Isolation::Loader)
        };
        class.is_indivisible |= class.isolation != Isolation::Restored;
        class.add_reach_in_order(in_a_jvm.as_ref().unwrap_or(&in_a_loader));
        Ok(class)
    }

    /// For tests that start an application, which takes too long to run each of them alone.
    fn observe_application(unmutated: &mut Unmutated, tests: &[&str]) -> Result<Self> {
        let started = Instant::now();
        let first = run_until_all_pass(unmutated, tests.to_vec(), true)?;
        let time = started.elapsed();
        let as_in_the_first = |&test| {
            let mut observed = Observed::of(test, &first, Way::JVM);
            observed.unknown_effect = Some("an application that does not take a second run".into());
            (
                test,
                Alone::Passes(Box::new(observed), first.set_up_hits.clone()),
            )
        };
        let mut class = Self::of(tests.iter().map(as_in_the_first).collect(), &first);
        let passing = Vec::from_iter(class.baseline.tests.keys().map(String::as_str));
        let second = unmutated.run(&passing, Way::JVM, true)?;
        let mut application = Application {
            of_first_run: first.set_up_hits.blocks.clone(),
            goes_the_same_ways: true,
        };
        for test in &passing {
            let [anew, again] = [&first, &second].map(|ran| blocks_of(test, ran, &[]));
            application.goes_the_same_ways &= anew == again;
            application
                .of_first_run
                .extend(anew.symmetric_difference(&again));
        }
        class.application = second.all_passed(&passing).then_some(application);
        class.is_indivisible = true;
        class.time = time;
        Ok(class)
    }

    fn of(mut alone: Vec<(&str, Alone)>, whole: &Ran) -> Self {
        let top_level = top_class(alone[0].0).to_owned();
        alone.sort_by_key(|(test, _)| whole.tests.get_index_of(*test));
        let mut baseline = Baseline::default();
        for (test, alone) in alone {
            let alone = if whole.passed(test) {
                alone
            } else {
                Alone::Flaky
            };
            baseline.add(test, alone, Some(whole));
        }
        let tests = || baseline.tests.values();
        Self {
            top_level,
            entered: None,
            application: None,
            isolation: Isolation::Jvm,
            is_indivisible: whole.shares_fixture || tests().any(|test| test.needs_siblings),
            shared: tests().flat_map(|test| test.changed.clone()).collect(),
            time: whole.tests.values().map(|test| test.time).sum(),
            turns: whole.set_up_turns + whole.tests.values().map(|test| test.turns).sum::<u64>(),
            baseline,
        }
    }

    /// Whether the tests that needed trust have no effect on where the others go.
    fn is_as_in(&self, in_a_loader: &Ran, in_a_jvm: &Ran) -> bool {
        in_a_loader.tests.iter().all(|(test, without_them)| {
            let (Some(alone), Some(among_them)) =
                (self.baseline.tests.get(test), in_a_jvm.tests.get(test))
            else {
                return true;
            };
            let known = &alone.hits.blocks | &without_them.hits().blocks;
            among_them.hits().blocks.is_subset(&known)
        })
    }

    /// Whether the tests pass, and go the same ways, in classes that were used before.
    fn can_be_restored(
        &mut self,
        unmutated: &mut Unmutated,
        tests: &[&str],
        anew: &Ran,
    ) -> Result<bool> {
        if self
            .baseline
            .tests
            .values()
            .any(|test| test.way == Way::LOADER && !test.needs_siblings)
        {
            return Ok(false);
        }
        let goes_as_alone = |test: &&str| {
            let alone = self
                .baseline
                .tests
                .get(*test)
                .filter(|it| !it.needs_siblings);
            alone.is_some_and(|it| {
                ordinary(&it.own_blocks, &[anew]) == blocks_of(test, anew, &[anew])
            })
        };
        if self.shared.is_empty() && tests.iter().all(goes_as_alone) {
            return Ok(true);
        }
        let restored = unmutated.run(tests, Way::RESTORED, false)?;
        if !restored.all_passed(tests) {
            return Ok(false);
        }
        self.shared
            .extend(restored.aftermath.iter().flat_map(|it| it.changed.clone()));
        let blocks = |test: &str, ran: &Ran| blocks_of(test, ran, &[anew, &restored]);
        let difference = |&test| (test, &blocks(test, anew) ^ &blocks(test, &restored));
        let mut suspects = Vec::from_iter(tests.iter().map(difference));
        // A test of chance or of threads differs from itself as well. So a block counts only if one way
        // enters it every time, and the other never.
        let ways = [(Way::LOADER, anew), (Way::RESTORED, &restored)];
        for (way, first) in ways.repeat(flakiness::IN_A_ROW) {
            suspects.retain(|(_, differing)| !differing.is_empty());
            if suspects.is_empty() {
                break;
            }
            let again = unmutated.run(tests, way, false)?;
            for (test, differing) in &mut suspects {
                if again.passed(test) {
                    let by_chance = &blocks(test, first) ^ &blocks(test, &again);
                    *differing = &*differing - &by_chance;
                }
            }
        }
        Ok(suspects.iter().all(|(_, differing)| differing.is_empty()))
    }

    /// A direct call that missed something of JUnit's own run is not made again.
    fn add_reach_in_order(&mut self, whole: &Ran) {
        for (test, observed) in &mut self.baseline.tests {
            let known = observed.hits.blocks.len();
            let has_its_rows = whole
                .tests
                .get(test)
                .is_some_and(|it| it.rows == observed.rows);
            observed.add(test, whole);
            observed.way.is_direct &= has_its_rows && observed.hits.blocks.len() == known;
        }
    }

    /// The least that shows what these tests do, which are given in their order.
    pub fn plan(&self, wanted: &[usize]) -> Plan {
        let is_entangled = |index: &usize| !self.observed(*index).touched.is_disjoint(&self.shared);
        let all = 0..self.baseline.tests.len();
        let (tests, extent) = if self.is_indivisible {
            (all.collect(), Extent::Whole)
        } else if wanted.iter().any(is_entangled) {
            let needed = all.filter(|index| is_entangled(index) || wanted.contains(index));
            (needed.collect(), Extent::Entangled)
        } else {
            (wanted.to_vec(), Extent::Independent)
        };
        let plan = Plan {
            tests,
            isolation: self.isolation,
            extent,
        };
        let needs_trust = plan
            .tests
            .iter()
            .any(|&index| self.observed(index).unknown_effect.is_some());
        if needs_trust {
            self.whole(Isolation::Jvm)
        } else if plan.tests.len() == self.baseline.tests.len() && extent == Extent::Entangled {
            self.whole(self.isolation)
        } else {
            plan
        }
    }

    pub fn is_heavy(&self, test: usize) -> bool {
        self.observed(test).turns > HEAVY_TURNS
    }

    /// Those of the `wanted` tests that cost little, if they can run without the others.
    pub fn cheap_part(&self, wanted: &[usize]) -> Option<Vec<usize>> {
        let is_cheap =
            |&test: &usize| self.observed(test).unknown_effect.is_none() && !self.is_heavy(test);
        let cheap: Vec<_> = wanted.iter().copied().filter(is_cheap).collect();
        let spares_a_test = || self.plan(&cheap).tests.iter().all(is_cheap);
        ((1..wanted.len()).contains(&cheap.len()) && spares_a_test()).then_some(cheap)
    }

    /// With at least this isolation.
    pub fn whole(&self, isolation: Isolation) -> Plan {
        Plan {
            tests: (0..self.baseline.tests.len()).collect(),
            isolation: if self.unknown_effect().is_some() {
                Isolation::Jvm
            } else {
                isolation.max(self.isolation)
            },
            extent: Extent::Whole,
        }
    }

    /// Whether a run on a mutant shows that the tests which its plan left out are of no account. A
    /// mutant can make a test use or change state that it otherwise leaves alone.
    pub fn bears_out(&self, plan: &Plan, ran: &Ran) -> bool {
        if plan.extent == Extent::Whole {
            return true;
        }
        // A run that has lost its JVM shows nothing of the state, and tests that follow run anew.
        let keeps_to_known_state = ran.aftermath.as_ref().is_none_or(|aftermath| {
            let stands_alone = aftermath.touched.is_disjoint(&self.shared);
            aftermath.changed.is_subset(&self.shared)
                && (stands_alone || plan.extent == Extent::Entangled)
        });
        // A tear-down may count on tests that were left out.
        let fails_after_its_tests = !ran.class_endings.is_empty() && !ran.tests.is_empty();
        keeps_to_known_state && !fails_after_its_tests
    }

    /// What makes some of its tests need a new JVM for each mutant.
    pub fn unknown_effect(&self) -> Option<&str> {
        let mut tests = self.baseline.tests.values();
        tests.find_map(|test| test.unknown_effect.as_deref())
    }

    /// Whether its tests can do what nothing watches, such as scanning the class path.
    pub fn may_see_any_class(&self) -> bool {
        self.isolation == Isolation::Jvm || self.unknown_effect().is_some()
    }

    pub fn top_level(&self) -> &str {
        &self.top_level
    }

    pub fn observed(&self, index: usize) -> &Observed {
        &self.baseline.tests[index]
    }

    pub fn name(&self, index: usize) -> &str {
        self.baseline
            .tests
            .get_index(index)
            .expect("it is of this class")
            .0
    }

    /// A test as it runs on a mutant.
    pub fn test(&self, index: usize, isolation: Isolation, spare_turns: u64) -> Test<'_> {
        let observed = self.observed(index);
        let usual = observed.time * SLOWDOWN;
        let time = usual + SPARE_TIME;
        let (time, time_once_hung) = match isolation {
            Isolation::Restored | Isolation::Loader => (time, usual + SPARE_TIME_ONCE_HUNG),
            // Whichever test is first there starts the frameworks.
            Isolation::Jvm => (time + self.time, time + self.time),
        };
        Test {
            name: self.name(index),
            allowance: Allowance {
                turns: observed.turns * TURNS_SLOWDOWN + spare_turns + self.turns,
                time,
                time_once_hung,
            },
            is_direct: observed.way.is_direct && isolation == Isolation::Restored,
        }
    }

    pub fn allowance_outside_tests(&self, spare_turns: u64) -> Allowance {
        Allowance {
            turns: self.turns * TURNS_SLOWDOWN + spare_turns,
            ..Allowance::of_time(self.time * SLOWDOWN + SPARE_TIME_OUTSIDE_TESTS)
        }
    }
}

/// In new JVMs, each time without the tests that did not pass. With `keeps_jvm`, the last one takes the
/// next trusted run.
fn run_until_all_pass(
    unmutated: &mut Unmutated,
    mut tests: Vec<&str>,
    keeps_jvm: bool,
) -> Result<Ran> {
    while !tests.is_empty() {
        if keeps_jvm {
            unmutated.runner.retire();
        }
        let ran = unmutated.run(&tests, Way::JVM, keeps_jvm)?;
        if ran.all_passed(&tests) {
            return Ok(ran);
        }
        // Those after a test that ended the JVM have not had their turn.
        let has_failed = |test: &str| ran.ending(test).is_some() && !ran.passed(test);
        let has_any_failed = tests.iter().any(|test| has_failed(test));
        tests.retain(|test| ran.passed(test) || has_any_failed && !has_failed(test));
    }
    Ok(Ran::default())
}

fn blocks_of(test: &str, ran: &Ran, known: &[&Ran]) -> BTreeSet<usize> {
    let entered = ran.tests.get(test).map(|it| it.hits().blocks);
    ordinary(&entered.unwrap_or_default(), known)
}

/// Without the blocks that initialisers enter in these runs. A mutant in one gets classes of its own.
fn ordinary(blocks: &BTreeSet<usize>, known: &[&Ran]) -> BTreeSet<usize> {
    let aftermaths = || known.iter().filter_map(|ran| ran.aftermath.as_ref());
    let is_ordinary =
        |block: &&usize| !aftermaths().any(|it| it.initialiser_blocks.contains(block));
    blocks.iter().filter(is_ordinary).copied().collect()
}
