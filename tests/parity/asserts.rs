//! Exact matches on ATLAS's test rows: its own predictions, and the published figure for retrieval.

use std::path::PathBuf;

use super::suitelab;

fn perfect(arguments: &str) -> [u32; 2] {
    let data = PathBuf::from(std::env::var_os("SUITELAB_PARITY_DATA").expect("run `make parity`"));
    let rows = suitelab(&data.join("../atlas"), &format!("asserts eval {arguments}"));
    ["perfect", "tests"].map(|column| rows[0][column].parse().unwrap())
}

#[test]
#[ignore = "make parity"]
fn atlas_own_predictions_score_as_published() {
    assert_eq!(
        perfect("--test abstract --predictions abstract/atlas_predictions.txt.gz"),
        [2435, 7905]
    );
}

#[test]
#[ignore = "make parity"]
fn retrieval_scores_as_the_reference() {
    // The reference is 15.1%. Ties between neighbours may fall either way.
    let [perfect, tests] = perfect("--train train --test test --model retrieval");
    assert!(
        (f64::from(perfect) / f64::from(tests) - 0.151).abs() < 0.002,
        "{perfect}"
    );
}
