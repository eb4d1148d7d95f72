//! False names: a test's name, or a sentence about it, that its own code contradicts.
//!
//! Only what is sure counts. A claim that the code can neither confirm nor deny passes.

use super::Values;
use crate::java::{
    Call, Locals, Method, Node, Suite, Value, simple_type,
    symbols::{Member, Scope},
    words,
};

const NEGATIONS: [&str; 8] = [
    "not", "no", "non", "never", "without", "doesnt", "t", "nothing",
];
/// A negation after one of these goes with what follows, as in `doesNot_throw`.
const AUXILIARIES: [&str; 8] = [
    "should", "shouldn", "does", "doesn", "do", "must", "will", "can",
];
const THROWING: [&str; 6] = ["throws", "throw", "throwing", "thrown", "raises", "raise"];
const CONDITIONS: [&str; 7] = ["with", "when", "if", "given", "for", "on", "and"];

/// What one test does, with the helpers and fixtures of its file.
pub struct Truth<'a> {
    /// The words of each method that it calls.
    called: Vec<Vec<String>>,
    /// The words of each method of the class under test.
    offered: Vec<Vec<String>>,
    /// The words of a parameter's name, and what was passed for it.
    arguments: Vec<(Vec<String>, Value<'a>)>,
    /// All that is passed to other methods than assertions.
    values: Vec<Value<'a>>,
    /// Exceptions that it insists on; an empty name where the class is not known.
    expected: Vec<&'a str>,
    catches: bool,
    tokens: Vec<&'a str>,
    has_nulls: bool,
}

pub fn measure<'a>(suite: &Suite<'a>, scope: &Scope<'a>, class: &str) -> Values {
    let is_false = |test: &&Method<'a>| {
        Truth::of(**test, suite, scope, class)
            .denies(test.name())
            .is_some()
    };
    let count = suite.tests.iter().filter(is_false).count();
    let tests = suite.tests.len();
    vec![
        ("false_names", count.into()),
        (
            "false_name_share",
            (tests > 0).then(|| count as f64 / tests as f64).into(),
        ),
    ]
}

/// In a name such as `get_withNegativeLineNo_throws`, the index of the first word of each later
/// part. A name in lower case has its underscores between all words, and so has no parts.
fn part_starts(name: &str) -> Vec<usize> {
    if !name.contains(char::is_uppercase) {
        return Vec::new();
    }
    let before = name.match_indices('_').map(|(end, _)| &name[..end]);
    before.map(|text| words::lower(text).len()).collect()
}

/// The method that a call means. Where the written types leave that open, it is every overload that
/// takes so many arguments, because a name that is true of one of them is not surely false.
fn possible_callees<'a>(call: Node<'a>, locals: &Locals<'a>, scope: &Scope<'a>) -> Vec<Member> {
    if let Some(callee) = scope.callee(call, locals) {
        return vec![callee];
    }
    let Some(overloads) = scope.overloads(call, locals) else {
        return Vec::new();
    };
    let count = call.arguments().count();
    overloads.taking(count).cloned().collect()
}

impl<'a> Truth<'a> {
    pub fn of(test: Method<'a>, suite: &Suite<'a>, scope: &Scope<'a>, class: &str) -> Self {
        let methods = scope.symbols.class(class).into_iter();
        let offered = methods.flat_map(|class| {
            class
                .methods
                .iter()
                .map(|method| words::lower(&method.name))
                .collect::<Vec<_>>()
        });
        let mut truth = Self {
            offered: offered
                .filter(|name| !matches!(name.concat().as_str(), "init" | "clinit" | "equals"))
                .collect(),
            called: Vec::new(),
            arguments: Vec::new(),
            values: Vec::new(),
            expected: Vec::new(),
            catches: false,
            tokens: Vec::new(),
            has_nulls: false,
        };
        let fields = suite
            .source
            .declarations()
            .filter(|node| node.kind() == "field_declaration");
        truth
            .tokens
            .extend(fields.flat_map(Node::tokens).map(Node::text));
        for method in suite.with_helpers(test) {
            let locals = Locals::of(method);
            method
                .node
                .descendants()
                .filter(|node| Some(*node) != method.node.field("name"))
                .for_each(|node| truth.note(node, &locals, scope));
        }
        truth
    }

