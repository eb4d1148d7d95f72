//! `suitelab generate`.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;

use super::{Printing, subject};
use crate::{
    base::{terminal, yaml},
    engine::{commands::generating::Generating, named_files},
    methods::humanize::Naming,
    report::Table,
};

const COLUMNS: &str = "class tests lines_covered lines mutants killed_before killed_now file";

#[derive(Args)]
pub struct Arguments {
    /// Classes, each by its name or its Java file
    #[arg(required = true, value_name = "CLASS")]
    classes: Vec<String>,
    /// Where the folders of the tests' packages start [default: the project's test folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The subject's sources, as a folder or a jar [default: the project's]
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// How long EvoSuite searches for each class
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = humantime::parse_duration)]
    budget: Duration,
    /// underscores, camel, test-prefix or snake
    #[arg(long, value_name = "STYLE", default_value_t, value_parser = yaml::keyword::<Naming>)]
    naming: Naming,
    #[command(flatten)]
    options: subject::Options,
    #[command(flatten)]
    printing: Printing,
}

pub fn generate(arguments: Arguments) -> Result<ExitCode> {
    ensure!(
        arguments.budget.as_secs() > 0,
        "--budget leaves no time\nhint: give at least 1s"
    );
    ensure!(
        arguments.options.classpath.is_none() || arguments.out.is_some(),
        "with --classpath there is no folder for the tests\nhint: name one with --out"
    );
    arguments
        .sources
        .iter()
        .try_for_each(|it| named_files::require_existing(it))?;
    let files = arguments
        .classes
        .iter()
        .map(std::path::Path::new)
        .filter(|it| it.is_file());
    let bench = arguments.options.bench(&Vec::from_iter(files))?;
    // Before any search, so that a slip in the last name costs nothing.
    for class in &arguments.classes {
        bench.target_named(class)?;
    }
    let generating = Generating {
        sources: [arguments.sources, bench.sources()].concat(),
        budget: arguments.budget,
        naming: arguments.naming,
        out: arguments.out,
        bench,
    };
    let mut table = Table::new(COLUMNS.split(' '), 0);
    for class in &arguments.classes {
        let done = match generating.generate(class) {
            Ok(done) => done,
            Err(error) => {
                terminal::note(format!("error: {class}: {error:#}"));
                continue;
            }
        };
        if done.file.is_none() {
            terminal::note(format!(
                "no test was found that adds a line or a kill for {class}, so none is written"
            ));
        }
        table.rows.push(vec![
            class.as_str().into(),
            done.tests.into(),
            done.lines.map(|it| it.covered).into(),
            done.lines.map(|it| it.total).into(),
            done.mutants.into(),
            done.killed_before.into(),
            done.killed_now.into(),
            done.file.map(|it| it.display().to_string()).into(),
        ]);
    }
    if !table.rows.is_empty() {
        arguments.printing.print(&table)?;
    }
    Ok(ExitCode::from(
        if table.rows.len() == arguments.classes.len() {
            0
        } else {
            2
        },
    ))
}
