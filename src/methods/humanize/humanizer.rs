//! Makes the first plan for each test of one suite, alone or with a model's help.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Consultation, Context, Level, Plan, Style, doubles, generated,
    model::{
        guided::{Guide, Refusals},
        repair::Repair,
    },
    naming::{idle_arguments, reasons},
    readable_inputs, rules, structure,
};
use crate::{
    analysis::{
        inputs::Mined,
        suite::Examined,
        verify::{self, Proof},
    },
    java::{
        self, Method, Source, Suite,
        symbols::{Scope, Symbols},
    },
    services::jvm::check::{Check, SuiteFiles},
};

#[derive(Clone, Copy)]
pub struct Humanizer<'a> {
    pub files: &'a SuiteFiles,
    pub suite: &'a Suite<'a>,
    pub symbols: &'a Symbols,
    /// The binary name of the class under test; empty if it is not known.
    pub class: &'a str,
    /// The source of that class, whose conditions go into names.
    pub class_source: Option<&'a str>,
    /// The contexts of that class's parameters. With them, odd inputs are replaced.
    pub contexts: Option<&'a [Mined]>,
    pub style: &'a Style,
    /// Without it, only the edits that need no check are made.
    pub original: Option<&'a Examined<'a>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Humanized {
    pub files: SuiteFiles,
    /// The new name of each test, in the order of the old suite.
    pub names: Vec<String>,
    /// How many tests a generator wrote.
    pub generated: u64,
    /// How many of the others the structural rules changed.
    pub restructured: u64,
    /// The tests that did not get all that was planned, by their old names.
    pub rolled_back: Vec<String>,
    /// How many tests are in the plain JUnit that was asked for.
    pub plain_tests: u64,
    /// How the result was verified; `None` if it was not.
    pub proof: Option<Proof>,
    /// Why edits that need a check were left out, the verdict is unknown, or plain JUnit was not
    /// possible.
    pub shortfall: Option<String>,
    /// How many strings and numbers were made readable.
    pub inputs_replaced: u64,
    /// What became of a model's wordings, if it was asked for any.
    pub refusals: Option<Refusals>,
}

impl Humanized {
    /// In words that quote nothing of the suite.
    pub fn why_it_may_be_unchanged(&self) -> &'static str {
        match self {
            Self { generated: 0, .. } => "no test of it was written by a generator",
            Self {
                shortfall: Some(_),
                rolled_back,
                ..
            } if rolled_back.is_empty() => "its edits could not be checked",
            Self { rolled_back, .. } if !rolled_back.is_empty() => "every edit lost something",
            _ => "the rules found nothing to change",
        }
    }
}

impl Plan {
    /// For a test that is to leave EvoSuite's runner.
    fn choose_runner(&mut self, test: Method, suite: &Suite) {
        self.keeps_runner = self.level < Level::Full;
        if self.keeps_runner || doubles::evosuites_names(test, suite).is_empty() {
            return;
        }
        let is_generated = generated::is_generated(test, suite);
        self.doubles = doubles::edits(test, suite)
            .filter(|_| is_generated)
            .unwrap_or_default();
        self.keeps_runner = self.doubles.is_empty();
        // What only a mock needed is left over.
        self.keeps_noise &= self.keeps_runner;
    }

    pub(super) fn has_doubles(&self) -> bool {
        !self.keeps_runner && !self.doubles.is_empty()
    }
}

/// What a model is asked for.
pub enum Help {
    Wording(Guide),
    Rewriting(Repair),
}

impl<'a> Humanizer<'a> {
    /// Humanizes the suite, for the command and for the approaches alike.
    pub fn run(&self, help: Option<(&Help, Consultation)>) -> Result<Humanized> {
        let mut plans = self.first_plans()?;
        match help {
            None => self.settle(plans),
            Some((Help::Wording(guide), mut consultation)) => {
                let refusals = self.with_variants(&plans.clone(), |context| {
                    guide.add_wording(&mut plans, context, &mut consultation)
                })??;
                Ok(Humanized {
                    refusals: Some(refusals),
                    ..self.settle(plans)?
                })
            }
            Some((Help::Rewriting(repair), mut consultation)) => {
                self.with_variants(&plans.clone(), |context| {
                    repair.add_rewrites(&mut plans, self, context, &mut consultation)
                })??;
                self.settle_rewrites(plans)
            }
        }
    }

    /// Why no edit can be checked, if that is so.
    pub(super) fn obstacle(&self) -> Result<Option<String>> {
        match self.original {
            None => Ok(Some("there is no class path to check them on".to_owned())),
            Some(original) => verify::obstacle(original),
        }
    }

