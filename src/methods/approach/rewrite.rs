//! TestHumanizer: a model rewrites a whole suite, shown nothing else, the class, or its summary.
//!
//! As in the paper, the answer is taken as it comes. A header that was meant to stay frozen is not
//! put back; the record says whether it was kept.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Approach, Estimate, Estimates, Needs, Notes, Outcome, Planned, Sizes, Task, Written,
    background::{Background, Context},
    gates::{Attempts, Gates},
    label,
};
use crate::{
    base::{
        failure::{Cause, Failure},
        yaml::{Document, Label, List},
    },
    java::{Source, Suite, fence},
    services::{
        llm::{Question, Template},
        session::Step,
    },
    subjects::Subject,
};

/// The paper's published prompts ask for this, while its Finding 8 says that they do not.
const SMELLS_CLAUSE: &str = ", and so that its test smells are gone";

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "RewriteSettings")]
pub struct Settings {
    name: Option<Label>,
    #[serde(skip_serializing)]
    context: List<Context>,
    prompt: Option<PathBuf>,
    summary_prompt: Option<PathBuf>,
    gates: Gates,
    #[serde(skip_serializing_if = "Option::is_none")]
    remove_smells: Option<bool>,
}

struct Rewrite {
    background: Background,
    template: Template,
    gates: Gates,
    removes_smells: bool,
}

impl Written for Settings {
    const COLUMNS: &[&str] = &["side"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        let contexts = if self.context.0.is_empty() {
            &[Context::TestsOnly]
        } else {
            &self.context.0[..]
        };
        Ok(contexts
            .iter()
            .map(|&context| self.clone().plan_one(context))
            .collect())
    }
}

impl Settings {
    fn plan_one(self, context: Context) -> Planned {
        let label = format!("{}-{context}", label(&self.name, "rewrite"));
        let identity = json!({"Rewrite": [context, self]});
        let needs = Needs {
            model: true,
            gates: Some(self.gates.clone()),
            ..context.needs()
        };
        Planned::new(label, identity, needs, move |document| {
            Rewrite::new(context, &self, document)
        })
    }
}

impl Approach for Rewrite {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let original = task.original();
        let Some((header, body)) = split(&original.suite.text) else {
            return Ok(Err(Failure::new(
                Cause::NoOriginal,
                "the original suite does not parse",
            )));
        };
        let context = match self.background.text(task, notes)? {
            Ok(context) => context,
            Err(failure) => return Ok(Err(failure)),
        };
        let subject = &task.subject.identity;
        let prompt = &self.prompt(task.subject, &header, &body, &context);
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
        let attempts = Attempts {
            task,
            question,
            most: self.gates.most_rewrites(),
            redo: task.redo,
            read,
        };
        let answers = attempts.ask(notes, |code, attempt, notes| {
            self.gates.judge_rewrite(task, code, attempt, notes)
        })?;
        notes.first_try = Some(answers.first.map(|text| task.rewritten(text)));
        if self.template.uses("smells") {
            notes.set("prompt_asks_to_remove_smells", self.removes_smells);
        }
        Ok(answers.best.map(|text| task.rewritten(text)))
    }

    fn estimate(&self, sizes: Sizes) -> Estimates {
        // The four steps add prose to an answer that is as long as its suite.
        let own = Estimate {
            calls: 1,
            prompt_tokens: self.template.tokens() + sizes.suite + self.background.tokens(sizes),
            completion_tokens: sizes.suite * 5 / 4,
        };
        Estimates {
            own: Some(own),
            summary: self.background.estimate_summary(sizes),
        }
    }
}

impl Rewrite {
    fn new(context: Context, settings: &Settings, document: &Document) -> Result<Self> {
        let names = ["class", "context", "header", "body", "suite", "smells"];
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
        ensure!(
            settings.remove_smells.is_none() || template.uses("smells"),
            "{}: your prompt does not follow this setting\nhint: remove it, or add {{{{smells}}}} to the prompt",
            document.place("remove_smells")
        );
        let background = Background::new(
            context,
            settings.summary_prompt.as_deref(),
            settings.gates.clone(),
            document,
        )?;
        Ok(Self {
            background,
            template,
            gates: settings.gates.clone(),
            removes_smells: settings.remove_smells.unwrap_or(true),
        })
    }

    fn prompt(&self, subject: &Subject, header: &str, body: &str, context: &str) -> String {
        let suite = format!("{header}{body}");
        let body = body.trim_matches('\n');
        let smells = if self.removes_smells {
            SMELLS_CLAUSE
        } else {
            ""
        };
        self.template.fill(&[
            ("smells", smells),
            ("class", &subject.target.class),
            ("context", context),
            ("header", header),
            ("body", body),
            ("suite", &suite),
        ])
    }
}

fn split(suite: &str) -> Option<(String, String)> {
    let source = Source::parse_valid(suite).ok()?;
    Suite::of(&source)
        .split()
        .map(|(header, body)| (header.to_owned(), body.to_owned()))
}
