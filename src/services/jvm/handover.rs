//! What the subject hands to a test, as `Recorder.java` reports it, and the orders that make
//! `Changer.java` change it.

use std::path::Path;

use serde::{Deserialize, Serialize};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// As the user reads it, such as `a change at the start of the text`.
    pub name: String,
    /// A coarser change. A test that misses that one is taken to miss this one.
    pub refines: String,
    /// A change of a number has many levels, of which 1 is the smallest step.
    pub levels: u64,
}

/// What is done with the hand-overs of one run.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub class_under_test: &'a str,
    /// The folder of the suite's class files.
    pub suite: &'a Path,
    /// The hand-over, the name of the change and its level. Without it the run lists them all.
    pub change: Option<(&'a Handover, &'a str, u64)>,
}

impl Handover {
    pub(super) fn read(message: &str) -> Option<Self> {
        let words: Vec<_> = message.split('|').collect();
        let ([method, place, calls, input, value, site, role, part_of], changes) =
            words.split_first_chunk()?;
        let part_of = match part_of.split_once(' ') {
            Some((index, field)) => Some((index.parse().ok()?, field.to_owned())),
            None => None,
        };
        Some(Self {
            method: (*method).into(),
            place: (*place).into(),
            calls: calls
                .split(',')
                .map(|call| call.parse().ok())
                .collect::<Option<_>>()?,
            input: Some((*input).into()),
            value: Some((*value).into()),
            site: (*site).into(),
            role: role.parse().ok()?,
            part_of,
            changes: changes
                .iter()
                .map(|text| Change::read(text))
                .collect::<Option<_>>()?,
        })
    }

    pub fn is_to_a_mock(&self) -> bool {
        self.calls.iter().any(|&call| call < 0)
    }

    pub fn is_of_same_method(&self, other: &Self) -> bool {
        self.method == other.method && self.place == other.place
    }

    /// Whether both are the same answer to the same question.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    pub fn identity(&self) -> Identity<'_> {
        (&self.method, &self.place, &self.input, &self.value)
    }

    /// Such as `from Basket.receipt()`.
    pub fn source(&self) -> String {
        let (name, brackets) = match self.method.split_once('(') {
            Some((name, _)) => (name, "()"),
            None => (self.method.split(':').next().unwrap_or_default(), ""),
        };
        let (class, member) = name.rsplit_once('.').unwrap_or(("", name));
        let class = class.rsplit('.').next().unwrap_or(class).replace('$', ".");
        match member {
            "<init>" => format!("{} new {class}()", self.place),
            _ => format!("{} {class}.{member}{brackets}", self.place),
        }
    }
}

impl Change {
    fn read(text: &str) -> Option<Self> {
        let [name, refines, levels] = text.split('~').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            name: name.into(),
            refines: refines.into(),
            levels: levels.parse().ok()?,
        })
    }
}

impl Observer<'_> {
    pub(super) fn words(&self, suite: &Path) -> String {
        let common = format!("{}\t{}", self.class_under_test, suite.display());
        let Some((handover, change, level)) = self.change else {
            return format!("record\t{common}");
        };
        let calls: Vec<_> = handover.calls.iter().map(i64::to_string).collect();
        let Handover { method, place, .. } = handover;
        format!(
            "change\t{common}\t{method}\t{place}\t{}\t{change}\t{level}",
            calls.join(",")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_over_is_named_as_in_the_source() {
        let source = |method: &str, place: &str| {
            let message = format!("{method}|{place}|0,2|a|b|c|body||a null~~1");
            Handover::read(&message).unwrap().source()
        };
        assert_eq!(source("a.B.size(La/C;)I", "from"), "from B.size()");
        assert_eq!(
            source("a.B$C.<init>()V", "thrown by"),
            "thrown by new B.C()"
        );
        assert_eq!(source("B.count:I", "from"), "from B.count");
        assert!(Handover::read("a.B.size()I|from|0|a|b|c|body||a null").is_none());
    }
}
