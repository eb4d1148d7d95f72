//! Runs each mutant against the test classes that reach it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::PathBuf,
    sync::Mutex,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Matrix, Outcome, Row,
    baseline::{Observed, REPEATS, Unmutated, by_class},
    judging::{Judged, Judgements, Judging},
    test_class::{Plan, TestClass},
};
use crate::{
    base::{
        store::{Key, Store},
        terminal,
    },
    services::{
        jvm::{
            pit::Mutants,
            runner::{Allowance, Isolation, ProbeValues, Request, Runner, Runners, Switch, Test},
        },
        session::Gate,
    },
};

/// After each stretch of mutants, the tests that killed them must still pass on unmutated code in
/// that JVM. A stretch is also what one thread takes at a time.
const STRETCHES: usize = 8;
const SHORTEST_STRETCH: usize = 24;
const LONGEST_STRETCH: usize = 128;
/// A run that is killed loses no more work than this.
const TIME_BETWEEN_SAVES: Duration = Duration::from_secs(30);
/// On a mutant a test may make so many turns more than a multiple of its usual ones.
const SPARE_TURNS: u64 = 100_000;
/// EvoSuite's own limit on each loop ends a test as passed, and must be able to come first.
const SPARE_TURNS_ON_EVOSUITE: u64 = 3_000_000;

/// What a caller wants of a trial.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Method {
    /// Beyond [`Isolation::Restored`] it is a reference, which takes no shortcut.
    pub isolation: Isolation,
    /// A mutant's other tests are not run, which is enough for the suite's score.
    pub stops_at_first_kill: bool,
    pub is_on_evosuite: bool,
}

pub struct Trial<'a> {
    pub runners: &'a dyn Runners,
    mutants: &'a Mutants,
    method: Method,
    overlays: [PathBuf; 1],
    blocks: usize,
    classes: Vec<TestClass>,
    /// The tests whose outcomes are wanted. Their siblings run only where they matter to these.
    wanted: &'a [String],
    /// For each block, the wanted tests that enter it.
    entering: Vec<Vec<Place>>,
}

/// The index of a class, and of a test in it.
type Place = (usize, usize);

/// By the index of a class.
type Outcomes = BTreeMap<usize, Judgements>;

/// The part of a matrix that is done.
#[derive(Default, Serialize, Deserialize)]
struct Finished {
    by_mutant: BTreeMap<usize, Outcomes>,
    flaky: BTreeSet<String>,
}

/// A thread's runner, and the class that killed its last mutant, which is a neighbour of the next.
struct Worker<'a> {
    runner: Box<dyn Runner + 'a>,
    last_killer: Option<usize>,
}

