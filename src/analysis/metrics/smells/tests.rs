//! For each rule: code that must be flagged, near misses that must not, and where tsDetect differs.

use super::*;
use crate::java::Source;

const CLASS: &str = "public class Till { public void add(int a) {} public int size() { return 0; } Till copy() { return this; } class Inner {} }";

fn findings(smell: &str, file: &str, rules: Rules) -> Vec<Finding> {
    let source = Source::parse_valid(file).unwrap();
    let production = Production::of(&Source::parse_valid(CLASS).unwrap());
    detect(&Suite::of(&source), Some(&production), rules)
        .into_iter()
        .find(|(name, _)| *name == smell)
        .unwrap()
        .1
        .unwrap()
}

#[track_caller]
fn assert_counts(smell: &str, file: &str, expected: [usize; 2]) {
    assert_eq!(
        [Rules::Intended, Rules::Tsdetect].map(|rules| findings(smell, file, rules).len()),
        expected,
        "{smell}: {file}"
    );
}

#[test]
fn smells_within_one_test() {
    let long = "f();".repeat(123);
    for (smell, body, expected) in [
        (
            "assertion_roulette",
            "assertTrue(a); assertTrue(\"why\", b);",
            [1, 1],
        ),
        ("assertion_roulette", "assertTrue(a);", [0, 0]),
        (
            "assertion_roulette",
            "assertEquals(\"why\", a, 1); assertEquals(why, a, b); fail(\"why\");",
            [0, 0],
        ),
        (
            "assertion_roulette",
            "assertEquals(a, b, 0.01); assertEquals(c, d, DELTA);",
            [1, 0],
        ),
        (
            "assertion_roulette",
            "double a, b, c; assertEquals(a, b, c); assertEquals(f(), g(), MARGIN);",
            [1, 0],
        ),
        (
            "assertion_roulette",
            "int steps; assertEquals(f(), a, steps); assertEquals(f(), a.size(), 2);",
            [0, 0],
        ),
        (
            "assertion_roulette",
            "assertNotEquals(a, b); assertNotEquals(c, d);",
            [1, 0],
        ),
        (
            "assertion_roulette",
            "assertThat(a).as(\"a\").isNull(); assertThat(b).as(\"b\").isNull();",
            [0, 1],
        ),
        ("conditional_test_logic", "f(a ? b : c);", [1, 1]),
        ("conditional_test_logic", "do { } while (a);", [1, 0]),
        (
            "conditional_test_logic",
            "try { f(\"if\"); } finally { }",
            [0, 0],
        ),
        ("empty_test", "/* later */", [1, 1]),
        ("empty_test", "f();", [0, 0]),
        (
            "exception_catching_throwing",
            "try { } catch (E e) { }",
            [1, 1],
        ),
        (
            "exception_catching_throwing",
            "assertThrows(E.class, () -> f());",
            [0, 0],
        ),
        ("mystery_guest", "File file = f();", [1, 1]),
        (
            "mystery_guest",
            "File file = mock(File.class); File other = new MockFile(\"a\");",
            [0, 1],
        ),
        ("mystery_guest", "FileName name = f();", [0, 0]),
        ("print_statement", "System.out.println(a);", [1, 1]),
        ("print_statement", "System.err.println(a);", [1, 0]),
        ("print_statement", "writer.println(System.out);", [0, 0]),
        ("redundant_assertion", "assertTrue(true);", [1, 1]),
        (
            "redundant_assertion",
            "assertEquals(a.b( ), a.b());",
            [1, 1],
        ),
        ("redundant_assertion", "assertEquals(a, 0.0, 0.0);", [0, 1]),
        ("redundant_assertion", "assertEquals(true, a);", [0, 0]),
        (
            "sensitive_equality",
            "assertEquals(\"a\", b.toString());",
            [1, 1],
        ),
        (
            "sensitive_equality",
            "String text = b.toString(); assertEquals(\"a\", text);",
            [1, 0],
        ),
        (
            "sensitive_equality",
            "assertEquals(\"toString\", name);",
            [0, 1],
        ),
        ("verbose_test", &long, [1, 0]),
        ("verbose_test", &long[4..], [0, 0]),
        ("sleepy_test", "Thread.sleep(1);", [1, 1]),
        ("sleepy_test", "TimeUnit.SECONDS.sleep(1);", [1, 0]),
        ("sleepy_test", "cat.sleep(1); sleep(1);", [0, 0]),
        (
            "eager_test",
            "Till till = new Till(); till.add(1); till.size();",
            [1, 1],
        ),
        (
            "eager_test",
            "Till till = new Till(); till.add(1); till.add(2);",
            [0, 1],
        ),
        (
            "eager_test",
            "List list = f(); list.add(1); list.size();",
            [0, 1],
        ),
        ("eager_test", "new Till().copy().inherited();", [1, 0]),
        (
            "duplicate_assert",
            "assertNull(a); assertNull( a );",
            [1, 1],
        ),
        (
            "duplicate_assert",
            "assertNull(\"why\", a); assertTrue(\"why\", b);",
            [1, 1],
        ),
        (
            "duplicate_assert",
            "assertEquals(1.0, a, 0.1); assertEquals(1.0, b, 0.1);",
            [0, 1],
        ),
        (
            "duplicate_assert",
            "assertThat(a).isNotNull(); assertThat(a).isEmpty();",
            [0, 1],
        ),
        ("unknown_test", "f();", [1, 1]),
        ("unknown_test", "verify(list).clear();", [0, 1]),
        (
            "unknown_test",
            "then(list).shouldHaveNoInteractions();",
            [0, 1],
        ),
        (
            "unknown_test",
            "InOrder order = f(); order.verify(list).clear();",
            [0, 1],
        ),
        (
            "unknown_test",
            "try (var ids = mockStatic(A.class)) { ids.verify(A::b); }",
            [0, 1],
        ),
        (
            "unknown_test",
            "Signature signature = f(); signature.verify(a); promise.then(a).get();",
            [1, 1],
        ),
        ("unknown_test", "Assert.assertNull(a);", [0, 0]),
        ("unknown_test", "thrown.expectMessage(a); f();", [0, 1]),
        (
            "unknown_test",
            "all.forEach(Assert::assertNotNull);",
            [0, 1],
        ),
        ("unknown_test", "all.forEach(A::run);", [1, 1]),
        (
            "resource_optimism",
            "File file = new File(a); read(file);",
            [1, 1],
        ),
        ("resource_optimism", "read(new File(a));", [1, 1]),
        (
            "resource_optimism",
            "File file = new File(a); assertTrue(file.exists());",
            [0, 0],
        ),
        ("magic_number_test", "assertEquals((-1), a);", [1, 1]),
        (
            "magic_number_test",
            "assertEquals((short) (-3), a);",
            [1, 1],
        ),
        (
            "magic_number_test",
            "assertThat(a).as(\"a\").isCloseTo(b, within(0.5));",
            [1, 1],
        ),
        (
            "magic_number_test",
            "assertThat(a, is(equalTo(2)));",
            [1, 1],
        ),
        (
            "magic_number_test",
            "assertThat(a).as(\"%d\", 1).isEqualTo(LIMIT);",
            [0, 1],
        ),
        ("magic_number_test", "assertNull(a.get(2));", [1, 1]),
        ("magic_number_test", "f(3); assertEquals(LIMIT, a);", [0, 1]),
    ] {
        assert_counts(
            smell,
            &format!("class A {{ @Test public void a() {{ {body} }} }}"),
            expected,
        );
    }
}

