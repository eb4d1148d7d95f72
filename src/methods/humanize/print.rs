//! Writes a draft as conventionally formatted Java.

use rustc_hash::FxHashMap;

use super::{
    draft::{Draft, Expectation, Piece, Step},
    generated::{EXPECTED, TOLERATED},
};
use crate::java::Node;

pub const INDENT: &str = "    ";
const WIDTH: usize = 100;
const CONTINUATION: usize = 8;
pub const THROWN: &str = "thrown";

/// One statement or annotation, and the places where it may be broken.
#[derive(Default)]
pub struct Line<'d, 'a> {
    draft: Option<&'d Draft<'a>>,
    text: String,
    /// Offsets, each with its depth in brackets. The place after `=` has depth 0.
    breaks: Vec<(usize, usize)>,
    depth: usize,
    /// Set for code with blocks or comments inside, whose own line breaks stay.
    keeps_layout: bool,
    extra_renames: FxHashMap<&'a str, &'static str>,
}

impl<'d, 'a> Line<'d, 'a> {
    pub fn of(draft: Option<&'d Draft<'a>>, node: Node<'a>) -> Self {
        let keeps_layout = node.descendants().any(|part| {
            part.is_comment()
                || part.is_text_of_a_block()
                || matches!(part.kind(), "block" | "class_body" | "switch_block")
        });
        let mut line = Self {
            draft,
            keeps_layout,
            ..Self::default()
        };
        line.node(node);
        line
    }

    pub fn returning(draft: &'d Draft<'a>, value: Node<'a>) -> Self {
        let mut line = Self {
            draft: Some(draft),
            ..Self::default()
        };
        line.push("return ").node(value).push(";");
        line
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn push(&mut self, text: &str) -> &mut Self {
        self.text += text;
        self
    }

    fn may_break(&mut self, depth: usize) -> &mut Self {
        self.breaks.push((self.text.len(), depth));
        self
    }

    fn node(&mut self, node: Node<'a>) -> &mut Self {
        let Some(pieces) = self.draft.and_then(|draft| draft.edit_of(node)) else {
            return self.unedited(node);
        };
        let depth = self.depth;
        for piece in pieces {
            match piece {
                Piece::Text(text) if text == ", " => self.push(text).may_break(depth + 1),
                Piece::Text(text) => self.push(text),
                Piece::Node(inner) if *inner == node => self.unedited(node),
                Piece::Node(inner) => self.node(*inner),
            };
        }
        self
    }

    fn unedited(&mut self, node: Node<'a>) -> &mut Self {
        if node.is_leaf() || node.kind() == "string_literal" {
            let renamed = match self.draft {
                Some(draft) if node.is_variable() => draft.renames.get(node.text()),
                _ => None,
            };
            let extra = if node.is_variable() {
                self.extra_renames.get(node.text()).copied()
            } else {
                None
            };
            return self.push(renamed.map(String::as_str).or(extra).unwrap_or(node.text()));
        }
        let is_list = matches!(
            node.kind(),
            "argument_list" | "annotation_argument_list" | "array_initializer"
        );
        self.depth += usize::from(is_list);
        let mut previous = None::<Node>;
        for child in node.children() {
            if let Some(previous) = previous {
                self.gap(node, previous, child, is_list);
            }
            self.node(child);
            previous = Some(child);
        }
        self.depth -= usize::from(is_list);
        self
    }

    fn gap(&mut self, parent: Node, before: Node, after: Node, is_list: bool) {
        let start = parent.range().start;
        let written = &parent.text()[before.range().end - start..after.range().start - start];
        if self.keeps_layout {
            return self.text.push_str(written);
        }
        let has_space = match (before.kind(), after.kind()) {
            (_, "," | ")" | ";" | "]") | ("(", _) => false,
            (",", _) => true,
            (")", _) if parent.kind() == "cast_expression" => true,
            _ => !written.is_empty(),
        };
        self.push(if has_space { " " } else { "" });
        if is_list && after.is_named() {
            self.may_break(self.depth);
        } else if before.kind() == "=" && self.depth == 0 {
            self.may_break(0);
        }
    }

    /// Indented, broken at the shallowest places that make it fit, and ended.
    pub fn write(&self, level: usize, out: &mut String) {
        let indent = INDENT.len() * level;
        if self.keeps_layout {
            return write_shifted(&self.text, level, out);
        }
        let mut best = vec![self.text.as_str()];
        let width = |lines: &[&str]| {
            (0..)
                .zip(lines)
                .map(|(number, line)| indent + number.min(1) * CONTINUATION + line.len())
                .max()
        };
        for depth in 0..3 {
            if width(&best) <= Some(WIDTH) {
                break;
            }
            let lines = self.filled(indent, |at| at == depth || at > 0 && at < depth);
            // A break that leaves a line too long must gain much, or it only scatters a long
            // literal.
            if width(&lines) <= Some(WIDTH) || width(&lines).map(|width| width + 20) < width(&best)
            {
                best = lines;
            }
        }
        for (number, line) in best.iter().enumerate() {
            out.extend([
                &" ".repeat(indent + number.min(1) * CONTINUATION),
                *line,
                "\n",
            ]);
        }
    }

    fn filled(&self, indent: usize, is_allowed: impl Fn(usize) -> bool) -> Vec<&str> {
        let mut lines = Vec::new();
        let mut start = 0;
        let mut room = WIDTH.saturating_sub(indent);
        while self.text.len() - start > room {
            let mut places = self
                .breaks
                .iter()
                .filter(|&&(at, depth)| at > start && is_allowed(depth))
                .map(|&(at, _)| at);
            let Some(first) = places.next() else { break };
            let end = places
                .take_while(|at| at - start <= room)
                .last()
                .unwrap_or(first);
            lines.push(self.text[start..end].trim_end());
            start = end;
            room = WIDTH.saturating_sub(indent + CONTINUATION);
        }
        lines.push(&self.text[start..]);
        lines
    }
}

/// Moves text that starts at its first token to a level of indentation, and keeps its own layout.
pub fn write_shifted(text: &str, level: usize, out: &mut String) {
    let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // The lines of a comment hang one further than its start.
    let own_margin =
        |line: &str| margin(line).saturating_sub(usize::from(line.trim_start().starts_with('*')));
    let old = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(own_margin)
        .min()
        .unwrap_or(0);
    let closes = text
        .lines()
        .last()
        .is_some_and(|line| line.trim_start().starts_with(['}', '*']) || line.ends_with('}'));
    // The declaration under an annotation is no continuation of its line.
    let keeps_its_margin = closes || text.starts_with('@');
    for (number, line) in text.lines().enumerate() {
        if !line.trim().is_empty() {
            *out += &INDENT.repeat(if number == 0 || keeps_its_margin {
                level
            } else {
                level + 2
            });
            *out += if number == 0 { line } else { &line[old..] };
        }
        out.push('\n');
    }
}

impl<'a> Draft<'a> {
    pub fn write(&self, out: &mut String) {
        if let Some(intent) = &self.plan.wording.intent {
            out.extend([INDENT, "/** ", intent, " */\n"]);
        }
        let mut signature = String::from(INDENT);
        for part in self
            .method
            .node
            .children()
            .take_while(|part| part.role() != "name")
        {
            let words = if part.kind() == "modifiers" {
                part.children().collect()
            } else {
                vec![part]
            };
            for word in words {
                if word.is_comment() || word.kind().ends_with("annotation") {
                    Some(Line::of(Some(self), word))
                        .filter(|line| !line.text.is_empty())
                        .iter()
                        .for_each(|line| line.write(1, out))
                } else {
                    signature.extend([word.text(), " "])
                }
            }
        }
        signature.extend([
            self.name.as_str(),
            self.method
                .node
                .field("parameters")
                .map_or("()", Node::text),
        ]);
        match &self.throws {
            Some(throws) if signature.len() + throws.len() + 10 > WIDTH => {
                signature.extend(["\n", &INDENT.repeat(3), "throws ", throws])
            }
            Some(throws) => signature.extend([" throws ", throws]),
            None => {}
        }
        out.extend([&signature, " {\n"]);
        self.write_steps(&self.steps, out);
        self.last_comments
            .iter()
            .for_each(|comment| write_shifted(comment, 2, out));
        out.extend(
            self.closing
                .into_iter()
                .flat_map(|closing| ["\n", INDENT, INDENT, closing, "\n"]),
        );
        out.extend([INDENT, "}\n"]);
    }

