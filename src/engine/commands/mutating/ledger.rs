//! The wanted mutants of a project, and what the tests of the modules so far have made of them.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    main_code::{MainCode, MainFile},
    scope::Scope,
};
use crate::{
    analysis::mutation::{self, Fate, Listed, Mutated, MutatedFile, TestPlace, Turn},
    base::store::Key,
    engine::commands::bench::Bench,
    java::symbols,
    services::{
        jvm::{
            harness,
            tools::pit::{Mutants, Weaving},
        },
        tools::pins,
    },
};

pub struct Ledger<'a> {
    bench: &'a Bench,
    scope: &'a Scope,
    /// By the name of a file, once its mutants are known.
    fates: HashMap<String, Vec<Fate>>,
    pub mutated: Mutated,
}

impl<'a> Ledger<'a> {
    pub fn new(bench: &'a Bench, root: &Path, scope: &'a Scope, stops_at_first_kill: bool) -> Self {
        let mutated = Mutated {
            root: root.to_owned(),
            has_every_pair: !stops_at_first_kill,
            ..Mutated::default()
        };
        Self {
            bench,
            scope,
            fates: HashMap::new(),
            mutated,
        }
    }

    pub fn stops_at_first_kill(&self) -> bool {
        !self.mutated.has_every_pair
    }

    /// Takes the mutants of wanted files from the store, where it has them.
    pub fn recall(&mut self, files: &[&MainFile]) {
        for file in files {
            if self.scope.has_file(file)
                && !self.is_listed(file)
                && let Some(listed) = self.bench.session.jvm.home.store().get(&self.key_of(file))
            {
                self.add(file, listed);
            }
        }
    }

    pub fn is_listed(&self, file: &MainFile) -> bool {
        self.fates.contains_key(&file.name)
    }

    /// Whether it may have a mutant that more tests should meet.
    pub fn is_open(&self, file: &MainFile) -> bool {
        self.scope.has_file(file) && (!self.is_listed(file) || self.open(file).next().is_some())
    }

    pub fn open(&self, file: &MainFile) -> impl Iterator<Item = &Listed> {
        let is_open = |fate: &&Fate| match fate.outcome() {
            Some(outcome) => !(outcome.is_detected() && self.stops_at_first_kill()),
            None => false,
        };
        let fates = self.fates.get(&file.name).into_iter().flatten();
        fates.filter(is_open).map(|fate| &fate.listed)
    }

    /// Notes the mutants that were made of these files. Returns the id of each, by its number.
    pub fn list(
        &mut self,
        files: &[&MainFile],
        mutants: &Mutants,
    ) -> Result<HashMap<usize, String>> {
        let mut by_class = HashMap::<&str, Vec<usize>>::new();
        for (number, woven) in mutants.list.iter().enumerate() {
            let class = symbols::top_level(&woven.mutant.class);
            by_class.entry(class).or_default().push(number);
        }
        let mut ids = HashMap::new();
        for file in files {
            let classes = file.outline.classes.iter();
            let numbers = classes.filter_map(|it| by_class.get(it.as_str())).flatten();
            let woven = numbers.clone().map(|&number| &mutants.list[number]);
            let listed = Listed::all(woven, &file.outline, file.source.text());
            ids.extend(numbers.copied().zip(listed.iter().map(|it| it.id.clone())));
            if !self.is_listed(file) {
                self.bench
                    .session
                    .jvm
                    .home
                    .store()
                    .put(&self.key_of(file), &listed)?;
                self.add(file, listed);
            }
        }
        Ok(ids)
    }

    pub fn add_test(&mut self, test: &str, place: TestPlace) {
        self.mutated.tests.insert(test.to_owned(), place);
    }

    pub fn add_turns<'m>(&mut self, file: &MainFile, turns_of: impl Fn(&Listed) -> Vec<Turn<'m>>) {
        let stops_at_first_kill = self.stops_at_first_kill();
        let index = |test: &str| self.mutated.tests.get_index_of(test);
        for fate in self.fates.get_mut(&file.name).into_iter().flatten() {
            if fate
                .outcome()
                .is_none_or(|it| it.is_detected() && stops_at_first_kill)
            {
                continue;
            }
            for turn in turns_of(&fate.listed) {
                fate.reaching
                    .extend(turn.reaching.into_iter().filter_map(index));
                let outcomes = turn.outcomes.into_iter().flatten();
                fate.outcomes
                    .extend(outcomes.filter_map(|(test, it)| Some((index(test)?, it))));
            }
        }
    }

    /// No test has seen the files whose mutants are still unknown.
    pub fn finish(mut self, main: &[MainCode]) -> Result<Mutated> {
        for code in main {
            self.list_the_rest(code)?;
            for file in &code.files {
                let mutants = self.fates.remove(&file.name).unwrap_or_default();
                self.mutated
                    .files
                    .extend((!mutants.is_empty()).then(|| MutatedFile {
                        path: file.path.clone(),
                        package: file.source.package().to_owned(),
                        text: file.source.text().to_owned(),
                        mutants,
                    }));
            }
        }
        Ok(self.mutated)
    }

    /// Makes the mutants of the wanted files that have none yet.
    pub fn list_the_rest(&mut self, code: &MainCode) -> Result<()> {
        let mut files = Vec::from_iter(&code.files);
        self.recall(&files);
        files.retain(|file| self.scope.has_file(file) && !self.is_listed(file));
        if files.is_empty() {
            return Ok(());
        }
        let classes = classes_of(&files);
        let target = self.bench.class_path_of(code.module)?.find(&classes[0])?;
        let target = target.context("a compiled class is not on its module's class path")?;
        let jvm = self.bench.session.jvm.fitting(target.release)?;
        let mutants = jvm.mutate(&target, &classes, Weaving::default())?;
        self.list(&files, &mutants).map(drop)
    }

    fn add(&mut self, file: &MainFile, listed: Vec<Listed>) {
        let wanted = listed
            .into_iter()
            .filter(|it| self.scope.has_mutant(file, it));
        let fates = wanted.map(|listed| Fate {
            set_aside: self.scope.set_aside.get(&listed.id).cloned(),
            listed,
            reaching: Vec::new(),
            outcomes: Vec::new(),
        });
        let mut fates: Vec<_> = fates.collect();
        fates.sort_by_key(|fate| fate.listed.mutant.line);
        self.fates.insert(file.name.clone(), fates);
    }

    fn key_of(&self, file: &MainFile) -> Key {
        let tools = (
            &self.bench.session.jvm.bounds.mutators,
            pins::PIT.file,
            harness::Code,
        );
        let input = json!([file.outline.text, file.outline.compiled, tools]);
        Key::of_step("listed-mutants", mutation::VERSION, &input)
    }
}

pub fn classes_of(files: &[&MainFile]) -> Vec<String> {
    files
        .iter()
        .flat_map(|file| file.outline.classes.clone())
        .collect()
}