#[test]
fn smells_across_a_class() {
    for (smell, members, expected) in [
        ("constructor_initialization", "A() { b = 1; }", [1, 1]),
        (
            "constructor_initialization",
            "A(String name) { super(name); } class B { B() { c = 1; } }",
            [0, 1],
        ),
        (
            "default_test",
            "class ExampleUnitTest { } class ExampleTest { }",
            [1, 1],
        ),
        (
            "exception_catching_throwing",
            "@Test public void a() throws Throwable { f(); }",
            [0, 1],
        ),
        (
            "general_fixture",
            "B b, c; @Before public void s() { b = f(); c = f(); } @Test public void a() { b.c(); }",
            [1, 1],
        ),
        (
            "general_fixture",
            "B b, c; @Before public void s() { b = f(); this.c = f(); } @Test public void a() { b.f(); }",
            [1, 0],
        ),
        (
            "general_fixture",
            "B b; public void setUp() { b = f(); } @Test public void a() { use(); } void use() { b.f(); }",
            [0, 1],
        ),
        (
            "lazy_test",
            "@Test public void a() { new Till().add(1); new Till().add(2); } @Test public void b() { new Till().add(3); }",
            [2, 3],
        ),
        (
            "lazy_test",
            "Till t; @Test public void a() { t.add(1); t.add(2); } @Test public void b() { t.size(); }",
            [0, 0],
        ),
        (
            "unknown_test",
            "@Test(timeout = 1) public void a() { f(); } @Test public void b() { f(); }",
            [2, 0],
        ),
        (
            "unknown_test",
            "@Test(expected = E.class) public void a() { f(); }",
            [0, 0],
        ),
        (
            "unknown_test",
            "@Test public void a() { check(); } void check() { check(); assertTrue(b); }",
            [0, 1],
        ),
        ("ignored_test", "@Ignore @Test public void a() { }", [1, 1]),
        ("ignored_test", "@Disabled @Test void a() { }", [1, 0]),
        ("ignored_test", "@Test void testA() { }", [0, 1]),
        ("empty_test", "@Ignore @Test public void a() { }", [0, 0]),
        (
            "dependent_test",
            "@Test public void a() { b(); other.a(); } @Test public void b() { f(); }",
            [1, 0],
        ),
    ] {
        assert_counts(smell, &format!("class A {{ {members} }}"), expected);
    }
}

