//! CCTR, the test-aware complexity of Ouédraogo et al., as its published values were computed.
//!
//! Their script walks everything under a control statement twice, once a level deeper, and this
//! compounds. We carry the number of visits instead, so deep nesting costs no time.

use memchr::memmem;

use crate::java::{Node, Source};

/// `None` if it overflows, as an `else if` chain of some 60 links makes it.
pub fn cctr(source: &Source) -> Option<u64> {
    let find = |words: &[&str]| Occurrences::of(words, source.text());
    let words = Words {
        logical: find(&["&&", "||"]),
        jump: find(&["break", "continue", "goto"]),
        mock: find(&["mock(", "when(", "verify("]),
        assertion: find(&["assert", "fail("]),
    };
    // For each open control statement: its end, and the visits and the sum of their depths inside
    // it.
    let mut open: Vec<(usize, u64, u64)> = Vec::new();
    let mut total = 0_u64;
    for node in source.root().descendants().filter(|node| !node.is_leaf()) {
        while open
            .pop_if(|(end, ..)| *end <= node.range().start)
            .is_some()
        {}
        let (_, visits, depths) = open.last().copied().unwrap_or((0, 1, 0));
        if matches!(
            node.kind(),
            "if_statement" | "for_statement" | "while_statement" | "do_statement" | "catch_clause"
        ) {
            total = total.checked_add(visits.checked_add(depths)?)?;
            open.push((
                node.range().end,
                visits.checked_mul(2)?,
                depths.checked_mul(2)?.checked_add(visits)?,
            ));
        } else {
            total = total.checked_add(visits.checked_mul(words.points(node))?)?;
        }
    }
    // Parquet and most readers of CSV stop at signed numbers.
    Some(total).filter(|&total| i64::try_from(total).is_ok())
}

/// The script searches each node's whole text, strings and receivers included.
struct Words {
    logical: Occurrences,
    jump: Occurrences,
    mock: Occurrences,
    assertion: Occurrences,
}

impl Words {
    fn points(&self, node: Node) -> u64 {
        match node.kind() {
            "binary_expression" => self.logical.within(node).into(),
            "labeled_statement" => self.jump.within(node).into(),
            "method_invocation" => {
                u64::from(self.mock.within(node)) + u64::from(self.assertion.within(node))
            }
            // A bare `@Test` is another kind of node, and counts nothing.
            "annotation" => {
                let points = [
                    ("@Test", 1),
                    ("@ParameterizedTest", 2),
                    ("@BeforeEach", 1),
                    ("@AfterEach", 1),
                ];
                points
                    .into_iter()
                    .find(|(name, _)| node.text().contains(name))
                    .map_or(0, |(_, points)| points)
            }
            _ => 0,
        }
    }
}

/// Where some words start and end in a file, in order.
struct Occurrences(Vec<(usize, usize)>);

impl Occurrences {
    fn of(words: &[&str], text: &str) -> Self {
        let mut found: Vec<_> = words
            .iter()
            .flat_map(|word| {
                memmem::find_iter(text.as_bytes(), word).map(|start| (start, start + word.len()))
            })
            .collect();
        found.sort_unstable();
        Self(found)
    }

    fn within(&self, node: Node) -> bool {
        let first = self
            .0
            .partition_point(|&(start, _)| start < node.range().start);
        self.0
            .get(first)
            .is_some_and(|&(_, end)| end <= node.range().end)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::in_method, *};

    #[test]
    fn it_has_the_published_quirks() {
        for (body, expected) in [
            ("if (a) { } else if (b) { }", 4),
            ("if (a && b && c) { }", 5),
            (
                r#"try { f(); fail("x"); } catch (E e) { assertTrue(true); }"#,
                4,
            ),
            ("for (;;) { while (a) { if (b) { } } }", 12),
            ("assertThat(x).isEqualTo(1); verifyException(e);", 2),
            ("for (A a : b) { c = d ? e : f; }", 0),
        ] {
            assert_eq!(cctr(&in_method(body)), Some(expected), "{body}");
        }
        let annotated = Source::parse(
            "class A { @Test void a() {} @Test(timeout = 1) void b() {} @ParameterizedTest(name = \"\") void c() {} }",
        );
        assert_eq!(cctr(&annotated.unwrap()), Some(3));
    }

    #[test]
    fn a_value_too_large_to_hold_is_missing() {
        assert_eq!(
            cctr(&in_method(&format!(
                "{}{{ }}",
                "if (a) { } else ".repeat(70)
            ))),
            None
        );
    }
}
