//! Structs as table rows, with column types that hold even where every value is missing.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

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
    /// Returns false if there is no column of this name.
    fn set(&mut self, column: &str, value: &Datum) -> bool;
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

typed!(
    bool => Flag(bool::from), u64 => Count(u64::from), usize => Count(|count| count as u64), f64 => Real(f64::from),
    String => Text(String::from), &str => Text(String::from)
);

/// Lets an enum be a column, which holds its names.
macro_rules! text_column {
    ($type:ty) => {
        impl $crate::base::row::Typed for $type {
            const KIND: $crate::base::row::Kind = $crate::base::row::Kind::Text;
        }

        impl From<$type> for $crate::base::row::Datum {
            fn from(value: $type) -> Self {
                Self::Text(value.to_string())
            }
        }
    };
}
pub(crate) use text_column;

impl Datum {
    /// Panics if the column's type cannot hold this value, which is a mistake in the code that set
    /// it.
    pub fn to_column<T: DeserializeOwned>(&self, column: &str) -> T {
        let value = serde_json::from_value(serde_json::json!(self));
        value.unwrap_or_else(|why| panic!("the column {column} cannot hold {self:?}: {why}"))
    }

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
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $(pub $field: $type,)*
        }

        impl $crate::base::row::Row for $name {
            fn schema() -> Vec<(&'static str, $crate::base::row::Kind)> {
                vec![$((stringify!($field), <$type as $crate::base::row::Typed>::KIND)),*]
            }

            fn data(&self) -> Vec<$crate::base::row::Datum> {
                vec![$(self.$field.clone().into()),*]
            }

            fn set(&mut self, column: &str, value: &$crate::base::row::Datum) -> bool {
                match column {
                    $(stringify!($field) => self.$field = value.to_column(column),)*
                    _ => return false,
                }
                true
            }
        }
    };
}
pub(crate) use row;
