//! Which arguments of the call under test do not matter to the outcome that a name gives. A copy of
//! the test gets another value there, of the opposite kind, and keeps only the check of that outcome.
//!
//! Invariant: an argument is idle only if such a copy has passed.

use anyhow::Result;

use super::outcome;
use crate::{
    analysis::suite::Examined,
    java::{Edit, Node, Suite, Value, symbols::written_type, words},
    methods::humanize::{
        Context, Plan,
        draft::Draft,
        generated,
        trials::{self, Trial},
    },
};

/// One test with one argument changed.
struct Change {
    test: usize,
    argument: usize,
    edits: Vec<Edit>,
}

impl Trial for Change {
    fn copy(&self, _: &Suite) -> (usize, Vec<Edit>) {
        (self.test, self.edits.clone())
    }
}

pub fn add(
    plans: &mut [Plan],
    tests: &[usize],
    original: &Examined,
    context: &Context,
) -> Result<()> {
    let suite = context.suite;
    let unnamed = tests
        .iter()
        .filter(|&&test| generated::is_numbered(suite.tests[test].name()));
    let changes = unnamed
        .flat_map(|&test| changes_of(test, context))
        .collect();
    trials::run(original, suite, changes, |changes, examined| {
        let passing = examined.passing()?;
        for (change, _) in changes.iter().filter(|(_, id)| passing.contains(id)) {
            plans[change.test].idle_arguments.push(change.argument);
        }
        Ok(())
    })
}

fn changes_of(test: usize, context: &Context) -> Vec<Change> {
    let blank = Plan::default();
    let new_draft = || Draft::new(test, context.suite.tests[test], &blank, context);
    let draft = new_draft();
    let named = outcome::outcomes(&draft, context).remove(0);
    // That a call gets through with an odd argument is the very point of such a test.
    let Some(focus) = draft.focus.filter(|_| outcome::is_checked(&named)) else {
        return Vec::new();
    };
    let gives_the_name = |assertion: Node| {
        let mut alone = new_draft();
        (alone.steps).retain(|step| step.assertion().is_none() || step.node == assertion);
        outcome::outcomes(&alone, context)[0] == named
    };
    let assertions = draft.steps.iter().filter(|step| step.assertion().is_some());
    let others = assertions.filter(|step| !step.node.holds(focus) && !gives_the_name(step.node));
    let removals: Vec<_> = others
        .map(|step| (step.node.range(), String::new()))
        .collect();
    let change = |(argument, node): (usize, Node<'_>)| {
        let class = written_type(node, &draft.locals)?;
        let other = opposite(draft.locals.value(node), &class)?;
        let edits = [removals.clone(), vec![(node.range(), other)]].concat();
        Some(Change {
            test,
            argument,
            edits,
        })
    };
    focus.arguments().enumerate().filter_map(change).collect()
}

/// A value of which a name could not say what it says of this one. It is small, so that no call runs
/// for long, and has the same type, so that the same overload gets it.
fn opposite(value: Value, class: &str) -> Option<String> {
    Some(match (value, class) {
        (Value::Flag(flag), "boolean") => (!flag).to_string(),
        (Value::Number(number), _) if words::PRIMITIVES.contains(&class) => {
            format!("({class}) {}", u8::from(number <= 0.0))
        }
        (Value::Character("a"), "char") => "'-'".into(),
        (Value::Character(_), "char") => "'a'".into(),
        (Value::Text(text), "String") if !text.trim().is_empty() => "\"\"".into(),
        (Value::Text(_), "String") | (Value::Null, "String" | "CharSequence") => {
            format!("({class}) \"a\"")
        }
        _ => return None,
    })
}
