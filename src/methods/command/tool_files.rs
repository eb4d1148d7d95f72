//! The files that a command names, whose content shows whether the tool has changed since it wrote
//! a rewrite.
//!
//! They are kept beside the rewrite and not in its key, so that a replay does without the tool.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};

use walkdir::WalkDir;

use crate::base::{store::files, yaml::Document};

/// A folder with more files than this, such as /usr, is a place and no tool.
const MOST_FILES: usize = 10_000;

/// By the place among the command's words and the file's name, which are the same on every machine.
pub type Digests = BTreeMap<String, String>;

pub struct ToolFiles {
    paths: BTreeMap<String, PathBuf>,
    at_start: OnceLock<Digests>,
}

/// The size and time of each file, which is enough to see that a run of the command wrote to one.
#[derive(PartialEq)]
pub struct Stamps(BTreeMap<String, Vec<(u64, Option<SystemTime>)>>);

impl ToolFiles {
    /// The program, and each path in an argument: alone, after `=`, or in a class path or a shell's
    /// line.
    pub fn named_by(words: &[String], document: &Document) -> Self {
        let is_separator =
            |character: char| character.is_whitespace() || "=:,;'\"<>|&()".contains(character);
        let experiment_folder = document.resolve(".");
        let mut paths = BTreeMap::new();
        for (place, word) in words.iter().enumerate() {
            let pieces = std::iter::once(word.as_str()).chain(word.split(is_separator));
            let named = pieces
                .filter(|piece| !piece.is_empty())
                .map(|piece| document.resolve(piece.trim_end_matches("/*")));
            let program = if place == 0 { on_path(word) } else { None };
            for path in named.chain(program) {
                let Ok(resolved) = path.canonicalize() else {
                    continue;
                };
                let holds_the_experiment = experiment_folder
                    .canonicalize()
                    .is_ok_and(|own| own.starts_with(&resolved));
                let is_for_scratch = std::env::temp_dir().starts_with(&resolved);
                if !holds_the_experiment && !is_for_scratch && files_at(&path).is_some() {
                    paths.insert(
                        format!("{place} {}", path.file_name().unwrap_or_default().display()),
                        path,
                    );
                }
            }
        }
        Self {
            paths,
            at_start: OnceLock::new(),
        }
    }

    /// As they were when this run first looked.
    pub fn digests(&self) -> &Digests {
        self.at_start.get_or_init(|| {
            let digest = |(name, path): (&String, &PathBuf)| {
                Some((name.clone(), files::digest_paths(&files_at(path)?).ok()?))
            };
            self.paths.iter().filter_map(digest).collect()
        })
    }

    /// A file that is missing here cannot have changed: the recording may come from another
    /// machine.
    pub fn differ_from(&self, recorded: &Digests) -> bool {
        recorded
            .iter()
            .any(|(name, then)| self.digests().get(name).is_some_and(|now| now != then))
    }

    pub fn stamps(&self) -> Stamps {
        // The digests must be of the files before any run of the command.
        self.digests();
        let stamp = |file: &PathBuf| {
            file.metadata()
                .ok()
                .map(|file| (file.len(), file.modified().ok()))
        };
        let of_path = |path| {
            files_at(path)
                .unwrap_or_default()
                .iter()
                .filter_map(stamp)
                .collect()
        };
        Stamps(
            self.paths
                .iter()
                .map(|(name, path)| (name.clone(), of_path(path)))
                .collect(),
        )
    }

    /// What the command wrote to while it ran, such as its log, is no part of the tool.
    pub fn unwritten_since(&self, before: &Stamps) -> Digests {
        let after = self.stamps();
        let mut digests = self.digests().clone();
        digests.retain(|name, _| before.0.get(name) == after.0.get(name));
        digests
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(program))
        .find(|file| file.is_file())
}

/// The file itself or those in a folder, but for Python's caches. `None` if there are none, or too
/// many.
fn files_at(path: &Path) -> Option<Vec<PathBuf>> {
    let walk = WalkDir::new(path).sort_by_file_name().into_iter();
    let entries: Vec<_> = walk
        .filter_entry(|entry| entry.file_name() != "__pycache__")
        .flatten()
        .take(MOST_FILES)
        .collect();
    if entries.len() == MOST_FILES {
        return None;
    }
    let files: Vec<_> = entries
        .into_iter()
        .map(|entry| entry.into_path())
        .filter(|path| path.is_file())
        .collect();
    Some(files).filter(|files| !files.is_empty())
}
