//! Selects test methods by the paper's four rules, and measures each one's code and past.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};

use super::{Repository, build::Built};
use crate::{
    analysis::{
        history::{History, Past},
        metrics::smells::{self, Profile},
        mutation::{Outcome, Tally},
    },
    base::terminal,
    java::{self, Method, Source, Suite, symbols::Container, test_id},
    report::record::study::{SMELLS, TestMethod},
    services::checkout::Checkout,
};

pub fn select(
    repository: &Repository,
    checkout: &Checkout,
    built: &Built,
    tallies: &BTreeMap<String, Tally>,
) -> Result<Vec<TestMethod>> {
    let folder = repository.in_module(
        repository
            .test_sources
            .as_deref()
            .unwrap_or("src/test/java"),
    );
    let sources = checkout.files(&folder, |path| path.ends_with(".java"))?;
    ensure!(
        !sources.is_empty(),
        "the commit has no Java file under {folder}\nhint: name that folder with `test_sources`"
    );
    let tallies = by_declaration(built, tallies)?;
    let mut history = History::new(checkout)?;
    let mut methods = Vec::new();
    let encoding = repository.encoding.clone().unwrap_or_default();
    let bar = terminal::counter("reading histories", sources.len());
    for (path, bytes) in sources {
        bar.inc(1);
        let text = encoding
            .text_of(&bytes, java::MAX_BYTES)
            .with_context(|| format!("cannot read {path}"))?;
        let source = match Source::parse(text) {
            Ok(source) => source,
            Err(why) => {
                terminal::warn(format!("{path} is left out: {why}"));
                continue;
            }
        };
        let suite = Suite::of(&source);
        let scored = |profile: Profile<'_>| {
            let test = test_id::of_declared(suite.source, profile.method)?;
            // Overloads run under one name, so neither has a score of its own.
            let namesakes = suite.tests.iter().filter(|other| {
                other.name() == profile.method.name() && other.owner() == profile.method.owner()
            });
            if namesakes.count() != 1 {
                return None;
            }
            measure(&profile, *tallies.get(&test)?, test)
        };
        let found: Vec<_> = smells::profiles(&suite)
            .into_iter()
            .filter(|profile| qualifies(profile.method))
            .filter_map(scored)
            .collect();
        let lines: Vec<_> = found.iter().map(|method| method.line as usize).collect();
        for (method, past) in found.into_iter().zip(history.of_methods(&path, &lines)?) {
            methods.push(TestMethod {
                project: repository.name(),
                file: path.clone(),
                ..with_past(method, past)
            });
        }
    }
    Ok(methods)
}

/// The paper's first two rules. An ignored method has no profile, and one that reaches no mutant
/// has no score.
fn qualifies(method: Method) -> bool {
    let is_anonymous = |node: java::Node| node.kind() == "class_body" && node.role() != "body";
    (method.node.annotation(&["Test"]).is_some() || method.name().starts_with("test"))
        && !method.node.descendants().any(is_anonymous)
}

/// A method that several classes inherit is scored over all their runs.
fn by_declaration(
    built: &Built,
    tallies: &BTreeMap<String, Tally>,
) -> Result<HashMap<String, Tally>> {
    let mut classes = Container::open(&built.test_classes)?;
    let mut pooled = HashMap::<String, Tally>::new();
    for ((class, method), tally) in tallies
        .iter()
        .filter_map(|(test, tally)| Some((test_id::parts(test)?, tally)))
    {
        let mut class = class.to_owned();
        while let Some(outline) = classes
            .class(&class)?
            .map(|file| file.outline())
            .transpose()?
        {
            let declares_it = outline.methods.iter().any(|one| one.name == method);
            match outline.superclass {
                Some(superclass) if !declares_it => class = superclass,
                _ => break,
            }
        }
        let sum = pooled.entry(test_id::of(&class, method)).or_default();
        *sum = [*sum, *tally].into_iter().sum();
    }
    Ok(pooled)
}

fn measure(profile: &Profile, tally: Tally, test: String) -> Option<TestMethod> {
    Some(TestMethod {
        test,
        line: profile.method.node.line() as u64,
        last_line: profile.method.node.last_line() as u64,
        score: tally.test_score()?,
        killed: tally.count(Outcome::Killed),
        survived: tally.count(Outcome::Survived),
        timed_out: tally.count(Outcome::TimedOut),
        code_lines: profile.code_lines,
        bad_asserts: profile.bad_asserts as u64,
        exceptions: profile.exceptions as u64,
        magic_numbers: profile.magic_numbers as u64,
        smells: SMELLS
            .into_iter()
            .filter(|smell| profile.smells.contains(smell))
            .collect::<Vec<_>>()
            .join(" "),
        ..TestMethod::default()
    })
}

fn with_past(method: TestMethod, past: Option<Past>) -> TestMethod {
    let Some(Past {
        commits,
        contributors,
        expertise,
    }) = past
    else {
        return method;
    };
    TestMethod {
        contributors: Some(contributors as u64),
        modifications: Some(commits.len() as u64),
        expertise: Some(expertise),
        commits: commits
            .iter()
            .map(|commit| format!("{commit:.10}"))
            .collect::<Vec<_>>()
            .join(" "),
        ..method
    }
}
