//! A generated test while the rules work on it: a list of steps, and edits that replace nodes.

use rustc_hash::FxHashMap;

pub use super::step::{Expectation, Step};
use super::{Context, Plan, generated, naming::focus};
use crate::java::{Locals, Method, Node};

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

#[derive(Clone)]
pub enum Piece<'a> {
    Text(String),
    /// Another node with its edits, or the edited node itself as it was.
    Node(Node<'a>),
}

impl<'a> Draft<'a> {
    /// EvoSuite saw a call throw, and wrote no `catch` for it. Its runner lets such a test pass, as it
    /// does one that runs too long.
    pub fn may_be_cut_short(&self) -> bool {
        let is_marked = self.method.node.text().contains(generated::UNDECLARED);
        is_marked && self.steps.iter().all(|step| step.expectation.is_none())
    }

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
            focus: focus::focus(&steps, &locals, context),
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

impl<T: Into<String>> From<T> for Piece<'_> {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}
