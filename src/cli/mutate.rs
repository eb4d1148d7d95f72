//! `suitelab mutate`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::{Printing, subject};
use crate::{
    analysis::{
        mutation::{Matrix, Outcome, Tally},
        verify::Examined,
    },
    base::terminal,
    engine::named_files,
    java::{Source, Suite},
    report::Table,
};

#[derive(Args)]
pub struct Arguments {
    /// A JUnit 3, 4 or 5 suite
    suite: PathBuf,
    /// Print a row for each mutant and test that reaches it, instead of a row for each test
    #[arg(long)]
    matrix: bool,
    /// Change slightly each value that a test gets from the code, and print whether the test
    /// notices, instead of running PIT's mutants
    #[arg(long, conflicts_with_all = ["matrix", "fresh_jvms"])]
    observations: bool,
    /// Check the matrix the slow way: every test on every mutant, in a new JVM each time
    #[arg(long)]
    fresh_jvms: bool,
    #[command(flatten)]
    options: subject::Options,
    #[command(flatten)]
    printing: Printing,
}

pub fn mutate(arguments: &Arguments) -> Result<()> {
    let file = &arguments.suite;
    named_files::require_existing(file)?;
    named_files::refuse_other_languages(file)?;
    let bench = arguments.options.bench(&[file])?;
    let source = Source::parse_valid(named_files::read(file)?)
        .with_context(|| file.display().to_string())?;
    let suite = Suite::of(&source);
    if let Some(refusal) = suite.why_it_cannot_run() {
        bail!("{}: {refusal}", file.display());
    }
    let prepared = bench.prepare(&suite, file, bench.likely_target(&suite, file)?)?;
    let target = &prepared.target;
    let examined = bench.examine(&suite, &prepared)?;
    let spinner = terminal::spinner(&format!("mutating {}", target.class));
    if let Some(error) = examined.checked()?.compile_errors.first() {
        bail!("the suite does not compile: {error}\nhint: check --classpath and --jdk");
    }
    ensure!(
        !examined.passing()?.is_empty(),
        "no test of {} passes, so none can kill a mutant",
        file.display()
    );
    if arguments.observations {
        let table = observations(&examined)?;
        let score = examined.observation_score()?;
        drop(spinner);
        arguments.printing.print(&table)?;
        terminal::note(match score.share() {
            None => "the subject hands nothing to these tests".to_owned(),
            Some(share) => format!(
                "the suite notices {} of {} changes ({:.1}%)",
                score.noticed,
                score.changes,
                100.0 * share
            ),
        });
        return Ok(());
    }
    let matrix = if arguments.fresh_jvms {
        &examined.run_matrix(true)?
    } else {
        examined.matrix()?
    };
    drop(spinner);

    let in_matrix = |test: &String| matrix.tests.contains(&examined.check.full_name(test));
    let left_out: Vec<_> = examined
        .checked()?
        .tests
        .iter()
        .map(|test| &test.test)
        .filter(|test| !in_matrix(test))
        .cloned()
        .collect();
    if !left_out.is_empty() {
        terminal::warn(format!(
            "left out, since they do not pass every time: {}",
            left_out.join(", ")
        ));
    }
    let table = if arguments.matrix {
        Table::with_rows(
            Matrix::PAIR_COLUMNS,
            matrix.pairs(|test| examined.check.short_name(test)),
        )
    } else {
        let row = |(test, tally): (&String, Tally)| {
            let counts = [
                Outcome::Killed,
                Outcome::Survived,
                Outcome::TimedOut,
                Outcome::Error,
            ];
            let counts = counts.map(|outcome| tally.count(outcome).into());
            [
                &[examined.check.short_name(test).into()],
                &counts[..],
                &[tally.test_score().into()],
            ]
            .concat()
        };
        let rows = matrix
            .tests
            .iter()
            .zip(matrix.test_tallies())
            .map(row)
            .collect();
        Table::with_rows(
            ["test", "killed", "survived", "timed_out", "errors", "score"],
            rows,
        )
    };
    arguments.printing.print(&table)?;
    let tally = matrix.suite_tally();
    terminal::note(match tally.suite_score() {
        None => format!("{} has no mutants", target.class),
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
    });
    Ok(())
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
