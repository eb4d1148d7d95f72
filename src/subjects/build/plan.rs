//! Which tests a build runs in one version of a module, from its settings and the tests' source.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::test_code::{SourceFile, Version};
use crate::{
    java::{Method, Node, Suite, Variable, simple_type, suite::is_abstract, symbols, test_id},
    subjects::build::{Candidate, Selection, TestRunner},
};

/// Supertypes and annotations of annotations are followed this far.
const DEEPEST: usize = 12;
const JUPITER: &str = "junit-jupiter";
const VINTAGE: &str = "junit-vintage";

/// By `class#method`. A test with `@Ignore` or `@Disabled` is left out.
pub type Plan = BTreeMap<String, Planned>;

pub struct Planned {
    pub selection: Selection,
    /// Annotations on which it depends whether the test runs, such as `@DisabledOnOs(WINDOWS)`.
    pub conditions: BTreeSet<String>,
    pub file: String,
    pub line: u64,
}

/// `may_select` says whether a library's annotation holds a tag or a condition.
pub fn of(version: &Version, runners: &[TestRunner], may_select: &dyn Fn(&str) -> bool) -> Plan {
    let code = Code::new(version, may_select);
    let mut plan = Plan::new();
    for file in version.files.iter().filter(|file| file.is_own) {
        let classes = file
            .source
            .declarations()
            .filter(|it| it.is_type_declaration());
        for class in classes.filter(|class| !is_abstract(*class)) {
            for (home, test) in code.tests_of((file, class)) {
                if let Some(planned) = code.plan((file, class), (home, test), runners) {
                    let id = test_id::of(&file.source.binary_name(class), test.name());
                    plan.entry(id).or_insert(planned);
                }
            }
        }
    }
    plan
}

type Type<'a> = (&'a SourceFile, Node<'a>);

struct Code<'a> {
    /// By binary name.
    types: HashMap<String, Type<'a>>,
    by_simple_name: HashMap<&'a str, Vec<Type<'a>>>,
    tests: HashMap<&'a str, Vec<Method<'a>>>,
    suites: Vec<Type<'a>>,
    may_select: &'a dyn Fn(&str) -> bool,
}

/// What the annotations around a test say.
#[derive(Default)]
struct Marks {
    tags: Vec<String>,
    has_unknown_tag: bool,
    conditions: BTreeSet<String>,
    is_disabled: bool,
}

impl<'a> Code<'a> {
    fn new(version: &'a Version, may_select: &'a dyn Fn(&str) -> bool) -> Self {
        let mut code = Self {
            types: HashMap::new(),
            by_simple_name: HashMap::new(),
            tests: HashMap::new(),
            suites: Vec::new(),
            may_select,
        };
        for file in &version.files {
            code.tests
                .insert(&file.class, Suite::of(&file.source).tests);
            for class in file
                .source
                .declarations()
                .filter(|it| it.is_type_declaration())
            {
                code.types
                    .insert(file.source.binary_name(class), (file, class));
                code.by_simple_name
                    .entry(class.name())
                    .or_default()
                    .push((file, class));
                if file.is_own && is_suite(class) {
                    code.suites.push((file, class));
                }
            }
        }
        code
    }

