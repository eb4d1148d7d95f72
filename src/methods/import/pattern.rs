//! A path with placeholders and wildcards, which gives each cell its own folder or files.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, bail};
use regex::{Captures, Regex};

use super::archive;
use crate::{
    base::yaml::Document,
    java::symbols,
    subjects::{Subject, defects4j::Bug},
};

const PLACEHOLDERS: [&str; 9] = [
    "name",
    "class",
    "package_path",
    "project",
    "dataset",
    "bug_project",
    "bug",
    "generator",
    "repeat",
];
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^}]*)\}?").unwrap());

/// The cell whose files are looked for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub dataset: &'a str,
    pub project: &'a str,
    pub class: &'a str,
    pub bug: Option<Bug>,
    pub generator: &'a str,
    pub repeat: u64,
    /// For a rewrite, the name of its original's file.
    pub original_name: Option<&'a str>,
}

impl<'a> Wanted<'a> {
    /// For a generator's own suite.
    pub fn of(subject: &'a Subject, repeat: u64) -> Self {
        Self {
            dataset: &subject.dataset,
            project: &subject.project,
            class: &subject.target.class,
            bug: subject.bug,
            generator: "",
            repeat,
            original_name: None,
        }
    }
}

pub struct Pattern {
    /// The folder above the first placeholder or wildcard.
    fixed_folder: PathBuf,
    rest: String,
    names_files: bool,
}

impl Pattern {
    pub fn new(written: &str, document: &Document) -> Result<Self> {
        let place = document.place(written);
        let mut used = PLACEHOLDER.captures_iter(written);
        if let Some(unknown) =
            used.find(|found| !PLACEHOLDERS.contains(&&found[1]) || !found[0].ends_with('}'))
        {
            bail!(
                "{place}: {written} has an unknown placeholder, {}\nhint: use {{{}}}",
                &unknown[0],
                PLACEHOLDERS.join("}, {")
            );
        }
        let path = Path::new(written);
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let names_files = ["java", "txt", "md"].iter().any(|known| ending == *known)
            || archive::is_archive(path)
            || written.ends_with('*');
        let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
        let varying = parts.iter().position(|part| part.contains(['{', '*', '?']));
        let fixed_parts = varying.unwrap_or(parts.len() - usize::from(names_files));
        let mut fixed_folder: PathBuf = path.iter().take(fixed_parts).collect();
        if fixed_parts == 0 {
            fixed_folder.push(".");
        }
        let pattern = Self {
            fixed_folder: document.existing(&fixed_folder)?.components().collect(),
            rest: parts[fixed_parts..].join("/").replace('[', "[[]"),
            names_files,
        };
        glob::Pattern::new(&pattern.rest).with_context(|| {
            format!("{place}: cannot read {written}\nhint: ** must stand alone between slashes")
        })?;
        Ok(pattern)
    }

    /// Otherwise it names folders, in which a suite is found by its name.
    pub fn names_files(&self) -> bool {
        self.names_files
    }

    pub fn fixed_folder(&self) -> &Path {
        &self.fixed_folder
    }

    /// With its placeholders filled in.
    pub fn varying_part(&self, wanted: &Wanted) -> String {
        let (package, name) = symbols::split_name(wanted.class);
        self.fill(|placeholder| match placeholder {
            "name" => Some(name.to_owned()),
            "class" => Some(wanted.class.to_owned()),
            "package_path" => Some(package.replace('.', "/")),
            "project" => Some(wanted.project.to_owned()),
            "dataset" => Some(wanted.dataset.to_owned()),
            "bug_project" => wanted.bug.map(|bug| bug.project.to_owned()),
            "bug" => wanted.bug.map(|bug| bug.id.to_string()),
            "generator" => Some(wanted.generator.to_owned()),
            _ => Some(wanted.repeat.to_string()),
        })
    }

    pub fn matches(&self, wanted: &Wanted) -> Result<Vec<PathBuf>> {
        self.find(&self.varying_part(wanted))
    }

    pub fn matches_for_any_cell(&self) -> Result<Vec<PathBuf>> {
        let mut found = self.find(&self.fill(|_| None))?;
        found.retain(|path| path.is_file() == self.names_files);
        Ok(found)
    }

    /// A placeholder that has no value matches anything.
    fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> String {
        let fill_part = |part: &str| {
            if part == "**" || part == "{package_path}" && value_of("package_path").is_none() {
                return "**".to_owned();
            }
            let value = |found: &Captures| {
                value_of(&found[1]).map_or("*".into(), |value| glob::Pattern::escape(&value))
            };
            let mut filled = PLACEHOLDER.replace_all(part, value).into_owned();
            while filled.contains("**") {
                filled = filled.replace("**", "*");
            }
            filled
        };
        let parts = self.rest.split('/').map(fill_part);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join("/")
    }

    fn find(&self, filled: &str) -> Result<Vec<PathBuf>> {
        if filled.is_empty() {
            return Ok(vec![self.fixed_folder.clone()]);
        }
        let folder = glob::Pattern::escape(&self.fixed_folder.to_string_lossy());
        // File managers and archivers leave hidden copies, such as ._OptionTest.java.
        let options = glob::MatchOptions {
            require_literal_leading_dot: true,
            ..glob::MatchOptions::new()
        };
        let found = glob::glob_with(&format!("{folder}/{filled}"), options)?;
        Ok(found.collect::<Result<_, _>>()?)
    }
}
