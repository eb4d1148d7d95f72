//! The oracles of a test file: each assertion, each link of a fluent one, and each condition on which a
//! test may give up. Two oracles with the same claim check the same, however they are worded.
//!
//! They are found by their names, so a caller that has run the test keeps only those that it executed.

mod claim;
mod spelling;

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::{
    claim::Form,
    spelling::{Detail, Speller},
};
use super::{
    Call, Locals, Method, Node, Source, Suite,
    assertion::{chained_calls, is_description},
};

const LONGEST_TEXT: usize = 160;
/// Each is followed by the calls that say what is expected.
const FLUENT: [&str; 5] = ["assertThat", "verify", "then", "expect", "assumeThat"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Oracle {
    /// As it is written, on one line.
    pub text: String,
    pub kind: Kind,
    /// What it claims, in the same words for all the ways to write that.
    pub claim: String,
    /// The same, whatever arguments its variables were made with.
    pub loose_claim: String,
    /// For a check that something has exactly one value: its claim without that value.
    pub question: Option<String>,
    /// For a check that something equals a text: the literal.
    pub expected_text: Option<String>,
    /// The literals from which the checked thing is computed.
    pub inputs: Vec<String>,
    /// It follows an equal one, with nothing but assertions and declarations between them. Or it only
    /// says of a text that it is not null, and another says what it is.
    pub is_repeat: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Check,
    NotNull,
    /// Of constants, which the compiler copies into the test, so that no run shows it.
    Constant,
    /// It tells a rule which exception to expect.
    Expectation,
    /// An assumption, or a look at the environment. It can only make a test check less.
    Condition,
}

/// An oracle with its places in the compiled test, as `Tap.java` names them.
pub struct Placed<'a> {
    pub oracle: Oracle,
    pub method: Method<'a>,
    /// The call from which its failure comes.
    pub failing_site: String,
    /// The call that shows that it ran. `None` for one that runs only to fail.
    pub running_site: Option<String>,
}

impl Oracle {
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.claim == other.claim || self.loose_claim == other.loose_claim
    }
}

impl Placed<'_> {
    pub fn lines_of_method(&self) -> RangeInclusive<usize> {
        self.method.node.line()..=self.method.node.last_line()
    }
}

/// The first part of each site in this file.
pub fn file_of(source: &Source) -> String {
    let class = Suite::of(source).main_class().map_or("", Node::name);
    match source.package() {
        "" => format!("{class}.java"),
        package => format!("{}/{class}.java", package.replace('.', "/")),
    }
}

pub fn find(source: &Source) -> Vec<Placed<'_>> {
    let file = file_of(source);
    let is_junit_5 = super::Framework::JupiterAssertions.is_used_by(source);
    let mut found = Vec::new();
    for method in source.outermost_methods() {
        let finder = Finder {
            locals: Locals::of(method),
            sites: sites_in(method, &file),
            file: &file,
            method,
            is_junit_5,
        };
        found.extend(finder.find());
    }
    found
}

struct Finder<'a, 'f> {
    method: Method<'a>,
    locals: Locals<'a>,
    /// By the index of each call.
    sites: FxHashMap<usize, String>,
    file: &'f str,
    is_junit_5: bool,
}

