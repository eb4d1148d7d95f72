//! Sizes, CCTR and readability, beside the output that CCTR's authors published of the original tools.

use std::{collections::HashMap, fs, sync::LazyLock};

use git2::Repository;
use regex::Regex;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::{Row, assert_close, rows, suitelab};

const SUITES: usize = 100;
const ANSWERS: &str = "LLM-Generated-Test-Suite/Generated-Test-Suite-Raw";
const COMPILABLE: &str = "LLM-Generated-Test-Suite/Generated-Test-Suite-Compilable";
const SIZES: &str = "Results/Compilation_Stats/llm_syntax_statistics.csv";
const READABILITY: &str = "Results/Readability/readability_detailed.csv";
const CCTR: &str = "Results/Sonar-Cognitive-CCTR/llm-cognitive_analysis_detailed-TestAware.csv";

static FENCED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?si)```(?:java)?(.*?)```").unwrap());

fn clone() -> Repository {
    let folder = std::env::var_os("SUITELAB_PARITY_CCTR").expect("run `make parity`");
    Repository::open(folder).unwrap()
}

fn read(clone: &Repository, path: &str) -> String {
    let tree = clone.head().unwrap().peel_to_tree().unwrap();
    let entry = tree
        .get_path(path.as_ref())
        .unwrap_or_else(|_| panic!("no {path}"));
    let blob = clone.find_blob(entry.id()).unwrap();
    String::from_utf8(blob.content().to_vec()).unwrap()
}

fn measure(suites: impl Iterator<Item = String>) -> Vec<Row> {
    let folder = tempfile::tempdir().unwrap();
    for (index, suite) in suites.enumerate() {
        fs::write(folder.path().join(format!("{index:04}.java")), suite).unwrap();
    }
    suitelab(folder.path(), "measure .")
}

#[test]
#[ignore = "make parity"]
fn sizes() {
    let clone = clone();
    let mut published = rows(&read(&clone, SIZES));
    published.retain(|row| row["Syntax OK"] == "True");
    fastrand::Rng::with_seed(1).shuffle(&mut published);
    published.truncate(SUITES);

    let ours = measure(published.iter().map(|row| {
        // Their suite is all the fenced blocks of an answer.
        let answer = read(&clone, &path_of(row));
        let blocks = FENCED
            .captures_iter(&answer)
            .map(|found| found[1].trim().to_owned());
        Vec::from_iter(blocks).join("\n")
    }));
    assert_eq!(ours.len(), SUITES);
    for (column, theirs) in [
        ("paper_tokens", "Tokens"),
        ("paper_loc", "LOC"),
        ("paper_methods", "Methods"),
    ] {
        assert_close(&ours, column, &published, theirs, 0.0);
    }
}

#[test]
#[ignore = "make parity"]
fn cctr_and_readability() {
    let clone = clone();
    let published = rows(&read(&clone, READABILITY));
    // Their paths are those of their own machine.
    let paths: Vec<_> = published
        .iter()
        .map(|row| row["File"].split_once("/Preprocessings/").unwrap().1)
        .collect();
    let suites = paths
        .iter()
        .map(|path| read(&clone, &format!("{COMPILABLE}/{path}")));
    let ours = measure(suites);

    let complexities = rows(&read(&clone, CCTR));
    let by_suite: HashMap<_, _> = complexities
        .iter()
        .map(|row| (suite_of(row), row))
        .collect();
    let iteration = Regex::new(r"^(.*/Iteration_\d+)/(?:.*/)?(.*)$").unwrap();
    let in_order: Vec<_> = paths
        .iter()
        .map(|path| by_suite[&*iteration.replace(path, "$1/$2")].clone())
        .collect();
    assert_close(&ours, "cctr", &in_order, "Cognitive Complexity", 0.0);

    let scores = |rows: &[Row], column: &str| -> Vec<f64> {
        rows.iter()
            .map(|row| row[column].parse().unwrap())
            .collect()
    };
    let (ours, theirs) = (
        scores(&ours, "readability"),
        scores(&published, "Readability"),
    );
    let errors: Vec<_> = ours.iter().zip(&theirs).map(|(a, b)| a - b).collect();
    let distances: Vec<_> = errors.iter().map(|error| error.abs()).collect();
    let spreads = ours.iter().std_dev() * theirs.iter().std_dev();
    let r = ours.iter().covariance(theirs.iter()) / spreads;
    let mean_error = distances.iter().mean();
    println!(
        "readability of {} suites: r {r:.3}, mean error {mean_error:.3}, 95th percentile {:.3}, bias {:+.3}",
        ours.len(),
        Data::new(distances).percentile(95),
        errors.mean()
    );
    assert!(r > 0.94 && mean_error < 0.03);
}

/// Its path, without the folders of its package.
fn suite_of(row: &Row) -> String {
    let columns = ["Model", "Project", "Class", "Bug-ID", "Iteration", "File"];
    let mut parts = Vec::from(columns.map(|column| row[column].as_str()));
    parts.retain(|part| !part.is_empty());
    format!("{}-Compilable-OK/{}", row["Dataset"], parts.join("/"))
}

fn path_of(row: &Row) -> String {
    let bug = if row["Bug-ID"].is_empty() {
        "null"
    } else {
        &row["Bug-ID"]
    };
    let [model, dataset, project, class, iteration, file] = [
        "Model",
        "Dataset",
        "Project",
        "Class",
        "Iteration",
        "Filename",
    ]
    .map(|column| &row[column]);
    format!("{ANSWERS}/{model}/{dataset}/{project}/{class}/{bug}/{iteration}/{file}")
}
