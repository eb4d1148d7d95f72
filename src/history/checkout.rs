//! One commit of a git repository, which is cloned if it is remote and never changed.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use git2::{FetchOptions, ObjectType, Oid, ProxyOptions, Repository, TreeWalkMode, TreeWalkResult, build::RepoBuilder};

use crate::{
    store::{Home, files},
    terminal, tools,
};

const SYMBOLIC_LINK: i32 = 0o120000;

pub struct Checkout {
    pub(super) repository: Repository,
    pub commit: Oid,
}

impl Checkout {
    pub fn local(folder: &Path, revision: Option<&str>) -> Result<Self> {
        let repository = Repository::open(folder)
            .with_context(|| format!("{} is not a git repository\nhint: name its top folder", folder.display()))?;
        ensure!(
            !repository.is_shallow(),
            "{} is a shallow clone, so its history is cut\nhint: run `git fetch --unshallow` there",
            folder.display()
        );
        let revision = revision.unwrap_or("HEAD");
        // A clone has the branches of its origin under another name.
        let found =
            repository.revparse_single(revision).or_else(|_| repository.revparse_single(&format!("origin/{revision}")));
        let commit = found.and_then(|object| object.peel_to_commit()).map(|commit| commit.id());
        let commit = commit
            .ok()
            .with_context(|| format!("there is no revision {revision}\nhint: name a tag, branch or commit"))?;
        Ok(Self { repository, commit })
    }

    /// Cloned once for each revision, so that a branch stays where it was.
    pub fn remote(home: &Home, url: &str, revision: Option<&str>) -> Result<Self> {
        let name = format!("clone-{}", &files::digest(format!("{url} {revision:?}"))[..12]);
        let folder = tools::install(home, &name, |folder| {
            let (_spinner, mut options, mut proxy) =
                (terminal::spinner("cloning a repository"), FetchOptions::new(), ProxyOptions::new());
            proxy.auto();
            options.proxy_options(proxy);
            let cloned = RepoBuilder::new().bare(true).fetch_options(options).clone(url, folder);
            cloned.map(drop).map_err(|error| {
                anyhow::anyhow!(
                    "cannot clone: {}\nhint: check the network, or clone it yourself and name that folder",
                    error.message()
                )
            })
        })?;
        Self::local(&folder, revision)
    }

    /// The paths and contents of the files under a folder of the commit.
    pub fn files(&self, under: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Vec<u8>)>> {
        let (under, mut found) = (Path::new(under), Vec::new());
        self.repository.find_commit(self.commit)?.tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let is_file = entry.kind() == Some(ObjectType::Blob) && entry.filemode() != SYMBOLIC_LINK;
            if is_file
                && Path::new(&path).starts_with(under)
                && !path.split('/').any(|part| part == "..")
                && wanted(&path)
            {
                found.push((path, entry.id()));
            }
            TreeWalkResult::Ok
        })?;
        found.into_iter().map(|(path, id)| Ok((path, self.repository.find_blob(id)?.content().to_vec()))).collect()
    }
}
