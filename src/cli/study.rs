//! `run` and `report` on a file that describes a study.

use std::{num::NonZeroUsize, path::Path, process::ExitCode};

use anyhow::{Result, bail};

use super::{Format, Printing};
use crate::{experiment::Filter, record::study::Studied, study::Study, terminal};

pub fn run(
    study: &Study,
    results: &Path,
    only: &[Filter],
    jobs: Option<NonZeroUsize>,
    printing: &Printing,
) -> Result<ExitCode> {
    let all = study.project_names();
    let named = |filter: &Filter| match filter.project().filter(|name| all.iter().any(|one| one == name)) {
        Some(name) => Ok(name.to_owned()),
        None => bail!("--only matches no repository\nhint: write project=NAME, with one of: {}", all.join(", ")),
    };
    let chosen = if only.is_empty() { all.clone() } else { only.iter().map(named).collect::<Result<_>>()? };
    let records = study.run(results, &chosen, jobs)?;
    report(study, &records, results, printing)?;
    let is_pending = |record: &Studied| chosen.contains(&record.overview.project) && record.overview.commit.is_none();
    Ok(ExitCode::from(u8::from(records.iter().any(is_pending))))
}

pub fn report(study: &Study, records: &[Studied], results: &Path, printing: &Printing) -> Result<()> {
    let [overview, comparison] = study.report(records, results)?;
    if printing.format == Format::Table {
        super::print(&(overview.with_columns(|name| !["commit", "jdk"].contains(&name)).to_text() + "\n"))?;
    }
    printing.print(&comparison)?;
    match records.iter().filter(|record| record.overview.commit.is_none()).count() {
        0 => {}
        count => terminal::note(format!("{count} of {} repositories are pending, and count nowhere", records.len())),
    }
    terminal::note(format!("methods, tables and figures are in {}", results.display()));
    Ok(())
}
