//! The rules on small inputs. The pipeline's tests compile and verify them.

use super::*;
use crate::java::{Source, symbols::Symbols};

const CLASS: &str = "class Tar { Tar(String name) {} int format(String name, byte[] buffer, int offset) {} void close() {} }";

/// Every result must parse, and a second pass must change nothing.
fn rendered(members: &str, style: &Style, level: Level) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Tar.java"), CLASS).unwrap();
    let symbols = Symbols::new(&[], &[folder.path().into()], &[]).unwrap();
    let pass = |text: String| {
        let source = Source::parse_valid(text).unwrap();
        let suite = Suite::of(&source);
        let scope = Scope::new(&source, &symbols);
        let plans = vec![
            Plan {
                level,
                ..Plan::default()
            };
            suite.tests.len()
        ];
        render(
            &Context {
                suite: &suite,
                scope: &scope,
                class: "Tar",
                style,
            },
            &plans,
        )
        .text
    };
    let once = pass(format!(
        "import static org.junit.Assert.*;\npublic class TarTest {{\n{members}\n}}\n"
    ));
    assert_eq!(pass(once.clone()), once);
    once
}

fn numbered(bodies: &[&str]) -> String {
    let test = |(number, body)| {
        format!(
            "@Test public void test{number}() throws Throwable {{\nTar tar0 = new Tar(\"a\");\n{body}\n}}\n"
        )
    };
    bodies.iter().enumerate().map(test).collect()
}

fn names(bodies: &[&str], naming: Naming) -> Vec<String> {
    let style = Style {
        naming,
        skip: List(vec![RuleName::Grouping]),
        ..Style::default()
    };
    let source = Source::parse(rendered(&numbered(bodies), &style, Level::Safe)).unwrap();
    Suite::of(&source)
        .tests
        .iter()
        .map(|test| test.name().to_owned())
        .collect()
}

#[test]
fn names_say_the_call_the_situation_and_the_outcome_in_each_style() {
    let throws = [
        r#"try { tar0.format("a", (byte[]) null, 1); fail(); } catch (NullPointerException e) {}"#,
    ];
    assert_eq!(
        names(&throws, Naming::Underscores),
        ["format_withNullBuffer_throwsNullPointerException"]
    );
    assert_eq!(
        names(&throws, Naming::Camel),
        ["formatWithNullBufferThrowsNullPointerException"]
    );
    assert_eq!(
        names(&throws, Naming::TestPrefix),
        ["testFormatWithNullBufferThrowsNullPointerException"]
    );
    assert_eq!(
        names(&throws, Naming::Snake),
        ["format_with_null_buffer_throws_null_pointer_exception"]
    );
}