    fn type_named(&self, name: &str, from: &SourceFile) -> Option<Type<'a>> {
        let namesakes = self.by_simple_name.get(simple_type(name))?;
        let own = namesakes.iter().find(|(file, _)| file.class == from.class);
        let named = || {
            namesakes
                .iter()
                .find(|(file, _)| from.named_classes.contains(&file.class))
        };
        own.or_else(named).copied()
    }

    /// The class first.
    fn hierarchy(&self, class: Type<'a>) -> Vec<Type<'a>> {
        let mut found = vec![class];
        let mut next = 0;
        while let Some(&(file, class)) = found.get(next) {
            let lists = ["superclass", "interfaces"].map(|part| class.field(part));
            let is_argument = |node: Node| node.kind() == "type_arguments";
            let names = lists
                .into_iter()
                .flatten()
                .flat_map(|it| it.descendants_outside(is_argument));
            for name in names.filter(|it| it.kind() == "type_identifier") {
                let supertype = self.type_named(name.text(), file);
                let is_new = |it: &Type| !found.iter().any(|known| known.1 == it.1);
                found.extend(supertype.filter(is_new));
            }
            next += 1;
        }
        found
    }

    fn tests_of(&self, class: Type<'a>) -> Vec<(&'a SourceFile, Method<'a>)> {
        let of_level = |(file, level): Type<'a>| {
            let tests = self.tests[file.class.as_str()].iter();
            let own = tests.filter(move |test| test.owner() == Some(level));
            own.map(move |&test| (file, test))
        };
        self.hierarchy(class)
            .into_iter()
            .flat_map(of_level)
            .collect()
    }

    fn plan(
        &self,
        (file, class): Type<'a>,
        (home, test): (&'a SourceFile, Method<'a>),
        runners: &[TestRunner],
    ) -> Option<Planned> {
        let engine = engine_of(home, test);
        let mut marks = Marks::default();
        self.add_marks((home, test.node), 0, &mut marks);
        // The class that the build must select, and those that it brings along.
        let mut unit = class;
        loop {
            for level in self.hierarchy((file, unit)) {
                self.add_marks(level, 0, &mut marks);
            }
            match unit.ancestors().find(|it| it.is_type_declaration()) {
                Some(outer) if brings_along(outer, unit, engine) => unit = outer,
                _ => break,
            }
        }
        let is_inner =
            unit.ancestors().any(Node::is_type_declaration) && !unit.has_modifier("static");
        let candidate = Candidate {
            class: &file.source.binary_name(unit),
            method: test.name(),
            engine,
            tags: (!marks.has_unknown_tag).then_some(&marks.tags),
        };
        let selection = if is_inner {
            Selection::Never("its class is an inner one without `@Nested`".into())
        } else {
            self.select(&candidate, runners, 0)
        };
        (!marks.is_disabled).then(|| Planned {
            selection,
            conditions: marks.conditions.clone(),
            file: home
                .path
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
            line: test.node.field("name").unwrap_or(test.node).line() as u64,
        })
    }

    /// The best that any runner does for it, by itself or through a suite.
    fn select(&self, test: &Candidate, runners: &[TestRunner], depth: usize) -> Selection {
        let direct = runners
            .iter()
            .map(|runner| runner.select(test))
            .min_by_key(rank);
        let direct = direct.unwrap_or(Selection::Never(
            "the build runs no tests of its module".into(),
        ));
        if direct == Selection::Runs || depth == DEEPEST {
            return direct;
        }
        let suites = self.suites.iter().filter(|suite| self.holds(**suite, test));
        let through_suites = suites.map(|&(file, suite)| {
            let candidate = Candidate {
                class: &file.source.binary_name(suite),
                engine: if suite.annotation(&["Suite"]).is_some() {
                    JUPITER
                } else {
                    VINTAGE
                },
                ..*test
            };
            self.select(&candidate, runners, depth + 1)
        });
        std::iter::once(direct)
            .chain(through_suites)
            .min_by_key(rank)
            .expect("there is one")
    }

    fn holds(&self, (file, suite): Type<'a>, test: &Candidate) -> bool {
        let Some(&(_, class)) = self.types.get(test.class).filter(|it| it.1 != suite) else {
            return false;
        };
        let is_named = file.named_classes.contains(symbols::top_level(test.class)) && {
            let mut tokens = suite.tokens();
            tokens.any(|token| token.text() == class.name())
        };
        let values = |names: &[&str]| {
            let annotation = suite.annotation(names)?;
            let mut marks = Marks::default();
            self.add_tags((file, annotation), &mut marks);
            Some(marks.tags)
        };
        let is_within = |package: &String| test.class.starts_with(&format!("{package}."));
        let has_any = |tags: Vec<String>| {
            tags.iter()
                .any(|it| test.tags.unwrap_or_default().contains(it))
        };
        (is_named || values(&["SelectPackages"]).is_some_and(|it| it.iter().any(is_within)))
            && !values(&["ExcludePackages"]).is_some_and(|it| it.iter().any(is_within))
            && values(&["IncludeTags", "IncludeCategory"]).is_none_or(has_any)
            && !values(&["ExcludeTags", "ExcludeCategory"]).is_some_and(has_any)
    }

    fn add_marks(&self, (file, declaration): Type<'a>, depth: usize, marks: &mut Marks) {
        for annotation in declaration.annotations() {
            let written = || annotation.tokens().map(Node::text).collect::<String>();
            match simple_type(annotation.name()) {
                "Tag" | "Tags" | "Category" => self.add_tags((file, annotation), marks),
                "Disabled" | "Ignore" => marks.is_disabled = true,
                name if name.starts_with("Enabled") || name.starts_with("Disabled") => {
                    let arguments = annotation
                        .field("arguments")
                        .into_iter()
                        .flat_map(Node::tokens);
                    let arguments: String = arguments.map(Node::text).collect();
                    marks.conditions.insert(format!("@{name}{arguments}"));
                }
                name => match self.type_named(name, file) {
                    Some(own) if depth < DEEPEST => self.add_marks(own, depth + 1, marks),
                    Some(_) => {}
                    None if self.is_selecting(annotation.name(), file) => {
                        marks.conditions.insert(written());
                    }
                    None => {}
                },
            }
        }
    }

    fn is_selecting(&self, annotation: &str, file: &SourceFile) -> bool {
        let is_it =
            |class: &&String| *class == annotation || class.ends_with(&format!(".{annotation}"));
        let mut meanings = file.named_classes.iter().filter(is_it);
        meanings.any(|class| (self.may_select)(class))
    }

    fn add_tags(&self, (file, annotation): Type<'a>, marks: &mut Marks) {
        let Some(arguments) = annotation.field("arguments") else {
            return;
        };
        let is_value = |node: &Node| {
            let is_in_a_list =
                |it: Node| it.kind().ends_with("_list") || it.kind().starts_with("element_value");
            node.is_named()
                && node.parent().is_some_and(is_in_a_list)
                && node.role() != "key"
                && !node.kind().contains("annotation")
                && !node.kind().starts_with("element_value")
                && !node.is_comment()
        };
        for value in arguments.descendants().filter(is_value) {
            match self.constant((file, value)) {
                Some(tag) => marks.tags.push(tag),
                None => marks.has_unknown_tag = true,
            }
        }
    }

    fn constant(&self, (file, value): Type<'a>) -> Option<String> {
        let text = |node: Node| {
            (node.kind() == "string_literal")
                .then(|| node.text().trim_matches('"').trim().to_owned())
        };
        if let Some(class) = value.text().strip_suffix(".class") {
            return Some(format!("{}.class", simple_type(class)));
        }
        let owner = match value.field("object") {
            Some(owner) => self.type_named(owner.text(), file)?.1,
            None => file.source.root(),
        };
        let name = value.field("field").unwrap_or(value).text();
        let mut variables = owner.descendants().filter_map(Variable::from_node);
        text(value).or_else(|| text(variables.find(|it| it.name() == name)?.value()?))
    }
}

