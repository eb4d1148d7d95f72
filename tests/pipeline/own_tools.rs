//! Researchers' own tools as approaches, and running a slice.

use crate::project::*;

#[test]
fn a_command_is_recorded_and_runs_again_only_when_its_script_changes() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches:\n\
         - command: {{name: rename, run: 'sh rename.sh {{suite}} {{output}}'}}\n\
         - command: {{name: leaks, run: [sh, -c, 'echo $TOKEN $OTHER; exit 3', '{{output}}'], env: [TOKEN]}}\n\
         - command: {{name: silent, run: 'true {{output}}'}}\n\
         - command: {{name: slow, run: [sh, -c, 'sleep 60', '{{output}}'], timeout: 1s}}\n"
    ));
    project.write(
        "rename.sh",
        "echo run >> runs.txt; sed s/test0/adds/ \"$1\" > \"$2\"",
    );
    Output::of(
        project
            .command("run e.yaml")
            .env("TOKEN", "secret-token")
            .env("OTHER", "secret-other"),
    )
    .expect(0);
    let records = project.run();
    assert_eq!(
        column(&records[1..], "cause header_kept"),
        [
            "- true",
            "command_failed -",
            "command_failed -",
            "command_timeout -"
        ]
    );
    assert!(
        project
            .read("results/e/suites/local/shop.Till/mine/1/rename/TillTest.java")
            .contains("void adds()")
    );
    assert!(
        records[2]["detail"].contains("[hidden]")
            && !project.holds("results", "secret-")
            && !project.holds("home/store", "secret-")
    );
    assert_eq!(project.read("runs.txt"), "run\n");
    project.write("rename.sh", "echo again >> runs.txt; cp \"$1\" \"$2\"");
    project.run();
    assert_eq!(project.read("runs.txt"), "run\nagain\n");
}

#[test]
fn a_folder_of_rewrites_is_paired_by_repeat_and_a_gap_stays_in_the_denominator() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}repeats: 3\napproaches: [{{folder: {{name: theirs, path: 'theirs/run-{{repeat}}'}}}}]"
    ));
    project.write(
        "theirs/run-1/deep/TillTest.java",
        SUITE.replace("@Test(expected = IllegalArgumentException.class)", ""),
    );
    project.write(
        "theirs/run-1/other/TillTest.java",
        SUITE.replace("package shop", "package other"),
    );
    project.write("theirs/run-3/TillTest.java", "Sorry, I cannot help.");
    project
        .suitelab("run e.yaml --only approach=theirs --only repeat=1 --only repeat=2")
        .expect(0);
    let theirs = |records: Vec<Row>| {
        records
            .into_iter()
            .filter(|record| record["approach"] == "theirs")
            .collect::<Vec<_>>()
    };
    assert_eq!(
        column(&theirs(project.rows("records.csv")), "status cause"),
        ["ok -", "failed missing_suite", "pending not_run"]
    );
    let status = project.suitelab("status e.yaml --format csv").expect(0).out;
    assert!(
        status.contains("failed,missing_suite,1,") && status.contains("pending,not_run,4,"),
        "{status}"
    );

    project.suitelab("run e.yaml --only repeat=3").expect(0);
    assert_eq!(
        column(
            &theirs(project.rows("records.csv")),
            "cause tests original_tests"
        ),
        ["- 1 2", "missing_suite - 2", "syntax_error - 2"]
    );
    let table = project.read("results/e/tables/table2.csv");
    assert_eq!(
        values(
            &project.rows("tables/table2.csv")[1],
            "attempts parsed compilation"
        ),
        "3 1 100"
    );
    std::fs::remove_dir_all(project.path("results/e/tables")).unwrap();
    project.suitelab("report e.yaml").expect(0);
    assert_eq!(project.read("results/e/tables/table2.csv"), table);

    project.write("e.yaml", project.read("e.yaml").replace("run-", "other-"));
    assert!(
        project
            .suitelab("status e.yaml --format csv")
            .out
            .contains("pending,not_run,5,"),
        "records of other settings still count"
    );
}

#[test]
fn a_command_can_report_an_outage_of_its_own() {
    let approach = "approaches: [{command: {name: a, run: [sh, -c, 'test -e up || exit 75; cp $0 $1', '{suite}', '{output}']}}]";
    let project = Project::new(&format!("{TILL}{IMPORTED}{approach}"));
    assert!(
        project
            .suitelab("run e.yaml")
            .expect(1)
            .err
            .contains("1 pending (outage)")
    );
    project.write("up", "");
    assert_eq!(project.run()[1]["status"], "ok");
}

/// A tool in another folder, which logs each of its runs to a file that the command names too.
fn with_outside_tool(settings: &str) -> Project {
    let project = Project::new("");
    project.write("tool/rename.sh", "echo $3 >> $4; sed s/test0/adds/ $1 > $2");
    project.write("tool/log", "");
    let [script, log] =
        ["tool/rename.sh", "tool/log"].map(|file| project.path(file).display().to_string());
    let command =
        format!("{{name: rename, run: 'sh {script} {{suite}} {{output}} {{seed}} {log}'}}");
    project.write(
        "e.yaml",
        format!("{TILL}{IMPORTED}verify: false\napproaches: [{{command: {command}}}]\n{settings}"),
    );
    project
}

#[test]
fn a_command_runs_again_when_its_seed_its_time_out_or_a_file_elsewhere_changes() {
    let project = with_outside_tool("seed: 5");
    project.run();
    project.run();
    assert_eq!(project.read("tool/log"), "5\n");
    project.write(
        "e.yaml",
        project.read("e.yaml").replace("seed: 5", "seed: 6"),
    );
    project.run();
    project.write(
        "e.yaml",
        project
            .read("e.yaml")
            .replace("name: rename", "name: rename, timeout: 1m"),
    );
    project.run();
    project.write(
        "tool/rename.sh",
        project.read("tool/rename.sh").replace("adds", "sums"),
    );
    project.run();
    assert_eq!(project.read("tool/log"), "5\n6\n6\n6\n");
    assert!(project.holds("results/e/suites", "void sums()"));

    std::fs::remove_dir_all(project.path("tool")).unwrap();
    project.suitelab("run e.yaml --replay").expect(0);
}

#[test]
fn a_commands_rewrite_of_format_1_is_found_and_then_follows_its_tool() {
    let project = with_outside_tool("seed: 5");
    for file in files_under(&project.path("format-1/rewrites")) {
        project.write(
            format!(
                "results/e/recording/rewrites/{}",
                file.file_name().unwrap().display()
            ),
            std::fs::read(&file).unwrap(),
        );
    }
    project.suitelab("run e.yaml --replay").expect(0);
    project.run();
    assert!(
        project.read("tool/log").is_empty() && project.holds("results/e/suites", "void adds()")
    );
    project.write(
        "tool/rename.sh",
        project.read("tool/rename.sh").replace("adds", "sums"),
    );
    project.run();
    assert!(project.holds("results/e/suites", "void sums()"));
}
