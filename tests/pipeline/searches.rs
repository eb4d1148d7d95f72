//! What a search was given, and the settings that EvoSuite cannot run.

use crate::project::*;

/// No search reaches every branch of it, so each takes its whole budget.
fn with_class(body: &str, search: &str) -> Project {
    let project = Project::new(&format!(
        "subjects: [{{sources: shop/src, classes: shop.Slow}}]\ngenerators: {{evosuite: {search}}}"
    ));
    let never = "return n * 0 == 1 ? 1 : 2;";
    project.write(
        "shop/src/shop/Slow.java",
        format!("package shop; public class Slow {{ public int of(int n) throws Exception {{ {body} {never} }} }}"),
    );
    project
}

#[test]
fn a_search_that_gets_little_processor_time_is_run_again_and_then_marked() {
    // A class that sleeps starves its search as a busy machine would.
    let project = with_class(
        "Thread.sleep(400);",
        "{budget: 10s, options: {minimize: false, assertions: false, junit_check: false}}",
    );
    let run = project.suitelab("run e.yaml").expect(0);
    let record = &project.rows("records.csv")[0];
    assert_eq!(values(record, "search_starved retries"), "true 1");
    assert!((0.01..5.0).contains(&record["search_processor_seconds"].parse::<f64>().unwrap()));
    assert!(
        run.err.contains("under half of their budget")
            && project.holds("results/e/report.html", "under half of their budget")
    );
    assert_eq!(
        values(
            &project.rows("tables/searches.csv")[0],
            "searches starved reruns"
        ),
        "1 1 1"
    );
    let plan = project
        .suitelab("run e.yaml --retry starved --dry-run")
        .expect(0)
        .out;
    assert!(plan.contains("1 cells would run"), "{plan}");
}

#[test]
fn a_later_phase_that_runs_out_of_time_is_recorded() {
    let columns = "minimising_timed_out assertions_timed_out checking_timed_out";
    let counted = "stopping_condition: MaxStatements, search_budget: 500";
    let record = |options: &str| {
        with_class("", &format!("{{options: {{{counted}{options}}}}}"))
            .run()
            .remove(0)
    };
    assert_eq!(values(&record(""), columns), "false false false");
    let hurried = record(", minimization_timeout: 1, assertion_timeout: 1, junit_check_timeout: 1");
    assert_eq!(values(&hurried, columns), "true true true");
}

#[test]
fn an_algorithm_that_this_version_cannot_run_is_refused_before_any_search() {
    for (search, expected) in [
        ("{algorithm: DynaMOSA}", "has no DynaMOSA"),
        ("{algorithm: LIPS}", "runs LIPS on branches alone"),
        (
            "{algorithm: MOSA, flags: -generateSuite}",
            "cannot run MOSA with -generateSuite",
        ),
        ("{algorithm: MAP_ELITES}", "refuses these settings"),
    ] {
        let project = with_class("", search);
        let error = project.suitelab("run e.yaml").expect(2).err;
        assert!(
            error.contains("e.yaml:2") && error.contains(expected),
            "{error}"
        );
        assert!(!project.path("results/e/recording").exists());
    }
}

#[test]
fn another_heap_is_another_search_and_the_first_is_still_found() {
    let brief = "{options: {stopping_condition: MaxStatements, search_budget: 50, minimize: false, junit_check: false}}";
    let project = with_class("", brief);
    let experiment = project.read("e.yaml");
    let searches = || {
        std::fs::read_dir(project.path("results/e/recording/suites"))
            .unwrap()
            .count()
    };
    project.run();
    project.write("e.yaml", format!("{experiment}\nlimits: {{heap_mb: 1024}}"));
    project.run();
    assert_eq!(searches(), 2);
    project.write("e.yaml", experiment);
    project.suitelab("run e.yaml --replay").expect(0);
}