impl<'a> Finder<'a, '_> {
    fn find(&self) -> Vec<Placed<'a>> {
        let mut found = Vec::new();
        let mut claims_in_a_row = Vec::new();
        for node in self.method.node.descendants() {
            let forms = self.forms_at(node);
            if ends_a_row_of_checks(node) {
                claims_in_a_row.clear();
            }
            for (form, at) in forms {
                let Some(mut oracle) = self.oracle(&form, node, at) else {
                    continue;
                };
                oracle.is_repeat =
                    claims_in_a_row.contains(&oracle.claim) || self.is_implied(&form);
                claims_in_a_row.push(oracle.claim.clone());
                let constructs = || format!("{}:{}:<init>:0", self.file, node.line());
                let site = |node: Node| self.sites.get(&node.index()).cloned();
                found.push(Placed {
                    oracle,
                    method: self.method,
                    failing_site: site(at).unwrap_or_else(constructs),
                    running_site: site(node).filter(|_| node.name() != "fail"),
                });
            }
        }
        found
    }

    fn is_implied(&self, form: &Form<'a>) -> bool {
        let Form::NotNull(actual) = form else {
            return false;
        };
        let is_fixed = self
            .locals
            .named(actual.text())
            .is_some_and(|it| !it.varies);
        let compares_it = |call: Call| call.variable_compared_with_a_text() == Some(actual.text());
        let statements = self.method.statements();
        let mut calls = statements.filter_map(|it| Call::from_node(it.named_children().next()?));
        is_fixed && calls.any(compares_it)
    }

    /// Each with the node from which its failure comes.
    fn forms_at(&self, node: Node<'a>) -> Vec<(Form<'a>, Node<'a>)> {
        let throws_a_failure =
            node.kind() == "throw_statement" && node.text().contains("new Assert");
        let call = match Call::from_node(node) {
            Some(call) => call,
            None if throws_a_failure => return vec![(Form::of_failure(node), node)],
            None if node.kind() == "assert_statement" => {
                let condition = node.named_children().next();
                return Vec::from_iter(condition.map(|it| (Form::of_truth(it, true), node)));
            }
            None => return Vec::new(),
        };
        if !is_oracle(call) {
            return Vec::new();
        }
        let links: Vec<_> = chained_calls(call).collect();
        let is_fluent = FLUENT.iter().any(|start| call.name().starts_with(start));
        if links.is_empty() || !is_fluent {
            return vec![(Form::of_call(call, self.is_junit_5), node)];
        }
        let links: Vec<_> = links.into_iter().filter(|it| !is_description(it)).collect();
        (1..=links.len())
            .map(|end| (Form::of_chain(call, &links[..end]), links[end - 1].node))
            .collect()
    }

    /// `None` for one that compares literals, and so checks nothing.
    fn oracle(&self, form: &Form<'a>, start: Node<'a>, end: Node<'a>) -> Option<Oracle> {
        let mut speller = Speller::new(&self.locals, Detail::Exact);
        let claim = form.spell(&mut speller);
        let kind = match Call::from_node(start) {
            Some(call) if is_condition(call) => Kind::Condition,
            Some(call) if is_expectation(call) => Kind::Expectation,
            _ if speller.is_computed || !form.is_on_values() => match form {
                Form::NotNull(_) => Kind::NotNull,
                _ => Kind::Check,
            },
            _ if speller.names_a_constant => Kind::Constant,
            _ => return None,
        };
        let loose_claim = form.spell(&mut Speller::new(&self.locals, Detail::Loose));
        let mut speller = Speller::new(&self.locals, Detail::Exact);
        let question = form.spell_question(&mut speller);
        let around = |detail| claim::context(start, &mut Speller::new(&self.locals, detail));
        Some(Oracle {
            text: one_line(if end.is_call() { end } else { start }),
            kind,
            claim: claim + &around(Detail::Exact),
            loose_claim: loose_claim + &around(Detail::Loose),
            question: question.map(|question| question + &around(Detail::Exact)),
            expected_text: form.expected_text(&mut speller.apart()),
            inputs: speller.literals,
            is_repeat: false,
        })
    }
}

fn is_oracle(call: Call) -> bool {
    let name = call.name();
    let starts = [
        "assert",
        "verify",
        "check",
        "expect",
        "andExpect",
        "should",
        "fail",
    ];
    let is_stubbing = call.receiver().is_some_and(|it| it.name() == "when");
    // EvoSuite's check of the class in which an exception arose says nothing of behaviour.
    let is_on_the_stack_trace = ["verifyException", "assertThrownBy"].contains(&name);
    // EasyMock's `expect(mock.call())` is a stub.
    let is_stub = name == "expect" && call.is_on_this() || name == "then" && is_stubbing;
    let begins_with = |start: &&str| {
        let rest = name.strip_prefix(start);
        rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let is_named_so = starts.iter().any(begins_with) || ["then", "thenThrownBy"].contains(&name);
    is_named_so && !is_stub && !is_on_the_stack_trace || is_condition(call)
}

fn is_condition(call: Call) -> bool {
    let is_in_a_condition = || call.node.ancestors().any(|it| it.role() == "condition");
    match call.name() {
        "getenv" | "abort" => true,
        "getProperty" | "getBoolean" | "getInteger" => {
            ["System", "Boolean", "Integer"].contains(&call.receiver_text()) && is_in_a_condition()
        }
        name => name.starts_with("assum"),
    }
}

fn is_expectation(call: Call) -> bool {
    ["expect", "expectMessage", "expectCause"].contains(&call.name())
}

fn ends_a_row_of_checks(node: Node) -> bool {
    let is_an_assertion = || {
        let mut calls = node.descendants().filter_map(Call::from_node);
        calls.any(Call::is_assertion)
    };
    node.kind() == "block" || node.kind() == "expression_statement" && !is_an_assertion()
}

/// javac gives a call the line of its opening bracket. Calls of one name on one line are numbered in
/// the order in which they end, apart for each lambda.
fn sites_in(method: Method, file: &str) -> FxHashMap<usize, String> {
    let mut calls: Vec<_> = method
        .node
        .descendants()
        .filter_map(Call::from_node)
        .collect();
    calls.sort_by_key(|call| call.node.range().end);
    let mut counts = FxHashMap::<_, usize>::default();
    let mut site = |call: Call<'_>| {
        let line = call.node.field("arguments").unwrap_or(call.node).line();
        let is_code =
            |it: &Node| it.kind() == "lambda_expression" || Method::from_node(*it).is_some();
        let within = call.node.ancestors().find(is_code).map(Node::index);
        let count = counts
            .entry((within, line, call.name().to_owned()))
            .or_default();
        *count += 1;
        format!("{file}:{line}:{}:{}", call.name(), *count - 1)
    };
    let sites = calls
        .into_iter()
        .map(|call| (call.node.index(), site(call)));
    sites.collect()
}

