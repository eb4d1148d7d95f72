//! The rules, each in its own file, in the order in which they apply.
//! A rule edits drafts, and never runs a test.

mod assert_throws;
mod assertions;
mod brackets;
mod casts;
mod constants;
mod debug_output;
mod diamonds;
mod factories;
mod grouping;
pub mod imports;
mod noise;
mod plain_junit;
mod qualified_names;
mod sections;
pub mod test_names;
mod throws_clause;
mod unused_results;
mod unused_values;
pub mod variable_names;

use indexmap::IndexSet;

pub(super) use self::{noise::has_noise, sections::READ_AT_A_GLANCE};
use super::{Context, Level, Plan, draft::Draft};
use crate::base::yaml::keywords;

keywords! {
    pub enum RuleName {
        TestNames,
        DebugOutput,
        QualifiedNames,
        Assertions,
        Brackets,
        Diamonds,
        Casts,
        AssertThrows,
        Noise,
        UnusedValues,
        UnusedResults,
        VariableNames,
        Constants,
        ThrowsClause,
        Factories,
        Sections,
        Grouping,
        Imports,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Safety {
    /// The test does the same, whatever the types are.
    KeepsBehaviour,
    /// It must be compiled, run and verified.
    NeedsCheck,
}

struct Rule {
    safety: Safety,
    apply: for<'a> fn(&Context<'a>, &mut [&mut Draft<'a>], &mut Additions),
}

/// What rules change outside the tests.
#[derive(Default)]
pub struct Additions {
    /// Whole import lines.
    pub imports: IndexSet<String>,
    pub constants: Vec<String>,
    /// Each with the indices of the tests that call it.
    pub helpers: Vec<(String, Vec<usize>)>,
    pub class_annotations: Vec<String>,
    /// The indices of members and of parts of the class's declaration.
    pub dropped_members: Vec<usize>,
    /// The names of all members so far.
    pub taken: IndexSet<String>,
}

const RULES: [(RuleName, Rule); 16] = [
    (RuleName::TestNames, test_names::RULE),
    (RuleName::DebugOutput, debug_output::RULE),
    (RuleName::QualifiedNames, qualified_names::RULE),
    (RuleName::Assertions, assertions::RULE),
    (RuleName::Brackets, brackets::RULE),
    (RuleName::Diamonds, diamonds::RULE),
    (RuleName::Casts, casts::RULE),
    (RuleName::AssertThrows, assert_throws::RULE),
    (RuleName::Noise, noise::RULE),
    (RuleName::UnusedValues, unused_values::RULE),
    (RuleName::UnusedResults, unused_results::RULE),
    (RuleName::VariableNames, variable_names::RULE),
    (RuleName::Constants, constants::RULE),
    (RuleName::ThrowsClause, throws_clause::RULE),
    (RuleName::Factories, factories::RULE),
    (RuleName::Sections, sections::RULE),
];

pub(super) fn apply<'a>(
    context: &Context<'a>,
    drafts: &mut [Draft<'a>],
    plans: &[Plan],
) -> Additions {
    let mut additions = Additions::default();
    let declared = context
        .suite
        .source
        .declarations()
        .flat_map(|node| std::iter::once(node).chain(node.field("declarator")));
    additions
        .taken
        .extend(declared.map(|node| node.name().to_owned()));
    for test in plans.iter().filter_map(|plan| plan.rewritten.as_ref()) {
        additions.taken.extend(
            test.members
                .iter()
                .map(|member| member.name.clone())
                .chain([test.name.clone()]),
        );
    }
    plain_junit::apply(context, drafts, plans, &mut additions);
    let is_wanted = |name| !context.style.skip.0.contains(&name);
    for (_, rule) in RULES.iter().filter(|(name, _)| is_wanted(*name)) {
        let allowed = drafts.iter_mut().filter(|draft| rule.allows(draft));
        (rule.apply)(context, &mut Vec::from_iter(allowed), &mut additions);
    }
    if is_wanted(RuleName::Grouping) {
        grouping::sort(drafts);
    }
    additions
}

/// The rules that may touch a person's test. They remove statements, or turn one into
/// `assertThrows`.
pub(super) fn apply_structural<'a>(context: &Context<'a>, draft: &mut Draft<'a>) {
    for (name, rule) in &RULES {
        let is_structural = matches!(name, RuleName::AssertThrows | RuleName::UnusedValues);
        if is_structural && !context.style.skip.0.contains(name) && rule.allows(draft) {
            (rule.apply)(context, &mut [draft], &mut Additions::default());
        }
    }
}

impl Rule {
    fn allows(&self, draft: &Draft) -> bool {
        self.safety == Safety::KeepsBehaviour || draft.plan.level == Level::Full
    }
}
