//! Why each test exists, from a run of it: the conditions of the branches that it takes in the class
//! under test, and the bounds that it stands exactly on.
//!
//! Invariant: a fact needs a covered line or a killed mutant as its witness, in a method that only
//! the call under test can reach. What a test does not cover proves nothing.

use std::{
    collections::{BTreeSet, HashMap},
    ops::RangeInclusive,
};

use anyhow::Result;
use indexmap::IndexMap;

use super::{
    conditions::{self, Fact},
    focus,
    situation::Circumstance,
};
use crate::{
    analysis::{metrics::names::Truth, mutation::Matrix, suite::Examined},
    base::iter::only,
    java::{Locals, Method, Node, Source, simple_type},
    methods::humanize::{Context, Plan, draft::Draft},
};

/// The link word of these facts in a name.
pub const WHEN: &str = "when";
/// The rank of the condition that guards a `throw`, in a test that expects that exception.
const CAUSE: u8 = 0;
/// Of a condition on a parameter or a field of the method under test.
pub const DIRECT: u8 = 3;
/// Of one on a local variable, or in a helper, which a reader of the test does not see.
const INNER: u8 = 7;

/// What held when a test covered any of some lines.
struct Branch<'a> {
    fact: Fact<'a>,
    lines: RangeInclusive<u64>,
    /// The class of the exception that those lines throw.
    throws: Option<&'a str>,
    /// The lines only follow an `if` that leaves, so most tests get there.
    is_past_a_guard: bool,
}

/// The methods of the class under test, by name and number of parameters.
struct Subject<'a>(HashMap<(&'a str, usize), Vec<Method<'a>>>);

pub fn add(
    plans: &mut [Plan],
    tests: &[usize],
    class: &Source,
    original: &Examined,
    context: &Context,
) -> Result<()> {
    let matrix = original.matrix()?;
    if !is_source_of(class, matrix) {
        return Ok(());
    }
    let subject = Subject::of(class);
    let lines: HashMap<_, _> = original.lines_by_test()?.into_iter().collect();
    let blank = Plan::default();
    for &index in tests {
        let test = context.suite.tests[index];
        let id = original.check.full_name(test.name());
        let Some(covered) = lines.get(&id) else {
            continue;
        };
        let killed = matrix.kills(&id).map(|mutant| &matrix.rows[mutant].mutant);
        let bounds = killed.filter(|mutant| mutant.mutator.contains("ConditionalsBoundary"));
        let bounds = bounds.map(|mutant| mutant.line).collect();
        let draft = Draft::new(index, test, &blank, context);
        let mut reasons = subject.reasons(&draft, covered, &bounds, context);
        // A reader must not find the name contradicted by the test, as by a null that only the
        // class holds.
        let truth = Truth::of(test, context.suite, context.scope, context.class);
        reasons.retain(|reason| truth.denies(&format!("{WHEN}{}", reason.text)).is_none());
        plans[index].reasons = reasons;
    }
    Ok(())
}

/// Whether the class files were made from this text: each mutant lies in a method of its name.
fn is_source_of(class: &Source, matrix: &Matrix) -> bool {
    let methods: Vec<_> = class.methods().collect();
    let mut mutants = matrix.rows.iter().map(|row| &row.mutant);
    mutants.all(|mutant| {
        let mut namesakes = methods
            .iter()
            .filter(|it| it.name() == mutant.method)
            .peekable();
        namesakes.peek().is_none() || namesakes.any(|it| lines_of(it.node).contains(&mutant.line))
    })
}

impl<'s> Subject<'s> {
    fn of(class: &'s Source) -> Self {
        let mut methods = HashMap::<_, Vec<_>>::new();
        for method in class.methods() {
            let key = (method.name(), method.parameter_count());
            methods.entry(key).or_default().push(method);
        }
        Self(methods)
    }

