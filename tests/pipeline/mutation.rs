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
    // As in a build, where that test follows the one that spoils the JVM.
    assert_eq!(
        outcomes(&rows, "poison", "Negate"),
        ["poisons survived", "prices killed"]
    );
    assert!(
        output.err.contains("kills 5 of") && output.err.contains("1 end in an error"),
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
    // Only `a_fills` reaches this mutant, and what it leaves fails `b_leansOnIt`.
    assert_eq!(
        outcomes(&fast, "add", "Math"),
        ["a_fills survived", "b_leansOnIt killed"]
    );
    assert_eq!(fast, slow);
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

/// Mutates the class `p.S` with these members, under a test class with this header and these members.
fn matrix_of(subject: &str, header: &str, tests: &str, options: &str) -> Vec<Row> {
    let project = Project::new("");
    let imports = "package p; import java.util.*; import java.util.concurrent.*; import java.util.function.*;";
    project.write(
        "main/p/S.java",
        format!("{imports} public class S {subject}"),
    );
    project.write(
        "test/p/STest.java",
        format!("{imports} {header} public class STest {{ {tests} }}"),
    );
    let classes = project.classes_of("main", "p.S");
    let command =
        format!("mutate test/p/STest.java --classpath {classes} --matrix --format csv{options}");
    project.suitelab(&command).expect(0).rows()
}

const JUNIT_4: &str = "import static org.junit.Assert.*; import org.junit.*;
    @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)";
const JUPITER: &str =
    "import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.*;";

#[test]
fn a_test_that_reaches_no_mutant_still_resets_what_another_has_set() {
    let tests = "@Test public void a() { S.rate = 2; S.twice(3); }
        @Test public void b() { S.rate = 1; }
        @Test public void c() { S.twice(3); assertEquals(1, S.rate); }";
    let subject = "{ static int rate = 1; static int twice(int n) { return n * 2; } }";
    let rows = matrix_of(subject, JUNIT_4, tests, "");
    assert_eq!(
        outcomes(&rows, "twice", ""),
        ["a survived", "c survived"].repeat(2)
    );
}

#[test]
fn a_thread_of_a_pool_gets_the_mutant_too() {
    let subject = "implements IntUnaryOperator { public int applyAsInt(int n) { return n + 7; } }";
    let tests = r#"@Test public void a() throws Exception {
        Supplier<Object> loaded = () -> {
            try { return Class.forName("p.S", true, Thread.currentThread().getContextClassLoader()).getConstructor().newInstance(); }
            catch (ReflectiveOperationException absent) { throw new AssertionError(absent); }
        };
        assertEquals(17, ((IntUnaryOperator) CompletableFuture.supplyAsync(loaded, new ForkJoinPool(2)).get()).applyAsInt(10));
    }"#;
    let rows = matrix_of(subject, JUNIT_4, tests, " --jdk 17");
    assert_eq!(outcomes(&rows, "applyAsInt", ""), ["a killed"; 2]);
}

#[test]
fn jupiter_ignores_a_leftover_runner_and_a_comment_names_no_framework() {
    let header = format!(
        "{JUPITER} /* org.evosuite */ @org.junit.runner.RunWith(org.junit.runners.JUnit4.class)"
    );
    let tests = r#"@Test void a() { assertEquals(6, S.twice(3)); assertTrue(new java.io.File("e.yaml").exists()); }"#;
    let rows = matrix_of(
        "{ static int twice(int n) { return n * 2; } }",
        &header,
        tests,
        "",
    );
    assert_eq!(outcomes(&rows, "twice", ""), ["a killed"; 2]);
}

