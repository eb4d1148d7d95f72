//! Which test frameworks a file uses. Only its code counts, and never a comment or a string.

use crate::java::{Node, Source};

#[derive(Clone, Copy)]
pub enum Framework {
    Junit3,
    /// JUnit 5 and 6.
    Jupiter,
    /// Jupiter's own assertions, which take their message last.
    JupiterAssertions,
    /// The runtime that EvoSuite's suites need.
    EvoSuite,
}

impl Framework {
    fn name(self) -> &'static str {
        match self {
            Self::Junit3 => "junit.framework",
            Self::Jupiter => "org.junit.jupiter",
            Self::JupiterAssertions => "org.junit.jupiter.api.Assertions",
            Self::EvoSuite => "org.evosuite",
        }
    }

    /// Whether the file imports it, or spells out one of its names. It goes by tokens, so that the
    /// answer is right for a file that does not parse.
    pub fn is_used_by(self, source: &Source) -> bool {
        let name = self.name();
        let starts_the_name = |token: Node| {
            let is_identifier = token.kind().ends_with("identifier");
            let rest = &source.text()[token.range().start..];
            is_identifier && rest.starts_with(name)
        };
        source.text().contains(name) && source.root().tokens().any(starts_the_name)
    }

    /// For a file that may never need parsing.
    pub fn is_used_in(self, text: &str) -> bool {
        text.contains(self.name()) && Source::parse(text).is_ok_and(|it| self.is_used_by(&it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_framework_is_used_by_code_alone() {
        let uses = |text| Framework::EvoSuite.is_used_in(text);
        assert!(uses(
            "import org.evosuite.runtime.*; class A { void broken( }"
        ));
        assert!(uses(
            "class A { void a() { org.evosuite.runtime.Runtime.reset(); } }"
        ));
        assert!(!uses(
            "// org.evosuite\nclass A { String s = \"org.evosuite\"; }"
        ));
    }
}
