//! Other people's published suites, in the layouts and forms that their packages have.

use std::io::Write;

use crate::{chat_server::*, project::*};

const ADDS: &str = "@Test public void adds() { Till till = new Till(); till.add(3); assertEquals(3, till.total()); }";
const HAS_COIN: &str =
    "@Test public void hasCoin() { assertEquals(1, new Till().smallestCoin()); }";
const FAILS: &str = "@Test public void fails() { fail(); }";

fn class(name: &str, members: &str) -> String {
    suite_with(members).replace("TillTest", name)
}

fn raw_answer() -> String {
    let code = class("TillChecks", ADDS).replace("package shop;\n", "");
    format!("Here are the tests.\n```java\n{code}```\nRun them with Maven.")
}

#[test]
fn a_raw_answer_is_repaired_as_directs_own_is_and_each_repair_is_counted() {
    let server = ChatServer::start(|_| Reply::text(&raw_answer()));
    let project = Project::new(&format!(
        "{TILL}generators: {{model: {{folder: 'answers/{{name}}/Iteration_{{repeat}}/*.*'}}}}\nrepeats: 3\n{}approaches: [direct]",
        server.models("")
    ));
    project.write("answers/Till/Iteration_1/answer.txt", raw_answer());
    project.write(
        "answers/Till/Iteration_2/Till-2.java",
        class("TillTest", ADDS),
    );
    project.write(
        "answers/Till/Iteration_3/answer.md",
        "I cannot help with that.",
    );
    project.write("answers/Till/Iteration_10/answer.txt", raw_answer());
    let said = project.suitelab("run e.yaml").expect(0).err;
    assert!(
        said.contains(
            "1 of the files of model matched no cell, such as Till/Iteration_10/answer.txt"
        ),
        "{said}"
    );
    let records = column(
        &project.rows("records.csv"),
        "cause tests_passed imported_from repairs_unfenced repairs_package_added repairs_renamed",
    );
    assert_eq!(
        [&records[0], &records[1], &records[2], &records[4]],
        [
            "- 1 Till/Iteration_1/answer.txt 1 1 0",
            "- 1 - 1 1 0",
            "- 1 Till/Iteration_2/Till-2.java 0 0 1",
            "no_code - Till/Iteration_3/answer.md 0 0 0"
        ]
    );
}

#[test]
fn many_files_are_one_suite_and_a_developers_own_test_beside_them_is_not_part_of_it() {
    let experiment = |folder: &str| {
        format!(
            "{TILL}generators: {{tool: {{folder: '{folder}'}}}}\napproaches: [prune]\nmeasures: [mutation, complexity]"
        )
    };
    let project = Project::new(&experiment("published"));
    project.write("published/TillTest.java", class("TillTest", ADDS));
    project.write(
        "published/TOOL_Till_1.java",
        class("TOOL_Till_1", &[ADDS, FAILS].concat()),
    );
    project.write(
        "published/TOOL_Till_2.java",
        class("TOOL_Till_2", &[HAS_COIN, FAILS].concat()),
    );
    let planned = project.suitelab("run e.yaml --dry-run").expect(0);
    assert!(
        planned.out.contains("tool/1/original  TillTest.java"),
        "{}",
        planned.out
    );
    assert!(
        planned
            .err
            .contains("2 of the files of tool matched no cell"),
        "{}",
        planned.err
    );

    project.write("e.yaml", experiment("published/TOOL_{name}_*.java"));
    let records = project.run();
    assert_eq!(
        column(
            &records,
            "status tests tests_passed paper_methods mutants_killed pruned_failing"
        ),
        ["failed 4 2 4 4 -", "ok 2 2 2 4 2"]
    );
    let pruned = project.suite_file(&records[1], "TOOL_Till_2.java");
    assert!(
        pruned.contains("hasCoin") && !pruned.contains("fails"),
        "{pruned}"
    );
}

#[test]
fn two_matches_leave_one_cell_pending_and_the_rest_go_on() {
    let project = Project::new(&format!(
        "{TILL}generators: {{tool: {{folder: 'run{{repeat}}'}}}}\nrepeats: 2"
    ));
    for folder in ["run1/a", "run1/b", "run2"] {
        project.write(format!("{folder}/TillTest.java"), SUITE);
    }
    let said = project.suitelab("run e.yaml").expect(1).err;
    assert!(
        said.contains("both run1/a/TillTest.java and run1/b/TillTest.java"),
        "{said}"
    );
    assert_eq!(
        column(&project.rows("records.csv"), "status cause"),
        ["pending ambiguous_suite", "ok -"]
    );
}