/// Of a long chain, the end tells most.
fn one_line(node: Node) -> String {
    let receiver = node.field("object").filter(|it| it.is_call());
    let text = match receiver.filter(|_| node.text().len() > LONGEST_TEXT) {
        Some(receiver) => format!("…{}", &node.text()[receiver.text().len()..]),
        None => node.text().to_owned(),
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let text = words.join(" ").replace(" .", ".");
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oracles(body: &str) -> Vec<Oracle> {
        let text = format!("class T {{ static final int OWN = 3; @Test void t() {{ {body} }} }}");
        let source = Source::parse_valid(text).unwrap();
        find(&source).into_iter().map(|it| it.oracle).collect()
    }

    fn is_kept(old: &str, new: &str) -> bool {
        let (old, new) = (oracles(old), oracles(new));
        assert!(!old.is_empty());
        let is_there = |one: &Oracle| new.iter().any(|other| one.says_the_same_as(other));
        old.iter().all(is_there)
    }

    #[test]
    fn wording_does_not_change_a_claim() {
        for (old, new) in [
            (
                "assertEquals(3, a.f(1));",
                "int n = a.f(1); org.junit.Assert.assertEquals(\"why\", OWN, (n));",
            ),
            (
                "assertEquals(3, a.f());",
                "assertThat(a.f()).as(\"why\").isEqualTo(3L);",
            ),
            (
                "assertEquals(100, Till.LIMIT);",
                "assertTrue(p.Till.LIMIT == 100);",
            ),
            ("assertFalse(a.f());", "assert !a.f();"),
            ("assertEquals(3, a.f());", "if (a.f() != 3) { fail(); }"),
            (
                "A a0 = new A(7); A a1 = a0.f(); assertNotSame(a1, a0);",
                "A x = new A(1); A y = x.f(); assertNotSame(x, (Object) y);",
            ),
            (
                "try { a.f(null); fail(\"x\"); } catch (Oops e) {}",
                "assertThrows(Oops.class, () -> a.f((B) null));",
            ),
            (
                "A a = null; try { a = new A(null); fail(\"x\"); } catch (Oops e) {}",
                "assertThrows(Oops.class, () -> new A(null));",
            ),
        ] {
            assert!(is_kept(old, new), "{old}");
        }
    }

    #[test]
    fn a_check_that_can_no_longer_fail_has_another_claim() {
        let check = "assertEquals(100, Till.LIMIT);";
        for new in [
            "assertEquals(100, 100);",
            "int n = Till.LIMIT; assertEquals(n, Till.LIMIT);",
            &format!("try {{ {check} }} catch (Throwable e) {{}}"),
            &format!("if (false) {check}"),
            &format!("if (a.f()) return; {check}"),
        ] {
            assert!(!is_kept(check, new), "{new}");
        }
        let two = "A a = new A(); A b = new A();";
        assert!(!is_kept(
            &format!("{two} assertSame(a, b);"),
            &format!("{two} assertSame(a, a);")
        ));
        assert!(!is_kept(
            "assertThat(x).hasSize(2).contains(1);",
            "assertThat(x).hasSize(2);"
        ));
        assert!(!is_kept("verify(m).send(\"a\");", "verify(m).send(any());"));
        assert!(!is_kept(
            "assertEquals(1.5, a.f(), 0);",
            "assertEquals(1.5, a.f(), 1);"
        ));
    }

    #[test]
    fn a_text_that_is_compared_is_not_null() {
        let is_implied = |rest: &str| {
            oracles(&format!("String s = a.f(); assertNotNull(s); {rest}"))[0].is_repeat
        };
        assert!(is_implied("assertEquals(\"x\", s);"));
        assert!(!is_implied("assertEquals(\"x\", a.f());"));
        assert!(!is_implied("if (a.g()) { assertEquals(\"x\", s); }"));
        assert!(!is_implied("s = a.g(); assertEquals(\"x\", s);"));
    }

    #[test]
    fn only_an_exact_check_asks_a_question() {
        let question = |body| oracles(body).remove(0).question;
        let width = question("assertEquals(5, width(\"a\"));");
        assert!(width.is_some());
        assert_eq!(width, question("assertEquals(width(\"a\"), 6);"));
        assert_ne!(width, question("assertEquals(5, width(\"b\"));"));
        assert_eq!(None, question("assertEquals(width(\"b\"), width(\"a\"));"));
        assert_eq!(None, question("assertNotNull(width(\"a\"));"));
    }

    #[test]
    fn stubs_are_no_oracles_and_conditions_are_told_apart() {
        assert!(
            oracles("when(m.f()).thenReturn(1); expect(m.g()).andReturn(2); checkout();")
                .is_empty()
        );
        let kinds = oracles("assumeTrue(a.f()); if (System.getenv(\"CI\") != null) return;");
        assert!(kinds.len() == 2 && kinds.iter().all(|it| it.kind == Kind::Condition));
    }
}
