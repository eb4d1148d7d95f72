//! Verifies the affected test classes of one module, old against new, on today's main code.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use anyhow::{Context, Result};
use rayon::prelude::*;
use tempfile::TempDir;

use super::{
    affected, grouping,
    outdated::EarlierMainCode,
    version::{SourceFile, Version, is_java},
};
use crate::{
    analysis::verify::{self, Unchecked, Verification},
    base::{store::files, terminal},
    engine::{
        bench::{Bench, Prepared},
        suite_comparison::Places,
    },
    java::{Source, Suite},
    services::{
        jvm::{check::Target, evosuite::stand_in_scaffolding, working_folder::WorkingFolder},
        work_tree::Changes,
    },
    subjects::build::{Module, Modules},
};

/// A verdict, with the name of the class or file that it is about.
pub type Part = (String, Verification);

pub struct ModuleRun<'a> {
    bench: &'a Bench,
    changes: &'a Changes,
    modules: &'a Modules,
    module: &'a Module,
    pub old: Version,
    pub new: Version,
    affected: BTreeSet<String>,
}

/// What the earlier tests get that today's do not.
struct Earlier {
    main_code: Option<EarlierMainCode>,
    working_folder: Option<(Arc<WorkingFolder>, TempDir)>,
}

impl<'a> ModuleRun<'a> {
    /// `None` if no test code or test data that the module uses has changed.
    pub fn of(bench: &'a Bench, changes: &'a Changes, module: &'a Module) -> Result<Option<Self>> {
        let modules = bench.modules.as_ref().context("there is no project")?;
        let owners = modules.helping(module);
        let is_used = |path: &Path| owners.iter().any(|owner| owner.holds_test_file(path));
        if !changes.files.keys().any(|path| is_used(path)) {
            return Ok(None);
        }
        let old = Version::read(modules, module, Some(changes), &bench.encoding)?;
        let new = Version::read(modules, module, None, &bench.encoding)?;
        Ok(Some(Self {
            affected: affected::classes(&old, &new, changes, &owners),
            bench,
            changes,
            modules,
            module,
            old,
            new,
        }))
    }

    /// Takes over the earlier version of a test class that has moved here from elsewhere.
    pub fn adopt(&mut self, mut file: SourceFile) {
        file.is_test_class = true;
        self.affected.insert(file.class.clone());
        self.old.files.push(file);
    }

    pub fn verify(&self, places: &mut Places) -> Result<Vec<Part>> {
        let is_affected =
            |file: &&SourceFile| file.is_test_class && self.affected.contains(&file.class);
        let old: Vec<_> = self.old.files.iter().filter(is_affected).collect();
        let mut new: Vec<_> = self.new.files.iter().filter(is_affected).collect();
        new.iter()
            .for_each(|file| places.add(self.changes.shown(&file.path), &file.source));
        new.retain(|file| !self.has_stopped_running(file, &old));
        let mut parts = self.unrecognised_tests();
        if old.is_empty() && new.is_empty() {
            return Ok(parts);
        }
        self.modules.require_built(self.module)?;
        let earlier = Earlier {
            main_code: EarlierMainCode::compile(
                &self.bench.session.jvm,
                self.changes,
                (&self.modules.seen_by(self.module), &self.bench.encoding),
            )?,
            working_folder: self.earlier_working_folder()?,
        };
        let groups = grouping::groups(&old, &new);
        let counter = terminal::counter("verifying test classes", groups.len());
        let verify = |classes: &BTreeSet<&str>| {
            let mut old = old.clone();
            let mut new = new.clone();
            old.retain(|file| classes.contains(file.class.as_str()));
            new.retain(|file| classes.contains(file.class.as_str()));
            let name = old
                .iter()
                .chain(&new)
                .next()
                .expect("a group has a file")
                .class
                .clone();
            let verification = self
                .verify_group(&old, new, &earlier)
                .context(name.clone())?;
            counter.inc(1);
            Ok((name, verification))
        };
        parts.extend(groups.par_iter().map(verify).collect::<Result<Vec<_>>>()?);
        Ok(parts)
    }

    /// A class can be renamed so that the build no longer runs it, which drops all its tests.
    fn has_stopped_running(&self, file: &SourceFile, old: &[&SourceFile]) -> bool {
        let is_in_a_suite = |other: &SourceFile| {
            other.class != file.class
                && self.module.runs(&other.class)
                && other.named_classes.contains(&file.class)
        };
        !self.module.runs(&file.class)
            && !old.iter().any(|before| before.class == file.class)
            && !self.new.files.iter().any(is_in_a_suite)
    }

    /// Changed classes that look like tests, and in which none is found: they may have an annotation
    /// of their own, or be for another framework.
    fn unrecognised_tests(&self) -> Vec<Part> {
        let is_unrecognised = |file: &&SourceFile| {
            let suite = Suite::of(&file.source);
            let is_used = |other: &SourceFile| {
                other.class != file.class && other.named_classes.contains(&file.class)
            };
            !file.is_test_class
                && self.module.holds_test_file(&file.path)
                && !self
                    .new
                    .file(&file.path)
                    .is_some_and(|now| now.reads_like(file))
                && suite.subject_names().next().is_some()
                && file
                    .source
                    .methods()
                    .any(|method| method.node.annotations().any(|it| it.name() != "Override"))
                && !self.old.files.iter().any(is_used)
        };
        let unknown = |file: &SourceFile| {
            let why = "it has changed, and has no test that suitelab can find".to_owned();
            (file.class.clone(), Verification::unknown(why))
        };
        self.old
            .files
            .iter()
            .filter(is_unrecognised)
            .map(unknown)
            .collect()
    }

