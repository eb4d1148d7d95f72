//! `suitelab verify`.

mod describe;
mod review;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use clap::{Args, ValueEnum};

use self::describe::Verdict;
use super::subject;
use crate::{
    analysis::verify::{Loss, Preservation},
    base::{row::Row, store::Home, terminal},
    engine::{branch, named_files, suite_comparison},
    report::Table,
    services::work_tree::Changes,
};

#[derive(Args)]
pub struct Arguments {
    /// The suite as it was: a file, or a folder of test classes
    #[arg(required_unless_present = "since", requires = "candidate")]
    original: Option<PathBuf>,
    /// The suite as it was rewritten
    candidate: Option<PathBuf>,
    /// Verify every test of the project that has changed since it parted from this branch or commit
    #[arg(long, value_name = "REV", conflicts_with_all = ["original", "classpath", "class"])]
    since: Option<String>,
    #[command(flatten)]
    options: subject::Options,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Json,
    /// For a comment on a pull request
    Markdown,
    /// Annotations of lines, in GitHub Actions
    Github,
}

pub fn verify(arguments: &Arguments) -> Result<ExitCode> {
    let verdict = match (&arguments.since, &arguments.original, &arguments.candidate) {
        (Some(revision), ..) => of_branch(revision, &arguments.options)?,
        (None, Some(original), Some(candidate)) => {
            of_suites(original, candidate, &arguments.options)?
        }
        _ => unreachable!("clap requires one of the two"),
    };
    let verification = &verdict.verification;
    super::print(&match arguments.format {
        Format::Table => terminal::printable(&verdict.describe()),
        Format::Markdown => review::markdown(&verdict),
        Format::Github => review::annotations(&verdict),
        Format::Json => serde_json::to_string_pretty(verification)? + "\n",
        Format::Csv => {
            terminal::note(verdict.headline());
            let mut table = Table::new(Loss::schema().into_iter().map(|(name, _)| name), 0);
            table.rows.extend(verification.losses().map(Row::data));
            table.to_csv()?
        }
    })?;
    Ok(ExitCode::from(match verification.verdict {
        Preservation::Preserved => 0,
        Preservation::NotPreserved => 1,
        Preservation::Unknown => 2,
    }))
}

fn of_suites(original: &Path, candidate: &Path, options: &subject::Options) -> Result<Verdict> {
    for suite in [original, candidate] {
        named_files::require_existing(suite)?;
        named_files::refuse_other_languages(suite)?;
    }
    let bench = options.bench(&[candidate, original])?;
    let (verification, places) = suite_comparison::verify(&bench, original, candidate)?;
    Ok(Verdict {
        verification,
        places,
        since: None,
    })
}

fn of_branch(revision: &str, options: &subject::Options) -> Result<Verdict> {
    let home = Home::locate()?;
    let changes = Changes::since(revision, Path::new("."), home.scratch()?)?;
    let branch = branch::verify(&changes, |build| options.bench_in(build))?;
    Ok(Verdict {
        verification: branch.verification,
        places: branch.places,
        since: Some(changes.commit.clone()),
    })
}
