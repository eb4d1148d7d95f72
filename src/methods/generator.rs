//! Where original suites come from: EvoSuite, EvoSuiteC3, Randoop, a user's command, or files that
//! exist already.

mod c3;
mod reruns;

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    c3::{Guidance, Guided},
    reruns::Reruns,
};
use crate::{
    analysis::inputs::Mined,
    base::{
        failure::{Cause, Failure},
        row::Datum,
        store::{Key, Redo},
        text::Encoding,
        yaml::{Document, Label, List, Time},
    },
    methods::{
        command::{self, Command, Input, Role},
        import::{self, Importer, Wanted},
    },
    services::{
        jvm::{
            Bounds, Jvm,
            check::{JavaFile, SuiteFiles, Target},
            generators::{
                evosuite::{EvoSuite, RESERVED_OPTIONS, Search},
                randoop::Randoop,
                search::Generated,
            },
            time_zone::TimeZone,
        },
        session::{Receipts, Session, Step},
    },
    subjects::{
        Subject,
        defects4j::{self, DeveloperTests},
    },
};

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);
/// Start-up, minimising and assertions, as seen on small classes.
const TYPICAL_OVERHEAD: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Fewer than the experiment's. It decides which cells there are, and changes none of them.
    #[serde(skip_serializing)]
    pub repeats: Option<u64>,
    version: Option<String>,
    jar: Option<PathBuf>,
    budget: Option<Time>,
    algorithm: Option<String>,
    options: BTreeMap<String, List<String>>,
    flags: List<String>,
    folder: Option<String>,
    /// That of the suites in `folder`.
    encoding: Option<Encoding>,
    /// The tests that the developers of a Defects4J bug had written.
    #[serde(skip_serializing_if = "Option::is_none")]
    developer_tests: Option<DeveloperTests>,
    c3: Option<Guidance>,
    randoop: Option<PathBuf>,
    /// The user's own generator, with the variables that it may see and the time that it may take.
    command: List<String>,
    env: List<String>,
    timeout: Option<Time>,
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
    Imported(Importer),
    Command(Box<Command>),
    Developers(DeveloperTests),
}

/// A generator's suite for one class and repeat.
pub struct Original {
    pub outcome: Result<SuiteFiles, Failure>,
    /// How the search went, if there was one.
    pub search: Option<Generated>,
    /// More columns of its record.
    pub values: Vec<(&'static str, Datum)>,
}

impl Original {
    fn without_search(outcome: Result<SuiteFiles, Failure>) -> Self {
        Self {
            outcome,
            search: None,
            values: Vec::new(),
        }
    }
}

/// What tells one search of a generator from its others.
pub struct SearchId<'a> {
    pub subject: &'a Value,
    /// The time zone that the user wrote, if any.
    pub time_zone: Option<&'a TimeZone>,
    pub repeat: u64,
    /// What the contexts of EvoSuiteC3 are recorded under.
    pub contexts: &'a Value,
}

/// The two are the same unless the user has set a heap.
struct Keys {
    current: Key,
    of_format_1: Key,
}

impl Generator {
    pub fn prepare(name: &str, settings: &Settings, document: &Document) -> Result<Self> {
        let evosuite = settings.evosuite(document)?;
        let searches = settings.budget.is_some()
            || settings.c3.is_some()
            || settings.randoop.is_some()
            || settings.algorithm.is_some()
            || !settings.options.is_empty()
            || !settings.flags.0.is_empty();
        let command = settings.command(name);
        ensure!(
            command.is_some() || settings.env.0.is_empty() && settings.timeout.is_none(),
            "{}: {name} has `env` or `timeout`, but no `command`\nhint: remove them; a search takes a `budget`",
            document.place(name)
        );
        let kind = match (&settings.folder, &settings.randoop) {
            _ if let Some(kind) = settings.developer_tests => {
                ensure!(
                    !searches && settings.folder.is_none() && command.is_none(),
                    "{}: {name} has `developer_tests` and another source of suites\nhint: make them two generators",
                    document.place(name)
                );
                Kind::Developers(kind)
            }
            _ if let Some(command) = command => {
                ensure!(
                    !searches && settings.folder.is_none(),
                    "{}: {name} has a `command` and settings for a search or a `folder`\nhint: make them two generators",
                    document.place(name)
                );
                Kind::Command(Command::new(&command, Role::Generator, document)?.into())
            }
            (Some(folder), _) => {
                ensure!(
                    !searches,
                    "{}: {name} has a `folder` and settings for a search\nhint: make them two generators",
                    document.place(name)
                );
                Kind::Imported(Importer::new(folder, settings.encoding.as_ref(), document)?)
            }
            (None, Some(jar)) => {
                let is_mixed = settings.algorithm.is_some()
                    || !settings.options.is_empty()
                    || settings.c3.is_some();
                ensure!(
                    !is_mixed,
                    "{}: {name} has `randoop` and settings for EvoSuite\nhint: Randoop takes `budget` and `flags`",
                    document.place(name)
                );
                Kind::Randoop(
                    Randoop::at(&document.existing(jar)?)?,
                    settings.search(&evosuite, document)?,
                )
            }
            (None, None) => Kind::Search(settings.search(&evosuite, document)?),
        };
        Ok(Self {
            evosuite,
            kind,
            guidance: settings.c3,
            reruns: Reruns::default(),
        })
    }

