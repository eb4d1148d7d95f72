//! What `run` and `report` say about a results folder.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use crate::{
    base::terminal,
    cli::{Format, Printing},
    report::{self, Source, record::Status},
};

/// The columns of Table 2 and of the headline table that fit a terminal.
const AXES: [&str; 5] = ["experiment", "dataset", "generator", "approach", "model"];
const RATES: [&str; 9] = [
    "attempts",
    "unavailable",
    "nothing_to_test",
    "pending",
    "parsed",
    "compiled",
    "passed",
    "mean_tests",
    "tests_kept",
];
const QUALITIES: [&str; 8] = [
    "preserved_of_all",
    "unknown",
    "unchanged",
    "discarded",
    "kills_kept",
    "line_coverage_of_all",
    "mutation_score_of_all",
    "readability",
];

pub fn require(results: &Path, file: &str) -> Result<()> {
    let hint = "run the experiment first, or name its results with --out";
    ensure!(
        results.join(file).exists(),
        "there are no records in {}\nhint: {hint}",
        results.display()
    );
    Ok(())
}

pub fn print_summary(sources: &[Source], results: &Path, printing: &Printing) -> Result<()> {
    let rates = report::success_rates(sources);
    if printing.format == Format::Table {
        let cells = sources.iter().flat_map(|it| it.records);
        let swept: HashSet<_> = cells
            .flat_map(|it| it.columns.settings())
            .map(|it| it.0)
            .collect();
        let is_axis = |name: &str| AXES.contains(&name) || swept.contains(name);
        printing.print(&rates.with_columns(|name| is_axis(name) || RATES.contains(&name)))?;
        let qualities = report::headline(sources)
            .for_people()
            .with_columns(|name| is_axis(name) || QUALITIES.contains(&name));
        if qualities
            .columns
            .iter()
            .any(|name| QUALITIES.contains(&name.as_str()))
        {
            crate::cli::print(&format!("\n{}", qualities.to_text()))?;
        }
    } else {
        printing.print(&rates)?;
    }
    let mut causes = IndexMap::new();
    for cell in sources
        .iter()
        .flat_map(|source| source.records)
        .map(|record| &record.columns)
    {
        if let Some(cause) = cell.cause {
            causes
                .entry((cell.status, cause))
                .or_insert((0, &cell.detail))
                .0 += 1;
        }
    }
    causes.sort_keys();
    for ((status, cause), (count, example)) in &causes {
        let example = match example {
            Some(detail) if *status == Status::Pending => format!(": {detail}"),
            _ => String::new(),
        };
        terminal::note(format!("{count} {status} ({cause}){example}"));
    }
    report::starvation_warning(sources)
        .iter()
        .for_each(terminal::warn);
    if causes.keys().any(|(status, _)| *status == Status::Pending) {
        terminal::note("pending cells are not results; `suitelab run` tries them again");
    }
    terminal::note(format!(
        "{} shows the tables, figures and suites, whose files lie beside it",
        results.join(report::PAGE).display()
    ));
    Ok(())
}
