//! One cell from start to end: its original, its candidate, the checks, and the record of it all.

use anyhow::Result;

use super::{matrix::Cell, measures::Measured, parts::Parts, selection::Retry};
use crate::{
    approach::Task,
    java::{Source, Suite},
    jvm::{
        check::{Check, Checked, Counter, SuiteFiles},
        evosuite::EvoSuite,
        javac,
    },
    lab::{Lab, Step},
    record::{Accident, Call, Cause, EMBEDDING, Failure, Record, SUMMARY, Status, Verdict},
    store::Redo,
};

pub struct Done {
    pub record: Record,
    pub files: Option<SuiteFiles>,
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
        let mut done = Done { record: self.cell.blank.clone(), files: None };
        match self.steps(&mut done) {
            Ok(Ok(())) => (done.record.columns.status, done.record.columns.cause) = (Status::Ok, None),
            Ok(Err(failure)) => done.record.columns.fail(&failure),
            Err(error) => {
                let Accident(accident) = error.downcast()?;
                // Only the calls stay, since they were paid for.
                done = Done { record: Record { calls: done.record.calls, ..self.cell.blank.clone() }, files: None };
                done.record.columns.fail(&accident);
            }
        }
        Ok(done)
    }

    pub fn original(&self, record: &mut Record) -> Result<Option<Result<SuiteFiles, Failure>>> {
        let subject = &self.parts.subjects[&self.cell.subject];
        let generator = self.cell.generator.map(|index| &self.parts.generators[&index]);
        generator
            .map(|generator| generator.suite(self.lab, subject, self.cell.repeat, self.retry.original, record))
            .transpose()
    }

    fn steps(&self, done: &mut Done) -> Result<Result<(), Failure>> {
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

        let files = match self.candidate(original.as_ref(), record)? {
            Ok(files) => done.files.insert(files),
            Err(failure) => return Ok(Err(failure)),
        };
        let source = Source::parse_valid(&files.suite.text);
        record.columns.parses = Some(source.is_ok());
        let source = match source {
            Ok(source) => source,
            Err(why) => return Ok(Err(Failure::new(Cause::SyntaxError, why.to_string()))),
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
        let checked = self.check(&suite, files, record)?;
        Ok(note_checks(checked, record))
    }

    fn candidate(&self, original: Option<&SuiteFiles>, record: &mut Record) -> Result<Result<SuiteFiles, Failure>> {
        let subject = &self.parts.subjects[&self.cell.subject];
        let Some(approach) = self.cell.approach else {
            return Ok(Ok(original.expect("a cell has a generator or an approach").clone()));
        };
        if let Some(failure) = &subject.untestable {
            return Ok(Err(failure.clone()));
        }
        let task = Task {
            lab: self.lab,
            subject,
            repeat: self.cell.repeat,
            generator: self.cell.blank.columns.generator.as_deref().unwrap_or_default(),
            original,
            encoders: &self.parts.encoders,
            side: self.parts.side.as_ref(),
            model: self.cell.model.map(|index| &self.parts.models[&index]),
            redo: self.retry.candidate,
        };
        let outcome = self.parts.approaches[&approach].candidate(&task, record)?;
        note_calls(record);
        Ok(outcome)
    }

    fn check(&self, suite: &Suite, files: &SuiteFiles, record: &mut Record) -> Result<Checked> {
        let (jvm, store) = (&self.lab.jvm, self.lab.jvm.home.store());
        let check = Check {
            target: &self.parts.subjects[&self.cell.subject].target,
            suite,
            scaffolding: files.scaffolding.as_ref(),
            evosuite: self.cell.generator.map_or(&EvoSuite::V1_0_6, |index| &self.parts.generators[&index].evosuite),
        };
        let key = check.key(jvm);
        let run = || {
            let _slot = jvm.slots.take();
            self.lab.gate.admit(Step::Check)?;
            check.run(jvm)
        };
        record.steps.push(key.id().to_owned());
        record.columns.jdk = Some(jvm.version.clone());
        match self.retry.check {
            Redo::Never => store.value(&key, run),
            Redo::Always => {
                let mut checked = run()?;
                let earlier = store.get::<Checked>(&key);
                checked.flaky |= earlier.is_some_and(|earlier| {
                    earlier.flaky
                        || !earlier
                            .tests
                            .iter()
                            .map(|test| test.result)
                            .eq(checked.tests.iter().map(|test| test.result))
                });
                store.put(&key, &checked).map(|()| checked)
            }
        }
    }
}

