//! New tests: the approach `grow`, and `generate` from a class to a file in its project.

use crate::{builds::two_maven_modules, chat_server::*, project::*};

const FARE: &str = r#"
public class Fare {
    private static final int SENIOR = 65;
    private final int base;
    public Fare(int base) { this.base = base; }
    public int price(int age) {
        if (age < 0) { throw new IllegalArgumentException("negative age"); }
        return age >= SENIOR ? base / 2 : base;
    }
    public static boolean isPass(String code) { return code.startsWith("P-") && code.length() > 3; }
    public long today() { return System.currentTimeMillis() / 86400000L + base; }
}"#;

#[test]
fn grow_finds_boundaries_exceptions_and_uncalled_methods_and_pins_no_clock() {
    let project = Project::new(&format!(
        "subjects: [{{sources: code, classes: [shop.Fare]}}]\n{IMPORTED}approaches: [grow]\nmeasures: [mutation]"
    ));
    project.write("code/shop/Fare.java", format!("package shop;{FARE}"));
    let test =
        "@Test public void adult() { Fare fare = new Fare(10); assertEquals(10, fare.price(30)); }";
    project.write(
        "suites/FareTest.java",
        suite_with(test).replace("Till", "Fare"),
    );
    let [original, grown] = &project.run()[..] else {
        panic!("two cells")
    };
    assert_eq!(values(grown, "status verdict"), "ok preserved");
    let count = |row: &Row, name: &str| row[name].parse::<u32>().unwrap();
    assert_eq!(count(grown, "tests"), 1 + count(grown, "tests_added"));
    assert!(count(original, "mutants_killed") < 5);

    let folder = format!("results/e/suites/{}", grown["cell"]);
    let text = project.read(&format!("{folder}/FareTest.java"));
    assert!(text.contains(test) && !text.contains("today"), "{text}");
    let pairs = project.rows(&format!("suites/{}/mutants.csv", grown["cell"]));
    let is_killed = |mutant: &str| {
        pairs
            .iter()
            .any(|it| it["mutant"] == mutant && it["outcome"] == "killed")
    };
    let living = pairs
        .iter()
        .filter(|it| it["method"] != "today" && !is_killed(&it["mutant"]));
    assert_eq!(
        column(&Vec::from_iter(living.cloned()), "method description"),
        [""; 0],
        "{text}"
    );
}

#[test]
fn generate_adds_plain_tests_to_a_project_once_and_never_over_a_file() {
    // EvoSuite cannot read the second, so its tests grow from calls alone.
    for release in ["8", "17"] {
        let project = two_maven_modules(
            &format!("<maven.compiler.release>{release}</maven.compiler.release>"),
            "",
        );
        project.write(
            "p/app/src/main/java/app/Fare.java",
            format!("/* Licensed to all. */\npackage app;{FARE}"),
        );
        let own = crate::builds::test_class(
            "FareTest",
            "@Test void adult() { assertEquals(10, new Fare(10).price(30)); }",
        );
        project.write("p/app/src/test/java/app/FareTest.java", &own);
        let generate = |class: &str| {
            project.suitelab_in("p", &format!("generate {class} --budget 5s --format csv"))
        };
        let row = &generate("Fare").expect(0).rows()[0];
        let count = |name: &str| row[name].parse::<u32>().unwrap();
        assert!(count("killed_now") >= count("killed_before") + 6, "{row:?}");
        assert_eq!(project.read("p/app/src/test/java/app/FareTest.java"), own);
        let text = project.read("p/app/src/test/java/app/FareGeneratedTest.java");
        assert!(text.starts_with("/* Licensed to all. */\n\npackage app;"));
        assert!(
            text.contains("org.junit.jupiter") && text.contains("price_"),
            "{text}"
        );
        assert!(
            !text.contains("evosuite") && !text.contains("test0"),
            "{text}"
        );

        let again = &generate("app/src/main/java/app/Fare.java").expect(0).rows()[0];
        assert_eq!(again["killed_before"], row["killed_now"]);
        assert_eq!(
            project.read("p/app/src/test/java/app/FareGeneratedTest.java"),
            text
        );
        assert!(
            generate("Far")
                .expect(2)
                .err
                .contains("no top-level class Far")
        );
    }
}

