//! TestHumanizer's gates (section 3.1): ask again while an answer scores too low, and keep the
//! best.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Notes, Task, task::source_of};
use crate::{
    analysis::metrics::similarity::{CommentRemoval, Comments, Similarity},
    base::{
        failure::{Cause, Failure},
        row::row,
        store::{Key, Redo, files},
        yaml::Label,
    },
    services::{llm::Question, session::Step},
};

const MOST_ATTEMPTS: u64 = 20;

/// A gate is on when it has a threshold.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gates {
    pub side: Option<f64>,
    summaries: Option<u64>,
    cosine: Option<f64>,
    pub encoder: Option<Label>,
    ctses: Option<f64>,
    retries: Option<u64>,
}

row! {
    /// One answer as a cell's gates saw it.
    pub struct Attempt {
        call: String,
        purpose: String,
        attempt: u64,
        chosen: bool,
        cause: Option<Cause>,
        side: Option<f64>,
        cosine: Option<f64>,
        ctses: Option<f64>,
    }
}

/// What an attempt's scores amount to. A greater rank is a better attempt.
pub struct Judged {
    passes: bool,
    rank: (u8, f64),
}

/// Asks a question up to `most` times.
pub struct Attempts<'a> {
    pub task: &'a Task<'a>,
    pub question: Question<'a>,
    pub most: u64,
    pub redo: Redo,
    /// Finds the wanted part of an answer.
    pub read: &'a dyn Fn(&str) -> Result<String, Failure>,
}

pub struct Answers {
    pub first: Result<String, Failure>,
    /// The first answer that passes, or else the best; of equals, the earliest.
    pub best: Result<String, Failure>,
}

impl Gates {
    pub fn validate(&self) -> Result<()> {
        let thresholds = [self.side, self.cosine, self.ctses];
        ensure!(
            thresholds
                .into_iter()
                .flatten()
                .all(|threshold| (-1.0..=1.0).contains(&threshold)),
            "a threshold is out of range\nhint: write 0.5, not 50"
        );
        ensure!(
            self.cosine.is_some() == self.encoder.is_some(),
            "`cosine` and `encoder` go together\nhint: write `cosine: 0.8, encoder: NAME`, with a name from `encoders`"
        );
        ensure!(
            self.summaries
                .is_none_or(|count| (1..=MOST_ATTEMPTS).contains(&count))
                && self.retries.is_none_or(|count| count < MOST_ATTEMPTS),
            "`summaries` or `retries` is out of range\nhint: allow 1 to {MOST_ATTEMPTS} attempts"
        );
        Ok(())
    }

    pub fn most_summaries(&self) -> u64 {
        if self.side.is_some() {
            self.summaries.unwrap_or(3)
        } else {
            1
        }
    }

    pub fn most_rewrites(&self) -> u64 {
        if self.cosine.is_some() || self.ctses.is_some() {
            1 + self.retries.unwrap_or(3)
        } else {
            1
        }
    }

    /// SIDE is scored wherever the experiment has it, as a measure, even with this gate off.
    pub fn judge_summary(
        &self,
        task: &Task,
        summary: &str,
        attempt: &mut Attempt,
        notes: &mut Notes,
    ) -> Result<Judged> {
        if let Some(side) = task.side {
            attempt.side = side.cosine(
                task.session,
                source_of(task.subject),
                summary,
                &mut notes.receipts,
            )?;
        }
        Ok(Judged {
            passes: meets(attempt.side, self.side),
            rank: (0, attempt.side.unwrap_or(0.0)),
        })
    }

    /// Cosine comes first, as in the paper: among answers that miss it the closest is best, and
    /// among those that meet it the one with the highest CTSES.
    pub fn judge_rewrite(
        &self,
        task: &Task,
        code: &str,
        attempt: &mut Attempt,
        notes: &mut Notes,
    ) -> Result<Judged> {
        let original = &task.original().suite.text;
        if let Some(encoder) = task.encoders.iter().find(|encoder| {
            self.encoder
                .as_ref()
                .is_some_and(|label| label.0 == encoder.label)
        }) {
            attempt.cosine = encoder.suite_cosine(
                task.session,
                [original, code],
                task.comment_removal,
                &mut notes.receipts,
            )?;
        }
        if self.ctses.is_some() {
            attempt.ctses = recorded_ctses(task, original, code)?;
        }
        Ok(if meets(attempt.cosine, self.cosine) {
            Judged {
                passes: meets(attempt.ctses, self.ctses),
                rank: (1, attempt.ctses.unwrap_or(0.0)),
            }
        } else {
            Judged {
                passes: false,
                rank: (0, attempt.cosine.unwrap_or(0.0)),
            }
        })
    }
}

/// A score that could not be had is no reason to pay for another answer.
fn meets(score: Option<f64>, threshold: Option<f64>) -> bool {
    score
        .zip(threshold)
        .is_none_or(|(score, threshold)| score >= threshold)
}

/// Recorded, because it decides which request comes next: a corrected metric must not orphan a
/// recording.
fn recorded_ctses(task: &Task, original: &str, code: &str) -> Result<Option<f64>> {
    let mut fields = json!({"metric": "ctses_avg", "original": files::digest(original), "candidate": files::digest(code)});
    let as_published = Key::new("scores", fields.clone());
    let differs =
        |file: &&str| task.comment_removal.apply(file) != CommentRemoval::AsPublished.apply(file);
    if [original, code].iter().any(differs) {
        fields["comment_removal"] = json!(task.comment_removal);
    }
    let key = task
        .session
        .recording
        .key_to_replay(Key::new("scores", fields), || as_published);
    let score = || Similarity::of_texts(original, code, Comments::Removed(task.comment_removal));
    let recorded = task.session.recording.obtain(&key, Redo::Never, || {
        task.session
            .gate
            .admit(Step::Score)
            .map(|()| score().ok().map(|score| score.ctses_avg()))
    });
    Ok(recorded?.value)
}

impl Attempts<'_> {
    /// Every attempt goes into the notes.
    pub fn ask(
        mut self,
        notes: &mut Notes,
        judge: impl Fn(&str, &mut Attempt, &mut Notes) -> Result<Judged>,
    ) -> Result<Answers> {
        let mut tried = Vec::new();
        for number in 1..=self.most {
            self.question.attempt = number;
            let (call, answer) = self.task.ask(&self.question, self.redo, notes)?;
            let text = answer.usable_text().and_then(self.read);
            let cause = text.as_ref().err().map(|failure| failure.cause);
            let mut attempt = Attempt {
                call,
                purpose: self.question.purpose.into(),
                attempt: number,
                cause,
                ..Attempt::default()
            };
            let judged = text
                .as_ref()
                .ok()
                .map(|text| judge(text, &mut attempt, notes))
                .transpose()?;
            // The same prompt would be turned away again.
            let is_hopeless = matches!(
                cause,
                Some(Cause::InvalidPrompt | Cause::PromptTooLong | Cause::PromptCut)
            );
            let is_last = is_hopeless || judged.as_ref().is_some_and(|judged| judged.passes);
            tried.push((
                judged.map(|judged| (judged.passes, judged.rank)),
                notes.attempts.len(),
                text,
            ));
            notes.attempts.push(attempt);
            if is_last {
                break;
            }
        }
        let first = tried[0].2.clone();
        let (_, index, best) = tried
            .into_iter()
            .reduce(|best, next| if next.0 > best.0 { next } else { best })
            .expect("there is at least one attempt");
        notes.attempts[index].chosen = true;
        Ok(Answers { first, best })
    }
}