    pub fn needs_contexts(&self) -> bool {
        self.guidance.is_some()
    }

    pub fn importer(&self) -> Option<&Importer> {
        match &self.kind {
            Kind::Imported(importer) => Some(importer),
            _ => None,
        }
    }

    /// Lets EvoSuite judge the options, which may take its download.
    pub fn validate(&self, jvm: &Jvm) -> Result<()> {
        match &self.kind {
            Kind::Search(search) => self.evosuite.validate(jvm, search),
            Kind::Randoop(..) | Kind::Imported(_) | Kind::Command(_) | Kind::Developers(_) => {
                Ok(())
            }
        }
    }

    pub fn has_recorded(&self, session: &Session, search: &SearchId) -> bool {
        let keys = self.keys(session, search);
        session.recording.has(&keys.current) || session.recording.has(&keys.of_format_1)
    }

    fn keys(&self, session: &Session, id: &SearchId) -> Keys {
        let mut key =
            json!({"subject": id.subject, "repeat": id.repeat, "seed": session.seed(id.repeat)});
        if let Some(time_zone) = id.time_zone {
            key["time_zone"] = json!(time_zone);
        }
        match &self.kind {
            Kind::Search(search) => {
                key["evosuite"] = json!(self.evosuite.identity());
                key["search"] = json!(search);
            }
            Kind::Randoop(randoop, search) => {
                key["randoop"] = json!(randoop.sha256);
                key["search"] = json!(search);
            }
            Kind::Imported(_) | Kind::Command(_) | Kind::Developers(_) => {}
        }
        if let Some(guidance) = self.guidance {
            key["c3"] = json!([guidance, id.contexts]);
        }
        let of_format_1 = Key::new("suites", key.clone());
        let heap_mb = session.jvm.bounds.heap_mb;
        if heap_mb != Bounds::default().heap_mb {
            key["heap_mb"] = json!(heap_mb);
        }
        Keys {
            current: Key::new("suites", key),
            of_format_1,
        }
    }

    /// The original suite of one repeat. `contexts` are the subject's, with what they are recorded
    /// under.
    pub fn suite(
        &self,
        session: &Session,
        subject: &Subject,
        repeat: u64,
        contexts: Option<(Vec<Mined>, Value)>,
        redo: Redo,
        receipts: &mut Receipts,
    ) -> Result<Original> {
        let search = match &self.kind {
            Kind::Search(search) | Kind::Randoop(_, search) => search,
            Kind::Imported(importer) => return imported(importer, subject, repeat),
            Kind::Developers(kind) => return by_developers(*kind, subject),
            Kind::Command(command) => {
                let input = Input {
                    session,
                    subject,
                    repeat,
                    suite: None,
                };
                return by_command(command, &input, redo, receipts);
            }
        };
        if let Some(failure) = &subject.untestable {
            return Ok(Original::without_search(Err(failure.clone())));
        }
        if self.guidance.is_some() && contexts.is_none() {
            let why = "the class's source is missing or does not parse, and its contexts are mined from it";
            return Ok(Original::without_search(Err(Failure::new(
                Cause::NoSubject,
                why,
            ))));
        }

        let (mined, contexts) = contexts.unwrap_or_default();
        let id = SearchId {
            subject: &subject.identity,
            time_zone: subject.written_time_zone.as_ref(),
            repeat,
            contexts: &contexts,
        };
        let keys = self.keys(session, &id);
        let heap_mb = Some(session.jvm.bounds.heap_mb);
        // Format 1 did not record the heap, so such a suite is taken to have had today's.
        let key = session
            .recording
            .refile(keys.of_format_1, keys.current, |old: Generated| {
                old.heap_mb
                    .is_none()
                    .then_some(Generated { heap_mb, ..old })
            })?;
        let recorded = session.recording.obtain(&key, redo, || {
            let _slot = session.jvm.slots.take();
            session.gate.admit(Step::Generate)?;
            let jvm = self.jvm_for(subject, &session.jvm)?;
            let attempt =
                || self.search_once(jvm, &subject.target, search, &mined, session.seed(repeat));
            let (generated, log) = self.reruns.search(&key, attempt)?;
            session.keep_log(&key, &log)?;
            Ok(generated)
        })?;
        receipts.add_step(&recorded);
        receipts.retries += u64::from(recorded.value.reruns);
        let outcome = recorded
            .value
            .outcome
            .clone()
            .map_err(as_failure_of_the_search);
        Ok(Original {
            outcome,
            search: Some(recorded.value),
            values: Vec::new(),
        })
    }

