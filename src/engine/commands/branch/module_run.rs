//! Chooses the test classes of one module that a branch can have weakened, and has them verified.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use memchr::memmem;
use rayon::prelude::*;

use super::{
    affected,
    comparison::Comparison,
    grouping,
    switched_off::{self, Plans},
};
use crate::{
    analysis::verify::Verification,
    base::terminal,
    engine::commands::{
        bench::Bench,
        tally::{Part, Tally},
    },
    java::{Suite, symbols::Container},
    services::work_tree::Changes,
    subjects::build::{
        Module, plan,
        test_code::{SourceFile, Version},
    },
};

pub struct ModuleRun<'a> {
    bench: &'a Bench,
    changes: &'a Changes,
    module: &'a Module,
    /// With the settings that it had.
    earlier_module: &'a Module,
    pub old: Version,
    pub new: Version,
    affected: BTreeSet<String>,
}

/// The two versions of some test classes that are verified together.
struct Group<'a> {
    classes: BTreeSet<&'a str>,
    old: Vec<&'a SourceFile>,
    new: Vec<&'a SourceFile>,
}

impl<'a> ModuleRun<'a> {
    /// `None` if the module's settings, and the test code and data that it uses, are as they were.
    pub fn of(
        bench: &'a Bench,
        changes: &'a Changes,
        module: &'a Module,
        earlier_module: Option<&'a Module>,
    ) -> Result<Option<Self>> {
        let modules = bench.modules.as_ref().context("there is no project")?;
        let owners = modules.helping(module);
        let is_used = |path: &Path| owners.iter().any(|owner| owner.holds_test_file(path));
        if earlier_module.is_none() && !changes.files.keys().any(|path| is_used(path)) {
            return Ok(None);
        }
        let earlier_module = earlier_module.unwrap_or(module);
        let earlier_owners = [&[earlier_module], &owners[1..]].concat();
        let old = Version::read(&earlier_owners, Some(changes), &bench.encoding)?;
        let new = Version::read(&owners, None, &bench.encoding)?;
        Ok(Some(Self {
            affected: affected::classes(&old, &new, changes, &owners)?,
            bench,
            changes,
            module,
            earlier_module,
            old,
            new,
        }))
    }

    /// Takes over the earlier version of a test class that has moved here from elsewhere.
    pub fn adopt(&mut self, mut file: SourceFile) {
        file.is_own = true;
        file.is_test_class = true;
        self.affected.insert(file.class.clone());
        self.old.files.push(file);
    }

    /// Says what is to be done, before any module starts.
    pub fn announce(&self, tally: &Tally) {
        self.groups()
            .iter()
            .for_each(|group| tally.expect(group.name()));
        for file in self.new.files.iter().filter(|file| file.is_test_class) {
            tally.place(self.changes.shown(&file.path), &file.source);
        }
    }

    pub fn verify(&self, tally: &Tally) -> Result<()> {
        let plans = self.plans();
        tally.add(plans.verdicts(|class| !self.affected.contains(class)));
        let settings =
            switched_off::unknown_settings(&self.earlier_module.runners, &self.module.runners);
        tally.add(settings.map(|it| ("the build".to_owned(), it)));
        tally.add(self.unrecognised_tests());
        let groups = self.groups();
        if groups.is_empty() {
            return Ok(());
        }
        let comparison = Comparison::new(
            self.bench,
            self.changes,
            self.module,
            (&self.old, &self.new),
        )?;
        let counter = terminal::counter("verifying test classes", groups.len());
        groups.par_iter().try_for_each(|group| {
            let name = group.name().to_owned();
            let parts = comparison.verify(&group.old, &group.new, &plans.left_out(&group.classes));
            for verification in parts.context(name.clone())? {
                tally.finish(name.clone(), verification);
            }
            counter.inc(1);
            Ok(())
        })
    }

    fn groups(&self) -> Vec<Group<'_>> {
        let is_affected =
            |file: &&SourceFile| file.is_test_class && self.affected.contains(&file.class);
        let old: Vec<_> = self.old.files.iter().filter(is_affected).collect();
        let new: Vec<_> = self.new.files.iter().filter(is_affected).collect();
        let mut groups = Vec::new();
        for classes in grouping::groups(&old, &new) {
            let is_in_it = |file: &&SourceFile| classes.contains(file.class.as_str());
            groups.push(Group {
                old: old.iter().copied().filter(is_in_it).collect(),
                new: new.iter().copied().filter(is_in_it).collect(),
                classes,
            });
        }
        groups
    }

    fn plans(&self) -> Plans {
        let libraries = RefCell::new(Libraries::open(&self.module.test_class_path));
        let may_select = |annotation: &str| libraries.borrow_mut().may_select(annotation);
        Plans {
            old: plan::of(&self.old, &self.earlier_module.runners, &may_select),
            new: plan::of(&self.new, &self.module.runners, &may_select),
        }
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

impl Group<'_> {
    fn name(&self) -> &str {
        let mut files = self.old.iter().chain(&self.new);
        &files.next().expect("a group has a file").class
    }
}

/// The annotations on a class path.
struct Libraries {
    entries: Vec<Container>,
    known: HashMap<String, bool>,
}

impl Libraries {
    fn open(class_path: &[PathBuf]) -> Self {
        Self {
            entries: class_path
                .iter()
                .filter_map(|it| Container::open(it).ok())
                .collect(),
            known: HashMap::new(),
        }
    }

    /// Whether it is itself marked with a tag or a condition.
    fn may_select(&mut self, annotation: &str) -> bool {
        let signs = [
            "api/Tag;",
            "api/Tags;",
            "api/Disabled;",
            "jupiter/api/condition/",
            "Condition;",
        ];
        *self.known.entry(annotation.to_owned()).or_insert_with(|| {
            let mut files = self
                .entries
                .iter_mut()
                .filter_map(|it| it.class(annotation).ok()?);
            files.next().is_some_and(|file| {
                signs
                    .iter()
                    .any(|sign| memmem::find(&file.bytes, sign.as_bytes()).is_some())
            })
        })
    }
}
