//! One commit of a git repository, which is cloned if it is remote and never changed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use git2::{
    FetchOptions, ObjectType, Oid, ProxyOptions, Repository, TreeWalkMode, TreeWalkResult,
    build::RepoBuilder,
};

use crate::{
    base::{
        store::{Home, files},
        terminal,
    },
    services::tools,
};

const SYMBOLIC_LINK: i32 = 0o120000;

pub struct Checkout {
    pub repository: Repository,
    pub commit: Oid,
}

/// A file of a commit.
#[derive(Clone)]
pub struct Tracked {
    pub path: String,
    /// A hash of its content.
    pub id: Oid,
}

impl Checkout {
    pub fn local(folder: &Path, revision: Option<&str>) -> Result<Self> {
        let repository = open(folder)?;
        ensure!(
            !repository.is_shallow(),
            "{} is a shallow clone, so its history is cut\nhint: run `git fetch --unshallow` there",
            folder.display()
        );
        let revision = revision.unwrap_or("HEAD");
        // A clone has the branches of its origin under another name.
        let found = repository
            .revparse_single(revision)
            .or_else(|_| repository.revparse_single(&format!("origin/{revision}")));
        let commit = found
            .and_then(|object| object.peel_to_commit())
            .map(|commit| commit.id());
        let commit = commit.ok().with_context(|| {
            format!("there is no revision {revision}\nhint: name a tag, branch or commit")
        })?;
        Ok(Self { repository, commit })
    }

    /// Cloned once for each revision, so that a branch stays where it was.
    pub fn remote(home: &Home, url: &str, revision: Option<&str>) -> Result<Self> {
        Self::local(&cloned(home, url, revision)?, revision)
    }

    pub fn file(&self, path: &str) -> Result<Vec<u8>> {
        let entry = self
            .repository
            .find_commit(self.commit)?
            .tree()?
            .get_path(path.as_ref());
        let entry = entry
            .ok()
            .with_context(|| format!("the commit {} has no {path}", self.commit))?;
        Ok(self.repository.find_blob(entry.id())?.content().to_vec())
    }

    /// The paths and contents of the files under a folder of the commit.
    pub fn files(
        &self,
        under: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let listed = self.list(under)?.into_iter();
        listed
            .filter(|file| wanted(&file.path))
            .map(|file| self.content(&file).map(|bytes| (file.path, bytes)))
            .collect()
    }

    /// The files at or under a path of the commit, without links.
    pub fn list(&self, under: &str) -> Result<Vec<Tracked>> {
        let under = Path::new(under);
        let mut found = Vec::new();
        self.repository.find_commit(self.commit)?.tree()?.walk(
            TreeWalkMode::PreOrder,
            |folder, entry| {
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                if !(under.starts_with(&path) || Path::new(&path).starts_with(under)) {
                    return TreeWalkResult::Skip;
                }
                let is_file =
                    entry.kind() == Some(ObjectType::Blob) && entry.filemode() != SYMBOLIC_LINK;
                if is_file && !path.split('/').any(|part| part == "..") {
                    let id = entry.id();
                    found.push(Tracked { path, id });
                }
                TreeWalkResult::Ok
            },
        )?;
        Ok(found)
    }

    pub fn content(&self, file: &Tracked) -> Result<Vec<u8>> {
        let blob = self.repository.find_blob(file.id);
        let blob = blob.with_context(|| format!("the repository lacks {}", file.path))?;
        Ok(blob.content().to_vec())
    }

    /// A partial clone lists files that it does not hold.
    pub fn has_content(&self, file: &Tracked) -> bool {
        self.repository
            .odb()
            .is_ok_and(|objects| objects.exists(file.id))
    }
}

impl Tracked {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// As opposed to a folder.
pub fn is_address(location: &str) -> bool {
    location.contains("://")
}

pub fn holds(folder: &Path, commit: &str) -> Result<bool> {
    Ok(open(folder)?.revparse_single(commit).is_ok())
}

fn open(folder: &Path) -> Result<Repository> {
    Repository::open(folder).with_context(|| {
        format!(
            "{} is not a git repository\nhint: name its top folder",
            folder.display()
        )
    })
}

pub fn cloned(home: &Home, url: &str, revision: Option<&str>) -> Result<PathBuf> {
    let name = format!(
        "clone-{}",
        &files::digest(format!("{url} {revision:?}"))[..12]
    );
    tools::install(home, &name, |folder| {
        let _spinner = terminal::spinner("cloning a repository");
        let mut options = FetchOptions::new();
        let mut proxy = ProxyOptions::new();
        proxy.auto();
        options.proxy_options(proxy);
        let cloned = RepoBuilder::new()
            .bare(true)
            .fetch_options(options)
            .clone(url, folder);
        cloned.map(drop).map_err(|error| {
            anyhow::anyhow!(
                "cannot clone: {}\nhint: check the network, or clone it yourself and name that folder",
                error.message()
            )
        })
    })
}
