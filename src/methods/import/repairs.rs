//! What is done to a model's answer or a published file before it is compiled, and how often.
//!
//! No repair touches a test: each only gives the code the file that javac expects.

use crate::{
    base::{failure::Failure, row::Datum},
    java::{Source, Suite, fence, symbols},
    services::jvm::check::JavaFile,
};

/// No file system takes a much longer name.
const LONGEST_NAME: usize = 200;

/// Each counts files.
#[derive(Clone, Copy, Default)]
pub struct Repairs {
    /// The code was taken from among prose and fences.
    unfenced: u64,
    package_added: u64,
    /// The file had another name than its class.
    renamed: u64,
}

impl Repairs {
    /// The suite in a model's raw answer. Without a package line, it joins the package of `class`.
    pub fn suite_in_answer(&mut self, answer: &str, class: &str) -> Result<JavaFile, Failure> {
        let mut text = fence::java_in(answer, None)?;
        self.unfenced += u64::from(text.trim() != answer.trim());
        let (package, simple_name) = symbols::split_name(class);
        let lacks_package = Source::parse(&text).is_ok_and(|source| source.package().is_empty());
        if lacks_package && !package.is_empty() {
            // On the first line, so that javac's line numbers are those of the answer's code.
            text = format!("package {package}; {text}");
            self.package_added += 1;
        }
        let usual_name = || format!("{}Test.java", simple_name.replace('$', ""));
        Ok(JavaFile {
            name: name_of_class_in(&text).unwrap_or_else(usual_name),
            text,
        })
    }

    pub fn name_after_class(&mut self, mut file: JavaFile) -> JavaFile {
        if let Some(name) = name_of_class_in(&file.text)
            && name != file.name
        {
            file.name = name;
            self.renamed += 1;
        }
        file
    }

    pub fn values(self) -> [(&'static str, Datum); 3] {
        [
            ("repairs_unfenced", self.unfenced.into()),
            ("repairs_package_added", self.package_added.into()),
            ("repairs_renamed", self.renamed.into()),
        ]
    }
}

fn name_of_class_in(text: &str) -> Option<String> {
    let source = Source::parse(text).ok()?;
    let name = Suite::of(&source).main_class()?.name();
    (1..LONGEST_NAME)
        .contains(&name.len())
        .then(|| format!("{name}.java"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_gets_a_package_only_if_it_has_none() {
        let mut repairs = Repairs::default();
        let mut repaired = |answer| repairs.suite_in_answer(answer, "shop.Till").unwrap();
        let bare = repaired("Here:\n```java\nclass Checks {}\n```");
        assert_eq!(
            [bare.name, bare.text],
            ["Checks.java", "package shop; class Checks {}\n"]
        );
        assert_eq!(
            repaired("package other; class A {}").text,
            "package other; class A {}\n"
        );
        assert_eq!((repairs.unfenced, repairs.package_added), (1, 1));
    }
}
