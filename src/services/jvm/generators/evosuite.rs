//! Runs EvoSuite, which exits 0 whatever happened: success is a suite with a test in it.
//! It never judges that suite.

mod algorithms;
mod phases;
mod stand_in;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::Serialize;
use serde_json::json;

pub use self::stand_in::stand_in_scaffolding;
use super::search::Generated;
use crate::{
    base::{
        failure::{Cause, Failure},
        process::{Exit, Finished},
        store::{Key, files},
        text,
    },
    java::{self, Source, Suite, symbols::Container},
    services::{
        jvm::{
            Jvm, TOOL_DEADLINE, confined::Needs, java_file::JavaFile, join, refuse_if_signalled,
            suite_files::SuiteFiles, target::Target, time_zone::TimeZone,
        },
        tools::{self, pins},
    },
};

/// EvoSuite's own allowance for start-up, minimising, assertions and writing is 420 s.
const OVERHEAD: Duration = Duration::from_secs(480);
/// Options that suitelab sets, and what to write instead.
pub const RESERVED_OPTIONS: [(&str, &str); 7] = [
    ("random_seed", "use `seed` at the top of the experiment"),
    ("algorithm", "write `algorithm` beside `options`"),
    (
        "test_dir",
        "leave it out; suites are written to the results folder",
    ),
    ("report_dir", "leave it out"),
    ("output_variables", "leave it out"),
    ("TARGET_CLASS", "list the class under `subjects`"),
    ("CP", "the class path comes from `subjects`"),
];

#[derive(Clone, Debug)]
pub enum EvoSuite {
    V1_0_6,
    V1_2_0,
    Named {
        path: PathBuf,
        version: String,
        sha256: String,
    },
}

/// The settings of a search. They are part of the recording's keys.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    pub budget_seconds: u64,
    pub algorithm: Option<String>,
    pub options: BTreeMap<String, String>,
    pub flags: Vec<String>,
}

impl EvoSuite {
    pub fn named(path: PathBuf) -> Result<Self> {
        let mut jar = Container::open(&path)?;
        ensure!(
            jar.manifest_attribute("Main-Class")?
                .is_some_and(|class| class.ends_with("org.evosuite.EvoSuite")),
            "{} is not EvoSuite's main jar\nhint: name evosuite-<version>.jar, not the standalone runtime",
            path.display()
        );
        let version = jar
            .manifest_attribute("Implementation-Version")?
            .unwrap_or("unknown".into());
        Ok(Self::Named {
            version,
            sha256: files::digest_path(&path)?,
            path,
        })
    }

    pub fn version(&self) -> &str {
        match self {
            Self::V1_0_6 => "1.0.6",
            Self::V1_2_0 => "1.2.0",
            Self::Named { version, .. } => version,
        }
    }

    /// Release 1.1 brought DynaMOSA and Java 11.
    pub fn is_1_0(&self) -> bool {
        self.version().starts_with("1.0.")
    }

    /// The jar's SHA-256, so a pinned jar that the user names is the same as the managed one.
    pub fn identity(&self) -> &str {
        match self {
            Self::V1_0_6 => pins::EVOSUITE_1_0_6.sha256,
            Self::V1_2_0 => pins::EVOSUITE_1_2_0.1,
            Self::Named { sha256, .. } => sha256,
        }
    }

