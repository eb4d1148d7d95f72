//! How a git work tree differs from an earlier commit. Nothing in the repository is written.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use git2::{DiffOptions, FileMode, Oid, Repository, build::CheckoutBuilder};

use crate::base::store::files;

pub struct Changes {
    /// The top folder of the work tree.
    pub top: PathBuf,
    /// The start of the commit's hash.
    pub commit: String,
    /// For each file that differs, by its absolute path, where its earlier content lies. `None` for
    /// a file that is new.
    pub files: BTreeMap<PathBuf, Option<PathBuf>>,
    id: Oid,
    _copies: tempfile::TempDir,
}

impl Changes {
    /// What was changed since `HEAD` and `revision` parted, whether it is committed, staged or
    /// neither. So what `revision` has gained since then does not count as deleted.
    pub fn since(revision: &str, folder: &Path, copies: tempfile::TempDir) -> Result<Self> {
        let repository = Repository::discover(folder)
            .ok()
            .filter(|repository| !repository.is_bare())
            .context("--since needs a git repository, and there is none here\nhint: run it in a clone, or name two versions of a suite")?;
        let top = files::resolved(repository.workdir().expect("it is not bare"))?;
        let found = repository
            .revparse_single(revision)
            .or_else(|_| repository.revparse_single(&format!("origin/{revision}")));
        let named = found.and_then(|it| it.peel_to_commit()).ok().with_context(|| {
            format!("there is no revision {revision}\nhint: name a branch, tag or commit; a shallow clone must fetch it first")
        })?;
        let head = repository.head().and_then(|head| head.peel_to_commit());
        let parting = match head {
            Ok(head) => repository.merge_base(head.id(), named.id()).ok(),
            Err(_) => Some(named.id()),
        };
        let hint = if repository.is_shallow() {
            "this clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        } else {
            "name a branch or commit that this one started from"
        };
        let parting = parting.with_context(|| {
            format!("HEAD and {revision} have no commit in common\nhint: {hint}")
        })?;
        let commit = repository.find_commit(parting)?;

        let mut options = DiffOptions::new();
        options
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .ignore_submodules(true);
        let diff = repository
            .diff_tree_to_workdir_with_index(Some(&commit.tree()?), Some(&mut options))?;
        let mut changed = BTreeMap::new();
        for delta in diff.deltas() {
            let old = delta.old_file();
            let path = old.path().context("git lists a file without a name")?;
            if old.mode() == FileMode::Link {
                continue;
            }
            let mut copy = None;
            if old.exists() {
                let blob = repository.find_blob(old.id()).ok().with_context(|| {
                    format!(
                        "this clone lacks the earlier content of {}\nhint: clone without --filter, or run `git diff {revision}` once to fetch it",
                        path.display()
                    )
                })?;
                if fs::read(top.join(path)).is_ok_and(|now| now == blob.content()) {
                    continue;
                }
                files::write(copy.insert(copies.path().join(path)), blob.content())?;
            }
            changed.insert(top.join(path), copy);
        }
        Ok(Self {
            top,
            commit: commit.id().to_string()[..10].to_owned(),
            files: changed,
            id: commit.id(),
            _copies: copies,
        })
    }

    /// The files that were in or below a folder: each one's path, and where its content of then lies.
    pub fn earlier_files(&self, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut found = current_files(folder)?;
        found.retain(|(path, _)| !self.files.contains_key(path));
        let changed = self
            .files
            .iter()
            .filter(|(path, _)| path.starts_with(folder));
        found.extend(changed.filter_map(|(path, copy)| Some((path.clone(), copy.clone()?))));
        found.sort();
        Ok(found)
    }

    /// Where the earlier content of a changed file lies. A new file may be a deleted one of its name, moved.
    pub fn earlier_version(&self, path: &Path) -> Option<&Path> {
        let moved_from = || {
            let is_it = |(other, _): &(&PathBuf, _)| {
                other.file_name() == path.file_name() && !other.exists()
            };
            self.files.iter().find(is_it)?.1.as_deref()
        };
        self.files.get(path)?.as_deref().or_else(moved_from)
    }

    /// Writes the whole work tree as it was to `copy`.
    pub fn write_earlier_tree(&self, copy: &Path) -> Result<()> {
        let repository = Repository::open(&self.top)?;
        let commit = repository.find_commit(self.id)?;
        let mut checkout = CheckoutBuilder::new();
        checkout
            .target_dir(copy)
            .update_index(false)
            .recreate_missing(true)
            .force();
        Ok(repository.checkout_tree(commit.as_object(), Some(&mut checkout))?)
    }

    /// A path as git writes it.
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.top).unwrap_or(path)
    }
}

/// The top folder of the work tree in which a folder lies.
pub fn top(folder: &Path) -> Option<PathBuf> {
    files::resolved(Repository::discover(folder).ok()?.workdir()?).ok()
}

/// As [`Changes::earlier_files`], for the files of today.
pub fn current_files(folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let files = if folder.is_dir() {
        files::list(folder)?
    } else {
        Vec::new()
    };
    Ok(files.into_iter().map(|file| (file.clone(), file)).collect())
}
