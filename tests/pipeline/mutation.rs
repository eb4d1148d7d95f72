//! The mutation matrix, through `suitelab mutate` and as a measure.

use crate::project::*;

fn suite_of(class: &str, members: &str) -> String {
    suite_with(members).replace("TillTest", &format!("{class}Test"))
}

fn mutate(project: &Project, class: &str, members: &str, options: &str) -> Output {
    project.write(format!("{class}Test.java"), suite_of(class, members));
    let classes = project.shop_classes();
    project
        .suitelab(&format!(
            "mutate {class}Test.java --classpath {classes} --format csv{options}"
        ))
        .expect(0)
}

fn outcomes(rows: &[Row], method: &str, mutator: &str) -> Vec<String> {
    let own = rows
        .iter()
        .filter(|row| row["method"] == method && row["mutator"].starts_with(mutator));
    own.map(|row| values(row, "test outcome")).collect()
}

#[test]
fn in_the_papers_example_the_suite_scores_100_and_its_weak_assertions_score_0() {
    let tests = [
        "assertEquals(9, Shapes.sum(4, 5))",
        "assertEquals(1, Shapes.sum(6, -5))",
        "assertEquals(5, Shapes.sum(5, 0))",
        r#"assertEquals("equilateral", Shapes.triangle(2, 2, 2))"#,
        r#"assertEquals("isosceles", Shapes.triangle(2, 2, 3))"#,
        r#"assertEquals("isosceles", Shapes.triangle(3, 2, 2))"#,
        r#"assertEquals("scalene", Shapes.triangle(2, 3, 4))"#,
        r#"assertNotEquals("equilateral", Shapes.triangle(2, 3, 2))"#,
        r#"assertNotEquals("equilateral", Shapes.triangle(4, 3, 2))"#,
    ];
    let members: String = (1..)
        .zip(tests)
        .map(|(n, body)| format!("@Test public void t{n}() {{ {body}; }}\n"))
        .collect();
    let output = mutate(&Project::new(""), "Shapes", &members, "");
    assert_eq!(
        column(&output.rows(), "score"),
        ["1", "1", "0.5", "1", "1", "1", "1", "0", "0"]
    );
    assert!(
        output.err.contains("kills 8 of 8 mutants (100.0%)"),
        "{}",
        output.err
    );
}

#[test]
fn mutants_that_hang_exit_eat_the_heap_or_spoil_the_jvm_cost_no_other_test_its_outcome() {
    let members = r#"
        @Test public void spins() { assertTrue(Hazards.spin(true)); }
        @Test public void spinsToo() { try { Hazards.spin(true); } catch (Throwable swallowed) {} }
        @Test public void exits() { Hazards.exit(false); }
        @Test public void eats() { Hazards.eat(false); }
        @Test(timeout = 1000) public void blocks() throws Exception { Hazards.block(); }
        @Test public void poisons() { Hazards.poison(false); }
        @Test public void prices() { assertNull(java.security.Security.getProperty("shop.spoiled")); Hazards.price(2); }"#;
    let output = mutate(&Project::new(""), "Hazards", members, " --matrix --jobs 1");
    let rows = output.rows();
    assert_eq!(
        outcomes(&rows, "spin", "Negate"),
        ["spins timed_out", "spinsToo timed_out"]
    );
    assert_eq!(
        outcomes(&rows, "spin", "BooleanFalse"),
        ["spins killed", "spinsToo survived"]
    );
    assert_eq!(outcomes(&rows, "exit", "Negate"), ["exits error"]);
    assert_eq!(outcomes(&rows, "eat", "Negate"), ["eats timed_out"]);
    assert_eq!(
        outcomes(&rows, "block", "VoidMethod"),
        ["blocks timed_out", "blocks survived"]
    );
    assert_eq!(outcomes(&rows, "price", ""), ["prices survived"; 3]);
    assert!(
        output.err.contains("kills 4 of") && output.err.contains("1 end in an error"),
        "{}",
        output.err
    );
}

#[test]
fn a_deadlock_is_a_time_out_and_waiting_for_a_sleeping_thread_is_none() {
    let members = r#"
        @Test public void blocks() throws Exception { Hazards.block(); }
        @Test public void waits() throws Exception {
            Thread sleeper = new Thread(() -> java.util.concurrent.locks.LockSupport.parkNanos(1_000_000_000L));
            sleeper.start();
            sleeper.join();
            Hazards.price(2);
        }"#;
    let rows = mutate(&Project::new(""), "Hazards", members, " --matrix").rows();
    assert_eq!(
        outcomes(&rows, "block", "VoidMethod"),
        ["blocks timed_out", "blocks survived"]
    );
    assert_eq!(outcomes(&rows, "price", ""), ["waits survived"; 3]);
}

