//! `suitelab verify`, and its verdict in an experiment.

use crate::project::*;

const ORIGINAL: &str = r#"
    private Till till0;
    @Before public void setUp() { till0 = new Till(); }
    private void check(int expected) { assertEquals(expected, till0.total()); }
    @Test public void test0() { till0.add(3); check(3); }
    @Test public void test1() { assertThrows(IllegalArgumentException.class, () -> till0.add(-1)); }
    @Test public void test2() { int int0 = till0.smallestCoin(); assertEquals(1, int0); }
    @Test public void test3() { till0.add(0); }
    @Test public void test4() { till0.add(0); till0.total(); }"#;

struct Verifier(Project, String);

impl Verifier {
    fn new(original: &str) -> Self {
        let project = Project::new("");
        project.write("old/TillTest.java", suite_with(original));
        let classes = project.shop_classes();
        Self(project, classes)
    }

    fn verify(&self, candidate: &str, options: &str) -> Output {
        self.0.write("new.java", suite_with(candidate));
        self.0.suitelab(&format!(
            "verify old/TillTest.java new.java --classpath {}{options}",
            self.1
        ))
    }

    #[track_caller]
    fn losses(&self, from: &str, to: &str) -> Vec<String> {
        assert!(ORIGINAL.contains(from));
        column(
            &self
                .verify(&ORIGINAL.replace(from, to), " --format csv")
                .expect(1)
                .rows(),
            "test lost line",
        )
    }
}

fn renamed(members: &str) -> String {
    let names = [
        ("till0", "till"),
        ("int0", "coin"),
        ("setUp", "openTill"),
        ("check", "assertTotal"),
        ("test", "case"),
    ];
    let lines: Vec<_> = members.lines().rev().collect();
    names
        .iter()
        .fold(lines.join("\n"), |text, (old, new)| text.replace(old, new))
}

#[test]
fn a_renaming_passes_without_a_mutant_and_a_harmless_change_passes_with_them() {
    let verifier = Verifier::new(ORIGINAL);
    let output = verifier.verify(&renamed(ORIGINAL), "").expect(0);
    assert!(
        output.out.contains("all 5 tests") && output.out.contains("no mutant was run"),
        "{}",
        output.out
    );
    assert!(!verifier.0.path("home/store/mutants").exists());

    let inlined = ORIGINAL.replace(
        "int int0 = till0.smallestCoin(); assertEquals(1, int0);",
        "assertEquals(1, till0.smallestCoin());",
    );
    assert!(
        verifier
            .verify(&renamed(&inlined), "")
            .expect(0)
            .out
            .contains("its outcome on 6 mutants")
    );
}

#[test]
fn each_kind_of_loss_is_caught_and_placed() {
    let verifier = Verifier::new(ORIGINAL);
    // Nothing else is lost with this test, so only the test-by-test view sees it.
    assert_eq!(
        verifier.losses("@Test public void test3() { till0.add(0); }", ""),
        ["test3 dropped 13"]
    );
    assert_eq!(
        verifier.losses("assertEquals(1, int0);", ""),
        ["test2 observation 12", "test2 kill 20", "- kill 20"]
    );
    assert_eq!(
        verifier.losses("assertEquals(1, int0)", "assertTrue(int0 >= 0)"),
        ["test2 observation 12", "test2 kill 20", "- kill 20"]
    );
    assert_eq!(
        verifier.losses(
            "assertEquals(expected, till0.total())",
            "assertTrue(till0.total() <= expected)"
        ),
        [
            "test0 observation 10",
            "test0 kill 12",
            "test0 kill 16",
            "- kill 12",
            "- kill 16"
        ]
    );
    assert_eq!(
        verifier.losses(
            "test3() { till0.add(0); }",
            "test3() { try { till0.add(0); } catch (RuntimeException e) {} }"
        ),
        ["test3 observation 13", "test3 kill 9", "test3 kill 9"]
    );
    assert_eq!(
        verifier.losses("@Test public void test2", "@Ignore @Test public void test2")[0],
        "test2 ignored 12"
    );
    assert_eq!(
        verifier.losses(
            "assertEquals(1, int0);",
            "assertEquals(1, int0); Assume.assumeTrue(false);"
        ),
        ["test2 ignored 12", "- line 20"]
    );
    assert_eq!(
        verifier.losses("assertEquals(1, int0)", "assertEquals(2, int0)")[0],
        "test2 failing 12"
    );
    assert_eq!(
        verifier.losses(
            "assertThrows(IllegalArgumentException.class, () -> till0.add(-1))",
            "till0.add(1)"
        ),
        [
            "test1 observation 11",
            "test1 branch 9",
            "test1 line 10",
            "- branch 9",
            "- line 10"
        ]
    );
}

