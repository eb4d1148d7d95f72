//! The types and calls of one source file. It never guesses: what it cannot resolve is `None`.

use std::{cell::RefCell, rc::Rc};

use rustc_hash::FxHashMap;

use super::{CONSTRUCTOR, Member, Symbols, erased};
use crate::java::{Locals, Node, Source, words::PRIMITIVES};

/// Receivers are followed through a chain of calls this long.
const MAX_CHAIN: usize = 8;

pub struct Scope<'a> {
    pub symbols: &'a Symbols,
    package: &'a str,
    /// The names in import lines, and whether each ends in a star.
    imports: Vec<(&'a str, bool)>,
    classes: RefCell<FxHashMap<String, Option<String>>>,
    overloads: RefCell<FxHashMap<(String, String), Rc<Overloads>>>,
}

/// All methods of one name that a class has.
pub struct Overloads {
    members: Vec<Member>,
    /// No supertype is missing, so there are no others.
    pub is_complete: bool,
}

impl Overloads {
    pub fn taking(&self, count: usize) -> impl Iterator<Item = &Member> {
        let takes = move |member: &&Member| {
            member.parameter_types.len() == count
                || member.is_varargs && count + 1 >= member.parameter_types.len()
        };
        self.members.iter().filter(takes)
    }
}

