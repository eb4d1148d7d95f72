//! Puts the JDK's own objects in the place of EvoSuite's mocks, so that a test can leave its runner.
//! None of them touches a file or the network. `verify` decides whether they do as well.

use crate::java::{
    Edit, Locals, Method, Node, Suite, Variable, simple_type, symbols::written_type,
};

/// A mock of a file, what its variable is declared as, and an object that stays in memory.
const IN_MEMORY: [(&str, &str, &str); 6] = [
    (
        "MockFileInputStream",
        "InputStream",
        "ByteArrayInputStream(new byte[0])",
    ),
    (
        "MockFileOutputStream",
        "OutputStream",
        "ByteArrayOutputStream()",
    ),
    ("MockFileReader", "Reader", "StringReader(\"\")"),
    ("MockFileWriter", "Writer", "StringWriter()"),
    (
        "MockPrintStream",
        "PrintStream",
        "PrintStream(new ByteArrayOutputStream())",
    ),
    (
        "MockPrintWriter",
        "PrintWriter",
        "PrintWriter(new StringWriter())",
    ),
];

/// Where EvoSuite's clock stands.
const EVOSUITES_DAY: &str = "2014, 1, 14, 20, 21, 21";

/// A class whose mock only takes away the clock or chance, and arguments that do the same.
const FIXED: [(&str, &str); 5] = [
    ("java.text.DateFormat", ""),
    ("java.text.SimpleDateFormat", ""),
    ("java.util.Date", "1392409281320L"),
    ("java.util.GregorianCalendar", EVOSUITES_DAY),
    ("java.util.Random", "0"),
];

/// Offered to every test. Those that it does not use are dropped with all unused imports.
const STREAMS: [&str; 11] = [
    "ByteArrayInputStream",
    "ByteArrayOutputStream",
    "IOException",
    "InputStream",
    "OutputStream",
    "PrintStream",
    "PrintWriter",
    "Reader",
    "StringReader",
    "StringWriter",
    "Writer",
];

/// The edits that leave the test with none of EvoSuite's classes, if there are such.
pub fn edits(test: Method, suite: &Suite) -> Option<Vec<Edit>> {
    let locals = Locals::of(test);
    let mut edits = Vec::new();
    for node in test.node.descendants() {
        edits.extend(double_of(node, &locals));
    }
    let is_replaced = |edits: &[Edit], node: Node| {
        let mut ranges = edits.iter().map(|(range, _)| range);
        ranges.any(|range| range.contains(&node.range().start))
    };
    // Last first, since one file may be the folder of the next.
    for local in locals.iter().rev() {
        let statement = local.variable.node.parent()?;
        let is_a_file = local.variable.type_text().ends_with("File");
        let fed_only_mocks = local.uses.iter().all(|&it| is_replaced(&edits, it));
        if is_a_file && fed_only_mocks && !local.uses.is_empty() {
            edits.push(statement.removal());
        }
    }
    if !evosuites_names(test, suite)
        .into_iter()
        .all(|it| is_replaced(&edits, it))
    {
        return None;
    }
    let streams = STREAMS.map(|class| format!("java.io.{class}"));
    let classes = streams
        .into_iter()
        .chain(FIXED.map(|(class, _)| class.to_owned()));
    let added = String::from_iter(edits.iter().map(|(_, text)| format!("{text} ")));
    let imports = classes.map(|class| format!("import {class};"));
    edits.extend(super::missing_imports(suite.source, imports, &added));
    Some(edits)
}

/// Where the test or a helper of it names one of EvoSuite's mocks, fakes or virtual files.
pub fn evosuites_names<'a>(test: Method<'a>, suite: &Suite<'a>) -> Vec<Node<'a>> {
    let imported: Vec<_> = suite
        .source
        .imports()
        .filter(|line| line.text().contains("org.evosuite") && !line.text().contains('*'))
        .filter_map(|line| line.named_children().next()?.text().rsplit('.').next())
        .collect();
    let is_evosuites =
        |token: &Node| token.text() == "evosuite" || imported.contains(&token.text());
    let methods = suite.with_helpers(test).into_iter();
    let tokens = methods.flat_map(|method| method.node.tokens());
    tokens.filter(is_evosuites).collect()
}

