//! The columns that count as a paper does, beside our own.

use crate::{chat_server::*, project::*};

#[test]
fn the_papers_coverage_counts_failing_tests_too() {
    let passing = "@Test public void a() { new Till().total(); }";
    let failing = "@Test public void c() { new Till().add(3); fail(); }";
    let exiting = "@Test public void b() { new Till().smallestCoin(); System.exit(3); }";
    let project = Project::new(&format!(
        "{TILL}generators: {{passing: {{folder: passing}}, failing: {{folder: failing}}, exiting: {{folder: exiting}}, empty: {{folder: empty}}}}"
    ));
    for (folder, tests) in [
        ("passing", passing.to_owned()),
        ("failing", [passing, failing].concat()),
        ("exiting", [passing, exiting, failing].concat()),
        ("empty", String::new()),
    ] {
        project.write(format!("{folder}/TillTest.java"), suite_with(&tests));
    }
    project.run();
    let mut rows = project.rows("tables/table12.csv");
    rows.retain(|row| row["coverage"] == "line");
    assert_eq!(
        column(&rows, "generator mean paper_mean"),
        [
            "passing 30 30",
            "failing 30 60",
            "exiting 30 60",
            "empty - 0"
        ]
    );
}

#[test]
fn the_first_try_has_rates_of_its_own_and_the_prompt_may_leave_smells_out() {
    // Each first answer is far from the original, and so is asked for again. The first does not compile.
    let answers = std::sync::atomic::AtomicUsize::new(0);
    let server = ChatServer::start(move |request| {
        assert!(!request.body.to_string().contains("smells"));
        let suite = match answers.fetch_add(1, std::sync::atomic::Ordering::SeqCst) {
            0 => suite_with("@Test public void a() { missing(); }"),
            _ => SUITE.to_owned(),
        };
        Reply::text(&format!("```java\n{suite}\n```"))
    });
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}{}approaches: [{{rewrite: {{gates: {{ctses: 0.9}}, remove_smells: false}}}}]\n\
         measures: [smells]\nsmell_rules: tsdetect",
        server.models("")
    ));
    let records = project.run();
    assert_eq!(
        values(
            &records[1],
            "status attempts first_try_parses first_try_compiles prompt_asks_to_remove_smells"
        ),
        "ok 2 true false false"
    );
    assert_eq!(
        column(
            &project.rows("tables/table2.csv"),
            "compilation first_try_feasibility first_try_compilation"
        ),
        ["100 - -", "100 100 0"]
    );
    let caption = project.read("results/e/tables/table6.md");
    assert!(
        caption.contains("the rules are tsDetect's")
            && caption.contains("does not ask for smells to go"),
        "{caption}"
    );
}
