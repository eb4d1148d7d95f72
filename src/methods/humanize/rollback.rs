//! Renders, verifies, and lowers the plan of each test that lost something, until none has.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Consultation, Context, Level, Plain, Plan, Style, fallback, generated,
    guided::{Guide, Refusals},
    junit5,
    layout::Rendered,
    readable_inputs::readable_inputs,
    render,
    repair::Repair,
};
use crate::{
    analysis::{
        inputs::Mined,
        verify::{self, Examined, Preservation, Proof},
    },
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    services::jvm::check::{Check, JavaFile, SuiteFiles},
};

/// Each round lowers at least one plan, and most suites need one round. After these, all plans are
/// lowered at once.
const PATIENT_ROUNDS: usize = 8;

pub struct Humanizer<'a> {
    pub files: &'a SuiteFiles,
    pub suite: &'a Suite<'a>,
    pub symbols: &'a Symbols,
    /// The binary name of the class under test; empty if it is not known.
    pub class: &'a str,
    pub style: &'a Style,
    /// Without it, only the edits that need no check are made.
    pub original: Option<&'a Examined<'a>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Humanized {
    pub files: SuiteFiles,
    /// How many tests a generator wrote.
    pub generated: u64,
    /// The tests that did not get all that was planned, by their old names.
    pub rolled_back: Vec<String>,
    /// Whether it is in the plain JUnit that was asked for.
    pub is_plain: bool,
    /// How the result was verified; `None` if it was not.
    pub proof: Option<Proof>,
    /// Why edits that need a check were left out, the verdict is unknown, or plain JUnit was not
    /// possible.
    pub shortfall: Option<String>,
    /// How many strings and numbers were made readable, if that was asked for.
    pub inputs_replaced: Option<u64>,
    /// What became of a model's wordings, if it was asked for any.
    pub refusals: Option<Refusals>,
}

/// What a model is asked for.
pub enum Help {
    Wording(Guide),
    Rewriting(Repair),
}

/// What is wrong with one rendering.
enum Fault {
    InTests(Vec<usize>),
    /// No test loses anything alone, but in their new order they do.
    InOrder,
    /// Nothing was lost, but that is not known of all tests: of these, where the verdict names any.
    Unknown(Vec<usize>, String),
    Elsewhere(String),
}

impl<'a> Humanizer<'a> {
    /// Humanizes the suite, for the command and for the approaches alike.
    /// With the `contexts` of the parameters, odd inputs are replaced first, which needs
    /// [`Self::original`].
    pub fn run(
        &self,
        contexts: Option<&[Mined]>,
        help: Option<(&Help, Consultation)>,
    ) -> Result<Humanized> {
        let Some((contexts, original)) = contexts.zip(self.original) else {
            return self.reword(help);
        };
        let (text, replaced) = readable_inputs(original, self.symbols, contexts)?;
        let source = Source::parse_valid(&text)?;
        let suite = Suite::of(&source);
        let mut files = self.files.clone();
        files.suite.text = text;
        let with_new_inputs = Humanizer {
            files: &files,
            suite: &suite,
            original: Some(&original.with_suite(&suite)?),
            ..*self
        };
        let mut humanized = with_new_inputs.reword(help)?;
        humanized.inputs_replaced = Some(replaced);
        if replaced > 0 && humanized.proof.is_some() {
            // The bytecode is no longer that of the user's file.
            humanized.proof = Some(Proof::Mutants);
        }
        Ok(humanized)
    }

    fn reword(&self, help: Option<(&Help, Consultation)>) -> Result<Humanized> {
        match help {
            None => self.settle(vec![Plan::default(); self.suite.tests.len()]),
            Some((Help::Wording(guide), mut consultation)) => self.guided(guide, &mut consultation),
            Some((Help::Rewriting(repair), mut consultation)) => {
                self.repaired(repair, &mut consultation)
            }
        }
    }

    fn guided(&self, guide: &Guide, consultation: &mut Consultation) -> Result<Humanized> {
        let (plans, refusals) =
            self.in_context(self.style, |context| guide.plans(context, consultation))?;
        Ok(Humanized {
            refusals: Some(refusals),
            ..self.settle(plans)?
        })
    }

    /// A test that the model's version cannot stand in for counts as rolled back. It needs
    /// [`Self::original`].
    fn repaired(&self, repair: &Repair, consultation: &mut Consultation) -> Result<Humanized> {
        let plans = self.in_context(self.style, |context| {
            repair.plans(self, context, consultation)
        })?;
        let refused: Vec<_> = self
            .generated()
            .filter(|&index| plans[index].rewritten.is_none())
            .collect();
        let mut humanized = self.settle(plans)?;
        let is_back = |&index: &usize| {
            refused.contains(&index)
                || humanized
                    .rolled_back
                    .iter()
                    .any(|name| name == self.suite.tests[index].name())
        };
        humanized.rolled_back = self.names_of(self.generated().filter(is_back));
        Ok(humanized)
    }

