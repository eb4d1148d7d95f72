//! The methods of one version of a file, and which of them became which of the next version.

use crate::{
    base::diff::Numbered,
    java::{Method, Source},
};

/// A method under a new name is the old one if this share of their bodies' words is the same.
const SAME_METHOD: f32 = 0.6;

pub struct Methods(Vec<Written>);

struct Written {
    name: String,
    /// With its nested classes and its parameters' types, but not the file's own class, which a
    /// renaming changes.
    signature: String,
    line: usize,
    /// Whole lines, from its first annotation to its closing brace, as git would compare them.
    text: String,
    body: String,
}

impl Methods {
    /// A version that is past the parser's limits has no methods.
    pub fn of(text: String) -> Self {
        let Ok(source) = Source::parse(text) else {
            return Self(Vec::new());
        };
        let written = |method: Method| {
            let text = source.text();
            let range = method.node.range();
            let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
            let end = text[range.end..]
                .find('\n')
                .map_or(text.len(), |at| range.end + at);
            let mut parts: Vec<_> = method
                .node
                .ancestors()
                .filter(|node| node.is_type_declaration())
                .map(|node| node.name())
                .collect();
            parts.pop();
            parts.push(method.name());
            let parameters = method
                .node
                .field("parameters")
                .into_iter()
                .flat_map(|list| list.named_children());
            parts.extend(parameters.filter_map(|parameter| Some(parameter.field("type")?.text())));
            Written {
                name: method.name().to_owned(),
                signature: parts.join(" "),
                line: method.node.line(),
                text: text[start..end].to_owned(),
                body: method.body().map_or("", |body| body.text()).to_owned(),
            }
        };
        Self(source.outermost_methods().map(written).collect())
    }

    pub fn starting_at(&self, line: usize) -> Option<usize> {
        self.0.iter().position(|method| method.line == line)
    }

    pub fn text(&self, method: usize) -> &str {
        &self.0[method].text
    }

    /// The method with the same signature or else, among those that vanish, the one with its name
    /// or most of its body.
    pub fn ancestor_of(&self, later: &Self, method: usize) -> Option<usize> {
        let method = &later.0[method];
        let vanishes = |old: &Written| later.0.iter().all(|new| new.signature != old.signature);
        let likeness = |old: &Written| {
            Numbered::new(old.body.split_whitespace(), method.body.split_whitespace()).likeness()
        };
        let most_alike = || {
            let scored = self
                .0
                .iter()
                .enumerate()
                .filter(|(_, old)| vanishes(old))
                .map(|(index, old)| (index, likeness(old)));
            scored
                .filter(|(_, score)| *score >= SAME_METHOD)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(index, _)| index)
        };
        (self
            .0
            .iter()
            .position(|old| old.signature == method.signature))
        .or_else(|| {
            self.0
                .iter()
                .position(|old| old.name == method.name && vanishes(old))
        })
        .or_else(most_alike)
    }
}
