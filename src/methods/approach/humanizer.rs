//! `rules`, `guided` and `repair`: the humanizer as approaches.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Approach, Estimate, Estimates, Gates, Notes, Outcome, Planned, Sizes, Task, Written,
    background::{Background, Context},
    label, require_few,
};
use crate::{
    analysis::suite::{Examined, SuiteInput, achieved::Achieved},
    base::{
        failure::{Cause, Failure},
        store::{ValueStep, as_digest},
        tokens,
        yaml::{Document, Label, List, keywords},
    },
    java::{Method, Source, Suite, symbols::Symbols},
    methods::humanize::{
        self, Consultation, Help, Humanized, Humanizer, Naming, Plain, RuleName, Style,
        model::{
            guided::{self, Guide, Topic},
            repair,
        },
    },
    methods::idle_tests::{self, Worth},
    services::{jvm::check::SuiteFiles, llm::Template, session::Step},
    subjects::{SourceNeed, Subject},
};

/// As seen on EvoSuite's suites.
const TYPICAL_TEST_TOKENS: u64 = 100;
const TYPICAL_WORDING_TOKENS: u64 = 50;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "HumanizerSettings")]
struct Settings {
    name: Option<Label>,
    naming: Option<Naming>,
    plain: Option<Plain>,
    skip: List<RuleName>,
    context: Option<Context>,
    prompt: Option<PathBuf>,
    ask: List<Topic>,
    rounds: Option<u64>,
    #[serde(alias = "readable-inputs")]
    readable_inputs: Option<bool>,
    #[serde(alias = "all-tests")]
    all_tests: Option<bool>,
    /// It is no part of the identity of a cell that does not set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    compact: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Rules(Settings);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Guided(Settings);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Repair(Settings);

keywords! {
    enum Mode {
        Rules,
        Guided,
        Repair,
    }
}

struct Prepared {
    background: Background,
    replaces_inputs: bool,
    compacts: bool,
    style: Style,
    help: Option<Help>,
}

impl Written for Rules {
    const COLUMNS: &[&str] = &[
        "tests_rolled_back",
        "plain_junit",
        "plain_tests",
        "inputs_replaced",
    ];

    fn plan(self) -> Result<Vec<Planned>, String> {
        self.0.plan(Mode::Rules)
    }
}

impl Written for Guided {
    const COLUMNS: &[&str] = &["wordings_asked", "wordings_refused"];

    fn plan(self) -> Result<Vec<Planned>, String> {
        self.0.plan(Mode::Guided)
    }
}

impl Written for Repair {
    fn plan(self) -> Result<Vec<Planned>, String> {
        self.0.plan(Mode::Repair)
    }
}

impl Settings {
    fn plan(self, mode: Mode) -> Result<Vec<Planned>, String> {
        let misplaced = [
            ("context", self.context.is_some() && mode == Mode::Rules),
            ("prompt", self.prompt.is_some() && mode == Mode::Rules),
            ("ask", !self.ask.0.is_empty() && mode != Mode::Guided),
            ("rounds", self.rounds.is_some() && mode != Mode::Repair),
            ("compact", self.compact.is_some() && mode != Mode::Rules),
            ("plain", self.plain.is_some() && mode == Mode::Repair),
        ];
        if let Some((key, _)) = misplaced.iter().find(|(_, is_misplaced)| *is_misplaced) {
            return Err(format!("{mode} has no setting `{key}`"));
        }
        require_few(self.rounds)?;

        let mut needs = self.context().needs();
        needs.model = mode != Mode::Rules;
        needs.asks_after_checks = needs.model;
        needs.contexts = self.readable_inputs == Some(true);
        // Each of these two makes tests roll back, and each round of that verifies again.
        needs.mutation_runs = 1 + u32::from(needs.contexts) + u32::from(self.plain.is_some());
        // The source names the parameters where class files do not.
        needs.source = needs.source.max(SourceNeed::IfPublished);

        let label = label(&self.name, &mode.to_string());
        let identity = json!({"Verified": [mode, self]});
        Ok(vec![Planned::new(
            label,
            identity,
            needs,
            move |document| self.prepare(mode, document),
        )])
    }

    fn context(&self) -> Context {
        self.context.unwrap_or(Context::TestsOnly)
    }

