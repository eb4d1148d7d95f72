//! Which tests of a suite the files around it name, as a subclass or a JUnit 3 `suite()` does.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use rayon::prelude::*;
use regex::bytes::Regex;

use crate::java::Suite;

/// By the name of a suite's class: each other file that names it, and the numbered tests that file
/// names.
pub struct References(HashMap<String, Vec<(PathBuf, BTreeSet<String>)>>);

impl References {
    /// Looks through the Java files in the folders of these suites.
    pub fn around<'a>(suites: impl Iterator<Item = &'a Path>) -> Self {
        let suites: Vec<_> = suites.filter_map(|file| file.canonicalize().ok()).collect();
        let classes: HashSet<_> = suites
            .iter()
            .filter_map(|file| file.file_stem()?.to_str())
            .collect();
        let folders: BTreeSet<_> = suites.iter().filter_map(|file| file.parent()).collect();
        let entries = folders
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let files: Vec<_> = entries
            .filter(|file| file.extension().is_some_and(|ending| ending == "java"))
            .collect();
        let found: Vec<_> = files
            .par_iter()
            .map(|file| names_in(file, &classes))
            .collect();

        let mut references = HashMap::<_, Vec<_>>::new();
        for (file, (classes, tests)) in files.iter().zip(found) {
            for class in classes {
                references
                    .entry(class)
                    .or_default()
                    .push((file.clone(), tests.clone()));
            }
        }
        Self(references)
    }

    pub fn to(&self, suite: &Suite, file: &Path) -> BTreeSet<String> {
        let own = file.canonicalize().ok();
        let referring = suite
            .main_class()
            .and_then(|class| self.0.get(class.name()))
            .into_iter()
            .flatten();
        let others = referring.filter(|(other, _)| other.canonicalize().ok() != own);
        others
            .flat_map(|(_, tests)| tests.iter().cloned())
            .collect()
    }
}

/// Those of `classes` that a file names beside its own, and the numbered tests that it names if
/// there are any.
fn names_in(file: &Path, classes: &HashSet<&str>) -> (BTreeSet<String>, BTreeSet<String>) {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w*Test\w*").unwrap());
    static TEST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\btest\d+\b").unwrap());
    let bytes = fs::read(file).unwrap_or_default();
    let words = |pattern: &'static Regex| {
        pattern
            .find_iter(&bytes)
            .filter_map(|word| str::from_utf8(word.as_bytes()).ok())
    };
    let is_another =
        |class: &&str| classes.contains(class) && file.file_stem() != Some(class.as_ref());
    let named: BTreeSet<_> = words(&CLASS).filter(is_another).map(String::from).collect();
    let tests = if named.is_empty() {
        BTreeSet::new()
    } else {
        words(&TEST).map(String::from).collect()
    };
    (named, tests)
}