#[test]
fn an_archive_gives_the_classs_own_suite_or_else_all_its_files() {
    let project = Project::new(&format!(
        "{TILL}generators: {{tool: {{folder: 'tests/{{name}}-tool.{{repeat}}.tar.bz2'}}}}\nrepeats: 2"
    ));
    let archives = [
        [("Till_ESTest", ADDS), ("Basket_ESTest", FAILS)],
        [("RegressionTest0", ADDS), ("RegressionTest1", HAS_COIN)],
    ];
    for (repeat, classes) in (1..).zip(archives) {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, members) in classes {
            let text = class(name, members);
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, format!("./shop/{name}.java"), text.as_bytes())
                .unwrap();
        }
        let mut packed = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
        packed.write_all(&tar.into_inner().unwrap()).unwrap();
        project.write(
            format!("tests/Till-tool.{repeat}.tar.bz2"),
            packed.finish().unwrap(),
        );
    }
    assert_eq!(
        column(&project.run(), "status tests_passed"),
        ["ok 1", "ok 2"]
    );
}

#[test]
fn an_interface_may_have_a_suite_that_needs_a_library_of_its_own() {
    let project = Project::new(
        "subjects: [{sources: api, classes: [shop.Scale, shop.Bell]}]\ngenerators: {tool: {folder: published}}\n\
         test_dependencies: [org.mockito:mockito-core:4.11.0]\nmeasures: [mutation]",
    );
    project.write(
        "api/shop/Scale.java",
        "package shop; public interface Scale { int grams(); }",
    );
    project.write(
        "api/shop/Bell.java",
        "package shop; public interface Bell { void ring(); }",
    );
    let mocked = "@Test public void weighs() { assertEquals(0, org.mockito.Mockito.mock(Scale.class).grams()); }";
    project.write("published/ScaleTest.java", class("ScaleTest", mocked));
    assert_eq!(
        column(
            &project.run(),
            "cause tests_passed line_coverage mutation_score"
        ),
        ["- 1 - -", "nothing_to_test - - -"]
    );
}

#[test]
fn a_helper_comes_with_its_suite_and_notes_and_locks_do_not() {
    let project = Project::new(&format!(
        "{TILL}generators: {{named: {{folder: published}}, all: {{folder: 'published/*'}}}}"
    ));
    project.write(
        "published/TillTest.java",
        class("TillTest", &ADDS.replace("new Till()", "Tills.empty()")),
    );
    project.write(
        "published/Tills.java",
        "package shop; class Tills { static Till empty() { return new Till(); } }",
    );
    project.write("published/README.md", "Run them with Maven.");
    std::os::unix::fs::symlink("ann@host.1", project.path("published/.#TillTest.java")).unwrap();
    assert_eq!(
        column(&project.run(), "status tests_passed"),
        ["ok 1", "ok 1"]
    );
}

const HEADER: &str = "/*\n * This file was automatically generated by EvoSuite\n */\n";

#[test]
fn a_suite_is_not_charged_for_a_runtime_that_we_lack() {
    let project = Project::new(&format!(
        "{TILL}generators: {{tool: {{folder: 'run{{repeat}}'}}}}\nrepeats: 2"
    ));
    for (folder, needed) in [("run1", "EvoRunner"), ("run2", "OfAFork")] {
        let members = format!("Class<?> needed =\norg.evosuite.runtime.{needed}.class;\n{ADDS}");
        project.write(
            format!("{folder}/TillTest.java"),
            HEADER.to_owned() + &class("TillTest", &members),
        );
    }
    assert_eq!(
        column(&project.run(), "status cause"),
        ["ok -", "failed unsupported"]
    );
    assert_eq!(
        column(&project.rows("tables/table2.csv"), "attempts unavailable"),
        ["1 1"]
    );
}

#[test]
fn evosuites_tests_stay_its_own_under_good_names_and_a_renamed_rewrite_is_restored() {
    let project = Project::new(&format!(
        "{TILL}generators: {{tool: {{folder: 'published/*.java'}}}}\n\
         approaches: [rules, {{chain: [{{folder: {{name: theirs, path: 'theirs/*.java'}}}}, restore]}}]"
    ));
    let test = "@Test public void addsAPrice() throws Throwable { Till till = new Till(); till.add((int) 3); assertEquals(3, (till.total())); }";
    project.write(
        "published/Till_Original_ESTest.java",
        HEADER.to_owned() + &class("Till_Original_ESTest", test),
    );
    project.write("theirs/Till_ESTest.java", class("Till_ESTest", ADDS));
    assert_eq!(
        column(&project.run()[1..], "verdict unchanged rewrite_tests_kept"),
        ["preserved false -", "preserved false 1"]
    );
}
