//! How often a test is run again. Nothing else in the program chooses such a number.
//!
//! A result counts as steady when it comes [`IN_A_ROW`] more times. One that comes half the time passes
//! for steady once in 32 times. A test that has given two results already is a suspect, and gets
//! [`OF_A_SUSPECT`] runs: one that fails one time in three gets through those once in 3,000 times.

/// Defects4J's rule for a suite has the same number.
pub const IN_A_ROW: usize = 5;
pub const OF_A_SUSPECT: usize = 4 * IN_A_ROW;
