//! What the subject hands to a test, as `Recorder.java` reports it, and the orders that make
//! `Changer.java` change it.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// Places and changes, as `Call.java` and `Changes.java` word them.
pub const RESULT: &str = "from";
pub const COMPLETION: &str = "in";
pub const THROWN: &str = "thrown by";
pub const NULL: &str = "a null";
pub const COPY: &str = "an equal copy";
/// Part of the name of a change to a text.
pub const OF_A_TEXT: &str = " of the text";

/// One thing that a test is handed: a result, an exception, what is written to an argument, or
/// what is passed to a mock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    /// Such as `shop.Basket.cents()I`, or `shop.Basket.count:I` for a field.
    pub method: String,
    /// The words between a change and the method in a sentence, such as `from` or `thrown by`.
    pub place: String,
    /// Which of the test's calls of the method hand it over. Calls of a mock count down from -1.
    pub calls: Vec<i64>,
    /// A digest of the receiver and the arguments; `None` if it varies from run to run.
    pub input: Option<String>,
    /// A digest of what is handed over; `None` if it varies.
    pub value: Option<String>,
    /// The same for all that one line of a test is handed, as in a loop.
    pub site: String,
    pub role: Role,
    /// For a plain getter or `equals` of an object that the test was handed: the index of that
    /// hand-over, and the getter's field.
    pub part_of: Option<(usize, String)>,
    /// The coarsest first. Only the first few hand-overs of a site have any.
    #[serde(skip)]
    pub changes: Vec<Change>,
}

/// A hand-over's method, place, input and value.
pub type Identity<'a> = (&'a str, &'a str, &'a Option<String>, &'a Option<String>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The test asked for it in its body.
    #[default]
    Body,
    /// It was handed over before the test's body began.
    Fixture,
    /// The test went on to work with it, so one such object may do for several equal ones.
    Input,
    /// A test that no longer makes the call has lost nothing by that alone.
    Incidental,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Change {
    /// As the user reads it, such as `a change at the start of the text`.
    pub name: String,
    /// A coarser change. A test that misses that one is taken to miss this one.
    pub refines: String,
    /// A change of a number has many levels, of which 1 is the smallest step.
    pub levels: u64,
    /// It is tried only where a test notices no other change, and missing it says nothing.
    pub is_last_resort: bool,
}

/// What is done with the hand-overs of one run.
#[derive(Clone, Copy, Serialize)]
pub struct Observer<'a> {
    pub class_under_test: &'a str,
    /// The folder of the suite's class files.
    pub suite: &'a Path,
    /// Without it the run lists them all.
    pub change: Option<Changing<'a>>,
}

/// One change to what some calls hand over.
#[derive(Clone, Copy, Serialize)]
pub struct Changing<'a> {
    method: &'a str,
    place: &'a str,
    calls: &'a [i64],
    name: &'a str,
    level: u64,
}

impl Handover {
    pub fn changing<'a>(&'a self, name: &'a str, level: u64) -> Changing<'a> {
        Changing {
            method: &self.method,
            place: &self.place,
            calls: &self.calls,
            name,
            level,
        }
    }

    pub fn is_to_a_mock(&self) -> bool {
        self.calls.iter().any(|&call| call < 0)
    }

    /// Whether it is declared as a collection, a map or an array.
    pub fn is_a_container(&self) -> bool {
        let containers = ["Ljava/util/", "["];
        let result = self.method.rsplit([')', ':']).next().unwrap_or_default();
        self.place == RESULT && containers.iter().any(|start| result.starts_with(start))
    }

    pub fn is_of_same_method(&self, other: &Self) -> bool {
        self.method == other.method && self.place == other.place
    }

    /// Whether both are the same answer to the same question.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// Whether both get the same from the same receiver and arguments, by any method of one class.
    pub fn has_the_answer_of(&self, other: &Self) -> bool {
        let is_steady = self.input.is_some() && self.value.is_some();
        is_steady
            && self.member().0 == other.member().0
            && (&self.place, &self.input, &self.value) == (&other.place, &other.input, &other.value)
    }

    pub fn identity(&self) -> Identity<'_> {
        (&self.method, &self.place, &self.input, &self.value)
    }

    /// The binary name of the class, and the name of its method or field.
    pub fn member(&self) -> (&str, &str) {
        let name = self.method.split(['(', ':']).next().unwrap_or_default();
        name.rsplit_once('.').unwrap_or(("", name))
    }

    /// Such as `from Basket.receipt()`.
    pub fn source(&self) -> String {
        let brackets = if self.method.contains('(') { "()" } else { "" };
        let (class, member) = self.member();
        let class = class.rsplit('.').next().unwrap_or(class).replace('$', ".");
        match member {
            "<init>" => format!("{} new {class}()", self.place),
            _ => format!("{} {class}.{member}{brackets}", self.place),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_over_is_named_as_in_the_source() {
        let source = |method: &str, place: &str| {
            let handover = Handover {
                method: method.into(),
                place: place.into(),
                ..Handover::default()
            };
            handover.source()
        };
        assert_eq!(source("a.B.size(La/C;)I", "from"), "from B.size()");
        assert_eq!(
            source("a.B$C.<init>()V", "thrown by"),
            "thrown by new B.C()"
        );
        assert_eq!(source("B.count:I", "from"), "from B.count");
    }
}
