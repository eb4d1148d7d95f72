//! The static measures of a cell's suite, kept in the store.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::json;

use super::{
    Experiment,
    settings::{Measure, Settings},
};
use crate::{
    analysis::{
        embedding::Embedder,
        metrics::{
            self, ClassUnderTest, Values,
            similarity::{CommentRemoval, Comments, Similarity},
            smells::Rules,
        },
    },
    base::store::{Key, files},
    java::{
        Source, Suite,
        symbols::{Scope, Symbols},
    },
    report::record::{Datum, Record},
    services::{
        jvm::rsm::Rsm,
        lab::{Lab, Step},
    },
    subjects::Subject,
};

pub struct Measures {
    /// Whether each approach is verified against its original.
    pub verifies: bool,
    pub comment_removal: CommentRemoval,
    wanted: Vec<Measure>,
    rules: Rules,
    comments: Comments,
    rsm: Option<Rsm>,
    /// By subject; read on the first miss.
    classes: Vec<OnceLock<Option<ClassUnderTest>>>,
}

pub struct Measured<'a> {
    pub subject: (usize, &'a Subject),
    pub suite: &'a Suite<'a>,
    /// The text that the suite was rewritten from.
    pub original: Option<&'a str>,
}

impl Measures {
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let Settings { measures, smell_rules, keep_comments, rsm, .. } = &experiment.settings;
        let rsm = rsm.as_ref().filter(|_| measures.0.contains(&Measure::Readability));
        let comment_removal = experiment.settings.comment_removal.unwrap_or_default();
        Ok(Self {
            comment_removal,
            verifies: experiment.settings.verify.unwrap_or(true),
            wanted: measures.0.clone(),
            rules: smell_rules.unwrap_or_default(),
            comments: Comments::new(*keep_comments == Some(true), comment_removal),
            rsm: rsm
                .map(|jar| Rsm::at(&experiment.document.resolve(jar)))
                .transpose()
                .with_context(|| experiment.document.place("rsm"))?,
            classes: experiment.subjects.iter().map(|_| OnceLock::new()).collect(),
        })
    }

    pub fn wants(&self, measure: Measure) -> bool {
        self.wanted.contains(&measure)
    }

    pub fn add_to(&self, record: &mut Record, measured: &Measured, encoders: &[Embedder], lab: &Lab) -> Result<()> {
        let text = measured.suite.source.text();
        if self.wanted.iter().any(|measure| {
            !matches!(
                measure,
                Measure::Coverage | Measure::Mutation | Measure::Embeddings | Measure::BugDetection | Measure::Inputs
            )
        }) {
            let inputs = [Some(text), measured.original, measured.subject.1.source.as_deref()]
                .map(|text| text.map(files::digest));
            let settings = json!([self.wanted, self.rules, self.comments, self.rsm.as_ref().map(|rsm| &rsm.digest)]);
            let key = Key::new(
                "metrics",
                json!([
                    metrics::VERSION,
                    inputs,
                    settings,
                    self.wants(Measure::Names).then_some(&measured.subject.1.target.digest)
                ]),
            );
            let owned = |values: Values| {
                values.into_iter().map(|(name, value)| (name.to_owned(), value)).collect::<Vec<(String, Datum)>>()
            };
            record.metrics.extend(lab.jvm.home.store().value(&key, || self.compute(measured, lab).map(owned))?);
        }
        if let Some(original) = measured.original.filter(|_| self.wants(Measure::Embeddings)) {
            for encoder in encoders {
                let cosine = encoder.suite_cosine(lab, [original, text], self.comment_removal, record)?;
                record.metrics.insert(format!("cosine_{}", encoder.label), cosine.into());
            }
        }
        Ok(())
    }

    fn compute(
        &self,
        &Measured { subject: (index, subject), suite, original }: &Measured,
        lab: &Lab,
    ) -> Result<Values> {
        let read_class = || Some(ClassUnderTest::of(&Source::parse_valid(subject.source.as_deref()?).ok()?));
        let class = || self.classes[index].get_or_init(read_class).as_ref();
        let mut values = Values::new();
        if self.wants(Measure::Readability) {
            values.extend(match &self.rsm {
                Some(rsm) => {
                    let _slot = lab.jvm.slots.take();
                    lab.gate.admit(Step::Check)?;
                    metrics::original_readability(rsm.scores(&lab.jvm, &[suite.source.text()])?[0])
                }
                None => metrics::readability(suite),
            });
        }
        if self.wants(Measure::Complexity) {
            values.extend(metrics::complexity(suite.source, class()));
        }
        if self.wants(Measure::Smells) {
            values.extend(metrics::smell_counts(suite, class(), self.rules));
        }
        if self.wants(Measure::Names) {
            let symbols =
                Symbols::new(&subject.target.class_path, &subject.sources, &[])?.in_encoding(&subject.encoding);
            values.extend(metrics::names::measure(suite, &Scope::new(suite.source, &symbols), &subject.target.class));
        }
        if let Some(original) = original.filter(|_| self.wants(Measure::Similarity)) {
            let similarity = Similarity::of_texts(original, suite.source.text(), self.comments);
            // Past the limits of size and nesting, the values are missing.
            values.extend(similarity.iter().flat_map(Similarity::values));
        }
        Ok(values)
    }
}
