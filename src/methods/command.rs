//! A researcher's own tool: a command that writes a suite, rewrites one or measures one.
//!
//! The command is the user's, so it is bounded in time but not confined. No shell is involved,
//! so a placeholder's value is always one argument.

mod numbers;
mod tool_files;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::{
    numbers::Numbers,
    tool_files::{Digests, ToolFiles},
};
use crate::{
    base::{
        failure::{Accident, Cause, Failure},
        process::{Exit, Job},
        row::Datum,
        store::{Key, Redo, files},
        text,
        yaml::{Document, Label, List, Time},
    },
    java::{self, symbols},
    services::{
        jvm::{self, check::SuiteFiles},
        session::{Receipts, Session, Step},
    },
    subjects::Subject,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// `EX_TEMPFAIL`: how a tool says that the fault was not its input's.
const TRY_AGAIN_LATER: i32 = 75;
const ALWAYS_PASSED: [&str; 5] = ["PATH", "HOME", "LANG", "LC_ALL", "JAVA_HOME"];

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "CommandSettings")]
pub struct Settings {
    pub name: Label,
    pub run: List<String>,
    /// Variables that the command may see, beside `PATH` and `HOME`.
    #[serde(default)]
    pub env: List<String>,
    pub timeout: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Generator,
    Approach,
    Measure,
}

/// What one run of a command is about.
pub struct Input<'a> {
    pub session: &'a Session,
    pub subject: &'a Subject,
    pub repeat: u64,
    /// `None` for a generator.
    pub suite: Option<&'a SuiteFiles>,
}

pub struct Command {
    role: Role,
    words: Vec<String>,
    /// The experiment's folder, where the command runs.
    folder: PathBuf,
    place: String,
    settings: Settings,
    identity: Value,
    /// The same, if git has given its scripts other line ends in a clone.
    identity_as_committed: Value,
    tool_files: ToolFiles,
}

#[derive(Serialize, Deserialize)]
pub struct Ran {
    /// The suite that it wrote or, for a measure, the lines that hold its numbers.
    pub outcome: Result<String, Failure>,
    pub seconds: f64,
    /// The tool as it was when it wrote this.
    #[serde(default)]
    tool_files: Digests,
    /// Otherwise a measure's lines are only those of a plain name and a plain number.
    #[serde(default)]
    has_all_lines: bool,
}

impl Settings {
    pub fn reads_source(&self) -> bool {
        self.run.0.iter().any(|word| word.contains("{source}"))
    }
}

impl Input<'_> {
    /// The name of the file that `{output}` stands for.
    pub fn output_name(&self) -> String {
        let class = symbols::split_name(&self.subject.target.class)
            .1
            .replace('$', "");
        self.suite.map_or(format!("{class}Test.java"), |files| {
            files.suite.name.clone()
        })
    }
}

impl Command {
    pub fn reads_source(&self) -> bool {
        self.settings.reads_source()
    }

    /// The numbers that a measure prints, each under the command's name and its own. One more column
    /// says why the command failed, or which lines could not be read.
    pub fn measure(&self, task: &Input, receipts: &mut Receipts) -> Result<Vec<(String, Datum)>> {
        let column = |name: &str| format!("{}_{name}", self.settings.name.0);
        Ok(match self.run(task, Redo::Never, receipts)?.outcome {
            Ok(printed) => {
                let Numbers { values, unread } = numbers::read(&printed);
                let mut columns: Vec<_> = values
                    .into_iter()
                    .map(|(name, it)| (column(&name), it.into()))
                    .collect();
                if !unread.is_empty() {
                    let why = format!("no number, or two for one name, in: {}", unread.join(" | "));
                    columns.push((column(numbers::ERROR), Failure::one_line(&why).into()));
                }
                columns
            }
            Err(failure) => vec![(column(numbers::ERROR), failure.detail.into())],
        })
    }

