//! Default Test: the example class that Android Studio writes was left in place.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    view.classes()
        .filter(|class| matches!(class.name(), "ExampleUnitTest" | "ExampleInstrumentedTest"))
        .filter_map(Finding::at_name)
        .collect()
}
