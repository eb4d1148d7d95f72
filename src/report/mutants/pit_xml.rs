//! PIT's `mutations.xml`. It has no word for a mutant that is set aside, so those are left out.

use crate::{
    analysis::mutation::{Fate, Mutated, Outcome},
    java::test_id,
    report::html::escape,
};

pub fn report(mutated: &Mutated) -> String {
    let mutations = mutated
        .all()
        .filter_map(|(_, fate)| mutation(mutated, fate));
    let mutations: String = mutations.collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<mutations partial=\"true\">\n{mutations}</mutations>\n"
    )
}

fn mutation(mutated: &Mutated, fate: &Fate) -> Option<String> {
    let outcome = fate.outcome()?;
    let status = match outcome {
        Outcome::Killed => "KILLED",
        Outcome::TimedOut => "TIMED_OUT",
        Outcome::Error => "RUN_ERROR",
        Outcome::Survived => "SURVIVED",
        Outcome::NotCovered => "NO_COVERAGE",
    };
    let (listed, mutant) = (&fate.listed, &fate.listed.mutant);
    let killer = fate.killers().next().map(|test| {
        let (class, method) = test_id::parts(mutated.test(test)).unwrap_or_default();
        format!("{class}.{method}({class})")
    });
    let indexes: String = mutant
        .indexes
        .split(' ')
        .map(|it| element("index", it))
        .collect();
    let blocks: String = listed
        .pit_blocks
        .iter()
        .map(|it| element("block", &it.to_string()))
        .collect();
    let content = [
        element("sourceFile", &mutant.file),
        element("mutatedClass", &mutant.class),
        element("mutatedMethod", &mutant.method),
        element("methodDescription", &mutant.descriptor),
        element("lineNumber", &mutant.line.to_string()),
        element("mutator", &listed.mutator_class),
        format!("<indexes>{indexes}</indexes><blocks>{blocks}</blocks>"),
        element("killingTest", &killer.unwrap_or_default()),
        element("description", &mutant.description),
    ];
    Some(format!(
        "<mutation detected='{}' status='{status}' numberOfTestsRun='{}'>{}</mutation>\n",
        outcome.is_detected(),
        fate.outcomes.len(),
        content.concat()
    ))
}

fn element(name: &str, text: &str) -> String {
    format!(
        "<{name}>{}</{name}>",
        escape(&text.replace(char::is_control, " "))
    )
}
