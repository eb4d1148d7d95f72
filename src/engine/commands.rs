//! What each command for a project or a single suite does. They have no matrix and write no records.

pub mod advising;
pub mod bench;
pub mod branch;
pub mod class_index;
pub mod generating;
pub mod humanizing;
pub mod inputs;
pub mod mutating;
pub mod rewritten;
pub mod suite_comparison;
pub mod tally;