#[test]
fn classes_that_a_scaffolding_initialises_by_name_give_the_matrix_of_fresh_jvms() {
    let subject = "{ static final List<Integer> RATES = new ArrayList<>();
        static int twice(int n) { return n * 2; }
        static class Plugin { static { RATES.add(twice(4)); } }
        static int first() { return RATES.get(0) + 1; } }";
    let tests = r#"@BeforeAll static void load() {
            org.evosuite.runtime.classhandling.ClassStateSupport.initializeClasses(
                S.class.getClassLoader(), "p.S", "p.S$Plugin");
        }
        @Test void a() { assertEquals(9, S.first()); }
        @Test void b() { assertEquals(1, S.RATES.size()); }"#;
    let header = format!("import org.evosuite.runtime.EvoAssertions; {JUPITER}");
    for way in ["", " --fresh-jvms"] {
        let rows = matrix_of(subject, &header, tests, way);
        assert_eq!(
            outcomes(&rows, "twice", ""),
            ["a killed", "b survived"].repeat(2)
        );
        assert_eq!(outcomes(&rows, "first", ""), ["a killed"; 2]);
    }
}

#[test]
fn stored_lambdas_have_mutants_and_a_return_is_not_mutated_to_itself() {
    let subject = "{ static final List<IntPredicate> RULES = new ArrayList<>();
        static { RULES.add(n -> n > 2); Arrays.asList(1).forEach(n -> RULES.add(m -> m != n)); }
        static int visits;
        static boolean holds(String item) {
            try {
                if (item.isEmpty()) return false;
                return true;
            } finally { if (item.length() < 9) visits = 1; }
        } }";
    let tests = r#"@Test public void a() { assertFalse(S.RULES.get(0).test(2)); }
        @Test public void b() { assertFalse(S.holds("")); assertTrue(S.holds("jar")); }"#;
    let rows = matrix_of(subject, JUNIT_4, tests, "");
    assert_eq!(
        outcomes(&rows, "lambda$static$0", "Conditionals"),
        ["a killed"]
    );
    assert_eq!(outcomes(&rows, "holds", "Boolean"), ["b killed"; 2]);
}

#[test]
fn woven_mutants_of_every_mutator_end_as_pits_own_classes_do() {
    let subject = "{ int sum; static long mix(long a, int b, String text) {
        S self = new S();
        for (int i = 0; i < b; i++) { self.sum += i; }
        switch (b) { case 1: a = -a; break; case 3: a <<= 2; break; default: a %= 7; }
        new StringBuilder().setLength(b);
        if (text == null || text == \"abc\" && b != 0 || a <= 0 || b >= 4) b += 0;
        return a * self.sum + text.trim().concat(text).length() + new java.math.BigDecimal(b).negate().intValue();
    } }";
    let tests = r#"@Test public void a() { assertEquals(63, S.mix(5, 3, "abc")); }
        @Test public void b() { assertEquals(2, S.mix(5, 1, " a")); }"#;
    let [woven, whole] = ["", " --fresh-loaders"]
        .map(|way| matrix_of(subject, JUNIT_4, tests, &format!(" --mutators ALL{way}")));
    assert!(woven.len() > 60, "{}", woven.len());
    assert_eq!(woven, whole);
}

#[test]
fn a_method_too_large_to_weave_keeps_its_mutants() {
    let body = "a[0] = 1;\n".repeat(16_000) + &"n = n * 3 + 1;\n".repeat(30);
    let subject = format!("{{ static int sum(int n) {{ int[] a = {{0}}; {body} return n; }} }}");
    let tests = "@Test public void a() { assertNotEquals(0, S.sum(1)); }";
    let rows = matrix_of(
        &subject,
        JUNIT_4,
        tests,
        " --mutators MATH,PRIMITIVE_RETURNS",
    );
    assert_eq!(rows.len(), 61);
    assert_eq!(outcomes(&rows, "sum", "Primitive"), ["a killed"]);
}

