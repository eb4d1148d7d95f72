//! One thing that a rewrite lost, and how it is said to the user.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::{base::row::row, java::test_id};

/// A line of text names so many ranges of lines. CSV and JSON list every one.
const MOST_RANGES: usize = 8;

row! {
    /// What an original test has and its counterpart lacks. Without a test, it is the whole suite's
    /// loss.
    pub struct Loss {
        test: Option<String>,
        lost: String,
        count: u64,
        file: String,
        line: Option<u64>,
        detail: Option<String>,
    }
}

impl Loss {
    pub const DROPPED: &str = "dropped";
    pub const FAILING: &str = "failing";
    pub const IGNORED: &str = "ignored";
    /// It is still there, and the build passes it by.
    pub const NOT_RUN: &str = "not_run";
    pub const LINE: &str = "line";
    pub const BRANCH: &str = "branch";
    pub const KILL: &str = "kill";
    pub const ROW: &str = "row";
    pub const OBSERVATION: &str = "observation";
    /// Its test and place are the candidate's.
    pub const NEW_FAILURE: &str = "new_failure";

    pub fn is_of_a_whole_test(&self) -> bool {
        [Self::DROPPED, Self::FAILING, Self::IGNORED, Self::NOT_RUN].contains(&self.lost.as_str())
    }

    /// One line for each cause: a check that got looser, the lines, the branches, the mutants.
    pub fn summarise<'a>(losses: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let mut causes = IndexMap::<_, Vec<&Self>>::new();
        for (index, loss) in losses.into_iter().enumerate() {
            let is_one_of_many =
                [Self::LINE, Self::BRANCH, Self::KILL].contains(&loss.lost.as_str());
            let own_line = (!is_one_of_many).then_some(index);
            causes
                .entry((&loss.file, &loss.lost, own_line))
                .or_default()
                .push(loss);
        }
        causes
            .values()
            .map(|losses| Self::in_one_line(losses))
            .collect()
    }

    fn in_one_line(losses: &[&Self]) -> String {
        let first = losses[0];
        if losses.len() == 1 {
            return first.to_string();
        }
        let count: u64 = losses.iter().map(|loss| loss.count).sum();
        let what = match first.lost.as_str() {
            Self::LINE => "lines no longer covered".to_owned(),
            Self::BRANCH => "branches no longer covered".to_owned(),
            _ => format!(
                "mutants no longer killed (such as {})",
                first.detail.as_deref().unwrap_or_default()
            ),
        };
        let lines = losses.iter().filter_map(|loss| loss.line).collect();
        format!("{}{}: {count} {what}", first.file, ranges(&lines))
    }
}

/// Such as `:3-5,9`.
fn ranges(lines: &BTreeSet<u64>) -> String {
    let lines = Vec::from_iter(lines.iter().copied());
    let runs = lines.chunk_by(|line, next| line + 1 == *next);
    let runs: Vec<_> = runs
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    match runs.len() {
        0 => String::new(),
        1..=MOST_RANGES => format!(":{}", runs.join(",")),
        _ => format!(":{},…", runs[..MOST_RANGES].join(",")),
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}{}: ",
            self.file,
            ranges(&self.line.into_iter().collect())
        )?;
        let detail = self.detail.as_deref().unwrap_or_default();
        let test = self.test.as_deref().unwrap_or("the class as a whole");
        // The file says which class it is.
        let test = test_id::method(test);
        match (self.lost.as_str(), self.count) {
            (Self::LINE, _) => write!(f, "line no longer covered"),
            (Self::BRANCH, 1) => write!(f, "branch no longer covered"),
            (Self::BRANCH, count) => write!(f, "{count} branches no longer covered"),
            (Self::KILL, _) => write!(f, "mutant no longer killed ({detail})"),
            (Self::ROW, _) | (Self::OBSERVATION, 1) => write!(f, "{test} {detail}"),
            (Self::OBSERVATION, count) => write!(f, "{test} {detail} ({count} changes in all)"),
            (Self::NEW_FAILURE, _) => write!(f, "{test} is new and does not pass ({detail})"),
            (Self::NOT_RUN, _) => write!(f, "the build no longer runs it ({detail})"),
            (kind, _) => write!(f, "test {kind} ({detail})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_of_losses_becomes_a_line_for_each_cause() {
        let loss = |lost: &str, line| Loss {
            test: Some("sums".into()),
            lost: lost.into(),
            count: 1,
            file: "Till.java".into(),
            line: Some(line),
            detail: Some("sum: negated conditional".into()),
        };
        let lines = [3, 4, 5, 9].map(|line| loss(Loss::LINE, line));
        let kills = [4, 4].map(|line| loss(Loss::KILL, line));
        assert_eq!(
            Loss::summarise(lines.iter().chain(&kills)),
            [
                "Till.java:3-5,9: 4 lines no longer covered",
                "Till.java:4: 2 mutants no longer killed (such as sum: negated conditional)"
            ]
        );
    }
}