    pub fn jar(&self, jvm: &Jvm) -> Result<PathBuf> {
        let (file, sha256) = pins::EVOSUITE_1_2_0;
        let folder = match self {
            Self::V1_0_6 => return jvm.pinned_jar(&pins::EVOSUITE_1_0_6),
            Self::V1_2_0 => tools::install(&jvm.home, pins::EVOSUITE_1_2_0_FOLDER, |folder| {
                tools::download(
                    &format!("{}/{file}", pins::EVOSUITE_1_2_0_RELEASE),
                    sha256,
                    &folder.join(file),
                )
                .map_err(|error| {
                    anyhow::anyhow!(
                        "{error:#}\nhint: or fetch the jar elsewhere and name it with `jar:`"
                    )
                })
            })?,
            // Copied, because the runtime finds its agent only in a jar with "evosuite" in its
            // name.
            Self::Named { path, sha256, .. } => {
                let copy =
                    |folder: &Path| Ok(fs::copy(path, folder.join("evosuite.jar")).map(drop)?);
                return Ok(tools::install(
                    &jvm.home,
                    &format!("evosuite-{}", &sha256[..12]),
                    copy,
                )?
                .join("evosuite.jar"));
            }
        };
        Ok(folder.join(file))
    }

    /// The newest Java release that it runs on and reads the classes of. No such limit is known of
    /// the versions after the last release.
    pub fn newest_release(&self) -> u32 {
        let version = self.version();
        if self.is_1_0() {
            8
        } else if version.starts_with("1.1.") || version.starts_with("1.2.0") {
            11
        } else {
            u32::MAX
        }
    }

    /// A JDK that runs both this version and the target, if there is one.
    pub fn jvm_for<'j>(&self, target: &Target, jvm: &'j Jvm) -> Option<&'j Jvm> {
        // A version for today's JDKs gets the build's, on which the class's libraries load too.
        let wanted = target.test_setup.release.min(self.newest_release());
        let usual = jvm.fitting(target.release.max(wanted)).ok()?;
        usual.within(target.release..=self.newest_release())
    }

    /// Lets EvoSuite judge the user's options now, and not once in every cell.
    pub fn validate(&self, jvm: &Jvm, search: &Search) -> Result<()> {
        if search.algorithm.is_none() && search.options.is_empty() && search.flags.is_empty() {
            return Ok(());
        }
        let jvm = jvm.within(8..=self.newest_release()).unwrap_or(jvm);
        let key = Key::new("evosuite-options", json!([self.identity(), search]));
        jvm.home.store().value(&key, || {
            let scratch = jvm.home.scratch()?;
            let class_path = &[self.jar(jvm)?];
            let needs = Needs { class_path, time_zone: &TimeZone::default(), evosuite_agent: false };
            let job = jvm.confined_java(scratch.path(), &needs)?.arg("-jar").args(class_path);
            let finished = job.args(search.arguments(self)).arg("-listParameters").deadline(TOOL_DEADLINE).run()?;
            refuse_if_signalled(&finished)?;
            if finished.succeeded() && !finished.output.contains("Parsing failed") {
                return Ok(());
            }
            let complaint =
                finished.output.lines().find(|line| !line.starts_with("Picked up") && !line.contains("Fatal crash"));
            bail!(
                "EvoSuite {} refuses these settings: {}\nhint: `java -jar {} -listParameters` lists its options",
                self.version(),
                complaint.unwrap_or_default().trim(),
                self.jar(jvm)?.display()
            )
        })
    }

    /// Returns the result and the log.
    pub fn generate(
        &self,
        jvm: &Jvm,
        target: &Target,
        search: &Search,
        seed: u64,
    ) -> Result<(Generated, String)> {
        let jar = self.jar(jvm)?;
        let _cores = jvm.home.share_cores()?;
        let scratch = jvm.home.scratch()?;
        let heap = jvm.bounds.heap_mb;
        let class_path = &[&target.class_path[..], std::slice::from_ref(&jar)].concat();
        let finished = jvm
            .confined_java(
                scratch.path(),
                &Needs {
                    class_path,
                    time_zone: &target.time_zone,
                    evosuite_agent: true,
                },
            )?
            .arg("-jar")
            .arg(jar)
            .args([
                "-class",
                &target.class,
                "-projectCP",
                &join(&target.class_path)?,
            ])
            .args(["-seed", &seed.to_string(), "-mem", &heap.to_string()])
            .args(search.arguments(self))
            .args([
                "-Dtest_dir=tests",
                "-Dreport_dir=report",
                "-Doutput_variables=algorithm,strategy,Statements_Executed",
            ])
            .deadline(search.deadline())
            .watching_for(phases::PHRASES)
            .run()?;
        refuse_if_signalled(&finished)?;
        let neutral = |text: &str| jvm.home.without_local_paths(text, scratch.path());
        let statistics = read_statistics(&scratch.path().join("report/statistics.csv"));
        let is_evolutionary = |_: &&String| {
            statistics
                .get("strategy")
                .is_some_and(|strategy| !strategy.starts_with("RANDOM") && strategy != "DSE")
        };
        let generated = Generated {
            outcome: read_suite(&scratch.path().join("tests"), &finished, neutral)?,
            version: finished
                .output
                .lines()
                .find_map(|line| line.strip_prefix("* EvoSuite "))
                .map(|version| version.trim().to_owned()),
            algorithm: statistics
                .get("algorithm")
                .filter(is_evolutionary)
                .or(statistics.get("strategy"))
                .cloned(),
            statements_executed: statistics
                .get("Statements_Executed")
                .and_then(|count| count.parse().ok()),
            jdk: jvm.version.clone(),
            seconds: finished.seconds,
            effort: phases::effort(&finished.milestones, search),
            phases_timed_out: Some(phases::timed_out(&finished.milestones, search)),
            reruns: 0,
            heap_mb: Some(jvm.bounds.heap_mb),
        };
        Ok((generated, finished.log()))
    }
}

