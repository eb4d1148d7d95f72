//! Every command replaces or deletes only files that it wrote and that have not changed since.

use std::{fs, os::unix::fs::PermissionsExt};

use git2::{Repository, StatusOptions};

use crate::{chat_server::*, project::*};

const CELL: &str = "results/e/suites/local/shop.Till/mine/1/original";

#[track_caller]
fn assert_stops_for(project: &Project, command: &str, file: &str) {
    let before = project.read(file);
    let error = project.suitelab(command).expect(2).err;
    assert!(error.contains(file) && error.contains("--force"), "{error}");
    assert_eq!(project.read(file), before);
    project.suitelab(&format!("{command} --force")).expect(0);
    assert_ne!(project.read(file), before);
    project.suitelab(command).expect(0);
}

#[test]
fn a_run_keeps_notes_and_stops_for_files_that_are_not_its_own() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    project.write("results/e/records.csv", "mine");
    assert_stops_for(&project, "run e.yaml", "results/e/records.csv");

    let notes = [
        format!("{CELL}/Notes.java"),
        "results/e/tables/mine.csv".into(),
    ];
    notes.iter().for_each(|file| project.write(file, "a note"));
    project.write(format!("{CELL}/TillTest.java"), "edited");
    assert_stops_for(&project, "run e.yaml", &format!("{CELL}/TillTest.java"));
    project.write("results/e/tables/table2.md", "edited");
    assert_stops_for(&project, "report e.yaml", "results/e/tables/table2.md");
    project.suitelab("run e.yaml --fresh").expect(0);
    assert!(notes.iter().all(|file| project.read(file) == "a note"));
    assert!(
        !project
            .read(&format!("{CELL}/details.js"))
            .contains("a note")
    );

    let records = project.read("results/e/records.jsonl");
    project.write(
        "other.yaml",
        project.read("e.yaml").replace("mine", "theirs"),
    );
    assert!(
        project
            .suitelab("run other.yaml --out results/e")
            .expect(2)
            .err
            .contains("records.csv")
    );
    assert_eq!(project.read("results/e/records.jsonl"), records);
}

#[test]
fn results_of_format_1_go_on_and_what_they_held_is_kept() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    project.run();
    // Format 1 had no ledgers.
    let ledgers = files_under(&project.path("results"))
        .into_iter()
        .filter(|file| file.ends_with(".suitelab-files"));
    ledgers.for_each(|ledger| fs::remove_file(ledger).unwrap());
    project.write(
        "results/e/tables/index.txt",
        "tables/table2.md\ntables/gone.csv\n",
    );
    for file in ["tables/table2.md", "tables/gone.csv", "tables/mine.csv"] {
        project.write(format!("results/e/{file}"), "old");
    }
    project.write(format!("{CELL}/TillTest.java"), "old");
    assert_eq!(project.run()[0]["status"], "ok");
    for kept in [
        "before-upgrade/tables/table2.md",
        "before-upgrade/tables/gone.csv",
        "tables/mine.csv",
    ] {
        assert_eq!(project.read(&format!("results/e/{kept}")), "old");
    }
    assert_eq!(
        project.read(&format!("{CELL}/before-upgrade/TillTest.java")),
        "old"
    );
    assert!(!project.path("results/e/tables/gone.csv").exists());
}

#[test]
fn git_is_offered_nothing_that_quotes_a_source_or_names_a_local_folder() {
    for own_rules in [None, Some("*.log\n")] {
        let project = Project::new(&format!("{TILL}{IMPORTED}"));
        own_rules.inspect(|rules| project.write("results/e/.gitignore", rules));
        project.run();
        let repository = Repository::init(project.path("results")).unwrap();
        let untracked = repository
            .statuses(Some(
                StatusOptions::new()
                    .include_untracked(true)
                    .recurse_untracked_dirs(true),
            ))
            .unwrap();
        let offered: Vec<_> = untracked
            .iter()
            .map(|file| file.path().unwrap().to_owned())
            .collect();
        assert!(
            offered.contains(&"e/records.csv".into())
                && offered.iter().all(|file| !file.contains("suites/")),
            "{offered:?}"
        );
        let local = project.path("").display().to_string();
        assert!(offered.iter().all(|file| {
            !String::from_utf8_lossy(&fs::read(project.path("results").join(file)).unwrap())
                .contains(&local)
        }));
        own_rules.inspect(|rules| assert_eq!(project.read("results/e/.gitignore"), *rules));
    }
}

#[test]
fn humanize_keeps_edits_and_its_input() {
    let project = Project::new("");
    project.suitelab("humanize generated --out out").expect(0);
    project
        .suitelab("humanize generated --out out --naming camel")
        .expect(0);
    project.write("out/Till_ESTest.java", "edited");
    assert_stops_for(
        &project,
        "humanize generated --out out",
        "out/Till_ESTest.java",
    );

    let before = project.read("generated/Till_ESTest.java");
    std::os::unix::fs::symlink("generated", project.path("link")).unwrap();
    for out in ["new/../generated", "link"] {
        let error = project
            .suitelab(&format!("humanize generated --out {out} --force"))
            .expect(2)
            .err;
        assert!(error.contains("is an input"), "{error}");
    }
    assert_eq!(project.read("generated/Till_ESTest.java"), before);
}

#[test]
fn a_suite_rewritten_in_place_keeps_its_link_its_mode_and_its_line_ends() {
    let project = Project::new("");
    project.write(
        "real/Till_ESTest.java",
        project
            .read("generated/Till_ESTest.java")
            .replace('\n', "\r\n"),
    );
    let [real, link] = ["real/Till_ESTest.java", "Till_ESTest.java"].map(|file| project.path(file));
    fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    project
        .suitelab("humanize Till_ESTest.java --in-place")
        .expect(0);
    let text = project.read("real/Till_ESTest.java");
    assert!(!text.contains("till0") && text.matches('\n').count() == text.matches("\r\n").count());
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o600);
}

#[test]
fn two_analyses_in_one_folder_delete_nothing_of_each_other() {
    let project = Project::new("");
    project.write(
        "ratings.csv",
        "evaluator,class,approach,readability\nAnn,A,original,2\nAnn,A,rules,4\n",
    );
    project.write(
        "labels.csv",
        "class,method,parameter,context\nshop.Till,add,price,MISC\n",
    );
    project
        .suitelab("ratings analyse ratings.csv --out both")
        .expect(0);
    let score = "inputs score shop/src --labels labels.csv --out both";
    assert!(
        project
            .suitelab(score)
            .expect(2)
            .err
            .contains("both/all.tex")
    );
    project.suitelab(&format!("{score} --force")).expect(0);
    assert!(
        ["table8", "c3_table2"]
            .iter()
            .all(|table| project.path(format!("both/tables/{table}.csv")).exists())
    );
}

#[test]
fn clean_keeps_answers_that_a_command_paid_for() {
    let server = ChatServer::start(|_| Reply::text("{}"));
    let project = Project::new("");
    project.write("home/store/notes/mine.txt", "a note");
    let humanize = format!(
        "humanize generated/Till_ESTest.java --out out --model any --url {}",
        server.url()
    );
    project.suitelab(&humanize).expect(0);
    let paid = server.requests().len();
    project.suitelab("clean").expect(0);
    project.suitelab(&humanize).expect(0);
    assert!(paid > 0 && server.requests().len() == paid);
    assert_eq!(project.read("home/store/notes/mine.txt"), "a note");
}
