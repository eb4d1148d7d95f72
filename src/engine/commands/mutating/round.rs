//! Translates between a trial, which numbers its mutants, tests and blocks, and the memory, in which
//! they have names that outlast an edit.

use std::collections::{BTreeSet, HashMap};

use super::main_code::MainFile;
use crate::{
    analysis::mutation::{Code, Finished, Listed, Memory, Order, Part, Run, Survey, Trial, Turn},
    java::symbols,
    services::jvm::{runner::is_within, tools::pit::Mutants},
    subjects::build::test_code::SourceFile,
};

pub struct Round<'a> {
    /// The test classes that run, each with the name of its file.
    pub test_files: Vec<(&'a SourceFile, String)>,
    /// All that the tests can see, and those of them that have mutants.
    pub files: &'a [&'a MainFile],
    pub mutated: &'a [&'a MainFile],
    pub mutants: &'a Mutants,
    /// By the number of a mutant.
    pub ids: HashMap<usize, String>,
    /// The tests that hang or end the JVM, which the trial does not get.
    pub stuck: Vec<String>,
}

/// For each block that starts a method: its file, and its parts.
type Entries<'a> = HashMap<usize, (&'a str, Vec<Part>)>;

impl Round<'_> {
    pub fn take_baselines(&self, trial: &Trial, memory: &mut Memory) {
        let entries = self.entries(&memory.code);
        let mut surveys: Vec<_> = self.test_files.iter().map(|_| Survey::default()).collect();
        let mut entered: Vec<_> = self
            .test_files
            .iter()
            .map(|_| Some(BTreeSet::new()))
            .collect();
        // A file may have several top-level test classes, whose tests are numbered through.
        let mut places = Vec::new();
        for class in trial.classes() {
            let at = self.file_of(class.top_level());
            let survey = &mut surveys[at];
            places.push((at, survey.tests.len()));
            survey.tests.extend(class.baseline.tests.keys().cloned());
            survey.left_out.extend(class.baseline.flaky.iter().cloned());
            survey.may_see_any_class |= class.may_see_any_class();
            entered[at] = entered[at]
                .take()
                .zip(class.entered.as_ref())
                .map(|(own, more)| &own | more);
        }
        for (&number, id) in &self.ids {
            for (class, reach) in trial.reach(number) {
                let (at, first_test) = places[class];
                surveys[at]
                    .reach
                    .entry(id.clone())
                    .or_default()
                    .add(reach, first_test);
            }
        }
        for test in &self.stuck {
            let at = self.file_of(test);
            surveys[at].left_out.insert(test.clone());
            surveys[at].unsteady.insert(test.clone());
            entered[at] = None;
        }
        for (((file, name), mut survey), blocks) in self.test_files.iter().zip(surveys).zip(entered)
        {
            let known = memory.classes.entry(file.class.clone()).or_default();
            known.files = match &blocks {
                Some(blocks) => blocks
                    .iter()
                    .filter_map(|it| Some(entries.get(it)?.0.to_owned()))
                    .collect(),
                None => self.files.iter().map(|it| it.name.clone()).collect(),
            };
            let mutated = self.mutated.iter().map(|it| &it.name);
            survey.mutated = mutated
                .filter(|it| known.files.contains(*it))
                .cloned()
                .collect();
            survey.entered =
                blocks.map(|blocks| parts_of(&blocks, &entries, memory.code.parts_of(name)));
            known.baseline = Some(survey);
        }
    }

    /// For each mutant, the classes of this trial whose turn it is.
    pub fn orders<'m>(
        &self,
        trial: &Trial,
        turns: impl Iterator<Item = (&'m Listed, Vec<Turn<'m>>)>,
    ) -> Vec<Order> {
        let numbers: HashMap<_, _> = self.ids.iter().map(|(number, id)| (id, *number)).collect();
        let mut in_file = HashMap::<&str, Vec<usize>>::new();
        for (number, class) in trial.classes().iter().enumerate() {
            let (file, _) = self.test_files[self.file_of(class.top_level())];
            in_file.entry(&file.class).or_default().push(number);
        }
        let order = |(listed, turns): (&Listed, Vec<Turn>)| {
            let waiting = turns.iter().filter(|turn| turn.outcomes.is_none());
            let classes = waiting.filter_map(|turn| in_file.get(turn.class)).flatten();
            Order {
                mutant: numbers[&listed.id],
                classes: classes.copied().collect(),
            }
        };
        turns
            .map(order)
            .filter(|it| !it.classes.is_empty())
            .collect()
    }

    pub fn take_runs(&self, trial: &Trial, finished: Finished, memory: &mut Memory) {
        for test in &finished.flaky {
            memory.leave_out(&self.test_files[self.file_of(test)].0.class, test);
        }
        let entries = self.entries(&memory.code);
        let by_class = self.by_class();
        for (number, by_test_class) in finished.by_mutant {
            let (id, woven) = (&self.ids[&number], &self.mutants.list[number]);
            let own_file = by_class[symbols::top_level(&woven.mutant.class)];
            let mut runs = HashMap::<usize, (Vec<_>, Option<BTreeSet<usize>>)>::new();
            for (class, tried) in by_test_class {
                let class = &trial.classes()[class];
                let at = self.file_of(class.top_level());
                let (outcomes, blocks) = runs
                    .entry(at)
                    .or_insert((Vec::new(), Some(BTreeSet::new())));
                outcomes.extend(
                    tried
                        .judged
                        .iter()
                        .map(|(&test, it)| (class.name(test).to_owned(), it.outcome)),
                );
                *blocks = blocks
                    .take()
                    .zip(tried.entered)
                    .map(|(own, more)| &own | &more);
            }
            for (at, (outcomes, blocks)) in runs {
                let (file, name) = &self.test_files[at];
                let mut always = memory.code.parts_at(own_file, woven.mutant.line);
                always.extend(memory.code.parts_of(name));
                // The methods of PIT's own class for a mutant do not say when they are entered.
                always.extend(memory.code.parts_of(own_file).filter(|_| !woven.is_woven));
                let known = memory
                    .classes
                    .get_mut(&file.class)
                    .expect("it has a baseline");
                let run = Run {
                    plan: known.baseline.as_ref().expect("it has one").reach[id]
                        .plan
                        .clone(),
                    entered: blocks.map(|blocks| parts_of(&blocks, &entries, always)),
                    outcomes,
                };
                known.runs.insert(id.clone(), run);
            }
        }
    }

    /// The index of the file that has a test or a class.
    fn file_of(&self, test: &str) -> usize {
        let has_it =
            |(file, _): &(&SourceFile, String)| test == file.class || is_within(test, &file.class);
        let declares_it = |(file, _): &(&SourceFile, String)| {
            file.declared_classes()
                .any(|class| test == class || is_within(test, &class))
        };
        let mut files = self.test_files.iter();
        let found = files
            .clone()
            .position(has_it)
            .or_else(|| files.position(declares_it));
        found.unwrap_or(0)
    }

    fn by_class(&self) -> HashMap<&str, &str> {
        let files = self.files.iter();
        let classes = files.flat_map(|file| {
            file.outline
                .classes
                .iter()
                .map(|it| (it.as_str(), file.name.as_str()))
        });
        classes.collect()
    }

    fn entries(&self, code: &Code) -> Entries<'_> {
        let by_class = self.by_class();
        let entries = self.mutants.entries.iter().map(|entry| {
            let file = by_class[symbols::top_level(&entry.class)];
            (entry.block, (file, code.parts_at(file, entry.line)))
        });
        entries.collect()
    }
}

fn parts_of(
    blocks: &BTreeSet<usize>,
    entries: &Entries,
    more: impl IntoIterator<Item = Part>,
) -> Vec<Part> {
    let entered = blocks.iter().filter_map(|block| entries.get(block));
    let parts = entered
        .flat_map(|(_, parts)| parts.iter().copied())
        .chain(more);
    Vec::from_iter(BTreeSet::from_iter(parts))
}
