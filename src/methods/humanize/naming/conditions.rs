//! Words for a condition in the source of the class under test, as in `LengthIsOdd`.
//!
//! Only simple conditions have words. Every function here gives nothing for the others.

use super::values;
use crate::java::{self, Node, simple_type, words};

/// The short names that programmers give, and the words that they stand for.
const ABBREVIATIONS: [(&str, &str); 16] = [
    ("arg", "Argument"),
    ("buf", "Buffer"),
    ("c", "Character"),
    ("ch", "Character"),
    ("cs", "Text"),
    ("idx", "Index"),
    ("len", "Length"),
    ("n", "Number"),
    ("num", "Number"),
    ("o", "Object"),
    ("obj", "Object"),
    ("off", "Offset"),
    ("pos", "Position"),
    ("s", "Text"),
    ("str", "Text"),
    ("val", "Value"),
];

/// One thing that follows from a condition's value.
pub struct Fact<'a> {
    pub text: String,
    /// The expression that it speaks of.
    pub subject: Node<'a>,
}

/// All that is known when the condition is true, or when it is false.
pub fn facts(condition: Node<'_>, holds: bool) -> Vec<Fact<'_>> {
    let node = condition.unwrapped();
    let operator = node.field("operator").map_or("", Node::text);
    let sides = node.field("left").zip(node.field("right"));
    match (operator, sides, node.field("operand")) {
        ("!", _, Some(operand)) => facts(operand, !holds),
        ("&&" | "||", Some((left, right)), _) if holds == (operator == "&&") => {
            let parts = [left, right].into_iter();
            parts.flat_map(|part| facts(part, holds)).collect()
        }
        (_, Some((left, right)), _) if node.kind() == "binary_expression" => {
            let operator = if holds {
                Some(operator)
            } else {
                opposite(operator)
            };
            Vec::from_iter(operator.and_then(|operator| comparison(left, operator, right)))
        }
        _ => Vec::from_iter(predicate(node, holds)),
    }
}

/// For `a < b` and its kin: that `a` equals `b`.
pub fn boundary(comparison: Node<'_>) -> Option<Fact<'_>> {
    self::comparison(comparison.field("left")?, "==", comparison.field("right")?)
}

/// That a `switch` took this case.
pub fn case<'a>(subject: Node<'a>, label: Node<'a>) -> Option<Fact<'a>> {
    comparison(subject.unwrapped(), "==", label)
}

fn opposite(operator: &str) -> Option<&'static str> {
    let pairs = [("==", "!="), ("<", ">="), (">", "<=")];
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways
        .find(|(one, _)| *one == operator)
        .map(|(_, other)| other)
}

fn comparison<'a>(left: Node<'a>, operator: &str, right: Node<'a>) -> Option<Fact<'a>> {
    let (left, right) = (left.bare(), right.bare());
    if left.kind().ends_with("_literal") && !right.kind().ends_with("_literal") {
        let mirrored = match operator {
            "<" => ">",
            ">" => "<",
            "<=" => ">=",
            ">=" => "<=",
            other => other,
        };
        return comparison(right, mirrored, left);
    }
    if let Some(fact) = parity(left, operator, right) {
        return Some(fact);
    }
    if let Some(whole) = measured(left) {
        match (operator, right.text()) {
            ("==" | "<=", "0") | ("<", "1") => return fact(whole, "IsEmpty"),
            ("!=" | ">", "0") | (">=", "1") => return fact(whole, "IsNotEmpty"),
            _ => {}
        }
    }
    let rest = match (operator, right.text()) {
        ("<", "0") => "IsNegative".to_owned(),
        (">=", "0") => "IsNotNegative".to_owned(),
        (">", "0") => "IsPositive".to_owned(),
        ("<=", "0") => "IsNotPositive".to_owned(),
        ("==", _) => format!("Is{}", noun(right)?),
        ("!=", _) => format!("IsNot{}", noun(right)?),
        ("<", _) => format!("IsBelow{}", noun(right)?),
        (">", _) => format!("Exceeds{}", noun(right)?),
        ("<=", _) => format!("IsAtMost{}", noun(right)?),
        (">=", _) => format!("IsAtLeast{}", noun(right)?),
        _ => return None,
    };
    fact(left, &rest)
}

/// `n % 2 == 0` and `(n & 1) != 0`.
fn parity<'a>(left: Node<'a>, operator: &str, right: Node) -> Option<Fact<'a>> {
    let mask = (left.field("operator")?.text(), left.field("right")?.text());
    if !matches!(mask, ("%", "2") | ("&", "1" | "0x1" | "0x01")) {
        return None;
    }
    match (operator, right.text()) {
        ("==", "0") => fact(left.field("left")?, "IsEven"),
        ("!=", "0") | ("==", "1") => fact(left.field("left")?, "IsOdd"),
        _ => None,
    }
}

