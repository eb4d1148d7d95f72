//! `suitelab mutate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indexmap::IndexMap;

use super::{Printing, subject};
use crate::{
    analysis::{
        mutation::{Matrix, Method, Outcome, Tally},
        verify::Examined,
    },
    base::{row::Datum, terminal},
    engine::{mutating, named_files},
    java::symbols,
    report::Table,
    services::jvm::runner::Isolation,
};

#[derive(Args)]
pub struct Arguments {
    /// A JUnit 3, 4 or 5 suite; or a folder of tests, which run on every class of the class path's
    /// first entry
    suite: PathBuf,
    /// Print a row for each mutant and test that reaches it, instead of a row for each test
    #[arg(long)]
    matrix: bool,
    /// Stop at each mutant's first kill, and print a row for each class instead of each test
    #[arg(long, conflicts_with = "matrix")]
    first_kill: bool,
    /// Change slightly each value that a test gets from the code, and print whether the test
    /// notices, instead of running PIT's mutants
    #[arg(long, conflicts_with_all = ["matrix", "first_kill", "fresh_jvms", "fresh_loaders"])]
    observations: bool,
    /// Check the matrix the slow way: every test on every mutant, in a new JVM each time
    #[arg(long)]
    fresh_jvms: bool,
    /// Check it a less slow way: each test class that reaches a mutant, in a new class loader
    #[arg(long, conflicts_with = "fresh_jvms")]
    fresh_loaders: bool,
    #[command(flatten)]
    options: subject::Options,
    #[command(flatten)]
    printing: Printing,
}

pub fn mutate(arguments: &Arguments) -> Result<()> {
    let path = &arguments.suite;
    named_files::require_existing(path)?;
    named_files::refuse_other_languages(path)?;
    ensure!(
        !(arguments.observations && path.is_dir()),
        "--observations takes one test file, and {} is a folder\nhint: name a file in it",
        path.display()
    );
    let bench = arguments.options.bench(&[path])?;
    let spinner = terminal::spinner(&format!("mutating for {}", path.display()));
    let (table, summary) = mutating::with_tests(&bench, path, |examined| {
        if arguments.observations {
            Ok((observations(examined)?, observation_summary(examined)?))
        } else {
            arguments.run_mutants(examined)
        }
    })?;
    drop(spinner);
    arguments.printing.print(&table)?;
    terminal::note(summary);
    Ok(())
}

impl Arguments {
    fn run_mutants(&self, examined: &Examined) -> Result<(Table, String)> {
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
        let is_folder = self.suite.is_dir();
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
            by_test(matrix, name_of)
        };
        let subject = if is_folder {
            "the subject"
        } else {
            &examined.check.target.class
        };
        Ok((table, summary(matrix.suite_tally(), subject)))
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
    let all = examined
        .checked()?
        .tests
        .iter()
        .map(|test| test.test.as_str());
    let left_out =
        Vec::from_iter(all.filter(|test| !in_matrix.contains(&examined.check.full_name(test))));
    if !left_out.is_empty() {
        terminal::warn(format!(
            "left out, since they do not pass every time: {}",
            left_out.join(", ")
        ));
    }
    Ok(())
}

fn by_test(matrix: &Matrix, name_of: impl Fn(&str) -> String) -> Table {
    let outcomes = [
        Outcome::Killed,
        Outcome::Survived,
        Outcome::TimedOut,
        Outcome::Error,
    ];
    let tests = matrix.tests.iter().zip(matrix.test_tallies());
    let rows = tests.map(|(test, tally)| row(&name_of(test), tally, &outcomes, tally.test_score()));
    Table::with_rows(
        ["test", "killed", "survived", "timed_out", "errors", "score"],
        rows.collect(),
    )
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
