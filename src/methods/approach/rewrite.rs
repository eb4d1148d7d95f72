//! TestHumanizer: a model rewrites a whole suite, shown nothing else, the class, or its summary.
//!
//! As in the paper, the answer is taken as it comes. A header that was meant to stay frozen is not
//! put back; the record says whether it was kept.

use anyhow::{Result, ensure};

use super::{
    Estimate, Outcome, Sizes, Task,
    background::Background,
    gates::{Attempts, Gates},
    settings::{Context, RewriteSettings},
};
use crate::{
    base::yaml::Document,
    java::{Source, Suite, fence},
    report::record::{Cause, Failure, Record},
    services::{
        jvm::check::{JavaFile, SuiteFiles},
        lab::Step,
        llm::{Question, Template},
    },
    subjects::Subject,
};

pub struct Rewrite {
    pub background: Background,
    template: Template,
    gates: Gates,
}

impl Rewrite {
    pub fn new(context: Context, settings: &RewriteSettings, document: &Document) -> Result<Self> {
        let names = ["class", "context", "header", "body", "suite"];
        let template = Template::load(
            settings.prompt.as_deref(),
            include_str!("prompts/rewrite.txt"),
            &names,
            &["body", "suite"],
            document,
        )?;
        ensure!(
            context == Context::TestsOnly || template.uses("context"),
            "{}: with this prompt, {context} would be the same as tests-only\nhint: add {{{{context}}}} to it",
            document.place("prompt")
        );
        let background =
            Background::new(context, settings.summary_prompt.as_deref(), settings.gates.clone(), document)?;
        Ok(Self { background, template, gates: settings.gates.clone() })
    }

    pub fn run(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        let original = task.original();
        let Some((header, body)) = split(&original.suite.text) else {
            return Ok(Err(Failure::new(Cause::NoOriginal, "the original suite does not parse")));
        };
        let context = match self.background.text(task, record)? {
            Ok(context) => context,
            Err(failure) => return Ok(Err(failure)),
        };
        let (subject, prompt) = (&task.subject.identity, &self.prompt(task.subject, &header, &body, &context));
        let question = Question {
            subject,
            purpose: "rewrite",
            step: Step::Ask,
            repeat: task.repeat,
            attempt: 1,
            prompt,
            schema: None,
        };
        let read = &|answer: &str| fence::java_in(answer, Some(&task.original().suite.text));
        let attempts = Attempts { task, question, most: self.gates.most_rewrites(), redo: task.redo, read };
        let code =
            attempts.best(record, |code, attempt, record| self.gates.judge_rewrite(task, code, attempt, record))?;
        Ok(code.map(|text| SuiteFiles {
            suite: JavaFile { name: original.suite.name.clone(), text },
            scaffolding: original.scaffolding.clone(),
        }))
    }

    fn prompt(&self, subject: &Subject, header: &str, body: &str, context: &str) -> String {
        let suite = format!("{header}{body}");
        let body = body.trim_matches('\n');
        self.template.fill(&[
            ("class", &subject.target.class),
            ("context", context),
            ("header", header),
            ("body", body),
            ("suite", &suite),
        ])
    }

    pub fn estimate(&self, sizes: Sizes) -> Estimate {
        // The four steps add prose to an answer that is as long as its suite.
        Estimate {
            calls: 1,
            prompt_tokens: self.template.tokens() + sizes.suite + self.background.tokens(sizes),
            completion_tokens: sizes.suite * 5 / 4,
        }
    }
}

fn split(suite: &str) -> Option<(String, String)> {
    let source = Source::parse_valid(suite).ok()?;
    Suite::of(&source).split().map(|(header, body)| (header.to_owned(), body.to_owned()))
}
