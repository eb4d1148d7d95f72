//! One cell from start to end: its original, its candidate, the checks, and the record of it all.

use anyhow::Result;

use super::{
    detection::note_detection,
    matrix::Cell,
    measures::Measured,
    outcomes::{note_checks, note_mutants, note_verification},
    parts::Parts,
    selection::Retry,
    settings::Measure,
};
use crate::{
    analysis::{
        inputs::Mined,
        mutation::Matrix,
        verify::{self, Examined},
    },
    base::store::Redo,
    java::{Source, Suite},
    methods::approach::Task,
    report::{
        Table,
        record::{Accident, Call, Cause, EMBEDDING, Failure, INPUTS, Record, SUMMARY, Status},
    },
    services::{
        jvm::{
            check::{Check, SuiteFiles},
            evosuite::EvoSuite,
        },
        lab::Lab,
    },
};

pub struct Done {
    pub record: Record,
    pub files: Option<SuiteFiles>,
    pub matrix: Option<Table>,
}

pub struct CellRun<'a> {
    pub lab: &'a Lab,
    pub parts: &'a Parts,
    pub cell: &'a Cell,
    pub retry: Retry,
}

impl CellRun<'_> {
    /// An accident gives a pending record. An error is a closed gate's [`Step`], or stops the run.
    pub fn run(&self) -> Result<Done> {
        let mut done = Done { record: self.cell.blank.clone(), files: None, matrix: None };
        match self.steps(&mut done) {
            Ok(Ok(())) => (done.record.columns.status, done.record.columns.cause) = (Status::Ok, None),
            Ok(Err(failure)) => done.record.columns.fail(&failure),
            Err(error) => {
                let Accident(accident) = error.downcast()?;
                // Only the calls stay, since they were paid for.
                done = Done {
                    record: Record { calls: done.record.calls, ..self.cell.blank.clone() },
                    files: None,
                    matrix: None,
                };
                done.record.columns.fail(&accident);
            }
        }
        Ok(done)
    }

    pub fn original(&self, record: &mut Record) -> Result<Option<Result<SuiteFiles, Failure>>> {
        let Some(generator) = self.cell.generator.map(|index| &self.parts.generators[&index]) else { return Ok(None) };
        let contexts =
            self.contexts(generator.needs_contexts(), record)?.map(|mined| (mined, self.parts.inputs.identity()));
        let subject = &self.parts.subjects[&self.cell.subject];
        generator.suite(self.lab, subject, self.cell.repeat, contexts, self.retry.original, record).map(Some)
    }

    /// Those of the subject's parameters, if they are wanted and its source is at hand.
    fn contexts(&self, is_wanted: bool, record: &mut Record) -> Result<Option<Vec<Mined>>> {
        let subject = || &self.parts.subjects[&self.cell.subject];
        if is_wanted { self.parts.inputs.mine(subject(), self.parts, self.lab, record) } else { Ok(None) }
    }

    fn steps(&self, done: &mut Done) -> Result<Result<(), Failure>> {
        if let Some(failure) = self.parts.unavailable.get(&self.cell.subject) {
            return Ok(Err(failure.clone()));
        }
        let record = &mut done.record;
        let original = match self.original(record)?.transpose() {
            Ok(original) => original,
            Err(failure) if self.cell.approach.is_none() => return Ok(Err(failure)),
            Err(failure) => {
                return Ok(Err(Failure::new(Cause::NoOriginal, format!("{}: {}", failure.cause, failure.detail))));
            }
        };
        let original_source = original.as_ref().and_then(|files| Source::parse_valid(&files.suite.text).ok());
        let original_suite = original_source.as_ref().map(Suite::of);
        record.columns.original_tests = original_suite.as_ref().map(|suite| suite.tests.len() as u64);
        record.columns.original_assertions = original_suite.as_ref().map(|suite| suite.assertion_count() as u64);

        let to_preserve = original_suite.as_ref().zip(original.as_ref());
        let to_preserve = to_preserve.filter(|_| self.cell.approach.is_some() && self.parts.measures.verifies);
        let to_preserve = to_preserve.map(|(suite, files)| self.examine(suite, files)).transpose()?;
        let verify = |candidate: Result<&Examined, &str>, record: &mut Record| match &to_preserve {
            Some(original) => verify::verify(original, candidate).map(|found| note_verification(&found, record)),
            None => Ok(()),
        };

        let files = match self.candidate(original.as_ref(), record)? {
            Ok(files) => done.files.insert(files),
            Err(failure) => return verify(Err(&failure.detail), record).map(|()| Err(failure)),
        };
        let source =
            Source::parse_valid(&files.suite.text).map_err(|why| Failure::new(Cause::SyntaxError, why.to_string()));
        record.columns.parses = Some(source.is_ok());
        let source = match source {
            Ok(source) => source,
            Err(failure) => return verify(Err(&failure.detail), record).map(|()| Err(failure)),
        };
        let suite = Suite::of(&source);
        record.columns.tests = Some(suite.tests.len() as u64);
        record.columns.assertions = Some(suite.assertion_count() as u64);
        record.columns.header_kept = original_suite
            .as_ref()
            .filter(|_| self.cell.approach.is_some())
            .map(|original| suite.has_header_of(original));
        let measured = Measured {
            subject: (self.cell.subject, &self.parts.subjects[&self.cell.subject]),
            suite: &suite,
            original: original_source.as_ref().filter(|_| self.cell.approach.is_some()).map(Source::text),
        };
        self.parts.measures.add_to(record, &measured, &self.parts.encoders, self.lab)?;
        if let Some(mined) = self.contexts(self.parts.measures.wants(Measure::Inputs), record)? {
            self.parts.inputs.measure(&suite, measured.subject.1, &mined, self.parts, self.lab, record)?;
        }

        let examined = self.examine(&suite, files)?;
        record.steps.push(examined.check.key(examined.jvm).id().to_owned());
        record.columns.jdk = Some(examined.jvm.version.clone());
        let checked = if self.retry.check == Redo::Always { examined.check_again()? } else { examined.checked()? };
        let outcome = note_checks(checked.clone(), record);
        if self.parts.measures.wants(Measure::Mutation) && checked.coverage.is_some() {
            let matrix = examined.matrix()?;
            note_mutants(matrix, &examined.check, record);
            done.matrix =
                Some(Table::with_rows(Matrix::PAIR_COLUMNS, matrix.pairs(|test| examined.check.short_name(test))));
        }
        if let Some(other) = &measured.subject.1.other_revision {
            note_detection(&examined, other.as_ref(), record)?;
        }
        verify(Ok(&examined), record).map(|()| outcome)
    }

    fn candidate(&self, original: Option<&SuiteFiles>, record: &mut Record) -> Result<Result<SuiteFiles, Failure>> {
        let subject = &self.parts.subjects[&self.cell.subject];
        let Some(approach) = self.cell.approach else {
            return Ok(Ok(original.expect("a cell has a generator or an approach").clone()));
        };
        if let Some(failure) = &subject.untestable {
            return Ok(Err(failure.clone()));
        } else if subject.source.is_none() && self.parts.readers_of_source.contains(&approach) {
            return Ok(Err(Failure::new(
                Cause::NoSubject,
                "the class's source was not found, and this approach reads it",
            )));
        }
        let mined = self.contexts(self.parts.approaches[&approach].needs_contexts(), record)?.unwrap_or_default();
        let task = Task {
            mined: &mined,
            lab: self.lab,
            subject,
            repeat: self.cell.repeat,
            generator: self.cell.blank.columns.generator.as_deref().unwrap_or_default(),
            original,
            evosuite: self.evosuite(),
            encoders: &self.parts.encoders,
            side: self.parts.side.as_ref(),
            model: self.cell.model.map(|index| &self.parts.models[&index]),
            comment_removal: self.parts.measures.comment_removal,
            redo: self.retry.candidate,
        };
        let outcome = self.parts.approaches[&approach].candidate(&task, record)?;
        note_calls(record);
        Ok(outcome)
    }

    fn evosuite(&self) -> &EvoSuite {
        self.cell.generator.map_or(&EvoSuite::V1_0_6, |index| &self.parts.generators[&index].evosuite)
    }

    fn examine<'s>(&'s self, suite: &'s Suite<'s>, files: &'s SuiteFiles) -> Result<Examined<'s>> {
        let (target, scaffolding) = (&self.parts.subjects[&self.cell.subject].target, files.scaffolding.as_ref());
        Examined::new(&self.lab.jvm, &self.lab.gate, Check { target, suite, scaffolding, evosuite: self.evosuite() })
    }
}

/// Summaries, embeddings and contexts are shared between cells, so they are left out: these columns can be summed.
fn note_calls(Record { calls, attempts, columns, .. }: &mut Record) {
    let own = || calls.iter().filter(|call| ![SUMMARY, EMBEDDING, INPUTS].contains(&&*call.purpose));
    let is_chosen = |call: &&Call| attempts.iter().any(|attempt| attempt.chosen && attempt.call == call.id);
    if own().next().is_some() {
        columns.attempts = Some(own().count() as u64);
        columns.model_version = own().find(is_chosen).or(own().next()).and_then(|call| call.model_version.clone());
        columns.prompt_tokens = own().map(|call| call.prompt_tokens).sum();
        columns.completion_tokens = own().map(|call| call.completion_tokens).sum();
        columns.cost = own().map(|call| call.cost).sum();
        columns.approach_seconds = Some(own().map(|call| call.seconds).sum());
    }
}