/// The `x` of `x.length`, `x.length()` or `x.size()`.
fn measured(node: Node<'_>) -> Option<Node<'_>> {
    let member = node.field("field").map_or(node.name(), Node::text);
    let whole = node.field("object").filter(|it| it.kind() != "this")?;
    ["length", "size"].contains(&member).then_some(whole)
}

/// A flag, a test of a type, or a call that answers yes or no.
fn predicate(node: Node<'_>, holds: bool) -> Option<Fact<'_>> {
    let not = if holds { "" } else { "Not" };
    if node.kind() == "instanceof_expression" {
        let class = simple_type(node.field("right")?.text()).replace("[]", "Array");
        return fact(node.field("left")?, &format!("Is{not}{class}"));
    }
    if node.kind() != "method_invocation" {
        return fact(node, if holds { "IsTrue" } else { "IsFalse" });
    }
    let arguments: Vec<_> = node.arguments().collect();
    let receiver = node
        .field("object")
        .filter(|it| it.kind() != "this" && !is_a_class(*it));
    let parts = words::split(node.name());
    let (&verb, rest) = parts.split_first()?;
    let rest = rest.concat();
    let said = match (verb, holds) {
        ("is", _) => format!("Is{not}{rest}"),
        ("equals", _) if rest.is_empty() => {
            return comparison(
                receiver?,
                if holds { "==" } else { "!=" },
                *arguments.first()?,
            );
        }
        ("has" | "contains", false) => format!("Lacks{rest}"),
        ("has" | "contains" | "starts" | "ends", true) => words::capitalised(node.name()),
        _ => return None,
    };
    match (receiver, &arguments[..]) {
        (Some(receiver), []) => fact(receiver, &said),
        (Some(receiver), [object]) if rest.is_empty() || rest == "With" => {
            fact(receiver, &(said + &noun(*object)?))
        }
        // A helper such as `isBlank(text)`.
        (None, [subject]) if verb == "is" => fact(*subject, &said),
        (None, []) if !node.text().contains('.') || node.text().starts_with("this.") => {
            Some(Fact {
                text: format!("It{said}"),
                subject: node,
            })
        }
        _ => None,
    }
}

fn fact<'a>(subject: Node<'a>, rest: &str) -> Option<Fact<'a>> {
    let text = noun(subject)? + rest;
    Some(Fact { text, subject })
}

fn is_a_class(node: Node) -> bool {
    node.text().starts_with(char::is_uppercase) && node.text().contains(char::is_lowercase)
}

fn noun(expression: Node) -> Option<String> {
    let node = expression.bare();
    let inside = || {
        node.text()
            .get(1..node.text().len() - 1)
            .unwrap_or_default()
    };
    let owner = || match node.field("object") {
        Some(owner) if owner.kind() != "this" && !is_a_class(owner) => noun(owner),
        _ => Some(String::new()),
    };
    match node.kind() {
        "null_literal" => Some("Null".into()),
        "this" => Some("Itself".into()),
        "character_literal" => values::character(inside()),
        "string_literal" if inside().is_empty() => Some("Empty".into()),
        "string_literal" => values::text(inside()),
        "identifier" => variable(node.text()),
        "field_access" => Some(owner()? + &variable(node.field("field")?.text())?),
        "method_invocation" if node.arguments().next().is_none() => {
            let property = match node.name() {
                name @ ("length" | "size") => name,
                name => name.strip_prefix("get")?,
            };
            Some(owner()? + &variable(property)?)
        }
        _ => values::number(java::number(node)?),
    }
}

fn variable(name: &str) -> Option<String> {
    let mut parts = words::lower(name);
    // The marks of a field in some styles: `mCount`, `iCount`.
    if parts.len() > 1 && parts[0].len() == 1 && name.contains(char::is_lowercase) {
        parts.remove(0);
    }
    let in_full = |word: &String| match ABBREVIATIONS.iter().find(|(short, _)| short == word) {
        Some((_, long)) => (*long).to_owned(),
        None => words::capitalised(word),
    };
    let spelt: String = parts.iter().map(in_full).collect();
    let letters = spelt.trim_end_matches(|it: char| it.is_ascii_digit());
    (letters.len() > 2 || letters == "Id").then_some(spelt)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    fn said(condition: &str, holds: bool) -> String {
        let source = Source::parse_valid(format!(
            "class A {{ void a() {{ if ({condition}) {{}} }} }}"
        ))
        .unwrap();
        let mut nodes = source.root().descendants();
        let condition = nodes.find(|node| node.role() == "condition").unwrap();
        Vec::from_iter(facts(condition, holds).into_iter().map(|fact| fact.text)).join(" ")
    }

    #[test]
    fn a_condition_has_words_for_each_of_its_values() {
        for (condition, when_true, when_false) in [
            ("(len & 0x01) != 0", "LengthIsOdd", "LengthIsEven"),
            (
                "name == null || name.length() == 0",
                "",
                "NameIsNotNull NameIsNotEmpty",
            ),
            (
                "0 > this.count && !quiet",
                "CountIsNegative QuietIsFalse",
                "",
            ),
            (
                "start >= data.length",
                "StartIsAtLeastDataLength",
                "StartIsBelowDataLength",
            ),
            (
                "\"--\".equals(token)",
                "TokenIsDoubleHyphen",
                "TokenIsNotDoubleHyphen",
            ),
            ("token.startsWith(\"-\")", "TokenStartsWithHyphen", ""),
            ("option.hasArg()", "OptionHasArg", "OptionLacksArg"),
            ("Strings.isBlank(str)", "TextIsBlank", "TextIsNotBlank"),
            (
                "obj instanceof Number",
                "ObjectIsNumber",
                "ObjectIsNotNumber",
            ),
            ("i < j", "", ""),
            ("size + 1 > limit", "", ""),
        ] {
            assert_eq!(said(condition, true), when_true, "{condition}");
            assert_eq!(said(condition, false), when_false, "{condition}");
        }
    }
}
