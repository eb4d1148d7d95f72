//! Decides whether a model's wording may stand: it must be true to the test, made of real words,
//! and safe in Java source.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use crate::{
    analysis::metrics::names::Truth,
    base::tokens,
    java::{
        Node, Value, Variable,
        symbols::{erased, split_name},
        words,
    },
    methods::humanize::{
        Context, draft::Draft, naming::situation::Situation, rules::variable_names,
    },
};

const OPENINGS: [&str; 7] = ["with", "when", "after", "on", "for", "without", "given"];
const ARTICLES: [&str; 3] = ["a", "an", "the"];
/// A phrase that ends in one of these was cut short.
const DANGLING: [&str; 20] = [
    "its",
    "size",
    "length",
    "different",
    "and",
    "or",
    "of",
    "to",
    "with",
    "as",
    "for",
    "in",
    "on",
    "by",
    "is",
    "being",
    "that",
    "when",
    "containing",
    "from",
];
/// The outcome is the rules' to say, since they can read it.
const OUTCOME_WORDS: [&str; 12] = [
    "throws",
    "throw",
    "thrown",
    "returns",
    "return",
    "returned",
    "should",
    "succeeds",
    "fails",
    "expected",
    "expecting",
    "exception",
];

pub struct Judge<'d, 'a> {
    draft: &'d Draft<'a>,
    truth: Truth<'a>,
    /// The words of the test's identifiers and of its circumstances.
    vocabulary: HashSet<String>,
    /// Such as `null`, for each odd argument of the call under test.
    oddities: Vec<String>,
    /// The class and the method, which a test's name has said already.
    subjects: [String; 2],
}

impl<'d, 'a> Judge<'d, 'a> {
    pub fn new(draft: &'d Draft<'a>, context: &Context<'a>) -> Self {
        let circumstances = Situation::of(draft, context).circumstances;
        let identifiers = draft
            .method
            .node
            .tokens()
            .filter(|token| token.kind().ends_with("identifier"))
            .map(Node::text);
        let odd = circumstances
            .iter()
            .filter(|one| one.link == "with" && one.rank <= 1);
        Self {
            truth: Truth::of(draft.method, context.suite, context.scope, context.class),
            vocabulary: identifiers
                .chain(circumstances.iter().map(|one| one.text.as_str()))
                .flat_map(words::lower)
                .collect(),
            oddities: odd
                .filter_map(|one| words::lower(&one.text).into_iter().next())
                .collect(),
            subjects: [
                split_name(context.class).1,
                draft.focus.map_or("", Node::name),
            ]
            .map(str::to_lowercase),
            draft,
        }
    }

    /// The phrase in lower camel case, if it may stand.
    pub fn situation(&self, text: &str) -> Option<String> {
        let mut said = words::lower(text);
        said.retain(|word| !ARTICLES.contains(&word.as_str()));
        let first = said.first()?.as_str();
        let last = said.last()?.as_str();
        let phrase = words::lower_camel(&said.join(" "));
        let is_plain = text
            .trim_end_matches('.')
            .chars()
            .all(|c| c.is_ascii_alphabetic() || " -_".contains(c));
        let is_whole = (2..=7).contains(&said.len())
            && OPENINGS.contains(&first)
            && !DANGLING.contains(&last)
            && !last.ends_with("ly");
        let joined = said.concat();
        let repeats = self
            .subjects
            .iter()
            .any(|name| name.len() > 8 && joined.contains(name));
        let is_telling =
            self.oddities.is_empty() || self.oddities.iter().any(|odd| said.contains(odd));
        let is_true = self.truth.denies(&phrase).is_none() && self.truth.supports(&phrase);
        let are_fit = said
            .iter()
            .all(|word| self.is_a_word(word) && !OUTCOME_WORDS.contains(&word.as_str()));
        (is_plain && is_whole && !repeats && is_telling && is_true && are_fit).then_some(phrase)
    }

    pub fn allows_name(&self, name: &str, variable: Variable<'a>) -> bool {
        let value = variable
            .value()
            .map_or(Value::Unknown, |value| self.draft.locals.value(value));
        let is_true = |word: &String| match word.as_str() {
            "null" => value == Value::Null,
            "empty" => matches!(value, Value::Empty | Value::Text("")),
            "negative" => matches!(value, Value::Number(number) if number < 0.0),
            "mock" => value == Value::Mock || variable.type_text().starts_with("Mock"),
            _ => self.is_a_word(word),
        };
        let said = words::lower(name);
        let class = erased(variable.type_text())
            .replace("[]", "array")
            .to_lowercase();
        let joined = said.concat();
        let is_a_methods = self
            .draft
            .method
            .node
            .descendants()
            .any(|node| node.is_call() && node.name() == name);
        let names_another_class = !self.subjects[0].is_empty()
            && class != self.subjects[0]
            && joined.contains(&self.subjects[0]);
        let says_nothing = joined == class
            || said
                .first()
                .is_none_or(|first| first == "new" || ARTICLES.contains(&first.as_str()));
        (2..=28).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphabetic())
            && variable_names::is_usable(name)
            && said.iter().all(is_true)
            && !(is_a_methods || names_another_class || says_nothing)
    }

    /// One line that cannot end a comment or spell a Unicode escape, and that does not hide an
    /// expected exception.
    pub fn allows_intent(&self, sentence: &str) -> bool {
        static CONDITION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r" (when|given|with|for|where) .*").unwrap());
        let throws = self
            .draft
            .steps
            .iter()
            .any(|step| step.expectation.is_some());
        let says_so = ["throw", "exception", "reject", "refuse", "fail"]
            .iter()
            .any(|word| sentence.to_lowercase().contains(word));
        (10..=110).contains(&sentence.len())
            && sentence.ends_with('.')
            && sentence
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || " .,:;'\"()-_".contains(c))
            && (says_so || !throws)
            && self.quotes_truly(sentence)
            && self.truth.denies(sentence).is_none()
            && CONDITION
                .find(sentence)
                .is_none_or(|condition| self.truth.supports(condition.as_str()))
    }

    /// A word of the test's own, or one common enough to be a single token. Small models run words
    /// together.
    fn is_a_word(&self, word: &str) -> bool {
        self.vocabulary.contains(word) || tokens::count(&format!(" {word}")) == 1
    }

    /// Whether each number and each quotation in it stands in the test.
    fn quotes_truly(&self, sentence: &str) -> bool {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\B['"]([^'"]+)['"]\B|\b(\d+)\b"#).unwrap());
        let code = self.draft.method.body().map_or("", Node::text);
        let numbers: Vec<_> = code
            .split(|c: char| !c.is_ascii_alphanumeric())
            .map(|word| word.trim_end_matches(['L', 'F']))
            .collect();
        let stands = |found: regex::Captures| {
            found.get(1).map_or(numbers.contains(&&found[0]), |text| {
                code.contains(text.as_str())
            })
        };
        QUOTED.captures_iter(sentence).all(stands)
    }
}