#[test]
fn a_folder_of_tests_meets_every_class_and_a_score_needs_only_first_kills() {
    let project = Project::new("");
    project.write(
        "main/p/A.java",
        "package p; public class A { int twice(int n) { return n * 2; } }",
    );
    project.write("main/q/B.java", "package q; public class B { public int next(int n) { return n + 1; } int one() { return 1; } }");
    let test = |name: &str, body: &str| {
        let class = format!(
            "package p; {JUNIT_4} public class {name} {{ @Test public void a() throws Exception {{ {body} }} }}"
        );
        project.write(format!("test/p/{name}.java"), class);
    };
    test(
        "OneTest",
        "assertEquals(6, new A().twice(3)); Class.forName(\"p.Hel\".concat(\"per\"));",
    );
    test(
        "TwoTest",
        "assertTrue(new A().twice(new q.B().next(2)) > 0);",
    );
    project.write("test/p/Helper.java", "package p; class Helper {}");
    let command = format!(
        "mutate test --classpath {} --format csv",
        project.classes_of("main", "p.A")
    );
    let full = project.suitelab(&command).expect(0);
    assert_eq!(
        column(&full.rows(), "test killed survived"),
        ["p.OneTest#a 2 0", "p.TwoTest#a 2 2"]
    );
    let first = project
        .suitelab(&format!("{command} --first-kill"))
        .expect(0);
    assert_eq!(
        column(&first.rows(), "class killed survived not_covered"),
        ["p.A 2 0 0", "q.B 1 1 1"]
    );
    for output in [full, first] {
        assert!(
            output.err.contains("kills 3 of 5 mutants"),
            "{}",
            output.err
        );
    }
}

#[test]
fn a_method_handle_costs_new_jvms_only_if_it_points_at_what_needs_watching() {
    let project = Project::new("");
    let classes = project.shop_classes();
    let lookup = "java.lang.invoke.MethodHandles.lookup()";
    let of_type = "java.lang.invoke.MethodType.methodType";
    for (handle, is_slow) in [
        (
            format!("findVirtual(Till.class, \"total\", {of_type}(int.class))"),
            false,
        ),
        (
            format!(
                "findStatic(System.class, \"clearProperty\", {of_type}(String.class, String.class))"
            ),
            true,
        ),
    ] {
        let test = format!(
            "@Test public void a() throws Throwable {{ {lookup}.{handle}; assertEquals(0, new Till().total()); }}"
        );
        project.write("suites/TillTest.java", suite_with(&test));
        let said = project
            .suitelab(&format!(
                "mutate suites/TillTest.java --classpath {classes}"
            ))
            .expect(0)
            .err;
        assert_eq!(
            said.contains("a new JVM for each mutant"),
            is_slow,
            "{said}"
        );
    }
}

#[test]
fn a_tear_down_that_fails_with_no_mutant_too_neither_kills_nor_hides_a_kill() {
    let tests = "
        @Test public void sums() { assertEquals(9, Shapes.sum(4, 5)); }
        @Test public void checksNothing() { Shapes.sum(4, 5); }";
    let project = Project::new("");
    let matrix = |members: &str, options: &str| {
        let output = mutate(&project, "Shapes", members, &format!(" --matrix{options}"));
        column(&output.rows(), "mutant test outcome")
    };
    let sound = matrix(tests, "");
    assert!(sound.iter().any(|row| row.ends_with("sums killed")));
    let always = "@org.junit.AfterClass public static void end() { fail(); }";
    // As Mockito's strict runner does, which looks for unused stubs only when all tests have run.
    let after_all = "static int runs; @org.junit.After public void count() { runs++; }
        @org.junit.AfterClass public static void end() { assertTrue(runs < 2); }";
    for tear_down in [always, after_all] {
        for options in ["", " --fresh-jvms"] {
            let members = format!("{tests} {tear_down}");
            assert_eq!(matrix(&members, options), sound, "{tear_down}{options}");
        }
    }
}

#[test]
fn a_failing_test_is_named_as_left_out_and_an_ignored_one_is_not() {
    let tests = "
        @Test public void sums() { assertEquals(9, Shapes.sum(4, 5)); }
        @Test public void fails() { fail(); }
        @org.junit.Ignore(\"for now\") @Test public void waits() { fail(); }";
    let said = mutate(&Project::new(""), "Shapes", tests, "").err;
    assert!(said.contains("do not pass every time: fails\n"), "{said}");
}
