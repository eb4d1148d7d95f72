//! A folder of the user's in which a command writes.
//!
//! Invariant: a command replaces or deletes only files that it wrote and that have not changed
//! since, unless it is forced. The folder's ledger says which those are. A file is entered there
//! before it is written, so a kill leaves nothing that looks like someone else's.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{ErrorKind, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::files;
use crate::base::terminal;

pub const LEDGER: &str = ".suitelab-files";
/// Where an inherited file goes, rather than be replaced or deleted.
pub const BEFORE_UPGRADE: &str = "before-upgrade";
/// The writer of a file that was there before its folder had a ledger: see [`Output::inherit`].
const INHERITED: &str = "format 1";
const MOST_NAMED: usize = 20;

/// A path within the folder, and its content.
pub type OutputFile = (String, Vec<u8>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overwrite {
    #[default]
    OwnFiles,
    /// With `--force`.
    AnyFile,
}

#[derive(Clone)]
pub struct Output {
    folder: PathBuf,
    /// The command or the experiment, such as `humanize`. Two that share a folder leave each
    /// other's files alone.
    writer: String,
    overwrite: Overwrite,
}

/// A line of the ledger.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Written {
    path: String,
    writer: String,
    sha256: String,
}

type Ledger = BTreeSet<Written>;

#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    Own,
    Inherited,
    /// Someone else wrote it, or changed it.
    Foreign,
}

