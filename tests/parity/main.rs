//! `make parity`: our metrics beside the reference tools' values.
//!
//! The suites and their values are other people's research data, read from the folder in
//! `SUITELAB_PARITY_DATA`. The encoders' values come from `bench/encoder_reference.py`.

mod asserts;
mod cctr;
mod ratings;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

type Row = HashMap<String, String>;

const SIDES: [&str; 2] = ["original", "refactored"];

fn data(file: &str) -> String {
    let path = PathBuf::from(std::env::var_os("SUITELAB_PARITY_DATA").expect("run `make parity`"))
        .join(file);
    fs::read_to_string(&path).unwrap_or_else(|why| {
        panic!(
            "{}: {why}; set DATA to the folder of the reference pairs",
            path.display()
        )
    })
}

fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

/// Each side in a folder of its own, numbered so that rows come in the order of the pairs.
fn pairs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (index, line) in data("pairs.jsonl").lines().enumerate() {
        let pair: serde_json::Value = serde_json::from_str(line).unwrap();
        for side in SIDES {
            fs::create_dir_all(folder.path().join(side)).unwrap();
            fs::write(
                folder.path().join(format!("{side}/{index:02}.java")),
                pair[format!("{side}_test")].as_str().unwrap(),
            )
            .unwrap();
        }
    }
    folder
}

fn suitelab(folder: &Path, arguments: &str) -> Vec<Row> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_suitelab"));
    command
        .args(arguments.split(' '))
        .args(["--format", "csv"])
        .current_dir(folder)
        .env("SUITELAB_HOME", env!("CARGO_TARGET_TMPDIR"));
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    rows(&String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn assert_close(
    ours: &[Row],
    column: &str,
    reference: &[Row],
    reference_column: &str,
    tolerance: f64,
) {
    assert!(!ours.is_empty() && ours.len() == reference.len());
    let number = |row: &Row, column: &str| {
        row[column]
            .parse::<f64>()
            .unwrap_or_else(|_| panic!("no {column} in {row:?}"))
    };
    let differences: Vec<_> = ours
        .iter()
        .zip(reference)
        .map(|(ours, theirs)| (number(ours, column) - number(theirs, reference_column)).abs())
        .collect();
    let largest = differences.iter().copied().fold(0.0, f64::max);
    println!("{reference_column:32} largest difference {largest:.6}");
    assert!(
        largest <= tolerance,
        "{reference_column}: {differences:.4?}"
    );
}

#[test]
#[ignore = "make parity"]
fn similarity() {
    let pairs = pairs();
    let reference = rows(&data("reference_values.csv"));
    let columns = [
        ("codebleu_ngram", "ngram"),
        ("codebleu_weighted_ngram", "weighted_ngram"),
        ("codebleu_syntax", "syntax"),
        ("codebleu_dataflow", "dataflow_ordered"),
        ("codebleu", "codebleu_ordered"),
        ("meteor", "meteor_no_wordnet"),
        ("rouge_l", "rouge_l"),
    ];
    let paper = suitelab(
        pairs.path(),
        "compare original refactored --comment-removal as-published",
    );
    let tool = suitelab(pairs.path(), "compare original refactored --keep-comments");
    for (ours, theirs) in columns {
        assert_close(&paper, ours, &reference, &format!("paper_{theirs}"), 0.0001);
        assert_close(&tool, ours, &reference, &format!("tool_{theirs}"), 0.0001);
    }
    for column in ["meteor", "ctses_avg", "ctses_1", "ctses_2"] {
        assert_close(
            &paper,
            column,
            &reference,
            &format!("paper_{column}"),
            0.0001,
        );
    }
}

#[test]
#[ignore = "make parity"]
fn complexity_and_readability() {
    let pairs = pairs();
    let reference = rows(&data("reference_values.csv"));
    for side in SIDES {
        let ours = suitelab(pairs.path(), &format!("measure {side}"));
        assert_close(
            &ours,
            "cyclomatic",
            &reference,
            &format!("cyclomatic_{side}"),
            0.0,
        );
        assert_close(&ours, "cctr", &reference, &format!("cctr_{side}"), 0.0);
        assert_close(
            &ours,
            "readability",
            &reference,
            &format!("readability_approx_{side}"),
            0.02,
        );
    }
}

#[test]
#[ignore = "make parity"]
fn smells_as_tsdetect() {
    let pairs = pairs();
    let all = rows(&data("reference_smells.csv"));
    // Eager Test and Lazy Test need the classes' sources, which the data does not hold.
    let others = ["pair", "side", "NumberOfMethods", "Eager Test", "Lazy Test"];
    let smells: Vec<_> = all[0]
        .keys()
        .filter(|name| !others.contains(&name.as_str()))
        .collect();
    assert_eq!(smells.len(), 19);
    for side in SIDES {
        let ours = suitelab(
            pairs.path(),
            &format!("measure {side} --smell-rules tsdetect"),
        );
        let reference: Vec<_> = all
            .iter()
            .filter(|row| row["side"] == side)
            .cloned()
            .collect();
        for smell in &smells {
            let column = smell
                .replace(" Test", "Test")
                .replace("Test", " test")
                .replace(' ', "_")
                .to_lowercase();
            assert_close(&ours, &column, &reference, smell, 0.0);
        }
    }
}

#[test]
#[ignore = "make parity"]
fn local_encoders() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/parity");
    let reference = rows(include_str!("encoders.csv"));
    let compare = |row: &Row| {
        suitelab(
            &folder,
            &format!(
                "compare original.java candidate.java --encoder {} --encoder-mode {}",
                row["model"], row["mode"]
            ),
        )
    };
    // RoBERTa's cosines all lie near 1, so a looser bound would let a wrong model pass.
    assert_close(
        &reference.iter().flat_map(compare).collect::<Vec<_>>(),
        "cosine",
        &reference,
        "cosine",
        0.00002,
    );
}
