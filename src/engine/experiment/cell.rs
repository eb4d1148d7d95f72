//! One cell from start to end: its original, its candidate, and their checks and measures.

use anyhow::Result;

use super::{
    detection,
    findings::{Findings, Mutants, Reached},
    matrix::Cell,
    measures::Measured,
    parsed::Parsed,
    parts::Parts,
    selection::Retry,
};
use crate::{
    analysis::{inputs::Mined, measures::Measure, mutation::Matrix, suite::Examined, verify},
    base::{
        failure::{Accident, Cause, Failure},
        store::Redo,
    },
    java::{Source, Suite},
    methods::{
        approach::{self, Notes, Task},
        command::Input,
        generator::Original,
    },
    report::{Table, record::Record},
    services::{
        jvm::{
            check::{Check, SuiteFiles},
            generators::evosuite::EvoSuite,
        },
        session::{Receipts, Session},
    },
    subjects::{SourceNeed, Subject},
};

pub struct CellRun<'a> {
    pub session: &'a Session,
    pub parts: &'a Parts,
    pub cell: &'a Cell,
    pub retry: Retry,
}

pub struct Done {
    pub record: Record,
    pub artefacts: Artefacts,
}

/// What is written to the cell's own folder.
#[derive(Default)]
pub struct Artefacts {
    pub files: Option<SuiteFiles>,
    pub matrix: Option<Table>,
}

