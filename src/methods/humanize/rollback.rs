//! Renders, verifies, and lowers the plan of each test that lost something, until none has.
//! It never keeps an edit that `verify` blames.

pub mod fallback;
pub mod harvest;
pub mod restore;
pub mod version;

use anyhow::Result;

use self::{
    fallback::{Culprit, Symptom},
    version::Version,
};
use super::{Humanized, Humanizer, Plan, Style, generated};
use crate::{
    analysis::{
        suite::Examined,
        verify::{self, Counterpart, Loss, Preservation, Proof, Verification},
    },
    java::{Source, Suite},
    services::jvm::check::{Check, JavaFile, SuiteFiles},
};

/// Each round lowers at least one plan, and most suites need one or two. After these, all plans are
/// lowered at once.
const PATIENT_ROUNDS: usize = 12;

/// What is wrong with one rendering.
enum Fault {
    InTests(Vec<Culprit>),
    /// No test loses anything alone, but in their new order they do.
    InOrder,
    /// Nothing was lost, but that is not known of all tests: of these, where the verdict names any.
    Unknown(Vec<usize>, String),
    Elsewhere(String),
}

impl Humanizer<'_> {
    pub(super) fn settle(&self, wanted: Vec<Plan>) -> Result<Humanized> {
        let with_runner = Humanizer {
            style: &Style {
                plain: None,
                ..self.style.clone()
            },
            ..*self
        };
        let obstacle = self.obstacle()?;
        let has_edits = self.style.all_tests || self.generated().next().is_some();
        if obstacle.is_some() || !has_edits {
            return with_runner.without_a_check(&wanted, obstacle);
        }
        let mut why_not_plain = None;
        if self.style.plain.is_some() {
            match self.lower_until_sound(&wanted)? {
                Ok(plain) => return Ok(plain),
                Err(why) if self.files.scaffolding.is_some() => {
                    why_not_plain = Some(format!("it keeps EvoSuite's runner: {why}"))
                }
                Err(why) => why_not_plain = Some(format!("it keeps its JUnit: {why}")),
            }
        }
        let mut humanized = match with_runner.lower_until_sound(&wanted)? {
            Ok(humanized) => humanized,
            Err(why) => return Ok(self.left_as_it_was(&why)),
        };
        let shortfalls = Vec::from_iter(humanized.shortfall.into_iter().chain(why_not_plain));
        humanized.shortfall = (!shortfalls.is_empty()).then(|| shortfalls.join("; "));
        Ok(humanized)
    }

    fn without_a_check(&self, plans: &[Plan], obstacle: Option<String>) -> Result<Humanized> {
        let version = match self.render(plans)? {
            Ok(version) => version,
            Err(why) => return Ok(self.left_as_it_was(&why)),
        };
        if let Err(why) = Source::parse_valid(&version.main.text) {
            return Ok(self.left_as_it_was(&format!("the result would have a {why}")));
        }
        Ok(Humanized {
            shortfall: obstacle
                .map(|why| format!("only the edits that need no check were made: {why}")),
            ..self.result(&version, plans, plans)
        })
    }

    fn left_as_it_was(&self, why: &str) -> Humanized {
        Humanized {
            rolled_back: self.names_of(self.generated()),
            shortfall: Some(format!("it is left as it was: {why}")),
            ..self.unchanged()
        }
    }

    fn render(&self, plans: &[Plan]) -> Result<Result<Version, String>> {
        self.with_variants(plans, |context| Version::of(context, plans))
    }

    /// The inner error says why no plans in this style are sound.
    fn lower_until_sound(&self, wanted: &[Plan]) -> Result<Result<Humanized, String>> {
        let mut plans = wanted.to_vec();
        let setting = fallback::Setting {
            is_plain: self.style.plain.is_some(),
            has_runner: self.suite.scaffolding_class().is_some(),
        };
        let loses = |culprit: &Culprit| {
            format!("{} loses something", self.suite.tests[culprit.test].name())
        };
        for round in 0.. {
            let version = match self.render(&plans)? {
                Ok(version) => version,
                Err(why) => return Ok(Err(why)),
            };
            let (culprits, why) = match self.find_fault(&version, &plans)? {
                Ok(proof) => {
                    let result = self.result(&version, &plans, wanted);
                    return Ok(Ok(Humanized { proof, ..result }));
                }
                Err(Fault::Unknown(tests, why)) if setting.is_plain => {
                    if tests.is_empty() || !setting.has_runner {
                        return Ok(Err(why));
                    } else if fallback::set_apart(&mut plans, &tests) {
                        continue;
                    }
                    // Their new file is all that has changed for them, and must not hold the others back.
                    let names = self.names_of(tests.into_iter()).join(", ");
                    return Ok(Ok(Humanized {
                        shortfall: Some(format!(
                            "these tests fail or are skipped as they are, so they stay on EvoSuite's runner and are not verified: {names}"
                        )),
                        ..self.result(&version, &plans, wanted)
                    }));
                }
                Err(Fault::Unknown(tests, _)) if fallback::lower_by_a_level(&mut plans, &tests) => {
                    continue;
                }
                Err(Fault::Unknown(_, why)) => {
                    return Ok(Ok(Humanized {
                        shortfall: Some(format!("not verified: {why}")),
                        ..self.result(&version, &plans, wanted)
                    }));
                }
                Err(Fault::InOrder) if fallback::mend_order(&mut plans, setting) => continue,
                Err(Fault::InOrder) => {
                    let why = "its tests lose something when they run together";
                    (Vec::new(), why.to_owned())
                }
                Err(Fault::InTests(culprits)) => {
                    let why = loses(&culprits[0]);
                    let is_patient = round < PATIENT_ROUNDS;
                    (if is_patient { culprits } else { Vec::new() }, why)
                }
                Err(Fault::Elsewhere(why)) => (Vec::new(), why),
            };
            if !fallback::lower(&mut plans, &culprits, setting) {
                return Ok(Err(why));
            }
        }
        unreachable!("plans cannot be lowered for ever")
    }

    fn find_fault(
        &self,
        version: &Version,
        plans: &[Plan],
    ) -> Result<Result<Option<Proof>, Fault>> {
        let source = match Source::parse_valid(&version.main.text) {
            Ok(source) => source,
            Err(why) => return Ok(Err(Fault::Elsewhere(why.to_string()))),
        };
        let suite = Suite::of(&source);
        let original = self.checked_original();
        let scaffolding = original.check.scaffolding;
        let companions = version.companions(original.check.companions, scaffolding);
        let candidate = original.sibling(Check {
            suite: &suite,
            scaffolding: suite.scaffolding_class().and(scaffolding),
            companions: &companions,
            ..original.check
        })?;
        let errors = &candidate.checked()?.compile_errors;
        let Some(first_error) = errors.first() else {
            let unsteady = self.unsteady_doubles(&candidate, version, plans)?;
            if !unsteady.is_empty() {
                return Ok(Err(Fault::InTests(unsteady)));
            }
            return Ok(self.fault_in(verify::verify(original, Ok(&candidate))?));
        };
        let blamed = errors
            .iter()
            .flat_map(|error| version.tests_at(&error.file, error.line as usize));
        let culprits = blamed.map(|&test| Culprit {
            test,
            symptom: Symptom::DoesNotCompile,
        });
        Ok(Err(Fault::of(culprits, &first_error.to_string())))
    }

    /// A mock hides the machine's language, time zone and clock, and its double may not.
    fn unsteady_doubles(
        &self,
        candidate: &Examined,
        version: &Version,
        plans: &[Plan],
    ) -> Result<Vec<Culprit>> {
        let is_doubled = |test: &usize| self.style.plain.is_some() && plans[*test].has_doubles();
        let doubled: Vec<_> = (0..plans.len()).filter(is_doubled).collect();
        let id = |test: &usize| candidate.check.full_name(&version.main.names[*test]);
        let mut steady = Vec::from_iter(doubled.iter().map(id));
        if !steady.is_empty() {
            steady = candidate.passing_elsewhere(&steady)?;
        }
        let unsteady = doubled
            .into_iter()
            .filter(|test| !steady.contains(&id(test)));
        let symptom = Symptom::Fails;
        Ok(unsteady.map(|test| Culprit { test, symptom }).collect())
    }

    fn fault_in(&self, verification: Verification) -> Result<Option<Proof>, Fault> {
        let index_of = |name: &str| self.suite.tests.iter().position(|test| test.name() == name);
        match (verification.verdict, verification.reason.clone()) {
            (Preservation::Preserved, _) => return Ok(verification.proof),
            (Preservation::Unknown | Preservation::Accepted, why) => {
                let unmatched = verification
                    .unchecked
                    .iter()
                    .filter(|it| it.lacks_a_match());
                let culprits = unmatched
                    .filter_map(|it| index_of(&it.test))
                    .map(|test| Culprit {
                        test,
                        symptom: Symptom::IsWeaker,
                    });
                if let fault @ Fault::InTests(_) = Fault::of(culprits, "") {
                    return Err(fault);
                }
                let changed = verification.unchecked.iter().filter(|it| it.is_changed);
                let tests = changed.filter_map(|it| index_of(&it.test)).collect();
                return Err(Fault::Unknown(tests, why.unwrap_or_default()));
            }
            (Preservation::NotPreserved, Some(why)) => return Err(Fault::Elsewhere(why)),
            (Preservation::NotPreserved, None) => {}
        }
        if verification.tests_preserved() == verification.tests.len() {
            return Err(Fault::InOrder);
        }
        let culprit = |test: &Counterpart| {
            let symptom = match test.losses.first()?.lost.as_str() {
                Loss::FAILING => Symptom::Fails,
                _ => Symptom::IsWeaker,
            };
            let test = index_of(&test.original)?;
            Some(Culprit { test, symptom })
        };
        let culprits = verification.tests.iter().filter_map(culprit);
        Err(Fault::of(culprits, "a test from elsewhere loses something"))
    }

    fn result(&self, version: &Version, plans: &[Plan], wanted: &[Plan]) -> Humanized {
        let is_plain = self.style.plain.is_some();
        let scaffolding = self.files.scaffolding.as_ref();
        let files = SuiteFiles {
            suite: JavaFile {
                name: self.files.suite.name.clone(),
                text: version.main.text.clone(),
            },
            scaffolding: if is_plain { None } else { scaffolding.cloned() },
            companions: version.companions(&self.files.companions, scaffolding),
        };
        let is_back = |&index: &usize| plans[index].is_below(&wanted[index]);
        let mut humanized = Humanized {
            files,
            names: version.names(plans),
            rolled_back: self.names_of(self.generated().filter(is_back)),
            ..self.unchanged()
        };
        for (plan, &test) in plans.iter().zip(&self.suite.tests) {
            humanized.plain_tests += u64::from(is_plain && !plan.keeps_runner);
            if let Some(variant) = plan.variants.first() {
                humanized.inputs_replaced += variant.inputs_replaced;
                humanized.restructured += u64::from(!generated::is_generated(test, self.suite));
            }
        }
        humanized
    }
}

impl Fault {
    fn of(culprits: impl Iterator<Item = Culprit>, otherwise: &str) -> Self {
        let mut culprits = Vec::from_iter(culprits);
        culprits.sort_by_key(|culprit| culprit.test);
        culprits.dedup_by_key(|culprit| culprit.test);
        if culprits.is_empty() {
            Self::Elsewhere(otherwise.to_owned())
        } else {
            Self::InTests(culprits)
        }
    }
}
