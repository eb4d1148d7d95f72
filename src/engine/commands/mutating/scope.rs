//! Which mutants and which tests of a project the user asks for.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use glob::Pattern;

use super::{main_code::MainFile, set_aside::SetAside};
use crate::{
    analysis::mutation::Listed,
    base::{diff, store::files, text::Encoding},
    java,
    services::work_tree::Changes,
    subjects::build::test_code::SourceFile,
};

pub struct Scope {
    /// By the name of each wanted file: its wanted lines, or `None` for all.
    files: HashMap<String, Option<BTreeSet<u64>>>,
    /// `None` for all.
    tests: Option<BTreeSet<PathBuf>>,
    pub set_aside: SetAside,
}

/// A path, or a pattern for the names of classes.
enum Choice {
    Path(PathBuf),
    Classes(Pattern),
}

impl Scope {
    /// A choice that fits any main file narrows the mutants, and any other narrows the tests.
    pub fn new(
        choices: &[String],
        main: &[&MainFile],
        tests: &[&SourceFile],
        set_aside: SetAside,
    ) -> Result<Self> {
        let mut chosen_main = None::<Vec<&MainFile>>;
        let mut chosen_tests = None::<BTreeSet<PathBuf>>;
        for written in choices {
            let choice = Choice::read(written)?;
            let fits = |file: &&&MainFile| choice.fits(&file.path, &file.outline.classes);
            let own_main: Vec<_> = main.iter().filter(fits).collect();
            let fits =
                |file: &&&SourceFile| choice.fits(&file.path, std::slice::from_ref(&file.class));
            let own_tests: Vec<_> = tests.iter().filter(fits).collect();
            if !own_main.is_empty() {
                chosen_main.get_or_insert_default().extend(own_main);
            } else if !own_tests.is_empty() {
                let paths = own_tests.iter().map(|file| file.path.clone());
                chosen_tests.get_or_insert_default().extend(paths);
            } else {
                bail!(
                    "{written} names no class and no test of the project\n\
                     hint: give a file or folder, a package, a class, or a pattern such as '*Parser'"
                );
            }
        }
        let wanted = chosen_main.as_deref().unwrap_or(main).iter();
        Ok(Self {
            files: wanted.map(|file| (file.name.clone(), None)).collect(),
            tests: chosen_tests,
            set_aside,
        })
    }

    pub fn keep_changed_lines(&mut self, main: &[&MainFile], changes: &Changes) -> Result<()> {
        for file in main {
            let mut lines = BTreeSet::new();
            if changes.files.contains_key(&file.path) {
                // Only lines that are the same count, so any encoding that extends ASCII will do.
                let read = |path: &Path| Encoding::latin_1().read(path, java::MAX_BYTES);
                let earlier = changes.earlier_version(&file.path).map(read).transpose()?;
                lines = diff::new_lines(&earlier.unwrap_or_default(), &read(&file.path)?);
            }
            if lines.is_empty() {
                self.files.remove(&file.name);
            } else if let Some(wanted) = self.files.get_mut(&file.name) {
                *wanted = Some(lines);
            }
        }
        Ok(())
    }

    pub fn has_file(&self, file: &MainFile) -> bool {
        self.files.contains_key(&file.name)
    }

    pub fn has_mutant(&self, file: &MainFile, listed: &Listed) -> bool {
        let has_line = |lines: &BTreeSet<u64>| lines.contains(&listed.mutant.line);
        let wanted = self.files.get(&file.name);
        wanted.is_some_and(|lines| lines.as_ref().is_none_or(has_line))
    }

    pub fn has_test(&self, file: &SourceFile) -> bool {
        self.tests.as_ref().is_none_or(|it| it.contains(&file.path))
    }
}

impl Choice {
    fn read(written: &str) -> Result<Self> {
        let path = Path::new(written);
        // A package such as `shop` may have a namesake among the current folder's entries.
        if path.exists() {
            return Ok(Self::Path(files::resolved(path)?));
        }
        if written.contains('/') || written.ends_with(".java") {
            crate::engine::named_files::require_existing(path)?;
        }
        Ok(Self::Classes(Pattern::new(&written.replace("**", "*"))?))
    }

    /// A pattern fits a class's full name, its simple name, or a package that it lies in or below.
    fn fits(&self, path: &Path, classes: &[String]) -> bool {
        match self {
            Self::Path(chosen) => path.starts_with(chosen),
            Self::Classes(pattern) => classes.iter().any(|class| {
                let packages = class.match_indices('.').map(|(dot, _)| &class[..dot]);
                let mut names =
                    packages.chain([class.as_str(), java::symbols::split_name(class).1]);
                names.any(|name| pattern.matches(name))
            }),
        }
    }
}