#[test]
fn swapping_two_names_that_junit_looks_up_is_no_renaming() {
    let members = r#"
        static int[] sharp() { return new int[] {3}; }
        static int[] blunt() { return new int[] {0}; }
        @Test public void adds() throws Exception {
            int price = ((int[]) getClass().getDeclaredMethod("sharp").invoke(null))[0];
            Till till = new Till(); till.add(price); assertEquals(price, till.total());
        }"#;
    let swapped = members
        .replace("int[] sharp", "int[] other")
        .replace("int[] blunt", "int[] sharp")
        .replace("other", "blunt");
    assert!(
        Verifier::new(members)
            .verify(&swapped, "")
            .expect(1)
            .out
            .contains("mutants no longer killed")
    );
}

#[test]
fn merged_tests_are_not_preserved_but_the_suite_view_loses_nothing() {
    let merged = ORIGINAL.replace("till0.add(0); }\n    @Test public void test4() {", "");
    let output = Verifier::new(ORIGINAL).verify(&merged, "").expect(1);
    assert!(
        output
            .out
            .contains("the suite as a whole keeps every line, branch and kill"),
        "{}",
        output.out
    );
}

#[test]
fn a_test_that_is_flaky_in_the_original_is_not_blamed_on_the_candidate() {
    // It passes in the first run of a JVM, and then every other time.
    let flaky = r#"@Test public void wavers() {
        String runs = java.util.Objects.toString(java.security.Security.getProperty("runs"), "");
        java.security.Security.setProperty("runs", runs + "x");
        new Till.Receipt().text();
        assertEquals(0, runs.length() % 2);
    }"#;
    let output = Verifier::new(&format!("{ORIGINAL}{flaky}")).verify(
        &format!("{ORIGINAL} @Test public void wavers() {{ fail(); }}"),
        "",
    );
    assert!(
        output
            .expect(2)
            .out
            .contains("could not tell: the candidate changes wavers, which is flaky")
    );
}

#[test]
fn what_cannot_be_told_exits_2_and_a_broken_candidate_exits_1() {
    let verifier = Verifier::new(ORIGINAL);
    assert!(
        verifier
            .verify("@Test public void a() { missing(); }", "")
            .expect(1)
            .out
            .contains("does not compile")
    );
    assert!(
        verifier
            .verify("@Test public void a() {", "")
            .expect(1)
            .out
            .contains("does not parse")
    );
    assert!(
        verifier
            .verify(ORIGINAL, " --class shop.Tin")
            .expect(2)
            .err
            .contains("no class shop.Tin")
    );
    let changed = ORIGINAL.replace("add(0)", "add(1)");
    assert!(
        verifier
            .verify(&changed, " --class shop.Priced")
            .expect(2)
            .out
            .contains("no mutants")
    );
    let failing = Verifier::new("@Test public void a() { fail(); }");
    assert!(
        failing
            .verify(ORIGINAL, "")
            .expect(2)
            .out
            .contains("no test of the original passes")
    );
}

