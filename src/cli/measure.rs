//! `suitelab measure`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Args;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::{Printing, Reading, printing::batch};
use crate::{
    analysis::{
        measures::{self, Input, Reads, StaticMeasure},
        metrics::{
            self, Values,
            similarity::Comments,
            smells::{self, Rules},
        },
    },
    base::{row::Datum, text::Encoding, yaml},
    engine::{commands::class_index::ClassIndex, named_files},
    java::{Source, Suite},
    report::Table,
    services::{
        jvm::tools::rsm::Rsm,
        session::{Session, Setup},
    },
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
    #[command(flatten)]
    reading: Reading,
}

pub fn measure(arguments: &Arguments) -> Result<()> {
    let encoding = &arguments.reading.encoding();
    let files = named_files::java_files_of_all(&arguments.paths)?;
    (arguments.sources.iter()).try_for_each(|path| named_files::require_existing(path))?;
    let classes = ClassIndex::of(&arguments.sources, encoding)?;
    if arguments.findings {
        let mut table = Table::new(["file", "smell", "test", "lines", "status", "error"], 0);
        table.rows = files
            .par_iter()
            .flat_map_iter(|file| findings(file, encoding, &classes, arguments.smell_rules))
            .collect();
        return arguments.printing.print(&table);
    }
    let rsm_scores = match &arguments.rsm {
        Some(jar) => rsm_scores(jar, arguments, &files)?,
        None => HashMap::new(),
    };
    let row = |file: &PathBuf| {
        let values = values(
            file,
            encoding,
            &classes,
            arguments.smell_rules,
            rsm_scores.get(file).copied(),
        );
        (
            file.display().to_string(),
            values.map_err(|error| batch::failed(&error)),
        )
    };
    let rows: Vec<_> = files.par_iter().map(row).collect();
    arguments.printing.print(&batch::table(&columns(), rows))
}

/// This command has neither a class path nor an original.
fn can_take(measure: &StaticMeasure) -> bool {
    matches!(measure.reads, Reads::Nothing | Reads::Source)
}

fn columns() -> Vec<&'static str> {
    let mut columns: IndexSet<_> = [&FIRST[..], &smells::names(), &LAST]
        .concat()
        .into_iter()
        .collect();
    for (_, measure) in measures::STATIC
        .iter()
        .filter(|(_, measure)| can_take(measure))
    {
        columns.extend((measure.columns)());
    }
    columns.into_iter().collect()
}

fn values(
    file: &Path,
    encoding: &Encoding,
    classes: &ClassIndex,
    smell_rules: Rules,
    rsm_score: Option<Option<f64>>,
) -> Result<Values> {
    let source = named_files::parse(file, encoding)?;
    let suite = Suite::of(&source);
    let input = Input {
        suite: &suite,
        class: classes.class_under_test(&suite),
        class_path: None,
        original: None,
        smell_rules,
        comments: Comments::Kept,
        rsm_score,
    };
    let mut values = vec![
        ("tests", suite.tests.len().into()),
        ("assertions", suite.assertion_count().into()),
    ];
    values.extend(measures::compute(&input, |_, measure| can_take(measure))?);
    Ok(values)
}

fn findings(
    file: &Path,
    encoding: &Encoding,
    classes: &ClassIndex,
    rules: Rules,
) -> Vec<Vec<Datum>> {
    let name = || Datum::from(file.display().to_string());
    let source = match named_files::parse(file, encoding) {
        Ok(source) => source,
        Err(error) => {
            let (status, error) = batch::failed(&error);
            return vec![vec![
                name(),
                Datum::Missing,
                Datum::Missing,
                Datum::Missing,
                status.into(),
                error.into(),
            ]];
        }
    };
    let suite = Suite::of(&source);
    let mut rows = Vec::new();
    for (smell, findings) in metrics::smells(&suite, classes.class_under_test(&suite), rules) {
        for finding in findings.into_iter().flatten() {
            let lines = finding
                .lines
                .iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(" ");
            rows.push(vec![
                name(),
                smell.into(),
                finding.name.into(),
                lines.into(),
                "ok".into(),
                Datum::Missing,
            ]);
        }
    }
    rows
}

/// For each file that parses. The others get their error when they are measured.
fn rsm_scores(
    jar: &Path,
    arguments: &Arguments,
    files: &[PathBuf],
) -> Result<HashMap<PathBuf, Option<f64>>> {
    let rsm = Rsm::at(jar)?;
    let session = Session::open(Setup {
        jdk: arguments.jdk.clone(),
        ..Setup::default()
    })?;
    let mut scores = HashMap::new();
    for group in files.chunks(RSM_BATCH) {
        let parse = |file: &PathBuf| {
            Some((
                file.clone(),
                named_files::parse(file, &arguments.reading.encoding()).ok()?,
            ))
        };
        let (paths, sources): (Vec<_>, Vec<_>) = group.iter().filter_map(parse).unzip();
        if !sources.is_empty() {
            let texts: Vec<_> = sources.iter().map(Source::text).collect();
            scores.extend(paths.into_iter().zip(rsm.scores(&session.jvm, &texts)?));
        }
    }
    Ok(scores)
}
