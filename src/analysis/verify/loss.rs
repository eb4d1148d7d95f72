//! One thing that a rewrite lost, and how it is said to the user.

use crate::base::row::row;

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
    pub const LINE: &str = "line";
    pub const BRANCH: &str = "branch";
    pub const KILL: &str = "kill";

    pub fn is_of_a_whole_test(&self) -> bool {
        [Self::DROPPED, Self::FAILING, Self::IGNORED].contains(&self.lost.as_str())
    }
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}{}: ",
            self.file,
            self.line.map(|line| format!(":{line}")).unwrap_or_default()
        )?;
        let detail = self.detail.as_deref().unwrap_or_default();
        match (self.lost.as_str(), self.count) {
            (Self::LINE, _) => write!(f, "line no longer covered"),
            (Self::BRANCH, 1) => write!(f, "branch no longer covered"),
            (Self::BRANCH, count) => write!(f, "{count} branches no longer covered"),
            (Self::KILL, _) => write!(f, "mutant no longer killed ({detail})"),
            (kind, _) => write!(f, "test {kind} ({detail})"),
        }
    }
}
