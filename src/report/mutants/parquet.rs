//! `mutants.parquet`: a row for each cell and mutant. It names no test, so it can be published where the
//! suites cannot.

use std::{collections::HashMap, fs::File, path::Path, time::SystemTime};

use anyhow::{Context, Result};
use polars::prelude::{DataFrame, ParquetReader, ParquetWriter, SerReader, df};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{
    analysis::mutation::Outcome,
    base::store::{Output, Overwrite},
    report::{record::Record, results},
};

/// A row of a cell's `mutants.csv`, which has one for each mutant and test.
#[derive(Deserialize)]
struct Pair {
    mutant: i64,
    class: String,
    line: i64,
    method: String,
    descriptor: String,
    mutator: String,
    indexes: String,
    description: String,
    outcome: Outcome,
}

/// A cell keeps the rows that the file has for it, unless it has run since. So a clone, which has no
/// suites, loses none.
pub fn write(records: &[Record], output: &Output) -> Result<()> {
    let path = output.folder().join(results::ALL_MUTANTS);
    let earlier = read(&path).unwrap_or_default();
    let rows_of = |record: &Record| {
        let cell = results::cell(output.folder(), record, Overwrite::OwnFiles);
        let file = cell.folder().join(results::MUTANTS);
        match earlier.get(&record.columns.cell) {
            Some(rows) if modified(&file) < modified(&path) => Ok(Some(rows.clone())),
            _ if !file.exists() => Ok(None),
            _ => of_cell(&record.columns.cell, &file)
                .with_context(|| format!("cannot read {}", file.display()))
                .map(Some),
        }
    };
    let mutated = records.par_iter().filter(|it| it.columns.mutants > Some(0));
    let parts = mutated.map(rows_of).collect::<Result<Vec<_>>>()?;
    let mut parts = parts.into_iter().flatten();
    let mut all = match parts.next() {
        Some(first) => first,
        None if earlier.is_empty() => return Ok(()),
        None => frame("", &[])?,
    };
    for part in parts {
        all.vstack_mut_owned(part)?;
    }
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(all.rechunk_mut())?;
    output.write_one(results::ALL_MUTANTS, bytes)
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// By cell.
fn read(path: &Path) -> Result<HashMap<String, DataFrame>> {
    let all = ParquetReader::new(File::open(path)?).finish()?;
    let cells: Vec<_> = all.column("cell")?.str()?.iter().collect();
    let mut by_cell = HashMap::new();
    let mut first = 0;
    for rows in cells.chunk_by(|one, next| one == next) {
        by_cell.insert(
            rows[0].unwrap_or_default().to_owned(),
            all.slice(first, rows.len()),
        );
        first += rows.len() as i64;
    }
    Ok(by_cell)
}

fn of_cell(cell: &str, file: &Path) -> Result<DataFrame> {
    let pairs = csv::Reader::from_path(file)?.into_deserialize();
    let pairs = pairs.collect::<Result<Vec<Pair>, _>>()?;
    frame(
        cell,
        &Vec::from_iter(pairs.chunk_by(|one, next| one.mutant == next.mutant)),
    )
}

fn frame(cell: &str, mutants: &[&[Pair]]) -> Result<DataFrame> {
    let text = |field: fn(&Pair) -> &str| Vec::from_iter(mutants.iter().map(|it| field(&it[0])));
    let number = |field: fn(&Pair) -> i64| Vec::from_iter(mutants.iter().map(|it| field(&it[0])));
    let tests = |counts: fn(Outcome) -> bool| {
        let count = |pairs: &&[Pair]| pairs.iter().filter(|it| counts(it.outcome)).count() as i64;
        Vec::from_iter(mutants.iter().map(count))
    };
    let outcome = |pairs: &&[Pair]| {
        pairs
            .iter()
            .map(|it| it.outcome)
            .min()
            .map(|it| it.to_string())
    };
    Ok(df!(
        "cell" => vec![cell; mutants.len()],
        "mutant" => number(|it| it.mutant),
        "class" => text(|it| &it.class),
        "line" => number(|it| it.line),
        "method" => text(|it| &it.method),
        "descriptor" => text(|it| &it.descriptor),
        "mutator" => text(|it| &it.mutator),
        "indexes" => text(|it| &it.indexes),
        "description" => text(|it| &it.description),
        "outcome" => Vec::from_iter(mutants.iter().map(outcome)),
        "tests_run" => tests(|it| it != Outcome::NotCovered),
        "tests_killing" => tests(|it| it == Outcome::Killed),
    )?)
}
