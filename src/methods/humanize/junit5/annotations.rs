//! JUnit 4's annotations in JUnit 5.

use std::ops::Range;

use super::{Changes, Imported, JUPITER, Refusal};
use crate::{
    java::{Method, Node, Source, simple_type},
    methods::humanize::print::INDENT,
};

const RENAMED: [(&str, &str); 5] = [
    ("After", "AfterEach"),
    ("AfterClass", "AfterAll"),
    ("Before", "BeforeEach"),
    ("BeforeClass", "BeforeAll"),
    ("Ignore", "Disabled"),
];

pub(super) fn translate(
    source: &Source,
    imported: &Imported,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    for declaration in source.declarations() {
        for annotation in declaration
            .annotations()
            .filter(|annotation| imported.means(annotation.name(), "org.junit"))
        {
            let name = simple_type(annotation.name());
            if let Some((_, new_name)) = RENAMED.iter().find(|(old_name, _)| *old_name == name) {
                let new_name = changes.jupiter(new_name);
                changes.replace(
                    annotation.field("name").unwrap_or(annotation).range(),
                    new_name,
                );
            } else if name == "Test" {
                translate_test(annotation, declaration, changes)?;
            } else if name == "FixMethodOrder" {
                translate_order(annotation, changes)?;
            }
        }
    }
    Ok(())
}

fn translate_order(annotation: Node, changes: &mut Changes) -> Result<(), Refusal> {
    if !annotation.text().contains("NAME_ASCENDING") {
        return Err(format!("JUnit 5 has no order like {}", annotation.text()));
    }
    let order = format!(
        "@{}({}.MethodName.class)",
        changes.jupiter("TestMethodOrder"),
        changes.jupiter("MethodOrderer")
    );
    changes.replace(annotation.range(), order);
    Ok(())
}

fn translate_test(
    annotation: Node,
    declaration: Node,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    let setting = |key: &str| {
        let is_it = |pair: &Node| {
            pair.field("key")
                .is_some_and(|written| written.text() == key)
        };
        annotation.arguments().find(is_it)?.field("value")
    };
    let mut text = format!("@{}", changes.jupiter("Test"));
    // To JUnit 4, a limit of 0 is no limit.
    if let Some(milliseconds) =
        setting("timeout").filter(|limit| !["0", "0L"].contains(&limit.text()))
    {
        let timeout = changes.jupiter("Timeout");
        let limit = match milliseconds.text().parse::<u64>() {
            Ok(whole) if whole % 1000 == 0 => format!("value = {}", whole / 1000),
            _ => {
                changes
                    .imports
                    .insert("import java.util.concurrent.TimeUnit;".into());
                format!(
                    "value = {}, unit = TimeUnit.MILLISECONDS",
                    milliseconds.text()
                )
            }
        };
        // In the test's own thread, JUnit only interrupts, which ends no busy loop.
        let mode = format!("threadMode = {timeout}.ThreadMode.SEPARATE_THREAD");
        text += &format!("\n{INDENT}@{timeout}({limit}, {mode})");
    }
    changes.replace(annotation.range(), text);
    if let Some(exception) = setting("expected") {
        let body = Method::from_node(declaration)
            .and_then(Method::body)
            .ok_or("a test that expects an exception has no body")?;
        expect_in_body(exception, body, changes);
    }
    Ok(())
}

/// Puts the whole body into `assertThrows`, by insertions alone, so that the assertions within it
/// can be edited too.
fn expect_in_body(exception: Node, body: Node, changes: &mut Changes) {
    changes
        .imports
        .insert(format!("import static {JUPITER}.Assertions.*;"));
    let Range { start, end } = body.range();
    changes.replace(
        start + 1..start + 1,
        format!(
            "\n{INDENT}{INDENT}assertThrows({}, () -> {{",
            exception.text()
        ),
    );
    for (offset, _) in body
        .text()
        .match_indices('\n')
        .filter(|(offset, _)| !body.text()[offset + 1..].starts_with('\n'))
    {
        changes.replace(start + offset + 1..start + offset + 1, INDENT);
    }
    changes.replace(end..end, format!(");\n{INDENT}}}"));
}
