//! `verify` runs tests as their build does, and claims nothing of a test that it could not run.

use crate::{depot::*, project::*};

const EXACT: &str = r#"assertEquals("Depot with 0 crates", new Depot().summary());"#;
const LOOSE: &str = r#"assertTrue(new Depot().summary().contains("0"));"#;

fn test(name: &str, body: &str) -> String {
    format!("@Test public void {name}() throws Exception {{ {body} }}\n")
}

#[track_caller]
fn first_line(output: &Output) -> &str {
    output.out.lines().next().unwrap()
}

#[test]
fn a_weakened_base_class_helper_or_nested_test_is_a_loss() {
    let depot = Depot::new();
    let write = |side: &str, [inherited, helped, nested]: [&str; 3]| {
        let base = format!("abstract class Base {{ {} }}", test("inherited", inherited));
        let helper = format!("class Checks {{ static void isEmpty() {{ {helped} }} }}");
        let own = format!(
            "class DepotTest extends Base {{ {} @Nested class Empty {{ {} }} }}",
            test("helped", "Checks.isEmpty();"),
            test("nested", nested)
        );
        for (class, text) in [("Base", base), ("Checks", helper), ("DepotTest", own)] {
            depot.project.write(
                format!("{side}/depot/{class}.java"),
                format!("{JUNIT_5}{text}"),
            );
        }
    };
    write("old", [EXACT; 3]);
    for (index, name) in ["inherited", "helped", "nested"].into_iter().enumerate() {
        let mut bodies = [EXACT; 3];
        bodies[index] = LOOSE;
        write("new", bodies);
        // A single file finds its companions beside it, as a folder does.
        let suites = if index == 1 {
            "old/depot/DepotTest.java new/depot/DepotTest.java"
        } else {
            "old new"
        };
        let losses = column(
            &depot
                .suitelab(&format!("verify {suites} --format csv"))
                .expect(1)
                .rows(),
            "test lost",
        );
        assert!(
            losses.len() == 1 && losses[0].ends_with(&format!("{name} observation")),
            "{losses:?}"
        );
    }
}

#[test]
fn the_assert_keyword_is_on_unless_it_is_turned_off() {
    let depot = Depot::new();
    let in_the_subject = test(
        "refuses",
        "assertThrows(AssertionError.class, () -> new Depot().store(null, 1));",
    );
    let old = in_the_subject.clone()
        + &test(
            "sums",
            r#"assert new Depot().summary().endsWith("0 crates");"#,
        );
    let new = in_the_subject + &test("sums", r#"assert new Depot().summary() != null;"#);
    let output = depot.verify(&old, &new, "").expect(1);
    assert_eq!(
        first_line(&output),
        "not preserved: 1 of 2 tests lost something"
    );
    let output = depot.verify(&old, &old, " --disable-assertions").expect(0);
    assert!(
        first_line(&output).ends_with("not checked: refuses (fails)"),
        "{}",
        output.out
    );
}

#[test]
fn a_test_reads_and_writes_a_copy_of_the_working_folder_and_sees_no_field_of_jacocos() {
    let depot = Depot::new();
    depot.project.write("data/stock.txt", "tea=40\n");
    let reads = r#"
        java.io.File stock = new java.io.File("data/stock.txt");
        assertEquals("Depot with 1 crates", new Depot().load(stock).summary());
        assertTrue(new java.io.File("data/made.txt").createNewFile());
        java.nio.file.Files.write(stock.toPath(), "rice=1\nsalt=2".getBytes());"#;
    let fields = test("fields", "assertEquals(3, new Depot().fieldCount());");
    let old = test("reads", reads) + &fields;
    let new = old.replace(
        r#""Depot with 1 crates", new Depot().load(stock).summary()"#,
        "19, new Depot().load(stock).summary().length()",
    );
    let output = depot.verify(&old, &new, "").expect(1);
    assert_eq!(
        first_line(&output),
        "not preserved: 1 of 2 tests lost something"
    );
    assert_eq!(depot.project.read("data/stock.txt"), "tea=40\n");
    assert!(!depot.project.path("data/made.txt").exists());
}

#[test]
fn a_test_that_fails_here_is_named_and_may_not_change_and_no_new_one_may_fail() {
    let depot = Depot::new();
    let passing = test("sums", EXACT);
    let old = passing.clone() + &test("needsAServer", r#"fail("no server");"#);
    let output = depot
        .verify(&old, &old.replace("sums", "summarises"), "")
        .expect(0);
    assert!(
        first_line(&output).ends_with("not checked: needsAServer (fails)"),
        "{}",
        output.out
    );
    for new in [passing.clone(), passing.clone() + &test("needsAServer", "")] {
        let output = depot.verify(&old, &new, "").expect(2);
        assert_eq!(
            first_line(&output),
            "could not tell: the candidate changes needsAServer, which fails"
        );
    }
    let output = depot.verify(&passing, &old, "").expect(1);
    assert_eq!(
        first_line(&output),
        "not preserved: a new test does not pass"
    );
}

#[test]
fn a_renaming_that_reorders_tests_over_static_state_is_run_and_not_taken_on_trust() {
    let depot = Depot::new();
    // JUnit 4 orders tests by the hash of their names, which for one letter is the alphabet's order.
    let suite = |first: &str, second: &str| {
        test(first, "assertNotNull(Depot.sign());")
            + &test(second, "Depot.open(); assertNotNull(Depot.sign());")
    };
    let output = depot
        .verify(&suite("a", "b"), &suite("d", "c"), "")
        .expect(1);
    assert!(
        output.out.contains("line no longer covered"),
        "{}",
        output.out
    );
    depot
        .verify(&suite("a", "b"), &suite("c", "d"), "")
        .expect(0);
}

#[test]
fn what_one_ordered_test_is_handed_and_a_later_one_checks_counts() {
    let depot = Depot::new();
    let suite = |check: &str| {
        format!(
            "static String kept;{}{}",
            test("a", "kept = new Depot().summary();"),
            test("b", check)
        )
    };
    let exact = suite(r#"assertEquals("Depot with 0 crates", kept);"#);
    let output = depot
        .verify(&exact, &suite(r#"assertTrue(kept.contains("0"));"#), "")
        .expect(1);
    assert!(
        output.out.contains("from Depot.summary()"),
        "{}",
        output.out
    );
    let output = depot
        .verify(&exact, &suite("assertNotNull(kept);"), "")
        .expect(1);
    assert!(
        output.out.contains("mutant no longer killed"),
        "{}",
        output.out
    );
    depot
        .verify(
            &exact,
            &suite(r#"assertTrue("Depot with 0 crates".equals(kept));"#),
            "",
        )
        .expect(0);
}
