//! What a model is asked: a parameter's context, and whether a string fits one.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::{Context, Contexts, Kind, MISC, Parameter};
use crate::{
    base::{
        failure::{Cause, Failure},
        store::Redo,
        tokens,
    },
    services::{
        llm::{Model, Question, Template},
        session::{INPUTS, Receipts, Session, Step},
    },
};

/// The paper's allowance for the answer.
const ANSWER_TOKENS: u64 = 20;
/// One for each category, and one with no context: the kind, a method, its parameter, and the
/// answer.
const SHOTS: [(Kind, &str, &str, &str); 10] = [
    (
        Kind::String,
        "void notify(String recipient) { mailer.send(new InternetAddress(recipient)); }",
        "recipient",
        "EMAIL",
    ),
    (
        Kind::String,
        "void setLabel(String label) { this.label = label; }",
        "label",
        MISC,
    ),
    (
        Kind::String,
        "/** @param who the author of the book */\nvoid sign(String who) { signatures.add(who); }",
        "who",
        "PERSON",
    ),
    (
        Kind::String,
        "Forecast weatherIn(String town) { return stations.nearest(town).forecast(); }",
        "town",
        "CITY",
    ),
    (
        Kind::String,
        "void book(String day) { calendar.reserve(LocalDate.parse(day)); }",
        "day",
        "DATE",
    ),
    (
        Kind::String,
        "void discount(String share) { rate = parse(share.replace(\"%\", \"\")); }",
        "share",
        "PERCENT",
    ),
    (
        Kind::String,
        "void charge(String due) { total = total.plus(Money.parse(due)); }",
        "due",
        "MONEY",
    ),
    (
        Kind::Number,
        "boolean allows(int wanted) { return (rights & wanted) != 0; }",
        "wanted",
        "BINARY",
    ),
    (
        Kind::Number,
        "Item at(int index) { return items.get(index); }",
        "index",
        MISC,
    ),
    (
        Kind::Number,
        "Order find(long orderId) { return orders.get(orderId); }",
        "orderId",
        "LONGNUMBER",
    ),
];

pub struct Asker<'a> {
    pub session: &'a Session,
    pub model: &'a Model,
    pub votes: u64,
    /// For a prompt and its answer, in tokens.
    pub budget: u64,
}

impl Asker<'_> {
    /// The most frequent answer; of equals, the earliest.
    pub(super) fn context_of<'c>(
        &self,
        parameter: &Parameter,
        contexts: &'c Contexts,
        receipts: &mut Receipts,
    ) -> Result<Result<Option<&'c Arc<Context>>, Failure>> {
        let names: Vec<_> = contexts
            .of_kind(parameter.kind)
            .map(|context| context.name.as_str())
            .chain([MISC])
            .collect();
        let Some(prompt) = mining_prompt(parameter, contexts, self.budget) else {
            return Ok(Err(Failure::new(
                Cause::PromptTooLong,
                format!("the contexts alone take over {} tokens", self.budget),
            )));
        };
        let answers = (1..=self.votes)
            .map(|vote| self.choose(&prompt, &names, vote, receipts))
            .collect::<Result<Vec<_>>>()?;
        let votes = |answer: &&Result<&str, Failure>| {
            answers
                .iter()
                .filter(|other| other.is_ok() && other == answer)
                .count()
        };
        let winner = answers
            .iter()
            .rev()
            .max_by_key(votes)
            .expect("there is at least one vote");
        Ok(winner.clone().map(|name| contexts.named(name)))
    }

    pub(super) fn accepts(
        &self,
        context: &Context,
        input: &str,
        receipts: &mut Receipts,
    ) -> Result<Result<bool, Failure>> {
        let kind = format!("{}, {}", context.name, context.description);
        let prompt = Template::built_in(include_str!("prompts/judge.txt"))
            .fill(&[("context", &kind), ("input", &json!(input).to_string())]);
        Ok(self
            .choose(&prompt, &["yes", "no"], 1, receipts)?
            .map(|answer| answer == "yes"))
    }

    fn choose<'o>(
        &self,
        prompt: &str,
        options: &[&'o str],
        attempt: u64,
        receipts: &mut Receipts,
    ) -> Result<Result<&'o str, Failure>> {
        let answer = json!({"answer": {"type": "string", "enum": options}});
        let schema = json!({"type": "object", "properties": answer, "required": ["answer"], "additionalProperties": false});
        // The prompt says all, so equal prompts share their answer.
        let question = Question {
            subject: &json!(null),
            purpose: INPUTS,
            step: Step::Ask,
            repeat: 1,
            attempt,
            prompt,
            schema: Some(&schema),
        };
        let (_, answer) = self
            .model
            .ask_for(receipts, self.session, &question, Redo::Never)?;
        Ok(answer.usable_text().and_then(|text| {
            let is_said = |option: &&str| {
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word.eq_ignore_ascii_case(option))
            };
            match options.iter().copied().filter(is_said).collect::<Vec<_>>()[..] {
                [only] => Ok(only),
                _ => Err(Failure::new(
                    Cause::NoCode,
                    format!("the answer names no one choice: {text}"),
                )),
            }
        }))
    }
}

