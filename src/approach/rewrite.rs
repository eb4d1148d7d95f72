//! TestHumanizer: a model rewrites a whole suite, shown nothing else, the class, or its summary.
//!
//! As in the paper, the answer is taken as it comes. A header that was meant to stay frozen is not
//! put back; the record says whether it was kept.

use anyhow::{Result, ensure};

use super::{
    Estimate, Outcome, Task, fence,
    gates::{Attempts, Gates},
    prompt::Template,
    settings::{Context, RewriteSettings},
    source_of,
};
use crate::{
    dataset::Subject,
    java::{Source, Suite},
    jvm::check::{JavaFile, SuiteFiles},
    lab::Step,
    llm::Question,
    record::{Cause, Failure, Record, SUMMARY},
    store::Redo,
    tokens,
    yaml::Document,
};

/// Near the means of the paper's Tables 10 and 3.
const TYPICAL_SUITE_TOKENS: u64 = 2800;
const TYPICAL_SUMMARY_TOKENS: u64 = 700;

pub struct Rewrite {
    context: Context,
    template: Template,
    summary_template: Template,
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
        let built_in = include_str!("prompts/summary.txt");
        let summary_template =
            Template::load(settings.summary_prompt.as_deref(), built_in, &["class", "source"], &["source"], document)?;
        Ok(Self { context, template, summary_template, gates: settings.gates.clone() })
    }

    pub fn run(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        let original = task.original();
        let Some((header, body)) = split(&original.suite.text) else {
            return Ok(Err(Failure::new(Cause::NoOriginal, "the original suite does not parse")));
        };
        let summary = match self.context {
            Context::SummaryBased => match self.summary(task, record)? {
                Ok(summary) => summary,
                Err(failure) => {
                    return Ok(Err(Failure::new(failure.cause, format!("the class's summary: {}", failure.detail))));
                }
            },
            Context::TestsOnly | Context::CodeCentric => String::new(),
        };
        let (subject, prompt) = (&task.subject.identity, &self.prompt(task.subject, &header, &body, &summary));
        let question =
            Question { subject, purpose: "rewrite", step: Step::Ask, repeat: task.repeat, attempt: 1, prompt };
        let attempts =
            Attempts { task, question, most: self.gates.most_rewrites(), redo: task.redo, read: fence::java_in };
        let code =
            attempts.best(record, |code, attempt, record| self.gates.judge_rewrite(task, code, attempt, record))?;
        Ok(code.map(|text| SuiteFiles {
            suite: JavaFile { name: original.suite.name.clone(), text },
            scaffolding: original.scaffolding.clone(),
        }))
    }

    /// One for each class and model, as in the paper: all repeats share it.
    fn summary(&self, task: &Task, record: &mut Record) -> Result<Result<String, Failure>> {
        let (subject, prompt) = (&task.subject.identity, &self.summary_prompt(task.subject));
        let best = |redo, record: &mut Record| {
            let question = Question { subject, purpose: SUMMARY, step: Step::Summarise, repeat: 1, attempt: 1, prompt };
            let attempts = Attempts { task, question, most: self.gates.most_summaries(), redo, read: fence::prose_in };
            attempts.best(record, |summary, attempt, record| self.gates.judge_summary(task, summary, attempt, record))
        };
        // A retry must not replace a sound summary that other cells stand on.
        let is_unusable = task.redo == Redo::Always && best(Redo::Never, &mut Record::default())?.is_err();
        let summary = best(if is_unusable { Redo::Always } else { Redo::Never }, record)?;
        if let Some(side) = task.side {
            let score = record.attempts.iter().find(|attempt| attempt.chosen).and_then(|attempt| attempt.side);
            record.metrics.extend([("side".into(), score.into()), ("side_encoder".into(), side.label.clone().into())]);
        }
        Ok(summary)
    }

    fn prompt(&self, subject: &Subject, header: &str, body: &str, summary: &str) -> String {
        let context = match self.context {
            Context::TestsOnly => String::new(),
            Context::CodeCentric => {
                format!("\nThe source of the class under test:\n\n```java\n{}\n```\n", source_of(subject))
            }
            Context::SummaryBased => format!("\nA summary of the class under test:\n\n{summary}\n"),
        };
        let suite = format!("{header}{body}");
        let body = body.trim_matches('\n');
        self.template.fill(&[
            ("class", &subject.target.class),
            ("context", &context),
            ("header", header),
            ("body", body),
            ("suite", &suite),
        ])
    }

    fn summary_prompt(&self, subject: &Subject) -> String {
        self.summary_template.fill(&[("class", &subject.target.class), ("source", source_of(subject))])
    }

    pub fn estimate(&self, subject: &Subject, original: Option<&SuiteFiles>) -> Estimate {
        let suite = original.map_or(TYPICAL_SUITE_TOKENS, |files| tokens::count(&files.suite.text));
        let summary = if self.context == Context::SummaryBased { TYPICAL_SUMMARY_TOKENS } else { 0 };
        // The four steps add prose to an answer that is as long as its suite.
        Estimate {
            prompt_tokens: tokens::count(&self.prompt(subject, "", "", "")) + suite + summary,
            completion_tokens: suite * 5 / 4,
        }
    }

    pub fn estimate_summary(&self, subject: &Subject) -> Option<Estimate> {
        (self.context == Context::SummaryBased).then(|| Estimate {
            prompt_tokens: tokens::count(&self.summary_prompt(subject)),
            completion_tokens: TYPICAL_SUMMARY_TOKENS,
        })
    }
}

fn split(suite: &str) -> Option<(String, String)> {
    let source = Source::parse_valid(suite).ok()?;
    Suite::of(&source).split().map(|(header, body)| (header.to_owned(), body.to_owned()))
}
