//! What a rewrite lost, in a few sentences.

use std::collections::HashSet;

use crate::{
    analysis::verify::Loss,
    report::record::{Columns, Record},
};

/// `None` for a cell that lost nothing, or that has no verdict.
pub fn in_words(record: &Record) -> Option<String> {
    let cell = &record.columns;
    if cell.verdict.as_deref()? == "preserved" {
        return None;
    }
    let sentences = [
        of_tests(cell),
        of_the_suite(cell),
        of_moved_kills(record),
        some(cell.observations_lost).map(|count| {
            let changes = counted(count, "change", "changes");
            format!("Its tests no longer notice {changes} in what the class hands over.")
        }),
        some(cell.tests_unchecked).map(|count| {
            let tests = counted(count, "test", "tests");
            format!("{tests} of the original cannot be checked here.")
        }),
        of_new_failures(record),
    ];
    let sentences: Vec<_> = sentences.into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn of_tests(cell: &Columns) -> Option<String> {
    let lost = some(cell.tests_not_preserved)?;
    let tests = counted(lost + cell.tests_preserved?, "test", "tests");
    Some(format!("{lost} of the original's {tests} lost something."))
}

fn of_the_suite(cell: &Columns) -> Option<String> {
    let kinds = [
        (cell.lines_lost, "line", "lines"),
        (cell.branches_lost, "branch", "branches"),
        (cell.kills_lost, "kill", "kills"),
    ];
    let lost = kinds.map(|(count, one, many)| Some(counted(some(count)?, one, many)));
    let lost: Vec<_> = lost.into_iter().flatten().collect();
    let listed = match lost.split_last() {
        None if cell.kills_lost.is_none() => return None,
        None => "no line, branch or kill".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    };
    Some(format!("The suite as a whole lost {listed}."))
}

/// A verdict of `not_preserved` beside an unchanged mutation score would puzzle a reader.
fn of_moved_kills(record: &Record) -> Option<String> {
    let kills = record.losses.iter().filter(|loss| loss.lost == Loss::KILL);
    let tests: HashSet<_> = kills.filter_map(|loss| loss.test.as_ref()).collect();
    if record.columns.kills_lost != Some(0) || tests.is_empty() {
        return None;
    }
    let tests = counted(
        tests.len() as u64,
        "test no longer kills",
        "tests no longer kill",
    );
    Some(format!(
        "But {tests} some mutant that other tests still kill."
    ))
}

fn of_new_failures(record: &Record) -> Option<String> {
    let failures = record
        .losses
        .iter()
        .filter(|loss| loss.lost == Loss::NEW_FAILURE);
    let count = some(Some(failures.count() as u64))?;
    Some(counted(count, "new test fails.", "new tests fail."))
}

fn some(count: Option<u64>) -> Option<u64> {
    count.filter(|&count| count > 0)
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(lines_lost: u64, kills_lost: u64) -> Record {
        let loss = Loss {
            test: Some("sums".into()),
            lost: Loss::KILL.into(),
            ..Loss::default()
        };
        Record {
            columns: Columns {
                verdict: Some("not_preserved".into()),
                tests_preserved: Some(3),
                tests_not_preserved: Some(1),
                lines_lost: Some(lines_lost),
                branches_lost: Some(0),
                kills_lost: Some(kills_lost),
                ..Columns::default()
            },
            losses: vec![loss.clone(), loss],
            ..Record::default()
        }
    }

    #[test]
    fn a_kill_that_only_a_test_lost_is_told_from_one_that_the_suite_lost() {
        assert_eq!(
            in_words(&record(0, 0)).unwrap(),
            "1 of the original's 4 tests lost something. The suite as a whole lost no line, branch or kill. \
             But 1 test no longer kills some mutant that other tests still kill."
        );
        assert_eq!(
            in_words(&record(1, 2)).unwrap(),
            "1 of the original's 4 tests lost something. The suite as a whole lost 1 line and 2 kills."
        );
    }
}
