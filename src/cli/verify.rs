//! `suitelab verify`.

mod describe;
mod pull_request;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::mpsc,
    time::Duration,
};

use anyhow::Result;
use clap::Args;

use self::describe::Verdict;
use super::{printing::review::Format, subject};
use crate::{
    analysis::verify::{Loss, Preservation, Verification},
    base::{row::Row, store::Home, terminal},
    engine::{
        commands::{
            branch, suite_comparison,
            tally::{Found, Tally},
        },
        named_files,
    },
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
    /// Let a loss pass that you have reviewed, in this Class#method or Class. Commas separate several
    #[arg(long, value_name = "TEST", value_delimiter = ',')]
    accept: Vec<String>,
    /// Stop after this long, and say what is left
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
    time_limit: Duration,
    #[command(flatten)]
    options: subject::Options,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub fn verify(arguments: &Arguments) -> Result<ExitCode> {
    terminal::never_go_silent();
    // The scratch folder lasts only as long as this does.
    let home = Home::locate()?;
    let changes = match &arguments.since {
        Some(revision) => Some(Changes::since(revision, Path::new("."), home.scratch()?)?),
        None => None,
    };
    let tally = Tally::default();
    let (done, is_done) = mpsc::channel();
    std::thread::scope(|scope| {
        let (changes, tally) = (changes.as_ref(), &tally);
        scope.spawn(move || done.send(work(arguments, changes, tally)));
        let outcome = is_done.recv_timeout(arguments.time_limit);
        let is_late = matches!(outcome, Err(mpsc::RecvTimeoutError::Timeout));
        if !is_late {
            outcome??;
        }
        let verdict = conclude(arguments, changes, tally.take(), is_late);
        let code = report(&verdict, arguments.format);
        if is_late {
            // Nothing else stops work that waits for a lock or a build. Each JVM ends with this process.
            std::process::exit(code.map_or(2, i32::from));
        }
        code.map(ExitCode::from)
    })
}

fn work(arguments: &Arguments, changes: Option<&Changes>, tally: &Tally) -> Result<()> {
    let options = &arguments.options;
    if let Some(changes) = changes {
        return branch::verify(changes, |build| options.bench_in(build), tally);
    }
    let suites = arguments
        .original
        .as_deref()
        .zip(arguments.candidate.as_deref());
    let (original, candidate) = suites.expect("clap requires them without --since");
    for suite in [original, candidate] {
        named_files::require_existing(suite)?;
        named_files::refuse_other_languages(suite)?;
    }
    suite_comparison::verify(
        &options.bench(&[candidate, original])?,
        original,
        candidate,
        tally,
    )
}

fn conclude(
    arguments: &Arguments,
    changes: Option<&Changes>,
    mut found: Found,
    is_late: bool,
) -> Verdict {
    let names = arguments.accept.iter().map(|name| name.trim().to_owned());
    let mut names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    let mut used = Vec::new();
    for (class, part) in &mut found.parts {
        used.extend(part.accept(class, &names).into_iter().cloned());
    }
    names.retain(|name| !used.contains(name) && !is_late);
    for name in names {
        terminal::warn(format!(
            "--accept names {name}, against which nothing was found"
        ));
    }
    let mut verification = match found.parts.len() {
        1 if changes.is_none() => found.parts.remove(0).1,
        _ => Verification::of_several(found.parts),
    };
    if is_late {
        let left = match Vec::from_iter(found.left).join(", ") {
            nothing if nothing.is_empty() => "all".to_owned(),
            classes => classes,
        };
        let limit = humantime::format_duration(arguments.time_limit);
        verification.stop_early(&format!(
            "the --time-limit of {limit} is over; left to verify: {left}"
        ));
    }
    Verdict {
        verification,
        places: found.places,
        since: changes.map(|it| it.commit.clone()),
    }
}

/// Returns the exit code.
fn report(verdict: &Verdict, format: Format) -> Result<u8> {
    let verification = &verdict.verification;
    super::print(&match format {
        Format::Table => terminal::printable(&verdict.describe()),
        Format::Markdown => pull_request::markdown(verdict),
        Format::Github => pull_request::annotations(verdict),
        Format::Json => serde_json::to_string_pretty(verification)? + "\n",
        Format::Csv => {
            terminal::note(verdict.headline());
            let mut table = Table::new(Loss::schema().into_iter().map(|(name, _)| name), 0);
            table.rows.extend(verification.losses().map(Row::data));
            table.to_csv()?
        }
    })?;
    Ok(match verification.verdict {
        Preservation::Preserved | Preservation::Accepted => 0,
        Preservation::NotPreserved => 1,
        Preservation::Unknown => 2,
    })
}
