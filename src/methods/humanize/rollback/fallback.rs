//! What the humanizer gives up when a rendering loses something.

use crate::methods::humanize::{Level, Plan};

/// A test that lost something, by its index.
#[derive(Clone, Copy)]
pub struct Culprit {
    pub test: usize,
    pub symptom: Symptom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symptom {
    DoesNotCompile,
    Fails,
    /// It passes, and has lost a line, a kill or an observation.
    IsWeaker,
}

#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// The suite is moving to plain JUnit.
    pub is_plain: bool,
    /// It comes from EvoSuite's runner, on which single tests can stay.
    pub has_runner: bool,
}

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

/// Applies the mildest fallback that changes any plan. Returns false if none does. `culprits` is
/// empty if no test is to blame.
pub fn lower(plans: &mut [Plan], culprits: &[Culprit], setting: Setting) -> bool {
    let all_are_weaker =
        culprits.len() == plans.len() && culprits.iter().all(|it| it.symptom == Symptom::IsWeaker);
    if all_are_weaker && keep_scaffolding(plans, setting) {
        return true;
    }
    FALLBACKS
        .iter()
        .any(|fallback| fallback.apply(plans, culprits, setting))
}

/// For a loss that only a run of the whole suite shows. Returns false if nothing changes.
pub fn mend_order(plans: &mut [Plan], setting: Setting) -> bool {
    if setting.is_plain {
        return keep_scaffolding(plans, setting);
    }
    plans
        .iter_mut()
        .fold(false, |has_changed, plan| plan.restore_name() | has_changed)
}

/// For tests that cannot be checked. The edits that need no check often leave a test's bytecode as
/// it was, so those go last. Returns false if the tests had no edits.
pub fn lower_by_a_level(plans: &mut [Plan], tests: &[usize]) -> bool {
    let mut has_changed = false;
    for &index in tests {
        let plan = &mut plans[index];
        let level = plan.level;
        while plan.level == level && plan.lower(Symptom::IsWeaker, Setting::default()) {
            has_changed = true;
        }
    }
    has_changed
}

/// The same in plain JUnit: they stay on the runner, with the edits that need no check. Returns false if
/// that is so already.
pub fn set_apart(plans: &mut [Plan], tests: &[usize]) -> bool {
    let mut has_changed = false;
    for &index in tests {
        let plan = &mut plans[index];
        has_changed |= !plan.keeps_runner || plan.level == Level::Full;
        plan.keeps_runner = true;
        if plan.level == Level::Full {
            plan.level = Level::Safe;
            plan.variants.clear();
        }
    }
    has_changed
}

/// EvoSuite's scaffolding covers static initialisers that no test reaches. One test on the runner
/// is enough to keep those lines.
fn keep_scaffolding(plans: &mut [Plan], setting: Setting) -> bool {
    let is_dropped =
        setting.is_plain && setting.has_runner && plans.iter().all(|plan| !plan.keeps_runner);
    if is_dropped && let Some(first) = plans.first_mut() {
        first.keeps_runner = true;
        return true;
    }
    false
}

impl Fallback {
    fn apply(self, plans: &mut [Plan], culprits: &[Culprit], setting: Setting) -> bool {
        let an_untouched_test_fails = culprits
            .iter()
            .any(|culprit| plans[culprit.test].rewritten.is_none());
        let mut has_changed = false;
        for (index, plan) in plans.iter_mut().enumerate() {
            let own = culprits.iter().find(|culprit| culprit.test == index);
            has_changed |= match (self, own) {
                (Self::DropModelFixtures, _) if an_untouched_test_fails && plan.has_fixture() => {
                    plan.rewritten.take().is_some()
                }
                (Self::SimplifyFailingTests, Some(own)) => plan.lower(own.symptom, setting),
                (Self::RestoreAllNames, _) if !setting.is_plain && !culprits.is_empty() => {
                    plan.restore_name()
                }
                (Self::SimplifyAllTests, _) if !setting.is_plain => {
                    plan.lower(Symptom::IsWeaker, setting)
                }
                _ => false,
            };
        }
        has_changed
    }
}