/// Of two runners that leave a test out, the one that would take its name says why.
fn rank(selection: &Selection) -> (u8, bool) {
    match selection {
        Selection::Runs => (0, false),
        Selection::Unclear(_) => (1, false),
        Selection::OnRequest(_) => (2, false),
        Selection::Never(why) => (3, why.ends_with("its name")),
    }
}

fn is_suite(class: Node) -> bool {
    let members = class.field("body").into_iter().flat_map(Node::children);
    let mut methods = members.filter_map(Method::from_node);
    class
        .annotation(&["SuiteClasses", "SelectClasses", "SelectPackages"])
        .is_some()
        || methods.any(|method| method.name() == "suite" && method.node.has_modifier("static"))
}

fn brings_along(outer: Node, inner: Node, engine: &str) -> bool {
    if engine == JUPITER {
        inner.annotation(&["Nested"]).is_some() && !inner.has_modifier("static")
    } else {
        let mut around = std::iter::once(outer).chain(outer.ancestors());
        around.any(|class| class.annotation(&["RunWith"]).is_some())
    }
}

fn engine_of(file: &SourceFile, test: Method) -> &'static str {
    let imports = |name: &str| {
        let mut imports = file.source.imports();
        imports.any(|import| import.text().contains(&format!(" {name};")))
    };
    let is_of_junit_4 = match test.node.annotation(&["Test", "Theory"]).map(Node::name) {
        Some("Test") if imports("org.junit.jupiter.api.Test") => false,
        Some("Test") => imports("org.junit.Test") || imports("org.junit.*"),
        Some(name) => !name.contains("jupiter"),
        None => test
            .node
            .annotations()
            .all(|it| !it.name().contains("Test")),
    };
    if is_of_junit_4 { VINTAGE } else { JUPITER }
}
