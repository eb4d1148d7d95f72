//! EvoSuite, and the kinds of subject.

use std::fs;

use crate::project::*;

#[test]
fn evosuite_suites_are_recorded_neutrally_covered_resumed_and_replayed() {
    let many = "{budget: 8s, algorithm: mosa, options: {use_separate_classloader: false, criterion: [LINE, OUTPUT]}}";
    let project = Project::new(&format!(
        "subjects: [{{sources: shop/src, classes: [shop.Clock, shop.Priced]}}]\ngenerators: {{whole: {STEADY}, many: {many}}}"
    ));
    let first = project.suitelab("run e.yaml").expect(0);
    assert!(
        first
            .err
            .contains("e.yaml:1: shop.Priced is an interface with no code"),
        "{}",
        first.err
    );
    let records = project.rows("records.csv");
    assert_eq!(
        column(&records, "cause evosuite_version algorithm line_coverage"),
        [
            "- 1.0.6 MONOTONIC_GA 1.0",
            "- 1.0.6 MOSA 1.0",
            "nothing_to_test - - -",
            "nothing_to_test - - -"
        ]
    );
    assert!(records[0]["statements_executed"].parse::<u64>().unwrap() > 0);
    assert_eq!(
        values(
            &project.rows("tables/table2.csv")[0],
            "attempts nothing_to_test compiled_of_all"
        ),
        "1 1 100"
    );
    for text in ["separateClassLoader = true", "suitelab in /proc/self/cwd"] {
        assert!(project.holds("results/e/recording", text), "{text}");
    }
    assert!(!project.holds("results", project.path("home").to_str().unwrap()));
    // The logs do name the subject's own folder, which is on the class path for its resources.
    assert!(!project.publishes("results", project.path("").to_str().unwrap()));
    let shown = project.suitelab("show e.yaml Clock/whole").expect(0).out;
    assert!(
        shown.contains("-class shop.Clock") && shown.contains("no test failed in a JVM"),
        "{shown}"
    );
    assert!(
        !shown.contains("Failed to attach"),
        "EvoSuite skipped its check for unstable tests:\n{shown}"
    );

    // Without its tools, a run that started a JVM would have to download them.
    let before = project.read("results/e/records.csv");
    let tools = fs::read_link(project.path("home/tools")).unwrap();
    fs::remove_file(project.path("home/tools")).unwrap();
    project.run();
    assert_eq!(project.read("results/e/records.csv"), before);
    assert!(!project.path("home/tools").exists());

    std::os::unix::fs::symlink(tools, project.path("home/tools")).unwrap();
    project.suitelab("clean").expect(0);
    assert!(files_under(&project.path("home/store")).is_empty());
    project.suitelab("run e.yaml --replay").expect(0);
    let stable = "cell status tests statements_executed instructions_covered";
    assert_eq!(
        column(&project.rows("records.csv"), stable),
        column(&records, stable)
    );

    project.write(
        "shop/src/shop/Clock.java",
        project
            .read("shop/src/shop/Clock.java")
            .replace(" in ", " at "),
    );
    assert!(
        project
            .suitelab("run e.yaml --replay")
            .expect(2)
            .err
            .contains("is not in the recording")
    );
}

#[test]
fn a_maven_artifact_comes_with_its_sources() {
    let project = Project::new(
        "subjects: [{maven: 'commons-cli:commons-cli:1.2', classes: org.apache.commons.cli.ParseException}]\n\
         generators: {mine: {folder: suites}}\n\
         approaches: [{command: {name: grep, run: [sh, -c, 'grep -q \"class ParseException\" $0 && cp $1 $2', '{source}', '{suite}', '{output}']}}]",
    );
    let suite = "package org.apache.commons.cli; public class ParseExceptionTest { @org.junit.Test public void a() { new ParseException(\"\"); } }";
    project.write("suites/ParseExceptionTest.java", suite);
    assert_eq!(
        column(
            &project.run(),
            "project status line_coverage branch_coverage"
        ),
        ["commons-cli-1.2 ok 1.0 -"; 2]
    );
}

#[test]
fn a_maven_project_is_built_and_built_again_when_it_changes() {
    let project = Project::new(&format!(
        "subjects: [{{project: app, classes: [shop.Till]}}]\n{IMPORTED}"
    ));
    let pom = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>app</artifactId><version>1</version></project>";
    project.write("app/pom.xml", pom);
    let till = project.read("shop/src/shop/Till.java");
    project.write("app/src/main/java/shop/Till.java", &till);
    assert_eq!(values(&project.run()[0], "project status"), "app ok");
    project.write(
        "app/src/main/java/shop/Till.java",
        till.replace("total += price", "total -= price"),
    );
    assert_eq!(
        values(&project.run()[0], "cause tests_failed"),
        "tests_failed 1"
    );
}

#[test]
fn a_named_jdk_and_jar_are_used_and_reported() {
    let project = Project::new(&format!(
        "{TILL}generators: {{evosuite: {{budget: 1s, options: {{minimize: false}}}}}}"
    ));
    project.suitelab("run e.yaml --dry-run").expect(0);
    fs::copy(
        project.path("home/tools/evosuite-master-1.0.6/evosuite-master-1.0.6.jar"),
        project.path("renamed.jar"),
    )
    .unwrap();
    project.write(
        "e.yaml",
        format!("{TILL}jdk: home/tools/jdk-8.0.472\ngenerators: {{evosuite: {{budget: 8s, jar: renamed.jar}}}}"),
    );
    assert_eq!(
        values(&project.run()[0], "status evosuite_version jdk"),
        "ok 1.0.6 1.8.0_472"
    );
}
