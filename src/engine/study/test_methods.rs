//! The study of test-method quality (Veloso and Hora): an experiment file with `study:
//! test-methods`.
//! It never changes a repository.
//!
//! It scores every test method of some repositories. Choosing and comparing groups is the report's
//! job.

mod build;
mod methods;
mod mutants;

use std::{
    collections::HashSet,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Kind;
use crate::{
    base::{
        failure::Failure,
        store::{Output, Overwrite, files},
        terminal,
        text::Encoding,
        yaml::{Document, Label, List},
    },
    engine::experiment::{self, Limits},
    report::{
        self, Groups,
        record::{
            StudyFile,
            study::{self, MethodStudy, Overview, Studied},
        },
    },
    services::{
        checkout::{self, Checkout},
        jvm::{Bounds, Mutators},
        session::Session,
    },
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(rename = "study")]
    _kind: Kind,
    repositories: Vec<Repository>,
    group_size: Option<NonZeroUsize>,
    seed: Option<u64>,
    jdk: Option<PathBuf>,
    #[serde(default)]
    limits: Limits,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Repository {
    git: String,
    name: Option<Label>,
    revision: Option<String>,
    module: Option<String>,
    test_sources: Option<String>,
    classes: Option<PathBuf>,
    test_classes: Option<PathBuf>,
    classpath: List<PathBuf>,
    exclude: List<String>,
    /// Left out of the plan unless it is set, so that a record of format 1 keeps its plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
}

pub struct TestMethods {
    document: Arc<Document>,
    settings: Settings,
}

impl TestMethods {
    pub(super) fn new(document: Arc<Document>) -> Result<Self> {
        let settings: Settings = document.parse()?;
        let at = document.place("repositories");
        ensure!(
            !settings.repositories.is_empty(),
            "{at}: there are no repositories\nhint: list at least one"
        );
        let mut names = HashSet::new();
        for repository in &settings.repositories {
            ensure!(
                !repository.git.is_empty(),
                "{at}: a repository has no `git`\nhint: add its address or folder"
            );
            let at = document.place(&repository.git);
            ensure!(
                !repository.name().is_empty(),
                "{at}: this repository needs a name\nhint: add `name`"
            );
            ensure!(
                names.insert(repository.name()),
                "{at}: two repositories are called {}\nhint: give one another `name`",
                repository.name()
            );
            ensure!(
                repository.classes.is_some() == repository.test_classes.is_some(),
                "{at}: `classes` and `test_classes` go together\nhint: name both, or neither for a Maven or Gradle build"
            );
        }
        Ok(Self { document, settings })
    }

    pub fn open_results(&self, chosen: Option<&Path>, overwrite: Overwrite) -> Result<Output> {
        experiment::open_results(&self.document, chosen, overwrite)
    }

    pub fn project_names(&self) -> Vec<String> {
        self.settings
            .repositories
            .iter()
            .map(Repository::name)
            .collect()
    }

    /// A record for each repository. One that has not run under today's settings is pending.
    pub fn records(&self, results: &Path) -> Result<Vec<Studied>> {
        let earlier = MethodStudy::read(results)?.repositories;
        let bounds = self.settings.limits.bounds(&self.document)?;
        let record = |repository: &Repository| {
            let plan = self.plan(repository, &bounds);
            let overview = Overview {
                project: repository.name(),
                error: Some("not run".into()),
                ..Overview::default()
            };
            earlier
                .iter()
                .find(|record| record.plan == plan)
                .cloned()
                .unwrap_or(Studied {
                    plan,
                    overview,
                    methods: Vec::new(),
                })
        };
        Ok(self.settings.repositories.iter().map(record).collect())
    }

    /// A hash of the settings that a repository's record depends on. Those that format 1 lacked count
    /// only where they are set, so that its records stay current.
    fn plan(&self, repository: &Repository, bounds: &Bounds) -> String {
        let limits = json!({"heap_mb": bounds.heap_mb, "test_timeout": bounds.test_timeout});
        let mut plan = vec![json!(repository), json!(self.settings.jdk), limits];
        let readable = &self.settings.limits.readable.0;
        plan.extend(readable.iter().map(|path| json!(path)));
        if !bounds.enable_assertions {
            plan.push(json!({"enable_assertions": false}));
        }
        if bounds.mutators != Mutators::default() {
            plan.push(json!({"mutators": bounds.mutators}));
        }
        files::digest_json(&plan.into())
    }

    /// Studies the named repositories. One that cannot be had or built stays as it was, and the
    /// rest go on.
    pub fn run(
        &self,
        results: &Output,
        projects: &[String],
        jobs: Option<NonZeroUsize>,
    ) -> Result<Vec<Studied>> {
        let _lock = experiment::lock(results.folder())?;
        let setup =
            self.settings
                .limits
                .setup(self.settings.jdk.as_deref(), jobs, &self.document)?;
        let session = Session::open(setup)?;
        let jvm = &session.jvm;
        let mut records = self.records(results.folder())?;
        for (index, repository) in self.settings.repositories.iter().enumerate() {
            if !projects.contains(&repository.name()) {
                continue;
            }
            match self
                .study(&session, repository)
                .with_context(|| self.document.place(&repository.git))
            {
                Ok((overview, methods)) => {
                    records[index].overview = overview;
                    records[index].methods = methods;
                }
                Err(error) if records[index].overview.commit.is_some() => {
                    terminal::warn(format!(
                        "{error:#}\n{} keeps the result of its last run",
                        repository.name()
                    ));
                }
                Err(error) => {
                    terminal::note(format!("error: {error:#}"));
                    let why = jvm.home.without_local_paths(
                        &error.root_cause().to_string(),
                        &self.document.resolve(""),
                    );
                    let error = Some(Failure::one_line(why.lines().next().unwrap_or_default()));
                    records[index].overview = Overview {
                        project: repository.name(),
                        error,
                        ..Overview::default()
                    };
                }
            }
            let repositories = records.clone();
            MethodStudy { repositories }.write(results)?;
        }
        Ok(records)
    }

    pub fn report(&self, records: &[Studied], results: &Output) -> Result<[report::Table; 2]> {
        let size = self.settings.group_size.map_or(100, usize::from);
        report::write_study(
            records,
            &Groups::draw(records, size, self.settings.seed.unwrap_or(1)),
            results,
        )
    }

    fn study(
        &self,
        session: &Session,
        repository: &Repository,
    ) -> Result<(Overview, Vec<study::TestMethod>)> {
        let jvm = &session.jvm;
        let revision = repository.revision.as_deref();
        let checkout = if checkout::is_address(&repository.git) {
            Checkout::remote(&jvm.home, &repository.git, revision)?
        } else {
            Checkout::local(&self.document.existing(repository.git.as_ref())?, revision)?
        };
        let built = build::build(jvm, repository, &checkout, &self.document)?;
        let mutated = mutants::run(&built, &session.gate, &repository.name())?;
        let methods = methods::select(repository, &checkout, &built, &mutated.tallies)?;
        let overview = Overview {
            methods_selected: Some(methods.len() as u64),
            commit: Some(checkout.commit.to_string()),
            ..mutated.overview
        };
        Ok((overview, methods))
    }
}

impl Repository {
    fn name(&self) -> String {
        let last = self
            .git
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit('/')
            .find(|part| !part.is_empty());
        self.name
            .clone()
            .unwrap_or_else(|| Label::from_free_text(last.unwrap_or_default()))
            .0
    }

    /// A path within the repository, from one within the module.
    fn in_module(&self, path: &str) -> String {
        let parts = self
            .module
            .iter()
            .flat_map(|module| module.split('/'))
            .chain(path.split('/'));
        parts
            .filter(|part| !["", "."].contains(part))
            .collect::<Vec<_>>()
            .join("/")
    }
}