    /// From the recording, unless the tool has changed since.
    pub fn run(&self, task: &Input, redo: Redo, receipts: &mut Receipts) -> Result<Ran> {
        let recording = &task.session.recording;
        let key = self.key(task)?;
        let recorded = recording.find::<Ran>(key.id())?;
        let has_changed = recorded.is_some_and(|recorded| {
            self.tool_files.differ_from(&recorded.tool_files)
                || self.role == Role::Measure && !recorded.has_all_lines
        });
        // A replay shows what was recorded, on machines whose tools differ too.
        let redo = if has_changed && !recording.is_replay() {
            Redo::Always
        } else {
            redo
        };
        let recorded = recording.obtain(&key, redo, || {
            let _slot = task.session.jvm.slots.take();
            task.session.gate.admit(Step::Command)?;
            self.execute(task, &key)
        })?;
        receipts.add_step(&recorded);
        Ok(recorded.value)
    }

    pub fn new(settings: &Settings, role: Role, document: &Document) -> Result<Self> {
        let place = document.place(&settings.name.0);
        let words = match &settings.run.0[..] {
            [line] => shlex::split(line).with_context(|| {
                format!(
                    "{place}: a quote in `run` is not closed\nhint: write the command as a list"
                )
            })?,
            words => words.to_vec(),
        };
        let passes = |placeholder| words.iter().any(|word| word.contains(placeholder));
        match role {
            Role::Generator => ensure!(
                passes("{output}") && !passes("{suite}"),
                "{place}: a generator's command is told where to write, and has no suite to read\nhint: pass it {{class}}, {{classpath}} and {{output}}"
            ),
            Role::Approach => ensure!(
                passes("{output}"),
                "{place}: the command is not told where to write\nhint: pass it {{suite}} to read and {{output}} to write"
            ),
            Role::Measure => ensure!(
                passes("{suite}"),
                "{place}: the command is not told what to measure\nhint: pass it {{suite}}"
            ),
        }
        let folder = document.resolve(".");
        // A script beside the experiment is part of it: when it is edited, its old rewrites no
        // longer count.
        let scripts = words
            .iter()
            .filter(|word| !word.starts_with('/'))
            .map(|word| folder.join(word))
            .filter(|path| path.is_file());
        let portable: Vec<_> = words
            .iter()
            .map(|word| {
                if word.starts_with('/') {
                    word.rsplit('/').next().unwrap_or(word)
                } else {
                    word
                }
            })
            .collect();
        let command = files::digest_json(&json!(portable));
        let identity = |files| json!({"name": settings.name, "command": command, "files": files});
        let scripts: Vec<_> = scripts.collect();
        let as_committed = scripts.iter().map(|it| files::digest_as_committed(it));
        let identity_as_committed =
            identity(files::digest(as_committed.collect::<Result<String>>()?));
        let identity = identity(files::digest_paths(&scripts)?);
        let tool_files = ToolFiles::named_by(&words, document);
        Ok(Self {
            role,
            words,
            folder,
            place,
            settings: settings.clone(),
            identity,
            identity_as_committed,
            tool_files,
        })
    }

    fn key(&self, task: &Input) -> Result<Key> {
        let as_committed = self.key_of(&self.identity_as_committed, task)?;
        if task.session.recording.has(&as_committed) {
            return Ok(as_committed);
        }
        self.key_of(&self.identity, task)
    }

    fn key_of(&self, tool: &Value, task: &Input) -> Result<Key> {
        let suite = task.suite.map(|files| files::digest(files.whole_text()));
        let mut fields = json!({"subject": task.subject.identity, "tool": tool, "repeat": task.repeat, "suite": suite});
        let of_format_1 = Key::new("rewrites", fields.clone());
        if self.words.iter().any(|word| word.contains("{seed}")) {
            fields["seed"] = json!(task.session.seed(task.repeat));
        }
        fields["timeout"] = json!(self.timeout().as_secs());
        match self.role {
            Role::Generator => return Ok(Key::new("generated", fields)),
            Role::Measure => return Ok(Key::new("measured", fields)),
            Role::Approach => {}
        }
        // Format 1 recorded neither the seed nor the tool's files, so such an entry is taken to be
        // of today's.
        task.session
            .recording
            .refile(of_format_1, Key::new("rewrites", fields), |old: Ran| {
                let timed_out = old
                    .outcome
                    .as_ref()
                    .is_err_and(|failure| failure.cause == Cause::CommandTimeout);
                let fits_the_timeout = timed_out == (old.seconds >= self.timeout().as_secs_f64());
                fits_the_timeout.then(|| Ran {
                    tool_files: self.tool_files.digests().clone(),
                    ..old
                })
            })
    }

