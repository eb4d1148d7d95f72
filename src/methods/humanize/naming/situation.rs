//! The circumstances of the call under test, as the test's own code shows them.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{
    facts::{class_words, is_query, nouns, type_noun},
    focus::is_plumbing,
    values::{self, EXACT, describe},
};
use crate::{
    java::{Node, Value, simple_type, symbols::written_type, words},
    methods::humanize::{
        Context,
        draft::{Draft, Step},
    },
};

/// Circumstances up to this rank are worth naming. The others only tell tests apart.
pub const NOTABLE: u8 = 2;
/// Is added to the rank of what is said of an argument that does not matter. Such a fact is named only
/// where two tests would have one name.
pub const IDLE: u8 = 100;
/// How many objects back the receiver's making is followed.
const MAX_ANCESTORS: usize = 6;
/// Of a longer test, only the last calls before the one under test are described.
const MOST_EARLIER_CALLS: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Circumstance {
    /// Such as `with` or `after`.
    pub link: &'static str,
    /// In upper camel case.
    pub text: String,
    /// Lower is more telling.
    pub rank: u8,
    /// The text of a vaguer circumstance, which this one makes needless.
    pub refines: Option<String>,
}

#[derive(Default)]
pub struct Situation {
    pub circumstances: Vec<Circumstance>,
    known: FxHashSet<(&'static str, String)>,
}

impl Circumstance {
    pub fn new(link: &'static str, text: String, rank: u8) -> Self {
        Self {
            link,
            text,
            rank,
            refines: None,
        }
    }
}

impl Situation {
    pub fn of<'a>(draft: &Draft<'a>, context: &Context<'a>) -> Self {
        let mut situation = Self::default();
        let Some(focus) = draft.focus else {
            return situation;
        };
        situation.add_arguments(focus, "with", "", 0, draft, context);
        situation.add_receivers_past(focus, draft, context);
        for argument in focus.arguments().zip(nouns(focus, draft, context)) {
            situation.add_arguments_past(argument, draft, context);
        }
        situation.add_earlier_calls(focus, draft, context);
        let count = ["No", "One", "Two", "Three", "Four", "Five", "Six", "Seven"]
            .get(focus.arguments().count())
            .unwrap_or(&"Many");
        situation.add(
            "with",
            format!("{count}Argument{}", if *count == "One" { "" } else { "s" }),
            7,
        );
        situation
    }

