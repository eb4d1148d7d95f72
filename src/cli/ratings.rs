//! `suitelab ratings`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;

use super::{Located, Printing};
use crate::{
    experiment::{self, Experiment},
    report::ratings,
    terminal,
};

#[derive(Subcommand)]
pub enum Command {
    /// Draw pairs of suites from an experiment, and write a blind rating page for each evaluator
    Draw(Located),
    /// Tests and agreement for any sheets of ratings. `report` does this for an experiment's own
    Analyse {
        /// CSV files that the pages exported, or with the columns evaluator, class, approach, readability and adopt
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
        printing: Printing,
    },
}

pub fn ratings(command: &Command) -> Result<()> {
    match command {
        Command::Draw(located) => {
            let experiment = Experiment::load(&located.experiment)?;
            let results = experiment.results_folder(located.out.as_deref());
            let (classes, folder) =
                (experiment::draw_rating_study(&experiment, &results)?, results.join(ratings::FOLDER));
            terminal::note(format!("{classes} classes are drawn. {}", what_next(&folder)));
            Ok(())
        }
        Command::Analyse { sheets, key, baseline, out, printing } => {
            printing.print(&ratings::analyse(sheets, key.as_deref(), baseline.as_deref(), out.as_deref())?)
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
