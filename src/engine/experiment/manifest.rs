//! `manifest.json`: the versions, settings, seeds and commit behind a set of results.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Experiment, matrix::without_unset};
use crate::{
    base::{
        store::{Output, files},
        yaml::Document,
    },
    methods::approach,
    report::record::{Columns, Record, Status, distinct_calls},
    services::tools::pins,
};

const FORMAT: u32 = 1;

pub fn write(experiment: &Experiment, records: &[Record], results: &Output) -> Result<()> {
    let settings = &experiment.settings;
    let bounds = settings.limits.bounds(&experiment.document)?;
    let seen = |column: fn(&Columns) -> &Option<String>| {
        records
            .iter()
            .filter_map(|record| column(&record.columns).as_ref())
            .collect::<BTreeSet<_>>()
    };
    let cells = |status| {
        records
            .iter()
            .filter(|record| record.columns.status == status)
            .count()
    };
    let calls = || distinct_calls(records).map(|(_, call)| call);
    let uses_ollama = settings
        .models
        .values()
        .any(|model| model.provider() == crate::services::llm::Provider::Local);
    let manifest = json!({
        "format": FORMAT,
        "experiment": experiment.name,
        "experiment_sha256": files::digest(&experiment.document.text),
        "git": git_state(&experiment.document.resolve(".")),
        "platform": format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH),
        "versions": {
            "suitelab": env!("CARGO_PKG_VERSION"),
            "jdk": seen(|columns| &columns.jdk),
            "evosuite": seen(|columns| &columns.evosuite_version),
            "evosuite_runtime": seen(|columns| &columns.evosuite_runtime),
            "junit": seen(|columns| &columns.junit),
            "jacoco": pins::JACOCO_CLI.artifact,
            "pit": records.iter().any(|record| record.columns.mutants.is_some() || record.columns.proof.is_some()).then_some(pins::PIT.artifact),
            "ollama": uses_ollama.then_some(pins::OLLAMA.folder),
            "models": calls().filter_map(|call| call.model_version.as_ref()).collect::<BTreeSet<_>>(),
        },
        "prompts": prompts(experiment, calls().next().is_some())?,
        "algorithms": seen(|columns| &columns.algorithm),
        "confinement": seen(|columns| &columns.confinement),
        "seeds": (settings.seed..settings.seed + settings.repeats).collect::<Vec<_>>(),
        "settings": self::settings(&experiment.document)?,
        "bounds": {"heap_mb": bounds.heap_mb, "test_timeout_seconds": bounds.test_timeout.as_secs()},
        "cells": {"ok": cells(Status::Ok), "failed": cells(Status::Failed), "pending": cells(Status::Pending)},
        "model_calls": {
            "count": calls().count(),
            "prompt_tokens": calls().map(|call| call.prompt_tokens).sum::<Option<u64>>(),
            "completion_tokens": calls().map(|call| call.completion_tokens).sum::<Option<u64>>(),
            "cost": calls().try_fold(0.0, |sum, call| Some(sum + call.cost?)),
        },
    });
    results.write_one(
        "manifest.json",
        serde_json::to_string_pretty(&without_unset(manifest))? + "\n",
    )
}

/// A hash of each prompt file that the approaches name, and of the built-in prompts if a model was asked.
fn prompts(experiment: &Experiment, has_calls: bool) -> Result<BTreeMap<String, String>> {
    let built_in = approach::BUILT_IN_PROMPTS.iter().filter(|_| has_calls);
    let mut hashes: BTreeMap<_, _> = built_in
        .map(|(name, text)| (format!("built-in {name}"), files::digest(text)))
        .collect();
    let mut open: Vec<_> = experiment
        .approaches
        .iter()
        .map(|it| &it.identity)
        .collect();
    while let Some(settings) = open.pop() {
        open.extend(settings.as_array().into_iter().flatten());
        for (key, value) in settings.as_object().into_iter().flatten() {
            open.push(value);
            let name = value.as_str().filter(|_| key.ends_with("prompt"));
            let file = name.map(|it| experiment.document.resolve(it));
            if let Some((name, file)) = name.zip(file.filter(|it| it.is_file())) {
                let name = without_local_details(name.into());
                hashes.insert(
                    name.as_str().unwrap_or_default().into(),
                    files::digest_as_committed(&file)?,
                );
            }
        }
    }
    Ok(hashes)
}

pub fn read(results: &Path) -> Option<Value> {
    serde_json::from_slice(&std::fs::read(results.join("manifest.json")).ok()?).ok()
}

/// As the manifest holds them.
pub fn settings(document: &Document) -> Result<Value> {
    let written = without_local_details(serde_json::to_value(document.untyped()?)?);
    Ok(without_unset(written).unwrap_or_default())
}

/// The commit of the repository that holds the experiment, if one does.
fn git_state(folder: &Path) -> Option<Value> {
    let repository = git2::Repository::discover(folder).ok()?;
    let commit = repository
        .head()
        .ok()?
        .peel_to_commit()
        .ok()?
        .id()
        .to_string();
    let changes = repository
        .statuses(Some(git2::StatusOptions::new().include_untracked(false)))
        .ok()?;
    let is_input = |change: git2::StatusEntry| {
        !String::from_utf8_lossy(change.path_bytes())
            .split('/')
            .any(|part| part == "results")
    };
    Some(json!({"commit": commit, "uncommitted_changes": changes.iter().any(is_input)}))
}

/// Absolute paths keep their last part, and servers' addresses go.
fn without_local_details(value: Value) -> Value {
    let shortened = |word: &str| match word.split_once('/').zip(word.rsplit_once('/')) {
        Some(((before, _), (_, last)))
            if before.is_empty() || before.ends_with(['=', '"', '\'']) =>
        {
            format!("{before}.../{last}")
        }
        _ => word.to_owned(),
    };
    match value {
        Value::String(text) => text
            .split(' ')
            .map(shortened)
            .collect::<Vec<_>>()
            .join(" ")
            .into(),
        Value::Array(items) => items.into_iter().map(without_local_details).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(name, _)| !["url", "metadata", "repositories"].contains(&name.as_str()))
            .map(|(name, value)| (name, without_local_details(value)))
            .collect(),
        other => other,
    }
}