impl<'a> Trial<'a> {
    /// Takes the baseline of the classes with `wanted` tests, which are among the `passing` ones.
    /// The caller holds a slot for as long as it uses the trial.
    pub fn prepare(
        runners: &'a dyn Runners,
        mutants: &'a Mutants,
        (wanted, passing): (&'a [String], &[String]),
        method: Method,
    ) -> Result<Self> {
        let overlays = [mutants.woven()];
        let blocks = mutants.block_count();
        let is_wanted: HashSet<_> = wanted.iter().map(String::as_str).collect();
        let mut by_class = by_class(passing);
        by_class.retain(|tests| tests.iter().any(|test| is_wanted.contains(test)));
        let counter = terminal::quiet_counter("finding what tests reach", by_class.len());
        let classes = runners.slots().share(
            &by_class,
            || runners.runner(),
            |runner, tests| {
                let mut unmutated = Unmutated {
                    runner: &mut **runner,
                    overlays: &overlays,
                    blocks,
                    timeout: runners.test_timeout(),
                };
                let class = TestClass::observe(&mut unmutated, tests, method.isolation);
                counter.inc(1);
                class
            },
        )?;
        if let Some(cause) = classes.iter().find_map(TestClass::unknown_effect) {
            terminal::note_once(format!(
                "some tests get a new JVM for each mutant, which is slow, because of {cause}"
            ));
        }
        let mut entering = vec![Vec::new(); blocks];
        for (number, class) in classes.iter().enumerate() {
            for (index, (test, observed)) in class.baseline.tests.iter().enumerate() {
                if is_wanted.contains(test.as_str()) {
                    for &block in &observed.hits.blocks {
                        entering[block].push((number, index));
                    }
                }
            }
        }
        Ok(Self {
            runners,
            mutants,
            method,
            overlays,
            blocks,
            classes,
            wanted,
            entering,
        })
    }

    /// What a test does on the unchanged subject; `None` for a flaky one.
    fn observed(&self, test: &str) -> Option<&Observed> {
        self.classes
            .iter()
            .find_map(|class| class.baseline.tests.get(test))
    }

    /// What is finished is stored beside `key` now and then, and when the run's time is spent. The
    /// next run goes on from there.
    pub fn matrix(&self, store: &Store, key: &Key, gate: &Gate) -> Result<Matrix> {
        let tests = self
            .classes
            .iter()
            .map(|class| Vec::from_iter(class.baseline.tests.keys()));
        let key = json!([key.id(), Vec::from_iter(tests), self.wanted, self.method]);
        let key = Key::new("unfinished-matrices", key);
        let finished: Finished = store.get(&key).unwrap_or_default();
        let mut open = Vec::from_iter(0..self.mutants.list.len());
        open.retain(|mutant| !finished.by_mutant.contains_key(mutant));
        let counter = terminal::quiet_counter("running mutants", open.len());
        let stretch = open
            .len()
            .div_ceil(STRETCHES)
            .clamp(SHORTEST_STRETCH, LONGEST_STRETCH);
        let progress = Mutex::new((finished, Instant::now()));
        self.runners.slots().share(
            &Vec::from_iter(open.chunks(stretch)),
            || Worker {
                runner: self.runners.runner(),
                last_killer: None,
            },
            |worker, stretch| {
                let mut done = Finished::default();
                for &mutant in stretch.iter().take_while(|_| !gate.is_late()) {
                    done.by_mutant
                        .insert(mutant, self.judge_classes(worker, mutant)?);
                    counter.inc(1);
                }
                self.control(&mut *worker.runner, &mut done)?;
                let (finished, saved_at) = &mut *progress.lock().unwrap();
                finished.by_mutant.append(&mut done.by_mutant);
                finished.flaky.append(&mut done.flaky);
                if saved_at.elapsed() > TIME_BETWEEN_SAVES {
                    store.put(&key, finished)?;
                    *saved_at = Instant::now();
                }
                Ok(())
            },
        )?;
        let (finished, _) = progress.into_inner().unwrap();
        if finished.by_mutant.len() < self.mutants.list.len() {
            store.put(&key, &finished)?;
            return Err(Gate::out_of_time());
        }
        Ok(self.assemble(finished))
    }

    /// The outcome of each test that reaches the mutant, or detects it.
    pub fn judge(&self, runner: &mut dyn Runner, mutant: usize) -> Result<HashMap<&str, Judged>> {
        let mut outcomes = HashMap::new();
        for (class, reaching) in self.reaching(mutant) {
            let plan = self.classes[class].plan(&reaching);
            let judged = self.judge_class(runner, mutant, (class, &reaching), plan, false)?;
            outcomes.extend(
                judged
                    .into_iter()
                    .map(|(test, it)| (self.classes[class].name(test), it)),
            );
        }
        Ok(outcomes)
    }

    fn judge_classes(&self, worker: &mut Worker, mutant: usize) -> Result<Outcomes> {
        let mut reaching = Vec::from_iter(self.reaching(mutant));
        if self.method.stops_at_first_kill {
            reaching.sort_by_key(|(class, _)| Some(*class) != worker.last_killer);
        }
        let mut outcomes = Outcomes::new();
        let mut has_hung = false;
        for (class, reaching) in reaching {
            let plan = self.classes[class].plan(&reaching);
            let judged = self.judge_class(
                &mut *worker.runner,
                mutant,
                (class, &reaching),
                plan,
                has_hung,
            )?;
            has_hung |= judged.values().any(|it| it.outcome == Outcome::TimedOut);
            let is_detected = judged.values().any(|it| it.outcome.is_detected());
            outcomes.insert(class, judged);
            if is_detected && self.method.stops_at_first_kill {
                worker.last_killer = Some(class);
                break;
            }
        }
        Ok(outcomes)
    }

    fn judge_class(
        &self,
        runner: &mut dyn Runner,
        mutant: usize,
        (class, reaching): (usize, &[usize]),
        plan: Plan,
        has_hung: bool,
    ) -> Result<Judgements> {
        let class = &self.classes[class];
        let switch = self.switch(mutant, class);
        let judging = Judging {
            class,
            reaching,
            request: Request {
                mutant: Some(&switch),
                has_hung,
                stops_at_failure: self.method.stops_at_first_kill,
                ..self.request()
            },
            spare_turns: self.spare_turns(),
        };
        judging.judge(runner, plan)
    }

    /// A test that fails only sometimes, or on what a mutant has left in the JVM, looks like a kill.
    fn control(&self, runner: &mut dyn Runner, done: &mut Finished) -> Result<()> {
        let mut killers = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (&class, judged) in done.by_mutant.values().flatten() {
            let kills = judged
                .iter()
                .filter(|(_, it)| it.outcome == Outcome::Killed);
            killers
                .entry(class)
                .or_default()
                .extend(kills.map(|(test, _)| test));
        }
        for (number, killers) in killers.into_iter().filter(|(_, tests)| !tests.is_empty()) {
            let class = &self.classes[number];
            let plan = class.plan(&Vec::from_iter(killers));
            let mut suspects = self.failing(runner, class, &plan)?;
            if suspects.is_empty() {
                continue;
            }
            if plan.isolation != Isolation::Jvm {
                runner.retire();
                for _ in 0..REPEATS {
                    let failing = self.failing(runner, class, &plan)?;
                    suspects.retain(|test| !failing.contains(test));
                    done.flaky
                        .extend(failing.into_iter().map(|test| class.name(test).to_owned()));
                }
                self.judge_again_in_new_jvms(runner, done, number, &suspects)?;
            } else {
                done.flaky
                    .extend(suspects.into_iter().map(|test| class.name(test).to_owned()));
            }
        }
        Ok(())
    }

    /// The tests of the plan that do not pass without a mutant.
    fn failing(
        &self,
        runner: &mut dyn Runner,
        class: &TestClass,
        plan: &Plan,
    ) -> Result<Vec<usize>> {
        let judging = Judging {
            class,
            reaching: &plan.tests,
            request: self.request(),
            spare_turns: self.spare_turns(),
        };
        let mut judged = judging.judge(runner, plan.clone())?;
        judged.retain(|_, it| it.outcome != Outcome::Survived);
        Ok(judged.into_keys().collect())
    }

    fn judge_again_in_new_jvms(
        &self,
        runner: &mut dyn Runner,
        done: &mut Finished,
        class: usize,
        suspects: &[usize],
    ) -> Result<()> {
        for (&mutant, outcomes) in &mut done.by_mutant {
            let Some(judged) = outcomes.get_mut(&class) else {
                continue;
            };
            let has_killed = |test: &usize| {
                judged
                    .get(test)
                    .is_some_and(|it| it.outcome == Outcome::Killed)
            };
            if suspects.iter().any(has_killed) {
                let reaching = self.reaching(mutant).remove(&class).unwrap_or_default();
                let plan = self.classes[class].whole(Isolation::Jvm);
                *judged = self.judge_class(runner, mutant, (class, &reaching), plan, false)?;
            }
        }
        Ok(())
    }

    fn assemble(
        &self,
        Finished {
            by_mutant,
            mut flaky,
        }: Finished,
    ) -> Matrix {
        flaky.extend(
            self.classes
                .iter()
                .flat_map(|class| class.baseline.flaky.clone()),
        );
        let mut tests = self.wanted.to_vec();
        tests.retain(|test| !flaky.contains(test));
        let columns: HashMap<_, _> = tests.iter().map(String::as_str).zip(0..).collect();
        let row = |(mutant, outcomes): (usize, Outcomes)| {
            let mut judged: Vec<(usize, Judged)> = Vec::new();
            for (class, of_class) in outcomes {
                let column = |test| columns.get(self.classes[class].name(test)).copied();
                judged.extend(
                    of_class
                        .into_iter()
                        .filter_map(|(test, it)| Some((column(test)?, it))),
                );
            }
            judged.sort_by_key(|(test, _)| *test);
            let those = |is_one: fn(&Judged) -> bool| {
                let found = judged.iter().filter(|(_, it)| is_one(it));
                found.map(|(test, _)| *test).collect()
            };
            Row {
                mutant: self.mutants.list[mutant].mutant.clone(),
                outcomes: judged
                    .iter()
                    .map(|(test, it)| (*test, it.outcome))
                    .collect(),
                failing_fixtures: those(|it| it.fails_in_fixture),
                failing_on_leftovers: those(|it| !it.reaches),
            }
        };
        Matrix {
            rows: by_mutant.into_iter().map(row).collect(),
            tests,
            flaky: flaky.into_iter().collect(),
        }
    }

    /// The wanted tests that pass alone.
    pub fn independent_tests(&self) -> impl Iterator<Item = (&str, &Observed)> {
        let observed = self
            .wanted
            .iter()
            .filter_map(|test| Some((test.as_str(), self.observed(test)?)));
        observed.filter(|(_, observed)| !observed.needs_siblings)
    }

    /// What the suite's own probes see, with each test alone on these runners' JVMs.
    pub fn values_alone(&self, runners: &dyn Runners) -> Result<ProbeValues> {
        let mut runner = runners.runner();
        let mut values = ProbeValues::new();
        for (name, observed) in self.independent_tests() {
            let test = Test {
                name,
                allowance: Allowance::of_time(runners.test_timeout()),
                is_direct: observed.way.is_direct,
            };
            let request = Request {
                tests: &[test],
                isolation: observed.way.isolation,
                ..self.request()
            };
            values.extend(runner.run_or_trust(&request)?.observed);
        }
        Ok(values)
    }

    /// What they see on a mutant, up to the first test that hangs.
    pub fn values_on(&self, runner: &mut dyn Runner, mutant: usize) -> Result<ProbeValues> {
        let mut values = ProbeValues::new();
        for (class, mut reaching) in self.reaching(mutant) {
            let class = &self.classes[class];
            reaching.retain(|&test| !class.observed(test).needs_siblings);
            let ways = reaching
                .iter()
                .map(|&test| class.observed(test).way.isolation);
            let Some(isolation) = ways.max() else {
                continue;
            };
            let tests = reaching
                .iter()
                .map(|&test| class.test(test, isolation, self.spare_turns()));
            let request = Request {
                mutant: Some(&self.switch(mutant, class)),
                tests: &Vec::from_iter(tests),
                isolation,
                keeps_order: true,
                ..self.request()
            };
            values.extend(runner.run_or_trust(&request)?.observed);
        }
        Ok(values)
    }

    /// By the index of their class, and in its order. The reference in new JVMs runs every class.
    fn reaching(&self, mutant: usize) -> BTreeMap<usize, Vec<usize>> {
        let blocks = self.mutants.list[mutant].blocks.iter();
        let places = BTreeSet::from_iter(blocks.flat_map(|&block| &self.entering[block]));
        let mut by_class = BTreeMap::<usize, Vec<usize>>::new();
        if self.method.isolation == Isolation::Jvm {
            by_class.extend((0..self.classes.len()).map(|class| (class, Vec::new())));
        }
        for &(class, test) in places {
            by_class.entry(class).or_default().push(test);
        }
        by_class
    }

    fn switch(&self, mutant: usize, class: &TestClass) -> Switch<'a> {
        let woven = &self.mutants.list[mutant];
        Switch {
            number: mutant,
            class: &woven.mutant.class,
            blocks: &woven.blocks,
            overlay: self.mutants.overlay(mutant),
            outside_tests: class.allowance_outside_tests(self.spare_turns()),
        }
    }

    fn request(&self) -> Request<'_> {
        Request {
            overlays: &self.overlays,
            blocks: self.blocks,
            ..Request::default()
        }
    }

    fn spare_turns(&self) -> u64 {
        if self.method.is_on_evosuite {
            SPARE_TURNS_ON_EVOSUITE
        } else {
            SPARE_TURNS
        }
    }
}
