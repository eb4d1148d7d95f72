//! One folder of resources, and which of its files a build puts on the class path.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use crate::base::store::files;

pub struct ResourceFolder {
    folder: PathBuf,
    /// The folder on the class path that the files go to.
    target: PathBuf,
    /// Patterns as in Ant. With no `includes`, every file is included.
    includes: Vec<String>,
    excludes: Vec<String>,
    /// Maven puts the values of properties into its files.
    pub(super) is_filtered: bool,
}

impl ResourceFolder {
    /// From its folder, its target, its includes, its excludes and whether it is filtered, with tabs
    /// between those and commas between patterns.
    pub(super) fn read(described: &str) -> Result<Self> {
        let mut parts = described.split('\t');
        let mut next = || parts.next().unwrap_or_default();
        let patterns = |list: &str| {
            list.split(',')
                .filter(|it| !it.is_empty())
                .map(String::from)
                .collect()
        };
        let folder = files::resolved(Path::new(next()))?;
        let target = PathBuf::from(next());
        let stays_on_the_class_path = target
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        Ok(Self {
            folder,
            target: if stays_on_the_class_path {
                target
            } else {
                PathBuf::new()
            },
            includes: patterns(next()),
            excludes: patterns(next()),
            is_filtered: next() == "true",
        })
    }

    /// The name that a file has on the class path; `None` if it is not one of these resources.
    pub fn name_of(&self, file: &Path) -> Option<PathBuf> {
        let within = file.strip_prefix(&self.folder).ok()?;
        let matches = |pattern: &String| matches_as_in_ant(pattern, within) == Some(true);
        let is_included = self.includes.is_empty() || self.includes.iter().any(matches);
        (is_included && !self.excludes.iter().any(matches)).then(|| self.target.join(within))
    }

    /// Each file's name on the class path, and where it lies.
    pub fn files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        if !self.folder.is_dir() {
            return Ok(Vec::new());
        }
        // The folder may be the whole project, of which only its licence is wanted.
        let goes_deep = |pattern: &String| pattern.contains('/') || pattern.contains("**");
        let is_flat = !self.includes.is_empty() && !self.includes.iter().any(goes_deep);
        let depth = if is_flat { 1 } else { usize::MAX };
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.folder)
            .follow_links(true)
            .max_depth(depth)
        {
            if entry.as_ref().is_err_and(files::is_link_to_nothing) {
                continue;
            }
            let entry = entry?;
            if entry.file_type().is_file() {
                files.extend(
                    self.name_of(entry.path())
                        .map(|name| (name, entry.into_path())),
                );
            }
        }
        Ok(files)
    }
}

/// `None` for a pattern that cannot be read.
fn matches_as_in_ant(pattern: &str, path: &Path) -> Option<bool> {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let whole_folder = if pattern.ends_with('/') { "**" } else { "" };
    let pattern = Pattern::new(&format!("{pattern}{whole_folder}")).ok()?;
    Some(pattern.matches_path_with(path, options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_whole_project_only_the_included_files_are_resources() {
        let licences = ResourceFolder::read("/shop\tMETA-INF\t*.txt\tTODO.txt").unwrap();
        let name = |file: &str| licences.name_of(Path::new(file));
        assert_eq!(name("/shop/NOTICE.txt"), Some("META-INF/NOTICE.txt".into()));
        assert_eq!(
            [name("/shop/TODO.txt"), name("/shop/src/a.txt")],
            [None, None]
        );
    }
}
