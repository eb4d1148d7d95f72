//! One run of Surefire or Failsafe, or one of Gradle's test tasks, and which tests it selects.

use std::collections::BTreeSet;

use regex::Regex;

use super::tags;

#[derive(Clone, Default)]
pub struct TestRunner {
    pub name: String,
    /// A task that `check` does not lead to.
    pub is_optional: bool,
    /// Why none of its tests can fail the build.
    off: Option<String>,
    /// Any of the patterns in each list must match: Gradle has a list for files and one for names.
    includes: [Vec<Pattern>; 2],
    excludes: Vec<Pattern>,
    groups: Vec<String>,
    excluded_groups: Vec<String>,
    engines: Vec<String>,
    /// Settings whose effect is not known, each with a hash of its value.
    pub other: BTreeSet<String>,
}

/// What a runner goes by.
pub struct Candidate<'a> {
    /// The class that it must select for the test to run: a suite, or the outer class of a `@Nested` one.
    pub class: &'a str,
    pub method: &'a str,
    pub engine: &'a str,
    /// `None` if one of them is not known.
    pub tags: Option<&'a [String]>,
}

/// From the best to the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selection {
    Runs,
    Unclear(String),
    /// Only when this task is asked for by name.
    OnRequest(String),
    Never(String),
}

#[derive(Clone)]
struct Pattern {
    written: String,
    /// For `a/b/C.class#method`. `None` if it cannot be read.
    regex: Option<Regex>,
}

impl TestRunner {
    pub(super) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Returns false for a key that is not a runner's.
    pub(super) fn set(&mut self, key: &str, value: &str) -> bool {
        match key {
            "optional" => self.is_optional = true,
            "off" => self.off = Some(value.to_owned()),
            "includes" | "excludes" => self.add_surefire_patterns(value, key == "includes"),
            "included_files" => self.includes[0].push(Pattern::of_files(value)),
            "excluded_files" => self.excludes.push(Pattern::of_files(value)),
            "included_names" => self.includes[1].push(Pattern::of_names(value)),
            "excluded_names" => self.excludes.push(Pattern::of_names(value)),
            "groups" => self.groups.push(value.to_owned()),
            "excluded_groups" => self.excluded_groups.push(value.to_owned()),
            "engine" => self.engines.push(value.to_owned()),
            "other" => drop(self.other.insert(value.to_owned())),
            _ => return false,
        }
        true
    }

    fn add_surefire_patterns(&mut self, list: &str, includes: bool) {
        for written in list.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            match written.strip_prefix('!') {
                Some(negated) => self.excludes.push(Pattern::of_surefire(negated)),
                None if includes => self.includes[0].push(Pattern::of_surefire(written)),
                None => self.excludes.push(Pattern::of_surefire(written)),
            }
        }
    }

    pub fn select(&self, test: &Candidate) -> Selection {
        let name = &self.name;
        let mut doubt = None;
        let mut holds = |answer: Option<bool>, setting: &str, otherwise: bool| {
            answer.unwrap_or_else(|| {
                doubt = Some(format!("{name} selects tests by `{setting}`"));
                otherwise
            })
        };
        let path = format!("{}.class#{}", test.class.replace('.', "/"), test.method);
        let has_tags = |expression: &String| tags::matches(expression, test.tags?);
        let mut includes_it = |patterns: &Vec<Pattern>| {
            patterns.is_empty()
                || patterns
                    .iter()
                    .any(|it| holds(it.matches(&path), &it.written, true))
        };
        let why = if !self.includes.iter().all(&mut includes_it) {
            "does not include its name".to_owned()
        } else if let Some(off) = &self.off {
            off.clone()
        } else if let Some(pattern) = self
            .excludes
            .iter()
            .find(|it| holds(it.matches(&path), &it.written, false))
        {
            format!("excludes `{}`", pattern.written)
        } else if !self.engines.iter().any(|engine| engine == test.engine) {
            format!("lacks the engine {}", test.engine)
        } else if !self.groups.is_empty()
            && !self.groups.iter().any(|it| holds(has_tags(it), it, true))
        {
            format!("runs only the tags `{}`", self.groups.join(", "))
        } else if let Some(group) = self
            .excluded_groups
            .iter()
            .find(|it| holds(has_tags(it), it, false))
        {
            format!("excludes the tag `{group}`")
        } else if self.is_optional {
            return Selection::OnRequest(name.clone());
        } else {
            return doubt.map_or(Selection::Runs, Selection::Unclear);
        };
        Selection::Never(format!("{name} {why}"))
    }
}