    /// A copy of the module's folder with its test data as it was, if any has changed.
    fn earlier_working_folder(&self) -> Result<Option<(Arc<WorkingFolder>, TempDir)>> {
        let mut data: Vec<_> = self.changes.files.iter().collect();
        data.retain(|(path, earlier)| {
            earlier.is_some() && self.module.holds_test_file(path) && !is_java(path)
        });
        let any = self.bench.class_path_of(self.module)?.any_target()?;
        let of_the_module = any.and_then(|target| target.test_setup.working_folder);
        let Some(today) = of_the_module.or(self.bench.session.jvm.bounds.working_folder.clone())
        else {
            return Ok(None);
        };
        if data.is_empty() {
            return Ok(None);
        }
        let copy = self.bench.session.jvm.home.scratch()?;
        today.copy_to(copy.path())?;
        for (path, earlier) in data {
            if let (Ok(within), Some(content)) = (path.strip_prefix(today.root()), earlier) {
                files::write(&copy.path().join(within), std::fs::read(content)?)?;
            }
        }
        Ok(Some((
            Arc::new(WorkingFolder::of_project(copy.path())?),
            copy,
        )))
    }

    fn verify_group(
        &self,
        old: &[&SourceFile],
        mut new: Vec<&SourceFile>,
        earlier: &Earlier,
    ) -> Result<Verification> {
        let first = *old.iter().chain(&new).next().expect("a group has a file");
        let Some(target) = self.target(first)? else {
            return Ok(Verification::unknown(
                "its module has no main code to test".into(),
            ));
        };
        let mut old_target = target.clone();
        if let Some((folder, _)) = &earlier.working_folder {
            old_target.test_setup.working_folder = Some(folder.clone());
        }
        let (remains, outdated) = self.remains(old, &old_target, earlier)?;
        // Tests are named from the main file on, so both versions need the same one.
        new.sort_by_key(|file| file.class != first.class);
        let before: Vec<_> = remains.iter().collect();
        let after: Vec<_> = new.iter().map(|file| &file.source).collect();
        let before = self.prepare(&self.old, &before, old_target)?;
        let after = self.prepare(&self.new, &after, target)?;
        let verification = match (&before, &after) {
            (None, None) => Verification::of_nothing(),
            (None, Some((suite, prepared))) => {
                verify::verify_addition(&self.bench.examine(suite, prepared)?)?
            }
            (Some((suite, prepared)), None) => verify::verify_removal(
                &self.bench.examine(suite, prepared)?,
                "no class that the build runs has it",
            )?,
            (Some((old_suite, old_prepared)), Some((suite, prepared))) => verify::verify_changes(
                &self.bench.examine(old_suite, old_prepared)?,
                &self.bench.examine(suite, prepared)?,
            )?,
        };
        Ok(Verification {
            outdated,
            ..verification
        })
    }

    /// All the project's classes are under test. The one named here only decides how closely its
    /// values are looked at.
    fn target(&self, file: &SourceFile) -> Result<Option<Target>> {
        let class_path = self.bench.class_path_of(self.module)?;
        let suite = Suite::of(&file.source);
        let place = self
            .module
            .test_sources
            .first()
            .unwrap_or(&self.module.folder);
        let mut target = self.bench.target(&suite, place).ok();
        target.take_if(|it| !class_path.own_entries.contains(&it.container));
        if target.is_none() {
            target = self.bench.most_called(&suite, place)?;
        }
        if target.is_none() {
            target = class_path.any_target()?;
        }
        Ok(target.map(|target| Target {
            whole_project: class_path.own_entries.clone(),
            ..target
        }))
    }

    /// The earlier classes without their outdated tests, and those tests.
    fn remains(
        &self,
        old: &[&SourceFile],
        target: &Target,
        earlier: &Earlier,
    ) -> Result<(Vec<Source>, Vec<Unchecked>)> {
        let mut sources = Vec::new();
        let mut outdated = Vec::new();
        for file in old {
            let mut remains = None;
            if let Some(main_code) = &earlier.main_code
                && let Some((suite, prepared)) =
                    self.prepare(&self.old, &[&file.source], target.clone())?
            {
                remains = main_code.remains_of(&self.bench.examine(&suite, &prepared)?)?;
            }
            match remains {
                Some(remains) => {
                    sources.extend(remains.source);
                    outdated.extend(remains.outdated);
                }
                None => sources.push(Source::parse(file.source.text())?),
            }
        }
        Ok((sources, outdated))
    }

    /// `None` if there are no test classes.
    fn prepare<'s>(
        &self,
        version: &Version,
        classes: &[&'s Source],
        target: Target,
    ) -> Result<Option<(Suite<'s>, Prepared)>> {
        let Some((main, more)) = classes.split_first() else {
            return Ok(None);
        };
        let suite = Suite::of(main);
        let prepared = Prepared {
            scaffolding: version
                .scaffolding_of(&suite)
                .or_else(|| stand_in_scaffolding(&suite, &target.class)),
            companions: version.tree.companions(&suite, more, &target)?,
            target,
        };
        Ok(Some((suite, prepared)))
    }
}