impl CellRun<'_> {
    /// An accident gives a pending record. An error is a closed gate's `Step`, or stops the run.
    pub fn run(&self) -> Result<Done> {
        let mut findings = Findings::default();
        let mut artefacts = Artefacts::default();
        match self.stages(&mut findings, &mut artefacts) {
            Ok(failure) => {
                let mut record = findings.into_record(&self.cell.blank, failure.as_ref());
                if !self.parts.measures.quotes_suites {
                    record.remove_quotations();
                }
                Ok(Done { record, artefacts })
            }
            Err(error) => {
                let Accident(accident) = error.downcast()?;
                let record = findings.into_pending_record(&self.cell.blank, &accident);
                Ok(Done {
                    record,
                    artefacts: Artefacts::default(),
                })
            }
        }
    }

    /// `None` for an approach that starts from no suite.
    pub fn original(&self, receipts: &mut Receipts) -> Result<Option<Original>> {
        let Some(index) = self.cell.generator else {
            return Ok(None);
        };
        let generator = &self.parts.generators[&index];
        let mined = if generator.needs_contexts() {
            self.contexts(receipts)?
        } else {
            None
        };
        let contexts = mined.map(|mined| (mined, self.parts.inputs.identity()));
        let redo = self.retry.original;
        generator
            .suite(
                self.session,
                self.subject(),
                self.cell.repeat,
                contexts,
                redo,
                receipts,
            )
            .map(Some)
    }

    /// Returns the cell's failure, if it has one.
    fn stages(
        &self,
        findings: &mut Findings,
        artefacts: &mut Artefacts,
    ) -> Result<Option<Failure>> {
        if let Some(failure) = self.parts.unavailable.get(&self.cell.subject) {
            return Ok(Some(failure.clone()));
        }
        let mut original = None;
        if let Some(generated) = self.original(&mut findings.notes.receipts)? {
            findings.search = generated
                .search
                .map(|search| (search, self.session.seed(self.cell.repeat)));
            if self.cell.approach.is_none() {
                findings.notes.values = generated.values;
            }
            match generated.outcome {
                Ok(files) => original = Some(files),
                Err(failure) => return Ok(Some(self.for_lack_of_original(failure))),
            }
        }
        let original_parsed = original.as_ref().and_then(|files| Parsed::of(files).ok());
        let original_first = original_parsed
            .as_ref()
            .map(|parsed| Suite::of(&parsed.first));
        findings.original_size = original_parsed.as_ref().map(|parsed| parsed.size);
        let mut runtime = self.evosuite();
        let mut rewritten_from = None;
        if let (Some(suite), Some(files)) = (&original_first, &original) {
            let mut examined = self.examine(suite, files, runtime)?;
            if self.imports_original() {
                match examined.ready_as_published()? {
                    Ok(fitting) => examined = fitting,
                    Err(lack) => return Ok(Some(lack)),
                }
            }
            runtime = examined.check.evosuite;
            rewritten_from = self.cell.approach.map(|_| examined);
        }

        let candidate = self.candidate(original.as_ref(), runtime, &mut findings.notes)?;
        if let Some(first) = &findings.notes.first_try {
            findings.first_try = Some(self.reached_by(first, runtime)?);
        }
        if let (Some(_), Some(original), Ok(files)) = (self.cell.approach, &original, &candidate) {
            findings.unchanged = Some(original.whole_text() == files.whole_text());
        }
        let parsed = candidate.and_then(|files| {
            let parsed = Parsed::of(artefacts.files.insert(files));
            findings.parses = Some(parsed.is_ok());
            parsed
        });
        let parsed = match parsed {
            Ok(parsed) => parsed,
            Err(failure) => {
                self.verify(rewritten_from.as_ref(), Err(&failure.detail), findings)?;
                return Ok(Some(failure));
            }
        };

        let files = artefacts
            .files
            .as_ref()
            .expect("the source was parsed from these files");
        findings.size = Some(parsed.size);
        if let Some(whole) = parsed.whole() {
            let beside = rewritten_from.as_ref().and(original_parsed.as_ref());
            self.measure(&whole, beside.and_then(Parsed::whole).as_ref(), findings)?;
        }
        self.run_own_measures(files, findings)?;
        let suite = Suite::of(&parsed.first);
        let mut examined = self.examine(&suite, files, runtime)?;
        if self.imports_rewrite() {
            examined = examined.on_fitting_runtime()?;
        }
        artefacts.matrix = self.check(&examined, findings)?;
        self.verify(rewritten_from.as_ref(), Ok(&examined), findings)?;
        Ok(examined.checked()?.failure())
    }

    /// The generator's failure is the cell's own only where the cell has no approach.
    fn for_lack_of_original(&self, failure: Failure) -> Failure {
        match self.cell.approach {
            None => failure,
            Some(_) => Failure::new(
                Cause::NoOriginal,
                format!("{}: {}", failure.cause, failure.detail),
            ),
        }
    }

    /// The approach's suite, or the original itself in a cell that has no approach.
    fn candidate(
        &self,
        original: Option<&SuiteFiles>,
        evosuite: &EvoSuite,
        notes: &mut Notes,
    ) -> Result<approach::Outcome> {
        let Some(index) = self.cell.approach else {
            return Ok(Ok(original
                .expect("a cell has a generator or an approach")
                .clone()));
        };
        let (approach, needs) = &self.parts.approaches[&index];
        let subject = self.subject();
        if subject.source.is_none() && needs.source == SourceNeed::Required {
            let why = "the class's source was not found, and this approach reads it";
            return Ok(Err(Failure::new(Cause::NoSubject, why)));
        }
        let mined = if needs.contexts {
            self.contexts(&mut notes.receipts)?
        } else {
            None
        };
        let task = Task {
            mined: &mined.unwrap_or_default(),
            session: self.session,
            subject,
            repeat: self.cell.repeat,
            generator: self
                .cell
                .blank
                .columns
                .generator
                .as_deref()
                .unwrap_or_default(),
            original,
            generated: original,
            evosuite,
            encoders: &self.parts.encoders,
            side: self.parts.side.as_ref(),
            model: self.cell.model.map(|index| &self.parts.models[&index]),
            comment_removal: self.parts.measures.comment_removal,
            redo: self.retry.candidate,
        };
        approach.run_on_all_files(&task, notes)
    }

    /// Where this is the answer that the cell kept, the store makes its checks run only once.
    fn reached_by(&self, answer: &approach::Outcome, runtime: &EvoSuite) -> Result<Reached> {
        let Ok(files) = answer else {
            return Ok(Reached::NoSuite);
        };
        let Ok(source) = Source::parse_valid(&files.suite.text) else {
            return Ok(Reached::NoSuite);
        };
        let suite = Suite::of(&source);
        let examined = self.examine(&suite, files, runtime)?;
        let checked = examined.checked()?;
        Ok(if !checked.compile_errors.is_empty() {
            Reached::Parsed
        } else if checked.failure().is_some() {
            Reached::Compiled
        } else {
            Reached::Passed
        })
    }

    /// The measures that run no test.
    fn measure(
        &self,
        suite: &Suite,
        rewritten_from: Option<&Suite>,
        findings: &mut Findings,
    ) -> Result<()> {
        findings.header_kept = rewritten_from.map(|original| suite.has_header_of(original));
        let measured = Measured {
            subject_index: self.cell.subject,
            subject: self.subject(),
            suite,
            original: rewritten_from.map(|original| original.source.text()),
        };
        let measures = &self.parts.measures;
        let receipts = &mut findings.notes.receipts;
        findings.smell_rules = measures.smell_rules();
        findings.metrics = measures.static_values(&measured, self.session)?;
        findings.metrics.extend(measures.cosines(
            &measured,
            &self.parts.encoders,
            self.session,
            receipts,
        )?);
        if measures.wants(Measure::Inputs)
            && let Some(mined) = self.contexts(receipts)?
        {
            let inputs = self.parts.inputs.measure(
                suite,
                self.subject(),
                &mined,
                &self.parts.models,
                self.session,
                receipts,
            )?;
            findings.metrics.extend(inputs);
        }
        Ok(())
    }

    fn run_own_measures(&self, files: &SuiteFiles, findings: &mut Findings) -> Result<()> {
        let input = Input {
            session: self.session,
            subject: self.subject(),
            repeat: self.cell.repeat,
            suite: Some(files),
        };
        for command in &self.parts.measures.commands {
            findings
                .metrics
                .extend(command.measure(&input, &mut findings.notes.receipts)?);
        }
        Ok(())
    }

    /// Runs the suite as it is, on the mutants and on the bug. Returns the mutation matrix, if it
    /// is wanted.
    fn check(&self, examined: &Examined, findings: &mut Findings) -> Result<Option<Table>> {
        findings
            .notes
            .receipts
            .steps
            .push(examined.check.key(examined.jvm).id().to_owned());
        findings.jdk = Some(examined.jvm.version.clone());
        let checked = if self.retry.check == Redo::Always {
            examined.check_again()?
        } else {
            examined.checked()?
        };
        findings.checked = Some(checked.clone());
        if !self.cell.is_full {
            return Ok(None);
        }
        let mut table = None;
        if self.parts.measures.wants(Measure::Mutation) && checked.coverage.is_some() {
            let matrix = examined.matrix()?;
            findings.mutants = Some(Mutants::of(matrix, &examined.check, checked));
            let pairs = matrix.pairs(|test| examined.check.short_name(test).to_owned());
            table = Some(Table::with_rows(Matrix::PAIR_COLUMNS, pairs));
        }
        if self.parts.measures.wants(Measure::Observations) && checked.coverage.is_some() {
            findings.observations = Some(examined.observation_score()?);
        }
        if let Some(other) = &self.subject().other_revision {
            findings.bug = Some(detection::detect(examined, other.as_ref())?);
        }
        Ok(table)
    }

    /// `candidate` is the rewrite, or the reason why there is none.
    fn verify(
        &self,
        original: Option<&Examined>,
        candidate: Result<&Examined, &str>,
        findings: &mut Findings,
    ) -> Result<()> {
        if let Some(original) = original
            && self.parts.measures.verifies
        {
            findings.verification = Some(verify::verify(original, candidate)?);
        }
        Ok(())
    }

    /// The C3 context of each parameter of the class. `None` when the class has no source.
    fn contexts(&self, receipts: &mut Receipts) -> Result<Option<Vec<Mined>>> {
        self.parts
            .inputs
            .mine(self.subject(), &self.parts.models, self.session, receipts)
    }

    fn subject(&self) -> &Subject {
        &self.parts.subjects[&self.cell.subject]
    }

    fn imports_original(&self) -> bool {
        self.cell
            .generator
            .is_some_and(|at| self.parts.generators[&at].importer().is_some())
    }

    fn imports_rewrite(&self) -> bool {
        self.cell
            .approach
            .is_some_and(|at| self.parts.approaches[&at].0.importer().is_some())
    }

    fn evosuite(&self) -> &EvoSuite {
        self.cell.generator.map_or(&EvoSuite::V1_0_6, |index| {
            &self.parts.generators[&index].evosuite
        })
    }

    fn examine<'s>(
        &'s self,
        suite: &'s Suite<'s>,
        files: &'s SuiteFiles,
        evosuite: &'s EvoSuite,
    ) -> Result<Examined<'s>> {
        let check = Check {
            target: &self.subject().target,
            suite,
            scaffolding: files.scaffolding.as_ref(),
            companions: &files.companions,
            evosuite,
        };
        Examined::new(self.session, check)
    }
}