impl Pattern {
    fn of_surefire(written: &str) -> Self {
        if let Some(regex) = written.strip_prefix("%regex[") {
            let regex = regex.trim_end_matches(']');
            let (class, method) = regex.split_once('#').unwrap_or((regex, ".*"));
            return Self::new(written, &format!("(?:{class})#(?:{method})"));
        }
        let (class, methods) = written.split_once('#').unwrap_or((written, "*"));
        let endings = [".java", ".class", ".*"];
        let stem = endings
            .iter()
            .find_map(|it| class.strip_suffix(it))
            .unwrap_or(class);
        let stem = if stem.is_empty() { "*" } else { stem };
        let class = as_in_ant(&format!("**/{}", stem.replace('.', "/")));
        let methods: Vec<_> = methods.split('+').map(as_in_ant).collect();
        Self::new(
            written,
            &format!(r"{class}(?:\.class)?#(?:{})", methods.join("|")),
        )
    }

    fn of_files(written: &str) -> Self {
        Self::new(written, &(as_in_ant(written) + "#.*"))
    }

    /// Gradle's filter names a class or a method, and one that starts in upper case has no package.
    fn of_names(written: &str) -> Self {
        let package = if written.starts_with(char::is_uppercase) {
            "(?:.*/)?"
        } else {
            ""
        };
        let name = regex::escape(written)
            .replace(r"\.", r"(?:/|\.class#)")
            .replace(r"\*", ".*");
        Self::new(written, &format!(r"{package}{name}(?:\.class#.*)?"))
    }

    fn new(written: &str, regex: &str) -> Self {
        Self {
            written: written.to_owned(),
            regex: Regex::new(&format!("^(?:{regex})$")).ok(),
        }
    }

    fn matches(&self, path: &str) -> Option<bool> {
        Some(self.regex.as_ref()?.is_match(path))
    }
}

fn as_in_ant(pattern: &str) -> String {
    let whole_folder = if pattern.ends_with('/') { "**" } else { "" };
    regex::escape(&format!("{pattern}{whole_folder}"))
        .replace(r"\*\*/", "(?:[^#]*/)?")
        .replace(r"/\*\*", "/[^#]*")
        .replace(r"\*", "[^/#]*")
        .replace(r"\?", "[^/#]")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(settings: &[(&str, &str)], class: &str) -> bool {
        let mut runner = TestRunner::default();
        for (key, value) in [("engine", "junit-jupiter")].iter().chain(settings) {
            assert!(runner.set(key, value));
        }
        let test = Candidate {
            class,
            method: "sums",
            engine: "junit-jupiter",
            tags: Some(&[]),
        };
        runner.select(&test) == Selection::Runs
    }

    #[test]
    fn names_are_matched_as_surefire_and_gradle_match_them() {
        for (key, pattern, is_run) in [
            ("includes", "Test*,*Test", true),
            ("includes", "**/*IT.java", false),
            ("includes", "*Test, !TillTest#sum*+rings", false),
            ("includes", "TillTest#rings", false),
            ("excludes", "**/Old*, **/Till*", false),
            ("excludes", "**/slow/**", false),
            ("excludes", "shop.slow.TillTest", false),
            ("excludes", "%regex[.*Till.*]", false),
            ("excludes", "*$*", true),
            ("excluded_files", "TillTest.class", true),
            ("excluded_files", "shop/", false),
            ("excluded_files", "**/Till*", false),
            ("excluded_names", "TillTest.sums", false),
            ("excluded_names", "*Test.rings", true),
            ("included_names", "shop.*", true),
            ("included_names", "*IT", false),
        ] {
            assert_eq!(
                runs(&[(key, pattern)], "shop.slow.TillTest"),
                is_run,
                "{key} {pattern}"
            );
        }
    }
}
