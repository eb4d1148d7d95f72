//! `verify --since` in a Maven project with two modules.

use crate::{builds::*, project::*};

const TESTS: &str = "p/app/src/test/java/app";
const ZERO: &str = "@Test void zero() { assertEquals(\"0 cents\", new Purse().show(0)); }";

fn write_test(project: &Project, class: &str, members: &str) {
    project.write(format!("{TESTS}/{class}.java"), test_class(class, members));
}

fn remove_test(project: &Project, class: &str) {
    std::fs::remove_file(project.path(format!("{TESTS}/{class}.java"))).unwrap();
}

fn verify(project: &Project, format: &str) -> Output {
    project.suitelab_in("p/core", &format!("verify --since HEAD --format {format}"))
}

#[test]
fn tests_may_move_and_be_renamed_but_not_to_a_class_that_the_build_does_not_run() {
    let project = two_maven_modules("", "");
    write_test(&project, "PurseTest", &format!("{SHOWS}\n{ZERO}"));
    project.commit("p");
    assert!(
        verify(&project, "table")
            .expect(0)
            .out
            .starts_with("preserved")
    );

    write_test(&project, "PurseTest", SHOWS);
    write_test(&project, "EmptyTest", &ZERO.replace("zero", "showsNothing"));
    let said = verify(&project, "table").expect(0).out;
    assert!(said.starts_with("preserved: all 2 tests"), "{said}");

    remove_test(&project, "EmptyTest");
    write_test(&project, "EmptyChecks", ZERO);
    let said = verify(&project, "github").expect(1).out;
    let annotation =
        "::error file=app/src/test/java/app/PurseTest.java,line=4,title=app.PurseTest#zero::";
    assert!(
        said.starts_with(annotation) && said.contains("test dropped"),
        "{said}"
    );
}

#[test]
fn a_weaker_helper_or_data_file_is_a_loss_of_the_tests_that_use_it() {
    let project = two_maven_modules("", "");
    let helper = "static void same(Object a, Object b) { assertEquals(a, b); }";
    write_test(&project, "Expect", helper);
    write_test(
        &project,
        "MoneyTest",
        &SHOWS.replace("assertEquals", "Expect.same"),
    );
    let rows = "@org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.CsvFileSource(files = \"src/test/data/rows.csv\")\n\
                void row(int cents, String shown) { assertEquals(shown, new Purse().show(cents)); }";
    write_test(&project, "RowsTest", rows);
    project.write("p/app/src/test/data/rows.csv", "1,2 cents\n2,4 cents\n");
    project.commit("p");

    write_test(
        &project,
        "Expect",
        &helper.replace("assertEquals(a, b)", "assertNotNull(b)"),
    );
    project.write("p/app/src/test/data/rows.csv", "1,2 cents\n");
    project.write("p/app/src/test/kotlin/PurseSpec.kt", "class PurseSpec");
    let said = verify(&project, "markdown").expect(1).out;
    for part in [
        "**app.MoneyTest#shows** (app/src/test/java/app/MoneyTest.java:5)",
        "row has lost 1 of its 2 rows",
    ] {
        assert!(said.contains(part), "{said}");
    }
    assert!(!said.contains("PurseTest"), "{said}");
}

#[test]
fn a_test_that_follows_the_main_code_is_listed_apart_and_its_siblings_are_still_compared() {
    let project = two_maven_modules("", "");
    write_test(&project, "PurseTest", &format!("{SHOWS}\n{ZERO}"));
    project.commit("p");
    project.write("p/core/code/core/Coin.java", COIN.replace("2 *", "3 *"));
    let follows = SHOWS.replace("6 cents", "9 cents");
    write_test(&project, "PurseTest", &format!("{follows}\n{ZERO}"));
    let said = verify(&project, "table").expect(0).out;
    assert!(
        said.contains("app.PurseTest#shows (no longer passes)"),
        "{said}"
    );

    let weaker = ZERO.replace("assertEquals(\"0 cents\", ", "assertNotNull(");
    write_test(&project, "PurseTest", &format!("{follows}\n{weaker}"));
    let said = verify(&project, "table").expect(1).out;
    assert!(said.contains("zero no longer notices"), "{said}");
}

#[test]
fn a_changed_test_that_cannot_be_run_gives_no_verdict() {
    let project = two_maven_modules("", "");
    project.write("p/app/src/test/kotlin/PurseSpec.kt", "class PurseSpec");
    project.commit("p");
    project.write("p/app/src/test/kotlin/PurseSpec.kt", "class PurseSpec {}");
    assert!(
        verify(&project, "table")
            .expect(2)
            .out
            .contains("cannot run Kotlin tests")
    );
    let error = project
        .suitelab_in("p", "verify --since nowhere")
        .expect(2)
        .err;
    assert!(error.contains("there is no revision nowhere"), "{error}");
}

#[test]
fn a_check_that_has_power_only_after_an_unchanged_test_is_still_seen() {
    let project = two_maven_modules("", "");
    let members = |check: &str| {
        format!(
            "static java.util.List<String> shown = new java.util.ArrayList<>();\n\
             @Test void a() {{ shown.add(new Purse().show(3)); }}\n\
             @Test void b() {{ for (String text : shown) {check}; }}"
        )
    };
    write_test(
        &project,
        "PurseTest",
        &members("assertEquals(\"6 cents\", text)"),
    );
    project.commit("p");
    write_test(&project, "PurseTest", &members("assertNotNull(text)"));
    assert_ne!(verify(&project, "table").code, 0);
}
