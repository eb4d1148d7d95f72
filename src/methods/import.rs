//! Suites that exist already: it finds the files of each class and repeat, and makes one suite of
//! them.
//! It never changes those files, or a test in them.

mod archive;
mod neighbours;
mod pattern;
pub mod repairs;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

pub use self::pattern::Wanted;
use self::{pattern::Pattern, repairs::Repairs};
use crate::{
    base::{
        failure::{Accident, Cause, Failure},
        row::Datum,
        store::files,
        text::Encoding,
        yaml::Document,
    },
    java::{self, Source, Suite, lexical, symbols},
    services::jvm::{
        check::{JavaFile, SuiteFiles, Target},
        generators::evosuite::stand_in_scaffolding,
    },
};

/// What a suite in a folder or an archive may be called, best first. `{}` is its class's simple name.
const USUAL_NAMES: [&str; 4] = [
    "{}_ESTest.java",
    "{}Test.java",
    "{}Tests.java",
    "Test{}.java",
];
const NOTES: [&str; 5] = ["README", "LICENSE", "LICENCE", "NOTICE", "CHANGELOG"];
const MOST_FILES: usize = 1000;

pub struct Importer {
    pattern: Pattern,
    place: String,
    encoding: Encoding,
    /// The Java files under each folder that has been searched.
    listings: Mutex<HashMap<PathBuf, Arc<Vec<PathBuf>>>>,
}

pub struct Imported {
    pub outcome: Result<SuiteFiles, Failure>,
    /// Where it came from and how it was repaired, as columns of its record.
    pub values: Vec<(&'static str, Datum)>,
}

impl Importer {
    pub fn new(pattern: &str, encoding: Option<&Encoding>, document: &Document) -> Result<Self> {
        Ok(Self {
            pattern: Pattern::new(pattern, document)?,
            place: document.place(pattern),
            encoding: encoding.cloned().unwrap_or_default(),
            listings: Mutex::default(),
        })
    }

    /// Otherwise its path names folders, in which suites are found by their names.
    pub fn names_files(&self) -> bool {
        self.pattern.names_files()
    }

    /// The files that the cell gets. It is an accident if they are those of several suites.
    pub fn paths(&self, wanted: &Wanted) -> Result<Vec<PathBuf>> {
        let matches = self.pattern.matches(wanted)?;
        let paths = if self.pattern.names_files() {
            without_notes(self.of_the_package(matches, wanted)?)
        } else {
            self.by_name(&matches, wanted)?
        };
        if let [first, .., last] = &paths[..]
            && (first.parent() != last.parent() || archive::is_archive(first))
        {
            let detail = format!(
                "both {} and {} are suites of {}; tell them apart in the path, as with {{repeat}}",
                self.shown(first),
                self.shown(last),
                wanted.class
            );
            bail!(Accident::new(Cause::AmbiguousSuite, detail));
        }
        anyhow::ensure!(
            paths.len() <= MOST_FILES,
            "{}: {} files match for {}, over the limit of {MOST_FILES}\nhint: add {{name}} to the pattern",
            self.place,
            paths.len(),
            wanted.class
        );
        Ok(paths)
    }

    pub fn import(&self, wanted: &Wanted, target: &Target) -> Result<Imported> {
        let paths = self.paths(wanted)?;
        if paths.is_empty() {
            return Ok(Imported {
                outcome: Err(Failure::new(Cause::MissingSuite, self.why_missing(wanted))),
                values: Vec::new(),
            });
        }
        let mut repairs = Repairs::default();
        let mut outcome = self.read_all(&paths, wanted, &mut repairs)?;
        if let Ok(files) = &mut outcome {
            self.add_helpers(files, &paths, target)?;
        }
        let names: Vec<_> = paths.iter().map(|path| self.shown(path)).collect();
        let mut values = vec![("imported_from", names.join(" ").into())];
        values.extend(repairs.values());
        Ok(Imported { outcome, values })
    }

