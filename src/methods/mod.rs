//! Whatever makes or changes a suite.
//!
//! A method returns files. It never writes its own verdict, or a record.

pub mod approach;
pub mod command;
pub mod generator;
pub mod grow;
pub mod humanize;
pub mod idle_tests;
pub mod import;
pub mod prune;
pub mod strengthen;