/// Summaries and embeddings are shared between cells, so they are left out: these columns can be summed.
fn note_calls(Record { calls, attempts, columns, .. }: &mut Record) {
    let own = || calls.iter().filter(|call| ![SUMMARY, EMBEDDING].contains(&&*call.purpose));
    let is_chosen = |call: &&Call| attempts.iter().any(|attempt| attempt.chosen && attempt.call == call.id);
    if own().next().is_some() {
        columns.attempts = Some(own().count() as u64);
        columns.model_version = own().find(is_chosen).and_then(|call| call.model_version.clone());
        columns.prompt_tokens = own().map(|call| call.prompt_tokens).sum();
        columns.completion_tokens = own().map(|call| call.completion_tokens).sum();
        columns.cost = own().map(|call| call.cost).sum();
        columns.approach_seconds = Some(own().map(|call| call.seconds).sum());
    }
}

fn note_checks(checked: Checked, record: &mut Record) -> Result<(), Failure> {
    let columns = &mut record.columns;
    let errors =
        |category: &str| Some(checked.compile_errors.iter().filter(|error| error.category == category).count() as u64);
    columns.compiles = Some(checked.compile_errors.is_empty());
    columns.errors_cannot_find_symbol = errors(javac::CANNOT_FIND_SYMBOL);
    columns.errors_incompatible_types = errors(javac::INCOMPATIBLE_TYPES);
    columns.errors_package_does_not_exist = errors(javac::PACKAGE_DOES_NOT_EXIST);
    columns.errors_other = errors(javac::OTHER);
    columns.check_seconds = Some(checked.seconds);
    record.compile_errors = checked.compile_errors;
    if let Some(first) = record.compile_errors.first() {
        return Err(Failure::new(Cause::CompileError, first.to_string()));
    }

    let count =
        |verdicts: &[Verdict]| Some(checked.tests.iter().filter(|test| verdicts.contains(&test.result)).count() as u64);
    columns.tests_passed = count(&[Verdict::Passed]);
    columns.tests_failed = count(&[Verdict::Failed, Verdict::TimedOut, Verdict::Crashed, Verdict::Flaky]);
    columns.tests_skipped = count(&[Verdict::Skipped]);
    columns.tests_not_run = count(&[Verdict::NotRun]);
    columns.flaky = Some(checked.flaky);
    columns.confinement = checked.confinement;
    if let Some(coverage) = checked.coverage {
        let three = |counter: Counter| (counter.share(), Some(counter.covered), Some(counter.total));
        (columns.instruction_coverage, columns.instructions_covered, columns.instructions_total) =
            three(coverage.instructions);
        (columns.line_coverage, columns.lines_covered, columns.lines_total) = three(coverage.lines);
        (columns.branch_coverage, columns.branches_covered, columns.branches_total) = three(coverage.branches);
        (columns.method_coverage, columns.methods_covered, columns.methods_total) = three(coverage.methods);
    }
    record.test_results = checked.tests;
    let mut bad = record.test_results.iter().filter(|test| !matches!(test.result, Verdict::Passed | Verdict::Skipped));
    match (checked.suite_error, bad.next()) {
        (Some(error), _) => Err(Failure::new(Cause::TestsFailed, error)),
        (None, Some(test)) => {
            let (count, message) = (1 + bad.count(), test.message.as_deref().unwrap_or_default());
            Err(Failure::new(
                Cause::TestsFailed,
                format!("{count} did not pass; first {} ({}) {message}", test.test, test.result),
            ))
        }
        (None, None) if columns.tests_passed == Some(0) => {
            Err(Failure::new(Cause::NoTests, "the suite has no test that runs"))
        }
        (None, None) => Ok(()),
    }
}