    /// The files that look like suites, and that are not among those that cells have `taken`.
    pub fn left_over(&self, taken: &BTreeSet<PathBuf>) -> Result<Vec<String>> {
        let mut paths = self.pattern.matches_for_any_cell()?;
        if !self.pattern.names_files() {
            let listings = paths.iter().map(|folder| self.listing(folder));
            let listings = listings.collect::<Result<Vec<_>>>()?;
            paths = listings
                .iter()
                .flat_map(|listing| listing.to_vec())
                .collect();
        }
        let paths = without_notes(paths);
        // Other repeats may leave thousands of files, which are not worth parsing for a warning.
        let has_tests = |file: JavaFile| file.text.contains("@Test") || file.may_have_tests();
        let is_suite = |path: &PathBuf| !is_java(path) || self.read(path).is_ok_and(has_tests);
        let left = paths
            .into_par_iter()
            .filter(|path| !taken.contains(path) && is_suite(path));
        Ok(left.map(|path| self.shown(&path)).collect())
    }

    /// `None` unless it is a Java file that can be read.
    pub fn text_of(&self, path: &Path) -> Option<String> {
        let file = is_java(path).then(|| self.read(path).ok())??;
        Some(file.text)
    }

    /// Without the folders that all matches share, which may be those of one machine.
    pub fn shown(&self, path: &Path) -> String {
        let within = path
            .strip_prefix(self.pattern.fixed_folder())
            .unwrap_or(path);
        within.display().to_string()
    }

    fn add_helpers(
        &self,
        files: &mut SuiteFiles,
        paths: &[PathBuf],
        target: &Target,
    ) -> Result<()> {
        let file_name = |file: &JavaFile| file.name.rsplit('/').next().map(String::from);
        for path in paths.iter().filter(|path| is_java(path)) {
            for helper in neighbours::helpers_of(path, &self.read(path)?, target, &self.encoding)? {
                if !files
                    .all()
                    .any(|known| file_name(known) == file_name(&helper))
                {
                    files.companions.helpers.push(helper);
                }
            }
        }
        Ok(())
    }

    fn why_missing(&self, wanted: &Wanted) -> String {
        if self.pattern.names_files() {
            return format!("no file matches {}", self.pattern.varying_part(wanted));
        }
        let package = symbols::split_name(wanted.class).0;
        format!(
            "the folder has no {} in package `{package}`",
            names_for(wanted).join(" or ")
        )
    }

