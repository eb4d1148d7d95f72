//! Does what a command asks: runs an experiment's matrix or a study, or works on single suites.
//!
//! It decides what runs and when, and never knows how a tool is called.

pub mod advising;
pub mod bench;
pub mod branch;
pub mod class_index;
pub mod experiment;
pub mod humanizing;
pub mod java_sources;
pub mod mutating;
pub mod named_files;
pub mod rewritten;
pub mod study;
pub mod suite_comparison;
pub mod tally;
