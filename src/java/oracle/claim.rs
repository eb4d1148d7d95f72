//! The few forms into which the many ways of writing an assertion fall.

use super::spelling::{Speller, last_word, literal};
use crate::java::{Call, Method, Node, assertion::Assertion};

pub enum Form<'a> {
    Equal {
        expected: Expected<'a>,
        actual: Node<'a>,
        /// How they are compared, where that is not plain equality.
        manner: &'a str,
        tolerance: Option<Node<'a>>,
    },
    NotNull(Node<'a>),
    Throws {
        exception: &'a str,
        action: Node<'a>,
    },
    /// Calls, one upon the other, each with its operands.
    Calls(Vec<(&'a str, Vec<Node<'a>>)>),
    /// It fails wherever it is reached.
    Failure,
}

#[derive(Clone, Copy)]
pub enum Expected<'a> {
    Written(Node<'a>),
    Word(&'static str),
}

impl<'a> Form<'a> {
    pub fn of_call(call: Call<'a>, is_junit_5: bool) -> Self {
        let is_junit_5 = is_junit_5 && !call.receiver_text().ends_with("Assert");
        let mut operands = match Assertion::as_intended(call, is_junit_5) {
            Some(assertion) => assertion.operands,
            None => call.arguments().collect(),
        };
        let name = call.name();
        match (name, &operands[..]) {
            ("fail", _) => return Self::of_failure(call.node),
            ("assertTrue", &[claim]) => return Self::of_truth(claim, true),
            ("assertFalse", &[claim]) => return Self::of_truth(claim, false),
            ("assertNull", &[actual]) => return Self::equal(Expected::Word("null"), actual),
            ("assertNotNull", &[actual]) => return Self::NotNull(actual),
            ("assertEquals", &[one, other]) => return Self::of_pair(one, other, "", None),
            ("assertEquals" | "assertArrayEquals", &[one, other, ref rest @ ..]) => {
                return Self::of_pair(one, other, name, rest.first().copied());
            }
            ("assertThat", &[actual, matcher]) if ["is", "equalTo"].contains(&matcher.name()) => {
                let expected = matcher.arguments().next();
                if let Some(expected) = expected.filter(|it| it.kind() != "method_invocation") {
                    return Self::equal(Expected::Written(expected), actual);
                }
            }
            ("assertThrows", &[class, action]) if class.kind() == "class_literal" => {
                return Self::Throws {
                    exception: class.named_children().next().map_or("", last_word),
                    action: action_of(action.field("body").unwrap_or(action)),
                };
            }
            _ => {}
        }
        if name.starts_with("assum") {
            operands.retain(|operand| operand.kind() != "string_literal");
        }
        // Each expectation of a request stands by itself.
        let request = std::iter::successors(call.receiver(), |it| it.field("object"));
        let mut request = request.skip_while(|it| it.name().starts_with("and"));
        let subject = request.next().filter(|it| it.is_call());
        Self::Calls(vec![(name, subject.into_iter().chain(operands).collect())])
    }

    pub fn of_chain(start: Call<'a>, links: &[Call<'a>]) -> Self {
        let subject = start.arguments().next();
        if let ("assertThat", Some(actual), [link]) = (start.name(), subject, links) {
            match (link.name(), link.arguments().next()) {
                ("isEqualTo", Some(it)) => return Self::equal(Expected::Written(it), actual),
                ("hasSize", Some(it)) => return Self::of_pair(it, actual, "hasSize", None),
                ("isTrue", _) => return Self::of_truth(actual, true),
                ("isFalse", _) => return Self::of_truth(actual, false),
                ("isNull", _) => return Self::equal(Expected::Word("null"), actual),
                ("isNotNull", _) => return Self::NotNull(actual),
                _ => {}
            }
        }
        let receiver = start.receiver().filter(|it| it.is_call());
        let mut calls = vec![(
            start.name(),
            receiver.into_iter().chain(start.arguments()).collect(),
        )];
        calls.extend(links.iter().map(|it| (it.name(), it.arguments().collect())));
        Self::Calls(calls)
    }

    pub fn of_truth(claim: Node<'a>, holds: bool) -> Self {
        let claim = claim.unwrapped();
        let operator = claim.field("operator").map_or("", Node::kind);
        let sides = claim.field("left").zip(claim.field("right"));
        let is_literal = |side: Node| literal(side.bare()).is_some();
        match (operator, claim.field("operand"), sides) {
            ("!", Some(inner), _) => Self::of_truth(inner, !holds),
            ("==" | "!=", _, Some((left, right)))
                if holds == (operator == "==") && (is_literal(left) || is_literal(right)) =>
            {
                Self::of_pair(left, right, "", None)
            }
            _ => Self::equal(Expected::Word(if holds { "true" } else { "false" }), claim),
        }
    }

    /// At the end of a `try` block, it says that the statement before it throws. As all that an
    /// `if` does, it denies the condition.
    pub fn of_failure(failure: Node<'a>) -> Self {
        let expecting = || {
            let block = failure.ancestors().find(|it| it.kind() == "block")?;
            let attempt = block.parent().filter(|it| it.kind().starts_with("try_"))?;
            let before = block.named_children().take_while(|it| !it.holds(failure));
            Some(Self::Throws {
                exception: caught_by(attempt).next()?,
                action: action_of(before.last()?),
            })
        };
        let denying = || {
            Some(Self::of_truth(
                guard_of(failure)?.field("condition")?,
                false,
            ))
        };
        denying().or_else(expecting).unwrap_or(Self::Failure)
    }

    /// People often put the expected value second.
    fn of_pair(
        one: Node<'a>,
        other: Node<'a>,
        manner: &'a str,
        tolerance: Option<Node<'a>>,
    ) -> Self {
        let is_swapped = literal(other.bare()).is_some() && literal(one.bare()).is_none();
        let (expected, actual) = if is_swapped {
            (other, one)
        } else {
            (one, other)
        };
        Self::Equal {
            expected: Expected::Written(expected),
            actual,
            manner,
            tolerance,
        }
    }

    fn equal(expected: Expected<'a>, actual: Node<'a>) -> Self {
        Self::Equal {
            expected,
            actual,
            manner: "",
            tolerance: None,
        }
    }

    /// The text that it compares with, as a literal.
    pub fn expected_text(&self, speller: &mut Speller<'a, '_>) -> Option<String> {
        let Self::Equal { expected, .. } = self else {
            return None;
        };
        Some(expected.spell(speller)).filter(|it| it.starts_with('"') && it != "\"\"")
    }

    /// Whether all that it checks is among its operands.
    pub fn is_on_values(&self) -> bool {
        matches!(self, Self::Equal { .. } | Self::NotNull(_))
    }

    pub fn spell(&self, speller: &mut Speller<'a, '_>) -> String {
        match self {
            Self::Equal { expected, .. } => {
                format!(
                    "{} is {}",
                    self.spell_actual(speller),
                    expected.spell(speller)
                )
            }
            Self::NotNull(actual) => format!("{} is not null", speller.spell(*actual)),
            Self::Throws { exception, action } => {
                format!("{} throws {exception}", speller.spell(*action))
            }
            Self::Calls(calls) => {
                let spell = |(name, operands): &(&str, Vec<Node<'a>>)| {
                    let mut operands = operands.clone();
                    if name.ends_with("Same") {
                        operands.sort_by_key(|operand| speller.apart().spell(*operand));
                    }
                    format!("{name}({})", speller.spell_all(operands))
                };
                calls.iter().map(spell).collect()
            }
            Self::Failure => "fails".to_owned(),
        }
    }

    /// `None` unless it is an exact check, with an expected value that the same method does not compute.
    pub fn spell_question(&self, speller: &mut Speller<'a, '_>) -> Option<String> {
        let Self::Equal {
            expected, actual, ..
        } = self
        else {
            return None;
        };
        let expected = expected.spell(&mut speller.apart());
        let is_circular = match speller.origin(*actual).name() {
            "" => expected.contains(&speller.apart().spell(*actual)),
            method => expected.contains(&format!("{method}(")),
        };
        (!is_circular).then(|| self.spell_actual(speller))
    }

    fn spell_actual(&self, speller: &mut Speller<'a, '_>) -> String {
        let Self::Equal {
            actual,
            manner,
            tolerance,
            ..
        } = self
        else {
            return String::new();
        };
        let tolerance = speller.apart().spell_all(*tolerance);
        format!("{} {manner} {tolerance}", speller.spell(*actual))
    }
}

