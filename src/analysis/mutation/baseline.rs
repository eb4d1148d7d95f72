//! What each test reaches on unmutated code, how long it takes, and whether it can be trusted.
//!
//! Each test runs alone, as if its classes were new. So a test reaches the static initialisers that
//! it depends on, whichever test would have run them first, and the order of tests changes nothing.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use anyhow::Result;
use indexmap::IndexMap;

use crate::{
    analysis::flakiness,
    services::jvm::runner::{
        Allowance, Ending, Hits, Isolation, ProbeValues, Ran, Report, Request, Runner, Runners,
        Test, Trust,
    },
};

#[derive(Default)]
pub struct Baseline {
    pub tests: IndexMap<String, Observed>,
    pub flaky: Vec<String>,
    /// What a class's set-up passes, whichever test runs.
    pub set_up: Hits,
}

#[derive(Clone, Default)]
pub struct Observed {
    /// What it passed in the overlays, with its fixture and its class's set-up.
    pub hits: Hits,
    /// What it passed after its fixture.
    pub body_hits: Hits,
    /// Whether it says when its body begins. One from outside the suite's files does not.
    pub marks_its_body: bool,
    /// More than one for a parameterised test.
    pub rows: u64,
    /// What its own calls of `Observe` reported.
    pub values: ProbeValues,
    /// It passes only among its class's other tests, or only under the JVM's own class loader.
    pub needs_siblings: bool,
    pub(super) time: Duration,
    pub(super) turns: u64,
    /// The quickest way in which it passes.
    pub(super) way: Way,
    /// What it does whose effect is not known, such as a call or leaving a thread.
    pub(super) unknown_effect: Option<String>,
    /// The blocks that it entered from the start of its fixture to its end.
    pub(super) own_blocks: BTreeSet<usize>,
    /// The static state that it uses, and that it leaves changed.
    pub(super) touched: BTreeSet<String>,
    pub(super) changed: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Way {
    pub isolation: Isolation,
    pub is_direct: bool,
}

/// Runs tests on the unchanged subject.
pub(super) struct Unmutated<'a> {
    pub runner: &'a mut dyn Runner,
    pub overlays: &'a [PathBuf],
    pub blocks: usize,
    pub timeout: Duration,
}

/// What running a test alone has shown.
pub(super) enum Alone {
    /// With what its class's set-up passed.
    Passes(Box<Observed>, Hits),
    Flaky,
    /// With what it passed before it failed.
    Fails(Box<Observed>),
}

impl Alone {
    /// `None` for a flaky test.
    pub fn observed(&self) -> Option<&Observed> {
        match self {
            Self::Passes(observed, _) | Self::Fails(observed) => Some(observed),
            Self::Flaky => None,
        }
    }
}

impl Way {
    pub const DIRECT: Self = Self::new(Isolation::Restored, true);
    pub const RESTORED: Self = Self::new(Isolation::Restored, false);
    pub const LOADER: Self = Self::new(Isolation::Loader, false);
    pub const JVM: Self = Self::new(Isolation::Jvm, false);

    const fn new(isolation: Isolation, is_direct: bool) -> Self {
        Self {
            isolation,
            is_direct,
        }
    }
}

impl Observed {
    /// Whether it neither needs another test nor leaves anything for one.
    pub fn stands_alone(&self) -> bool {
        !self.needs_siblings && self.changed.is_empty()
    }

    pub(super) fn of(test: &str, ran: &Ran, way: Way) -> Self {
        let aftermath = ran.aftermath.clone().unwrap_or_default();
        let mut observed = Self {
            values: ran.observed.clone(),
            way,
            unknown_effect: aftermath
                .leaves_threads
                .then(|| "a thread that outlives its test".into()),
            touched: aftermath.touched,
            changed: aftermath.changed,
            ..Self::default()
        };
        observed.add(test, ran);
        observed.own_blocks = observed.hits.blocks.clone();
        observed.hits.add(&ran.set_up_hits);
        observed
    }

    /// Adds what the test itself did in another run.
    pub(super) fn add(&mut self, test: &str, ran: &Ran) {
        if let Some(own) = ran.tests.get(test) {
            self.hits.add(&own.hits());
            self.body_hits.add(&own.body_hits);
            self.marks_its_body |= own.has_begun_body;
            self.rows = self.rows.max(own.rows);
            self.time = self.time.max(own.time);
            self.turns = self.turns.max(own.turns);
        }
    }
}

impl<'a> Unmutated<'a> {
    /// For overlays without mutants.
    fn new(runner: &'a mut dyn Runner, runners: &dyn Runners, overlays: &'a [PathBuf]) -> Self {
        Self {
            runner,
            overlays,
            blocks: 0,
            timeout: runners.test_timeout(),
        }
    }

    pub fn run(&mut self, tests: &[&str], way: Way, is_trusted: bool) -> Result<Ran> {
        if tests.is_empty() {
            return Ok(Ran::default());
        }
        let test = |&name| Test {
            name,
            allowance: Allowance::of_time(self.timeout),
            is_direct: way.is_direct,
        };
        self.runner.run(&Request {
            overlays: self.overlays,
            blocks: self.blocks,
            tests: &Vec::from_iter(tests.iter().map(test)),
            report: Report::Reach,
            isolation: way.isolation,
            is_trusted,
            keeps_order: true,
            tracks_state: way.isolation == Isolation::Restored,
            ..Request::default()
        })
    }

    /// Also says what the tests needed trust for.
    pub fn run_or_trust(&mut self, tests: &[&str], way: Way) -> Result<(Ran, Option<String>)> {
        let ran = self.run(tests, way, false)?;
        let cause = ran.refusal.as_ref().map(|refusal| refusal.cause.clone());
        if ran.needs() == Some(Trust::Full) {
            return Ok((self.run(tests, way, true)?, cause));
        }
        Ok((ran, cause))
    }

