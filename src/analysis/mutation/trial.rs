//! Runs each mutant against the test classes that reach it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    sync::Mutex,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Matrix, Outcome, Row,
    baseline::{Observed, Unmutated, by_class},
    judging::{Judged, Judgements, Judging},
    order::{Order, Reach, precedence},
    test_class::{Application, Plan, TestClass},
    tracing::Tracing,
};
use crate::{
    base::{
        store::{Key, Store, files},
        terminal,
    },
    services::{
        jvm::{
            runner::{Allowance, Isolation, ProbeValues, Request, Runner, Runners, Switch, Test},
            tools::pit::{Mutants, Woven},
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
    /// The tests start an application, such as Spring's.
    pub keeps_application: bool,
}

pub struct Trial<'a> {
    pub runners: &'a dyn Runners,
    mutants: &'a Mutants,
    pub(super) method: Method,
    overlays: [PathBuf; 1],
    blocks: usize,
    /// The blocks with which methods start, if they are traced.
    entries: BTreeSet<usize>,
    classes: Vec<TestClass>,
    /// The tests whose outcomes are wanted. Their siblings run only where they matter to these.
    wanted: &'a [String],
    /// For each block, the wanted tests that enter it.
    entering: Vec<Vec<Place>>,
}

/// The index of a class, and of a test in it.
type Place = (usize, usize);

/// By the index of a class.
type Outcomes = BTreeMap<usize, Tried>;

/// The part of a matrix that is done.
#[derive(Default, Serialize, Deserialize)]
pub struct Finished {
    pub by_mutant: BTreeMap<usize, Outcomes>,
    pub flaky: BTreeSet<String>,
}

/// One class on one mutant.
#[derive(Serialize, Deserialize)]
pub struct Tried {
    pub judged: Judgements,
    /// The methods that its runs entered, if they are traced.
    pub entered: Option<BTreeSet<usize>>,
}

impl Tried {
    fn has(&self, is_it: impl Fn(Outcome) -> bool) -> bool {
        self.judged.values().any(|it| is_it(it.outcome))
    }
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
        let entries = mutants.entries.iter().map(|entry| entry.block).collect();
        let is_wanted: HashSet<_> = wanted.iter().map(String::as_str).collect();
        let mut by_class = by_class(passing);
        by_class.retain(|tests| tests.iter().any(|test| is_wanted.contains(test)));
        let counter = terminal::quiet_counter("finding what tests reach", by_class.len());
        let classes = runners.slots().share(
            &by_class,
            || runners.runner(),
            |runner, tests| {
                let mut tracing = Tracing::new(&mut **runner, &entries);
                let mut unmutated = Unmutated {
                    runner: &mut tracing,
                    overlays: &overlays,
                    blocks,
                    timeout: runners.test_timeout(),
                };
                let mut class = TestClass::observe(&mut unmutated, tests, &method)?;
                class.entered = tracing.entered;
                counter.inc(1);
                Ok(class)
            },
        )?;
        let mut without_application = classes.iter().filter(|it| it.application.is_none());
        if let Some(cause) = without_application.find_map(TestClass::unknown_effect) {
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
            entries,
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

    pub fn classes(&self) -> &[TestClass] {
        &self.classes
    }

    /// By the index of each class that reaches the mutant.
    pub fn reach(&self, mutant: usize) -> Vec<(usize, Reach)> {
        let reach = |(number, tests): (usize, Vec<usize>)| {
            let class = &self.classes[number];
            let plan = class.plan(&tests);
            let names =
                |tests: &[usize]| Vec::from_iter(tests.iter().map(|&test| class.name(test)));
            let way = (
                plan.isolation,
                plan.extent,
                self.application_for(mutant, class).is_some(),
                class.cheap_part(&tests).map(|cheap| names(&cheap)),
            );
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            let reach = Reach {
                plan: format!(
                    "{:x}",
                    hasher.hash_one((names(&tests), names(&plan.tests), way))
                ),
                isolation: plan.isolation,
                is_heavy: plan.tests.iter().any(|&test| class.is_heavy(test)),
                tests,
            };
            (number, reach)
        };
        self.reaching(mutant).into_iter().map(reach).collect()
    }

    /// Of every mutant, with every class that reaches it.
    pub fn matrix(&self, store: &Store, key: &Key, gate: &Gate) -> Result<Matrix> {
        let order = |(mutant, woven): (usize, &Woven)| {
            let mut reach = self.reach(mutant);
            reach.sort_by_key(|(class, reach)| {
                precedence(&woven.mutant.class, self.classes[*class].top_level(), reach)
            });
            let classes = reach.into_iter().map(|(class, _)| class).collect();
            Order { mutant, classes }
        };
        let orders: Vec<_> = self.mutants.list.iter().enumerate().map(order).collect();
        Ok(self.assemble(self.run(&orders, store, key, gate)?))
    }

    /// What is finished is stored beside `key` now and then, and when the run's time is spent. The
    /// next run goes on from there.
    pub fn run(&self, orders: &[Order], store: &Store, key: &Key, gate: &Gate) -> Result<Finished> {
        let tests = self
            .classes
            .iter()
            .map(|class| Vec::from_iter(class.baseline.tests.keys()));
        let input = json!([
            key.id(),
            Vec::from_iter(tests),
            self.wanted,
            self.method,
            orders
        ]);
        let key = Key::of_step(
            "unfinished-matrices",
            super::VERSION,
            &files::digest_json(&input),
        );
        let finished: Finished = store.get(&key).unwrap_or_default();
        let mut open = Vec::from_iter(orders);
        open.retain(|order| !finished.by_mutant.contains_key(&order.mutant));
        let counter = terminal::quiet_counter("running mutants", open.len());
        let stretch = open
            .len()
            .div_ceil(STRETCHES)
            .clamp(SHORTEST_STRETCH, LONGEST_STRETCH);
        let progress = Mutex::new((finished, Instant::now()));
        self.runners.slots().share(
            &Vec::from_iter(open.chunks(stretch)),
            || self.runners.runner(),
            |runner, stretch| {
                let mut done = Finished::default();
                for order in stretch.iter().take_while(|_| !gate.is_late()) {
                    let outcomes =
                        self.judge_classes(&mut **runner, order, self.method.stops_at_first_kill)?;
                    done.by_mutant.insert(order.mutant, outcomes);
                    counter.inc(1);
                }
                self.control(&mut **runner, &mut done)?;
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
        let (mut finished, _) = progress.into_inner().unwrap();
        if finished.by_mutant.len() < orders.len() {
            store.put(&key, &finished)?;
            return Err(Gate::out_of_time());
        }
        if self.method.stops_at_first_kill {
            self.go_on_after_flaky_kills(orders, &mut finished)?;
        }
        Ok(finished)
    }

    fn go_on_after_flaky_kills(&self, orders: &[Order], finished: &mut Finished) -> Result<()> {
        let mut runner = self.runners.runner();
        for order in orders {
            let is_flaky_kill = |(&class, tried): (&usize, &Tried)| {
                let mut kills = tried
                    .judged
                    .iter()
                    .filter(|(_, it)| it.outcome.is_detected());
                kills.any(|(&test, _)| finished.flaky.contains(self.classes[class].name(test)))
            };
            if finished.by_mutant[&order.mutant].iter().any(is_flaky_kill) {
                let outcomes = self.judge_classes(&mut *runner, order, false)?;
                finished.by_mutant.insert(order.mutant, outcomes);
            }
        }
        Ok(())
    }

    /// The outcome of each test that reaches the mutant, or detects it.
    pub fn judge(&self, runner: &mut dyn Runner, mutant: usize) -> Result<HashMap<&str, Judged>> {
        let classes = self.reaching(mutant).into_keys().collect();
        let mut outcomes = HashMap::new();
        for (class, tried) in self.judge_classes(runner, &Order { mutant, classes }, false)? {
            let named = |(test, judged)| (self.classes[class].name(test), judged);
            outcomes.extend(tried.judged.into_iter().map(named));
        }
        Ok(outcomes)
    }

    fn judge_classes(
        &self,
        runner: &mut dyn Runner,
        order: &Order,
        stops_at_first_kill: bool,
    ) -> Result<Outcomes> {
        let reaching = self.reaching(order.mutant);
        let mut outcomes = Outcomes::new();
        let mut request = Request {
            stops_at_failure: stops_at_first_kill,
            ..self.request()
        };
        for &class in order
            .classes
            .iter()
            .filter(|class| reaching.contains_key(class))
        {
            let tests = (class, &reaching[&class][..]);
            let shortcut = match self.kill_cheaply(runner, order.mutant, tests, request)? {
                None => self.judge_in_the_application(runner, order.mutant, tests, request)?,
                killed => killed,
            };
            let tried = match shortcut {
                Some(tried) => tried,
                None if self.classes[class].application.is_some() => {
                    self.judge_after_others(runner, order.mutant, tests, request, &outcomes)?
                }
                None => self.judge_class(
                    runner,
                    order.mutant,
                    tests,
                    self.classes[class].plan(tests.1),
                    request,
                )?,
            };
            request.has_hung |= tried.has(|it| it == Outcome::TimedOut);
            let is_detected = tried.has(Outcome::is_detected);
            outcomes.insert(class, tried);
            if is_detected && stops_at_first_kill {
                break;
            }
        }
        Ok(outcomes)
    }

    /// Where one kill is enough, a slow test or one that needs a new JVM runs only if the others of
    /// its class leave the mutant alive.
    fn kill_cheaply(
        &self,
        runner: &mut dyn Runner,
        mutant: usize,
        (number, reaching): (usize, &[usize]),
        request: Request,
    ) -> Result<Option<Tried>> {
        let class = &self.classes[number];
        let Some(cheap) = class
            .cheap_part(reaching)
            .filter(|_| request.stops_at_failure)
        else {
            return Ok(None);
        };
        let tried = self.judge_class(
            runner,
            mutant,
            (number, &cheap),
            class.plan(&cheap),
            request,
        )?;
        Ok(tried.has(Outcome::is_detected).then_some(tried))
    }

    /// An application is kept from one mutant to the next, as a build keeps it from one test class to the
    /// next. `None` where only a new JVM can tell.
    fn judge_in_the_application(
        &self,
        runner: &mut dyn Runner,
        mutant: usize,
        tests: (usize, &[usize]),
        request: Request,
    ) -> Result<Option<Tried>> {
        let class = &self.classes[tests.0];
        let Some(application) = self.application_for(mutant, class) else {
            return Ok(None);
        };
        let request = Request {
            is_trusted: true,
            ..request
        };
        let mut tried =
            self.judge_class(runner, mutant, tests, class.whole(Isolation::Jvm), request)?;
        let has_ended_plainly = !tried.has(|it| it != Outcome::Killed && it != Outcome::Survived);
        if !has_ended_plainly || !self.passes_in_the_application(runner, class)? {
            runner.retire();
            return Ok(None);
        }
        tried.entered = tried
            .entered
            .zip(class.entered.as_ref())
            .map(|(own, at_start)| &own | at_start);
        let is_killed = tried.has(Outcome::is_detected);
        Ok((is_killed || application.goes_the_same_ways).then_some(tried))
    }

    /// The application starts with the mutant, and the classes share it as they do in a build.
    fn judge_after_others(
        &self,
        runner: &mut dyn Runner,
        mutant: usize,
        tests: (usize, &[usize]),
        request: Request,
        others: &Outcomes,
    ) -> Result<Tried> {
        let request = Request {
            may_follow_others: true,
            ..request
        };
        let plan = self.classes[tests.0].whole(Isolation::Jvm);
        let mut tried = self.judge_class(runner, mutant, tests, plan, request)?;
        // Any of the others may have started its application.
        for other in others.values() {
            let both = tried.entered.zip(other.entered.as_ref());
            tried.entered = both.map(|(own, earlier)| &own | earlier);
        }
        Ok(tried)
    }

    fn application_for<'c>(&self, mutant: usize, class: &'c TestClass) -> Option<&'c Application> {
        let woven = &self.mutants.list[mutant];
        let is_met_again = |it: &&Application| {
            woven
                .blocks
                .iter()
                .all(|block| !it.of_first_run.contains(block))
        };
        class
            .application
            .as_ref()
            .filter(|_| woven.is_woven)
            .filter(is_met_again)
    }

    pub(super) fn judge_class(
        &self,
        runner: &mut dyn Runner,
        mutant: usize,
        (class, reaching): (usize, &[usize]),
        plan: Plan,
        request: Request,
    ) -> Result<Tried> {
        let class = &self.classes[class];
        let switch = self.switch(mutant, class);
        let judging = Judging {
            class,
            reaching,
            request: Request {
                mutant: Some(&switch),
                ..request
            },
            spare_turns: self.spare_turns(),
        };
        let mut tracing = Tracing::new(runner, &self.entries);
        Ok(Tried {
            judged: judging.judge(&mut tracing, plan)?,
            entered: tracing.entered,
        })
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
                        .judged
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
    pub(super) fn reaching(&self, mutant: usize) -> BTreeMap<usize, Vec<usize>> {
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

    pub(super) fn request(&self) -> Request<'_> {
        Request {
            overlays: &self.overlays,
            blocks: self.blocks,
            ..Request::default()
        }
    }

    pub(super) fn spare_turns(&self) -> u64 {
        if self.method.is_on_evosuite {
            SPARE_TURNS_ON_EVOSUITE
        } else {
            SPARE_TURNS
        }
    }
}