    /// The Java files under these folders that have the first of the usual names that any has.
    fn by_name(&self, folders: &[PathBuf], wanted: &Wanted) -> Result<Vec<PathBuf>> {
        let listings = folders.iter().map(|folder| self.listing(folder));
        let listings = listings.collect::<Result<Vec<_>>>()?;
        for name in names_for(wanted) {
            let all = listings.iter().flat_map(|listing| listing.iter());
            let named = all.filter(|path| path.ends_with(&name)).cloned().collect();
            let mut found = self.of_the_package(named, wanted)?;
            found.retain(|path| {
                self.package_of(path)
                    .is_ok_and(|own| fits(own.as_deref(), wanted))
            });
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// Of namesakes in several folders, those that declare the class's package, or else none. A
    /// broken suite may have lost its package line, and is still an attempt.
    fn of_the_package(&self, mut paths: Vec<PathBuf>, wanted: &Wanted) -> Result<Vec<PathBuf>> {
        paths.retain(|path| {
            path.is_file() && !path.to_string_lossy().ends_with("_scaffolding.java")
        });
        let package = symbols::split_name(wanted.class).0;
        let mut own_folders = BTreeSet::new();
        let mut unclear_folders = BTreeSet::new();
        for path in &paths {
            match self.package_of(path)? {
                Some(declared) if declared == package => own_folders.insert(path.parent()),
                None => unclear_folders.insert(path.parent()),
                Some(_) => false,
            };
        }
        let folders = if own_folders.is_empty() {
            unclear_folders
        } else {
            own_folders
        };
        let is_kept = |path: &&PathBuf| folders.is_empty() || folders.contains(&path.parent());
        Ok(paths.iter().filter(is_kept).cloned().collect())
    }

    /// `None` for a file that declares none, a model's answer and an archive.
    fn package_of(&self, path: &Path) -> Result<Option<String>> {
        if !is_java(path) {
            return Ok(None);
        }
        // A package is declared first, and the rest may be thousands of lines.
        let mut head = self.read(path)?.text;
        head.truncate(lexical::find_in_code(&head, ";").map_or(0, |at| at + 1));
        let source = Source::parse(head).ok();
        let package = source.map(|source| source.package().to_owned());
        Ok(package.filter(|package| !package.is_empty()))
    }

    fn read_all(
        &self,
        paths: &[PathBuf],
        wanted: &Wanted,
        repairs: &mut Repairs,
    ) -> Result<Result<SuiteFiles, Failure>> {
        let mut found = Vec::new();
        for path in paths {
            if archive::is_archive(path) {
                let entries =
                    archive::java_files(path, &self.encoding).context(self.place.clone())?;
                found.extend(neighbours::suite_among(entries, wanted));
            } else if is_java(path) {
                let beside = PathBuf::from(format!(
                    "{}_scaffolding.java",
                    path.with_extension("").display()
                ));
                found.push(repairs.name_after_class(self.read(path)?));
                found.extend(beside.is_file().then(|| self.read(&beside)).transpose()?);
            } else {
                match repairs.suite_in_answer(&self.read(path)?.text, wanted.class) {
                    Ok(file) => found.push(file),
                    Err(failure) => return Ok(Err(failure)),
                }
            }
        }
        let names: BTreeSet<_> = found.iter().map(|file| &file.name).collect();
        if names.len() < found.len() {
            let detail = format!(
                "{} and the files beside it declare one class twice; match only one of them",
                self.shown(&paths[0])
            );
            bail!(Accident::new(Cause::AmbiguousSuite, detail));
        }
        let none = || {
            Failure::new(
                Cause::MissingSuite,
                format!("{} holds no suite of the class", self.shown(&paths[0])),
            )
        };
        Ok(SuiteFiles::of(found).ok_or_else(none))
    }

    fn listing(&self, folder: &Path) -> Result<Arc<Vec<PathBuf>>> {
        let mut listings = self.listings.lock().unwrap();
        if !listings.contains_key(folder) {
            let listing = if folder.is_dir() {
                files::list_java(folder)?
            } else {
                Vec::new()
            };
            listings.insert(folder.to_owned(), Arc::new(listing));
        }
        Ok(listings[folder].clone())
    }

    fn read(&self, path: &Path) -> Result<JavaFile> {
        let text = self.encoding.read(path, java::MAX_BYTES);
        Ok(JavaFile {
            name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            text: text.context(self.place.clone())?,
        })
    }
}

/// Beside Java files or archives, a text is a note and no model's answer. Some names say so anywhere.
fn without_notes(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_code = |path: &Path| is_java(path) || archive::is_archive(path);
    let code = paths.iter().filter(|path| is_code(path));
    let with_code: BTreeSet<_> = code.map(|path| path.with_file_name("")).collect();
    paths.retain(|path| {
        let stem = path.file_stem().unwrap_or_default();
        let is_a_note = NOTES.iter().any(|name| stem.eq_ignore_ascii_case(name));
        is_code(path) || !is_a_note && !with_code.contains(&path.with_file_name(""))
    });
    paths
}

fn is_java(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("java"))
}

fn fits(declared_package: Option<&str>, wanted: &Wanted) -> bool {
    declared_package.is_none_or(|declared| declared == symbols::split_name(wanted.class).0)
}

fn names_for(wanted: &Wanted) -> Vec<String> {
    let simple = symbols::split_name(wanted.class).1;
    match wanted.original_name {
        Some(name) => vec![name.to_owned()],
        None => USUAL_NAMES.map(|name| name.replace("{}", simple)).into(),
    }
}

/// Supplies a scaffolding where the suite extends one and came without it.
pub fn with_scaffolding(mut files: SuiteFiles, class: &str) -> SuiteFiles {
    if files.scaffolding.is_none()
        && let Ok(source) = Source::parse(&files.suite.text)
    {
        files.scaffolding = stand_in_scaffolding(&Suite::of(&source), class);
    }
    files
}