#[test]
fn every_approach_gets_a_verdict() {
    let approaches = ["renamed", "weak", "absent"]
        .map(|name| format!("- folder: {{name: {name}, path: {name}}}\n"))
        .concat();
    let project = Project::new(&format!("{TILL}{IMPORTED}approaches:\n{approaches}"));
    project.write("suites/TillTest.java", suite_with(ORIGINAL));
    project.write("renamed/TillTest.java", suite_with(&renamed(ORIGINAL)));
    project.write(
        "weak/TillTest.java",
        suite_with(&ORIGINAL.replace("assertEquals(1, int0);", "")),
    );
    project.write("absent/README", "");
    assert_eq!(
        column(
            &project.run(),
            "status verdict proof tests_preserved kills_lost"
        ),
        [
            "ok - - - -",
            "ok preserved same_bytecode 5 0",
            "ok not_preserved mutants 4 1",
            "failed not_preserved tests 0 -"
        ]
    );
    assert_eq!(
        column(&project.rows("losses.csv"), "test lost file"),
        [
            "test2 observation TillTest.java",
            "test2 kill Till.java",
            "- kill Till.java"
        ]
    );
}

#[test]
fn a_small_edit_is_judged_by_its_own_tests_and_a_loss_by_the_whole_suite() {
    let project = Project::new("");
    let suite = |check: &str| {
        suite_with(&format!(
            "@Test public void coin() {{ assertEquals(1, new Till().smallestCoin()); }}
            @Test public void thanks() {{ assertEquals(\"thanks\", new Till.Receipt().text()); }}
            @Test public void adds() {{ Till till = new Till(); till.add(3); {check}; }}"
        ))
    };
    project.write("old/TillTest.java", suite("assertEquals(3, till.total())"));
    let classes = project.shop_classes();
    let verify = |check: &str| {
        project.write("new/TillTest.java", suite(check));
        project.suitelab(&format!("verify old new --classpath {classes}"))
    };
    let harmless = verify("assertTrue(till.total() == 3)").expect(0).out;
    assert!(
        harmless.contains("all 3 tests") && !harmless.contains("whole suite"),
        "{harmless}"
    );
    let weaker = verify("assertTrue(till.total() > 0)").expect(1).out;
    assert!(
        weaker.contains("1 of 3 tests") && weaker.contains("whole suite"),
        "{weaker}"
    );
}

#[test]
fn a_tear_down_that_fails_here_hides_no_loss_and_may_not_be_changed() {
    let unreached = "assertEquals(0, new Till().total());";
    // The second is as Mockito's strict runner, which looks for unused stubs only when all tests have run.
    for failure in ["fail();", "if (runs < 2) return; fail();"] {
        let original = format!(
            "{ORIGINAL} static int runs; @After public void count() {{ runs++; }}
            @AfterClass public static void end() {{ {failure} {unreached} }}"
        );
        let verifier = Verifier::new(&original);
        let edited = |from, to| verifier.verify(&original.replace(from, to), "");
        edited(
            "assertEquals(1, int0)",
            "assertEquals(\"the coin\", 1, int0)",
        )
        .expect(0);
        let weaker = edited("assertEquals(1, int0);", "").expect(1).out;
        assert!(
            weaker.contains("test2") && !weaker.contains("flaky"),
            "{weaker}"
        );
        let without = edited(unreached, "").expect(2).out;
        assert!(without.contains("has a tear-down that fails"), "{without}");
    }
}

#[test]
fn one_tear_down_that_fails_does_not_excuse_another() {
    let class = |name: &str, coin: u32| {
        format!(
            "public static class {name} {{
                @AfterClass public static void end() {{ assertEquals({coin}, new Till().smallestCoin()); }}
                @Test public void adds() {{ new Till().add(1); }}
            }}"
        )
    };
    let suite = |coin| {
        let head = "package shop; import org.junit.*; import static org.junit.Assert.*;
            @org.junit.runner.RunWith(org.junit.experimental.runners.Enclosed.class)";
        format!(
            "{head} public class TillTest {{ {} {} }}",
            class("A", 2),
            class("B", coin)
        )
    };
    let Verifier(project, classes) = Verifier::new("");
    project.write("old/TillTest.java", suite(1));
    project.write("new.java", suite(2));
    let command = format!("verify old/TillTest.java new.java --classpath {classes}");
    let said = project.suitelab(&command).expect(1).out;
    assert!(said.contains("fails outside its tests"), "{said}");
}
