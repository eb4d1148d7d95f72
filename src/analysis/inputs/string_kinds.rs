//! What kinds of text a suite gives to the code under test, whatever parameter they go to. The
//! kinds are those that the C3 paper names in its Figure 1.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use strum::VariantArray;

use super::{Contexts, Kind, sites::unescape};
use crate::java::{Call, Method, Node, Suite, words};

/// A text reads as words if this share of its characters lies in words.
const LEAST_IN_WORDS: f64 = 0.6;

/// A text is of the first kind that fits it.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum StringKind {
    Blank,
    ClassName,
    /// JSON, XML or a UUID.
    Structured,
    /// Some context accepts it: a name, an address, a date and so on.
    Entity,
    Words,
    Other,
}

static CLASS_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([a-z][a-z0-9_]*\.){2,}[A-Z][\w$]*$").unwrap());
static STRUCTURED: LazyLock<Regex> = LazyLock::new(|| {
    let json = r#"\[?\s*\{\s*"[^"]*"\s*:.*[\]}]"#;
    let xml = r"<\??\w[^>]*>.*</\w[^>]*>|<\w[^>]*/>";
    let uuid = r"[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
    Regex::new(&format!("(?s)^({json}|{xml}|{uuid})$")).unwrap()
});
/// Such as `price`, `Price list.`, `priceList`, `price2` or `PRICE_LIST`.
static WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(\p{Lu}?\p{Ll}+(\p{Lu}\p{Ll}{2,})*|\p{Lu}+)\d{0,3}";
    Regex::new(&format!(
        r"^-{{0,2}}{word}([,.:]? {word}|[_.-]{word})*[.:!?]?$"
    ))
    .unwrap()
});

impl StringKind {
    pub fn of(text: &str, contexts: &Contexts) -> Self {
        let text = text.trim();
        let mut string_contexts = contexts.of_kind(Kind::String);
        let has_vowel = text.contains(|letter| "aeiouyAEIOUY".contains(letter));
        if text.is_empty() {
            Self::Blank
        } else if CLASS_NAME.is_match(text) {
            Self::ClassName
        } else if STRUCTURED.is_match(text) {
            Self::Structured
        } else if string_contexts.any(|context| context.accepts(text)) {
            Self::Entity
        } else if text.len() > 2 && has_vowel && WORDS.is_match(text) {
            Self::Words
        } else {
            Self::Other
        }
    }

    /// The column that counts it.
    pub fn column(self) -> &'static str {
        match self {
            Self::Blank => "strings_blank",
            Self::ClassName => "strings_class_name",
            Self::Structured => "strings_structured",
            Self::Entity => "strings_entity",
            Self::Words => "strings_words",
            Self::Other => "strings_other",
        }
    }

    /// How many of the suite's string literals are of each kind.
    pub fn count_in(suite: &Suite, contexts: &Contexts) -> Vec<(Self, usize)> {
        let kinds: Vec<_> = string_inputs(suite.source.root())
            .map(|literal| Self::of(&unescape(literal.text()), contexts))
            .collect();
        let count = |&kind: &Self| (kind, kinds.iter().filter(|&&one| one == kind).count());
        Self::VARIANTS.iter().map(count).collect()
    }
}

/// The suite's inputs that look random. A URL or a date that some context accepts is not one of
/// them, however few of its letters form words.
pub fn random_strings(suite: &Suite, contexts: &Contexts) -> Vec<String> {
    string_inputs(suite.source.root())
        .map(|literal| unescape(literal.text()))
        .filter(|text| looks_random(text))
        .filter(|text| StringKind::of(text, contexts) != StringKind::Entity)
        .collect()
}

/// The string literals within a node that go to the code under test.
pub fn string_inputs(within: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let nodes = within.descendants();
    nodes.filter(|&node| node.kind() == "string_literal" && is_input(node))
}

