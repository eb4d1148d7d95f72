//! Where original suites come from: EvoSuite, EvoSuiteC3, Randoop, or a folder of suites that exist already.

mod c3;
pub mod folder;
mod reruns;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    c3::{Guidance, Guided},
    folder::SuiteFolder,
    reruns::Reruns,
};
use crate::{
    analysis::inputs::Mined,
    base::{
        store::{Key, Recorded, Redo},
        text::Encoding,
        yaml::{Document, List, Time},
    },
    java::symbols,
    report::record::{Cause, Columns, Failure, Record},
    services::{
        jvm::{
            Jvm,
            check::SuiteFiles,
            evosuite::{EvoSuite, RESERVED_OPTIONS, Search},
            randoop::Randoop,
            search::{Generated, Phase},
            time_zone::TimeZone,
        },
        lab::{Lab, Step},
    },
    subjects::Subject,
};

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);
/// Start-up, minimising and assertions, as seen on small classes.
const TYPICAL_OVERHEAD: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Option<String>,
    jar: Option<PathBuf>,
    budget: Option<Time>,
    algorithm: Option<String>,
    options: BTreeMap<String, List<String>>,
    flags: List<String>,
    folder: Option<String>,
    /// That of the suites in `folder`.
    encoding: Option<Encoding>,
    c3: Option<Guidance>,
    randoop: Option<PathBuf>,
}

pub struct Generator {
    /// It also runs the suites, which need the version that wrote them.
    pub evosuite: EvoSuite,
    kind: Kind,
    guidance: Option<Guidance>,
    reruns: Reruns,
}

enum Kind {
    Search(Search),
    /// Of the search, it takes the budget and the flags.
    Randoop(Randoop, Search),
    Imported(SuiteFolder),
}

impl Generator {
    pub fn prepare(name: &str, settings: &Settings, document: &Document, jvm: &Jvm) -> Result<Self> {
        let evosuite = match (&settings.jar, settings.version.as_deref()) {
            (Some(jar), _) => {
                EvoSuite::named(document.existing(jar)?).with_context(|| document.place(&jar.to_string_lossy()))?
            }
            (None, None | Some("1.0.6")) => EvoSuite::V1_0_6,
            (None, Some("1.2.0")) => EvoSuite::V1_2_0,
            (None, Some(other)) => {
                bail!(
                    "{}: EvoSuite {other} is not pinned\nhint: write 1.0.6 or 1.2.0, or name any version's `jar`",
                    document.place(other)
                )
            }
        };
        if let Some(version) = settings.version.as_ref().filter(|version| *version != evosuite.version()) {
            bail!(
                "{}: that jar is EvoSuite {}\nhint: correct or remove `version`",
                document.place(version),
                evosuite.version()
            );
        }
        let kind = match (&settings.folder, &settings.randoop) {
            (Some(folder), _) => {
                let searches = settings.budget.is_some()
                    || settings.c3.is_some()
                    || settings.randoop.is_some()
                    || settings.algorithm.is_some()
                    || !settings.options.is_empty()
                    || !settings.flags.0.is_empty();
                ensure!(
                    !searches,
                    "{}: {name} has a `folder` and settings for a search\nhint: make them two generators",
                    document.place(name)
                );
                Kind::Imported(SuiteFolder::new(folder, settings.encoding.as_ref(), document)?)
            }
            (None, Some(jar)) => {
                let is_mixed = settings.algorithm.is_some() || !settings.options.is_empty() || settings.c3.is_some();
                ensure!(
                    !is_mixed,
                    "{}: {name} has `randoop` and settings for EvoSuite\nhint: Randoop takes `budget` and `flags`",
                    document.place(name)
                );
                Kind::Randoop(Randoop::at(&document.existing(jar)?)?, settings.search(&evosuite, document)?)
            }
            (None, None) => {
                evosuite.require_jdk(jvm).with_context(|| document.place(name))?;
                Kind::Search(settings.search(&evosuite, document)?)
            }
        };
        Ok(Self { evosuite, kind, guidance: settings.c3, reruns: Reruns::default() })
    }

    pub fn needs_contexts(&self) -> bool {
        self.guidance.is_some()
    }

    /// Lets EvoSuite judge the options, which may take its download.
    pub fn validate(&self, jvm: &Jvm) -> Result<()> {
        match &self.kind {
            Kind::Search(search) => self.evosuite.validate(jvm, search),
            Kind::Randoop(..) | Kind::Imported(_) => Ok(()),
        }
    }

    pub fn has_recorded(&self, lab: &Lab, subject: (&Value, Option<&TimeZone>), repeat: u64, contexts: &Value) -> bool {
        lab.recording.has(&self.key(subject, repeat, lab.seed(repeat), contexts))
    }

    fn key(&self, (subject, time_zone): (&Value, Option<&TimeZone>), repeat: u64, seed: u64, contexts: &Value) -> Key {
        let mut key = json!({"subject": subject, "repeat": repeat, "seed": seed});
        if let Some(time_zone) = time_zone {
            key["time_zone"] = json!(time_zone);
        }
        match &self.kind {
            Kind::Search(search) => (key["evosuite"], key["search"]) = (json!(self.evosuite.identity()), json!(search)),
            Kind::Randoop(randoop, search) => (key["randoop"], key["search"]) = (json!(randoop.sha256), json!(search)),
            Kind::Imported(_) => {}
        }
        if let Some(guidance) = self.guidance {
            key["c3"] = json!([guidance, contexts]);
        }
        Key::new("suites", key)
    }