    /// Whatever they are called on. They are the least telling facts.
    fn add_earlier_calls<'a>(&mut self, focus: Node<'a>, draft: &Draft<'a>, context: &Context<'a>) {
        let before = draft
            .steps
            .iter()
            .take_while(|step| !step.node.holds(focus));
        let acts = before.filter(|step| step.assertion().is_none());
        let mut calls: Vec<_> = acts.filter_map(Step::expression).map(Node::bare).collect();
        calls.retain(|&call| call.is_call() && !is_plumbing(call));
        let mut counts = IndexMap::<String, usize>::new();
        for &call in calls.iter().rev().take(MOST_EARLIER_CALLS) {
            let name = match call.field("type") {
                Some(class) => format!("New{}", class_words(simple_type(class.text()))),
                None => words::capitalised(call.name()),
            };
            self.add(
                "after",
                name.clone(),
                if call.name().is_empty() { 9 } else { 6 },
            );
            self.add_arguments(call, "after", &format!("{name}With"), 7, draft, context);
            *counts.entry(name).or_default() += 1;
        }
        for (name, count) in counts.into_iter().filter(|(_, count)| *count > 1) {
            let times = if count == 2 {
                "Twice".to_owned()
            } else {
                format!("{count}Times")
            };
            self.add_new(Circumstance {
                refines: Some(name.clone()),
                ..Circumstance::new("after", name + &times, 6)
            });
        }
    }

    fn add(&mut self, link: &'static str, text: String, rank: u8) {
        self.add_new(Circumstance::new(link, text, rank));
    }

    pub fn add_new(&mut self, new: Circumstance) {
        if self.known.insert((new.link, new.text.clone())) {
            self.circumstances.push(new);
        }
    }

    /// Each phrase refines the one before it, and the first refines what the `prefix` names.
    fn add_phrases(
        &mut self,
        link: &'static str,
        prefix: &str,
        distance: u8,
        phrases: Vec<(String, u8)>,
    ) {
        let mut refines = prefix.strip_suffix("With").map(String::from);
        for (text, rank) in phrases {
            let text = format!("{prefix}{text}");
            self.add_new(Circumstance {
                refines: refines.replace(text.clone()),
                ..Circumstance::new(link, text, rank.saturating_add(distance))
            });
        }
    }

    /// `distance` makes the arguments of other calls less telling than those of the call under
    /// test.
    fn add_arguments<'a>(
        &mut self,
        call: Node<'a>,
        link: &'static str,
        prefix: &str,
        distance: u8,
        draft: &Draft<'a>,
        context: &Context<'a>,
    ) {
        let nouns = nouns(call, draft, context);
        let arguments: Vec<_> = call.arguments().collect();
        let is_under_test = link == "with" && prefix.is_empty();
        for (index, (noun, &argument)) in nouns.iter().zip(&arguments).enumerate() {
            let is_idle = |index| is_under_test && draft.plan.idle_arguments.contains(&index);
            let distance = if is_idle(index) { IDLE } else { distance };
            let value = draft.locals.value(argument);
            let phrases = describe(value, noun);
            let class = written_type(argument, &draft.locals).map(|class| class_words(&class));
            // Among overloads, the type says more than the parameter's name.
            if let Some(class) = &class
                && is_under_test
                && matches!(value, Value::Null | Value::Empty)
                && !noun.ends_with(class)
            {
                self.add_new(Circumstance {
                    refines: Some(phrases[0].0.clone()),
                    ..Circumstance::new(link, describe(value, class).remove(0).0, 3 + distance)
                });
            }
            self.add_phrases(link, prefix, distance, phrases);

            // Its type picks the overload, whatever its value.
            let of_the_type = if is_under_test { 0 } else { distance };
            self.add_phrases(
                link,
                prefix,
                of_the_type,
                Vec::from_iter(class.map(|class| (class, 4))),
            );
            let mut others = Vec::new();
            let receiver = call.field("object");
            if receiver.is_some_and(|receiver| is_same_variable(receiver, argument, draft)) {
                others.push(("Itself".into(), 0));
            }
            if let Some(before) = index.checked_sub(1).filter(|&before| !is_idle(before)) {
                let previous = (arguments[before], nouns[before].as_str());
                others.extend(relation(previous, (argument, noun), draft));
            }
            if let Some(length) = array_length(argument, draft).filter(|length| *length != "0") {
                others.push((format!("{noun}OfLength{length}"), EXACT));
            }
            if let Value::Text(text) = value
                && let Some(sign) = values::first_sign(text)
            {
                others.push((format!("{noun}StartingWith{sign}"), EXACT + 3));
            }
            for phrase in others {
                self.add_phrases(link, prefix, distance, vec![phrase]);
            }
        }
    }

    /// The calls that changed the receiver or made it, latest first.
    fn add_receivers_past<'a>(
        &mut self,
        focus: Node<'a>,
        draft: &Draft<'a>,
        context: &Context<'a>,
    ) {
        let mut receiver = focus.field("object");
        let mut rank = NOTABLE;
        for _ in 0..MAX_ANCESTORS {
            let Some(local) = receiver.and_then(|node| draft.locals.behind(node)) else {
                return;
            };
            let on_it = local
                .uses
                .iter()
                .rev()
                .filter(|used| used.role() == "object")
                .filter_map(|used| used.parent());
            let is_statement = |call: &Node| {
                call.parent()
                    .is_some_and(|parent| parent.kind() == "expression_statement")
            };
            let changes = on_it.filter(|call| {
                call.is_call()
                    && call.index() < focus.index()
                    && is_statement(call)
                    && !is_query(call.name())
            });
            let origin = receiver.map(|node| draft.locals.origin(node));
            let is_derived = origin
                .and_then(|origin| draft.locals.behind(origin.field("object")?))
                .is_some_and(|from| from.variable.type_text() == local.variable.type_text());
            for call in changes.chain(origin.filter(|origin| is_derived && origin.is_call())) {
                let name = words::capitalised(call.name());
                self.add("after", name.clone(), rank);
                self.add_arguments(
                    call,
                    "after",
                    &format!("{name}With"),
                    rank + 1,
                    draft,
                    context,
                );
                rank = 4;
            }
            match origin.map(|origin| (origin, draft.locals.value(origin))) {
                Some((origin, _)) if is_derived => receiver = origin.field("object"),
                Some((_, Value::Constant(name))) => {
                    return self.add("on", words::upper_camel(name), 3);
                }
                Some((origin, _)) if origin.is_call() => {
                    self.add_arguments(origin, "createdWith", "", 5, draft, context);
                    let by = if origin.arguments().next().is_none() {
                        "DefaultConstructor"
                    } else {
                        "Constructor"
                    };
                    let by = if origin.kind() == "method_invocation" {
                        origin.name()
                    } else {
                        by
                    };
                    return self.add("createdBy", words::capitalised(by), 6);
                }
                _ => return,
            }
        }
    }

    fn add_arguments_past<'a>(
        &mut self,
        (argument, noun): (Node<'a>, String),
        draft: &Draft<'a>,
        context: &Context<'a>,
    ) {
        let origin = draft.locals.origin(argument);
        if origin.is_call() && draft.locals.value(argument) == Value::Unknown {
            match origin.field("type") {
                Some(class) => self.add(
                    "with",
                    words::upper_camel(simple_type(class.text()).trim_start_matches("Mock")),
                    4,
                ),
                None => self.add(
                    "with",
                    format!("{noun}From{}", words::capitalised(origin.name())),
                    5,
                ),
            }
            self.add_arguments(
                origin,
                "with",
                &format!("{noun}MadeFrom"),
                6,
                draft,
                context,
            );
        }
        let uses = draft
            .locals
            .behind(argument)
            .into_iter()
            .flat_map(|local| &local.uses);
        let stores = uses.filter(|used| used.role() == "array" && used.index() < argument.index());
        let stored_by = |array: &Node<'a>| {
            let element = array.parent().filter(|access| access.role() == "left")?;
            element.parent()?.field("right")
        };
        let stored: Vec<_> = stores.filter_map(stored_by).collect();
        if !stored.is_empty() {
            let count = values::number(stored.len() as f64).unwrap_or_default();
            let plural = if stored.len() > 1 { "s" } else { "" };
            self.add("with", format!("Filled{noun}"), 5);
            self.add("with", format!("{count}Element{plural}Set"), EXACT + 1);
        }
        for &element in stored.iter().take(MOST_EARLIER_CALLS) {
            self.add_phrases(
                "with",
                "",
                2,
                describe(draft.locals.value(element), "Element"),
            );
        }
    }
}

