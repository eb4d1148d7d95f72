//! The TestHumanizer paper's Tables 8 and 9, from its evaluators' ratings.

use std::{fs, process::Command};

use super::{data, rows};

#[test]
#[ignore = "needs the reference data"]
fn the_developer_study_comes_out_as_printed() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("ratings.csv"),
        data("../rq6_ratings.csv"),
    )
    .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_suitelab"));
    assert!(
        command
            .args(["ratings", "analyse", "ratings.csv", "--out", "."])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let printed = |table: &str, columns: &[(&str, usize)]| {
        let rows =
            rows(&fs::read_to_string(folder.path().join(format!("tables/{table}.csv"))).unwrap());
        let line = |row: &super::Row| {
            let numbers = columns.iter().map(|&(name, decimals)| {
                format!("{:.decimals$}", row[name].parse::<f64>().unwrap())
            });
            numbers.collect::<Vec<_>>().join(" ")
        };
        rows.iter()
            .filter(|row| row.get("scale").is_none_or(|scale| scale != "trust"))
            .map(line)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        printed(
            "table8",
            &[
                ("median_baseline", 1),
                ("median", 1),
                ("mean_difference", 2),
                ("w", 0),
                ("p", 4),
                ("r", 2)
            ]
        ),
        [
            "2.5 4.0 1.07 30 0.0005 0.71",
            "3.0 4.0 0.93 36 0.0008 0.68",
            "2.0 4.0 1.36 63 0.0022 0.59",
            "2.0 4.0 1.11 81 0.0049 0.53"
        ]
    );
    // The paper calls these ordinal.
    assert_eq!(
        printed(
            "table9",
            &[("readability_interval", 2), ("adopt_interval", 2)]
        ),
        [
            "0.82 0.79",
            "0.72 0.74",
            "-0.15 0.56",
            "0.94 0.94",
            "0.71 0.80",
            "0.85 0.82"
        ]
    );
    assert_eq!(
        printed(
            "table9",
            &[("readability_ordinal", 2), ("adopt_ordinal", 2)]
        )[4..],
        ["0.67 0.80", "0.94 0.91"]
    );
}
