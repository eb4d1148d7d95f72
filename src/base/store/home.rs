//! The user's suitelab folder: tools, the store and scratch space.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Store, files};

/// The recording of the commands that have no experiment. It lies in the store, where format 1 put
/// it, but it holds answers that were paid for, so nothing deletes it.
const COMMANDS_RECORDING: &str = "store/humanize";

pub struct Home {
    root: PathBuf,
    /// This process's scratch folder, and the lock that shows it is still in use.
    scratch: Mutex<Option<(TempDir, File)>>,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let root = match std::env::var_os("SUITELAB_HOME").filter(|root| !root.is_empty()) {
            Some(root) => std::path::absolute(root)?,
            None => dirs::cache_dir()
                .context("there is no cache folder\nhint: set SUITELAB_HOME")?
                .join("suitelab"),
        };
        Ok(Self {
            root,
            scratch: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn tools(&self) -> PathBuf {
        self.root.join("tools")
    }

    pub fn store(&self) -> Store {
        Store::at(self.root.join("store"))
    }

    pub fn commands_recording(&self) -> PathBuf {
        self.root.join(COMMANDS_RECORDING)
    }

    /// An empty folder, removed when dropped or, after a kill, by the next run.
    pub fn scratch(&self) -> Result<TempDir> {
        let mut own = self.scratch.lock().unwrap();
        let (folder, _) = match &mut *own {
            Some(claimed) => claimed,
            empty => empty.insert(self.claim_scratch()?),
        };
        tempfile::tempdir_in(folder.path()).context("cannot create a scratch folder")
    }

    fn claim_scratch(&self) -> Result<(TempDir, File)> {
        // By host, because locks may not reach across machines that share this folder.
        let all = self.root.join("scratch").join(host_name());
        let _sweeping = files::lock(&all.join(".lock"))?;
        for folder in fs::read_dir(&all)?
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.is_dir())
        {
            let is_a_runs = folder
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"run"));
            if is_a_runs
                && files::open_lock(&folder.join(".lock")).is_ok_and(|lock| lock.try_lock().is_ok())
            {
                let _ = fs::remove_dir_all(folder);
            }
        }
        let own = tempfile::Builder::new()
            .prefix("run")
            .tempdir_in(all.canonicalize()?)?;
        let lock = files::lock(&own.path().join(".lock"))?;
        Ok((own, lock))
    }

    /// Held for the length of a run, whose class paths point into the store.
    pub fn keep_store(&self) -> Result<File> {
        let lock = files::open_lock(&self.root.join("store.lock"))?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// Removes the store's entries that are older than `age`, and returns the bytes freed.
    pub fn prune(&self, age: Duration) -> Result<u64> {
        let lock = files::open_lock(&self.root.join("store.lock"))?;
        ensure!(
            lock.try_lock().is_ok(),
            "a run is using the store\nhint: clean when it has ended"
        );
        self.scratch()?;
        let mut freed = 0;
        let kinds = fs::read_dir(self.root.join("store"))
            .into_iter()
            .flatten()
            .flatten();
        for kind in kinds.filter(|kind| kind.path() != self.commands_recording()) {
            for entry in fs::read_dir(kind.path()).into_iter().flatten().flatten() {
                let path = entry.path();
                if is_named_by_a_hash(&path)
                    && entry.metadata()?.modified()?.elapsed().unwrap_or_default() >= age
                {
                    freed += files::list(&path)?
                        .iter()
                        .filter_map(|file| file.metadata().ok())
                        .map(|file| file.len())
                        .sum::<u64>();
                    if path.is_dir() {
                        fs::remove_dir_all(path)?
                    } else {
                        fs::remove_file(path)?
                    }
                }
            }
        }
        Ok(freed)
    }

    /// Held by work that is measured in wall time. It keeps local inference off this machine's
    /// cores, even that of another run.
    pub fn share_cores(&self) -> Result<File> {
        let lock = files::open_lock(&self.cores_lock())?;
        lock.lock_shared()?;
        Ok(lock)
    }

    /// Held by local inference: the other side of [`Self::share_cores`].
    pub fn take_cores(&self) -> Result<File> {
        files::lock(&self.cores_lock())
    }

    fn cores_lock(&self) -> PathBuf {
        self.root.join("scratch").join(host_name()).join(".cores")
    }

    /// Replaces this machine's paths in text that is bound for results. A suite is such text, so
    /// nothing as short as `/root/` is replaced: that may well be a test's own string.
    pub fn without_local_paths(&self, text: &str, scratch: &Path) -> String {
        let mut text = text.replace(&*scratch.to_string_lossy(), ".");
        for root in [
            self.root
                .canonicalize()
                .unwrap_or_else(|_| self.root.clone()),
            self.root.clone(),
        ] {
            for part in ["tools/", "store/", "scratch/"] {
                text = text.replace(
                    &*root.join(part).to_string_lossy(),
                    &format!("/suitelab/{part}"),
                );
            }
        }
        match dirs::home_dir().filter(|user| user.components().count() > 2) {
            Some(user) => text.replace(&*user.join("").to_string_lossy(), "~/"),
            None => text,
        }
    }
}

/// As every entry of the store is, and no file of the user's.
fn is_named_by_a_hash(path: &Path) -> bool {
    let stem = path.file_prefix().unwrap_or_default().as_encoded_bytes();
    stem.len() >= 32 && stem.iter().all(u8::is_ascii_hexdigit)
}

fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}
