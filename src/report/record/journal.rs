//! `records.jsonl`: records as they arrive, a line each. A cell's last line counts.
//!
//! It is what `status`, `show` and `report` read, so they work during a run and after a kill.

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Record;
use crate::base::{store::files, terminal};

pub const FILE_NAME: &str = "records.jsonl";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Line<R> {
    format: u32,
    record: R,
}

pub struct Journal {
    path: PathBuf,
}

/// The latest record of each cell in a results folder.
pub fn read(results: &Path) -> Result<HashMap<String, Record>> {
    let path = results.join(FILE_NAME);
    let mut records = HashMap::new();
    if !path.exists() {
        return Ok(records);
    }
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let parsed: Vec<_> = lines
        .par_iter()
        .map(|line| serde_json::from_slice::<Line<Record>>(line))
        .collect();
    for (index, (line, parsed)) in lines.iter().zip(parsed).enumerate() {
        match parsed {
            Ok(Line { format, record }) => {
                ensure!(
                    format == FORMAT,
                    "{} has format {format}\nhint: upgrade suitelab",
                    path.display()
                );
                records.insert(record.columns.cell.clone(), record);
            }
            // A last line without its end was being written.
            Err(_) if !line.ends_with(b"\n") => {}
            Err(why) => terminal::warn(format!(
                "{}, line {}, is damaged ({why}); `suitelab run` restores that cell",
                path.display(),
                index + 1
            )),
        }
    }
    Ok(records)
}

/// Whether the folder has a journal, as opposed to none or another file of that name.
pub fn holds_a_record(results: &Path) -> bool {
    let Ok(file) = fs::File::open(results.join(FILE_NAME)) else {
        return false;
    };
    let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    lines.any(|line| serde_json::from_slice::<Line<Record>>(&line).is_ok())
}

impl Journal {
    pub fn of(results: &Path) -> Self {
        Self {
            path: results.join(FILE_NAME),
        }
    }

    /// The caller has the results folder to itself.
    pub fn replace(&self, records: &[Record]) -> Result<()> {
        files::write(
            &self.path,
            records.iter().map(line).collect::<Result<String>>()?,
        )
    }

    /// Under a lock, since shards on other machines append too.
    pub fn append<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Result<()> {
        let lines = records.into_iter().map(line).collect::<Result<String>>()?;
        let written = files::lock(&self.path)?.write_all(lines.as_bytes());
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn line(record: &Record) -> Result<String> {
    Ok(serde_json::to_string(&Line {
        format: FORMAT,
        record,
    })? + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_whole_line_of_a_cell_counts() {
        let folder = tempfile::tempdir().unwrap();
        let mut record = Record::default();
        let journal = Journal::of(folder.path());
        journal.replace(std::slice::from_ref(&record)).unwrap();
        record.columns.line_coverage = Some(1.0 / 3.0);
        record.metrics.insert("cctr".into(), 4_u64.into());
        record.metrics.insert("meteor".into(), 1.0.into());
        journal.append([&record]).unwrap();
        files::lock(&journal.path)
            .unwrap()
            .write_all(br#"{"format":1,"record":{"pl"#)
            .unwrap();
        assert_eq!(read(folder.path()).unwrap()[""], record);
    }
}
