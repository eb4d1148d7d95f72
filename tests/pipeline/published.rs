//! The results in this repository, and those that an earlier release wrote.

use std::{fs, path::Path};

use crate::project::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_committed_records_give_the_committed_tables() {
    let root = Path::new(ROOT);
    let project = Project::new("");
    for folder in ["experiments", "datasets"] {
        for entry in fs::read_dir(root.join(folder)).unwrap().flatten() {
            // A jar of the reader's own would make the records that name one stale.
            let is_a_jar = entry.path().extension().is_some_and(|it| it == "jar");
            if entry.path().is_file() && !is_a_jar {
                let path = Path::new(folder).join(entry.file_name());
                project.write(path, fs::read(entry.path()).unwrap());
            }
        }
    }
    let ignored = fs::read_to_string(root.join(".gitignore")).unwrap();
    let published = ignored
        .lines()
        .filter_map(|line| line.strip_prefix("!/results/"))
        .filter(|name| !name.starts_with("overview"));
    let mut compared = 0;
    for name in published {
        let results = Path::new("results").join(name);
        for file in ["records.jsonl", "study.json", "assertions.json"] {
            if let Ok(records) = fs::read(root.join(&results).join(file)) {
                project.write(results.join(file), records);
            }
        }
        project
            .suitelab(&format!("report experiments/{name}.yaml"))
            .expect(0);
        compared += compare_tables(&project, &results);
    }
    let pooled = ["defects4j", "sf110", "published-answers"]
        .map(|name| format!("experiments/{name}.yaml"))
        .join(" ");
    project
        .suitelab(&format!("report {pooled} --pool --out results/overview"))
        .expect(0);
    compared += compare_tables(&project, Path::new("results/overview"));
    // A second generator is compared with the first, and not with itself.
    let comparisons = project.read("results/published-answers/tables/comparisons.csv");
    assert!(comparisons.contains("SF110,gpt-4o,original,,evosuite,63,"));
    assert!(compared > 50, "only {compared} tables were found");
}

/// Returns how many tables the committed folder has.
fn compare_tables(project: &Project, results: &Path) -> usize {
    let mut tables = files_under(&Path::new(ROOT).join(results).join("tables"));
    tables.retain(|table| table.extension().is_some_and(|ending| ending == "csv"));
    for table in &tables {
        let path = table.strip_prefix(ROOT).unwrap().to_str().unwrap();
        let committed = fs::read_to_string(table).unwrap();
        assert_eq!(project.read(path), committed, "{path}");
    }
    tables.len()
}

#[test]
fn a_class_of_sf110_replays_to_its_committed_records() {
    const CLASS: &str = "org.scribe.model.Token";
    let project = Project::new("");
    let root = Path::new(ROOT);
    let mut replay = project.command(&format!("run --replay --out replayed --only class={CLASS}"));
    Output::of(replay.arg(root.join("experiments/sf110.yaml"))).expect(0);
    let replayed = rows_of(&project.path("replayed/records.csv"));
    assert_eq!(
        replayed.iter().filter(|row| row["status"] == "ok").count(),
        4
    );
    let mut diff = project.command("diff --values replayed");
    Output::of(diff.arg(root.join("results/sf110"))).expect(0);
}

#[test]
fn results_of_format_1_give_their_table_when_reported_and_when_replayed() {
    let project = Project::new("");
    let headline = project.path("format-1/small-model/tables/headline.csv");
    let mut released = rows_of(&headline);
    let released_columns = Vec::from_iter(released[0].keys().cloned()).join(" ");
    for command in ["report", "run --replay"] {
        fs::remove_file(&headline).unwrap();
        project
            .suitelab(&format!(
                "{command} format-1/small-model.yaml --out format-1/small-model"
            ))
            .expect(0);
        if command == "run --replay" {
            // The tests that `repair` rolls back are laid out by today's rules.
            let repair = released.iter_mut().find(|row| row["approach"] == "repair");
            *repair.unwrap().get_mut("readability").unwrap() = "0.7959399401153009".into();
        }
        assert_eq!(
            column(&rows_of(&headline), &released_columns),
            column(&released, &released_columns),
            "{command}"
        );
    }
}

/// A setting that came later must not make it stale.
#[test]
fn a_study_of_format_1_gives_its_table() {
    let project = Project::new("");
    project
        .suitelab("report format-1/test-methods-cli.yaml --out format-1/test-methods-cli")
        .expect(0);
    let table = project.read("format-1/test-methods-cli/tables/table1.csv");
    assert!(table.contains("commons-cli,439,882,47677,"), "{table}");
}

fn rows_of(table: &Path) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(table).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}
