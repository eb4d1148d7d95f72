//! `suitelab mutate`.

mod project;
mod survivors;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::Args;
use indexmap::IndexMap;

use super::{Force, print, printing::review::Format, subject};
use crate::{
    analysis::{
        mutation::{Matrix, Method, Outcome, Tally},
        suite::Examined,
    },
    base::{row::Datum, terminal},
    engine::{commands::mutating, named_files},
    java::symbols,
    report::{Table, mutants},
    services::jvm::runner::Isolation,
};

#[derive(Args)]
pub struct Arguments {
    /// What to mutate, or which tests to run: files, folders, packages, classes or patterns such as
    /// '*Parser'. One test file gets a row for each test [default: the whole project]
    #[arg(value_name = "PATH|PATTERN")]
    choices: Vec<String>,
    /// Mutate only the lines that have changed since the work tree parted from this branch or commit
    #[arg(long, value_name = "REV", conflicts_with = "classpath")]
    since: Option<String>,
    /// Exit with 1 if the score is below this
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Write a page to browse, mutations.json and PIT's mutations.xml. Unless --first-kill is given, every
    /// test runs, so that the page has each one's score
    #[arg(long, value_name = "DIR", conflicts_with = "classpath")]
    out: Option<PathBuf>,
    /// Print a row for each test, with its own score
    #[arg(long, conflicts_with_all = ["matrix", "first_kill"])]
    per_test: bool,
    /// Print a row for each mutant and test that reaches it
    #[arg(long)]
    matrix: bool,
    /// Stop at each mutant's first kill, as is usual for a project. One test file then gets a row for each class
    #[arg(long, conflicts_with = "matrix")]
    first_kill: bool,
    /// For one test file: change slightly each value that a test gets from the code, and print whether the
    /// test notices, instead of running PIT's mutants
    #[arg(long, requires = "choices", conflicts_with_all = ["matrix", "first_kill", "fresh_jvms", "fresh_loaders", "since", "out", "fail_under"])]
    observations: bool,
    /// Check the matrix of a test file or folder the slow way: every test on every mutant, in a new JVM each time
    #[arg(long, requires = "choices", conflicts_with_all = ["since", "out"])]
    fresh_jvms: bool,
    /// Check it a less slow way: each test class that reaches a mutant, in a new class loader
    #[arg(long, requires = "choices", conflicts_with_all = ["fresh_jvms", "since", "out"])]
    fresh_loaders: bool,
    #[command(flatten)]
    options: subject::Options,
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    force: Force,
}

fn percentage(written: &str) -> Result<f64, &'static str> {
    let number = written.trim_end_matches('%').parse().ok();
    number
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("write a number from 0 to 100")
}

pub fn mutate(arguments: &Arguments) -> Result<ExitCode> {
    let is_for_a_review = matches!(arguments.format, Format::Markdown | Format::Github);
    let needs_one_suite = arguments.options.classpath.is_some()
        || arguments.observations
        || arguments.isolation() != Isolation::Restored;
    let needs_a_project = is_for_a_review || arguments.since.is_some() || arguments.out.is_some();
    match &arguments.choices[..] {
        [path]
            if !needs_a_project
                && (needs_one_suite || mutating::is_test_file(Path::new(path))?) =>
        {
            mutate_suite(arguments, Path::new(path))
        }
        _ if needs_one_suite => anyhow::bail!(
            "these options take one test file or folder, and print rows\nhint: name one, or leave them out in a Maven or Gradle project"
        ),
        _ => project::mutate(arguments),
    }
}

fn mutate_suite(arguments: &Arguments, path: &Path) -> Result<ExitCode> {
    named_files::require_existing(path)?;
    named_files::refuse_other_languages(path)?;
    ensure!(
        !(arguments.observations && path.is_dir()),
        "--observations takes one test file, and {} is a folder\nhint: name a file in it",
        path.display()
    );
    let bench = arguments.options.bench(&[path])?;
    let spinner = terminal::spinner(&format!("mutating for {}", path.display()));
    let (table, summary, tally) = mutating::with_tests(&bench, path, |examined| {
        if arguments.observations {
            Ok((
                observations(examined)?,
                observation_summary(examined)?,
                Tally::default(),
            ))
        } else {
            arguments.run_mutants(examined, path.is_dir())
        }
    })?;
    drop(spinner);
    arguments.print(&table)?;
    let shortfall = arguments.shortfall(tally);
    terminal::note(summary + shortfall.as_deref().unwrap_or_default());
    Ok(ExitCode::from(u8::from(shortfall.is_some())))
}