fn double_of(node: Node, locals: &Locals) -> Option<Edit> {
    let text = match node.kind() {
        "object_creation_expression" => format!("new {}", creation(node, locals)?),
        "method_invocation" if node.text() == "MockCalendar.getInstance()" => {
            format!("new GregorianCalendar({EVOSUITES_DAY})")
        }
        "variable_declarator" if is_never_called(Variable::from_node(node)?, locals) => {
            return Some((node.field("value")?.range(), "null".to_owned()));
        }
        "identifier" | "type_identifier"
            if !node.parent()?.is_call() || node.role() == "object" =>
        {
            class_for(node.text())?.to_owned()
        }
        _ => return None,
    };
    // The arguments that stay may be replaced by plainer ones.
    let keeps_arguments = node.is_call() && !text.ends_with(')');
    let end = if keeps_arguments {
        node.field("type")?
    } else {
        node
    };
    Some((node.range().start..end.range().end, text))
}

/// What follows `new`. Without brackets, the old arguments stay.
fn creation(node: Node, locals: &Locals) -> Option<String> {
    let mock = node.field("type")?.text();
    if let Some((_, class, creation)) = IN_MEMORY.iter().find(|it| it.0 == mock) {
        let target = node
            .arguments()
            .next()
            .and_then(|it| written_type(it, locals));
        let wraps_a_stream =
            target.is_some_and(|it| it.ends_with("Stream") || it.ends_with("Writer"));
        return Some((if wraps_a_stream { *class } else { *creation }).to_owned());
    }
    let class = class_for(mock)?;
    let has_no_arguments = node.arguments().next().is_none();
    Some(match fixed_arguments(class).filter(|_| has_no_arguments) {
        Some(arguments) => format!("{class}({arguments})"),
        None => class.to_owned(),
    })
}

fn fixed_arguments(class: &str) -> Option<&'static str> {
    let fixed = FIXED.iter().find(|(name, _)| simple_type(name) == class);
    fixed.map(|(_, arguments)| *arguments)
}

fn class_for(mock: &str) -> Option<&str> {
    if let Some((_, class, _)) = IN_MEMORY.iter().find(|it| it.0 == mock) {
        return Some(class);
    }
    let class = mock.strip_prefix("Mock")?;
    let is_fixed = fixed_arguments(class).is_some();
    let is_thrown = ["Exception", "Error", "Throwable"]
        .iter()
        .any(|it| class.ends_with(it));
    (is_fixed || is_thrown).then_some(class)
}

/// A call of a mock without a stub would have ended the test.
fn is_never_called(variable: Variable, locals: &Locals) -> bool {
    let is_a_mock = variable
        .value()
        .is_some_and(|it| it.bare().name() == "mock");
    let is_stubbed = |used: &Node| {
        used.ancestors()
            .any(|it| it.is_call() && it.name() == "when")
    };
    let local = locals.named(variable.name());
    is_a_mock && local.is_some_and(|local| !local.uses.iter().any(is_stubbed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::{self, Source};

    fn doubled(body: &str) -> Option<String> {
        let mocks = [
            "MockFile",
            "MockFileWriter",
            "MockDate",
            "ViolatedAssumptionAnswer",
        ];
        let imports = String::from_iter(mocks.map(|it| format!("import org.evosuite.{it};")));
        let source = Source::parse_valid(format!(
            "{imports} class A {{ @Test void t() {{ {body} }} }}"
        ))
        .unwrap();
        let suite = Suite::of(&source);
        let text = java::edited(source.text(), &edits(suite.tests[0], &suite)?);
        Some(
            text.split_once("t() { ")?
                .1
                .trim_end_matches([' ', '}'])
                .to_owned(),
        )
    }

    #[test]
    fn a_file_that_is_only_written_to_becomes_a_text() {
        assert_eq!(
            doubled("int a; MockFile f = new MockFile(\"x\"); MockFileWriter w = new MockFileWriter(f); B.print(w);").unwrap(),
            "int a; Writer w = new StringWriter(); B.print(w);"
        );
    }

    #[test]
    fn a_date_keeps_its_arguments_and_never_reads_the_clock() {
        assert_eq!(
            doubled("MockDate d = new MockDate(7L); B.of(d, new MockDate());").unwrap(),
            "Date d = new Date(7L); B.of(d, new Date(1392409281320L));"
        );
    }

    #[test]
    fn a_file_for_the_subject_and_a_stubbed_mock_have_no_double() {
        assert_eq!(
            doubled("MockFile f = new MockFile(\"x\"); B.delete(f);"),
            None
        );
        let mock = "C c = mock(C.class, new ViolatedAssumptionAnswer()); B.of(c);";
        assert_eq!(doubled(mock).unwrap(), "C c = null; B.of(c);");
        assert_eq!(
            doubled(&format!("{mock} doReturn(1).when(c).size();")),
            None
        );
    }
}
