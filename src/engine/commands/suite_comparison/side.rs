//! One version of a suite as the command line names it: a file, or a folder of test classes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    analysis::verify::Verification,
    base::{store::files, text::Encoding},
    engine::commands::bench::{Bench, Prepared},
    java::{self, Source, Suite, foreign},
    services::jvm::check::Target,
    subjects::test_tree::{TestTree, is_test_class},
};

pub struct Side {
    path: PathBuf,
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
    pub fn read(
        path: &Path,
        original: Option<&Path>,
        encoding: &Encoding,
    ) -> Result<Result<Self, String>> {
        let is_folder = path.is_dir();
        let paths = if is_folder {
            let mut paths = files::list_java(path)?;
            paths.retain(|file| java::declares_a_class(file));
            paths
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
            match Source::parse_valid(encoding.read(&file, java::MAX_BYTES)?) {
                Ok(source) => files.push((file, source)),
                Err(why) if is_folder || original.is_none() => {
                    return Ok(Err(format!("{}: {why}", file.display())));
                }
                Err(why) => return Ok(Err(why.to_string())),
            }
        }
        let fallback = original.filter(|it| it.is_file() && !is_folder);
        let tree = if is_folder {
            TestTree::of_folder(path, &files, encoding)?
        } else {
            TestTree::around(
                &Vec::from_iter([path].into_iter().chain(fallback)),
                &files[0].1,
                encoding,
            )?
        };
        Ok(Ok(Self {
            path: path.to_owned(),
            files,
            tree,
            is_folder,
            fallback: fallback.map(Path::to_owned),
        }))
    }

    /// As a build compiles it: also the classes that only a resource names.
    pub fn with_all_files(mut self) -> Self {
        self.tree.takes_all = true;
        self
    }

    pub fn test_files(&self) -> Vec<TestFile<'_>> {
        let all = self
            .files
            .iter()
            .map(|(path, source)| TestFile { path, source });
        let sources = || self.files.iter().map(|(_, source)| source);
        all.filter(|file| !self.is_folder || is_test_class(file.source, sources()))
            .collect()
    }

    /// An unknown verdict for each file of tests in another language that the candidate changes.
    pub fn other_languages_changed_in(
        &self,
        candidate: &Self,
    ) -> Result<Vec<(String, Verification)>> {
        let mut verdicts = Vec::new();
        for file in if self.is_folder {
            files::list(&self.path)?
        } else {
            Vec::new()
        } {
            let name = file.strip_prefix(&self.path)?;
            if let Some(refusal) = foreign::why_it_cannot_run(&file)
                && std::fs::read(candidate.path.join(name)).ok() != Some(std::fs::read(&file)?)
            {
                verdicts.push((name.display().to_string(), Verification::unknown(refusal)));
            }
        }
        Ok(verdicts)
    }

    /// The class that a file tests. In a folder or a project, a test that is named after no class is
    /// taken to test the one that it calls most, if there is any.
    pub fn target(&self, file: TestFile, bench: &Bench) -> Result<Option<Target>> {
        let suite = Suite::of(file.source);
        if !self.is_folder && bench.modules.is_some() {
            return bench.likely_target(&suite, file.path).map(Some);
        }
        match bench.target(&suite, file.path) {
            Err(_) if self.is_folder && !bench.has_class() => bench.most_called(&suite, file.path),
            found => found.map(Some),
        }
    }

    /// The first of the `files` is the suite's main one.
    pub fn prepare(&self, files: &[TestFile], target: &Target, bench: &Bench) -> Result<Prepared> {
        let (main, more) = files.split_first().context("a suite has a file")?;
        let beside = Vec::from_iter([main.path].into_iter().chain(self.fallback.as_deref()));
        let more: Vec<_> = more.iter().map(|file| file.source).collect();
        bench.prepare_in(
            &self.tree,
            (&Suite::of(main.source), &more),
            &beside,
            target.clone(),
        )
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
