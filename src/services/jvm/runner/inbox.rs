//! The one folder that a shared JVM may read beside its frameworks. A confined JVM is told what it
//! may read when it starts, so each suite's class path and overlays are copied here.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::base::store::files;

pub struct Inbox {
    folder: TempDir,
    /// A hash of the subject whose files it holds.
    subject: String,
    /// For each jar or folder, the folder that holds its copy.
    copies: HashMap<PathBuf, PathBuf>,
    /// No two copies ever get one name, since the JVM remembers class files by their paths.
    next_number: usize,
}

impl Inbox {
    pub fn new(folder: TempDir) -> Self {
        Self {
            folder,
            subject: String::new(),
            copies: HashMap::new(),
            next_number: 0,
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn has_subject(&self, subject: &str) -> bool {
        self.subject == subject
    }

    /// Removes all that belongs to another subject, or to a suite that is done.
    pub fn prepare_for(&mut self, subject: &str) -> Result<()> {
        let is_same_subject = self.has_subject(subject);
        let is_stale = |original: &PathBuf, _: &mut PathBuf| !is_same_subject || !original.exists();
        for (_, holder) in self.copies.extract_if(is_stale) {
            files::remove_folder(&holder)?;
        }
        self.subject = subject.to_owned();
        Ok(())
    }

    pub fn copy_of(&mut self, original: &Path) -> Result<PathBuf> {
        let name = original.file_name().unwrap_or("classes".as_ref());
        if let Some(holder) = self.copies.get(original) {
            return Ok(holder.join(name));
        }
        let holder = self.path().join(self.next_number.to_string());
        self.next_number += 1;
        let copy = holder.join(name);
        if original.is_dir() {
            fs::create_dir_all(&copy)?;
            files::copy_folder(original, &copy)?;
        } else if original.exists() {
            fs::create_dir(&holder)?;
            fs::copy(original, &copy)
                .with_context(|| format!("cannot copy {}", original.display()))?;
        }
        self.copies.insert(original.to_owned(), holder);
        Ok(copy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suite_finds_nothing_of_another_subject() {
        let subject = tempfile::tempdir().unwrap();
        files::write(&subject.path().join("a/A.class"), "first").unwrap();
        let mut inbox = Inbox::new(tempfile::tempdir().unwrap());
        inbox.prepare_for("one").unwrap();
        let copy = inbox.copy_of(subject.path()).unwrap();
        inbox.prepare_for("one").unwrap();
        assert_eq!(fs::read(copy.join("a/A.class")).unwrap(), b"first");
        inbox.prepare_for("two").unwrap();
        assert!(files::list(inbox.path()).unwrap().is_empty());
        assert_ne!(inbox.copy_of(subject.path()).unwrap(), copy);
    }
}
