//! What a revision's Ant files do beside compiling its sources. Ant itself never runs: it would take
//! seconds for each revision, and old build files download from hosts that are gone.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use indexmap::IndexSet;
use regex::{Captures, Regex};
use roxmltree::{Document, Node, ParsingOptions};

/// Paths are relative to the project's folder.
#[derive(Debug, Default, PartialEq)]
pub struct Steps {
    /// More folders that are compiled with the sources, such as generated ones.
    pub sources: Vec<String>,
    pub vendored: Option<Vendored>,
    /// A file, and its place among the classes.
    pub copies: Vec<(String, String)>,
    pub zips: Vec<Zip>,
    pub programs: Vec<Program>,
}

/// A library whose sources lie in the project, and that is built under another package's name.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct Vendored {
    pub folder: String,
    /// The target of the library's own build file that makes it.
    pub target: String,
    pub package: String,
    pub renamed: String,
}

#[derive(Debug, PartialEq)]
pub struct Zip {
    pub folder: String,
    pub includes: String,
    /// Its place among the classes.
    pub name: String,
}

/// A class that writes resources among the classes.
#[derive(Debug, PartialEq)]
pub struct Program {
    pub class: String,
    pub properties: Vec<String>,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, PartialEq)]
pub enum Argument {
    Word(String),
    /// A path within the sources.
    Input(String),
    /// A path within the classes.
    Output(String),
}

struct Properties(HashMap<String, String>);

/// `files` are the names and texts of the build files, with those that count most first. `sources`
/// is the folder of the main code.
pub fn steps(files: &[(String, String)], sources: &str) -> Steps {
    let mut properties = Properties(HashMap::from([("basedir".into(), ".".into())]));
    let mut scripts = Vec::new();
    for (name, text) in files {
        if name.ends_with(".properties") {
            let pairs = text.lines().filter_map(|line| line.split_once('='));
            pairs.for_each(|(name, value)| properties.define(name.trim(), value.trim()));
        } else if name.ends_with("build.xml") {
            scripts.extend(parsed(text));
        }
    }
    let tasks = |name: &'static str| {
        let all = scripts.iter().flat_map(Document::descendants);
        all.filter(move |node| node.has_tag_name(name))
    };
    for task in tasks("property") {
        let value = task.attribute("value").or(task.attribute("location"));
        if let (Some(name), Some(value)) = (task.attribute("name"), value) {
            properties.define(name, value);
        }
    }
    let compiled = |task: Node| {
        let nested = task
            .descendants()
            .filter(|it| it.has_tag_name("pathelement"));
        let mut nested = nested.filter_map(|it| properties.path(it, "location"));
        let folder = properties.path(task, "srcdir").or_else(|| nested.next())?;
        Some((folder, properties.path(task, "destdir")?))
    };
    let compilations: Vec<_> = tasks("javac").filter_map(compiled).collect();
    let Some((_, classes)) = compilations.iter().find(|(folder, _)| folder == sources) else {
        return Steps::default();
    };
    let beside = compilations
        .iter()
        .filter(|(folder, output)| output == classes && within(folder, sources).is_none());
    let copy = |task: Node| {
        let file = properties.path(task, "file")?;
        let folder = within(&properties.path(task, "todir")?, classes)?;
        let place = Path::new(&folder).join(Path::new(&file).file_name()?);
        Some((file, place.to_str()?.to_owned()))
    };
    let zip = |task: Node| {
        Some(Zip {
            folder: properties.path(task, "basedir")?,
            includes: task.attribute("includes").unwrap_or("**/*").to_owned(),
            name: within(&properties.path(task, "destfile")?, classes)?,
        })
    };
    let mut programs: Vec<_> = tasks("java")
        .filter_map(|task| properties.program(task, sources, classes))
        .collect();
    // Defects4J's own script repeats a step that the project's has.
    programs.dedup_by(|later, earlier| later.class == earlier.class);
    let vendored = || {
        let rule = tasks("rule").next()?;
        let call = tasks("ant").find(|task| task.has_attribute("dir"))?;
        Some(Vendored {
            folder: properties.path(call, "dir")?,
            target: call.attribute("target")?.to_owned(),
            package: rule.attribute("pattern")?.strip_suffix(".**")?.to_owned(),
            renamed: rule.attribute("result")?.strip_suffix(".@1")?.to_owned(),
        })
    };
    Steps {
        sources: beside.map(|(folder, _)| folder.clone()).collect(),
        vendored: vendored(),
        copies: tasks("copy").filter_map(copy).collect(),
        zips: tasks("zip").filter_map(zip).collect(),
        programs,
    }
}