impl Search {
    fn arguments(&self, evosuite: &EvoSuite) -> Vec<String> {
        let budget = self.budget_seconds.to_string();
        let defaults = [
            ("search_budget", &*budget),
            ("stopping_condition", "MaxTime"),
            ("show_progress", "false"),
        ];
        let mut options: BTreeMap<&str, &str> = defaults.into();
        options.extend(
            self.options
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str())),
        );
        if !options["stopping_condition"].eq_ignore_ascii_case("MaxTime") {
            // A search that counts steps would otherwise be cut at EvoSuite's 120 s.
            options.entry("global_timeout").or_insert(&budget);
        }
        if options
            .get("test_format")
            .is_some_and(|it| it.eq_ignore_ascii_case("JUNIT5"))
        {
            // With its default, EvoSuite writes suites that its own extension refuses to run.
            options.entry("use_separate_classloader").or_insert("false");
        }
        let mut arguments = self.flags.clone();
        if let Some(algorithm) = &self.algorithm {
            options.insert("algorithm", algorithm);
            // Under the wrong strategy an algorithm runs, but is not what its name promises.
            if !self.flags.iter().any(|flag| flag.starts_with("-generate")) {
                arguments.push(evosuite.strategy_for(algorithm).into());
            }
        }
        arguments.extend(
            options
                .iter()
                .map(|(name, value)| format!("-D{name}={value}")),
        );
        arguments
    }

    /// The value of a numeric option, if the user set it.
    fn number(&self, option: &str) -> Option<f64> {
        self.options.get(option)?.parse().ok()
    }

    /// The seconds after which the search ends, whatever it has reached.
    fn time_limit(&self) -> f64 {
        let condition = self.options.get("stopping_condition");
        let counts_seconds =
            condition.is_none_or(|condition| condition.eq_ignore_ascii_case("MaxTime"));
        let option = if counts_seconds {
            "search_budget"
        } else {
            "global_timeout"
        };
        self.number(option).unwrap_or(self.budget_seconds as f64)
    }

    fn deadline(&self) -> Duration {
        let counts_steps = self.options.contains_key("stopping_condition");
        // These are in seconds; the plain `timeout` is in milliseconds and for one test.
        let raised = self.options.iter().filter(|(name, _)| {
            name.ends_with("_timeout") || *name == "search_budget" && !counts_steps
        });
        let extra: u64 = raised
            .filter_map(|(_, seconds)| seconds.parse::<u32>().ok())
            .map(u64::from)
            .sum();
        OVERHEAD + Duration::from_secs(self.budget_seconds + extra)
    }
}

