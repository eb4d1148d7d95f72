//! One statement of a generated test, and the exception that it is expected to throw.

use crate::{
    base::iter::only,
    java::{Call, Node},
};

/// A statement of the test's body.
#[derive(Clone)]
pub struct Step<'a> {
    pub node: Node<'a>,
    /// A person's, which stand above it.
    pub comments: Vec<&'a str>,
    pub expectation: Option<Expectation<'a>>,
    /// The comment that opens a section here.
    pub heading: Option<&'static str>,
}

/// A generator's `try { statement; fail(); } catch (Exception e) { verifyException(origin, e); }`.
#[derive(Clone)]
pub struct Expectation<'a> {
    pub statement: Node<'a>,
    /// `None` where the generator found the exception unstable.
    pub fail: Option<Node<'a>>,
    pub exception: Node<'a>,
    pub caught: Node<'a>,
    /// The call that checks which class threw.
    pub origin_check: Option<Node<'a>>,
    /// Written as `assertThrows`.
    pub is_lambda: bool,
}

impl<'a> Step<'a> {
    /// What it evaluates: a declaration's value, an assignment's right side, or the expression
    /// itself.
    pub fn expression(&self) -> Option<Node<'a>> {
        let statement = self
            .expectation
            .as_ref()
            .map_or(self.node, |expectation| expectation.statement);
        let inner = match statement.kind() {
            "local_variable_declaration" => statement.field("declarator")?.field("value")?,
            "expression_statement" => statement.named_children().next()?,
            _ => return None,
        };
        Some(match inner.field("right") {
            Some(assigned) if inner.kind() == "assignment_expression" => assigned,
            _ => inner,
        })
    }

    /// It evaluates one expression, and holds no other statement.
    pub fn is_simple(&self) -> bool {
        let declarators = self.node.children().filter(|it| it.role() == "declarator");
        self.expression().is_some() && declarators.count() <= 1
    }

    pub fn assertion(&self) -> Option<Call<'a>> {
        self.expression()
            .and_then(Call::from_node)
            .filter(|call| call.is_assertion() && self.expectation.is_none())
    }

    /// The name of the one variable that it declares.
    pub fn declared(&self) -> Option<&'a str> {
        let declarators = self
            .node
            .children()
            .filter(|child| child.role() == "declarator");
        only(declarators).map(Node::name)
    }
}

impl<'a> Expectation<'a> {
    pub fn of(node: Node<'a>) -> Option<Self> {
        let [body, clause] = node.named_children().collect::<Vec<_>>()[..] else {
            return None;
        };
        if node.kind() != "try_statement" || clause.kind() != "catch_clause" {
            return None;
        }
        let parameter = clause.named_children().next()?;
        let call_in = |statement: Node<'a>, names: &[&str]| {
            statement
                .named_children()
                .next()
                .filter(|call| call.kind() == "method_invocation" && names.contains(&call.name()))
        };
        let (statement, fail) = match body.named_children().collect::<Vec<_>>()[..] {
            [statement] => (statement, None),
            [statement, last] => (statement, Some(call_in(last, &["fail"])?)),
            _ => return None,
        };
        let origin_check = match clause.field("body")?.named_children().collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some(
                call_in(only, &["verifyException", "assertThrownBy"])
                    .filter(|call| call.arguments().count() == 2)?,
            ),
            _ => return None,
        };
        let exception = parameter
            .named_children()
            .find(|part| part.kind() == "catch_type" && !part.text().contains('|'))?;
        matches!(
            statement.kind(),
            "expression_statement" | "local_variable_declaration"
        )
        .then_some(())?;
        Some(Self {
            statement,
            fail,
            exception,
            caught: parameter.field("name")?,
            origin_check,
            is_lambda: false,
        })
    }
}
