//! `suitelab verify`.

use std::{fmt::Write, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::Args;

use super::{
    Format, Printing, batch,
    subject::{self, Bench},
};
use crate::{
    analysis::verify::{self, Loss, Preservation, Proof, SuiteView, Verification},
    base::{row::Row, terminal},
    java::{Source, Suite},
    report::Table,
};

#[derive(Args)]
pub struct Arguments {
    /// The suite as it was
    original: PathBuf,
    /// The suite as it was rewritten
    candidate: PathBuf,
    /// The subject's jars and folders; JUnit and EvoSuite's runtime are supplied
    #[arg(long, value_name = "CP")]
    classpath: String,
    #[command(flatten)]
    options: subject::Options,
    #[command(flatten)]
    printing: Printing,
}

pub fn verify(arguments: &Arguments) -> Result<ExitCode> {
    let old_file = &arguments.original;
    let new_file = &arguments.candidate;
    let old = Source::parse_valid(batch::read(old_file)?)
        .with_context(|| old_file.display().to_string())?;
    let new = Source::parse_valid(batch::read(new_file)?)
        .map_err(|why| format!("the candidate does not parse: {why}"));
    let old = Suite::of(&old);
    let new = new.as_ref().map(Suite::of);
    let bench = Bench::new(&arguments.classpath, &arguments.options)?;
    let old_scaffolding =
        subject::scaffolding(&old, &[old_file])?.or_else(|| subject::stand_in(&old));
    let target = bench.target(&old, old_scaffolding.as_ref())?;
    let original = bench.examine(&target, &old, old_scaffolding.as_ref())?;
    let spinner = terminal::spinner(&format!("verifying against {}", target.class));
    let verification = match &new {
        Ok(new) => {
            let scaffolding = subject::scaffolding(new, &[new_file, old_file])?
                .or_else(|| subject::stand_in(new));
            verify::verify(
                &original,
                Ok(&bench.examine(&target, new, scaffolding.as_ref())?),
            )?
        }
        Err(reason) => verify::verify(&original, Err(reason))?,
    };
    drop(spinner);
    match arguments.printing.format {
        Format::Table => super::print(&terminal::printable(&describe(&verification)))?,
        Format::Json => super::print(&(serde_json::to_string_pretty(&verification)? + "\n"))?,
        Format::Csv => {
            terminal::note(headline(&verification));
            let mut table = Table::new(Loss::schema().into_iter().map(|(name, _)| name), 0);
            table.rows.extend(verification.losses().map(Row::data));
            arguments.printing.print(&table)?;
        }
    }
    Ok(ExitCode::from(match verification.verdict {
        Preservation::Preserved => 0,
        Preservation::NotPreserved => 1,
        Preservation::Unknown => 2,
    }))
}

fn headline(verification: &Verification) -> String {
    let kept = verification.tests_preserved();
    let all = verification.tests.len();
    match (verification.verdict, &verification.reason) {
        (Preservation::Unknown, reason) => {
            format!("could not tell: {}", reason.as_deref().unwrap_or_default())
        }
        (Preservation::NotPreserved, Some(reason)) => format!("not preserved: {reason}"),
        (Preservation::NotPreserved, None) => format!(
            "not preserved: {} of {all} tests lost something",
            all - kept
        ),
        (Preservation::Preserved, _) => {
            format!("preserved: all {all} tests keep their lines, branches and kills")
        }
    }
}

fn describe(verification: &Verification) -> String {
    let mut text = headline(verification) + "\n";
    match (verification.proof, &verification.suite) {
        (Some(Proof::SameBytecode), _) => {
            text += "proof: the bytecode is the same but for names, and both suites pass; no mutant was run\n"
        }
        (Some(Proof::Coverage), _) => {
            text += "proof: each test's coverage; the class has no mutants\n"
        }
        (Some(Proof::Mutants), Some(suite)) => {
            let _ = writeln!(
                text,
                "proof: each test's coverage, and its outcome on {} mutants",
                suite.mutants
            );
        }
        _ => return text,
    }
    if !verification.flaky.is_empty() {
        let _ = writeln!(
            text,
            "flaky in the original, and not held against the candidate: {}",
            verification.flaky.join(", ")
        );
    }
    if let Some(suite) = &verification.suite {
        text += &format!("\n{}", totals(verification, suite).to_text());
    }
    for test in verification
        .tests
        .iter()
        .filter(|test| !test.losses.is_empty())
    {
        let renamed = test
            .candidate
            .as_ref()
            .filter(|name| **name != test.original);
        let _ = writeln!(
            text,
            "\n{}{}",
            test.original,
            renamed
                .map(|name| format!(" (now {name})"))
                .unwrap_or_default()
        );
        text.extend(test.losses.iter().map(|loss| format!("  {loss}\n")));
    }
    match verification.suite.as_ref().map(|suite| &suite.losses[..]) {
        Some([]) if verification.verdict == Preservation::NotPreserved => {
            text += "\nthe suite as a whole keeps every line, branch and kill\n"
        }
        None | Some([]) => {}
        Some(losses) => {
            text += "\nthe suite as a whole\n";
            text.extend(losses.iter().map(|loss| format!("  {loss}\n")));
        }
    }
    text
}

fn totals(
    verification: &Verification,
    SuiteView {
        original,
        candidate,
        ..
    }: &SuiteView,
) -> Table {
    let mut table = Table::new(["whole suite", "original", "candidate", "lost"], 0);
    let gone = verification
        .tests
        .iter()
        .flat_map(|test| &test.losses)
        .filter(|loss| loss.is_of_a_whole_test());
    for (name, before, after, lost) in [
        (
            "passing tests",
            original.tests,
            candidate.tests,
            Some(gone.count() as u64),
        ),
        (
            "lines",
            original.lines,
            candidate.lines,
            verification.lost(Loss::LINE),
        ),
        (
            "branches",
            original.branches,
            candidate.branches,
            verification.lost(Loss::BRANCH),
        ),
        (
            "kills",
            original.kills,
            candidate.kills,
            verification.lost(Loss::KILL),
        ),
    ] {
        table
            .rows
            .push(vec![name.into(), before.into(), after.into(), lost.into()]);
    }
    table
}
