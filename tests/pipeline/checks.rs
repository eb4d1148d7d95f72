//! Compiling, running and covering suites, sound and hostile.

use crate::project::*;

const ADDS: &str = "@Test public void a_adds() { Till till = new Till(); till.add(3); assertEquals(3, till.total()); }";

fn check(members: &str, more_settings: &str) -> (Project, Row) {
    let project = Project::new(&format!("{TILL}{IMPORTED}{more_settings}"));
    project.write("suites/TillTest.java", suite_with(members));
    let record = project.run().remove(0);
    (project, record)
}

#[test]
fn coverage_spans_the_class_and_its_nested_classes() {
    let project = Project::new(&format!("{TILL}{IMPORTED}"));
    let record = &project.run()[0];
    assert_eq!(
        values(record, "status tests assertions tests_passed"),
        "ok 2 1 2"
    );
    // Till has 8 lines with code and Receipt 2; smallestCoin and Receipt are not reached.
    assert_eq!(
        values(
            record,
            "lines_covered lines_total branch_coverage methods_covered methods_total"
        ),
        "7 10 1.0 4 7"
    );
    for file in [
        "records.parquet",
        "manifest.json",
        "tables/table2.md",
        "figures/coverage.svg",
        "figures/coverage.png",
    ] {
        assert!(
            project
                .path("results/e")
                .join(file)
                .metadata()
                .unwrap()
                .len()
                > 100,
            "{file}"
        );
    }
}

#[test]
fn only_passing_tests_cover_and_they_keep_the_initialiser_that_a_failing_test_ran_first() {
    let fails_first = "@Test public void a0() { assertEquals(9, new Till().smallestCoin()); }";
    let (_, with_failure) = check(
        &format!("{fails_first} {ADDS} @Ignore @Test public void b() {{}}"),
        "",
    );
    let (_, alone) = check(ADDS, "");
    assert_eq!(
        values(
            &with_failure,
            "cause tests_passed tests_failed tests_skipped"
        ),
        "tests_failed 1 1 1"
    );
    let counters = "instructions_covered lines_covered branches_covered methods_covered";
    assert_eq!(values(&with_failure, counters), values(&alone, counters));
}

#[test]
fn a_set_up_that_times_out_is_tried_once_more_and_is_then_the_suites_failure() {
    let hangs =
        "@BeforeClass public static void hangs() throws Exception { Thread.sleep(600_000); }";
    let (project, record) = check(&format!("{hangs}{ADDS}"), "limits: {test_timeout: 4s}");
    assert_eq!(values(&record, "cause tests_not_run"), "tests_failed 1");
    assert!(record["detail"].starts_with("outside any test: no end after 4s"));
    let shown = project.suitelab("show e.yaml original").expect(0).out;
    assert_eq!(
        shown.matches("suitelab.runner.Worker").count(),
        2,
        "{shown}"
    );
}

#[test]
fn a_test_that_exits_hangs_or_floods_loses_only_itself() {
    let members = r#"
        @Test public void b_exits() { System.exit(0); }
        @Test public void c_exitsLikeASignal() { System.exit(143); }
        @Test public void d_floodsForever() { while (true) System.out.println("again"); }
        @Test public void e_eatsTheHeap() { java.util.List<long[]> all = new java.util.ArrayList<>(); while (true) all.add(new long[1 << 20]); }
        @Test public void f_passes() { new Till.Receipt().text(); }"#;
    let (project, record) = check(
        &format!("{ADDS}{members}"),
        "limits: {test_timeout: 6s, heap_mb: 128}",
    );
    assert_eq!(
        column(&project.rows("tests.csv"), "result"),
        [
            "passed",
            "crashed",
            "crashed",
            "timed_out",
            "failed",
            "passed"
        ]
    );
    assert_eq!(values(&record, "status lines_covered"), "failed 8");
}

#[test]
fn a_test_that_never_reported_is_no_pass_and_its_coverage_is_missing() {
    let (_, record) = check(&format!("{ADDS} @Test void notPublic() {{}}"), "");
    assert_eq!(
        values(&record, "cause tests_passed tests_not_run line_coverage"),
        "tests_failed 0 2 -"
    );
    assert!(record["detail"].contains("notPublic() should be public"));
}

#[test]
fn a_test_that_leans_on_a_failing_one_is_flaky() {
    let members = "static boolean ready; @Test public void b() { ready = true; fail(); } @Test public void c() { assertTrue(ready); new Till.Receipt(); }";
    let (project, record) = check(&format!("{ADDS}{members}"), "");
    assert_eq!(
        column(&project.rows("tests.csv"), "result"),
        ["passed", "failed", "flaky"]
    );
    assert_eq!(values(&record, "flaky lines_covered"), "true 6");
}

#[test]
fn compile_errors_fall_in_the_papers_categories() {
    let members = r#"@Test public void a() throws Exception { new Till().invented(); new Till().add("3"); String s = 1; no.such.Thing t; new Till(1, 2); }"#;
    let (_, record) = check(members, "");
    let columns = "cause errors_cannot_find_symbol errors_incompatible_types errors_package_does_not_exist errors_other tests_passed line_coverage";
    assert_eq!(values(&record, columns), "compile_error 1 2 1 1 - -");
}

#[test]
fn a_suite_saved_on_windows_gives_the_same_record() {
    let project = Project::new(&format!("\u{feff}{TILL}{IMPORTED}").replace('\n', "\r\n"));
    project.write(
        "suites/TillTest.java",
        format!("\u{feff}{}", SUITE.replace('\n', "\r\n")),
    );
    assert_eq!(values(&project.run()[0], "status lines_covered"), "ok 7");
}
