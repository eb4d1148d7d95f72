//! Reads and parses a project's sources, from wherever they are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::json;

use super::named_files;
use crate::{
    base::{
        store::{Home, Key, files},
        terminal,
        text::Encoding,
    },
    java::{self, Source, symbols::Container},
    services::{
        checkout::{self, Checkout},
        jvm::builds::maven::Coordinates,
        session::{Session, Setup},
    },
};

/// From a folder, a sources jar, a git address or Maven coordinates.
pub fn of_project(name: &str, encoding: &Encoding) -> Result<Vec<Source>> {
    if checkout::is_address(name) {
        let (url, revision) = name
            .split_once('#')
            .map_or((name, None), |(url, revision)| (url, Some(revision)));
        let checkout = Checkout::remote(&Home::locate()?, url, revision)?;
        let files = checkout.files("", |path| path.ends_with(".java"))?;
        return Ok(parse(files, encoding));
    }
    let coordinates = if Path::new(name).exists() {
        None
    } else {
        Coordinates::parse(name).ok()
    };
    let Some(artifact) = coordinates else {
        return at_paths(&[name.into()], encoding);
    };
    let jvm = Session::open(Setup::default())?.jvm;
    let mut jars = Vec::new();
    for classifier in ["sources", "test-sources"] {
        let key = Key::new("sources", json!([artifact, classifier]));
        let folder = jvm.home.store().folder(&key, |folder| {
            jvm.fetch_classified(&artifact, classifier, folder)
        })?;
        let found: Vec<_> = files::list(&folder)?
            .into_iter()
            .filter(|file| file.extension().is_some_and(|it| it == "jar"))
            .collect();
        if found.is_empty() {
            terminal::warn(format!(
                "{name} has published no {classifier} jar; its git repository may do"
            ));
        }
        jars.extend(found);
    }
    at_paths(&jars, encoding)
}

/// From Java files, folders of them and jars.
pub fn at_paths(paths: &[PathBuf], encoding: &Encoding) -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for path in paths {
        named_files::require_existing(path)?;
        if path.is_dir() || path.extension().is_some_and(|ending| ending == "java") {
            for file in named_files::java_files(path)? {
                found.push((
                    file.display().to_string(),
                    std::fs::read(&file)
                        .with_context(|| format!("cannot read {}", file.display()))?,
                ));
            }
            continue;
        }
        let mut jar = Container::open(path)?;
        for name in jar
            .file_names()?
            .into_iter()
            .filter(|name| name.ends_with(".java"))
        {
            found.extend(jar.read(&name)?.map(|bytes| (name, bytes)));
        }
    }
    Ok(parse(found, encoding))
}

fn parse(mut all: Vec<(String, Vec<u8>)>, encoding: &Encoding) -> Vec<Source> {
    all.retain(|(name, _)| !name.ends_with("-info.java"));
    all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let one = |(name, bytes): (String, Vec<u8>)| {
        let source = encoding
            .text_of(&bytes, java::MAX_BYTES)
            .and_then(Source::parse_valid);
        source
            .inspect_err(|why| terminal::warn(format!("{name} is left out: {why}")))
            .ok()
    };
    all.into_par_iter().filter_map(one).collect()
}
