//! The circumstances of the call under test. Each states what is so, never why, and is read from
//! the test's own code.

use super::{
    Context,
    draft::{Draft, Step},
    facts::{character_name, class_words, is_plumbing, is_query, nouns, type_noun},
};
use crate::java::{Node, Value, simple_type, symbols::written_type, words};

/// Circumstances up to this rank are worth naming. The others only tell tests apart.
pub const NOTABLE: u8 = 2;
/// How many objects back the receiver's making is followed.
const MAX_ANCESTORS: usize = 6;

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

/// A number or a length by which tests can be compared.
pub struct Size {
    pub value: f64,
    /// For the least and for the most.
    pub phrases: [Circumstance; 2],
}

#[derive(Default)]
pub struct Situation {
    pub circumstances: Vec<Circumstance>,
    pub sizes: Vec<Size>,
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
        let earlier = draft
            .steps
            .iter()
            .take_while(|step| !step.node.holds(focus))
            .filter(|step| step.assertion().is_none());
        for call in earlier
            .filter_map(Step::expression)
            .map(Node::bare)
            .filter(|node| node.kind() == "method_invocation")
        {
            if !is_plumbing(call) {
                situation.add("after", words::capitalised(call.name()), 8);
            }
        }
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

    fn add(&mut self, link: &'static str, text: String, rank: u8) {
        self.add_new(Circumstance::new(link, text, rank));
    }

    fn add_new(&mut self, new: Circumstance) {
        if !self
            .circumstances
            .iter()
            .any(|known| known.link == new.link && known.text == new.text)
        {
            self.circumstances.push(new);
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
        let (nouns, arguments): (_, Vec<_>) =
            (nouns(call, draft, context), call.arguments().collect());
        let same = |a: Node, b: Node| {
            draft.locals.behind(a).is_some() && a.bare().text() == b.bare().text()
        };
        for (index, (noun, &argument)) in nouns.iter().zip(&arguments).enumerate() {
            let value = draft.locals.value(argument);
            let class = written_type(argument, &draft.locals).map(|class| class_words(&class));
            // Among overloads, the type says more than the parameter's name.
            if let (Some(class), Value::Null | Value::Empty, "with", "") =
                (&class, value, link, prefix)
            {
                for ((exact, _), (vague, _)) in describe(value, class)
                    .into_iter()
                    .zip(describe(value, noun))
                {
                    let class = if noun.ends_with(class) {
                        None
                    } else {
                        Some(exact)
                    };
                    class.into_iter().for_each(|exact| {
                        self.add_new(Circumstance {
                            refines: Some(vague.clone()),
                            ..Circumstance::new(link, exact, 3)
                        })
                    });
                }
            }
            let refines = prefix.strip_suffix("With").map(String::from);
            let phrase = |text: String, rank: u8| Circumstance {
                refines: refines.clone(),
                ..Circumstance::new(
                    link,
                    format!("{prefix}{text}"),
                    rank.saturating_add(distance),
                )
            };
            let mut add = |text: String, rank: u8| self.add_new(phrase(text, rank));
            if call
                .field("object")
                .is_some_and(|receiver| same(receiver, argument))
            {
                add("Itself".into(), 0);
            }
            class.into_iter().for_each(|class| add(class, 4));
            describe(value, noun)
                .into_iter()
                .for_each(|(text, rank)| add(text, rank));
            if let Some((previous, other)) = index
                .checked_sub(1)
                .map(|before| (&nouns[before], arguments[before]))
            {
                match (draft.locals.value(other), value) {
                    (Value::Number(a), Value::Number(b)) if a > b => {
                        add(format!("{previous}Above{noun}"), 5)
                    }
                    (Value::Number(a), Value::Number(b)) if a < b => {
                        add(format!("{previous}Below{noun}"), 5)
                    }
                    (Value::Number(_), Value::Number(_)) => {
                        add(format!("{previous}EqualTo{noun}"), 4)
                    }
                    (Value::Text(a), Value::Text(b)) if a == b && !a.is_empty() => {
                        add(format!("{previous}EqualTo{noun}"), 5)
                    }
                    (Value::Unknown, _) if same(other, argument) => add(
                        format!("Same{}Twice", type_noun(argument, &draft.locals)),
                        2,
                    ),
                    _ => {}
                }
            }
            let origin = draft.locals.origin(argument);
            let length = origin
                .field("dimensions")
                .and_then(|first| first.named_children().next()?.text().parse().ok());
            let size = match value {
                Value::Number(number) => Some((number, ["Smaller", "Larger"])),
                Value::Text(text) => Some((text.len() as f64, ["Shorter", "Longer"])),
                _ => length.map(|length| (length, ["Shorter", "Longer"])),
            };
            let phrases = |adjectives: [&str; 2]| {
                adjectives.map(|adjective| phrase(format!("{adjective}{noun}"), u8::MAX))
            };
            self.sizes.extend(size.map(|(value, adjectives)| Size {
                value,
                phrases: phrases(adjectives),
            }));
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
        for stored in stores.filter_map(|used| {
            used.parent()
                .filter(|access| access.role() == "left")?
                .parent()?
                .field("right")
        }) {
            self.add("with", format!("Filled{noun}"), 5);
            for (text, rank) in describe(draft.locals.value(stored), "Element") {
                self.add("with", text, rank + 5);
            }
        }
    }
}

/// Phrases for a value, with their ranks.
fn describe(value: Value, noun: &str) -> Vec<(String, u8)> {
    let one = |adjective: &str, rank| vec![(format!("{adjective}{noun}"), rank)];
    match value {
        Value::Null if noun == "Object" || noun == "Argument" => vec![("Null".into(), 0)],
        Value::Null => one("Null", 0),
        Value::Empty | Value::Text("") => one("Empty", 1),
        Value::Text(text) if text.trim().is_empty() => one("Blank", 1),
        Value::Number(number) if number < 0.0 => one("Negative", 1),
        Value::Number(0.0) if noun == "Number" => vec![("Zero".into(), 2)],
        Value::Number(0.0) => one("Zero", if noun.ends_with("Argument") { 3 } else { 2 }),
        Value::Number(_) => one("Positive", 5),
        Value::Flag(flag) => {
            vec![(
                format!(
                    "{}{}",
                    noun.trim_start_matches("Flag"),
                    if flag { "True" } else { "False" }
                ),
                3,
            )]
        }
        Value::Nulls => vec![(format!("{noun}OfNulls"), 3)],
        Value::Mock => one("Mock", 4),
        Value::Constant(name) => vec![(words::upper_camel(name), 3)],
        Value::Character(text) => character_name(text).map_or(Vec::new(), |name| {
            vec![(format!("{name}As{noun}").replace("AsCharacter", ""), 3)]
        }),
        Value::Text(text) => {
            let mut phrases = one("NonEmpty", 5);
            phrases.extend(
                text.chars()
                    .all(|c| c.is_ascii_digit())
                    .then(|| (format!("Numeric{noun}"), 3)),
            );
            phrases.extend(
                text.chars()
                    .all(char::is_alphabetic)
                    .then(|| (format!("Alphabetic{noun}"), 6)),
            );
            phrases
                .extend(character_name(text).map(|name| (format!("{noun}StartingWith{name}"), 6)));
            phrases
        }
        Value::Unknown => Vec::new(),
    }
}