    /// What the tool wrote, and its log.
    fn search_once(
        &self,
        jvm: &Jvm,
        target: &Target,
        search: &Search,
        mined: &[Mined],
        seed: u64,
    ) -> Result<(Generated, String)> {
        let evosuite = &self.evosuite;
        match (&self.kind, self.guidance) {
            (Kind::Randoop(randoop, _), _) => {
                randoop.generate(jvm, target, search.budget_seconds, &search.flags, seed)
            }
            (_, Some(guidance)) => Guided {
                evosuite,
                search,
                guidance,
                mined,
            }
            .generate(jvm, target, seed),
            (_, None) => evosuite.generate(jvm, target, search, seed),
        }
    }

    /// The JDK for a search, which both the tool and the class must run on.
    pub fn jvm_for<'j>(&self, subject: &Subject, jvm: &'j Jvm) -> Result<&'j Jvm> {
        let Target { class, release, .. } = &subject.target;
        if !matches!(self.kind, Kind::Search(_)) {
            return jvm.fitting(*release);
        }
        self.evosuite.jvm_for(&subject.target, jvm).with_context(|| {
            format!(
                "{class} is compiled for Java {release}, which is too new for EvoSuite {}, and {}\n\
                 hint: name a newer EvoSuite with `jar:` (github.com/gofraser/evosuite runs on Java 21 and 25); \
                 or choose classes whose sources compile for Java 8, or for Java 11 with `version: 1.2.0`; \
                 or remove `generators`, and let a model write the tests with the approach `direct`",
                self.evosuite.version(),
                subject.why_too_new.as_deref().unwrap_or("no JDK runs both")
            )
        })
    }

    pub fn expected_time(&self) -> Duration {
        match &self.kind {
            Kind::Search(search) | Kind::Randoop(_, search) => {
                Duration::from_secs(search.budget_seconds) + TYPICAL_OVERHEAD
            }
            Kind::Imported(_) | Kind::Command(_) | Kind::Developers(_) => Duration::ZERO,
        }
    }
}

/// A class with no code may have a suite, as a model's for an interface. If it has none, no tool
/// has failed.
fn imported(importer: &Importer, subject: &Subject, repeat: u64) -> Result<Original> {
    let imported = importer.import(&Wanted::of(subject, repeat), &subject.target)?;
    let outcome = match (imported.outcome, &subject.untestable) {
        (Ok(files), _) => Ok(import::with_scaffolding(files, &subject.target.class)),
        (Err(failure), Some(no_code)) if failure.cause == Cause::MissingSuite => {
            Err(no_code.clone())
        }
        (Err(failure), _) => Err(failure),
    };
    Ok(Original {
        values: imported.values,
        ..Original::without_search(outcome)
    })
}

fn by_developers(kind: DeveloperTests, subject: &Subject) -> Result<Original> {
    let outcome = match &subject.developer_tests {
        None => Err(Failure::new(
            Cause::NoSubject,
            "only a bug of Defects4J has developers' tests",
        )),
        Some(Err(failure)) => Err(failure.clone()),
        Some(Ok(folder)) => {
            defects4j::developers_suite(folder, kind, &subject.target)?.ok_or_else(|| {
                Failure::new(
                    Cause::MissingSuite,
                    format!("the bug has no {kind} test class"),
                )
            })
        }
    };
    Ok(Original::without_search(outcome))
}