impl Output {
    pub fn new(folder: &Path, writer: impl Into<String>, overwrite: Overwrite) -> Self {
        // `new/../old` names no folder until `new` is made, so nothing would be found in the way
        // there.
        let has_detour = folder.iter().any(|part| part == "..") && !folder.exists();
        let resolved = if has_detour {
            files::resolved(folder).ok()
        } else {
            None
        };
        Self {
            folder: resolved.unwrap_or_else(|| folder.to_owned()),
            writer: writer.into(),
            overwrite,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write_one(&self, path: &str, content: impl Into<Vec<u8>>) -> Result<()> {
        self.write(&[(path.to_owned(), content.into())])
    }

    /// Writes all of them, or none.
    pub fn write(&self, new: &[OutputFile]) -> Result<()> {
        self.replace(new, |_| false)
    }

    /// As [`Self::write`], and deletes this writer's other files that `is_stale` names.
    pub fn replace(&self, new: &[OutputFile], is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let mut locked = self.lock()?;
        let mut ledger = self.ledger()?;
        let entries: Vec<_> = new
            .iter()
            .map(|(path, content)| self.entry(path, files::digest(content)))
            .collect();
        let is_new = |path: &str| new.iter().any(|(own, _)| own == path);
        let stale: BTreeSet<_> = self
            .paths_in(&ledger)
            .filter(|path| is_stale(path) && !is_new(path))
            .collect();

        let mut to_write = Vec::new();
        for (file, entry) in new.iter().zip(&entries) {
            if self.digest_of(&entry.path)?.as_ref() != Some(&entry.sha256) {
                to_write.push(file);
            }
        }
        let changing = to_write.iter().map(|(path, _)| path).chain(&stale);
        let changing: Vec<_> = changing
            .map(|path| Ok((path, self.find(path, &ledger)?)))
            .collect::<Result<_>>()?;
        let foreign = changing
            .iter()
            .filter(|(_, found)| *found == Found::Foreign);
        if let Err(refusal) = self.refuse(foreign.map(|(path, _)| self.folder.join(path)).collect())
        {
            if locked.metadata()?.len() == 0 {
                files::remove_file(&self.folder.join(LEDGER))?;
            }
            return Err(refusal);
        }

        let unlisted: Vec<_> = entries
            .iter()
            .filter(|entry| !ledger.contains(entry))
            .collect();
        locked
            .write_all(lines(unlisted)?.as_bytes())
            .with_context(|| self.cannot_write())?;
        for (path, _) in changing
            .iter()
            .filter(|(_, found)| *found == Found::Inherited)
        {
            self.keep_copy(path)?;
        }
        for (path, content) in to_write {
            files::write(&self.folder.join(path), content)?;
        }
        for path in &stale {
            files::remove_file(&self.folder.join(path))?;
        }

        ledger.extend(entries.iter().cloned());
        let listed = ledger.len();
        ledger.retain(|entry| {
            entries.contains(entry) || !is_new(&entry.path) && !stale.contains(&entry.path)
        });
        if ledger.len() < listed {
            files::write(&self.folder.join(LEDGER), lines(&ledger)?)?;
        }
        Ok(())
    }

    /// Those of these files that are there and may not be replaced. A long command asks before it
    /// starts.
    pub fn in_the_way(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Vec<PathBuf>> {
        let ledger = self.ledger()?;
        let mut foreign = Vec::new();
        for path in paths {
            if self.find(path.as_ref(), &ledger)? == Found::Foreign {
                foreign.push(self.folder.join(path.as_ref()));
            }
        }
        Ok(foreign)
    }

    /// Names the files and stops, unless there are none or the command is forced.
    pub fn refuse(&self, in_the_way: Vec<PathBuf>) -> Result<()> {
        if in_the_way.is_empty() || self.overwrite == Overwrite::AnyFile {
            return Ok(());
        }
        let mut names: String = in_the_way
            .iter()
            .take(MOST_NAMED)
            .map(|file| format!("  {}\n", file.display()))
            .collect();
        if in_the_way.len() > MOST_NAMED {
            names += &format!("  and {} more\n", in_the_way.len() - MOST_NAMED);
        }
        bail!(
            "this command did not write these files, or they have changed since, so it will not replace them:\n\
             {names}hint: move them away, or name another folder with --out; --force replaces them"
        )
    }

    /// The files that this writer has written or inherited, whether or not they are still there.
    pub fn paths(&self) -> Result<BTreeSet<String>> {
        Ok(self.paths_in(&self.ledger()?).collect())
    }

    pub fn has_ledger(&self) -> bool {
        self.folder.join(LEDGER).exists()
    }

    /// Takes over files that a release without ledgers wrote. Nothing shows whether they have been
    /// edited since, so each is copied to [`BEFORE_UPGRADE`] when its turn comes to be replaced or
    /// deleted.
    pub fn inherit(&self, paths: impl IntoIterator<Item = String>) -> Result<()> {
        let mut inherited = Ledger::new();
        for path in paths {
            if let Some(sha256) = self.digest_of(&path)? {
                inherited.insert(Written {
                    path,
                    writer: INHERITED.into(),
                    sha256,
                });
            }
        }
        self.lock()?
            .write_all(lines(&inherited)?.as_bytes())
            .with_context(|| self.cannot_write())
    }

    fn keep_copy(&self, path: &str) -> Result<()> {
        let copies = self.folder.join(BEFORE_UPGRADE);
        terminal::note_once(format!(
            "files that an earlier release wrote are kept in folders called {BEFORE_UPGRADE}"
        ));
        files::write(&copies.join(path), fs::read(self.folder.join(path))?)
    }

    fn find(&self, path: &str, ledger: &Ledger) -> Result<Found> {
        let Some(sha256) = self.digest_of(path)? else {
            return Ok(Found::Nothing);
        };
        let file = self.folder.join(path);
        match self.find_content(path, sha256, ledger) {
            Found::Foreign if file.is_file() => {
                Ok(self.find_content(path, files::digest_as_committed(&file)?, ledger))
            }
            found => Ok(found),
        }
    }

    fn find_content(&self, path: &str, sha256: String, ledger: &Ledger) -> Found {
        let own = self.entry(path, sha256);
        if ledger.contains(&own) {
            Found::Own
        } else if ledger.contains(&Written {
            writer: INHERITED.into(),
            ..own
        }) {
            Found::Inherited
        } else {
            Found::Foreign
        }
    }

    /// `None` if nothing is there. A folder or a broken link has a digest that no file has.
    fn digest_of(&self, path: &str) -> Result<Option<String>> {
        let file = self.folder.join(path);
        if file.symlink_metadata().is_err() {
            Ok(None)
        } else if file.is_file() {
            files::digest_path(&file).map(Some)
        } else {
            Ok(Some(String::new()))
        }
    }

    fn entry(&self, path: &str, sha256: String) -> Written {
        Written {
            path: path.to_owned(),
            writer: self.writer.clone(),
            sha256,
        }
    }

    fn paths_in(&self, ledger: &Ledger) -> impl Iterator<Item = String> {
        let own = ledger
            .iter()
            .filter(|entry| entry.writer == self.writer || entry.writer == INHERITED);
        own.map(|entry| entry.path.clone())
    }

    /// A damaged line is passed over, so its file counts as someone else's.
    fn ledger(&self) -> Result<Ledger> {
        let path = self.folder.join(LEDGER);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let entries = bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok());
        // A ledger may come with someone else's results, and must not reach outside its folder.
        let is_inside =
            |entry: &Written| entry.path.split('/').all(|part| !matches!(part, "" | ".."));
        Ok(entries.filter(is_inside).collect())
    }

    /// The ledger, open for appending. Whoever held the lock before may have replaced the file.
    fn lock(&self) -> Result<File> {
        let path = self.folder.join(LEDGER);
        loop {
            let locked = files::lock(&path)?;
            if path
                .metadata()
                .is_ok_and(|now| locked.metadata().is_ok_and(|held| held.ino() == now.ino()))
            {
                return Ok(locked);
            }
        }
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.folder.join(LEDGER).display())
    }
}

fn lines<'a>(entries: impl IntoIterator<Item = &'a Written>) -> Result<String> {
    entries
        .into_iter()
        .map(|entry| Ok(serde_json::to_string(entry)? + "\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(all: &[(&str, &str)]) -> Vec<OutputFile> {
        all.iter()
            .map(|&(path, content)| (path.into(), content.into()))
            .collect()
    }

    fn read(folder: &Path, path: &str) -> Option<String> {
        fs::read_to_string(folder.join(path)).ok()
    }

    #[test]
    fn only_unchanged_own_files_are_replaced_or_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::new(folder.path(), "one", Overwrite::OwnFiles);
        fs::write(folder.path().join("notes"), "mine").unwrap();
        output.write(&files(&[("a", "1"), ("in/b", "1")])).unwrap();
        output.replace(&files(&[("a", "2")]), |_| true).unwrap();
        let found = ["a", "in/b", "notes"].map(|path| read(folder.path(), path));
        assert_eq!(found, [Some("2".into()), None, Some("mine".into())]);

        fs::write(folder.path().join("a"), "edited").unwrap();
        for new in [
            files(&[("c", "3"), ("a", "3")]),
            files(&[("c", "3"), ("notes", "3")]),
            files(&[("c", "3")]),
        ] {
            let error = output.replace(&new, |_| true).unwrap_err().to_string();
            assert!(
                error.contains(&format!("{}\n", folder.path().join("a").display())),
                "{error}"
            );
            assert_eq!(read(folder.path(), "c"), None);
        }
        Output::new(folder.path(), "one", Overwrite::AnyFile)
            .write_one("a", "4")
            .unwrap();
        output.write_one("a", "5").unwrap();
    }

    #[test]
    fn a_file_to_which_git_gave_other_line_ends_is_still_its_writers() {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::new(folder.path(), "one", Overwrite::OwnFiles);
        output.write_one("a", "1\n2\n").unwrap();
        for name in ["a", LEDGER] {
            let text = read(folder.path(), name).unwrap().replace('\n', "\r\n");
            fs::write(folder.path().join(name), text).unwrap();
        }
        output.write_one("a", "3\n").unwrap();
    }

    #[test]
    fn two_writers_leave_each_other_alone() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other] =
            ["one", "other"].map(|writer| Output::new(folder.path(), writer, Overwrite::OwnFiles));
        one.write_one("a", "1").unwrap();
        other.replace(&files(&[("b", "2")]), |_| true).unwrap();
        assert!(other.write_one("a", "2").is_err());
        assert_eq!(read(folder.path(), "a"), Some("1".into()));
    }

    #[test]
    fn an_inherited_file_is_kept_when_it_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::new(folder.path(), "one", Overwrite::OwnFiles);
        ["same", "changed", "stale"]
            .iter()
            .for_each(|path| fs::write(folder.path().join(path), "old").unwrap());
        output
            .inherit(["same", "changed", "stale", "absent"].map(String::from))
            .unwrap();
        output
            .replace(&files(&[("same", "old"), ("changed", "new")]), |_| true)
            .unwrap();
        let kept = ["same", "changed", "stale"]
            .map(|path| read(&folder.path().join(BEFORE_UPGRADE), path));
        assert_eq!(kept, [None, Some("old".into()), Some("old".into())]);
    }
}
