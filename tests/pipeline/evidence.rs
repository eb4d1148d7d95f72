//! An experiment's numbers stand only for what was measured, on today's files.

use crate::project::*;

#[test]
fn a_class_that_nobody_can_build_says_nothing_about_a_generator() {
    let project = Project::new(&format!(
        "subjects: [{{sources: shop/src, classes: [shop.Till]}}, {{name: broken, sources: broken, classes: [Broken]}}]\n{IMPORTED}"
    ));
    project.write("broken/Broken.java", "class Broken { Absent field; }");
    let coverage: f64 = project.run()[0]["line_coverage"].parse().unwrap();
    let headline = project.rows("tables/headline.csv").remove(0);
    assert_eq!(
        values(
            &headline,
            "attempts unavailable passed_of_all line_coverage_of_all_n"
        ),
        "1 1 100 1"
    );
    assert_eq!(
        headline["line_coverage_of_all"].parse(),
        Ok(100.0 * coverage)
    );
}

#[test]
fn a_suite_that_comes_back_as_it_was_is_counted_and_explained() {
    let project = Project::new(&format!("{TILL}{IMPORTED}approaches: [rules]"));
    project.write(
        "suites/TillTest.java",
        suite_with("@Test public void startsEmpty() { assertEquals(0, new Till().total()); }"),
    );
    let said = project.suitelab("run e.yaml").expect(0).out;
    assert!(said.contains("unchanged"), "{said}");
    assert_eq!(
        column(&project.rows("tables/unchanged.csv"), "suites why"),
        ["1 no test of it was written by a generator"]
    );
}

#[test]
fn status_a_dry_run_and_a_report_agree_on_what_has_changed() {
    let experiment = format!("{TILL}{IMPORTED}approaches: [prune]\n");
    let project = Project::new(&experiment);
    project.run();
    let said = |command: &str| project.suitelab(command).out;

    project.write("suites/TillTest.java", SUITE.replace("test0", "adds"));
    for command in ["status e.yaml", "run e.yaml --dry-run"] {
        assert!(
            said(command).contains("the imported suite changed"),
            "{}",
            said(command)
        );
    }
    project.suitelab("run e.yaml --only approach=original");
    assert_eq!(
        column(&project.rows("records.csv"), "status"),
        ["ok", "pending"]
    );
    project.run();

    project.write("e.yaml", experiment + "measures: [names]");
    for command in ["status e.yaml", "run e.yaml --dry-run"] {
        assert!(
            said(command).contains("`measures` changed"),
            "{}",
            said(command)
        );
    }
}

#[test]
fn a_record_is_not_current_once_its_prompt_is_edited() {
    let server = crate::chat_server::ChatServer::start(|_| crate::chat_server::Reply::code(SUITE));
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [{{rewrite: {{prompt: mine.txt}}}}]",
        server.models("")
    ));
    project.write("mine.txt", "Reword {{suite}}");
    project.run();
    project.write("mine.txt", "Shorten {{suite}}");
    project.suitelab("report e.yaml");
    assert_eq!(
        column(&project.rows("records.csv"), "status detail"),
        ["ok -", "pending mine.txt changed"]
    );
}

#[test]
fn two_experiments_of_one_name_keep_out_of_each_others_results() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    let records = project.run();
    let namesake = format!("{TILL}{IMPORTED}")
        .replace("shop/src", "../shop/src")
        .replace("suites", "../suites");
    project.write("experiments/e.yaml", namesake.replace("mine", "yours"));
    let error = project.suitelab("run experiments/e.yaml").expect(2).err;
    assert!(
        error.contains("which has the same name") && error.contains("--out"),
        "{error}"
    );
    assert_eq!(project.rows("records.csv"), records);
}

#[test]
fn a_clone_with_windows_line_ends_holds_the_same_results() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [rules]\nmeasures: [{{command: {{name: own, run: 'sh shop/count.sh {{suite}}'}}}}]\n"
    ));
    project.write("shop/count.sh", "echo n 1\n");
    let records = project.run();
    std::fs::remove_dir_all(project.path("results/e/.run")).unwrap();
    let files = ["results", "suites", "shop"].map(|folder| files_under(&project.path(folder)));
    for file in files.concat().into_iter().chain([project.path("e.yaml")]) {
        if let Ok(text) = std::fs::read_to_string(&file) {
            std::fs::write(file, text.replace("\r\n", "\n").replace('\n', "\r\n")).unwrap();
        }
    }
    project.suitelab("report e.yaml").expect(0);
    assert_eq!(project.rows("records.csv"), records);
    project.suitelab("run e.yaml --replay").expect(0);
}

#[test]
fn two_commands_whose_columns_could_meet_are_refused() {
    let command = |name: &str| format!("{{command: {{name: {name}, run: 'echo n 1 {{suite}}'}}}}");
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}measures: [{}, {}]",
        command("own"),
        command("own_b")
    ));
    let error = project.suitelab("run e.yaml").expect(2).err;
    assert!(
        error.contains("give the measure own_b another `name`"),
        "{error}"
    );
}
