//! `run` and `report` on a file that describes a study.

use std::{num::NonZeroUsize, path::Path, process::ExitCode};

use anyhow::{Result, bail};

use super::{Format, Printing, printing::results::require};
use crate::{
    base::{
        store::{Output, Overwrite},
        terminal,
    },
    engine::{
        experiment::Filter,
        study::{Assertions, Study, TestMethods},
    },
    report::{
        self,
        record::{
            StudyFile,
            assertions::Evaluation,
            study::{MethodStudy, Studied},
        },
    },
    services::session::MAX_PARALLEL,
};

pub fn run(
    study: &Study,
    out: Option<&Path>,
    overwrite: Overwrite,
    only: &[Filter],
    jobs: Option<NonZeroUsize>,
    printing: &Printing,
) -> Result<ExitCode> {
    match study {
        Study::TestMethods(study) => run_methods(
            study,
            &study.open_results(out, overwrite)?,
            only,
            jobs,
            printing,
        ),
        Study::Assertions(study) => {
            rayon::ThreadPoolBuilder::new()
                .num_threads(jobs.map_or(0, |jobs| jobs.get().min(MAX_PARALLEL)))
                .build_global()?;
            run_assertions(study, &study.open_results(out, overwrite)?, only, printing)
        }
    }
}

pub fn report(
    study: &Study,
    out: Option<&Path>,
    overwrite: Overwrite,
    printing: &Printing,
) -> Result<()> {
    match study {
        Study::TestMethods(study) => {
            let results = study.open_results(out, overwrite)?;
            require(results.folder(), MethodStudy::NAME)?;
            report_methods(study, &study.records(results.folder())?, &results, printing)
        }
        Study::Assertions(study) => {
            let results = study.open_results(out, overwrite)?;
            require(results.folder(), Evaluation::NAME)?;
            report_assertions(study, &results, printing)
        }
    }
}

fn run_assertions(
    study: &Assertions,
    results: &Output,
    only: &[Filter],
    printing: &Printing,
) -> Result<ExitCode> {
    let named = |filter: &Filter| match study
        .models
        .iter()
        .find(|model| filter.model() == Some(model.to_string().as_str()))
    {
        Some(model) => Ok(*model),
        None => bail!(
            "--only matches no model\nhint: write model=NAME, with one of the file's `models`"
        ),
    };
    let chosen = if only.is_empty() {
        study.models.clone()
    } else {
        only.iter().map(named).collect::<Result<_>>()?
    };
    study.run(results, &chosen)?;
    report_assertions(study, results, printing).map(|()| ExitCode::SUCCESS)
}

fn report_assertions(study: &Assertions, results: &Output, printing: &Printing) -> Result<()> {
    let record = Evaluation::read(results.folder())?;
    printing.print(&report::papers::assertions::write(&record, results)?)?;
    for model in study
        .models
        .iter()
        .filter(|model| record.models.iter().all(|it| it.model != model.to_string()))
    {
        terminal::note(format!("{model} is pending"));
    }
    terminal::note(format!(
        "tables and figures are in {}",
        results.folder().display()
    ));
    Ok(())
}

fn run_methods(
    study: &TestMethods,
    results: &Output,
    only: &[Filter],
    jobs: Option<NonZeroUsize>,
    printing: &Printing,
) -> Result<ExitCode> {
    let all = study.project_names();
    let named = |filter: &Filter| match filter
        .project()
        .filter(|name| all.iter().any(|one| one == name))
    {
        Some(name) => Ok(name.to_owned()),
        None => bail!(
            "--only matches no repository\nhint: write project=NAME, with one of: {}",
            all.join(", ")
        ),
    };
    let chosen = if only.is_empty() {
        all.clone()
    } else {
        only.iter().map(named).collect::<Result<_>>()?
    };
    let records = study.run(results, &chosen, jobs)?;
    report_methods(study, &records, results, printing)?;
    let is_pending = |record: &Studied| {
        chosen.contains(&record.overview.project) && record.overview.commit.is_none()
    };
    Ok(ExitCode::from(u8::from(records.iter().any(is_pending))))
}

fn report_methods(
    study: &TestMethods,
    records: &[Studied],
    results: &Output,
    printing: &Printing,
) -> Result<()> {
    let [overview, comparison] = study.report(records, results)?;
    if printing.format == Format::Table {
        super::print(
            &(overview
                .with_columns(|name| !["commit", "jdk"].contains(&name))
                .to_text()
                + "\n"),
        )?;
    }
    printing.print(&comparison)?;
    match records
        .iter()
        .filter(|record| record.overview.commit.is_none())
        .count()
    {
        0 => {}
        count => terminal::note(format!(
            "{count} of {} repositories are pending, and count nowhere",
            records.len()
        )),
    }
    terminal::note(format!(
        "methods, tables and figures are in {}",
        results.folder().display()
    ));
    Ok(())
}
