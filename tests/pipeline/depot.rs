//! The `depot` fixture, whose class hands its tests one thing of each kind.

use crate::project::*;

pub const JUNIT_4: &str =
    "package depot;\nimport static org.junit.Assert.*;\nimport java.util.*;\nimport org.junit.*;\n";
pub const JUNIT_5: &str = "package depot;\nimport static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.*;\nimport org.junit.jupiter.params.*;\nimport org.junit.jupiter.params.provider.*;\n";
pub const STOCKED: &str = r#"Depot depot = new Depot().store("tea", 40).store("rice", 250);"#;

pub struct Depot {
    pub project: Project,
    pub class_path: String,
}

impl Depot {
    pub fn new() -> Self {
        let project = Project::new("");
        let class_path = project.classes_of("depot/src", "depot.Depot");
        Self {
            project,
            class_path,
        }
    }

    /// Writes the class `DepotTest` of the `old` or the `new` suite.
    pub fn write(&self, side: &str, imports: &str, members: &str) {
        let text = format!("{imports}public class DepotTest {{\n{members}\n}}\n");
        self.project
            .write(format!("{side}/depot/DepotTest.java"), text);
    }

    pub fn suitelab(&self, arguments: &str) -> Output {
        self.project
            .suitelab(&format!("{arguments} --classpath {}", self.class_path))
    }

    /// Two versions of a JUnit 4 class.
    pub fn verify(&self, old: &str, new: &str, options: &str) -> Output {
        self.write("old", JUNIT_4, old);
        self.write("new", JUNIT_4, new);
        self.suitelab(&format!(
            "verify old/depot/DepotTest.java new/depot/DepotTest.java{options}"
        ))
    }
}
