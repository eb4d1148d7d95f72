//! What cannot be computed again: generated suites, model answers and external tools' rewrites.
//!
//! Invariant: an entry is checksummed and on the disk before anyone uses it, and is never lost.
//! A damaged entry is an error. Keys hold no paths and no code versions, so a recording outlives
//! releases and machines.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::{Result, bail};
use serde::{Serialize, de::DeserializeOwned};

use super::{Key, entry::Entry, files};
use crate::base::terminal;

/// Its folder among an experiment's results.
pub const RECORDING: &str = "recording";
const SUPERSEDED: &str = "superseded";

pub struct Recording {
    folder: PathBuf,
    replay: bool,
    /// The lock file of the processes that add to it side by side.
    shared_through: Option<PathBuf>,
    /// A lock for each key in use. It guards whether this run has produced that entry.
    in_use: Mutex<HashMap<String, Arc<Mutex<bool>>>>,
}

pub struct Recorded<T> {
    pub id: String,
    pub retries: u32,
    pub value: T,
}

/// When to set a recorded result aside and obtain another, at most once in a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Redo {
    Never,
    Always,
}

impl Recording {
    pub fn open(folder: PathBuf, replay: bool) -> Self {
        Self {
            folder,
            replay,
            shared_through: None,
            in_use: Mutex::default(),
        }
    }

    pub fn shared_through(self, lock: PathBuf) -> Self {
        Self {
            shared_through: Some(lock),
            ..self
        }
    }

