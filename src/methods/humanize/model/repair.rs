//! A model rewrites the suite freely, a piece at a time, and hears what it broke. Of its last
//! best answer, only the tests that it changed and that verify are taken; every other test gets its
//! rules version.

use anyhow::Result;
use serde_json::json;

use crate::{
    analysis::{suite::Examined, verify},
    base::{store::files, tokens},
    java::{Source, Suite, fence},
    methods::humanize::{
        Consultation, Context, Humanizer, Plan, generated,
        rollback::harvest::{self, Rewritten},
    },
    services::llm::Template,
};

pub const PROMPT: &str = include_str!("prompts/repair.txt");
pub const PLACEHOLDERS: [&str; 4] = ["class", "context", "suite", "feedback"];
pub const DEFAULT_ROUNDS: u64 = 3;
/// Past this, models start to leave tests out.
pub const LARGEST_PIECE: u64 = 2500;
const MOST_COMPLAINTS: usize = 20;
/// How often the tests that do not compile are taken out of an answer, to judge the rest.
const MOST_PRUNINGS: usize = 3;

pub struct Repair {
    pub template: Template,
    /// How many answers a piece may get.
    pub rounds: u64,
}

/// What came of one answer.
#[derive(Default)]
struct Judged {
    /// By the name of the original test.
    kept: Vec<(String, Rewritten)>,
    complaints: Vec<String>,
}

impl Repair {
    pub(in crate::methods::humanize) fn add_rewrites(
        &self,
        plans: &mut [Plan],
        humanizer: &Humanizer,
        context: &Context,
        consultation: &mut Consultation,
    ) -> Result<()> {
        let tests = &context.suite.tests;
        let own_names = crate::methods::humanize::render(context, plans).names;
        let mut taken = harvest::Taken::of(context.suite);
        let passing = humanizer.passing()?;
        let is_open = |&index: &usize| {
            generated::is_generated(tests[index], context.suite) && passing.contains(&index)
        };
        let room = (consultation.model.settings.room_for_code()).min(LARGEST_PIECE);
        for piece in pieces((0..tests.len()).filter(is_open), context.suite, room) {
            let text = without(context.suite, |index| !piece.contains(&index));
            let mut kept = self.rewrite(&text, humanizer, context, consultation)?.kept;
            kept.retain(|(_, test)| !test.is_echo);
            for (original, test) in taken.admit(kept) {
                if let Some(&index) = piece.iter().find(|&&index| tests[index].name() == original) {
                    plans[index].rewritten = Some(taken.named_truly(test, &own_names[index]));
                }
            }
        }
        Ok(())
    }

    fn rewrite(
        &self,
        piece: &str,
        humanizer: &Humanizer,
        context: &Context,
        consultation: &mut Consultation,
    ) -> Result<Judged> {
        let source = Source::parse_valid(piece)?;
        let suite = Suite::of(&source);
        let original = humanizer.examine(&suite)?;
        let mut best = Judged::default();
        let mut feedback = String::new();
        for round in 1..=self.rounds {
            let values = [
                ("class", context.class),
                ("context", &consultation.background),
                ("suite", piece.trim()),
                ("feedback", &feedback),
            ];
            let (call, answer) = consultation.ask("repair", &self.template.fill(&values), None)?;
            let code = answer.and_then(|text| fence::java_in(&text, Some(piece)));
            let judged = match &code {
                Ok(code) => judge(code, &original, humanizer, context)?,
                Err(failure) => Judged {
                    complaints: vec![failure.detail.clone()],
                    ..Judged::default()
                },
            };
            let about = json!([call, code.as_ref().ok().map(files::digest)]);
            let complaints = consultation.remember(about, || {
                Ok(judged
                    .complaints
                    .iter()
                    .take(MOST_COMPLAINTS)
                    .cloned()
                    .collect::<Vec<_>>())
            })?;
            if judged.kept.len() >= best.kept.len() {
                best = judged;
            }
            if complaints.is_empty() {
                break;
            }
            let quoted = code
                .map(|code| format!("\n```java\n{code}```\n"))
                .unwrap_or_default();
            let complaints: String = complaints
                .iter()
                .map(|complaint| format!("- {complaint}\n"))
                .collect();
            feedback = format!(
                "\nYour answer number {round} fell short.\n{quoted}\nMend these faults:\n{complaints}"
            );
        }
        Ok(best)
    }
}

/// Consecutive tests, as many as fit the room.
fn pieces(tests: impl Iterator<Item = usize>, suite: &Suite, room: u64) -> Vec<Vec<usize>> {
    let mut pieces = Vec::<Vec<usize>>::new();
    let mut used = 0;
    for index in tests {
        let size = tokens::count(suite.tests[index].node.text());
        used += size;
        match pieces.last_mut() {
            Some(piece) if used <= room => piece.push(index),
            _ => {
                pieces.push(vec![index]);
                used = size;
            }
        }
    }
    pieces
}

/// The suite's text without some of its tests.
pub fn without(suite: &Suite, is_left_out: impl Fn(usize) -> bool) -> String {
    let text = suite.source.text();
    let mut kept = String::new();
    let mut from = 0;
    for (_, test) in suite
        .tests
        .iter()
        .enumerate()
        .filter(|(index, _)| is_left_out(*index))
    {
        if let Some(before) = text.get(from..test.node.range().start) {
            kept += before.trim_end();
            from = test.node.range().end;
        }
    }
    kept + &text[from..]
}

fn judge(
    code: &str,
    original: &Examined,
    humanizer: &Humanizer,
    context: &Context,
) -> Result<Judged> {
    let mut judged = Judged::default();
    let mut text = code.to_owned();
    for pruning in 0..=MOST_PRUNINGS {
        let source = match Source::parse_valid(text) {
            Ok(source) => source,
            Err(why) => {
                return Ok(Judged {
                    complaints: vec![why.to_string()],
                    ..judged
                });
            }
        };
        let suite = Suite::of(&source);
        let candidate = humanizer.examine(&suite)?;
        let errors = &candidate.checked()?.compile_errors;
        if errors.is_empty() {
            let verification = verify::verify(original, Ok(&candidate))?;
            if verification.tests_preserved() == 0 {
                judged.complaints.extend(verification.reason.clone());
            }
            let has_run = verification.suite.is_some() || verification.reason.is_none();
            let compared = if has_run {
                &verification.tests[..]
            } else {
                &[]
            };
            for test in compared {
                judged.complaints.extend(
                    test.losses
                        .iter()
                        .take(3)
                        .map(|loss| format!("{}: {loss}", test.original)),
                );
                if verification
                    .unchecked
                    .iter()
                    .any(|it| it.test == test.original)
                {
                    continue;
                }
                let counterpart = suite.tests.iter().find(|one| {
                    Some(one.name()) == test.candidate.as_deref() && test.losses.is_empty()
                });
                judged.kept.extend(
                    counterpart
                        .map(|&one| (test.original.clone(), Rewritten::of(one, &suite, context))),
                );
            }
            break;
        }
        if pruning == 0 {
            judged
                .complaints
                .extend(errors.iter().map(ToString::to_string));
        }
        let is_broken = |index: usize| {
            let node = suite.tests[index].node;
            errors
                .iter()
                .any(|error| (node.line()..=node.last_line()).contains(&(error.line as usize)))
        };
        if !(0..suite.tests.len()).any(is_broken) {
            break;
        }
        text = without(&suite, is_broken);
    }
    Ok(judged)
}