impl<'a> Expected<'a> {
    fn spell(self, speller: &mut Speller<'a, '_>) -> String {
        match self {
            Self::Written(node) => speller.spell(node),
            Self::Word(word) => word.to_owned(),
        }
    }
}

/// What around an oracle can keep it from running or from failing its test.
pub fn context<'a>(oracle: Node<'a>, speller: &mut Speller<'a, '_>) -> String {
    let mut context = String::new();
    let is_a_failure = oracle.name() == "fail" || oracle.kind() == "throw_statement";
    let start = guard_of(oracle).filter(|_| is_a_failure).unwrap_or(oracle);
    let mut inner = start;
    for outer in start.ancestors() {
        let swallows = |caught: &str| caught.ends_with("Error") || caught == "Throwable";
        if outer.kind() == "if_statement" && inner.role() != "condition" {
            let condition = speller.spell_all(outer.field("condition"));
            context += &format!(" as the {} of {condition}", inner.role());
        } else if outer.kind().starts_with("try_") && inner.role() == "body" {
            let is_swallowed = start.name() != "fail" && caught_by(outer).any(swallows);
            context += if is_swallowed { " swallowed" } else { "" };
        } else if Method::from_node(outer).is_some() {
            let is_other_code = |it: Node| matches!(it.kind(), "lambda_expression" | "class_body");
            let mut before = outer.descendants_outside(is_other_code);
            let first_return = before.find(|it| it.kind() == "return_statement");
            let may_be_passed_by =
                first_return.is_some_and(|it| it.range().end <= oracle.range().start);
            context += if may_be_passed_by {
                " after a return"
            } else {
                ""
            };
            break;
        }
        inner = outer;
    }
    context
}

