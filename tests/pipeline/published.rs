//! The results in this repository, some of which an earlier release wrote.

use std::{fs, path::Path};

use crate::project::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_committed_records_give_the_committed_tables() {
    let root = Path::new(ROOT);
    let project = Project::new("");
    for folder in ["experiments", "datasets"] {
        for entry in fs::read_dir(root.join(folder)).unwrap().flatten() {
            if entry.path().is_file() {
                let path = Path::new(folder).join(entry.file_name());
                project.write(path, fs::read(entry.path()).unwrap());
            }
        }
    }
    let ignored = fs::read_to_string(root.join(".gitignore")).unwrap();
    let published = ignored
        .lines()
        .filter_map(|line| line.strip_prefix("!/results/"));
    let mut compared = 0;
    for name in published {
        let results = Path::new("results").join(name);
        if !root.join(&results).join("tables").exists() {
            // Only its recording is published.
            continue;
        }
        for file in ["records.jsonl", "study.json", "assertions.json"] {
            if let Ok(records) = fs::read(root.join(&results).join(file)) {
                project.write(results.join(file), records);
            }
        }
        project
            .suitelab(&format!("report experiments/{name}.yaml"))
            .expect(0);
        for table in files_under(&root.join(&results).join("tables")) {
            if table.extension().is_some_and(|ending| ending == "csv") {
                let path = table.strip_prefix(root).unwrap().to_str().unwrap();
                assert_eq!(
                    project.read(path),
                    fs::read_to_string(&table).unwrap(),
                    "{path}"
                );
                compared += 1;
            }
        }
    }
    // Format 1 wrote this study, and a setting that came later must not make it stale.
    assert!(
        project
            .read("results/test-methods-cli/tables/table1.csv")
            .contains("commons-cli,439,")
    );
    // A second generator is compared with the first, and not with itself.
    let comparisons = project.read("results/published-answers/tables/comparisons.csv");
    assert!(comparisons.contains("SF110,gpt-4o,original,,evosuite,63,"));
    assert!(compared > 50, "only {compared} tables were found");
}
