//! What the humanizer gives up when a rendering loses something.

use super::{Level, Plan};

#[derive(Clone, Copy)]
enum Fallback {
    /// A model's fixture runs before every test, so it can break one that the model never touched.
    DropModelFixtures,
    SimplifyFailingTests,
    /// A test that fails even as it was written depends on the order of tests, which follows from
    /// their names.
    RestoreAllNames,
    SimplifyAllTests,
}

/// Mildest first.
const FALLBACKS: [Fallback; 4] = [
    Fallback::DropModelFixtures,
    Fallback::SimplifyFailingTests,
    Fallback::RestoreAllNames,
    Fallback::SimplifyAllTests,
];

/// Applies the mildest fallback that changes any plan. Returns false if none does.
/// `failing` holds the indices of the tests that lost something, and is empty if no test is to
/// blame.
pub(super) fn lower(plans: &mut [Plan], failing: &[usize], is_plain: bool) -> bool {
    FALLBACKS
        .iter()
        .any(|fallback| fallback.apply(plans, failing, is_plain))
}

/// Takes back every edit to the bodies of these tests. Returns false if they had none.
pub(super) fn leave_untouched(plans: &mut [Plan], tests: &[usize]) -> bool {
    let mut has_changed = false;
    for &index in tests {
        while plans[index].lower(false) {
            has_changed = true;
        }
    }
    has_changed
}

/// Returns false if all tests have their old names already.
pub(super) fn restore_names(plans: &mut [Plan]) -> bool {
    plans
        .iter_mut()
        .fold(false, |has_changed, plan| plan.restore_name() | has_changed)
}

impl Fallback {
    fn apply(self, plans: &mut [Plan], failing: &[usize], is_plain: bool) -> bool {
        let an_untouched_test_fails = failing
            .iter()
            .any(|&index| plans[index].rewritten.is_none());
        let mut has_changed = false;
        for (index, plan) in plans.iter_mut().enumerate() {
            has_changed |= match self {
                Self::DropModelFixtures if an_untouched_test_fails && plan.has_fixture() => {
                    plan.lower(is_plain)
                }
                Self::SimplifyFailingTests if failing.contains(&index) => plan.lower(is_plain),
                Self::RestoreAllNames if !is_plain && !failing.is_empty() => plan.restore_name(),
                Self::SimplifyAllTests if !is_plain => plan.lower(is_plain),
                _ => false,
            };
        }
        has_changed
    }
}

impl Plan {
    pub(super) fn is_below(&self, wanted: &Self) -> bool {
        let lost_rewrite = self.rewritten.is_none() && wanted.rewritten.is_some();
        self.level < wanted.level || self.keeps_name || lost_rewrite
    }

    fn has_fixture(&self) -> bool {
        self.rewritten
            .as_ref()
            .is_some_and(|test| test.members.iter().any(|member| member.is_fixture))
    }

    /// Goes one step down, and returns false if there is none.
    fn lower(&mut self, is_plain: bool) -> bool {
        if self.rewritten.is_some() {
            self.rewritten = None;
            return true;
        }
        // In plain JUnit, the first resort is to keep what `verifyException` checked.
        if is_plain && !self.asserts_origin {
            self.asserts_origin = true;
            return true;
        }
        let before = self.level;
        // In plain JUnit no test can stay as it was.
        self.level = if before == Level::Full || is_plain {
            Level::Safe
        } else {
            Level::Untouched
        };
        self.level < before
    }

    /// A model's version has a name of its own, so it goes too. Returns false if nothing changes.
    fn restore_name(&mut self) -> bool {
        let has_changed = !self.keeps_name || self.rewritten.is_some();
        self.keeps_name = true;
        self.rewritten = None;
        has_changed
    }
}

#[cfg(test)]
mod tests {
    use super::{
        Level::{Full, Safe, Untouched},
        *,
    };

    /// The levels of two tests and whether the second keeps its name, after each step until none is
    /// left.
    fn steps(failing: &[usize], is_plain: bool) -> Vec<(Level, Level, bool)> {
        let mut plans = vec![Plan::default(); 2];
        let mut seen = Vec::new();
        while lower(&mut plans, failing, is_plain) {
            seen.push((plans[0].level, plans[1].level, plans[1].keeps_name));
        }
        seen
    }

    #[test]
    fn a_failing_test_goes_back_alone_before_any_other_is_touched() {
        let expected = [
            (Safe, Full, false),
            (Untouched, Full, false),
            (Untouched, Full, true),
            (Untouched, Safe, true),
            (Untouched, Untouched, true),
        ];
        assert_eq!(steps(&[0], false), expected);
    }

    #[test]
    fn with_no_test_to_blame_all_go_back_together() {
        assert_eq!(
            steps(&[], false),
            [(Safe, Safe, false), (Untouched, Untouched, false)]
        );
    }

    #[test]
    fn plain_junit_is_given_up_before_a_test_is_left_as_it_was() {
        assert_eq!(
            steps(&[0], true),
            [(Full, Full, false), (Safe, Full, false)]
        );
        assert_eq!(steps(&[], true), []);
    }
}
