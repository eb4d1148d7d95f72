//! `prune`, which does what Defects4J's `fix_test_suite` does.

use crate::project::*;

#[test]
fn tests_that_do_not_compile_fail_or_are_flaky_are_removed_and_counted() {
    let project = Project::new(&format!("{TILL}{IMPORTED}approaches: [prune]"));
    let members = "static boolean ready;
        @Test public void a_adds() { Till till = new Till(); till.add(3); assertEquals(3, till.total()); }
        @Test public void b_fails() { ready = true; fail(); }
        @Test public void c_leansOnIt() { assertTrue(ready); }
        @Test public void d_invents() { new Till().invented(); }
        @Test public void e_needsTheHelper() { help(); }
        @Test public void f_hasNoSemicolon() { new Till() }
        void help() { Gone.help(); }";
    project.write(
        "suites/TillTest.java",
        suite_with(members).replace(
            "import org.junit.*;",
            "import org.junit.*;\nimport no.such.Gone;",
        ),
    );
    let columns =
        "cause tests_passed lines_covered pruned_not_compiling pruned_failing pruned_flaky";
    assert_eq!(
        column(&project.run(), columns),
        ["syntax_error - - - - -", "- 1 6 3 1 1"]
    );
    assert_eq!(
        values(
            &project.rows("tables/pruned.csv")[0],
            "not_compiling failing flaky"
        ),
        "3 1 1"
    );
}

#[test]
fn a_test_that_fails_only_now_and_then_is_removed() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [prune]\nverify: false"
    ));
    // It counts its runs in a file outside its folder, which takes running unconfined.
    let runs = project.path("runs");
    let members = format!(
        r#"@Test public void steady() {{ new Till(); }}
        @Test public void failsItsFourthRun() throws Exception {{
            new java.io.FileOutputStream({runs:?}, true).write(0);
            assertNotEquals(4, new java.io.File({runs:?}).length());
        }}"#
    );
    project.write("suites/TillTest.java", suite_with(&members));
    Output::of(
        project
            .command("run e.yaml")
            .env("SUITELAB_CONFINEMENT", "none"),
    )
    .expect(0);
    assert_eq!(
        column(&project.rows("records.csv"), "status tests pruned_flaky"),
        ["ok 2 -", "ok 1 1"]
    );
}
