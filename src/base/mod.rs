//! Files, processes, text and statistics.
//!
//! Nothing here knows what a test is.

pub mod diff;
pub mod failure;
#[cfg(test)]
pub mod fuzz;
pub mod iter;
pub mod once;
pub mod process;
pub mod retry;
pub mod row;
pub mod sheet;
pub mod stats;
pub mod store;
pub mod terminal;
pub mod text;
pub mod tokens;
pub mod yaml;
