//! One version of a suite as the command line names it: a file, or a folder of test classes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    base::store::files,
    cli::{
        batch,
        subject::{self, Bench, Prepared, TestTree},
    },
    java::{Node, Source, Suite},
    services::jvm::{check::Target, evosuite::stand_in_scaffolding},
};

pub struct Side {
    files: Vec<(PathBuf, Source)>,
    tree: TestTree,
    is_folder: bool,
    /// The file around which is found what this one lacks.
    fallback: Option<PathBuf>,
}

/// A file of a [`Side`] whose tests run.
#[derive(Clone, Copy)]
pub struct TestFile<'a> {
    pub path: &'a Path,
    pub source: &'a Source,
}

impl Side {
    /// The inner error says which file does not parse. A candidate that is one file may lean on
    /// the files around its `original`.
    pub fn read(path: &Path, original: Option<&Path>) -> Result<Result<Self, String>> {
        let is_folder = path.is_dir();
        let paths = if is_folder {
            files::list_java(path)?
        } else {
            vec![path.to_owned()]
        };
        ensure!(
            !paths.is_empty(),
            "there is no Java file under {}\nhint: name a suite's file, or the folder of its files",
            path.display()
        );
        let mut files = Vec::new();
        for file in paths {
            match Source::parse_valid(batch::read(&file)?) {
                Ok(source) => files.push((file, source)),
                Err(why) if is_folder || original.is_none() => {
                    return Ok(Err(format!("{}: {why}", file.display())));
                }
                Err(why) => return Ok(Err(why.to_string())),
            }
        }
        let fallback = original.filter(|it| it.is_file() && !is_folder);
        let tree = match is_folder {
            true => TestTree::of_folder(path, &files)?,
            false => TestTree::around(
                &Vec::from_iter([path].into_iter().chain(fallback)),
                &files[0].1,
            )?,
        };
        Ok(Ok(Self {
            files,
            tree,
            is_folder,
            fallback: fallback.map(Path::to_owned),
        }))
    }

    pub fn test_files(&self) -> Vec<TestFile<'_>> {
        let all = self
            .files
            .iter()
            .map(|(path, source)| TestFile { path, source });
        all.filter(|file| !self.is_folder || self.has_tests(file.source))
            .collect()
    }

    /// Whether it is a class with tests of its own, or one that is made to inherit some.
    fn has_tests(&self, source: &Source) -> bool {
        let suite = Suite::of(source);
        let is_named_as_a_test = suite.subject_names().next().is_some();
        let supertypes = suite
            .main_class()
            .into_iter()
            .flat_map(|class| ["superclass", "interfaces"].map(|part| class.field(part)))
            .flatten();
        let supertypes: Vec<_> = supertypes.flat_map(Node::tokens).map(Node::text).collect();
        let is_a_base_with_tests = |(_, other): &(PathBuf, Source)| {
            other
                .types()
                .any(|class| supertypes.contains(&class.name()))
                && !Suite::of(other).tests.is_empty()
        };
        !suite.test_classes().is_empty()
            && (!suite.tests.is_empty()
                || is_named_as_a_test
                || self.files.iter().any(is_a_base_with_tests))
    }

    /// The class that a file tests. In a folder, a test that is named after no class is taken to
    /// test the one that it calls most, if there is any.
    pub fn target(&self, file: TestFile, bench: &Bench) -> Result<Option<Target>> {
        let suite = Suite::of(file.source);
        let scaffolding = subject::scaffolding(&suite, &[file.path])?;
        match bench.target(&suite, scaffolding.as_ref()) {
            Err(_) if self.is_folder && !bench.has_class() => bench.most_named(&suite),
            found => found.map(Some),
        }
    }

    /// The first of the `files` is the suite's main one.
    pub fn prepare(&self, files: &[TestFile], target: &Target) -> Result<Prepared> {
        let (main, more) = files.split_first().context("a suite has a file")?;
        let suite = Suite::of(main.source);
        let beside = Vec::from_iter([main.path].into_iter().chain(self.fallback.as_deref()));
        let more: Vec<_> = more.iter().map(|file| file.source).collect();
        Ok(Prepared {
            scaffolding: subject::scaffolding(&suite, &beside)?
                .or_else(|| stand_in_scaffolding(&suite, &target.class)),
            companions: self.tree.companions(&suite, &more, target)?,
            target: target.clone(),
        })
    }
}

impl TestFile<'_> {
    pub fn class(self) -> String {
        let class = Suite::of(self.source).main_class();
        class
            .map(|class| self.source.binary_name(class))
            .unwrap_or_default()
    }
}
