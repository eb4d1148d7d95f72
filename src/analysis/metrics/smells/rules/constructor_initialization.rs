//! Constructor Initialization: fields set in a constructor belong in a set-up method.
//! tsDetect also flags the constructors that JUnit 3 and `Parameterized` require.

use super::{Finding, View};
use crate::java::Method;

pub fn check(view: &View) -> Vec<Finding> {
    let Some(class) = view.suite.main_class() else {
        return Vec::new();
    };
    let is_android = class
        .field("superclass")
        .is_some_and(|name| name.text().contains("ActivityInstrumentationTestCase2"));
    let is_parameterized = class
        .annotation(&["RunWith"])
        .is_some_and(|runner| runner.text().contains("Parameterized"));
    let initialises = |constructor: &Method| {
        constructor
            .statements()
            .any(|statement| statement.kind() != "explicit_constructor_invocation")
    };
    let constructors = view.suite.source.outermost_methods().filter(|method| {
        method.node.kind() == "constructor_declaration" && method.name() == class.name()
    });
    constructors
        .filter(|constructor| {
            !is_android && (view.as_tsdetect || !is_parameterized && initialises(constructor))
        })
        .filter_map(|constructor| Finding::at_name(constructor.node))
        .collect()
}
