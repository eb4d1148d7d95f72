//! Mutation testing of a Maven or Gradle project: module after module, each with its own tests on the
//! main code that those can see.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, ensure};

use super::{
    batch::{Batch, Kind},
    ledger::Ledger,
    main_code::{MainCode, MainFile},
    new_tests,
    scope::Scope,
    set_aside,
};
use crate::{
    analysis::mutation::Mutated,
    base::terminal,
    engine::commands::bench::Bench,
    java::{Suite, foreign},
    services::work_tree::{Changes, current_files},
    subjects::build::{
        Module, Modules, Selection,
        plan::{self, Plan},
        test_code::{SourceFile, Version},
    },
};

pub struct Wanted<'a> {
    /// Paths and patterns.
    pub choices: &'a [String],
    pub since: Option<&'a Changes>,
    pub stops_at_first_kill: bool,
}

/// One module's tests.
pub struct TestCode<'a> {
    pub module: &'a Module,
    pub version: Version,
    pub plan: Plan,
}

pub fn mutate(bench: &Bench, root: &Path, wanted: &Wanted) -> Result<Mutated> {
    let modules = bench.modules.as_ref().context("there is no project")?;
    let with_main_code = modules.under(root)?.into_iter();
    let main: Vec<_> = with_main_code
        .map(|it| MainCode::read(it, root))
        .collect::<Result<_>>()?;
    let test_code = modules.in_order_of_use().into_iter();
    let test_code: Vec<_> = test_code
        .map(|it| TestCode::read(modules, it))
        .collect::<Result<_>>()?;

    let main_files: Vec<&MainFile> = main.iter().flat_map(|it| &it.files).collect();
    let test_files: Vec<_> = test_code.iter().flat_map(TestCode::classes).collect();
    let set_aside = set_aside::read(root, &bench.encoding)?;
    let mut scope = Scope::new(wanted.choices, &main_files, &test_files, set_aside)?;
    if let Some(changes) = wanted.since {
        scope.keep_changed_lines(&main_files, changes)?;
    }

    let mut ledger = Ledger::new(bench, root, &scope, wanted.stops_at_first_kill);
    for tests in &test_code {
        let seen = modules.seen_by(tests.module);
        let is_seen = |code: &&MainCode| seen.iter().any(|it| it.folder == code.module.folder);
        let seen: Vec<_> = main.iter().filter(is_seen).collect();
        let classes = tests.runnable(&scope, &mut ledger.mutated.left_out)?;
        for kind in Kind::ALL {
            let of_kind = classes.iter().copied();
            let of_kind: Vec<_> = of_kind
                .filter(|it| Kind::of(it, &tests.version) == kind)
                .collect();
            if !of_kind.is_empty() {
                Batch::new(bench, root, tests, (kind, of_kind), &seen).run(&mut ledger)?;
            }
        }
    }
    let mut mutated = ledger.finish(&main)?;
    ensure!(
        !mutated.tests.is_empty() || mutated.left_out.is_empty() || mutated.tally().total() == 0,
        "no test can take part, so there is no score. {} {}\nhint: run the project's own tests first; give tests their files with --readable",
        mutated.left_out[0].0,
        mutated.left_out[0].1
    );
    match wanted.since {
        Some(changes) => mutated.idle = new_tests::idle(bench, &test_code, changes, &mutated)?,
        None if wanted.choices.is_empty() => warn_of_unused_ids(&scope, &mutated),
        None => {}
    }
    Ok(mutated)
}

fn warn_of_unused_ids(scope: &Scope, mutated: &Mutated) {
    let used: BTreeSet<_> = mutated.all().map(|(_, fate)| &fate.listed.id).collect();
    let unused = scope.set_aside.keys().filter(|id| !used.contains(id));
    let unused: Vec<_> = unused.map(String::as_str).collect();
    if !unused.is_empty() {
        let file = set_aside::FILE;
        terminal::warn(format!(
            "{file} names mutants that no longer exist: {}",
            unused.join(", ")
        ));
    }
}

impl<'a> TestCode<'a> {
    fn read(modules: &'a Modules, module: &'a Module) -> Result<Self> {
        let version = Version::read(&modules.helping(module), None, &module.encoding)?;
        Ok(Self {
            plan: plan::of(&version, &module.runners, &|_| false),
            module,
            version,
        })
    }

    pub fn classes(&self) -> impl Iterator<Item = &SourceFile> {
        self.version.files.iter().filter(|file| file.is_test_class)
    }

    /// A test of which nothing is known, such as one that a library's class declares, is taken to run.
    pub fn is_run_by_the_build(&self, test: &str) -> bool {
        let selection = self.plan.get(test).map(|it| &it.selection);
        !matches!(
            selection,
            Some(Selection::Never(_) | Selection::OnRequest(_))
        )
    }

    /// The wanted classes that the build runs. Those that suitelab cannot run are `left_out`.
    fn runnable(
        &self,
        scope: &Scope,
        left_out: &mut Vec<(String, String)>,
    ) -> Result<Vec<&SourceFile>> {
        let mut runnable = Vec::new();
        for file in self.classes().filter(|file| scope.has_test(file)) {
            let tests = self.plan.range(file.class.clone()..).map(|(test, _)| test);
            let tests = tests.take_while(|test| test.starts_with(&file.class));
            let tests: Vec<_> = tests
                .filter(|it| crate::services::jvm::runner::is_within(it, &file.class))
                .collect();
            let suite = Suite::of(&file.source);
            if let Some(refusal) = suite.why_it_cannot_run() {
                left_out.push((file.class.clone(), refusal));
            } else if tests.is_empty() || tests.iter().any(|test| self.is_run_by_the_build(test)) {
                runnable.push(file);
            }
        }
        for (path, _) in current_files(&self.module.folder.join("src"))? {
            if self.module.holds_test_file(&path) {
                let name = path.file_name().unwrap_or_default().display().to_string();
                left_out.extend(foreign::why_it_cannot_run(&path).map(|why| (name, why)));
            }
        }
        Ok(runnable)
    }
}