impl Arguments {
    fn run_mutants(&self, examined: &Examined, is_folder: bool) -> Result<(Table, String, Tally)> {
        let method = Method {
            isolation: self.isolation(),
            stops_at_first_kill: self.first_kill,
            ..examined.method_of_trial()
        };
        let matrix = if method.isolation == Isolation::Restored && !self.first_kill {
            examined.matrix()?
        } else {
            &examined.run_matrix(method)?
        };
        warn_of_tests_left_out(examined, matrix)?;
        let name_of = |test: &str| {
            if is_folder {
                test
            } else {
                examined.check.short_name(test)
            }
            .to_owned()
        };
        let table = if self.matrix {
            Table::with_rows(Matrix::PAIR_COLUMNS, matrix.pairs(name_of))
        } else if self.first_kill {
            by_class(matrix)
        } else {
            let names = Vec::from_iter(matrix.tests.iter().map(|test| name_of(test)));
            mutants::by_test(names.iter().map(String::as_str), matrix.test_tallies())
        };
        let subject = if is_folder {
            "the subject"
        } else {
            &examined.check.target.class
        };
        let tally = matrix.suite_tally();
        Ok((table, summary(tally, subject), tally))
    }

    /// The end of the summary, if the score is too low. Without mutants there is no score to fall short.
    fn shortfall(&self, tally: Tally) -> Option<String> {
        let is_missed = |least: &f64| {
            (100 * tally.detected()) < (least * tally.total() as f64 - 1e-9).ceil() as u64
        };
        let least = self.fail_under.filter(is_missed)?;
        Some(format!("; that is below the {least}% of --fail-under"))
    }

    fn print(&self, table: &Table) -> Result<()> {
        print(&match self.format {
            Format::Csv => table.to_csv()?,
            Format::Json => table.to_json()?,
            Format::Table | Format::Markdown | Format::Github => table.to_text(),
        })
    }

    fn isolation(&self) -> Isolation {
        if self.fresh_jvms {
            Isolation::Jvm
        } else if self.fresh_loaders {
            Isolation::Loader
        } else {
            Isolation::Restored
        }
    }
}

fn warn_of_tests_left_out(examined: &Examined, matrix: &Matrix) -> Result<()> {
    let in_matrix = std::collections::HashSet::<&String>::from_iter(&matrix.tests);
    let mut left_out = Vec::new();
    for test in &examined.checked()?.tests {
        let is_switched_off = test.result.is_switched_off(test.message.is_some());
        if !is_switched_off && !in_matrix.contains(&examined.check.full_name(&test.test)) {
            left_out.push(test.test.as_str());
        }
    }
    if !left_out.is_empty() {
        terminal::warn(format!(
            "left out, since they do not pass every time: {}",
            left_out.join(", ")
        ));
    }
    Ok(())
}

fn by_class(matrix: &Matrix) -> Table {
    let mut tallies = IndexMap::<&str, Tally>::new();
    for row in &matrix.rows {
        let class = symbols::top_level(&row.mutant.class);
        tallies.entry(class).or_default().add(row.outcome());
    }
    let outcomes = [
        Outcome::Killed,
        Outcome::Survived,
        Outcome::TimedOut,
        Outcome::Error,
        Outcome::NotCovered,
    ];
    let rows = tallies
        .into_iter()
        .map(|(class, tally)| row(class, tally, &outcomes, tally.suite_score()));
    let columns = [
        "class",
        "killed",
        "survived",
        "timed_out",
        "errors",
        "not_covered",
        "score",
    ];
    Table::with_rows(columns, rows.collect())
}

fn row(name: &str, tally: Tally, outcomes: &[Outcome], score: Option<f64>) -> Vec<Datum> {
    let mut row = vec![name.into()];
    row.extend(
        outcomes
            .iter()
            .map(|&outcome| Datum::from(tally.count(outcome))),
    );
    row.push(score.into());
    row
}

fn summary(tally: Tally, subject: &str) -> String {
    match tally.suite_score() {
        None => format!("{subject} has no mutants"),
        Some(score) => format!(
            "the suite kills {} of {} mutants ({:.1}%), {} of them by time-out; {} survive, {} are not covered, {} end in an error",
            tally.detected(),
            tally.total(),
            100.0 * score,
            tally.count(Outcome::TimedOut),
            tally.count(Outcome::Survived),
            tally.count(Outcome::NotCovered),
            tally.count(Outcome::Error),
        ),
    }
}

fn observation_summary(examined: &Examined) -> Result<String> {
    let score = examined.observation_score()?;
    Ok(match score.share() {
        None => "the subject hands nothing to these tests".to_owned(),
        Some(share) => format!(
            "the suite notices {} of {} changes ({:.1}%)",
            score.noticed,
            score.changes,
            100.0 * share
        ),
    })
}

fn observations(examined: &Examined) -> Result<Table> {
    let mut table = Table::new(["test", "source", "change", "outcome"], 0);
    for (test, watched) in examined.watch(&examined.passing()?)? {
        for observation in watched.observations.iter().filter(|it| it.is_scored()) {
            let noticed = observation
                .noticed
                .iter()
                .map(|(change, level)| match level {
                    1 => (change, "noticed"),
                    _ => (change, "noticed_past_a_bound"),
                });
            let missed = observation.missed.iter().map(|change| (change, "missed"));
            for (change, outcome) in noticed.chain(missed) {
                let source = observation.handover.source();
                let row = [examined.check.short_name(&test), &source, change, outcome];
                table.rows.push(row.map(Into::into).into());
            }
        }
    }
    Ok(table)
}
