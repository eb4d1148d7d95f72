//! What a model is told about the class under test: nothing, its source, or a summary.

use std::path::Path;

use anyhow::Result;

use super::{
    Estimate, Needs, Notes, Sizes, Task,
    gates::{Attempts, Gates},
    task::source_of,
};
use crate::{
    base::{
        failure::Failure,
        store::Redo,
        yaml::{Document, keywords},
    },
    java::fence,
    services::{
        llm::{Question, Template},
        session::{SUMMARY, Step},
    },
    subjects::{SourceNeed, Subject},
};

/// Near the mean of the paper's Table 3.
const TYPICAL_SUMMARY_TOKENS: u64 = 700;

keywords! {
    /// What a model is shown beside the suite.
    pub enum Context {
        TestsOnly,
        CodeCentric,
        SummaryBased,
    }
}

impl Context {
    pub(super) fn needs(self) -> Needs {
        let source = if self == Self::TestsOnly {
            SourceNeed::No
        } else {
            SourceNeed::Required
        };
        Needs {
            source,
            summary: self == Self::SummaryBased,
            ..Needs::ONLY_THE_ORIGINAL
        }
    }
}

pub struct Background {
    context: Context,
    summary_template: Template,
    gates: Gates,
}

impl Background {
    pub fn new(
        context: Context,
        summary_prompt: Option<&Path>,
        gates: Gates,
        document: &Document,
    ) -> Result<Self> {
        let built_in = include_str!("prompts/summary.txt");
        let summary_template = Template::load(
            summary_prompt,
            built_in,
            &["class", "source"],
            &["source"],
            document,
        )?;
        Ok(Self {
            context,
            summary_template,
            gates,
        })
    }

    /// For a prompt's `{{context}}`.
    pub fn text(&self, task: &Task, notes: &mut Notes) -> Result<Result<String, Failure>> {
        let summary = if self.context == Context::SummaryBased {
            self.summary(task, notes)?
        } else {
            Ok(String::new())
        };
        Ok(summary
            .map(|summary| self.with_summary(task.subject, &summary))
            .map_err(|failure| {
                Failure::new(
                    failure.cause,
                    format!("the class's summary: {}", failure.detail),
                )
            }))
    }

    fn with_summary(&self, subject: &Subject, summary: &str) -> String {
        match self.context {
            Context::TestsOnly => String::new(),
            Context::CodeCentric => {
                format!(
                    "\nThe source of the class under test:\n\n```java\n{}\n```\n",
                    source_of(subject)
                )
            }
            Context::SummaryBased => format!("\nA summary of the class under test:\n\n{summary}\n"),
        }
    }

    /// One for each class and model, as in the paper: all repeats share it.
    fn summary(&self, task: &Task, notes: &mut Notes) -> Result<Result<String, Failure>> {
        let subject = &task.subject.identity;
        let prompt = &self.summary_prompt(task.subject);
        let best = |redo, notes: &mut Notes| {
            let question = Question {
                subject,
                purpose: SUMMARY,
                step: Step::Summarise,
                repeat: 1,
                attempt: 1,
                prompt,
                schema: None,
            };
            let attempts = Attempts {
                task,
                question,
                most: self.gates.most_summaries(),
                redo,
                read: &fence::prose_in,
            };
            let answers = attempts.ask(notes, |summary, attempt, notes| {
                self.gates.judge_summary(task, summary, attempt, notes)
            });
            answers.map(|answers| answers.best)
        };
        // A retry must not replace a sound summary that other cells stand on.
        let is_unusable =
            task.redo == Redo::Always && best(Redo::Never, &mut Notes::default())?.is_err();
        let summary = best(
            if is_unusable {
                Redo::Always
            } else {
                Redo::Never
            },
            notes,
        )?;
        if let Some(side) = task.side {
            let score = notes
                .attempts
                .iter()
                .find(|attempt| attempt.chosen)
                .and_then(|attempt| attempt.side);
            notes.set("side", score);
            notes.set("side_encoder", side.label.clone());
        }
        Ok(summary)
    }

    fn summary_prompt(&self, subject: &Subject) -> String {
        self.summary_template.fill(&[
            ("class", &subject.target.class),
            ("source", source_of(subject)),
        ])
    }

    /// What it adds to each prompt.
    pub fn tokens(&self, sizes: Sizes) -> u64 {
        match self.context {
            Context::TestsOnly => 0,
            Context::CodeCentric => sizes.class,
            Context::SummaryBased => TYPICAL_SUMMARY_TOKENS,
        }
    }

    pub fn estimate_summary(&self, sizes: Sizes) -> Option<Estimate> {
        (self.context == Context::SummaryBased).then(|| Estimate {
            calls: 1,
            prompt_tokens: self.summary_template.tokens() + sizes.class,
            completion_tokens: TYPICAL_SUMMARY_TOKENS,
        })
    }
}
