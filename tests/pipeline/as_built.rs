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

#[test]
fn the_users_hamcrest_wins_over_ours_and_may_be_the_class_under_test() {
    let project = Project::new("");
    let hamcrest =
        project.maven_class_path("org.hamcrest:hamcrest:2.2", "org.hamcrest.core.IsNull");
    // This constructor is not in the Hamcrest that suitelab brings.
    let matcher = r#"new StringContains(true, "tea")"#;
    for (side, check) in [
        (
            "old",
            format!(
                r#"assertEquals("a string containing \"tea\" ignoring case", {matcher}.toString());"#
            ),
        ),
        (
            "new",
            format!(
                r#"assertTrue({matcher}.toString().contains("containing \"tea\" ignoring case"));"#
            ),
        ),
    ] {
        let imports = JUNIT_4.replace("depot", "org.hamcrest.core");
        let matches = test(
            "matches",
            &format!(
                r#"assertTrue({matcher}.matches("TEA")); assertFalse({matcher}.matches("rice"));"#
            ),
        );
        let describes = test("describes", &check);
        project.write(
            format!("{side}/org/hamcrest/core/StringContainsTest.java"),
            format!("{imports}public class StringContainsTest {{ {matches} {describes} }}"),
        );
    }
    let verify =
        |suites: &str| project.suitelab(&format!("verify {suites} --classpath {hamcrest}"));
    let kills = project.suitelab(&format!(
        "mutate old/org/hamcrest/core/StringContainsTest.java --classpath {hamcrest} --format csv"
    ));
    assert_eq!(
        column(&kills.expect(0).rows(), "test killed"),
        ["matches 2", "describes 0"]
    );
    assert_eq!(
        first_line(&verify("old new").expect(1)),
        "not preserved: 1 of 2 tests lost something"
    );
}

#[test]
fn a_multi_release_jar_gives_the_class_that_the_jvm_would_load() {
    let project = Project::new("");
    let mut files = vec![(
        "META-INF/MANIFEST.MF".to_owned(),
        b"Manifest-Version: 1.0\nMulti-Release: true\n".to_vec(),
    )];
    for (folder, body) in [
        ("", "return 8;"),
        ("META-INF/versions/9/", "return n > 0 ? n + 9 : 0;"),
    ] {
        let part = Project::new("");
        part.write(
            "src/depot/Level.java",
            format!(
                "package depot; public class Level {{ public static int of(int n) {{ {body} }} }}"
            ),
        );
        let class = format!(
            "{}/depot/Level.class",
            part.classes_of("src", "depot.Level")
        );
        files.push((
            format!("{folder}depot/Level.class"),
            std::fs::read(class).unwrap(),
        ));
    }
    project.write("level.jar", archive("", &files));
    let tests = test(
        "answers",
        "assertEquals(System.getProperty(\"java.version\").startsWith(\"1.\") ? 8 : 10, Level.of(1));",
    );
    project.write(
        "LevelTest.java",
        format!("{JUNIT_4}public class LevelTest {{ {tests} }}"),
    );
    let killed = |jdk: u32| {
        let arguments =
            format!("mutate LevelTest.java --classpath level.jar --jdk {jdk} --format csv");
        column(&project.suitelab(&arguments).expect(0).rows(), "killed").remove(0)
    };
    assert_eq!([killed(8), killed(11)], ["1", "2"]);
}

#[test]
fn an_evosuite_suite_without_its_scaffolding_runs_on_a_standard_one() {
    let depot = Depot::new();
    let header = "import org.evosuite.runtime.*;\n@org.junit.runner.RunWith(EvoRunner.class) \
                  @EvoRunnerParameters(mockJVMNonDeterminism = true, useVFS = true, useVNET = true, resetStaticState = true, separateClassLoader = true)\n\
                  public class Depot_ESTest extends Depot_ESTest_scaffolding";
    for (side, check) in [("old", EXACT), ("new", LOOSE)] {
        let text = format!("{JUNIT_4}{header} {{ {} }}", test("test0", check));
        depot
            .project
            .write(format!("{side}/Depot_ESTest.java"), text);
    }
    let output = depot
        .suitelab("verify old/Depot_ESTest.java new/Depot_ESTest.java")
        .expect(1);
    assert!(
        output.err.contains("standard scaffolding"),
        "{}",
        output.err
    );
    assert!(
        output.out.contains("from Depot.summary()"),
        "{}",
        output.out
    );
}

#[test]
fn a_method_that_is_inherited_from_another_jar_is_watched_too() {
    let project = Project::new("");
    project.write(
        "src/depot/Base.java",
        r#"package depot; public class Base { public String name() { return "Dock " + 4; } }"#,
    );
    project.write(
        "src/depot/Dock.java",
        "package depot; public class Dock extends Base { public int size() { return 4; } }",
    );
    let classes = project.classes_of("src", "depot.Dock");
    for class in ["Base", "Dock"] {
        let file = format!("depot/{class}.class");
        let bytes = std::fs::read(format!("{classes}/{file}")).unwrap();
        project.write(format!("{class}.jar"), archive("", &[(file, bytes)]));
    }
    for (side, check) in [
        ("old", r#"assertEquals("Dock 4", new Dock().name());"#),
        ("new", r#"assertTrue(new Dock().name().endsWith("4"));"#),
    ] {
        let text = format!(
            "{JUNIT_4}public class DockTest {{ {} }}",
            test("isNamed", check)
        );
        project.write(format!("{side}/depot/DockTest.java"), text);
    }
    let output = project
        .suitelab("verify old new --classpath Dock.jar:Base.jar")
        .expect(1);
    assert!(output.out.contains("from Base.name()"), "{}", output.out);
}
