//! What each test observes: `verify` sees a looser check where PIT's mutants do not.

use crate::{depot::*, project::*};

/// A test's name, its body, a weaker body, and words of what the weaker one is said to miss.
const WEAKENED: [[&str; 4]; 16] = [
    [
        "text",
        r#"assertEquals("Depot with 2 crates", depot.summary());"#,
        r#"assertTrue(depot.summary().endsWith("with 2 crates"));"#,
        "a change at the start of the text from Depot.summary()",
    ],
    [
        "letterCase",
        r#"assertEquals("Depot with 2 crates", depot.summary());"#,
        r#"assertEquals("depot with 2 crates", depot.summary().toLowerCase());"#,
        "a change of case in the text from Depot.summary()",
    ],
    [
        "tolerance",
        "assertEquals(0.29, depot.tonnes(), 1e-9);",
        "assertEquals(0.29, depot.tonnes(), 1e-6);",
        "a slightly larger number from Depot.tonnes()",
    ],
    [
        "order",
        "assertArrayEquals(new int[] {40, 250}, depot.weights());",
        "int[] all = depot.weights(); Arrays.sort(all); assertArrayEquals(new int[] {40, 250}, all);",
        "a change in the order of the elements from Depot.weights()",
    ],
    [
        "map",
        r#"assertEquals("{rice=250, tea=40}", depot.byLabel().toString());"#,
        r#"assertEquals("[rice, tea]", depot.byLabel().keySet().toString());"#,
        "in the value in element 1 from Depot.byLabel()",
    ],
    [
        "optional",
        r#"assertEquals(Optional.of("tea"), depot.firstLabel());"#,
        "assertTrue(depot.firstLabel().isPresent());",
        "another text in the optional from Depot.firstLabel()",
    ],
    [
        "field",
        r#"assertEquals(new Depot.Crate("tea", 40), depot.crate(0));"#,
        r#"assertEquals("tea", depot.crate(0).label);"#,
        "in field kilos from Depot.crate()",
    ],
    [
        "identity",
        r#"assertSame(depot, depot.store("salt", 1));"#,
        r#"assertEquals(Depot.class, depot.store("salt", 1).getClass());"#,
        "an equal copy from Depot.store()",
    ],
    [
        "exceptionClass",
        r#"assertThrows(IllegalStateException.class, () -> depot.store("tea=x"));"#,
        r#"assertThrows(RuntimeException.class, () -> depot.store("tea=x"));"#,
        "a mere RuntimeException in place of the exception thrown by Depot.store()",
    ],
    [
        "cause",
        r#"assertNotNull(assertThrows(IllegalStateException.class, () -> depot.store("tea=y")).getCause());"#,
        r#"assertThrows(IllegalStateException.class, () -> depot.store("tea=y"));"#,
        "the loss of the cause of the exception thrown by Depot.store()",
    ],
    [
        "written",
        r#"StringBuilder out = new StringBuilder(); depot.list(out); assertEquals("tea;rice;", out.toString());"#,
        r#"StringBuilder out = new StringBuilder(); depot.list(out); assertTrue(out.toString().startsWith("tea;"));"#,
        "written by Depot.list()",
    ],
    [
        "passed",
        r#"List<String> got = new ArrayList<>(); depot.ship((label, kilos) -> got.add(label + kilos)); assertEquals("[tea40, rice250]", got.toString());"#,
        r#"List<String> got = new ArrayList<>(); depot.ship((label, kilos) -> got.add(label)); assertEquals("[tea, rice]", got.toString());"#,
        "passed as argument 2 to Depot.Courier.collect()",
    ],
    [
        "stream",
        "assertArrayEquals(new int[] {40, 250}, depot.weightStream().toArray());",
        "assertEquals(2, depot.weightStream().count());",
        "from Depot.weightStream()",
    ],
    [
        "future",
        r#"assertEquals("Depot with 2 crates", depot.summaryLater().get());"#,
        "assertFalse(depot.summaryLater().get().isEmpty());",
        "from Depot.summaryLater()",
    ],
    [
        "cachedBox",
        "assertSame('a', Depot.aisle('a'));",
        "assertEquals((Object) 'a', Depot.aisle('a'));",
        "an equal copy from Depot.aisle()",
    ],
    [
        "itself",
        "assertEquals(250, depot.crate(1).kilos());",
        "assertEquals(depot.crate(1).kilos(), depot.crate(1).kilos());",
        "from Depot.Crate.kilos()",
    ],
];