/// The question comes first in the budget, cut if it must be, and then as many shots as fit.
fn mining_prompt(parameter: &Parameter, contexts: &Contexts, budget: u64) -> Option<String> {
    let line = |context: &Arc<Context>| {
        format!(
            "{}: {}, such as {}",
            context.name, context.description, context.seeds.0[0]
        )
    };
    let listed = contexts
        .of_kind(parameter.kind)
        .map(line)
        .collect::<Vec<_>>()
        .join("\n");
    let hint = match &parameter.operators[..] {
        operators @ [_, ..] if parameter.kind == Kind::Number => {
            format!(" It is an operand of: {}", operators.join(" "))
        }
        _ => String::new(),
    };
    let asking = |code: &str, name: &str| {
        format!("\n```java\n{code}\n```\nWhich kind is the parameter `{name}`?")
    };
    let fill = |shots: &str, code: &str| {
        let values = [
            ("contexts", &*listed),
            ("shots", shots),
            ("question", &(asking(code, &parameter.name) + &hint)),
        ];
        Some(Template::built_in(include_str!("prompts/mine.txt")).fill(&values))
            .filter(|prompt| tokens::count(prompt) + ANSWER_TOKENS <= budget)
    };
    let shorter = |code: &&str| (!code.is_empty()).then(|| code.len() * 3 / 4);
    let mut cuts = std::iter::successors(Some(parameter.code.as_str()), |code| {
        Some(&code[..code.floor_char_boundary(shorter(code)?)])
    });
    let code = cuts.find(|code| !code.is_empty() && fill("", code).is_some())?;
    let mut shots = String::new();
    for (_, method, name, answer) in SHOTS.iter().filter(|(kind, ..)| *kind == parameter.kind) {
        let more = format!(
            "{shots}{}\n{{\"answer\": \"{answer}\"}}\n",
            asking(method, name)
        );
        shots = if fill(&more, code).is_some() {
            more
        } else {
            shots
        };
    }
    fill(&shots, code)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    #[test]
    fn shots_give_way_to_the_budget_and_the_question_does_not() {
        let contexts = Contexts::load(None).unwrap();
        let parameter = &Parameter::all_in(
            &Source::parse("class A { int or(int a, int b) { return a | b; } }").unwrap(),
        )[0];
        let full = mining_prompt(parameter, &contexts, 4096).unwrap();
        let tight = mining_prompt(parameter, &contexts, tokens::count(&full)).unwrap();
        assert_eq!(
            [&full, &tight].map(|prompt| prompt.matches("\"answer\"").count()),
            [3, 2]
        );
        assert!(
            tight.trim_end().ends_with("`a`? It is an operand of: |")
                && mining_prompt(parameter, &contexts, 50).is_none()
        );
    }
}
