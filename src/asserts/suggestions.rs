//! What a model would assert at the end of an ordinary test. Nothing here is checked.

use anyhow::Result;

use super::{
    Predictor,
    focal::Focals,
    spelling::{Speller, Treatment},
    tokens::{self, Kind, PLACEHOLDER},
};
use crate::java::{Call, Method, Node, Suite};

/// Some predictions are of no use, so more are asked for.
const SPARE: usize = 10;

/// As Java without the semicolon, the likeliest first. Those that the test has already are left out.
pub fn suggest(
    model: &dyn Predictor,
    focals: &Focals,
    suite: &Suite,
    test: Method,
    count: usize,
) -> Result<Vec<String>> {
    let speller = Speller::new(suite.source, &focals.classes);
    // The models have seen no test with a second assertion.
    let treat = |node: Node| if assertion_in(node).is_some() { Treatment::Dropped } else { Treatment::Kept };
    let mut input = speller.method(test, &treat);
    input.pop();
    input.extend([PLACEHOLDER, ";", "}"].map(String::from));
    input.extend(focals.tokens(suite, test, test.node.range().end));

    let present =
        test.node.descendants().filter_map(assertion_in).map(|call| speller.to_java(&speller.expression(call.node)));
    let mut seen: Vec<_> = present.collect();
    let known = seen.len();
    for prediction in model.predict(&input.join(" "), count + SPARE)? {
        let java = speller.to_java(&prediction);
        if is_of_use(&prediction, suite) && !seen.contains(&java) {
            seen.push(java);
        }
    }
    Ok(seen.into_iter().skip(known).take(count).collect())
}

/// The assertion that a statement consists of.
pub fn assertion_in(statement: Node<'_>) -> Option<Call<'_>> {
    let expression = statement.named_children().next().filter(|_| statement.kind() == "expression_statement");
    Call::from_node(expression?).filter(|call| call.is_assertion())
}

/// It speaks of some variable or call, of no variable that the file lacks, and compares nothing with itself.
fn is_of_use(prediction: &str, suite: &Suite) -> bool {
    let units = tokens::units(prediction.split_once(" ( ").map_or("", |(_, arguments)| arguments));
    let is_variable = |at: &usize| {
        tokens::kind(units[*at]) == Kind::Lower && units.get(at + 1) != Some(&"(") && (*at == 0 || units[at - 1] != ".")
    };
    let is_in_file =
        |at: usize| suite.source.root().tokens().any(|token| token.is_variable() && token.text() == units[at]);
    let half = units.len() / 2;
    let is_idle = half > 0 && units[half - 1] == "," && units[..half - 1] == units[half..units.len() - 1];
    units.iter().any(|unit| tokens::kind(unit).is_name())
        && (0..units.len()).filter(is_variable).all(is_in_file)
        && !is_idle
}
