//! Whatever is found out about a suite: verdicts, mutants, metrics, inputs and assertions.
//!
//! An analysis never changes the suite.

pub mod asserts;
pub mod embedding;
pub mod flakiness;
pub mod history;
pub mod inputs;
pub mod measures;
pub mod metrics;
pub mod mutation;
pub mod observation;
pub mod suite;
pub mod verify;
