//! Experiment files with `study:`, which have no matrix of cells.

mod assertions;
mod test_methods;

use std::path::Path;

use anyhow::Result;
use schemars::{Schema, SchemaGenerator};
use serde::Deserialize;

pub use self::{assertions::Assertions, test_methods::TestMethods};
use crate::base::yaml::{Document, keywords};

keywords! {
    enum Kind {
        TestMethods,
        Assertions,
    }
}

pub enum Study {
    TestMethods(TestMethods),
    Assertions(Box<Assertions>),
}

#[derive(Deserialize)]
struct Head {
    study: Kind,
}

impl Study {
    /// `None` for a file that describes no study.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        let document = Document::read(path)?;
        if document
            .parse::<serde_yaml::Value>()?
            .get("study")
            .is_none()
        {
            return Ok(None);
        }
        Ok(Some(match document.parse::<Head>()?.study {
            Kind::TestMethods => Self::TestMethods(TestMethods::new(document)?),
            Kind::Assertions => Self::Assertions(Assertions::new(document)?.into()),
        }))
    }
}

/// One for each kind of study.
pub fn schemas(generator: &mut SchemaGenerator) -> [Schema; 2] {
    [
        generator.subschema_for::<test_methods::Settings>(),
        generator.subschema_for::<assertions::Settings>(),
    ]
}
