//! What a model would assert at the end of an ordinary test. Nothing here is checked.

use anyhow::Result;

use super::{
    Predictor,
    focal::Focals,
    spelling::{Speller, Treatment},
    tokens::{self, Kind, PLACEHOLDER},
};
use crate::java::{Call, Method, Node, Source, Suite, Variable};

/// Some predictions are of no use, so more are asked for.
const SPARE: usize = 10;

/// For the tests of one suite.
pub struct Suggester<'a> {
    model: &'a dyn Predictor,
    focals: &'a Focals<'a>,
    suite: &'a Suite<'a>,
    speller: Speller<'a>,
    fields: Vec<Node<'a>>,
}

impl<'a> Suggester<'a> {
    pub fn new(model: &'a dyn Predictor, focals: &'a Focals, suite: &'a Suite) -> Self {
        let nodes = suite.source.root().descendants();
        Self {
            model,
            focals,
            suite,
            speller: Speller::new(suite.source, &focals.classes),
            fields: nodes
                .filter(|it| it.kind() == "field_declaration")
                .collect(),
        }
    }

    /// As Java without the semicolon, the likeliest first. Those that the test has already are left
    /// out.
    pub fn suggest(&self, test: Method, count: usize) -> Result<Vec<String>> {
        let Self {
            model,
            focals,
            suite,
            speller,
            fields,
        } = self;
        // The models have seen no test with a second assertion.
        let treat = |node: Node| {
            if assertion_in(node).is_some() {
                Treatment::Dropped
            } else {
                Treatment::Kept
            }
        };
        let mut input = speller.method(test, &treat);
        input.pop();
        input.extend([PLACEHOLDER, ";", "}"].map(String::from));
        input.extend(focals.likely_tokens(suite, test));

        let present = test
            .node
            .descendants()
            .filter_map(assertion_in)
            .map(|call| speller.to_java(&speller.expression(call.node)));
        let mut seen: Vec<_> = present.collect();
        let known = seen.len();
        for prediction in model.predict(&input.join(" "), count + SPARE)? {
            let java = speller.to_java(&prediction);
            if is_of_use(&prediction, fields, test)
                && as_source(&java).is_some()
                && !seen.contains(&java)
            {
                seen.push(java);
            }
        }
        Ok(seen.into_iter().skip(known).take(count).collect())
    }
}

/// An assertion alone in a class, if it is Java.
pub fn as_source(assertion: &str) -> Option<Source> {
    Source::parse_valid(format!("class A {{ {{ {assertion}; }} }}")).ok()
}

/// The assertion that a statement consists of.
pub fn assertion_in(statement: Node<'_>) -> Option<Call<'_>> {
    let expression = if statement.kind() == "expression_statement" {
        statement.named_children().next()
    } else {
        None
    };
    Call::from_node(expression?).filter(|call| call.is_assertion())
}

/// It speaks of some variable or call, of no variable out of reach, and compares nothing with
/// itself.
fn is_of_use(prediction: &str, fields: &[Node], test: Method) -> bool {
    let units = tokens::units(
        prediction
            .split_once(" ( ")
            .map_or("", |(_, arguments)| arguments),
    );
    let is_variable = |at: &usize| {
        tokens::kind(units[*at]) == Kind::Lower
            && units.get(at + 1) != Some(&"(")
            && (*at == 0 || units[at - 1] != ".")
    };
    let locals = test
        .statements()
        .filter(|it| it.kind() == "local_variable_declaration");
    let declared = fields
        .iter()
        .copied()
        .chain(locals)
        .flat_map(Node::named_children)
        .filter_map(Variable::from_node);
    let parameters = test
        .node
        .field("parameters")
        .into_iter()
        .flat_map(Node::named_children);
    let in_reach: Vec<_> = declared
        .map(Variable::name)
        .chain(parameters.map(Node::name))
        .collect();
    let half = units.len() / 2;
    let is_idle =
        half > 0 && units[half - 1] == "," && units[..half - 1] == units[half..units.len() - 1];
    units.iter().any(|unit| tokens::kind(unit).is_name())
        && (0..units.len())
            .filter(is_variable)
            .all(|at| in_reach.contains(&units[at]))
        && !is_idle
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggested(body: &str) -> Vec<String> {
        let class = "class Box { String name; void setName(String n) { name = n; } String getName() { return name; } }";
        let test = format!(
            "import static org.junit.Assert.*; class BoxTest {{ @Test void t() {{ {body} }} }}"
        );
        let sources = [class, &test].map(|text| Source::parse_valid(text).unwrap());
        let suite = Suite::of(&sources[1]);
        let model = crate::analysis::asserts::shipped().unwrap();
        Suggester::new(&*model, &Focals::of(&sources), &suite)
            .suggest(suite.tests[0], 10)
            .unwrap()
    }

    #[test]
    fn what_was_set_is_asked_for() {
        assert_eq!(
            suggested(r#"Box box = new Box(); box.setName("a");"#)[0],
            r#"assertEquals("a", box.getName())"#
        );
    }

    #[test]
    fn a_variable_out_of_reach_is_never_named() {
        let all =
            suggested("Box box = new Box(); try { box.open(); } catch (Exception caught) { }");
        assert!(
            !all.is_empty() && all.iter().all(|it| !it.contains("caught")),
            "{all:?}"
        );
    }
}
