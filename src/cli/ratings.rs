//! `suitelab ratings`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{Drawing, Force, Printing, Reading};
use crate::{
    base::terminal,
    engine::experiment::{self, Experiment},
    report::ratings,
};

#[derive(Subcommand)]
pub enum Command {
    /// Draw pairs of suites from an experiment, and write a blind rating page for each evaluator
    Draw(Drawing),
    /// Compute statistical tests and the raters' agreement from any sheets of ratings. `report`
    /// does this for an experiment's own
    Analyse {
        /// CSV files that the pages exported, or with the columns evaluator, class, approach,
        /// readability and adopt
        #[arg(required = true)]
        sheets: Vec<PathBuf>,
        /// The key.csv of the draw that the pages came from
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
        /// The approach that the others are set against [default: original or EvoSuite]
        #[arg(long, value_name = "NAME")]
        baseline: Option<String>,
        /// Write every table and figure here
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        force: Force,
        #[command(flatten)]
        printing: Printing,
        #[command(flatten)]
        reading: Reading,
    },
}

pub fn ratings(command: &Command) -> Result<()> {
    match command {
        Command::Draw(Drawing { located, force }) => {
            let experiment = Experiment::load(&located.experiment)?;
            let results = experiment.open_results(located.out.as_deref(), force.overwrite())?;
            let classes =
                experiment::draw_rating_study(&experiment, results.folder(), force.overwrite())?;
            terminal::note(format!(
                "{classes} classes are drawn. {}",
                what_next(&results.folder().join(ratings::FOLDER))
            ));
            Ok(())
        }
        Command::Analyse {
            sheets,
            key,
            baseline,
            out,
            force,
            printing,
            reading,
        } => {
            let output = out
                .as_ref()
                .map(|folder| force.output(folder, "ratings analyse"));
            printing.print(&ratings::analyse(
                sheets,
                &reading.encoding(),
                key.as_deref(),
                baseline.as_deref(),
                output.as_ref(),
            )?)
        }
    }
}

pub fn what_next(folder: &Path) -> String {
    format!(
        "Send each evaluator their page from {}, and keep {} from them.\n\
         Put the files that come back in {}, and run `suitelab report`.",
        folder.join("pages").display(),
        ratings::KEY,
        folder.join(ratings::RETURNED).display()
    )
}
