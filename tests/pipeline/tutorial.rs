//! Follows `docs/tutorial.md` as a reader does.

use std::fs;

use crate::project::*;

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");

#[test]
fn the_tutorial_leads_from_an_empty_folder_to_the_files_that_it_names() {
    let project = Project::new("");
    fs::create_dir(project.path("empty")).unwrap();
    let mut experiment = String::new();
    let mut commands = 0;
    // Every other part is a fenced block, whose first line names its language.
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "yaml" {
            experiment += text;
            project.write("empty/first.yaml", &experiment);
            continue;
        }
        let (command, shown) = text.split_once('\n').unwrap();
        let arguments = command.strip_prefix("$ suitelab ").unwrap();
        let printed = project.suitelab_in("empty", arguments).expect(0).out;
        commands += 1;
        // The numbers vary with the search, and the header of a table does not.
        let tables = shown.split("\n\n").filter(|part| part.lines().count() > 1);
        for header in tables.filter_map(|table| table.lines().next()) {
            let is_header = |line: &str| line.split_whitespace().eq(header.split_whitespace());
            assert!(printed.lines().any(is_header), "{header}\n{printed}");
        }
    }
    assert_eq!(commands, 6);
    let quoted = TUTORIAL.split('`');
    let named: Vec<_> = quoted.filter(|text| text.starts_with("results/")).collect();
    assert!(named.iter().any(|path| path.ends_with(".svg")));
    for path in named {
        assert!(project.path("empty").join(path).exists(), "{path}");
    }
}

#[test]
fn the_readmes_table_is_the_one_that_its_experiment_writes() {
    let written = include_str!("../../results/overview/tables/own-mutants-killed.md");
    let (table, _) = written.split_once("\n\n").unwrap();
    assert!(include_str!("../../README.md").contains(table));
}