    /// The original suite of one repeat. Notes where it came from in the record.
    /// `contexts` are the subject's, with what they are recorded under.
    pub fn suite(
        &self,
        lab: &Lab,
        subject: &Subject,
        repeat: u64,
        contexts: Option<(Vec<Mined>, Value)>,
        redo: Redo,
        record: &mut Record,
    ) -> Result<Result<SuiteFiles, Failure>> {
        match (&self.kind, &subject.untestable) {
            (_, Some(failure)) => Ok(Err(failure.clone())),
            (Kind::Imported(folder), None) => {
                let simple = symbols::split_name(&subject.target.class).1;
                let names =
                    ["{}_ESTest", "{}Test", "{}Tests", "Test{}"].map(|pattern| pattern.replace("{}", simple) + ".java");
                folder.find(subject, repeat, "", &names)
            }
            _ if self.guidance.is_some() && contexts.is_none() => Ok(Err(Failure::new(
                Cause::NoSubject,
                "the class's source is missing or does not parse, and its contexts are mined from it",
            ))),
            (Kind::Search(search) | Kind::Randoop(_, search), None) => {
                let (seed, (mined, identity)) = (lab.seed(repeat), contexts.unwrap_or_default());
                let key = self.key((&subject.identity, subject.written_time_zone.as_ref()), repeat, seed, &identity);
                let Recorded { id, retries, value } = lab.recording.obtain(&key, redo, || {
                    let _slot = lab.jvm.slots.take();
                    lab.gate.admit(Step::Generate)?;
                    let jvm = lab.jvm.fitting(subject.target.release)?;
                    let target = &subject.target;
                    let attempt = || match (&self.kind, self.guidance, &self.evosuite) {
                        (Kind::Randoop(randoop, _), ..) => {
                            randoop.generate(jvm, target, search.budget_seconds, &search.flags, seed)
                        }
                        (_, Some(guidance), evosuite) => {
                            Guided { evosuite, search, guidance, mined: &mined }.generate(jvm, target, seed)
                        }
                        (_, None, evosuite) => evosuite.generate(jvm, target, search, seed),
                    };
                    let (generated, log) = self.reruns.search(&key, attempt)?;
                    lab.keep_log(&key, &log)?;
                    Ok(generated)
                })?;
                record.steps.push(id);
                record.columns.retries += u64::from(retries + value.reruns);
                note(&value, seed, &mut record.columns);
                Ok(value.outcome.map_err(as_failure_of_the_search))
            }
        }
    }

    /// A search needs a JDK that both EvoSuite and the class run on.
    pub fn require_able(&self, jvm: &Jvm, subject: &Subject) -> Result<()> {
        let (class, release) = (&subject.target.class, subject.target.release);
        ensure!(
            !matches!(self.kind, Kind::Search(_)) || self.evosuite.require_jdk(jvm.fitting(release)?).is_ok(),
            "{class} is compiled for Java {release}, which is too new for EvoSuite {}\n\
             hint: take a version built for Java 8 (or 11, with `version: 1.2.0`), or import suites with `folder`",
            self.evosuite.version()
        );
        Ok(())
    }

    pub fn expected_time(&self) -> Duration {
        match &self.kind {
            Kind::Search(search) | Kind::Randoop(_, search) => {
                Duration::from_secs(search.budget_seconds) + TYPICAL_OVERHEAD
            }
            Kind::Imported(_) => Duration::ZERO,
        }
    }
}

fn note(generated: &Generated, seed: u64, columns: &mut Columns) {
    columns.evosuite_version = generated.version.clone();
    columns.algorithm = generated.algorithm.clone();
    columns.seed = Some(seed);
    columns.statements_executed = generated.statements_executed;
    columns.generation_seconds = Some(generated.seconds);
    columns.search_processor_seconds = generated.effort.map(|effort| effort.processor_seconds);
    columns.search_starved = generated.effort.map(|effort| effort.starved);
    let timed_out = |phase| generated.phases_timed_out.as_ref().map(|phases| phases.contains(&phase));
    columns.minimising_timed_out = timed_out(Phase::Minimising);
    columns.assertions_timed_out = timed_out(Phase::Assertions);
    columns.checking_timed_out = timed_out(Phase::Checking);
}

/// Format 1 recorded a search that found no test as `nothing_to_test`. Only classes with code are searched,
/// so that is the search's failure, and must not be counted apart.
fn as_failure_of_the_search(failure: Failure) -> Failure {
    match failure.cause {
        Cause::NothingToTest => Failure::new(Cause::GenerationFailed, "EvoSuite found no test"),
        _ => failure,
    }
}

impl Settings {
    pub fn needs_contexts(&self) -> bool {
        self.c3.is_some()
    }

    fn search(&self, evosuite: &EvoSuite, document: &Document) -> Result<Search> {
        // EvoSuite 1.0 searches for whole suites by default, which seldom gets round to one goal among many.
        let for_goals = (self.c3.is_some() && evosuite.is_1_0()).then(|| "MOSA".into());
        let algorithm = self.algorithm.as_ref().map(|name| name.to_uppercase()).or(for_goals);
        if let Some((name, hint)) = RESERVED_OPTIONS.iter().find(|(name, _)| self.options.contains_key(*name)) {
            bail!("{}: suitelab sets the option {name} itself\nhint: {hint}", document.place(name));
        }
        let search = Search {
            budget_seconds: self.budget.map_or(DEFAULT_BUDGET, |budget| budget.0).as_secs(),
            algorithm,
            options: self.options.iter().map(|(name, values)| (name.clone(), values.0.join(":"))).collect(),
            flags: self.flags.0.clone(),
        };
        evosuite.require_algorithm(&search).with_context(|| document.place("algorithm"))?;
        Ok(search)
    }
}