#[test]
fn a_models_test_stays_only_if_it_passes_and_kills() {
    // No search finds the text that this hash belongs to.
    let lock = "package shop; public class Lock { public static int code(String word) { \
        return word.hashCode() == -905816648 ? 2 * word.length() : 0; } }";
    let server = ChatServer::start(|_| {
        Reply::code(&suite_with(
            r#"@Test public void right() { assertEquals(12, Lock.code("sesame")); }
               @Test public void wrong() { assertEquals(12, Lock.code("barley")); }
               @Test public void broken() { assertTrue(Lock.shuts("wheat")); }
               @Test public void idle() { assertEquals(0, Lock.code("oats")); }"#,
        ))
    });
    let project = Project::new(&format!(
        "subjects: [{{sources: code, classes: [shop.Lock]}}]\n{IMPORTED}{}\
         approaches: [grow: {{budget: 2s, ask: 1}}]\nmeasures: [mutation]",
        server.models("")
    ));
    project.write("code/shop/Lock.java", lock);
    let own = r#"@Test public void shut() { assertEquals(0, Lock.code("a")); }"#;
    project.write(
        "suites/LockTest.java",
        suite_with(own).replace("Till", "Lock"),
    );
    let grown = project.run().remove(1);
    assert_eq!(values(&grown, "verdict tests_from_model"), "preserved 1");
    let text = project.suite_file(&grown, "LockTest.java");
    let kept = ["sesame", "barley", "wheat", "oats"].map(|word| text.contains(word));
    assert_eq!(kept, [true, false, false, false], "{text}");

    project.suitelab("run e.yaml --replay").expect(0);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn tests_that_grow_beside_evosuites_runner_are_plain() {
    let project = Project::new(
        "subjects: [{sources: codes/src, classes: [codes.Code]}]\n\
         generators: {mine: {folder: codes/generated}}\n\
         approaches: [grow: {budget: 5s}]\nmeasures: [mutation]",
    );
    let [original, grown] = &project.run()[..] else {
        panic!("two cells")
    };
    assert_eq!(values(grown, "status verdict"), "ok preserved");
    let kills = |row: &Row| row["mutants_killed"].parse::<u32>().unwrap();
    assert!(kills(grown) > kills(original));
    let file = |name: &str| project.suite_file(grown, name);
    assert_eq!(
        file("Code_ESTest.java"),
        project.read("codes/generated/Code_ESTest.java")
    );
    assert!(!file("Code_Grown_ESTest.java").contains("evosuite"));
}

#[test]
fn compact_folds_like_tests_shares_their_object_and_drops_an_idle_one() {
    let project = Project::new(&format!(
        "subjects: [{{sources: code, classes: [shop.Fare]}}]\n{IMPORTED}\
         approaches: [rules: {{plain: junit5, compact: true}}]\nmeasures: [mutation, names]"
    ));
    let more = "public int zone(int km) { return km < 5 ? 1 : km < 20 ? 2 : 3; }\n\
        public int base() { return base; }\n\
        public static int offset() { return java.util.TimeZone.getDefault().getRawOffset(); }\n}";
    let fare = FARE.trim_end_matches('}');
    project.write("code/shop/Fare.java", format!("package shop;{fare}{more}"));
    let calls = [
        (1, "zone(4)"),
        (2, "zone(5)"),
        (3, "zone(20)"),
        (3, "zone(2000)"),
        (10, "base()"),
        (5, "price(65)"),
    ];
    let tests = calls.iter().enumerate().map(|(number, (expected, call))| {
        format!(
            "  @Test\n  public void test{number}()  throws Throwable  {{\n      Fare fare0 = new Fare(10);\n      \
             int int0 = fare0.{call};\n      assertEquals({expected}, int0);\n  }}\n"
        )
    });
    let pinned = "  @Test\n  public void test6()  throws Throwable  {\n      \
        assertEquals(0, Fare.offset());\n  }\n";
    project.write(
        "suites/FareTest.java",
        format!(
            "package shop;\nimport org.junit.Test;\nimport static org.junit.Assert.*;\npublic class FareTest {{\n{}{pinned}}}\n",
            String::from_iter(tests)
        ),
    );
    let [original, compact] = &project.run()[..] else {
        panic!("two cells")
    };
    assert_eq!(values(original, "tests tests_passed"), "7 7");
    let text = project.suite_file(compact, "FareTest.java");
    for part in [
        "private final Fare fare = new Fare(10);",
        "public void zone_givesExpectedResult(int number, int expected) {",
        "arguments(4, 1),",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    for gone in ["2000", "offset", "// Given"] {
        assert!(!text.contains(gone), "{gone} in {text}");
    }
    assert_eq!(values(compact, "tests_passed false_names"), "3 0");
}