    fn first_plans(&self) -> Result<Vec<Plan>> {
        let scope = Scope::new(self.suite.source, self.symbols);
        let context = Context {
            suite: self.suite,
            scope: &scope,
            class: self.class,
            style: self.style,
        };
        let passing = self.passing()?;
        let mut plans = Vec::new();
        for (index, &test) in self.suite.tests.iter().enumerate() {
            let mut plan = Plan::default();
            // Nothing can show that a test which fails already is still the same.
            if passing.binary_search(&index).is_err() {
                plan.level = Level::Safe;
            }
            if generated::is_generated(test, self.suite) {
                plan.keeps_noise = plan.level < Level::Full || !rules::has_noise(test, &context);
            } else if self.style.all_tests {
                plan.variants = structure::variants(test, plan.level, &context);
            }
            plan.asserts_origin = !test.node.text().contains("verifyException");
            if self.style.plain.is_some() && self.suite.scaffolding_class().is_some() {
                plan.choose_runner(test, self.suite);
            }
            plans.push(plan);
        }
        let open: Vec<_> = self
            .generated()
            .filter(|index| plans[*index].level == Level::Full)
            .collect();
        if let Some(original) = self.original
            && !open.is_empty()
        {
            let source = self
                .class_source
                .and_then(|text| Source::parse_valid(text).ok());
            if let Some(source) = &source {
                reasons::add(&mut plans, &open, source, original, &context)?;
            }
            idle_arguments::add(&mut plans, &open, original, &context)?;
            if let Some(mined) = self.contexts {
                let inputs =
                    readable_inputs::Search::new(original, &context, mined, source.as_ref());
                inputs.add_variants(&mut plans, &open)?;
            }
        }
        Ok(plans)
    }

    /// A test that the model's version cannot stand in for counts as rolled back.
    fn settle_rewrites(&self, plans: Vec<Plan>) -> Result<Humanized> {
        let is_refused: Vec<_> = plans.iter().map(|plan| plan.rewritten.is_none()).collect();
        let mut humanized = self.settle(plans)?;
        let is_back = |&index: &usize| {
            let name = self.suite.tests[index].name();
            is_refused[index] || humanized.rolled_back.iter().any(|other| other == name)
        };
        humanized.rolled_back = self.names_of(self.generated().filter(is_back));
        Ok(humanized)
    }

    /// Works on the suite in which each test has its plan's first variant.
    pub(super) fn with_variants<T>(
        &self,
        plans: &[Plan],
        work: impl FnOnce(&Context) -> T,
    ) -> Result<T> {
        let on = |suite: &Suite| {
            work(&Context {
                suite,
                scope: &Scope::new(suite.source, self.symbols),
                class: self.class,
                style: self.style,
            })
        };
        let variants = plans.iter().filter_map(|plan| plan.variants.first());
        let is_doubled = |plan: &&Plan| self.style.plain.is_some() && plan.has_doubles();
        let doubles = plans
            .iter()
            .filter(is_doubled)
            .flat_map(|plan| &plan.doubles);
        let edits: Vec<_> = variants.flat_map(|it| &it.edits).chain(doubles).collect();
        if edits.is_empty() {
            return Ok(on(self.suite));
        }
        let source = Source::parse_valid(java::edited(self.suite.source.text(), edits))?;
        Ok(on(&Suite::of(&source)))
    }

    /// Another text of the suite, on the original's class path.
    pub(super) fn examine<'s>(&'s self, suite: &'s Suite<'s>) -> Result<Examined<'s>> {
        let original = self.checked_original();
        original.sibling(Check {
            suite,
            scaffolding: suite.scaffolding_class().and(original.check.scaffolding),
            ..original.check
        })
    }

    pub(super) fn checked_original(&self) -> &'a Examined<'a> {
        self.original
            .expect("only a suite with a class path is checked")
    }

    /// The indices of the tests that pass as they are, in rising order.
    pub(super) fn passing(&self) -> Result<Vec<usize>> {
        if self.obstacle()?.is_some() {
            return Ok(Vec::new());
        }
        let original = self.checked_original();
        let passing = original.passing()?;
        let passes = |&index: &usize| {
            passing.contains(&original.check.full_name(self.suite.tests[index].name()))
        };
        Ok((0..self.suite.tests.len()).filter(passes).collect())
    }

    pub(super) fn generated(&self) -> impl Iterator<Item = usize> {
        (0..self.suite.tests.len())
            .filter(|&index| generated::is_generated(self.suite.tests[index], self.suite))
    }

    pub(super) fn names_of(&self, tests: impl Iterator<Item = usize>) -> Vec<String> {
        tests
            .map(|index| self.suite.tests[index].name().to_owned())
            .collect()
    }

    /// The suite as it came.
    pub(super) fn unchanged(&self) -> Humanized {
        Humanized {
            files: self.files.clone(),
            names: self.names_of(0..self.suite.tests.len()),
            generated: self.generated().count() as u64,
            restructured: 0,
            rolled_back: Vec::new(),
            plain_tests: 0,
            proof: None,
            shortfall: None,
            inputs_replaced: 0,
            refusals: None,
        }
    }
}
