//! Tests that suitelab cannot run, so that each is refused by its name and none counts as passing.

use std::path::Path;

use super::Suite;

/// What an import starts with, and whose it is.
const FRAMEWORKS: [(&str, &str); 4] = [
    ("org.testng.annotations", "TestNG"),
    ("androidx.test", "Android"),
    ("android.support.test", "Android"),
    ("org.robolectric", "Android"),
];
/// A file's ending, and what such a file holds.
const LANGUAGES: [(&str, &str); 4] = [
    ("kt", "Kotlin"),
    ("groovy", "Spock or Groovy"),
    ("scala", "Scala"),
    ("feature", "Cucumber"),
];

impl Suite<'_> {
    pub fn why_it_cannot_run(&self) -> Option<String> {
        let imported = |package: &str| {
            let mut names = self
                .source
                .imports()
                .filter_map(|it| it.named_children().next());
            names.any(|name| name.text().starts_with(package))
                || self.source.text().contains(&format!("@{package}."))
        };
        let (_, framework) = FRAMEWORKS.iter().find(|(package, _)| imported(package))?;
        Some(refusal(framework))
    }
}

/// For a file of tests that is not Java.
pub fn why_it_cannot_run(file: &Path) -> Option<String> {
    let ending = file.extension()?;
    let (_, language) = LANGUAGES.iter().find(|(known, _)| ending == *known)?;
    Some(refusal(language))
}

fn refusal(name: &str) -> String {
    format!("suitelab runs JUnit tests in Java, and cannot run {name} tests")
}
