//! The paper's three sizes, beside the output that CCTR's authors published of their own script.

use std::{fs, sync::LazyLock};

use git2::Repository;
use regex::Regex;

use super::{Row, assert_close, rows, suitelab};

const SUITES: usize = 100;
const ANSWERS: &str = "LLM-Generated-Test-Suite/Generated-Test-Suite-Raw";
const OUTPUT: &str = "Results/Compilation_Stats/llm_syntax_statistics.csv";

static FENCED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?si)```(?:java)?(.*?)```").unwrap());

#[test]
#[ignore = "make parity"]
fn sizes_as_cctr() {
    let clone = std::env::var_os("SUITELAB_PARITY_CCTR").expect("run `make parity`");
    let repository = Repository::open(clone).unwrap();
    let tree = repository.head().unwrap().peel_to_tree().unwrap();
    let read = |path: &str| {
        let entry = tree
            .get_path(path.as_ref())
            .unwrap_or_else(|_| panic!("no {path}"));
        let blob = repository.find_blob(entry.id()).unwrap();
        String::from_utf8(blob.content().to_vec()).unwrap()
    };
    let mut published = rows(&read(OUTPUT));
    published.retain(|row| row["Syntax OK"] == "True");
    fastrand::Rng::with_seed(1).shuffle(&mut published);
    published.truncate(SUITES);

    let folder = tempfile::tempdir().unwrap();
    for (index, row) in published.iter().enumerate() {
        // Their suite is all the fenced blocks of an answer.
        let answer = read(&path_of(row));
        let blocks = FENCED
            .captures_iter(&answer)
            .map(|found| found[1].trim().to_owned());
        let suite = Vec::from_iter(blocks).join("\n");
        fs::write(folder.path().join(format!("{index:03}.java")), suite).unwrap();
    }
    let ours = suitelab(folder.path(), "measure .");
    assert_eq!(ours.len(), SUITES);
    for (column, theirs) in [
        ("paper_tokens", "Tokens"),
        ("paper_loc", "LOC"),
        ("paper_methods", "Methods"),
    ] {
        assert_close(&ours, column, &published, theirs, 0.0);
    }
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
