//! A model writes a suite from the class's source alone: in one go, as TestHumanizer's baseline, or with rounds of
//! compiling and mending, in the manner of ChatUniTest.

use anyhow::Result;
use serde_json::json;

use super::{Estimate, Outcome, Sizes, Task, settings::DirectSettings, source_of};
use crate::{
    base::{
        store::{Key, Redo, files},
        yaml::Document,
    },
    java::{Source, Suite, fence, symbols},
    report::record::{Attempt, Record, Verdict},
    services::{
        jvm::check::{JavaFile, SuiteFiles},
        lab::Step,
        llm::{Question, Template},
    },
    subjects::Subject,
};

/// A suite of the size in the paper's Table 10, with the steps that precede it.
const TYPICAL_ANSWER_TOKENS: u64 = 1000;
const MOST_PROBLEMS: usize = 10;

pub struct Direct {
    template: Template,
    rounds: u64,
}

impl Direct {
    pub fn new(settings: &DirectSettings, document: &Document) -> Result<Self> {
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

    /// The last answer that held code stands.
    pub fn run(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        let mut outcome = self.ask(task, "direct", &self.prompt(task.subject), 1, record)?;
        for round in 2..=self.rounds {
            let Ok(files) = &outcome else { break };
            let Some(feedback) = feedback(task, files)? else { break };
            let values = [
                ("class", &*task.subject.target.class),
                ("suite", files.suite.text.trim()),
                ("feedback", &feedback),
                ("source", source_of(task.subject)),
            ];
            let prompt = Template::built_in(include_str!("prompts/mend.txt")).fill(&values);
            outcome = self.ask(task, "mend", &prompt, round, record)?.or(outcome);
        }
        let last = record.attempts.iter().rposition(|attempt| attempt.cause.is_none()).unwrap_or(0);
        record.attempts.iter_mut().enumerate().for_each(|(at, attempt)| attempt.chosen = at == last);
        Ok(outcome)
    }

    fn ask(
        &self,
        task: &Task,
        purpose: &'static str,
        prompt: &str,
        attempt: u64,
        record: &mut Record,
    ) -> Result<Outcome> {
        let question = Question {
            subject: &task.subject.identity,
            purpose,
            step: Step::Ask,
            repeat: task.repeat,
            attempt,
            prompt,
            schema: None,
        };
        let (call, answer) = task.ask(&question, task.redo, record)?;
        let code = answer.usable_text().and_then(|text| fence::java_in(text, None));
        let cause = code.as_ref().err().map(|failure| failure.cause);
        record.attempts.push(Attempt { call, purpose: purpose.into(), attempt, cause, ..Attempt::default() });
        let name = format!("{}.java", test_class(task.subject));
        Ok(code.map(|text| SuiteFiles { suite: JavaFile { name, text }, scaffolding: None }))
    }

    pub fn estimate(&self, sizes: Sizes) -> Estimate {
        Estimate {
            calls: 1,
            prompt_tokens: self.template.tokens() + sizes.class,
            completion_tokens: TYPICAL_ANSWER_TOKENS,
        }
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
fn feedback(task: &Task, files: &SuiteFiles) -> Result<Option<String>> {
    let key = Key::new("feedback", json!([task.subject.identity, {"direct": files::digest(&files.suite.text)}]));
    let find = || {
        let source = match Source::parse_valid(&files.suite.text) {
            Ok(source) => source,
            Err(why) => return task.lab.gate.admit(Step::Check).map(|()| Some(why.to_string())),
        };
        let suite = Suite::of(&source);
        let examined = task.examine(&suite, files)?;
        let checked = examined.checked()?;
        task.lab.gate.admit(Step::Check)?;
        let failing = checked
            .tests
            .iter()
            .filter(|_| checked.compile_errors.is_empty())
            .filter(|test| !matches!(test.result, Verdict::Passed | Verdict::Skipped));
        let failing = failing
            .map(|test| format!("{} {}: {}", test.test, test.result, test.message.as_deref().unwrap_or_default()));
        let problems =
            checked.compile_errors.iter().map(ToString::to_string).chain(checked.suite_error.clone()).chain(failing);
        let problems: Vec<_> =
            problems.chain(suite.tests.is_empty().then(|| "It has no test.".into())).take(MOST_PROBLEMS).collect();
        Ok((!problems.is_empty()).then(|| problems.join("\n")))
    };
    Ok(task.lab.recording.obtain(&key, Redo::Never, find)?.value)
}

fn test_class(subject: &Subject) -> String {
    format!("{}Test", symbols::split_name(&subject.target.class).1.replace('$', ""))
}
