//! Which of two exports of one evaluator is the later. A file's date says nothing once it has been
//! mailed or cloned.

use std::{cmp::Ordering, path::Path, sync::LazyLock};

use regex::Regex;

use crate::base::sheet::SheetRow;

#[derive(Clone, Default)]
pub struct Age {
    /// As the page wrote it, in a form that sorts by time.
    exported: Option<String>,
    /// A browser saves the second `ratings-ann.csv` as `ratings-ann (1).csv`.
    first_name: String,
    copy: u64,
}

impl Age {
    pub fn of(file: &Path, row: SheetRow) -> Self {
        static COPY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.*?) ?\((\d+)\)$").unwrap());
        static TIME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^\d{4}-\d\d-\d\dT[\d:.]+Z$").unwrap());
        let stem = file.with_extension("").display().to_string().to_lowercase();
        let (first_name, copy) = match COPY.captures(&stem) {
            Some(found) => (found[1].to_owned(), found[2].parse().unwrap_or(0)),
            None => (stem.clone(), 0),
        };
        let exported = row.get("exported").filter(|it| TIME.is_match(it));
        Self {
            exported: exported.map(String::from),
            first_name,
            copy,
        }
    }

    /// `Less` if any of the others is later, and `Greater` if there are none.
    pub fn order_among(&self, others: &[Self]) -> Ordering {
        let known = others.iter().map(|other| self.order(other));
        match known.filter(|order| order.is_ne()).min() {
            None if others.is_empty() => Ordering::Greater,
            order => order.unwrap_or(Ordering::Equal),
        }
    }

    /// `Greater` if this one is the later, and `Equal` if nothing tells.
    pub fn order(&self, other: &Self) -> Ordering {
        match (&self.exported, &other.exported) {
            (Some(own), Some(theirs)) => own.cmp(theirs),
            _ if self.first_name == other.first_name => self.copy.cmp(&other.copy),
            _ => Ordering::Equal,
        }
    }
}
