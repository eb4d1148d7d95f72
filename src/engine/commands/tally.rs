//! What a verification has found so far, and what is left. It can be read while the work goes on.

use std::{collections::BTreeSet, path::Path, sync::Mutex};

use super::suite_comparison::Places;
use crate::{analysis::verify::Verification, java::Source};

/// A verdict, with the name of the class or file that it is about.
pub type Part = (String, Verification);

#[derive(Default)]
pub struct Tally(Mutex<Found>);

#[derive(Default)]
pub struct Found {
    pub parts: Vec<Part>,
    pub places: Places,
    /// The classes that are still to be verified.
    pub left: BTreeSet<String>,
}

impl Tally {
    pub fn expect(&self, class: &str) {
        self.0.lock().unwrap().left.insert(class.to_owned());
    }

    pub fn finish(&self, class: String, verification: Verification) {
        let mut found = self.0.lock().unwrap();
        found.left.remove(&class);
        found.parts.push((class, verification));
    }

    pub fn add(&self, parts: impl IntoIterator<Item = Part>) {
        self.0.lock().unwrap().parts.extend(parts);
    }

    pub fn place(&self, file: &Path, source: &Source) {
        self.0.lock().unwrap().places.add(file, source);
    }

    pub fn take(&self) -> Found {
        let mut found = std::mem::take(&mut *self.0.lock().unwrap());
        found.parts.sort_by(|one, other| one.0.cmp(&other.0));
        found
    }
}