fn is_same_variable(one: Node, other: Node, draft: &Draft) -> bool {
    draft.locals.behind(one).is_some() && one.bare().text() == other.bare().text()
}

/// How an argument compares with the one before it. Each comes with its noun.
fn relation<'a>(
    (previous, previous_noun): (Node<'a>, &str),
    (argument, noun): (Node<'a>, &str),
    draft: &Draft<'a>,
) -> Option<(String, u8)> {
    let (verb, rank) = match (draft.locals.value(previous), draft.locals.value(argument)) {
        (Value::Number(a), Value::Number(b)) if a > b => ("Above", 5),
        (Value::Number(a), Value::Number(b)) if a < b => ("Below", 5),
        (Value::Number(_), Value::Number(_)) => ("EqualTo", 4),
        (Value::Text(a), Value::Text(b)) if a == b && !a.is_empty() => ("EqualTo", 5),
        (Value::Unknown, _) if is_same_variable(previous, argument, draft) => {
            return Some((
                format!("Same{}Twice", type_noun(argument, &draft.locals)),
                2,
            ));
        }
        _ => return None,
    };
    Some((format!("{previous_noun}{verb}{noun}"), rank))
}

fn array_length<'a>(array: Node<'a>, draft: &Draft<'a>) -> Option<&'a str> {
    let length = draft
        .locals
        .origin(array)
        .field("dimensions")?
        .named_children()
        .next()?;
    (length.kind() == "decimal_integer_literal").then(|| length.text())
}