impl<'a> Scope<'a> {
    pub fn new(source: &'a Source, symbols: &'a Symbols) -> Self {
        let import = |line: Node<'a>| {
            Some((
                line.named_children().next()?.text(),
                line.text().contains('*'),
            ))
        };
        Self {
            symbols,
            package: source.package(),
            imports: source.imports().filter_map(import).collect(),
            classes: RefCell::default(),
            overloads: RefCell::default(),
        }
    }

    /// The binary name of a class as this file writes it.
    pub fn class_named(&self, written: &str) -> Option<String> {
        let written = written.split('<').next()?.trim();
        if let Some(known) = self.classes.borrow().get(written) {
            return known.clone();
        }
        let first = written.split('.').next()?;
        let by_name = self
            .imports
            .iter()
            .filter(|(name, is_star)| !is_star && name.rsplit('.').next() == Some(first));
        let imported = by_name.map(|(name, _)| format!("{name}{}", &written[first.len()..]));
        let stars = self
            .imports
            .iter()
            .filter(|(_, is_star)| *is_star)
            .map(|(name, _)| *name);
        let packages = [self.package]
            .into_iter()
            .chain(stars)
            .chain(["java.lang", ""]);
        let dotted = packages.map(|package| {
            format!("{package}.{written}")
                .trim_start_matches('.')
                .to_owned()
        });
        let nested_once_more = |name: &String| {
            name.rsplit_once('.')
                .map(|(outer, inner)| format!("{outer}${inner}"))
        };
        let mut names = imported
            .chain(dotted)
            .flat_map(|name| std::iter::successors(Some(name), nested_once_more).take(3));
        let found = names.find(|name| self.symbols.class(name).is_some());
        self.classes
            .borrow_mut()
            .insert(written.to_owned(), found.clone());
        found
    }

    /// The methods that a call or a creation may mean, by its receiver's class and its name.
    pub fn overloads(&self, call: Node<'a>, locals: &Locals<'a>) -> Option<Rc<Overloads>> {
        self.overloads_within(call, locals, MAX_CHAIN)
    }

    /// The one method that it means.
    pub fn callee(&self, call: Node<'a>, locals: &Locals<'a>) -> Option<Member> {
        self.callee_within(call, locals, MAX_CHAIN)
    }

    /// The binary name of an expression's class, or of the class that it names.
    pub fn class_of(&self, expression: Node<'a>, locals: &Locals<'a>) -> Option<String> {
        self.class_within(expression, locals, MAX_CHAIN)
    }

    fn overloads_within(
        &self,
        call: Node<'a>,
        locals: &Locals<'a>,
        depth: usize,
    ) -> Option<Rc<Overloads>> {
        let key = match call.kind() {
            "object_creation_expression" => (
                self.class_named(call.field("type")?.text())?,
                CONSTRUCTOR.to_owned(),
            ),
            _ => (
                self.class_within(call.field("object")?, locals, depth.checked_sub(1)?)?,
                call.name().to_owned(),
            ),
        };
        let find = |(class, name): &(String, String)| {
            let (hierarchy, is_whole) = self.symbols.hierarchy(class);
            let mut members = Vec::<Member>::new();
            let is_constructor = *name == CONSTRUCTOR;
            let classes = hierarchy
                .iter()
                .take(if is_constructor { 1 } else { usize::MAX });
            for member in classes
                .flat_map(|(_, outline)| &outline.methods)
                .filter(|member| member.name == *name)
            {
                if members
                    .iter()
                    .all(|overriding| overriding.parameter_types != member.parameter_types)
                {
                    members.push(member.clone());
                }
            }
            Rc::new(Overloads {
                members,
                is_complete: is_whole,
            })
        };
        Some(
            self.overloads
                .borrow_mut()
                .entry(key)
                .or_insert_with_key(find)
                .clone(),
        )
    }

    fn callee_within(&self, call: Node<'a>, locals: &Locals<'a>, depth: usize) -> Option<Member> {
        let overloads = self.overloads_within(call, locals, depth)?;
        let count = call.arguments().count();
        let candidates: Vec<_> = overloads.taking(count).collect();
        if let [only] = candidates[..] {
            return Some(only.clone());
        }
        let given: Vec<_> = call
            .arguments()
            .map(|argument| written_type(argument, locals))
            .collect();
        let only = |fits: &dyn Fn(&str, &str) -> bool| {
            let all_fit = |member: &&&Member| {
                let mut pairs = member.parameter_types.iter().zip(&given);
                member.parameter_types.len() == count
                    && pairs.all(|(wanted, given)| {
                        given.as_ref().is_none_or(|given| fits(wanted, given))
                    })
            };
            let fitting = candidates.iter().filter(all_fit);
            crate::base::iter::only(fitting).map(|&member| member.clone())
        };
        let is_primitive = |name: &str| PRIMITIVES.contains(&name);
        only(&|wanted, given| wanted == given).or_else(|| {
            only(&|wanted, given| {
                wanted == given
                    || !is_primitive(wanted)
                        && !is_primitive(given)
                        && wanted.ends_with(']') == given.ends_with(']')
            })
        })
    }

    fn class_within(
        &self,
        expression: Node<'a>,
        locals: &Locals<'a>,
        depth: usize,
    ) -> Option<String> {
        let node = expression.unwrapped();
        match node.kind() {
            "identifier" => self.class_named(
                locals
                    .named(node.text())
                    .map_or(node.text(), |local| local.variable.type_text()),
            ),
            "cast_expression" | "object_creation_expression" => {
                self.class_named(node.field("type")?.text())
            }
            "string_literal" => self.class_named("String"),
            // Mockito's `doReturn(...).when(mock)`.
            "method_invocation" if node.name() == "when" && node.field("object").is_some() => {
                self.class_within(node.arguments().next()?, locals, depth.checked_sub(1)?)
            }
            "method_invocation" => self.callee_within(node, locals, depth)?.returns,
            "field_access" => self.class_named(node.text()).or_else(|| {
                let owner =
                    self.class_within(node.field("object")?, locals, depth.checked_sub(1)?)?;
                let name = node.field("field")?.text();
                let (hierarchy, _) = self.symbols.hierarchy(&owner);
                hierarchy
                    .iter()
                    .flat_map(|(_, outline)| &outline.fields)
                    .find(|field| field.0 == name)
                    .map(|field| field.1.clone())
            }),
            _ => None,
        }
    }
}

/// An expression's [`erased`] type, where the file itself shows it.
pub fn written_type(expression: Node, locals: &Locals) -> Option<String> {
    let node = expression.unwrapped();
    let suffix = node.text().chars().last()?.to_ascii_lowercase();
    Some(match node.kind() {
        "identifier" => erased(locals.named(node.text())?.variable.type_text()),
        "cast_expression" | "object_creation_expression" => erased(node.field("type")?.text()),
        "unary_expression" => written_type(node.field("operand")?, locals)?,
        "string_literal" => "String".into(),
        "character_literal" => "char".into(),
        "true" | "false" => "boolean".into(),
        "class_literal" => "Class".into(),
        "decimal_integer_literal"
        | "hex_integer_literal"
        | "octal_integer_literal"
        | "binary_integer_literal" => if suffix == 'l' { "long" } else { "int" }.into(),
        "decimal_floating_point_literal" => if suffix == 'f' { "float" } else { "double" }.into(),
        _ => return None,
    })
}
