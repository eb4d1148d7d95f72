//! `suitelab asserts mine`, and reading a project's sources from wherever they are.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use crate::{
    analysis::asserts::{
        abstraction::IDIOMS,
        mining::{self, Mined, Split},
    },
    base::{
        row::Datum,
        store::{Home, Key, files},
        terminal,
    },
    cli::{Force, Printing, batch},
    java::{self, Source, symbols::Container},
    report::Table,
    services::{
        checkout::{self, Checkout},
        jvm::maven::Coordinates,
        session::{Session, Setup},
    },
};

#[derive(Args)]
pub struct Arguments {
    /// Projects: each a folder, a sources jar, a git address (with #REVISION if you like) or
    /// group:artifact:version
    #[arg(required = true, value_name = "SOURCE")]
    projects: Vec<String>,
    /// Where train, validation, test and abstract go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The shares of train, validation and test
    #[arg(long, value_name = "A,B,C", default_value = "80,10,10", value_parser = shares)]
    split: [u32; 3],
    /// Keep each project within one part, so that no test has a sibling to learn from
    #[arg(long)]
    by_project: bool,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many of the commonest tokens are known, and kept as idioms
    #[arg(long, value_name = "N", default_value_t = IDIOMS)]
    vocabulary: usize,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    printing: Printing,
}

fn shares(text: &str) -> Result<[u32; 3], &'static str> {
    let all: Option<Vec<u32>> = text
        .split([',', '/', ':'])
        .map(|share| share.trim().parse().ok())
        .collect();
    let three = all.and_then(|all| <[u32; 3]>::try_from(all).ok());
    three
        .filter(|[train, ..]| *train > 0)
        .ok_or("write three whole numbers, the first above 0, such as 80,10,10")
}

pub fn mine(arguments: &Arguments) -> Result<()> {
    let Arguments {
        projects,
        out,
        split,
        by_project,
        seed,
        vocabulary,
        force,
        printing,
    } = arguments;
    let of = |name: &String| {
        Ok(mining::mine(
            &sources(name).with_context(|| format!("cannot mine {name}"))?,
        ))
    };
    let mut mined = projects.iter().map(of).collect::<Result<Vec<_>>>()?;
    mining::filter(&mut mined, *vocabulary);
    let row = |(name, it): (&String, &Mined)| {
        let counts = [
            it.tests,
            it.not_one_assertion,
            it.too_long,
            it.unknown_tokens,
            it.duplicates,
            it.pairs.len(),
        ];
        [name.clone().into()]
            .into_iter()
            .chain(counts.map(Datum::from))
            .collect()
    };
    let columns = [
        "project",
        "tests",
        "not_one_assertion",
        "too_long",
        "unknown_tokens",
        "duplicates",
        "pairs",
    ];
    printing.print(&Table::with_rows(
        columns,
        projects.iter().zip(&mined).map(row).collect(),
    ))?;
    ensure!(
        mined.iter().any(|project| !project.pairs.is_empty()),
        "no pair was found, so nothing was written\nhint: name projects with tests that have one assertion"
    );
    let sizes = mining::write(
        &mined,
        &Split {
            shares: *split,
            by_project: *by_project,
            seed: *seed,
        },
        *vocabulary,
        &force.output(out, "asserts mine"),
    )?;
    let sizes: Vec<_> = sizes
        .iter()
        .map(|part| {
            format!(
                "{} in {} ({} once abstracted)",
                part.pairs, part.name, part.abstract_pairs
            )
        })
        .collect();
    terminal::note(format!(
        "the pairs are in {}: {}",
        out.display(),
        sizes.join(", ")
    ));
    Ok(())
}

fn sources(name: &str) -> Result<Vec<Source>> {
    if checkout::is_address(name) {
        let (url, revision) = name
            .split_once('#')
            .map_or((name, None), |(url, revision)| (url, Some(revision)));
        let checkout = Checkout::remote(&Home::locate()?, url, revision)?;
        return Ok(parse(checkout.files("", |path| path.ends_with(".java"))?));
    }
    let coordinates = if Path::new(name).exists() {
        None
    } else {
        Coordinates::parse(name).ok()
    };
    let Some(artifact) = coordinates else {
        return local_sources(&[name.into()]);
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
    local_sources(&jars)
}

/// From Java files, folders of them and jars.
pub fn local_sources(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for path in paths {
        batch::require_existing(path)?;
        if path.is_dir() || path.extension().is_some_and(|ending| ending == "java") {
            for file in batch::java_files(path)? {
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
    Ok(parse(found))
}

fn parse(mut all: Vec<(String, Vec<u8>)>) -> Vec<Source> {
    all.retain(|(name, _)| !name.ends_with("-info.java"));
    all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let one = |(name, bytes): (String, Vec<u8>)| {
        let source = batch::encoding()
            .text_of(&bytes, java::MAX_BYTES)
            .and_then(Source::parse_valid);
        source
            .inspect_err(|why| terminal::warn(format!("{name} is left out: {why}")))
            .ok()
    };
    all.into_par_iter().filter_map(one).collect()
}