/// For some of those tests, another wording of the same check or of a stronger one.
const REWORDED: [[&str; 2]; 6] = [
    [
        "text",
        r#"String found = depot.summary(); if (!found.equals("Depot with 2 crates")) fail(found);"#,
    ],
    [
        "tolerance",
        "assertTrue(Math.abs(depot.tonnes() - 0.29) < 1e-12);",
    ],
    [
        "order",
        "assertEquals(2, depot.weights().length); assertEquals(40, depot.weights()[0]); assertEquals(250, depot.weights()[1]);",
    ],
    [
        "optional",
        r#"assertTrue(depot.firstLabel().isPresent()); assertEquals("tea", depot.firstLabel().get());"#,
    ],
    [
        "identity",
        r#"assertTrue(depot.store("salt", 1) == depot);"#,
    ],
    [
        "exceptionClass",
        r#"try { depot.store("tea=x"); fail(); } catch (IllegalStateException expected) { }"#,
    ],
];

fn suite(body_of: impl Fn(&[&'static str; 4]) -> &'static str) -> String {
    let test = |case: &[&'static str; 4]| {
        format!(
            "@Test public void {}() throws Exception {{ {} }}\n",
            case[0],
            body_of(case)
        )
    };
    format!(
        "{STOCKED}\n{}",
        WEAKENED.iter().map(test).collect::<String>()
    )
}

#[test]
fn each_kind_of_looser_check_is_named_and_another_wording_is_not_blamed() {
    let depot = Depot::new();
    let original = suite(|case| case[1]);
    let rows = depot
        .verify(&original, &suite(|case| case[2]), " --format csv")
        .expect(1)
        .rows();
    let said = column(&rows, "test lost detail");
    for [test, _, _, words] in WEAKENED {
        let is_it = |line: &&String| {
            line.starts_with(&format!("{test} observation no longer notices"))
                && line.contains(words)
        };
        assert_eq!(said.iter().filter(is_it).count(), 1, "{test}: {said:#?}");
    }

    let reworded = |case: &[&'static str; 4]| {
        REWORDED
            .iter()
            .find(|it| it[0] == case[0])
            .map_or(case[1], |it| it[1])
    };
    depot.verify(&original, &suite(reworded), "").expect(0);
}

#[test]
fn tests_may_be_split_or_become_rows_but_no_row_may_go() {
    let depot = Depot::new();
    let check = |kilos: &str, tonnes: &str| {
        format!(r#"assertEquals({tonnes}, new Depot().store("tea", {kilos}).tonnes());"#)
    };
    let (light, heavy) = (check("500", "0.5"), check("2000", "2.0"));
    let rows = |rows: &str| {
        let body = check("kilos", "tonnes");
        format!(
            "@ParameterizedTest @CsvSource({{{rows}}}) void weighs(int kilos, double tonnes) {{ {body} }}"
        )
    };
    for (side, members) in [
        ("one", format!("@Test void weighs() {{ {light} {heavy} }}")),
        (
            "two",
            format!("@Test void light() {{ {light} }} @Test void heavy() {{ {heavy} }}"),
        ),
        ("rows", rows(r#""500, 0.5", "2000, 2""#)),
        ("row", rows(r#""500, 0.5""#)),
    ] {
        depot.write(side, JUNIT_5, &members);
    }
    depot.suitelab("verify one two").expect(0);
    depot.suitelab("verify two rows").expect(0);
    let output = depot.suitelab("verify rows row").expect(1);
    assert!(
        output.out.contains("weighs has lost 1 of its 2 rows"),
        "{}",
        output.out
    );
    depot.suitelab("verify two row").expect(1);
}

#[test]
fn an_exact_check_scores_higher_than_a_loose_one_with_the_same_kills() {
    let depot = Depot::new();
    let [_, exact, loose, _] = WEAKENED[0];
    let tests = format!(
        "{STOCKED} @Test public void exact() {{ {exact} }} @Test public void loose() {{ {loose} }}"
    );
    depot.write("old", JUNIT_4, &tests);
    let mutate = |options: &str| {
        let arguments = format!("mutate old/depot/DepotTest.java --format csv{options}");
        depot.suitelab(&arguments).expect(0).rows()
    };
    let killed = column(&mutate(""), "killed");
    assert_eq!(killed[0], killed[1]);
    let changes = column(&mutate(" --observations"), "test change outcome");
    assert!(
        changes.contains(&"exact a change at the start of the text noticed".into()),
        "{changes:#?}"
    );
    assert!(changes.contains(&"loose a change at the start of the text missed".into()));

    let mutants = |options: &str| mutate(&format!(" --matrix{options}")).len();
    assert!(mutants(" --mutators EMPTY_RETURNS") < mutants(""));
    assert!(mutants("") < mutants(" --mutators STRONGER"));
    assert!(mutants(" --mutators STRONGER") < mutants(" --mutators ALL"));
    let refused = depot
        .suitelab("mutate old/depot/DepotTest.java --mutators STRONGEST")
        .expect(2);
    assert!(refused.err.contains("STRONGER"), "{}", refused.err);
}

#[test]
fn a_mock_that_is_verified_less_closely_is_a_loss() {
    let mut depot = Depot::new();
    let mockito = depot
        .project
        .maven_class_path("org.mockito:mockito-core:4.11.0", "org.mockito.Mockito");
    depot.class_path += &format!(":{mockito}");
    let both = r#"verify(courier).collect("tea", 40); verify(courier).collect("rice", 250);"#;
    let in_order = both.replace("verify(", "order.verify(");
    let cases = [
        (
            "arguments",
            both.to_owned(),
            both.replace(r#""tea", 40"#, r#"eq("tea"), anyInt()"#),
        ),
        (
            "times",
            both.to_owned(),
            both.replace("(courier)", "(courier, atLeastOnce())"),
        ),
        (
            "order",
            format!("org.mockito.InOrder order = inOrder(courier); {in_order}"),
            both.to_owned(),
        ),
        (
            "nothingElse",
            format!("{both} verifyNoMoreInteractions(courier);"),
            both.to_owned(),
        ),
    ];
    let imports = format!("{JUNIT_4}import static org.mockito.Mockito.*;\n");
    let test = |name: &str, checks: &str| {
        format!(
            "@Test public void {name}() {{ Depot.Courier courier = mock(Depot.Courier.class, \"{name}\"); depot.ship(courier); {checks} }}\n"
        )
    };
    let old: String = cases
        .iter()
        .map(|(name, strict, _)| test(name, strict))
        .collect();
    let new: String = cases
        .iter()
        .map(|(name, _, loose)| test(name, loose))
        .collect();
    depot.write("old", &imports, &format!("{STOCKED}{old}"));
    depot.write("new", &imports, &format!("{STOCKED}{new}"));
    let mut blamed = column(
        &depot
            .suitelab("verify old new --format csv")
            .expect(1)
            .rows(),
        "test lost",
    );
    blamed.dedup();
    blamed.sort();
    assert_eq!(
        blamed,
        [
            "arguments observation",
            "nothingElse observation",
            "order observation",
            "times observation"
        ]
    );
}

#[test]
fn a_check_is_seen_after_a_long_loop_and_beside_an_equal_number_of_another_type() {
    let project = Project::new("");
    let subject = "public class Box<T> { private T it; public static <T> Box<T> of(T it) { Box<T> box = new Box<>(); box.it = it; return box; } \
                   public T get() { return it; } public static int twice(int n) { return 2 * n; } }";
    project.write("box/Box.java", subject);
    let classes = project.classes_of("box", "Box");
    let suite = "import static org.junit.Assert.*; import org.junit.Test; public class BoxTest {
        @Test public void types() { Box<Integer> a = Box.of(20); Box<Long> b = Box.of(20L); assertEquals(20, (int) a.get()); assertEquals(20, (long) b.get()); }
        @Test public void late() { for (int n = 0; n < 30000; n++) assertEquals(n + n, Box.twice(n));\n assertEquals(-6, Box.twice(-3)); } }";
    project.write("old/BoxTest.java", suite);
    let weaker = suite
        .replace("(int) a.get())", "(int) a.get(), 1.0)")
        .replace("Box.twice(-3))", "Box.twice(-3), 1.0)");
    project.write("new/BoxTest.java", weaker);
    let verify = format!("verify old/BoxTest.java new/BoxTest.java --classpath {classes}");
    let said = project.suitelab(&verify).expect(1).out;
    assert!(said.contains("2 of 2 tests lost something"), "{said}");
}

#[test]
fn a_set_gets_an_element_that_it_lacks_and_keeps_its_class() {
    let project = Project::new("");
    project.write(
        "sets/Sets.java",
        "import java.util.*; public class Sets {\n\
         public Set<String> letters() { return new TreeSet<>(Arrays.asList(\"a\", \"b\", \"c\")); }\n\
         public EnumSet<Character.UnicodeScript> scripts() { return EnumSet.of(Character.UnicodeScript.THAI); }\n\
         public int whole() { return 1; } }",
    );
    let suite = |[size, scripts, whole]: [&str; 3]| {
        format!(
            "import static org.junit.Assert.*; import java.util.*; public class SetsTest {{\n\
             @org.junit.Test public void size() {{ {size}; }}\n\
             @org.junit.Test public void scripts() {{ {scripts}; }}\n\
             @org.junit.Test public void whole() {{ {whole}; }} }}"
        )
    };
    let exact = [
        "assertEquals(3, new Sets().letters().size())",
        "assertEquals(EnumSet.of(Character.UnicodeScript.THAI), new Sets().scripts())",
        "assertEquals(1, new Sets().whole())",
    ];
    let loose = [
        "assertTrue(new Sets().letters().size() >= 3)",
        "assertNotNull(new Sets().scripts())",
        "assertEquals(1, new Sets().whole(), 1.0)",
    ];
    project.write("old/SetsTest.java", suite(exact));
    project.write("new/SetsTest.java", suite(loose));
    let classes = project.classes_of("sets", "Sets");
    let command = format!("verify old/SetsTest.java new/SetsTest.java --classpath {classes}");
    let report = project.suitelab(&command).expect(1).out;
    assert!(report.contains("3 of 3 tests lost something"), "{report}");
}

/// The verdict on one test of this class, whose body is changed.
fn verdict_on(shelf: &str, old: &str, new: &str) -> Output {
    let project = Project::new("");
    project.write(
        "code/Shelf.java",
        format!("import java.util.*;\npublic class Shelf {{ {shelf} }}"),
    );
    let classes = project.classes_of("code", "Shelf");
    for (folder, body) in [("old", old), ("new", new)] {
        let test =
            format!("@Test public void checks() {{ assertEquals(2, Shelf.twice(1)); {body} }}");
        let suite = suite_with(&test)
            .replace("package shop;", "")
            .replace("Till", "Shelf");
        project.write(format!("{folder}/ShelfTest.java"), suite);
    }
    project.suitelab(&format!(
        "verify old/ShelfTest.java new/ShelfTest.java --classpath {classes}"
    ))
}

const SHELF: &str = r#"
    public static final int LIMIT = 100;
    public static int twice(int n) { return 2 * n; }
    public static List<String> titles() { return Arrays.asList("Emma", "Ulysses"); }
    public static java.io.File index() { return new java.io.File("index.txt"); }
    public static void refuse() { throw new IllegalStateException("full"); }
    public interface Store { List<String> all(); }
    public static Store store() {
        return (Store) java.lang.reflect.Proxy.newProxyInstance(
            Shelf.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> titles());
    }"#;

#[test]
fn a_check_that_no_change_shows_is_named_and_never_preserved() {
    for (old, new) in [
        ("assertEquals(100, Shelf.LIMIT);", ""),
        ("assertEquals(1, Shelf.class.getConstructors().length);", ""),
        (
            r#"assertEquals("[Emma, Ulysses]", Shelf.titles().toString());"#,
            r#"assertTrue(Shelf.titles().toString().contains("[Emma, Ulysses"));"#,
        ),
        (
            r#"assertEquals("index.txt", Shelf.index().getName());"#,
            r#"assertEquals("index.txt", Shelf.index().getName().trim());"#,
        ),
    ] {
        let verdict = verdict_on(SHELF, old, new);
        assert!(verdict.code != 0, "{old}: {}", verdict.out);
        assert!(
            verdict.code == 1 || verdict.out.contains(old.trim_end_matches(';')),
            "{}",
            verdict.out
        );
    }
}

#[test]
fn such_a_check_may_be_reworded_or_move_to_a_new_test() {
    let thrown = "assertThrows(Exception.class, () -> Shelf.refuse()).getMessage()";
    let exact = format!(r#"assertEquals("full", {thrown});"#);
    let spelt_out = format!(r#"assertEquals(0, "full".compareTo({thrown}));"#);
    verdict_on(SHELF, &exact, &spelt_out).expect(0);

    let check = "assertEquals(1, Shelf.class.getConstructors().length);";
    for new in [
        "if (Shelf.class.getConstructors().length != 1) { fail(); }".to_owned(),
        format!("}} @Test public void hasOneConstructor() {{ {check}"),
    ] {
        verdict_on(SHELF, check, &new).expect(0);
    }
}

#[test]
fn the_same_answer_from_another_method_is_a_loss_only_where_that_is_shown() {
    let shelf = "
        public static int twice(int n) { return 2 * n; }
        public static int size() { return twice(3); }
        public static Integer length() { return size(); }
        public static int width() { return twice(3); }";
    let old = "assertEquals(6, Shelf.size());";
    let passed_on = verdict_on(shelf, old, "assertEquals(6, (int) Shelf.length());").expect(2);
    assert!(
        passed_on.out.contains("same answer from Shelf.length()"),
        "{}",
        passed_on.out
    );
    verdict_on(shelf, old, "assertTrue(Shelf.length() > 5);").expect(1);
    verdict_on(shelf, old, "assertEquals(6, Shelf.width());").expect(1);
}

#[test]
fn what_a_proxy_hands_over_is_observed() {
    let said = verdict_on(
        SHELF,
        "assertEquals(2, Shelf.store().all().size());",
        "assertFalse(Shelf.store().all().isEmpty());",
    );
    assert!(said.expect(1).out.contains("from Shelf.Store.all()"));
}