/// Whether a text is of the kind that a search makes up, such as `VkSiN.` or `z]%8`. Words, numbers,
/// dates and texts of one or two different characters are not.
pub fn looks_random(text: &str) -> bool {
    let visible: Vec<_> = text.chars().filter(|it| !it.is_whitespace()).collect();
    let digits = visible.iter().filter(|it| it.is_ascii_digit()).count();
    let is_numeric = 2 * digits >= visible.len() && !text.contains(char::is_alphabetic);
    let runs = text.split(|character: char| !character.is_alphabetic());
    let in_words: usize = runs
        .flat_map(words::split)
        .filter(|word| can_be_spoken(word))
        .map(|word| word.chars().count())
        .sum();
    let is_varied = BTreeSet::from_iter(&visible).len() > 2;
    is_varied && !is_numeric && (in_words as f64) < LEAST_IN_WORDS * visible.len() as f64
}

fn can_be_spoken(word: &str) -> bool {
    let between_vowels: Vec<_> = word.split(|it| "aeiouyAEIOUY".contains(it)).collect();
    let has_vowel = between_vowels.len() > 1;
    !word.is_ascii() || word.len() > 2 && has_vowel && between_vowels.iter().all(|it| it.len() < 5)
}

/// A literal that a variable or constant holds is an input if one use of that name is.
fn is_input(literal: Node) -> bool {
    let uses = uses_of_its_variable(literal).unwrap_or_default();
    if uses.is_empty() {
        return stands_as_input(literal);
    }
    uses.into_iter().any(stands_as_input)
}

