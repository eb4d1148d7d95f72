//! A test method's past: the commits that changed its lines, through merges and renamings.

mod methods;

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    rc::Rc,
};

use anyhow::Result;
use git2::{Commit, DiffFindOptions, Mailmap, Oid, Repository};

use self::methods::Methods;
use crate::services::checkout::Checkout;

pub struct History<'a> {
    repository: &'a Repository,
    head: Oid,
    mailmap: Mailmap,
    commits_by_author: HashMap<String, u64>,
    /// The commit that last changed a file, seen from another.
    last_changes: HashMap<(Oid, String), Oid>,
    /// Old paths by new ones, for a parent and its child.
    renames: HashMap<(Oid, Oid), HashMap<String, String>>,
    versions: HashMap<Oid, Rc<Methods>>,
}

pub struct Past {
    /// With the one that added the method.
    pub commits: Vec<Oid>,
    pub contributors: usize,
    /// The mean of its contributors' shares of the project's commits.
    pub expertise: f64,
}

impl<'a> History<'a> {
    pub fn new(checkout: &'a Checkout) -> Result<Self> {
        let repository = &checkout.repository;
        let mut history = Self {
            repository,
            head: checkout.commit,
            mailmap: repository.mailmap()?,
            commits_by_author: HashMap::new(),
            last_changes: HashMap::new(),
            renames: HashMap::new(),
            versions: HashMap::new(),
        };
        let mut walk = repository.revwalk()?;
        walk.push(checkout.commit)?;
        for commit in walk {
            *history
                .commits_by_author
                .entry(history.author(commit?)?)
                .or_default() += 1;
        }
        Ok(history)
    }

    /// The past of the methods that start on these lines of a file; `None` where none does.
    pub fn of_methods(&mut self, path: &str, lines: &[usize]) -> Result<Vec<Option<Past>>> {
        let pasts = lines
            .iter()
            .map(|&line| self.of_method(path, line))
            .collect();
        self.versions.clear();
        self.last_changes.clear();
        pasts
    }

    fn of_method(&mut self, path: &str, line: usize) -> Result<Option<Past>> {
        let newest = self.version(&self.repository.find_commit(self.head)?, path)?;
        let Some(method) = newest.and_then(|methods| methods.starting_at(line)) else {
            return Ok(None);
        };
        let mut open = vec![(self.head, path.to_owned(), method)];
        let mut seen = HashSet::new();
        let mut commits = Vec::new();
        while let Some((from, path, method)) = open.pop() {
            let commit = self.last_change(from, &path)?;
            let Some(now) = self.version(&commit, &path)? else {
                continue;
            };
            if !seen.insert(commit.id()) {
                continue;
            }
            let mut earlier = Vec::new();
            let mut unchanged = None;
            for parent in commit.parents() {
                let Some(old_path) = self.path_in(&parent, &commit, &path)? else {
                    continue;
                };
                let Some(before) = self.version(&parent, &old_path)? else {
                    continue;
                };
                if let Some(old) = before.ancestor_of(&now, method) {
                    unchanged = unchanged
                        .or((before.text(old) == now.text(method)).then_some(earlier.len()));
                    earlier.push((parent.id(), old_path, old));
                }
            }
            // A merge that takes one side's lines has changed nothing, and the other side is no
            // part of their past.
            match unchanged {
                Some(side) => open.push(earlier.swap_remove(side)),
                None => {
                    commits.push(commit.id());
                    open.extend(earlier);
                }
            }
        }
        let authors = commits
            .iter()
            .map(|&commit| self.author(commit))
            .collect::<Result<HashSet<_>>>()?;
        let theirs: u64 = authors
            .iter()
            .map(|author| self.commits_by_author[author])
            .sum();
        let expertise = theirs as f64
            / self.commits_by_author.values().sum::<u64>() as f64
            / authors.len() as f64;
        Ok(Some(Past {
            commits,
            contributors: authors.len(),
            expertise,
        }))
    }

    /// By name, since people change their addresses more often.
    fn author(&self, commit: Oid) -> Result<String> {
        let commit = self.repository.find_commit(commit)?;
        // git takes an author without a name or an address, and libgit2 maps none such.
        let author = commit
            .author_with_mailmap(&self.mailmap)
            .unwrap_or_else(|_| commit.author());
        let name = author.name_bytes();
        // Names are only told apart, so one that is not UTF-8 stands for itself, escaped.
        Ok(
            str::from_utf8(name)
                .map_or_else(|_| name.escape_ascii().to_string(), str::to_lowercase),
        )
    }

    fn last_change(&mut self, from: Oid, path: &str) -> Result<Commit<'a>> {
        let key = (from, path.to_owned());
        let mut commit = self
            .repository
            .find_commit(*self.last_changes.get(&key).unwrap_or(&from))?;
        let content = blob(&commit, path);
        while let Some(parent) = commit
            .parents()
            .find(|parent| blob(parent, path) == content)
        {
            commit = parent;
        }
        self.last_changes.insert(key, commit.id());
        Ok(commit)
    }

    fn path_in(&mut self, parent: &Commit, commit: &Commit, path: &str) -> Result<Option<String>> {
        if blob(parent, path).is_some() {
            return Ok(Some(path.to_owned()));
        }
        let key = (parent.id(), commit.id());
        if !self.renames.contains_key(&key) {
            let mut diff = self.repository.diff_tree_to_tree(
                Some(&parent.tree()?),
                Some(&commit.tree()?),
                None,
            )?;
            diff.find_similar(Some(
                DiffFindOptions::new().renames(true).rename_limit(10_000),
            ))?;
            let text = |file: git2::DiffFile| Some(file.path()?.to_str()?.to_owned());
            let renamed = diff
                .deltas()
                .filter(|delta| delta.status() == git2::Delta::Renamed);
            self.renames.insert(
                key,
                renamed
                    .filter_map(|delta| text(delta.new_file()).zip(text(delta.old_file())))
                    .collect(),
            );
        }
        Ok(self.renames[&key].get(path).cloned())
    }

    fn version(&mut self, commit: &Commit, path: &str) -> Result<Option<Rc<Methods>>> {
        let Some(id) = blob(commit, path) else {
            return Ok(None);
        };
        if !self.versions.contains_key(&id) {
            // Versions are only compared, and a file's encoding may have changed on the way, so
            // bytes are what counts.
            let text = identifier_bytes(self.repository.find_blob(id)?.content());
            self.versions.insert(id, Rc::new(Methods::of(text)));
        }
        Ok(self.versions.get(&id).cloned())
    }
}

/// Each byte beyond ASCII becomes a letter of its own, which the parser takes in names, literals
/// and comments alike.
fn identifier_bytes(bytes: &[u8]) -> String {
    const LATIN_EXTENDED_A: u32 = 0x100;
    let letter = |byte: u8| {
        char::from_u32(LATIN_EXTENDED_A + u32::from(byte - 0x80)).expect("these are letters")
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes
        .iter()
        .map(|&byte| {
            if byte.is_ascii() {
                char::from(byte)
            } else {
                letter(byte)
            }
        })
        .collect()
}

fn blob(commit: &Commit, path: &str) -> Option<Oid> {
    Some(commit.tree().ok()?.get_path(Path::new(path)).ok()?.id())
}