    fn reasons<'a>(
        &self,
        draft: &Draft<'a>,
        covered: &BTreeSet<u64>,
        bounds: &BTreeSet<u64>,
        context: &Context<'a>,
    ) -> Vec<Circumstance> {
        let Some(focus) = draft
            .focus
            .filter(|&it| focus::is_own(it, &draft.locals, context))
        else {
            return Vec::new();
        };
        let nodes = draft.nodes().into_iter();
        let by_others = self.reached_from(nodes.filter(|&node| node.is_call() && node != focus));
        let expected = draft
            .steps
            .iter()
            .find_map(|step| step.expectation.as_ref());
        let expected = expected.map(|it| simple_type(it.exception.text()));
        let mut reasons = Vec::new();
        for (position, (method, depth)) in self.reached_from([focus]) {
            if by_others.contains_key(&position) {
                continue;
            }
            let locals = Locals::of(method);
            let rank_of = |fact: &Fact| {
                let mut variables = fact.subject.descendants().filter(|it| it.is_variable());
                let is_inner = variables.any(|it| locals.named(it.text()).is_some());
                // Most tests pass something, so that says little of this one.
                let is_usual = fact.text.ends_with("IsNotNull");
                if depth == 0 && !is_inner && !is_usual {
                    DIRECT
                } else {
                    INNER
                }
            };
            for branch in branches(method) {
                if covered.range(branch.lines).next().is_some() {
                    let is_the_cause = expected.is_some() && branch.throws == expected;
                    let rank = if is_the_cause {
                        CAUSE
                    } else if branch.is_past_a_guard {
                        INNER
                    } else {
                        rank_of(&branch.fact)
                    };
                    reasons.push(Circumstance::new(WHEN, branch.fact.text, rank));
                }
            }
            for fact in boundaries(method, bounds) {
                let rank = rank_of(&fact);
                reasons.push(Circumstance::new(WHEN, fact.text, rank));
            }
        }
        reasons.sort_by_key(|reason| reason.rank);
        reasons
    }

    /// By its place in the source, each method that these calls may lead to, and through how many
    /// others.
    fn reached_from<'c>(
        &self,
        calls: impl IntoIterator<Item = Node<'c>>,
    ) -> IndexMap<usize, (Method<'s>, usize)> {
        let mut reached = IndexMap::new();
        let first = calls.into_iter().flat_map(|call| self.callees(call));
        reached.extend(first.map(|method| (method.node.index(), (method, 0))));
        let mut next = 0;
        while let Some((_, &(method, depth))) = reached.get_index(next) {
            for callee in method
                .node
                .descendants()
                .flat_map(|node| self.callees(node))
            {
                reached
                    .entry(callee.node.index())
                    .or_insert((callee, depth + 1));
            }
            next += 1;
        }
        reached
    }

    fn callees(&self, call: Node) -> Vec<Method<'s>> {
        let name = match call.kind() {
            "method_invocation" => call.name(),
            "object_creation_expression" => {
                call.field("type").map_or("", |it| simple_type(it.text()))
            }
            "explicit_constructor_invocation" => {
                let mut owners = call.ancestors().filter(|node| node.is_type_declaration());
                owners.next().map_or("", Node::name)
            }
            _ => return Vec::new(),
        };
        let methods: &HashMap<(&str, usize), _> = &self.0;
        let found = methods.get(&(name, call.arguments().count()));
        found.cloned().unwrap_or_default()
    }
}