#[test]
fn state_that_tests_share_gives_the_matrix_of_fresh_jvms() {
    let members = r#"
        static Till shared;
        @Test public void a_fills() { shared = new Till(); shared.add(2); }
        @Test public void b_leansOnIt() { assertEquals(2, shared.total()); }
        @Test public void c_standsAlone() { assertEquals(1, new Till().smallestCoin()); }
        @Test public void d_assumes() { Assume.assumeTrue(new Till.Receipt().text().charAt(0) == 'x'); }"#;
    let project = Project::new("");
    let [fast, slow] = [" --matrix", " --matrix --fresh-jvms"]
        .map(|options| mutate(&project, "Till", members, options).rows());
    assert_eq!(outcomes(&fast, "total", ""), ["b_leansOnIt killed"]);
    assert_eq!(outcomes(&fast, "text", ""), ["d_assumes killed"]);
    // A mutant that only `a_fills` reaches fails `b_leansOnIt`, which a run of the whole class shows.
    assert_eq!(
        outcomes(&fast, "add", "Math"),
        ["a_fills survived", "- killed"]
    );
    assert_eq!(
        outcomes(&slow, "add", "Math"),
        ["a_fills survived", "b_leansOnIt killed"]
    );
    let elsewhere =
        |rows: &[Row]| Vec::from_iter(rows.iter().filter(|row| row["method"] != "add").cloned());
    assert_eq!(elsewhere(&fast), elsewhere(&slow));
}

#[test]
fn a_live_evosuite_suite_has_the_matrix_of_fresh_jvms_and_mutation_is_a_measure() {
    let project = Project::new(&format!(
        "{TILL}generators: {{evosuite: {STEADY}}}\nmeasures: [mutation]"
    ));
    let record = &project.run()[0];
    let folder = format!("results/e/suites/{}", record["cell"]);
    let command = format!(
        "mutate {folder}/Till_ESTest.java --classpath {} --matrix --format csv",
        project.shop_classes()
    );
    assert_eq!(
        project
            .suitelab(&format!("{command} --fresh-jvms"))
            .expect(0)
            .out,
        project.read(&format!("{folder}/mutants.csv"))
    );
    let count = |name: &str| record[name].parse::<f64>().unwrap();
    assert!(count("mutants") == 6.0 && count("mutants_killed") >= 3.0);
    assert_eq!(count("mutation_score"), count("mutants_killed") / 6.0);
    assert!(
        project
            .rows("tests.csv")
            .iter()
            .any(|test| test["mutation_score"] == "1.0")
    );
}

#[test]
fn a_junit_5_suite_of_a_java_17_class_gets_the_jdk_and_engine_that_it_needs() {
    let project = Project::new(
        "subjects: [{sources: modern, classes: [Span]}]\njdk: 17\ngenerators: {none: {folder: shop}}",
    );
    project.write(
        "modern/Span.java",
        "public record Span(int from, int to) {\n int length() { return to - from; } }",
    );
    project.run();
    let classes = files_under(&project.path("home/store/compiled"))
        .into_iter()
        .find(|file| file.ends_with("Span.class"));
    project.write(
        "classes/Span.class",
        std::fs::read(classes.unwrap()).unwrap(),
    );
    project.write(
        "suites/SpanTest.java",
        r#"import static org.junit.jupiter.api.Assertions.*;
        import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class SpanTest {
            @ParameterizedTest @ValueSource(ints = {0, 1}) void measures(int from) { assertEquals(3 - from, new Span(from, 3).length()); }
            @Nested class Empty { @Test void hasNoLength() { var span = new Span(0, 0); assertEquals(0, span.length()); } }
            @Disabled @Test void later() {}
            @Test void fails() { fail("as it should"); }
        }"#,
    );
    project.write(
        "e.yaml",
        format!(
            "subjects: [{{classpath: classes, classes: [Span]}}]\n{IMPORTED}measures: mutation"
        ),
    );
    assert_eq!(
        values(&project.run()[0], "jdk tests_passed mutants mutation_score"),
        "17.0.18 2 2 1.0"
    );
    assert_eq!(
        column(&project.rows("tests.csv"), "test result mutation_score"),
        [
            "measures passed 1.0",
            "SpanTest$Empty#hasNoLength passed 0.0",
            "later skipped -",
            "fails failed -"
        ]
    );

    project.write(
        "e.yaml",
        "subjects: [{classpath: classes, classes: [Span]}]",
    );
    assert!(
        project
            .suitelab("run e.yaml")
            .expect(2)
            .err
            .contains("too new for EvoSuite 1.0.6")
    );
}
