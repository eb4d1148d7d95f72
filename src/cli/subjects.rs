//! `suitelab subjects`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Args;

use super::Printing;
use crate::{
    analysis::metrics::size::code_lines,
    base::{failure::Failure, row::Datum},
    engine::experiment::{Experiment, Filter},
    java::Source,
    report::{Table, record::Status},
    subjects::Subject,
};

#[derive(Args)]
pub struct Arguments {
    /// The experiment's YAML file
    experiment: PathBuf,
    /// Only these subjects. Axes: dataset, project, class, subject
    #[arg(long, value_name = "AXIS=VALUE")]
    only: Vec<Filter>,
    #[command(flatten)]
    printing: Printing,
}

pub fn subjects(arguments: &Arguments) -> Result<ExitCode> {
    let experiment = Experiment::load(&arguments.experiment)?;
    let mut table = Table::new(
        [
            "dataset",
            "project",
            "class",
            "code_lines",
            "status",
            "cause",
            "detail",
        ],
        0,
    );
    let mut is_pending = false;
    for (listed, subject) in experiment.resolve_subjects(&arguments.only)? {
        let lines = |subject: &Subject| {
            Some(code_lines(
                Source::parse(subject.source.as_deref()?).ok()?.root(),
            ))
        };
        let failure: Option<&Failure> = subject
            .as_ref()
            .map_or_else(Some, |subject| subject.untestable.as_ref());
        let status = failure.map_or(Status::Ok, Status::after);
        is_pending |= status == Status::Pending;
        let mut row: Vec<Datum> = [&listed.dataset, &listed.project, &listed.class]
            .map(|name| name.as_str().into())
            .into();
        row.extend([subject.as_ref().ok().and_then(lines).into(), status.into()]);
        row.extend([
            failure.map(|failure| failure.cause).into(),
            failure.map(|failure| failure.detail.as_str()).into(),
        ]);
        table.rows.push(row);
    }
    arguments
        .printing
        .print(&table)
        .map(|()| ExitCode::from(u8::from(is_pending)))
}
