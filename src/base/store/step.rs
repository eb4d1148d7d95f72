//! Costly steps whose input is their key.
//!
//! A step is a struct of everything that it reads, and the store files its result under a hash of
//! that struct. So a field that is added later changes the key by itself. Only what cannot change
//! the result, such as the gate or a cache, may be marked `#[serde(skip)]`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Serialize, Serializer, de::DeserializeOwned};
use serde_json::json;

use super::{Key, files};

/// A step that gives a value. [`super::Store::run`] runs it if the value is not stored.
pub trait ValueStep: Serialize {
    /// The folder of the store that holds its results.
    const KIND: &'static str;
    /// Raise it when a change of the code could alter a result.
    const VERSION: u32;
    type Value: Serialize + DeserializeOwned;

    fn run(&self) -> Result<Self::Value>;

    fn key(&self) -> Key {
        Key::of_step(Self::KIND, Self::VERSION, self)
    }
}

/// A step that fills a folder. [`super::Store::build`] runs it if the folder is not stored.
pub trait FolderStep: Serialize {
    /// The folder of the store that holds its results.
    const KIND: &'static str;
    /// Raise it when a change of the code could alter a result.
    const VERSION: u32;

    fn fill(&self, folder: &Path) -> Result<()>;
}

impl Key {
    pub fn of_step(kind: &str, version: u32, input: &(impl Serialize + ?Sized)) -> Self {
        Self::new(kind, json!({"version": version, "input": input}))
    }
}

/// Files and folders that a step reads. Its key has their content, and not where they lie.
#[derive(Clone, Default, Serialize)]
pub struct Contents {
    #[serde(skip)]
    pub paths: Vec<PathBuf>,
    digest: String,
}

impl Contents {
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        Ok(Self::with_digest(paths, &files::digest_paths(paths)?))
    }

    /// For paths whose content has been hashed already.
    pub fn with_digest(paths: &[PathBuf], digest: &str) -> Self {
        Self {
            paths: paths.to_vec(),
            digest: digest.to_owned(),
        }
    }
}

/// For `#[serde(serialize_with)]` on a long text, which the key then holds as a hash.
pub fn as_digest<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&files::digest_json(&json!(value)))
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, fs};

    use super::*;
    use crate::base::store::Store;

    #[derive(Serialize)]
    struct Length<'a> {
        file: Contents,
        #[serde(serialize_with = "as_digest")]
        suffix: &'a str,
        #[serde(skip)]
        runs: &'a Cell<u32>,
    }

    impl ValueStep for Length<'_> {
        const KIND: &'static str = "lengths";
        const VERSION: u32 = 1;
        type Value = usize;

        fn run(&self) -> Result<usize> {
            self.runs.set(self.runs.get() + 1);
            Ok(fs::read(&self.file.paths[0])?.len() + self.suffix.len())
        }
    }

    #[test]
    fn a_step_runs_again_when_its_input_changes_and_not_when_a_file_moves() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path().join("store"));
        let runs = Cell::new(0);
        let length = |name: &str, content: &str, suffix| {
            let path = root.path().join(name);
            fs::write(&path, content).unwrap();
            let step = Length {
                file: Contents::of(&[path]).unwrap(),
                suffix,
                runs: &runs,
            };
            (store.run(&step).unwrap(), runs.get())
        };
        assert_eq!(length("here", "abc", "d"), (4, 1));
        assert_eq!(length("moved", "abc", "d"), (4, 1));
        assert_eq!(length("here", "ab", "d"), (3, 2));
        assert_eq!(length("here", "abc", "def"), (6, 3));
    }
}
