//! Runs what a YAML file describes: an experiment's matrix, or a study.
//!
//! It decides what runs and when, and never knows how a tool is called.

pub mod bench;
pub mod branch;
pub mod experiment;
pub mod study;
pub mod suite_comparison;