/// The `if` that does nothing but this.
fn guard_of(action: Node<'_>) -> Option<Node<'_>> {
    let is_only_a_wrapper = |it: &Node| {
        matches!(it.kind(), "block" | "expression_statement") && it.named_children().count() == 1
    };
    let branch = action.ancestors().take_while(is_only_a_wrapper).last();
    let branch = branch.unwrap_or(action);
    branch.parent().filter(|_| branch.role() == "consequence")
}

fn caught_by<'a>(attempt: Node<'a>) -> impl Iterator<Item = &'a str> {
    let clauses = attempt.children().filter(|it| it.kind() == "catch_clause");
    let parameters = clauses.flat_map(Node::children).flat_map(Node::children);
    let types = parameters.filter(|it| it.kind() == "catch_type");
    types.flat_map(Node::named_children).map(last_word)
}

/// The expression that a block ends with, or that a statement evaluates.
fn action_of(code: Node<'_>) -> Node<'_> {
    let inner = match code.kind() {
        "block" | "expression_statement" | "local_variable_declaration" => {
            code.named_children().last()
        }
        "variable_declarator" => code.field("value"),
        "assignment_expression" if is_to_a_variable(code) => code.field("right"),
        _ => None,
    };
    inner.map_or(code, action_of)
}

/// Such an assignment cannot itself throw, as `a[i] = x` and `n /= x` can.
fn is_to_a_variable(assignment: Node) -> bool {
    let kind_of = |role| assignment.field(role).map(Node::kind);
    kind_of("left") == Some("identifier") && kind_of("operator") == Some("=")
}
