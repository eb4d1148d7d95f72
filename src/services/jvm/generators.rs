//! The searches for tests: EvoSuite and Randoop. They return files, and never judge them.

pub mod evosuite;
pub mod goals;
pub mod randoop;
pub mod search;