impl Plan {
    pub fn is_below(&self, wanted: &Self) -> bool {
        let lost_rewrite = self.rewritten.is_none() && wanted.rewritten.is_some();
        self.level < wanted.level || self.keeps_name || lost_rewrite
    }

    fn has_fixture(&self) -> bool {
        self.rewritten
            .as_ref()
            .is_some_and(|test| test.members.iter().any(|member| member.is_fixture))
    }

    /// Gives up the likeliest cause of the symptom, and returns false if nothing is left.
    fn lower(&mut self, symptom: Symptom, setting: Setting) -> bool {
        let is_plain = setting.is_plain && !self.keeps_runner;
        let may_keep_runner = is_plain && setting.has_runner;
        let compiles = symptom != Symptom::DoesNotCompile;
        // In plain JUnit no test can stay as it was.
        let lowest = if is_plain {
            Level::Safe
        } else {
            Level::Untouched
        };
        if self.rewritten.is_some() {
            self.rewritten = None;
        } else if may_keep_runner && (symptom == Symptom::Fails || !compiles && self.has_doubles())
        {
            self.keeps_runner = true;
        } else if is_plain && compiles && !self.asserts_origin {
            self.asserts_origin = true;
        } else if compiles && !self.variants.is_empty() {
            self.variants.remove(0);
        } else if !self.keeps_noise && self.level == Level::Full {
            self.keeps_noise = true;
        } else if may_keep_runner && compiles {
            self.keeps_runner = true;
        } else if self.level == Level::Full {
            self.level = Level::Safe;
            self.variants.retain(|variant| !variant.needs_check);
        } else if self.level > lowest {
            self.level = lowest;
            self.variants.clear();
        } else if may_keep_runner {
            self.keeps_runner = true;
        } else {
            return false;
        }
        true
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

    const PLAIN: Setting = Setting {
        is_plain: true,
        has_runner: true,
    };

    /// What `look` sees of two plans after each step, until none is left.
    fn steps<T>(symptom: Option<Symptom>, setting: Setting, look: fn(&[Plan]) -> T) -> Vec<T> {
        let plan = Plan {
            keeps_noise: true,
            ..Plan::default()
        };
        let mut plans = vec![plan; 2];
        let culprits = Vec::from_iter(symptom.map(|symptom| Culprit { test: 0, symptom }));
        let mut seen = Vec::new();
        while lower(&mut plans, &culprits, setting) {
            seen.push(look(&plans));
        }
        seen
    }

    fn levels(plans: &[Plan]) -> (Level, Level, bool) {
        (plans[0].level, plans[1].level, plans[1].keeps_name)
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
        let found = steps(Some(Symptom::Fails), Setting::default(), levels);
        assert_eq!(found, expected);
    }

    #[test]
    fn a_test_that_cannot_be_checked_loses_its_name_last() {
        let mut plans = vec![Plan::default(); 2];
        let mut seen = Vec::new();
        while lower_by_a_level(&mut plans, &[0]) {
            seen.push(levels(&plans));
        }
        assert_eq!(seen, [(Safe, Full, false), (Untouched, Full, false)]);
    }

    #[test]
    fn with_no_test_to_blame_all_go_back_together() {
        assert_eq!(
            steps(None, Setting::default(), levels),
            [(Safe, Safe, false), (Untouched, Untouched, false)]
        );
        assert_eq!(steps(None, PLAIN, levels), []);
    }

    #[test]
    fn a_test_goes_back_to_the_runner_before_it_loses_the_rules() {
        let look = |plans: &[Plan]| {
            (
                plans[0].asserts_origin,
                plans[0].keeps_runner,
                plans[0].level,
            )
        };
        assert_eq!(
            steps(Some(Symptom::Fails), PLAIN, look)[0],
            (false, true, Full)
        );
        assert_eq!(
            steps(Some(Symptom::IsWeaker), PLAIN, look)[..3],
            [(true, false, Full), (true, true, Full), (true, true, Safe)]
        );
    }
}
