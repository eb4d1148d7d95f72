//! A model supplies wording, and never code. What contradicts the test is refused, and the rules'
//! wording stands.

mod judge;

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use self::judge::Judge;
use crate::{
    base::yaml::keywords,
    java::{Node, Variable},
    methods::humanize::{
        Consultation, Context, Plan, draft::Draft, generated, naming::focus::evident_focus,
        print::Line,
    },
    services::llm::Template,
};

pub const PROMPT: &str = include_str!("prompts/guided.txt");
pub const PLACEHOLDERS: [&str; 3] = ["context", "test", "facts"];
/// A small model loses track of more, and of longer tests.
const MOST_VARIABLES: usize = 6;
const MOST_STEPS: usize = 30;
const LONGEST_LINE: usize = 200;

keywords! {
    pub enum Topic {
        Situation,
        Variables,
        Intent,
    }
}

/// What the model said and the facts allow. Each part is safe to put in Java source.
#[derive(Clone, Default)]
pub struct Wording {
    /// In lower camel case.
    pub situation: Option<String>,
    pub variables: HashMap<String, String>,
    pub intent: Option<String>,
}

pub struct Guide {
    pub template: Template,
    pub topics: Vec<Topic>,
}

/// How many parts of answers there were, and how many were refused.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Refusals {
    pub refused: u64,
    pub asked: u64,
}

impl Guide {
    pub(in crate::methods::humanize) fn add_wording(
        &self,
        plans: &mut [Plan],
        context: &Context,
        consultation: &mut Consultation,
    ) -> Result<Refusals> {
        let mut refusals = Refusals::default();
        let blank = Plan::default();
        for (index, &test) in context.suite.tests.iter().enumerate() {
            if generated::is_generated(test, context.suite) {
                let draft = Draft::new(index, test, &blank, context);
                plans[index].wording = self.word(&draft, context, consultation, &mut refusals)?;
            }
        }
        Ok(refusals)
    }

    fn word<'a>(
        &self,
        draft: &Draft<'a>,
        context: &Context<'a>,
        consultation: &mut Consultation,
        refusals: &mut Refusals,
    ) -> Result<Wording> {
        let wants = |topic| self.topics.is_empty() || self.topics.contains(&topic);
        let mut variables =
            generated::numbered_variables(&draft.locals, draft.method, context.suite);
        variables.retain(|variable| {
            wants(Topic::Variables) && draft.uses(variable.name()).next().is_some()
        });
        variables.drain(..variables.len().saturating_sub(MOST_VARIABLES));
        let text = |pattern: &str| json!({"type": "string", "pattern": pattern});
        let mut fields = Map::new();
        let asks_situation = wants(Topic::Situation) && generated::is_numbered(draft.method.name());
        fields.extend(asks_situation.then(|| {
            (
                "situation".to_owned(),
                text("^(with|when|after)( [a-zA-Z]{1,16}){1,5}$"),
            )
        }));
        let names = variables
            .iter()
            .map(|variable| (variable.name().to_owned(), text("^[a-z][a-zA-Z]{1,23}$")))
            .collect();
        fields.extend((!variables.is_empty()).then(|| ("variables".to_owned(), object(names))));
        fields.extend(
            (wants(Topic::Intent) && draft.method.javadoc().is_none()).then(|| {
                (
                    "intent".to_owned(),
                    text("^[A-Z][a-zA-Z0-9 ,'()-]{9,120}[.]$"),
                )
            }),
        );
        if fields.is_empty() {
            return Ok(Wording::default());
        }
        let asked = (fields.len() - usize::from(!variables.is_empty()) + variables.len()) as u64;
        let test = shown(draft);
        let shown_call = evident_focus(&draft.steps, &draft.locals, context);
        let facts = facts(shown_call, draft, context);
        let prompt = self.template.fill(&[
            ("context", &consultation.background),
            ("test", &test),
            ("facts", &facts),
        ]);
        let (_, answer) = consultation.ask("guided", &prompt, Some(&object(fields.clone())))?;
        let answer = answer.ok().and_then(|text| {
            serde_json::from_str::<Json>(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
        });
        let answer = answer.unwrap_or_default();

        let judge = Judge::new(draft, context);
        let part = |name: &str| {
            if fields.contains_key(name) {
                answer[name].as_str().map(str::trim)
            } else {
                None
            }
        };
        let name_of = |&variable: &Variable<'a>| {
            let name = answer["variables"][variable.name()]
                .as_str()
                .filter(|name| judge.allows_name(name, variable))?;
            Some((variable.name().to_owned(), name.to_owned()))
        };
        let is_of_the_named_call = shown_call == draft.focus;
        let situation = part("situation").and_then(|text| judge.situation(text));
        let wording = Wording {
            situation: if is_of_the_named_call {
                situation
            } else {
                None
            },
            variables: variables.iter().filter_map(name_of).collect(),
            intent: part("intent")
                .filter(|text| judge.allows_intent(text))
                .map(String::from),
        };
        refusals.asked += asked;
        refusals.refused += asked
            - (wording.situation.iter().chain(&wording.intent).count() + wording.variables.len())
                as u64;
        Ok(wording)
    }
}

/// As strict schemas want it: every key required, and no others.
fn object(fields: Map<String, Json>) -> Json {
    json!({"type": "object", "required": fields.keys().collect::<Vec<_>>(), "properties": fields, "additionalProperties": false})
}

/// The statements as the generator wrote them, so that a better rule orphans no recorded answer.
fn shown(draft: &Draft) -> String {
    let steps = draft
        .steps
        .iter()
        .filter(|step| step.node.kind() != "if_statement");
    let statements = steps.map(|step| {
        step.expectation
            .as_ref()
            .map_or(step.node, |expectation| expectation.statement)
    });
    let lines: Vec<String> = statements
        .map(|node| {
            Line::of(None, node)
                .text()
                .chars()
                .take(LONGEST_LINE)
                .collect()
        })
        .collect();
    lines[lines.len().saturating_sub(MOST_STEPS)..].join("\n")
}

fn facts<'a>(focus: Option<Node<'a>>, draft: &Draft<'a>, context: &Context<'a>) -> String {
    let call = focus.map(|focus| {
        let names = context
            .scope
            .callee(focus, &draft.locals)
            .map(|callee| callee.parameter_names)
            .unwrap_or_default();
        format!(
            "Under test: {}({}). ",
            focus
                .field("type")
                .map_or(focus.name(), |class| class.text()),
            names.join(", ")
        )
    });
    let thrown = draft
        .steps
        .iter()
        .rev()
        .find_map(|step| Some(step.expectation.as_ref()?.exception.text()));
    call.unwrap_or_default()
        + &thrown.map_or("Nothing is thrown.".into(), |class| {
            format!("It throws {class}.")
        })
}