#[test]
fn the_text_null_is_not_named_as_a_null() {
    let format = |name: &str| format!(r#"tar0.format("{name}", new byte[2], 1);"#);
    let named = names(&[&format("null"), &format("tree")], Naming::Underscores);
    assert!(named[0].contains("NameSpellingNull"), "{named:?}");
}

#[test]
fn namesakes_differ_by_their_facts_and_only_twins_by_a_letter() {
    let format = |arguments: &str| {
        format!(
            "byte[] byteArray0 = new byte[2]; int int0 = tar0.format({arguments}); assertEquals(0, int0);"
        )
    };
    let [small, large, negative] = [
        r#""a", byteArray0, 3"#,
        r#""a", byteArray0, 9"#,
        r#""a", byteArray0, (-9)"#,
    ]
    .map(format);
    assert_eq!(
        names(
            &[
                &small,
                &large,
                &negative,
                &format!("tar0.close(); {small}"),
                "tar0.close();",
                "tar0.close();"
            ],
            Naming::Underscores
        ),
        [
            "format_withOffset3_returnsZero",
            "format_withOffset9_returnsZero",
            "format_withNegativeOffset_returnsZero",
            "format_afterClose_returnsZero",
            "close_succeeds",
            "close_succeeds_variantB",
        ]
    );
}

#[test]
fn a_value_that_may_have_changed_is_not_named() {
    let reassigned =
        r#"String string0 = null; string0 = "b"; tar0.format(string0, new byte[1], 1);"#;
    let filled = "LinkedList<Tar> linkedList0 = new LinkedList<Tar>(); linkedList0.add(tar0); tar0.add(linkedList0);";
    let unstable = "try { tar0.close(); } catch (Error e) {}";
    assert_eq!(
        names(&[reassigned, filled, unstable], Naming::Underscores),
        ["format_succeeds", "add_succeeds", "close_mayThrowError"]
    );
}

#[test]
fn variables_are_named_by_their_roles_and_never_capture_another_name() {
    let body = r#"byte[] byteArray0 = new byte[2]; String string0 = "x"; int int0 = 4; String name = "own";
        int int1 = tar0.format(string0, byteArray0, name.length()); assertEquals(int0, int1); assertEquals(1, tar0.string0);"#;
    let text = rendered(&numbered(&[body]), &Style::default(), Level::Safe);
    assert!(
        text.contains("int result = tar.format(text, buffer, name.length());"),
        "{text}"
    );
    assert!(
        text.contains("assertEquals(expected, result);") && text.contains("tar.string0"),
        "{text}"
    );
}

#[test]
fn brackets_stay_where_a_minus_sign_would_change_its_meaning() {
    let text = rendered(
        &numbered(&["tar0.put((-1), (byte) (-2), (Integer) (-3), 4 - (-5));"]),
        &Style::default(),
        Level::Full,
    );
    assert!(
        text.contains("tar.put(-1, (byte) -2, (Integer) (-3), 4 - (-5));"),
        "{text}"
    );
}

#[test]
fn a_try_stays_if_a_lambda_could_not_stand_for_it() {
    let attempt =
        |call: &str, class: &str| format!("try {{ {call}; fail(); }} catch ({class} e) {{}}");
    let bodies = [
        attempt("tar0.close()", "Error"),
        format!("tar0 = null; {}", attempt("tar0.close()", "Exception")),
    ];
    assert!(
        !rendered(
            &numbered(&[&bodies[0], &bodies[1]]),
            &Style::default(),
            Level::Full
        )
        .contains("assertThrows")
    );
    let convertible = numbered(&[&attempt("tar0.close()", "Exception")]);
    assert!(
        rendered(&convertible, &Style::default(), Level::Full)
            .contains("assertThrows(Exception.class, () -> tar.close());")
    );
    assert!(!rendered(&convertible, &Style::default(), Level::Safe).contains("assertThrows"));
}

#[test]
fn what_a_person_wrote_stays() {
    let own = "@Test public void closesTwice() { Tar tar1 = new Tar(null);  tar1.close( (1) ); }";
    assert!(rendered(own, &Style::default(), Level::Full).ends_with(&format!("{{\n{own}\n}}\n")));
    let commented = numbered(&[
        "// Twice, on purpose.\ntar0.close(); // The first.\ntar0.close();\n/* Done. */",
    ]);
    let text = rendered(
        &format!("// Above.\n{commented}{own}"),
        &Style::default(),
        Level::Full,
    );
    for kept in [
        "// Above.",
        "// Twice, on purpose.",
        "// The first.",
        "/* Done. */",
        own,
    ] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
}

/// The tests' names after the edits that need no check, in a class with this declaration.
fn names_in(declaration: &str, members: &str) -> Vec<String> {
    let source = Source::parse_valid(format!("{declaration} {{\n{members}\n}}")).unwrap();
    let symbols = Symbols::default();
    let suite = Suite::of(&source);
    let scope = Scope::new(&source, &symbols);
    let plans = vec![
        Plan {
            level: Level::Safe,
            ..Plan::default()
        };
        suite.tests.len()
    ];
    render(
        &Context {
            suite: &suite,
            scope: &scope,
            class: "Tar",
            style: &Style::default(),
        },
        &plans,
    )
    .names
}

#[test]
fn a_name_that_something_refers_to_stays() {
    let tests = numbered(&["tar0.close();", "tar0.open();"]);
    for reference in [
        "void twice() throws Throwable { test0(); }",
        "Executable first = this::test0;",
        r#"@MethodSource("test0") void rows() {}"#,
        "/** See {@link #test0}. */ int a;",
    ] {
        assert_eq!(
            names_in("class TarTest", &format!("{tests}{reference}")),
            ["test0", "open_succeeds"],
            "{reference}"
        );
    }
    assert_eq!(
        names_in(
            "class TarTest",
            &format!("{tests}@Rule public TestName name;")
        ),
        ["test0", "test1"]
    );
    assert_eq!(
        names_in("class TarTest extends TestCase", &tests),
        ["testCloseSucceeds", "testOpenSucceeds"]
    );
}

#[test]
fn an_order_that_follows_from_the_names_stays() {
    let tests = numbered(&["tar0.open();", "tar0.close();"]);
    let by_name = "@FixMethodOrder(MethodSorters.NAME_ASCENDING) class TarTest";
    assert_eq!(
        names_in(by_name, &tests),
        ["test0_open_succeeds", "test1_close_succeeds"]
    );
    assert_eq!(
        names_in(by_name, &tests.replace("test0", "test10")),
        ["test10", "test1"]
    );
    assert_eq!(
        names_in("class TarTest", &format!("static int opened;\n{tests}")),
        ["test0", "test1"]
    );
}

#[test]
fn no_name_or_comment_carries_an_escape() {
    let bodies = [
        r"tar0.put('\u000a'); assertEquals('\u0022', tar0.g\u00e9t());",
        r#"String string0 = tar0.cl\u00e9("\u000a\u002a\u002f"); assertEquals("\u0041", string0);"#,
        r"try { tar0.close(T\u0041R.\u0041); fail(); } catch (Caf\u00e9Exception e) {}",
    ];
    let source =
        Source::parse_valid(rendered(&numbered(&bodies), &Style::default(), Level::Safe)).unwrap();
    let declared = source.root().descendants().filter(|node| {
        node.role() == "name"
            && node.parent().is_some_and(|it| {
                ["method_declaration", "variable_declarator"].contains(&it.kind())
            })
    });
    for node in declared.chain(source.root().descendants().filter(|node| node.is_comment())) {
        assert!(
            !node.text().contains('\\') && !node.text().to_lowercase().contains("u00"),
            "{}",
            node.text()
        );
    }
}

/// Each rule, applied alone to `tests/fixtures/rules/NAME.java`, must give `NAME.after.java`.
/// With `SUITELAB_UPDATE_SNAPSHOTS=1`, that file is written instead.
#[test]
fn each_rule_gives_its_snapshot() {
    use strum::VariantNames;

    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/rules");
    let symbols = Symbols::new(&[], &[folder.join("subject")], &[]).unwrap();
    for name in RuleName::VARIANTS {
        let source = Source::parse_valid(
            std::fs::read_to_string(folder.join(format!("{name}.java"))).unwrap(),
        )
        .unwrap();
        let suite = Suite::of(&source);
        let scope = Scope::new(&source, &symbols);
        let with_only = |kept: &str| {
            let others = RuleName::VARIANTS.iter().filter(|other| **other != kept);
            let style = Style {
                skip: List(others.map(|other| other.parse().unwrap()).collect()),
                ..Style::default()
            };
            let context = Context {
                suite: &suite,
                scope: &scope,
                class: "Tar",
                style: &style,
            };
            render(&context, &vec![Plan::default(); suite.tests.len()]).text
        };
        let after = with_only(name);
        assert_ne!(
            after,
            with_only(""),
            "{name} changes nothing in its fixture"
        );
        let snapshot = folder.join(format!("{name}.after.java"));
        if std::env::var_os("SUITELAB_UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(&snapshot, &after).unwrap();
        }
        assert_eq!(after, std::fs::read_to_string(&snapshot).unwrap(), "{name}");
    }
}

#[test]
fn the_call_under_test_is_found_in_any_statement() {
    let bodies = [
        "tar0.open(); try { tar0.size(); tar0.close(); } finally { tar0.flush(); }",
        "tar0.open(); switch (1) { case 1: assertEquals(0, tar0.count()); }",
        "int int0 = tar0.open(), int1 = tar0.size(); assertEquals(2, int1);",
        "tar0.pack(); assertEquals(29, Tar.BLOCK_SIZE);",
    ];
    assert_eq!(
        names(&bodies, Naming::Underscores),
        [
            "close_afterOpen_succeeds",
            "count_afterOpen_succeeds",
            "size_returnsTwo",
            "pack_succeeds"
        ]
    );
}

#[test]
fn a_name_promises_only_what_is_checked_and_never_passes_100_characters() {
    let long = format!("tar0.{}();", "veryLong".repeat(14));
    let says =
        "try { tar0.close(); fail(); } catch (Error e) {\n//\n// The stream is closed: x7\n//\n}";
    let cut_short = "// Undeclared exception!\ntar0.open();";
    let names = names(&[&long, &long, says, cut_short], Naming::Underscores);
    assert!(
        names[0] != names[1] && names.iter().all(|name| name.len() <= 100),
        "{names:?}"
    );
    assert_eq!(names[2..], ["close_throwsError", "open_behavesAsRecorded"]);
}

#[test]
fn comments_stay_between_their_imports() {
    let imports = "import b.Second; // Of b.\n// Of a.\nimport a.First;\n";
    let members = numbered(&["tar0.put(new First(), new Second());"]);
    let source = Source::parse_valid(format!(
        "{imports}import c.Unused;\nclass TarTest {{\n{members}}}"
    ))
    .unwrap();
    let symbols = Symbols::default();
    let context = Context {
        suite: &Suite::of(&source),
        scope: &Scope::new(&source, &symbols),
        class: "Tar",
        style: &Style::default(),
    };
    let text = render(&context, &[Plan::default()]).text;
    assert!(text.starts_with(&format!("{imports}\nclass")), "{text}");
}

#[test]
fn a_number_is_named_by_its_value_in_any_base() {
    let bodies = [
        "tar0.skip(0x0D);",
        "tar0.skip(0b1100);",
        "tar0.skip(0xFFFF_FFFF);",
        "tar0.skip(017);",
    ];
    let decimal = [
        "tar0.skip(13);",
        "tar0.skip(12);",
        "tar0.skip(-1);",
        "tar0.skip(15);",
    ];
    let expected = names(&decimal, Naming::Underscores);
    assert!(expected[0].contains("13"), "{expected:?}");
    assert_eq!(names(&bodies, Naming::Underscores), expected);
}
