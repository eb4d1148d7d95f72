//! `rules`, `guided` and `repair`: the humanizer as approaches.

use anyhow::Result;
use serde_json::json;

use super::{
    Estimate, Outcome, Sizes, Task,
    background::Background,
    gates::Gates,
    settings::{Context, VerifiedSettings, Way},
};
use crate::{
    base::{store::Key, tokens, yaml::Document},
    java::{Source, Suite, symbols::Symbols},
    methods::humanize::{
        self, Consultation, Humanized, Humanizer, Style,
        guided::{self, Guide},
        repair::{self, Repair},
    },
    report::record::{Cause, Failure, Record},
    services::{jvm::check::SuiteFiles, lab::Step, llm::Template},
};

/// As seen on EvoSuite's suites.
const TYPICAL_TEST_TOKENS: u64 = 100;
const TYPICAL_WORDING_TOKENS: u64 = 50;

pub struct Verified {
    pub background: Background,
    pub replaces_inputs: bool,
    style: Style,
    help: Help,
}

enum Help {
    None,
    Wording(Guide),
    Rewriting(Repair),
}

impl Verified {
    pub fn new(way: Way, settings: &VerifiedSettings, document: &Document) -> Result<Self> {
        let load = |built_in, names: &[&str], code| {
            Template::load(settings.prompt.as_deref(), built_in, names, &[code], document)
        };
        let help = match way {
            Way::Rules => Help::None,
            Way::Guided => Help::Wording(Guide {
                template: load(guided::PROMPT, &guided::PLACEHOLDERS, "test")?,
                topics: settings.ask.0.clone(),
            }),
            Way::Repair => Help::Rewriting(Repair {
                template: load(repair::PROMPT, &repair::PLACEHOLDERS, "suite")?,
                rounds: settings.rounds.unwrap_or(repair::DEFAULT_ROUNDS),
            }),
        };
        Ok(Self {
            background: Background::new(
                settings.context.unwrap_or(Context::TestsOnly),
                None,
                Gates::default(),
                document,
            )?,
            style: Style {
                naming: settings.naming.unwrap_or_default(),
                plain: settings.plain,
                skip: settings.skip.clone(),
                ..Style::default()
            },
            replaces_inputs: settings.readable_inputs == Some(true),
            help,
        })
    }

    pub fn run(&self, task: &Task, record: &mut Record) -> Result<Outcome> {
        let Some(source) =
            self.replaces_inputs.then(|| Source::parse_valid(&task.original().suite.text).ok()).flatten()
        else {
            return self.humanize(task, task.original(), record);
        };
        let (suite, mut files) = (Suite::of(&source), task.original().clone());
        let original = task.examine(&suite, task.original())?;
        let symbols = Symbols::new(&task.subject.target.class_path, &[], &[])?;
        let (text, replaced) = humanize::readable_inputs(&original, &symbols, task.mined)?;
        (files.suite.text, record.columns.inputs_replaced) = (text, Some(replaced));
        self.humanize(task, &files, record)
    }

    fn humanize(&self, task: &Task, files: &SuiteFiles, record: &mut Record) -> Result<Outcome> {
        let (lab, target) = (task.lab, &task.subject.target);
        let Ok(source) = Source::parse_valid(&files.suite.text) else {
            return Ok(Err(Failure::new(Cause::NoOriginal, "the original suite does not parse")));
        };
        let suite = Suite::of(&source);
        let original = task.examine(&suite, files)?;
        let humanize = |work: &mut dyn FnMut(&Humanizer) -> Result<Humanized>| {
            let symbols =
                original.check.symbols(original.jvm, &task.subject.sources)?.in_encoding(&task.subject.encoding);
            work(&Humanizer {
                files,
                suite: &suite,
                symbols: &symbols,
                class: &target.class,
                style: &self.style,
                original: Some(&original),
            })
        };
        // A summary that cannot be had is no reason to lose the suite.
        let background = self.background.text(task, record)?.unwrap_or_default();
        let (subject, repeat, redo) = (&task.subject.identity, task.repeat, task.redo);
        let consultation =
            task.model.map(|model| Consultation { lab, model, subject, repeat, redo, background, record });
        let humanized = match (&self.help, consultation) {
            (Help::Wording(guide), Some(mut consultation)) => humanize(&mut |humanizer| {
                let (humanized, refusals) = humanizer.guided(guide, &mut consultation)?;
                let columns = &mut consultation.record.columns;
                (columns.wordings_asked, columns.wordings_refused) = (Some(refusals.asked), Some(refusals.refused));
                Ok(humanized)
            })?,
            (Help::Rewriting(repair), Some(mut consultation)) => {
                humanize(&mut |humanizer| humanizer.repaired(repair, &mut consultation))?
            }
            _ => {
                let key = json!([
                    humanize::VERSION,
                    original.identity()?,
                    self.style,
                    task.subject.source.is_some(),
                    files.suite.name
                ]);
                lab.jvm.home.store().value(&Key::new("humanized", key), || {
                    lab.gate.admit(Step::Check)?;
                    humanize(&mut |humanizer| humanizer.by_rules())
                })?
            }
        };
        record.columns.tests_rolled_back = Some(humanized.rolled_back.len() as u64);
        record.columns.plain_junit = self.style.plain.map(|_| humanized.is_plain);
        Ok(Ok(humanized.files))
    }

    pub fn estimate(&self, sizes: Sizes) -> Option<Estimate> {
        let suite = sizes.suite;
        let (prompt, calls, completion_tokens) = match self.help {
            Help::None => return None,
            Help::Wording(_) => (guided::PROMPT, suite.div_ceil(TYPICAL_TEST_TOKENS), TYPICAL_WORDING_TOKENS),
            Help::Rewriting(_) => {
                (repair::PROMPT, suite.div_ceil(repair::LARGEST_PIECE), suite.min(repair::LARGEST_PIECE) * 5 / 4)
            }
        };
        let prompt_tokens = tokens::count(prompt) + self.background.tokens(sizes) + suite / calls.max(1);
        Some(Estimate { calls, prompt_tokens, completion_tokens })
    }
}