    /// The recorded value, or else that of `produce`, which is recorded first.
    pub fn obtain<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        redo: Redo,
        produce: impl FnOnce() -> Result<T>,
    ) -> Result<Recorded<T>> {
        let turn = self
            .in_use
            .lock()
            .unwrap()
            .entry(key.id().to_owned())
            .or_default()
            .clone();
        let mut produced_now = turn.lock().unwrap();
        let may_produce = !self.replay && (redo == Redo::Always || !self.has(key));
        let shared_through = if may_produce {
            self.shared_through.as_ref()
        } else {
            None
        };
        let _across_processes = shared_through
            .map(|lock| files::lock_part(lock, key.id()))
            .transpose()?;
        let earlier = self.read(key.id())?;
        if let Some(entry) = &earlier
            && (redo == Redo::Never || *produced_now)
        {
            return Ok(Recorded {
                id: key.id().to_owned(),
                retries: entry.retries,
                value: entry.value()?,
            });
        }
        if self.replay {
            bail!(
                "{} is not in the recording at {}\n\
                 hint: --replay needs the experiment as it was recorded; run without it to fill the gap",
                key.id(),
                self.folder.display()
            );
        }
        let value = produce()?;
        let retries = earlier.as_ref().map_or(0, |entry| entry.retries + 1);
        if let Some(entry) = earlier {
            let name = format!("{SUPERSEDED}/{}-{}", key.id(), entry.retries);
            files::write_synced(&self.path(&name), entry.to_bytes()?)?;
        }
        files::write_synced(
            &self.path(key.id()),
            Entry::new(key, &value, retries)?.to_bytes()?,
        )?;
        *produced_now = true;
        Ok(Recorded {
            id: key.id().to_owned(),
            retries,
            value,
        })
    }

    /// For a key that has been corrected since format 1. A replay shows what was recorded, so where
    /// only `former` is there, that is the key to use.
    pub fn key_to_replay(&self, key: Key, former: impl FnOnce() -> Key) -> Key {
        if !self.replay || self.has(&key) {
            return key;
        }
        let former = former();
        if !self.has(&former) {
            return key;
        }
        terminal::note_once(
            "warning: the recording has scores from the paper's removal of comments, and the replay uses them\n\
             hint: write `comment_removal: as-published` to say so, or run without --replay to score again"
                .into(),
        );
        former
    }

    /// Moves an entry of format 1 to the key that has since gained fields, so that it answers for
    /// those values alone. Returns the key to use: a run that may not change the recording goes on
    /// with `former`.
    pub fn refile<T: Serialize + DeserializeOwned>(
        &self,
        former: Key,
        key: Key,
        update: impl FnOnce(T) -> Option<T>,
    ) -> Result<Key> {
        let turn = self
            .in_use
            .lock()
            .unwrap()
            .entry(former.id().to_owned())
            .or_default()
            .clone();
        let _one_thread = turn.lock().unwrap();
        if self.has(&key) {
            return Ok(key);
        }
        let Some(entry) = self.read(former.id())? else {
            return Ok(key);
        };
        let Some(value) = update(entry.value()?) else {
            return Ok(key);
        };
        if self.replay || self.shared_through.is_none() {
            return Ok(former);
        }
        files::write_synced(
            &self.path(key.id()),
            Entry::new(&key, &value, entry.retries)?.to_bytes()?,
        )?;
        files::remove_file(&self.path(former.id()))?;
        Ok(key)
    }

    pub fn is_replay(&self) -> bool {
        self.replay
    }

    pub fn has(&self, key: &Key) -> bool {
        self.path(key.id()).exists()
    }

    /// How often this entry was replaced; `None` if there is none.
    pub fn retries(&self, key: &Key) -> Result<Option<u32>> {
        Ok(self.read(key.id())?.map(|entry| entry.retries))
    }

    pub fn find<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>> {
        self.read(id)?.map(|entry| entry.value()).transpose()
    }

    /// Every value of one kind that was ever recorded, superseded ones too.
    pub fn all<T: DeserializeOwned>(&self, kind: &str) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for folder in [kind.to_owned(), format!("{SUPERSEDED}/{kind}")] {
            if !self.folder.join(&folder).is_dir() {
                continue;
            }
            for file in files::list(&self.folder.join(&folder))? {
                if let Some(name) = file
                    .file_name()
                    .and_then(|name| name.to_str()?.strip_suffix(".json"))
                {
                    values.extend(self.find(&format!("{folder}/{name}"))?);
                }
            }
        }
        Ok(values)
    }

    fn read(&self, id: &str) -> Result<Option<Entry>> {
        let path = self.path(id);
        Entry::read(&path, id).or_else(|why| {
            bail!(
                "the recording's entry {} is damaged: {why:#}\n\
                 hint: restore it from version control, or delete it to obtain that result anew",
                path.display()
            )
        })
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use serde_json::json;

    use super::*;

    fn key() -> Key {
        Key::new("answers", json!({"repeat": 1}))
    }

    #[test]
    fn threads_that_want_one_answer_pay_once() {
        let folder = tempfile::tempdir().unwrap();
        let recording = Recording::open(folder.path().into(), false);
        let paid = AtomicU32::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    recording
                        .obtain(&key(), Redo::Always, || Ok(paid.fetch_add(1, Relaxed)))
                        .unwrap()
                });
            }
        });
        assert_eq!(paid.into_inner(), 1);
    }

    #[test]
    fn shards_that_want_one_answer_pay_once() {
        let folder = tempfile::tempdir().unwrap();
        let paid = AtomicU32::new(0);
        let shard = || {
            let recording = Recording::open(folder.path().into(), false)
                .shared_through(folder.path().join("lock"));
            let slowly = || std::thread::sleep(std::time::Duration::from_millis(20));
            recording
                .obtain(&key(), Redo::Never, || {
                    Ok((paid.fetch_add(1, Relaxed), slowly()))
                })
                .unwrap();
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(shard))));
        assert_eq!(paid.into_inner(), 1);
    }

    #[test]
    fn a_retry_keeps_and_counts_what_it_replaces() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Recording::open(folder.path().into(), false);
        open().obtain(&key(), Redo::Never, || Ok(1)).unwrap();
        let second = open().obtain(&key(), Redo::Always, || Ok(2)).unwrap();
        assert_eq!((second.value, second.retries), (2, 1));
        assert_eq!(open().all::<u32>("answers").unwrap(), [2, 1]);
    }

    #[test]
    fn damage_and_replay_misses_are_errors_that_name_the_entry() {
        let folder = tempfile::tempdir().unwrap();
        let error = |replay| {
            let recording = Recording::open(folder.path().into(), replay);
            recording
                .obtain(&key(), Redo::Never, || Ok(777))
                .err()
                .map(|error| error.to_string())
        };
        assert!(error(true).unwrap().contains(key().id()));
        assert_eq!(error(false), None);
        let path = folder.path().join(format!("{}.json", key().id()));
        std::fs::write(
            &path,
            std::fs::read_to_string(&path)
                .unwrap()
                .replace(": 777", ": 778"),
        )
        .unwrap();
        assert!(
            error(false)
                .unwrap()
                .contains(&format!("{} is damaged", path.display()))
        );
    }
}
