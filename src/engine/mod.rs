//! Does what a command asks: runs an experiment's matrix or a study, or works on single suites.
//!
//! It decides what runs and when, and never knows how a tool is called.

pub mod commands;
pub mod experiment;
pub mod java_sources;
pub mod named_files;
pub mod study;
