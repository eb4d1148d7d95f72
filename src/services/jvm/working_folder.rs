//! The files that tests find by relative paths. Each JVM gets a copy of them, so that a test can
//! change and create files and leaves nothing behind.
//!
//! Invariant: no name that starts with a dot is copied, since that is where people keep keys, and
//! no link is followed out of the folder.

use std::{
    collections::HashMap,
    fs,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use walkdir::WalkDir;

use crate::base::store::{files, output::LEDGER};

const MOST_ENTRIES: usize = 20_000;
const MOST_MEGABYTES: u64 = 256;
/// The JVM's folder for temporary files, where libraries keep what they need for as long as it lives.
const TEMPORARY: &str = "tmp";
/// EvoSuite's virtual file system makes one real file there, and opens it for every virtual one.
const EVOSUITES_FILE: &str = "EvosuiteTmpFile";

pub struct WorkingFolder {
    root: PathBuf,
    /// Both are relative to the root, and a folder comes before those in it.
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    /// A hash of the files' names and contents.
    pub digest: String,
}

impl WorkingFolder {
    /// Leaves out the `unwanted` folders, and Java's sources and classes unless they are resources.
    /// So a suite's results do not go stale with each edit of another class.
    pub fn of_data(root: &Path, unwanted: &[&Path]) -> Result<Self> {
        let unwanted: Vec<_> = unwanted
            .iter()
            .filter_map(|folder| folder.canonicalize().ok())
            .collect();
        Self::list(root, |path, relative| {
            let is_code = path
                .extension()
                .is_some_and(|ending| ending == "java" || ending == "class");
            let is_resource = relative.iter().any(|part| part == "resources");
            let is_dependency_cache = path.ends_with("node_modules");
            // Or each report would make all that is stored for the tests stale.
            let is_our_output = path.is_dir() && path.join(LEDGER).exists();
            (!is_code || is_resource)
                && !is_dependency_cache
                && !is_our_output
                && !unwanted.iter().any(|it| it == path)
        })
    }

    pub fn of_project(root: &Path) -> Result<Self> {
        Self::list(root, |_, _| true)
    }

    fn list(named: &Path, is_wanted: impl Fn(&Path, &Path) -> bool) -> Result<Self> {
        let root = named
            .canonicalize()
            .with_context(|| format!("cannot read {}", named.display()))?;
        let relative = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_owned();
        let entries = WalkDir::new(&root)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                !is_hidden(entry.file_name().as_ref())
                    && is_wanted(entry.path(), &relative(entry.path()))
            });
        let mut folders = Vec::new();
        let mut found = Vec::new();
        let mut bytes = 0;
        // What the user may not read, a test could not read in their build either.
        for entry in entries.flatten() {
            let path = entry.path();
            let stays_within = || {
                path.canonicalize()
                    .is_ok_and(|real| real.starts_with(&root) && !is_hidden(&relative(&real)))
            };
            if entry.file_type().is_dir() {
                folders.push(relative(path));
            } else if path.is_file() && stays_within() && fs::File::open(path).is_ok() {
                bytes += path.metadata()?.len();
                found.push(relative(path));
            }
            ensure!(
                folders.len() + found.len() <= MOST_ENTRIES && bytes <= MOST_MEGABYTES << 20,
                "{} holds more than {MOST_ENTRIES} files or {MOST_MEGABYTES} MB",
                named.display()
            );
        }
        let mut listing = String::new();
        for file in &found {
            listing += &file.to_string_lossy();
            listing += &files::digest_path(&root.join(file))?;
        }
        Ok(Self {
            digest: files::digest(listing),
            root,
            folders,
            files: found,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Copies the files that `scratch` lacks.
    pub fn copy_to(&self, scratch: &Path) -> Result<()> {
        for folder in &self.folders {
            fs::create_dir_all(scratch.join(folder))?;
        }
        for file in &self.files {
            let original = self.root.join(file);
            if !scratch.join(file).exists() && original.exists() {
                copy(&original, &scratch.join(file))
                    .with_context(|| format!("cannot copy {}", original.display()))?;
            }
        }
        Ok(())
    }
}

/// The copy is dated back, so that a write shows even within one tick of the file system's clock.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(from.metadata()?.modified()? - Duration::from_secs(1))
}

fn is_hidden(relative: &Path) -> bool {
    relative
        .iter()
        .any(|part| part.as_encoded_bytes().starts_with(b"."))
}

/// The folder of a JVM that runs tests again and again, which is put back as it was between runs.
pub(super) struct View {
    scratch: PathBuf,
    source: Option<Arc<WorkingFolder>>,
    /// The time at which each file was last written; `None` for a folder.
    entries: HashMap<PathBuf, Option<SystemTime>>,
    /// It says whether anything was written, which spares a look at every file after every run.
    /// The system may have none left to give.
    watcher: Option<OwnedFd>,
}

impl View {
    pub fn of(scratch: &Path, source: Option<Arc<WorkingFolder>>) -> Self {
        let entries: HashMap<_, _> = entries_of(scratch).collect();
        let folders = entries.iter().filter(|(_, written)| written.is_none());
        Self {
            watcher: watch(folders.map(|(folder, _)| folder)).ok(),
            scratch: scratch.to_owned(),
            source,
            entries,
        }
    }

    pub fn restore(&mut self) -> Result<()> {
        let is_untouched = self.watcher.as_ref().is_some_and(|watcher| {
            rustix::io::ioctl_fionread(watcher).is_ok_and(|waiting| waiting == 0)
        });
        if is_untouched {
            return Ok(());
        }
        for (path, written) in entries_of(&self.scratch).collect::<Vec<_>>() {
            if self.entries.get(&path) == Some(&written) {
                continue;
            }
            match written {
                Some(_) => files::remove_file(&path)?,
                None => files::remove_folder(&path)?,
            }
        }
        if let Some(source) = &self.source {
            source.copy_to(&self.scratch)?;
        }
        *self = Self::of(&self.scratch, self.source.take());
        Ok(())
    }

    /// For a JVM that passes to another suite.
    pub fn clear_temporary_files(&self) -> Result<()> {
        for entry in fs::read_dir(self.scratch.join(TEMPORARY))? {
            let entry = entry?;
            let name = entry.file_name();
            if name.to_string_lossy().starts_with(EVOSUITES_FILE) {
                continue;
            }
            if entry.file_type()?.is_dir() {
                files::remove_folder(&entry.path())?;
            } else {
                files::remove_file(&entry.path())?;
            }
        }
        Ok(())
    }
}

fn entries_of(scratch: &Path) -> impl Iterator<Item = (PathBuf, Option<SystemTime>)> {
    let temporary = scratch.join(TEMPORARY);
    let entries = WalkDir::new(scratch)
        .into_iter()
        .filter_entry(move |entry| entry.path() != temporary);
    entries.flatten().filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        let written = (!metadata.is_dir()).then_some(metadata.modified().ok()?);
        Some((entry.into_path(), written))
    })
}

