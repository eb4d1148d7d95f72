//! A suite as the smell rules see it: its tests, set-up methods and helpers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, Production, Rules};
use crate::java::{Call, Framework, Method, Node, Suite, Variable, assertion::Assertion};

pub const DISABLING: &[&str] = &["Ignore", "Disabled"];

pub struct View<'a> {
    pub suite: &'a Suite<'a>,
    pub production: Option<&'a Production>,
    /// Whether to behave as tsDetect 2.2 does.
    pub as_tsdetect: bool,
    /// The tests that run.
    pub tests: Vec<Body<'a>>,
    pub set_ups: Vec<Body<'a>>,
    /// The file's other methods, by name.
    helpers: FxHashMap<&'a str, Vec<Body<'a>>>,
    /// The fields, by name.
    pub fields: FxHashMap<&'a str, Variable<'a>>,
}

/// A method with its parts listed, so that 21 rules do not each walk it.
pub struct Body<'a> {
    pub method: Method<'a>,
    /// The nodes that are no leaves.
    nodes: Vec<Node<'a>>,
    pub identifiers: Vec<Node<'a>>,
    pub calls: Vec<Call<'a>>,
    pub assertions: Vec<Assertion<'a>>,
    pub variables: Vec<Variable<'a>>,
}

impl<'a> View<'a> {
    pub fn new(suite: &'a Suite<'a>, production: Option<&'a Production>, rules: Rules) -> Self {
        let as_tsdetect = rules == Rules::Tsdetect;
        let is_junit_5 = Framework::JupiterAssertions.is_used_by(suite.source);
        let real_tests: FxHashSet<_> = suite.tests.iter().map(|test| test.node.index()).collect();
        let mut view = Self {
            suite,
            production,
            as_tsdetect,
            tests: Vec::new(),
            set_ups: Vec::new(),
            helpers: FxHashMap::default(),
            fields: FxHashMap::default(),
        };
        for method in suite
            .source
            .outermost_methods()
            .filter(|method| method.node.kind() == "method_declaration")
        {
            let has = |names| method.node.annotation(names).is_some();
            let (is_test, is_set_up, is_visible) = match rules {
                Rules::Intended => (
                    real_tests.contains(&method.node.index()),
                    has(&["Before", "BeforeEach"]),
                    !has(DISABLING),
                ),
                Rules::Tsdetect => (
                    has(&["Test"]) || is_named_like_a_test(method),
                    has(&["Before"]),
                    method.node.has_modifier("public") && !has(&["Ignore"]),
                ),
            };
            let body = Body::new(method, as_tsdetect, is_junit_5);
            match (is_test, is_set_up || method.name() == "setUp") {
                (true, _) if is_visible => view.tests.push(body),
                (false, true) if is_visible => view.set_ups.push(body),
                _ => view.helpers.entry(method.name()).or_default().push(body),
            }
        }
        let outside_methods = suite
            .source
            .root()
            .descendants_outside(|node| Method::from_node(node).is_some());
        view.fields.extend(
            outside_methods
                .filter_map(Variable::from_node)
                .map(|field| (field.name(), field)),
        );
        view
    }

    /// A finding for each test in which `evidence` finds any node.
    pub fn flag<'v, I: IntoIterator<Item = Node<'a>>>(
        &'v self,
        mut evidence: impl FnMut(&'v Body<'a>) -> I,
    ) -> Vec<Finding> {
        self.tests
            .iter()
            .filter_map(|test| Finding::of(test.method.name(), evidence(test)))
            .collect()
    }

    /// A finding for each test that is smelly as a whole.
    pub fn flag_whole(&self, mut is_smelly: impl FnMut(&Body<'a>) -> bool) -> Vec<Finding> {
        self.flag(|test| {
            if is_smelly(test) {
                test.method.node.field("name")
            } else {
                None
            }
        })
    }

    /// A finding for each test that makes such a call.
    pub fn flag_calls(&self, is_smelly: impl Fn(Call<'a>) -> bool) -> Vec<Finding> {
        self.flag(|test| {
            test.calls
                .iter()
                .filter(|call| is_smelly(**call))
                .map(|call| call.node)
        })
    }

    /// The method and every helper of this file that it reaches.
    pub fn with_helpers<'v>(&'v self, body: &'v Body<'a>) -> Vec<&'v Body<'a>> {
        let mut reached = vec![body];
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&body) = reached.get(next) {
            let names = body
                .calls
                .iter()
                .filter(|call| call.is_on_this())
                .map(|call| call.name());
            for name in names {
                if let Some(helpers) = self.helpers.get(name)
                    && seen.insert(name)
                {
                    reached.extend(helpers);
                }
            }
            next += 1;
        }
        reached
    }

    pub fn is_helper(&self, name: &str) -> bool {
        self.helpers.contains_key(name)
    }

    pub fn classes(&self) -> impl Iterator<Item = Node<'a>> {
        self.suite
            .source
            .declarations()
            .filter(|node| matches!(node.kind(), "class_declaration" | "interface_declaration"))
    }
}

impl<'a> Body<'a> {
    fn new(method: Method<'a>, as_tsdetect: bool, is_junit_5: bool) -> Self {
        // tsDetect does not enter the methods of an anonymous class.
        let is_left_out =
            |node: Node| !node.is_named() || as_tsdetect && node.kind() == "method_declaration";
        let (mut identifiers, nodes): (Vec<_>, Vec<_>) = method
            .body()
            .into_iter()
            .flat_map(|body| body.descendants_outside(is_left_out))
            .partition(|node| node.is_leaf());
        identifiers.retain(|leaf| leaf.kind() == "identifier");
        let calls: Vec<_> = nodes.iter().copied().filter_map(Call::from_node).collect();
        let read = |&call: &Call<'a>| {
            if as_tsdetect {
                Assertion::as_tsdetect(call)
            } else {
                Assertion::as_intended(call, is_junit_5)
            }
        };
        let assertions = calls.iter().filter_map(read).collect();
        let variables = nodes
            .iter()
            .copied()
            .filter_map(Variable::from_node)
            .collect();
        Self {
            method,
            nodes,
            identifiers,
            calls,
            assertions,
            variables,
        }
    }

    pub fn of_kinds(&self, kinds: &'static [&'static str]) -> impl Iterator<Item = Node<'a>> {
        self.nodes
            .iter()
            .copied()
            .filter(|node| kinds.contains(&node.kind()))
    }
}

impl Finding {
    pub(super) fn of<'a>(name: &str, evidence: impl IntoIterator<Item = Node<'a>>) -> Option<Self> {
        let mut lines: Vec<_> = evidence.into_iter().map(Node::line).collect();
        lines.sort_unstable();
        lines.dedup();
        (!lines.is_empty()).then(|| Self {
            name: name.to_owned(),
            lines,
        })
    }

    /// For a declaration that is smelly as a whole.
    pub(super) fn at_name(declaration: Node) -> Option<Self> {
        Self::of(declaration.name(), declaration.field("name"))
    }
}

pub fn is_named_like_a_test(method: Method) -> bool {
    method
        .name()
        .get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("test"))
}

/// Whether a variable holds a stand-in: Mockito's, EasyMock's, or one of EvoSuite's virtual files.
pub fn is_mocked(variable: Variable) -> bool {
    variable
        .value()
        .is_some_and(|value| match Call::from_node(value) {
            Some(call) => {
                matches!(call.name(), "mock" | "spy" | "createMock" | "niceMock")
                    || call.receiver_text().starts_with("Mock")
            }
            None => value
                .field("type")
                .is_some_and(|created| created.text().starts_with("Mock")),
        })
}
