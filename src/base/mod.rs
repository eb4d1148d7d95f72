//! Files, processes, text and statistics.
//!
//! Nothing here knows what a test is.

pub mod diff;
#[cfg(test)]
pub mod fuzz;
pub mod process;
pub mod sheet;
pub mod stats;
pub mod store;
pub mod terminal;
pub mod text;
pub mod tokens;
pub mod yaml;
