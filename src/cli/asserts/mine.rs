//! `suitelab asserts mine`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::{
    analysis::asserts::{
        abstraction::IDIOMS,
        mining::{self, Mined, Split},
    },
    base::{row::Datum, terminal},
    cli::{Force, Printing, Reading},
    engine::java_sources,
    report::Table,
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
    #[command(flatten)]
    reading: Reading,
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
        reading,
    } = arguments;
    let of = |name: &String| {
        Ok(mining::mine(
            &java_sources::of_project(name, &reading.encoding())
                .with_context(|| format!("cannot mine {name}"))?,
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
