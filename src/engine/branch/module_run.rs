//! Chooses the test classes of one module that a branch can have weakened, and has them verified.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{
    affected,
    comparison::Comparison,
    grouping,
    version::{SourceFile, Version},
};
use crate::{
    analysis::verify::Verification,
    base::terminal,
    engine::{bench::Bench, suite_comparison::Places},
    java::Suite,
    services::work_tree::Changes,
    subjects::build::Module,
};

/// A verdict, with the name of the class or file that it is about.
pub type Part = (String, Verification);

pub struct ModuleRun<'a> {
    bench: &'a Bench,
    changes: &'a Changes,
    module: &'a Module,
    pub old: Version,
    pub new: Version,
    affected: BTreeSet<String>,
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
        let comparison = Comparison::new(
            self.bench,
            self.changes,
            self.module,
            (&self.old, &self.new),
        )?;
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
            let verification = comparison.verify(&old, new).context(name.clone())?;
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
}