#[test]
fn junit_3_and_5_are_understood() {
    assert_counts(
        "sleepy_test",
        "class A extends TestCase { public void testA() { Thread.sleep(1); } }",
        [1, 1],
    );
    assert_counts(
        "ignored_test",
        "class A extends TestCase { void testA() { } void testWith(int a) { } }",
        [1, 2],
    );
    let junit_5 = |body| {
        format!(
            "import static org.junit.jupiter.api.Assertions.*; class A {{ @Test void a() {{ {body} }} }}"
        )
    };
    assert_counts(
        "assertion_roulette",
        &junit_5("assertEquals(1, a, \"why\"); assertEquals(1, b);"),
        [1, 0],
    );
    assert_counts(
        "duplicate_assert",
        &junit_5("assertEquals(1, a, \"one\"); assertEquals(1, b, \"other\");"),
        [0, 0],
    );
    assert_counts(
        "redundant_assertion",
        &junit_5("assertTrue(true, \"why\");"),
        [1, 0],
    );
}

#[test]
fn a_finding_names_its_test_and_lines() {
    let file = "class A {\n@Test void waits() {\nThread.sleep(1);\nf();\nThread.sleep(2);\n} }";
    assert_eq!(
        findings("sleepy_test", file, Rules::Intended),
        [Finding {
            name: "waits".into(),
            lines: vec![3, 5]
        }]
    );
}

#[test]
fn without_the_class_two_smells_are_missing_and_not_zero() {
    let source = Source::parse_valid("class A { }").unwrap();
    let missing = detect(&Suite::of(&source), None, Rules::Intended)
        .into_iter()
        .filter(|(_, findings)| findings.is_none());
    assert_eq!(
        missing.map(|(name, _)| name).collect::<Vec<_>>(),
        ["eager_test", "lazy_test"]
    );
}