fn watch<'a>(folders: impl Iterator<Item = &'a PathBuf>) -> rustix::io::Result<OwnedFd> {
    let watcher = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
    let writes = WatchFlags::CREATE
        | WatchFlags::DELETE
        | WatchFlags::MODIFY
        | WatchFlags::MOVED_FROM
        | WatchFlags::MOVED_TO;
    for folder in folders {
        inotify::add_watch(&watcher, folder, writes)?;
    }
    Ok(watcher)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<String> {
        let name = |file: &PathBuf| file.strip_prefix(folder).unwrap().display().to_string();
        files::list(folder).unwrap().iter().map(name).collect()
    }

    #[test]
    fn a_copy_has_the_data_and_neither_keys_nor_code() {
        let (project, outside, scratch) = (
            tempfile::tempdir().unwrap(),
            tempfile::tempdir().unwrap(),
            tempfile::tempdir().unwrap(),
        );
        let root = project.path();
        for name in [
            ".env",
            ".git/config",
            "data/a.csv",
            "A.java",
            "resources/B.java",
            "store/x",
        ] {
            files::write(&root.join(name), name).unwrap();
        }
        files::write(&outside.path().join("key"), "secret").unwrap();
        std::os::unix::fs::symlink(outside.path().join("key"), root.join("far")).unwrap();
        std::os::unix::fs::symlink(".env", root.join("alias")).unwrap();
        std::os::unix::fs::symlink("data/a.csv", root.join("near")).unwrap();
        let folder = WorkingFolder::of_data(root, &[&root.join("store")]).unwrap();
        folder.copy_to(scratch.path()).unwrap();
        assert_eq!(
            names_in(scratch.path()),
            ["data/a.csv", "near", "resources/B.java"]
        );
    }

    #[test]
    fn a_view_forgets_what_a_test_created_changed_and_deleted() {
        let (project, scratch) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let scratch = scratch.path();
        for name in ["data/a", "data/b"] {
            files::write(&project.path().join(name), name).unwrap();
        }
        let folder = Arc::new(WorkingFolder::of_project(project.path()).unwrap());
        folder.copy_to(scratch).unwrap();
        let mut view = View::of(scratch, Some(folder));
        for _ in 0..2 {
            fs::write(scratch.join("data/a"), "other!").unwrap();
            fs::remove_file(scratch.join("data/b")).unwrap();
            files::write(&scratch.join("out/new"), "").unwrap();
            view.restore().unwrap();
            assert_eq!(names_in(scratch), ["data/a", "data/b"]);
            assert_eq!(
                fs::read_to_string(scratch.join("data/a")).unwrap(),
                "data/a"
            );
            assert!(!scratch.join("out").exists());
        }
    }
}
