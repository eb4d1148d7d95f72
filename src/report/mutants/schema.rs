//! The report in the JSON schema of Stryker's `mutation-testing-report-schema`.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::analysis::mutation::{Fate, Mutated, MutatedFile, Outcome};

pub fn report(mutated: &Mutated) -> Value {
    let name_of = |path: &Path| {
        path.strip_prefix(&mutated.root)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let mut files = Map::new();
    for file in &mutated.files {
        let mutants: Vec<_> = file.mutants.iter().map(|fate| mutant(file, fate)).collect();
        let entry = json!({"language": "java", "source": file.text, "mutants": mutants});
        files.insert(name_of(&file.path), entry);
    }
    let mut test_files = Map::new();
    for (index, (test, place)) in mutated.tests.iter().enumerate() {
        let entry = test_files
            .entry(name_of(&place.file))
            .or_insert(json!({"tests": []}));
        let location = json!({"start": {"line": place.line, "column": 1}});
        let tests = entry["tests"].as_array_mut().expect("it was made so");
        tests.push(json!({"id": index.to_string(), "name": test, "location": location}));
    }
    json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "suitelab", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
        "testFiles": test_files,
    })
}

/// A class file knows no columns, so a mutant spans the code of its line.
fn mutant(file: &MutatedFile, fate: &Fate) -> Value {
    let mutant = &fate.listed.mutant;
    let code = file.line(mutant.line).trim_end();
    let column_after = |text: &str| 1 + text.encode_utf16().count();
    let start = column_after(&code[..code.len() - code.trim_start().len()]);
    let at = |column: usize| json!({"line": mutant.line.max(1), "column": column});
    let status = match fate.outcome() {
        None => "Ignored",
        Some(Outcome::Killed) => "Killed",
        Some(Outcome::TimedOut) => "Timeout",
        Some(Outcome::Error) => "RuntimeError",
        Some(Outcome::Survived) => "Survived",
        Some(Outcome::NotCovered) => "NoCoverage",
    };
    let mut entry = json!({
        "id": fate.listed.id,
        "mutatorName": mutant.mutator,
        "description": format!("{} [{}]", mutant.description, fate.listed.id),
        "location": {"start": at(start), "end": at(column_after(code))},
        "status": status,
        "coveredBy": Vec::from_iter(fate.reaching.iter().map(usize::to_string)),
        "killedBy": Vec::from_iter(fate.killers().map(|test| test.to_string())),
        "testsCompleted": fate.outcomes.len(),
    });
    if let Some(reason) = &fate.set_aside {
        entry["statusReason"] = reason.as_str().into();
    }
    entry
}
