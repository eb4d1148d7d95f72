//! Remembers whatever can be computed again, for all experiments of one user.
//! It never knows what a step computes.
//!
//! Invariant: an entry is whole or absent. It is built under a temporary name, checksummed, and
//! renamed last. A damaged entry is a miss with a warning. What is computed is filed under its
//! whole input (see `step`), and what is downloaded under its name.

mod entry;
pub mod files;
mod home;
pub mod output;
mod recording;
mod step;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};

use self::entry::Entry;
pub use self::{
    entry::Key,
    home::Home,
    output::{Output, OutputFile, Overwrite},
    recording::{RECORDING, Recorded, Recording, Redo},
    step::{Contents, FolderStep, ValueStep, as_digest},
};
use crate::base::terminal;

#[derive(Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn run<S: ValueStep>(&self, step: &S) -> Result<S::Value> {
        self.value(&step.key(), || step.run())
    }

    pub fn build<S: FolderStep>(&self, step: &S) -> Result<PathBuf> {
        let key = Key::of_step(S::KIND, S::VERSION, step);
        self.folder(&key, |folder| step.fill(folder))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        self.find(key.id())
    }

    /// Looks an entry up by its [`Key::id`].
    pub fn find<T: DeserializeOwned>(&self, id: &str) -> Option<T> {
        let path = self.path(id).with_extension("json");
        let found =
            Entry::read(&path, id).and_then(|entry| entry.map(|entry| entry.value()).transpose());
        found.unwrap_or_else(|why| {
            terminal::warn(format!(
                "{} is damaged ({why:#}); computing it again",
                path.display()
            ));
            // An error of the disk may pass, and says nothing about the entry.
            if !why.is::<std::io::Error>() {
                let _ = fs::remove_file(&path);
            }
            None
        })
    }

    pub fn put<T: Serialize>(&self, key: &Key, value: &T) -> Result<()> {
        files::write(
            &self.path(key.id()).with_extension("json"),
            Entry::new(key, value, 0)?.to_bytes()?,
        )
    }

    /// The stored value, or else that of `compute`. Others who want the same key wait for it.
    pub fn value<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let _lock = files::lock(&self.path(key.id()).with_extension("lock"))?;
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = compute()?;
        self.put(key, &value)?;
        Ok(value)
    }

    /// The stored folder, filled by `build` if it is missing or no longer what was built.
    pub fn folder(&self, key: &Key, build: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let folder = self.path(key.id());
        let _lock = files::lock(&folder.with_extension("lock"))?;
        if let Some(digest) = self.get::<String>(key) {
            if files::digest_path(&folder).is_ok_and(|found| found == digest) {
                return Ok(folder);
            }
            terminal::warn(format!(
                "{} is damaged; building it again",
                folder.display()
            ));
        }
        files::build_folder(&folder, build)?;
        self.put(key, &files::digest_path(&folder)?)?;
        Ok(folder)
    }

    /// Whether that folder has been built. It may be damaged.
    pub fn has_folder(&self, key: &Key) -> bool {
        self.path(key.id()).is_dir()
    }

    fn path(&self, id: &str) -> PathBuf {
        self.root.join(id)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_damaged_value_is_computed_again() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path().into());
        let key = Key::new("sum", json!({"of": [1, 2]}));
        assert_eq!(store.value(&key, || Ok(333)).unwrap(), 333);
        assert_eq!(store.value(&key, || Ok(4)).unwrap(), 333);
        let path = store.path(key.id()).with_extension("json");
        fs::write(
            &path,
            fs::read_to_string(&path).unwrap().replace(": 333", ": 334"),
        )
        .unwrap();
        assert_eq!(store.value(&key, || Ok(5)).unwrap(), 5);
    }

    #[test]
    fn an_entry_that_cannot_be_read_just_now_is_not_deleted() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path().into());
        let key = Key::new("sum", json!(1));
        store.put(&key, &333).unwrap();
        // For a while, the entry leads to a folder, which gives an error of the disk to any user.
        let entry = store.path(key.id()).with_extension("json");
        let elsewhere = root.path().join("elsewhere");
        let kept = root.path().join("kept");
        fs::rename(&entry, &kept).unwrap();
        std::os::unix::fs::symlink(&elsewhere, &entry).unwrap();
        fs::create_dir(&elsewhere).unwrap();
        assert_eq!(store.get::<u32>(&key), None);

        fs::remove_dir(&elsewhere).unwrap();
        fs::rename(&kept, &elsewhere).unwrap();
        assert_eq!(store.get(&key), Some(333));
    }

    #[test]
    fn a_damaged_folder_is_built_again_and_a_failed_build_leaves_nothing() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path().into());
        let key = Key::new("classes", json!(1));
        assert!(
            store
                .folder(&key, |_| anyhow::bail!("interrupted"))
                .is_err()
        );
        assert!(!store.path(key.id()).exists());
        let build = |folder: &Path| Ok(fs::write(folder.join("A.class"), "whole")?);
        let file = store.folder(&key, build).unwrap().join("A.class");
        fs::write(&file, "torn").unwrap();
        store.folder(&key, build).unwrap();
        assert_eq!(fs::read_to_string(file).unwrap(), "whole");
    }
}
