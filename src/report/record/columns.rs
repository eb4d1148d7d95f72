//! Structs as table rows, with column types that hold even where every value is missing.

use serde::{Deserialize, Serialize};

use super::{Cause, Status, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Datum {
    Missing,
    Flag(bool),
    Count(u64),
    Real(f64),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Flag,
    Count,
    Real,
    Text,
}

pub trait Row {
    fn schema() -> Vec<(&'static str, Kind)>;
    fn data(&self) -> Vec<Datum>;
}

pub trait Typed: Clone + Into<Datum> {
    const KIND: Kind;
}

impl<T: Typed> Typed for Option<T> {
    const KIND: Kind = T::KIND;
}

impl<T: Typed> From<Option<T>> for Datum {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

macro_rules! typed {
    ($($type:ty => $kind:ident($convert:expr)),*) => {$(
        impl Typed for $type {
            const KIND: Kind = Kind::$kind;
        }

        impl From<$type> for Datum {
            fn from(value: $type) -> Self {
                Self::$kind($convert(value))
            }
        }
    )*};
}

fn name(value: impl ToString) -> String {
    value.to_string()
}

typed!(
    bool => Flag(bool::from), u64 => Count(u64::from), usize => Count(|count| count as u64), f64 => Real(f64::from),
    String => Text(String::from), &str => Text(String::from), Status => Text(name), Cause => Text(name), Verdict => Text(name)
);

impl Datum {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Missing => None,
            Self::Flag(_) => Some(Kind::Flag),
            Self::Count(_) => Some(Kind::Count),
            Self::Real(_) => Some(Kind::Real),
            Self::Text(_) => Some(Kind::Text),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }
}

/// Declares a struct whose fields are its columns.
macro_rules! row {
    ($(#[$doc:meta])* pub struct $name:ident { $($field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(pub $field: $type,)*
        }

        impl Row for $name {
            fn schema() -> Vec<(&'static str, Kind)> {
                vec![$((stringify!($field), <$type as columns::Typed>::KIND)),*]
            }

            fn data(&self) -> Vec<Datum> {
                vec![$(self.$field.clone().into()),*]
            }
        }
    };
}

pub(super) use row;