/// If an unreadable file mattered, the sources will not compile, and that is reported.
fn parsed(script: &str) -> Option<Document<'_>> {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(script, options).ok()
}

impl Vendored {
    /// The folders of its sources: those whose own build files its target calls, itself or through
    /// the targets that it depends on.
    pub fn source_folders(&self, script: &str) -> Vec<String> {
        let Some(script) = parsed(script) else {
            return Vec::new();
        };
        let mut targets = IndexSet::from([self.target.as_str()]);
        let mut folders = IndexSet::new();
        let mut done = 0;
        while let Some(&name) = targets.get_index(done) {
            done += 1;
            let is_named =
                |it: &Node| it.has_tag_name("target") && it.attribute("name") == Some(name);
            let Some(target) = script.descendants().find(is_named) else {
                continue;
            };
            let needed = target.attribute("depends").unwrap_or_default().split(',');
            targets.extend(needed.map(str::trim));
            let called = target.children().filter_map(|it| it.attribute("antfile"));
            folders.extend(called.filter_map(|file| file.strip_suffix("/build.xml")));
        }
        let in_the_project = |folder| relative(&format!("{}/{folder}", self.folder));
        folders.into_iter().filter_map(in_the_project).collect()
    }
}

/// The pattern of the files that a script's first compilation takes. Later ones may need libraries
/// that the project lacks.
pub fn compiled_by(script: &str) -> String {
    let first = |script: Document| {
        let task = script.descendants().find(|it| it.has_tag_name("javac"))?;
        task.attribute("includes").map(String::from)
    };
    parsed(script).and_then(first).unwrap_or("**/*".into())
}

/// Whether a path fits one of Ant's patterns.
pub fn is_included(path: &str, pattern: &str) -> bool {
    let options = glob::MatchOptions {
        require_literal_separator: true,
        ..glob::MatchOptions::new()
    };
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_with(path, options))
}

/// The part of a path below a folder.
pub fn within(path: &str, folder: &str) -> Option<String> {
    let rest = Path::new(path).strip_prefix(folder).ok()?;
    Some(rest.to_str()?.to_owned())
}

/// `None` for a path that leads out of the project.
fn relative(path: &str) -> Option<String> {
    let parts = path.split('/').filter(|part| !["", "."].contains(part));
    let parts: Vec<_> = parts.collect();
    let stays_within = !path.starts_with('/') && !parts.contains(&"..");
    stays_within.then(|| parts.join("/"))
}

impl Properties {
    const MOST_DEPTH: usize = 10;

    /// As in Ant, the first value stays.
    fn define(&mut self, name: &str, value: &str) {
        self.0.entry(name.to_owned()).or_insert(value.to_owned());
    }

