//! A model writes a suite from the class's source alone: in one go, as TestHumanizer's baseline, or
//! with rounds of compiling and mending, in the manner of ChatUniTest.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Approach, Attempt, Estimate, Estimates, Needs, Notes, Outcome, Planned, Sizes, Task, Written,
    label, require_few, task::source_of,
};
use crate::{
    base::{
        failure::Failure,
        store::{Key, Redo, files},
        yaml::{Document, Label},
    },
    java::{Source, Suite, fence, symbols},
    methods::import::repairs::Repairs,
    services::{
        jvm::check::SuiteFiles,
        llm::{Question, Template},
        session::Step,
    },
    subjects::{SourceNeed, Subject},
};

/// A suite of the size in the paper's Table 10, with the steps that precede it.
const TYPICAL_ANSWER_TOKENS: u64 = 1000;
const MOST_PROBLEMS: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "DirectSettings")]
pub struct Settings {
    name: Option<Label>,
    prompt: Option<PathBuf>,
    rounds: Option<u64>,
}

struct Direct {
    template: Template,
    rounds: u64,
}

/// The suite in one answer.
struct Answered {
    as_written: String,
    /// With the repairs that an imported answer gets too.
    files: SuiteFiles,
    repairs: Repairs,
}

impl Written for Settings {
    fn plan(self) -> Result<Vec<Planned>, String> {
        require_few(self.rounds)?;
        let needs = Needs {
            original: false,
            model: true,
            source: SourceNeed::Required,
            ..Needs::ONLY_THE_ORIGINAL
        };
        let label = label(&self.name, "direct");
        Ok(vec![Planned::new(
            label,
            json!({"Direct": self}),
            needs,
            move |document| Direct::new(&self, document),
        )])
    }
}

impl Approach for Direct {
    /// The last answer that held code stands.
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let mut outcome = self.ask(task, "direct", &self.prompt(task.subject), 1, notes)?;
        let first = outcome.as_ref().map(|answered| answered.files.clone());
        notes.first_try = Some(first.map_err(Failure::clone));
        for round in 2..=self.rounds {
            let Ok(answered) = &outcome else { break };
            let Some(feedback) = feedback(task, answered)? else {
                break;
            };
            let values = [
                ("class", &*task.subject.target.class),
                ("suite", answered.as_written.trim()),
                ("feedback", &feedback),
                ("source", source_of(task.subject)),
            ];
            let prompt = Template::built_in(include_str!("prompts/mend.txt")).fill(&values);
            outcome = self.ask(task, "mend", &prompt, round, notes)?.or(outcome);
        }
        let last = notes
            .attempts
            .iter()
            .rposition(|attempt| attempt.cause.is_none())
            .unwrap_or(0);
        notes
            .attempts
            .iter_mut()
            .enumerate()
            .for_each(|(at, attempt)| attempt.chosen = at == last);
        notes.values.extend(
            outcome
                .iter()
                .flat_map(|answered| answered.repairs.values()),
        );
        Ok(outcome.map(|answered| answered.files))
    }

    fn estimate(&self, sizes: Sizes) -> Estimates {
        let own = Estimate {
            calls: 1,
            prompt_tokens: self.template.tokens() + sizes.class,
            completion_tokens: TYPICAL_ANSWER_TOKENS,
        };
        Estimates {
            own: Some(own),
            summary: None,
        }
    }
}

impl Direct {
    fn new(settings: &Settings, document: &Document) -> Result<Self> {
        let names = ["class", "test_class", "source"];
        Ok(Self {
            template: Template::load(
                settings.prompt.as_deref(),
                include_str!("prompts/direct.txt"),
                &names,
                &["source"],
                document,
            )?,
            rounds: settings.rounds.unwrap_or(1),
        })
    }

    fn ask(
        &self,
        task: &Task,
        purpose: &'static str,
        prompt: &str,
        attempt: u64,
        notes: &mut Notes,
    ) -> Result<Result<Answered, Failure>> {
        let question = Question {
            subject: &task.subject.identity,
            purpose,
            step: Step::Ask,
            repeat: task.repeat,
            attempt,
            prompt,
            schema: None,
        };
        let (call, answer) = task.ask(&question, task.redo, notes)?;
        let mut repairs = Repairs::default();
        let code = answer.usable_text().and_then(|text| {
            let repaired = repairs.suite_in_answer(text, &task.subject.target.class)?;
            Ok(Answered {
                as_written: fence::java_in(text, None)?,
                files: SuiteFiles::single(repaired, None),
                repairs,
            })
        });
        let cause = code.as_ref().err().map(|failure| failure.cause);
        notes.attempts.push(Attempt {
            call,
            purpose: purpose.into(),
            attempt,
            cause,
            ..Attempt::default()
        });
        Ok(code)
    }

    fn prompt(&self, subject: &Subject) -> String {
        self.template.fill(&[
            ("class", &subject.target.class),
            ("test_class", &test_class(subject)),
            ("source", source_of(subject)),
        ])
    }
}

/// What is wrong with a suite, if anything. It is recorded, since the next request follows from it.
fn feedback(task: &Task, answered: &Answered) -> Result<Option<String>> {
    let files = &answered.files;
    let key = Key::new(
        "feedback",
        json!([task.subject.identity, {"direct": files::digest(&answered.as_written)}]),
    );
    let find = || {
        let source = match Source::parse_valid(&files.suite.text) {
            Ok(source) => source,
            Err(why) => {
                return task
                    .session
                    .gate
                    .admit(Step::Check)
                    .map(|()| Some(why.to_string()));
            }
        };
        let suite = Suite::of(&source);
        let examined = task.examine(&suite, files)?;
        let checked = examined.checked()?;
        task.session.gate.admit(Step::Check)?;
        let ran = if checked.compile_errors.is_empty() {
            &checked.tests[..]
        } else {
            &[]
        };
        let failing = ran
            .iter()
            .filter(|test| !test.result.is_passed_or_skipped());
        let failing = failing.map(|test| {
            format!(
                "{} {}: {}",
                test.test,
                test.result,
                test.message.as_deref().unwrap_or_default()
            )
        });
        let problems = checked
            .compile_errors
            .iter()
            .map(ToString::to_string)
            .chain(checked.suite_error.clone())
            .chain(failing);
        let problems: Vec<_> = problems
            .chain(suite.tests.is_empty().then(|| "It has no test.".into()))
            .take(MOST_PROBLEMS)
            .collect();
        Ok((!problems.is_empty()).then(|| problems.join("\n")))
    };
    Ok(task
        .session
        .recording
        .obtain(&key, Redo::Never, find)?
        .value)
}

fn test_class(subject: &Subject) -> String {
    format!(
        "{}Test",
        symbols::split_name(&subject.target.class)
            .1
            .replace('$', "")
    )
}