    fn prepare(&self, mode: Mode, document: &Document) -> Result<Prepared> {
        let load = |built_in, names: &[&str], code| {
            Template::load(self.prompt.as_deref(), built_in, names, &[code], document)
        };
        let help = match mode {
            Mode::Rules => None,
            Mode::Guided => Some(Help::Wording(Guide {
                template: load(guided::PROMPT, &guided::PLACEHOLDERS, "test")?,
                topics: self.ask.0.clone(),
            })),
            Mode::Repair => Some(Help::Rewriting(repair::Repair {
                template: load(repair::PROMPT, &repair::PLACEHOLDERS, "suite")?,
                rounds: self.rounds.unwrap_or(repair::DEFAULT_ROUNDS),
            })),
        };
        Ok(Prepared {
            background: Background::new(self.context(), None, Gates::default(), document)?,
            style: Style {
                naming: self.naming.unwrap_or_default(),
                plain: self.plain,
                skip: self.skip.clone(),
                all_tests: self.all_tests == Some(true),
                ..Style::default()
            },
            replaces_inputs: self.readable_inputs == Some(true),
            compacts: self.compact == Some(true),
            help,
        })
    }
}

impl Approach for Prepared {
    fn run(&self, task: &Task, notes: &mut Notes) -> Result<Outcome> {
        let Ok(mut source) = Source::parse_valid(&task.original().suite.text) else {
            return Ok(Err(Failure::new(
                Cause::NoOriginal,
                "the original suite does not parse",
            )));
        };
        let mut files = task.original().clone();
        if self.compacts {
            files.suite.text = without_idle_tests(&task.examine(&Suite::of(&source), &files)?)?;
            source = Source::parse(&files.suite.text)?;
        }
        let suite = Suite::of(&source);
        let original = task.examine(&suite, &files)?;
        let humanized = if self.help.is_none() && !self.replaces_inputs {
            original.jvm.home.store().run(&RulesAlone {
                original: original.as_input()?,
                files: &files,
                subject: task.subject,
                style: &self.style,
            })?
        } else {
            self.humanize(task, &files, &original, notes)?
        };
        notes.set("tests_rolled_back", humanized.rolled_back.len());
        notes.set("why_unchanged", humanized.why_it_may_be_unchanged());
        if self.replaces_inputs {
            notes.set("inputs_replaced", humanized.inputs_replaced);
        }
        if self.style.plain.is_some() {
            notes.set(
                "plain_junit",
                humanized.plain_tests == humanized.names.len() as u64,
            );
            notes.set("plain_tests", humanized.plain_tests);
        }
        if let Some(refusals) = humanized.refusals {
            notes.set("wordings_asked", refusals.asked);
            notes.set("wordings_refused", refusals.refused);
        }
        if !self.compacts {
            return Ok(Ok(humanized.files));
        }
        let symbols = symbols_for(&original, task.subject)?;
        let humanizer = checking_humanizer(&files, task.subject, &original, &symbols, &self.style);
        Ok(Ok(humanizer.compacted(humanized)?))
    }

    fn estimate(&self, sizes: Sizes) -> Estimates {
        let suite = sizes.suite;
        let (prompt, calls, completion_tokens) = match self.help {
            None => return Estimates::default(),
            Some(Help::Wording(_)) => (
                guided::PROMPT,
                suite.div_ceil(TYPICAL_TEST_TOKENS),
                TYPICAL_WORDING_TOKENS,
            ),
            Some(Help::Rewriting(_)) => (
                repair::PROMPT,
                suite.div_ceil(repair::LARGEST_PIECE),
                suite.min(repair::LARGEST_PIECE) * 5 / 4,
            ),
        };
        let prompt_tokens =
            tokens::count(prompt) + self.background.tokens(sizes) + suite / calls.max(1);
        Estimates {
            own: Some(Estimate {
                calls,
                prompt_tokens,
                completion_tokens,
            }),
            summary: self.background.estimate_summary(sizes),
        }
    }
}

/// The rules without a model or new inputs. Their result can be computed again, so it is stored.
#[derive(Serialize)]
struct RulesAlone<'a> {
    original: SuiteInput<'a>,
    #[serde(serialize_with = "as_digest")]
    files: &'a SuiteFiles,
    subject: &'a Subject,
    style: &'a Style,
}

impl ValueStep for RulesAlone<'_> {
    const KIND: &'static str = "humanized";
    const VERSION: u32 = humanize::VERSION;
    type Value = Humanized;

    fn run(&self) -> Result<Humanized> {
        let original = self.original.examined;
        original.session.gate.admit(Step::Check)?;
        let symbols = symbols_for(original, self.subject)?;
        checking_humanizer(self.files, self.subject, original, &symbols, self.style).run(None)
    }
}

impl Prepared {
    fn humanize(
        &self,
        task: &Task,
        files: &SuiteFiles,
        original: &Examined,
        notes: &mut Notes,
    ) -> Result<Humanized> {
        let subject = task.subject;
        // A summary that cannot be had is no reason to lose the suite.
        let background = self.background.text(task, notes)?.unwrap_or_default();
        let consultation = task.model.map(|model| Consultation {
            session: task.session,
            model,
            subject: &subject.identity,
            repeat: task.repeat,
            redo: task.redo,
            background,
            receipts: &mut notes.receipts,
        });
        let symbols = symbols_for(original, subject)?;
        let humanizer = Humanizer {
            contexts: self.replaces_inputs.then_some(task.mined),
            ..checking_humanizer(files, subject, original, &symbols, &self.style)
        };
        humanizer.run(self.help.as_ref().zip(consultation))
    }
}

fn without_idle_tests(original: &Examined) -> Result<String> {
    let is_generated = |test: Method| humanize::is_generated(test, original.check.suite);
    let worth = Worth::KillCoverageOrObservation;
    idle_tests::without_idle_tests(original, &Achieved::default(), worth, is_generated)
}

/// Every class that the original can name.
pub(super) fn symbols_for(original: &Examined, subject: &Subject) -> Result<Symbols> {
    let symbols = original
        .check
        .symbols(original.jvm, &subject.sources.paths)?;
    Ok(symbols.in_encoding(&subject.encoding))
}

/// A humanizer that verifies its result against the `original`.
pub(super) fn checking_humanizer<'a>(
    files: &'a SuiteFiles,
    subject: &'a Subject,
    original: &'a Examined<'a>,
    symbols: &'a Symbols,
    style: &'a Style,
) -> Humanizer<'a> {
    Humanizer {
        files,
        suite: original.check.suite,
        symbols,
        class: &subject.target.class,
        class_source: subject.source.as_deref(),
        contexts: None,
        style,
        original: Some(original),
    }
}
