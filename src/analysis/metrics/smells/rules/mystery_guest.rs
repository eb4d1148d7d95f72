//! Mystery Guest: a test that uses a file, a database or a server depends on what its reader cannot
//! see.
//! tsDetect flags mocks too, and misses a type written with its package.

use super::{Finding, View};
use crate::{
    analysis::metrics::smells::view::is_mocked,
    java::{Variable, simple_type},
};

const RESOURCES: &[&str] = &[
    "File",
    "FileOutputStream",
    "SQLiteOpenHelper",
    "SQLiteDatabase",
    "Cursor",
    "Context",
    "HttpClient",
    "HttpResponse",
    "HttpPost",
    "HttpGet",
    "SoapObject",
];

pub fn check(view: &View) -> Vec<Finding> {
    let is_resource = |variable: &&Variable| {
        if view.as_tsdetect {
            RESOURCES.contains(&variable.type_text())
        } else {
            RESOURCES.contains(&simple_type(variable.type_text())) && !is_mocked(**variable)
        }
    };
    view.flag(|test| {
        test.variables
            .iter()
            .filter(is_resource)
            .map(|variable| variable.node)
    })
}
