//! `chain`: several approaches, each of which takes the suite that the one before it wrote.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Approach, Entry, Estimate, Estimates, Needs, Notes, Outcome, Planned, Sizes, Task, Written,
};
use crate::base::failure::Cause;
use crate::methods::import::Importer;

const MOST_STEPS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ChainSettings")]
pub struct Settings(Vec<Entry>);

struct Chain(Vec<Box<dyn Approach>>);

impl Written for Settings {
    const REQUIRED: Option<&str> = Some("[prune, rules]");

    fn plan(self) -> Result<Vec<Planned>, String> {
        if !(2..=MOST_STEPS).contains(&self.0.len()) {
            return Err(format!("a chain has 2 to {MOST_STEPS} steps"));
        }
        if self.0.iter().any(|entry| entry.0.len() > 1) {
            return Err("a step of a chain has one `context`; write a chain for each".into());
        }
        let steps: Vec<_> = self.0.into_iter().flat_map(|entry| entry.0).collect();
        if let Some(late) = steps[1..].iter().find(|step| !step.needs.original) {
            return Err(format!(
                "{} starts from no suite, so it can only be a chain's first step",
                late.label
            ));
        }
        if !steps[0].needs.original && steps.iter().any(|step| step.needs.earlier_step) {
            return Err(format!(
                "{} starts from no suite, so nothing can be restored",
                steps[0].label
            ));
        }
        if steps
            .iter()
            .filter(|step| step.needs.gates.is_some())
            .count()
            > 1
        {
            return Err("a chain may have one `rewrite`".into());
        }
        let label = Vec::from_iter(steps.iter().map(|step| step.label.as_str())).join("+");
        let identity = json!({"Chain": Vec::from_iter(steps.iter().map(|step| &step.identity))});
        let needs = needs_of(&steps);
        Ok(vec![Planned::new(
            label,
            identity,
            needs,
            move |document| {
                let prepared = steps.iter().map(|step| step.prepare(document));
                prepared.collect::<Result<_>>().map(Chain)
            },
        )])
    }
}

fn needs_of(steps: &[Planned]) -> Needs {
    let mut all = steps[0].needs.clone();
    for Planned { needs, .. } in &steps[1..] {
        all.model |= needs.model;
        all.source = all.source.max(needs.source);
        all.summary |= needs.summary;
        all.contexts |= needs.contexts;
        all.asks_after_checks |= needs.model;
        all.mutation_runs += needs.mutation_runs;
        all.search_time += needs.search_time;
        all.gates = all.gates.or(needs.gates.clone());
    }
    all
}

impl Approach for Chain {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let mut outcome = self.0[0].run_on_all_files(task, notes)?;
        for step in &self.0[1..] {
            let Ok(files) = outcome else { break };
            let task = Task {
                original: Some(&files),
                ..*task
            };
            outcome = match step.run_on_all_files(&task, notes)? {
                // This step cannot read what the chain itself wrote, which is the chain's failure.
                Err(failure) if failure.cause == Cause::NoOriginal => return Ok(Ok(files)),
                outcome => outcome,
            };
        }
        Ok(outcome)
    }

    fn run_on_all_files(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        self.run(task, notes)
    }

    fn importer(&self) -> Option<&Importer> {
        self.0.iter().find_map(|step| step.importer())
    }

    fn estimate(&self, sizes: Sizes) -> Estimates {
        let steps: Vec<_> = self.0.iter().map(|step| step.estimate(sizes)).collect();
        Estimates {
            own: steps.iter().filter_map(|step| step.own).reduce(together),
            summary: steps.iter().find_map(|step| step.summary),
        }
    }
}

/// The calls of both, each of their mean size.
fn together(one: Estimate, other: Estimate) -> Estimate {
    let calls = one.calls + other.calls;
    let mean = |tokens: fn(Estimate) -> u64| {
        (tokens(one) * one.calls + tokens(other) * other.calls) / calls.max(1)
    };
    Estimate {
        calls,
        prompt_tokens: mean(|estimate| estimate.prompt_tokens),
        completion_tokens: mean(|estimate| estimate.completion_tokens),
    }
}
