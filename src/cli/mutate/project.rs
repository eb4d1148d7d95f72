//! `suitelab mutate` of a whole project, a part of it, or a branch.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};

use super::{Arguments, survivors::Survivors};
use crate::{
    analysis::mutation::Mutated,
    base::{
        store::{Home, Output, files},
        terminal,
    },
    cli::{print, printing::review::Format},
    engine::commands::{bench::Bench, mutating},
    java::symbols::Container,
    report::mutants,
    services::{
        tools::pins,
        work_tree::{self, Changes},
    },
    subjects::build::Build,
};

/// So many of the tests that are left out for one reason are named.
const MOST_NAMED: usize = 50;

pub fn mutate(arguments: &Arguments) -> Result<ExitCode> {
    terminal::never_go_silent();
    let first_path = arguments
        .choices
        .iter()
        .map(Path::new)
        .find(|it| it.exists());
    let build = Build::around(first_path.unwrap_or(Path::new(".")))?.context(
        "there is no Maven or Gradle project here\nhint: run this in one, or name a test file or folder and --classpath",
    )?;
    let mut choices = arguments.choices.clone();
    choices.extend(arguments.options.class().map(String::from));
    if choices.is_empty() && build.folder != build.root {
        choices.push(build.folder.display().to_string());
    }
    let build = build.whole();
    let output = arguments
        .out
        .as_deref()
        .map(|it| arguments.force.output(it, "mutate"));
    if let Some(output) = &output {
        output.refuse(output.in_the_way(mutants::FILES)?)?;
    }
    let home = Home::locate()?;
    let since = |revision: &str| Changes::since(revision, &build.root, home.scratch()?);
    let changes = arguments.since.as_deref().map(since).transpose()?;
    let bench = arguments.options.bench_in(&build)?;
    let wants_every_pair = arguments.matrix || arguments.per_test || output.is_some();
    let wanted = mutating::Wanted {
        choices: &choices,
        since: changes.as_ref(),
        stops_at_first_kill: arguments.first_kill || !wants_every_pair,
    };
    let mutated = mutating::project::mutate(&bench, &build.root, &wanted)?;
    warn_of_tests_left_out(&mutated);

    let shortfall = arguments.shortfall(mutated.tally());
    let summary = summary(&mutated, changes.as_ref()) + shortfall.as_deref().unwrap_or_default();
    let survivors = Survivors {
        mutated: &mutated,
        top: &top_for(arguments.format, &build.root)?,
        is_failure: shortfall.is_some(),
        summary,
    };
    show(arguments, &survivors)?;
    if let Some(output) = &output {
        write_files(&bench, &survivors, output)?;
    }
    Ok(ExitCode::from(u8::from(survivors.is_failure)))
}

fn show(arguments: &Arguments, survivors: &Survivors) -> Result<()> {
    let mutated = survivors.mutated;
    let rows = match arguments.format {
        Format::Markdown => return print(&survivors.markdown()),
        Format::Github => return print(&survivors.annotations()),
        _ if arguments.per_test => mutants::of_tests(mutated),
        Format::Table if !arguments.matrix => return print(&survivors.text()),
        _ => mutants::by_mutant(mutated, arguments.matrix),
    };
    arguments.print(&rows)?;
    for (test, _) in &mutated.idle {
        terminal::warn(format!("{test} {}", super::survivors::IDLE));
    }
    terminal::note(&survivors.summary);
    Ok(())
}

/// A pull request knows files by their paths in the repository.
fn top_for(format: Format, root: &Path) -> Result<PathBuf> {
    match format {
        Format::Github | Format::Markdown => Ok(work_tree::top(root).unwrap_or(root.to_owned())),
        _ => files::resolved(Path::new(".")),
    }
}

fn summary(mutated: &Mutated, since: Option<&Changes>) -> String {
    let tally = mutated.tally();
    let place = since.map_or(String::new(), |it| {
        format!(" on the lines changed since {}", it.commit)
    });
    let mut summary = match tally.suite_score() {
        None => format!("there are no mutants{place}"),
        Some(score) => format!(
            "{} tests kill {} of {} mutants{place} ({:.1}%)",
            mutated.tests.len(),
            tally.detected(),
            tally.total(),
            100.0 * score
        ),
    };
    let set_aside = mutated.all().filter(|(_, fate)| fate.set_aside.is_some());
    for (count, words) in [
        (set_aside.count(), "set aside"),
        (mutated.left_out.len(), "tests left out"),
        (mutated.idle.len(), "new tests that check nothing"),
    ] {
        if count > 0 {
            summary += &format!("; {words}: {count}");
        }
    }
    summary
}

fn warn_of_tests_left_out(mutated: &Mutated) {
    let mut by_reason = indexmap::IndexMap::<&str, Vec<&str>>::new();
    for (test, why) in &mutated.left_out {
        by_reason.entry(why).or_default().push(test);
    }
    for (why, tests) in by_reason {
        let more = match tests.len().saturating_sub(MOST_NAMED) {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let named = tests[..tests.len().min(MOST_NAMED)].join(", ");
        terminal::warn(format!("left out ({why}): {named}{more}"));
    }
}

fn write_files(bench: &Bench, survivors: &Survivors, output: &Output) -> Result<()> {
    let jar = bench.session.jvm.pinned_jar(&pins::MUTANT_VIEWER)?;
    let viewer = Container::open(&jar)?.read("elements/mutation-test-elements.js")?;
    let viewer = viewer.context("the viewer's jar lacks its script")?;
    output.write(&mutants::files(
        survivors.mutated,
        &survivors.summary,
        viewer,
    )?)?;
    terminal::note(format!(
        "wrote {}",
        output.folder().join(mutants::PAGE).display()
    ));
    Ok(())
}