    fn timeout(&self) -> Duration {
        self.settings
            .timeout
            .map_or(DEFAULT_TIMEOUT, |timeout| timeout.0)
    }

    fn execute(&self, task: &Input, key: &Key) -> Result<Ran> {
        let target = &task.subject.target;
        let home = &task.session.jvm.home;
        let scratch = home.scratch()?;
        let input = scratch.path().join("input");
        let output = scratch.path().join("output").join(task.output_name());
        for file in task.suite.into_iter().flat_map(SuiteFiles::all) {
            files::write(&input.join(&file.name), &file.text)?;
        }
        let source = scratch
            .path()
            .join(format!("{}.java", symbols::split_name(&target.class).1));
        files::write(&source, task.subject.source.as_deref().unwrap_or_default())?;
        std::fs::create_dir(scratch.path().join("output"))?;
        let values = [
            (
                "{suite}",
                input.join(task.output_name()).display().to_string(),
            ),
            ("{output}", output.display().to_string()),
            ("{source}", source.display().to_string()),
            ("{class}", target.class.clone()),
            ("{classpath}", jvm::join(&target.class_path)?),
            ("{seed}", task.session.seed(task.repeat).to_string()),
        ];
        let fill = |word: &String| {
            values.iter().fold(word.clone(), |word, (name, value)| {
                word.replace(name, value)
            })
        };
        let program = if self.words[0].contains('/') {
            self.folder.join(&self.words[0])
        } else {
            self.words[0].clone().into()
        };
        let passed = || self.settings.env.0.iter().map(String::as_str);
        let job = Job::new(program, &self.folder)
            .args(self.words[1..].iter().map(fill))
            .inherit(ALWAYS_PASSED.into_iter().chain(passed()));
        let job = job.deadline(self.timeout());
        let before = self.tool_files.stamps();
        let mut finished = job
            .run()
            .with_context(|| format!("{}: the command of {}", self.place, self.settings.name.0))?;
        for secret in passed()
            .filter_map(|name| std::env::var(name).ok())
            .filter(|value| value.len() >= 8)
        {
            finished.output = finished.output.replace(&secret, "[hidden]");
        }
        task.session.keep_log(key, &finished.log())?;
        let neutral = |text: String| {
            home.without_local_paths(&text, scratch.path())
                .replace(&*self.folder.to_string_lossy(), ".")
        };
        let failure = |cause, what: &str| {
            Err(Failure::new(
                cause,
                neutral(format!("{what} {}", finished.last_lines(2))),
            ))
        };
        // Shells and JVMs report a signal as 128 plus its number.
        match finished.exit {
            Exit::Code(129 | 130 | 137 | 143) => {
                bail!(Accident::new(
                    Cause::Killed,
                    "the command was killed from outside"
                ))
            }
            Exit::Code(TRY_AGAIN_LATER) => bail!(Accident::new(
                Cause::Outage,
                neutral(finished.last_lines(2))
            )),
            _ => {}
        }
        let outcome = match (finished.exit, text::read(&output, java::MAX_BYTES)) {
            (Exit::Deadline, _) => failure(
                Cause::CommandTimeout,
                "the command had not ended at its `timeout`.",
            ),
            (Exit::Code(0), _) if self.role == Role::Measure => {
                match neutral(numbers::lines_in(&finished.output)) {
                    none if none.is_empty() => failure(
                        Cause::CommandFailed,
                        "the command printed no line such as `warnings 3`.",
                    ),
                    numbers => Ok(numbers),
                }
            }
            (Exit::Code(0), Ok(text)) => Ok(text),
            (Exit::Code(0), Err(why)) => failure(
                Cause::CommandFailed,
                &format!("the command left no suite ({}).", why.root_cause()),
            ),
            (exit, _) => failure(
                Cause::CommandFailed,
                &format!("the command ended with {exit}."),
            ),
        };
        Ok(Ran {
            outcome,
            seconds: finished.seconds,
            tool_files: self.tool_files.unwritten_since(&before),
            has_all_lines: true,
        })
    }
}
