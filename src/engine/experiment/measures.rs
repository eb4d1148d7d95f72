//! The static measures of a cell's suite, kept in the store.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde::{Serialize, Serializer};

use super::{Experiment, file::settings::Settings};
use crate::{
    analysis::{
        embedding::Embedder,
        measures::{self, Input, Measure, Reads},
        metrics::{
            self, ClassUnderTest, Values,
            similarity::{CommentRemoval, Comments},
            smells::Rules,
        },
    },
    base::{
        row::Datum,
        store::{ValueStep, as_digest},
    },
    java::{Source, Suite, symbols::Symbols},
    methods::command::{Command, Role},
    services::{
        jvm::tools::rsm::Rsm,
        session::{Receipts, Session, Step},
    },
    subjects::{SourceNeed, Subject},
};

/// In the key of a step, it is the settings that can change a static measure.
#[derive(Serialize)]
pub struct Measures {
    /// Whether each approach is verified against its original.
    #[serde(skip)]
    pub verifies: bool,
    /// Whether records may hold tests' names and messages.
    #[serde(skip)]
    pub quotes_suites: bool,
    #[serde(skip)]
    pub comment_removal: CommentRemoval,
    wanted: Vec<Measure>,
    /// The user's own measures.
    #[serde(skip)]
    pub commands: Vec<Command>,
    rules: Rules,
    comments: Comments,
    rsm: Option<Rsm>,
    /// By subject; read on the first miss.
    #[serde(skip)]
    classes: Vec<OnceLock<Option<ClassUnderTest>>>,
}

#[derive(Serialize)]
pub struct Measured<'a> {
    #[serde(skip)]
    pub subject_index: usize,
    pub subject: &'a Subject,
    #[serde(serialize_with = "as_digest_of_its_text")]
    pub suite: &'a Suite<'a>,
    /// The text that the suite was rewritten from.
    #[serde(serialize_with = "as_digest")]
    pub original: Option<&'a str>,
}

#[derive(Serialize)]
struct Measuring<'a> {
    measures: &'a Measures,
    measured: &'a Measured<'a>,
    #[serde(skip)]
    session: &'a Session,
}

impl ValueStep for Measuring<'_> {
    const KIND: &'static str = "metrics";
    const VERSION: u32 = metrics::VERSION;
    type Value = Vec<(String, Datum)>;

    fn run(&self) -> Result<Self::Value> {
        let values = self.measures.compute(self.measured, self.session)?;
        let owned = |(name, value): (&str, _)| (name.to_owned(), value);
        Ok(values.into_iter().map(owned).collect())
    }
}

impl Measures {
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let Settings {
            measures,
            smell_rules,
            keep_comments,
            rsm,
            ..
        } = &experiment.settings;
        let rsm = if measures.named.contains(&Measure::Readability) {
            rsm.as_ref()
        } else {
            None
        };
        let comment_removal = experiment.settings.comment_removal.unwrap_or_default();
        Ok(Self {
            comment_removal,
            verifies: experiment.settings.verify.unwrap_or(true),
            quotes_suites: experiment.settings.quote_suites.unwrap_or(true),
            wanted: measures.named.clone(),
            commands: measures
                .commands
                .iter()
                .map(|settings| Command::new(settings, Role::Measure, &experiment.document))
                .collect::<Result<_>>()?,
            rules: smell_rules.unwrap_or_default(),
            comments: Comments::new(*keep_comments == Some(true), comment_removal),
            rsm: rsm
                .map(|jar| Rsm::at(&experiment.document.resolve(jar)))
                .transpose()
                .with_context(|| experiment.document.place("rsm"))?,
            classes: experiment
                .subjects
                .iter()
                .map(|_| OnceLock::new())
                .collect(),
        })
    }

    pub fn wants(&self, measure: Measure) -> bool {
        self.wanted.contains(&measure)
    }

    /// `None` if smells are not measured.
    pub fn smell_rules(&self) -> Option<Rules> {
        self.wants(Measure::Smells).then_some(self.rules)
    }

    pub fn source_need(&self) -> SourceNeed {
        let is_read = self.reads(Reads::Source)
            || self.reads(Reads::ClassPath)
            || self.wants(Measure::Inputs)
            || self.commands.iter().any(Command::reads_source);
        if is_read {
            SourceNeed::IfPublished
        } else {
            SourceNeed::No
        }
    }

    fn reads(&self, what: Reads) -> bool {
        measures::STATIC
            .iter()
            .any(|(name, measure)| self.wants(*name) && measure.reads == what)
    }

    /// The values of the static measures that the experiment names.
    pub fn static_values(
        &self,
        measured: &Measured,
        session: &Session,
    ) -> Result<Vec<(String, Datum)>> {
        if !measures::STATIC.iter().any(|(name, _)| self.wants(*name)) {
            return Ok(Vec::new());
        }
        session.jvm.home.store().run(&Measuring {
            measures: self,
            measured,
            session,
        })
    }

    /// The cosine between a rewrite and its original, for each encoder.
    pub fn cosines(
        &self,
        measured: &Measured,
        encoders: &[Embedder],
        session: &Session,
        receipts: &mut Receipts,
    ) -> Result<Vec<(String, Datum)>> {
        let mut cosines = Vec::new();
        if let Some(original) = measured.original
            && self.wants(Measure::Embeddings)
        {
            let suites = [original, measured.suite.source.text()];
            for encoder in encoders {
                let cosine =
                    encoder.suite_cosine(session, suites, self.comment_removal, receipts)?;
                cosines.push((format!("cosine_{}", encoder.label), cosine.into()));
            }
        }
        Ok(cosines)
    }

    fn compute(&self, measured: &Measured, session: &Session) -> Result<Values> {
        let subject = measured.subject;
        let symbols = if self.reads(Reads::ClassPath) {
            Some(
                Symbols::new(&subject.target.class_path, &subject.sources.paths, &[])?
                    .in_encoding(&subject.encoding),
            )
        } else {
            None
        };
        let input = Input {
            suite: measured.suite,
            class: self.class(measured),
            class_path: symbols
                .as_ref()
                .map(|symbols| (subject.target.class.as_str(), symbols)),
            original: measured.original,
            smell_rules: self.rules,
            comments: self.comments,
            rsm_score: self
                .rsm
                .as_ref()
                .map(|rsm| rsm_score(rsm, measured.suite, session))
                .transpose()?,
        };
        measures::compute(&input, |name, _| self.wants(name))
    }

    fn class(&self, measured: &Measured) -> Option<&ClassUnderTest> {
        if !self.reads(Reads::Source) && !self.reads(Reads::ClassPath) {
            return None;
        }
        let read = || {
            let source = Source::parse_valid(measured.subject.source.as_deref()?).ok()?;
            Some(ClassUnderTest::of(&source))
        };
        self.classes[measured.subject_index]
            .get_or_init(read)
            .as_ref()
    }
}

fn rsm_score(rsm: &Rsm, suite: &Suite, session: &Session) -> Result<Option<f64>> {
    let _slot = session.jvm.slots.take();
    session.gate.admit(Step::Check)?;
    Ok(rsm.scores(&session.jvm, &[suite.source.text()])?[0])
}

fn as_digest_of_its_text<S: Serializer>(suite: &Suite, serializer: S) -> Result<S::Ok, S::Error> {
    as_digest(&suite.source.text(), serializer)
}
