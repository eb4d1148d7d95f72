//! `suitelab measure`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;

use super::{
    Printing,
    batch::{self, Outcome},
    class_index::ClassIndex,
};
use crate::{
    analysis::metrics::{
        self, Values,
        smells::{self, Rules},
    },
    base::{store::Home, yaml},
    java::{Source, Suite},
    report::{Table, record::Datum},
    services::jvm::{Bounds, Jvm, rsm::Rsm},
};

const FIRST: [&str; 5] = ["tests", "assertions", "cyclomatic", "cctr", "readability"];
const LAST: [&str; 9] = [
    "cognitive",
    "tokens",
    "lines",
    "code_lines",
    "class_tokens",
    "class_code_lines",
    "class_methods",
    "readability_source",
    "test_readability",
];
/// Files for each start of `rsm.jar`.
const RSM_BATCH: usize = 100;

#[derive(Args)]
pub struct Arguments {
    /// Suites, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where the classes under test are; Eager Test, Lazy Test and the class_ columns need them
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// `intended`: each rule does what it is meant to. `tsdetect`: as tsDetect 2.2, bugs included
    #[arg(long, value_name = "RULES", default_value_t, value_parser = yaml::keyword::<Rules>)]
    smell_rules: Rules,
    /// Print a row for each smelly test, with its lines, instead of a row for each file
    #[arg(long, conflicts_with = "rsm")]
    findings: bool,
    /// Take readability from Scalabrino's own rsm.jar instead of our approximation
    #[arg(long, value_name = "JAR")]
    rsm: Option<PathBuf>,
    /// The JDK for --rsm: 8, 11, 17, 21 or a folder [default: 8]
    #[arg(long, value_name = "DIR", requires = "rsm")]
    jdk: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
}

pub fn measure(arguments: &Arguments) -> Result<()> {
    arguments.paths.iter().chain(&arguments.sources).try_for_each(|path| batch::require_existing(path))?;
    let files = arguments.paths.iter().map(|path| batch::java_files(path)).collect::<Result<Vec<_>>>()?.concat();
    let classes = ClassIndex::of(&arguments.sources)?;
    if arguments.findings {
        let mut table = Table::new(["file", "smell", "test", "lines", "status", "error"], 0);
        table.rows = files.par_iter().flat_map_iter(|file| findings(file, &classes, arguments.smell_rules)).collect();
        return arguments.printing.print(&table);
    }
    let mut outcomes: Vec<_> =
        files.par_iter().map(|file| values(file, &classes, arguments).map_err(|error| batch::failed(&error))).collect();
    if let Some(jar) = &arguments.rsm {
        add_original_readability(jar, arguments, &files, &mut outcomes)?;
    }
    let columns = [&FIRST[..], &smells::names(), &LAST].concat();
    arguments.printing.print(&batch::table(&columns, files.iter().map(|file| file.display().to_string()).zip(outcomes)))
}

fn values(file: &Path, classes: &ClassIndex, arguments: &Arguments) -> Result<Values> {
    let source = Source::parse_valid(batch::read(file)?)?;
    let suite = Suite::of(&source);
    let class = classes.class_under_test(&suite);
    let mut values = vec![("tests", suite.tests.len().into()), ("assertions", suite.assertion_count().into())];
    values.extend(metrics::complexity(&source, class));
    values.extend(metrics::smell_counts(&suite, class, arguments.smell_rules));
    values.extend(arguments.rsm.is_none().then(|| metrics::readability(&suite)).into_iter().flatten());
    Ok(values)
}

fn findings(file: &Path, classes: &ClassIndex, rules: Rules) -> Vec<Vec<Datum>> {
    let name = || Datum::from(file.display().to_string());
    let source = match batch::read(file).and_then(Source::parse_valid) {
        Ok(source) => source,
        Err(error) => {
            let (status, error) = batch::failed(&error);
            return vec![vec![name(), Datum::Missing, Datum::Missing, Datum::Missing, status.into(), error.into()]];
        }
    };
    let (suite, mut rows) = (Suite::of(&source), Vec::new());
    for (smell, findings) in metrics::smells(&suite, classes.class_under_test(&suite), rules) {
        for finding in findings.into_iter().flatten() {
            let lines = finding.lines.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
            rows.push(vec![name(), smell.into(), finding.name.into(), lines.into(), "ok".into(), Datum::Missing]);
        }
    }
    rows
}

fn add_original_readability(
    jar: &Path,
    arguments: &Arguments,
    files: &[PathBuf],
    outcomes: &mut [Outcome],
) -> Result<()> {
    let (rsm, jvm) =
        (Rsm::at(jar)?, Jvm::new(Arc::new(Home::locate()?), arguments.jdk.as_deref(), 1, Bounds::default())?);
    let mut measured: Vec<_> =
        files.iter().zip(outcomes).filter_map(|(file, outcome)| Some((file, outcome.as_mut().ok()?))).collect();
    for group in measured.chunks_mut(RSM_BATCH) {
        let texts = group.iter().map(|(file, _)| batch::read(file)).collect::<Result<Vec<_>>>()?;
        let scores = rsm.scores(&jvm, &texts.iter().map(String::as_str).collect::<Vec<_>>())?;
        group
            .iter_mut()
            .zip(scores)
            .for_each(|((_, values), score)| values.extend(metrics::original_readability(score)));
    }
    Ok(())
}
