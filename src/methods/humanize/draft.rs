//! A generated test while the rules work on it: a list of steps, and edits that replace nodes.

use rustc_hash::FxHashMap;

use super::{Context, Plan, facts, generated};
use crate::{
    base::iter::only,
    java::{Call, Locals, Method, Node},
};

pub struct Draft<'a> {
    /// Its place among the suite's tests.
    pub index: usize,
    pub method: Method<'a>,
    pub plan: &'a Plan,
    pub locals: Locals<'a>,
    pub name: String,
    /// What follows `throws`, if anything.
    pub throws: Option<String>,
    pub steps: Vec<Step<'a>>,
    /// Comments after the last step.
    pub last_comments: Vec<&'a str>,
    /// The call that the test is about.
    pub focus: Option<Node<'a>>,
    /// By a node's index.
    edits: FxHashMap<usize, Vec<Piece<'a>>>,
    pub renames: FxHashMap<&'a str, String>,
    /// A line to close the body with.
    pub closing: Option<&'static str>,
}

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

#[derive(Clone)]
pub enum Piece<'a> {
    Text(String),
    /// Another node with its edits, or the edited node itself as it was.
    Node(Node<'a>),
}

impl<'a> Draft<'a> {
    pub fn new(index: usize, method: Method<'a>, plan: &'a Plan, context: &Context<'a>) -> Self {
        let mut steps = Vec::<Step>::new();
        let mut comments = Vec::new();
        for node in method
            .body()
            .into_iter()
            .flat_map(Node::children)
            .filter(|node| node.is_named())
        {
            if !node.is_comment() {
                let expectation = Expectation::of(node);
                let inner = node
                    .descendants()
                    .filter(|part| expectation.is_some() && part.is_comment());
                comments.extend(
                    inner
                        .filter(|&comment| !generated::is_generators_comment(comment))
                        .map(Node::text),
                );
                steps.push(Step {
                    node,
                    comments: std::mem::take(&mut comments),
                    expectation,
                    heading: None,
                });
            } else if !generated::is_generators_comment(node) {
                let same_line = steps
                    .last_mut()
                    .filter(|step| step.node.last_line() == node.line());
                same_line
                    .map_or(&mut comments, |step| &mut step.comments)
                    .push(node.text());
            }
        }
        let locals = Locals::of(method);
        let clause = method
            .node
            .children()
            .find(|child| child.kind() == "throws");
        Self {
            focus: facts::focus(&steps, &locals, context),
            name: method.name().to_owned(),
            throws: clause
                .map(|clause| clause.text().trim_start_matches("throws").trim().to_owned()),
            last_comments: comments,
            edits: FxHashMap::default(),
            renames: FxHashMap::default(),
            closing: None,
            index,
            method,
            plan,
            locals,
            steps,
        }
    }

    pub fn replace(&mut self, node: Node, pieces: impl IntoIterator<Item = Piece<'a>>) {
        self.edits
            .insert(node.index(), pieces.into_iter().collect());
    }

    pub fn edit_of(&self, node: Node) -> Option<&[Piece<'a>]> {
        self.edits.get(&node.index()).map(Vec::as_slice)
    }

    /// The nodes of its steps as they were written, with those that edits have since replaced.
    pub fn nodes(&self) -> Vec<Node<'a>> {
        self.steps
            .iter()
            .flat_map(|step| step.node.descendants())
            .collect()
    }

    /// The index of the step that holds a node.
    pub fn step_of(&self, node: Node) -> Option<usize> {
        // Steps stay in the order of the source.
        let after = self
            .steps
            .partition_point(|step| step.node.index() <= node.index());
        let last = after.checked_sub(1)?;
        self.steps[last].node.holds(node).then_some(last)
    }

    /// The uses of a variable in the steps that are left.
    pub fn uses(&self, variable: &str) -> impl Iterator<Item = Node<'a>> {
        let all = self
            .locals
            .named(variable)
            .into_iter()
            .flat_map(|local| &local.uses);
        all.copied().filter(|&used| self.step_of(used).is_some())
    }

    pub fn is_commented(&self) -> bool {
        !self.last_comments.is_empty() || self.steps.iter().any(|step| !step.comments.is_empty())
    }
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
    fn of(node: Node<'a>) -> Option<Self> {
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

impl<T: Into<String>> From<T> for Piece<'_> {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}