    fn settle(&self, mut wanted: Vec<Plan>) -> Result<Humanized> {
        let obstacle = match self.original {
            None => Some("there is no class path to check them on".to_owned()),
            Some(original) => verify::obstacle(original)?,
        };
        let passing = if obstacle.is_none() {
            self.passing()?
        } else {
            Vec::new()
        };
        // Nothing can show that a test which fails already is still the same.
        wanted
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !passing.contains(index))
            .for_each(|(_, plan)| plan.level = Level::Safe);
        let with_runner = Style {
            plain: None,
            ..self.style.clone()
        };
        let has_edits_to_check = obstacle.is_none() && self.generated().next().is_some();
        let (Some(original), true) = (self.original, has_edits_to_check) else {
            let text = self
                .in_context(&with_runner, |context| render(context, &wanted))
                .text;
            if let Err(why) = Source::parse_valid(&text) {
                return Ok(self.unchanged(&format!("the result would have a {why}")));
            }
            let shortfall =
                obstacle.map(|why| format!("only the edits that need no check were made: {why}"));
            return Ok(Humanized {
                shortfall,
                ..self.humanized(text, true, Vec::new(), None)
            });
        };
        let mut shortfall = None;
        let kept = if self.files.scaffolding.is_some() {
            "EvoSuite's runner"
        } else {
            "its JUnit"
        };
        if self.style.plain.is_some() {
            match self.lower_until_sound(original, self.style, &wanted)? {
                Ok(plain) => {
                    return Ok(Humanized {
                        is_plain: true,
                        ..plain
                    });
                }
                Err(why) => shortfall = Some(format!("it keeps {kept}: {why}")),
            }
        }
        Ok(
            match self.lower_until_sound(original, &with_runner, &wanted)? {
                Ok(humanized) => {
                    let all: Vec<_> = humanized
                        .shortfall
                        .iter()
                        .cloned()
                        .chain(shortfall)
                        .collect();
                    Humanized {
                        shortfall: (!all.is_empty()).then(|| all.join("; ")),
                        ..humanized
                    }
                }
                Err(why) => self.unchanged(&why),
            },
        )
    }

    fn unchanged(&self, why: &str) -> Humanized {
        let unchanged = self.humanized(
            self.files.suite.text.clone(),
            true,
            self.names_of(self.generated()),
            None,
        );
        Humanized {
            shortfall: Some(format!("it is left as it was: {why}")),
            ..unchanged
        }
    }

    fn lower_until_sound(
        &self,
        original: &Examined,
        style: &Style,
        wanted: &[Plan],
    ) -> Result<Result<Humanized, String>> {
        let mut plans = wanted.to_vec();
        let is_plain = style.plain.is_some();
        for round in 0.. {
            let rendered = self.in_context(style, |context| render(context, &plans));
            if is_plain && rendered.text.contains("org.evosuite") {
                return Ok(Err("its tests use EvoSuite's mocks or virtual files".into()));
            }
            let in_wanted_junit = if style.plain == Some(Plain::Junit5) {
                junit5::translate(rendered)
            } else {
                Ok(rendered)
            };
            let rendered = match in_wanted_junit {
                Ok(rendered) => rendered,
                Err(why) => return Ok(Err(format!("it cannot move to JUnit 5: {why}"))),
            };
            let found = self.find_fault(original, &rendered, is_plain)?;
            let result = |plans: &[Plan], proof| {
                let is_back = |&index: &usize| plans[index].is_below(&wanted[index]);
                let rolled_back = self.names_of(self.generated().filter(is_back));
                self.humanized(rendered.text.clone(), !is_plain, rolled_back, proof)
            };
            let fault = match found {
                Ok(proof) => return Ok(Ok(result(&plans, proof))),
                Err(fault) => fault,
            };
            let (culprits, why) = match fault {
                Fault::Unknown(tests, why) => {
                    if !is_plain && fallback::leave_untouched(&mut plans, &tests) {
                        continue;
                    }
                    return Ok(Ok(Humanized {
                        shortfall: Some(format!("not verified: {why}")),
                        ..result(&plans, None)
                    }));
                }
                Fault::InOrder if !is_plain && fallback::restore_names(&mut plans) => continue,
                Fault::InOrder => (
                    Vec::new(),
                    "its tests lose something when they run together".into(),
                ),
                Fault::InTests(tests) if round < PATIENT_ROUNDS => (tests, String::new()),
                Fault::InTests(tests) => (
                    Vec::new(),
                    format!("{} loses something", self.suite.tests[tests[0]].name()),
                ),
                Fault::Elsewhere(why) => (Vec::new(), why),
            };
            if !fallback::lower(&mut plans, &culprits, is_plain) {
                let named = culprits
                    .first()
                    .map(|&index| format!("{} loses something", self.suite.tests[index].name()));
                return Ok(Err(named.unwrap_or(why)));
            }
        }
        unreachable!("plans cannot be lowered for ever")
    }

    fn find_fault(
        &self,
        original: &Examined,
        rendered: &Rendered,
        is_plain: bool,
    ) -> Result<Result<Option<Proof>, Fault>> {
        let source = match Source::parse_valid(&rendered.text) {
            Ok(source) => source,
            Err(why) => return Ok(Err(Fault::Elsewhere(why.to_string()))),
        };
        let suite = Suite::of(&source);
        let candidate = self.examine(&suite, !is_plain)?;
        let errors = &candidate.checked()?.compile_errors;
        let mut culprits: Vec<_> = errors
            .iter()
            .flat_map(|error| rendered.tests_at(error.line as usize))
            .copied()
            .collect();
        if errors.is_empty() {
            let verification = verify::verify(original, Ok(&candidate))?;
            let index_of =
                |name: &String| self.suite.tests.iter().position(|test| test.name() == name);
            match (verification.verdict, verification.reason.clone()) {
                (Preservation::Preserved, _) => return Ok(Ok(verification.proof)),
                (Preservation::Unknown, why) => {
                    let changed = verification.unchecked.iter().filter(|it| it.is_changed);
                    let tests = changed.filter_map(|it| index_of(&it.test)).collect();
                    return Ok(Err(Fault::Unknown(tests, why.unwrap_or_default())));
                }
                (Preservation::NotPreserved, Some(why)) => return Ok(Err(Fault::Elsewhere(why))),
                (Preservation::NotPreserved, None) => {}
            }
            if verification.tests_preserved() == verification.tests.len() {
                return Ok(Err(Fault::InOrder));
            }
            let lost = verification
                .tests
                .iter()
                .filter(|test| !test.losses.is_empty());
            culprits.extend(lost.filter_map(|lost| index_of(&lost.original)));
        }
        culprits.sort_unstable();
        culprits.dedup();
        let elsewhere = || {
            errors.first().map_or(
                "a test from elsewhere loses something".into(),
                ToString::to_string,
            )
        };
        Ok(Err(if culprits.is_empty() {
            Fault::Elsewhere(elsewhere())
        } else {
            Fault::InTests(culprits)
        }))
    }

    /// Another version of the suite, on the original's class path.
    pub(super) fn examine<'s>(
        &'s self,
        suite: &'s Suite<'s>,
        with_scaffolding: bool,
    ) -> Result<Examined<'s>> {
        let original = self
            .original
            .expect("only a suite with a class path is checked");
        original.sibling(Check {
            suite,
            scaffolding: if with_scaffolding {
                original.check.scaffolding
            } else {
                None
            },
            ..original.check
        })
    }

    /// The indices of the tests that pass as they are.
    pub(super) fn passing(&self) -> Result<Vec<usize>> {
        let Some(original) = self.original else {
            return Ok(Vec::new());
        };
        let passing = original.passing()?;
        Ok((0..self.suite.tests.len())
            .filter(|&index| {
                passing.contains(&original.check.full_name(self.suite.tests[index].name()))
            })
            .collect())
    }

    fn in_context<T>(&self, style: &Style, work: impl FnOnce(&Context) -> T) -> T {
        work(&Context {
            suite: self.suite,
            scope: &Scope::new(self.suite.source, self.symbols),
            class: self.class,
            style,
        })
    }

    fn generated(&self) -> impl Iterator<Item = usize> {
        (0..self.suite.tests.len())
            .filter(|&index| generated::is_generated(self.suite.tests[index], self.suite))
    }

    fn names_of(&self, tests: impl Iterator<Item = usize>) -> Vec<String> {
        tests
            .map(|index| self.suite.tests[index].name().to_owned())
            .collect()
    }

    fn humanized(
        &self,
        text: String,
        with_scaffolding: bool,
        rolled_back: Vec<String>,
        proof: Option<Proof>,
    ) -> Humanized {
        let scaffolding = if with_scaffolding {
            self.files.scaffolding.clone()
        } else {
            None
        };
        let files = SuiteFiles {
            suite: JavaFile {
                name: self.files.suite.name.clone(),
                text,
            },
            scaffolding,
            companions: self.files.companions.clone(),
        };
        Humanized {
            files,
            generated: self.generated().count() as u64,
            rolled_back,
            is_plain: false,
            proof,
            shortfall: None,
            inputs_replaced: None,
            refusals: None,
        }
    }
}
