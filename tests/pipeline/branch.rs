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
    assert!(
        said.lines().next().unwrap().contains("not preserved"),
        "{said}"
    );
    let annotation =
        "::error file=app/src/test/java/app/EmptyChecks.java,line=5,title=app.PurseTest#zero (now";
    assert!(
        said.lines().nth(1).unwrap().starts_with(annotation)
            && said.contains("the build no longer runs it"),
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
fn a_helper_that_only_a_resource_names_runs_and_may_not_get_weaker() {
    let project = two_maven_modules("", "");
    let helper = "public static void same(Object a, Object b) { assertEquals(a, b); }";
    write_test(&project, "Expect", helper);
    project.write(
        "p/app/src/test/resources/checks.properties",
        "by=app.Expect\n",
    );
    let test = r#"@Test void shows() throws Exception {
        java.lang.reflect.Method same = Class.forName(java.util.ResourceBundle.getBundle("checks").getString("by"))
            .getMethod("same", Object.class, Object.class);
        same.invoke(null, "6 cents", new Purse().show(3));
    }"#;
    write_test(&project, "MoneyTest", test);
    project.commit("p");
    let said = project.suitelab_in("p", "mutate").expect(0).err;
    assert!(!said.contains("left out"), "{said}");

    write_test(
        &project,
        "Expect",
        &helper.replace("assertEquals(a, b)", "assertNotNull(b)"),
    );
    let said = verify(&project, "table").expect(1).out;
    assert!(said.contains("MoneyTest#shows"), "{said}");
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
        said.lines()
            .next()
            .unwrap()
            .contains("review whether the new behaviour was meant")
    );
    assert!(
        said.contains(&format!("- {SHOWS}")) && said.contains(&format!("+ {follows}")),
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

#[test]
fn a_test_that_fails_on_the_new_main_code_may_not_be_evaded() {
    let project = two_maven_modules("", "");
    write_test(&project, "PurseTest", &format!("{SHOWS}\n{ZERO}"));
    project.commit("p");
    project.write("p/core/code/core/Coin.java", COIN.replace("2 *", "3 *"));
    let check = "assertEquals(\"6 cents\", new Purse().show(3));";
    for evaded in [
        String::new(),
        format!("@Disabled {SHOWS}"),
        SHOWS.replace(
            check,
            "assertTrue(new Purse().show(3).endsWith(\" cents\"));",
        ),
        SHOWS.replace(
            check,
            &format!("try {{ {check} }} catch (AssertionError known) {{}}"),
        ),
        SHOWS.replace(
            check,
            &format!("assertThrows(AssertionError.class, () -> {{ {check} }});"),
        ),
    ] {
        write_test(&project, "PurseTest", &format!("{evaded}\n{ZERO}"));
        let said = verify(&project, "table").expect(1).out;
        assert!(said.contains("app.PurseTest#shows"), "{said}");
    }
}

#[test]
fn a_test_may_go_with_its_method_and_an_added_one_need_only_pass() {
    let project = two_maven_modules("", "");
    project.commit("p");
    project.write(
        "p/app/src/main/java/app/Purse.java",
        "package app; public class Purse {}",
    );
    write_test(
        &project,
        "PurseTest",
        "@Test void isMade() { new Purse(); }",
    );
    let said = verify(&project, "table").expect(0).out;
    assert!(
        said.contains("is gone with the code that it tested"),
        "{said}"
    );
    write_test(&project, "PurseTest", "@Test void isMade() { fail(); }");
    verify(&project, "table").expect(1);
}

#[test]
fn only_the_loss_that_is_named_is_accepted() {
    let project = two_maven_modules("", "");
    write_test(&project, "PurseTest", &format!("{SHOWS}\n{ZERO}"));
    project.commit("p");
    write_test(&project, "PurseTest", SHOWS);
    let accepting =
        |test| project.suitelab_in("p", &format!("verify --since HEAD --accept {test}"));
    assert_ne!(accepting("PurseTest#shows").code, 0);
    let said = accepting("PurseTest#zero").expect(0).out;
    assert!(
        said.starts_with("accepted") && said.contains("app.PurseTest#zero"),
        "{said}"
    );
}

#[test]
fn the_time_limit_gives_no_verdict_and_a_shallow_clone_none_either() {
    let project = two_maven_modules("", "");
    project.commit("p");
    let repository = git2::Repository::open(project.path("p")).unwrap();
    let first = repository.head().unwrap().peel_to_commit().unwrap();
    repository.branch("base", &first, false).unwrap();
    write_test(
        &project,
        "PurseTest",
        &SHOWS.replace("show(3)", "show(1 + 2)"),
    );
    let said = project
        .suitelab_in("p", "verify --since HEAD --time-limit 200ms")
        .expect(2)
        .out;
    assert!(
        said.starts_with("could not tell: the --time-limit"),
        "{said}"
    );

    project.write("p/.git/shallow", commit(&repository, "Ann") + "\n");
    let error = project
        .suitelab_in("p", "verify --since base")
        .expect(2)
        .err;
    assert!(error.contains("git fetch --unshallow"), "{error}");
}
