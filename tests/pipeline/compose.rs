//! Approaches in a chain, commands as generators and measures, and reports that rank them.

use crate::{chat_server::*, project::*};

fn with_a_failing_test() -> String {
    SUITE.replace(
        "public class TillTest {",
        "public class TillTest {\n    @Test public void test2() { fail(); }",
    )
}

#[test]
fn an_approach_takes_anothers_output_and_may_follow_direct() {
    let server = ChatServer::start(|_| Reply::code(&with_a_failing_test()));
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [direct, {{chain: [direct, prune]}}, {{chain: [prune, rules]}}]",
        server.models("")
    ));
    project.write("suites/TillTest.java", with_a_failing_test());
    let records = project.run();
    assert_eq!(
        column(
            &records,
            "approach status tests pruned_failing tests_rolled_back"
        ),
        [
            "original failed 3 - -",
            "prune+rules ok 2 1 0",
            "direct failed 3 - -",
            "direct+prune ok 2 1 -"
        ]
    );
    assert_eq!(server.requests().len(), 1, "both cells stand on one answer");
    assert!(
        project
            .read(&format!(
                "results/e/suites/{}/TillTest.java",
                records[1]["cell"]
            ))
            .contains("// Given")
    );

    project.write(
        "e.yaml",
        format!(
            "{TILL}{IMPORTED}{}approaches: [{{chain: [prune, direct]}}]",
            server.models("")
        ),
    );
    let error = project.suitelab("run e.yaml").expect(2).err;
    assert!(error.contains("only be a chain's first step"), "{error}");
}

#[test]
fn commands_generate_and_measure_and_three_treatments_are_ranked_against_any_baseline() {
    let project = Project::new(
        "subjects: [{sources: many, classes: [A, B, C, D, E, F, G, H]}]\n\
         generators:\n  one: {command: 'sh write.sh {class} 1 {output}'}\n  two: {command: 'sh write.sh {class} 2 {output}'}\n  \
           three: {command: 'sh write.sh {class} 3 {output}'}\n\
         measures: [{command: {name: grep, run: 'sh count.sh {suite}'}}]\nreport: {baseline: two}",
    );
    for class in 'A'..='H' {
        project.write(
            format!("many/{class}.java"),
            format!("public class {class} {{}}"),
        );
    }
    // The suites lack an import, so that no JVM need run them.
    project.write(
        "write.sh",
        r#"{ echo "class $1Test {"; for n in $(seq $2); do echo "@Test void t$n() {}"; done; echo "}"; } > "$3""#,
    );
    project.write(
        "count.sh",
        r#"echo "counting now"; echo "tests: $(grep -c @Test "$1")""#,
    );
    let records = project.run();
    assert_eq!(
        column(&records[..3], "generator grep_tests"),
        ["one 1.0", "two 2.0", "three 3.0"]
    );
    let table = |name: &str, columns: &str| {
        let mut rows = project.rows(&format!("tables/{name}.csv"));
        rows.retain(|row| row["measure"] == "grep_tests");
        column(&rows, columns)
    };
    assert_eq!(
        table("comparisons", "generator baseline difference"),
        ["one two -1", "three two 1"]
    );
    assert_eq!(
        table("ranks", "generator mean_rank friedman"),
        ["three 1 16", "two 2 16", "one 3 16"]
    );
    assert_eq!(
        table("rank_pairs", "first second a12"),
        ["three two 1", "three one 1", "two one 1"]
    );
    assert!(
        project
            .path("results/e/figures/ranks-grep_tests-e.pdf")
            .exists()
    );

    project.write(
        "e.yaml",
        project
            .read("e.yaml")
            .replace("baseline: two", "baseline: four"),
    );
    let error = project.suitelab("run e.yaml").expect(2).err;
    assert!(error.contains("write one of one, two, three"), "{error}");
}

#[test]
fn an_original_keeps_no_tests_and_what_has_nothing_to_preserve_is_no_failure_to() {
    let project = Project::new(&format!(
        "{TILL}generators: {{mine: {{folder: 'run{{repeat}}'}}}}\nrepeats: 2\napproaches: [{{folder: {{name: same, path: 'run{{repeat}}'}}}}]"
    ));
    project.write("run1/TillTest.java", SUITE);
    project.write("run2/TillTest.java", SUITE.replace("total()", "sum()"));
    project.run();
    assert_eq!(
        column(&project.rows("tables/table2.csv"), "tests_kept"),
        ["-", "100"]
    );
    assert_eq!(
        column(
            &project.rows("tables/headline.csv"),
            "preservable preserved_of_all"
        ),
        ["- -", "1 100"]
    );
}

#[test]
fn later_repeats_may_go_without_a_generator_and_without_the_costly_work() {
    let project = Project::new(&format!(
        "{TILL}generators: {{many: {{folder: suites}}, one: {{folder: suites, repeats: 1}}}}\n\
         repeats: 2\nfull_repeats: 1\napproaches: [prune]\nmeasures: [mutation]"
    ));
    let records = column(&project.run(), "generator repeat approach pit_version");
    assert_eq!(
        records,
        [
            "many 1 original 1.30.2",
            "many 1 prune 1.30.2",
            "one 1 original 1.30.2",
            "one 1 prune 1.30.2",
            "many 2 original -"
        ]
    );
    assert_eq!(
        column(&project.rows("tables/kills.csv"), "attempts suites"),
        ["1 1"; 4]
    );
}

#[test]
fn records_can_go_without_a_word_of_the_suites() {
    let project = Project::new(&format!(
        "{TILL}generators: {{mine: {{folder: 'run{{repeat}}'}}}}\nrepeats: 2\nquote_suites: false"
    ));
    let suite = |body: &str| {
        format!(
            "package shop; public class TillTest {{ @org.junit.Test public void secretName() {{ {body} }} }}"
        )
    };
    project.write("run1/TillTest.java", suite("secretCall();"));
    project.write("run2/TillTest.java", suite("throw new Error(\"secret\");"));
    assert_eq!(
        column(
            &project.run(),
            "cause errors_cannot_find_symbol tests_failed"
        ),
        ["compile_error 1 -", "tests_failed 0 1"]
    );
    for file in [
        "records.jsonl",
        "records.csv",
        "tests.csv",
        "compile_errors.csv",
    ] {
        assert!(
            !project
                .read(&format!("results/e/{file}"))
                .contains("secret"),
            "{file}"
        );
    }
}
