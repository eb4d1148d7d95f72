//! Which of the files around a published suite belong to it.

use std::path::Path;

use anyhow::Result;

use super::{Wanted, fits, names_for};
use crate::{
    base::text::Encoding,
    java::{Source, Suite, symbols},
    services::jvm::check::{JavaFile, Target},
    subjects::test_tree::TestTree,
};

/// The base classes and helpers that a suite's file names, from its folder or its package's root.
pub fn helpers_of(
    file: &Path,
    suite: &JavaFile,
    target: &Target,
    encoding: &Encoding,
) -> Result<Vec<JavaFile>> {
    let Ok(source) = Source::parse_valid(&suite.text) else {
        return Ok(Vec::new());
    };
    let tree = TestTree::beside(file, &source, encoding)?;
    let mut helpers = Vec::new();
    for helper in tree.companions(&Suite::of(&source), &[], target)?.helpers {
        let class = helper.name.trim_end_matches(".java").replace('/', ".");
        // A model's answer for another class may lie there under that class's own name.
        let is_named =
            source.text().contains(symbols::split_name(&class).1) || !helper.may_have_tests();
        if is_named && Target::find(&class, &target.class_path, "")?.is_none() {
            helpers.push(helper);
        }
    }
    Ok(helpers)
}

/// An archive may hold the suites of several classes, as EvoSuite's does for a bug. One of Randoop's
/// has numbered files, which are all one suite.
pub fn suite_among(mut entries: Vec<JavaFile>, wanted: &Wanted) -> Vec<JavaFile> {
    let simple = symbols::split_name(wanted.class).1;
    let names = names_for(wanted);
    let is_in_its_package = |file: &JavaFile| {
        Source::parse(&file.text).is_ok_and(|source| fits(Some(source.package()), wanted))
    };
    let is_called = |name: &String| {
        entries
            .iter()
            .position(|it| it.name == *name && is_in_its_package(it))
    };
    let Some(first) = names.iter().find_map(is_called) else {
        entries.retain(|file| !file.name.contains("_ESTest"));
        return entries;
    };
    let mut kept = vec![entries.remove(first)];
    // A rewrite of one file is that file's alone.
    let tests_it_too = |file: &mut JavaFile| {
        wanted.original_name.is_none()
            && file.may_have_tests()
            && is_in_its_package(file)
            && tests(file, simple)
    };
    kept.extend(entries.extract_if(.., tests_it_too));
    loop {
        let is_used = |file: &mut JavaFile| {
            let class = file.name.trim_end_matches(".java");
            let has_namesake = kept.iter().any(|it| it.name == file.name);
            let is_elsewhere = file.is_scaffolding() && !is_in_its_package(file);
            class != simple
                && !has_namesake
                && !is_elsewhere
                && kept.iter().any(|it| has_word(&it.text, class))
        };
        let Some(used) = entries.extract_if(.., is_used).next() else {
            return kept;
        };
        kept.push(used);
    }
}

/// It uses the class, and is not named after another that it uses, as `OptionGroupTest` is.
fn tests(file: &JavaFile, class: &str) -> bool {
    let Ok(source) = Source::parse(&file.text) else {
        return false;
    };
    let is_another = |name: &str| name != class && has_word(&file.text, name);
    has_word(&file.text, class) && !Suite::of(&source).subject_names().any(is_another)
}

fn has_word(code: &str, word: &str) -> bool {
    code.split(|it: char| !it.is_alphanumeric() && !"_$".contains(it))
        .any(|it| it == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_gives_all_the_test_classes_of_a_class_and_none_of_anothers() {
        let file = |class: &str, members: &str| JavaFile {
            name: format!("{class}.java"),
            text: format!("package p; public class {class} {{ {members} }}"),
        };
        let test = |class, code: &str| file(class, &format!("@Test void t() {{ {code} }}"));
        let entries = vec![
            test("OptionGroupTest", "new OptionGroup(new Option());"),
            test("OptionMoreTest", "Shared.check(new Option());"),
            test("OptionTest", "new Option();"),
            test("ParserChecks", "new Parser();"),
            file("Shared", ""),
            file("Unused", ""),
        ];
        let wanted = Wanted {
            dataset: "",
            project: "",
            class: "p.Option",
            bug: None,
            generator: "",
            repeat: 1,
            original_name: None,
        };
        let names: Vec<_> = suite_among(entries, &wanted)
            .into_iter()
            .map(|it| it.name)
            .collect();
        assert_eq!(
            names,
            ["OptionTest.java", "OptionMoreTest.java", "Shared.java"]
        );
    }
}
