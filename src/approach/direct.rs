//! TestHumanizer's baseline: a model writes a suite from the class's source alone.

use anyhow::Result;

use super::{
    Estimate, Outcome, Sizes, Task,
    gates::{Attempts, Judged},
    settings::DirectSettings,
    source_of,
};
use crate::{
    dataset::Subject,
    fence,
    jvm::check::{JavaFile, SuiteFiles},
    lab::Step,
    llm::{Question, Template},
    record::Record,
    symbols,
    yaml::Document,
};

/// A suite of the size in the paper's Table 10, with the steps that precede it.
const TYPICAL_ANSWER_TOKENS: u64 = 1000;

pub struct Direct {
    template: Template,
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
        })
    }

    pub fn run(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        let (subject, prompt) = (&task.subject.identity, &self.prompt(task.subject));
        let question = Question {
            subject,
            purpose: "direct",
            step: Step::Ask,
            repeat: task.repeat,
            attempt: 1,
            prompt,
            schema: None,
        };
        let code = Attempts { task, question, most: 1, redo: task.redo, read: fence::java_in }
            .best(record, |_, _, _| Ok(Judged::ACCEPTED))?;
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

fn test_class(subject: &Subject) -> String {
    format!("{}Test", symbols::split_name(&subject.target.class).1.replace('$', ""))
}
