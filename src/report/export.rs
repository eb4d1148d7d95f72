//! The records as CSV and Parquet, with a file for each list that a record holds.

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use polars::prelude::{Column, CsvWriter, DataFrame, ParquetWriter, SerWriter};

use super::render::table::not_a_formula;
use crate::{
    base::{
        row::{Datum, Kind, Row},
        store::OutputFile,
    },
    report::record::{self, Columns, Record},
};

struct Typed {
    schema: Vec<(String, Kind)>,
    rows: Vec<Vec<Datum>>,
}

pub fn files(records: &[Record]) -> Result<Vec<OutputFile>> {
    let cells = cells(records);
    let mut parquet = Vec::new();
    ParquetWriter::new(&mut parquet).finish(&mut cells.frame(str::to_owned)?)?;
    let sheets = [
        ("records.csv", cells),
        (
            "tests.csv",
            list(of_each(records, |record| &record.test_results)),
        ),
        (
            "compile_errors.csv",
            list(of_each(records, |record| &record.compile_errors)),
        ),
        (
            "losses.csv",
            list(of_each(records, |record| &record.losses)),
        ),
        (
            "attempts.csv",
            list(of_each(records, |record| &record.attempts)),
        ),
        ("calls.csv", list(record::distinct_calls(records))),
    ];
    let mut files = vec![("records.parquet".to_owned(), parquet)];
    for (name, sheet) in sheets {
        files.push((name.to_owned(), sheet.to_csv()?));
    }
    Ok(files)
}

/// The items of one list of every record, each with its record.
fn of_each<'a, T: 'a>(
    records: &'a [Record],
    items: fn(&Record) -> &Vec<T>,
) -> impl Iterator<Item = (&'a Record, &'a T)> {
    records
        .iter()
        .flat_map(move |record| items(record).iter().map(move |item| (record, item)))
}

fn cells(records: &[Record]) -> Typed {
    let mut metrics = IndexMap::new();
    for (name, value) in records.iter().flat_map(|record| &record.metrics) {
        let kind = metrics.entry(name).or_insert(None);
        *kind = kind.or(value.kind());
    }
    let fixed = Columns::schema()
        .into_iter()
        .map(|(name, kind)| (name.to_owned(), kind));
    let swept = records.iter().flat_map(|it| it.columns.settings());
    let mut swept: IndexSet<_> = swept.map(|(name, _)| name).collect();
    // Such as `algorithm`, whose column says what ran.
    swept.retain(|name| Columns::schema().iter().all(|(own, _)| own != name));
    let row = |record: &Record| {
        let settings = swept.iter().map(|name| record.columns.setting(name).into());
        let values = metrics
            .keys()
            .map(|&name| record.metrics.get(name).cloned().unwrap_or(Datum::Missing));
        record
            .columns
            .data()
            .into_iter()
            .chain(values)
            .chain(settings)
            .collect()
    };
    Typed {
        schema: fixed
            .chain(
                metrics
                    .iter()
                    .map(|(&name, kind)| (name.clone(), kind.unwrap_or(Kind::Real))),
            )
            .chain(swept.iter().map(|&name| (name.to_owned(), Kind::Text)))
            .collect(),
        rows: records.iter().map(row).collect(),
    }
}

fn list<'a, T: Row + 'a>(items: impl Iterator<Item = (&'a Record, &'a T)>) -> Typed {
    Typed {
        schema: [("cell", Kind::Text)]
            .into_iter()
            .chain(T::schema())
            .map(|(name, kind)| (name.to_owned(), kind))
            .collect(),
        rows: items
            .map(|(record, item)| [vec![record.columns.cell.clone().into()], item.data()].concat())
            .collect(),
    }
}

impl Typed {
    fn to_csv(&self) -> Result<Vec<u8>> {
        let mut csv = Vec::new();
        CsvWriter::new(&mut csv).finish(&mut self.frame(not_a_formula)?)?;
        Ok(csv)
    }

    fn frame(&self, text: fn(&str) -> String) -> Result<DataFrame> {
        let column = |(index, (name, kind)): (usize, &(String, Kind))| {
            let name = name.into();
            let values = self.rows.iter().map(|row| &row[index]);
            match kind {
                Kind::Flag => Column::new(
                    name,
                    values
                        .map(|value| value.kind().map(|_| *value == Datum::Flag(true)))
                        .collect::<Vec<_>>(),
                ),
                Kind::Count => Column::new(
                    name,
                    values
                        .map(|value| value.number().map(|count| count as i64))
                        .collect::<Vec<_>>(),
                ),
                Kind::Real => Column::new(name, values.map(Datum::number).collect::<Vec<_>>()),
                Kind::Text => Column::new(
                    name,
                    values
                        .map(|value| value.text().map(text))
                        .collect::<Vec<_>>(),
                ),
            }
        };
        Ok(DataFrame::new(
            self.rows.len(),
            self.schema.iter().enumerate().map(column).collect(),
        )?)
    }
}