    /// `None` if it uses a property that has no value.
    fn expanded(&self, written: &str) -> Option<String> {
        static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}]*)\}").unwrap());
        let value = |used: &Captures| self.0.get(&used[1]).map_or(&used[0], |it| it).to_owned();
        let mut text = written.to_owned();
        for _ in 0..Self::MOST_DEPTH {
            text = USE.replace_all(&text, value).into_owned();
        }
        (!USE.is_match(&text)).then_some(text)
    }

    fn path(&self, task: Node, attribute: &str) -> Option<String> {
        relative(&self.expanded(task.attribute(attribute)?)?)
    }

    /// `None` unless the task is told to write among the classes.
    fn program(&self, task: Node, sources: &str, classes: &str) -> Option<Program> {
        let mut program = Program {
            class: task.attribute("classname")?.to_owned(),
            properties: Vec::new(),
            arguments: Vec::new(),
        };
        let argument = |word: &str| {
            let below = |folder| within(&relative(word)?, folder);
            (below(classes).map(Argument::Output))
                .or(below(sources).map(Argument::Input))
                .unwrap_or(Argument::Word(word.to_owned()))
        };
        for part in task.children() {
            if part.has_tag_name("sysproperty") {
                let value = self.expanded(part.attribute("value")?)?;
                let key = part.attribute("key")?;
                program.properties.push(format!("-D{key}={value}"));
            } else if part.has_tag_name("arg") {
                let written = part.attribute("value").or(part.attribute("line"))?;
                let words = self.expanded(written)?;
                let words = words.split_whitespace();
                program.arguments.extend(words.map(argument));
            }
        }
        let is_output = |argument: &Argument| matches!(argument, Argument::Output(_));
        program.arguments.iter().any(is_output).then_some(program)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps_of(tasks: &str) -> Steps {
        let script = format!(
            r#"<project><property name="out" value="${{basedir}}/${{build}}/classes"/>
               <property name="build" value="ignored"/><property name="loop" value="${{loop}}"/>
               <javac srcdir="src" destdir="${{out}}"/>{tasks}</project>"#
        );
        let files = [
            ("default.properties".into(), "build = target\n".into()),
            ("build.xml".into(), script),
        ];
        steps(&files, "src")
    }

    #[test]
    fn only_what_ends_among_the_main_classes_is_a_step() {
        let steps = steps_of(
            r#"<javac srcdir="gen" destdir="target/classes"/><javac srcdir="test" destdir="target/tests"/>
               <copy file="src/a.txt" todir="${out}/b/"/><copy file="README" todir="dist"/>
               <java classname="p.Bench"><arg value="src"/></java>
               <java classname="p.Tables"><arg line="-from src/t -to ${out}/t"/></java>"#,
        );
        assert_eq!(steps.sources, ["gen"]);
        assert_eq!(steps.copies, [("src/a.txt".into(), "b/a.txt".into())]);
        let [tables] = &steps.programs[..] else {
            panic!("{:?}", steps.programs)
        };
        assert_eq!(tables.arguments[1], Argument::Input("t".into()));
        assert_eq!(tables.arguments[3], Argument::Output("t".into()));
    }

    #[test]
    fn a_vendored_library_has_the_sources_of_every_part_that_its_target_needs() {
        let steps = steps_of(
            r#"<ant dir="lib/js/" target="jar"/><rule pattern="org.js.**" result="own.js.@1"/>"#,
        );
        let script = r#"<project>
            <target name="core" depends="jar"><ant antfile="src/build.xml"/><ant antfile="tools/build.xml"/></target>
            <target name="jar" depends="init, core"><ant antfile="old/build.xml"/></target>
            <target name="test" depends="jar"><ant antfile="tests/build.xml"/></target></project>"#;
        assert_eq!(
            steps.vendored.unwrap().source_folders(script),
            ["lib/js/old", "lib/js/src", "lib/js/tools"]
        );
        let compiled = compiled_by(r#"<p><javac includes="js/*.java"/><javac includes="**"/></p>"#);
        assert!(is_included("js/A.java", &compiled) && !is_included("js/xml/B.java", &compiled));
    }

    #[test]
    fn a_path_that_leaves_the_project_or_has_no_value_is_no_step() {
        let steps = steps_of(
            r#"<copy file="/etc/hostname" todir="${out}"/><copy file="a" todir="${out}/../../.."/>
               <javac srcdir="${loop}" destdir="${out}"/><javac srcdir="${unset}" destdir="${out}"/>"#,
        );
        assert_eq!(steps, Steps::default());
    }
}
