//! `grow`: new tests for the mutants that the original lets live.

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Approach, Estimate, Estimates, Needs, Notes, Outcome, Planned, Sizes, Task, Written, label,
    task::source_of,
};
use crate::{
    analysis::suite::Examined,
    base::{
        failure::{Cause, Failure},
        store::{Key, Redo, files},
        yaml::{Label, Time},
    },
    java::{Source, Suite, fence},
    methods::grow::{self, DEFAULT_BUDGET, NewTest, Nursery},
    services::{
        jvm::tools::pit::Mutant,
        llm::{Question, Template},
        session::Step,
    },
    subjects::SourceNeed,
};

const PROMPT: &str = include_str!("prompts/grow.txt");
const MOST_QUESTIONS: u64 = 1000;
const TYPICAL_ANSWER_TOKENS: u64 = 300;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "GrowSettings")]
pub struct Settings {
    name: Option<Label>,
    budget: Option<Time>,
    /// For how many of the mutants that the search leaves a model is asked for a test.
    ask: u64,
}

impl Written for Settings {
    const COLUMNS: &[&str] = &["tests_added", "tests_from_model"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        if self.ask > MOST_QUESTIONS {
            return Err(format!(
                "`ask` is out of range; write 0 to {MOST_QUESTIONS}"
            ));
        }
        let mut needs = Needs {
            mutation_runs: 1,
            search_time: self.budget(),
            ..Needs::ONLY_THE_ORIGINAL
        };
        if self.ask > 0 {
            needs.model = true;
            needs.asks_after_checks = true;
            needs.source = SourceNeed::Required;
        }
        let (label, identity) = (label(&self.name, "grow"), json!({"Grow": self}));
        Ok(vec![Planned::new(label, identity, needs, move |_| {
            Ok(self.clone())
        })])
    }
}

impl Approach for Settings {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let Ok(source) = Source::parse_valid(&task.original().suite.text) else {
            let why = "the original suite does not parse";
            return Ok(Err(Failure::new(Cause::NoOriginal, why)));
        };
        let suite = Suite::of(&source);
        let original = task.examine(&suite, task.original())?;
        let nursery = Nursery::of(&original)?;
        let mut tests = self.searched(task, &nursery, notes)?;
        if self.ask > 0 {
            let asked = nursery.examine(&tests, |grown, _| self.asked(task, grown, notes))?;
            notes.set("tests_from_model", asked.len());
            tests.extend(asked);
        }
        notes.set("tests_added", tests.len());
        let mut files = task.original().clone();
        nursery.add_to(&mut files, &tests);
        Ok(Ok(files))
    }

    /// A mutant that any of its classes kills needs no test.
    fn run_on_all_files(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        self.run(task, notes)
    }

    fn estimate(&self, sizes: Sizes) -> Estimates {
        let own = Estimate {
            calls: self.ask,
            prompt_tokens: Template::built_in(PROMPT).tokens() + sizes.class,
            completion_tokens: TYPICAL_ANSWER_TOKENS,
        };
        Estimates {
            own: (self.ask > 0).then_some(own),
            summary: None,
        }
    }
}

impl Settings {
    fn budget(&self) -> Duration {
        self.budget.map_or(DEFAULT_BUDGET, |budget| budget.0)
    }

    /// A clock bounds the search, so its tests are recorded.
    fn searched(&self, task: &Task, nursery: &Nursery, notes: &mut Notes) -> Result<Vec<NewTest>> {
        let session = task.session;
        let seed = session.seed(task.repeat);
        let key = Key::new(
            "grown",
            json!({
                "subject": task.subject.identity,
                "suite": files::digest(task.original().whole_text()),
                "mutators": session.jvm.bounds.mutators,
                "milliseconds": self.budget().as_millis() as u64,
                "seed": seed,
            }),
        );
        let recorded = session.recording.obtain(&key, Redo::Never, || {
            session.gate.admit(Step::Grow)?;
            grow::grow(
                nursery,
                &grow::living(nursery.original)?,
                self.budget(),
                seed,
            )
        })?;
        notes.receipts.add_step(&recorded);
        Ok(recorded.value)
    }

    fn asked(&self, task: &Task, suite: &Examined, notes: &mut Notes) -> Result<Vec<NewTest>> {
        let living = grow::living(suite)?;
        // Neighbours in the list are mutants of one line, so the questions are spread over it.
        let step = living.len().div_ceil(self.ask as usize).max(1);
        let mut proposed = Vec::new();
        for mutant in living.into_iter().step_by(step) {
            let question = Question {
                subject: &task.subject.identity,
                purpose: "grow",
                step: Step::Ask,
                repeat: task.repeat,
                attempt: 1,
                prompt: &prompt(task, &suite.matrix()?.rows[mutant].mutant),
                schema: None,
            };
            let (_, answer) = task.ask(&question, task.redo, notes)?;
            let code = answer.usable_text().and_then(|it| fence::java_in(it, None));
            if let Some(source) = code.ok().and_then(|it| Source::parse_valid(it).ok()) {
                proposed.extend(NewTest::all_of(&Suite::of(&source)));
            }
        }
        grow::worth_keeping(&Nursery::of(suite)?, proposed)
    }
}

fn prompt(task: &Task, mutant: &Mutant) -> String {
    let source = task.subject.source.as_deref().unwrap_or_default();
    let line = source.lines().nth(mutant.line.saturating_sub(1) as usize);
    Template::built_in(PROMPT).fill(&[
        ("class", &task.subject.target.class),
        ("source", source_of(task.subject)),
        ("method", &mutant.method),
        ("line", line.unwrap_or_default().trim()),
        ("change", &mutant.description),
    ])
}