fn branches(method: Method<'_>) -> Vec<Branch<'_>> {
    let mut found = Vec::new();
    for node in method.node.descendants() {
        match node.kind() {
            "if_statement" => found.extend(of_an_if(node).unwrap_or_default()),
            "switch_block_statement_group" => found.extend(of_a_case(node)),
            _ => {}
        }
    }
    found
}

fn of_an_if(statement: Node<'_>) -> Option<Vec<Branch<'_>>> {
    let condition = statement.field("condition")?;
    let consequence = statement.field("consequence")?;
    let otherwise = match statement.field("alternative") {
        Some(alternative) => Some(alternative),
        None if leaves(consequence) => statement_after(statement),
        None => None,
    };
    let then = statements_in(consequence);
    let end_of_then = then.last().unwrap_or(&condition).last_line();
    let mut found = Vec::new();
    for (holds, statements, earlier_line) in [
        (true, then, condition.last_line()),
        (
            false,
            otherwise.map(statements_in).unwrap_or_default(),
            end_of_then,
        ),
    ] {
        let facts = conditions::facts(condition, holds).into_iter();
        found.extend(facts.filter_map(|fact| Branch::of(fact, &statements, earlier_line)));
    }
    for branch in &mut found {
        branch.is_past_a_guard = *branch.lines.start() > statement.last_line() as u64;
    }
    Some(found)
}

/// Only a case with one label, into which no other falls.
fn of_a_case(group: Node<'_>) -> Option<Branch<'_>> {
    let (labels, statements): (Vec<_>, Vec<_>) = group
        .named_children()
        .partition(|it| it.kind() == "switch_label");
    let [label] = labels[..] else { return None };
    let block = group.parent()?;
    let earlier = block.named_children().take_while(|it| *it != group).last();
    if earlier.is_some_and(|earlier| !earlier.named_children().last().is_some_and(leaves)) {
        return None;
    }
    let value = only(label.named_children())?;
    let fact = conditions::case(block.parent()?.field("condition")?, value)?;
    let earlier_line = earlier.map_or(block.line(), Node::last_line);
    Branch::of(fact, &statements, earlier_line)
}

impl<'a> Branch<'a> {
    /// `None` if the statements share a line with the code before them, which ends at `earlier_line`.
    fn of(fact: Fact<'a>, statements: &[Node<'a>], earlier_line: usize) -> Option<Self> {
        let first = statements.first().filter(|it| it.line() > earlier_line)?;
        let last = statements.last()?;
        let thrown = last.named_children().next().and_then(|it| it.field("type"));
        Some(Self {
            fact,
            is_past_a_guard: false,
            // A later line may be shared with code that follows the branch.
            lines: *lines_of(*first).start()..=*lines_of(*last).start(),
            throws: match last.kind() {
                "throw_statement" => thrown.map(|class| simple_type(class.text())),
                _ => None,
            },
        })
    }
}

/// Only a test whose two operands are equal kills the mutant that turns `<` into `<=`.
fn boundaries<'a>(method: Method<'a>, lines: &BTreeSet<u64>) -> Vec<Fact<'a>> {
    let is_an_order = |node: &Node| {
        let operator = node.field("operator").map_or("", Node::text);
        ["<", "<=", ">", ">="].contains(&operator)
    };
    let comparisons: Vec<_> = method.node.descendants().filter(is_an_order).collect();
    // javac may count a comparison to the first line of its statement.
    let statement_of = |node: Node<'a>| {
        let mut outer = node.ancestors();
        outer.find(|it| it.kind().ends_with("_statement") || it.kind().ends_with("_declaration"))
    };
    let alone_at = |&line: &u64| {
        let is_there = |it: &&Node<'a>| {
            let first = statement_of(**it).map_or(it.line(), Node::line);
            (first..=it.last_line()).contains(&(line as usize))
        };
        let found = *only(comparisons.iter().filter(is_there))?;
        // Every loop ends at its bound.
        let is_in_a_loop = statement_of(found).is_some_and(|it| {
            matches!(
                it.kind(),
                "for_statement" | "while_statement" | "do_statement"
            )
        });
        if is_in_a_loop {
            None
        } else {
            conditions::boundary(found)
        }
    };
    lines.iter().filter_map(alone_at).collect()
}

fn statements_in(statement: Node<'_>) -> Vec<Node<'_>> {
    match statement.kind() {
        "block" => statement.named_children().collect(),
        _ => vec![statement],
    }
}

fn statement_after(statement: Node<'_>) -> Option<Node<'_>> {
    let siblings = statement.parent().filter(|it| it.kind() == "block")?;
    siblings
        .named_children()
        .find(|it| it.index() > statement.index())
}

/// Whether the code after this statement is never reached from it.
fn leaves(statement: Node) -> bool {
    statements_in(statement).last().is_some_and(|last| {
        matches!(
            last.kind(),
            "return_statement" | "throw_statement" | "break_statement" | "continue_statement"
        )
    })
}

fn lines_of(node: Node) -> RangeInclusive<u64> {
    node.line() as u64..=node.last_line() as u64
}