    pub fn write_steps(&self, steps: &[Step<'a>], out: &mut String) {
        for (number, step) in steps.iter().enumerate() {
            if let Some(heading) = step.heading {
                out.extend([
                    if number > 0 { "\n" } else { "" },
                    INDENT,
                    INDENT,
                    heading,
                    "\n",
                ]);
            }
            step.comments
                .iter()
                .for_each(|comment| write_shifted(comment, 2, out));
            match &step.expectation {
                Some(expectation) if expectation.is_lambda => {
                    self.write_assert_throws(expectation, out)
                }
                Some(expectation) => self.write_try(expectation, out),
                None => Line::of(Some(self), step.node).write(2, out),
            }
        }
    }

    fn write_try(&self, expectation: &Expectation<'a>, out: &mut String) {
        let statement = |call, out: &mut String| Line::of(Some(self), call).push(";").write(3, out);
        out.extend([INDENT, INDENT, "try {\n"]);
        Line::of(Some(self), expectation.statement).write(3, out);
        expectation
            .fail
            .into_iter()
            .for_each(|fail| statement(fail, out));
        let exception = Line::of(Some(self), expectation.exception).text;
        out.extend([
            INDENT,
            INDENT,
            "} catch (",
            &exception,
            " ",
            expectation.caught.text(),
            ") {\n",
        ]);
        match (expectation.origin_check, expectation.fail) {
            (Some(check), _) => statement(check, out),
            (None, Some(_)) => out.extend([&INDENT.repeat(3), EXPECTED, "\n"]),
            (None, None) => out.extend([&INDENT.repeat(3), TOLERATED, "\n"]),
        }
        out.extend([INDENT, INDENT, "}\n"]);
    }

    fn write_assert_throws(&self, expectation: &Expectation<'a>, out: &mut String) {
        let step = Step {
            node: expectation.statement,
            comments: Vec::new(),
            expectation: None,
            heading: None,
        };
        let mut line = Line {
            draft: Some(self),
            ..Line::default()
        };
        if expectation.origin_check.is_some() {
            line.push("Throwable ").push(THROWN).push(" = ");
        }
        line.push("assertThrows(")
            .node(expectation.exception)
            .push(".class, ")
            .may_break(1)
            .push("() -> ")
            .depth = 1;
        line.node(step.expression().map_or(expectation.statement, Node::bare))
            .push(");")
            .write(2, out);
        if let Some(check) = expectation.origin_check {
            let extra_renames = [(expectation.caught.text(), THROWN)].into_iter().collect();
            Line {
                draft: Some(self),
                extra_renames,
                ..Line::default()
            }
            .node(check)
            .push(";")
            .write(2, out);
        }
    }
}