fn read_statistics(file: &Path) -> HashMap<String, String> {
    let row = csv::Reader::from_path(file)
        .ok()
        .and_then(|mut reader| reader.deserialize().next()?.ok());
    row.unwrap_or_default()
}

fn read_suite(
    folder: &Path,
    finished: &Finished,
    neutral: impl Fn(&str) -> String,
) -> Result<Result<SuiteFiles, Failure>> {
    let failure = |cause, detail: &str| Ok(Err(Failure::new(cause, neutral(detail))));
    if finished.exit == Exit::Deadline {
        return failure(
            Cause::GenerationTimeout,
            &format!("EvoSuite had not ended after {:.0} s", finished.seconds),
        );
    }
    let mut suite = None;
    let mut scaffolding = None;
    for path in if folder.is_dir() {
        files::list_java(folder)?
    } else {
        Vec::new()
    } {
        let name = path
            .file_name()
            .context("a listed file has a name")?
            .to_string_lossy()
            .into_owned();
        let text = match text::read(&path, java::MAX_BYTES) {
            Ok(text) => text,
            Err(why) => {
                return failure(
                    Cause::GenerationFailed,
                    &format!("cannot read {name}: {}", why.root_cause()),
                );
            }
        };
        let slot = if name.ends_with("_scaffolding.java") {
            &mut scaffolding
        } else {
            &mut suite
        };
        slot.get_or_insert(JavaFile {
            name,
            text: neutral(&without_timestamp(&text)),
        });
    }
    let Some(suite) =
        suite.filter(|suite| scaffolding.is_some() || !suite.text.contains("_scaffolding"))
    else {
        let complaint = finished.output.lines().find(|line| {
            ["* Error", "ERROR", "Exception in"]
                .iter()
                .any(|sign| line.contains(sign))
        });
        return failure(
            Cause::GenerationFailed,
            &format!(
                "EvoSuite wrote no suite: {}",
                complaint.map_or_else(|| finished.last_lines(2), str::to_owned)
            ),
        );
    };
    if Source::parse(&suite.text).is_ok_and(|source| Suite::of(&source).tests.is_empty()) {
        return failure(Cause::GenerationFailed, "EvoSuite found no test");
    }
    Ok(Ok(SuiteFiles::single(suite, scaffolding)))
}

fn without_timestamp(text: &str) -> String {
    static TIMESTAMP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^ \* \w{3} \w{3} \d\d [\d:]{8} \S+ \d{4}\r?\n").unwrap());
    TIMESTAMP.replace(text, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(algorithm: Option<&str>, options: &[(&str, &str)]) -> String {
        let options = options
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect();
        Search {
            budget_seconds: 180,
            algorithm: algorithm.map(String::from),
            options,
            flags: vec![],
        }
        .arguments(&EvoSuite::V1_0_6)
        .join(" ")
    }

    #[test]
    fn an_algorithm_brings_its_strategy() {
        assert!(
            arguments(Some("DYNAMOSA"), &[]).starts_with("-generateMOSuite -Dalgorithm=DYNAMOSA")
        );
        assert!(arguments(Some("MONOTONIC_GA"), &[]).starts_with("-generateSuite "));
        assert!(arguments(Some("MIO"), &[]).starts_with("-generateSuite "));
        assert!(!arguments(None, &[]).contains("-generate"));
    }

    #[test]
    fn the_budget_caps_a_search_that_counts_steps() {
        let counted = arguments(
            None,
            &[
                ("stopping_condition", "MaxStatements"),
                ("search_budget", "5000"),
            ],
        );
        assert!(counted.contains("-Dglobal_timeout=180 -Dsearch_budget=5000 "));
    }
}