/// `None` if the literal is not the first value of a variable or constant.
fn uses_of_its_variable(literal: Node<'_>) -> Option<Vec<Node<'_>>> {
    let declarator = literal
        .parent()
        .filter(|it| it.kind() == "variable_declarator")?;
    let name = declarator.field("name")?;
    let declaration = declarator.parent()?;
    let scope = declaration.parent()?;
    let namesakes = scope
        .descendants()
        .filter(|it| it.kind() == "identifier" && it.text() == name.text());
    let is_use = |&it: &Node| {
        if declaration.kind() == "local_variable_declaration" {
            is_read(it) && it.index() > name.index()
        } else {
            is_own_field(it, scope) || is_read(it) && !is_hidden_by_a_local(it)
        }
    };
    Some(namesakes.filter(is_use).collect())
}

/// Whether a name stands for a variable's value. It does not where it is declared or assigned.
fn is_read(name: Node) -> bool {
    let is_in_assignment = name.parent().map(Node::kind) == Some("assignment_expression");
    let is_assigned = is_in_assignment && name.role() == "left";
    name.is_variable() && name.role() != "name" && !is_assigned
}

/// Whether a name follows `this.`, or the name of the class with this body.
fn is_own_field(name: Node, class_body: Node) -> bool {
    let class = class_body.parent().map_or("", Node::name);
    let object = name.parent().and_then(|access| access.field("object"));
    name.role() == "field" && object.is_some_and(|it| ["this", class].contains(&it.text()))
}

/// Whether the method around a name has declared a parameter or a variable of that name by then.
fn is_hidden_by_a_local(name: Node) -> bool {
    let declares = |it: Node| it.is_variable() && it.role() == "name" && it.text() == name.text();
    let mut methods = name.ancestors().filter_map(Method::from_node);
    methods.any(|method| {
        let mut earlier = method.node.descendants().take_while(|&it| it != name);
        earlier.any(declares)
    })
}

/// An expected value, a message and an annotation's text are no inputs.
fn stands_as_input(value: Node) -> bool {
    let is_taker = |node: &Node| node.is_call() || node.kind() == "annotation";
    match value.ancestors().find(is_taker) {
        Some(taker) if taker.kind() == "annotation" => taker.name().ends_with("Source"),
        Some(taker) => {
            let is_check = |call: Call| call.is_assertion() || call.name() == "verifyException";
            !Call::from_node(taker).is_some_and(is_check)
        }
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::{StringKind::*, *};
    use crate::java::Source;

    #[test]
    fn each_text_has_its_kind() {
        let contexts = Contexts::load(None).unwrap();
        for (kind, texts) in [
            (Blank, &["", " "][..]),
            (ClassName, &["org.example.Till$Receipt"]),
            (
                Structured,
                &[
                    "{\"a\": 1}",
                    "<a>b</a>",
                    "123e4567-e89b-12d3-a456-426614174000",
                ],
            ),
            (
                Entity,
                &["ann@example.org", "https://example.org/a", "2020-01-31"],
            ),
            (Words, &["price", "Price list.", "priceList", "--verbose"]),
            (Other, &["VkSiN.", "Qu5ua", "z]%8", "xkcd"]),
        ] {
            for text in texts {
                assert_eq!(StringKind::of(text, &contexts), kind, "{text}");
            }
        }
    }

    #[test]
    fn only_what_a_search_makes_up_looks_random() {
        for text in ["VkSiN.", "z]%8", "}.IrNSN[n;s-m>u&(c", "FFFFFF62"] {
            assert!(looks_random(text), "{text}");
        }
        for text in [
            "",
            "--",
            "-s",
            "UTF-8",
            "2020-01-31",
            "Option.trigger.needs",
            "a@example.org",
        ] {
            assert!(!looks_random(text), "{text}");
        }
    }

    #[test]
    fn no_seed_counts_as_a_random_string() {
        let contexts = Contexts::load(None).unwrap();
        let calls: String = contexts
            .of_kind(Kind::String)
            .flat_map(|context| &context.seeds.0)
            .map(|seed| format!("f({seed:?}); "))
            .collect();
        let text = format!("class ATest {{ @Test void a() {{ {calls} f(\"z]%8\"); }} }}");
        let source = Source::parse(text).unwrap();
        assert_eq!(random_strings(&Suite::of(&source), &contexts), ["z]%8"]);
    }

    #[test]
    fn a_named_text_is_an_input_only_if_it_is_used_as_one() {
        let text = r#"class ATest {
            static final String THROWER = "org.example.Till", GIVEN = "given";
            @Test void a() { String s = "expected"; assertEquals(s, f(GIVEN)); verifyException(THROWER, e); }
            @Test void b() { String s = "both"; assertEquals(s, f(s)); }
        }"#;
        let source = Source::parse(text).unwrap();
        let inputs: Vec<_> = string_inputs(source.root()).map(|it| it.text()).collect();
        assert_eq!(inputs, ["\"given\"", "\"both\""]);
    }

    #[test]
    fn a_namesake_is_no_use_of_a_named_text() {
        let text = r#"class ATest {
            String hidden = "expected", own = "own", shared = "shared";
            @Test void a() { String name = "expected"; assertEquals(name, user.name()); f(user.name); }
            @Test void b() { assertEquals(hidden, f(this.own, ATest.shared, other.hidden)); }
            @Test void c(int hidden) { f(hidden); }
            @Test void d() { int hidden = 1; f(hidden); }
            @Test void e() { { int s = 1; f(s); } String s = "expected"; assertEquals(s, f()); s = g(); }
        }"#;
        let source = Source::parse(text).unwrap();
        let inputs: Vec<_> = string_inputs(source.root()).map(|it| it.text()).collect();
        assert_eq!(inputs, ["\"own\"", "\"shared\""]);
    }

    #[test]
    fn expected_values_and_messages_are_no_inputs() {
        let text = "class ATest { @Test @DisplayName(\"a name\") void a() { String s = \"z]%8\"; \
                    assertEquals(\"expected\", f(s, \"\")); fail(\"message\"); } }";
        let source = Source::parse(text).unwrap();
        let mut counts = StringKind::count_in(&Suite::of(&source), &Contexts::load(None).unwrap());
        counts.retain(|(_, count)| *count > 0);
        assert_eq!(counts, [(Blank, 1), (Other, 1)]);
    }
}