fn by_command(
    command: &Command,
    input: &Input,
    redo: Redo,
    receipts: &mut Receipts,
) -> Result<Original> {
    if command.reads_source() && input.subject.source.is_none() {
        let why = "the class's source was not found, and this generator reads it";
        return Ok(Original::without_search(Err(Failure::new(
            Cause::NoSubject,
            why,
        ))));
    }
    let ran = command.run(input, redo, receipts)?;
    let name = input.output_name();
    let outcome = ran
        .outcome
        .map(|text| SuiteFiles::single(JavaFile { name, text }, None));
    Ok(Original {
        values: vec![("generation_seconds", ran.seconds.into())],
        ..Original::without_search(outcome)
    })
}

/// Format 1 recorded a search that found no test as `nothing_to_test`. Only classes with code are
/// searched, so that is the search's failure, and must not be counted apart.
fn as_failure_of_the_search(failure: Failure) -> Failure {
    match failure.cause {
        Cause::NothingToTest => Failure::new(Cause::GenerationFailed, "EvoSuite found no test"),
        _ => failure,
    }
}

impl Settings {
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    pub fn needs_contexts(&self) -> bool {
        self.c3.is_some()
    }

    pub fn takes_developer_tests(&self) -> bool {
        self.developer_tests.is_some()
    }

    pub fn reads_source(&self) -> bool {
        self.needs_contexts()
            || self
                .command("")
                .is_some_and(|command| command.reads_source())
    }

    /// The newest Java release whose classes it can write tests for.
    pub fn newest_release(&self, document: &Document) -> Result<u32> {
        let is_given = self.folder.is_some() || self.takes_developer_tests();
        if is_given || self.randoop.is_some() || !self.command.0.is_empty() {
            return Ok(u32::MAX);
        }
        Ok(self.evosuite(document)?.newest_release())
    }

    fn evosuite(&self, document: &Document) -> Result<EvoSuite> {
        let evosuite = match (&self.jar, self.version.as_deref()) {
            (Some(jar), _) => EvoSuite::named(document.existing(jar)?)
                .with_context(|| document.place(&jar.to_string_lossy()))?,
            (None, None | Some("1.0.6")) => EvoSuite::V1_0_6,
            (None, Some("1.2.0")) => EvoSuite::V1_2_0,
            (None, Some(other)) => {
                bail!(
                    "{}: EvoSuite {other} is not pinned\nhint: write 1.0.6 or 1.2.0, or name any version's `jar`",
                    document.place(other)
                )
            }
        };
        if let Some(version) = self
            .version
            .as_ref()
            .filter(|version| *version != evosuite.version())
        {
            bail!(
                "{}: that jar is EvoSuite {}\nhint: correct or remove `version`",
                document.place(version),
                evosuite.version()
            );
        }
        Ok(evosuite)
    }

    fn command(&self, name: &str) -> Option<command::Settings> {
        (!self.command.0.is_empty()).then(|| command::Settings {
            name: Label(name.to_owned()),
            run: self.command.clone(),
            env: self.env.clone(),
            timeout: self.timeout,
        })
    }

    fn search(&self, evosuite: &EvoSuite, document: &Document) -> Result<Search> {
        // EvoSuite 1.0 searches for whole suites by default, which seldom gets round to one goal
        // among many.
        let for_goals = (self.c3.is_some() && evosuite.is_1_0()).then(|| "MOSA".into());
        let algorithm = self
            .algorithm
            .as_ref()
            .map(|name| name.to_uppercase())
            .or(for_goals);
        if let Some((name, hint)) = RESERVED_OPTIONS
            .iter()
            .find(|(name, _)| self.options.contains_key(*name))
        {
            bail!(
                "{}: suitelab sets the option {name} itself\nhint: {hint}",
                document.place(name)
            );
        }
        let search = Search {
            budget_seconds: self
                .budget
                .map_or(DEFAULT_BUDGET, |budget| budget.0)
                .as_secs(),
            algorithm,
            options: self
                .options
                .iter()
                .map(|(name, values)| (name.clone(), values.0.join(":")))
                .collect(),
            flags: self.flags.0.clone(),
        };
        evosuite
            .require_algorithm(&search)
            .with_context(|| document.place("algorithm"))?;
        Ok(search)
    }
}