    fn note(&mut self, node: Node<'a>, locals: &Locals<'a>, scope: &Scope<'a>) {
        let class_in = |literal: Option<Node<'a>>| {
            simple_type(
                literal
                    .and_then(|it| it.text().strip_suffix(".class"))
                    .unwrap_or(""),
            )
        };
        match node.kind() {
            "element_value_pair" if node.text().starts_with("expected") => {
                self.expected.push(class_in(node.field("value")))
            }
            "catch_clause" => {
                self.catches = true;
                let body = node
                    .parent()
                    .and_then(|attempt| attempt.field("body"))
                    .into_iter()
                    .flat_map(Node::descendants);
                let caught = node
                    .descendants()
                    .find(|part| part.kind() == "catch_type")
                    .map_or("", Node::text);
                self.expected.extend(
                    body.filter_map(Call::from_node)
                        .any(|call| call.name() == "fail")
                        .then(|| simple_type(caught)),
                );
            }
            "array_creation_expression" => self.has_nulls = true,
            "method_reference" => self
                .called
                .extend(node.tokens().last().map(|name| words::lower(name.text()))),
            "method_invocation"
                if node.name() == "expect"
                    || node.name().contains("Throws")
                    || node.name().ends_with("ThrownBy") =>
            {
                self.expected.push(class_in(
                    node.arguments()
                        .find(|argument| argument.kind() == "class_literal"),
                ))
            }
            _ if node.is_leaf() && !node.is_comment() => self.tokens.push(node.text()),
            _ => {}
        }
        if node.is_call() {
            let is_assertion = Call::from_node(node).is_some_and(Call::is_assertion);
            if !is_assertion {
                self.values
                    .extend(node.arguments().map(|given| locals.value(given)));
            }
            self.called
                .extend((node.kind() == "method_invocation").then(|| words::lower(node.name())));
            for callee in possible_callees(node, locals, scope) {
                self.arguments.extend(
                    (callee.parameter_names.iter())
                        .zip(node.arguments())
                        .map(|(name, given)| (words::lower(name), locals.value(given))),
                );
            }
        }
    }

    /// Why a name or a sentence is false, if it is.
    pub fn denies(&self, claim: &str) -> Option<String> {
        let words = words::lower(claim);
        let start = words
            .iter()
            .take_while(|word| ["test", "tests", "should"].contains(&word.as_str()))
            .count();
        let part_starts = part_starts(claim);
        (start..words.len()).find_map(|at| {
            let before = at
                .checked_sub(1)
                .map_or("", |before| words[before].as_str());
            // As in "not to throw", "without an exception" and "no exception is thrown".
            let follows_an_exception = words[at.saturating_sub(3)..at].windows(2).any(|pair| {
                NEGATIONS.contains(&pair[0].as_str()) && pair[1].starts_with("exception")
            });
            let is_negated = NEGATIONS.contains(&before)
                || ["to", "an", "a", "any", "be", "throw", "throwing"].contains(&before)
                    && words[at.saturating_sub(3)..at]
                        .iter()
                        .any(|word| NEGATIONS.contains(&word.as_str()))
                || follows_an_exception && THROWING.contains(&words[at].as_str());
            // In `withLineNo_throws` and `withOptionT_throws`, the word before ends a noun.
            let ends_a_noun = at >= 2
                && NEGATIONS.contains(&before)
                && part_starts.contains(&at)
                && !part_starts.contains(&(at - 1))
                && !AUXILIARIES.contains(&words[at - 2].as_str());
            // In `without_throwsIOException`, "without" is the method that the test calls.
            let follows_the_method = part_starts.contains(&at)
                && self.called.iter().any(|name| *name == words[start..at]);
            let is_negated = is_negated && !ends_a_noun && !follows_the_method;
            let names_a_method = at == start || ["after", "calls", "calling"].contains(&before);
            let mut denial = self.about_throwing(&words[at..], before, is_negated);
            if denial.is_none() && !is_negated {
                denial = self.about_a_value(&words, at, before);
            }
            if denial.is_none() && names_a_method {
                let end = part_starts.iter().find(|&&next| next > at);
                denial = self.about_a_method(&words[at..*end.unwrap_or(&words.len())]);
            }
            denial
        })
    }

    /// Stricter than [`Self::denies`], for wording that we would adopt: a value that it speaks of
    /// must be passed somewhere.
    pub fn supports(&self, phrase: &str) -> bool {
        let has = |holds: fn(Value) -> bool| self.values.iter().any(|value| holds(*value));
        words::lower(phrase).iter().all(|word| match word.as_str() {
            "null" => has(|value| matches!(value, Value::Null | Value::Nulls)),
            "empty" => has(|value| matches!(value, Value::Empty | Value::Text(""))),
            "negative" => has(|value| matches!(value, Value::Number(number) if number < 0.0)),
            "zero" => has(|value| matches!(value, Value::Number(0.0))),
            "true" => has(|value| value == Value::Flag(true)),
            "false" => has(|value| value == Value::Flag(false)),
            _ => true,
        })
    }

    /// A name may quote an argument, as `isKeyword_withThrow` does.
    fn passes_the_text(&self, word: &str) -> bool {
        let is_it =
            |value: &Value| matches!(value, Value::Text(text) if text.eq_ignore_ascii_case(word));
        self.values.iter().any(is_it)
    }

    /// Whether the words start with the class of an exception that the test insists on.
    fn expects(&self, claim: &[String]) -> bool {
        let is_named = |class: &&str| !class.is_empty() && claim.starts_with(&words::lower(class));
        self.expected.iter().any(is_named)
    }

    fn about_throwing(&self, rest: &[String], before: &str, is_negated: bool) -> Option<String> {
        let in_code = |word: &str| {
            self.tokens
                .iter()
                .any(|token| *token != "throws" && token.to_lowercase().contains(word))
        };
        let speaks_of_it = THROWING.contains(&rest[0].as_str())
            && !self.passes_the_text(&rest[0])
            && !self.called.iter().any(|name| {
                name.first().is_some_and(|verb| verb != "assert") && name.contains(&rest[0])
            })
            || rest[0] == "exception"
                && (is_negated || !in_code("exception") && !in_code("throwable"));
        let throws_nothing = matches!(rest.get(1).map(String::as_str), Some("no" | "nothing"))
            && rest.get(2).is_none_or(|word| word != "such")
            && !self.expects(&rest[1..]);
        let denies_it = speaks_of_it && (is_negated || throws_nothing);
        if (denies_it || rest[0] == "succeeds" && !is_negated) && !self.expected.is_empty() {
            return Some(
                "it says that nothing is thrown, and the test expects an exception".into(),
            );
        } else if !speaks_of_it || denies_it {
            return None;
        } else if self.expected.is_empty() && !self.catches {
            return Some("it speaks of an exception, and the test expects none".into());
        }
        let named = rest[1..]
            .iter()
            .position(|word| word == "exception")
            .map(|end| rest[1..end + 2].concat());
        let is_known = [
            "nullpointerexception",
            "illegalargumentexception",
            "illegalstateexception",
            "ioexception",
            "numberformatexception",
        ];
        let named = named.filter(|named| {
            before != "exception"
                && (is_known.contains(&named.as_str()) || named.ends_with("outofboundsexception"))
        })?;
        let fits = |expected: &&str| {
            ["", "Exception", "Throwable", "RuntimeException"].contains(expected) || in_code(&named)
        };
        (!self.expected.is_empty() && !self.expected.iter().any(fits))
            .then(|| format!("the test expects {}", self.expected.join(" or ")))
    }

    fn about_a_value(&self, words: &[String], at: usize, before: &str) -> Option<String> {
        let kind = words[at].as_str();
        let rest = &words[at + 1..];
        let has = |signs: &[&str]| {
            self.tokens
                .iter()
                .any(|token| signs.iter().any(|sign| token.to_lowercase().contains(sign)))
        };
        if ["returns", "return", "returning"].contains(&before) {
            let opposite = [("true", "false"), ("false", "true")]
                .iter()
                .find(|pair| pair.0 == kind)?
                .1;
            return (!has(&[kind]) && has(&[&format!("assert{opposite}")]))
                .then(|| format!("it asserts {opposite}"));
        }
        // In `withNegativeNullValue`, "null" starts the name of the parameter `nullValue`.
        let starts_a_parameter = (self.arguments.iter())
            .any(|(name, _)| !name.is_empty() && words[at..].starts_with(name));
        // In `withNullString`, it may start the text "NullString".
        let starts_a_text = self.values.iter().any(|value| match value {
            Value::Text(text) => {
                let quoted = words::lower(text);
                quoted.len() > 1 && words[at..].starts_with(&quoted)
            }
            _ => false,
        });
        if starts_a_parameter || starts_a_text {
            return None;
        }
        let holds: fn(Value) -> bool = match kind {
            "null" if rest.first().is_none_or(|next| next != "pointer") => {
                |value| matches!(value, Value::Null | Value::Nulls)
            }
            "empty" => |value| matches!(value, Value::Empty | Value::Nulls | Value::Text("")),
            "negative" => |value| matches!(value, Value::Number(number) if number < 0.0),
            "positive" => |value| matches!(value, Value::Number(number) if number > 0.0),
            "zero" => |value| {
                matches!(
                    value,
                    Value::Number(0.0)
                        | Value::Empty
                        | Value::Text("" | "0")
                        | Value::Character("0")
                )
            },
            _ => return None,
        };
        let is_subject = |name: &[String]| {
            let link = words[..at]
                .strip_suffix(&["is".to_owned()])
                .unwrap_or(&words[..at])
                .strip_suffix(name);
            link.and_then(<[String]>::last)
                .is_some_and(|link| ["when", "if", "with", "the"].contains(&link.as_str()))
        };
        let follows = |name: &[String]| before != "is" && rest.starts_with(name);
        let longest = self
            .arguments
            .iter()
            .map(|(name, _)| name)
            .filter(|name| follows(name))
            .max_by_key(|name| name.len());
        if let Some(name) = longest.or(self
            .arguments
            .iter()
            .map(|(name, _)| name)
            .find(|name| is_subject(name)))
        {
            // An argument that a longer or plural name could mean is given the benefit of the
            // doubt.
            let mut given = self
                .arguments
                .iter()
                .filter(|(other, _)| other.concat().starts_with(&name.concat()));
            let may_hold = given.any(|(_, value)| {
                holds(*value) || matches!(value, Value::Unknown | Value::Constant(_))
            });
            return (!may_hold)
                .then(|| format!("{} is not {kind}", words::lower_camel(&name.join(" "))));
        }
        let is_absent = match kind {
            "null" => !self.has_nulls && !has(&["null"]),
            "negative" => !has(&["-", "min_", "negat"]),
            _ => false,
        };
        (is_absent
            && (CONDITIONS.contains(&before)
                || ["is", "a"].contains(&before)
                    && !words[..at].iter().any(|word| word.starts_with("return"))))
        .then(|| format!("nothing in the test is {kind}"))
    }

    fn about_a_method(&self, rest: &[String]) -> Option<String> {
        let named = self
            .offered
            .iter()
            .filter(|name| rest.starts_with(name))
            .max_by_key(|name| name.len())?;
        let is_called = self.called.iter().any(|called| {
            called.starts_with(named) || called.len() >= named.len() && rest.starts_with(called)
        });
        // One word may as well be a noun, or the start of a class's name.
        let is_a_type = named.len() == 1
            && self.tokens.iter().any(|token| {
                token.starts_with(char::is_uppercase) && words::lower(token).contains(&named[0])
            });
        (!is_called && !is_a_type)
            .then(|| format!("{} is not called", words::lower_camel(&named.join(" "))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::{Source, symbols::Symbols};

    fn denial(body: &str, claim: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let class = "class Tar { void format(String name, byte[] buffer, int offset) {} void parseOctal() {} void pad(int value, int nullValue) {} void fill(Object from, String name) {} void fill(Number from, Object filler) {} }";
        std::fs::write(folder.path().join("Tar.java"), class).unwrap();
        let symbols = Symbols::new(&[], &[folder.path().into()], &[]).unwrap();
        let source = Source::parse(format!(
            "class TarTest {{ @Test void a() {{ Tar tar = new Tar(); {body} }} }}"
        ))
        .unwrap();
        let suite = Suite::of(&source);
        Truth::of(
            suite.tests[0],
            &suite,
            &Scope::new(&source, &symbols),
            "Tar",
        )
        .denies(claim)
    }

    #[test]
    fn false_claims_are_caught_and_their_near_misses_are_not() {
        let passes = r#"tar.format("", (byte[]) null, 3);"#;
        let throws =
            r#"try { tar.format("a", null, -3); fail(); } catch (IllegalStateException e) {}"#;
        let lambda = "assertThrows(IllegalStateException.class, () -> tar.parseOctal()); tar.format(null, null, 0);";
        for (body, false_claim, true_claim) in [
            (passes, "format_throwsException", "format_doesNotThrow"),
            (passes, "formatWithNullName", "formatWithNullBuffer"),
            (
                passes,
                "fails when name is null",
                "works when buffer is null",
            ),
            (passes, "formatWithNegativeOffset", "formatWithEmptyName"),
            (passes, "testParseOctal", "testFormatOctal"),
            (passes, "format_afterParseOctal", "format_afterCreation"),
            (
                "assertFalse(tar.format());",
                "format_returnsTrue",
                "format_returnsFalse",
            ),
            (throws, "format_doesNotThrow", "format_throws"),
            (throws, "Format_No_Exception", "format_withLineNo_throws"),
            (
                "assertThrows(IOException.class, () -> tar.without());",
                "without_doesNotThrow",
                "without_throwsIOException",
            ),
            (passes, "parseOctal_works", "parse_octalDigits"),
            (
                throws,
                "formatThrowsNullPointerException",
                "formatThrowsIllegalStateException",
            ),
            (
                throws,
                "no exception is thrown",
                "formatTakingNoArgumentsThrowsNoSuchElementException",
            ),
            (
                lambda,
                "formatThrowsNullPointerException",
                "formatThrowsIllegalStateException",
            ),
            (passes, "it should throw", "it does not throw an exception"),
            (
                passes,
                "it fails as name is negative",
                "formatReturningIntegerWhereByteValueIsNegative",
            ),
            (
                r#"tar.format("a", null, 0); tar.fill(tar, null);"#,
                "fill_withNullOffset",
                "fill_withNullName",
            ),
            (throws, "formatWithEmptyName", "formatWithNegativeOffset"),
            (
                "tar.pad(1, -1);",
                "pad_withZeroNullValue",
                "pad_withNegativeNullValue",
            ),
            (
                "tar.pad(1, 2);",
                "pad_withNegativeValue",
                "pad_withNullValueTwo",
            ),
            (
                r#"tar.format("null", null, 0);"#,
                "format_withNameNull",
                "format_withNameSpellingNull",
            ),
            (
                r#"tar.format("NullOffset=<", null, 0);"#,
                "format_withNullName",
                "format_withNameNullOffset",
            ),
            (throws, "format_doesNot_throw", "format_withOptionT_throws"),
            (throws, "formatShouldNot_throw", "format_withNameNot_throws"),
            (
                r#"tar.format("throw", null, 0);"#,
                "format_throws",
                "format_withNameThrow",
            ),
            (
                "assertThrows(NoClassDefFoundError.class, () -> tar.parseOctal());",
                "parseOctal_throwsNoError",
                "parseOctal_throwsNoClassDefFoundError",
            ),
        ] {
            assert!(denial(body, false_claim).is_some(), "{false_claim}");
            assert_eq!(denial(body, true_claim), None, "{true_claim}");
        }
    }
}