    /// Finds the first of the `ways` in which the test passes.
    pub fn alone(&mut self, test: &str, ways: &[Way]) -> Result<Alone> {
        let mut failed = Observed::default();
        for &way in ways {
            // A busy machine can time a sound test out, and cannot make it fail.
            let mut has_failed = false;
            for tries in 1..=1 + flakiness::IN_A_ROW {
                let (ran, cause) = self.run_or_trust(&[test], way)?;
                let mut observed = Observed::of(test, &ran, way);
                observed.unknown_effect = cause.or(observed.unknown_effect);
                if ran.passed(test) && has_failed {
                    return Ok(Alone::Flaky);
                } else if ran.passed(test) {
                    return Ok(Alone::Passes(Box::new(observed), ran.set_up_hits));
                }
                failed = observed;
                has_failed |= ran.ending(test) == Some(Ending::Failed);
                let is_stopped = ran.ending(test) > Some(Ending::Failed);
                if ran.refusal.is_some() || is_stopped && tries > 1 {
                    return Ok(Alone::Fails(Box::new(failed)));
                }
            }
        }
        Ok(Alone::Fails(Box::new(failed)))
    }
}

impl Baseline {
    /// Observes `tests`, which are among the suite's `passing` ones.
    pub fn observe(
        runners: &dyn Runners,
        overlays: &[PathBuf],
        tests: &[String],
        passing: &[String],
    ) -> Result<Self> {
        let mut runner = runners.runner();
        let mut unmutated = Unmutated::new(&mut *runner, runners, overlays);
        let mut baseline = Self::default();
        let classes = by_class(passing);
        let mut with_siblings = IndexMap::<&str, Ran>::new();
        for test in tests {
            let alone = unmutated.alone(test, &[Way::RESTORED, Way::LOADER])?;
            let class = top_class(test);
            if matches!(alone, Alone::Fails(_)) && !with_siblings.contains_key(class) {
                let siblings = classes.iter().find(|tests| top_class(tests[0]) == class);
                let siblings = siblings.map_or(&[][..], Vec::as_slice);
                with_siblings.insert(class, unmutated.run(siblings, Way::JVM, false)?);
            }
            baseline.add(test, alone, with_siblings.get(class));
        }
        Ok(baseline)
    }

    /// One that fails alone is judged by a run of its class.
    pub(super) fn add(&mut self, test: &str, alone: Alone, of_its_class: Option<&Ran>) {
        match (alone, of_its_class.filter(|ran| ran.passed(test))) {
            (Alone::Passes(observed, set_up), _) => {
                self.set_up.add(&set_up);
                self.tests.insert(test.to_owned(), *observed);
            }
            (Alone::Fails(mut observed), Some(ran)) => {
                observed.needs_siblings = true;
                observed.add(test, ran);
                observed.hits.add(&ran.set_up_hits);
                self.set_up.add(&ran.set_up_hits);
                self.tests.insert(test.to_owned(), *observed);
            }
            (Alone::Flaky, _) | (Alone::Fails(_), None) => self.flaky.push(test.to_owned()),
        }
    }

    /// Whether one of the observed tests fails, or passes other probes, when it runs after the tests
    /// that come before it in its class.
    pub fn differs_among_siblings(
        &self,
        runners: &dyn Runners,
        overlays: &[PathBuf],
        passing: &[String],
    ) -> Result<bool> {
        let mut runner = runners.runner();
        let mut unmutated = Unmutated::new(&mut *runner, runners, overlays);
        for class in by_class(passing) {
            if !class.iter().any(|test| self.tests.contains_key(*test)) {
                continue;
            }
            let (ran, _) = unmutated.run_or_trust(&class, Way::LOADER)?;
            let differs = |(test, alone): (&String, &Observed)| {
                let in_order = ran.tests.get(test).filter(|_| ran.passed(test));
                class.contains(&test.as_str())
                    && in_order.is_none_or(|it| !it.body_hits.probes.is_subset(&alone.hits.probes))
            };
            if self.tests.iter().any(differs) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Those of the `suspects` that both pass and fail when they are run again and again.
    /// `known` is how each has ended once already.
    pub fn find_flaky(
        runners: &dyn Runners,
        suspects: &[&str],
        known: Ending,
    ) -> Result<Vec<String>> {
        let mut runner = runners.runner();
        let mut unmutated = Unmutated::new(&mut *runner, runners, &[]);
        let other = if known == Ending::Passed {
            Ending::Failed
        } else {
            Ending::Passed
        };
        let mut flaky = Vec::new();
        // Each by itself, since among its siblings a test may fail every time.
        for &test in suspects {
            for _ in 0..flakiness::OF_A_SUSPECT {
                let ending = unmutated
                    .run_or_trust(&[test], Way::RESTORED)?
                    .0
                    .ending(test);
                if ending == Some(other) {
                    flaky.push(test.to_owned());
                }
                if ending == Some(other) || ending.is_none_or(|it| it > Ending::Failed) {
                    break;
                }
            }
        }
        Ok(flaky)
    }
}

/// The tests of each top-level class.
pub fn by_class<'a>(tests: impl IntoIterator<Item = &'a String>) -> Vec<Vec<&'a str>> {
    let mut classes = IndexMap::<&str, Vec<&str>>::new();
    for test in tests {
        classes.entry(top_class(test)).or_default().push(test);
    }
    classes.into_values().collect()
}

pub(super) fn top_class(test: &str) -> &str {
    test.split(['#', '$']).next().unwrap_or(test)
}
