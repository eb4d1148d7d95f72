//! The losses and doubts that a team has reviewed, and lets pass.

use super::{Loss, Preservation, Verification};
use crate::java::test_id;

impl Verification {
    /// Sets apart what it holds against the tests that are named. `class` is its own test class.
    /// Returns the names that it knows.
    pub fn accept<'n>(&mut self, class: &str, names: &'n [String]) -> Vec<&'n String> {
        if self.verdict == Preservation::Preserved {
            return Vec::new();
        }
        let mut used = Vec::new();
        let mut is_named = |test: &str| {
            let whole = if test_id::is_whole(test) || test == class {
                test.to_owned()
            } else {
                test_id::of(class, test)
            };
            let found = names.iter().find(|name| stands_for(name, &whole));
            used.extend(found);
            found.is_some()
        };
        let is_whole_class_named = is_named(class);
        let mut lost = Vec::new();
        for test in self
            .tests
            .extract_if(.., |it| !it.losses.is_empty() && is_named(&it.original))
        {
            self.accepted.push(test.original);
            lost.extend(test.losses);
        }
        let doubts = self
            .unchecked
            .extract_if(.., |it| it.is_changed && is_named(&it.test));
        self.accepted.extend(doubts.map(|it| it.test));
        let is_failure_named = |it: &mut Loss| it.test.as_deref().is_some_and(&mut is_named);
        let failures = self.new_failures.extract_if(.., is_failure_named);
        self.accepted.extend(failures.filter_map(|it| it.test));
        let follows = |loss: &Loss| {
            let is_its_cause = |it: &Loss| {
                it.is_of_a_whole_test()
                    || (&it.lost, &it.file, it.line) == (&loss.lost, &loss.file, loss.line)
            };
            is_whole_class_named || loss.lost != Loss::OBSERVATION && lost.iter().any(is_its_cause)
        };
        if let Some(suite) = &mut self.suite {
            suite.losses.retain(|loss| !follows(loss));
        }
        if is_whole_class_named && self.accepted.is_empty() {
            self.accepted.push(class.to_owned());
        }
        if !self.accepted.is_empty() {
            *self = Self {
                reason: None,
                ..std::mem::take(self)
            }
            .judged_as_a_part();
            if self.verdict == Preservation::Preserved {
                self.verdict = Preservation::Accepted;
            }
        }
        used
    }
}

/// A name is a class or `class#method`, with or without the package.
fn stands_for(name: &str, test: &str) -> bool {
    let without_package = &test[test.rfind('.').map_or(0, |dot| dot + 1)..];
    [test, without_package].iter().any(|test| {
        let rest = test.strip_prefix(name);
        rest.is_some_and(|rest| {
            rest.is_empty() || !test_id::is_whole(name) && rest.starts_with(['#', '$'])
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stands_for_one_test_or_one_class() {
        let names = [
            "shop.TillTest#sums",
            "TillTest#sums",
            "TillTest",
            "Till",
            "TillTest#sum",
            "sums",
            "",
        ];
        assert_eq!(
            names.map(|name| stands_for(name, "shop.TillTest#sums")),
            [true, true, true, false, false, false, false]
        );
    }
}
